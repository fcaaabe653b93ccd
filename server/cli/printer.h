/* printer.h: results on standard output, as aligned tables, CSV or JSON. Rows are printed as they come, except that a
 * table holds some back to measure its columns. */
#pragma once
#include "base/list.h"
#include "shared/frame_reader.h"

typedef enum OutputFormat {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON
} OutputFormat;

/* Start it zeroed. */
typedef struct Printer {
    OutputFormat format;
    bool has_raw_text;        /* CSV is not guarded against formulas */
    const FrameField *fields; /* NULL outside a result that has rows */
    size_t field_count;
    const char **keys; /* of JSON's objects, one for each field */
    uint64_t row_count;
    Bytes line, cell;

    Context held; /* the rest is a table's */
    TextList cells;
    size_t *widths;
    bool has_heading;
} Printer;

bool output_format_find(const char *name, OutputFormat *format);

/* Takes each frame of a reply in turn. */
MUST_USE bool printer_take(Context *cx, Printer *printer, const Frame *frame);

/* Prints what a failed result had sent, and frees the memory. The printer can be used again. */
void printer_end(Printer *printer);
