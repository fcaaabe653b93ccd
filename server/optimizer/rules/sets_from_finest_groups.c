/* Aggregate in sets(x) => Aggregate in sets(Aggregate(x)): each row is added once, to its group by all the keys, and
 * only those groups are added to every set.
 *   (1) Every call can be split, and none is DISTINCT: its values spill as rows, but not as partial results.
 *   (2) The groups are far fewer than the rows. */
#include "optimizer/rules/sets_from_finest_groups.h"

#include "optimizer/stages.h"

#define LEAST_ROWS 10000.0
#define MOST_GROUPS_PER_ROW 0.25

static bool has_distinct_call(const RelAggregate *aggregate)
{
    for (size_t i = 0; i < aggregate->call_count; i++) {
        if (aggregate->calls[i].distinct && !aggregate->calls[i].aggregate->function->ignores_duplicates)
            return true;
    }
    return false;
}

const Rel *sets_from_finest_groups(Estimator *estimator, const Rel *rel)
{
    if (!rel || rel->kind != REL_AGGREGATE || rel->aggregate.set_count < 2 || rel->aggregate.keys.count == 0)
        return rel;
    Context *cx = estimator->cx;
    ExprList keys = rel->aggregate.keys;
    double rows = rel->inputs[0]->estimated_rows;
    Stages stages = {0};
    if (rows < LEAST_ROWS || rel_is_volatile(cx, rel) ||
        estimate_groups(estimator, keys, rows) > rows * MOST_GROUPS_PER_ROW ||       /* (2) */
        has_distinct_call(&rel->aggregate) || !stages_split_calls(cx, rel, &stages)) /* (1) */
        return failed(cx) ? NULL : rel;
    ColumnList finest = columns_for_keys(cx, keys);
    if (finest.count < keys.count)
        return failed(cx) ? NULL : rel;
    RelAggregate partial = {keys, stages.partials.items, stages.partials.count};
    const Rel *groups = rel_aggregate(cx, rel->inputs[0], &partial, columns_joined(cx, finest, stages.partial_columns));
    return stages_roll_up(estimator, rel, column_exprs(cx, finest), &stages, estimate_node(estimator, groups, 0));
}
