/* scanner.h: reads the parts of a table or an index. It prunes parts and blocks, seeks by the sort key, filters packed
 * columns without widening them, and decodes the other columns for the surviving rows only. */
#pragma once
#include "expr/expr.h"
#include "storage/part_ref.h"
#include "vector/cutoff.h"
#include "vector/key_filter.h"
#include "vector/vector.h"

typedef struct ScanColumn {
    ColumnId id; /* as the filters and the plan name it */
    StoredColumnId stored;
    Type type;
    Value missing; /* its value in parts written before the column was added */
} ScanColumn;

typedef struct ScanSpec {
    PartList parts; /* the caller keeps them alive */
    const ScanColumn *columns;
    size_t column_count;
    size_t output_count; /* the first so many columns are returned; the rest are only for the filters */
    /* All are applied in full. One that can fail sees only rows that are not deleted and that pass every earlier
     * filter and every filter that cannot fail. */
    ExprList filters;
    bool no_skip_scan;
    /* The declared sort key, for scan_describe_access while there are no parts. May be left out. */
    const StoredColumnId *key;
    size_t key_count;
} ScanSpec;

typedef struct ScanCounters {
    uint64_t parts_read, parts_pruned, blocks_read, blocks_pruned;
    uint64_t rows_scanned, rows_returned, bytes_scanned;
} ScanCounters;

/* What the threads of one scan share. */
typedef struct Scan Scan;
/* One thread's cursor. It lives in the context that made it, and reports errors to it. */
typedef struct Scanner Scanner;

MUST_USE Scan *scan_new(Context *cx, const ScanSpec *spec);

/* Before scan_start: also drops rows whose PHYSICAL_INT64 column, by its place in the spec, is not in the set. */
MUST_USE bool scan_add_key_filter(Context *cx, Scan *scan, size_t column, const KeyFilter *filter);

/* Before scan_start: the scan may also drop rows that the cutoff does not admit, and read the likeliest rows first. */
void scan_set_cutoff(Scan *scan, size_t column, Cutoff *cutoff);

/* Prunes, and says about how many rows are left to look at. */
MUST_USE bool scan_start(Context *cx, Scan *scan, size_t *rows);

MUST_USE Scanner *scanner_new(Context *cx, Scan *scan);

/* The next surviving rows, taken a morsel at a time from what no other scanner has taken; a count of 0 is the end.
 * A lone scanner with no cutoff returns rows in stored order. Batches are filled across blocks when few rows survive.
 * Text comes as dictionary vectors where the part has a dictionary. The batch lasts until the next call. Checks
 * cancellation. */
MUST_USE bool scanner_next(Scanner *scanner, Batch *batch);

/* How a scan of the spec finds its rows, for EXPLAIN: POINT LOOKUP, RANGE SCAN, SKIP SCAN ON n KEYS or FULL SCAN. */
MUST_USE const char *scan_describe_access(Context *cx, const ScanSpec *spec);

/* The totals so far, over all scanners. */
ScanCounters scan_counters(const Scan *scan);
