/* Cuts a large region into a few segments: at the starts of years, months or days of the partition column, or with no
 * such column between commits. Each segment may repeat a group of an index, so they are kept few. */
#include "base/clock.h"
#include "cube/proof_plan.h"
#include "service/build/state.h"
#include "service/small_plan.h"
#include "shared/calendar.h"
#include "storage/part.h"

#include <stdlib.h>

enum {
    MAX_CUTS = 8,
    MIN_SEGMENT_ROWS = 250000,
    INTEGER_BUCKETS = 4096,
    PERIODS_TO_CUT_BY = 3 /* the data must span as many years to be cut between years, and likewise months */
};

static uint64_t rows_per_segment(uint64_t total)
{
    return MAX(total / MAX_CUTS, MIN_SEGMENT_ROWS);
}

typedef struct CommitRows {
    uint64_t last_commit, rows;
} CommitRows;

static int compare_commits(const void *a, const void *b)
{
    uint64_t first = ((const CommitRows *)a)->last_commit, second = ((const CommitRows *)b)->last_commit;
    return (first > second) - (first < second);
}

static bool cut_by_commit(Build *build, RowRegion region, RegionList *regions)
{
    const Table *fact = build->fact;
    CommitRows *parts = arena_array(build->cx, CommitRows, fact->parts.count);
    if (!parts)
        return false;
    uint64_t first, taken = 0, left = 0;
    for (size_t i = 0; i < fact->parts.count; i++) {
        table_part_commits(fact, i, &first, &parts[i].last_commit);
        parts[i].rows = part_row_count(fact->parts.items[i].part);
        left += parts[i].rows;
    }
    qsort(parts, fact->parts.count, sizeof *parts, compare_commits);
    uint64_t enough = rows_per_segment(left);
    for (size_t i = 0; i + 1 < fact->parts.count; i++) {
        taken += parts[i].rows;
        left -= parts[i].rows;
        if (taken < enough || left < enough || parts[i].last_commit == parts[i + 1].last_commit)
            continue;
        list_push(build->cx, regions, region_with_commits(region, region.first_commit, parts[i].last_commit));
        region.first_commit = parts[i].last_commit + 1;
        taken = 0;
    }
    return list_push(build->cx, regions, region);
}

typedef struct Ruler {
    TypeId type;
    int64_t step; /* the values in a bucket */
    int64_t days; /* that the data spans */
} Ruler;

/* The first bucket of the period that the bucket lies in. */
static int64_t period_start(const Ruler *ruler, int64_t bucket)
{
    if (ruler->type != TYPE_DATE && ruler->type != TYPE_TIMESTAMP)
        return bucket;
    CivilDate date = date_to_civil(bucket);
    if (ruler->days >= (int64_t)PERIODS_TO_CUT_BY * 31)
        date.day = 1;
    if (ruler->days >= (int64_t)PERIODS_TO_CUT_BY * 365)
        date.month = 1;
    return date_from_civil(date);
}

/* A date in the future, such as 9999-12-31, says nothing of where new rows will come. */
static size_t buckets_until_today(const ValueRows *census, size_t count)
{
    while (count > 0 && value_row(census, count - 1)[0].integer > clock_wall() / MICROS_PER_DAY)
        count--;
    return count;
}

static bool cut_by_census(Build *build, RowRegion region, Ruler ruler, const ValueRows *census, RegionList *regions)
{
    size_t count = census->row_count;
    uint64_t taken = 0, left = 0;
    for (size_t i = 0; i < count; i++)
        left += (uint64_t)value_row(census, i)[1].integer;
    uint64_t enough = rows_per_segment(left);
    count -= count > 0 && value_row(census, count - 1)[0].is_null;
    if (is_open_at_source(build, &region) && (ruler.type == TYPE_DATE || ruler.type == TYPE_TIMESTAMP))
        count = buckets_until_today(census, count);
    ruler.days = count ? value_row(census, count - 1)[0].integer - value_row(census, 0)[0].integer : 0;
    for (size_t i = 0; i + 1 < count; i++) {
        taken += (uint64_t)value_row(census, i)[1].integer;
        left -= (uint64_t)value_row(census, i)[1].integer;
        int64_t next_period = period_start(&ruler, value_row(census, i + 1)[0].integer), cut = next_period * ruler.step;
        if (taken < enough || left < enough / 2 || next_period <= value_row(census, i)[0].integer ||
            cut <= region.low || cut > region.high)
            continue;
        list_push(build->cx, regions, region_with_range(region, region.low, cut - 1));
        region = region_with_range(region, cut, region.high);
        taken = 0;
    }
    /* The latest bucket stands alone, so that the next build asks the source for little more than what is new. */
    int64_t latest = count ? value_row(census, count - 1)[0].integer * ruler.step : region.low;
    if (count > 1 && is_open_at_source(build, &region) && latest > region.low) {
        list_push(build->cx, regions, region_with_range(region, region.low, latest - 1));
        region = region_with_range(region, latest, region.high);
    }
    return list_push(build->cx, regions, region);
}

static bool find_values(Build *build, const ModelRows *rows, RowRegion region, RowRegion *values)
{
    if (!table_is_external(build->fact))
        return region_of_rows(build->cx, build->model, build->fact, values);
    ValueRows bounds;
    if (!run_small_plan(build->cx, build->snapshot, plan_partition_bounds(rows, region), &bounds))
        return false;
    const Value *found = value_row(&bounds, 0);
    *values = found[0].is_null ? region : region_with_range(region, found[0].integer, found[1].integer);
    return true;
}

static bool cut_by_value(Build *build, RowRegion region, RegionList *regions)
{
    ModelRows rows;
    RowRegion values;
    ValueRows census;
    if (!model_rows_open(build->cx, build->snapshot, build->model, &rows))
        return false;
    Ruler ruler = {rows.fact.partition->type.id, 1};
    if (ruler.type == TYPE_TIMESTAMP) {
        ruler.step = MICROS_PER_DAY;
    } else if (ruler.type != TYPE_DATE) {
        if (!find_values(build, &rows, region, &values))
            return false;
        ruler.step = MAX(1, values.high / INTEGER_BUCKETS - values.low / INTEGER_BUCKETS);
    }
    return run_small_plan(build->cx, build->snapshot, plan_census(&rows, region, ruler.step), &census) &&
           cut_by_census(build, region, ruler, &census, regions);
}

bool build_cut_region(Build *build, RowRegion region, RegionList *regions)
{
    if (build->model->partition && is_open_at_source(build, &region))
        return cut_by_value(build, region, regions);
    if (build->fact->row_count < 2 * (uint64_t)MIN_SEGMENT_ROWS)
        return list_push(build->cx, regions, region);
    return build->model->partition ? cut_by_value(build, region, regions) : cut_by_commit(build, region, regions);
}
