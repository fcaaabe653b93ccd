/* remote.h: runs finished SQL on a source. Every error names the source and shows none of its secrets. While it waits,
 * a call heeds the statement's cancel flag and deadline and the source's timeout. A source that cannot be reached is
 * 08001, and one that fails part-way 08S01. */
#pragma once
#include "catalog/source.h"

typedef struct RemoteQuery RemoteQuery;

/* Sends the query, which must give `count` columns, at least one. Each value is converted to its type here, whatever
 * type the source chose: CHAR loses its padding, further decimals are rounded, and a value that does not fit is an
 * error, as is a NULL for a type that is not nullable. The query lives in cx, and is cancelled at the source if cx is
 * freed before its end. */
MUST_USE RemoteQuery *remote_query_open(Context *cx, const Source *source, const char *sql, const Type *types,
                                        size_t count);

/* Gives flat vectors that last until the next call, and a count of 0 at the end. One thread at a time, each with its
 * own context. */
MUST_USE bool remote_query_next(Context *cx, RemoteQuery *query, Batch *batch);

/* Runs one statement, which the source commits. `changed` is -1 if the source does not tell. */
MUST_USE bool remote_write(Context *cx, const Source *source, const char *sql, int64_t *changed);
