/* x RIGHT JOIN y => y LEFT JOIN x, so that other rules have one case less. The cost planner may turn it back. */
#include "optimizer/rules/rules.h"

const Rel *right_join_to_left(Context *cx, const Rel *join)
{
    if (join->join.kind != JOIN_RIGHT)
        return join;
    return rel_join(cx, JOIN_LEFT, join->inputs[1], join->inputs[0], join->join.condition);
}
