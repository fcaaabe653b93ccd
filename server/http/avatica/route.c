/* Avatica's one endpoint: reads a request, takes its connection's turn, and answers in the same serialisation. */
#include "base/clock.h"
#include "base/hash.h"
#include "http/avatica/call.h"
#include "http/respond.h"
#include "shared/ascii.h"

enum {
    /* Code 1 would make the driver open a lost connection again, without its transaction, and carry on. */
    GENERAL_ERROR_CODE = -1
};

typedef struct Names {
    const char *json, *protobuf; /* the latter without "Request" or "Response" */
} Names;

typedef struct Operation {
    Names request, response;
    const ProtobufCMessageDescriptor *descriptor;
    AvaticaHandler *handler;
} Operation;

#define MESSAGE(name) &avatica__##name##_request__descriptor

static const Operation operations[] = {
    {{"execute", "Execute"}, {"executeResults", "Execute"}, MESSAGE(execute), avatica_execute},
    {{"fetch", "Fetch"}, {"fetch", "Fetch"}, MESSAGE(fetch), avatica_fetch},
    {{"prepare", "Prepare"}, {"prepare", "Prepare"}, MESSAGE(prepare), avatica_prepare},
    {{"prepareAndExecute", "PrepareAndExecute"},
     {"executeResults", "Execute"},
     MESSAGE(prepare_and_execute),
     avatica_prepare_and_execute},
    {{"executeBatch", "ExecuteBatch"}, {"executeBatch", "ExecuteBatch"}, MESSAGE(execute_batch), avatica_execute_batch},
    {{"prepareAndExecuteBatch", "PrepareAndExecuteBatch"},
     {"executeBatch", "ExecuteBatch"},
     MESSAGE(prepare_and_execute_batch),
     avatica_execute_commands},
    {{"syncResults", "SyncResults"}, {"syncResults", "SyncResults"}, MESSAGE(sync_results), avatica_sync_results},
    {{"createStatement", "CreateStatement"},
     {"createStatement", "CreateStatement"},
     MESSAGE(connection),
     avatica_create_statement},
    {{"closeStatement", "CloseStatement"},
     {"closeStatement", "CloseStatement"},
     MESSAGE(close_statement),
     avatica_close_statement},
    {{"openConnection", "OpenConnection"},
     {"openConnection", "OpenConnection"},
     MESSAGE(open_connection),
     avatica_open_connection},
    {{"closeConnection", "CloseConnection"},
     {"closeConnection", "CloseConnection"},
     MESSAGE(connection),
     avatica_close_connection},
    {{"connectionSync", "ConnectionSync"},
     {"connectionSync", "ConnectionSync"},
     MESSAGE(connection_sync),
     avatica_sync_connection},
    {{"commit", "Commit"}, {"commit", "Commit"}, MESSAGE(connection), avatica_commit},
    {{"rollback", "Rollback"}, {"rollback", "Rollback"}, MESSAGE(connection), avatica_roll_back},
    {{"databaseProperties", "DatabaseProperty"},
     {"databaseProperties", "DatabaseProperty"},
     MESSAGE(connection),
     avatica_database_properties},
    {{"getCatalogs", "Catalogs"}, {"resultSet", "ResultSet"}, MESSAGE(connection), avatica_catalogs},
    {{"getSchemas", "Schemas"}, {"resultSet", "ResultSet"}, MESSAGE(schemas), avatica_schemas},
    {{"getTableTypes", "TableTypes"}, {"resultSet", "ResultSet"}, MESSAGE(connection), avatica_table_types},
    {{"getTables", "Tables"}, {"resultSet", "ResultSet"}, MESSAGE(tables), avatica_tables},
    {{"getColumns", "Columns"}, {"resultSet", "ResultSet"}, MESSAGE(columns), avatica_columns},
    {{"getTypeInfo", "TypeInfo"}, {"resultSet", "ResultSet"}, MESSAGE(connection), avatica_type_info},
};

static const Operation *find_operation(const AvaticaCall *call, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        Names names = operations[i].request;
        size_t stem = strlen(names.protobuf);
        if (call->is_json ? strcmp(name, names.json) == 0
                          : strncmp(name, names.protobuf, stem) == 0 && strcmp(name + stem, "Request") == 0)
            return &operations[i];
    }
    return fail(call->cx, SQLSTATE_NOT_SUPPORTED, "the request \"%s\" is not supported", name);
}

static const char *connection_id_of(const ProtobufCMessage *message)
{
    if (message->descriptor == &avatica__execute_request__descriptor)
        message = (const ProtobufCMessage *)((const Avatica__ExecuteRequest *)message)->statement_handle;
    if (!message)
        return "";
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "connection_id");
    return *(char *const *)((const char *)message + field->offset);
}

