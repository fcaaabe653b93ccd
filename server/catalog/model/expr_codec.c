#include "catalog/model/codec.h"

static void encode_expr_array(Encoder *out, const Expr *const *exprs, size_t count)
{
    encode_number(out, count);
    for (size_t i = 0; i < count; i++)
        encode_expr(out, exprs[i]);
}

void encode_exprs(Encoder *out, ExprList exprs)
{
    encode_expr_array(out, exprs.items, exprs.count);
}

void encode_expr(Encoder *out, const Expr *expr)
{
    encode_number(out, expr->kind);
    encode_type(out, expr->type);
    encode_expr_array(out, expr->operands, expr->operand_count);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        encode_value(out, expr->type, expr->constant);
        break;
    case EXPR_COLUMN:
        encode_number(out, expr->column);
        break;
    case EXPR_CALL:
        encode_text(out, expr->function->name);
        break;
    case EXPR_CAST:
        encode_number(out, expr->cast);
        break;
    case EXPR_COMPARE:
        encode_number(out, expr->comparison);
        break;
    default:
        break;
    }
}

ExprList decode_exprs(Context *cx, Decoder *in)
{
    ExprList operands = {0};
    for (size_t left = decode_count(in); left > 0 && !failed(cx); left--) {
        const Expr *operand = decode_expr(cx, in);
        list_push(cx, &operands, operand);
    }
    return operands;
}

/* Whether every `step`th operand from `first` is held as values of the type are. */
static bool operands_are(const Expr *expr, size_t first, size_t step, Type type)
{
    for (size_t i = first; i < expr->operand_count; i += step)
        if (physical_of(expr->operands[i]->type) != physical_of(type))
            return false;
    return true;
}

static bool is_sound_case(const Expr *expr)
{
    size_t last = expr->operand_count - 1;
    Expr branches = {.operands = expr->operands, .operand_count = last};
    return expr->operand_count % 2 == 1 && operands_are(&branches, 0, 2, type_of(TYPE_BOOLEAN)) &&
           operands_are(&branches, 1, 2, expr->type) && operands_are(expr, last, 1, expr->type);
}

static bool has_constant_items(const Expr *expr)
{
    for (size_t i = 1; i < expr->operand_count; i++)
        if (expr->operands[i]->kind != EXPR_CONSTANT)
            return false;
    return expr->operand_count > 1;
}

/* What the builders of expr.h guarantee, and the evaluator relies on. */
static bool is_well_formed(const Expr *expr)
{
    size_t count = expr->operand_count;
    bool is_test = expr->type.id == TYPE_BOOLEAN;
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_COLUMN:
        return count == 0;
    case EXPR_CAST:
        return count == 1 && cast_exists(expr->operands[0]->type, expr->type);
    case EXPR_COMPARE:
        return is_test && count == 2 && operands_are(expr, 1, 1, expr->operands[0]->type);
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
        return is_test && (expr->kind == EXPR_NOT ? count == 1 : count > 1) && operands_are(expr, 0, 1, expr->type);
    case EXPR_IS_NULL:
        return is_test && count == 1;
    case EXPR_CASE:
        return is_sound_case(expr);
    case EXPR_COALESCE:
        return count > 0 && operands_are(expr, 0, 1, expr->type);
    case EXPR_IN:
        return is_test && has_constant_items(expr) && operands_are(expr, 1, 1, expr->operands[0]->type);
    default:
        return false;
    }
}

const Expr *decode_expr(Context *cx, Decoder *in)
{
    Expr expr = {.kind = (ExprKind)decode_choice(in, EXPR_SUBQUERY)};
    expr.type = decode_type(in);
    ExprList operands = decode_exprs(cx, in);
    if (failed(cx))
        return NULL;
    expr.operands = operands.items;
    expr.operand_count = operands.count;
    switch (expr.kind) {
    case EXPR_CONSTANT:
        expr.constant = decode_value(in, expr.type);
        break;
    case EXPR_COLUMN:
        expr.column = (ColumnId)decode_number(in);
        break;
    case EXPR_CALL:
        return expr_call(cx, decode_required_text(in), operands.items, operands.count);
    case EXPR_CAST:
        expr.cast = (CastMode)decode_choice(in, CAST_COMPARE + 1);
        break;
    case EXPR_COMPARE:
        expr.comparison = (Comparison)decode_choice(in, COMPARE_DISTINCT + 1);
        break;
    default:
        break;
    }
    return is_well_formed(&expr) ? arena_copy(cx, &expr, 1, sizeof expr)
                                 : fail(cx, SQLSTATE_DATA_DAMAGED, "a stored expression is damaged");
}

void encode_call(Encoder *out, const AggregateCall *call)
{
    const Aggregate *aggregate = call->aggregate;
    encode_text(out, aggregate->function->name);
    encode_expr_array(out, call->arguments, aggregate->argument_count);
    encode_number(out, aggregate->order.count);
    for (size_t i = 0; i < aggregate->order.count; i++) {
        encode_number(out, aggregate->order.keys[i].descending);
        encode_number(out, aggregate->order.keys[i].nulls_first);
    }
    encode_number(out, call->distinct);
    encode_number(out, call->filter != NULL);
    if (call->filter)
        encode_expr(out, call->filter);
}

AggregateCall decode_call(Context *cx, Decoder *in)
{
    AggregateCall call = {0};
    const char *name = decode_text(in);
    ExprList arguments = decode_exprs(cx, in);
    size_t key_count = decode_count(in);
    in->is_damaged |= !name || key_count > arguments.count;
    if (in->is_damaged || failed(cx))
        return call;
    arguments.count -= key_count;
    SortKeyList order = {0};
    for (size_t i = 0; i < key_count; i++) {
        SortKey key = {.expr = arguments.items[arguments.count + i], .descending = decode_number(in)};
        key.nulls_first = decode_number(in);
        list_push(cx, &order, key);
    }
    arguments.capacity = 0;
    if (failed(cx) || !aggregate_call_resolve(cx, name, arguments, order, &call))
        return call;
    call.distinct = decode_number(in);
    call.filter = decode_number(in) ? decode_expr(cx, in) : NULL;
    return call;
}
