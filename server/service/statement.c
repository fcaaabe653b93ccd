#include "exec/execution.h"
#include "service/run.h"
#include "service/system/system_view.h"

bool statement_refresh(Statement *statement)
{
    /* The caller's rights stay as they were checked, in the statement's first snapshot. */
    const Snapshot *snapshot = transaction_view(statement->cx, statement->transaction);
    if (!snapshot)
        return false;
    statement->snapshot = snapshot;
    statement->project = snapshot_project(snapshot, run_of(statement)->project);
    return statement->project || reject(statement->cx, SQLSTATE_PROJECT_NOT_FOUND, "the project has been dropped");
}

void statement_hold_transaction(Statement *statement, bool is_held)
{
    run_of(statement)->session->is_held = is_held;
}

static bool note_table(Run *run, const Table *table)
{
    for (size_t i = 0; i < run->tables.count; i++)
        if (run->tables.items[i].table == table->id)
            return true;
    return list_push(run->cx, &run->tables, (TableVersion){table->id, table->version});
}

static bool authorize(Context *cx, void *argument, const Table *table, TableAccess *access)
{
    Run *run = argument;
    *access = caller_table_access(cx, &run->caller, table);
    run->reads_external |= table_is_external(table);
    run->is_restricted |= access->readable || access->policy;
    return !failed(cx) && (note_table(run, table) || context_take_error(cx, run->cx));
}

static const Rel *find_system_view(Context *cx, void *statement, const char *schema, const char *name)
{
    (void)cx;
    return system_view_scan(statement, schema, name);
}

BindOptions statement_bind_options(Statement *statement, size_t parameter_row)
{
    Parameters parameters = statement->parameters;
    return (BindOptions){
        .snapshot = statement->snapshot,
        .project = statement->project,
        .hooks = {statement, authorize, find_system_view},
        .parameter_count = parameters.count,
        .parameters = parameters.values ? parameters.values + parameter_row * parameters.count : NULL,
        .case_sensitive = statement->request->toggles.case_sensitive,
    };
}

Binder *statement_binder(Statement *statement, size_t parameter_row)
{
    BindOptions options = statement_bind_options(statement, parameter_row);
    return binder_new(statement->cx, &options);
}

const Table *statement_find_table(Statement *statement, AstPath path)
{
    Binder *own = statement_binder(statement, 0);
    return own ? binder_find_table(own, path) : NULL;
}

typedef struct CountedExecution {
    Execution *execution;
    QueryFigures *figures;
} CountedExecution;

static void add_totals(void *argument)
{
    CountedExecution *counted = argument;
    execution_end(counted->execution);
    ExecutionTotals totals = execution_totals(counted->execution);
    QueryFigures *figures = counted->figures;
    figures->rows_scanned += totals.scan.rows_scanned;
    figures->rows_filtered += totals.scan.rows_scanned - MIN(totals.scan.rows_returned, totals.scan.rows_scanned);
    figures->rows_aggregated += totals.rows_aggregated;
    figures->bytes_scanned += totals.scan.bytes_scanned;
    figures->bytes_spilled += totals.spilled_bytes;
    figures->parts_read += totals.scan.parts_read;
    figures->parts_pruned += totals.scan.parts_pruned;
}

static Execution *execute(Statement *statement, const Rel *planned, bool profile)
{
    Context *cx = statement->cx;
    ExecutionOptions options = {.profile = profile};
    if (statement->ast->kind == STATEMENT_QUERY || statement->ast->kind == STATEMENT_EXPLAIN) {
        options.max_rows_scanned = statement->limits->max_scanned_rows;
        options.max_bytes_scanned = statement->limits->max_scanned_bytes;
    }
    CountedExecution *counted = planned ? arena_new(cx, CountedExecution) : NULL;
    if (!counted)
        return NULL;
    *counted = (CountedExecution){execution_new(cx, planned, &options), &run_of(statement)->record.figures};
    return counted->execution && context_defer(cx, add_totals, counted) ? counted->execution : NULL;
}

Execution *statement_execute(Statement *statement, const Rel *planned)
{
    return execute(statement, planned, false);
}

Execution *run_execute_profiled(Run *run, const Rel *planned)
{
    return execute(&run->statement, planned, true);
}

Rows *statement_return_rows(Statement *statement, const RowsColumn *columns, size_t column_count)
{
    Run *run = run_of(statement);
    run->rows = arena_new(run->cx, Rows);
    if (run->rows)
        *run->rows = (Rows){run->cx, columns, column_count};
    return run->rows;
}

bool statement_has_right(const Statement *statement, Right right)
{
    return caller_has(statement->caller, right);
}

bool statement_require(Statement *statement, Right right)
{
    return caller_require(statement->cx, statement->caller, right);
}

bool statement_sees_all_of(const Statement *statement, const Table *table)
{
    return table_access_is_whole(caller_table_access(statement->cx, statement->caller, table));
}
