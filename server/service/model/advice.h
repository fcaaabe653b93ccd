/* advice.h: picks indexes for the queries of a project's history, by the time that those took for each byte that their
 * indexes would. */
#pragma once
#include "cube/design/design.h"
#include "service/model/past_queries.h"

/* New indexes that some queries need, all of them. */
typedef struct Recommendation {
    const PastQuery *example;
    DesignedIndexes indexes;
    uint64_t runs, elapsed;
    uint64_t bytes; /* estimated, of the indexes that no earlier recommendation has */
} Recommendation;

typedef struct Advice {
    Design design;
    LIST(Recommendation) chosen; /* the best first */
    DesignedIndexes reused;      /* indexes that exist and suit some query */
} Advice;

/* `advice` is zeroed but for its design. `viewer` is as for past_query_plan. */
MUST_USE bool advise(Context *cx, Advice *advice, QueryRecordList records, const Statement *viewer, uint64_t budget);

/* For a project that has the setting: if it has run queries since that time, builds what they need, so far as its
 * automatic models stay within the setting's size. */
MUST_USE bool apply_advice(Context *cx, Service *service, const Project *project, int64_t since);
