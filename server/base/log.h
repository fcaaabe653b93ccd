/* log.h: the server's log, one line of key=value pairs for each event, on standard error. Any thread may write.
 * Never give it a password or a token. */
#pragma once
#include <stdarg.h>

#include "base/context.h"

typedef enum LogLevel {
    LEVEL_DEBUG,
    LEVEL_INFO,
    LEVEL_WARNING,
    LEVEL_ERROR
} LogLevel;

/* Drops what is below the level. Call it before other threads start. */
void log_set_level(LogLevel level);

/* `cx` may be NULL. If it belongs to a statement, the line names that statement's id, user and project. */
PRINTF_LIKE(3, 4) void log_message(const Context *cx, LogLevel level, const char *format, ...);

/* Logs the error that cx holds, after a few words on what failed. */
void log_failure(const Context *cx, const char *what);

/* The same line as log_message gives, whatever the level, appended to another file. */
PRINTF_LIKE(4, 0) void log_to_file(int file, const Context *cx, LogLevel level, const char *format, va_list arguments);
