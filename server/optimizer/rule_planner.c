#include "optimizer/rule_planner.h"

#include "optimizer/rules/rules.h"
#include "optimizer/simplify.h"
#include "optimizer/subquery.h"
#include "optimizer/tree.h"

enum {
    MAX_RULES_PER_KIND = 6
};

static const Rule rules_by_kind[REL_BUFFER_SCAN + 1][MAX_RULES_PER_KIND + 1] = {
    [REL_FILTER] = {prune_empty, merge_filters, filter_below_project, filter_below_sort, left_join_to_anti},
    [REL_PROJECT] = {prune_empty, merge_projects, remove_selection},
    [REL_JOIN] = {right_join_to_left, prune_empty, join_on_one_row, project_above_join, compare_with_extreme,
                  split_row_test},
    [REL_AGGREGATE] = {prune_empty, merge_project_into_aggregate, remove_distinct},
    [REL_WINDOW] = {prune_empty},
    [REL_SORT] = {prune_empty, remove_sort},
    [REL_LIMIT] = {prune_empty, merge_limits, limit_below_project},
    [REL_SET] = {set_to_union_all, merge_unions},
    [REL_WITH] = {inline_with},
};

const Rel *rules_apply(Context *cx, const Rel *rel)
{
    for (size_t i = 0; rel && rules_by_kind[rel->kind][i];) {
        const Rel *rewritten = rules_by_kind[rel->kind][i](cx, rel);
        i = rewritten == rel ? i + 1 : 0;
        rel = rewritten;
    }
    return failed(cx) ? NULL : rel;
}

static const Rel *normalize(Context *cx, const Rel *rel, void *unused)
{
    rel = rel_simplified(cx, rel_map_inputs(cx, rel, normalize, unused));
    if (rel && rel_has_dependent_query(cx, rel))
        return remove_dependent_queries(cx, rel);
    return rules_apply(cx, rel);
}

const Rel *rules_normalize(Context *cx, const Rel *rel)
{
    return normalize(cx, rel, NULL);
}
