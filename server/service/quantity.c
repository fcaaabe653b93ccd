#include "service/quantity.h"

#include "base/clock.h"
#include "shared/ascii.h"
#include "shared/number_text.h"

enum {
    MAX_UNIT_NAMES = 5
};

typedef struct Unit {
    uint64_t factor;
    const char *names[MAX_UNIT_NAMES];
} Unit;

static bool is_named(const Unit *unit, String name)
{
    for (size_t i = 0; i < MAX_UNIT_NAMES && unit->names[i]; i++)
        if (ascii_equal_ignoring_case(name, string_of(unit->names[i])))
            return true;
    return false;
}

static bool parse_quantity(const char *text, const Unit *units, size_t unit_count, uint64_t *quantity)
{
    size_t length = strspn(text, " 0123456789.");
    String name = ascii_trim(string_of(text + length));
    double number;
    if (parse_double((String){text, length}, &number) != PARSE_OK)
        return false;
    for (size_t i = 0; i < unit_count; i++) {
        double scaled = number * (double)units[i].factor;
        if (is_named(&units[i], name) && scaled < 0x1p62) {
            *quantity = (uint64_t)scaled;
            return *quantity > 0 || number == 0; /* a small limit must not turn into none */
        }
    }
    return false;
}

bool parse_size(const char *text, uint64_t *bytes)
{
    static const Unit units[] = {
        {1, {"", "B"}},
        {1 << 10, {"K", "KB", "KiB"}},
        {1 << 20, {"M", "MB", "MiB"}},
        {1 << 30, {"G", "GB", "GiB"}},
        {UINT64_C(1) << 40, {"T", "TB", "TiB"}},
    };
    return parse_quantity(text, units, COUNT_OF(units), bytes);
}

bool parse_duration(const char *text, uint64_t *micros)
{
    static const Unit units[] = {
        {MICROS_PER_MILLI, {"ms", "millisecond", "milliseconds"}},
        {MICROS_PER_SECOND, {"", "s", "sec", "second", "seconds"}},
        {MICROS_PER_MINUTE, {"m", "min", "minute", "minutes"}},
        {MICROS_PER_HOUR, {"h", "hour", "hours"}},
        {MICROS_PER_DAY, {"d", "day", "days"}},
        {7 * MICROS_PER_DAY, {"w", "week", "weeks"}},
    };
    return parse_quantity(text, units, COUNT_OF(units), micros);
}
