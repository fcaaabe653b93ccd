#include "source/text/convert.h"

#include <stdio.h>

#include "function/time/time_zone.h"
#include "shared/ascii.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include "source/text/spelling.h"

enum {
    WORD_DIGITS = 8
};

bool field_is_null(const Spelling *spelling, String field)
{
    if (spelling->null_text && string_equal(field, string_of(spelling->null_text)))
        return spelling->has_exact_text || !field_was_quoted(field);
    if (spelling->null_text && !spelling->has_exact_text)
        return false;
    return (field.length == 0 || (field.length == 2 && field.data[0] == '\\' && field.data[1] == 'N')) &&
           !field_was_quoted(field);
}

static Refusal refusal_of(ParseStatus status)
{
    if (parse_gave_value(status))
        return REFUSAL_NONE;
    return status == PARSE_OVERFLOW ? REFUSAL_OUT_OF_RANGE : REFUSAL_MALFORMED;
}

static Refusal parse_plainly(Type type, const Spelling *spelling, String text, Value *value)
{
    Cell cell = {0};
    ParseStatus status = parse_value(type, text, &cell);
    memcpy(value, &cell, sizeof cell);
    bool is_rounded = status == PARSE_INEXACT && type.id == TYPE_DECIMAL;
    return is_rounded && spelling->refuses_rounding ? REFUSAL_ROUNDED : refusal_of(status);
}

static Refusal read_number_with(Type type, const Spelling *spelling, char mark, String text, Value *value)
{
    PlainNumber number;
    if (!spelling_read_number(text, mark, &number))
        return type_is_floating(type) && !memchr(text.data, '.', text.length)
                   ? parse_plainly(type, spelling, text, value)
                   : REFUSAL_MALFORMED;
    String plain = {number.text, number.length};
    if (!type_is_integer(type))
        return parse_plainly(type, spelling, plain, value);
    Wide wide;
    Int128 whole;
    ParseStatus status = parse_decimal(plain, DECIMAL_MAX_PRECISION, 0, ROUND_TOWARD_ZERO, &wide);
    if (status != PARSE_OK)
        return status == PARSE_INEXACT ? REFUSAL_HAS_FRACTION : refusal_of(status);
    memcpy(&whole, &wide, sizeof whole);
    value->integer = (int64_t)whole;
    return whole < type_table[type.id].minimum || whole > type_table[type.id].maximum ? REFUSAL_OUT_OF_RANGE
                                                                                      : REFUSAL_NONE;
}

static Refusal read_number(Type type, const Spelling *spelling, String text, Value *value)
{
    bool has_comma = memchr(text.data, ',', text.length);
    if (spelling->decimal_mark || (!has_comma && spelling->prefers_point))
        return read_number_with(type, spelling, spelling->decimal_mark == ',' ? ',' : '.', text, value);
    Value other = {0};
    Refusal with_point = read_number_with(type, spelling, '.', text, value),
            with_comma = read_number_with(type, spelling, ',', text, &other);
    if (with_point == REFUSAL_MALFORMED || with_point == REFUSAL_HAS_FRACTION) {
        *value = other;
        return with_comma == REFUSAL_MALFORMED ? with_point : with_comma;
    }
    /* Where commas may well be decimal, 1,234 is not a thousand just because the column holds integers. */
    if (with_comma == REFUSAL_HAS_FRACTION && !spelling->prefers_point)
        return REFUSAL_AMBIGUOUS_NUMBER;
    bool has_two_meanings = with_comma == REFUSAL_NONE && (has_comma || memchr(text.data, '.', text.length));
    return has_two_meanings && !(type_is_integer(type) && spelling->prefers_point) ? REFUSAL_AMBIGUOUS_NUMBER
                                                                                   : with_point;
}

static Refusal read_spelled_time(DateOrder order, String text, SpelledTime *time)
{
    if (spelling_read_timestamp(text, order, time))
        return REFUSAL_NONE;
    if (order != DATE_ORDER_UNSETTLED)
        return REFUSAL_MALFORMED;
    Refusal refusal = REFUSAL_MALFORMED;
    for (order = DATE_ORDER_DMY; order <= DATE_ORDER_YMD; order++) {
        SpelledTime reading;
        if (!spelling_read_timestamp(text, order, &reading))
            continue;
        if (refusal == REFUSAL_NONE && reading.timestamp != time->timestamp)
            return REFUSAL_AMBIGUOUS_DATE;
        refusal = REFUSAL_NONE;
        *time = reading;
    }
    return refusal;
}

