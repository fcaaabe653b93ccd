/* A stored model is checked as it is decoded and loaded, so that its users can index lists and tables freely. */
#include "catalog/model/codec.h"

/* The first so many of a model's tables. Their columns are checked only if there is a snapshot. */
typedef struct Roles {
    const Model *model;
    const Snapshot *snapshot;
    size_t count;
} Roles;

static bool has_column(Roles roles, size_t role, StoredColumnId column, Physical physical)
{
    if (role >= roles.count || !roles.snapshot)
        return role < roles.count;
    const Table *table = snapshot_table(roles.snapshot, roles.model->tables.items[role].table);
    ptrdiff_t place = table_column_by_id(table, column);
    return place >= 0 && physical_of(table->columns.items[place].type) == physical;
}

static bool reads_only(const Expr *expr, Roles roles)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!reads_only(expr->operands[i], roles))
            return false;
    return expr->kind != EXPR_COLUMN || has_column(roles, model_column_role(expr->column),
                                                   model_column_stored(expr->column), physical_of(expr->type));
}

static bool are_conditions(ExprList conditions, Roles roles)
{
    for (size_t i = 0; i < conditions.count; i++)
        if (physical_of(conditions.items[i]->type) != PHYSICAL_INT64 || !reads_only(conditions.items[i], roles))
            return false;
    return true;
}

static bool call_is_sound(Roles roles, const AggregateCall *call)
{
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        if (!reads_only(call->arguments[i], roles))
            return false;
    return !call->filter || are_conditions((ExprList){(const Expr **)&call->filter, 1}, roles);
}

static bool list_is_within(FieldList list, const FieldSet *allowed)
{
    FieldSet set = field_set_of(list);
    return field_set_includes(allowed, &set);
}

static bool lists_are_within(FieldLists lists, const FieldSet *allowed)
{
    for (size_t i = 0; i < lists.count; i++)
        if (!list_is_within(lists.items[i], allowed))
            return false;
    return true;
}

/* The fields that are not dropped, and the dimensions among them. */
typedef struct LiveFields {
    FieldSet all, dimensions;
} LiveFields;

static bool fields_are_sound(Roles roles, LiveFields *live)
{
    const Model *model = roles.model;
    for (FieldId id = 0; id < model->fields.count; id++) {
        const ModelField *field = &model->fields.items[id];
        bool is_dimension = field->kind == FIELD_DIMENSION;
        if (field->name && !is_dimension)
            return false;
        if (field->kind == FIELD_DROPPED)
            continue;
        if (is_dimension ? !reads_only(field->expr, roles) : !call_is_sound(roles, &field->call))
            return false;
        field_set_add(&live->all, id);
        if (is_dimension)
            field_set_add(&live->dimensions, id);
    }
    return model->fields.count > 0 && model->fields.items[ROW_COUNT_FIELD].kind == FIELD_PARTIAL;
}

static bool index_is_sound(const ModelIndex *index, const LiveFields *live)
{
    FieldSet order = field_set_of(index->order), partials = index->fields;
    field_set_remove_all(&partials, &order);
    return field_set_includes(&live->all, &index->fields) && field_set_includes(&live->dimensions, &order) &&
           field_set_includes(&index->fields, &order) && field_set_count(&order) == index->order.count &&
           !field_sets_meet(&partials, &live->dimensions) &&
           (index->is_table ? field_set_count(&partials) == 0 : field_set_has(&partials, ROW_COUNT_FIELD));
}

static bool group_is_sound(const AggregateGroup *group, const LiveFields *live)
{
    return list_is_within(group->includes, &live->dimensions) && list_is_within(group->mandatory, &live->dimensions) &&
           lists_are_within(group->hierarchies, &live->dimensions) &&
           lists_are_within(group->joints, &live->dimensions) && field_set_includes(&live->all, &group->measures);
}

static bool tables_are_sound(Roles roles)
{
    const Model *model = roles.model;
    for (size_t role = 0; role < roles.count && roles.snapshot; role++)
        if (!snapshot_table(roles.snapshot, model->tables.items[role].table))
            return false;
    return roles.count > 0 && roles.count <= MODEL_MAX_TABLES &&
           (!model->partition || has_column(roles, FACT_ROLE, model->partition, PHYSICAL_INT64));
}

bool model_is_sound(const Model *model, const Snapshot *snapshot)
{
    Roles roles = {model, snapshot, model->tables.count};
    LiveFields live = {0};
    bool is_sound = tables_are_sound(roles) && model->fields.count <= MODEL_MAX_FIELDS &&
                    fields_are_sound(roles, &live) && are_conditions(model->filter, roles) &&
                    list_is_within(model->subpartitions, &live.dimensions);
    for (size_t role = 0; is_sound && role < model->tables.count; role++)
        is_sound = are_conditions(model->tables.items[role].on, (Roles){model, snapshot, role + 1});
    for (size_t i = 0; is_sound && i < model->measures.count; i++) {
        const ModelMeasure *measure = &model->measures.items[i];
        is_sound = call_is_sound(roles, &measure->call) && field_set_includes(&live.all, &measure->fields);
    }
    for (size_t i = 0; is_sound && i < model->indexes.count; i++)
        is_sound = index_is_sound(&model->indexes.items[i], &live);
    for (size_t i = 0; is_sound && i < model->groups.count; i++)
        is_sound = group_is_sound(&model->groups.items[i], &live);
    return is_sound;
}
