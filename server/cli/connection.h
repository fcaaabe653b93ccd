/* connection.h: what the client commands share: their login options, and the link to the server. */
#pragma once
#include <getopt.h>

#include "base/context.h"
#include "shared/client.h"
#include "shared/query_request.h"

enum {
    OPTION_URL = 0x100,
    OPTION_PROJECT,
    OPTION_USER,
    OPTION_CA_FILE,
    OPTION_FIRST_FREE
};

/* For a command's table of long options. */
#define LOGIN_OPTIONS                                                                                         \
    {"url", required_argument, NULL, OPTION_URL}, {"project", required_argument, NULL, OPTION_PROJECT},       \
        {"user", required_argument, NULL, OPTION_USER}, {"ca-file", required_argument, NULL, OPTION_CA_FILE}, \
    {                                                                                                         \
        "help", no_argument, NULL, 'h'                                                                        \
    }

/* Start it zeroed. */
typedef struct Link {
    ClientOptions options;
    Client *client;
    QueryRequest request; /* the project, the session, and whatever else each statement is sent with */
    Bytes body;
} Link;

/* False if the option is not one of LOGIN_OPTIONS, or is --help. */
bool link_take_option(Link *link, int option, const char *value);

/* For a command with no other options. Returns the first that is not one of them, or -1. */
int link_read_options(Link *link, int argc, char **argv);

/* Fills in the defaults, and takes the password from ASHLAR_PASSWORD or a prompt. The link is closed with cx. */
MUST_USE bool link_open(Context *cx, Link *link);

MUST_USE bool link_send(Context *cx, Link *link, const ClientRequest *request);
/* Text with NULL data only checks the login. */
MUST_USE bool link_send_sql(Context *cx, Link *link, String sql);

/* The next frame. An END comes only for success: a failure of the statement or of the link is recorded, with the
 * statement's line and column, and gives NULL. */
MUST_USE const Frame *link_next(Context *cx, Link *link);

/* Runs statements and drops their results. */
MUST_USE bool link_run(Context *cx, Link *link, String sql);
