#include "cube/design/cuboids.h"

#include "cube/design/model_edit.h"

#include <inttypes.h>
#include <stdlib.h>

/* A plain dimension, a joint or a hierarchy: what is chosen as one. */
typedef struct Unit {
    FieldList fields;
    bool is_hierarchy;
} Unit;

typedef LIST(FieldSet) Cuboids;

typedef struct Enumeration {
    Context *cx;
    const AggregateGroup *group;
    LIST(Unit) units;
    Cuboids cuboids;
} Enumeration;

static void enumerate(Enumeration *all, size_t first_unit, FieldSet chosen, size_t room)
{
    if (all->cuboids.count == GROUP_MAX_CUBOIDS) {
        context_record_error(all->cx, (Span){0}, SQLSTATE_LIMIT_EXCEEDED,
                             "aggregate group \"%s\" has more than %d cuboids; add rules or MAX DIMENSIONS",
                             all->group->name, GROUP_MAX_CUBOIDS);
        return;
    }
    if (!field_sets_equal(&chosen, &(FieldSet){0}))
        list_push(all->cx, &all->cuboids, chosen);
    for (size_t i = first_unit; i < all->units.count && room > 0 && !failed(all->cx); i++) {
        const Unit *unit = &all->units.items[i];
        FieldSet more = chosen;
        for (size_t j = 0; j < unit->fields.count; j++) {
            field_set_add(&more, unit->fields.items[j]);
            if (unit->is_hierarchy || j + 1 == unit->fields.count)
                enumerate(all, i + 1, more, room - 1);
        }
    }
}

static void add_units(Enumeration *all, FieldLists rules, bool is_hierarchy, FieldSet *ruled)
{
    FieldSet mandatory = field_set_of(all->group->mandatory);
    for (size_t i = 0; i < rules.count; i++) {
        Unit unit = {.is_hierarchy = is_hierarchy};
        for (size_t j = 0; j < rules.items[i].count; j++) {
            field_set_add(ruled, rules.items[i].items[j]);
            if (!field_set_has(&mandatory, rules.items[i].items[j]))
                list_push(all->cx, &unit.fields, rules.items[i].items[j]);
        }
        list_push(all->cx, &all->units, unit);
    }
}

static Cuboids cuboids_of(Context *cx, const AggregateGroup *group)
{
    Enumeration all = {cx, group};
    FieldSet mandatory = field_set_of(group->mandatory), ruled = mandatory;
    add_units(&all, group->hierarchies, true, &ruled);
    add_units(&all, group->joints, false, &ruled);
    for (size_t i = 0; i < group->includes.count; i++)
        if (!field_set_has(&ruled, group->includes.items[i]))
            list_push(cx, &all.units, (Unit){{&group->includes.items[i], 1}});
    enumerate(&all, 0, mandatory, group->max_dimensions ? group->max_dimensions : SIZE_MAX);
    return failed(cx) ? (Cuboids){0} : all.cuboids;
}

static bool check_rule(Context *cx, const Model *model, const AggregateGroup *group, FieldList rule, FieldSet *ruled)
{
    FieldSet included = field_set_of(group->includes);
    for (size_t i = 0; i < rule.count; i++) {
        const char *name = model->fields.items[rule.items[i]].name;
        if (!field_set_has(&included, rule.items[i]))
            return reject(cx, SQLSTATE_SYNTAX,
                          "a rule of aggregate group \"%s\" has dimension \"%s\", which the group lacks", group->name,
                          name);
        if (field_set_has(ruled, rule.items[i]))
            return reject(cx, SQLSTATE_SYNTAX, "dimension \"%s\" is in more than one hierarchy or joint", name);
        field_set_add(ruled, rule.items[i]);
    }
    return true;
}

static bool check_rules(Context *cx, const Model *model, const AggregateGroup *group)
{
    FieldSet mandatory = {0}, ruled = {0};
    bool is_sound = check_rule(cx, model, group, group->mandatory, &mandatory);
    for (size_t i = 0; is_sound && i < group->hierarchies.count; i++)
        is_sound = check_rule(cx, model, group, group->hierarchies.items[i], &ruled);
    for (size_t i = 0; is_sound && i < group->joints.count; i++)
        is_sound = check_rule(cx, model, group, group->joints.items[i], &ruled);
    return is_sound;
}

/* As Kylin numbers them. 0 if the model has too many dimensions for that. */
static uint64_t cuboid_number(const Model *model, const FieldSet *dimensions)
{
    uint64_t number = 0;
    size_t bits = 0;
    for (FieldId id = 0; id < model->fields.count; id++) {
        if (model->fields.items[id].kind == FIELD_DIMENSION && model->fields.items[id].name) {
            number = number << 1 | field_set_has(dimensions, id);
            bits++;
        }
    }
    return bits < 64 ? number : 0;
}