static void write_response(const AvaticaCall *call, Bytes *out, Names names, const void *response)
{
    if (failed(call->cx))
        return;
    if (call->is_json)
        avatica_write_json(out, names.json, response);
    else
        avatica_write_protobuf(out, names.protobuf, response);
    if (out->failed)
        context_record_out_of_memory(call->cx);
}

/* The driver sends a request again when its socket closes without an answer, and nothing in the bytes tells that from a
 * program that repeats a write. While the socket of the first is alive, the answer was not lost. Otherwise the request
 * is refused: running it might write twice, and repeating the answer might drop a write. */
static void *run_once(AvaticaCall *call, const Operation *operation, const ProtobufCMessage *message)
{
    Exchange *exchange = call->exchange;
    Receipt *receipt = &call->connection->receipt;
    uint64_t body_hash = hash_bytes(exchange->body.data, exchange->body.length);
    bool is_doubtful = avatica_may_be_resent(exchange->avatica, receipt, body_hash);
    void *response = is_doubtful ? fail(call->cx, SQLSTATE_OUTCOME_UNKNOWN,
                                        "this same request has just run, and its answer may have been lost, so it was "
                                        "not run again; check its effect, and use a new statement to repeat it")
                                 : operation->handler(call, message);
    bool is_kept = is_doubtful || call->must_not_repeat;
    *receipt = (Receipt){body_hash, exchange->connection->serial, is_kept ? clock_monotonic() : 0};
    return response;
}

/* The response may point into the connection, so it is written before the turn ends. */
static void answer_on_connection(AvaticaCall *call, const Operation *operation, const ProtobufCMessage *message,
                                 Bytes *out)
{
    Exchange *exchange = call->exchange;
    call->connection = avatica_connection_acquire(exchange->avatica, connection_id_of(message), exchange->connection);
    if (call->connection) {
        if (avatica_check_caller(call))
            write_response(call, out, operation->response, run_once(call, operation, message));
        avatica_connection_release(exchange->avatica, call->connection, call->closes_connection);
    } else if (operation->handler == avatica_close_connection || operation->handler == avatica_close_statement) {
        write_response(call, out, operation->response, avatica_empty_response(call));
    } else {
        context_record_error(call->cx, (Span){0}, SQLSTATE_SESSION_LOST, "the connection is closed or has expired");
    }
}

static void answer(AvaticaCall *call, String body, Bytes *out)
{
    Envelope envelope = {0};
    if (!exchange_check_origin(call->exchange) || !avatica_read_envelope(call->cx, body, call->is_json, &envelope))
        return;
    const Operation *operation = find_operation(call, envelope.name);
    const ProtobufCMessage *message =
        operation ? avatica_read_message(call->cx, &envelope, operation->descriptor) : NULL;
    if (message && operation->handler == avatica_open_connection)
        write_response(call, out, operation->response, avatica_open_connection(call, message));
    else if (message)
        answer_on_connection(call, operation, message, out);
}

/* The driver shows an error only with status 500, and sends Basic credentials only after a 401. */
static unsigned write_error(AvaticaCall *call, Bytes *out)
{
    Context *cx = call->cx;
    Error error = cx->error;
    context_clear_error(cx);
    char *text = error.span.line
                     ? arena_printf(cx, "line %u, column %u: %s", error.span.line, error.span.column, error.message)
                     : error.message;
    bytes_clear(out);
    write_response(call, out, (Names){"error", "Error"},
                   message_new(cx, Avatica__ErrorResponse, error_response, 1, &text, text,
                               AVATICA__ERROR_RESPONSE__SEVERITY__ERROR, GENERAL_ERROR_CODE, error.sqlstate, true));
    return call->lacks_credentials ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

bool handle_avatica(Exchange *exchange)
{
    String body = {exchange->body.data ? exchange->body.data : "", exchange->body.length}, trimmed = ascii_trim(body);
    /* The content type is the same for both. Protobuf starts with a line feed, and then a length below '{'. */
    AvaticaCall call = {exchange, &exchange->cx, .is_json = trimmed.length == 0 || trimmed.data[0] == '{'};
    Bytes *out = respond_bytes_new(call.cx);
    if (!out)
        return false;
    if (respond_reserve(call.cx, out))
        answer(&call, body, out);
    unsigned status = failed(call.cx) ? write_error(&call, out) : MHD_HTTP_OK;
    return !failed(call.cx) &&
           respond(exchange, status, call.is_json ? "application/json;charset=UTF-8" : "application/x-google-protobuf",
                   bytes_view(out));
}
