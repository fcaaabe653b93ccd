libashlar_a_SOURCES += \
	server/expr/evaluator.h \
	server/expr/expr.h \
	server/expr/expr_text.h \
	server/expr/split.h
