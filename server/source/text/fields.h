/* fields.h: some records of a text file, split into fields that point into the file's text. */
#pragma once
#include "base/context.h"

typedef enum Flaw {
    FLAW_NONE,
    FLAW_EXTRA_FIELD,
    FLAW_STRAY_QUOTE,
    FLAW_OPEN_QUOTE,
    FLAW_BAD_JSON,
    FLAW_UNKNOWN_KEY,
    FLAW_REPEATED_KEY,
    FLAW_TOTALS
} Flaw;

typedef struct Record {
    uint64_t line;
    uint32_t width; /* the fields that it has; those that it lacks are empty */
    Flaw flaw;
    String flawed_text;
} Record;

typedef struct FieldTable {
    String *fields; /* column after column, `capacity` apart */
    Record *records;
    size_t column_count, capacity, count;
} FieldTable;

/* What is left of a run of whole lines. Splitting removes quotes and escapes in place. The text has
 * TEXT_FRONT_SLACK readable bytes before it and ARENA_READ_SLACK after, and ends with a line's end. */
typedef struct TextCursor {
    char *next, *end;
    uint64_t line;
    bool ends_file;
    bool is_irregular; /* the quick way to split it has failed */
} TextCursor;

enum {
    TEXT_FRONT_SLACK = 16
};

/* The byte before a field says whether it was in quotes, which tells an empty string from NULL. */
#define FIELD_QUOTED '"'

static inline bool field_was_quoted(String field)
{
    return field.data[-1] == FIELD_QUOTED;
}

static inline String field_absent(void)
{
    static const char blank[TEXT_FRONT_SLACK + ARENA_READ_SLACK];
    return (String){blank + TEXT_FRONT_SLACK, 0};
}

static inline String *field_column(const FieldTable *table, size_t column)
{
    return table->fields + column * table->capacity;
}

MUST_USE static inline bool field_table_init(Context *cx, FieldTable *table, size_t column_count, size_t capacity)
{
    *table = (FieldTable){scratch_array(cx, &cx->arena, String, column_count * capacity),
                          scratch_array(cx, &cx->arena, Record, capacity), column_count, capacity};
    return !failed(cx);
}