static Refusal read_datetime(const Context *cx, Type type, const Spelling *spelling, String text, Value *value)
{
    if (type.id == TYPE_TIME)
        return spelling_read_time(text, &value->integer) ? REFUSAL_NONE : REFUSAL_MALFORMED;
    SpelledTime time;
    Refusal refusal = read_spelled_time(spelling->date_order, text, &time);
    if (refusal)
        return refusal;
    if (time.offset.present)
        time.timestamp = time_zone_to_local(context_zone(cx), time.timestamp - time.offset.seconds * MICROS_PER_SECOND);
    if (time.timestamp < TIMESTAMP_MIN || time.timestamp > TIMESTAMP_MAX)
        return REFUSAL_OUT_OF_RANGE;
    value->integer = type.id == TYPE_DATE ? timestamp_date(time.timestamp) : time.timestamp;
    return type.id == TYPE_DATE && timestamp_time(time.timestamp) != 0 ? REFUSAL_HAS_TIME : REFUSAL_NONE;
}

/* Any spelling of any type that is not a string. */
static Refusal read_value(const Context *cx, Type type, const Spelling *spelling, String field, Value *value)
{
    String text = spelling_trim(field);
    *value = (Value){.is_null = spelling_is_missing(text) ||
                                (spelling->null_text && string_equal(text, string_of(spelling->null_text)))};
    if (value->is_null)
        return type.nullable ? REFUSAL_NONE : REFUSAL_NULL;
    if (type_is_numeric(type) && field_is_typed_number(spelling, field))
        return read_number_with(type, spelling, '.', text, value);
    if (type_is_numeric(type))
        return read_number(type, spelling, text, value);
    return type_is_datetime(type) ? read_datetime(cx, type, spelling, text, value)
                                  : parse_plainly(type, spelling, text, value);
}

/* The values of up to eight digits, a byte each, in a word that ends where they do. */
static ALWAYS_INLINE uint64_t load_digits(const char *end, size_t count)
{
    uint64_t word;
    memcpy(&word, end - WORD_DIGITS, sizeof word);
    return (word ^ 0x3030303030303030) & ~(UINT64_MAX >> (4 * count) >> (4 * count));
}

