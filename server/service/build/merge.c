/* Merges segments by rolling up their pieces, without reading the tables. Within a slice, small new segments are
 * merged into older ones in tiers, so that a row is merged a few times only. Slices are merged when asked, or when
 * there are many. */
#include "service/build/state.h"

enum {
    TIER_RATIO = 4,
    ALWAYS_MERGED_ROWS = 65536,
    KEPT_APART_ROWS = 250000, /* with an eighth of the table, enough to be worth a segment of its own */
    KEPT_APART_SHARE = 8,
    MAX_SLICES = 32
};

static bool all_have_piece(TargetList sources, uint32_t index)
{
    for (size_t i = 0; i < sources.count; i++)
        if (!segment_piece(&sources.items[i]->segment, index))
            return false;
    return true;
}

static bool have_same_indexes(TargetList sources)
{
    const Segment *first = &sources.items[0]->segment;
    for (size_t i = 0; i < sources.count; i++)
        if (sources.items[i]->segment.pieces.count != first->pieces.count)
            return false;
    for (size_t i = 0; i < first->pieces.count; i++)
        if (!all_have_piece(sources, first->pieces.items[i].index))
            return false;
    return true;
}

/* Replaces the targets from `first` to before `end`, which together make a rectangle, by one. */
static bool merge(Build *build, size_t first, size_t end)
{
    TargetList sources = {build->targets.items + first, end - first};
    const Segment *oldest = &sources.items[0]->segment;
    Target *merged = arena_new(build->cx, Target);
    if (!merged)
        return false;
    Segment *segment = &merged->segment;
    *segment = (Segment){
        0, oldest->region, 0, snapshot_commit(build->snapshot), oldest->unique, oldest->matched, oldest->built_at};
    for (size_t i = 0; i < sources.count; i++) {
        const Segment *source = &sources.items[i]->segment;
        segment->region.high = source->region.high;
        segment->region.last_commit = MAX(segment->region.last_commit, source->region.last_commit);
        segment->fact_rows += source->fact_rows;
        segment->unique &= source->unique;
        segment->matched &= source->matched;
        segment->built_at = MIN(segment->built_at, source->built_at);
    }
    for (size_t i = 0; i < oldest->pieces.count; i++) {
        uint32_t index = oldest->pieces.items[i].index;
        if (all_have_piece(sources, index) &&
            !build_merge_piece(build, model_index_by_id(build->model, index), sources, merged))
            return false;
    }
    merged->is_asked = true;
    sources.items[0] = merged;
    memmove(sources.items + 1, sources.items + sources.count, (build->targets.count - end) * sizeof(Target *));
    build->targets.count -= sources.count - 1;
    return true;
}

static size_t end_of_slice(const Build *build, size_t first)
{
    size_t end = first + 1;
    while (end < build->targets.count && build->targets.items[end]->segment.region.first_commit > 0)
        end++;
    return end;
}

static bool is_worth_merging(const Build *build, uint64_t older_rows, uint64_t newer_rows)
{
    if (older_rows >= build->fact->row_count / KEPT_APART_SHARE && MIN(older_rows, newer_rows) >= KEPT_APART_ROWS)
        return false;
    return older_rows <= MAX(newer_rows * TIER_RATIO, ALWAYS_MERGED_ROWS);
}

static bool merge_in_tiers(Build *build, size_t first)
{
    size_t end = end_of_slice(build, first), from = end - 1;
    uint64_t rows = build->targets.items[from]->segment.fact_rows;
    while (from > first && is_worth_merging(build, build->targets.items[from - 1]->segment.fact_rows, rows))
        rows += build->targets.items[--from]->segment.fact_rows;
    return end - from < 2 || !have_same_indexes((TargetList){build->targets.items + from, end - from}) ||
           merge(build, from, end);
}

/* Whether the slice that starts at `next` can join the one that ends there. Both are up to date if they were asked. */
static bool touches_previous(const Build *build, size_t next)
{
    if (next == build->targets.count)
        return false;
    const Target *before = build->targets.items[next - 1], *after = build->targets.items[next];
    return before->is_asked && after->is_asked && before->segment.region.high == after->segment.region.low - 1 &&
           !is_open_at_source(build, &after->segment.region);
}

static bool merge_all_that_touch(Build *build, size_t first)
{
    size_t end = end_of_slice(build, first);
    while (touches_previous(build, end))
        end = end_of_slice(build, end);
    return end - first < 2 || merge(build, first, end);
}

/* False if there is nothing to do, or on failure. */
static bool merge_smallest_slices(Build *build)
{
    size_t slices = 0, best_first = 0, best_end = 0;
    uint64_t fewest = UINT64_MAX;
    for (size_t first = 0; first < build->targets.count; first = end_of_slice(build, first), slices++) {
        if (!touches_previous(build, end_of_slice(build, first)))
            continue;
        size_t end = end_of_slice(build, end_of_slice(build, first));
        uint64_t rows = 0;
        for (size_t i = first; i < end; i++)
            rows += build->targets.items[i]->segment.fact_rows;
        if (rows < fewest && have_same_indexes((TargetList){build->targets.items + first, end - first})) {
            fewest = rows;
            best_first = first;
            best_end = end;
        }
    }
    return slices > MAX_SLICES && best_end && merge(build, best_first, best_end);
}

bool build_merge(Build *build)
{
    for (size_t first = 0; first < build->targets.count; first = end_of_slice(build, first))
        if (build->targets.items[first]->is_asked &&
            !(build->request.kind == BUILD_MERGE ? merge_all_that_touch(build, first) : merge_in_tiers(build, first)))
            return false;
    for (bool has_merged = true; has_merged;)
        has_merged = merge_smallest_slices(build);
    return !failed(build->cx);
}
