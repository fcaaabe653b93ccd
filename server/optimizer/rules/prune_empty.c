/* A node that can have no rows becomes empty VALUES, and an outer join that can match nothing becomes its preserved
 * side. An aggregate without keys, or with grouping sets, may yield rows from none, and stays. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

static const Rel *prune_join(Context *cx, const Rel *join)
{
    const Rel *left = join->inputs[0], *right = join->inputs[1];
    JoinKind kind = join->join.kind;
    if (kind == JOIN_FULL) {
        if (rel_is_empty(left) || rel_is_empty(right))
            return join_unmatched(cx, join, rel_is_empty(left) ? right : left);
        return join;
    }
    if (rel_is_empty(left))
        return rel_empty(cx, join->columns);
    if (!rel_is_empty(right) && !expr_is_never_true(join->join.condition))
        return join;
    return kind == JOIN_INNER || kind == JOIN_SEMI ? rel_empty(cx, join->columns) : join_unmatched(cx, join, left);
}

static bool yields_nothing(const Rel *rel)
{
    if ((rel->kind == REL_FILTER && expr_is_never_true(rel->condition)) ||
        (rel->kind == REL_LIMIT && rel->limit.count == 0))
        return true;
    if (rel->kind == REL_AGGREGATE && (rel->aggregate.keys.count == 0 || rel->aggregate.sets))
        return false;
    return rel_is_empty(rel->inputs[0]);
}

const Rel *prune_empty(Context *cx, const Rel *rel)
{
    if (rel->kind == REL_JOIN)
        return prune_join(cx, rel);
    return yields_nothing(rel) ? rel_empty(cx, rel->columns) : rel;
}
