/* Measures and aggregate groups, which all versions of Kylin write much alike. */
#include "cli/kylin_import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

/* Kylin 3 chains the parameters, and Kylin 5 lists them. Constants are given as 1, the only one that measures use. */
static TextList parameters_of(KylinModel *model, const cJSON *function)
{
    TextList parameters = {0};
    const cJSON *listed = json_first(json_get(function, "parameters"));
    for (const cJSON *parameter = listed ? listed : json_get(function, "parameter"); cJSON_IsObject(parameter);
         parameter = listed ? parameter->next : json_get(parameter, "next_parameter")) {
        bool is_column = strcasecmp(json_text_at(parameter, "type"), "column") == 0;
        list_push(model->import->cx, &parameters,
                  is_column ? kylin_column(model, json_text_at(parameter, "value")) : "1");
    }
    return parameters;
}

typedef struct MeasureForm {
    const char *expression;
    const char *before, *after; /* around the arguments; NULL if there is no call */
    size_t arguments;           /* the parameters after these must be dimensions */
} MeasureForm;

/* A top N is exact over an index that has its keys, and so is a distinct count of several columns. */
static const MeasureForm forms[] = {
    {"SUM", "SUM(", ")", 1},
    {"MIN", "MIN(", ")", 1},
    {"MAX", "MAX(", ")", 1},
    {"COUNT", "COUNT(", ")", 1},
    {"COUNT_DISTINCT", "COUNT(DISTINCT ", ")", 1},
    {"TOP_N", "SUM(", ")", 1},
    {"PERCENTILE", "PERCENTILE(", ", 0.5), PERCENTILE_APPROX(", 1},
    {"CORR", "CORR(", ")", 2},
    {"STDDEV_SUM", "STDDEV_SAMP(", ")", 1},
    {"EXTENDED_COLUMN", NULL, NULL, 0},
};

static const MeasureForm *form_of(const char *expression)
{
    if (strcasecmp(expression, "PERCENTILE_APPROX") == 0)
        expression = "PERCENTILE";
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcasecmp(forms[i].expression, expression) == 0)
            return &forms[i];
    return NULL;
}

static const char *call_of(Import *import, const MeasureForm *form, TextList arguments)
{
    const char *list = import_joined(import, arguments, ", ");
    if (strcmp(form->expression, "COUNT") == 0 && strcmp(list, "1") == 0)
        return "COUNT(*)";
    const char *call = import_text(import, "%s%s%s", form->before, list, form->after);
    return strcmp(form->expression, "PERCENTILE") == 0 ? import_text(import, "%s%s, 0.5)", call, list) : call;
}

const char *kylin_add_measure(KylinModel *model, const cJSON *measure, TextList *keys)
{
    Import *import = model->import;
    const cJSON *function = json_get(measure, "function");
    const char *name = kylin_name(import->cx, json_text_at(measure, "name")),
               *expression = json_text_at(function, "expression");
    const char *subject = import_text(import, "measure %s of model %s", name, model->name);
    const MeasureForm *form = form_of(expression);
    TextList parameters = parameters_of(model, function);
    if (!form || parameters.count < form->arguments) {
        import_leave_out(import, "%s: no index stores %s, so the tables answer it", subject, expression);
        return NULL;
    }
    size_t used = strcmp(form->expression, "COUNT_DISTINCT") == 0 && parameters.count > 1 ? 0 : form->arguments;
    for (size_t i = used; i < parameters.count; i++)
        if (strcmp(parameters.items[i], "1") != 0 && !text_list_has(*keys, parameters.items[i]))
            list_push(import->cx, keys, parameters.items[i]);
    if (!used)
        return NULL;
    const char *call = call_of(import, form, (TextList){parameters.items, used});
    return import_run(import, subject, "ALTER MODEL %s ADD MEASURES (%s AS %s)", model->name, call, name) ? call : NULL;
}

TextList kylin_columns(const KylinIndexes *indexes, const cJSON *items)
{
    TextList columns = {0};
    JSON_EACH (item, items) {
        const char *column = indexes->column(indexes->model, item);
        if (column)
            list_push(indexes->model->import->cx, &columns, column);
    }
    return columns;
}

const char *kylin_clause(Import *import, const char *keyword, TextList items)
{
    return items.count ? import_text(import, " %s (%s)", keyword, import_joined(import, items, ", ")) : "";
}

static TextList in_sort_order(const KylinIndexes *indexes, TextList columns)
{
    TextList sorted = {0};
    for (size_t i = 0; i < indexes->base.count; i++)
        if (text_list_has(columns, indexes->base.items[i]))
            list_push(indexes->model->import->cx, &sorted, indexes->base.items[i]);
    for (size_t i = 0; i < columns.count; i++)
        if (!text_list_has(sorted, columns.items[i]))
            list_push(indexes->model->import->cx, &sorted, columns.items[i]);
    return sorted;
}

static void create_group(const KylinIndexes *indexes, const char *suffix, TextList columns, TextList measures,
                         const char *rules)
{
    Import *import = indexes->model->import;
    const char *name = kylin_name(import->cx, import_text(import, "%s_%s", indexes->prefix, suffix)),
               *model = indexes->model->name;
    import_run(import, import_text(import, "aggregate group %s of model %s", name, model),
               "CREATE AGGREGATE GROUP %s ON %s (%s)%s%s", name, model,
               import_joined(import, in_sort_order(indexes, columns), ", "), kylin_clause(import, "MEASURES", measures),
               rules);
}

void kylin_create_group(const KylinIndexes *indexes, size_t number, const cJSON *group, TextList measures, int64_t cap)
{
    Import *import = indexes->model->import;
    const cJSON *rule = json_get(group, "select_rule");
    TextList rules = {0};
    list_push(import->cx, &rules,
              kylin_clause(import, "MANDATORY", kylin_columns(indexes, json_get(rule, "mandatory_dims"))));
    JSON_EACH (hierarchy, json_get(rule, "hierarchy_dims"))
        list_push(import->cx, &rules, kylin_clause(import, "HIERARCHY", kylin_columns(indexes, hierarchy)));
    JSON_EACH (joint, json_get(rule, "joint_dims"))
        list_push(import->cx, &rules, kylin_clause(import, "JOINT", kylin_columns(indexes, joint)));
    if (cap > 0)
        list_push(import->cx, &rules, import_text(import, " MAX DIMENSIONS %" PRId64, cap));
    create_group(indexes, import_text(import, "%zu", number), kylin_columns(indexes, json_get(group, "includes")),
                 measures, import_joined(import, rules, ""));
}

void kylin_create_cuboid(const KylinIndexes *indexes, const char *suffix, TextList columns, TextList measures)
{
    if (columns.count)
        create_group(indexes, suffix, columns, measures, kylin_clause(indexes->model->import, "MANDATORY", columns));
}

void kylin_create_base(const KylinIndexes *indexes, TextList keys, TextList measures)
{
    TextList columns = {indexes->base.items, indexes->base.count};
    kylin_create_cuboid(indexes, "BASE", columns, measures);
    for (size_t i = 0; i < keys.count; i++)
        if (!text_list_has(columns, keys.items[i]))
            list_push(indexes->model->import->cx, &columns, keys.items[i]);
    if (columns.count > indexes->base.count)
        kylin_create_cuboid(indexes, "KEYS", columns, measures);
}
