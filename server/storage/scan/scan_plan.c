#include "storage/scan/scan_plan.h"

#include "storage/scan/scan_cutoff.h"
#include "storage/scan/seek.h"
#include "storage/scan/text_lengths.h"

/* A part on its way to a plan. */
typedef struct Planner {
    Context *cx;
    Scan *scan;
    PartPlan *plan;
    size_t part_place;
    RangeSet *sets; /* by place in the spec: all that is known of the column, */
    bool *has_set;  /* if anything is */
    bool is_pruned;
} Planner;

static bool place_columns(Context *cx, const ScanSpec *spec, ScanFilter *filter)
{
    if (!expr_collect_columns(cx, filter->condition, &filter->ids))
        return false;
    filter->places = arena_array(cx, size_t, filter->ids.count);
    filter->may_be_blank = arena_array(cx, bool, filter->ids.count);
    for (size_t i = 0; !failed(cx) && i < filter->ids.count; i++) {
        size_t place = 0;
        while (place < spec->column_count && spec->columns[place].id != filter->ids.items[i])
            place++;
        if (place == spec->column_count)
            return reject(cx, SQLSTATE_GENERAL, "a scan's filter reads a column that the scan lacks");
        filter->places[i] = place;
        filter->may_be_blank[i] = physical_of(spec->columns[place].type) == PHYSICAL_STRING &&
                                  expr_only_counts_characters(filter->condition, filter->ids.items[i]);
    }
    return !failed(cx);
}

static bool add_filter(Context *cx, Scan *scan, const Expr *condition)
{
    static const PartColumn any_integers = {.header = {.physical = PHYSICAL_INT64}};
    ScanFilter filter = {condition};
    if (!place_columns(cx, &scan->spec, &filter))
        return false;
    filter.has_ranges = filter.ids.count == 1 && condition_has_ranges(condition);
    filter.reads_only_length = filter.has_ranges && condition_reads_only_length(condition);
    if (filter.has_ranges && physical_of(scan->spec.columns[filter.places[0]].type) == PHYSICAL_INT64 &&
        !range_set_of(cx, condition, &any_integers, &filter.ranges))
        return false;
    return list_push(cx, &scan->filters, filter);
}

Scan *scan_new(Context *cx, const ScanSpec *spec)
{
    Scan *scan = arena_new(cx, Scan);
    if (!scan || !(scan->may_be_blank = arena_array(cx, bool, spec->output_count)))
        return NULL;
    scan->spec = *spec;
    ExprList conjuncts = {0}, fallible = {0};
    for (size_t i = 0; i < spec->filters.count; i++) {
        if (!expr_collect_conjuncts(cx, spec->filters.items[i], &conjuncts))
            return NULL;
    }
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        if (!(expr_can_fail(conjunct) ? list_push(cx, &fallible, conjunct) : add_filter(cx, scan, conjunct)))
            return NULL;
    }
    for (size_t i = 0; i < fallible.count; i++) {
        if (!add_filter(cx, scan, fallible.items[i]))
            return NULL;
    }
    return scan;
}

bool scan_add_key_filter(Context *cx, Scan *scan, size_t column, const KeyFilter *filter)
{
    return list_push(cx, &scan->key_filters, (ScanKeyFilter){column, filter, {filter->min, filter->max}});
}

void scan_set_cutoff(Scan *scan, size_t column, Cutoff *cutoff)
{
    scan->cutoff = cutoff;
    scan->cutoff_place = column;
}

static PartColumn *column_at(Planner *planner, size_t place)
{
    Context *cx = planner->cx;
    const PartRef *ref = &planner->plan->ref;
    const ScanColumn *wanted = &planner->scan->spec.columns[place];
    PartColumn **column = &planner->plan->columns[place];
    size_t rows = part_row_count(ref->part);
    if (*column)
        return *column;
    if (wanted->stored == STORED_COLUMN_ADDRESS)
        *column = column_of_addresses(cx, &cx->arena, (int64_t)(planner->part_place << 32), rows);
    else if (wanted->stored == STORED_COLUMN_COMMIT && ref->commit)
        *column = column_of_constant(cx, &cx->arena, PHYSICAL_INT64, (Value){.integer = (int64_t)ref->commit}, rows);
    else
        *column = part_column(cx, &cx->arena, ref->part, wanted->stored, physical_of(wanted->type), wanted->missing);
    return *column;
}

