/* The system views from which the driver answers ODBC's catalog calls (docs/protocol.md). */
#include "service/access/caller.h"
#include "service/system/system_view.h"
#include "service/system/visible_tables.h"
#include "shared/type_table.h"

static void fill_projects(Statement *statement, Rows *rows)
{
    ObjectList projects = {0};
    if (!user_projects(statement->cx, statement->snapshot, statement->identity.user, RIGHT_READ, &projects))
        return;
    for (size_t i = 0; i < projects.count; i++) {
        const Project *project = project_of(projects.items[i]);
        rows_add(rows, text_value(project->name), text_value(project->is_phoenix ? "phoenix" : "calcite"));
    }
}

static const RowsColumn project_columns[] = {{"PROJECT_NAME", TYPE_VARCHAR}, {"DIALECT", TYPE_VARCHAR}};

const SystemView projects_view = {"SYSTEM",     "PROJECTS",      "The projects that you may read",
                                  RIGHT_READ,   project_columns, COUNT_OF(project_columns),
                                  fill_projects};

static bool holds_table(VisibleTableList tables, ObjectId schema)
{
    for (size_t i = 0; i < tables.count; i++)
        if (tables.items[i].table->schema == schema)
            return true;
    return false;
}

static void fill_schemas(Statement *statement, Rows *rows)
{
    ObjectList schemas = {0};
    if (!snapshot_children(statement->cx, statement->snapshot, OBJECT_SCHEMA, statement->project->id, &schemas))
        return;
    bool sees_all = statement->caller->level >= RIGHT_READ;
    VisibleTableList tables = sees_all ? (VisibleTableList){0} : visible_tables(statement);
    for (size_t i = 0; i < schemas.count; i++)
        if (sees_all || holds_table(tables, schemas.items[i]->id))
            rows_add(rows, text_value(schemas.items[i]->name));
    rows_add(rows, text_value("INFORMATION_SCHEMA"));
    rows_add(rows, text_value("SYSTEM"));
}

static const RowsColumn schema_columns[] = {{"SCHEMA_NAME", TYPE_VARCHAR}};

const SystemView schemas_view = {
    "SYSTEM", "SCHEMAS", "The project's schemas", RIGHT_READ, schema_columns, COUNT_OF(schema_columns), fill_schemas};

static const char *table_type(const Table *table)
{
    if (table->view_text)
        return "VIEW";
    return table->is_temporary ? "LOCAL TEMPORARY" : "TABLE";
}

static void fill_tables(Statement *statement, Rows *rows)
{
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < tables.count; i++) {
        const Table *table = tables.items[i].table;
        bool has_count = !table_is_external(table) && !table->view_text && statement_sees_all_of(statement, table);
        rows_add(rows, text_value(tables.items[i].schema), text_value(table->name), text_value(table_type(table)),
                 NULL_VALUE, has_count ? count_value(table->row_count) : NULL_VALUE);
    }
    for (size_t i = 0; i < system_view_count; i++) {
        const SystemView *view = system_views[i];
        if (statement_has_right(statement, view->right))
            rows_add(rows, text_value(view->schema), text_value(view->name), text_value("SYSTEM TABLE"),
                     text_value(view->remarks), NULL_VALUE);
    }
}

static const RowsColumn table_columns[] = {{"SCHEMA_NAME", TYPE_VARCHAR},
                                           {"TABLE_NAME", TYPE_VARCHAR},
                                           {"TABLE_TYPE", TYPE_VARCHAR},
                                           {"REMARKS", TYPE_VARCHAR},
                                           {"ROW_COUNT", TYPE_BIGINT}};

const SystemView tables_view = {"SYSTEM",   "TABLES",      "The project's tables and views",
                                RIGHT_READ, table_columns, COUNT_OF(table_columns),
                                fill_tables};

static void add_column(Rows *rows, const char *schema, const char *table, const TableColumn *column, int64_t ordinal,
                       Value key_position)
{
    Type type = column->type;
    rows_add(rows, text_value(schema), text_value(table), text_value(column->name), integer_value(ordinal),
             text_value(type_name(type)), integer_value(type.precision), integer_value(type.scale),
             integer_value(type.nullable), text_value(column->default_text), NULL_VALUE, key_position);
}

static Value key_position(const Table *table, size_t position)
{
    size_t place = table_key_place(table, position);
    return place ? count_value(place) : NULL_VALUE;
}

static void add_table_columns(Rows *rows, const VisibleTable *visible)
{
    const Table *table = visible->table;
    int64_t ordinal = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table_lists_column(table, visible->readable, i))
            add_column(rows, visible->schema, table->name, &table->columns.items[i], ++ordinal, key_position(table, i));
}

static void fill_columns(Statement *statement, Rows *rows)
{
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < tables.count; i++)
        add_table_columns(rows, &tables.items[i]);
    for (size_t i = 0; i < system_view_count; i++) {
        const SystemView *view = system_views[i];
        for (size_t place = 0; statement_has_right(statement, view->right) && place < view->column_count; place++) {
            TableColumn column = {.name = view->columns[place].name, .type = type_of(view->columns[place].type)};
            add_column(rows, view->schema, view->name, &column, (int64_t)place + 1, NULL_VALUE);
        }
    }
}

static const RowsColumn column_columns[] = {
    {"SCHEMA_NAME", TYPE_VARCHAR},      {"TABLE_NAME", TYPE_VARCHAR},  {"COLUMN_NAME", TYPE_VARCHAR},
    {"ORDINAL_POSITION", TYPE_INTEGER}, {"TYPE_NAME", TYPE_VARCHAR},   {"TYPE_PRECISION", TYPE_INTEGER},
    {"TYPE_SCALE", TYPE_INTEGER},       {"IS_NULLABLE", TYPE_BOOLEAN}, {"COLUMN_DEFAULT", TYPE_VARCHAR},
    {"REMARKS", TYPE_VARCHAR},          {"KEY_POSITION", TYPE_INTEGER}};

const SystemView columns_view = {"SYSTEM",    "COLUMNS",      "The columns of the project's tables and views",
                                 RIGHT_READ,  column_columns, COUNT_OF(column_columns),
                                 fill_columns};
