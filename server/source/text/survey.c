#include "source/text/survey.h"

#include <arpa/inet.h>

#include "shared/ascii.h"
#include "shared/number_text.h"
#include "source/text/margin_rows.h"
#include "source/text/spelling.h"

enum {
    LONGEST_NON_TEXT = 64,
    MAX_INFERRED_SCALE = 9, /* more digits than this were printed from a double, if one could have given them */
    DOUBLE_DIGITS = 17,
    SPARE_DIGITS = 2
};

/* Zeros at either end do not count. */
static bool passes_double(String text)
{
    size_t count = 0, through_last = 0;
    for (size_t i = 0; text.length > DOUBLE_DIGITS && i < text.length; i++) {
        bool is_significant = text.data[i] >= '1' && text.data[i] <= '9';
        count += is_significant || (count > 0 && text.data[i] == '0');
        through_last = is_significant ? count : through_last;
    }
    return through_last > DOUBLE_DIGITS;
}

static bool is_address(String text)
{
    char terminated[INET_ADDRSTRLEN] = "";
    if (text.length >= sizeof terminated)
        return false;
    memcpy(terminated, text.data, text.length);
    return inet_pton(AF_INET, terminated, &(struct in_addr){0}) == 1;
}

static void add_reading(NumberSurvey *survey, const PlainNumber *number, bool is_only)
{
    survey->valid++;
    survey->only_valid += is_only;
    survey->whole_digits = MAX(survey->whole_digits, number->whole_digits);
    survey->fraction_digits = MAX(survey->fraction_digits, number->fraction_digits);
    survey->currencies |= number->currency;
    survey->needs_double |= number->has_exponent;
}

/* A column of integers rules out a fraction only with the less likely mark. With the likelier, it is an error. */
static bool add_number(Survey *survey, Type type, const Spelling *spelling, String text)
{
    PlainNumber point, comma;
    bool doubts_point = type_is_integer(type) && !spelling->prefers_point;
    bool doubts_comma = type_is_integer(type) && spelling->prefers_point;
    bool has_mark = memchr(text.data, '.', text.length) || memchr(text.data, ',', text.length);
    bool with_point = spelling_read_number(text, '.', &point) && !(doubts_point && point.has_fraction);
    bool with_comma =
        has_mark ? spelling_read_number(text, ',', &comma) && !(doubts_comma && comma.has_fraction) : with_point;
    if (with_point)
        add_reading(&survey->point, &point, !with_comma);
    if (with_comma)
        add_reading(&survey->comma, has_mark ? &comma : &point, !with_point);
    survey->addresses += type.id == TYPE_NULL && with_comma && !with_point && is_address(text);
    survey->two_way_numbers += has_mark && with_point && with_comma;
    survey->has_codes |= with_point ? point.looks_like_code : with_comma && comma.looks_like_code;
    double special;
    if (!with_point && !with_comma && !has_mark && parse_double(text, &special) == PARSE_OK) {
        add_reading(&survey->point, &(PlainNumber){.has_exponent = true}, false);
        add_reading(&survey->comma, &(PlainNumber){.has_exponent = true}, false);
    }
    return with_point || with_comma;
}

static void add_date(Survey *survey, String text)
{
    SpelledTime time = {0};
    bool is_date = spelling_read_timestamp(text, DATE_ORDER_UNSETTLED, &time);
    bool needs_order = !is_date;
    for (DateOrder order = DATE_ORDER_DMY; needs_order && order <= DATE_ORDER_YMD; order++) {
        SpelledTime reading;
        if (spelling_read_timestamp(text, order, &reading)) {
            survey->valid_in_order[order]++;
            is_date = true;
            time = reading;
        }
    }
    survey->dates += is_date;
    survey->dates_needing_order += is_date && needs_order;
    survey->has_time_of_day |= is_date && time.has_time;
}

