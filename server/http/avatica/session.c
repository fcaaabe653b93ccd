/* The Avatica requests that open, set up and close a connection, and that end its transaction. */
#include <strings.h>

#include "http/avatica/call.h"
#include "shared/utf8.h"

enum {
    /* After a login by properties, the id alone names the caller. Stock clients send a random UUID. */
    SECRET_ID_MIN_BYTES = 16,
    ID_MAX_BYTES = 256,
    READ_COMMITTED = 2
};

static const char *property(const Avatica__OpenConnectionRequest *request, const char *key)
{
    for (size_t i = 0; i < request->n_info; i++)
        if (strcmp(request->info[i]->key, key) == 0 && *request->info[i]->value)
            return request->info[i]->value;
    return NULL;
}

/* Tools that cannot set a property can put it in the URL. */
static const char *setting(AvaticaCall *call, const Avatica__OpenConnectionRequest *request, const char *key)
{
    const char *value = property(request, key);
    if (!value)
        value = exchange_argument(call->exchange, key);
    return !value || utf8_is_valid(string_of(value))
               ? value
               : fail(call->cx, SQLSTATE_BAD_ENCODING, "%s is not valid UTF-8", key);
}

/* Credentials are checked on every request, so that a new password or a dropped token takes effect at once. */
static bool identify(AvaticaCall *call, const AvaticaConnection *connection)
{
    Exchange *exchange = call->exchange;
    call->lacks_credentials = !connection->secret.data && !exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    return connection->secret.data ? exchange_log_in_as(exchange, connection->user, connection->secret)
                                   : exchange_log_in(exchange);
}

bool avatica_check_caller(AvaticaCall *call)
{
    return identify(call, call->connection) &&
           (call->exchange->identity.user == call->connection->identity.user ||
            reject(call->cx, SQLSTATE_ACCESS_DENIED, "the connection belongs to another user"));
}

/* With no text, the service only checks the project and the zone. */
static bool run(AvaticaCall *call, String sql)
{
    Submission submission;
    return submission_begin(call, sql, &submission) && submission_update(call, &submission, &(int64_t){0});
}

void *avatica_open_connection(AvaticaCall *call, const void *message)
{
    const Avatica__OpenConnectionRequest *request = message;
    AvaticaConnection model = {.id = request->connection_id,
                               .request = {.project = setting(call, request, "project"),
                                           .time_zone = setting(call, request, "time_zone"),
                                           .peer = call->exchange->connection->peer}};
    const char *user = property(request, "user"), *password = property(request, "password");
    if (password) {
        model.user = string_of(user ? user : "");
        model.secret = string_of(password);
    }
    if (failed(call->cx) || !identify(call, &model))
        return NULL;
    String id = string_of(model.id);
    size_t shortest = password ? SECRET_ID_MIN_BYTES : 1;
    if (id.length < shortest || id.length > ID_MAX_BYTES || !utf8_is_valid(id))
        return fail(call->cx, SQLSTATE_CONNECTION_REJECTED, "the connection id must be text of %zu to %d bytes",
                    shortest, ID_MAX_BYTES);
    model.identity = call->exchange->identity;
    AvaticaCall trial = *call;
    trial.connection = &model;
    return run(&trial, (String){0}) && avatica_connection_open(call->cx, call->exchange->avatica, &model)
               ? avatica_empty_response(call)
               : NULL;
}

void *avatica_close_connection(AvaticaCall *call, const void *message)
{
    (void)message;
    call->closes_connection = true;
    return avatica_empty_response(call);
}

/* A commit that succeeded may be repeated. One that failed would then find nothing to do, and seem to succeed. */
static bool commit(AvaticaCall *call)
{
    bool is_committed = run(call, STRING("COMMIT"));
    call->must_not_repeat = !is_committed;
    return is_committed;
}

void *avatica_commit(AvaticaCall *call, const void *message)
{
    (void)message;
    void *response = avatica_empty_response(call); /* first, since nothing may fail after a commit */
    return response && commit(call) ? response : NULL;
}

void *avatica_roll_back(AvaticaCall *call, const void *message)
{
    (void)message;
    bool is_done = run(call, STRING("ROLLBACK"));
    call->must_not_repeat = false;
    return is_done ? avatica_empty_response(call) : NULL;
}

static bool change_properties(AvaticaCall *call, const Avatica__ConnectionProperties *wanted)
{
    AvaticaConnection *connection = call->connection;
    if (*wanted->schema && strcasecmp(wanted->schema, DEFAULT_SCHEMA) != 0)
        return reject(call->cx, SQLSTATE_NOT_SUPPORTED, "the current schema cannot change; qualify names instead");
    if (wanted->has_read_only)
        connection->is_read_only = wanted->read_only;
    if (!wanted->has_auto_commit)
        return true;
    if (wanted->auto_commit && connection->request.manual_commit && !commit(call))
        return false;
    connection->request.manual_commit = !wanted->auto_commit;
    return true;
}

void *avatica_sync_connection(AvaticaCall *call, const void *message)
{
    const Avatica__ConnectionSyncRequest *request = message;
    if (request->conn_props && !change_properties(call, request->conn_props))
        return NULL;
    Avatica__ConnectionProperties *properties =
        message_new(call->cx, Avatica__ConnectionProperties, connection_properties,
                    .auto_commit = !call->connection->request.manual_commit,
                    .read_only = call->connection->is_read_only, .transaction_isolation = READ_COMMITTED,
                    .schema = DEFAULT_SCHEMA, .has_auto_commit = true, .has_read_only = true);
    return message_new(call->cx, Avatica__ConnectionSyncResponse, connection_sync_response, properties);
}
