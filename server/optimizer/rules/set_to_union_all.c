/* UNION => Distinct(UNION ALL). INTERSECT and EXCEPT => Distinct of semi and anti joins on which NULLs match.
 * With ALL, the copies of each row are numbered, and the n-th copy on the left matches the n-th on the right. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

/* `columns` receives those by which the input's rows are matched. */
static const Rel *matchable(Context *cx, const Rel *set, const Rel *input, ColumnList *columns)
{
    *columns = input->columns;
    input = rules_apply(cx, input);
    if (!set->set.all)
        return input;
    Column number;
    input = rel_number_rows(cx, input, column_exprs(cx, *columns), (SortKeyList){0}, &number);
    *columns = columns_joined(cx, *columns, (ColumnList){&number, 1});
    return rules_apply(cx, input);
}

static const Rel *as_joins(Context *cx, const Rel *set)
{
    JoinKind kind = set->set.kind == SET_INTERSECT ? JOIN_SEMI : JOIN_ANTI;
    const Rel *result = set->inputs[0];
    ColumnList own = result->columns;
    for (size_t i = 1; i < set->input_count && result; i++) {
        ColumnList left_columns, right_columns;
        const Rel *left = matchable(cx, set, result, &left_columns);
        const Rel *right = matchable(cx, set, set->inputs[i], &right_columns);
        const Rel *join = rel_join(cx, kind, left, right, columns_match(cx, left_columns, right_columns));
        result = rel_select(cx, rules_apply(cx, join), own);
    }
    result = rules_apply(cx, result);
    if (!set->set.all)
        result = rules_apply(cx, rel_distinct(cx, result, own));
    return rel_rename(cx, result, own, set->columns);
}

const Rel *set_to_union_all(Context *cx, const Rel *set)
{
    if (set->set.kind != SET_UNION)
        return as_joins(cx, set);
    if (set->set.all)
        return set;
    RelList inputs = {(const Rel **)set->inputs, set->input_count};
    return rel_distinct(cx, rules_apply(cx, rel_set(cx, SET_UNION, true, inputs, set->columns)), set->columns);
}
