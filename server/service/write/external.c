#include "service/write/external.h"

#include "exec/execution.h"
#include "plan/plan_sql.h"
#include "plan/source_statement.h"
#include "service/run.h"

enum {
    MAX_STATEMENT_BYTES = 1000000 /* Trino's limit, as it is installed */
};

static const char *unsupported_part(const AstStatement *write, const WriteTarget *target)
{
    if (write->kind == STATEMENT_MERGE || write->kind == STATEMENT_UPSERT)
        return write->kind == STATEMENT_MERGE ? "MERGE" : "UPSERT";
    if (target->named->view_text)
        return "a write through a view";
    if (write->kind == STATEMENT_INSERT)
        return write->insert.source ? NULL : "DEFAULT VALUES";
    return write->change.order.count || write->change.limit ? "a write with ORDER BY or LIMIT" : NULL;
}

const Source *writable_source(Statement *statement, const AstStatement *write, const WriteTarget *target)
{
    Context *cx = statement->cx;
    const Source *source = snapshot_source(cx, statement->snapshot, target->table);
    if (!source)
        return NULL;
    if (!source->is_writable)
        return fail(cx, SQLSTATE_READ_ONLY, "table \"%s\" is in source \"%s\", which is not WRITABLE",
                    target->table->name, source->name);
    const char *part = unsupported_part(write, target);
    return part ? fail(cx, SQLSTATE_NOT_SUPPORTED, "%s cannot be sent to source \"%s\"", part, source->name) : source;
}

static const Source *start_write(Statement *statement, const WriteTarget *target)
{
    const Source *source = writable_source(statement, statement->ast, target);
    if (source && (statement->request->manual_commit || run_of(statement)->session->is_held))
        return fail(statement->cx, SQLSTATE_BAD_TRANSACTION_STATE,
                    "a write to source \"%s\" cannot be rolled back, so it needs autocommit", source->name);
    return source;
}

/* Passes NULL SQL on. */
static bool send_write(Statement *statement, const Source *source, RemoteStatement write)
{
    int64_t changed;
    if (!write.sql || !remote_write(statement->cx, source, write, &changed))
        return false;
    run_of(statement)->record.figures.is_pushed_down = true;
    statement->affected_rows += MAX(changed, 0);
    return true;
}

static bool runs_at(const Rel *planned, const Source *source)
{
    return planned->kind == REL_REMOTE && planned->remote.source->id == source->id;
}

/* Adds the plan's rows to a list for VALUES. */
static bool gather_rows(Statement *statement, const Source *source, const Rel *planned, size_t room, Buffer *values)
{
    Context *cx = statement->cx;
    Execution *execution = statement_execute(statement, planned);
    if (!execution)
        return false;
    Batch batch;
    while (!failed(cx) && execution_next(execution, &batch) && batch.count) {
        for (size_t row = 0; row < batch.count && !failed(cx); row++) {
            buffer_append_text(cx, values, values->length ? ", " : "");
            if (source_write_row(cx, source, planned->columns, &batch, row, values) && values->length > room)
                context_record_error(cx, (Span){0}, SQLSTATE_LIMIT_EXCEEDED,
                                     "an INSERT into source \"%s\" may send at most %d bytes", source->name,
                                     MAX_STATEMENT_BYTES);
        }
    }
    execution_end(execution);
    return !failed(cx);
}

bool external_insert(Statement *statement, const WriteTarget *target, PositionList positions, InsertedRows bind_rows,
                     const void *argument)
{
    Context *cx = statement->cx;
    const Source *source = start_write(statement, target);
    const char *heading = source ? source_insert_heading(cx, source, target->table, positions) : NULL;
    if (!heading)
        return false;
    size_t room = MAX_STATEMENT_BYTES - MIN(strlen(heading) + strlen(" VALUES "), (size_t)MAX_STATEMENT_BYTES);
    Buffer values = buffer_for(cx);
    for (size_t row = 0; row < statement->parameters.row_count; row++) {
        const Rel *planned = statement_plan(statement, bind_rows(statement, row, argument));
        if (planned && statement->parameters.row_count == 1 && runs_at(planned, source)) {
            const char *sql = arena_printf(cx, "%s %s", heading, planned->remote.sql);
            return send_write(statement, source, source_statement(cx, &planned->remote, sql));
        }
        if (!planned || !gather_rows(statement, source, planned, room, &values))
            break;
    }
    const char *rows = buffer_finish_text(cx, &values);
    return rows && (!*rows ||
                    send_write(statement, source, (RemoteStatement){arena_printf(cx, "%s VALUES %s", heading, rows)}));
}

bool external_change(Statement *statement, const WriteTarget *target, const Rel *rows)
{
    Context *cx = statement->cx;
    const Source *source = start_write(statement, target);
    if (source && statement->parameters.row_count > 1)
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "an UPDATE or DELETE in source \"%s\" takes one row of parameters",
                      source->name);
    const Rel *planned = source ? statement_plan(statement, rows) : NULL;
    if (!planned || (planned->kind == REL_VALUES && planned->values.row_count == 0))
        return planned != NULL;
    const char *sql =
        runs_at(planned, source) ? source_change_sql(cx, &planned->remote, target->table, target->assigned) : NULL;
    if (!sql)
        return reject(cx, SQLSTATE_NOT_SUPPORTED,
                      "source \"%s\" cannot run all of this statement with the same meaning; EXPLAIN shows what it can",
                      source->name);
    return send_write(statement, source, source_statement(cx, &planned->remote, sql));
}
