/* The catalog as the SQL standard's INFORMATION_SCHEMA describes it. */
#include "service/system/system_view.h"
#include "service/system/visible_tables.h"
#include "shared/type_table.h"

#define STANDARD_VIEW(name, remarks, columns, fill)                                       \
    {                                                                                     \
        "INFORMATION_SCHEMA", name, remarks, RIGHT_READ, columns, COUNT_OF(columns), fill \
    }

#define TABLE_NAME_COLUMNS                                           \
    {"TABLE_CATALOG", TYPE_VARCHAR}, {"TABLE_SCHEMA", TYPE_VARCHAR}, \
    {                                                                \
        "TABLE_NAME", TYPE_VARCHAR                                   \
    }
#define TABLE_NAME_VALUES(project, visible) \
    text_value(project), text_value((visible)->schema), text_value((visible)->table->name)

typedef void (*TableDescriber)(Statement *statement, Rows *rows, const VisibleTable *visible);

static void describe_tables(Statement *statement, Rows *rows, TableDescriber describe)
{
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < tables.count; i++)
        describe(statement, rows, &tables.items[i]);
}

static void fill_schemata(Statement *statement, Rows *rows)
{
    Rows names = {statement->cx, schemas_view.columns, schemas_view.column_count};
    schemas_view.fill(statement, &names);
    for (size_t i = 0; i < names.cells.count; i += names.column_count)
        rows_add(rows, text_value(statement->project->name), names.cells.items[i]);
}

static const RowsColumn schema_columns[] = {{"CATALOG_NAME", TYPE_VARCHAR}, {"SCHEMA_NAME", TYPE_VARCHAR}};

const SystemView standard_schemata_view = STANDARD_VIEW("SCHEMATA", "Schemas", schema_columns, fill_schemata);

static void describe_table(Statement *statement, Rows *rows, const VisibleTable *visible)
{
    const char *stored = visible->table->is_temporary ? "LOCAL TEMPORARY" : "BASE TABLE";
    rows_add(rows, TABLE_NAME_VALUES(statement->project->name, visible),
             text_value(visible->table->view_text ? "VIEW" : stored));
}

static void fill_tables(Statement *statement, Rows *rows)
{
    describe_tables(statement, rows, describe_table);
}

static const RowsColumn table_columns[] = {TABLE_NAME_COLUMNS, {"TABLE_TYPE", TYPE_VARCHAR}};

const SystemView standard_tables_view = STANDARD_VIEW("TABLES", "Tables and views", table_columns, fill_tables);

static void describe_view(Statement *statement, Rows *rows, const VisibleTable *visible)
{
    if (visible->table->view_text)
        rows_add(rows, TABLE_NAME_VALUES(statement->project->name, visible),
                 text_value(statement_has_right(statement, RIGHT_MANAGEMENT) ? visible->table->view_text : NULL));
}

static void fill_views(Statement *statement, Rows *rows)
{
    describe_tables(statement, rows, describe_view);
}

static const RowsColumn view_columns[] = {TABLE_NAME_COLUMNS, {"VIEW_DEFINITION", TYPE_VARCHAR}};

const SystemView standard_views_view = STANDARD_VIEW("VIEWS", "The queries of views", view_columns, fill_views);

static void describe_columns(Statement *statement, Rows *rows, const VisibleTable *visible)
{
    int64_t ordinal = 0;
    for (size_t i = 0; i < visible->table->columns.count; i++) {
        const TableColumn *column = &visible->table->columns.items[i];
        Type type = column->type;
        Value size = integer_value(type_column_size(type, 0)), digits = integer_value(type_decimal_digits(type));
        bool has_length = physical_of(type) == PHYSICAL_STRING && type.precision != LENGTH_UNBOUNDED;
        if (table_lists_column(visible->table, visible->readable, i))
            rows_add(rows, TABLE_NAME_VALUES(statement->project->name, visible), text_value(column->name),
                     integer_value(++ordinal), text_value(column->default_text),
                     text_value(type.nullable ? "YES" : "NO"), text_value(type_name(type)),
                     has_length ? size : NULL_VALUE, type_is_numeric(type) ? size : NULL_VALUE,
                     type_is_exact_numeric(type) ? digits : NULL_VALUE,
                     type.id == TYPE_TIME || type.id == TYPE_TIMESTAMP ? digits : NULL_VALUE);
    }
}

static void fill_columns(Statement *statement, Rows *rows)
{
    describe_tables(statement, rows, describe_columns);
}

