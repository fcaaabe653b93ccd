/* unit.h: cmocka, for tests that also use the server's headers. Include it last: both define `fail` and `fail_at`. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#undef fail
#undef fail_at
#include <cmocka.h>
