/* Which expressions go to a source. Here an operand that can fail sees only the rows that still need it, but a source
 * evaluates conditions in any order, and as early as it can. Only CASE is lazy everywhere, so such an operand is sent
 * inside a CASE that repeats what shields it. */
#include "optimizer/push_down/placer.h"

static bool computes_with_opaque(const Placer *placer, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return column_set_has(placer->opaque, expr->column);
    if (expr->kind == EXPR_IS_NULL && expr->operands[0]->kind == EXPR_COLUMN)
        return false;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (computes_with_opaque(placer, expr->operands[i]))
            return true;
    return false;
}

static const Expr *choice(Context *cx, const Expr *condition, const Expr *when_true, const Expr *otherwise)
{
    return expr_case(cx, (const Expr *[]){condition, when_true, otherwise}, 3);
}

/* a OR b => a OR CASE WHEN a THEN TRUE ELSE b END, if b can fail, and the like for AND. */
static const Expr *shield_junction(Context *cx, const Expr *expr, void *unused)
{
    if ((expr->kind != EXPR_AND && expr->kind != EXPR_OR) || !expr_can_fail(expr))
        return expr;
    bool is_or = expr->kind == EXPR_OR;
    const Expr *(*join)(Context *, const Expr *const *, size_t) = is_or ? expr_or : expr_and;
    ExprList terms = failing_last(cx, (ExprList){(const Expr **)expr->operands, expr->operand_count});
    size_t first_count = 1;
    while (first_count + 1 < terms.count && !expr_can_fail(terms.items[first_count]))
        first_count++;
    if (failed(cx))
        return NULL;
    const Expr *first = expr_rewrite(cx, join(cx, terms.items, first_count), shield_junction, unused);
    const Expr *rest =
        expr_rewrite(cx, join(cx, terms.items + first_count, terms.count - first_count), shield_junction, unused);
    const Expr *lazy = choice(cx, is_or ? first : expr_not(cx, first), expr_boolean(cx, is_or), rest);
    return join(cx, (const Expr *[]){first, lazy}, 2);
}

static const Expr *sent_if(Placer *placer, const Dialect *dialect, const Expr *expr,
                           bool (*has)(const Dialect *, const Expr *))
{
    if (!has(dialect, expr) || computes_with_opaque(placer, expr))
        return NULL;
    if (!expr_can_fail(expr))
        return expr;
    expr = placer->hides_rows ? NULL : expr_rewrite(placer->cx, expr, shield_junction, NULL);
    return has(dialect, expr) ? expr : NULL;
}

const Expr *sent_value(Placer *placer, const Dialect *dialect, const Expr *expr)
{
    return sent_if(placer, dialect, expr, dialect_has_value);
}

const Expr *sent_condition(Placer *placer, const Dialect *dialect, const Expr *expr)
{
    return sent_if(placer, dialect, expr, dialect_has_condition);
}

const Expr *sent_group_key(Placer *placer, const Dialect *dialect, const Expr *expr)
{
    expr = sent_value(placer, dialect, expr);
    return dialect_has_value(dialect, dialect_group_key(placer->cx, expr)) ? expr : NULL;
}

/* FILTER becomes a CASE, which every source has, and which keeps an argument that can fail from the other rows. */
bool sent_call(Placer *placer, const Dialect *dialect, const AggregateCall *call, AggregateCall *sent)
{
    Context *cx = placer->cx;
    const Aggregate *aggregate = call->aggregate;
    if (aggregate->argument_count > 1 || aggregate->order.count)
        return false;
    const Expr *argument = aggregate->argument_count ? call->arguments[0] : NULL;
    if (call->filter) {
        argument = argument ? argument : expr_cast(cx, expr_bigint(cx, 1), type_of(TYPE_INTEGER));
        argument =
            argument ? expr_case(cx, (const Expr *[]){call->filter, argument, expr_null(cx, argument->type)}, 3) : NULL;
    }
    if (call->distinct && argument && argument->kind == EXPR_CONSTANT) /* Trino 434 would count every row */
        return false;
    ExprList arguments = {0};
    if (argument) {
        argument = (call->distinct ? sent_group_key : sent_value)(placer, dialect, argument);
        if (!argument || !list_push(cx, &arguments, argument))
            return false;
    }
    if (failed(cx) || !aggregate_call_resolve(cx, aggregate->function->name, arguments, (SortKeyList){0}, sent))
        return false;
    sent->distinct = call->distinct;
    return dialect_has_value(dialect, dialect_aggregate_call(cx, sent));
}

