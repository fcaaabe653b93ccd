/* remote.h: runs finished SQL on a source. Every error names the source and shows none of its secrets. While it waits,
 * a call heeds the statement's cancel flag and deadline and the source's timeout. A source that cannot be reached is
 * 08001, and one that fails part-way 08S01. */
#pragma once
#include "catalog/source.h"
#include "io/file.h"

#define REMOTE_SCHEMA_CHANGED "has changed its schema, which SYNC SOURCE reads again"

typedef struct RemoteQuery RemoteQuery;

/* A column of exact numbers, as it was synced. */
typedef struct RemoteNumber {
    const char *text; /* with its table's alias */
    Type type;
} RemoteNumber;

typedef LIST(RemoteNumber) RemoteNumberList;

/* The SQL would round `numbers` that have since gained decimals, so it runs only if they have not. Else it is 42S22. */
typedef struct RemoteStatement {
    const char *sql;
    RemoteNumberList numbers;
    const char *tables; /* a FROM clause that has them */
} RemoteStatement;

/* Sends the query, which must give `count` columns, at least one. Each value is converted to its type here, whatever
 * type the source chose: CHAR loses its padding, and a value that does not fit is an
 * error, as is a NULL for a type that is not nullable. The query lives in cx, and is cancelled at the source if cx is
 * freed before its end. */
MUST_USE RemoteQuery *remote_query_open(Context *cx, const Source *source, RemoteStatement statement, const Type *types,
                                        size_t count);

/* Gives flat vectors that last until the next call, and a count of 0 at the end. One thread at a time, each with its
 * own context. */
MUST_USE bool remote_query_next(Context *cx, RemoteQuery *query, Batch *batch);

/* Runs one statement, which the source commits. `changed` is -1 if the source does not tell. A link that fails once
 * the statement has been sent is 08007. */
MUST_USE bool remote_write(Context *cx, const Source *source, RemoteStatement statement, int64_t *changed);

typedef struct RemoteColumn {
    ExternalColumn external;
    Type type; /* TYPE_NULL for one that SQL lacks here, such as an array */
} RemoteColumn;

typedef struct RemoteTable {
    ExternalTable external;
    LIST(RemoteColumn) columns;
} RemoteTable;

typedef LIST(RemoteTable) RemoteTableList;

/* Appends the tables and views of the schema with this name, or else with this name in lower case. Only a source of
 * the generic dialect takes NULL, for all that it has. */
MUST_USE bool remote_describe(Context *cx, const Source *source, const char *schema, RemoteTableList *tables);

/* Whether the source still has the column as it was synced. */
bool remote_table_has_column(const RemoteTable *table, const TableColumn *column);

/* Fills in the estimate of a table's rows, where that takes a query of its own. */
MUST_USE bool remote_estimate(Context *cx, const Source *source, ExternalTable *table);

/* Logs in, to check the settings, and settles the dialect and the quote. */
MUST_USE bool remote_probe(Context *cx, Source *source);

/* What the configuration lets sources name. */
typedef struct RemoteRules {
    TextList trino_urls, dsns;
    TextList spark_launchers;    /* each a name, a program and its arguments, separated by blanks */
    const char *spark_directory; /* where Spark leaves its results */
    const char *key_file;        /* opens the secrets of sources */
} RemoteRules;

/* Comes before any other call here. The lists must last. */
void remote_start(RemoteRules rules);
/* Gives the statements that were cancelled a moment to stop at their sources. */
void remote_stop(void);
