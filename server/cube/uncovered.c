#include "cube/uncovered.h"

#include "cube/choice.h"

enum {
    MAX_UNCOVERED_ROWS = 500000,
    MAX_UNCOVERED_REGIONS = 8
};

static uint64_t version_of(const Snapshot *snapshot, const Model *model)
{
    uint64_t version = snapshot_object(snapshot, model->id)->version;
    for (size_t role = 0; role < model->tables.count; role++)
        version = MAX(version, model_table(snapshot, model, role)->version);
    return version;
}

/* False if they are too many, or if the choice has a gap where the index has a fresh piece. */
static bool find_uncovered_regions(Context *cx, const Choice *choice, UncoveredRows *rows)
{
    const Table *fact = model_table(rows->snapshot, rows->model, FACT_ROLE);
    uint64_t covered_rows = 0;
    RegionList covered = {0};
    for (size_t i = 0; i < choice->segments.count; i++) {
        const Segment *segment = &choice->segments.items[i];
        if (!segment_piece(segment, rows->index->id) || !segment_is_fresh(rows->snapshot, rows->model, segment))
            continue;
        if (regions_share_values(&segment->region, &choice->wanted) &&
            !segment_has_proofs(segment, choice->rollup->reader.match))
            return false;
        covered_rows += segment->fact_rows;
        list_push(cx, &covered, segment->region);
    }
    RowRegion all = region_with_commits(model_whole_region(rows->model), 0, fact->last_append);
    return fact->row_count <= covered_rows + MAX_UNCOVERED_ROWS && regions_subtract(cx, all, covered, &rows->regions) &&
           rows->regions.count <= MAX_UNCOVERED_REGIONS;
}

/* The star is restated from the start, since these segments may prove less, and mark more, than the stored ones. */
static bool restate_with(Context *cx, SegmentList segments, Choice *choice)
{
    const Reader *old = &choice->rollup->reader;
    Rollup *rollup = arena_new(cx, Rollup);
    if (!rollup)
        return false;
    IndexScan scan = {old->scan.model, .parts = {old->scan.parts.items, old->scan.parts.count},
                      .marked = old->scan.marked};
    RoleSet joinable = old->joinable, matched = choice->matched;
    for (size_t i = 0; i < segments.count; i++) {
        const Segment *segment = &segments.items[i];
        if (!regions_share_values(&segment->region, &choice->wanted))
            continue;
        if (!segment_has_proofs(segment, old->match) ||
            !index_scan_add_piece(cx, &scan, segment, segment_piece(segment, old->index->id)))
            return !failed(cx);
        joinable &= segment->unique;
        matched &= segment->matched;
    }
    rollup->reader = (Reader){cx, old->match, old->index, scan, .joinable = joinable};
    if (rollup_restate(rollup, matched)) {
        choice->rollup = rollup;
        choice->gaps.count = 0;
        choice->reads_memory = true;
    }
    return !failed(cx);
}

bool close_gaps(Context *cx, const Snapshot *snapshot, PieceSource source, Choice *choice)
{
    if (!source.find || !choice->gaps.count)
        return true;
    const Reader *reader = &choice->rollup->reader;
    const Model *model = reader->match->model;
    UncoveredRows rows = {snapshot, model, reader->index, .version = version_of(snapshot, model)};
    SegmentList segments = {0};
    if (rows.version == COMMIT_PENDING || model_external_roles(snapshot, model) ||
        !find_uncovered_regions(cx, choice, &rows))
        return !failed(cx);
    return source.find(cx, source.argument, &rows, &segments) &&
           (!segments.count || restate_with(cx, segments, choice));
}
