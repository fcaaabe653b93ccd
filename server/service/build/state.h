/* state.h: what the steps of one build share. */
#pragma once
#include "cube/model_rows.h"
#include "service/build/build.h"

#define NOT_COUNTED UINT64_MAX

/* A segment as it is to be. */
typedef struct Target {
    Segment segment;         /* its id is 0 until it is published */
    const Segment *follows;  /* the old segment whose indexes it should have; may be NULL */
    bool is_asked;           /* the request reaches it; otherwise it is left as it is */
    bool is_new, is_changed; /* a new one has yet to be counted and proved */
    uint64_t joined_rows;    /* as a pass over the tables found, or NOT_COUNTED */
} Target;

typedef LIST(Target *) TargetList;

typedef struct Build {
    Context *cx;
    Database *database; /* NULL keeps the parts on the heap */
    const Snapshot *snapshot;
    const Model *model;
    const Table *fact;
    BuildRequest request;
    BuildProgress *progress;
    SegmentList old;
    TargetList targets; /* in the order of segments */
    RoleSet external;   /* the roles whose tables are in a source */
    RoleSet known_unique, checked_unique;
} Build;

/* Rows may have come to a source since it was read, and the newest belong to the segment that has no end. */
static inline bool is_open_at_source(const Build *build, const RowRegion *region)
{
    return table_is_external(build->fact) && region->high == INT64_MAX;
}

/* The piece with the fewest rows that has all the index's fields; NULL if the segment has none. */
const Piece *smallest_parent(const Model *model, const Segment *segment, const ModelIndex *index);

RegionList target_regions(Context *cx, TargetList targets);
uint64_t target_fact_rows(TargetList targets);

/* A fresh segment's proof about a lookup table still holds. */
void build_recall_unique_keys(Build *build);

/* The steps, in order. */
MUST_USE bool build_revalidate(Build *build);
MUST_USE bool build_choose_targets(Build *build);
MUST_USE bool build_check_sources(Build *build);
MUST_USE bool build_count_rows(Build *build);
MUST_USE bool build_pieces(Build *build);
MUST_USE bool build_prove_joins(Build *build);
MUST_USE bool build_merge(Build *build);

/* Cuts a region that has many rows into several, so that one update spoils few of them. */
MUST_USE bool build_cut_region(Build *build, RowRegion region, RegionList *regions);

/* Rolls up the pieces that the sources have of an index, which all of them must, into the target. */
MUST_USE bool build_merge_piece(Build *build, const ModelIndex *index, TargetList sources, Target *target);
