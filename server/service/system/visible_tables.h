/* visible_tables.h: the tables that a system view has to describe. */
#pragma once
#include "service/statement.h"

/* Whether the statement is a query whose FROM clause is one name in the schema of the system views. */
bool reads_one_system_view(const AstStatement *ast);

typedef struct VisibleTable {
    const Table *table;
    const char *schema;
    const bool *readable; /* for each column; NULL for all */
} VisibleTable;

typedef LIST(VisibleTable) VisibleTableList;

/* For a view's `fill`: the project's tables and views that the caller may know of, temporary ones included. Those
 * that the query's own conditions on a column TABLE_NAME rule out may be left out. */
VisibleTableList visible_tables(Statement *statement);
