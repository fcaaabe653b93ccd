#include "http/avatica/connection.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdlib.h>

#include "base/clock.h"

enum {
    MAX_CONNECTIONS_PER_USER = 4096,
    MAX_STATEMENTS = 4096,
    SWEEP_MICROS = 250 * MICROS_PER_MILLI,
    RESEND_MICROS = 180 * 1000 * MICROS_PER_MILLI /* after this long, the driver gives up and does not send again */
};

struct Avatica {
    Service *service;
    Connections *sockets;
    pthread_mutex_t lock;
    AvaticaConnection *connections;
    uint64_t opened_count;
    int64_t next_sweep; /* belongs to the thread that sweeps */
};

Avatica *avatica_new(Context *cx, Service *service, Connections *sockets)
{
    return arena_copy(cx, &(Avatica){service, sockets, PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(Avatica));
}

void avatica_statement_close_cursor(AvaticaStatement *statement)
{
    if (statement->reply)
        reply_free(statement->reply);
    statement->reply = NULL;
    bytes_free(&statement->frame);
    statement->frame = (Bytes){0};
}

AvaticaStatement *avatica_statement_new(Context *cx, AvaticaConnection *connection)
{
    if (connection->statement_count == MAX_STATEMENTS || connection->last_statement_id == INT32_MAX)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "a connection may have %d open statements", MAX_STATEMENTS);
    AvaticaStatement *statement = malloc(sizeof *statement);
    if (!statement) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    *statement = (AvaticaStatement){.id = ++connection->last_statement_id, .next = connection->statements};
    connection->statement_count++;
    return connection->statements = statement;
}

static AvaticaStatement **place_of_statement(AvaticaConnection *connection, int32_t id)
{
    AvaticaStatement **place = &connection->statements;
    while (*place && (*place)->id != id)
        place = &(*place)->next;
    return place;
}

AvaticaStatement *avatica_statement_find(Context *cx, AvaticaConnection *connection, int32_t id)
{
    AvaticaStatement *statement = *place_of_statement(connection, id);
    return statement ? statement : fail(cx, SQLSTATE_BAD_STATEMENT, "statement %d is closed or was never made", id);
}

void avatica_statement_close(AvaticaConnection *connection, int32_t id)
{
    AvaticaStatement **place = place_of_statement(connection, id), *statement = *place;
    if (!statement)
        return;
    *place = statement->next;
    connection->statement_count--;
    avatica_statement_close_cursor(statement);
    bytes_free(&statement->prepared_sql);
    free(statement);
}

/* A cursor's statement runs on between requests, when there is no socket to watch. */
static bool is_abandoned(void *argument)
{
    AvaticaConnection *connection = argument;
    pthread_mutex_lock(&connection->socket_lock);
    bool has_left = connection->socket && connection_is_abandoned(connection->socket);
    pthread_mutex_unlock(&connection->socket_lock);
    return has_left;
}

static void watch_socket(AvaticaConnection *connection, Connection *socket)
{
    pthread_mutex_lock(&connection->socket_lock);
    connection->socket = socket;
    pthread_mutex_unlock(&connection->socket_lock);
}

static void free_connection(AvaticaConnection *connection)
{
    if (connection->secret.data)
        OPENSSL_cleanse((char *)connection->secret.data, connection->secret.length);
    context_free(&connection->cx);
    free(connection);
}

static void end_connection(Avatica *avatica, AvaticaConnection *connection)
{
    while (connection->statements)
        avatica_statement_close(connection, connection->statements->id);
    connection->request.close_session = true;
    Reply *reply = reply_new(avatica->service, connection->identity);
    if (reply) {
        reply_start(reply, &connection->request);
        reply_free(reply);
    }
    free_connection(connection);
}

static AvaticaConnection **place_of_connection(Avatica *avatica, const char *id)
{
    AvaticaConnection **place = &avatica->connections;
    while (*place && ((*place)->is_closed || strlen((*place)->id) != strlen(id) ||
                      CRYPTO_memcmp((*place)->id, id, strlen(id)) != 0))
        place = &(*place)->next;
    return place;
}

static const char *copy_text(Context *cx, const char *text)
{
    return text ? arena_text(cx, string_of(text)) : NULL;
}

