#include "cli/connection.h"

#include <stdlib.h>
#include <unistd.h>

#include "catalog/project.h"
#include "service/access/account.h"

enum {
    CONNECT_TIMEOUT_SECONDS = 15
};

bool link_take_option(Link *link, int option, const char *value)
{
    const char **fields[] = {&link->options.url, &link->request.project, &link->options.user, &link->options.ca_file};
    if (option < OPTION_URL || option >= OPTION_FIRST_FREE)
        return false;
    *fields[option - OPTION_URL] = value;
    return true;
}

static const char *ask_password(Context *cx, const char *user)
{
    const char *password = getenv("ASHLAR_PASSWORD");
    if (password)
        return password;
    if (!isatty(STDERR_FILENO))
        return fail(cx, SQLSTATE_BAD_LOGIN, "set ASHLAR_PASSWORD, since there is no terminal to ask on");
    const char *prompt = arena_printf(cx, "Password for %s: ", user);
    password = prompt ? getpass(prompt) : NULL;
    return password ? password : fail(cx, SQLSTATE_BAD_LOGIN, "cannot read the password");
}

/* Rolls back what was left open, rather than leave it to expire. */
static void link_close(void *argument)
{
    Link *link = argument;
    if (link->request.session_required) {
        Context cx;
        context_init(&cx, NULL);
        link->request.close_session = true;
        if (!link_run(&cx, link, (String){0}))
            client_abandon(link->client);
    }
    client_free(link->client);
    bytes_free(&link->body);
}

bool link_open(Context *cx, Link *link)
{
    ClientOptions *options = &link->options;
    const char *url = options->url ? options->url : "http://127.0.0.1:7070";
    String address = string_of(url);
    while (address.length > 0 && address.data[address.length - 1] == '/')
        address.length--;
    options->url = arena_text(cx, address);
    options->user = options->user ? options->user : ADMIN_USER;
    options->password = options->password ? options->password : ask_password(cx, options->user);
    options->connect_timeout_seconds = CONNECT_TIMEOUT_SECONDS;
    link->request.project = link->request.project ? link->request.project : DEFAULT_PROJECT;
    link->request.session = secret_new(cx);
    if (failed(cx))
        return false;
    link->client = client_new(options);
    if (!link->client)
        context_record_out_of_memory(cx);
    return link->client && context_defer(cx, link_close, link);
}

static bool take_client_error(Context *cx, const Link *link)
{
    const ClientError *error = client_error(link->client);
    return reject(cx, error->sqlstate, "%s", error->message);
}

bool link_send(Context *cx, Link *link, const ClientRequest *request)
{
    return client_send(link->client, request) || take_client_error(cx, link);
}

bool link_send_sql(Context *cx, Link *link, String sql)
{
    client_abandon(link->client);
    bytes_clear(&link->body);
    link->request.sql = sql;
    query_request_write(&link->request, &link->body);
    if (link->body.failed)
        context_record_out_of_memory(cx);
    return !failed(cx) && link_send(cx, link, &(ClientRequest){QUERY_PATH, QUERY_MEDIA_TYPE, bytes_view(&link->body)});
}

const Frame *link_next(Context *cx, Link *link)
{
    const Frame *frame = client_next(link->client);
    if (!frame) {
        take_client_error(cx, link);
        return NULL;
    }
    if (frame->kind != FRAME_END)
        return frame;
    const FrameEnd *end = &frame->end;
    link->request.session_required = end->has_session;
    if (!end->sqlstate[0])
        return frame;
    return fail_at(cx, ((Span){end->line, end->column}), end->sqlstate, "%.*s", (int)end->message.length,
                   end->message.data);
}

bool link_run(Context *cx, Link *link, String sql)
{
    if (!link_send_sql(cx, link, sql))
        return false;
    const Frame *frame;
    do
        frame = link_next(cx, link);
    while (frame && frame->kind != FRAME_END);
    return frame != NULL;
}

int link_read_options(Link *link, int argc, char **argv)
{
    static const struct option options[] = {LOGIN_OPTIONS, {0}};
    int option;
    do
        option = getopt_long(argc, argv, "h", options, NULL);
    while (link_take_option(link, option, optarg));
    return option;
}
