#include "storage/scan/sieve.h"

#include "expr/evaluator.h"
#include "storage/scan/pair_test.h"
#include "storage/scan/scan_cutoff.h"

enum {
    /* A filter of one column is evaluated for each value that the column can hold, if there are few enough. */
    ROWS_PER_DOMAIN_VALUE = 8,
    MAX_DOMAIN = 1 << 18,
    /* A pass rate is that of the latest so many rows, roughly. A guess weighs as much as a few. */
    REMEMBERED_ROWS = 1 << 17,
    GUESS_ROWS = 16,
    SPARSE_ROWS = 256 /* of a block; more are read in a stream that the processor foresees */
};

typedef struct Record {
    double tested, passed;
} Record;

typedef struct ActiveTest {
    ImageTest test;
    Record *record;
    double cost;
    size_t touched; /* rows, in this stripe */
    uint8_t verdicts[STRIPE_BLOCKS];
} ActiveTest;

typedef struct Residual {
    Evaluator *evaluator; /* NULL until it is needed */
    RowReader reader;
    bool is_active;
} Residual;

struct Sieve {
    Context *cx;
    const Scan *scan;
    const PartPlan *plan;
    Record *records; /* by test number */
    ActiveTest *tests;
    size_t test_count;
    Residual *residuals; /* by filter */
    CutoffValue cutoff;
    ImageRange cutoff_range;
    RowReader cutoff_reader; /* for a column that has no order among its images */
    Arena part_memory, strings;
};

static void free_arenas(void *argument)
{
    Sieve *sieve = argument;
    arena_free(&sieve->part_memory);
    arena_free(&sieve->strings);
    buffer_free(&sieve->cutoff.text);
}

Sieve *sieve_new(Context *cx, const Scan *scan)
{
    Sieve *sieve = arena_new(cx, Sieve);
    if (!sieve)
        return NULL;
    *sieve = (Sieve){.cx = cx,
                     .scan = scan,
                     .records = arena_array(cx, Record, scan_test_numbers(scan) + 1),
                     .tests = scratch_array(cx, &cx->arena, ActiveTest, scan_test_numbers(scan) + 1),
                     .residuals = arena_array(cx, Residual, scan->filters.count),
                     .cutoff.text = buffer_for(cx),
                     .part_memory = {.budget = cx->arena.budget},
                     .strings = {.budget = cx->arena.budget}};
    return !failed(cx) && context_defer(cx, free_arenas, sieve) ? sieve : NULL;
}

static bool activate(Sieve *sieve, ImageTest test, size_t number)
{
    if (!image_test_prepare(sieve->cx, &sieve->part_memory, &test, sieve->plan->rows))
        return false;
    Record *record = &sieve->records[number];
    if (record->tested == 0)
        *record = (Record){GUESS_ROWS, GUESS_ROWS * image_test_pass_rate(&test)};
    sieve->tests[sieve->test_count++] = (ActiveTest){test, record, image_test_cost(&test)};
    return true;
}

static bool has_small_domain(const PartColumn *column, size_t rows)
{
    const ColumnHeader *header = &column->header;
    uint64_t span = (uint64_t)header->max - (uint64_t)header->min;
    return (header->physical == PHYSICAL_INT64 || header->form == FORM_DICTIONARY) && header->min <= header->max &&
           span < MIN(rows / ROWS_PER_DOMAIN_VALUE, (size_t)MAX_DOMAIN);
}

/* The images from `first`, as the values that they stand for. */
static Vector domain_values(const PartColumn *column, int64_t first, size_t count, int64_t *integers)
{
    if (column->header.form == FORM_DICTIONARY)
        return vector_slice(column->dictionary.entries, (size_t)first);
    for (size_t i = 0; i < count; i++)
        integers[i] = first + (int64_t)i;
    return (Vector){PHYSICAL_INT64, VECTOR_FLAT, {integers}};
}

