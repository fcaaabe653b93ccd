/* Sums and differences of dates, times and intervals. */
#include <math.h>

#include "function/decimal.h"
#include "function/registry.h"
#include "function/time/moment.h"

enum {
    FORWARD = 1,
    BACKWARD = -1,
    CALENDAR_MONTHS = 9999 * 12
};

/* Keeps the time of day. A day past the end of the month reached becomes its last. */
static bool give_months_later(Call *call, size_t row, int64_t moment, Int128 months)
{
    int64_t date;
    if (!fits_int64(months) || !date_add_months(timestamp_date(moment), (int64_t)months, &date))
        return call_overflow(call, row);
    return give_moment(call, row, date * MICROS_PER_DAY + timestamp_time(moment));
}

static bool shift(Call *call, size_t row)
{
    int64_t moment = moment_at(call, 0, row);
    Int128 amount = (Int128)integer_at(call, 1, row) * call->function->variant;
    Type by = call->arguments[1].type;
    if (by.id == TYPE_INTERVAL_YEAR_MONTH)
        return give_months_later(call, row, moment, amount);
    return give_moment(call, row, moment + (type_is_integer(by) ? amount * MICROS_PER_DAY : amount));
}

/* Adds counts of a length of time. Far larger counts could wrap, and are left to the row function. */
static bool add_lengths(Call *call, size_t times, size_t counts, int64_t microseconds)
{
    int64_t step = call->type.id == TYPE_DATE ? microseconds / MICROS_PER_DAY : microseconds;
    if (call->arguments[times].type.id != call->type.id || step == 0)
        return false;
    Argument from = call->arguments[times], by = call->arguments[counts];
    uint64_t *restrict out = call->result.values;
    const TypeInfo *range = &type_table[call->type.id];
    uint64_t least = (uint64_t)range->minimum, span = (uint64_t)range->maximum - least, outside = 0;
    uint64_t most = span / (uint64_t)MAX(step, -step);
    for (size_t row = 0, count = call->count; row < count; row++) {
        uint64_t amount = (uint64_t)by.integers[row & by.row_mask];
        out[row] = (uint64_t)from.integers[row & from.row_mask] + amount * (uint64_t)step;
        outside |= (out[row] - least > span) | (amount + most > 2 * most);
    }
    return !outside;
}

/* The months are fewer than the calendar has. False if a date leaves it. */
VECTORISED static bool add_months_to_dates(const int64_t *restrict dates, uint32_t months, int64_t *restrict out,
                                           size_t count)
{
    uint32_t outside = 0;
    for (size_t row = 0; row < count; row++) {
        CivilDate from = date_to_civil(dates[row]);
        uint32_t reached = (uint32_t)from.year * 12 + (uint32_t)from.month - 1 + months;
        int32_t year = (int32_t)(reached / 12), month = (int32_t)(reached % 12) + 1;
        int32_t same_day = (int32_t)date_from_civil((CivilDate){year, month, from.day});
        int32_t last_day = (int32_t)date_from_civil((CivilDate){year, month + 1, 0});
        outside |= reached - 12 >= CALENDAR_MONTHS;
        out[row] = MIN(same_day, last_day);
    }
    return !outside;
}

static bool add_constant_months(Call *call, size_t times, size_t counts, int64_t factor)
{
    Int128 months = (Int128)integer_at(call, counts, 0) * factor;
    if (!is_constant(call, counts) || magnitude_of(months) >= CALENDAR_MONTHS)
        return false;
    int64_t room[VECTOR_CAPACITY];
    const int64_t *dates = dates_of(call, times, room);
    if (!add_months_to_dates(dates, (uint32_t)months, call->result.integers, call->count))
        return false;
    const uint64_t *restrict in = call->arguments[times].values;
    uint64_t *restrict out = call->result.values;
    for (size_t row = 0, count = call->type.id == TYPE_TIMESTAMP ? call->count : 0; row < count; row++)
        out[row] = in[row] + (out[row] - (uint64_t)dates[row]) * MICROS_PER_DAY;
    return true;
}

