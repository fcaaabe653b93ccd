/* The Avatica requests that make, run and read statements. A lost statement or cursor is an error, and never the
 * protocol's "missing", on which the driver would run the text again and read on from another snapshot. */
#include <inttypes.h>

#include "http/avatica/call.h"
#include "http/avatica/types.h"

enum {
    SUCCESS_NO_INFO = -2 /* JDBC's count for a row of a batch whose own count is unknown */
};

void *avatica_create_statement(AvaticaCall *call, const void *message)
{
    (void)message;
    const AvaticaStatement *statement = avatica_statement_new(call->cx, call->connection);
    return statement ? message_new(call->cx, Avatica__CreateStatementResponse, create_statement_response,
                                   call->connection->id, statement->id)
                     : NULL;
}

void *avatica_close_statement(AvaticaCall *call, const void *message)
{
    const Avatica__CloseStatementRequest *request = message;
    avatica_statement_close(call->connection, request->statement_id);
    return avatica_empty_response(call);
}

/* Clients fill an older field, a newer one or both, and mean "no limit" by 0 or less. */
static int64_t row_limit(int64_t older, int64_t newer)
{
    return newer ? MAX(newer, 0) : MAX(older, 0);
}

static Avatica__Signature *describe(AvaticaCall *call, String sql)
{
    Submission submission;
    if (!submission_begin(call, sql, &submission))
        return NULL;
    submission.request->toggles.describe_only = true;
    const Result *result = submission_run(call, &submission, &(int64_t){0});
    Avatica__Signature *signature = result ? avatica_signature(call->cx, result, sql) : NULL;
    return submission_end(call, submission.reply) ? signature : NULL;
}

void *avatica_prepare(AvaticaCall *call, const void *message)
{
    const Avatica__PrepareRequest *request = message;
    String sql = string_of_binary(request->sql);
    Avatica__Signature *signature = describe(call, sql);
    AvaticaStatement *statement = signature ? avatica_statement_new(call->cx, call->connection) : NULL;
    if (!statement)
        return NULL;
    statement->max_rows = (uint64_t)row_limit(request->max_row_count, request->max_rows_total);
    bytes_append(&statement->prepared_sql, sql.data, sql.length);
    if (statement->prepared_sql.failed)
        context_record_out_of_memory(call->cx);
    return message_new(call->cx, Avatica__PrepareResponse, prepare_response,
                       message_new(call->cx, Avatica__PrepareResponse__Handle, prepare_response__handle,
                                   call->connection->id, statement->id, signature));
}

/* The response is made first, since nothing may fail once a write has committed. */
static void *answer(AvaticaCall *call, const Submission *submission, AvaticaStatement *statement, int64_t frame_rows)
{
    Avatica__ResultSetResponse **results = arena_new(call->cx, Avatica__ResultSetResponse *);
    void *response = message_new(call->cx, Avatica__ExecuteResponse, execute_response, 1, results);
    if (!results || !response) {
        submission_end(call, submission->reply);
        return NULL;
    }
    *results = submission_answer(call, submission, statement, frame_rows);
    return response;
}

void *avatica_prepare_and_execute(AvaticaCall *call, const void *message)
{
    const Avatica__PrepareAndExecuteRequest *request = message;
    AvaticaStatement *statement = avatica_statement_find(call->cx, call->connection, request->statement_id);
    Submission submission;
    if (!statement || !submission_begin(call, string_of_binary(request->sql), &submission))
        return NULL;
    submission.request->toggles.max_rows = (uint64_t)row_limit(request->max_row_count, request->max_rows_total);
    return answer(call, &submission, statement, request->max_rows_in_first_frame);
}

static AvaticaStatement *find_prepared(AvaticaCall *call, int32_t id)
{
    AvaticaStatement *statement = avatica_statement_find(call->cx, call->connection, id);
    if (statement && !statement->prepared_sql.length)
        return fail(call->cx, SQLSTATE_BAD_STATEMENT, "statement %d is not prepared", id);
    return statement;
}

/* A bad value fails the submission when it runs. */
static bool begin_prepared(AvaticaCall *call, const AvaticaStatement *statement,
                           Avatica__ExecuteBatchRequest__Row *const *rows, size_t row_count, Submission *submission)
{
    if (!submission_begin(call, bytes_view(&statement->prepared_sql), submission))
        return false;
    Context *cx = submission->cx;
    size_t count = rows[0]->n_values;
    ExprList values = {0};
    for (size_t row = 0; row < row_count && !failed(cx); row++) {
        if (rows[row]->n_values != count)
            context_record_error(cx, (Span){0}, SQLSTATE_WRONG_PARAMETER_COUNT, "the batch's rows differ in length");
        for (size_t i = 0; i < count && !failed(cx); i++)
            list_push(cx, &values, avatica_parameter(cx, rows[row]->values[i], call->is_json, i + 1));
    }
    submission->request->parameters = (Parameters){values.items, count, row_count};
    submission->request->toggles.max_rows = statement->max_rows;
    return true;
}

