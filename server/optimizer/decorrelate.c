#include "optimizer/decorrelate.h"

#include "optimizer/domain_join.h"
#include "optimizer/rule_planner.h"
#include "optimizer/simplify.h"
#include "optimizer/tree.h"

/* The conjuncts taken out of a query so far. */
typedef struct Lifting {
    ColumnSet outer;
    ExprList conjuncts;
} Lifting;

/* The query without its correlated conjuncts, and yielding what they read. NULL if they cannot rise. */
static const Rel *lift(Context *cx, const Rel *rel, Lifting *lifting);

/* A conjunct that can fail rises too, or it would see the rows of other outer values. */
static ExprList lift_conjuncts(Context *cx, ExprList conjuncts, Lifting *lifting)
{
    ExprList kept = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        bool rises = expr_reads_any(conjunct, lifting->outer) || expr_can_fail(conjunct);
        list_push(cx, rises ? &lifting->conjuncts : &kept, conjunct);
    }
    return kept;
}

static bool is_transparent(Context *cx, const Rel *rel, const Lifting *lifting)
{
    return !rel_reads_any(cx, rel, lifting->outer) && !rel_can_fail(cx, rel);
}

static const Rel *lift_through_project(Context *cx, const Rel *project, Lifting *lifting)
{
    const Rel *input = is_transparent(cx, project, lifting) ? lift(cx, project->inputs[0], lifting) : NULL;
    if (!input)
        return NULL;
    Projection projection = {project->columns, {(const Expr **)project->exprs, project->columns.count}};
    for (size_t i = 0; i < input->columns.count; i++)
        if (column_find(project->columns, input->columns.items[i].id) < 0)
            projection_pass(cx, &projection, (ColumnList){&input->columns.items[i], 1});
    return projection_finish(cx, &projection, input);
}

static const Rel *lift_through_join(Context *cx, const Rel *join, Lifting *lifting)
{
    const Rel *left = lift(cx, join->inputs[0], lifting), *right = join->inputs[1];
    if (join->join.kind == JOIN_INNER) {
        right = lift(cx, right, lifting);
        ExprList kept = lift_conjuncts(cx, conjuncts_of(&join->join.condition), lifting);
        return rel_join(cx, JOIN_INNER, left, right, conjunction(cx, kept));
    }
    if (join->join.kind == JOIN_FULL || !is_transparent(cx, join, lifting) || tree_reads_any(cx, right, lifting->outer))
        return NULL;
    return rel_with_inputs(cx, join, (const Rel *[]){left, right});
}

/* Equalities with outer values rise if their inner sides become group keys. Conjuncts on outer values alone just do. */
static const Rel *lift_through_aggregate(Context *cx, const Rel *rel, Lifting *lifting)
{
    Lifting below = {.outer = lifting->outer};
    const Rel *input = is_transparent(cx, rel, lifting) ? lift(cx, rel->inputs[0], &below) : NULL;
    if (!input || rel->aggregate.sets)
        return NULL;
    ColumnSet inner = column_set_of(cx, input->columns);
    Projection keys = {0};
    for (size_t i = 0; i < below.conjuncts.count; i++) {
        const Expr *conjunct = below.conjuncts.items[i];
        size_t side;
        if (expr_is_volatile(conjunct))
            return NULL;
        if (expr_reads_any(conjunct, inner)) {
            if (!expr_equates_sides(conjunct, inner, &side) || expr_can_fail(conjunct->operands[side]))
                return NULL;
            Column key = column_new(cx, conjunct->operands[side]->type, NULL);
            projection_add(cx, &keys, key, conjunct->operands[side]);
            conjunct = expr_compare(cx, conjunct->comparison, conjunct->operands[1 - side], column_expr(cx, key));
        }
        list_push(cx, &lifting->conjuncts, conjunct);
    }
    RelAggregate aggregate = rel->aggregate;
    exprs_append(cx, &keys.exprs, aggregate.keys);
    aggregate.keys = keys.exprs;
    return rel_aggregate(cx, input, &aggregate, columns_joined(cx, keys.columns, rel->columns));
}

static const Rel *lift(Context *cx, const Rel *rel, Lifting *lifting)
{
    if (!tree_reads_any(cx, rel, lifting->outer))
        return rel;
    switch (rel->kind) {
    case REL_FILTER: {
        const Rel *input = lift(cx, rel->inputs[0], lifting);
        return rel_filter_all(cx, input, lift_conjuncts(cx, conjuncts_of(&rel->condition), lifting));
    }
    case REL_PROJECT:
        return lift_through_project(cx, rel, lifting);
    case REL_JOIN:
        return lift_through_join(cx, rel, lifting);
    case REL_AGGREGATE:
        return rel_is_total(rel) ? NULL : lift_through_aggregate(cx, rel, lifting);
    default:
        return NULL;
    }
}