static void add_value(Survey *survey, Type type, const Spelling *spelling, String text)
{
    int64_t time;
    survey->values++;
    if (text.length > LONGEST_NON_TEXT || (!type_is_datetime(type) && add_number(survey, type, spelling, text)) ||
        type_is_numeric(type))
        return;
    add_date(survey, text);
    survey->times += spelling_read_time(text, &time);
    survey->booleans +=
        ascii_equal_ignoring_case(text, STRING("true")) || ascii_equal_ignoring_case(text, STRING("false"));
}

static void add_plain_number(Survey *survey, const PlainNumber *number)
{
    survey->values++;
    survey->has_codes |= number->looks_like_code;
    add_reading(&survey->point, number, false);
    add_reading(&survey->comma, number, false);
}

/* Further values cannot change this. */
static bool fits_no_other_type(const Survey *survey)
{
    return survey->values >
           MAX(MAX(survey->point.valid, survey->comma.valid), MAX(survey->dates, MAX(survey->times, survey->booleans)));
}

bool survey_shows_text(const Survey *survey)
{
    return fits_no_other_type(survey) || (survey->values > 0 && survey->addresses == survey->values);
}

/* Most values of most files, which need none of the tests above: digits, and perhaps a point that groups none. */
static bool add_plain_digits(Survey *survey, String text)
{
    size_t whole = 0, end;
    while (whole < text.length && ascii_is_digit(text.data[whole]))
        whole++;
    for (end = whole + 1; end < text.length && ascii_is_digit(text.data[end]);)
        end++;
    bool has_point = whole < text.length;
    if (whole == 0 || (has_point && (text.data[whole] != '.' || end < text.length || end - whole == 4)))
        return false;
    PlainNumber number;
    number.whole_digits = whole;
    number.fraction_digits = has_point ? end - whole - 1 : 0;
    number.has_exponent = false;
    number.currency = 0;
    survey->values++;
    survey->has_codes |= whole > 1 && text.data[0] == '0';
    add_reading(&survey->point, &number, has_point);
    if (!has_point)
        add_reading(&survey->comma, &number, false);
    return true;
}

static void add_field(Survey *survey, Type type, const Spelling *spelling, String field)
{
    PlainNumber number;
    if (field_is_null(spelling, field))
        return;
    survey->passes_double |= passes_double(field);
    /* In a sheet, the points of numbers say nothing of how the text beside them is spelled. */
    bool is_typed = field_is_typed_number(spelling, field);
    if (!type_is_datetime(type) && !(is_typed && spelling->quotes_numbers) && add_plain_digits(survey, field))
        return;
    if (is_typed && spelling_read_number(field, '.', &number)) {
        add_plain_number(survey, &number);
        return;
    }
    String text = spelling_trim(field);
    /* A subtotal must not turn a column of numbers into text: it would then load, and double every sum. */
    if (!spelling_is_missing(text) && !labels_total(text))
        add_value(survey, type, spelling, text);
}

void survey_add(Survey *survey, Type type, const Spelling *spelling, const String *fields, size_t count)
{
    if (type.id != TYPE_NULL && !type_is_numeric(type) && !type_is_datetime(type))
        return;
    for (size_t row = 0; row < count && !(type.id == TYPE_NULL && fits_no_other_type(survey)); row++)
        add_field(survey, type, spelling, fields[row]);
}

static void merge_numbers(NumberSurvey *into, const NumberSurvey *from)
{
    into->valid += from->valid;
    into->only_valid += from->only_valid;
    into->whole_digits = MAX(into->whole_digits, from->whole_digits);
    into->fraction_digits = MAX(into->fraction_digits, from->fraction_digits);
    into->currencies |= from->currencies;
    into->needs_double |= from->needs_double;
}