static AvaticaConnection *copy_connection(Context *cx, const AvaticaConnection *model, uint64_t number)
{
    AvaticaConnection *connection = malloc(sizeof *connection);
    if (!connection) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    *connection = (AvaticaConnection){.identity = model->identity,
                                      .turn = PTHREAD_MUTEX_INITIALIZER,
                                      .socket_lock = PTHREAD_MUTEX_INITIALIZER,
                                      .used_at = clock_monotonic()};
    Context *own = &connection->cx;
    connection->id = arena_text(own, string_of(model->id));
    if (model->secret.data) {
        connection->user = (String){arena_text(own, model->user), model->user.length};
        connection->secret = (String){arena_text(own, model->secret), model->secret.length};
    }
    connection->request = (Request){.project = copy_text(own, model->request.project),
                                    .time_zone = copy_text(own, model->request.time_zone),
                                    .session = arena_printf(own, "avatica %" PRIu64, number),
                                    .peer = copy_text(own, model->request.peer),
                                    .is_abandoned = is_abandoned,
                                    .abandoned_argument = connection};
    if (context_take_error(cx, own))
        return connection;
    free_connection(connection);
    return NULL;
}

static bool add_connection(Context *cx, Avatica *avatica, const AvaticaConnection *model)
{
    AvaticaConnection **place = place_of_connection(avatica, model->id);
    /* One that is still unused was opened by this same request, whose answer was lost. */
    if (*place)
        return ((*place)->identity.user == model->identity.user && !(*place)->holders &&
                !(*place)->last_statement_id) ||
               reject(cx, SQLSTATE_CONNECTION_REJECTED, "the connection id is in use");
    size_t count = 0;
    for (const AvaticaConnection *other = avatica->connections; other; other = other->next)
        count += other->identity.user == model->identity.user;
    if (count >= MAX_CONNECTIONS_PER_USER)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a user may have %d open connections", MAX_CONNECTIONS_PER_USER);
    *place = copy_connection(cx, model, ++avatica->opened_count);
    return *place != NULL;
}

bool avatica_connection_open(Context *cx, Avatica *avatica, const AvaticaConnection *model)
{
    pthread_mutex_lock(&avatica->lock);
    bool is_added = add_connection(cx, avatica, model);
    pthread_mutex_unlock(&avatica->lock);
    return is_added;
}

AvaticaConnection *avatica_connection_acquire(Avatica *avatica, const char *id, Connection *socket)
{
    pthread_mutex_lock(&avatica->lock);
    AvaticaConnection *connection = *place_of_connection(avatica, id);
    if (connection)
        connection->holders++;
    pthread_mutex_unlock(&avatica->lock);
    if (!connection)
        return NULL;
    pthread_mutex_lock(&connection->turn);
    if (connection->is_closed) {
        avatica_connection_release(avatica, connection, true);
        return NULL;
    }
    watch_socket(connection, socket);
    return connection;
}

void avatica_connection_release(Avatica *avatica, AvaticaConnection *connection, bool closes)
{
    watch_socket(connection, NULL);
    pthread_mutex_lock(&avatica->lock);
    connection->is_closed = closes;
    connection->used_at = clock_monotonic();
    pthread_mutex_unlock(&connection->turn);
    bool ends = --connection->holders == 0 && closes;
    if (ends) {
        AvaticaConnection **place = &avatica->connections;
        while (*place != connection)
            place = &(*place)->next;
        *place = connection->next;
    }
    pthread_mutex_unlock(&avatica->lock);
    if (ends)
        end_connection(avatica, connection);
}

bool avatica_may_be_resent(Avatica *avatica, const Receipt *receipt, uint64_t body_hash)
{
    return receipt->answered_at && receipt->body_hash == body_hash &&
           clock_monotonic() - receipt->answered_at < RESEND_MICROS &&
           !connections_has_live(avatica->sockets, receipt->socket);
}

static bool is_overdue(int64_t since, uint64_t timeout)
{
    return timeout && (uint64_t)(clock_monotonic() - since) > timeout;
}

static void end_connections(Avatica *avatica, AvaticaConnection *list)
{
    for (AvaticaConnection *next; list; list = next) {
        next = list->next;
        end_connection(avatica, list);
    }
}

void avatica_expire(Avatica *avatica)
{
    if (clock_monotonic() < avatica->next_sweep)
        return;
    avatica->next_sweep = clock_monotonic() + SWEEP_MICROS;
    const Config *config = avatica->service->config;
    AvaticaConnection *expired = NULL;
    pthread_mutex_lock(&avatica->lock);
    for (AvaticaConnection **place = &avatica->connections, *connection; (connection = *place);) {
        if (!connection->holders && is_overdue(connection->used_at, config->session_timeout)) {
            *place = connection->next;
            connection->next = expired;
            expired = connection;
            continue;
        }
        for (AvaticaStatement *idle = connection->holders ? NULL : connection->statements; idle; idle = idle->next)
            if (idle->frame.length && is_overdue(idle->fetched_at, config->idle_timeout))
                avatica_statement_close_cursor(idle);
        place = &connection->next;
    }
    pthread_mutex_unlock(&avatica->lock);
    end_connections(avatica, expired);
}

void avatica_stop(Avatica *avatica)
{
    end_connections(avatica, avatica->connections);
    avatica->connections = NULL;
}
