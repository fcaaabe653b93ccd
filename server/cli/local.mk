bin_PROGRAMS += ashlar
# The allocator comes first, so that it replaces malloc.
ashlar_LDADD = $(ALLOCATOR_LIBS) $(server_libs)
ashlar_SOURCES = \
	server/cli/allocator.c \
	server/cli/allocator.h \
	server/cli/backup.c \
	server/cli/commands.h \
	server/cli/connection.c \
	server/cli/connection.h \
	server/cli/console.c \
	server/cli/console.h \
	server/cli/kylin_cube.c \
	server/cli/kylin_import.c \
	server/cli/kylin_import.h \
	server/cli/kylin_index_plan.c \
	server/cli/kylin_indexes.c \
	server/cli/kylin_metadata.c \
	server/cli/kylin_metadata.h \
	server/cli/kylin_model.c \
	server/cli/kylin_table.c \
	server/cli/load.c \
	server/cli/main.c \
	server/cli/offline.c \
	server/cli/printer.c \
	server/cli/printer.h \
	server/cli/progress.c \
	server/cli/progress.h \
	server/cli/prompt.c \
	server/cli/serve.c \
	server/cli/sql.c \
	server/cli/tls_init.c
