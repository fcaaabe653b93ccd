/* request.h: what a face asks of the service, in terms that belong to no protocol. A zeroed field is its default. */
#pragma once
#include "expr/expr.h"
#include "sql/parser.h"

/* For profiling: where a query stops. It then returns no rows, and its history says what that much cost. */
typedef enum StopAfter {
    STOP_NEVER,
    STOP_AFTER_SCAN,
    STOP_AFTER_FILTER,
    STOP_AFTER_AGGREGATE
} StopAfter;

/* These last for one request. */
typedef struct Toggles {
    uint64_t max_rows;                      /* of each result */
    uint64_t default_limit, default_offset; /* for a query that has none of its own */
    uint64_t timeout;                       /* in microseconds */
    bool describe_only;
    bool no_cache, no_indexes, no_skip_scan;
    const char *forced_model; /* the only model that may answer, and must */
    StopAfter stop_after;
    bool case_sensitive;
    ParseOptions parse;
} Toggles;

/* Constants, row after row: one for each marker of the text. */
typedef struct Parameters {
    const Expr *const *values;
    size_t count, row_count;
} Parameters;

typedef struct Request {
    String sql; /* with NULL data, the request only checks the project and the zone */
    const char *project, *time_zone;
    Parameters parameters;
    Toggles toggles;

    const char *session; /* names the connection's state; NULL if it can have none */
    bool session_required, close_session, manual_commit;

    const char *upload_path; /* a file that came with the request, for COPY FROM to read instead of those it names */

    const char *label; /* chosen by the client; its user can give it to KILL QUERY instead of the id */
    const char *peer;  /* the client's address, for the audit log */
    /* Whether the client has left. Called from any thread. */
    bool (*is_abandoned)(void *argument);
    void *abandoned_argument;
} Request;
