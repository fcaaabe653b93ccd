/* Runs a call's statements through the service, and cuts their rows into frames. */
#include "base/clock.h"
#include "http/avatica/call.h"
#include "http/avatica/frame.h"
#include "http/avatica/types.h"

enum {
    FRAME_BYTES = 1 << 20,
    /* What the Java driver asks for when the program has not chosen. It takes larger frames, which spare round trips.
     */
    UNCHOSEN_FRAME_ROWS = 100
};

bool submission_begin(AvaticaCall *call, String sql, Submission *submission)
{
    Reply *reply = reply_new(call->exchange->service, call->connection->identity);
    if (!reply) {
        context_record_out_of_memory(call->cx);
        return false;
    }
    Context *cx = reply_context(reply);
    const char *text = sql.data ? arena_text(cx, sql) : NULL;
    Request *request = arena_copy(cx, &call->connection->request, 1, sizeof *request);
    if (!context_take_error(call->cx, cx)) {
        reply_free(reply);
        return false;
    }
    request->sql = (String){text, sql.length};
    call->exchange->query_id = reply_query_id(reply);
    *submission = (Submission){reply, cx, request};
    return true;
}

const Result *submission_run(AvaticaCall *call, const Submission *submission, int64_t *count)
{
    reply_start(submission->reply, submission->request);
    const Result *result;
    while ((result = reply_next_result(submission->reply))) {
        call->must_not_repeat |= result->affected_rows >= 0 && !submission->request->toggles.describe_only;
        *count += MAX(result->affected_rows, 0);
        if (result->is_last)
            break;
        for (Batch batch; reply_next_batch(submission->reply, &batch);)
            continue;
    }
    return result;
}

bool submission_end(AvaticaCall *call, Reply *reply)
{
    call->connection->request.session_required = reply_finish(reply).has_session;
    bool is_sound = context_take_error(call->cx, reply_context(reply));
    reply_free(reply);
    return is_sound;
}

bool submission_update(AvaticaCall *call, const Submission *submission, int64_t *count)
{
    const Result *result = submission_run(call, submission, count);
    if (result && result->column_count)
        context_record_error(submission->cx, (Span){0}, SQLSTATE_NOT_SUPPORTED, "a batch cannot hold a query");
    return submission_end(call, submission->reply);
}

static bool has_row(AvaticaStatement *statement)
{
    while (statement->next_row == statement->batch.count) {
        statement->next_row = 0;
        if (!reply_next_batch(statement->reply, &statement->batch))
            return false;
    }
    return true;
}

/* It looks one row ahead, since phoenixdb refuses an empty frame that is not the last. */
bool avatica_next_frame(AvaticaCall *call, AvaticaStatement *statement, int64_t frame_rows)
{
    Bytes *out = &statement->frame;
    if (frame_rows <= 0 || frame_rows == UNCHOSEN_FRAME_ROWS)
        frame_rows = INT64_MAX;
    statement->frame_offset = statement->next_offset;
    avatica_frame_begin(out, call->is_json);
    bool has_more = statement->reply && has_row(statement);
    for (; has_more && frame_rows > 0 && out->length < FRAME_BYTES && !out->failed; frame_rows--) {
        statement->next_offset++;
        has_more = avatica_frame_add_row(reply_context(statement->reply), out, call->is_json, statement->result,
                                         &statement->batch, statement->next_row++) &&
                   has_row(statement);
    }
    avatica_frame_end(out, call->is_json, statement->frame_offset, !has_more);
    statement->fetched_at = clock_monotonic();
    if (statement->reply && !has_more) {
        submission_end(call, statement->reply);
        statement->reply = NULL;
    }
    if (out->failed)
        context_record_out_of_memory(call->cx);
    if (failed(call->cx))
        avatica_statement_close_cursor(statement);
    return !failed(call->cx);
}

Avatica__ResultSetResponse *submission_answer(AvaticaCall *call, const Submission *submission,
                                              AvaticaStatement *statement, int64_t frame_rows)
{
    avatica_statement_close_cursor(statement);
    Avatica__ResultSetResponse *response =
        message_new(call->cx, Avatica__ResultSetResponse, result_set_response, call->connection->id, statement->id);
    const Result *result = response ? submission_run(call, submission, &response->update_count) : NULL;
    if (!result || !result->column_count)
        return submission_end(call, submission->reply) ? response : NULL;
    statement->reply = submission->reply;
    statement->result = result;
    statement->batch.count = statement->next_row = 0;
    statement->next_offset = 0;
    response->update_count = -1;
    response->signature = avatica_signature(call->cx, result, submission->request->sql);
    if (!avatica_next_frame(call, statement, frame_rows))
        return NULL;
    response->first_frame = binary_of_string(bytes_view(&statement->frame));
    return response;
}
