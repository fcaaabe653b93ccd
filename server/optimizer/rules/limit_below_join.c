/* Limit(Sort(x LEFT JOIN y)) also takes the top rows of x, if the sort reads only x: each row of x yields at least one.
 * The same holds for SINGLE and MARK joins. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *limit_below_join(Context *cx, const Rel *limit)
{
    TopRows top = top_rows_of(cx, limit);
    const Rel *join = top.source;
    if (top.count == NO_LIMIT ||
        !(rel_is_join(join, JOIN_LEFT) || rel_is_join(join, JOIN_SINGLE) || rel_is_join(join, JOIN_MARK)))
        return limit;
    const Rel *left = join->inputs[0];
    ColumnList others = {join->columns.items + left->columns.count, join->columns.count - left->columns.count};
    if (top.sort && rel_reads_any(cx, top.sort, column_set_of(cx, others)))
        return limit;
    left = rel_limit(cx, top.sort ? rel_with_input(cx, top.sort, left) : left, 0, top.count);
    return top_rows_over(cx, limit, rel_with_inputs(cx, join, (const Rel *[]){left, join->inputs[1]}));
}
