/* Inner joins of more inputs than one join graph holds => the same joins, left-deep, with each input tied to an
 * earlier one where that can be. The graphs that it is then cut into need no cross products of their own.
 *   (1) Only conditions that cannot fail and are not volatile are moved. */
#include "optimizer/join_graph.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

static bool is_free_join(const Rel *rel)
{
    return rel_is_join(rel, JOIN_INNER) && expr_is_movable(rel->join.condition); /* (1) */
}

static size_t count_inputs(const Rel *rel)
{
    return is_free_join(rel) ? count_inputs(rel->inputs[0]) + count_inputs(rel->inputs[1]) : 1;
}

static void take_apart(Context *cx, const Rel *rel, RelList *inputs, ExprList *conjuncts)
{
    if (!is_free_join(rel)) {
        list_push(cx, inputs, rel);
        return;
    }
    take_apart(cx, rel->inputs[0], inputs, conjuncts);
    take_apart(cx, rel->inputs[1], inputs, conjuncts);
    expr_collect_conjuncts(cx, rel->join.condition, conjuncts);
}

/* The place of an input that a conjunct ties to the joined columns, or else 0. */
static size_t find_tied(Context *cx, RelList inputs, ExprList conjuncts, ColumnSet joined)
{
    for (size_t i = 0; i < conjuncts.count; i++) {
        if (!expr_reads_any(conjuncts.items[i], joined))
            continue;
        ColumnIdList read = {0};
        expr_collect_columns(cx, conjuncts.items[i], &read);
        for (size_t place = 0; place < inputs.count; place++) {
            for (size_t column = 0; column < read.count; column++) {
                if (column_find(inputs.items[place]->columns, read.items[column]) >= 0)
                    return place;
            }
        }
    }
    return 0;
}

static const Expr *take_due(Context *cx, ExprList *conjuncts, ColumnSet joined)
{
    ExprList due = {0};
    size_t kept = 0;
    for (size_t i = 0; i < conjuncts->count; i++) {
        if (expr_reads_only(conjuncts->items[i], joined))
            list_push(cx, &due, conjuncts->items[i]);
        else
            conjuncts->items[kept++] = conjuncts->items[i];
    }
    conjuncts->count = kept;
    return conjunction(cx, due);
}

const Rel *chain_wide_join(Context *cx, const Rel *top)
{
    if (top->kind == REL_FILTER)
        return rel_with_input(cx, top, chain_wide_join(cx, top->inputs[0]));
    if (count_inputs(top) <= MAX_RELATIONS)
        return top;
    RelList inputs = {0};
    ExprList conjuncts = {0};
    take_apart(cx, top, &inputs, &conjuncts);
    const Rel *chain = NULL;
    for (ColumnSet joined = {0}; inputs.count > 0 && context_check(cx);) {
        size_t place = find_tied(cx, inputs, conjuncts, joined);
        const Rel *input = inputs.items[place];
        inputs.items[place] = inputs.items[--inputs.count];
        column_set_add_all(cx, &joined, input->columns);
        chain = chain ? rel_join(cx, JOIN_INNER, chain, input, take_due(cx, &conjuncts, joined)) : input;
    }
    return failed(cx) ? NULL : chain;
}
