#include "cube/design/model_edit.h"

#include "cube/coverage.h"
#include "cube/rollup.h"

static FieldId add_field(Context *cx, Model *model, ModelField field)
{
    if (model->fields.count == MODEL_MAX_FIELDS)
        context_record_error(cx, (Span){0}, SQLSTATE_LIMIT_EXCEEDED,
                             "model \"%s\" would store more than %d dimensions and measures", model->name,
                             MODEL_MAX_FIELDS);
    return !failed(cx) && list_push(cx, &model->fields, field) ? (FieldId)model->fields.count - 1 : NO_FIELD;
}

static FieldId add_partial(Context *cx, Model *model, const AggregateCall *partial)
{
    for (FieldId id = 0; id < model->fields.count; id++)
        if (model->fields.items[id].kind == FIELD_PARTIAL &&
            aggregate_call_equal(&model->fields.items[id].call, partial))
            return id;
    return add_field(cx, model, (ModelField){FIELD_PARTIAL, .call = *partial});
}

Model *model_new(Context *cx, ObjectId id, ObjectId project, const char *name)
{
    Model *model = arena_new(cx, Model);
    AggregateCall count;
    if (!model || !name || !aggregate_call_resolve(cx, "COUNT", (ExprList){0}, (SortKeyList){0}, &count))
        return NULL;
    *model = (Model){.id = id, .project = project, .name = name};
    return add_partial(cx, model, &count) == ROW_COUNT_FIELD ? model : NULL;
}

/* Text that has an offset is converted to the session's time zone. */
static bool parses_time(const Expr *expr)
{
    bool found = expr->kind == EXPR_CAST && type_is_text(expr->operands[0]->type) && type_is_datetime(expr->type);
    for (size_t i = 0; !found && i < expr->operand_count; i++)
        found = parses_time(expr->operands[i]);
    return found;
}

bool expr_is_storable(const Expr *expr)
{
    return !parses_time(expr) && !expr_contains(expr, EXPR_SUBQUERY) && !expr_contains(expr, EXPR_PARAMETER) &&
           !expr_is_volatile(expr) && !expr_reads_session(expr);
}

bool call_is_storable(const AggregateCall *call)
{
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        if (!expr_is_storable(call->arguments[i]))
            return false;
    return !call->filter || expr_is_storable(call->filter);
}

FieldId model_find_dimension(const Model *model, const Expr *expr)
{
    for (FieldId id = 0; id < model->fields.count; id++)
        if (model->fields.items[id].kind == FIELD_DIMENSION && expr_equal(model->fields.items[id].expr, expr))
            return id;
    return NO_FIELD;
}

FieldId model_dimension_by_name(const Model *model, const char *name)
{
    for (FieldId id = 0; id < model->fields.count; id++)
        if (model->fields.items[id].name && names_match(model->fields.items[id].name, name))
            return id;
    return NO_FIELD;
}

FieldId model_add_dimension(Context *cx, Model *model, const Expr *expr, const char *name)
{
    if (!expr)
        return NO_FIELD;
    FieldId id = model_find_dimension(model, expr), named = name ? model_dimension_by_name(model, name) : id;
    if (named != NO_FIELD && named != id)
        context_record_error(cx, (Span){0}, SQLSTATE_COLUMN_EXISTS, "model \"%s\" already has a dimension \"%s\"",
                             model->name, name);
    if (id == NO_FIELD)
        id = add_field(cx, model, (ModelField){FIELD_DIMENSION, .expr = expr});
    if (failed(cx))
        return NO_FIELD;
    if (name)
        model->fields.items[id].name = name;
    return id;
}

