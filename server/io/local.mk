libashlar_a_SOURCES += \
	server/io/codec.c \
	server/io/codec.h \
	server/io/file.c \
	server/io/file.h \
	server/io/s3.c \
	server/io/s3.h \
	server/io/s3_list.c \
	server/io/s3_request.c \
	server/io/s3_signature.c \
	server/io/s3_signature.h \
	server/io/s3_state.h \
	server/io/scratch.c \
	server/io/scratch.h
