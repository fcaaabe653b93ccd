libashlar_a_SOURCES += \
	server/optimizer/column_set.c \
	server/optimizer/column_set.h \
	server/optimizer/null_rejection.h \
	server/optimizer/optimizer.h \
	server/optimizer/simplify.h \
	server/optimizer/substitute.c \
	server/optimizer/substitute.h \
	server/optimizer/unique_keys.h
