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

#define SYSTEM_VIEWS(X)          \
    X(projects_view)             \
    X(schemas_view)              \
    X(tables_view)               \
    X(columns_view)              \
    X(foreign_keys_view)         \
    X(phoenix_catalog_view)      \
    X(phoenix_table_view)        \
    X(standard_schemata_view)    \
    X(standard_tables_view)      \
    X(standard_views_view)       \
    X(standard_columns_view)     \
    X(standard_constraints_view) \
    X(standard_key_columns_view) \
    X(models_view)               \
    X(indexes_view)              \
    X(segments_view)             \
    X(jobs_view)                 \
    X(sources_view)              \
    X(external_tables_view)      \
    X(streams_view)              \
    X(node_view)                 \
    X(queries_view)              \
    X(history_view)              \
    X(model_joins_view)          \
    X(model_fields_view)         \
    X(users_view)                \
    X(groups_view)               \
    X(tokens_view)               \
    X(grants_view)               \
    X(policies_view)

#define DECLARE_SYSTEM_VIEW(view) extern const SystemView view;
SYSTEM_VIEWS(DECLARE_SYSTEM_VIEW)

extern const SystemView *const system_views[];
extern const size_t system_view_count;

/* A scan of the view's present rows; NULL with no error if the caller has no such view. */
const Rel *system_view_scan(Statement *statement, const char *schema, const char *name);
