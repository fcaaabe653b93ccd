/* A model_desc of any version: its joins, filter, partitions and computed columns. */
#include "base/buffer.h"
#include "cli/kylin_import.h"
#include "sql/parser.h"

#include <stdlib.h>
#include <strings.h>

enum {
    MAX_COMPUTED_DEPTH = 8
};

static bool add_role(KylinModel *model, const char *table_name, const char *alias, const cJSON *join)
{
    const cJSON *table = kylin_find_table(&model->import->metadata, table_name);
    if (!table)
        import_leave_out(model->import, "model %s: there is no file for table %s", model->name, table_name);
    return table && list_push(model->import->cx, &model->roles,
                              (KylinRole){*alias ? alias : json_text_at(table, "name"), table, join});
}

bool kylin_model_open(Import *import, const cJSON *json, KylinModel *model)
{
    const char *name = *json_text_at(json, "alias") ? json_text_at(json, "alias") : json_text_at(json, "name");
    *model = (KylinModel){import, json, kylin_name(import->cx, name)};
    bool has_tables = add_role(model, json_text_at(json, "fact_table"), json_text_at(json, "fact_table_alias"), NULL);
    JSON_EACH (joined, json_get(json, json_first(json_get(json, "join_tables")) ? "join_tables" : "lookups"))
        has_tables &=
            add_role(model, json_text_at(joined, "table"), json_text_at(joined, "alias"), json_get(joined, "join"));
    return has_tables;
}

static const char *last_part(const char *reference)
{
    const char *dot = strrchr(reference, '.');
    return dot ? dot + 1 : reference;
}

/* The first role that the reference fits: by its alias, else by its table, else by having the column. */
static const KylinRole *role_of(const KylinModel *model, const char *reference)
{
    const char *column = last_part(reference);
    const char *qualifier =
        import_text(model->import, "%.*s", (int)(column - reference) - (column > reference), reference);
    for (size_t i = 0; i < model->roles.count; i++)
        if (strcasecmp(model->roles.items[i].alias, last_part(qualifier)) == 0)
            return &model->roles.items[i];
    for (size_t i = 0; i < model->roles.count; i++) {
        const cJSON *table = model->roles.items[i].table;
        if (*qualifier ? table == kylin_find_table(&model->import->metadata, qualifier)
                       : kylin_find_column(table, column) != NULL)
            return &model->roles.items[i];
    }
    return model->roles.items;
}

static const char *expression_sql(KylinModel *model, const char *text, size_t depth);

static const char *column_sql(KylinModel *model, const char *reference, size_t depth)
{
    Context *cx = model->import->cx;
    const KylinRole *role = role_of(model, reference);
    const char *name = last_part(reference);
    JSON_EACH (computed, json_get(model->json, "computed_columns"))
        if (strcasecmp(json_text_at(computed, "columnName"), name) == 0 && !kylin_find_column(role->table, name) &&
            depth < MAX_COMPUTED_DEPTH)
            return expression_sql(model, json_text_at(computed, "expression"), depth + 1);
    return import_text(model->import, "%s.%s", kylin_name(cx, role->alias), kylin_name(cx, name));
}

static void collect_columns(Context *cx, const AstExpr *expr, AstExprList *columns)
{
    if (expr->kind == AST_COLUMN)
        list_push(cx, columns, expr);
    for (size_t i = 0; i < expr->arguments.count; i++)
        if (expr->arguments.items[i])
            collect_columns(cx, expr->arguments.items[i], columns);
}

static int compare_positions(const void *a, const void *b)
{
    uint32_t first = (*(const AstExpr *const *)a)->span.offset, second = (*(const AstExpr *const *)b)->span.offset;
    return (first > second) - (first < second);
}

static const char *path_sql(Import *import, AstPath path)
{
    TextList names = {0};
    for (size_t i = 0; i < path.count; i++)
        list_push(import->cx, &names, path.items[i].text);
    return import_joined(import, names, ".");
}

/* Text that is not one expression becomes a name, which the server then reports as unknown. */
static const char *expression_sql(KylinModel *model, const char *text, size_t depth)
{
    Context *cx = model->import->cx;
    const AstExpr *expr = failed(cx) ? NULL : parse_expression(cx, string_of(text));
    if (!expr) {
        if (failed_with(cx, SQLSTATE_SYNTAX))
            context_clear_error(cx);
        return kylin_name(cx, text);
    }
    AstExprList columns = {0};
    collect_columns(cx, expr, &columns);
    if (columns.count)
        qsort(columns.items, columns.count, sizeof(const AstExpr *), compare_positions);
    TextList pieces = {0};
    size_t done = 0;
    for (size_t i = 0; i < columns.count; i++) {
        Span span = columns.items[i]->span;
        if (span.offset < done)
            continue;
        list_push(cx, &pieces,
                  import_text(model->import, "%.*s%s", (int)(span.offset - done), text + done,
                              column_sql(model, path_sql(model->import, columns.items[i]->path), depth)));
        done = span.offset + span.length;
    }
    return import_text(model->import, "(%s%s\n)", import_joined(model->import, pieces, ""), text + done);
}

