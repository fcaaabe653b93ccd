libashlar_a_SOURCES += \
	server/io/codec.c \
	server/io/codec.h \
	server/io/file.c \
	server/io/file.h \
	server/io/scratch.c \
	server/io/scratch.h
