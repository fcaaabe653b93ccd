/* connector.h: what each kind of source provides, and what those share. Their errors need not name the source. */
#pragma once
#include "source/remote/remote.h"

enum {
    REMOTE_POLL_MILLISECONDS = 20,
    REMOTE_CONNECT_SECONDS = 10,
    UNSTATED_DECIMAL_SCALE = 10,
    REMOTE_BATCH_BYTES = 16 << 20 /* a batch ends early once its values pass this */
};

struct RemoteQuery {
    const Source *source;
    const RemoteRules *rules;
    const Type *types;
    size_t column_count;
    Vector *columns;     /* the batch being filled: flat, with nulls */
    Arena scratch;       /* reset before each batch */
    int64_t gives_up_at; /* on clock_monotonic(): when the source has been silent for too long */
    int64_t changed;     /* by a write */
    bool is_sent;        /* the source may be running it */
    bool is_finished;
    void *state; /* the connector's */
};

typedef struct Connector {
    /* A query with no columns is a write, which has ended when `fill` first gives no rows. */
    bool (*start)(Context *cx, RemoteQuery *query, RemoteStatement statement);
    /* Puts the next rows in query->columns. */
    bool (*fill)(Context *cx, RemoteQuery *query, size_t *count);
    bool (*describe)(Context *cx, const Source *source, const char *schema, RemoteTableList *tables);
    bool (*probe)(Context *cx, Source *source);
} Connector;

extern const Connector trino_connector, spark_connector, odbc_connector;

/* A query that is not started. Fails unless the rules allow the source's address. */
MUST_USE RemoteQuery *query_new(Context *cx, const Source *source, const Type *types, size_t count);
/* remote_query_open and remote_query_next, without the source's name in their errors. */
MUST_USE RemoteQuery *query_start(Context *cx, const Source *source, const char *sql, const Type *types, size_t count);
MUST_USE bool query_next(Context *cx, RemoteQuery *query, Batch *batch);

/* For each turn of a wait: fails once the statement is cancelled or the source is too slow. */
MUST_USE bool query_may_wait(Context *cx, const RemoteQuery *query);

/* A query that gives the statement's numbers, and no row. */
MUST_USE const char *numbers_query(Context *cx, RemoteStatement statement);
/* For each of that query's columns. */
MUST_USE bool number_check_type(Context *cx, RemoteNumber number, Type given);

MUST_USE bool query_check_width(Context *cx, const RemoteQuery *query, size_t count);
/* Refuses a result column that no conversion should bridge, such as text where a number was. */
MUST_USE bool query_check_type(Context *cx, const RemoteQuery *query, size_t column, Type given);
/* For values that arrive typed, and so do not pass through query_store. */
MUST_USE bool query_check_scale(Context *cx, const RemoteQuery *query, size_t column, Type given);

/* Stores a value from its text, or from its bytes if it is binary. NULL data is NULL. Strings are not copied. */
MUST_USE bool query_store(Context *cx, RemoteQuery *query, size_t column, size_t row, String text);

String without_padding(String text);

/* What follows the launcher's name in its rule; NULL if there is no such rule. */
const char *spark_launcher_command(const RemoteRules *rules, const char *name);

/* A type as Trino, Spark or PostgreSQL spells it. The column keeps both texts. */
RemoteColumn remote_column_of(SourceDialect dialect, const char *name, const char *type);

/* Adds the column to the last table, or to a new one if that has another name. The texts must last. */
MUST_USE bool describe_add_column(Context *cx, RemoteTableList *tables, ExternalTable table, RemoteColumn column);

/* Runs a query whose rows are columns, in order: the names of the table, the column and its type, then the table's
 * rows, and whether the column compares by some looser rule than its type's. */
MUST_USE bool describe_by_query(Context *cx, const Source *source, const char *schema, const char *sql,
                                RemoteTableList *tables);

/* A cell of text as a terminated copy in cx. NULL for NULL. */
const char *batch_text(Context *cx, const Batch *batch, size_t column, size_t row);

/* The text between two quotes, with those inside it doubled. */
MUST_USE const char *remote_enclose(Context *cx, const char *text, char quote);
