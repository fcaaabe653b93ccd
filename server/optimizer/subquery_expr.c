#include "optimizer/subquery_expr.h"

#include "optimizer/decorrelate.h"
#include "optimizer/inlining.h"
#include "optimizer/null_rejection.h"
#include "optimizer/rule_planner.h"
#include "optimizer/simplify.h"
#include "optimizer/tree.h"
#include "optimizer/unique_keys.h"

/* The way down to a sub-query. */
typedef struct Path {
    ExprKind kind;
    const Expr *const *operands; /* those before `index` are free of sub-queries by now */
    size_t index;
    const struct Path *above;
    const ColumnSet *lateral; /* set at the top of a filter, and only there */
} Path;

static bool may_skip_operands(ExprKind kind)
{
    return kind == EXPR_CASE || kind == EXPR_COALESCE || kind == EXPR_AND || kind == EXPR_OR;
}

static const Expr *is_not_true(Context *cx, const Expr *expr)
{
    return expr_not(cx, expr_is_true(cx, expr));
}

/* Adds two-valued terms that hold for just the rows that come down the path. */
static void add_guard_terms(Context *cx, const Path *path, ExprList *terms)
{
    if (!path)
        return;
    add_guard_terms(cx, path->above, terms);
    for (size_t i = 0; may_skip_operands(path->kind) && i < path->index; i++) {
        const Expr *earlier = path->operands[i];
        if (expr_is_volatile(earlier))
            continue;
        if (path->kind == EXPR_COALESCE)
            list_push(cx, terms, expr_is_null(cx, earlier));
        else if (path->kind == EXPR_AND)
            list_push(cx, terms, is_not_true(cx, expr_not(cx, earlier)));
        else if (path->kind == EXPR_CASE && i % 2 == 0 && i + 1 == path->index)
            list_push(cx, terms, expr_is_true(cx, earlier));
        else if (path->kind == EXPR_OR || i % 2 == 0)
            list_push(cx, terms, is_not_true(cx, earlier));
    }
}

/* NULL if every row comes down the path. */
static const Expr *guard_of(Context *cx, const Path *path)
{
    ExprList terms = {0};
    add_guard_terms(cx, path, &terms);
    return terms.count ? conjunction(cx, terms) : NULL;
}

/* A query that reads the lateral columns but not the input would run for all their values, even those that leave the
 * input without a row. Any guard ties it to the input's rows. NULL if it needs none. */
static const Expr *lateral_guard(Context *cx, const Rel *query, const Rel *input, const Path *path)
{
    while (path && !path->lateral)
        path = path->above;
    bool is_loose = path && tree_reads_any(cx, query, *path->lateral) && tree_can_fail(cx, query) &&
                    !tree_reads_any(cx, query, column_set_of(cx, input->columns));
    return is_loose ? expr_boolean(cx, true) : NULL;
}

typedef struct Shield {
    const Expr *guard;
    ColumnSet query_columns;
} Shield;

/* Wraps the outer operands of an IN's test, which leaves its equalities fit to be hash keys. */
static const Expr *shield_operand(Context *cx, const Expr *expr, void *argument)
{
    const Shield *shield = argument;
    if (expr_reads_any(expr, shield->query_columns) || !expr_can_fail(expr))
        return expr;
    return expr_case(cx, (const Expr *[]){shield->guard, expr, expr_null(cx, expr->type)}, 3);
}

/* Drops the nodes on top that do not bear on whether there is a row, or on which values occur. */
static const Rel *rows_that_matter(const Rel *query, bool are_values_read)
{
    for (;;) {
        bool is_distinct = query->kind == REL_AGGREGATE && query->aggregate.keys.count && !query->aggregate.sets;
        bool keeps_some = query->kind == REL_PROJECT || query->kind == REL_WINDOW || is_distinct ||
                          (query->kind == REL_LIMIT && query->limit.offset == 0);
        if (query->kind != REL_SORT && (are_values_read || !keeps_some))
            return query;
        query = query->inputs[0];
    }
}

/* For EXISTS and SOME. A correlated projection moves into the test, so that the query may join directly. */
static DependentJoin existence_join(Context *cx, const Expr *subquery, const Expr *test, const Rel *outer)
{
    DependentJoin join = {.query = rules_normalize(cx, subquery->subquery.query), .test = test};
    join.condition = expr_boolean(cx, true);
    if (failed(cx))
        return join;
    join.query = rows_that_matter(join.query, test != NULL);
    if (test && join.query->kind == REL_PROJECT && !rel_is_volatile(cx, join.query) &&
        tree_reads_any(cx, join.query, column_set_of(cx, outer->columns))) {
        join.test = simplify_value(cx, expr_substitute(cx, test, substitution_of_project(join.query)));
        join.query = join.query->inputs[0];
    }
    return join;
}

static void move_test_to_condition(Context *cx, DependentJoin *join)
{
    if (join->test)
        join->condition = simplify_condition(cx, join->test);
    join->test = NULL;
}

/* Whether the path leads from the top of a filter through AND and OR alone, so that UNKNOWN is as good as FALSE. */
static bool only_truth_matters(const Path *path)
{
    while (path && (path->kind == EXPR_AND || path->kind == EXPR_OR))
        path = path->above;
    return path && path->lateral;
}

