/* convert.h: ODBC's conversions from SQL values to C values. A Conversion is resolved once for a column. It has a
 * general converter, and often a shortcut: a few inline instructions that handle the values which simply fit. */
#pragma once
#include "driver/descriptor.h"
#include "driver/outcome.h"
#include "shared/digits.h"

/* Where a value goes. */
typedef struct Slot {
    char *data;
    SQLLEN capacity; /* for text and binary */
    SQLLEN length;   /* set to the bytes of the value, from `offset` on */
    size_t offset;   /* the bytes that earlier pieces took; advanced by this one */
    Bytes *staging;  /* holds re-encoded text from one piece to the next */
} Slot;

typedef struct Conversion Conversion;
/* `value` points to the source in its layout. */
typedef Outcome Converter(const Conversion *conversion, const void *value, Slot *slot);

// clang-format off
#define SHORTCUTS(X)       \
    X(SHORTCUT_NONE)       \
    X(SHORTCUT_COPY_64)    \
    X(SHORTCUT_INT32)      \
    X(SHORTCUT_DATE)       \
    X(SHORTCUT_TEXT)       \
    X(SHORTCUT_WIDE_TEXT)  \
    X(SHORTCUT_DIGITS)     \
    X(SHORTCUT_WIDE_DIGITS)
// clang-format on
#define SHORTCUT_ENUMERATOR(name) name,
typedef enum Shortcut {
    SHORTCUTS(SHORTCUT_ENUMERATOR)
} Shortcut;

struct Conversion {
    Shortcut shortcut;
    SQLSMALLINT asked_type; /* as the application gave it */
    CType target;
    Converter *convert;
    Type source;
    unsigned precision, scale, leading_precision; /* of a numeric or interval target */
};

/* `record` may be NULL. False if there is no such C type; a pair of types with no conversion fails value by value. */
bool conversion_resolve(Conversion *conversion, Type source, SQLSMALLINT c_type, const Record *record);

/* The converters, by target: convert_text.c, convert_number.c and convert_time.c. */
Converter convert_to_text, convert_to_binary, convert_to_guid;
Converter convert_to_integer, convert_to_bit, convert_to_floating, convert_to_numeric;
Converter convert_to_datetime, convert_to_interval;

/* A number's text, or the text itself. Booleans are 1 and 0. `room` has VALUE_TEXT_SIZE bytes. */
String value_as_text(Type type, const void *value, char *room);

/* Text as a date, a time or both, bare or in ODBC's escape. The type is TYPE_TIME or TYPE_TIMESTAMP. */
Outcome text_as_moment(String text, TypeId *type, int64_t *value);
/* Text as an interval with these fields, bare or as a literal. */
Outcome text_as_interval(String text, IntervalFields fields, int64_t *value);
/* An exact number as an interval of one field. */
Outcome number_as_interval(Type type, const void *number, IntervalField field, int64_t *value);
/* The date that ODBC gives a time that has none: today's, where the application runs. */
int64_t local_date(void);

/* Faster than memcpy for the short strings that most values are. */
static ALWAYS_INLINE void copy_short(char *target, const char *source, size_t length)
{
    if (length > 16) {
        memcpy(target, source, length);
    } else if (length >= 8) {
        memcpy(target, source, 8);
        memcpy(target + length - 8, source + length - 8, 8);
    } else if (length >= 4) {
        memcpy(target, source, 4);
        memcpy(target + length - 4, source + length - 4, 4);
    } else if (length) {
        target[0] = source[0];
        target[length / 2] = source[length / 2];
        target[length - 1] = source[length - 1];
    }
}

static ALWAYS_INLINE void widen_four(char *target, uint32_t characters)
{
    uint64_t units = (characters | (uint64_t)characters << 16) & UINT64_C(0x0000FFFF0000FFFF);
    units = (units | units << 8) & UINT64_C(0x00FF00FF00FF00FF);
    memcpy(target, &units, 8);
}

