libashlar_a_SOURCES += \
	server/vector/column_store.c \
	server/vector/column_store.h \
	server/vector/cutoff.c \
	server/vector/cutoff.h \
	server/vector/dictionary_encode.c \
	server/vector/dictionary_encode.h \
	server/vector/key_filter.c \
	server/vector/key_filter.h \
	server/vector/key_runs.c \
	server/vector/key_runs.h \
	server/vector/key_table.c \
	server/vector/key_table.h \
	server/vector/keys.c \
	server/vector/packing.c \
	server/vector/packing.h \
	server/vector/packing_avx2.c \
	server/vector/packing_avx512.c \
	server/vector/packing_scalar.h \
	server/vector/radix_sort.c \
	server/vector/radix_sort.h \
	server/vector/sort.c \
	server/vector/sort.h \
	server/vector/sort_order.c \
	server/vector/sort_order.h \
	server/vector/sort_prefix.c \
	server/vector/sort_prefix.h \
	server/vector/sort_word.h \
	server/vector/value.c \
	server/vector/value.h \
	server/vector/vector.c \
	server/vector/vector.h

check_PROGRAMS += tests/unit/test_vectors
check_PROGRAMS += tests/unit/test_packing
