/* Values to and from text, checked against the C library where it has an opinion. */
#include "shared/macros.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/unit/unit.h"

enum {
    TRIALS = 60000
};

static uint64_t next_random(void)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void check(Type type, const char *text, ParseStatus status, const char *written)
{
    Cell cell;
    char out[VALUE_TEXT_SIZE + 1];
    if (parse_value(type, string_of(text), &cell) != status)
        fail_msg("%s as %s: wrong status", text, TYPE_TEXT(type));
    if (!parse_gave_value(status))
        return;
    out[format_value(type, &cell, out)] = '\0';
    assert_string_equal(out, written);
}

static void integers_round_trip_and_refuse_junk(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        char text[32];
        int length = snprintf(text, sizeof text, "%" PRId64, (int64_t)next_random() >> (i % 64));
        check(type_of(TYPE_BIGINT), text, PARSE_OK, text);
        text[next_random() % (unsigned)length] = "/:x\xB0"[i % 4];
        check(type_of(TYPE_BIGINT), text, PARSE_MALFORMED, NULL);
    }
    check(type_of(TYPE_BIGINT), "-9223372036854775808", PARSE_OK, "-9223372036854775808");
    check(type_of(TYPE_BIGINT), "9223372036854775808", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_BIGINT), "18446744073709551617", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_TINYINT), " +0000000000000000000000127 ", PARSE_OK, "127");
    check(type_of(TYPE_TINYINT), "128", PARSE_OVERFLOW, NULL);
    static const char *const junk[] = {"", " ", "-", "1.", "1.0", "1e3", "1 2", "--1"};
    for (size_t i = 0; i < COUNT_OF(junk); i++)
        check(type_of(TYPE_INTEGER), junk[i], PARSE_MALFORMED, NULL);
}

static void decimals_round_half_away_and_check_precision(void **state)
{
    (void)state;
    check(type_decimal(5, 2), "-1.5", PARSE_OK, "-1.50");
    check(type_decimal(5, 2), ".005", PARSE_INEXACT, "0.01");
    check(type_decimal(5, 2), "-.0049", PARSE_INEXACT, "0.00");
    check(type_decimal(5, 2), "999.995", PARSE_OVERFLOW, NULL);
    check(type_decimal(5, 2), "1000", PARSE_OVERFLOW, NULL);
    check(type_decimal(5, 2), "12345E-2", PARSE_OK, "123.45");
    check(type_decimal(5, 2), "0e99999999999999999999", PARSE_OK, "0.00");
    check(type_decimal(5, 2), "1e-99999999999999999999", PARSE_INEXACT, "0.00");
    check(type_decimal(2, 2), "0.25", PARSE_OK, "0.25");
    check(type_decimal(5, 2), "1e", PARSE_MALFORMED, NULL);
    check(type_decimal(5, 2), ".", PARSE_MALFORMED, NULL);
    const char *longest = "-9999999999999999999999999999.9999999999",
               *smallest = "-0.00000000000000000000000000000000000001";
    check(type_decimal(38, 10), longest, PARSE_OK, longest);
    check(type_decimal(38, 38), smallest, PARSE_OK, smallest);
    unsigned precision, scale;
    assert_int_equal(measure_decimal(STRING("001.50"), &precision, &scale), PARSE_OK);
    assert_true(precision == 3 && scale == 2);
    assert_int_equal(measure_decimal(STRING("1E+3"), &precision, &scale), PARSE_OK);
    assert_true(precision == 4 && scale == 0);
    assert_int_equal(measure_decimal(STRING("1e38"), &precision, &scale), PARSE_OVERFLOW);
    assert_true(decimal_to_double(wide_of(-12345), 2) == -123.45);
    assert_true(decimal_to_double(wide_power_of_ten(37), 38) == 0.1);
}

static int significant_digits(const char *text)
{
    int count = 0, zeros = 0;
    for (; *text && *text != 'E'; text++) {
        if (*text >= '1' && *text <= '9') {
            count += zeros + 1;
            zeros = 0;
        } else if (*text == '0' && count) {
            zeros++;
        }
    }
    return count;
}

static void check_shortest(Type type, double value)
{
    char text[VALUE_TEXT_SIZE + 1], shorter[64];
    size_t length = format_value(type, &value, text);
    text[length] = '\0';
    assert_true(length <= type_display_size(type, 0));
    assert_true((type.id == TYPE_REAL ? strtof(text, NULL) : strtod(text, NULL)) == value);
    check(type, text, PARSE_OK, text);
    if (significant_digits(text) < 2)
        return;
    (void)snprintf(shorter, sizeof shorter, "%.*e", significant_digits(text) - 2, value);
    assert_true((type.id == TYPE_REAL ? strtof(shorter, NULL) : strtod(shorter, NULL)) != value);
}

