/* connection.h: environments and connections. A connection is a login, a session name and a few idle sockets; each
 * request borrows a socket, so any number of cursors can be open at once.
 *
 * Locks are taken in this order: environment, connection or statement, then the connection's `shared_lock`. */
#pragma once
#include "driver/kylin/kylin.h"
#include "driver/options.h"
#include "driver/text.h"
#include "shared/client.h"

enum {
    MOST_IDLE_CLIENTS = 4,
    SESSION_NAME_BYTES = 16
};

typedef struct Connection Connection;
typedef struct Statement Statement;
typedef struct Descriptor Descriptor;

typedef struct Environment {
    Handle handle;
    SQLINTEGER odbc_version;
    Connection *connections;
} Environment;

typedef struct Session {
    char name[2 * SESSION_NAME_BYTES + 1];
    bool exists, in_transaction; /* on the server */
    bool broken;                 /* the last request found the link or the session gone */
    uint64_t request_count;
} Session;

struct Connection {
    Handle handle;
    Environment *environment;
    Connection *next;
    bool connected;
    Settings settings;
    KylinDialect kylin;
    char server_version[16];
    bool nulls_sort_low;
    FILE *log;
    SQLUINTEGER login_timeout, connection_timeout, access_mode, metadata_id;
    SQLHWND quiet_window;

    Mutex shared_lock; /* guards the rest, which statements use from their own threads */
    Options options;
    bool manual_commit;
    Session session;
    unsigned process_generation;
    Client *idle[MOST_IDLE_CLIENTS];
    size_t idle_count;
    Statement *statements;
    Descriptor *descriptors;  /* those that the application allocated */
    unsigned statement_count; /* ever made: numbers their cursors */
};

static inline bool connection_is_odbc2(const Connection *connection)
{
    return connection->environment->odbc_version == SQL_OV_ODBC2;
}

static inline bool connection_require_open(Connection *connection)
{
    return connection->connected || reject(connection, STATE_NOT_CONNECTED, "the connection is not open");
}

/* environment.c */
SQLRETURN environment_allocate(SQLHANDLE *result);
SQLRETURN environment_free(Environment *environment);
SQLRETURN environment_get_attribute(Environment *environment, SQLINTEGER attribute, Output output);
SQLRETURN environment_set_attribute(Environment *environment, SQLINTEGER attribute, SQLPOINTER value);
SQLRETURN environment_end_transactions(Environment *environment, SQLSMALLINT completion);

/* connection.c */
SQLRETURN connection_allocate(Environment *environment, SQLHANDLE *result);
SQLRETURN connection_free(Connection *connection);
SQLRETURN connection_connect(Connection *connection, InText dsn, InText user, InText password);
SQLRETURN connection_connect_by_string(Connection *connection, SQLHWND window, InText text, Output completed,
                                       SQLUSMALLINT completion);
/* Connects with connection->options. */
bool connection_open(Connection *connection);
SQLRETURN connection_disconnect(Connection *connection);

/* session.c */
/* Replaces `out` with the project's name, terminated. False if memory has run out. */
bool connection_copy_project(Connection *connection, Bytes *out);
/* Logs in to `project` and makes it the current one. */
bool session_greet(Connection *connection, const char *project);
bool session_is_alive(Connection *connection);
SQLRETURN session_end_transaction(Connection *connection, SQLSMALLINT completion);
/* Rolls back, and has the server forget the session. Nothing can fail: a session also expires. */
void session_close(Connection *connection);

/* connection_attributes.c */
SQLRETURN connection_get_attribute(Connection *connection, SQLINTEGER attribute, Output output);
SQLRETURN connection_set_attribute(Connection *connection, SQLINTEGER attribute, SQLPOINTER value, InText text);

/* info.c and functions.c */
SQLRETURN connection_get_info(Connection *connection, SQLUSMALLINT type, Output output);
SQLRETURN connection_get_functions(Connection *connection, SQLUSMALLINT function, SQLUSMALLINT *supported);
