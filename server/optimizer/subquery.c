#include "optimizer/subquery.h"

#include "optimizer/decorrelate.h"
#include "optimizer/rule_planner.h"
#include "optimizer/simplify.h"
#include "optimizer/subquery_expr.h"
#include "optimizer/tree.h"
#include "optimizer/unique_keys.h"

enum {
    MAX_SUBQUERIES = 1000 /* in one node: each adds a join that lists the columns of all before it */
};

static bool test_has_subquery(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_has_subquery(expr);
}

bool rel_has_dependent_query(Context *cx, const Rel *rel)
{
    return (rel->kind == REL_JOIN && rel->join.is_lateral) || rel_any_expr(cx, rel, test_has_subquery, NULL);
}

/* Plain conjuncts go first, except that one that can fail keeps its place after a sub-query. */
static const Rel *remove_from_condition(Context *cx, const Rel *input, ExprList conjuncts, ColumnSet lateral)
{
    ExprList early = {0}, late = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        bool waits = expr_has_subquery(conjunct) || (late.count && expr_can_fail(conjunct));
        list_push(cx, waits ? &late : &early, conjunct);
    }
    input = rules_apply(cx, rel_filter_all(cx, input, early));
    for (size_t i = 0; i < late.count; i++)
        input = filter_by_subqueries(cx, input, late.items[i], lateral);
    return input;
}

static const Rel *remove_from_values(Context *cx, const Rel *values)
{
    return rules_normalize(cx, values_as_union(cx, values));
}

static const Expr *replace_in_input(Context *cx, const Expr *expr, void *input)
{
    return replace_subqueries(cx, expr, input);
}

/* A FILTER guards the sub-queries of its call's arguments, once it is repeated there as a CASE. */
static void guard_arguments(Context *cx, AggregateCall *call)
{
    if (!call->filter || expr_is_volatile(call->filter))
        return;
    ExprList arguments = {0};
    for (size_t i = 0; i < call->aggregate->argument_count; i++) {
        const Expr *argument = call->arguments[i];
        if (expr_has_subquery(argument)) {
            const Expr *choice[] = {expr_copy_renamed(cx, call->filter), argument, expr_null(cx, argument->type)};
            argument = expr_case(cx, choice, COUNT_OF(choice));
        }
        list_push(cx, &arguments, argument);
    }
    call->arguments = arguments.items;
}

static const Rel *with_guarded_arguments(Context *cx, const Rel *rel)
{
    Rel guarded = *rel;
    if (rel->kind == REL_AGGREGATE && rel->aggregate.call_count) {
        AggregateCall *calls = arena_copy(cx, rel->aggregate.calls, rel->aggregate.call_count, sizeof *calls);
        for (size_t i = 0; calls && i < rel->aggregate.call_count; i++)
            guard_arguments(cx, &calls[i]);
        guarded.aggregate.calls = calls;
    } else if (rel->kind == REL_WINDOW) {
        WindowCall *calls = arena_copy(cx, rel->window.calls, rel->window.call_count, sizeof *calls);
        for (size_t i = 0; calls && i < rel->window.call_count; i++)
            if (calls[i].function == WINDOW_AGGREGATE)
                guard_arguments(cx, &calls[i].aggregate);
        guarded.window.calls = calls;
    } else {
        return rel;
    }
    return failed(cx) ? NULL : arena_copy(cx, &guarded, 1, sizeof guarded);
}

static const Rel *remove_from_unary(Context *cx, const Rel *rel)
{
    const Rel *input = rel->inputs[0];
    rel = rel_map_exprs(cx, with_guarded_arguments(cx, rel), replace_in_input, &input);
    return rules_apply(cx, rel_simplified(cx, rel_with_input(cx, rel, input)));
}

typedef struct Dependence {
    Context *cx;
    ColumnSet columns;
} Dependence;

/* Whether the expression reads one of the columns, in a sub-query or not. */
static bool depends_on(const Expr *expr, void *argument)
{
    Dependence *dependence = argument;
    if (expr->kind == EXPR_COLUMN)
        return column_set_has(dependence->columns, expr->column);
    for (size_t i = 0; i < expr->operand_count; i++)
        if (depends_on(expr->operands[i], dependence))
            return true;
    return expr->kind == EXPR_SUBQUERY && tree_any_expr(dependence->cx, expr->subquery.query, depends_on, dependence);
}

typedef struct JoinSides {
    const Rel *inputs[2];
    Dependence dependence[2];
} JoinSides;

/* Takes the largest parts that read one side, so that a CASE stays with the sub-query that it guards. */
static const Expr *replace_one_sided(Context *cx, const Expr *expr, void *argument)
{
    JoinSides *sides = argument;
    for (size_t side = 0; side < 2; side++)
        if (!depends_on(expr, &sides->dependence[1 - side]))
            return replace_subqueries(cx, expr, &sides->inputs[side]);
    return expr;
}

static size_t count_sides_read(const Expr *expr, JoinSides *sides)
{
    return (size_t)depends_on(expr, &sides->dependence[0]) + depends_on(expr, &sides->dependence[1]);
}

static bool subquery_can_fail(Context *cx, const Expr *subquery)
{
    const Rel *query = subquery->subquery.query;
    return tree_can_fail(cx, query) || (subquery->operand_count && expr_can_fail(subquery->operands[0])) ||
           (subquery->subquery.kind == SUBQUERY_SCALAR && !rel_is_unique_on(cx, query, (ColumnSet){0}));
}

