#include "catalog/model/codec.h"

#include <stdlib.h>

RoleSet model_expr_roles(const Expr *expr)
{
    RoleSet roles = expr->kind == EXPR_COLUMN ? role_bit(model_column_role(expr->column)) : 0;
    for (size_t i = 0; i < expr->operand_count; i++)
        roles |= model_expr_roles(expr->operands[i]);
    return roles;
}

bool model_join_key(const Expr *conjunct, size_t role, const Expr **own)
{
    if (conjunct->kind != EXPR_COMPARE ||
        (conjunct->comparison != COMPARE_EQUAL && conjunct->comparison != COMPARE_NOT_DISTINCT))
        return false;
    for (size_t side = 0; side < 2; side++) {
        RoleSet others = model_expr_roles(conjunct->operands[1 - side]);
        *own = conjunct->operands[side];
        if (model_expr_roles(*own) == role_bit(role) && others && !(others & role_bit(role)))
            return true;
    }
    return false;
}

RoleSet model_ancestors(const Model *model, size_t role)
{
    RoleSet roles = role_bit(role);
    for (size_t later = role; later > FACT_ROLE; later--) {
        ExprList on = model->tables.items[later].on;
        for (size_t i = 0; i < on.count && (roles & role_bit(later)); i++)
            roles |= model_expr_roles(on.items[i]);
    }
    return roles & ~role_bit(role);
}

const Expr *model_match_witness(const Model *model, size_t role)
{
    ExprList on = model->tables.items[role].on;
    for (size_t i = 0; i < on.count; i++) {
        const Expr *own;
        if (!model_join_key(on.items[i], role, &own) || on.items[i]->comparison != COMPARE_EQUAL)
            continue;
        while (own->kind == EXPR_CAST)
            own = own->operands[0];
        if (own->kind == EXPR_COLUMN)
            return own;
    }
    return NULL;
}

/* Floating-point values can be equal and still differ, as 0 and -0 do. */
static void add_twin(Context *cx, Model *model, size_t role, const Expr *conjunct)
{
    const Expr *own;
    if (!model_join_key(conjunct, role, &own))
        return;
    const Expr *other = conjunct->operands[conjunct->operands[0] == own];
    if (own->kind != EXPR_COLUMN || other->kind != EXPR_COLUMN || !type_equal(own->type, other->type) ||
        type_is_floating(own->type))
        return;
    ColumnTwin twin = {own->column, model_first_twin(model, other->column)};
    list_push(cx, &model->twins, twin);
}

static const void *decode_model_object(Context *cx, const Object *object)
{
    Model *model = arena_new(cx, Model);
    if (!model)
        return NULL;
    *model = (Model){.id = object->id, .project = object->parent, .name = object->name};
    Decoder in = {.rest = object->payload};
    decode_model(cx, &in, model);
    if (failed_with(cx, SQLSTATE_OUT_OF_MEMORY))
        return NULL;
    if (failed(cx) || in.is_damaged || !model_is_sound(model, NULL)) {
        context_clear_error(cx);
        return fail(cx, SQLSTATE_DATA_DAMAGED, "the definition of model \"%s\" cannot be read", object->name);
    }
    for (size_t role = 0; role < model->tables.count; role++) {
        const ModelTable *table = &model->tables.items[role];
        for (size_t i = 0; i < table->on.count && !table->is_left; i++)
            add_twin(cx, model, role, table->on.items[i]);
    }
    for (size_t i = 0; i < model->indexes.count; i++)
        model->has_table_index |= model->indexes.items[i].is_table;
    return failed(cx) ? NULL : model;
}

const Model *model_of(Context *cx, const Object *object)
{
    return object_decoded(cx, object, decode_model_object);
}

const Model *model_if_readable(Context *cx, const Object *object)
{
    const Model *model = failed(cx) ? NULL : model_of(cx, object);
    if (!model && failed_with(cx, SQLSTATE_DATA_DAMAGED))
        context_clear_error(cx);
    return model;
}