/* Evaluates the filter for every value from the column's least to its greatest. */
static bool evaluate_domain(Context *cx, const ScanFilter *filter, const PartColumn *column, RangeSet *set)
{
    int64_t integers[VECTOR_CAPACITY];
    uint32_t rows[VECTOR_CAPACITY];
    LIST(ImageRange) ranges = {0};
    size_t size = (size_t)(column->header.max - column->header.min) + 1, passed = 0;
    Evaluator *evaluator = evaluator_new(cx, &filter->condition, 1, filter->ids);
    Vector values = vector_null(column->header.physical);
    if (!evaluator ||
        (column->header.null_count && !evaluator_select(evaluator, &(Batch){&values, 1, 1}, rows, &passed)))
        return false;
    set->has_null = passed > 0;
    for (size_t done = 0; done < size; done += VECTOR_CAPACITY) {
        int64_t first = column->header.min + (int64_t)done;
        size_t count = MIN(size - done, (size_t)VECTOR_CAPACITY);
        values = domain_values(column, first, count, integers);
        if (!evaluator_select(evaluator, &(Batch){&values, 1, count}, rows, &passed))
            return false;
        for (size_t i = 0; i < passed; i++) {
            int64_t image = first + rows[i];
            if (ranges.count > 0 && ranges.items[ranges.count - 1].high + 1 == image)
                ranges.items[ranges.count - 1].high = image;
            else if (!list_push(cx, &ranges, (ImageRange){image, image}))
                return false;
        }
    }
    set->ranges = ranges.items;
    set->count = ranges.count;
    return true;
}

/* An error here may belong to a value that no surviving row has, so it only leaves the filter to the rows. */
static bool activate_by_domain(Sieve *sieve, size_t index)
{
    const Scan *scan = sieve->scan;
    const ScanFilter *filter = &scan->filters.items[index];
    if (filter->ids.count != 1)
        return false;
    ImageTest test = {sieve->plan->columns[filter->places[0]]};
    if (!has_small_domain(test.column, sieve->plan->rows) || expr_is_volatile(filter->condition))
        return false;
    Context trial;
    context_init_child(&trial, sieve->cx);
    bool is_decided = evaluate_domain(&trial, filter, test.column, &test.set);
    if (is_decided && test.set.count > 0) {
        ImageRange *kept = scratch_array(sieve->cx, &sieve->part_memory, ImageRange, test.set.count);
        test.set.ranges = kept ? memcpy(kept, test.set.ranges, test.set.count * sizeof *kept) : NULL;
    }
    context_free(&trial);
    return is_decided && !failed(sieve->cx) && activate(sieve, test, scan_test_numbers(scan) - 1 - index);
}

/* NULL if the scan has no cutoff. */
static PartColumn *cutoff_column(const Sieve *sieve)
{
    return sieve->scan->cutoff ? sieve->plan->columns[sieve->scan->cutoff_place] : NULL;
}

bool sieve_enter(Sieve *sieve, const PartPlan *plan)
{
    arena_reset(&sieve->part_memory);
    sieve->plan = plan;
    sieve->test_count = 0;
    for (size_t i = 0; i < plan->tests.count; i++) {
        if (!activate(sieve, plan->tests.items[i].test, plan->tests.items[i].number))
            return false;
    }
    for (size_t i = 0; i < sieve->scan->filters.count; i++) {
        const ScanFilter *filter = &sieve->scan->filters.items[i];
        sieve->residuals[i].is_active = !scan_filter_is_planned(filter, plan) &&
                                        !condition_is_pair(filter->condition) && !activate_by_domain(sieve, i);
    }
    PartColumn *column = cutoff_column(sieve);
    if (column && column->header.form != FORM_BYTES)
        return !failed(sieve->cx) && activate(sieve, (ImageTest){column}, scan_test_numbers(sieve->scan));
    return !failed(sieve->cx);
}

static bool follow_cutoff(Sieve *sieve)
{
    Cutoff *cutoff = sieve->scan->cutoff;
    if (!cutoff_read(sieve->cx, cutoff, &sieve->cutoff))
        return false;
    for (ActiveTest *active = sieve->tests; active < sieve->tests + sieve->test_count; active++) {
        if (active->record == &sieve->records[scan_test_numbers(sieve->scan)])
            active->test.set = cutoff_images(cutoff, &sieve->cutoff, active->test.column, &sieve->cutoff_range);
    }
    return true;
}

/* Rows dropped for each cycle spent. */
static double yield_of(const ActiveTest *active)
{
    return (1 - active->record->passed / active->record->tested) / active->cost;
}

