/* choice.h: picks the index that answers a star at the lowest cost. Rows that an index leaves to the table count so
 * heavily that completeness outranks size. */
#pragma once
#include "cube/coverage.h"
#include "cube/rollup.h"

typedef struct Choice {
    Rollup *rollup; /* NULL if no index fits */
    double cost;
    uint64_t index_rows;
    SegmentList segments; /* all the model's */
    size_t segments_read;
    RoleSet matched;   /* as the usable segments have proved */
    RowRegion wanted;  /* where the star's rows can lie */
    RegionList gaps;   /* what the index leaves of that */
    int64_t as_of;     /* when its oldest segment was built, if the model reads a source; otherwise 0 */
    bool reads_memory; /* pieces in memory have closed the gaps */
} Choice;

static inline bool segment_has_proofs(const Segment *segment, const JoinMatch *match)
{
    return !(match->needs_unique & ~segment->unique) && !(match->needs_matched & ~segment->matched);
}

/* In order of how far a model got. */
typedef enum MissKind {
    MISS_NO_MODEL,
    MISS_FILTER,
    MISS_NO_INDEX,
    MISS_FIELD,
    MISS_JOIN,
    MISS_NOT_BUILT,
    MISS_FAULTY,
    MISS_STALE,
    MISS_UNREADABLE /* the record of a segment is damaged */
} MissKind;

typedef struct Miss {
    MissKind kind;
    const JoinMatch *match;
    const Rollup *rollup; /* from MISS_FIELD on */
    size_t role;          /* whose join lacks a proof, or whose table has changed */
    bool lacks_unique;    /* MISS_JOIN: rather than lacking a match for every row */
} Miss;

typedef struct Chooser {
    const Snapshot *snapshot;
    Choice best;
    Miss *miss; /* if not NULL, receives the nearest miss, at some cost in time */
} Chooser;

/* Replaces chooser->best if one of the models has a cheaper index. */
MUST_USE bool choose_index(Context *cx, Chooser *chooser, ModelList models, const Star *star);