static const Expr *replace_existence(Context *cx, const Expr *subquery, const Rel **input, const Path *path)
{
    DependentJoin join = existence_join(cx, subquery, subquery->operand_count ? subquery->operands[0] : NULL, *input);
    if (failed(cx))
        return NULL;
    join.kind = JOIN_MARK;
    if (tree_can_fail(cx, join.query))
        join.guard = guard_of(cx, path);
    if (!join.guard)
        join.guard = lateral_guard(cx, join.query, *input, path);
    Shield shield = {join.test && expr_can_fail(join.test) ? guard_of(cx, path) : NULL,
                     column_set_of(cx, join.query->columns)};
    if (shield.guard)
        join.test = expr_rewrite(cx, join.test, shield_operand, &shield);
    if (join.test && (!join.test->type.nullable || only_truth_matters(path)))
        move_test_to_condition(cx, &join);
    join.mark = column_new(cx, type_with_nullable(type_of(TYPE_BOOLEAN), join.test != NULL), NULL);
    *input = join_dependent(cx, *input, &join);
    return column_expr(cx, join.mark);
}

static const Expr *make_nullable(Context *cx, const Expr *expr, void *columns)
{
    if (expr->kind != EXPR_COLUMN || expr->type.nullable || !column_set_has(*(ColumnSet *)columns, expr->column))
        return expr;
    return expr_column(cx, expr->column, type_with_nullable(expr->type, true));
}

/* The query's last projection is computed above the join, only for the rows that ask for it. */
static const Expr *replace_scalar(Context *cx, const Expr *subquery, const Rel **input, const Path *path)
{
    const Rel *query = rules_normalize(cx, subquery->subquery.query);
    if (!query)
        return NULL;
    const Expr *value = column_expr(cx, subquery->subquery.query->columns.items[0]);
    if (query->kind == REL_PROJECT && !rel_is_volatile(cx, query)) {
        value = expr_substitute(cx, value, substitution_of_project(query));
        query = query->inputs[0];
    }
    ColumnSet padded = column_set_of(cx, query->columns);
    if (failed(cx))
        return NULL;
    value = expr_rewrite(cx, value, make_nullable, &padded);
    if (value && !rel_has_exactly_one_row(query) && (!expr_is_null_when(value, padded) || expr_can_fail(value))) {
        Column found = {0};
        query = rel_extend(cx, query, expr_boolean(cx, true), &found);
        found.type.nullable = true;
        value = expr_case(cx, (const Expr *[]){column_expr(cx, found), value, expr_null(cx, value->type)}, 3);
    }
    if (failed(cx))
        return NULL;
    DependentJoin join = {.kind = JOIN_SINGLE, .query = query, .condition = expr_boolean(cx, true)};
    if (!rel_is_unique_on(cx, query, (ColumnSet){0}) || tree_can_fail(cx, query))
        join.guard = guard_of(cx, path);
    if (!join.guard)
        join.guard = lateral_guard(cx, query, *input, path);
    *input = join_dependent(cx, *input, &join);
    return expr_in_place_of(cx, value, subquery->type);
}

static const Expr *replace(Context *cx, const Expr *expr, const Rel **input, const Path *path)
{
    if (!expr_has_subquery(expr))
        return expr;
    const Expr **operands = scratch_array(cx, &cx->arena, const Expr *, expr->operand_count);
    if (!operands)
        return NULL;
    for (size_t i = 0; i < expr->operand_count; i++) {
        Path below = {expr->kind, operands, i, path};
        operands[i] = replace(cx, expr->operands[i], input, &below);
        if (failed(cx))
            return NULL;
    }
    if (expr->kind != EXPR_SUBQUERY)
        return expr_with_operands(cx, expr, operands);
    if (expr->subquery.kind == SUBQUERY_SCALAR)
        return replace_scalar(cx, expr, input, path);
    Expr subquery = *expr;
    subquery.operands = operands;
    return replace_existence(cx, &subquery, input, path);
}

const Expr *replace_subqueries(Context *cx, const Expr *expr, const Rel **input)
{
    return *input ? replace(cx, expr, input, NULL) : NULL;
}

const Rel *filter_by_subqueries(Context *cx, const Rel *input, const Expr *conjunct, ColumnSet lateral)
{
    if (!input)
        return NULL;
    const Path filter_top = {EXPR_CONSTANT, .lateral = &lateral};
    bool is_negated = conjunct->kind == EXPR_NOT;
    const Expr *subquery = is_negated ? conjunct->operands[0] : conjunct;
    bool tests_existence = subquery->kind == EXPR_SUBQUERY && subquery->subquery.kind != SUBQUERY_SCALAR;
    /* NOT IN is no anti join if a comparison can be UNKNOWN. */
    if (!tests_existence || (is_negated && subquery->operand_count && subquery->operands[0]->type.nullable)) {
        conjunct = simplify_condition(cx, replace(cx, conjunct, &input, &filter_top));
        return rules_apply(cx, rel_filter(cx, input, conjunct));
    }
    const Expr *test = subquery->operand_count ? replace_subqueries(cx, subquery->operands[0], &input) : NULL;
    if (failed(cx))
        return NULL;
    DependentJoin join = existence_join(cx, subquery, test, input);
    if (failed(cx))
        return NULL;
    join.kind = is_negated ? JOIN_ANTI : JOIN_SEMI;
    join.guard = lateral_guard(cx, join.query, input, &filter_top);
    move_test_to_condition(cx, &join);
    return join_dependent(cx, input, &join);
}
