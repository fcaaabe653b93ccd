#include "driver/exchange.h"
#include "driver/log.h"

enum {
    KEPT_BODY_BYTES = 1 << 20
};

/* A forked child must neither use nor close its parent's sockets and session. Call with the shared lock. */
static void notice_fork(Connection *connection)
{
    if (connection->process_generation == platform_process_generation())
        return;
    connection->process_generation = platform_process_generation();
    connection->idle_count = 0;
    connection->session.name[0] = '\0';
    connection->session.in_transaction = false;
}

static bool name_session(Session *session)
{
    char random[SESSION_NAME_BYTES];
    if (!platform_random(random, sizeof random))
        return false;
    format_hex((String){random, sizeof random}, session->name);
    return true;
}

static Client *borrow_client(Connection *connection)
{
    if (connection->idle_count)
        return connection->idle[--connection->idle_count];
    const Options *options = &connection->options;
    return client_new(&(ClientOptions){.url = connection->settings.url,
                                       .user = options_get(options, OPTION_UID),
                                       .password = options_get(options, OPTION_PWD),
                                       .ca_file = options_find(options, OPTION_CA_FILE),
                                       .proxy = options_find(options, OPTION_PROXY),
                                       .connect_timeout_seconds = connection->login_timeout});
}

static bool write_request(Exchange *exchange, void *handle, QueryRequest *request, ClientRequest *post)
{
    Connection *connection = exchange->connection;
    exchange->number = 0;
    if (!request->project) {
        request->project = options_get(&connection->options, OPTION_PROJECT);
        request->session = connection->session.name;
        request->session_required = connection->session.exists;
        request->manual_commit = connection->manual_commit;
        exchange->number = connection->kylin ? 0 : ++connection->session.request_count;
    }
    request->time_zone = options_find(&connection->options, OPTION_TIME_ZONE);
    request->without_cache = !connection->settings.cache;
    request->without_indexes = !connection->settings.indexes;
    request->compress = connection->settings.compress;
    bytes_clear(&exchange->body);
    if (connection->kylin)
        return kylin_request(handle, connection->kylin, request, &exchange->kylin, &exchange->body, post);
    query_request_write(request, &exchange->body);
    post->body = bytes_view(&exchange->body);
    return true;
}

/* Nothing goes out yet, so the shared lock is not held for long. */
static bool start_request(Exchange *exchange, void *handle, QueryRequest *request, uint64_t patience)
{
    Connection *connection = exchange->connection;
    notice_fork(connection);
    if (exchange->cancelled)
        return reject(handle, SQLSTATE_CANCELLED, "the statement was cancelled");
    if (!connection->session.name[0] && !name_session(&connection->session))
        return reject(handle, SQLSTATE_GENERAL, "the system gave no random bytes to name the session");
    ClientRequest post = {QUERY_PATH, QUERY_MEDIA_TYPE, .patience_milliseconds = 1000 * patience};
    if (!write_request(exchange, handle, request, &post))
        return false;
    exchange->process_generation = connection->process_generation;
    exchange->has_rows = exchange->may_write_late = false;
    exchange->client = exchange->body.failed ? NULL : borrow_client(connection);
    return (exchange->client && client_send(exchange->client, &post)) || reject_for_memory(handle);
}

bool exchange_begin(Exchange *exchange, void *handle, QueryRequest request, uint64_t patience)
{
    Connection *connection = exchange->connection;
    exchange_end(exchange);
    log_request(connection->log, &request);
    mutex_lock(&connection->shared_lock);
    bool started = start_request(exchange, handle, &request, patience);
    mutex_unlock(&connection->shared_lock);
    if (!started)
        exchange_end(exchange);
    return started;
}

void exchange_end(Exchange *exchange)
{
    Connection *connection = exchange->connection;
    Client *client = exchange->client;
    if (!client)
        return;
    bool ours = exchange->process_generation == platform_process_generation();
    if (ours)
        client_abandon(client);
    mutex_lock(&connection->shared_lock);
    exchange->client = NULL;
    bool kept = ours && connection->idle_count < MOST_IDLE_CLIENTS;
    if (kept)
        connection->idle[connection->idle_count++] = client;
    mutex_unlock(&connection->shared_lock);
    if (ours && !kept)
        client_free(client);
    exchange->ahead = NULL;
    if (connection->kylin)
        kylin_reply_free(&exchange->kylin);
    if (exchange->body.capacity > KEPT_BODY_BYTES)
        bytes_free(&exchange->body);
}

void exchange_presume_writes(const Exchange *exchange)
{
    Connection *connection = exchange->connection;
    mutex_lock(&connection->shared_lock);
    connection->session.in_transaction |= connection->manual_commit && exchange->number;
    mutex_unlock(&connection->shared_lock);
}

