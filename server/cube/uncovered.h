/* uncovered.h: puts pieces that are kept in memory in place of the rows that a choice leaves to the table.
 *
 * Such pieces stand for all the rows that the index's fresh segments lack, whatever one query wants of them, so that
 * queries share them. They come as segments, with proofs of their own, and are read as stored ones are. */
#pragma once
#include "cube/coverage.h"

typedef struct UncoveredRows {
    const Snapshot *snapshot;
    const Model *model;
    const ModelIndex *index;
    RegionList regions; /* disjoint, in no order */
    /* The last commit that changed the model or any of its tables: snapshots that agree on it agree on all of those.
     * Never COMMIT_PENDING. */
    uint64_t version;
} UncoveredRows;

typedef struct PieceSource {
    /* Gives a segment for each region, to last as long as cx; or leaves the list empty. */
    bool (*find)(Context *cx, void *argument, const UncoveredRows *rows, SegmentList *segments);
    void *argument;
} PieceSource;

typedef struct Choice Choice;

/* Leaves the choice as it is unless the source has pieces that close all its gaps. */
MUST_USE bool close_gaps(Context *cx, const Snapshot *snapshot, PieceSource source, Choice *choice);
