# The server and the driver again, with allocations that can be made to fail. Only the allocation suite builds them.
failing_link_flags = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free

# AddressSanitizer's allocator finds leaks and double frees, even in code that was not compiled for it.
EXTRA_PROGRAMS += tests/allocation/ashlar
tests_allocation_ashlar_SOURCES = $(ashlar_SOURCES) tests/allocation/failing.c tests/allocation/separate_arena.c
tests_allocation_ashlar_CPPFLAGS = $(AM_CPPFLAGS) -DASHLAR_SANITIZED=1
tests_allocation_ashlar_LDADD = $(server_libs)
tests_allocation_ashlar_LDFLAGS = $(failing_link_flags) -fsanitize=address

EXTRA_LTLIBRARIES = tests/allocation/driver.la
tests_allocation_driver_la_SOURCES = tests/allocation/failing.c
tests_allocation_driver_la_CPPFLAGS = $(libashlarodbc_la_CPPFLAGS)
tests_allocation_driver_la_LIBADD = $(libashlarodbc_la_OBJECTS) $(libashlarodbc_la_LIBADD)
tests_allocation_driver_la_DEPENDENCIES = $(libashlarodbc_la_OBJECTS)
tests_allocation_driver_la_LDFLAGS = $(failing_link_flags) -module -avoid-version -rpath $(libdir)
