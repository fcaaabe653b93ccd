libashlar_a_SOURCES += \
	server/storage/distinct_sketch.c \
	server/storage/distinct_sketch.h \
	server/storage/part.h \
	server/storage/part_ref.h \
	server/storage/part_writer.h \
	server/storage/scanner.h
