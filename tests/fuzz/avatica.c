/* Avatica's requests, in JSON or protobuf, with a byte of 0xFE between them. They follow a few that leave connection
 * "c" with a prepared statement 1 and a cursor 2. No socket is used: this file stands in for libmicrohttpd. */
#include "http/exchange.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/sandbox.h"

#define ON_CONNECTION(request, fields) "{\"request\":\"" request "\",\"connectionId\":\"c\"" fields "}"

static const char *const opening[] = {
    ON_CONNECTION("openConnection", ""),
    ON_CONNECTION("connectionSync", ",\"connProps\":{\"autoCommit\":false}"),
    ON_CONNECTION("prepare", ",\"sql\":\"SELECT ?\""),
    ON_CONNECTION("createStatement", ""),
    ON_CONNECTION("prepareAndExecute", ",\"statementId\":2,\"maxRowsInFirstFrame\":1,\"sql\":\"TABLE kinds\""),
};

static unsigned last_status;

const char *MHD_lookup_connection_value(struct MHD_Connection *link, enum MHD_ValueKind kind, const char *key)
{
    (void)link, (void)kind;
    return strcmp(key, MHD_HTTP_HEADER_AUTHORIZATION) == 0 ? "Basic QURNSU46ZnV6eg==" : NULL; /* ADMIN:fuzz */
}

enum MHD_Result MHD_queue_response(struct MHD_Connection *link, unsigned status, struct MHD_Response *response)
{
    (void)link, (void)response;
    last_status = status;
    return MHD_YES;
}

static unsigned post(Exchange exchange, String body)
{
    REQUIRE(buffer_append(&exchange.cx, &exchange.body, body.data, body.length));
    REQUIRE(handle_avatica(&exchange));
    context_free(&exchange.cx);
    buffer_free(&exchange.body);
    return last_status;
}

void fuzz_avatica(String input)
{
    Sandbox *sandbox = sandbox_after(SHOP_SCRIPT);
    sandbox_refresh(sandbox);
    Context cx;
    context_init(&cx, NULL);
    Connections sockets;
    connections_init(&sockets);
    Exchange exchange = {.service = sandbox->service,
                         .avatica = avatica_new(&cx, sandbox->service, &sockets),
                         .connection = &(Connection){.socket = -1, .serial = 1}};
    sandbox->config.limits.query_timeout = 0; /* a busy machine must not fail the opening */
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        REQUIRE(post(exchange, string_of(opening[i])) == MHD_HTTP_OK);
    sandbox->config.limits.query_timeout = SANDBOX_TIMEOUT;
    while (input.length > 0)
        post(exchange, take_until(&input, '\xFE'));
    avatica_stop(exchange.avatica);
    context_free(&cx);
}