/* The index that the group makes of its cuboid at that place, without an id. */
static ModelIndex cuboid_index(Context *cx, const Model *model, const AggregateGroup *group, Cuboids cuboids,
                               size_t place)
{
    ModelIndex index = {
        .group = group->name, .cuboid = cuboid_number(model, &cuboids.items[place]), .fields = group->measures};
    index.name = arena_printf(cx, "%s_%" PRIu64, group->name, index.cuboid ? index.cuboid : place + 1);
    for (size_t i = 0; i < group->includes.count; i++)
        if (field_set_has(&cuboids.items[place], group->includes.items[i]))
            list_push(cx, &index.order, group->includes.items[i]);
    return index;
}

static int compare_fields(const void *a, const void *b)
{
    return memcmp(&(*(ModelIndex *const *)a)->fields, &(*(ModelIndex *const *)b)->fields, sizeof(FieldSet));
}

typedef LIST(ModelIndex *) SortedIndexes;

/* Copies of the indexes of groups, to be searched by their fields. */
static SortedIndexes sort_cuboids(Context *cx, const Model *model)
{
    SortedIndexes sorted = {0};
    for (size_t i = 0; i < model->indexes.count; i++)
        if (model->indexes.items[i].group)
            list_push(cx, &sorted, arena_copy(cx, &model->indexes.items[i], 1, sizeof(ModelIndex)));
    if (failed(cx))
        return (SortedIndexes){0};
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof(ModelIndex *), compare_fields);
    return sorted;
}

static const ModelIndex *find_cuboid(SortedIndexes sorted, const ModelIndex *index)
{
    ModelIndex **found =
        sorted.count ? bsearch(&index, sorted.items, sorted.count, sizeof index, compare_fields) : NULL;
    return found ? *found : NULL;
}

/* Called with each of a group's cuboids, and the index of any group that it is the same as, or NULL. */
typedef bool (*CuboidVisitor)(Context *cx, Model *model, ModelIndex *cuboid, const ModelIndex *existing,
                              void *argument);

static bool visit_cuboids(Context *cx, Model *model, const AggregateGroup *group, CuboidVisitor visit, void *argument)
{
    Cuboids cuboids = cuboids_of(cx, group);
    SortedIndexes sorted = sort_cuboids(cx, model);
    for (size_t i = 0; i < cuboids.count; i++) {
        ModelIndex index = cuboid_index(cx, model, group, cuboids, i);
        if (failed(cx) || !model_complete_index(cx, model, &index) ||
            !visit(cx, model, &index, find_cuboid(sorted, &index), argument))
            return false;
    }
    return !failed(cx);
}

static bool add_if_new(Context *cx, Model *model, ModelIndex *cuboid, const ModelIndex *existing, void *argument)
{
    (void)argument;
    return existing || model_append_index(cx, model, cuboid);
}

ptrdiff_t model_find_group(const Model *model, const char *name)
{
    for (size_t i = 0; i < model->groups.count; i++)
        if (names_match(model->groups.items[i].name, name))
            return (ptrdiff_t)i;
    return -1;
}

/* The cuboids of two groups never share a name, so only the indexes of no group are compared with the new ones. */
static bool check_new_names(Context *cx, const Model *model, size_t first_new)
{
    for (size_t old = 0; old < first_new; old++) {
        const ModelIndex *index = &model->indexes.items[old];
        for (size_t i = first_new; !index->group && i < model->indexes.count; i++)
            if (names_match(index->name, model->indexes.items[i].name))
                return reject(cx, SQLSTATE_INDEX_EXISTS, "model \"%s\" already has \"%s\", the name of a cuboid",
                              model->name, index->name);
    }
    return true;
}

bool model_add_group(Context *cx, Model *model, const AggregateGroup *group)
{
    size_t first_new = model->indexes.count;
    return check_rules(cx, model, group) && visit_cuboids(cx, model, group, add_if_new, NULL) &&
           check_new_names(cx, model, first_new) && list_push(cx, &model->groups, *group);
}

static bool take_over(Context *cx, Model *model, ModelIndex *cuboid, const ModelIndex *existing, void *dropped)
{
    (void)cx;
    ModelIndex *index = existing ? (ModelIndex *)model_index_by_id(model, existing->id) : NULL;
    if (index && strcmp(index->group, dropped) == 0) {
        index->group = cuboid->group;
        index->name = cuboid->name;
    }
    return true;
}

bool model_drop_group(Context *cx, Model *model, size_t group)
{
    const char *name = model->groups.items[group].name;
    LIST_REMOVE(model->groups, group);
    for (size_t i = 0; i < model->groups.count; i++)
        if (!visit_cuboids(cx, model, &model->groups.items[i], take_over, (void *)name))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < model->indexes.count; i++)
        if (!model->indexes.items[i].group || strcmp(model->indexes.items[i].group, name) != 0)
            model->indexes.items[kept++] = model->indexes.items[i];
    model->indexes.count = kept;
    return true;
}

static bool name_if_absent(Context *cx, Model *model, ModelIndex *cuboid, const ModelIndex *existing, void *names)
{
    (void)model;
    return existing || list_push(cx, (TextList *)names, cuboid->name);
}

bool group_dropped_cuboids(Context *cx, const Model *model, const AggregateGroup *group, TextList *names)
{
    Model *copy = model_copy(cx, model);
    return copy && visit_cuboids(cx, copy, group, name_if_absent, names);
}
