libashlar_a_SOURCES += \
	server/exec/aggregate.c \
	server/exec/compile.c \
	server/exec/compile.h \
	server/exec/execution.c \
	server/exec/execution.h \
	server/exec/filter.c \
	server/exec/group_cache.c \
	server/exec/group_cache.h \
	server/exec/grouping.c \
	server/exec/grouping.h \
	server/exec/limit.c \
	server/exec/operator.c \
	server/exec/operator.h \
	server/exec/pipeline.c \
	server/exec/pipeline.h \
	server/exec/project.c \
	server/exec/recursive.c \
	server/exec/runtime.c \
	server/exec/runtime.h \
	server/exec/scan.c \
	server/exec/spool.c \
	server/exec/spool.h \
	server/exec/stream.c \
	server/exec/stream.h \
	server/exec/union.c \
	server/exec/values.c \
	server/exec/with.c
