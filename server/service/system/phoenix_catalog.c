/* SYSTEM.CATALOG, as Phoenix has it: a row for each table, with no column name, and a row for each column. */
#include "service/system/system_view.h"
#include "service/system/visible_tables.h"
#include "shared/type_table.h"

enum {
    KEY_FIELDS = 5,
    TABLE_FIELDS = 5,
    COLUMN_FIELDS = 7
};

static const RowsColumn columns[KEY_FIELDS + TABLE_FIELDS + COLUMN_FIELDS] = {
    {"TENANT_ID", TYPE_VARCHAR},      {"TABLE_SCHEM", TYPE_VARCHAR},      {"TABLE_NAME", TYPE_VARCHAR},
    {"COLUMN_NAME", TYPE_VARCHAR},    {"COLUMN_FAMILY", TYPE_VARCHAR},

    {"TABLE_TYPE", TYPE_VARCHAR},     {"PK_NAME", TYPE_VARCHAR},          {"COLUMN_COUNT", TYPE_INTEGER},
    {"VIEW_STATEMENT", TYPE_VARCHAR}, {"IMMUTABLE_ROWS", TYPE_BOOLEAN},

    {"DATA_TYPE", TYPE_INTEGER},      {"COLUMN_SIZE", TYPE_INTEGER},      {"DECIMAL_DIGITS", TYPE_INTEGER},
    {"NULLABLE", TYPE_INTEGER},       {"ORDINAL_POSITION", TYPE_INTEGER}, {"KEY_SEQ", TYPE_SMALLINT},
    {"COLUMN_DEF", TYPE_VARCHAR}};

/* Phoenix's default schema has no name. */
static void add_row(Rows *rows, const VisibleTable *visible, const TableColumn *column, const char *family,
                    const Value *fields)
{
    Value row[COUNT_OF(columns)];
    for (size_t i = 0; i < COUNT_OF(row); i++)
        row[i] = NULL_VALUE;
    row[1] = text_value(strcmp(visible->schema, DEFAULT_SCHEMA) == 0 ? NULL : visible->schema);
    row[2] = text_value(visible->table->name);
    row[3] = text_value(column ? column->name : NULL);
    row[4] = text_value(family);
    if (column)
        memcpy(row + KEY_FIELDS + TABLE_FIELDS, fields, COLUMN_FIELDS * sizeof(Value));
    else
        memcpy(row + KEY_FIELDS, fields, TABLE_FIELDS * sizeof(Value));
    rows_add_values(rows, row);
}

static Value unless_zero(int64_t number)
{
    return number ? integer_value(number) : NULL_VALUE;
}

static void add_column(Rows *rows, const VisibleTable *visible, size_t position, int64_t ordinal)
{
    const TableColumn *column = &visible->table->columns.items[position];
    int64_t key_place = (int64_t)table_key_place(visible->table, position);
    Value fields[COLUMN_FIELDS] = {
        integer_value(type_table[column->type.id].jdbc_code),
        unless_zero(column->type.precision),
        column->type.id == TYPE_DECIMAL ? integer_value(column->type.scale) : NULL_VALUE,
        integer_value(column->type.nullable),
        integer_value(ordinal),
        unless_zero(key_place),
        text_value(column->default_text),
    };
    add_row(rows, visible, column, column->family || key_place ? column->family : "0", fields);
}

static void add_table(Statement *statement, Rows *rows, const VisibleTable *visible)
{
    const Table *table = visible->table;
    int64_t count = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table_lists_column(visible->table, visible->readable, i))
            add_column(rows, visible, i, ++count);
    Value fields[TABLE_FIELDS] = {
        text_value(table->view_text ? "v" : "u"),
        text_value(table->key_name),
        integer_value(count),
        text_value(statement_has_right(statement, RIGHT_MANAGEMENT) ? table->view_text : NULL),
        integer_value(table->is_immutable),
    };
    add_row(rows, visible, NULL, NULL, fields);
}

static void fill(Statement *statement, Rows *rows)
{
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < tables.count; i++)
        add_table(statement, rows, &tables.items[i]);
}

const SystemView phoenix_catalog_view = {
    "SYSTEM", "CATALOG", "Tables and columns, as Phoenix lists them", RIGHT_READ, columns, COUNT_OF(columns), fill};

const SystemView phoenix_table_view = {
    "SYSTEM", "TABLE", "The old name of SYSTEM.CATALOG", RIGHT_READ, columns, COUNT_OF(columns), fill};