bool project_models(Context *cx, const Snapshot *snapshot, ObjectId project, ModelList *models)
{
    ObjectList objects = {0};
    if (!snapshot_children(cx, snapshot, OBJECT_MODEL, project, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Model *model = model_if_readable(cx, objects.items[i]);
        if (model)
            list_push(cx, models, model);
    }
    return !failed(cx);
}

#define COPY_ITEMS(cx, list)         \
    ((list).capacity = (list).count, \
     (list).items = (list).count ? arena_copy(cx, (list).items, (list).count, sizeof *(list).items) : NULL)

Model *model_copy(Context *cx, const Model *model)
{
    Model *copy = arena_copy(cx, model, 1, sizeof *model);
    if (!copy)
        return NULL;
    COPY_ITEMS(cx, copy->fields);
    COPY_ITEMS(cx, copy->measures);
    COPY_ITEMS(cx, copy->indexes);
    COPY_ITEMS(cx, copy->groups);
    return failed(cx) ? NULL : copy;
}

static void collect_list_columns(Context *cx, const Expr *const *exprs, size_t count, ColumnIdList *columns)
{
    for (size_t i = 0; i < count; i++)
        expr_collect_columns(cx, exprs[i], columns);
}

static void collect_field_columns(Context *cx, const ModelField *field, ColumnIdList *columns)
{
    if (field->kind == FIELD_PARTIAL) {
        collect_list_columns(cx, field->call.arguments, field->call.aggregate->argument_count, columns);
        collect_list_columns(cx, &field->call.filter, field->call.filter != NULL, columns);
    } else if (field->kind != FIELD_DROPPED) {
        expr_collect_columns(cx, field->expr, columns);
    }
}

DependencyList model_dependencies(Context *cx, const Model *model)
{
    DependencyList dependencies = {0};
    ColumnIdList columns = {0};
    if (model->view)
        list_push(cx, &dependencies, (Dependency){.object = model->view, .is_automatic = true});
    if (model->partition)
        list_push(cx, &columns, model_column(FACT_ROLE, model->partition));
    for (size_t role = 0; role < model->tables.count; role++) {
        const ModelTable *table = &model->tables.items[role];
        list_push(cx, &dependencies, (Dependency){.object = table->table, .is_automatic = model->is_automatic});
        collect_list_columns(cx, table->on.items, table->on.count, &columns);
    }
    collect_list_columns(cx, model->filter.items, model->filter.count, &columns);
    for (size_t i = 0; i < model->fields.count; i++)
        collect_field_columns(cx, &model->fields.items[i], &columns);
    for (size_t i = 0; i < columns.count; i++) {
        ObjectId table = model->tables.items[model_column_role(columns.items[i])].table;
        list_push(cx, &dependencies, (Dependency){table, model_column_stored(columns.items[i]), model->is_automatic});
    }
    return dependencies;
}

/* A model that could not be read back would fail every query of its project. */
static bool reads_back_the_same(Context *cx, const Object *object)
{
    const Model *decoded = decode_model_object(cx, object);
    if (!decoded)
        return false;
    Buffer again = buffer_for(cx);
    encode_model(&(Encoder){cx, &again}, decoded);
    bool is_same = !failed(cx) && string_equal((String){again.data, again.length}, object->payload);
    buffer_free(&again);
    return is_same ||
           reject(cx, SQLSTATE_NOT_SUPPORTED, "model \"%s\" has an expression that cannot be stored", object->name);
}

bool transaction_put_model(Context *cx, Transaction *transaction, const Model *model)
{
    Buffer payload = buffer_for(cx);
    encode_model(&(Encoder){cx, &payload}, model);
    Object object = {.kind = OBJECT_MODEL,
                     .id = model->id,
                     .parent = model->project,
                     .name = model->name,
                     .payload = {payload.data, payload.length},
                     .dependencies = model_dependencies(cx, model)};
    bool is_put = !failed(cx) && reads_back_the_same(cx, &object) && transaction_put(cx, transaction, &object);
    buffer_free(&payload);
    return is_put;
}

static int compare_index_id(const void *id, const void *index)
{
    uint32_t wanted = *(const uint32_t *)id, found = ((const ModelIndex *)index)->id;
    return (wanted > found) - (wanted < found);
}

const ModelIndex *model_index_by_id(const Model *model, uint32_t id)
{
    if (!model->indexes.count)
        return NULL;
    return bsearch(&id, model->indexes.items, model->indexes.count, sizeof(ModelIndex), compare_index_id);
}

const ModelIndex *model_index_by_name(const Model *model, const char *name)
{
    for (size_t i = 0; i < model->indexes.count; i++)
        if (names_match(model->indexes.items[i].name, name))
            return &model->indexes.items[i];
    return NULL;
}
