#include "storage/scan/sieve.h"

struct Scanner {
    Context *cx;
    Scan *scan;
    Sieve *sieve;
    PartPlan *plan; /* NULL before the first part and after the last */
    size_t helped;  /* the plans before this one have no stripes left */
    StripeRows rows;
    size_t next_block; /* in the stripe */
    RowReader output;
    Arena strings;
    ScanCounters counters; /* not yet added to the scan's */
};

static void free_strings(void *arena)
{
    arena_free(arena);
}

Scanner *scanner_new(Context *cx, Scan *scan)
{
    Scanner *scanner = arena_new(cx, Scanner);
    if (!scanner)
        return NULL;
    *scanner = (Scanner){.cx = cx,
                         .scan = scan,
                         .sieve = sieve_new(cx, scan),
                         .rows.selections = scratch_array(cx, &cx->arena, Selection, scan->largest_stripe),
                         .strings = {.budget = cx->arena.budget}};
    bool is_ready = !failed(cx) && context_defer(cx, free_strings, &scanner->strings) &&
                    row_reader_init(cx, &scanner->output, scan, NULL, scan->spec.output_count, &scanner->strings);
    scanner->output.may_be_blank = scan->may_be_blank;
    return is_ready ? scanner : NULL;
}

static bool take_stripe(Scanner *scanner, PartPlan *plan)
{
    size_t stripe = atomic_fetch_add_explicit(&plan->next_stripe, 1, memory_order_relaxed);
    if (stripe >= plan->stripes.count)
        return false;
    scanner->rows.stripe = plan->stripes.items[stripe];
    scanner->next_block = 0;
    return true;
}

/* Each scanner keeps to a part of its own while there are any, so that work cached for a dictionary is done once.
 * Then it helps with the others'. */
static PartPlan *take_part(Scanner *scanner)
{
    Scan *scan = scanner->scan;
    for (size_t next; (next = atomic_fetch_add(&scan->next_plan, 1)) < scan->plan_count;) {
        if (take_stripe(scanner, &scan->plans[next]))
            return &scan->plans[next];
    }
    for (; scanner->helped < scan->plan_count; scanner->helped++) {
        if (take_stripe(scanner, &scan->plans[scanner->helped]))
            return &scan->plans[scanner->helped];
    }
    return NULL;
}

static bool enter_part(Scanner *scanner)
{
    const PartPlan *plan = scanner->plan;
    for (size_t i = 0; i < scanner->scan->spec.column_count; i++) {
        if (!part_load_column(scanner->cx, plan->ref.part, plan->columns[i]))
            return false;
    }
    row_reader_start(&scanner->output, plan);
    return sieve_enter(scanner->sieve, plan);
}

static void publish_counters(Scanner *scanner)
{
    SharedCounters *shared = &scanner->scan->counters;
    ScanCounters *own = &scanner->counters;
    shared->blocks_read += own->blocks_read;
    shared->blocks_pruned += own->blocks_pruned;
    shared->rows_scanned += own->rows_scanned;
    shared->rows_returned += own->rows_returned;
    shared->bytes_scanned += own->bytes_scanned;
    *own = (ScanCounters){0};
}

/* Moves to a filtered stripe, unless the batch should leave first or the scan is over. A batch stays within a part. */
static bool advance(Scanner *scanner)
{
    size_t filled = scanner->output.batch.count;
    if (filled > (scanner->scan->cutoff ? 0 : VECTOR_CAPACITY / 2))
        return false;
    if (!scanner->plan || !take_stripe(scanner, scanner->plan)) {
        if (filled > 0)
            return false;
        scanner->plan = take_part(scanner);
        if (!scanner->plan || !enter_part(scanner))
            return false;
    }
    return context_check(scanner->cx) && sieve_run(scanner->sieve, &scanner->rows, &scanner->counters);
}

static bool is_stripe_done(const Scanner *scanner)
{
    return scanner->next_block == scanner->rows.stripe.block_count;
}

bool scanner_next(Scanner *scanner, Batch *batch)
{
    RowReader *output = &scanner->output;
    if (!context_check(scanner->cx))
        return false;
    if (scanner->plan)
        row_reader_start(output, scanner->plan);
    while (!is_stripe_done(scanner) || advance(scanner)) {
        if (!row_reader_add(scanner->cx, output, &scanner->rows, &scanner->next_block,
                            &scanner->counters.bytes_scanned))
            return false;
        if (!is_stripe_done(scanner))
            break;
    }
    *batch = scanner->plan ? *row_reader_finish(output) : (Batch){output->buffers, output->batch.column_count};
    scanner->counters.rows_returned += batch->count;
    /* Other threads share the counters' cache line, so they are touched once a stripe. */
    if (scanner->counters.blocks_read > 0 || is_stripe_done(scanner))
        publish_counters(scanner);
    return !failed(scanner->cx);
}
