/* call.h: one Avatica request on an acquired connection, and the steps from which its handlers are made.
 * A failure is recorded in the call's context. */
#pragma once
#include "http/avatica/connection.h"
#include "http/avatica/wire.h"
#include "http/exchange.h"

#define SQLSTATE_BAD_CURSOR "24000"

typedef struct AvaticaCall {
    Exchange *exchange;
    Context *cx;
    bool is_json;
    AvaticaConnection *connection;
    bool lacks_credentials, closes_connection;
    bool must_not_repeat; /* running it again would write again, or hide a failed commit */
} AvaticaCall;

/* A statement on its way to the service. Until it runs, the caller may add to the request, in `cx`. */
typedef struct Submission {
    Reply *reply;
    Context *cx;
    Request *request;
} Submission;

MUST_USE bool submission_begin(AvaticaCall *call, String sql, Submission *submission);

/* Runs it up to the rows of its last statement, and adds the rows that changed to `count`. */
MUST_USE const Result *submission_run(AvaticaCall *call, const Submission *submission, int64_t *count);

/* Frees it. False if it failed. */
bool submission_end(AvaticaCall *call, Reply *reply);

/* Runs and ends it. It must return no rows. */
MUST_USE bool submission_update(AvaticaCall *call, const Submission *submission, int64_t *count);

/* Runs it and answers with an update count or a first frame. The statement takes it over, as its cursor. */
MUST_USE Avatica__ResultSetResponse *submission_answer(AvaticaCall *call, const Submission *submission,
                                                       AvaticaStatement *statement, int64_t frame_rows);

/* Leaves the cursor's next frame in the statement. */
MUST_USE bool avatica_next_frame(AvaticaCall *call, AvaticaStatement *statement, int64_t frame_rows);

/* Takes the request's message, and returns the response's or NULL. */
typedef void *AvaticaHandler(AvaticaCall *call, const void *message);

AvaticaHandler avatica_open_connection, avatica_close_connection, avatica_sync_connection, avatica_commit,
    avatica_roll_back;
AvaticaHandler avatica_create_statement, avatica_close_statement, avatica_prepare, avatica_prepare_and_execute,
    avatica_execute, avatica_fetch, avatica_sync_results, avatica_execute_commands, avatica_execute_batch;
AvaticaHandler avatica_database_properties, avatica_catalogs, avatica_schemas, avatica_table_types, avatica_tables,
    avatica_columns, avatica_type_info;

/* Makes the statement a cursor over the metadata that the state names. */
MUST_USE bool avatica_open_metadata(AvaticaCall *call, AvaticaStatement *statement, const Avatica__QueryState *state);

/* Checks that the request may use the call's connection. */
MUST_USE bool avatica_check_caller(AvaticaCall *call);

static inline void *avatica_empty_response(const AvaticaCall *call)
{
    return message_new(call->cx, Avatica__EmptyResponse, empty_response);
}
