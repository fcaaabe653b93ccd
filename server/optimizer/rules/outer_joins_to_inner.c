/* An outer join need not pad a side if a condition above it is never TRUE for the padded rows: LEFT becomes INNER, and
 * FULL becomes LEFT or INNER. Conditions are carried down through the nodes in which dropping an input row only drops
 * output rows that have its values. */
#include "optimizer/null_rejection.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

typedef struct Conditions {
    const Expr *condition;
    const struct Conditions *above;
} Conditions;

static const Rel *convert(Context *cx, const Rel *rel, void *conditions);

static bool reject_padding(Context *cx, const Conditions *conditions, const Rel *padded)
{
    ColumnSet nulls = conditions ? column_set_of(cx, padded->columns) : (ColumnSet){0};
    for (; conditions; conditions = conditions->above)
        if (expr_rejects_nulls(conditions->condition, nulls))
            return true;
    return false;
}

static const Rel *convert_join(Context *cx, const Rel *join, Conditions *above)
{
    const Rel *left = join->inputs[0], *right = join->inputs[1];
    JoinKind kind = join->join.kind;
    if (kind == JOIN_FULL && reject_padding(cx, above, left)) {
        kind = JOIN_LEFT;
    } else if (kind == JOIN_FULL && reject_padding(cx, above, right)) {
        kind = JOIN_LEFT;
        left = join->inputs[1];
        right = join->inputs[0];
    }
    if (kind == JOIN_LEFT && reject_padding(cx, above, right))
        kind = JOIN_INNER;
    Conditions own = {join->join.condition, NULL}, all = {join->join.condition, above};
    if (kind == JOIN_FULL) {
        left = convert(cx, left, NULL);
        right = convert(cx, right, NULL);
    } else {
        left = convert(cx, left, kind == JOIN_INNER || kind == JOIN_SEMI ? &all : above);
        right = convert(cx, right, kind == JOIN_INNER ? &all : &own);
    }
    if (kind == join->join.kind && left == join->inputs[0] && right == join->inputs[1])
        return join;
    return rules_apply(cx, join_rebuilt(cx, join, kind, left, right, join->join.condition));
}

static const Rel *convert(Context *cx, const Rel *rel, void *conditions)
{
    switch (rel->kind) {
    case REL_JOIN:
        return convert_join(cx, rel, conditions);
    case REL_FILTER:
        return rel_map_inputs(cx, rel, convert, &(Conditions){rel->condition, conditions});
    case REL_PROJECT:
    case REL_SORT:
        return rel_map_inputs(cx, rel, convert, conditions);
    default:
        return rel_map_inputs(cx, rel, convert, NULL);
    }
}

const Rel *outer_joins_to_inner(Context *cx, const Rel *plan)
{
    return plan ? convert(cx, plan, NULL) : NULL;
}
