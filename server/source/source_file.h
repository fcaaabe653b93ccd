/* source_file.h: a file of rows in any format, read on all cores into a table's types. Open it, match it to the
 * columns, then read it. It lives in the context that opened it. Errors name the file, line, column and value. */
#pragma once
#include "base/list.h"
#include "source/file_options.h"
#include "vector/vector.h"

typedef struct SourceColumn {
    const char *name;
    Type type;
    bool has_default; /* a file may leave it out even if it is NOT NULL */
} SourceColumn;

typedef LIST(SourceColumn) SourceColumnList;
typedef LIST(uint32_t) SourcePlaceList;

typedef struct BadRow {
    const char *file;
    const char *unit; /* "line" or "row" */
    uint64_t line;
    const char *column; /* NULL if the fault is the whole row's */
    String value, reason;
} BadRow;

/* Both are called from several threads, each with its own context and lane. */
typedef struct SourceSink {
    /* `first_row` is above 0, and orders the rows as the file does. */
    bool (*accept)(Context *cx, void *argument, size_t lane, const Batch *batch, uint64_t first_row);
    /* If NULL, the first bad row fails the read. */
    bool (*refuse)(Context *cx, void *argument, size_t lane, const BadRow *row);
    void *argument;
} SourceSink;

/* Part of a regular file, which the caller closes. */
typedef struct FileSpan {
    int descriptor;
    uint64_t offset, size;
} FileSpan;

typedef struct SourceFile SourceFile;

typedef struct SourceReader {
    /* Names and types that hold every value of the file, for a new table. */
    bool (*describe)(Context *cx, SourceFile *file, SourceColumnList *columns);
    /* Finds which of the columns the file gives, by name if it has names and else in order. */
    bool (*match)(Context *cx, SourceFile *file, SourceColumnList columns, SourcePlaceList *given);
    /* The batches have the given columns, in that list's order. */
    bool (*read)(Context *cx, SourceFile *file, const SourceSink *sink);
} SourceReader;

struct SourceFile {
    const SourceReader *reader;
    const char *name; /* for messages */
    FileSpan span;
    FileOptions options;
    SourceColumnList folder_columns; /* given by its folders, so ignored if the file has them too */
    /* If set, a file that gives every column may have more, whose names are added here. */
    SourceColumnList *left_out;
};

MUST_USE SourceFile *source_file_open(Context *cx, FileSpan span, const char *name, const FileOptions *options);

/* The rest is for the readers. */

/* Reads exactly so many bytes. */
MUST_USE bool source_read_at(Context *cx, const SourceFile *file, uint64_t offset, void *out, size_t length);
bool source_starts_with(const SourceFile *file, String magic);

/* The place of the column that a file's heading names: exactly, or else ignoring case, blanks and punctuation.
 * -1 if there is not exactly one. */
ptrdiff_t source_find_column(SourceColumnList columns, String heading);

/* Whether the options or the folders let a heading that names no column be passed over. */
bool source_may_ignore(const SourceFile *file, String heading);

/* Passes over such a heading, or refuses it. `is_complete` says whether the file gives every column of the table. */
MUST_USE bool source_leave_out(Context *cx, const SourceFile *file, const char *name, bool is_complete);

/* Refuses a file that leaves out a column which cannot be NULL and has no default. */
MUST_USE bool source_check_given(Context *cx, const SourceFile *file, SourceColumnList columns, SourcePlaceList given);

/* Records the row as cx's error. */
bool source_fail(Context *cx, const char *sqlstate, const BadRow *row);