static bool restrict_column(Planner *planner, size_t place, RangeSet set)
{
    if (planner->has_set[place] && !range_set_intersect(planner->cx, planner->sets[place], set, &set))
        return false;
    planner->sets[place] = set;
    planner->has_set[place] = true;
    planner->is_pruned |= image_test_judge_part(&(ImageTest){planner->plan->columns[place], set}) == VERDICT_NONE;
    return true;
}

/* Integers go first: they can prune a part before any dictionary is loaded. */
static bool restrict_by_filters(Planner *planner, bool integers)
{
    for (size_t i = 0; i < planner->scan->filters.count && !planner->is_pruned; i++) {
        const ScanFilter *filter = &planner->scan->filters.items[i];
        if (!filter->has_ranges)
            continue;
        PartColumn *column = column_at(planner, filter->places[0]);
        if (!column)
            return false;
        if (!scan_filter_is_planned(filter, planner->plan) || (column->header.physical == PHYSICAL_INT64) != integers)
            continue;
        RangeSet set = filter->ranges;
        if (!integers && (!part_load_column(planner->cx, planner->plan->ref.part, column) ||
                          !range_set_of(planner->cx, filter->condition, column, &set)))
            return false;
        if (!restrict_column(planner, filter->places[0], set))
            return false;
    }
    return true;
}

static bool add_test(Planner *planner, ImageTest test, size_t number)
{
    Verdict verdict = image_test_judge_part(&test);
    planner->is_pruned |= verdict == VERDICT_NONE;
    return verdict != VERDICT_SOME || list_push(planner->cx, &planner->plan->tests, (ScanTest){test, number});
}

/* A key filter's bounds join the column's ranges, which are far cheaper to test, and which seeks can use. */
static bool restrict_by_keys(Planner *planner)
{
    const Scan *scan = planner->scan;
    for (size_t i = 0; i < scan->key_filters.count && !planner->is_pruned; i++) {
        const ScanKeyFilter *filter = &scan->key_filters.items[i];
        RangeSet bounds = {&filter->bounds, filter->bounds.low <= filter->bounds.high};
        PartColumn *column = column_at(planner, filter->place);
        if (!column)
            return false;
        bool is_range = filter->keys->kind == KEY_FILTER_RANGE;
        bool bounds_pay = is_range || image_test_pass_rate(&(ImageTest){column, bounds}) < 0.5;
        if (bounds_pay && !restrict_column(planner, filter->place, bounds))
            return false;
        if (!is_range &&
            !add_test(planner, (ImageTest){column, bounds, filter->keys, true}, scan->spec.column_count + i))
            return false;
    }
    return true;
}

static bool find_rows(Planner *planner, RowRangeList *rows)
{
    const ScanSpec *spec = &planner->scan->spec;
    Part *part = planner->plan->ref.part;
    const StoredColumnId *ids;
    size_t key_count;
    if (!part_sort_key(planner->cx, part, &ids, &key_count))
        return false;
    const RangeSet **sets = arena_array(planner->cx, const RangeSet *, key_count);
    if (!sets)
        return false;
    SeekKey key = {sets, 0, !spec->no_skip_scan};
    for (size_t level = 0; level < key_count; level++) {
        for (size_t place = 0; place < spec->column_count; place++) {
            if (planner->has_set[place] && planner->plan->columns[place] == part_key_column(part, level)) {
                sets[level] = &planner->sets[place];
                key.count = level + 1;
            }
        }
    }
    if (key.count > 0)
        return seek_rows(planner->cx, part, key, rows);
    return list_push(planner->cx, rows, (RowRange){0, (uint32_t)part_row_count(part)});
}

