/* Times one ODBC driver through unixODBC, as a C application uses it.
 *
 *     fetch MODE CONNECTION-STRING SQL     prints rows, checksum, seconds, seconds to the first row, and peak kilobytes
 *     fetch trip CONNECTION-STRING SQL     prints the median seconds of a query
 *     fetch curl URL -                     prints the median seconds of a bare libcurl request
 *
 * MODE is narrow or wide (SQLGetData as text), row (one bound row) or array (1,000 bound rows). Bound integers take
 * their own C types. The checksum covers each row's first value, and is alike in every mode. */
#include <curl/curl.h>
#include <sqlext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_COLUMNS = 32,
    ARRAY_ROWS = 1000,
    TEXT_BYTES = 32,
    TRIPS = 5000
};

typedef struct Tally {
    uint64_t rows, checksum;
    double first_row_at;
} Tally;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* getrusage would count the memory of the process that started this one. */
static long peak_kilobytes(void)
{
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            peak = strtol(line + strlen("VmHWM:"), NULL, 10);
    if (status)
        (void)fclose(status);
    return peak;
}

static _Noreturn void give_up(SQLSMALLINT type, SQLHANDLE handle)
{
    SQLCHAR message[SQL_MAX_MESSAGE_LENGTH] = "", sqlstate[SQL_SQLSTATE_SIZE + 1] = "";
    SQLGetDiagRec(type, handle, 1, sqlstate, NULL, message, sizeof message, NULL);
    (void)fprintf(stderr, "%s %s\n", sqlstate, message);
    exit(EXIT_FAILURE);
}

static SQLRETURN check(SQLSMALLINT type, SQLHANDLE handle, SQLRETURN result)
{
    if (result < 0)
        give_up(type, handle);
    return result;
}

#define ON(statement, call) check(SQL_HANDLE_STMT, statement, call)

static SQLHSTMT open_statement(char *connection_string)
{
    SQLHANDLE environment, connection, statement;
    SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment);
    SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection);
    check(
        SQL_HANDLE_DBC, connection,
        SQLDriverConnect(connection, NULL, (SQLCHAR *)connection_string, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    check(SQL_HANDLE_DBC, connection, SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement));
    return statement;
}

static bool fetch(SQLHSTMT statement, Tally *tally)
{
    if (ON(statement, SQLFetch(statement)) == SQL_NO_DATA)
        return false;
    if (tally->rows == 0)
        tally->first_row_at = now();
    return true;
}

static void read_with_get_data(SQLHSTMT statement, SQLUSMALLINT columns, bool wide, Tally *tally)
{
    char text[4 * TEXT_BYTES];
    SQLLEN length;
    for (; fetch(statement, tally); tally->rows++) {
        for (SQLUSMALLINT column = 1; column <= columns; column++) {
            ON(statement, SQLGetData(statement, column, wide ? SQL_C_WCHAR : SQL_C_CHAR, text, sizeof text, &length));
            uint64_t value = 0;
            for (SQLLEN at = 0; column == 1 && at < length; at += 1 + wide)
                value = value * 10 + (uint64_t)(text[at] - '0');
            tally->checksum += value;
        }
    }
}

static void read_bound(SQLHSTMT statement, SQLUSMALLINT columns, SQLULEN rows, Tally *tally)
{
    static int64_t values[MOST_COLUMNS * (ARRAY_ROWS * TEXT_BYTES / sizeof(int64_t))];
    static SQLLEN lengths[MOST_COLUMNS * ARRAY_ROWS];
    static SQLULEN fetched;
    ON(statement,
       SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, (SQLPOINTER)rows, 0)); // NOLINT(performance-no-int-to-ptr)
    ON(statement, SQLSetStmtAttr(statement, SQL_ATTR_ROWS_FETCHED_PTR, &fetched, 0));
    for (SQLUSMALLINT index = 0; index < columns; index++) {
        SQLSMALLINT type, c_type = SQL_C_CHAR;
        ON(statement, SQLDescribeCol(statement, index + 1, NULL, 0, NULL, &type, NULL, NULL, NULL));
        if (index == 0 || type == SQL_BIGINT)
            c_type = SQL_C_SBIGINT;
        else if (type == SQL_INTEGER)
            c_type = SQL_C_SLONG;
        ON(statement, SQLBindCol(statement, index + 1, c_type, (char *)values + index * rows * TEXT_BYTES, TEXT_BYTES,
                                 lengths + index * rows));
    }
    for (; fetch(statement, tally); tally->rows += fetched)
        for (SQLULEN row = 0; row < fetched; row++)
            tally->checksum += (uint64_t)values[row];
}

static Tally run_query(SQLHSTMT statement, const char *mode, char *sql)
{
    Tally tally = {0};
    SQLSMALLINT columns;
    ON(statement, SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS));
    ON(statement, SQLNumResultCols(statement, &columns));
    if (columns > MOST_COLUMNS)
        give_up(SQL_HANDLE_STMT, statement);
    if (strcmp(mode, "row") == 0 || strcmp(mode, "array") == 0)
        read_bound(statement, (SQLUSMALLINT)columns, strcmp(mode, "row") == 0 ? 1 : ARRAY_ROWS, &tally);
    else
        read_with_get_data(statement, (SQLUSMALLINT)columns, strcmp(mode, "wide") == 0, &tally);
    ON(statement, SQLFreeStmt(statement, SQL_CLOSE));
    return tally;
}

static size_t discard(const char *data, size_t size, size_t count, void *unused)
{
    (void)data, (void)unused;
    return size * count;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_trips(bool bare, char *target, char *sql)
{
    static double times[TRIPS];
    SQLHSTMT statement = bare ? NULL : open_statement(target);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, target);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    for (int trip = 0; trip < TRIPS; trip++) {
        double start = now();
        if (bare ? curl_easy_perform(curl) != CURLE_OK : run_query(statement, "narrow", sql).rows == 0)
            exit(EXIT_FAILURE);
        times[trip] = now() - start;
    }
    curl_easy_cleanup(curl);
    qsort(times, TRIPS, sizeof *times, compare_times);
    printf("%.9f\n", times[TRIPS / 2]);
}

int main(int count, char **arguments)
{
    if (count != 4) {
        (void)fprintf(stderr, "usage: fetch narrow|wide|row|array|trip|curl TARGET SQL\n");
        return EXIT_FAILURE;
    }
    const char *mode = arguments[1];
    if (strcmp(mode, "trip") == 0 || strcmp(mode, "curl") == 0) {
        time_trips(strcmp(mode, "curl") == 0, arguments[2], arguments[3]);
        return EXIT_SUCCESS;
    }
    SQLHSTMT statement = open_statement(arguments[2]);
    double start = now();
    Tally tally = run_query(statement, mode, arguments[3]);
    printf("%ju %ju %.6f %.6f %ld\n", (uintmax_t)tally.rows, (uintmax_t)tally.checksum, now() - start,
           tally.first_row_at - start, peak_kilobytes());
    return EXIT_SUCCESS;
}