static void floating_numbers_are_shortest_and_correctly_rounded(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        union {
            uint64_t bits;
            double real;
            float single;
        } random = {next_random()};
        if (isfinite(random.real))
            check_shortest(type_of(TYPE_DOUBLE), random.real);
        if (isfinite(random.single))
            check_shortest(type_of(TYPE_REAL), random.single);
        char text[64];
        double parsed;
        (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", next_random() >> (i % 64),
                       (int)(next_random() % 630) - 345);
        assert_int_equal(parse_double(string_of(text), &parsed), PARSE_OK);
        assert_true(parsed == strtod(text, NULL));
    }
    for (int exponent = -1074; exponent < 1024; exponent++)
        check_shortest(type_of(TYPE_DOUBLE), ldexp(1, exponent));
    check(type_of(TYPE_DOUBLE), "100", PARSE_OK, "100.0");
    check(type_of(TYPE_DOUBLE), "-0", PARSE_OK, "-0.0");
    check(type_of(TYPE_DOUBLE), "0.00000015", PARSE_OK, "1.5E-7");
    check(type_of(TYPE_DOUBLE), "1e23", PARSE_OK, "1.0E23");
    check(type_of(TYPE_DOUBLE), "9007199254740993", PARSE_OK, "9.007199254740992E15");
    check(type_of(TYPE_DOUBLE), "9007199254740993.000000000000000000001", PARSE_OK, "9.007199254740994E15");
    check(type_of(TYPE_DOUBLE), "-inf", PARSE_OK, "-Infinity");
    check(type_of(TYPE_DOUBLE), "1e309", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_REAL), "nan", PARSE_OK, "NaN");
    check(type_of(TYPE_REAL), "1e39", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_REAL), "16777217.0000000001", PARSE_OK, "16777218.0");
}

static void the_calendar_agrees_with_the_library(void **state)
{
    (void)state;
    for (int64_t date = DATE_MIN; date <= DATE_MAX; date += 13) {
        time_t seconds = date * 86400;
        struct tm expected;
        assert_non_null(gmtime_r(&seconds, &expected));
        CivilDate civil = date_to_civil(date);
        assert_true(civil.year == expected.tm_year + 1900 && civil.month == expected.tm_mon + 1 &&
                    civil.day == expected.tm_mday);
        assert_true(date_from_civil(civil) == date && date_iso_weekday(date) % 7 == expected.tm_wday);
    }
    int64_t moved;
    assert_true(date_add_months(date_from_civil((CivilDate){2024, 3, 31}), -1, &moved));
    assert_true(moved == date_from_civil((CivilDate){2024, 2, 29}));
    assert_false(date_add_months(DATE_MAX, 1, &moved));
}

static void dates_times_and_intervals(void **state)
{
    (void)state;
    check(type_of(TYPE_DATE), " 2024/2/29", PARSE_OK, "2024-02-29");
    check(type_of(TYPE_DATE), "2023-02-29", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_DATE), "2023-02-01 10:00", PARSE_MALFORMED, NULL);
    check(type_of(TYPE_TIME), "3:04", PARSE_OK, "03:04:00");
    check(type_of(TYPE_TIME), "24:00:00", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_TIMESTAMP), "0001-01-01T00:00:00.120", PARSE_OK, "0001-01-01 00:00:00.12");
    check(type_of(TYPE_TIMESTAMP), "9999-12-31 23:59:59.9999999", PARSE_INEXACT, "9999-12-31 23:59:59.999999");
    check(type_of(TYPE_TIMESTAMP), "2020-01-01 00:00Z", PARSE_MALFORMED, NULL);
    check(type_of(TYPE_INTERVAL_YEAR_MONTH), "-1-2", PARSE_OK, "-1-02");
    check(type_of(TYPE_INTERVAL_YEAR_MONTH), "1-12", PARSE_OVERFLOW, NULL);
    check(type_of(TYPE_INTERVAL_DAY_SECOND), "-0 2:03:04.5", PARSE_OK, "-0 02:03:04.5");
    check(type_of(TYPE_INTERVAL_DAY_SECOND), "999999999 00:00:00", PARSE_OVERFLOW, NULL);
    int64_t timestamp;
    ZoneOffset offset;
    assert_int_equal(parse_timestamp(STRING("1970-01-01 00:00:01-0530"), &timestamp, &offset), PARSE_OK);
    assert_true(timestamp == MICROS_PER_SECOND && offset.present && offset.seconds == -19800);
}

static void utf8_is_checked_and_converted(void **state)
{
    (void)state;
    String text = STRING("aé中😀");
    uint16_t units[16];
    char back[48];
    assert_true(utf8_is_valid(text) && utf8_length(text) == 4 && utf8_offset(text, 3) == 6);
    assert_int_equal(utf8_truncate(text, 9).length, 6);
    assert_int_equal(utf8_to_utf16(text, units), 5);
    assert_true(string_equal((String){back, utf16_to_utf8(units, 5, back)}, text));
    assert_true(utf16_to_utf8(units, 4, back) == SIZE_MAX);
    static const char *const bad[] = {"\x80",         "\xC0\x80",         "\xE0\x80\x80",
                                      "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE4\xB8"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(utf8_valid_length(string_of(bad[i])), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_round_trip_and_refuse_junk),
        cmocka_unit_test(decimals_round_half_away_and_check_precision),
        cmocka_unit_test(floating_numbers_are_shortest_and_correctly_rounded),
        cmocka_unit_test(the_calendar_agrees_with_the_library),
        cmocka_unit_test(dates_times_and_intervals),
        cmocka_unit_test(utf8_is_checked_and_converted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
