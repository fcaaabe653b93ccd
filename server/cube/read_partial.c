/* One row of an aggregate index stands for several source rows, which agree in every dimension. So a partial that is
 * not stored as such can still be had in these ways, each of which holds for NULLs and negative numbers too:
 *
 *     f(x) FILTER (WHERE dimension)          CASE WHEN dimension THEN f(x) END
 *     f(CASE WHEN dimension THEN x ELSE y)   CASE WHEN dimension THEN f(x) ELSE f(y) END
 *     SUM(CAST(x AS wider))                  CAST(SUM(x) AS wider)
 *     SUM(dimension * x)                     dimension * SUM(x), if no row's product could overflow
 *     SUM(dimension)                         dimension * COUNT(*)
 *     COUNT(dimension)                       COUNT(*) where the dimension is not NULL
 *     MIN(dimension)                         dimension */
#include "cube/reader.h"

static bool is_named(const AggregateCall *call, const char *name)
{
    return strcmp(call->aggregate->function->name, name) == 0;
}

/* The two differ only in how wide their results are. */
static bool is_sum(const AggregateCall *call)
{
    return is_named(call, "SUM") || is_named(call, "$SUM_WIDE");
}

/* Whether the call over the cast's operand gives the same, once it is cast in turn. */
static bool cast_keeps_value(const AggregateCall *call, const Expr *expr)
{
    if (expr->kind != EXPR_CAST)
        return false;
    Type from = expr->operands[0]->type;
    if (!cast_is_lossless(from, expr->type))
        return false;
    if (is_sum(call))
        return type_is_numeric(from) && type_is_floating(from) == type_is_floating(expr->type);
    return is_named(call, "COUNT") || is_named(call, "MIN") || is_named(call, "MAX");
}

static const Expr *without_widening(const AggregateCall *call, const Expr *argument)
{
    while (cast_keeps_value(call, argument))
        argument = argument->operands[0];
    return argument;
}

static bool is_same_partial(const JoinMatch *match, const AggregateCall *stored, const AggregateCall *wanted)
{
    const Aggregate *aggregate = stored->aggregate;
    if (aggregate->argument_count != wanted->aggregate->argument_count || !stored->filter != !wanted->filter ||
        !(is_named(wanted, aggregate->function->name) || (is_sum(wanted) && is_sum(stored))))
        return false;
    for (size_t i = 0; i < aggregate->argument_count; i++)
        if (!match_same(match, without_widening(stored, stored->arguments[i]),
                        without_widening(wanted, wanted->arguments[i])))
            return false;
    return !stored->filter || match_same(match, stored->filter, wanted->filter);
}

static const Expr *read_stored(Reader *reader, const AggregateCall *partial)
{
    const Model *model = reader->match->model;
    for (FieldId id = 0; id < model->fields.count; id++) {
        const ModelField *field = &model->fields.items[id];
        if (field->kind != FIELD_PARTIAL || !is_same_partial(reader->match, &field->call, partial))
            continue;
        if (field_set_has(&reader->index->fields, id))
            return read_field(reader, id);
        field_set_add(&reader->wanted, id);
    }
    return NULL;
}

static const Expr *read_over(Reader *reader, const AggregateCall *partial, const Expr *argument)
{
    return read_partial(reader, &(AggregateCall){partial->aggregate, &argument});
}

static const Expr *only_when(Context *cx, const Expr *condition, const Expr *value)
{
    if (!condition || !value)
        return NULL;
    return expr_case(cx, (const Expr *[]){condition, value, expr_null(cx, value->type)}, 3);
}

static const Expr *read_filtered(Reader *reader, const AggregateCall *partial)
{
    const Expr *condition = read_value(reader, partial->filter);
    if (!condition)
        return NULL;
    return only_when(reader->cx, condition,
                     read_partial(reader, &(AggregateCall){partial->aggregate, partial->arguments}));
}

static const Expr *read_branches(Reader *reader, const AggregateCall *partial, const Expr *choice)
{
    ExprList operands = {0};
    for (size_t i = 0; i < choice->operand_count; i++) {
        bool is_condition = i % 2 == 0 && i + 1 < choice->operand_count;
        const Expr *operand = choice->operands[i];
        operand = is_condition ? read_value(reader, operand) : read_over(reader, partial, operand);
        if (!operand || !list_push(reader->cx, &operands, operand))
            return NULL;
    }
    return expr_case(reader->cx, operands.items, operands.count);
}

/* In a type with room for the product: as wide as a partial sum. */
static const Expr *multiplied(Context *cx, const Expr *factor, const Expr *total)
{
    if (type_is_exact_numeric(factor->type))
        factor = expr_cast(cx, factor, type_as_decimal(factor->type));
    else
        factor = expr_cast(cx, factor, type_of(TYPE_DOUBLE));
    return expr_binary(cx, "*", factor, total);
}

static const Expr *read_product(Reader *reader, const AggregateCall *sum, const Expr *product)
{
    Type left = product->operands[0]->type, right = product->operands[1]->type;
    if (!type_is_exact_numeric(product->type) || expr_can_fail(product) ||
        product->type.scale != left.scale + right.scale)
        return NULL;
    for (size_t side = 0; side < 2; side++) {
        const Expr *factor = read_value(reader, product->operands[side]);
        const Expr *total =
            factor ? read_stored(reader, &(AggregateCall){sum->aggregate, &product->operands[1 - side]}) : NULL;
        if (total)
            return multiplied(reader->cx, factor, total);
    }
    return NULL;
}

static const Expr *read_weighted(Reader *reader, const AggregateCall *partial, const Expr *argument)
{
    Context *cx = reader->cx;
    bool is_extreme = is_named(partial, "MIN") || is_named(partial, "MAX"), is_count = is_named(partial, "COUNT");
    if (is_count && !argument->type.nullable && !expr_can_fail(argument) && !expr_is_volatile(argument))
        return read_field(reader, ROW_COUNT_FIELD);
    bool is_total = is_sum(partial) && type_is_numeric(argument->type);
    const Expr *value = is_extreme || is_count || is_total ? read_value(reader, argument) : NULL;
    if (!value || is_extreme)
        return value;
    const Expr *rows = read_field(reader, ROW_COUNT_FIELD);
    return is_count ? only_when(cx, expr_not(cx, expr_is_null(cx, value)), rows) : multiplied(cx, value, rows);
}

static const Expr *read_derived(Reader *reader, const AggregateCall *partial)
{
    const Expr *argument = without_widening(partial, partial->arguments[0]);
    if (argument->kind == EXPR_CONSTANT && argument->constant.is_null)
        return expr_null(reader->cx, partial->aggregate->type);
    const Expr *value = read_weighted(reader, partial, argument);
    if (value)
        return value;
    if (argument->kind == EXPR_CASE)
        return read_branches(reader, partial, argument);
    if (!is_sum(partial))
        return NULL;
    if (argument->kind == EXPR_CAST && argument->type.id == TYPE_DOUBLE &&
        type_is_exact_numeric(argument->operands[0]->type))
        return read_stored(reader, &(AggregateCall){partial->aggregate, argument->operands});
    return expr_is_call(argument, "*") ? read_product(reader, partial, argument) : NULL;
}

const Expr *read_partial(Reader *reader, const AggregateCall *partial)
{
    const Expr *value = read_stored(reader, partial);
    if (!value && partial->filter)
        value = read_filtered(reader, partial);
    else if (!value && partial->aggregate->argument_count == 1)
        value = read_derived(reader, partial);
    return expr_cast(reader->cx, value, type_with_nullable(partial->aggregate->type, true));
}
