/* row_reader.h: decodes the selected rows of a part's blocks into one batch, for a scan's output or for a filter
 * that needs the evaluator. */
#pragma once
#include "storage/scan/scan_plan.h"

typedef struct RowReader {
    const size_t *places;     /* of its columns in the spec; NULL for the first so many */
    const bool *may_be_blank; /* for each of its columns; may be NULL */
    Batch batch;
    Vector *buffers;
    size_t capacity;
    Arena *strings;
    const PartPlan *plan;
} RowReader;

/* A stripe and what is left of it. */
typedef struct StripeRows {
    Stripe stripe;
    Selection *selections;
} StripeRows;

/* The reader may reset the arena at each batch. */
MUST_USE bool row_reader_init(Context *cx, RowReader *reader, const Scan *scan, const size_t *places, size_t count,
                              Arena *strings);

/* Starts an empty batch of the part. */
void row_reader_start(RowReader *reader, const PartPlan *plan);

/* Adds the rows of the stripe's blocks from *next on, as far as they fit, and moves *next past them. */
MUST_USE bool row_reader_add(Context *cx, RowReader *reader, const StripeRows *rows, size_t *next,
                             uint64_t *bytes_read);

/* Takes the nulls off columns that turned out to have none. */
const Batch *row_reader_finish(RowReader *reader);