static bool cut_stripes(Context *cx, Scan *scan, PartPlan *plan, RowRangeList rows)
{
    size_t next_block = 0, part_rows = part_row_count(plan->ref.part);
    for (size_t i = 0; i < rows.count; i++) {
        size_t block = MAX(next_block, rows.items[i].first / BLOCK_ROWS), end = block_count_of(rows.items[i].end);
        for (size_t count; block < end; block += count) {
            count = MIN(end - block, (size_t)(scan->cutoff ? STRIPE_BLOCKS_UNDER_CUTOFF : STRIPE_BLOCKS));
            if (!list_push(cx, &plan->stripes, (Stripe){(uint32_t)block, (uint32_t)count}))
                return false;
            plan->rows += MIN(count * BLOCK_ROWS, part_rows - block * BLOCK_ROWS);
            scan->largest_stripe = MAX(scan->largest_stripe, count);
        }
        next_block = end;
    }
    scan->largest_batch = MAX(scan->largest_batch, MIN(plan->rows, (size_t)VECTOR_CAPACITY));
    return true;
}

/* Leaves the plan without rows if the part has none to give. */
static bool plan_part(Planner *planner)
{
    size_t column_count = planner->scan->spec.column_count;
    memset(planner->has_set, 0, column_count * sizeof(bool));
    memset(planner->plan->columns, 0, column_count * sizeof(PartColumn *));
    planner->is_pruned = planner->plan->ref.deleted_count == part_row_count(planner->plan->ref.part);
    if (!restrict_by_filters(planner, true) || !restrict_by_keys(planner) || !restrict_by_filters(planner, false))
        return false;
    for (size_t place = 0; place < column_count && !planner->is_pruned; place++) {
        PartColumn *column = column_at(planner, place);
        if (!column ||
            (planner->has_set[place] && !add_test(planner, (ImageTest){column, planner->sets[place]}, place)))
            return false;
    }
    RowRangeList rows = {0};
    return planner->is_pruned ||
           (find_rows(planner, &rows) && cut_stripes(planner->cx, planner->scan, planner->plan, rows));
}

bool scan_start(Context *cx, Scan *scan, size_t *rows)
{
    size_t column_count = scan->spec.column_count, blocks_pruned = 0;
    Planner planner = {cx, scan, .sets = scratch_array(cx, &cx->arena, RangeSet, column_count),
                       .has_set = scratch_array(cx, &cx->arena, bool, column_count)};
    scan->plans = scratch_array(cx, &cx->arena, PartPlan, scan->spec.parts.count);
    PartColumn **columns = NULL; /* a pruned part leaves its array to the next */
    *rows = 0;
    for (size_t i = 0; i < scan->spec.parts.count && context_check(cx); i++) {
        columns = columns ? columns : scratch_array(cx, &cx->arena, PartColumn *, column_count);
        PartPlan *plan = planner.plan = &scan->plans[scan->plan_count];
        *plan = (PartPlan){scan->spec.parts.items[i], columns};
        planner.part_place = i;
        if (!columns || !plan_part(&planner))
            return false;
        blocks_pruned += block_count_of(part_row_count(plan->ref.part)) - block_count_of(plan->rows);
        if (plan->rows > 0) {
            *rows += plan->rows;
            scan->plan_count++;
            columns = NULL;
        }
    }
    scan->counters.blocks_pruned = blocks_pruned;
    if (*rows <= (size_t)STRIPE_BLOCKS_UNDER_CUTOFF * BLOCK_ROWS)
        scan->cutoff = NULL;
    return !failed(cx) && (!scan->cutoff || scan_order_for_cutoff(cx, scan));
}

ScanCounters scan_counters(const Scan *scan)
{
    const SharedCounters *shared = &scan->counters;
    return (ScanCounters){.parts_read = MIN(atomic_load(&scan->next_plan), scan->plan_count),
                          .parts_pruned = scan->plans ? scan->spec.parts.count - scan->plan_count : 0,
                          .blocks_read = shared->blocks_read,
                          .blocks_pruned = shared->blocks_pruned,
                          .rows_scanned = shared->rows_scanned,
                          .rows_returned = shared->rows_returned,
                          .bytes_scanned = shared->bytes_scanned};
}
