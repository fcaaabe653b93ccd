/* What a statement leaves in the history, the metrics and the logs. */
#include <inttypes.h>

#include "base/log.h"
#include "service/audit_log.h"
#include "service/dispatch.h"
#include "service/metrics.h"
#include "service/model/job_worker.h"
#include "service/run.h"
#include "shared/utf8.h"
#include "sql/redaction.h"

enum {
    LOGGED_TEXT_BYTES = 2000
};

static size_t parameter_bytes(Parameters parameters)
{
    size_t bytes = 0;
    for (size_t i = 0; i < parameters.count; i++) {
        const Expr *value = parameters.values[i];
        bytes +=
            physical_of(value->type) == PHYSICAL_STRING && !value->constant.is_null ? value->constant.string.length : 1;
    }
    return bytes;
}

static void complete_record(Run *run)
{
    const Statement *statement = &run->statement;
    const Control *control = run->cx->control;
    QueryRecord *record = &run->record;
    QueryFigures *figures = &record->figures;
    run_end_stage(run, STAGE_EXECUTE);
    figures->id = control->query_id;
    figures->project = run->project;
    figures->user = run->user;
    figures->started_at = (uint64_t)control->started_at;
    figures->elapsed = (uint64_t)(run->stage_began_at - run->began_at) + figures->stages[STAGE_PARSE];
    figures->peak_memory = control->budget.peak;
    record->user = control->user;
    bool is_whole = record->sql.length == statement->ast->span.length;
    record->is_query = statement->ast->kind == STATEMENT_QUERY && is_whole &&
                       parameter_bytes(statement->parameters) <= HISTORY_MAX_TEXT_BYTES;
    if (record->is_query)
        record->parameters = statement->parameters;
    if (failed(run->cx)) {
        record->sqlstate = run->cx->error.sqlstate;
        record->error = run->cx->error.message;
    }
    if (statement->limits->slow_query_time && figures->elapsed >= statement->limits->slow_query_time)
        record_mark_slow(record);
}

static void write_logs(const Run *run)
{
    const QueryRecord *record = &run->record;
    String text = utf8_truncate(record->sql, LOGGED_TEXT_BYTES);
    const char *state = record->sqlstate ? record->sqlstate : "00000";
    if (dispatch_table[run->statement.ast->kind].effect >= EFFECT_DEFINES || strcmp(state, SQLSTATE_ACCESS_DENIED) == 0)
        audit_log_write(run->statement.service->audit_log, run->cx, "[%s] %.*s", state, (int)text.length, text.data);
    if (strcmp(state, SQLSTATE_DATA_DAMAGED) == 0 || strcmp(state, SQLSTATE_IO_ERROR) == 0 ||
        strcmp(state, SQLSTATE_DISK_FULL) == 0)
        log_failure(run->cx, "a statement failed");
    bool is_slow = record->figures.is_slow;
    log_message(run->cx, is_slow ? LEVEL_WARNING : LEVEL_DEBUG, "%s [%s] after %" PRIu64 " us: %.*s",
                is_slow ? "slow statement ended" : "ended", state, record->figures.elapsed, (int)text.length,
                text.data);
}

/* How much was read would tell a restricted user about the rows that are hidden from them. */
static void hide_scan_figures(QueryFigures *figures)
{
    figures->rows_scanned = figures->rows_filtered = figures->bytes_scanned = 0;
    figures->parts_read = figures->parts_pruned = 0;
}

void run_record(Run *run)
{
    Service *service = run->statement.service;
    complete_record(run);
    metrics_count_statement(service->metrics, &run->record);
    if (run->is_restricted)
        hide_scan_figures(&run->record.figures);
    query_log_add(service->history, &run->record);
    write_logs(run);
    if (run->record.indexes && run->record.sqlstate && strcmp(run->record.sqlstate, SQLSTATE_DATA_DAMAGED) == 0)
        job_worker_suspect_damage(service->job_worker);
}

void record_unparsed(Context *cx, Service *service, ObjectId project, ObjectId user, String text)
{
    QueryRecord record = {.figures = {.id = cx->control->query_id,
                                      .project = project,
                                      .user = user,
                                      .started_at = (uint64_t)clock_wall()},
                          .user = cx->control->user,
                          .sql = text_without_secrets(NULL, utf8_truncate(text, HISTORY_MAX_TEXT_BYTES)),
                          .sqlstate = cx->error.sqlstate};
    /* The message quotes the text. */
    record.error = record.sql.length == text.length ? cx->error.message : NULL;
    metrics_count_statement(service->metrics, &record);
    query_log_add(service->history, &record);
}
