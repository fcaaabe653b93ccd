#include "http/console.h"

#include "http/console_files.h"
#include "http/respond.h"
#include "service/access/tickets.h"

#define CONTENT_POLICY                                                                                               \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " \
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

static const char *media_type_of(const char *name)
{
    static const struct {
        const char *extension, *media_type;
    } types[] = {
        {".js", "text/javascript; charset=utf-8"}, {".css", "text/css; charset=utf-8"}, {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(strrchr(name, '.'), types[i].extension) == 0)
            return types[i].media_type;
    return "text/html; charset=utf-8";
}

static bool send_file(Exchange *exchange, const char *name)
{
    static const ReplyHeader headers[] = {{MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY, CONTENT_POLICY},
                                          {MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff"},
                                          {MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache"},
                                          {0}};
    for (const ConsoleFile *file = console_files; file->name; file++) {
        if (strcmp(file->name, name) == 0) {
            exchange->reply_headers = headers;
            return respond(exchange, MHD_HTTP_OK, media_type_of(name), (String){file->data, file->length});
        }
    }
    return reject(&exchange->cx, SQLSTATE_OBJECT_NOT_FOUND, "the console has no such file");
}

bool handle_console_page(Exchange *exchange)
{
    return send_file(exchange, "index.html");
}

bool handle_console_file(Exchange *exchange)
{
    return send_file(exchange, exchange->steps[0]);
}

/* An empty ticket removes the cookie. Only the browser knows of TLS that a proxy ends, and says so in Origin. */
static bool send_cookie(Exchange *exchange, const char *ticket)
{
    const char *origin = exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN);
    bool is_secure = origin && text_starts_with(origin, "https:");
    const char *cookie = arena_printf(&exchange->cx, LOGIN_COOKIE "=%s; Path=/; HttpOnly; SameSite=Strict%s%s", ticket,
                                      is_secure ? "; Secure" : "", *ticket ? "" : "; Max-Age=0");
    const ReplyHeader headers[] = {{MHD_HTTP_HEADER_SET_COOKIE, cookie}, {0}};
    exchange->reply_headers = headers;
    bool has_responded = cookie && respond(exchange, MHD_HTTP_OK, "application/json", STRING("{}"));
    exchange->reply_headers = NULL;
    return has_responded;
}

bool handle_console_login(Exchange *exchange)
{
    /* A ticket made from a token or from another ticket would outlive it. */
    if (exchange->identity.by_token || !exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION))
        return reject(&exchange->cx, SQLSTATE_BAD_LOGIN, "logging in to the console needs a password");
    const char *ticket = ticket_issue(&exchange->cx, exchange->service, exchange->identity.user);
    return ticket && send_cookie(exchange, ticket);
}

bool handle_console_logout(Exchange *exchange)
{
    const char *ticket = exchange_ticket(exchange);
    if (ticket)
        ticket_revoke(exchange->service, ticket);
    return send_cookie(exchange, "");
}
