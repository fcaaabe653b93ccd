/* convert.h: turns a column of fields into values of a SQL type. */
#pragma once
#include "source/file_options.h"
#include "source/text/fields.h"
#include "vector/vector.h"

/* How one column of a file is spelled. Where that is unsettled, a value is taken only if it has one meaning. */
typedef struct Spelling {
    char decimal_mark;  /* or 0 */
    bool prefers_point; /* 1.234 is then a fraction unless the file shows otherwise */
    DateOrder date_order;
    const char *null_text; /* as in FileOptions */
    bool has_exact_text;   /* JSON: only an absent value is NULL text */
    bool quotes_numbers;   /* a sheet: what is in quotes is a number */
    bool refuses_rounding; /* as in FileOptions */
} Spelling;

/* The file itself marks it as a number, so it has a decimal point however the file's text is spelled. */
static inline bool field_is_typed_number(const Spelling *spelling, String field)
{
    return field_was_quoted(field) ? spelling->quotes_numbers : spelling->has_exact_text;
}

enum {
    REASON_SIZE = 320
};

typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_MALFORMED,
    REFUSAL_OUT_OF_RANGE,
    REFUSAL_TOO_LONG,
    REFUSAL_NULL,
    REFUSAL_HAS_FRACTION,
    REFUSAL_HAS_TIME,
    REFUSAL_ROUNDED,
    REFUSAL_AMBIGUOUS_NUMBER,
    REFUSAL_AMBIGUOUS_DATE
} Refusal;

/* Whether the field is NULL in a column of text. */
bool field_is_null(const Spelling *spelling, String field);

/* Fills a flat vector, which has nulls; strings are left among the fields, and the vector pointed there. Gives the
 * reason for each field that has no value, and leaves the other refusals alone. Returns whether any was refused. */
bool convert_fields(const Context *cx, Type type, const Spelling *spelling, String *fields, size_t count, Vector *out,
                    uint8_t *refusals);

const char *refusal_sqlstate(Refusal refusal, Type type);
/* Follows the value in a message. */
void refusal_reason(Refusal refusal, Type type, char *out, size_t size);