static void order_tests(Sieve *sieve)
{
    for (size_t i = 1; i < sieve->test_count; i++) {
        for (ActiveTest *test = &sieve->tests[i]; test > sieve->tests && yield_of(test) > yield_of(test - 1); test--) {
            ActiveTest earlier = test[-1];
            test[-1] = *test;
            *test = earlier;
        }
    }
}

static void drop_deleted(const uint64_t *deleted, Selection *selection)
{
    uint64_t alive[BLOCK_WORDS];
    for (size_t i = 0; i < mask_words(selection->block_rows); i++)
        alive[i] = ~deleted[i];
    selection_intersect(selection, alive);
}

static void start_block(Sieve *sieve, const StripeRows *rows, size_t index, ScanCounters *counters)
{
    const PartRef *ref = &sieve->plan->ref;
    Selection *selection = &rows->selections[index];
    size_t block = rows->stripe.first_block + index;
    selection_start(selection, MIN(part_row_count(ref->part) - block * BLOCK_ROWS, (size_t)BLOCK_ROWS));
    for (size_t i = 0; i < sieve->test_count; i++) {
        ActiveTest *active = &sieve->tests[i];
        active->verdicts[index] = (uint8_t)image_test_judge_block(&active->test, block);
        if (active->verdicts[index] == VERDICT_NONE) {
            selection->count = 0;
            counters->blocks_pruned++;
            return;
        }
    }
    counters->blocks_read++;
    counters->rows_scanned += selection->count;
    if (ref->deleted)
        drop_deleted(ref->deleted + block * BLOCK_WORDS, selection);
}

/* Readies the block for the next test that it needs, or else for output, and starts to fetch what that will read. */
static void look_ahead(Sieve *sieve, const StripeRows *rows, size_t index, size_t next)
{
    Selection *selection = &rows->selections[index];
    size_t block = rows->stripe.first_block + index;
    while (next < sieve->test_count && sieve->tests[next].verdicts[index] == VERDICT_ALL)
        next++;
    if (next < sieve->test_count) {
        const ImageTest *test = &sieve->tests[next].test;
        Block view = column_block(test->column, block);
        image_test_choose_shape(test, &view, selection);
        if (selection->shape == SELECTION_LIST)
            block_prefetch(&view, selection->rows, selection->count);
    } else if (selection->count < SPARSE_ROWS && selection_rows(selection)) {
        for (size_t i = 0; i < sieve->scan->spec.output_count; i++) {
            Block view = column_block(sieve->plan->columns[i], block);
            block_prefetch(&view, selection->rows, selection->count);
        }
    }
}

static void run_test(Sieve *sieve, const StripeRows *rows, size_t index, size_t number)
{
    ActiveTest *active = &sieve->tests[number];
    Selection *selection = &rows->selections[index];
    if (selection->count == 0 || active->verdicts[index] == VERDICT_ALL)
        return;
    Block block = column_block(active->test.column, rows->stripe.first_block + index);
    active->record->tested += selection->count;
    active->touched += selection->shape == SELECTION_LIST ? selection->count : selection->block_rows;
    image_test_apply(&active->test, &block, selection);
    active->record->passed += selection->count;
    if (selection->count > 0)
        look_ahead(sieve, rows, index, number + 1);
}

static void run_tests(Sieve *sieve, const StripeRows *rows, ScanCounters *counters)
{
    size_t blocks = rows->stripe.block_count, tests = sieve->test_count;
    for (size_t number = 0; number < tests; number++) {
        for (size_t index = 0; index < blocks; index++)
            run_test(sieve, rows, index, number);
    }
    for (ActiveTest *active = sieve->tests; active < sieve->tests + tests; active++) {
        counters->bytes_scanned += active->test.column->header.size * active->touched / active->test.column->rows;
        active->touched = 0;
        if (active->record->tested > REMEMBERED_ROWS)
            *active->record = (Record){active->record->tested / 2, active->record->passed / 2};
    }
}

/* `passed` numbers rows of the batch that was read from these selections. */
static void keep_passed(Selection *selection, const Selection *end, const uint32_t *passed, size_t count)
{
    for (uint32_t first = 0, next = 0; selection < end; selection++) {
        const uint16_t *rows = selection->count ? selection_rows(selection) : NULL;
        uint32_t kept = 0, limit = first + selection->count;
        for (; next < count && passed[next] < limit; next++)
            selection->rows[kept++] = rows ? rows[passed[next] - first] : (uint16_t)(passed[next] - first);
        selection->shape = SELECTION_LIST;
        selection->count = kept;
        first = limit;
    }
}