static void note_end(Exchange *exchange, const FrameEnd *end)
{
    Connection *connection = exchange->connection;
    Session *session = &connection->session;
    log_end(connection->log, end);
    exchange->provenance = (Provenance){!end->sqlstate[0], end->is_pushed_down, end->as_of};
    mutex_lock(&connection->shared_lock);
    session->broken = strcmp(end->sqlstate, SQLSTATE_SESSION_LOST) == 0;
    /* The END of a result may have waited in the socket while later statements changed the session. */
    bool current = exchange->number && (!exchange->has_rows || exchange->number == session->request_count);
    if (current && !session->broken) {
        session->exists = end->has_session;
        session->in_transaction = end->in_transaction;
    }
    session->in_transaction |= exchange->may_write_late && end->in_transaction;
    mutex_unlock(&connection->shared_lock);
}

static void report_lost_reply(Exchange *exchange, void *handle, const char *sqlstate, const char *message)
{
    Connection *connection = exchange->connection;
    if (connection->connected && strcmp(sqlstate, SQLSTATE_CANNOT_CONNECT) == 0)
        sqlstate = SQLSTATE_LINK_FAILURE;
    diagnose(handle, NOWHERE, sqlstate, "%s", message);
    log_failure(connection->log, sqlstate, message);
    mutex_lock(&connection->shared_lock);
    connection->session.broken = strcmp(sqlstate, SQLSTATE_LINK_FAILURE) == 0;
    mutex_unlock(&connection->shared_lock);
    if (!exchange->has_rows) /* the statement may have written before its reply was lost */
        exchange_presume_writes(exchange);
    exchange_end(exchange);
}

bool exchange_reject_frame(Exchange *exchange, void *handle)
{
    report_lost_reply(exchange, handle, SQLSTATE_LINK_FAILURE, "the server sent a frame out of order");
    return false;
}

const Frame *exchange_peek(Exchange *exchange, void *handle)
{
    if (exchange->ahead)
        return exchange->ahead;
    if (exchange->process_generation != platform_process_generation()) {
        report_lost_reply(exchange, handle, SQLSTATE_LINK_FAILURE, "the result belongs to the parent process");
        return NULL;
    }
    const Frame *frame = client_next(exchange->client);
    if (!frame) {
        const ClientError *error = client_error(exchange->client);
        exchange->met_stranger = error->is_foreign;
        report_lost_reply(exchange, handle, error->sqlstate, error->message);
        return NULL;
    }
    exchange->has_rows |= frame->kind == FRAME_SCHEMA;
    if (frame->kind == FRAME_END)
        note_end(exchange, &frame->end);
    return exchange->ahead = frame;
}

const Frame *exchange_take(Exchange *exchange, void *handle)
{
    const Frame *frame = exchange_peek(exchange, handle);
    exchange->ahead = NULL;
    if (!frame || frame->kind != FRAME_END || !frame->end.sqlstate[0])
        return frame;
    const FrameEnd *end = &frame->end;
    int length = (int)MIN(end->message.length, (size_t)1024);
    if (end->line)
        diagnose(handle, NOWHERE, end->sqlstate, "%.*s (line %u, column %u)", length, end->message.data, end->line,
                 end->column);
    else
        diagnose(handle, NOWHERE, end->sqlstate, "%.*s", length, end->message.data);
    exchange_end(exchange);
    return NULL;
}

bool exchange_drain(Exchange *exchange, void *handle)
{
    const Frame *frame;
    do
        frame = exchange_take(exchange, handle);
    while (frame && frame->kind != FRAME_END);
    exchange_end(exchange);
    return frame;
}

static void set_cancelled(Exchange *exchange, bool cancelled)
{
    mutex_lock(&exchange->connection->shared_lock);
    exchange->cancelled = cancelled;
    if (cancelled && exchange->client && exchange->process_generation == platform_process_generation())
        client_interrupt(exchange->client);
    mutex_unlock(&exchange->connection->shared_lock);
}

void exchange_cancel(Exchange *exchange)
{
    set_cancelled(exchange, true);
}

void exchange_forget_cancel(Exchange *exchange)
{
    set_cancelled(exchange, false);
}

void exchange_free(Exchange *exchange)
{
    exchange_end(exchange);
    bytes_free(&exchange->body);
}

void exchange_close_idle_sockets(Connection *connection)
{
    mutex_lock(&connection->shared_lock);
    notice_fork(connection);
    while (connection->idle_count)
        client_free(connection->idle[--connection->idle_count]);
    mutex_unlock(&connection->shared_lock);
}
