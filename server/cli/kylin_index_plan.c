/* Kylin 5: a model's index plan, which names columns and measures by id. */
#include "cli/kylin_import.h"

#include <inttypes.h>

#define FIRST_TABLE_INDEX_ID INT64_C(20000000000)

typedef struct Measure {
    int64_t id;
    const char *call;
} Measure;

typedef struct Plan {
    KylinIndexes indexes;
    LIST(Measure) measures;
} Plan;

/* NULL for a measure's id, and for a column that has been deleted. */
static const char *column_by_id(KylinModel *model, const cJSON *id)
{
    JSON_EACH (column, json_get(model->json, "all_named_columns"))
        if (json_integer(json_get(column, "id")) == json_integer(id) &&
            strcmp(json_text_at(column, "status"), "TOMB") != 0)
            return kylin_column(model, json_text_at(column, "column"));
    return NULL;
}

static TextList measures_by_id(const Plan *plan, const cJSON *ids)
{
    TextList calls = {0};
    list_push(plan->indexes.model->import->cx, &calls, "COUNT(*)");
    JSON_EACH (id, ids)
        for (size_t i = 0; i < plan->measures.count; i++)
            if (plan->measures.items[i].id == json_integer(id))
                list_push(plan->indexes.model->import->cx, &calls, plan->measures.items[i].call);
    return calls;
}

static void import_rules(const Plan *plan, const cJSON *rules, TextList keys)
{
    const KylinIndexes *indexes = &plan->indexes;
    TextList measures = measures_by_id(plan, json_get(rules, "measures"));
    size_t number = 0;
    JSON_EACH (group, json_get(rules, "aggregation_groups")) {
        int64_t cap = json_integer(json_get(json_get(group, "select_rule"), "dim_cap"));
        const cJSON *own = json_get(group, "measures");
        kylin_create_group(indexes, ++number, group, json_first(own) ? measures_by_id(plan, own) : measures,
                           cap ? cap : json_integer(json_get(rules, "global_dim_cap")));
    }
    if (!cJSON_IsFalse(json_get(rules, "base_layout_enabled")) || keys.count)
        kylin_create_base(indexes, keys, measures);
    if (json_first(json_get(rules, "layout_black_list")))
        import_leave_out(indexes->model->import, "the layout_black_list of model %s: use DROP INDEX",
                         indexes->model->name);
}

static void import_layout(const Plan *plan, const cJSON *layout)
{
    const KylinModel *model = plan->indexes.model;
    Import *import = model->import;
    int64_t id = json_integer(json_get(layout, "id"));
    bool is_table = id >= FIRST_TABLE_INDEX_ID;
    const cJSON *order = json_get(layout, "col_order");
    import_run(import, import_text(import, "layout %" PRId64 " of model %s", id, model->name),
               "CREATE %s INDEX LAYOUT_%" PRId64 " ON %s (%s)%s%s", is_table ? "TABLE" : "AGGREGATE", id, model->name,
               import_joined(import, kylin_columns(&plan->indexes, order), ", "),
               is_table ? "" : kylin_clause(import, "MEASURES", measures_by_id(plan, order)),
               kylin_clause(import, "ORDER BY", kylin_columns(&plan->indexes, json_get(layout, "sort_by_columns"))));
}

static const cJSON *plan_of(const KylinModel *model)
{
    JsonList plans = model->import->metadata.index_plans;
    for (size_t i = 0; i < plans.count; i++)
        if (strcmp(json_text_at(plans.items[i], "uuid"), json_text_at(model->json, "uuid")) == 0)
            return plans.items[i];
    return NULL;
}

bool import_index_plan(KylinModel *model)
{
    const cJSON *json = plan_of(model), *rules = json_get(json, "rule_based_index");
    Plan plan = {{model, column_by_id, "GROUP"}};
    TextList keys = {0};
    plan.indexes.base = kylin_columns(&plan.indexes, json_get(rules, "dimensions"));
    JSON_EACH (column, json_get(model->json, "all_named_columns"))
        if (strcmp(json_text_at(column, "status"), "DIMENSION") == 0)
            kylin_add_dimension(model, kylin_column(model, json_text_at(column, "column")));
    if (!kylin_model_create(model))
        return false;
    JSON_EACH (measure, json_get(model->json, "all_measures")) {
        const char *call = cJSON_IsTrue(json_get(measure, "tomb")) ? NULL : kylin_add_measure(model, measure, &keys);
        if (call)
            list_push(model->import->cx, &plan.measures, (Measure){json_integer(json_get(measure, "id")), call});
    }
    import_rules(&plan, rules, keys);
    JSON_EACH (index, json_get(json, "indexes"))
        JSON_EACH (layout, json_get(index, "layouts"))
            import_layout(&plan, layout);
    return !failed(model->import->cx);
}
