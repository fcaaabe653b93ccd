/* query_request.h: the JSON body of POST /kylin/api/query, as our own clients write it (docs/protocol.md). */
#pragma once
#include "shared/bytes.h"
#include "shared/types.h"

#define QUERY_PATH "/kylin/api/query"
#define QUERY_MEDIA_TYPE "application/json"

/* A zeroed request has every default. */
typedef struct QueryRequest {
    String sql; /* with NULL data, the request only checks the login and describes the server */
    const char *project;
    const char *time_zone; /* may be NULL */

    const char *session;   /* chosen by the client; may be NULL */
    bool session_required; /* the last END had has_session */
    bool close_session;
    bool manual_commit;

    bool prepare_only, without_cache, without_indexes, compress;
    uint64_t max_rows, timeout_milliseconds; /* 0 for no limit */

    const TypeId *parameter_types;
    size_t parameter_count, parameter_row_count;
    /* Row after row, as format_value writes them; VARBINARY as its bytes. NULL data is NULL. */
    const String *parameter_values;
} QueryRequest;

/* Appends the body. The caller checks out->failed. */
void query_request_write(const QueryRequest *request, Bytes *out);
/* Only the member that Kylin shares, for a body that is being written. */
void query_request_write_toggles(const QueryRequest *request, Bytes *out);
