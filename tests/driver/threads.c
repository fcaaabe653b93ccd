/* threads CONNECTION-STRING: queries, cancels and changes attributes from several threads on one connection. It is a C
 * program so that ThreadSanitizer and LeakSanitizer can judge the driver without an interpreter around it. */
#include <pthread.h>
#include <sqlext.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORKERS = 4,
    ROUNDS = 40,
    ROWS = 1000
};

#define DIGITS "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
static SQLCHAR query[] =
    "SELECT 100 * a.d + 10 * b.d + c.d + ? FROM " DIGITS " a (d), " DIGITS " b (d), " DIGITS " c (d)";

static SQLHDBC connection;
static atomic_bool finished;

static void require(bool condition, const char *what)
{
    if (!condition) {
        (void)fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

#define CALL(call) require(SQL_SUCCEEDED(call), #call)

static void *cancel_until_finished(void *statement)
{
    while (!finished) {
        CALL(SQLCancel(statement));
        sched_yield();
    }
    return NULL;
}

/* Returns false if the statement was cancelled. Any other failure, or a wrong sum, ends the program. */
static bool sum_rows(SQLHSTMT statement, SQLINTEGER addend)
{
    SQLINTEGER value = 0, sum = 0;
    SQLCHAR sqlstate[SQL_SQLSTATE_SIZE + 1] = "";
    CALL(SQLFreeStmt(statement, SQL_CLOSE));
    CALL(SQLBindParameter(statement, 1, SQL_PARAM_INPUT, SQL_C_SLONG, SQL_INTEGER, 0, 0, &addend, 0, NULL));
    CALL(SQLBindCol(statement, 1, SQL_C_SLONG, &value, 0, NULL));
    SQLRETURN result = SQLExecDirect(statement, query, SQL_NTS);
    while (result == SQL_SUCCESS && (result = SQLFetch(statement)) == SQL_SUCCESS)
        sum += value;
    if (result == SQL_NO_DATA) {
        require(sum == ROWS * (ROWS - 1) / 2 + ROWS * addend, "the sum");
        return true;
    }
    /* A further cancel may already have cleared the record. */
    SQLGetDiagRec(SQL_HANDLE_STMT, statement, 1, sqlstate, NULL, NULL, 0, NULL);
    require(!sqlstate[0] || strcmp((char *)sqlstate, "HY008") == 0, (char *)sqlstate);
    return false;
}

static void *work(void *unused)
{
    for (SQLINTEGER round = 0; round < ROUNDS; round++) {
        SQLHSTMT statement;
        CALL(SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement));
        require(sum_rows(statement, round), "a statement that nobody cancels");
        CALL(SQLCloseCursor(statement));
        CALL(SQLTables(statement, NULL, 0, NULL, 0, NULL, 0, NULL, 0));
        CALL(SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, round % 2 ? (SQLPOINTER)SQL_AUTOCOMMIT_ON : NULL, 0));
        CALL(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_COMMIT));
        CALL(SQLFreeHandle(SQL_HANDLE_STMT, statement));
    }
    return unused;
}

int main(int count, char **arguments)
{
    SQLHENV environment;
    SQLHSTMT victim;
    pthread_t workers[WORKERS], canceller;
    require(count == 2, "usage: threads CONNECTION-STRING");
    CALL(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment));
    CALL(SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0));
    CALL(SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection));
    CALL(SQLDriverConnect(connection, NULL, (SQLCHAR *)arguments[1], SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    CALL(SQLAllocHandle(SQL_HANDLE_STMT, connection, &victim));

    require(pthread_create(&canceller, NULL, cancel_until_finished, victim) == 0, "a thread");
    for (int i = 0; i < WORKERS; i++)
        require(pthread_create(&workers[i], NULL, work, NULL) == 0, "a thread");
    for (int round = 0; round < ROUNDS; round++)
        sum_rows(victim, round);
    finished = true;
    pthread_join(canceller, NULL);
    require(sum_rows(victim, 0), "a statement after its last cancel");
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);

    CALL(SQLDisconnect(connection));
    CALL(SQLFreeHandle(SQL_HANDLE_DBC, connection));
    CALL(SQLFreeHandle(SQL_HANDLE_ENV, environment));
    return EXIT_SUCCESS;
}
