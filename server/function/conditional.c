/* Functions that pick among values which they all evaluate. */
#include "function/aggregate/order_key.h"
#include "function/call.h"
#include "function/registry.h"

static bool null_if(Call *call, size_t row)
{
    Value value = value_at(call, 0, row);
    if (value.is_null || value_compare(call->result.physical, value, value_at(call, 1, row)) == 0)
        return give_null(call, row);
    vector_set(&call->result, row, value);
    return true;
}

/* Against a constant: equal values have equal bits, except that a double's zero has two signs. */
VECTORISED static bool null_if_batch(Call *call)
{
    bool is_double = call->result.physical == PHYSICAL_DOUBLE;
    if (physical_width(call->result.physical) != sizeof(uint64_t) || !is_constant(call, 1) || is_null_at(call, 1, 0) ||
        (is_double && real_at(call, 1, 0) != 0))
        return false;
    const uint64_t *restrict in = call->arguments[0].values;
    const uint8_t *restrict in_nulls = call->arguments[0].nulls;
    uint8_t *restrict nulls = call->result.nulls;
    uint64_t compared = is_double ? INT64_MAX : UINT64_MAX, other = is_double ? 0 : (uint64_t)integer_at(call, 1, 0);
    for (size_t row = 0, count = call->count; row < count; row++)
        nulls[row] = in_nulls[row] | ((in[row] & compared) == other);
    call->result.values = (void *)call->arguments[0].values;
    return true;
}

static bool extreme(Call *call, size_t row)
{
    Value best = value_at(call, 0, row);
    for (size_t i = 1; i < call->argument_count; i++) {
        Value value = value_at(call, i, row);
        int order = value_compare(call->result.physical, value, best);
        if (call->function->variant > 0 ? order > 0 : order < 0)
            best = value;
    }
    vector_set(&call->result, row, best);
    return true;
}

static ALWAYS_INLINE void keep_greater_keys(const Argument *argument, size_t count, uint64_t flip, bool is_double,
                                            uint64_t *restrict keys)
{
    const uint64_t *restrict in = argument->values;
    if (argument->row_mask == 0)
        for (size_t row = 0; row < count; row++)
            keys[row] = MAX(keys[row], order_key(in[0], is_double) ^ flip);
    else
        for (size_t row = 0; row < count; row++)
            keys[row] = MAX(keys[row], order_key(in[row], is_double) ^ flip);
}

VECTORISED static bool extreme_batch(Call *call)
{
    if (physical_width(call->result.physical) != sizeof(uint64_t))
        return false;
    uint64_t *keys = memset(call->result.values, 0, call->count * sizeof *keys);
    uint64_t flip = call->function->variant > 0 ? 0 : UINT64_MAX;
    bool is_double = call->result.physical == PHYSICAL_DOUBLE;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (is_double)
            keep_greater_keys(&call->arguments[i], call->count, flip, true, keys);
        else
            keep_greater_keys(&call->arguments[i], call->count, flip, false, keys);
    }
    for (size_t row = 0, count = call->count; row < count; row++)
        keys[row] = bits_of_key(keys[row] ^ flip, is_double);
    return true;
}

static const Function functions[] = {
    {"NULLIF", "same, same -> same", null_if, FUNCTION_SEES_NULLS | FUNCTION_GIVES_NULL,
     "NULL if the two are equal, and otherwise the first.", null_if_batch},
    {"GREATEST", "same... -> same", extreme, 0, "The greatest value; NULL if any is NULL.", extreme_batch,
     .variant = 1},
    {"LEAST", "same... -> same", extreme, 0, "The least value; NULL if any is NULL.", extreme_batch, .variant = -1},
};

const Family conditional_family = {"Conditions", SCALARS(functions)};