/* Whether a sub-query, joined to one side first, could fail for a row that the condition keeps from it. */
static bool could_fail_early(Context *cx, const Expr *expr, const Expr *conjunct, JoinSides *sides)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (could_fail_early(cx, expr->operands[i], conjunct, sides))
            return true;
    return expr->kind == EXPR_SUBQUERY && subquery_can_fail(cx, expr) &&
           (count_sides_read(expr, sides) > 0 || count_sides_read(conjunct, sides) == 2);
}

static const Expr *join_subqueries_to_sides(Context *cx, const Expr *condition, JoinSides *sides)
{
    ExprList conjuncts = conjuncts_of(&condition);
    for (size_t i = 0; i < conjuncts.count; i++)
        if (could_fail_early(cx, conjuncts.items[i], conjuncts.items[i], sides))
            return condition;
    return expr_rewrite(cx, condition, replace_one_sided, sides);
}

/* x FULL JOIN y => (x LEFT JOIN y) UNION ALL the rows of y that match nothing. */
static const Rel *full_join_halves(Context *cx, const Rel *join)
{
    const Rel *first = join ? rel_copy_renamed(cx, join) : NULL, *second = join ? rel_copy_renamed(cx, join) : NULL;
    if (!first || !second)
        return NULL;
    const Rel *left = second->inputs[0], *right = second->inputs[1];
    Projection padded = {0};
    for (size_t i = 0; i < left->columns.count; i++) {
        Type type = second->columns.items[i].type;
        projection_add(cx, &padded, column_new(cx, type, NULL), expr_null(cx, type));
    }
    projection_pass(cx, &padded, right->columns);
    RelList halves = {0};
    list_push(cx, &halves, rel_join(cx, JOIN_LEFT, first->inputs[0], first->inputs[1], first->join.condition));
    list_push(cx, &halves,
              projection_finish(cx, &padded, rel_join(cx, JOIN_ANTI, right, left, second->join.condition)));
    return rules_normalize(cx, rel_set(cx, SET_UNION, true, halves, join->columns));
}

/* Both halves must see the same rows, and copies of the inputs would double with each such join. */
static const Rel *full_join_as_union(Context *cx, const Rel *join)
{
    const Rel *scans[2];
    uint32_t buffers[2];
    for (size_t side = 0; side < 2; side++) {
        ColumnList columns = join->inputs[side]->columns;
        buffers[side] = context_new_id(cx);
        scans[side] = rel_buffer_scan(cx, buffers[side], columns, all_positions(cx, columns.count));
    }
    const Rel *rel = full_join_halves(cx, rel_with_inputs(cx, join, scans));
    for (size_t side = 0; rel && side < 2; side++)
        rel = rules_apply(cx, rel_with(cx, buffers[side], rel_copy_renamed(cx, join->inputs[side]), rel));
    return rel;
}

/* The condition moves into the right input, which then depends on the left. */
static const Rel *join_laterally(Context *cx, JoinKind kind, const Rel *left, const Rel *right, const Expr *condition)
{
    if (expr_has_subquery(condition)) {
        right = remove_from_condition(cx, right, conjuncts_of(&condition), column_set_of(cx, left->columns));
        condition = expr_boolean(cx, true);
    }
    return join_dependent(cx, left, &(DependentJoin){.kind = kind, .query = right, .condition = condition});
}

static const Rel *remove_from_join(Context *cx, const Rel *join)
{
    JoinKind kind = join->join.kind;
    const Rel *left = join->inputs[0], *right = join->inputs[1];
    const Expr *condition = join->join.condition;
    JoinSides sides = {{left, right},
                       {{cx, column_set_of(cx, left->columns)}, {cx, column_set_of(cx, right->columns)}}};
    if (join->join.is_lateral && tree_reads_any(cx, right, sides.dependence[0].columns)) {
        if (kind == JOIN_RIGHT || kind == JOIN_FULL)
            return fail(cx, SQLSTATE_NOT_SUPPORTED, "the right side of a RIGHT or FULL join cannot read the left side");
        return join_laterally(cx, kind, left, right, condition);
    }
    if (kind == JOIN_INNER) {
        const Rel *product = rules_apply(cx, rel_join(cx, kind, left, right, expr_boolean(cx, true)));
        return remove_from_condition(cx, product, conjuncts_of(&condition), (ColumnSet){0});
    }
    condition = join_subqueries_to_sides(cx, condition, &sides);
    join = rel_simplified(cx, rel_join(cx, kind, sides.inputs[0], sides.inputs[1], condition));
    if (!join || !expr_has_subquery(join->join.condition))
        return rules_apply(cx, join);
    if (kind == JOIN_FULL)
        return full_join_as_union(cx, join);
    size_t kept = kind == JOIN_RIGHT;
    return join_laterally(cx, kept ? JOIN_LEFT : kind, join->inputs[kept], join->inputs[1 - kept],
                          join->join.condition);
}

static bool exceeds_limit(const Expr *expr, void *count)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (exceeds_limit(expr->operands[i], count))
            return true;
    return expr->kind == EXPR_SUBQUERY && ++*(size_t *)count > MAX_SUBQUERIES;
}

const Rel *remove_dependent_queries(Context *cx, const Rel *rel)
{
    if (rel->kind != REL_VALUES && rel_any_expr(cx, rel, exceeds_limit, &(size_t){0}))
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "a clause has more than %d sub-queries", MAX_SUBQUERIES);
    switch (rel->kind) {
    case REL_VALUES:
        return remove_from_values(cx, rel);
    case REL_FILTER:
        return remove_from_condition(cx, rel->inputs[0], conjuncts_of(&rel->condition), (ColumnSet){0});
    case REL_JOIN:
        return remove_from_join(cx, rel);
    default:
        return remove_from_unary(cx, rel);
    }
}
