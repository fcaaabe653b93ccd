/* Window(x) => Join(x, Aggregate(x)), which reads x twice but neither holds nor sorts it.
 *   (1) Every call is an aggregate of its whole partition, in no order.
 *   (2) x only filters and projects a large table, so that a second reading is cheap and gives the same rows. */
#include "optimizer/rules/rules.h"
#include "optimizer/stages.h"

enum {
    LEAST_ROWS = 30000
};

static bool takes_whole_partition(const WindowCall *call)
{
    return call->function == WINDOW_AGGREGATE && call->frame.start.kind == BOUND_UNBOUNDED &&
           call->frame.end.kind == BOUND_UNBOUNDED && call->frame.exclusion == EXCLUDE_NO_OTHERS;
}

static bool is_read_again_cheaply(Context *cx, const Rel *rel)
{
    if (rel_is_volatile(cx, rel))
        return false;
    if (rel->kind == REL_FILTER || rel->kind == REL_PROJECT)
        return is_read_again_cheaply(cx, rel->inputs[0]);
    return rel->kind == REL_SCAN && scan_row_count(rel) >= LEAST_ROWS;
}

/* The keys, then the calls' results, all in new columns. */
static const Rel *aggregate_partitions(Context *cx, const Rel *rel, ColumnList results)
{
    const RelWindow *window = &rel->window;
    AggregateCall *calls = arena_array(cx, AggregateCall, window->call_count);
    if (!calls)
        return NULL;
    ColumnList keys = columns_for_keys(cx, window->partition);
    if (keys.count < window->partition.count)
        return failed(cx) ? NULL : rel;
    for (size_t i = 0; i < window->call_count; i++)
        calls[i] = window->calls[i].aggregate;
    RelAggregate spec = {window->partition, calls, window->call_count};
    const Rel *totals = trim_fields(cx, rel_aggregate(cx, rel->inputs[0], &spec, columns_joined(cx, keys, results)));
    return totals ? rel_copy_renamed(cx, totals) : NULL;
}

const Rel *window_as_join(Context *cx, const Rel *rel)
{
    const RelWindow *window = &rel->window;
    const Rel *input = rel->inputs[0];
    bool applies = window->order.count == 0 && !rel_is_volatile(cx, rel) && is_read_again_cheaply(cx, input); /* (2) */
    for (size_t i = 0; i < window->call_count; i++)
        applies &= takes_whole_partition(&window->calls[i]); /* (1) */
    ColumnList results = {rel->columns.items + input->columns.count, window->call_count};
    const Rel *totals = applies ? aggregate_partitions(cx, rel, results) : rel;
    if (!totals || totals == rel)
        return totals;
    ExprList matches = {0};
    for (size_t i = 0; i < window->partition.count; i++) {
        const Expr *key = column_expr(cx, totals->columns.items[i]);
        list_push(cx, &matches, expr_compare(cx, COMPARE_NOT_DISTINCT, window->partition.items[i], key));
    }
    ColumnList found = {totals->columns.items + window->partition.count, window->call_count};
    const Rel *join = rel_join(cx, JOIN_INNER, input, totals, conjunction(cx, matches));
    return rel_rename(cx, join, columns_joined(cx, input->columns, found), rel->columns);
}
