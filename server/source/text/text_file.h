/* text_file.h: the reader of CSV and JSON Lines, and of whatever can be turned into them. text_layout.c finds out how
 * the file is laid out, text_pass.c runs over its records on all cores, and text_file.c makes values of them. */
#pragma once
#include "source/text/chunker.h"
#include "source/text/convert.h"
#include "source/xlsx/workbook.h"

typedef LIST(String) HeadingList;

enum {
    FIELD_IGNORED = -1,
    FIELD_MUST_BE_EMPTY = -2, /* under no heading */
    MAX_FIELDS = 16384
};

/* One column of the file. */
typedef struct FieldColumn {
    ptrdiff_t place; /* among the columns that the file is matched to, or one of the above */
    const char *name;
    Type type;
    Spelling spelling;
} FieldColumn;

typedef struct TextFile {
    SourceFile source;
    const Sheet *sheet; /* NULL unless the text is made from a workbook */
    bool is_json;
    CsvDialect dialect;
    TextCursor sample; /* the file's start, never split in place */

    uint64_t first_line;  /* of the rows */
    HeadingList headings; /* for JSON, the keys; empty if the file has no header */
    LIST(FieldColumn) columns;
    size_t least_width; /* the fields that a record must have */
    bool is_described;  /* its columns are those of a new table */
} TextFile;

MUST_USE SourceFile *text_file_open(Context *cx, const SourceFile *source, const Sheet *sheet);

/* The text from its start. */
MUST_USE Input *text_file_input(Context *cx, const TextFile *file);

/* Reads the sample, and sees whether it is JSON. */
MUST_USE bool text_layout_start(Context *cx, TextFile *file);

/* Settles the dialect, first_line and the headings, and makes the file's columns. With no table's columns to go by,
 * these are all FIELD_IGNORED. */
MUST_USE bool text_layout_find(Context *cx, TextFile *file, SourceColumnList table);

/* Fails, setting *line, to end the pass. */
typedef bool (*FieldVisitor)(Context *cx, void *argument, size_t lane, FieldTable *fields, uint64_t *line);

/* Visits the rows of the whole file, or of its first chunk. Of several failures, the one on the first line is kept. */
MUST_USE bool text_pass(Context *cx, const TextFile *file, bool is_whole, FieldVisitor visit, void *argument);

/* Lists the keys of a JSON file, or of its first chunk, in the order that they first appear. */
MUST_USE bool text_list_keys(Context *cx, TextFile *file, bool is_whole);
