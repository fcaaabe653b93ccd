libashlar_a_SOURCES += \
	server/io/codec.h \
	server/io/file.h
