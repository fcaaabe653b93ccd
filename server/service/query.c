#include "service/query.h"

#include "exec/execution.h"
#include "io/codec.h"
#include "service/run.h"

enum {
    CACHE_MAX_KEY_BYTES = 256 << 10
};

static String text_or_empty(const char *text)
{
    return string_of(text ? text : "");
}

bool set_result_columns(Statement *statement, const Binder *binder, const Rel *bound)
{
    Run *run = run_of(statement);
    FrameField *fields = arena_array(run->cx, FrameField, bound->columns.count);
    for (size_t i = 0; fields && i < bound->columns.count; i++) {
        const Column *column = &bound->columns.items[i];
        ColumnOrigin origin = binder_column_origin(binder, column->id);
        fields[i] = (FrameField){column->type, text_or_empty(column->name), text_or_empty(origin.schema),
                                 text_or_empty(origin.table), text_or_empty(origin.column)};
    }
    run->result = (Result){.columns = fields, .column_count = bound->columns.count};
    return fields != NULL;
}

static bool may_use_cache(const Run *run)
{
    const Statement *statement = &run->statement;
    const Toggles *toggles = &run->toggles;
    return statement->limits->cache && statement->service->config->cache_size && !toggles->no_cache &&
           !toggles->forced_model && !toggles->stop_after && statement->ast->span.length <= CACHE_MAX_KEY_BYTES &&
           !transaction_has_writes(statement->transaction) && !transaction_has_temporary_tables(statement->transaction);
}

/* Everything but the catalog that the rows depend on, each part with its length. The user stands for their rights,
 * since a grant changes the version of the definitions. */
static String cache_key(const Run *run)
{
    const Statement *statement = &run->statement;
    const Toggles *toggles = &run->toggles;
    Buffer key = buffer_for(run->cx);
    Encoder out = {run->cx, &key};
    uint64_t numbers[] = {run->project,
                          run->user,
                          (uintptr_t)run->cx->control->zone,
                          toggles->max_rows,
                          toggles->default_limit,
                          toggles->default_offset,
                          toggles->no_indexes,
                          toggles->no_skip_scan,
                          toggles->case_sensitive,
                          toggles->parse.unquoted_casing,
                          toggles->parse.quoted_casing,
                          toggles->parse.bracket_quotes};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        encode_number(&out, numbers[i]);
    encode_bytes(&out, statement_text(statement->ast, statement->ast->span));
    for (size_t i = 0; i < statement->parameters.count; i++) {
        const Expr *value = statement->parameters.values[i];
        encode_type(&out, value->type);
        encode_value(&out, value->type, value->constant);
    }
    return buffer_finish(run->cx, &key);
}

static bool answer_from_cache(Run *run, String key)
{
    run->cached = cache_find(run->cx, run->statement.service->cache, key, run->statement.snapshot);
    if (run->cached) {
        run->result = *cache_entry_result(run->cached);
        run->record.figures.from_cache = true;
    }
    return run->cached != NULL;
}

static const Rel *apply_row_limits(Run *run, const Rel *plan)
{
    const Toggles *toggles = &run->toggles;
    const AstQuery *query = run->statement.ast->query;
    uint64_t offset = query->offset ? 0 : toggles->default_offset;
    uint64_t count = query->limit || !toggles->default_limit ? NO_LIMIT : toggles->default_limit;
    if (toggles->max_rows)
        count = MIN(count, toggles->max_rows);
    return offset || count != NO_LIMIT ? rel_limit(run->cx, plan, offset, count) : plan;
}

static bool discard(Context *cx, void *argument, const Batch *batch, size_t lane)
{
    (void)cx, (void)argument, (void)batch, (void)lane;
    return true;
}

bool run_to_nowhere(Execution *execution)
{
    return execution && execution_drain(execution, discard, NULL);
}

static bool run_scans(Run *run, const Rel *rel)
{
    for (size_t i = 0; i < rel->input_count; i++)
        if (!run_scans(run, rel->inputs[i]))
            return false;
    if (rel->kind == REL_REMOTE)
        return run_to_nowhere(statement_execute(&run->statement, rel));
    if (rel->kind != REL_SCAN)
        return true;
    RelScan scan = rel->scan;
    if (run->toggles.stop_after == STOP_AFTER_SCAN) {
        scan.spec.filters = (ExprList){0};
        scan.spec.output_count = scan.spec.column_count;
    }
    return run_to_nowhere(statement_execute(&run->statement, rel_scan(run->cx, &scan)));
}

static bool execute(Run *run, const Rel *bound)
{
    const Rel *plan = statement_plan(&run->statement, apply_row_limits(run, bound));
    if (!plan)
        return false;
    if (run->toggles.stop_after == STOP_AFTER_AGGREGATE)
        return run_to_nowhere(statement_execute(&run->statement, plan));
    if (run->toggles.stop_after != STOP_NEVER)
        return run_scans(run, plan);
    run->execution = statement_execute(&run->statement, plan);
    return run->execution != NULL;
}

bool check_server_answers_queries(Statement *statement)
{
    return statement->service->config->mode != MODE_JOB || run_of(statement)->tables.count == 0 ||
           reject(statement->cx, SQLSTATE_NOT_SUPPORTED, "this server runs in job mode, and answers no queries");
}

bool run_query(Statement *statement)
{
    Run *run = run_of(statement);
    String key = may_use_cache(run) ? cache_key(run) : (String){0};
    if (key.data && answer_from_cache(run, key))
        return true;
    Binder *binder = failed(run->cx) ? NULL : statement_binder(statement, 0);
    const Rel *bound = binder ? bind_query(binder, statement->ast->query) : NULL;
    if (!bound || !check_server_answers_queries(statement) || !set_result_columns(statement, binder, bound))
        return false;
    if (key.data && run->system_views_read == 0 && !run->reads_external && binder_is_repeatable(binder)) {
        run->filling = cache_begin(statement->service->cache, key, statement->snapshot, run->tables, &run->result);
        if (!run->filling && answer_from_cache(run, key))
            return true;
    }
    return execute(run, bound);
}