static const char *free_name(Context *cx, const Snapshot *snapshot, const Model *model, const Expr *expr)
{
    const char *stem = "COMPUTED";
    if (expr->kind == EXPR_COLUMN) {
        size_t role = model_column_role(expr->column);
        const Table *table = model_table(snapshot, model, role);
        stem = table->columns.items[table_column_by_id(table, model_column_stored(expr->column))].name;
        if (model_dimension_by_name(model, stem) != NO_FIELD)
            stem = arena_printf(cx, "%s_%s", model->tables.items[role].alias, stem);
    }
    const char *name = stem;
    for (size_t number = 2; name && model_dimension_by_name(model, name) != NO_FIELD; number++)
        name = arena_printf(cx, "%s_%zu", stem, number);
    return name;
}

FieldId model_declare_dimension(Context *cx, const Snapshot *snapshot, Model *model, const Expr *expr)
{
    FieldId id = model_add_dimension(cx, model, expr, NULL);
    if (id != NO_FIELD && !model->fields.items[id].name)
        model->fields.items[id].name = free_name(cx, snapshot, model, expr);
    return failed(cx) ? NO_FIELD : id;
}

static bool add_partials(Context *cx, Model *model, const AggregateCall *call, FieldSet *fields)
{
    AggregateSplit split;
    if (!(call_is_intersection(call) ? intersection_split(cx, call, &split) : aggregate_split(cx, call, &split)))
        return false;
    if (!split.count)
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "%s%s cannot be a measure, because its values cannot be rolled up",
                      call->aggregate->function->name, call->distinct ? "(DISTINCT)" : "");
    for (size_t i = 0; i < split.count; i++) {
        FieldId id = add_partial(cx, model, &split.parts[i].partial);
        if (id == NO_FIELD)
            return false;
        field_set_add(fields, id);
    }
    return true;
}

/* A declared SUM also answers AVG, which needs to know how many of the values were not NULL. */
static bool add_count_beside_sum(Context *cx, Model *model, const AggregateCall *call, FieldSet *fields)
{
    if (model->is_automatic || strcmp(call->aggregate->function->name, "SUM") != 0 ||
        !call->arguments[0]->type.nullable)
        return true;
    AggregateCall count;
    if (!aggregate_call_resolve(cx, "COUNT", (ExprList){(const Expr **)call->arguments, 1}, (SortKeyList){0}, &count))
        return false;
    count.filter = call->filter;
    return add_partials(cx, model, &count, fields);
}

const ModelMeasure *model_add_measure(Context *cx, Model *model, const AggregateCall *call, const char *name)
{
    ModelMeasure *same = NULL;
    for (size_t i = 0; i < model->measures.count; i++) {
        ModelMeasure *measure = &model->measures.items[i];
        if (aggregate_call_equal(&measure->call, call))
            same = measure;
        else if (name && measure->name && names_match(measure->name, name))
            return fail(cx, SQLSTATE_COLUMN_EXISTS, "model \"%s\" already has a measure \"%s\"", model->name, name);
    }
    if (same) {
        same->name = same->name ? same->name : name;
        return same;
    }
    ModelMeasure measure = {name, *call};
    if (!add_partials(cx, model, call, &measure.fields) || !add_count_beside_sum(cx, model, call, &measure.fields) ||
        !list_push(cx, &model->measures, measure))
        return NULL;
    return &model->measures.items[model->measures.count - 1];
}

FieldSet model_measure_fields(const Model *model)
{
    FieldSet fields = {0};
    for (size_t i = 0; i < model->measures.count; i++)
        field_set_add_all(&fields, &model->measures.items[i].fields);
    return fields;
}

static bool add_join_flags(Context *cx, Model *model, FieldList *order)
{
    RoleSet read = 0;
    for (size_t i = 0; i < order->count; i++)
        read |= model_expr_roles(model->fields.items[order->items[i]].expr);
    for (size_t role = model->tables.count - 1; role > FACT_ROLE; role--) {
        if (!(read & role_bit(role)))
            continue;
        read |= model_ancestors(model, role);
        const Expr *witness = model->tables.items[role].is_left ? model_match_witness(model, role) : NULL;
        FieldId flag = witness ? model_add_dimension(cx, model, expr_is_null(cx, witness), NULL) : NO_FIELD;
        if (flag != NO_FIELD)
            field_list_add(cx, order, flag);
    }
    return !failed(cx);
}

