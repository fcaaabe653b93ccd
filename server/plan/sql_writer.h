/* sql_writer.h: what the files that write a plan as SQL share. Texts are never NULL, so that they can be joined without
 * checks; a failure shows in the context at the end. */
#pragma once
#include "catalog/snapshot.h"
#include "plan/clause_text.h"
#include "plan/dialect/dialect.h"

typedef struct SqlWriter {
    Context *cx;
    const Snapshot *snapshot;
    const Source *source;   /* whose dialect is written; NULL for Ashlar's */
    const char **spellings; /* by column id: how the SELECT in hand says that column */
    const Rel *unaliased;   /* the scan of a table that is written to, for which not every source takes an alias */
    unsigned alias_count;
} SqlWriter;

typedef struct Select {
    ColumnList columns;
    const char *with, *from, *where, *group_by, *having, *limit;
    SortKeyList order; /* may read more than `columns` */
    bool is_join;
    bool is_computed; /* some column is spelt as an expression */
    bool is_opaque;   /* and repeating that would cost or change something */
} Select;

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

#define FORMAT(sql, ...) or_empty(arena_printf((sql)->cx, __VA_ARGS__))

/* A writer whose text piece_text() takes. */
ExprWriter piece_writer(SqlWriter *sql, Buffer *out);
#define PIECE(sql) piece_writer(sql, &(Buffer){.budget = (sql)->cx->arena.budget})
const char *piece_text(const ExprWriter *piece);

const char *operand_text(SqlWriter *sql, const Expr *expr);
const char *column_label(SqlWriter *sql, Column column);
/* The table with a new alias, which `alias` receives. */
const char *aliased_table(SqlWriter *sql, const char *table, const char **alias);
/* Either may be NULL. */
const char *conjoin(SqlWriter *sql, const char *first, const char *second);
/* The keys as the dialect must have them to give the order that they have here. */
SortKeyList spelt_order(SqlWriter *sql, SortKeyList order);

Select translate(SqlWriter *sql, const Rel *rel);
/* The same, as a SELECT with no more than FROM and WHERE. */
Select translate_plain(SqlWriter *sql, const Rel *rel);
Select translate_join(SqlWriter *sql, const Rel *rel);

/* With no `items`, selects the columns under their labels. */
const char *select_text(SqlWriter *sql, const Select *select, const char *items);
/* A table whose columns have their labels as names. */
Select select_from_table(SqlWriter *sql, const char *table, ColumnList columns, bool lists_columns);
/* Makes it a derived table. The sort keys come along, since that has no order. */
Select select_wrapped(SqlWriter *sql, Select inner);

const char *exists_text(SqlWriter *sql, Select select, const char *condition);
/* The three-valued OR of the test, which may be NULL, over the rows. */
const char *some_text(SqlWriter *sql, Select rows, const Expr *test);
