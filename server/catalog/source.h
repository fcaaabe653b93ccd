/* source.h: another database whose tables a project reads. It is an object whose parent is its project, and each of
 * its external tables depends on it. */
#pragma once
#include "catalog/transaction.h"

/* The numbers of these three are stored: only append. */
typedef enum SourceKind {
    SOURCE_TRINO,
    SOURCE_SPARK,
    SOURCE_ODBC,
    SOURCE_KIND_COUNT
} SourceKind;

typedef enum SourceDialect {
    SOURCE_DIALECT_TRINO,
    SOURCE_DIALECT_SPARK, /* always in ANSI mode, with backslash escapes in literals and backquotes around names */
    SOURCE_DIALECT_POSTGRESQL,
    SOURCE_DIALECT_GENERIC, /* any other ODBC database */
    SOURCE_DIALECT_COUNT
} SourceDialect;

typedef enum SourceSetting {
    SOURCE_ADDRESS, /* Trino's URL, the name of a Spark launcher, or a DSN */
    SOURCE_CATALOG,
    SOURCE_USER,
    SOURCE_PASSWORD,
    SOURCE_TOKEN,
    SOURCE_TLS_AUTHORITY, /* PEM text */
    SOURCE_SETTING_COUNT
} SourceSetting;

typedef struct Source {
    ObjectId id, project;
    const char *name;
    SourceKind kind;
    SourceDialect dialect;
    char name_quote;                            /* doubled inside a name; 0 if the source has none */
    const char *settings[SOURCE_SETTING_COUNT]; /* NULL where not given. The password and the token are sealed */
    uint32_t timeout_seconds;                   /* how long it may stay silent */
    bool is_writable;                           /* writes to its tables are pushed down, not refused */
} Source;

/* Of an OBJECT_SOURCE from a snapshot. It lasts as long as the snapshot. */
MUST_USE const Source *source_of(Context *cx, const Object *object);
/* The same for an external table's source. */
MUST_USE const Source *snapshot_source(Context *cx, const Snapshot *snapshot, const Table *table);

MUST_USE bool transaction_put_source(Context *cx, Transaction *transaction, const Source *source);

/* Trino, Spark or ODBC. */
const char *source_kind_name(SourceKind kind);
