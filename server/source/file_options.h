/* file_options.h: how a file is to be read or written. A zeroed field means: see what the file itself shows. */
#pragma once
#include "base/compiler.h"

typedef enum FileFormat {
    FORMAT_UNSETTLED,
    FORMAT_CSV,
    FORMAT_JSON_LINES,
    FORMAT_XLSX,
    FORMAT_PARQUET
} FileFormat;

typedef enum HeaderChoice {
    HEADER_UNSETTLED,
    HEADER_PRESENT,
    HEADER_ABSENT
} HeaderChoice;

/* Of a date such as 03/04/2024. One that starts with a four-digit year, or names its month, needs none. */
typedef enum DateOrder {
    DATE_ORDER_UNSETTLED,
    DATE_ORDER_DMY,
    DATE_ORDER_MDY,
    DATE_ORDER_YMD
} DateOrder;

/* What to do with a last row that is labelled as totals. */
typedef enum TotalsChoice {
    TOTALS_UNSETTLED,
    TOTALS_SKIP,
    TOTALS_LOAD
} TotalsChoice;

typedef struct FileOptions {
    FileFormat format;
    HeaderChoice header;
    DateOrder date_order;
    TotalsChoice totals;
    char delimiter, decimal_mark;
    char quote;  /* 0 for the double quote */
    char escape; /* within quotes, makes the next character plain; 0 if quotes are only doubled */
    bool has_no_quotes;
    bool has_raw_text;     /* CSV has no guards against formulas: see csv_text.h */
    bool ignore_extra;     /* columns that the table lacks are left out, not refused */
    bool refuses_rounding; /* another file chose the columns' scales, and not the user */
    uint64_t skipped_lines;
    const char *encoding;  /* NULL for UTF-8 */
    const char *null_text; /* NULL for an empty field or \N */
    const char *sheet;     /* a name, or a number from 1 */
} FileOptions;
