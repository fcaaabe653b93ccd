libashlar_a_SOURCES += \
	server/expr/aggregate_call.c \
	server/expr/call.c \
	server/expr/catching.c \
	server/expr/choice.c \
	server/expr/compare.c \
	server/expr/comparison.c \
	server/expr/compile.c \
	server/expr/condition_shorthand.c \
	server/expr/connectives.c \
	server/expr/convert.c \
	server/expr/dictionary_cache.c \
	server/expr/evaluator.c \
	server/expr/evaluator.h \
	server/expr/expr.h \
	server/expr/expr_text.c \
	server/expr/expr_text.h \
	server/expr/fold.c \
	server/expr/item_set.c \
	server/expr/logic.c \
	server/expr/lookup.c \
	server/expr/lookup.h \
	server/expr/node.c \
	server/expr/node.h \
	server/expr/program.h \
	server/expr/rewrite.c \
	server/expr/split.h \
	server/expr/time_shorthand.c \
	server/expr/walk.c

check_PROGRAMS += tests/unit/test_aggregates tests/unit/test_evaluator tests/unit/test_functions
EXTRA_DIST += tests/unit/random_values.h

noinst_PROGRAMS += scripts/function_reference
scripts_function_reference_LDADD = $(server_libs)

.PHONY: function-reference
function-reference: scripts/function_reference$(EXEEXT)
	./$< > $(top_srcdir)/docs/functions.md
