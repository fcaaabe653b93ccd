/* csv_text.h: how text is spelled in the CSV that is exported, so that it loads back exactly and no spreadsheet runs
 * it.
 *
 * Text that starts like a formula is *guarded*: it goes in quotes behind an apostrophe, and its own apostrophes are
 * doubled. The doubling tells a guard from other people's text in single quotes, such as '-', which is never changed.
 *
 *     =A1    "'=A1"          -it's    "'-it''s"          '=A1    "'''=A1"
 */
#pragma once
#include "base/compiler.h"
#include "shared/string_view.h"

#define CSV_GUARD '\''
#define CSV_NULL_MARK "\\N"

typedef struct CsvStyle {
    char delimiter;
    String null_text;
    bool is_raw; /* nothing is guarded */
} CsvStyle;

static inline size_t csv_field_capacity(String text)
{
    return 2 * text.length + 3;
}

/* Writes one field and returns its length. `is_text` is false for the spelling of a number, a date or the like. */
size_t csv_spell(const CsvStyle *style, String text, bool is_text, char *out);

/* Removes the guard, if it has one, from what was between a field's quotes. Returns the new length. */
size_t csv_unguard(char *text, size_t length);