bool model_complete_index(Context *cx, Model *model, ModelIndex *index)
{
    FieldList order = {0};
    for (size_t i = 0; i < model->subpartitions.count; i++)
        field_list_add(cx, &order, model->subpartitions.items[i]);
    for (size_t i = 0; i < index->order.count; i++)
        field_list_add(cx, &order, index->order.items[i]);
    if (!add_join_flags(cx, model, &order))
        return false;
    FieldSet dimensions = field_set_of(order);
    index->order = order;
    field_set_add_all(&index->fields, &dimensions);
    if (!index->is_table)
        field_set_add(&index->fields, ROW_COUNT_FIELD);
    return true;
}

bool model_append_index(Context *cx, Model *model, ModelIndex *index)
{
    if (model->indexes.count == MODEL_MAX_INDEXES)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "model \"%s\" would have more than %d indexes", model->name,
                      MODEL_MAX_INDEXES);
    index->id = ++model->last_index_id;
    return list_push(cx, &model->indexes, *index);
}

bool model_add_base_index(Context *cx, Model *model)
{
    ModelIndex index = {.name = "BASE", .fields = model_measure_fields(model)};
    for (FieldId field = 0; field < model->fields.count; field++)
        if (model->fields.items[field].name)
            list_push(cx, &index.order, field);
    return model_complete_index(cx, model, &index) && model_append_index(cx, model, &index);
}

static bool check_not_held(Context *cx, const Model *model, const FieldSet *fields, const char *what)
{
    for (size_t i = 0; i < model->groups.count; i++) {
        const AggregateGroup *group = &model->groups.items[i];
        FieldSet included = field_set_of(group->includes);
        if (field_sets_meet(&included, fields) || field_sets_meet(&group->measures, fields))
            return reject(cx, SQLSTATE_DEPENDENT_OBJECTS, "aggregate group \"%s\" holds the %s; drop it first",
                          group->name, what);
    }
    for (size_t i = 0; i < model->indexes.count; i++)
        if (field_sets_meet(&model->indexes.items[i].fields, fields))
            return reject(cx, SQLSTATE_DEPENDENT_OBJECTS, "index \"%s\" holds the %s; drop it first",
                          model->indexes.items[i].name, what);
    return true;
}

bool model_drop_dimension(Context *cx, Model *model, FieldId dimension)
{
    FieldSet dropped = field_set_of((FieldList){&dimension, 1}), partitions = field_set_of(model->subpartitions);
    if (field_set_has(&partitions, dimension))
        return reject(cx, SQLSTATE_DEPENDENT_OBJECTS, "model \"%s\" is partitioned by the dimension", model->name);
    if (!check_not_held(cx, model, &dropped, "dimension"))
        return false;
    model->fields.items[dimension] = (ModelField){FIELD_DROPPED};
    return true;
}

bool model_drop_measure(Context *cx, Model *model, size_t measure)
{
    FieldSet dropped = model->measures.items[measure].fields;
    LIST_REMOVE(model->measures, measure);
    FieldSet kept = model_measure_fields(model);
    field_set_add(&kept, ROW_COUNT_FIELD);
    field_set_remove_all(&dropped, &kept);
    return check_not_held(cx, model, &dropped, "measure");
}

void model_forget_unused_fields(Model *model)
{
    FieldSet used = model_measure_fields(model);
    field_set_add(&used, ROW_COUNT_FIELD);
    for (size_t i = 0; i < model->indexes.count; i++)
        field_set_add_all(&used, &model->indexes.items[i].fields);
    for (FieldId id = 0; id < model->fields.count; id++)
        if (!field_set_has(&used, id) && !model->fields.items[id].name)
            model->fields.items[id] = (ModelField){FIELD_DROPPED};
}