void survey_merge(Survey *into, const Survey *from)
{
    into->values += from->values;
    merge_numbers(&into->point, &from->point);
    merge_numbers(&into->comma, &from->comma);
    into->two_way_numbers += from->two_way_numbers;
    into->addresses += from->addresses;
    into->dates += from->dates;
    into->times += from->times;
    into->booleans += from->booleans;
    into->dates_needing_order += from->dates_needing_order;
    for (size_t order = 0; order < COUNT_OF(into->valid_in_order); order++)
        into->valid_in_order[order] += from->valid_in_order[order];
    into->passes_double |= from->passes_double;
    into->has_codes |= from->has_codes;
    into->has_time_of_day |= from->has_time_of_day;
}

/* Where a column's values disagree, the greater number win, and the others are errors. */
static char mark_shown(const Survey *column, const Survey *file)
{
    if (column->point.only_valid > 0 || column->comma.only_valid > 0)
        return column->comma.only_valid > column->point.only_valid ? ',' : '.';
    if ((file->point.only_valid > 0) == (file->comma.only_valid > 0))
        return 0;
    return file->point.only_valid > 0 ? '.' : ',';
}

/* The one order in which the most dates are valid. */
static DateOrder order_shown(const Survey *survey)
{
    DateOrder best = DATE_ORDER_UNSETTLED;
    uint64_t most = 0;
    for (DateOrder order = DATE_ORDER_DMY; order <= DATE_ORDER_YMD; order++) {
        if (survey->valid_in_order[order] >= most)
            best = survey->valid_in_order[order] > most ? order : DATE_ORDER_UNSETTLED;
        most = MAX(most, survey->valid_in_order[order]);
    }
    return best;
}

bool survey_settle(const Survey *column, const Survey *file, Spelling *spelling)
{
    if (!spelling->decimal_mark)
        spelling->decimal_mark = mark_shown(column, file);
    if (!spelling->date_order && column->dates_needing_order > 0) {
        DateOrder of_file = order_shown(file);
        spelling->date_order = order_shown(column);
        if (!spelling->date_order && of_file && file->valid_in_order[of_file] == file->dates_needing_order)
            spelling->date_order = of_file;
    }
    return (spelling->decimal_mark || column->two_way_numbers == 0) &&
           (spelling->date_order || column->dates_needing_order == 0);
}

static Type number_type(const Survey *survey, const NumberSurvey *numbers)
{
    size_t digits = numbers->whole_digits + numbers->fraction_digits;
    bool needs_decimal = survey->passes_double && digits <= DECIMAL_MAX_PRECISION;
    if (numbers->needs_double || (numbers->fraction_digits > MAX_INFERRED_SCALE && !needs_decimal))
        return type_of(TYPE_DOUBLE);
    if (digits > DECIMAL_MAX_PRECISION)
        return type_of(TYPE_VARCHAR);
    if (numbers->fraction_digits == 0 && digits <= DECIMAL_MAX_NARROW_PRECISION)
        return type_of(TYPE_BIGINT);
    bool is_narrow = digits + SPARE_DIGITS <= DECIMAL_MAX_NARROW_PRECISION;
    return type_decimal(is_narrow ? DECIMAL_MAX_NARROW_PRECISION : DECIMAL_MAX_PRECISION,
                        (unsigned)numbers->fraction_digits);
}

Type survey_type(const Survey *survey, const Spelling *spelling)
{
    const NumberSurvey *numbers = spelling->decimal_mark == ',' ? &survey->comma : &survey->point;
    if (survey->values == 0 || survey_shows_text(survey))
        return type_of(TYPE_VARCHAR);
    if (numbers->valid == survey->values && !survey->has_codes && __builtin_popcount(numbers->currencies) <= 1)
        return number_type(survey, numbers);
    if (survey->dates == survey->values)
        return type_of(survey->has_time_of_day ? TYPE_TIMESTAMP : TYPE_DATE);
    if (survey->times == survey->values)
        return type_of(TYPE_TIME);
    return type_of(survey->booleans == survey->values ? TYPE_BOOLEAN : TYPE_VARCHAR);
}