static bool shift_batch(Call *call)
{
    Type by = call->arguments[1].type;
    if (by.id == TYPE_INTERVAL_YEAR_MONTH)
        return add_constant_months(call, 0, 1, call->function->variant);
    int64_t length = type_is_integer(by) ? MICROS_PER_DAY : by.id == TYPE_INTERVAL_DAY_SECOND;
    return add_lengths(call, 0, 1, length * call->function->variant);
}

/* A DATE stays one only where the result is sure to be at midnight. */
static bool bind_shift(Binding *binding)
{
    Type by = binding->types[1];
    if (binding->result.id == TYPE_TIME && by.id != TYPE_INTERVAL_DAY_SECOND)
        return reject(binding->cx, SQLSTATE_SYNTAX, "cannot move a TIME by %s", TYPE_TEXT(by));
    bool is_whole_days = binding->constants[1] && binding->constants[1]->integer % MICROS_PER_DAY == 0;
    if (binding->result.id == TYPE_DATE && by.id == TYPE_INTERVAL_DAY_SECOND && !is_whole_days)
        binding->result = type_of(TYPE_TIMESTAMP);
    return true;
}

static bool add_units(Call *call, size_t row)
{
    const TimeUnitInfo *unit = &time_units[call->unit];
    Int128 count = integer_at(call, 1, row);
    int64_t moment = moment_at(call, 2, row);
    if (unit->months)
        return give_months_later(call, row, moment, count * unit->months);
    return give_moment(call, row, moment + (call->unit == UNIT_NANOSECOND ? count / 1000 : count * unit->microseconds));
}

static bool add_units_batch(Call *call)
{
    const TimeUnitInfo *unit = &time_units[call->unit];
    return unit->months ? add_constant_months(call, 2, 1, unit->months) : add_lengths(call, 2, 1, unit->microseconds);
}

static bool bind_length_unit(Binding *binding)
{
    TimeUnit unit = bound_unit(binding);
    return unit < UNIT_DOW || refuse_unit(binding, unit, "a length of time");
}

static bool bind_add_units(Binding *binding)
{
    TimeUnit unit = bound_unit(binding);
    if (!bind_length_unit(binding))
        return false;
    binding->result = binding->types[2];
    if (binding->result.id == TYPE_DATE && unit < UNIT_DAY)
        binding->result = type_of(TYPE_TIMESTAMP);
    return binding->result.id != TYPE_TIME || !time_units[unit].months || refuse_unit(binding, unit, "TIME");
}

/* The most months that can be added to the earlier date without passing the later; negative if that is `from`.
 * `time_order` is the sign of the time of day of `to` less that of `from`. It has no branches, to run on many rows. */
static inline int32_t whole_months(int32_t from, int32_t to, int32_t time_order)
{
    int32_t direction = 2 * (to - from) + time_order < 0 ? -1 : 1;
    CivilDate start = date_to_civil(MIN(from, to)), end = date_to_civil(MAX(from, to));
    int32_t day = MIN(start.day, days_in_month(end.year, end.month));
    int32_t falls_short = end.day < day + (time_order * direction < 0);
    return ((end.year - start.year) * 12 + end.month - start.month - falls_short) * direction;
}

static inline int32_t time_of_day_order(int64_t from, int64_t to)
{
    int64_t difference = timestamp_time(to) - timestamp_time(from);
    return (difference > 0) - (difference < 0);
}

static bool count_units(Call *call, size_t row)
{
    const TimeUnitInfo *unit = &time_units[call->unit];
    int64_t from = moment_at(call, 1, row), to = moment_at(call, 2, row);
    if (call->unit == UNIT_NANOSECOND)
        return give_exact(call, row, (Int128)(to - from) * 1000);
    if (!unit->months)
        return give_integer(call, row, (to - from) / unit->microseconds);
    int32_t months =
        whole_months((int32_t)timestamp_date(from), (int32_t)timestamp_date(to), time_of_day_order(from, to));
    return give_integer(call, row, months / unit->months);
}

static bool subtract_dates(Call *call, size_t later, size_t earlier)
{
    if (call->arguments[later].type.id != TYPE_DATE || call->arguments[earlier].type.id != TYPE_DATE)
        return false;
    Argument a = call->arguments[later], b = call->arguments[earlier];
    uint64_t *restrict out = call->result.values;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = (uint64_t)a.integers[row & a.row_mask] - (uint64_t)b.integers[row & b.row_mask];
    return true;
}

