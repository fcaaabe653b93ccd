ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

# Server code includes "floor/file.h"; both server and driver include "shared/file.h".
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/server -I$(top_builddir)/server \
	$(CLIENT_CFLAGS) $(SERVER_CFLAGS) $(ODBC_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fno-math-errno -ffp-contract=off $(WARNING_CFLAGS) $(HARDENING_CFLAGS) \
	$(SANITIZER_CFLAGS)

# Each folder's local.mk adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LIBRARIES = libashlar.a
libashlar_a_SOURCES = $(shared_sources)
nodist_libashlar_a_SOURCES =
BUILT_SOURCES =
CLEANFILES =
# A folder is listed whole only if nothing is built in it. scripts/lint compares the tarball with the repository.
EXTRA_DIST = .ci .clang-format .clang-tidy CHANGELOG.md README.md docs mypy.ini ruff.toml \
	$(filter-out %/function_reference %.o,$(wildcard $(top_srcdir)/scripts/*)) \
	$(wildcard $(addprefix $(top_srcdir)/,bench/*.py bench/*/*.py tests/*.py tests/*/*.py))
TESTS = $(check_PROGRAMS)

server_libs = libashlar.a $(SERVER_LIBS) $(CLIENT_LIBS) $(ODBC_LIBS) -lroaring -lm
LDADD = $(server_libs) $(CMOCKA_LIBS)

include shared/local.mk
include driver/local.mk
include server/base/local.mk
include server/vector/local.mk
include server/function/local.mk
include server/expr/local.mk
include server/io/local.mk
include server/storage/local.mk
include server/catalog/local.mk
include server/source/local.mk
include server/sql/local.mk
include server/plan/local.mk
include server/optimizer/local.mk
include server/cube/local.mk
include server/exec/local.mk
include server/service/local.mk
include server/http/local.mk
include server/cli/local.mk
include console/local.mk
include sample/local.mk
include bench/local.mk
include packaging/local.mk
include tests/local.mk
include tests/allocation/local.mk
include tests/fuzz/local.mk

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +
