/* platform.h: the ODBC headers, and all that differs between POSIX (platform_posix.c) and Windows (windows/). */
#pragma once
#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif
#pragma GCC visibility push(default)
#include <sql.h>
#include <sqlext.h>
#pragma GCC visibility pop

#include "shared/bytes.h"
#include "shared/macros.h"
#include <stdint.h>
#include <stdio.h>

_Static_assert(sizeof(SQLWCHAR) == sizeof(uint16_t), "wide text is UTF-16");

/* A zeroed Mutex is ready on both systems, and needs no cleanup. */
#ifdef _WIN32
/* From ODBC 3.8, which mingw's headers lack. */
#define SQL_OV_ODBC3_80 380UL
#define SQL_API_SQLCANCELHANDLE 1550
#define SQL_ATTR_ASYNC_DBC_FUNCTIONS_ENABLE 117

#define DRIVER_FILE_NAME "ashlarodbc.dll"
#define NARROW_IS_UTF8 false
typedef SRWLOCK Mutex;
#define mutex_lock AcquireSRWLockExclusive
#define mutex_try_lock TryAcquireSRWLockExclusive
#define mutex_unlock ReleaseSRWLockExclusive
#else
#define DRIVER_FILE_NAME "libashlarodbc.so"
#define NARROW_IS_UTF8 true
typedef pthread_mutex_t Mutex;
#define mutex_lock pthread_mutex_lock
#define mutex_try_lock(mutex) (pthread_mutex_trylock(mutex) == 0)
#define mutex_unlock pthread_mutex_unlock
#endif

/* Changes in the child of a fork. What was opened under another value belongs to the parent. */
unsigned platform_process_generation(void);

bool platform_random(void *bytes, size_t count);

/* These two append. Narrow text is UTF-8 on POSIX and the ANSI code page on Windows. The first is false for text that
 * is not valid; the second if a character had to be replaced. */
bool platform_narrow_to_utf8(String narrow, Bytes *out);
bool platform_utf8_to_narrow(String text, Bytes *out);

enum {
    DSN_VALUE_SIZE = 1024
};

/* Appends the value of a key of a data source; nothing if it has none. */
void platform_read_dsn(const char *dsn, const char *key, Bytes *out);

/* A private file that disappears when it is closed. */
FILE *platform_temporary_file(void);
FILE *platform_open_for_append(const char *path);

/* Lets the user complete the options, where there is a desktop. False if they cancel. */
struct Options;
bool platform_prompt(SQLHWND window, struct Options *options);
