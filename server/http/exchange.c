#include "http/exchange.h"

#include <strings.h>

#include "base/base64.h"
#include "service/access/tickets.h"
#include "shared/ascii.h"

const char *exchange_header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->link, MHD_HEADER_KIND, name);
}

const char *exchange_argument(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->link, MHD_GET_ARGUMENT_KIND, name);
}

typedef struct Gathering {
    Context *cx;
    const char *name;
    TextList values;
} Gathering;

static enum MHD_Result gather(void *argument, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    Gathering *gathering = argument;
    while (value && *value && strcmp(name, gathering->name) == 0) {
        size_t length = strcspn(value, ",");
        list_push(gathering->cx, &gathering->values, arena_text(gathering->cx, (String){value, length}));
        value += length + (value[length] != '\0');
    }
    return MHD_YES;
}

TextList exchange_arguments(Exchange *exchange, const char *name)
{
    Gathering gathering = {&exchange->cx, name};
    MHD_get_connection_values(exchange->link, MHD_GET_ARGUMENT_KIND, gather, &gathering);
    return failed(&exchange->cx) ? (TextList){0} : gathering.values;
}

bool exchange_is_from_console(const Exchange *exchange)
{
    return exchange_header(exchange, "Ashlar-Console") != NULL;
}

const char *exchange_ticket(const Exchange *exchange)
{
    return exchange_is_from_console(exchange)
               ? MHD_lookup_connection_value(exchange->link, MHD_COOKIE_KIND, LOGIN_COOKIE)
               : NULL;
}

void exchange_describe_client(Exchange *exchange, Request *request)
{
    request->peer = exchange->connection->peer;
    request->is_abandoned = connection_is_abandoned;
    request->abandoned_argument = exchange->connection;
}

bool exchange_accepts(const Exchange *exchange, const char *media_type)
{
    const char *accepted = exchange_header(exchange, MHD_HTTP_HEADER_ACCEPT);
    return accepted && strstr(accepted, media_type);
}

/* A browser sends remembered credentials along with a request that another site's page makes. */
bool exchange_check_origin(Exchange *exchange)
{
    const char *origin = exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN);
    if (!origin)
        return true;
    const char *site = strstr(origin, "://"), *host = exchange_header(exchange, MHD_HTTP_HEADER_HOST);
    return (site && host && strcasecmp(site + strlen("://"), host) == 0) ||
           reject(&exchange->cx, SQLSTATE_ACCESS_DENIED, "requests from another origin are refused");
}

/* What follows the scheme; NULL data if the header has another. */
static String credentials_of(const char *header, const char *scheme)
{
    size_t length = strlen(scheme);
    return header && strncasecmp(header, scheme, length) == 0 ? ascii_trim(string_of(header + length)) : (String){0};
}

static bool decode_basic(Context *cx, String text, String *name, String *secret)
{
    const char *colon = base64_decode(cx, &text) ? memchr(text.data, ':', text.length) : NULL;
    if (!colon)
        return false;
    *name = (String){text.data, (size_t)(colon - text.data)};
    *secret = (String){colon + 1, text.length - name->length - 1};
    return true;
}

static bool mark_known(Exchange *exchange)
{
    atomic_store_explicit(&exchange->connection->is_known, true, memory_order_relaxed);
    return true;
}

bool exchange_log_in_as(Exchange *exchange, String name, String secret)
{
    return login_check(&exchange->cx, exchange->service, name, secret, exchange->connection->peer,
                       &exchange->identity) &&
           mark_known(exchange);
}

bool exchange_log_in(Exchange *exchange)
{
    Context *cx = &exchange->cx;
    const char *header = exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *ticket = header ? NULL : exchange_ticket(exchange);
    if (ticket)
        return database_check_lease(cx, exchange->service->database) &&
               ticket_check(cx, exchange->service, ticket, &exchange->identity) && mark_known(exchange);
    String name = STRING(""), secret = credentials_of(header, "Bearer "), basic = credentials_of(header, "Basic ");
    if (!secret.data && !(basic.data && decode_basic(cx, basic, &name, &secret)))
        return reject(cx, SQLSTATE_BAD_LOGIN, "this request needs a user name and password, or a token");
    return exchange_log_in_as(exchange, name, secret);
}
