#include "source/remote/odbc_link.h"

#include <poll.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "shared/ascii.h"
#include "shared/calendar.h"
#include "shared/utf8.h"

enum {
    CANCEL_INTERVAL_MILLISECONDS = 250,
    CLOSING_PATIENCE_MILLISECONDS = 2000,
    MESSAGE_UNITS = 300
};

/* Without a cursor, PostgreSQL's driver holds the whole result in memory. */
#define POSTGRESQL_KEYS "UseDeclareFetch=1;Fetch=8192;BoolsAsChar=0;LFConversion=0;ByteaAsLongVarBinary=1;"
#define POSTGRESQL_SESSION                                                                     \
    "SET TimeZone = 'UTC'; SET standard_conforming_strings = on; SET extra_float_digits = 3; " \
    "SET cursor_tuple_fraction = 1"

static atomic_int closing_links;

/* The driver's own state where it means the same here. */
static const char *translate_state(const OdbcLink *link, const char *state)
{
    static const char *const known[][2] = {
        {"28", SQLSTATE_BAD_LOGIN},           {"42P01", SQLSTATE_TABLE_NOT_FOUND},
        {"42S02", SQLSTATE_TABLE_NOT_FOUND},  {"3F000", SQLSTATE_TABLE_NOT_FOUND},
        {"42703", SQLSTATE_COLUMN_NOT_FOUND}, {"42S22", SQLSTATE_COLUMN_NOT_FOUND},
        {"42501", SQLSTATE_ACCESS_DENIED},    {"23", SQLSTATE_CONSTRAINT_VIOLATION},
        {"22P02", SQLSTATE_BAD_CAST},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_starts_with(state, known[i][0]))
            return known[i][1];
    if (!link->is_connected)
        return SQLSTATE_CANNOT_CONNECT;
    if (strncmp(state, "08", 2) == 0 || strncmp(state, "57", 2) == 0)
        return SQLSTATE_LINK_FAILURE;
    return strncmp(state, "22", 2) == 0 || strcmp(state, SQLSTATE_CARDINALITY) == 0 ? state : SQLSTATE_GENERAL;
}

static bool check_handle(OdbcLink *link, SQLRETURN outcome, SQLSMALLINT kind, SQLHANDLE handle)
{
    if (SQL_SUCCEEDED(outcome) || outcome == SQL_NO_DATA)
        return true;
    SQLWCHAR wide_state[SQL_SQLSTATE_SIZE + 1] = {0}, wide_message[MESSAGE_UNITS + 1] = {0};
    SQLINTEGER native;
    SQLSMALLINT units = 0;
    SQLGetDiagRecW(kind, handle, 1, wide_state, &native, wide_message, MESSAGE_UNITS, &units);
    char state[3 * COUNT_OF(wide_state)] = {0}, message[3 * COUNT_OF(wide_message)] = {0};
    utf16_to_utf8(wide_state, SQL_SQLSTATE_SIZE, state);
    utf16_to_utf8(wide_message, MESSAGE_UNITS, message);
    String text = ascii_trim(string_of(units ? message : "its driver failed, and gave no reason"));
    return reject(&link->cx, translate_state(link, state), "%.*s", (int)text.length, text.data);
}

bool odbc_check(OdbcLink *link, SQLRETURN outcome)
{
    return check_handle(link, outcome, SQL_HANDLE_STMT, link->statement);
}

SQLWCHAR *odbc_wide(OdbcLink *link, const char *text)
{
    SQLWCHAR *wide = arena_array(&link->cx, SQLWCHAR, strlen(text) + 1);
    if (wide)
        utf8_to_utf16(string_of(text), wide);
    return wide;
}

/* For a driver with no wide functions, unixODBC keeps the low byte of each character, and U+0127 becomes a quote. */
static bool takes_unicode(const OdbcLink *link)
{
    SQLWCHAR sample[] = u"SELECT '\u0127\U0001F600'", back[2 * COUNT_OF(sample)] = {0};
    SQLINTEGER length;
    return SQL_SUCCEEDED(SQLNativeSqlW(link->connection, sample, SQL_NTS, back, COUNT_OF(sample) + 1, &length)) &&
           memcmp(sample, back, sizeof sample) == 0;
}

bool odbc_execute(OdbcLink *link, const char *sql)
{
    if (utf8_length(string_of(sql)) < strlen(sql) && !takes_unicode(link))
        return reject(&link->cx, SQLSTATE_NOT_SUPPORTED,
                      "its driver is not a Unicode build, so a statement for it may hold only ASCII");
    SQLWCHAR *wide = odbc_wide(link, sql);
    return wide && odbc_check(link, SQLExecDirectW(link->statement, wide, SQL_NTS));
}

