/* Moves each conjunct as far down as it is valid, at best into a scan.
 *   (1) A volatile conjunct stays: it would be evaluated another number of times.
 *   (2) One that can fail passes only nodes that keep all the values that it reads, and only along with all the other
 *       conjuncts, which may be what shields it.
 *   (3) A conjunct passes an aggregate or a window if it reads only keys that every group or partition has.
 *   (4) A conjunct above a join enters only a side that is not padded; one in its condition, only a side that is not
 *       preserved. Nothing passes a limit. */
#include "optimizer/inlining.h"
#include "optimizer/rules/rules.h"
#include "optimizer/simplify.h"
#include "optimizer/simplify_logic.h"
#include "optimizer/tree.h"

static const Rel *push(Context *cx, const Rel *rel, ExprList conjuncts);

typedef struct Split {
    ExprList down, above;
} Split;

static const Rel *push_nothing(Context *cx, const Rel *rel, void *unused)
{
    (void)unused;
    return push(cx, rel, (ExprList){0});
}

static bool is_contradiction(ExprList conjuncts)
{
    return conjuncts.count == 1 && expr_is_never_true(conjuncts.items[0]);
}

static const Rel *place(Context *cx, const Rel *rel, ExprList conjuncts)
{
    if (!rel || conjuncts.count == 0 || rel_is_empty(rel))
        return rel;
    conjuncts = simplify_terms(cx, EXPR_AND, conjuncts, true);
    return is_contradiction(conjuncts) ? rel_empty(cx, rel->columns) : rel_filter_all(cx, rel, conjuncts);
}

/* (2) */
static Split split_by_columns(Context *cx, ExprList conjuncts, ColumnSet available)
{
    bool all_pass = true;
    for (size_t i = 0; i < conjuncts.count; i++)
        all_pass = all_pass && expr_reads_only(conjuncts.items[i], available);
    if (all_pass)
        return (Split){.down = {conjuncts.items, conjuncts.count}};
    Split split = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        bool passes = expr_reads_only(conjunct, available) && !expr_can_fail(conjunct);
        list_push(cx, passes ? &split.down : &split.above, conjunct);
    }
    return split;
}

static ExprList substituted(Context *cx, ExprList conjuncts, Substitution substitution)
{
    ExprList result = {0};
    conjuncts = failing_last(cx, conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = expr_substitute(cx, conjuncts.items[i], substitution);
        if (conjunct != conjuncts.items[i])
            conjunct = simplify_condition(cx, conjunct);
        exprs_append(cx, &result, conjuncts_of(&conjunct));
    }
    return result;
}

static const Rel *push_into_scan(Context *cx, const Rel *rel, ExprList conjuncts)
{
    RelScan scan = rel->scan;
    ExprList filters = {0};
    for (size_t i = 0; i < scan.spec.filters.count; i++)
        add_as_date_range(cx, scan.spec.filters.items[i], &filters);
    for (size_t i = 0; i < conjuncts.count; i++)
        add_as_date_range(cx, conjuncts.items[i], &filters);
    if (filters.count == 0)
        return failed(cx) ? NULL : rel;
    scan.spec.filters = simplify_terms(cx, EXPR_AND, filters, true);
    return is_contradiction(scan.spec.filters) ? rel_empty(cx, rel->columns) : rel_scan(cx, &scan);
}

static const Rel *push_into_filter(Context *cx, const Rel *filter, ExprList incoming)
{
    ExprList conjuncts = conjuncts_of(&filter->condition);
    exprs_append(cx, &conjuncts, incoming);
    if (!expr_is_volatile(filter->condition))
        return push(cx, filter->inputs[0], conjuncts);
    Split split = {0};
    for (size_t i = 0; i < conjuncts.count; i++)
        list_push(cx, expr_is_movable(conjuncts.items[i]) ? &split.down : &split.above, conjuncts.items[i]);
    return place(cx, push(cx, filter->inputs[0], split.down), split.above);
}

static const Rel *push_into_project(Context *cx, const Rel *project, ExprList conjuncts)
{
    Split split = {.down = conjuncts};
    if (conjuncts.count &&
        !can_inline(cx, &(Rel){.kind = REL_FILTER, .condition = conjunction(cx, conjuncts)}, project)) {
        ColumnSet copied = {0};
        for (size_t i = 0; i < project->columns.count; i++)
            if (project->exprs[i]->kind == EXPR_COLUMN)
                column_set_add(cx, &copied, project->columns.items[i].id);
        split = split_by_columns(cx, conjuncts, copied);
    }
    const Rel *input = push(cx, project->inputs[0], substituted(cx, split.down, substitution_of_project(project)));
    return place(cx, rel_with_input(cx, project, input), split.above);
}

/* (3). An empty grouping set yields a row from no input, so even a constant FALSE stays above it. */
static const Rel *push_into_aggregate(Context *cx, const Rel *rel, ExprList conjuncts)
{
    const RelAggregate *aggregate = &rel->aggregate;
    ColumnSet keys = {0};
    for (size_t k = 0; k < aggregate->keys.count && conjuncts.count; k++) {
        bool is_common = !expr_is_volatile(aggregate->keys.items[k]);
        for (size_t s = 0; aggregate->sets && s < aggregate->set_count; s++)
            is_common = is_common && (aggregate->sets[s] >> k & 1);
        if (is_common)
            column_set_add(cx, &keys, rel->columns.items[k].id);
    }
    Split split = keys.word_count ? split_by_columns(cx, conjuncts, keys) : (Split){.above = conjuncts};
    Substitution substitution = {{rel->columns.items, aggregate->keys.count}, aggregate->keys.items};
    const Rel *input = push(cx, rel->inputs[0], substituted(cx, split.down, substitution));
    return place(cx, rel_with_input(cx, rel, input), split.above);
}

