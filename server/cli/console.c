#include "cli/console.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "base/clock.h"
#include "cli/progress.h"
#include "shared/time_text.h"
#include "shared/utf8.h"
#include "sql/parser.h"

enum {
    QUOTED_LINE_BYTES = 200
};

/* A signal handler takes no argument. */
static Client *volatile waiting_client;

static void interrupt(int signal_number)
{
    (void)signal_number;
    client_interrupt(waiting_client);
}

static void print_timing(const FrameEnd *end, int64_t micros)
{
    fflush(stdout);
    fprintf(stderr, "Time: %.3f ms (server %.3f ms, ", (double)micros / MICROS_PER_MILLI,
            (double)end->elapsed_microseconds / MICROS_PER_MILLI);
    char time[TIME_TEXT_SIZE];
    if (end->as_of)
        fprintf(stderr, "as of %.*s UTC, ", (int)format_timestamp((int64_t)end->as_of, time), time);
    if (end->from_cache)
        fprintf(stderr, "from the cache)\n");
    else
        fprintf(stderr, "%" PRIu64 " rows scanned%s)\n", end->scanned_rows, end->is_pushed_down ? ", pushed down" : "");
}

static void exchange(Context *cx, Console *console, String statement)
{
    int64_t began_at = clock_monotonic();
    if (!link_send_sql(cx, &console->link, statement))
        return;
    Progress *progress = progress_start(cx, &console->link, statement);
    const Frame *frame = link_next(cx, &console->link);
    progress_stop(progress);
    while (frame && frame->kind != FRAME_END && printer_take(cx, &console->printer, frame))
        frame = link_next(cx, &console->link);
    if (frame && frame->kind == FRAME_END && console->shows_timing)
        print_timing(&frame->end, clock_monotonic() - began_at);
    client_abandon(console->link.client);
}

/* The line with this number, from 1, without its end. */
static String line_of(String text, uint32_t number)
{
    for (const char *end; (end = memchr(text.data, '\n', text.length));) {
        size_t length = (size_t)(end - text.data);
        if (--number == 0)
            return (String){text.data, length};
        text = (String){end + 1, text.length - length - 1};
    }
    return text;
}

/* `before` is the text that precedes the statement, whose own lines and columns the error counts. */
static void print_error(const Error *error, String text, String before, Origin origin)
{
    uint32_t line = 1, column = error->span.column;
    size_t line_start = 0;
    for (size_t i = 0; i < before.length; i++) {
        if (before.data[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    if (error->span.line == 1)
        column += (uint32_t)utf8_length((String){before.data + line_start, before.length - line_start});
    line += error->span.line ? error->span.line - 1 : 0;
    fprintf(stderr, "ERROR [%s] %s%s", error->sqlstate, origin.file ? origin.file : "", origin.file ? ", " : "");
    if (error->span.line)
        fprintf(stderr, "line %u, column %u: ", origin.line + line - 1, column);
    else if (origin.file)
        fprintf(stderr, "line %u: ", origin.line + line - 1);
    fprintf(stderr, "%s\n", error->message);
    String quoted = line_of(text, line);
    if (error->span.line && quoted.length <= QUOTED_LINE_BYTES)
        fprintf(stderr, "  %.*s\n  %*s\n", (int)quoted.length, quoted.data, (int)column, "^");
}

static bool run_statement(Console *console, String text, size_t start, size_t length, Origin origin)
{
    Context cx;
    context_init(&cx, NULL);
    struct sigaction previous;
    waiting_client = console->link.client;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, &previous);
    exchange(&cx, console, (String){text.data + start, length});
    sigaction(SIGINT, &previous, NULL);
    printer_end(&console->printer);
    if (failed(&cx))
        print_error(&cx.error, text, (String){text.data, start}, origin);
    context_free(&cx);
    return !failed(&cx);
}

bool console_run(Console *console, String text, Origin origin)
{
    for (size_t start = 0, length; start < text.length; start += length) {
        start += strspn(text.data + start, " \t\r\n");
        String rest = {text.data + start, text.length - start};
        length = sql_statement_length(rest);
        length = length ? length : rest.length;
        if (!sql_is_blank((String){rest.data, length}) && !run_statement(console, text, start, length, origin))
            return false;
    }
    return true;
}
