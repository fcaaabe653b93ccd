/* Kylin 3 and 4: a model's cubes. Derived dimensions need nothing: any column of a lookup table is derived from the
 * key that an index has. */
#include "cli/kylin_import.h"

#include <inttypes.h>
#include <strings.h>

static const char *named_column(KylinModel *model, const cJSON *item)
{
    return kylin_column(model, json_text(cJSON_IsObject(item) ? json_get(item, "column") : item));
}

static KylinIndexes indexes_of(KylinModel *model, const cJSON *cube)
{
    KylinIndexes indexes = {model, named_column, json_text_at(cube, "name")};
    indexes.base = kylin_columns(&indexes, json_get(json_get(cube, "rowkey"), "rowkey_columns"));
    return indexes;
}

static void drop_cuboid(const KylinIndexes *indexes, size_t group, TextList columns)
{
    const KylinModel *model = indexes->model;
    uint64_t number = 0;
    for (size_t i = 0; i < model->dimensions.count; i++)
        number = number << 1 | text_list_has(columns, model->dimensions.items[i]);
    const char *name = import_text(model->import, "%s_%zu_%" PRIu64, indexes->prefix, group, number);
    import_run(model->import, name, "DROP INDEX IF EXISTS %s ON %s", kylin_name(model->import->cx, name), model->name);
}

static TextList columns_of_cuboid(const KylinIndexes *indexes, uint64_t number)
{
    TextList columns = {0};
    for (size_t i = 0; i < indexes->base.count; i++)
        if (indexes->base.count - i <= 64 && (number >> (indexes->base.count - 1 - i) & 1))
            list_push(indexes->model->import->cx, &columns, indexes->base.items[i]);
    return columns;
}

static void import_group(const KylinIndexes *indexes, const cJSON *cube, size_t number, const cJSON *group,
                         TextList measures)
{
    const cJSON *rule = json_get(group, "select_rule");
    const cJSON *setting =
        json_get(json_get(cube, "override_kylin_properties"), "kylin.cube.aggrgroup.is-mandatory-only-valid");
    TextList mandatory = kylin_columns(indexes, json_get(rule, "mandatory_dims"));
    int64_t cap = json_integer(json_get(rule, "dim_cap"));
    kylin_create_group(indexes, number, group, measures, cap);
    if (cap > 0)
        import_leave_out(
            indexes->model->import,
            "the exact dim_cap of cube %s: it counts a hierarchy or a joint as one, so there may be more cuboids",
            indexes->prefix);
    if (mandatory.count && !cJSON_IsTrue(setting) && strcasecmp(json_text(setting), "true") != 0)
        drop_cuboid(indexes, number, mandatory);
    JSON_EACH (unwanted, json_get(cube, "cuboid_black_list"))
        drop_cuboid(indexes, number, columns_of_cuboid(indexes, (uint64_t)json_integer(unwanted)));
}

static void import_cube(KylinModel *model, const cJSON *cube)
{
    Import *import = model->import;
    KylinIndexes indexes = indexes_of(model, cube);
    TextList measures = {0}, keys = {0};
    size_t number = 0;
    JSON_EACH (measure, json_get(cube, "measures")) {
        const char *call = kylin_add_measure(model, measure, &keys);
        if (call)
            list_push(import->cx, &measures, call);
    }
    JSON_EACH (group, json_get(cube, "aggregation_groups"))
        import_group(&indexes, cube, ++number, group, measures);
    JSON_EACH (wanted, json_get(cube, "mandatory_dimension_set_list"))
        kylin_create_cuboid(&indexes, import_text(import, "%zu", ++number), kylin_columns(&indexes, wanted), measures);
    kylin_create_base(&indexes, keys, measures);
    import_leave_out(import, "the encodings, shards, column families and settings of cube %s: none is needed",
                     indexes.prefix);
    if (json_first(json_get(cube, "null_string")))
        import_leave_out(import, "the null_string of cube %s: give it to `ashlar load` as --null", indexes.prefix);
    if (json_integer(json_get(cube, "retention_range")))
        import_leave_out(import, "the retention_range of cube %s: no row is dropped", indexes.prefix);
}

bool import_cubes(KylinModel *model)
{
    JsonList all = model->import->metadata.cubes, cubes = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (strcasecmp(json_text_at(all.items[i], "model_name"), json_text_at(model->json, "name")) != 0)
            continue;
        TextList row_key = indexes_of(model, all.items[i]).base;
        for (size_t j = 0; j < row_key.count; j++)
            kylin_add_dimension(model, row_key.items[j]);
        list_push(model->import->cx, &cubes, all.items[i]);
    }
    if (!kylin_model_create(model))
        return false;
    for (size_t i = 0; i < cubes.count; i++)
        import_cube(model, cubes.items[i]);
    return !failed(model->import->cx);
}