void *avatica_execute(AvaticaCall *call, const void *message)
{
    const Avatica__ExecuteRequest *request = message;
    AvaticaStatement *statement = find_prepared(call, request->statement_handle->id);
    Avatica__ExecuteBatchRequest__Row *row = &(Avatica__ExecuteBatchRequest__Row){
        .n_values = request->n_parameter_values, .values = request->parameter_values};
    Submission submission;
    if (!statement || !begin_prepared(call, statement, &row, 1, &submission))
        return NULL;
    return answer(call, &submission, statement, row_limit(request->max_row_count, request->first_frame_max_size));
}

static bool check_cursor(Context *cx, const AvaticaStatement *statement, int64_t offset)
{
    if (!statement->frame.length)
        return reject(cx, SQLSTATE_BAD_CURSOR, "statement %d has no cursor: it failed, expired or was never opened",
                      statement->id);
    return offset == statement->frame_offset || offset == statement->next_offset ||
           reject(cx, SQLSTATE_BAD_CURSOR, "the cursor is at row %" PRId64 " and cannot move to row %" PRId64,
                  statement->next_offset, offset);
}

void *avatica_fetch(AvaticaCall *call, const void *message)
{
    const Avatica__FetchRequest *request = message;
    AvaticaStatement *statement = avatica_statement_find(call->cx, call->connection, request->statement_id);
    if (!statement || !check_cursor(call->cx, statement, request->offset))
        return NULL;
    if (request->offset != statement->frame_offset &&
        !avatica_next_frame(call, statement, row_limit(request->fetch_max_row_count, request->frame_max_size)))
        return NULL;
    return message_new(call->cx, Avatica__FetchResponse, fetch_response,
                       binary_of_string(bytes_view(&statement->frame)));
}

void *avatica_sync_results(AvaticaCall *call, const void *message)
{
    const Avatica__SyncResultsRequest *request = message;
    AvaticaStatement *statement = avatica_statement_find(call->cx, call->connection, request->statement_id);
    bool is_metadata = request->state && request->state->type == AVATICA__QUERY_STATE__KIND__METADATA;
    if (!statement || (is_metadata && !avatica_open_metadata(call, statement, request->state)) ||
        !check_cursor(call->cx, statement, request->offset))
        return NULL;
    return message_new(call->cx, Avatica__SyncResultsResponse, sync_results_response, .more_results = true);
}

static Avatica__ExecuteBatchResponse *new_batch_response(AvaticaCall *call, int32_t statement_id, size_t count)
{
    Avatica__ExecuteBatchResponse *response =
        message_new(call->cx, Avatica__ExecuteBatchResponse, execute_batch_response, call->connection->id, statement_id,
                    count, arena_array(call->cx, int64_t, count));
    return failed(call->cx) ? NULL : response;
}

void *avatica_execute_commands(AvaticaCall *call, const void *message)
{
    const Avatica__PrepareAndExecuteBatchRequest *request = message;
    if (!avatica_statement_find(call->cx, call->connection, request->statement_id))
        return NULL;
    Avatica__ExecuteBatchResponse *response = new_batch_response(call, request->statement_id, request->n_sql_commands);
    for (size_t i = 0; response && i < request->n_sql_commands; i++) {
        Submission submission;
        if (!submission_begin(call, string_of_binary(request->sql_commands[i]), &submission) ||
            !submission_update(call, &submission, &response->update_counts[i]))
            return NULL;
    }
    return response;
}

static bool adds_one_row(Context *cx, String sql)
{
    AstStatementList statements = {0};
    if (!parse_statements(cx, sql, &(ParseOptions){0}, &statements) || statements.count != 1)
        return false;
    const AstStatement *ast = statements.items[0];
    if (ast->kind != STATEMENT_INSERT && ast->kind != STATEMENT_UPSERT)
        return false;
    const AstQuery *source = ast->insert.source;
    return source && source->kind == AST_QUERY_VALUES && source->rows.count == 1;
}

/* The service runs many rows of parameters as one statement, far faster, but gives only their total. That tells each
 * row's count only if none can exceed 1, so other statements run row by row. */
void *avatica_execute_batch(AvaticaCall *call, const void *message)
{
    const Avatica__ExecuteBatchRequest *request = message;
    const AvaticaStatement *statement = find_prepared(call, request->statement_id);
    size_t row_count = request->n_parameter_values;
    Avatica__ExecuteBatchResponse *response = statement ? new_batch_response(call, statement->id, row_count) : NULL;
    if (!response || row_count == 0)
        return response;
    bool runs_as_one =
        request->parameter_values[0]->n_values && adds_one_row(call->cx, bytes_view(&statement->prepared_sql));
    size_t step = runs_as_one ? row_count : 1;
    int64_t *counts = response->update_counts;
    for (size_t row = 0; row < row_count; row += step) {
        Submission submission;
        if (!begin_prepared(call, statement, request->parameter_values + row, step, &submission) ||
            !submission_update(call, &submission, &counts[row]))
            return NULL;
    }
    int64_t each = counts[0] == (int64_t)step ? 1 : SUCCESS_NO_INFO;
    for (size_t row = 0; step > 1 && row < row_count; row++)
        counts[row] = each;
    return response;
}
