/* Decides which segments a build keeps, replaces and adds. */
#include "base/clock.h"
#include "service/build/state.h"

#include <stdlib.h>

static Target *add_target(Build *build, Target target)
{
    Target *kept = arena_copy(build->cx, &target, 1, sizeof target);
    if (!kept || !list_push(build->cx, &build->targets, kept))
        return NULL;
    kept->joined_rows = NOT_COUNTED;
    return kept;
}

static void add_new(Build *build, RowRegion region, const Segment *follows)
{
    Segment segment = {.region = region, .read_at = snapshot_commit(build->snapshot), .built_at = clock_wall()};
    add_target(build, (Target){segment, follows, .is_asked = true, .is_new = true});
}

/* Leaves out the pieces of indexes that have been dropped. */
static void keep(Build *build, const Segment *old, bool is_asked)
{
    Target *target = add_target(build, (Target){*old, old, is_asked});
    if (!target)
        return;
    Segment *segment = &target->segment;
    segment->parts = (PartList){0};
    segment->pieces.count = segment->pieces.capacity = 0;
    for (size_t i = 0; i < old->pieces.count; i++) {
        const Piece *piece = &old->pieces.items[i];
        PartList parts = {old->parts.items + piece->first_part, piece->part_count};
        if (model_index_by_id(build->model, piece->index) &&
            !segment_add_piece(build->cx, segment, piece->index, parts, piece->marked))
            return;
    }
    bool was_revalidated = old->read_at == snapshot_commit(build->snapshot);
    target->is_changed = was_revalidated || segment->pieces.count < old->pieces.count;
}

/* A range that a user chose stays as it is. */
static void cover_anew(Build *build, RowRegion region, const Segment *follows)
{
    RegionList regions = {0};
    region = region_with_commits(region, 0, snapshot_commit(build->snapshot));
    if (region.low > INT64_MIN && region.high < INT64_MAX)
        add_new(build, region, follows);
    else if (build_cut_region(build, region, &regions))
        for (size_t i = 0; i < regions.count; i++)
            add_new(build, regions.items[i], follows);
}

/* A piece that was read from a source later than its segment's other pieces and proofs might not agree with them. */
static bool needs_source_again(const Build *build, const Segment *segment)
{
    bool is_needed = is_open_at_source(build, &segment->region);
    for (size_t i = 0; build->external && !is_needed && i < build->model->indexes.count; i++) {
        const ModelIndex *index = &build->model->indexes.items[i];
        is_needed = !segment_piece(segment, index->id) && !smallest_parent(build->model, segment, index);
    }
    return is_needed;
}

static bool can_keep(const Build *build, const Segment *segment)
{
    if (build->request.kind == BUILD_MISSING && needs_source_again(build, segment))
        return false;
    return build->request.kind != BUILD_AGAIN && segment_is_fresh(build->snapshot, build->model, segment);
}

static void update_slice(Build *build, const Segment *slice, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += can_keep(build, &slice[i]);
    if (!kept) {
        cover_anew(build, slice->region, slice);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (can_keep(build, &slice[i]))
            keep(build, &slice[i], true);
        else
            add_new(build, slice[i].region, &slice[i]);
    }
    const RowRegion *last = &slice[count - 1].region;
    if (last->last_commit < build->fact->last_append)
        add_new(build, region_with_commits(*last, last->last_commit + 1, snapshot_commit(build->snapshot)), slice);
}

static bool is_asked(const Build *build, const RowRegion *slice, RowRegion asked)
{
    if (build->request.kind == BUILD_DROP || build->request.kind == BUILD_MERGE)
        return asked.low <= slice->low && slice->high <= asked.high;
    return regions_share_values(slice, &asked);
}

static int compare_targets(const void *a, const void *b)
{
    return segment_compare(&(*(Target *const *)a)->segment, &(*(Target *const *)b)->segment);
}

bool build_choose_targets(Build *build)
{
    RowRegion asked = region_with_range(model_whole_region(build->model), build->request.low, build->request.high);
    RegionList slices = {0}, gaps = {0};
    for (size_t first = 0, end; first < build->old.count; first = end) {
        const Segment *slice = &build->old.items[first];
        for (end = first;
             end < build->old.count && regions_have_same_range(&build->old.items[end].region, &slice->region);)
            end++;
        list_push(build->cx, &slices, region_with_commits(slice->region, asked.first_commit, asked.last_commit));
        if (!is_asked(build, &slice->region, asked))
            for (size_t i = first; i < end; i++)
                keep(build, &build->old.items[i], false);
        else if (build->request.kind != BUILD_DROP)
            update_slice(build, slice, end - first);
    }
    if (build->request.kind == BUILD_MISSING && regions_subtract(build->cx, asked, slices, &gaps))
        for (size_t i = 0; i < gaps.count; i++)
            cover_anew(build, gaps.items[i], NULL);
    if (build->targets.count)
        qsort(build->targets.items, build->targets.count, sizeof(Target *), compare_targets);
    return !failed(build->cx);
}
