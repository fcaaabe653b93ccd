/* The clock, and conversions between instants and the zoneless times that SQL values hold. */
#include "base/clock.h"
#include "function/decimal.h"
#include "function/registry.h"
#include "function/time/moment.h"
#include "function/time/time_zone.h"

static int64_t statement_start(const Call *call)
{
    const Control *control = call->cx->control;
    return control && control->started_at ? control->started_at : clock_wall();
}

static bool now(Call *call, size_t row)
{
    int64_t digits = MIN(MAX(integer_or(call, 0, row, TIME_FRACTION_DIGITS), 0), TIME_FRACTION_DIGITS);
    int64_t local = time_zone_to_local(context_zone(call->cx), statement_start(call));
    return give_moment(call, row, local - local % (int64_t)powers_of_ten[TIME_FRACTION_DIGITS - digits]);
}

static bool from_epoch(Call *call, size_t row)
{
    Int128 instant;
    if (!decimal_multiply_divide(exact_at(call, 0, row), call->function->variant,
                                 power_of_ten(call->arguments[0].type.scale), &instant) ||
        instant < TIMESTAMP_MIN || instant > TIMESTAMP_MAX)
        return call_overflow(call, row);
    return give_moment(call, row, time_zone_to_local(context_zone(call->cx), (int64_t)instant));
}

/* Takes whole numbers in UTC. */
VECTORISED static bool from_epoch_batch(Call *call)
{
    if (context_zone(call->cx) || !type_is_integer(call->arguments[0].type))
        return false;
    const int64_t *restrict in = call->arguments[0].integers;
    uint64_t *restrict out = call->result.values;
    int64_t unit = call->function->variant, least = TIMESTAMP_MIN / unit, greatest = TIMESTAMP_MAX / unit, outside = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        outside |= (in[row] < least) | (in[row] > greatest);
        out[row] = (uint64_t)in[row] * (uint64_t)unit;
    }
    return !outside;
}

static bool to_epoch(Call *call, size_t row)
{
    int64_t instant = call->argument_count ? time_zone_to_instant(context_zone(call->cx), integer_at(call, 0, row))
                                           : statement_start(call);
    return give_integer(call, row, floor_divide(instant, call->function->variant));
}

static ALWAYS_INLINE bool count_from_epoch(Call *call, int64_t unit)
{
    const int64_t *restrict in = call->arguments[0].integers;
    int64_t *restrict out = call->result.integers;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = floor_divide(in[row], unit);
    return true;
}

static bool to_epoch_batch(Call *call)
{
    if (context_zone(call->cx) || call->argument_count == 0)
        return false;
    return call->function->variant == MICROS_PER_SECOND  ? count_from_epoch(call, MICROS_PER_SECOND)
           : call->function->variant == MICROS_PER_MILLI ? count_from_epoch(call, MICROS_PER_MILLI)
                                                         : count_from_epoch(call, 1);
}

static bool same_number(Call *call, size_t row)
{
    return give_exact(call, row, integer_at(call, 0, row));
}

typedef struct ZonePair {
    const TimeZone *zones[2];
    bool is_known[2];
} ZonePair;

/* Keeps the latest zone of each side, since looking one up takes a lock. */
static bool zone_at(Call *call, size_t argument, size_t row, size_t side)
{
    ZonePair *pair = call->memo;
    String name = text_at(call, argument, row);
    if (pair->is_known[side] && string_equal(name, string_of(time_zone_name(pair->zones[side]))))
        return true;
    return pair->is_known[side] = time_zone_find(call->cx, name, &pair->zones[side]);
}

static bool convert_zone(Call *call, size_t row)
{
    size_t time = (size_t)call->function->variant, first_zone = time == 0;
    if (!call->memo && !(call->memo = arena_new(call->cx, ZonePair)))
        return false;
    if (!zone_at(call, first_zone, row, 0) || !zone_at(call, first_zone + 1, row, 1))
        return false;
    const ZonePair *pair = call->memo;
    return give_moment(
        call, row,
        time_zone_to_local(pair->zones[1], time_zone_to_instant(pair->zones[0], integer_at(call, time, row))));
}

static bool session_zone(Call *call, size_t row)
{
    return give_text(call, row, string_of(time_zone_name(context_zone(call->cx))));
}

enum {
    SECONDS = MICROS_PER_SECOND,
    MILLISECONDS = MICROS_PER_MILLI,
    MICROSECONDS = 1,
    FROM_EPOCH = FUNCTION_SESSION | FUNCTION_FAILS
};

static const Function functions[] = {
    {"CURRENT_DATE", "-> date", now, FUNCTION_SESSION, "The date when the statement started, in the session's zone.",
     .aliases = "CURDATE"},
    {"CURRENT_TIME", "integer? -> time", now, FUNCTION_SESSION, "The time of day then, optionally to so many places.",
     .aliases = "CURTIME LOCALTIME"},
    {"CURRENT_TIMESTAMP", "integer? -> timestamp", now, FUNCTION_SESSION, "Both, optionally to so many places.",
     .aliases = "NOW LOCALTIMESTAMP CURRENT_DATETIME"},
    {"CURRENT_TIMEZONE", "-> text", session_zone, FUNCTION_SESSION, "The name of the session's zone."},
    {"TIMESTAMP_SECONDS", "exact -> timestamp", from_epoch, FROM_EPOCH,
     "The time in the session's zone, so many seconds after 1970 began in UTC.", from_epoch_batch,
     .aliases = "FROM_UNIXTIME", .variant = SECONDS},
    {"TIMESTAMP_MILLIS", "exact -> timestamp", from_epoch, FROM_EPOCH, "The same from milliseconds.", from_epoch_batch,
     .variant = MILLISECONDS},
    {"TIMESTAMP_MICROS", "exact -> timestamp", from_epoch, FROM_EPOCH, "The same from microseconds.", from_epoch_batch,
     .variant = MICROSECONDS},
    {"UNIX_SECONDS", "timestamp? -> bigint", to_epoch, FUNCTION_SESSION,
     "The seconds from 1970 in UTC to a time in the session's zone, or to now.", to_epoch_batch,
     .aliases = "UNIX_TIMESTAMP", .variant = SECONDS},
    {"UNIX_MILLIS", "timestamp -> bigint", to_epoch, FUNCTION_SESSION, "The same in milliseconds.", to_epoch_batch,
     .variant = MILLISECONDS},
    {"UNIX_MICROS", "timestamp -> bigint", to_epoch, FUNCTION_SESSION, "The same in microseconds.", to_epoch_batch,
     .variant = MICROSECONDS},
    {"UNIX_DATE", "date -> integer", same_number, 0, "The days since 1970-01-01."},
    {"DATE_FROM_UNIX_DATE", "integer -> date", same_number, FUNCTION_FAILS, "The date so many days after 1970-01-01."},
    {"CONVERT_TIMEZONE", "text, text, timestamp -> timestamp", convert_zone, FUNCTION_FAILS,
     "A time in the first zone as clocks in the second show it. Zones are names such as 'Europe/Paris' or offsets such "
     "as '+08:00'.",
     .variant = 2},
    {"CONVERT_TZ", "timestamp, text, text -> timestamp", convert_zone, FUNCTION_FAILS,
     "The same, with the time first."},
};

const Family instant_family = {"Dates and times", SCALARS(functions)};