static ALWAYS_INLINE bool count_lengths(Call *call, int64_t length)
{
    Argument from = call->arguments[1], to = call->arguments[2];
    uint64_t from_unit = from.type.id == TYPE_DATE ? MICROS_PER_DAY : 1,
             to_unit = to.type.id == TYPE_DATE ? MICROS_PER_DAY : 1;
    int64_t *restrict out = call->result.integers;
    for (size_t row = 0, count = call->count; row < count; row++) {
        uint64_t start = (uint64_t)from.integers[row & from.row_mask] * from_unit;
        out[row] = (int64_t)((uint64_t)to.integers[row & to.row_mask] * to_unit - start) / length;
    }
    return true;
}

/* The last loop works on 32 bits, and so on many rows at once. */
VECTORISED static bool count_months(Call *call, int32_t months_per_unit)
{
    int32_t dates[2][VECTOR_CAPACITY], time_orders[VECTOR_CAPACITY];
    const uint8_t *nulls = vector_nulls(&call->result);
    size_t count = call->count;
    bool has_times = false;
    for (size_t side = 0; side < 2; side++) {
        Argument moments = call->arguments[1 + side];
        bool are_dates = moments.type.id == TYPE_DATE;
        has_times |= !are_dates;
        for (size_t row = 0; row < count; row++) {
            int64_t moment = nulls[row] ? 0 : moments.integers[row & moments.row_mask];
            dates[side][row] = (int32_t)(are_dates ? moment : timestamp_date(moment));
        }
    }
    memset(time_orders, 0, count * sizeof *time_orders);
    for (size_t row = 0; row < count && has_times; row++)
        time_orders[row] = nulls[row] ? 0 : time_of_day_order(moment_at(call, 1, row), moment_at(call, 2, row));
    int64_t *restrict out = call->result.integers;
    for (size_t row = 0; row < count; row++)
        out[row] = (int32_t)((double)whole_months(dates[0][row], dates[1][row], time_orders[row]) / months_per_unit);
    return true;
}

static bool count_units_batch(Call *call)
{
    switch (call->unit) {
    case UNIT_SECOND:
        return count_lengths(call, MICROS_PER_SECOND);
    case UNIT_MINUTE:
        return count_lengths(call, MICROS_PER_MINUTE);
    case UNIT_HOUR:
        return count_lengths(call, MICROS_PER_HOUR);
    case UNIT_DAY:
        return subtract_dates(call, 2, 1) || count_lengths(call, MICROS_PER_DAY);
    default:
        return time_units[call->unit].months && count_months(call, time_units[call->unit].months);
    }
}

static bool days_between_batch(Call *call)
{
    return subtract_dates(call, 0, 1);
}

static bool time_between(Call *call, size_t row)
{
    return give_integer(call, row, moment_at(call, 0, row) - moment_at(call, 1, row));
}

/* Whole if the days of the month agree or both end their months; otherwise a month counts as 31 days. */
static bool months_between(Call *call, size_t row)
{
    int64_t a = moment_at(call, 0, row), b = moment_at(call, 1, row);
    CivilDate later = date_to_civil(timestamp_date(a)), earlier = date_to_civil(timestamp_date(b));
    double months = (later.year - earlier.year) * 12 + later.month - earlier.month;
    if (later.day == earlier.day || (later.day == days_in_month(later.year, later.month) &&
                                     earlier.day == days_in_month(earlier.year, earlier.month)))
        return give_real(call, row, months);
    int64_t rest = (later.day - earlier.day) * MICROS_PER_DAY + timestamp_time(a) - timestamp_time(b);
    return give_real(call, row, months + (double)rest / (double)(31 * MICROS_PER_DAY));
}

static bool add_intervals(Call *call, size_t row)
{
    return give_exact(call, row, integer_at(call, 0, row) + (Int128)integer_at(call, 1, row) * call->function->variant);
}

