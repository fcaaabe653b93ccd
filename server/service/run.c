#include "service/run.h"

#include <inttypes.h>

#include "exec/execution.h"
#include "service/access/permission.h"
#include "service/dispatch.h"
#include "service/query.h"
#include "service/system/visible_tables.h"
#include "shared/utf8.h"
#include "sql/redaction.h"

enum {
    WRITE_ATTEMPTS = 8
};

/* Makes the snapshot the statement's, and finds its project and its caller's rights there. Passes a NULL on. */
static bool run_use_snapshot(Run *run, const Snapshot *snapshot)
{
    Statement *statement = &run->statement;
    if (!snapshot)
        return false;
    const Project *project = snapshot_project(snapshot, run->project);
    if (!project)
        return reject(statement->cx, SQLSTATE_PROJECT_NOT_FOUND, "the project has been dropped");
    run->commit = snapshot_commit(snapshot);
    statement->snapshot = snapshot;
    statement->project = project;
    statement->caller = &run->caller;
    return caller_load(statement->cx, snapshot, run->user, run->project, &run->caller);
}

/* The shortest of the timeouts that are set. */
static int64_t deadline_of(const Run *run, Effect effect)
{
    uint64_t own = run->toggles.timeout, most = effect == EFFECT_READS ? run->statement.limits->query_timeout : 0;
    uint64_t timeout = own && most ? MIN(own, most) : MAX(own, most);
    return timeout ? run->began_at + (int64_t)timeout : 0;
}

static bool apply_settings(Run *run, Effect effect)
{
    const SessionSettings *settings = &run->session->settings;
    run->toggles.no_cache |= settings->no_cache;
    run->toggles.no_indexes |= settings->no_indexes;
    if (!run->toggles.timeout)
        run->toggles.timeout = settings->timeout;
    Control *control = run->cx->control;
    control->deadline = deadline_of(run, effect);
    const char *zone = run->statement.request->time_zone;
    if (!zone)
        zone = project_setting(run->statement.project, SETTING_TIME_ZONE);
    control->zone = settings->zone;
    return settings->has_zone || !zone || time_zone_find(run->cx, string_of(zone), &control->zone);
}

static bool has_conflict(const Context *cx)
{
    return failed_with(cx, SQLSTATE_CONFLICT);
}

static bool call_in_transaction(Run *run, StatementHandler handler)
{
    Statement *statement = &run->statement;
    if (!run_use_snapshot(run, transaction_begin_statement(run->cx, statement->transaction)))
        return false;
    statement->affected_rows = 0;
    run->rows = NULL;
    run->is_rows_finished = false;
    bool is_done = handler(statement) && run_finish_rows(run);
    if (!is_done)
        transaction_undo_statement(statement->transaction);
    transaction_end_statement(statement->transaction);
    return is_done;
}

static bool call_and_commit(Run *run, StatementHandler handler)
{
    Transaction *transaction = run->statement.transaction;
    if (call_in_transaction(run, handler))
        return transaction_commit(run->cx, transaction);
    transaction_rollback(transaction);
    return false;
}

/* `target` may be NULL. */
static bool call_until_no_conflict(Run *run, StatementHandler handler, const Table *target)
{
    for (int attempt = 1; !call_and_commit(run, handler); attempt++) {
        if (!has_conflict(run->cx) || attempt == WRITE_ATTEMPTS)
            return false;
        context_clear_error(run->cx);
        if (target && !transaction_take_turn(run->cx, run->statement.transaction, target->id))
            return false;
    }
    return true;
}

static bool call_writer(Run *run, StatementHandler handler, const Table *target)
{
    Transaction *transaction = run->statement.transaction;
    if (run->statement.request->manual_commit || run->session->is_held)
        return call_in_transaction(run, handler);
    if (transaction_has_writes(transaction))
        return call_in_transaction(run, handler) && transaction_commit(run->cx, transaction);
    return call_until_no_conflict(run, handler, target);
}

static bool call_definer(Run *run, const Dispatch *dispatch)
{
    run->session->is_held = false;
    if (!transaction_commit(run->cx, run->statement.transaction))
        return false;
    return dispatch->effect == EFFECT_BUILDS ? call_and_commit(run, dispatch->handler)
                                             : call_until_no_conflict(run, dispatch->handler, NULL);
}

/* Bringing a transaction up to date can find a conflict, which must not keep COMMIT or ROLLBACK from ending it. */
static const Snapshot *first_snapshot(Run *run, Effect effect)
{
    const Statement *statement = &run->statement;
    return effect == EFFECT_SESSION ? database_snapshot(run->cx, statement->service->database)
                                    : transaction_snapshot(run->cx, statement->transaction);
}

