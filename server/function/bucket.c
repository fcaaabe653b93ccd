/* WIDTH_BUCKET: which of so many equal parts of a range a number lies in. */
#include <math.h>

#include "function/call.h"
#include "function/decimal.h"
#include "function/registry.h"

enum {
    VALUE,
    FIRST_BOUND,
    LAST_BOUND,
    BUCKETS
};

static bool refuse_buckets(Call *call, size_t row)
{
    return call_reject(call, row, SQLSTATE_BAD_ARGUMENT,
                       "WIDTH_BUCKET needs a number, two different finite bounds and at least one bucket");
}

/* At the greatest scale of the three numbers, and with the sign that makes the bounds rise. */
static bool read_exacts(const Call *call, size_t row, Int128 numbers[BUCKETS])
{
    const Argument *arguments = call->arguments;
    unsigned scale =
        MAX(arguments[VALUE].type.scale, MAX(arguments[FIRST_BOUND].type.scale, arguments[LAST_BOUND].type.scale));
    for (size_t i = 0; i < BUCKETS; i++)
        if (!decimal_rescale(exact_at(call, i, row), arguments[i].type.scale, scale, ROUND_TOWARD_ZERO, &numbers[i]))
            return false;
    bool falls = numbers[FIRST_BOUND] > numbers[LAST_BOUND];
    for (size_t i = 0; falls && i < BUCKETS; i++)
        numbers[i] = -numbers[i];
    return true;
}

static bool exact_bucket(Call *call, size_t row)
{
    Int128 numbers[BUCKETS], width, before = 0, buckets = integer_at(call, BUCKETS, row);
    if (!read_exacts(call, row, numbers) || __builtin_sub_overflow(numbers[LAST_BOUND], numbers[FIRST_BOUND], &width))
        return call_overflow(call, row);
    if (buckets < 1 || width == 0)
        return refuse_buckets(call, row);
    if (numbers[VALUE] < numbers[FIRST_BOUND] || numbers[VALUE] >= numbers[LAST_BOUND])
        return give_exact(call, row, numbers[VALUE] < numbers[FIRST_BOUND] ? 0 : buckets + 1);
    huge_divide(huge_multiply(huge_of(numbers[VALUE] - numbers[FIRST_BOUND]), buckets), width, ROUND_TOWARD_ZERO,
                &before);
    return give_exact(call, row, before + 1);
}

static bool double_bucket(Call *call, size_t row)
{
    double value = real_at(call, VALUE, row), first = real_at(call, FIRST_BOUND, row),
           last = real_at(call, LAST_BOUND, row);
    int64_t buckets = integer_at(call, BUCKETS, row);
    if (buckets < 1 || first == last || !isfinite(first) || !isfinite(last) || isnan(value))
        return refuse_buckets(call, row);
    if (first < last ? value < first : value > first)
        return give_integer(call, row, 0);
    if (first < last ? value >= last : value <= last)
        return give_exact(call, row, (Int128)buckets + 1);
    double before = (value - first) * (double)buckets / (last - first);
    if (!isfinite(before) || !isfinite(last - first))
        before = (value / 2 - first / 2) / (last / 2 - first / 2) * (double)buckets;
    return give_integer(call, row, before < (double)buckets ? (int64_t)before + 1 : buckets);
}

static const Function functions[] = {
    {"WIDTH_BUCKET", "exact, exact, exact, integer -> bigint", exact_bucket, FUNCTION_FAILS,
     "Takes a number, two bounds and n. Which of n equal parts between the bounds it lies in, from 1; 0 before the "
     "first bound, and n + 1 from the second on."},
    {"WIDTH_BUCKET", "double, double, double, integer -> bigint", double_bucket, FUNCTION_FAILS},
};

const Family bucket_family = {"Numbers", SCALARS(functions)};