static const Rel *build_join(Context *cx, const DependentJoin *join, const Rel *outer, const Rel *query,
                             const Expr *correlation)
{
    const Expr *condition = expr_both(cx, correlation, join->condition);
    query = query ? rules_normalize(cx, query) : NULL;
    const Rel *rel = join->kind == JOIN_MARK ? rel_mark_join(cx, outer, query, condition, join->test, join->mark)
                                             : rel_join(cx, join->kind, outer, query, condition);
    return rules_apply(cx, rel_simplified(cx, rel));
}

/* An aggregate without keys has a row for every outer row, even one that matches no group: there COUNT is 0. */
static const Rel *join_total(Context *cx, const Rel *outer, const DependentJoin *join, Lifting *lifting)
{
    const Rel *total = join->query;
    Rel renamed = *total;
    renamed.columns = columns_like(cx, total->columns);
    const Rel *grouped = failed(cx) ? NULL : lift_through_aggregate(cx, &renamed, lifting);
    if (!grouped)
        return NULL;
    Projection projection = {0};
    projection_pass(cx, &projection, outer->columns);
    for (size_t i = 0; i < total->columns.count; i++)
        projection_add(cx, &projection, total->columns.items[i],
                       aggregate_or_empty(cx, &total->aggregate.calls[i], renamed.columns.items[i]));
    DependentJoin padded = {.kind = JOIN_LEFT, .condition = join->condition};
    const Rel *joined = build_join(cx, &padded, outer, grouped, conjunction(cx, lifting->conjuncts));
    return rules_apply(cx, projection_finish(cx, &projection, joined));
}

/* NULL, with no error, if the correlation is not simple. */
static const Rel *join_directly(Context *cx, const Rel *outer, const DependentJoin *join)
{
    Lifting lifting = {.outer = column_set_of(cx, outer->columns)};
    if (join->guard)
        list_push(cx, &lifting.conjuncts, join->guard);
    bool yields_query = join->kind == JOIN_SINGLE || join->kind == JOIN_LEFT || join->kind == JOIN_INNER;
    if (rel_is_total(join->query) && yields_query && expr_is_true_constant(join->condition) &&
        tree_reads_any(cx, join->query, lifting.outer))
        return join_total(cx, outer, join, &lifting);
    const Rel *query = lift(cx, join->query, &lifting);
    if (query && !yields_query && !join->test && lifting.conjuncts.count == 0 && expr_is_true_constant(join->condition))
        query = rel_limit(cx, query, 0, 1);
    return query ? build_join(cx, join, outer, query, conjunction(cx, lifting.conjuncts)) : NULL;
}

static void add_tree_reads(Context *cx, const Rel *rel, ColumnSet *columns)
{
    rel_add_reads(cx, rel, columns);
    for (size_t i = 0; i < rel->input_count; i++)
        add_tree_reads(cx, rel->inputs[i], columns);
}

/* The outer rows go into a buffer, which both the join and the domain read. */
static const Rel *join_through_domain(Context *cx, const Rel *outer, const DependentJoin *join)
{
    ColumnSet read = {0};
    add_tree_reads(cx, join->query, &read);
    Column guard = {0};
    if (join->guard) {
        outer = rel_extend(cx, outer, join->guard, &guard);
        column_set_add(cx, &read, guard.id);
    }
    if (failed(cx))
        return NULL;
    OuterDomain domain = {.buffer = context_new_id(cx), .is_guarded = join->guard != NULL};
    LIST(uint32_t) chosen = {0};
    for (uint32_t i = 0; i < outer->columns.count; i++) {
        if (column_set_has(read, outer->columns.items[i].id)) {
            list_push(cx, &chosen, i);
            list_push(cx, &domain.columns, outer->columns.items[i]);
        }
    }
    domain.positions = chosen.items;
    ColumnList values;
    const Rel *query = failed(cx) ? NULL : query_over_domain(cx, join->query, &domain, &values);
    if (!query)
        return NULL;
    const Rel *rows = rel_buffer_scan(cx, domain.buffer, outer->columns, all_positions(cx, outer->columns.count));
    const Rel *body = build_join(cx, join, rows, query, columns_match(cx, domain.columns, values));
    return rules_apply(cx, rel_with(cx, domain.buffer, outer, body));
}

static const Rel *rename_definitions(Context *cx, const Rel *rel, void *unused)
{
    if (rel->kind != REL_WITH)
        return rel_map_inputs(cx, rel, rename_definitions, unused);
    const Rel *definition = rel_copy_renamed(cx, rel->inputs[0]);
    return rel_with(cx, rel->buffer.id, definition, rename_definitions(cx, rel->inputs[1], unused));
}

const Rel *separate_buffer_ids(Context *cx, const Rel *plan)
{
    return plan ? rename_definitions(cx, plan, NULL) : NULL;
}

const Rel *join_dependent(Context *cx, const Rel *outer, const DependentJoin *join)
{
    if (failed(cx) || !context_check(cx))
        return NULL;
    const Rel *direct = join->guard && tree_can_fail(cx, join->query) ? NULL : join_directly(cx, outer, join);
    return direct || failed(cx) ? direct : join_through_domain(cx, outer, join);
}
