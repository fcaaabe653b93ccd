/* build.h: brings a model's segments up to date with one snapshot. A build changes nothing until it is published, in
 * one commit, so one that fails or is cancelled leaves the old segments serving. Commits that came meanwhile need no
 * check: they count against the new segments as against any others. One build of a model runs at a time (jobs.h). */
#pragma once
#include "catalog/model/segment.h"

/* These numbers are stored: only append. */
typedef enum BuildKind {
    BUILD_MISSING,  /* whatever is stale or has not been built */
    BUILD_AGAIN,    /* the segments that exist, from the tables */
    BUILD_MERGE,    /* as BUILD_CATCH_UP, and then makes one segment of those that touch */
    BUILD_DROP,     /* drops segments */
    BUILD_CATCH_UP, /* what is stale or new, but no index or range that has not been built before */
    BUILD_KIND_COUNT
} BuildKind;

typedef struct BuildRequest {
    BuildKind kind;
    int64_t low, high; /* of the partition column, inclusive; INT64_MIN and INT64_MAX for every row */
} BuildRequest;

/* In pieces. Any thread may read it. */
typedef struct BuildProgress {
    atomic_size_t done, total;
} BuildProgress;

typedef struct BuildResult {
    const Model *model;
    SegmentList segments; /* new or changed */
    LIST(ObjectId) dropped;
} BuildResult;

/* The model need not be in the snapshot yet. The result, with its parts, lasts as long as cx. */
MUST_USE bool build_model(Context *cx, Database *database, const Snapshot *snapshot, const Model *model,
                          BuildRequest request, BuildProgress *progress, BuildResult *result);

/* A segment over the region that has a piece of this index alone, and is not for publishing. Its parts are on the heap,
 * and last as long as cx. */
MUST_USE bool build_in_memory(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index,
                              RowRegion region, Segment *segment);

/* Puts a model that was made or changed for a build, as of the snapshot `built_in`. 40001 if it has changed since. */
MUST_USE bool build_put_draft(Context *cx, Transaction *transaction, const Snapshot *built_in, const Snapshot *latest,
                              const Model *draft);

/* Adds the result to a transaction in which the model exists. */
MUST_USE bool build_put(Context *cx, Transaction *transaction, const BuildResult *result);