/* Terminates the text and returns its bytes. */
static ALWAYS_INLINE SQLLEN widen_ascii(char *target, const char *source, size_t length)
{
    for (size_t i = 0; length < 4 && i < length; i++)
        memcpy(target + 2 * i, &(uint16_t){(uint8_t)source[i]}, 2);
    for (size_t i = 0; length >= 4 && i < length; i += 4) {
        size_t start = MIN(i, length - 4);
        uint32_t characters;
        memcpy(&characters, source + start, 4);
        widen_four(target + 2 * start, characters);
    }
    memset(target + 2 * length, 0, 2);
    return (SQLLEN)(2 * length);
}

static ALWAYS_INLINE SQLLEN shortcut_text(String text, bool ascii, bool wide, char *data, SQLLEN capacity)
{
    if (wide)
        return ascii && (SQLLEN)text.length < capacity / 2 ? widen_ascii(data, text.data, text.length) : -1;
    if ((SQLLEN)text.length >= capacity || !(ascii || NARROW_IS_UTF8))
        return -1;
    copy_short(data, text.data, text.length);
    data[text.length] = '\0';
    return (SQLLEN)text.length;
}

static ALWAYS_INLINE SQLLEN shortcut_digits(int64_t value, bool wide, char *data, SQLLEN capacity)
{
    size_t unit = wide ? sizeof(SQLWCHAR) : 1;
    if ((uint64_t)value >= EIGHT_DIGITS || capacity < (SQLLEN)(9 * unit))
        return -1;
    ShortDigits digits = short_digits((uint32_t)value);
    if (wide) {
        widen_four(data, (uint32_t)digits.text);
        widen_four(data + 8, (uint32_t)(digits.text >> 32));
    } else {
        memcpy(data, &digits.text, 8);
    }
    memset(data + 8 * unit, 0, unit);
    return (SQLLEN)(digits.length * unit);
}

static ALWAYS_INLINE SQL_DATE_STRUCT date_struct(int64_t date)
{
    CivilDate civil = date_to_civil(date);
    return (SQL_DATE_STRUCT){(SQLSMALLINT)civil.year, (SQLUSMALLINT)civil.month, (SQLUSMALLINT)civil.day};
}

/* Stores a value that is not NULL and returns its length, or -1 if it needs the converter. */
static ALWAYS_INLINE SQLLEN convert_by_shortcut(Shortcut shortcut, const FrameColumn *column, size_t row, char *data,
                                                SQLLEN capacity)
{
    const int64_t *integers = column->values;
    switch (shortcut) {
    case SHORTCUT_COPY_64:
        memcpy(data, integers + row, 8);
        return 8;
    case SHORTCUT_INT32:
        if (UNLIKELY(integers[row] != (int32_t)integers[row]))
            return -1;
        memcpy(data, integers + row, 4);
        return 4;
    case SHORTCUT_DATE: {
        SQL_DATE_STRUCT date = date_struct(integers[row]);
        memcpy(data, &date, sizeof date);
        return sizeof date;
    }
    case SHORTCUT_TEXT:
        return shortcut_text(((const String *)column->values)[row], column->ascii, false, data, capacity);
    case SHORTCUT_WIDE_TEXT:
        return shortcut_text(((const String *)column->values)[row], column->ascii, true, data, capacity);
    case SHORTCUT_DIGITS:
        return shortcut_digits(integers[row], false, data, capacity);
    case SHORTCUT_WIDE_DIGITS:
        return shortcut_digits(integers[row], true, data, capacity);
    default:
        return -1;
    }
}

/* Stores a C value of fixed size. */
static inline Outcome slot_put(Slot *slot, const void *value, size_t size, Outcome outcome)
{
    if (!outcome_is_error(outcome)) {
        memcpy(slot->data, value, size);
        slot->length = (SQLLEN)size;
    }
    return outcome;
}
