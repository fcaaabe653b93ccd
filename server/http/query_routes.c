/* The routes that run statements. */
#include "http/frames_face.h"
#include "http/kylin/face.h"
#include "http/query_body.h"

static void free_reply(void *reply)
{
    reply_free(reply);
}

static Reply *new_reply(Exchange *exchange)
{
    Reply *reply = reply_new(exchange->service, exchange->identity);
    if (!reply) {
        context_record_out_of_memory(&exchange->cx);
        return NULL;
    }
    exchange->query_id = reply_query_id(reply);
    return context_defer(&exchange->cx, free_reply, reply) ? reply : NULL;
}

static bool answer(Exchange *exchange, Reply *reply, QueryBody *body)
{
    Request *request = &body->request;
    bool wants_frames = exchange_accepts(exchange, FRAME_MEDIA_TYPE);
    if (!wants_frames && (!request->sql.data || sql_is_blank(request->sql)))
        return reject(&exchange->cx, SQLSTATE_BAD_ARGUMENT, "the request has no sql");
    exchange_describe_client(exchange, request);
    exchange->reply = reply;
    reply_start(reply, request);
    return wants_frames ? respond_frames(exchange, reply, !request->sql.data, body->compress)
                        : respond_kylin_json(exchange, reply);
}

static bool answer_body(Exchange *exchange, bool describe_only)
{
    QueryBody *body = arena_new(&exchange->cx, QueryBody);
    Reply *reply = body ? new_reply(exchange) : NULL;
    if (!reply)
        return false;
    bool is_read = query_body_read(reply_context(reply), (String){exchange->body.data, exchange->body.length}, body);
    buffer_free(&exchange->body);
    body->request.toggles.describe_only |= describe_only;
    /* In frames the error goes through the reply, whose END also tells the client the state of its session. */
    if (is_read || exchange_accepts(exchange, FRAME_MEDIA_TYPE))
        return answer(exchange, reply, body);
    const Error *error = &reply_context(reply)->error;
    bool lacks_memory = strcmp(error->sqlstate, SQLSTATE_OUT_OF_MEMORY) == 0;
    return reject(&exchange->cx, lacks_memory ? SQLSTATE_OUT_OF_MEMORY : SQLSTATE_BAD_ARGUMENT, "%s", error->message);
}

bool handle_query(Exchange *exchange)
{
    return answer_body(exchange, false);
}

bool handle_describe(Exchange *exchange)
{
    return answer_body(exchange, true);
}

bool handle_upload(Exchange *exchange)
{
    const char *sql = exchange_argument(exchange, "sql");
    if (!sql)
        return reject(&exchange->cx, SQLSTATE_BAD_ARGUMENT, "an upload needs a COPY statement in its sql argument");
    const char *type = exchange_header(exchange, "Content-Type");
    if (type && text_starts_with(type, "multipart/"))
        return reject(&exchange->cx, SQLSTATE_BAD_ARGUMENT,
                      "an upload's body is the file itself, not a form: use curl's --data-binary, not -F");
    QueryBody *body = arena_new(&exchange->cx, QueryBody);
    Reply *reply = body ? new_reply(exchange) : NULL;
    if (!reply)
        return false;
    body->request = (Request){.sql = string_of(sql),
                              .project = exchange_argument(exchange, "project"),
                              .upload_path = exchange->upload->path};
    return answer(exchange, reply, body);
}
