/* Kylin's tables, whose types have Hive's spellings. */
#include "cli/kylin_import.h"
#include "sql/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct TypeSpelling {
    const char *kylin, *sql;
} TypeSpelling;

static const TypeSpelling spellings[] = {
    {"decimal", "DECIMAL(19, 4)"}, {"numeric", "DECIMAL(19, 4)"}, {"float", "REAL"},   {"long", "BIGINT"},
    {"short", "SMALLINT"},         {"byte", "TINYINT"},           {"int4", "INTEGER"}, {"long8", "BIGINT"},
    {"datetime", "TIMESTAMP"},     {"binary", "VARBINARY"}};

static bool is_of_kylin_5(const KylinMetadata *metadata)
{
    return metadata->index_plans.count > 0;
}

static const char *column_type(Import *import, const char *table, const cJSON *column)
{
    const char *written = json_text_at(column, "datatype");
    if (strcasecmp(written, "string") == 0 || strcasecmp(written, "varchar") == 0 || strcasecmp(written, "char") == 0)
        return is_of_kylin_5(&import->metadata) ? "VARCHAR(4096)" : "VARCHAR(256)";
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(written, spellings[i].kylin) == 0)
            return spellings[i].sql;
    Context trial;
    context_init(&trial, NULL);
    Type type;
    bool is_known = parse_type(&trial, string_of(written), &type);
    context_free(&trial);
    if (is_known)
        return written;
    import_leave_out(import, "the type %s of %s.%s: the column is VARCHAR", written, table,
                     json_text_at(column, "name"));
    return "VARCHAR";
}

static int compare_column_ids(const void *a, const void *b)
{
    int64_t first = json_integer(json_get(*(const cJSON *const *)a, "id")),
            second = json_integer(json_get(*(const cJSON *const *)b, "id"));
    return (first > second) - (first < second);
}

void import_table(Import *import, const cJSON *table)
{
    Context *cx = import->cx;
    const char *schema = kylin_schema_name(cx, table);
    const char *name = import_text(import, "%s.%s", schema, kylin_name(cx, json_text_at(table, "name")));
    const char *subject = import_text(import, "table %s", name);
    JsonList columns = {0};
    TextList definitions = {0};
    JSON_EACH (column, json_get(table, "columns"))
        if (!*json_text_at(column, "cc_expr"))
            list_push(cx, &columns, column);
    if (columns.count)
        qsort(columns.items, columns.count, sizeof(const cJSON *), compare_column_ids);
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &definitions,
                  import_text(import, "%s %s", kylin_name(cx, json_text_at(columns.items[i], "name")),
                              column_type(import, name, columns.items[i])));
    if (import_run(import, subject, "CREATE SCHEMA IF NOT EXISTS %s", schema) &&
        import_run(import, subject, "CREATE TABLE %s (%s)", name, import_joined(import, definitions, ", ")))
        printf("Created table %s\n", name);
}
