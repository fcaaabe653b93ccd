#include "cli/progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "sql/parser.h"

#define ERASE_LINE "\r\x1B[K"
#define LATEST_JOB                                                                                                     \
    "SELECT model_name, pieces_done, piece_count FROM system.jobs WHERE state = 'RUNNING' ORDER BY job_id DESC LIMIT " \
    "1"

enum {
    BAR_WIDTH = 30,
    NAME_WIDTH = 30,
    TICK_MICROS = 20000,
    MOST_TICKS_BETWEEN_LOOKS = 32
};

struct Progress {
    Link link;
    pthread_t thread;
    atomic_bool is_over;
};

static bool is_build(String text)
{
    Context cx;
    context_init(&cx, NULL);
    const AstStatement *ast = parse_statement(&cx, text, NULL);
    bool builds = ast && (ast->kind == STATEMENT_ACCELERATE || ast->kind == STATEMENT_BUILD_MODEL ||
                          ast->kind == STATEMENT_REFRESH_MODEL || ast->kind == STATEMENT_MERGE_SEGMENTS);
    context_free(&cx);
    return builds;
}

static void draw(const Frame *job)
{
    const String *name = frame_cell(job, 0, 0);
    const int64_t *done = frame_cell(job, 1, 0), *count = frame_cell(job, 2, 0);
    if (!name || !done || !count)
        return;
    fputs(ERASE_LINE, stderr);
    for (size_t i = 0; i < MIN(name->length, (size_t)NAME_WIDTH); i++)
        fputc((unsigned char)name->data[i] < ' ' ? ' ' : name->data[i], stderr);
    char bar[BAR_WIDTH];
    for (int64_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i * *count < *done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, " [%.*s] %" PRId64 " of %" PRId64, BAR_WIDTH, bar, *done, *count);
}

static bool look(Context *cx, Link *link)
{
    if (!link_send_sql(cx, link, STRING(LATEST_JOB)))
        return false;
    for (const Frame *frame; (frame = link_next(cx, link)) && frame->kind != FRAME_END;)
        if (frame->kind == FRAME_BATCH && frame->row_count > 0)
            draw(frame);
    return !failed(cx);
}

/* Looks often at first, and then less, since each look is a line of history. */
static void *watch(void *argument)
{
    Progress *progress = argument;
    Context cx;
    context_init(&cx, NULL);
    bool is_sound = link_open(&cx, &progress->link);
    for (unsigned tick = 1, next = 1; is_sound && !progress->is_over; tick++) {
        usleep(TICK_MICROS);
        if (tick == next) {
            is_sound = look(&cx, &progress->link);
            next += MIN(tick, (unsigned)MOST_TICKS_BETWEEN_LOOKS);
        }
    }
    context_free(&cx);
    return NULL;
}

Progress *progress_start(Context *cx, const Link *link, String statement)
{
    Progress *progress = isatty(STDERR_FILENO) && is_build(statement) ? arena_new(cx, Progress) : NULL;
    if (!progress)
        return NULL;
    progress->link = (Link){.options = link->options, .request.project = link->request.project};
    return pthread_create(&progress->thread, NULL, watch, progress) == 0 ? progress : NULL;
}

void progress_stop(Progress *progress)
{
    if (!progress)
        return;
    progress->is_over = true;
    pthread_join(progress->thread, NULL);
    fputs(ERASE_LINE, stderr);
}
