#include "function/arithmetic_type.h"

#include "function/coercion.h"
#include "function/decimal.h"

enum {
    PRODUCT_KEPT_SCALE = 18 /* a product that would pass 38 digits is rounded, but never to fewer places than this */
};

bool bind_integers(Binding *binding)
{
    binding->result = type_of(MAX(TYPE_INTEGER, MAX(binding->types[0].id, binding->types[1].id)));
    return true;
}

/* The operand as a DECIMAL. An integer constant has only its own digits, which keeps more results within 64 bits. */
static Type operand_type(Binding *binding, size_t place)
{
    const Value *constant = binding->constants[place];
    Type *type = &binding->types[place];
    if (constant && type->scale == 0)
        *type = type_decimal(wide_digit_count(wide_from((Int128)magnitude_of(exact_of(*type, *constant)))), 0);
    return type_as_decimal(*type);
}

static Type capped_decimal(unsigned whole_digits, unsigned scale)
{
    return type_decimal(MIN(whole_digits + scale, DECIMAL_MAX_PRECISION), scale);
}

/* Gives both operands the result's scale. */
static void align_operands(Binding *binding, unsigned carry)
{
    Type operands[] = {operand_type(binding, 0), operand_type(binding, 1)}, common;
    type_common(operands[0], operands[1], &common);
    binding->result = capped_decimal(common.precision - common.scale + carry, common.scale);
    for (size_t i = 0; i < 2; i++)
        if (operands[i].scale != common.scale)
            binding->types[i] = capped_decimal(operands[i].precision - operands[i].scale, common.scale);
}

bool bind_decimal_sum(Binding *binding)
{
    align_operands(binding, 1);
    return true;
}

bool bind_decimal_remainder(Binding *binding)
{
    align_operands(binding, 0);
    return true;
}

bool bind_decimal_product(Binding *binding)
{
    Type a = operand_type(binding, 0), b = operand_type(binding, 1);
    int scale = a.scale + b.scale, whole_digits = (int)(a.precision + b.precision) - scale;
    int least = MAX(PRODUCT_KEPT_SCALE, MAX(a.scale, b.scale));
    scale = MIN(scale, MAX(DECIMAL_MAX_PRECISION - whole_digits, least));
    binding->result = capped_decimal((unsigned)whole_digits, (unsigned)scale);
    return true;
}

bool bind_decimal_quotient(Binding *binding)
{
    Type a = operand_type(binding, 0), b = operand_type(binding, 1);
    unsigned scale = MIN(MAX(QUOTIENT_SCALE, a.scale), DECIMAL_MAX_PRECISION + a.scale - b.scale);
    binding->result = capped_decimal(a.precision - a.scale + b.scale, scale);
    return true;
}