static bool connect_link(OdbcLink *link)
{
    SQLWCHAR *login = odbc_wide(link, link->login);
    if (!login || !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &link->environment)) ||
        !SQL_SUCCEEDED(SQLSetEnvAttr(link->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0)) ||
        !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, link->environment, &link->connection)))
        return reject(&link->cx, SQLSTATE_CANNOT_CONNECT, "the ODBC driver manager did not start");
    SQLSetConnectAttrW(link->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)REMOTE_CONNECT_SECONDS, 0);
    SQLRETURN outcome = SQLDriverConnectW(link->connection, NULL, login, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    link->is_connected = check_handle(link, outcome, SQL_HANDLE_DBC, link->connection);
    SQLHSTMT statement;
    if (!link->is_connected || !check_handle(link, SQLAllocHandle(SQL_HANDLE_STMT, link->connection, &statement),
                                             SQL_HANDLE_DBC, link->connection))
        return false;
    /* A driver's own settings may turn it off, and a write would be lost. One with no transactions may refuse. */
    SQLSetConnectAttrW(link->connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_ON, SQL_IS_UINTEGER);
    link->statement = statement;
    return link->dialect != SOURCE_DIALECT_POSTGRESQL ||
           (odbc_execute(link, POSTGRESQL_SESSION) && odbc_check(link, SQLFreeStmt(statement, SQL_CLOSE)));
}

static bool step_has_ended(OdbcLink *link, int milliseconds)
{
    int64_t until = clock_wall() + (int64_t)milliseconds * MICROS_PER_MILLI;
    struct timespec time = clock_timespec(until);
    link->is_busy = link->is_busy && pthread_timedjoin_np(link->thread, NULL, &time) != 0;
    return !link->is_busy;
}

/* It cancels again and again, since a cancel that comes just before the driver's call is lost. */
static void *close_link(void *argument)
{
    OdbcLink *link = argument;
    for (int wait = 0; !step_has_ended(link, wait); wait = CANCEL_INTERVAL_MILLISECONDS)
        if (link->statement)
            SQLCancel(link->statement);
    if (link->statement)
        SQLFreeHandle(SQL_HANDLE_STMT, link->statement);
    if (link->is_connected)
        SQLDisconnect(link->connection);
    if (link->connection)
        SQLFreeHandle(SQL_HANDLE_DBC, link->connection);
    if (link->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, link->environment);
    arena_free(&link->cell_memory);
    context_free(&link->cx);
    free(link);
    atomic_fetch_sub(&closing_links, 1);
    return NULL;
}

static void close_in_background(void *link)
{
    pthread_t thread;
    atomic_fetch_add(&closing_links, 1);
    if (pthread_create(&thread, NULL, close_link, link) == 0)
        pthread_detach(thread);
    else
        close_link(link);
}

void odbc_links_wait(void)
{
    for (int waited = 0; closing_links > 0 && waited < CLOSING_PATIENCE_MILLISECONDS; waited++)
        poll(NULL, 0, 1);
}

static void *run_step(void *argument)
{
    OdbcLink *link = argument;
    link->step(link);
    return NULL;
}

bool odbc_link_run(Context *cx, RemoteQuery *query, OdbcStep step)
{
    OdbcLink *link = query->state;
    link->step = step;
    link->is_busy = pthread_create(&link->thread, NULL, run_step, link) == 0;
    if (!link->is_busy)
        return reject(cx, SQLSTATE_OVERLOADED, "cannot start a thread");
    while (!step_has_ended(link, REMOTE_POLL_MILLISECONDS))
        if (!query_may_wait(cx, query))
            return false;
    return context_take_error(cx, &link->cx);
}

/* Braces keep a value from adding keys. Not every driver removes them, so a plain value goes without. */
static void append_key(Context *cx, Buffer *login, const char *key, const char *value)
{
    if (!value)
        return;
    bool is_plain = !strpbrk(value, ";{}= ");
    buffer_printf(cx, login, "%s=%s", key, is_plain ? "" : "{");
    for (; *value; value++)
        buffer_printf(cx, login, *value == '}' ? "}%c" : "%c", *value);
    buffer_append_text(cx, login, is_plain ? ";" : "};");
}

OdbcLink *odbc_link_open(Context *cx, RemoteQuery *query)
{
    const Source *source = query->source;
    OdbcLink *link = query->state = calloc(1, sizeof *link);
    if (!link) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    context_init(&link->cx, NULL);
    if (!context_defer(cx, close_in_background, link))
        return NULL;
    Buffer login = {0};
    buffer_printf(&link->cx, &login, "DSN=%s;", source->settings[SOURCE_ADDRESS]);
    append_key(&link->cx, &login, "UID", source->settings[SOURCE_USER]);
    append_key(&link->cx, &login, "PWD", source->settings[SOURCE_PASSWORD]);
    buffer_append_text(&link->cx, &login, source->dialect == SOURCE_DIALECT_POSTGRESQL ? POSTGRESQL_KEYS : "");
    link->login = buffer_finish_text(&link->cx, &login);
    link->dialect = source->dialect;
    return context_take_error(cx, &link->cx) && odbc_link_run(cx, query, connect_link) ? link : NULL;
}