static const RowsColumn column_columns[] = {
    TABLE_NAME_COLUMNS,
    {"COLUMN_NAME", TYPE_VARCHAR},
    {"ORDINAL_POSITION", TYPE_INTEGER},
    {"COLUMN_DEFAULT", TYPE_VARCHAR},
    {"IS_NULLABLE", TYPE_VARCHAR},
    {"DATA_TYPE", TYPE_VARCHAR},
    {"CHARACTER_MAXIMUM_LENGTH", TYPE_INTEGER},
    {"NUMERIC_PRECISION", TYPE_INTEGER},
    {"NUMERIC_SCALE", TYPE_INTEGER},
    {"DATETIME_PRECISION", TYPE_INTEGER},
};

const SystemView standard_columns_view = STANDARD_VIEW("COLUMNS", "Columns", column_columns, fill_columns);

typedef struct Constraint {
    const char *name, *type;
    PositionList columns;
} Constraint;

typedef LIST(Constraint) ConstraintList;

static void add_if_visible(Context *cx, const VisibleTable *visible, Constraint constraint, ConstraintList *list)
{
    for (size_t i = 0; i < constraint.columns.count; i++)
        if (constraint.columns.items[i] >= visible->table->columns.count ||
            !table_lists_column(visible->table, visible->readable, constraint.columns.items[i]))
            return;
    if (constraint.columns.count)
        list_push(cx, list, constraint);
}

/* Tools join the two views below by name, so one that has none is given one. */
static ConstraintList constraints_of(Context *cx, const VisibleTable *visible)
{
    const Table *table = visible->table;
    ConstraintList list = {0};
    const char *name = table->key_name ? table->key_name : arena_printf(cx, "%s_PK", table->name);
    add_if_visible(cx, visible, (Constraint){name, "PRIMARY KEY", table->key}, &list);
    for (size_t i = 0; i < table->foreign_keys.count; i++) {
        const ForeignKey *key = &table->foreign_keys.items[i];
        Constraint constraint = {key->name ? key->name : arena_printf(cx, "%s_FK%zu", table->name, i + 1),
                                 "FOREIGN KEY"};
        for (size_t column = 0; column < key->column_count; column++)
            list_push(cx, &constraint.columns, (uint32_t)table_column_by_id(table, key->columns[column]));
        if (!failed(cx))
            add_if_visible(cx, visible, constraint, &list);
    }
    return list;
}

#define CONSTRAINT_COLUMNS                                                                                        \
    {"CONSTRAINT_CATALOG", TYPE_VARCHAR}, {"CONSTRAINT_SCHEMA", TYPE_VARCHAR}, {"CONSTRAINT_NAME", TYPE_VARCHAR}, \
        TABLE_NAME_COLUMNS
#define CONSTRAINT_VALUES(project, visible, name) \
    text_value(project), text_value((visible)->schema), text_value(name), TABLE_NAME_VALUES(project, visible)

static void describe_constraints(Statement *statement, Rows *rows, const VisibleTable *visible)
{
    ConstraintList list = constraints_of(statement->cx, visible);
    for (size_t i = 0; i < list.count; i++)
        rows_add(rows, CONSTRAINT_VALUES(statement->project->name, visible, list.items[i].name),
                 text_value(list.items[i].type));
}

static void fill_constraints(Statement *statement, Rows *rows)
{
    describe_tables(statement, rows, describe_constraints);
}

static const RowsColumn constraint_columns[] = {CONSTRAINT_COLUMNS, {"CONSTRAINT_TYPE", TYPE_VARCHAR}};

const SystemView standard_constraints_view =
    STANDARD_VIEW("TABLE_CONSTRAINTS", "Primary and foreign keys", constraint_columns, fill_constraints);

static void describe_key_columns(Statement *statement, Rows *rows, const VisibleTable *visible)
{
    ConstraintList list = constraints_of(statement->cx, visible);
    for (size_t i = 0; i < list.count; i++)
        for (size_t place = 0; place < list.items[i].columns.count; place++)
            rows_add(rows, CONSTRAINT_VALUES(statement->project->name, visible, list.items[i].name),
                     text_value(visible->table->columns.items[list.items[i].columns.items[place]].name),
                     count_value(place + 1));
}

static void fill_key_columns(Statement *statement, Rows *rows)
{
    describe_tables(statement, rows, describe_key_columns);
}

static const RowsColumn key_columns[] = {
    CONSTRAINT_COLUMNS, {"COLUMN_NAME", TYPE_VARCHAR}, {"ORDINAL_POSITION", TYPE_INTEGER}};

const SystemView standard_key_columns_view =
    STANDARD_VIEW("KEY_COLUMN_USAGE", "The columns of keys", key_columns, fill_key_columns);