static bool call_handler(Run *run, const Dispatch *dispatch)
{
    Statement *statement = &run->statement;
    const Table *target = NULL;
    if (!database_check_lease(run->cx, statement->service->database) ||
        !run_use_snapshot(run, first_snapshot(run, dispatch->effect)) || !apply_settings(run, dispatch->effect) ||
        !check_permission(statement, statement->ast, &target))
        return false;
    if (run->is_described)
        return describe_statement(statement);
    if (dispatch->effect == EFFECT_WRITES)
        return call_writer(run, dispatch->handler, target);
    if (dispatch->effect >= EFFECT_DEFINES)
        return call_definer(run, dispatch);
    return dispatch->handler(statement);
}

static bool take_turn(Run *run, Effect effect)
{
    const AstStatement *ast = run->statement.ast;
    Control *control = run->cx->control;
    control->deadline = deadline_of(run, effect);
    /* What ends, finds or stops other statements must not wait behind them. */
    bool only_looks_up = reads_one_system_view(ast) && ast->query_count == 1;
    bool skips_queue = effect == EFFECT_SESSION || effect == EFFECT_DEFINES || only_looks_up;
    run->running = (Running){control,         run->statement.limits,         run->project, run->user,
                             run->record.sql, run->statement.request->label, skips_queue};
    run->is_listed = activity_enter(run->cx, run->statement.service->activity, &run->running);
    return run->is_listed;
}

bool run_finish_rows(Run *run)
{
    const Rows *rows = run->rows;
    if (!rows || run->is_rows_finished)
        return true;
    run->is_rows_finished = true;
    FrameField *columns = arena_array(run->cx, FrameField, rows->column_count);
    for (size_t i = 0; columns && i < rows->column_count; i++)
        columns[i] = (FrameField){type_of(rows->columns[i].type), string_of(rows->columns[i].name)};
    run->result = (Result){.columns = columns, .column_count = rows->column_count};
    run->row_vectors = rows_to_vectors(rows);
    run->slices = arena_array(run->cx, Vector, rows->column_count);
    return !failed(run->cx);
}

bool run_start(Run *run)
{
    Statement *statement = &run->statement;
    const AstStatement *ast = statement->ast;
    const Dispatch *dispatch = &dispatch_table[ast->kind];
    run->began_at = run->stage_began_at = clock_monotonic();
    run->cx->control->started_at = clock_wall();
    run->toggles = statement->request->toggles;
    run->record.sql = text_without_secrets(ast, utf8_truncate(statement_text(ast, ast->span), HISTORY_MAX_TEXT_BYTES));
    if (!context_check(run->cx) || !take_turn(run, dispatch->effect) || !session_lock(run->cx, run->session))
        return false;
    run_end_stage(run, STAGE_QUEUE);
    statement->transaction = run->session->transaction;
    bool is_done = call_handler(run, dispatch);
    statement->transaction = NULL;
    session_unlock(run->session);
    if (!is_done || !run_finish_rows(run))
        return false;
    run->result.affected_rows = run->result.column_count ? -1 : statement->affected_rows;
    return true;
}

static bool next_of_rows(Run *run, Batch *batch)
{
    size_t total = rows_count(run->rows);
    if (run->toggles.max_rows)
        total = MIN(total, run->toggles.max_rows);
    *batch = (Batch){run->slices, run->rows->column_count, MIN(total - run->position, (size_t)VECTOR_CAPACITY)};
    for (size_t i = 0; i < batch->column_count; i++)
        run->slices[i] = vector_slice(run->row_vectors[i], run->position);
    run->position += batch->count;
    return batch->count > 0;
}

static void stop_filling(Run *run)
{
    if (run->filling)
        cache_release(run->statement.service->cache, run->filling);
    run->filling = NULL;
}

static bool next_of_execution(Run *run, Batch *batch)
{
    if (!execution_next(run->execution, batch))
        return false;
    uint64_t limit = run->statement.limits->max_returned_rows;
    if (limit && run->record.figures.rows_returned + batch->count > limit)
        return reject(run->cx, SQLSTATE_LIMIT_EXCEEDED, "the result has more than %" PRIu64 " rows (max_returned_rows)",
                      limit);
    if (run->filling && !cache_fill(run->statement.service->cache, run->filling, batch))
        stop_filling(run);
    return batch->count > 0;
}

bool run_next(Run *run, Batch *batch)
{
    bool has_rows = false;
    if (run->execution)
        has_rows = next_of_execution(run, batch);
    else if (run->cached)
        has_rows = context_check(run->cx) && cache_entry_batch(run->cached, run->position++, batch);
    else if (run->row_vectors)
        has_rows = next_of_rows(run, batch);
    if (has_rows)
        run->record.figures.rows_returned += batch->count;
    return has_rows;
}

void run_end(Run *run)
{
    Service *service = run->statement.service;
    stop_filling(run);
    if (run->cached)
        cache_release(service->cache, run->cached);
    context_free(run->cx); /* the figures of its executions now reach the record */
    if (run->is_listed)
        activity_leave(service->activity, &run->running);
    if (!run->is_described)
        run_record(run);
}
