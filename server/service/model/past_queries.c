#include "service/model/past_queries.h"

#include "optimizer/optimizer.h"
#include "plan/binder.h"

bool past_queries(Context *cx, QueryRecordList records, size_t limit, PastQueryList *queries)
{
    for (size_t i = records.count; i-- > 0 && context_check(cx);) {
        const QueryRecord *record = &records.items[i];
        if (!record->is_query || record->sqlstate)
            continue;
        size_t place = 0;
        while (place < queries->count && !string_equal(queries->items[place].latest->sql, record->sql))
            place++;
        if (place == queries->count && (place == limit || !list_push(cx, queries, (PastQuery){record})))
            continue;
        queries->items[place].runs++;
        queries->items[place].elapsed += record->figures.elapsed;
    }
    return !failed(cx);
}

static bool hide_unless_whole(Context *cx, void *viewer, const Table *table, TableAccess *access)
{
    (void)cx;
    access->is_hidden = viewer && !statement_sees_all_of(viewer, table);
    return true;
}

const Rel *past_query_plan(Context *cx, const Snapshot *snapshot, const Project *project, const Statement *viewer,
                           const PastQuery *query)
{
    const AstStatement *ast = parse_statement(cx, query->latest->sql, NULL);
    BindOptions options = {snapshot, project, .hooks = {(void *)viewer, hide_unless_whole},
                           .parameter_count = query->latest->parameters.count,
                           .parameters = query->latest->parameters.values};
    bool is_whole = ast && ast->kind == STATEMENT_QUERY && ast->parameter_count == options.parameter_count;
    Binder *binder = is_whole ? binder_new(cx, &options) : NULL;
    const Rel *plan = binder ? optimizer_normalize(cx, bind_query(binder, ast->query)) : NULL;
    if (strncmp(cx->error.sqlstate, "HY", 2) != 0)
        context_clear_error(cx);
    return plan;
}
