/* A stored model is checked once, as it is decoded, so that its users can index its lists freely. */
#include "catalog/model/codec.h"

static bool reads_only(const Expr *expr, size_t role_count)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!reads_only(expr->operands[i], role_count))
            return false;
    return expr->kind != EXPR_COLUMN || model_column_role(expr->column) < role_count;
}

static bool are_conditions(ExprList conditions, size_t role_count)
{
    for (size_t i = 0; i < conditions.count; i++)
        if (physical_of(conditions.items[i]->type) != PHYSICAL_INT64 || !reads_only(conditions.items[i], role_count))
            return false;
    return true;
}

static bool call_is_sound(const Model *model, const AggregateCall *call)
{
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        if (!reads_only(call->arguments[i], model->tables.count))
            return false;
    return !call->filter || are_conditions((ExprList){(const Expr **)&call->filter, 1}, model->tables.count);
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

static bool fields_are_sound(const Model *model, LiveFields *live)
{
    for (FieldId id = 0; id < model->fields.count; id++) {
        const ModelField *field = &model->fields.items[id];
        bool is_dimension = field->kind == FIELD_DIMENSION;
        if (field->name && !is_dimension)
            return false;
        if (field->kind == FIELD_DROPPED)
            continue;
        if (is_dimension ? !reads_only(field->expr, model->tables.count) : !call_is_sound(model, &field->call))
            return false;
        field_set_add(&live->all, id);
        if (is_dimension)
            field_set_add(&live->dimensions, id);
    }
    return model->fields.count > 0 && model->fields.items[ROW_COUNT_FIELD].kind == FIELD_PARTIAL;
}

static bool index_is_sound(const ModelIndex *index, const LiveFields *live)
{
    return field_set_includes(&live->all, &index->fields) && list_is_within(index->order, &live->dimensions) &&
           list_is_within(index->order, &index->fields);
}

static bool group_is_sound(const AggregateGroup *group, const LiveFields *live)
{
    return list_is_within(group->includes, &live->dimensions) && list_is_within(group->mandatory, &live->dimensions) &&
           lists_are_within(group->hierarchies, &live->dimensions) &&
           lists_are_within(group->joints, &live->dimensions) && field_set_includes(&live->all, &group->measures);
}

bool model_is_sound(const Model *model)
{
    LiveFields live = {0};
    bool is_sound = model->tables.count > 0 && model->tables.count <= MODEL_MAX_TABLES &&
                    model->fields.count <= MODEL_MAX_FIELDS && fields_are_sound(model, &live) &&
                    are_conditions(model->filter, model->tables.count) &&
                    list_is_within(model->subpartitions, &live.dimensions);
    for (size_t role = 0; is_sound && role < model->tables.count; role++)
        is_sound = are_conditions(model->tables.items[role].on, role + 1);
    for (size_t i = 0; is_sound && i < model->measures.count; i++) {
        const ModelMeasure *measure = &model->measures.items[i];
        is_sound = call_is_sound(model, &measure->call) && field_set_includes(&live.all, &measure->fields);
    }
    for (size_t i = 0; is_sound && i < model->indexes.count; i++)
        is_sound = index_is_sound(&model->indexes.items[i], &live);
    for (size_t i = 0; is_sound && i < model->groups.count; i++)
        is_sound = group_is_sound(&model->groups.items[i], &live);
    return is_sound;
}