static bool negate_interval(Call *call, size_t row)
{
    Int128 value = integer_at(call, 0, row);
    return give_exact(call, row, call->function->variant == BACKWARD || value < 0 ? -value : value);
}

static bool scale_interval(Call *call, size_t row)
{
    bool divides = call->function->variant == BACKWARD;
    Type by = call->arguments[1].type;
    int64_t length = integer_at(call, 0, row);
    if (divides && (type_is_floating(by) ? real_at(call, 1, row) == 0 : exact_at(call, 1, row) == 0))
        return call_divide_by_zero(call, row);
    if (type_is_floating(by)) {
        double scaled =
            round(divides ? (double)length / real_at(call, 1, row) : (double)length * real_at(call, 1, row));
        return fabs(scaled) < 0x1p63 ? give_integer(call, row, (int64_t)scaled) : call_overflow(call, row);
    }
    Int128 number = exact_at(call, 1, row), one = power_of_ten(by.scale), scaled;
    bool fits = decimal_multiply_divide(length, divides ? one : number, divides ? number : one, &scaled);
    return fits ? give_exact(call, row, scaled) : call_overflow(call, row);
}

#define PLUS .syntax = "$1 + $2", .variant = FORWARD
#define MINUS .syntax = "$1 - $2", .variant = BACKWARD

static const Function functions[] = {
    {"+", "datetime, interval -> first", shift, FUNCTION_FAILS,
     "Moves a time by an interval or a number of days. A DATE becomes a TIMESTAMP unless the interval is in months or "
     "is a constant number of days.",
     shift_batch, bind_shift, PLUS},
    {"+", "datetime, bigint -> first", shift, FUNCTION_FAILS, NULL, shift_batch, bind_shift, PLUS},
    {"+", "year_month, year_month -> year_month", add_intervals, FUNCTION_FAILS, PLUS},
    {"+", "day_second, day_second -> day_second", add_intervals, FUNCTION_FAILS, PLUS},
    {"-", "datetime, interval -> first", shift, FUNCTION_FAILS,
     "Moves a time back, or gives the days between two dates or the interval between two times.", shift_batch,
     bind_shift, MINUS},
    {"-", "datetime, bigint -> first", shift, FUNCTION_FAILS, NULL, shift_batch, bind_shift, MINUS},
    {"-", "date, date -> bigint", .flags = FUNCTION_CHEAP, .batch = days_between_batch, MINUS},
    {"-", "timestamp, timestamp -> day_second", time_between, MINUS},
    {"-", "time, time -> day_second", time_between, MINUS},
    {"-", "year_month, year_month -> year_month", add_intervals, FUNCTION_FAILS, MINUS},
    {"-", "day_second, day_second -> day_second", add_intervals, FUNCTION_FAILS, MINUS},
    {"*", "interval, number -> first", scale_interval, FUNCTION_FAILS, "Multiplies an interval.", .syntax = "$1 * $2"},
    {"/", "interval, number -> first", scale_interval, FUNCTION_FAILS, "Divides an interval.", .syntax = "$1 / $2",
     .variant = BACKWARD},
    {"NEGATE", "interval -> first", negate_interval, FUNCTION_FAILS, .syntax = "-$1", .variant = BACKWARD},
    {"ABS", "interval -> first", negate_interval, FUNCTION_FAILS},
    {"TIMESTAMPADD", "unit, integer, datetime -> datetime", add_units, FUNCTION_FAILS,
     "Adds so many units. A day past the end of a month becomes its last, and a DATE becomes a TIMESTAMP for units "
     "below DAY.",
     add_units_batch, bind_add_units, .aliases = "DATEADD", .syntax = "TIMESTAMPADD(#1, $2, $3)"},
    {"TIMESTAMPDIFF", "unit, datetime, datetime -> bigint", count_units, FUNCTION_FAILS,
     "The whole units from the first time to the second.", count_units_batch, bind_length_unit,
     .syntax = "TIMESTAMPDIFF(#1, $2, $3)"},
    {"MONTHS_BETWEEN", "timestamp, timestamp -> double", months_between, 0,
     "The months from the second time to the first, with a fraction in months of 31 days."},
};

const Family time_arithmetic_family = {"Dates and times", SCALARS(functions)};
