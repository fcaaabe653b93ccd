/* odbc_link.h: one connection to a DSN, with one statement. A driver's calls block, so each step runs on a thread of
 * its own, which a cancelled statement leaves behind. That is why a link owns all that its steps touch. */
#pragma once
#include <pthread.h>
#include <sql.h>
#include <sqlext.h>

#include "source/remote/connector.h"

typedef struct OdbcLink OdbcLink;

/* Records its error in link->cx. */
typedef bool (*OdbcStep)(OdbcLink *link);

typedef struct OdbcColumn {
    Type given;       /* as the driver describes it */
    SQLSMALLINT form; /* the C type in which it is fetched */
    SQLLEN width;
    char *values;    /* `width` bytes for each row of a rowset */
    SQLLEN *lengths; /* likewise */
    String *cells;   /* the batch: UTF-8 text, bytes, a bit or a double; NULL data for NULL */
} OdbcColumn;

struct OdbcLink {
    Context cx;
    Arena cell_memory;
    const char *login, *sql, *schema; /* the last two are for the steps, and may be NULL */
    SourceDialect dialect;
    char name_quote;
    bool is_ashlar;
    SQLHENV environment;
    SQLHDBC connection;
    _Atomic SQLHSTMT statement;
    bool is_connected, is_busy;
    pthread_t thread;
    OdbcStep step;

    OdbcColumn *columns;
    size_t column_count;
    bool is_bound, is_exhausted;
    SQLULEN rowset_size, fetched, next_row; /* within a rowset */
    size_t cell_rows;
    SQLLEN changed;
};

/* Connects. The link is the query's state, and is closed when cx is freed. */
MUST_USE OdbcLink *odbc_link_open(Context *cx, RemoteQuery *query);

/* Runs the step, and waits for as long as query_may_wait allows. */
MUST_USE bool odbc_link_run(Context *cx, RemoteQuery *query, OdbcStep step);

/* For steps: turns the failure of a call on the statement into an error. */
MUST_USE bool odbc_check(OdbcLink *link, SQLRETURN outcome);
MUST_USE bool odbc_execute(OdbcLink *link, const char *sql);
/* Terminated UTF-16, in the link. */
MUST_USE SQLWCHAR *odbc_wide(OdbcLink *link, const char *text);

/* The steps of odbc_fetch.c. The first prepares link->columns, whose forms are set; the second fills their cells. */
MUST_USE bool odbc_bind(OdbcLink *link);
MUST_USE bool odbc_fetch(OdbcLink *link);

/* Waits a short while for the links that are being closed. */
void odbc_links_wait(void);
