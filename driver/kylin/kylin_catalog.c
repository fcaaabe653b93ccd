/* Lists Kylin's tables_and_columns in the layouts that catalog_tables.c reads. */
#include "driver/kylin/json_scan.h"
#include "driver/kylin/kylin.h"
#include <stdlib.h>

#define FIELD(id)                                          \
    {                                                      \
        {id, .nullable = true}, {"", 0}, {"", 0}, {"", 0}, \
        {                                                  \
            "", 0                                          \
        }                                                  \
    }

enum {
    TABLE_FIELDS = 4
};

static const FrameField fields[] = {FIELD(TYPE_VARCHAR), FIELD(TYPE_VARCHAR), FIELD(TYPE_VARCHAR), FIELD(TYPE_VARCHAR),
                                    FIELD(TYPE_BIGINT),  FIELD(TYPE_BIGINT),  FIELD(TYPE_BIGINT),  FIELD(TYPE_VARCHAR),
                                    FIELD(TYPE_VARCHAR), FIELD(TYPE_BIGINT)};

typedef struct KylinTable {
    String cells[TABLE_FIELDS]; /* schema, name, type, remarks */
    String columns;
} KylinTable;

static int compare_tables(const void *left, const void *right)
{
    const KylinTable *a = left, *b = right;
    int order = string_compare(a->cells[0], b->cells[0]);
    return order ? order : string_compare(a->cells[1], b->cells[1]);
}

static void add_row(KylinReply *reply, const String *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kylin_add_cell(reply, i, cells[i]);
}

static void list_column(KylinReply *reply, const KylinTable *table, String column)
{
    Type type = kylin_type(kylin_number(json_find(column, "data_TYPE")), kylin_number(json_find(column, "column_SIZE")),
                           kylin_number(json_find(column, "decimal_DIGITS")));
    char precision[NUMBER_TEXT_SIZE], scale[NUMBER_TEXT_SIZE];
    String cells[COUNT_OF(fields)] = {table->cells[0],
                                      table->cells[1],
                                      kylin_text(reply, json_find(column, "column_NAME")),
                                      string_of(type_name(type)),
                                      {precision, format_unsigned(type.precision, precision)},
                                      {scale, format_unsigned(type.scale, scale)},
                                      string_of(kylin_number(json_find(column, "nullable")) ? "1" : "0"),
                                      kylin_text(reply, json_find(column, "remarks")),
                                      kylin_text(reply, json_find(column, "column_DEF")),
                                      kylin_text(reply, json_find(column, "ordinal_POSITION"))};
    add_row(reply, cells, COUNT_OF(cells));
}

static void list_tables(KylinReply *reply, const KylinTable *tables, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (reply->call == KYLIN_TABLES)
            add_row(reply, tables[i].cells, TABLE_FIELDS);
        if (reply->call == KYLIN_SCHEMAS && (i == 0 || !string_equal(tables[i].cells[0], tables[i - 1].cells[0])))
            add_row(reply, tables[i].cells, 1);
        for (String rest = json_inside(tables[i].columns), column;
             reply->call == KYLIN_COLUMNS && json_take(&rest, &column);)
            list_column(reply, &tables[i], column);
    }
}

void kylin_list_catalog(KylinReply *reply, String tables)
{
    static const size_t field_counts[] = {
        [KYLIN_PROJECTS] = 1, [KYLIN_SCHEMAS] = 1, [KYLIN_TABLES] = TABLE_FIELDS, [KYLIN_COLUMNS] = COUNT_OF(fields)};
    static const char *const members[TABLE_FIELDS] = {"table_SCHEM", "table_NAME", "table_TYPE", "remarks"};
    kylin_begin_rows(reply, fields, field_counts[reply->call]);
    if (reply->call == KYLIN_PROJECTS) {
        kylin_add_cell(reply, 0, string_of(reply->project));
        return;
    }
    Bytes list = {0};
    for (String rest = json_inside(tables), json; json_take(&rest, &json);) {
        KylinTable table = {.columns = json_find(json, "columns")};
        for (size_t i = 0; i < TABLE_FIELDS; i++)
            table.cells[i] = kylin_text(reply, json_find(json, members[i]));
        bytes_append(&list, &table, sizeof table);
    }
    reply->writer.out.failed |= list.failed;
    size_t count = list.length / sizeof(KylinTable);
    if (count)
        qsort(list.data, count, sizeof(KylinTable), compare_tables);
    list_tables(reply, (const KylinTable *)list.data, count);
    bytes_free(&list);
}