bool sent_order(Placer *placer, const Dialect *dialect, SortKeyList order, SortKeyList *sent)
{
    *sent = (SortKeyList){0};
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        if (key.expr && key.expr->kind == EXPR_CONSTANT)
            continue;
        key.expr = sent_value(placer, dialect, key.expr);
        if (!dialect_has_value(dialect, dialect_sort_key(placer->cx, key.expr)) || !list_push(placer->cx, sent, key))
            return false;
    }
    return dialect_has(dialect, DIALECT_SORT);
}

bool fails_only_past_38_digits(const Expr *expr)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!fails_only_past_38_digits(expr->operands[i]))
            return false;
    bool is_arithmetic = expr_is_call(expr, "+") || expr_is_call(expr, "-") || expr_is_call(expr, "*");
    bool is_widest = expr->type.id == TYPE_DECIMAL && expr->type.precision == DECIMAL_MAX_PRECISION;
    return !node_can_fail(expr) || (is_widest && (is_arithmetic || expr->kind == EXPR_CAST));
}

/* Adds the conditions that the rows have passed. False if they cannot all be repeated. */
static bool add_passed_conditions(Context *cx, const Rel *rows, ExprList *conditions)
{
    if (rows->kind != REL_SCAN && rows->kind != REL_FILTER && !rel_is_join(rows, JOIN_INNER))
        return false;
    for (size_t i = 0; i < rows->input_count; i++)
        if (!add_passed_conditions(cx, rows->inputs[i], conditions))
            return false;
    if (rows->kind == REL_SCAN)
        exprs_append(cx, conditions, rows->scan.spec.filters);
    else
        exprs_append(cx, conditions, conjuncts_of(rows->kind == REL_FILTER ? &rows->condition : &rows->join.condition));
    return true;
}

/* A source cannot evaluate a conjunct before the calls whose results it reads. */
static bool read_results_of(Context *cx, const Rel *rows, ExprList conjuncts)
{
    if (rows->kind != REL_AGGREGATE && rows->kind != REL_WINDOW)
        return false;
    size_t first = rows->kind == REL_WINDOW ? rows->inputs[0]->columns.count : rows->aggregate.keys.count;
    ColumnSet results = column_set_of(cx, (ColumnList){rows->columns.items + first, rows->columns.count - first});
    for (size_t i = 0; i < conjuncts.count; i++)
        if (!expr_reads_any(conjuncts.items[i], results))
            return false;
    return true;
}

/* The AND of the conjuncts that can fail, each of which waits for those before it and for all of `earlier`. */
static const Expr *shielded(Context *cx, const Rel *rows, ExprList earlier, ExprList failing)
{
    ExprList shield = {0};
    if (!read_results_of(cx, rows, failing) && !add_passed_conditions(cx, rows, &shield))
        return NULL;
    exprs_append(cx, &shield, earlier);
    const Expr *chain = failing.items[failing.count - 1], *no = expr_boolean(cx, false);
    for (size_t i = failing.count - 1; i-- > 0;)
        chain = choice(cx, failing.items[i], chain, no);
    return shield.count ? choice(cx, conjunction(cx, shield), chain, no) : chain;
}

Conjuncts divide_conjuncts(Placer *placer, const Dialect *dialect, const Rel *rows, ExprList conjuncts)
{
    Context *cx = placer->cx;
    Conjuncts divided = {0};
    ExprList failing = {0}, failing_sent = {0};
    conjuncts = failing_last(cx, conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i], *sent = sent_condition(placer, dialect, conjunct);
        if (expr_is_call(conjunct, "$ATTEMPT")) /* its operand is applied further up */
            continue;
        if (sent && fails_only_past_38_digits(conjunct)) {
            list_push(cx, &divided.there, sent);
        } else if (sent && divided.here.count == 0) {
            list_push(cx, &failing, conjunct);
            list_push(cx, &failing_sent, sent);
        } else {
            list_push(cx, &divided.here, conjunct);
        }
    }
    const Expr *last = failing.count && !failed(cx) ? shielded(cx, rows, divided.there, failing_sent) : NULL;
    if (dialect_has_condition(dialect, last)) {
        list_push(cx, &divided.there, last);
    } else {
        exprs_append(cx, &failing, divided.here);
        divided.here = failing;
    }
    return divided;
}

const Rel *place_filter(Placer *placer, const Rel *input, ExprList conjuncts)
{
    Context *cx = placer->cx;
    if (!is_remote(input))
        return rel_filter_all(cx, input, conjuncts);
    const RelRemote *remote = &input->remote;
    Conjuncts divided = divide_conjuncts(placer, remote_dialect(input), remote->plan, conjuncts);
    return rel_filter_all(cx, rel_remote(cx, remote->source, rel_filter_all(cx, remote->plan, divided.there)),
                          divided.here);
}
