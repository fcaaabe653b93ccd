/* time_pattern.h: patterns for writing and reading times, in three styles that are told apart by their look:
 * Java's yyyy-MM-dd HH:mm:ss, SQL's YYYY-MM-DD HH24:MI:SS, and strftime's %Y-%m-%d %H:%M:%S. */
#pragma once
#include "base/context.h"

typedef enum PatternField {
    FIELD_LITERAL,
    FIELD_YEAR,
    FIELD_SHORT_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_HOUR_OF_12,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_FRACTION,
    FIELD_QUARTER, /* these three are written, but say nothing when read */
    FIELD_ISO_WEEK,
    FIELD_DAY_OF_WEEK,
    FIELD_DAY_OF_YEAR,
    FIELD_MONTH_NAME, /* these three are words */
    FIELD_DAY_NAME,
    FIELD_HALF_DAY,
    FIELD_COUNT
} PatternField;

typedef struct PatternItem {
    PatternField field;
    uint8_t width; /* the least digits of a number; the letters of a shortened name */
    bool is_upper;
    String literal;
} PatternItem;

typedef struct TimePattern {
    PatternItem *items;
    size_t count;
} TimePattern;

/* The items lie in the arena and point into the text. */
MUST_USE bool time_pattern_compile(Context *cx, Arena *arena, String text, TimePattern *pattern);