const char *kylin_column(KylinModel *model, const char *reference)
{
    return column_sql(model, reference, 0);
}

void kylin_add_dimension(KylinModel *model, const char *column)
{
    if (!text_list_has(model->dimensions, column))
        list_push(model->import->cx, &model->dimensions, column);
}

static const char *join_condition(KylinModel *model, const KylinRole *role)
{
    Import *import = model->import;
    const char *whole = json_text_at(json_get(role->join, "non_equi_join_condition"), "expr");
    if (*whole)
        return expression_sql(model, whole, 0);
    TextList equalities = {0};
    const cJSON *foreign = json_first(json_get(role->join, "foreign_key"));
    for (const cJSON *key = json_first(json_get(role->join, "primary_key")); key && foreign;
         key = key->next, foreign = foreign->next) {
        const char *own = kylin_column(model, import_text(import, "%s.%s", role->alias, last_part(json_text(key))));
        list_push(import->cx, &equalities,
                  import_text(import, "%s = %s", kylin_column(model, json_text(foreign)), own));
    }
    return import_joined(import, equalities, " AND ");
}

static const char *table_sql(KylinModel *model, const KylinRole *role)
{
    Context *cx = model->import->cx;
    return import_text(model->import, "%s.%s AS %s", kylin_schema_name(cx, role->table),
                       kylin_name(cx, json_text_at(role->table, "name")), kylin_name(cx, role->alias));
}

/* Kylin lists joins in any order; in SQL a table comes after the one that it joins. */
static void add_joins_of(KylinModel *model, const KylinRole *parent, TextList *joins)
{
    for (size_t i = 1; i < model->roles.count; i++) {
        const KylinRole *role = &model->roles.items[i];
        if (role_of(model, json_text(json_first(json_get(role->join, "foreign_key")))) != parent)
            continue;
        const char *kind = strcasecmp(json_text_at(role->join, "type"), "left") == 0 ? "LEFT JOIN" : "JOIN";
        list_push(model->import->cx, joins,
                  import_text(model->import, "%s %s ON %s", kind, table_sql(model, role), join_condition(model, role)));
        add_joins_of(model, role, joins);
    }
}

static const char *partition_clause(KylinModel *model)
{
    Import *import = model->import;
    const char *reference = json_text_at(json_get(model->json, "partition_desc"), "partition_date_column");
    const char *type = json_text_at(kylin_find_column(model->roles.items[0].table, last_part(reference)), "datatype");
    if (!*reference)
        return "";
    if (role_of(model, reference) != model->roles.items ||
        !(strcasestr(type, "date") || strcasestr(type, "timestamp") || strcasestr(type, "int"))) {
        import_leave_out(import,
                         "the partitions of model %s: %s is not a date, timestamp or integer column of its fact table",
                         model->name, reference);
        return "";
    }
    TextList columns = {0};
    list_push(import->cx, &columns, kylin_column(model, reference));
    JSON_EACH (column, json_get(json_get(model->json, "multi_partition_desc"), "columns"))
        list_push(import->cx, &columns, kylin_column(model, json_text(column)));
    return import_text(import, " PARTITION BY %s", import_joined(import, columns, ", "));
}

bool kylin_model_create(KylinModel *model)
{
    Import *import = model->import;
    const char *filter = json_text_at(model->json, "filter_condition"),
               *subject = import_text(import, "model %s", model->name);
    TextList from = {0};
    list_push(import->cx, &from, table_sql(model, model->roles.items));
    add_joins_of(model, model->roles.items, &from);
    if (from.count < model->roles.count) {
        import_leave_out(import, "%s: its joins make a cycle", subject);
        return false;
    }
    JSON_EACH (computed, json_get(model->json, "computed_columns"))
        import_leave_out(import, "the name of computed column %s in %s: queries write its expression",
                         json_text_at(computed, "columnName"), subject);
    return import_run(import, subject, "CREATE MODEL %s FROM %s%s%s%s%s", model->name, import_joined(import, from, " "),
                      sql_is_blank(string_of(filter)) ? "" : " WHERE ",
                      sql_is_blank(string_of(filter)) ? "" : expression_sql(model, filter, 0),
                      model->dimensions.count
                          ? import_text(import, " DIMENSIONS (%s)", import_joined(import, model->dimensions, ", "))
                          : "",
                      partition_clause(model));
}
