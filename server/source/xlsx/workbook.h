/* workbook.h: an Excel workbook (.xlsx), whose sheets are read as delimited text. A line is a row of the sheet, and
 * numbers, dates and booleans are spelled as SQL spells them. It lives in the context that opened it. */
#pragma once
#include <expat.h>
#include <zip.h>

#include "source/input.h"

/* Quotes mark the cells that hold numbers. Text has them only if it holds one of these, or would be taken for NULL. */
enum {
    SHEET_CELL_END = 0x1F,
    SHEET_ROW_END = 0x1E,
    SHEET_QUOTE = 0x1D
};

/* A date is a serial number of days, which counts the 29 February that Excel believes 1900 had. */
enum {
    SERIAL_OF_1970 = 25569,
    FIRST_TRUE_SERIAL = 61,
    MILLIS_PER_DAY = 86400000
};

/* What a cell's format says of its value. */
typedef struct CellStyle {
    bool has_date, has_time, is_text;
    bool is_elapsed;      /* for a format such as [h]:mm, whose hours go past 24 */
    uint8_t least_digits; /* for a format such as 00000 */
} CellStyle;

typedef struct Workbook Workbook;

typedef struct Sheet {
    const Workbook *workbook;
    const char *name, *path;
    bool is_hidden;
} Sheet;

struct Workbook {
    zip_t *archive;
    LIST(Sheet) sheets;
    LIST(String) strings;
    LIST(CellStyle) styles;
    bool starts_in_1904;
};

MUST_USE const Workbook *workbook_open(Context *cx, const SourceFile *file);

MUST_USE Input *sheet_open_text(Context *cx, const SourceFile *file, const Sheet *sheet);
