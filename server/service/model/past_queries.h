/* past_queries.h: the queries of the history, ready to be planned again. */
#pragma once
#include "service/query_log.h"
#include "service/statement.h"

typedef struct PastQuery {
    const QueryRecord *latest; /* of the records that have its text */
    uint64_t runs, elapsed;    /* over all of them */
} PastQuery;

typedef LIST(PastQuery) PastQueryList;

/* The most recent different queries that succeeded, up to `limit` of them, the latest first. */
MUST_USE bool past_queries(Context *cx, QueryRecordList records, size_t limit, PastQueryList *queries);

/* Its plan in normal form; NULL with no error if it is no longer valid. With a `viewer`, a table of which they may
 * read only a part does not exist. */
const Rel *past_query_plan(Context *cx, const Snapshot *snapshot, const Project *project, const Statement *viewer,
                           const PastQuery *query);
