/* copy_table.h: what COPY FROM does to tables besides adding the files' rows. Each moves the statement's snapshot on.
 */
#pragma once
#include <pthread.h>

#include "service/statement.h"
#include "source/source_file.h"
#include "vector/column_store.h"

MUST_USE bool copy_table_exists(Statement *statement, AstPath name, bool *exists);

/* Needs the MANAGEMENT right. */
MUST_USE bool copy_create_table(Statement *statement, AstPath name, SourceColumnList columns);

/* The service checks only a table that COPY names and that exists. */
MUST_USE bool copy_may_write(Statement *statement, AstPath name);

/* Deletes the rows that meet the condition, or with NULL all of them. */
MUST_USE bool copy_delete_rows(Statement *statement, AstPath name, const char *condition);
/* Counts the rows that it would leave. */
MUST_USE bool copy_count_other_rows(Statement *statement, AstPath name, const char *condition, int64_t *count);

/* Notes that `holder` gets input that `target` refused, which hides it from whoever sees only part of `target`. */
MUST_USE bool note_refused_input(Statement *statement, const Table *holder, const Table *target);

/* Bad rows, gathered from many threads. */
typedef struct Rejects {
    pthread_mutex_t lock;
    ColumnStore *rows;
} Rejects;

MUST_USE bool rejects_init(Context *cx, Rejects *rejects);
MUST_USE bool rejects_add(Context *cx, Rejects *rejects, const BadRow *row);
/* Appends them to the table of that name, as SQL spells it, creating it if need be. */
MUST_USE bool rejects_write(Statement *statement, const Rejects *rejects, const Table *refuser, const char *name);