static void run_pair(const Sieve *sieve, const ScanFilter *filter, const StripeRows *rows, ScanCounters *counters)
{
    bool is_reversed = filter->ids.items[0] != filter->condition->operands[0]->column;
    const PartColumn *left = sieve->plan->columns[filter->places[is_reversed]];
    const PartColumn *right = sieve->plan->columns[filter->places[!is_reversed]];
    size_t tested = 0;
    for (size_t i = 0; i < rows->stripe.block_count; i++) {
        tested += rows->selections[i].count;
        if (rows->selections[i].count > 0)
            pair_test_apply(filter->condition->comparison, left, right, rows->stripe.first_block + i,
                            &rows->selections[i]);
    }
    counters->bytes_scanned += (left->header.size + right->header.size) * tested / left->rows;
}

static bool run_residual(Sieve *sieve, size_t index, const StripeRows *rows, ScanCounters *counters)
{
    Context *cx = sieve->cx;
    const ScanFilter *filter = &sieve->scan->filters.items[index];
    Residual *residual = &sieve->residuals[index];
    if (!residual->evaluator) {
        if (!row_reader_init(cx, &residual->reader, sieve->scan, filter->places, filter->ids.count, &sieve->strings))
            return false;
        residual->reader.may_be_blank = filter->may_be_blank;
        residual->evaluator = evaluator_new(cx, &filter->condition, 1, filter->ids);
    }
    uint32_t passed[VECTOR_CAPACITY];
    for (size_t next = 0; next < rows->stripe.block_count && !failed(cx);) {
        size_t first = next, count;
        row_reader_start(&residual->reader, sieve->plan);
        if (row_reader_add(cx, &residual->reader, rows, &next, &counters->bytes_scanned) &&
            residual->reader.batch.count > 0 &&
            evaluator_select(residual->evaluator, row_reader_finish(&residual->reader), passed, &count) &&
            count < residual->reader.batch.count)
            keep_passed(rows->selections + first, rows->selections + next, passed, count);
    }
    return !failed(cx);
}

static bool cut_off_by_value(Sieve *sieve, const StripeRows *rows, ScanCounters *counters)
{
    const Scan *scan = sieve->scan;
    RowReader *reader = &sieve->cutoff_reader;
    if (!reader->buffers && !row_reader_init(sieve->cx, reader, scan, &scan->cutoff_place, 1, &sieve->strings))
        return false;
    uint32_t passed[VECTOR_CAPACITY];
    for (size_t next = 0; next < rows->stripe.block_count;) {
        size_t first = next;
        row_reader_start(reader, sieve->plan);
        if (!row_reader_add(sieve->cx, reader, rows, &next, &counters->bytes_scanned))
            return false;
        size_t count = cutoff_select(scan->cutoff, &sieve->cutoff, reader->batch.columns, reader->batch.count, passed);
        keep_passed(rows->selections + first, rows->selections + next, passed, count);
    }
    return true;
}

bool sieve_run(Sieve *sieve, const StripeRows *rows, ScanCounters *counters)
{
    const PartColumn *cut = cutoff_column(sieve);
    if (cut && !follow_cutoff(sieve))
        return false;
    order_tests(sieve);
    for (size_t i = 0; i < rows->stripe.block_count; i++)
        start_block(sieve, rows, i, counters);
    run_tests(sieve, rows, counters);
    for (size_t i = 0; i < sieve->scan->filters.count; i++) {
        if (condition_is_pair(sieve->scan->filters.items[i].condition))
            run_pair(sieve, &sieve->scan->filters.items[i], rows, counters);
    }
    for (size_t i = 0; i < sieve->scan->filters.count; i++) {
        if (sieve->residuals[i].is_active && !run_residual(sieve, i, rows, counters))
            return false;
    }
    bool cuts_by_value = cut && cut->header.form == FORM_BYTES && sieve->scan->spec.output_count > 1;
    return !cuts_by_value || cut_off_by_value(sieve, rows, counters);
}
