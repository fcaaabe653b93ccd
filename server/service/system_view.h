/* system_view.h: tables that describe the server, made afresh for each statement that reads them. To add one, define
 * a SystemView beside what it describes and add a line to the list below. */
#pragma once
#include "service/statement.h"

typedef struct SystemView {
    const char *schema, *name;
    const char *remarks;
    Right right; /* without it, the view does not exist */
    const RowsColumn *columns;
    size_t column_count;
    /* Adds the rows of the statement's project that its caller may see. The caller checks failed(statement->cx). */
    void (*fill)(Statement *statement, Rows *rows);
} SystemView;

#define SYSTEM_VIEWS(X) \
    X(projects_view)    \
    X(schemas_view)     \
    X(tables_view)      \
    X(columns_view)

#define DECLARE_SYSTEM_VIEW(view) extern const SystemView view;
SYSTEM_VIEWS(DECLARE_SYSTEM_VIEW)
