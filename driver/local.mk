lib_LTLIBRARIES += libashlarodbc.la
libashlarodbc_la_SOURCES = $(shared_sources) \
	driver/api.c \
	driver/api_narrow.c \
	driver/api_text.h \
	driver/api_wide.c \
	driver/argument.c \
	driver/argument.h \
	driver/bindings.c \
	driver/catalog.h \
	driver/catalog_empty.c \
	driver/catalog_keys.c \
	driver/catalog_tables.c \
	driver/catalog_types.c \
	driver/connection.c \
	driver/connection.h \
	driver/connection_attributes.c \
	driver/convert.c \
	driver/convert.h \
	driver/convert_number.c \
	driver/convert_text.c \
	driver/convert_time.c \
	driver/cursor.c \
	driver/cursor.h \
	driver/describe.c \
	driver/descriptor.c \
	driver/descriptor.h \
	driver/descriptor_fields.c \
	driver/diagnostics.c \
	driver/diagnostics.h \
	driver/environment.c \
	driver/exchange.c \
	driver/exchange.h \
	driver/execute.c \
	driver/fetch.c \
	driver/functions.c \
	driver/get_data.c \
	driver/handle.h \
	driver/info.c \
	driver/kylin/json_scan.c \
	driver/kylin/json_scan.h \
	driver/kylin/kylin.h \
	driver/kylin/kylin_catalog.c \
	driver/kylin/kylin_reply.c \
	driver/kylin/kylin_request.c \
	driver/kylin/kylin_rows.c \
	driver/listing.c \
	driver/listing.h \
	driver/log.c \
	driver/log.h \
	driver/lookup.c \
	driver/lookup.h \
	driver/odbc_types.c \
	driver/odbc_types.h \
	driver/options.c \
	driver/options.h \
	driver/outcome.c \
	driver/outcome.h \
	driver/parameters.c \
	driver/parameters.h \
	driver/platform.h \
	driver/platform_posix.c \
	driver/session.c \
	driver/spool.c \
	driver/spool.h \
	driver/sql_text.c \
	driver/sql_text.h \
	driver/statement.c \
	driver/statement.h \
	driver/statement_attributes.c \
	driver/text.c \
	driver/text.h
# SQLGetData runs once a cell, so each indirect jump shows. driver/platform.h makes the ODBC API visible.
libashlarodbc_la_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(CLIENT_CFLAGS) $(ODBC_CFLAGS)
libashlarodbc_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-jump-tables -fno-plt
# Driver managers unload a driver after each connection, and libcurl's TLS library does not survive that.
libashlarodbc_la_LDFLAGS = -avoid-version -export-symbols-regex '^SQL' -Wl,-z,nodelete -Wl,--as-needed
libashlarodbc_la_LIBADD = $(CLIENT_LIBS) -lodbcinst -lm

# Linked with the driver itself: unixODBC's own races would drown ThreadSanitizer's reports.
noinst_PROGRAMS += tests/driver/threads
tests_driver_threads_LDADD = libashlarodbc.la
tests_driver_threads_LDFLAGS = -no-install

noinst_PROGRAMS += bench/fetch/fetch
bench_fetch_fetch_LDADD = $(ODBC_LIBS) $(CLIENT_LIBS)

EXTRA_DIST += driver/.clang-tidy driver/windows
