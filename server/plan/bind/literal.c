/* Numbers, casts and parameters. */
#include "plan/bind/binding.h"
#include "shared/value_text.h"

static const Expr *bind_exact_number(Context *cx, String digits, bool negative)
{
    unsigned precision, scale;
    Wide parsed;
    if (measure_decimal(digits, &precision, &scale) == PARSE_OVERFLOW ||
        parse_decimal(digits, precision, scale, ROUND_HALF_AWAY, &parsed) == PARSE_OVERFLOW)
        return fail(cx, SQLSTATE_OUT_OF_RANGE, "a number may have at most %d digits, or else needs an exponent",
                    DECIMAL_MAX_PRECISION);
    Int128 number;
    memcpy(&number, &parsed, sizeof number);
    number = negative ? -number : number;
    Type type = type_with_nullable(type_decimal(precision, scale), false);
    if (!memchr(digits.data, '.', digits.length) && number == (int64_t)number)
        type = (Type){.id = number == (int32_t)number ? TYPE_INTEGER : TYPE_BIGINT};
    Value value = physical_of(type) == PHYSICAL_INT128 ? (Value){.wide = number} : (Value){.integer = (int64_t)number};
    return expr_constant(cx, type, value);
}

const Expr *bind_number(Context *cx, String digits, bool negative)
{
    int64_t whole;
    if (parse_integer(digits, &whole) == PARSE_OK && whole <= INT32_MAX)
        return expr_constant(cx, (Type){.id = TYPE_INTEGER}, (Value){.integer = negative ? -whole : whole});
    if (!strpbrk(digits.data, "eE"))
        return bind_exact_number(cx, digits, negative);
    double real;
    if (parse_double(digits, &real) == PARSE_OVERFLOW)
        return fail(cx, SQLSTATE_OUT_OF_RANGE, "the number is too large for a DOUBLE");
    return expr_constant(cx, (Type){.id = TYPE_DOUBLE}, (Value){.real = negative ? -real : real});
}

const Expr *bind_cast(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    Type type = ast->type;
    if (type_is_datetime(type))
        type = type_of(scope->binder->is_phoenix && type.id == TYPE_DATE ? TYPE_TIMESTAMP : type.id);
    const AstExpr *source = ast->arguments.items[0];
    bool counts_units = type_is_numeric(type) && source->kind == AST_INTERVAL && source->name && !source->last_unit;
    const Expr *value = counts_units ? count_of_interval(scope, source) : bind_operand(scope, source);
    const Expr *cast = (ast->flag ? expr_try_cast : expr_cast)(cx, value, type);
    return type_is_datetime(type) && ast->type.scale ? drop_digits(cx, cast, ast->type.scale) : cast;
}

const Expr *bind_parameter(Binder *binder, const AstExpr *ast)
{
    if (ast->parameter >= binder->options.parameter_count)
        return fail(binder->cx, SQLSTATE_WRONG_PARAMETER_COUNT, "parameter %u has no value", ast->parameter + 1);
    if (binder->options.parameters)
        return binder->options.parameters[ast->parameter];
    return expr_parameter(binder->cx, ast->parameter, type_of(TYPE_NULL));
}

void infer_parameters(Binder *binder, const Expr *expr)
{
    const Expr *inner = expr->kind == EXPR_CAST ? expr->operands[0] : expr;
    if (inner->kind == EXPR_PARAMETER) {
        Type type = inner->type.id == TYPE_NULL ? expr->type : inner->type;
        if (type.id != TYPE_NULL)
            binder->parameter_types[inner->parameter] = type_with_nullable(type, true);
        return;
    }
    for (size_t i = 0; i < expr->operand_count; i++)
        infer_parameters(binder, expr->operands[i]);
}
