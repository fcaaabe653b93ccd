#include "base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    LINE_SIZE = 4096, /* a write of this size to a pipe is not interleaved with others */
    MESSAGE_SIZE = 3072
};

typedef struct Line {
    char text[LINE_SIZE];
    size_t length;
} Line;

static LogLevel lowest_level = LEVEL_INFO;

void log_set_level(LogLevel level)
{
    lowest_level = level;
}

/* Always leaves room for a closing quote and the line's end. */
PRINTF_LIKE(2, 3) static void add(Line *line, const char *format, ...)
{
    size_t room = LINE_SIZE - 2 - line->length;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(line->text + line->length, room, format, arguments);
    va_end(arguments);
    if (length < room)
        line->length += length;
}

/* Escaped, so that no text can forge a field or a line. */
static void add_quoted(Line *line, const char *key, const char *value)
{
    add(line, " %s=\"", key);
    for (; *value; value++) {
        unsigned char byte = (unsigned char)*value;
        if (byte < ' ' || byte == 0x7F)
            add(line, "\\x%02X", byte);
        else
            add(line, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    if (line->length < LINE_SIZE - 2)
        line->text[line->length++] = '"';
}

static void add_time(Line *line)
{
    int64_t millis = clock_wall() / MICROS_PER_MILLI;
    time_t seconds = millis / 1000;
    struct tm civil;
    line->length = strftime(line->text, LINE_SIZE, "time=%FT%T", gmtime_r(&seconds, &civil));
    add(line, ".%03dZ", (int)(millis % 1000));
}

void log_to_file(int file, const Context *cx, LogLevel level, const char *format, va_list arguments)
{
    static const char *const level_names[] = {"debug", "info", "warning", "error"};
    Line line;
    add_time(&line);
    add(&line, " level=%s", level_names[level]);
    const Control *control = cx ? cx->control : NULL;
    if (control && control->query_id)
        add(&line, " query=%" PRIu64, control->query_id);
    if (control && control->user)
        add_quoted(&line, "user", control->user);
    if (control && control->project)
        add_quoted(&line, "project", control->project);
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    add_quoted(&line, "message", message);
    line.text[line.length++] = '\n';
    ssize_t written = write(file, line.text, line.length);
    (void)written; /* there is nowhere left to report it */
}

void log_message(const Context *cx, LogLevel level, const char *format, ...)
{
    if (level < lowest_level)
        return;
    va_list arguments;
    va_start(arguments, format);
    log_to_file(STDERR_FILENO, cx, level, format, arguments);
    va_end(arguments);
}

void log_failure(const Context *cx, const char *what)
{
    log_message(cx, LEVEL_ERROR, "%s: [%s] %s", what, cx->error.sqlstate, cx->error.message);
}
