EXTRA_DIST += pytest.ini tests/__init__.py tests/conftest.py tests/corpora tests/e2e tests/files tests/sql tests/support tests/unit/unit.h
EXTRA_DIST += tests/clients tests/cluster tests/docs tests/kafka tests/limits tests/package tests/stored tests/windows
EXTRA_DIST += tests/faults/disk.py tests/faults/test_faults.py
EXTRA_DIST += tests/soak/__init__.py tests/soak/activities.py tests/soak/test_soak.py

# An -rpath makes libtool build a shared object of a library that is never installed.
check_LTLIBRARIES = tests/faults/shim.la
tests_faults_shim_la_LDFLAGS = -module -avoid-version -rpath $(libdir)

# The server, for ThreadSanitizer.
EXTRA_PROGRAMS += tests/soak/ashlar
tests_soak_ashlar_SOURCES = $(ashlar_SOURCES) tests/soak/c11_threads.c
tests_soak_ashlar_LDADD = $(server_libs)
