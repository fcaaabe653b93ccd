#include "driver/log.h"
#include "driver/sql_text.h"
#include "shared/time_text.h"
#include <stdarg.h>
#include <time.h>

enum {
    LINE_SIZE = 4096
};

static PRINTF_LIKE(2, 3) void log_line(FILE *log, const char *format, ...)
{
    if (!log)
        return;
    char line[LINE_SIZE], now[TIME_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    int length = (int)format_timestamp((int64_t)time(NULL) * MICROS_PER_SECOND, now);
    (void)fprintf(log, "%.*sZ %s\n", length, now, line);
    (void)fflush(log);
}

void log_connection(FILE *log, const char *url, const char *user, const char *project)
{
    log_line(log, "connect %s user %s project %s", url, user, project);
}

void log_request(FILE *log, const QueryRequest *request)
{
    if (!log || !request->sql.data)
        return;
    Bytes masked = {0};
    sql_mask_secrets(request->sql, &masked);
    log_line(log, "%s %s", request->prepare_only ? "describe" : "execute", bytes_text(&masked) ? masked.data : "");
    bytes_free(&masked);
}

void log_end(FILE *log, const FrameEnd *end)
{
    log_line(log, "%s in %llu us", end->sqlstate[0] ? end->sqlstate : "done",
             (unsigned long long)end->elapsed_microseconds);
}

void log_failure(FILE *log, const char *sqlstate, const char *message)
{
    log_line(log, "%s %s", sqlstate, message);
}
