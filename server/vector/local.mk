libashlar_a_SOURCES += \
	server/vector/column_store.h \
	server/vector/key_filter.h \
	server/vector/sort.h \
	server/vector/value.h \
	server/vector/vector.h
