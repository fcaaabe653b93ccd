#include "optimizer/stages.h"

#include "expr/split.h"

/* The rolled-up value of the part. */
static const Expr *add_part(Context *cx, Stages *stages, const SplitPart *part)
{
    for (size_t i = 0; i < stages->partials.count; i++)
        if (aggregate_call_equal(&stages->partials.items[i], &part->partial))
            return column_expr(cx, stages->rollup_columns.items[i]);
    Column partial = column_new(cx, type_with_nullable(part->partial.aggregate->type, true), NULL);
    AggregateCall rollup;
    if (!split_part_rollup(cx, part, column_expr(cx, partial), &rollup))
        return NULL;
    Column rolled_up = column_new(cx, rollup.aggregate->type, NULL);
    list_push(cx, &stages->partials, part->partial);
    list_push(cx, &stages->partial_columns, partial);
    list_push(cx, &stages->rollups, rollup);
    list_push(cx, &stages->rollup_columns, rolled_up);
    return column_expr(cx, rolled_up);
}

bool stages_split_calls(Context *cx, const Rel *rel, Stages *stages)
{
    const RelAggregate *aggregate = &rel->aggregate;
    for (size_t i = 0; i < aggregate->call_count; i++) {
        AggregateSplit split;
        if (!aggregate_split(cx, &aggregate->calls[i], &split) || split.count == 0)
            return false;
        const Expr *parts[SPLIT_MAX_PARTS];
        for (size_t p = 0; p < split.count && !failed(cx); p++)
            parts[p] = add_part(cx, stages, &split.parts[p]);
        if (failed(cx))
            return false;
        projection_add(cx, &stages->finish, rel->columns.items[aggregate->keys.count + i],
                       aggregate_split_finish(cx, &split, parts));
    }
    return !failed(cx);
}

const Rel *stages_roll_up(Estimator *estimator, const Rel *rel, ExprList by, Stages *stages, const Rel *input)
{
    Context *cx = estimator->cx;
    RelAggregate aggregate = rel->aggregate;
    ColumnList keys = {rel->columns.items, aggregate.keys.count};
    ColumnList set_number = {rel->columns.items + rel->columns.count - 1, aggregate.sets != NULL};
    aggregate.keys = by;
    aggregate.calls = stages->rollups.items;
    aggregate.call_count = stages->rollups.count;
    ColumnList columns = columns_joined(cx, columns_joined(cx, keys, stages->rollup_columns), set_number);
    projection_pass(cx, &stages->finish, columns_joined(cx, keys, set_number));
    const Rel *grouped = estimate_node(estimator, rel_aggregate(cx, input, &aggregate, columns), 0);
    return estimate_node(estimator, projection_finish(cx, &stages->finish, grouped), 0);
}

ColumnList columns_for_keys(Context *cx, ExprList keys)
{
    ColumnList columns = {0};
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = keys.items[i];
        Column column = key->kind == EXPR_COLUMN ? (Column){key->column, key->type} : column_new(cx, key->type, NULL);
        if (column_find(columns, column.id) < 0)
            list_push(cx, &columns, column);
    }
    return columns;
}
