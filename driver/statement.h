/* statement.h: a statement handle, and the calls on it. Each runs under the statement's lock, except statement_cancel
 * and statement_free, which check the handle themselves. */
#pragma once
#include "driver/convert.h"
#include "driver/cursor.h"
#include "driver/parameters.h"
#include "driver/sql_text.h"

enum {
    CURSOR_NAME_SIZE = 129
};

/* The bound columns, with their conversions resolved. */
typedef struct Bindings {
    bool current;
    uint64_t ard_version;
    Bytes columns;
    size_t failed_cells; /* in the rowset being filled */
} Bindings;

/* Where SQLGetData has got to in the current row. */
typedef struct Pieces {
    size_t column; /* from 1; 0 for none yet */
    size_t offset;
    bool finished;
    Bytes conversions; /* for each column, the one last used */
    size_t conversion_count;
    Bytes staging;
} Pieces;

struct Statement {
    Handle handle;
    Pieces pieces;
    Bindings bindings;
    Cursor cursor;
    Exchange description; /* asks for the prepared text's columns and markers */
    Parameters parameters;
    Connection *connection;
    Statement *next;

    Bytes sql;
    SqlShape shape;
    bool prepared;
    bool executed;                   /* the cursor is at a result, with or without rows */
    bool described;                  /* the cursor's fields are those of the prepared text */
    const FrameField *marker_fields; /* NULL until the markers are described */
    Bytes catalog;                   /* the project's name, for column attributes */

    Descriptor *ard, *apd;
    Descriptor own_ard, own_apd, ird, ipd;
    SQLULEN max_rows, query_timeout, cursor_type, rowset_size, retrieve_data, noscan, metadata_id;
    char cursor_name[CURSOR_NAME_SIZE];
};

/* statement.c */
SQLRETURN statement_allocate(Connection *connection, SQLHANDLE *result);
SQLRETURN statement_free(Statement *statement);
SQLRETURN statement_cancel(Statement *statement);
/* SQLFreeStmt's options other than SQL_DROP. */
SQLRETURN statement_reset(Statement *statement, SQLUSMALLINT option);
SQLRETURN statement_close_cursor(Statement *statement);
SQLRETURN statement_get_cursor_name(Statement *statement, Output output);
SQLRETURN statement_set_cursor_name(Statement *statement, InText text);

/* execute.c */
/* Forgets the statement's text and results. False if a cursor is still open. */
bool statement_start_over(Statement *statement);
/* The seconds to wait for the server: a little more than it has been given. */
uint64_t statement_patience(const Statement *statement);
SQLRETURN statement_prepare(Statement *statement, InText text);
SQLRETURN statement_execute(Statement *statement);
SQLRETURN statement_execute_text(Statement *statement, InText text);
SQLRETURN statement_supply_data(Statement *statement, SQLPOINTER *token);
SQLRETURN statement_more_results(Statement *statement);
SQLRETURN statement_row_count(Statement *statement, SQLLEN *count);
SQLRETURN connection_native_sql(Connection *connection, InText text, Output output);

/* describe.c */
typedef struct Description {
    SQLSMALLINT *type;
    SQLULEN *size;
    SQLSMALLINT *digits, *nullable;
} Description;

/* Asks the server if need be. `sqlstate` is for a statement with no text. */
bool statement_require_description(Statement *statement, void *handle, const char *sqlstate);
Record describe_type(Type type, const Connection *connection);
Record describe_column(Statement *statement, size_t index);
SQLRETURN statement_column_count(Statement *statement, SQLSMALLINT *count);
SQLRETURN statement_describe_column(Statement *statement, SQLUSMALLINT number, Output name, Description description);
SQLRETURN statement_column_attribute(Statement *statement, SQLUSMALLINT number, SQLUSMALLINT id, Output text,
                                     SQLLEN *value);
SQLRETURN statement_parameter_count(Statement *statement, SQLSMALLINT *count);
SQLRETURN statement_describe_parameter(Statement *statement, SQLUSMALLINT number, Description description);

/* bindings.c */
typedef struct Rowset {
    size_t size;
    SQLULEN *fetched;
    SQLUSMALLINT *statuses;
} Rowset;

bool require_c_type(void *handle, SQLSMALLINT c_type);
void record_bind(Record *record, SQLSMALLINT c_type, SQLPOINTER data, SQLLEN capacity, SQLLEN *indicator);
SQLRETURN statement_bind_column(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                                SQLLEN capacity, SQLLEN *indicator);
bool bindings_resolve(Statement *statement);
/* Stores `count` rows of the batch, from `row`, in the rowset from `place` on. Marks the rows that go wrong. */
void bindings_fill(Statement *statement, size_t row, size_t count, size_t place, SQLUSMALLINT *statuses);

/* fetch.c */
bool statement_require_cursor(Statement *statement);
SQLRETURN statement_fetch(Statement *statement, SQLSMALLINT orientation, SQLLEN offset);
SQLRETURN statement_fetch_extended(Statement *statement, SQLSMALLINT orientation, SQLLEN offset, SQLULEN *fetched,
                                   SQLUSMALLINT *statuses);

/* get_data.c */
SQLRETURN statement_get_data(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                             SQLLEN capacity, SQLLEN *indicator);

/* statement_attributes.c */
SQLRETURN statement_get_attribute(Statement *statement, SQLINTEGER attribute, Output output);
SQLRETURN statement_set_attribute(Statement *statement, SQLINTEGER attribute, SQLPOINTER value);

static inline bool statement_is_ready(Statement *statement)
{
    return !statement->parameters.waiting || reject(statement, STATE_SEQUENCE_ERROR, "a parameter is waiting for data");
}

/* The body of an entry point that cannot run while a parameter is waiting for data. */
#define WITH_STATEMENT(statement, call) \
    WITH_HANDLE(SQL_HANDLE_STMT, statement, statement_is_ready(statement) ? (call) : SQL_ERROR)
