/* csv.h: splits delimited text. A quote is special only at the start of a field, so that 5" disk needs none. */
#pragma once
#include "source/text/fields.h"

enum {
    CSV_NO_CHARACTER = 256
};

typedef struct CsvDialect {
    char delimiter;
    char newline;             /* a carriage return before a line feed is dropped too */
    int quote, escape;        /* as unsigned bytes, or CSV_NO_CHARACTER */
    bool skips_spaces;        /* before each field */
    bool has_guards;          /* as in csv_text.h */
    bool quotes_only_at_need; /* so "","" is a row of empty texts, and not padding */
} CsvDialect;

/* The length of the whole records at the start of the text, which starts with one. */
size_t csv_whole_records(const CsvDialect *dialect, String text);

/* Without the blanks, delimiters and line ends that it ends in. */
String csv_trim_end(const CsvDialect *dialect, String text);

/* Fills the table with the next records that are not blank. */
void csv_split(const CsvDialect *dialect, TextCursor *cursor, FieldTable *table);

size_t count_byte(String text, char byte);
