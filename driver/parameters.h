/* parameters.h: gathers every row of a statement's parameters for one request. It stops at each value that is to be
 * given at execution, and goes on when that is complete. */
#pragma once
#include "driver/argument.h"
#include "shared/query_request.h"

typedef struct Parameters {
    size_t count, row_count;
    size_t row, index;  /* the next value to gather */
    Bytes arguments;    /* an Argument for each marker */
    Bytes types;        /* a TypeId for each marker: TYPE_NULL until it has a value */
    Bytes values, text; /* a String for each value; their data is set last, since `text` moves */
    Bytes scratch;

    bool waiting;   /* for the value at row and index */
    bool announced; /* SQLParamData has named it */
    bool put, put_null;
    Bytes pieces;
} Parameters;

SQLRETURN statement_bind_parameter(Statement *statement, SQLUSMALLINT number, SQLSMALLINT direction, SQLSMALLINT c_type,
                                   SQLSMALLINT sql_type, SQLULEN size, SQLSMALLINT digits, SQLPOINTER data,
                                   SQLLEN capacity, SQLLEN *indicator);
bool require_input_parameter(void *handle, SQLSMALLINT direction);

/* These two give SQL_SUCCESS once all is gathered, or SQL_NEED_DATA. */
SQLRETURN parameters_begin(Statement *statement);
SQLRETURN parameters_resume(Statement *statement, SQLPOINTER *token);
SQLRETURN parameters_put(Statement *statement, const void *data, SQLLEN length);

/* The request points into the statement. */
void parameters_fill_request(Parameters *parameters, QueryRequest *request);
/* Tells the application how the rows fared, which is all alike. */
void parameters_report(Statement *statement, bool succeeded);
void parameters_free(Parameters *parameters);