static ALWAYS_INLINE uint64_t non_digits(uint64_t word)
{
    return (word | (word + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
}

static ALWAYS_INLINE int64_t join_digits(uint64_t word)
{
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return (int64_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
}

/* No digits are 0. */
static ALWAYS_INLINE bool read_few_digits(const char *end, size_t count, int64_t *value)
{
    uint64_t word = load_digits(end, count);
    *value = join_digits(word);
    return !non_digits(word);
}

/* Whether every field is one to eight digits and at most `max`. With no branch in them, the loops become vector code.
 */
static ALWAYS_INLINE bool read_short_integers(const String *fields, size_t count, int64_t max, int64_t *restrict values)
{
    static const uint64_t kept[WORD_DIGITS] = {0xFFULL << 56,       0xFFFFULL << 48,  0xFFFFFFULL << 40,
                                               0xFFFFFFFFULL << 32, UINT64_MAX << 24, UINT64_MAX << 16,
                                               UINT64_MAX << 8,     UINT64_MAX};
    uint64_t *words = (uint64_t *)values, lengths = 0, flaws = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        size_t length = fields[row].length;
        lengths |= length - 1;
        words[row] = load_digits(fields[row].data + length, WORD_DIGITS) & kept[(length - 1) % WORD_DIGITS];
    }
    if (lengths >= WORD_DIGITS)
        return false;
    for (size_t row = 0; row < count; row++) {
        flaws |= non_digits(words[row]);
        values[row] = join_digits(words[row]);
        flaws |= (uint64_t)(max - values[row]) >> 63;
    }
    return !flaws;
}

static ALWAYS_INLINE bool read_digits(const char *end, size_t count, int64_t *value)
{
    if (LIKELY(count - 1 < WORD_DIGITS))
        return read_few_digits(end, count, value);
    int64_t high;
    if (count - 1 >= 2 * (size_t)WORD_DIGITS || !read_few_digits(end - WORD_DIGITS, count - WORD_DIGITS, &high) ||
        !read_few_digits(end, WORD_DIGITS, value))
        return false;
    *value += high * (int64_t)powers_of_ten[WORD_DIGITS];
    return true;
}

/* What a column's usual values need, which is far less than read_value does. */
typedef struct QuickReader {
    Type type;
    int64_t min, max;
    char mark; /* 0 if a fraction is not plain */
    bool may_round;
} QuickReader;

static ALWAYS_INLINE bool quick_integer(QuickReader reader, String text, int64_t *value)
{
    const char *end = text.data + text.length;
    if (LIKELY(read_digits(end, text.length, value)))
        return *value <= reader.max;
    if (text.length < 2 || text.data[0] != '-' || !read_digits(end, text.length - 1, value))
        return false;
    *value = -*value;
    return *value >= reader.min;
}

static ALWAYS_INLINE bool quick_decimal(QuickReader reader, String text, int64_t *value)
{
    size_t scale = reader.type.scale, is_negative = text.data[0] == '-';
    const char *end = text.data + text.length;
    if (scale <= WORD_DIGITS && text.length > scale + 1 + is_negative && end[-1 - (ptrdiff_t)scale] == reader.mark) {
        size_t whole_digits = text.length - scale - 1 - is_negative;
        int64_t whole, fraction;
        if (whole_digits + scale <= reader.type.precision && read_digits(end - scale - 1, whole_digits, &whole) &&
            read_few_digits(end, scale, &fraction)) {
            *value = (whole * (int64_t)powers_of_ten[scale] + fraction) * (is_negative ? -1 : 1);
            return reader.mark != 0;
        }
    }
    if (reader.mark != '.')
        return false;
    ParseStatus status = parse_narrow_decimal(text, reader.type.precision, reader.type.scale, value);
    return status == PARSE_OK || (status == PARSE_INEXACT && reader.may_round);
}

static ALWAYS_INLINE bool quick_double(QuickReader reader, String text, int64_t *value)
{
    double number;
    if (reader.mark != '.' ||
        !parse_gave_value((reader.type.id == TYPE_REAL ? parse_real : parse_double)(text, &number)))
        return false;
    memcpy(value, &number, sizeof number);
    return true;
}

static ALWAYS_INLINE bool quick_datetime(QuickReader reader, String text, int64_t *value)
{
    int64_t year, month, day;
    if (text.length < 10 || text.data[4] != '-' || text.data[7] != '-')
        return false;
    if (reader.type.id == TYPE_TIMESTAMP)
        return parse_gave_value(parse_timestamp(text, value, NULL));
    if (text.length > 10 || !read_few_digits(text.data + 4, 4, &year) || !read_few_digits(text.data + 7, 2, &month) ||
        !read_few_digits(text.data + 10, 2, &day))
        return false;
    CivilDate date = {(int32_t)year, (int32_t)month, (int32_t)day};
    *value = date_from_civil(date);
    return civil_date_is_valid(date);
}

/* Lists the rows that it could not read. */
static ALWAYS_INLINE size_t read_each(bool (*read)(QuickReader, String, int64_t *), QuickReader reader,
                                      const String *fields, size_t count, int64_t *values, uint32_t *left)
{
    size_t left_count = 0;
    for (size_t row = 0; row < count; row++) {
        int64_t value = 0;
        if (UNLIKELY(!read(reader, fields[row], &value)))
            left[left_count++] = (uint32_t)row;
        memcpy(&values[row], &value, sizeof value);
    }
    return left_count;
}

SIMD_CLONES static size_t read_quickly(Type type, const Spelling *spelling, const String *fields, size_t count,
                                       int64_t *values, uint32_t *left)
{
    QuickReader reader = {type, type_table[type.id].minimum, type_table[type.id].maximum, spelling->decimal_mark,
                          !spelling->refuses_rounding};
    if (!reader.mark && spelling->prefers_point)
        reader.mark = '.';
    /* A number or a date has a digit, NaN an a, and Infinity an f. */
    bool null_looks_plain = spelling->null_text && strpbrk(spelling->null_text, "0123456789aAfF");
    if (!null_looks_plain && physical_of(type) != PHYSICAL_INT128) {
        if (type_is_integer(type))
            return read_short_integers(fields, count, reader.max, values)
                       ? 0
                       : read_each(quick_integer, reader, fields, count, values, left);
        if (type.id == TYPE_DECIMAL)
            return read_each(quick_decimal, reader, fields, count, values, left);
        if (type_is_floating(type))
            return read_each(quick_double, reader, fields, count, values, left);
        if (type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP)
            return read_each(quick_datetime, reader, fields, count, values, left);
    }
    memcpy(left, all_rows, count * sizeof *left);
    return count;
}

/* Hexadecimal digits, perhaps after \x or 0x, become their bytes in place. */
static Refusal read_binary(String *field)
{
    size_t prefix =
        field->length >= 2 && field->data[1] == 'x' && (field->data[0] == '\\' || field->data[0] == '0') ? 2 : 0;
    String digits = {field->data + prefix, field->length - prefix};
    for (size_t i = 0; i < digits.length; i++) {
        if (!ascii_is_digit(digits.data[i]) && (ascii_upper(digits.data[i]) < 'A' || ascii_upper(digits.data[i]) > 'F'))
            return REFUSAL_MALFORMED;
    }
    if (digits.length % 2 != 0)
        return REFUSAL_MALFORMED;
    *field = (String){digits.data, digits.length / 2};
    return refusal_of(parse_hex(digits, (char *)digits.data));
}

static Refusal check_string(Type type, String *field)
{
    size_t limit = type.precision == LENGTH_UNBOUNDED ? VALUE_MAX_BYTES : type.precision;
    if (type.id == TYPE_VARBINARY)
        return field->length > 2 * limit + 2 * (field->data[1] == 'x') ? REFUSAL_TOO_LONG : read_binary(field);
    if (LIKELY(field->length <= limit))
        return REFUSAL_NONE;
    return field->length > VALUE_MAX_BYTES || utf8_length(*field) > limit ? REFUSAL_TOO_LONG : REFUSAL_NONE;
}

static bool convert_strings(Type type, Spelling spelling, String *fields, size_t count, uint8_t *nulls,
                            uint8_t *refusals)
{
    bool any_refused = false;
    size_t null_length = spelling.null_text ? strlen(spelling.null_text) : 2;
    for (size_t row = 0; row < count; row++) {
        size_t length = fields[row].length;
        bool is_null = UNLIKELY(length == 0 || length == null_length) && field_is_null(&spelling, fields[row]);
        Refusal refusal = is_null ? (type.nullable ? REFUSAL_NONE : REFUSAL_NULL) : check_string(type, &fields[row]);
        nulls[row] = is_null;
        if (UNLIKELY(refusal)) {
            refusals[row] = (uint8_t)refusal;
            any_refused = true;
        }
    }
    return any_refused;
}

bool convert_fields(const Context *cx, Type type, const Spelling *spelling, String *fields, size_t count, Vector *out,
                    uint8_t *refusals)
{
    if (out->physical == PHYSICAL_STRING) {
        out->strings = fields;
        return convert_strings(type, *spelling, fields, count, out->nulls, refusals);
    }
    uint32_t left[VECTOR_CAPACITY];
    size_t left_count = read_quickly(type, spelling, fields, count, out->integers, left);
    bool any_refused = false;
    memset(out->nulls, 0, count);
    for (size_t i = 0; i < left_count; i++) {
        Value value = NULL_VALUE;
        String field = fields[left[i]];
        Refusal refusal =
            field.length == 0 && type.nullable ? REFUSAL_NONE : read_value(cx, type, spelling, field, &value);
        vector_set(out, left[i], value);
        if (refusal) {
            refusals[left[i]] = (uint8_t)refusal;
            any_refused = true;
        }
    }
    return any_refused;
}

const char *refusal_sqlstate(Refusal refusal, Type type)
{
    if (refusal == REFUSAL_TOO_LONG)
        return SQLSTATE_STRING_TOO_LONG;
    if (refusal == REFUSAL_NULL)
        return SQLSTATE_CONSTRAINT_VIOLATION;
    if (refusal == REFUSAL_OUT_OF_RANGE || refusal == REFUSAL_HAS_TIME || refusal == REFUSAL_ROUNDED)
        return type_is_datetime(type) ? SQLSTATE_DATETIME_OVERFLOW : SQLSTATE_OUT_OF_RANGE;
    return type_is_datetime(type) ? SQLSTATE_BAD_DATETIME : SQLSTATE_BAD_CAST;
}

void refusal_reason(Refusal refusal, Type type, char *out, size_t size)
{
    static const char *const reasons[] = {
        [REFUSAL_MALFORMED] = "is not a valid %s",
        [REFUSAL_OUT_OF_RANGE] = "is out of range for %s",
        [REFUSAL_TOO_LONG] = "is too long for %s",
        [REFUSAL_NULL] = "is NULL, and the column is %s NOT NULL",
        [REFUSAL_HAS_FRACTION] = "has a fraction, which %s cannot hold",
        [REFUSAL_HAS_TIME] = "has a time of day, which %s cannot hold",
        [REFUSAL_ROUNDED] = "has more decimals than %s, which the first file chose. Name this file first, or make the "
                            "table with CREATE TABLE",
        [REFUSAL_AMBIGUOUS_NUMBER] = "is ambiguous as a %s: the mark could set off decimals or thousands. Settle it "
                                     "with the option DECIMAL_MARK '.' or ',' (--decimal-mark)",
        [REFUSAL_AMBIGUOUS_DATE] =
            "is ambiguous as a %s: nothing in the file shows whether the day, the month or the year is first. Settle "
            "it with the option DATE_ORDER 'dmy', 'mdy' or 'ymd' (--date-order)",
    };
    snprintf(out, size, reasons[refusal], TYPE_TEXT(type));
}
