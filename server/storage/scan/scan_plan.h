/* scan_plan.h: what scan_start works out and the scanners share. Read-only from then on, but for the atomics. */
#pragma once
#include "storage/scan/image_test.h"
#include "storage/scan/scanner.h"

enum {
    STRIPE_BLOCKS = 16,
    STRIPE_BLOCKS_UNDER_CUTOFF = 4 /* a cutoff takes effect from one stripe to the next */
};

/* A morsel: neighbouring blocks, which are filtered together a column at a time. */
typedef struct Stripe {
    uint32_t first_block, block_count;
} Stripe;

/* One conjunct of the spec's filters. */
typedef struct ScanFilter {
    const Expr *condition;
    ColumnIdList ids;   /* the columns that it reads, */
    size_t *places;     /* and their places in the spec */
    bool *may_be_blank; /* for each of them */
    bool has_ranges, reads_only_length;
    RangeSet ranges; /* worked out once, if its column is PHYSICAL_INT64 */
} ScanFilter;

typedef struct ScanKeyFilter {
    size_t place;
    const KeyFilter *keys;
    ImageRange bounds;
} ScanKeyFilter;

typedef struct ScanTest {
    ImageTest test;
    size_t number; /* the same in every part, and below the scan's test_numbers */
} ScanTest;

typedef LIST(ScanTest) ScanTestList;

typedef struct PartPlan {
    PartRef ref;
    PartColumn **columns; /* by their places in the spec; not yet loaded */
    ScanTestList tests;
    LIST(Stripe) stripes;
    size_t rows; /* in the stripes */
    atomic_size_t next_stripe;
} PartPlan;

typedef struct SharedCounters {
    _Atomic uint64_t blocks_read, blocks_pruned, rows_scanned, rows_returned, bytes_scanned;
} SharedCounters;

struct Scan {
    ScanSpec spec;
    LIST(ScanFilter) filters; /* those that cannot fail come first */
    LIST(ScanKeyFilter) key_filters;
    bool *may_be_blank; /* for each output column */
    Cutoff *cutoff;     /* may be NULL */
    size_t cutoff_place;
    PartPlan *plans; /* of the parts that are not pruned */
    size_t plan_count;
    size_t largest_stripe, largest_batch;
    atomic_size_t next_plan;
    SharedCounters counters;
};

/* Tests are numbered by their column if they are ranges, then by their key filter, then by their filter. The cutoff's
 * has the number after these. */
static inline size_t scan_test_numbers(const Scan *scan)
{
    return scan->spec.column_count + scan->key_filters.count + scan->filters.count;
}

/* Whether the plan's tests stand for the filter. */
static inline bool scan_filter_is_planned(const ScanFilter *filter, const PartPlan *plan)
{
    return filter->reads_only_length ||
           (filter->has_ranges && plan->columns[filter->places[0]]->header.form != FORM_BYTES);
}
