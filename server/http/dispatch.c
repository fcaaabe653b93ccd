#include "http/dispatch.h"

#include <inttypes.h>

#include "http/frames_face.h"
#include "http/kylin/face.h"
#include "io/scratch.h"
#include "service/access/caller.h"

void *exchange_begin(void *argument, const char *target, struct MHD_Connection *link)
{
    (void)target;
    Connection *connection = MHD_get_connection_info(link, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection)
        return NULL;
    Exchange *exchange = connection->room;
    const Site *site = argument;
    *exchange = (Exchange){.service = site->service, .avatica = site->avatica, .link = link, .connection = connection};
    exchange->cx.arena.budget = exchange->body.budget = &exchange->service->budget;
    connection_allow(connection, exchange->service->config->request_timeout);
    return exchange;
}

void exchange_end(void *unused, struct MHD_Connection *link, void **state, enum MHD_RequestTerminationCode reason)
{
    (void)unused, (void)link, (void)reason;
    Exchange *exchange = *state;
    if (!exchange)
        return;
    const Config *config = exchange->service->config;
    connection_allow(exchange->connection,
                     exchange->connection->is_known ? config->idle_timeout : config->request_timeout);
    context_free(&exchange->cx);
    buffer_free(&exchange->body);
    *state = NULL;
}

static bool path_matches(const char *pattern, const char *path, String *steps)
{
    for (size_t count = 0; *pattern;) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        steps[count] = (String){path, strcspn(path, "/")};
        if (steps[count].length == 0)
            return false;
        path += steps[count++].length;
        pattern = strchr(pattern, '}') + 1;
    }
    return *path == '\0';
}

static const Route *find_route(Exchange *exchange, const char *method, const char *path)
{
    Context *cx = &exchange->cx;
    if (strcmp(method, MHD_HTTP_METHOD_HEAD) == 0)
        method = MHD_HTTP_METHOD_GET;
    const char *other_method = NULL;
    for (size_t i = 0; i < route_count; i++) {
        String steps[MAX_PATH_ARGUMENTS] = {0};
        if (!path_matches(routes[i].path, path, steps))
            continue;
        if (strcmp(routes[i].method, method) != 0) {
            other_method = routes[i].method;
            continue;
        }
        for (size_t step = 0; step < MAX_PATH_ARGUMENTS && steps[step].data; step++)
            exchange->steps[step] = arena_text(cx, steps[step]);
        return failed(cx) ? NULL : &routes[i];
    }
    if (other_method)
        return fail(cx, SQLSTATE_OBJECT_NOT_FOUND, "there is no such endpoint; this path takes %s", other_method);
    return fail(cx, SQLSTATE_OBJECT_NOT_FOUND, "there is no such endpoint");
}

static bool authorize(Exchange *exchange)
{
    Context *cx = &exchange->cx;
    Right right = exchange->route->right;
    if (right == RIGHT_PUBLIC)
        return true;
    if (!exchange_check_origin(exchange) || !exchange_log_in(exchange))
        return false;
    if (right == RIGHT_LOGIN)
        return true;
    const Snapshot *snapshot = database_snapshot(cx, exchange->service->database);
    Caller caller;
    return snapshot && caller_load(cx, snapshot, exchange->identity.user, 0, &caller) &&
           caller_require(cx, &caller, right);
}

static void take_headers(Exchange *exchange, const char *method, const char *path)
{
    exchange->path = path;
    exchange->route = find_route(exchange, method, path);
    if (exchange->route && authorize(exchange) && exchange->route->body == BODY_IN_FILE)
        exchange->upload = scratch_file(&exchange->cx, exchange->service->config->spill_directory);
}

static bool take_body(Exchange *exchange, String piece)
{
    Context *cx = &exchange->cx;
    const Config *config = exchange->service->config;
    uint64_t offset = exchange->received, limit = exchange->upload ? config->max_upload_size : config->max_request_size;
    exchange->received += piece.length;
    if (limit && exchange->received > limit)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "the request is larger than %s (%" PRIu64 " bytes)",
                      exchange->upload ? "max_upload_size" : "max_request_size", limit);
    connection_allow(exchange->connection, config->request_timeout);
    return exchange->upload ? file_write_at(cx, exchange->upload, offset, piece)
                            : buffer_append(cx, &exchange->body, piece.data, piece.length);
}

/* In the form that the client accepts. */
static bool respond_error(Exchange *exchange)
{
    Error error = exchange->cx.error;
    context_clear_error(&exchange->cx);
    return exchange_accepts(exchange, FRAME_MEDIA_TYPE) ? respond_frames_error(exchange, &error)
                                                        : respond_kylin_error(exchange, &error);
}

enum MHD_Result exchange_step(void *unused, struct MHD_Connection *link, const char *path, const char *method,
                              const char *version, const char *data, size_t *length, void **state)
{
    (void)unused, (void)link, (void)version;
    Exchange *exchange = *state;
    if (!exchange)
        return MHD_NO;
    if (!exchange->path) {
        take_headers(exchange, method, path);
        return MHD_YES;
    }
    if (*length > 0) {
        if (!failed(&exchange->cx) && exchange->route->body != BODY_IGNORED &&
            !take_body(exchange, (String){data, *length}))
            buffer_free(&exchange->body);
        *length = 0;
        return MHD_YES;
    }
    connection_allow(exchange->connection, 0);
    bool has_responded = !failed(&exchange->cx) && exchange->route->handler(exchange);
    return has_responded || (failed(&exchange->cx) && respond_error(exchange)) ? MHD_YES : MHD_NO;
}
