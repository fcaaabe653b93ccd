libashlar_a_SOURCES += \
	server/storage/block.c \
	server/storage/block.h \
	server/storage/block_encode.c \
	server/storage/column.c \
	server/storage/column.h \
	server/storage/column_encoder.c \
	server/storage/column_encoder.h \
	server/storage/commit_log.c \
	server/storage/commit_log.h \
	server/storage/distinct_sketch.c \
	server/storage/distinct_sketch.h \
	server/storage/double_image.c \
	server/storage/double_image.h \
	server/storage/image_test.c \
	server/storage/image_test.h \
	server/storage/pair_test.c \
	server/storage/pair_test.h \
	server/storage/part.c \
	server/storage/part.h \
	server/storage/part_format.h \
	server/storage/part_memory.h \
	server/storage/part_ref.h \
	server/storage/part_writer.c \
	server/storage/part_writer.h \
	server/storage/range_set.c \
	server/storage/range_set.h \
	server/storage/row_reader.c \
	server/storage/row_reader.h \
	server/storage/scan_access.c \
	server/storage/scan_cutoff.c \
	server/storage/scan_cutoff.h \
	server/storage/scan_plan.c \
	server/storage/scan_plan.h \
	server/storage/scanner.c \
	server/storage/scanner.h \
	server/storage/seek.c \
	server/storage/seek.h \
	server/storage/selection.h \
	server/storage/sieve.c \
	server/storage/sieve.h \
	server/storage/string_pool.c \
	server/storage/string_pool.h \
	server/storage/symbols.c \
	server/storage/symbols.h

check_PROGRAMS += tests/unit/test_scanner
