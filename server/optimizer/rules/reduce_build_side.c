/* A MARK or SINGLE join cannot turn round, so it would hold a large right input for the sake of a few left rows.
 * Instead the left rows go into a buffer, and the right input is first semi-joined with their keys, which also filter
 * its scan. Only keys of the condition serve: a mark's test also has to see the right rows that are NULL. */
#include "optimizer/rules/reduce_build_side.h"

#include "optimizer/substitute.h"
#include "optimizer/tree.h"

#define LEAST_RIGHT_ROWS 5000.0
#define MOST_LEFT_ROWS_PER_KEY 0.25
#define MOST_LEFT_COLUMNS 100 /* the left input is copied, which a long run of such joins must not do each time */

/* The safe equalities of the condition. `share` receives that of the right rows which they would keep. */
static ExprList selective_keys(Estimator *estimator, const Rel *join, double *share)
{
    ColumnSet right = column_set_of(estimator->cx, join->inputs[1]->columns);
    ExprList conjuncts = conjuncts_of(&join->join.condition), keys = {0};
    *share = 1;
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        size_t side;
        if (!expr_equates_sides(conjunct, right, &side) || !expr_is_movable(conjunct))
            continue;
        list_push(estimator->cx, &keys, conjunct);
        double distinct = estimate_distinct(estimator, conjunct->operands[side]);
        *share = MIN(*share, join->inputs[0]->estimated_rows / distinct);
    }
    return keys;
}

static const Rel *read_buffer(Estimator *estimator, uint32_t buffer, const Rel *source, ColumnList columns)
{
    const uint32_t *positions = all_positions(estimator->cx, columns.count);
    return estimate_node(estimator, rel_buffer_scan(estimator->cx, buffer, columns, positions), source->estimated_rows);
}

const Rel *reduce_build_side(Estimator *estimator, const Rel *join)
{
    if (!join || !(rel_is_join(join, JOIN_MARK) || rel_is_join(join, JOIN_SINGLE)))
        return join;
    Context *cx = estimator->cx;
    const Rel *left = join->inputs[0], *right = join->inputs[1];
    double share = 1;
    ExprList keys = right->estimated_rows < LEAST_RIGHT_ROWS ? (ExprList){0} : selective_keys(estimator, join, &share);
    if (share > MOST_LEFT_ROWS_PER_KEY || left->columns.count > MOST_LEFT_COLUMNS || failed(cx))
        return failed(cx) ? NULL : join;
    uint32_t buffer = context_new_id(cx);
    ColumnList again = columns_like(cx, left->columns);
    if (failed(cx))
        return NULL;
    const Expr *condition =
        expr_substitute(cx, conjunction(cx, keys), substitution_of_columns(cx, left->columns, again));
    const Rel *semi = rel_join(cx, JOIN_SEMI, right, read_buffer(estimator, buffer, left, again), condition);
    const Rel *inputs[] = {read_buffer(estimator, buffer, left, left->columns),
                           estimate_node(estimator, semi, right->estimated_rows * share)};
    const Rel *with = rel_with(cx, buffer, rel_copy_renamed(cx, left), rel_with_inputs(cx, join, inputs));
    return estimate_node(estimator, with, join->estimated_rows);
}
