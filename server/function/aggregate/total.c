#include "function/aggregate/total.h"

#include "function/call.h"
#include "function/registry.h"

bool store_mean(Huge total, unsigned scale, int64_t rows, Type type, Vector *out, size_t place)
{
    Int128 value;
    if (type_is_floating(type)) {
        huge_narrow(total, &value);
        out->reals[place] = (double)value / (double)rows;
        return true;
    }
    if (!huge_divide(huge_multiply(total, power_of_ten(type.scale - scale)), rows, ROUND_HALF_AWAY, &value))
        return false;
    exact_store(out, place, value);
    return exact_fits(type, value);
}

/* The arguments are a NULL of the result's type, the sum, and its high part if there is one. */
static Huge stored_total(const Call *call, size_t row, size_t argument_count)
{
    Huge total = huge_of(exact_at(call, 1, row));
    Int128 high = argument_count > 2 ? exact_at(call, 2, row) : 0;
    return high ? huge_add(total, huge_multiply(huge_of(high), power_of_ten(SPLIT_DIGITS))) : total;
}

static bool total(Call *call, size_t row)
{
    Int128 value;
    if (is_null_at(call, 1, row))
        return give_null(call, row);
    if (huge_narrow(stored_total(call, row, call->argument_count), &value) && exact_fits(call->type, value))
        return give_exact(call, row, value);
    return call_reject(call, row, SQLSTATE_OUT_OF_RANGE, "the sum is out of range for %s", TYPE_TEXT(call->type));
}

static bool mean(Call *call, size_t row)
{
    size_t last = call->argument_count - 1;
    int64_t rows = integer_at(call, last, row);
    Type sum = call->arguments[1].type;
    if (is_null_at(call, 1, row) || is_null_at(call, last, row) || rows == 0)
        return give_null(call, row);
    if (type_is_floating(sum))
        return give_real(call, row, real_at(call, 1, row) / (double)rows);
    return store_mean(stored_total(call, row, last), sum.scale, rows, call->type, &call->result, row) ||
           call_reject(call, row, SQLSTATE_OUT_OF_RANGE, "the mean is out of range for %s", TYPE_TEXT(call->type));
}

static bool bind_finish(Binding *binding)
{
    Type result = binding->result, sum = binding->types[1];
    bool is_exact = type_is_exact_numeric(result) || type_is_interval(result);
    return (is_exact ? !type_is_floating(sum) && result.scale >= sum.scale : result.id == TYPE_DOUBLE) ||
           reject(binding->cx, SQLSTATE_SYNTAX, "a sum of %s cannot give %s", TYPE_TEXT(sum), TYPE_TEXT(result));
}

enum {
    FINISHING = FUNCTION_FAILS | FUNCTION_SEES_NULLS
};

static const Function functions[] = {
    {"$TOTAL", "exact, exact, exact? -> first", total, FINISHING, .bind = bind_finish},
    {"$TOTAL", "interval, exact -> first", total, FINISHING, .bind = bind_finish},
    {"$MEAN", "any, number, bigint -> first", mean, FINISHING, .bind = bind_finish},
    {"$MEAN", "exact, exact, exact, bigint -> first", mean, FINISHING, .bind = bind_finish},
};

const Family total_family = {NULL, SCALARS(functions)};