static const Rel *push_into_window(Context *cx, const Rel *rel, ExprList conjuncts)
{
    ColumnSet keys = {0};
    for (size_t i = 0; i < rel->window.partition.count; i++)
        if (rel->window.partition.items[i]->kind == EXPR_COLUMN)
            column_set_add(cx, &keys, rel->window.partition.items[i]->column);
    Split split = split_by_columns(cx, conjuncts, keys);
    return place(cx, rel_with_input(cx, rel, push(cx, rel->inputs[0], split.down)), split.above);
}

typedef struct UnionFilter {
    const Rel *set;
    ExprList conjuncts;
} UnionFilter;

static const Rel *push_into_branch(Context *cx, const Rel *branch, void *argument)
{
    const UnionFilter *filter = argument;
    if (filter->conjuncts.count == 0)
        return push_nothing(cx, branch, NULL);
    Substitution substitution = substitution_of_columns(cx, filter->set->columns, branch->columns);
    return push(cx, branch, substituted(cx, filter->conjuncts, substitution));
}

typedef struct Side {
    const Rel *rel;
    ColumnSet columns;
    ExprList conjuncts;
    bool takes_condition; /* dropping one of its rows is the same as not matching it */
} Side;

/* Gives the conjunct to a side that takes it, or else keeps it and gives the sides what it implies. */
static void distribute(Context *cx, const Expr *conjunct, Side sides[2], ExprList *kept)
{
    for (size_t i = 0; i < 2; i++) {
        if (sides[i].takes_condition && expr_reads_only(conjunct, sides[i].columns) && expr_is_movable(conjunct)) {
            list_push(cx, &sides[i].conjuncts, conjunct);
            return;
        }
    }
    list_push(cx, kept, conjunct);
    for (size_t i = 0; i < 2; i++)
        if (sides[i].takes_condition)
            add_implied_filter(cx, conjunct, sides[i].columns, &sides[i].conjuncts);
}

/* (4), for a join whose rows are those of its left input. Returns the conjuncts that stay above. */
static ExprList pass_to_left(Context *cx, JoinKind kind, ExprList conjuncts, Side *left)
{
    if (kind != JOIN_SEMI && kind != JOIN_ANTI && split_by_columns(cx, conjuncts, left->columns).above.count == 0) {
        exprs_append(cx, &left->conjuncts, conjuncts);
        return (ExprList){0};
    }
    Side sides[2] = {*left};
    ExprList above = {0};
    sides[0].takes_condition = true;
    for (size_t i = 0; i < conjuncts.count; i++)
        distribute(cx, conjuncts.items[i], sides, &above);
    left->conjuncts = sides[0].conjuncts;
    return above;
}

static const Rel *push_into_join(Context *cx, const Rel *join, ExprList incoming)
{
    JoinKind kind = join->join.kind;
    const Rel *left = join->inputs[0], *right = join->inputs[1];
    Side sides[2] = {
        {left, column_set_of(cx, left->columns), {0}, kind == JOIN_INNER || kind == JOIN_SEMI},
        {right, column_set_of(cx, right->columns), {0}, true},
    };
    ExprList own = conjuncts_of(&join->join.condition), kept = {0}, above = {0};
    if (kind == JOIN_INNER)
        exprs_append(cx, &own, incoming);
    else
        above = pass_to_left(cx, kind, incoming, &sides[0]);
    for (size_t i = 0; i < own.count; i++)
        distribute(cx, own.items[i], sides, &kept);
    if (sides[0].takes_condition)
        add_inferred_filters(cx, kept, right, sides[1].conjuncts, &sides[0].conjuncts);
    if (!(left = push(cx, left, sides[0].conjuncts)))
        return NULL;
    add_inferred_filters(cx, kept, left, sides[0].conjuncts, &sides[1].conjuncts);
    right = push(cx, right, sides[1].conjuncts);
    join = join_rebuilt(cx, join, kind, left, right, conjunction(cx, kept));
    return place(cx, join ? prune_empty(cx, join) : NULL, above);
}

static const Rel *push(Context *cx, const Rel *rel, ExprList conjuncts)
{
    if (failed(cx))
        return NULL;
    switch (rel->kind) {
    case REL_SCAN:
        return push_into_scan(cx, rel, conjuncts);
    case REL_FILTER:
        return push_into_filter(cx, rel, conjuncts);
    case REL_PROJECT:
        return push_into_project(cx, rel, conjuncts);
    case REL_AGGREGATE:
        return push_into_aggregate(cx, rel, conjuncts);
    case REL_WINDOW:
        return push_into_window(cx, rel, conjuncts);
    case REL_SORT:
        return rel_with_input(cx, rel, push(cx, rel->inputs[0], conjuncts));
    case REL_SET:
        rel = rel_map_inputs(cx, rel, push_into_branch, &(UnionFilter){rel, conjuncts});
        return rel ? merge_unions(cx, rel) : NULL;
    case REL_WITH: {
        const Rel *definition = rel_select(cx, push_nothing(cx, rel->inputs[0], NULL), rel->inputs[0]->columns);
        return rel_with(cx, rel->buffer.id, definition, push(cx, rel->inputs[1], conjuncts));
    }
    case REL_JOIN:
        if (rel->join.kind != JOIN_FULL)
            return push_into_join(cx, rel, conjuncts);
        break;
    default:
        break;
    }
    return place(cx, rel_map_inputs(cx, rel, push_nothing, NULL), conjuncts);
}

const Rel *push_filters(Context *cx, const Rel *plan)
{
    return plan ? push_nothing(cx, plan, NULL) : NULL;
}
