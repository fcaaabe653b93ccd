/* CREATE and DROP of indexes and aggregate groups. These change definitions only: BUILD MODEL builds what is new, and
 * the pieces of what is dropped are removed in the background. */
#include "cube/design/cuboids.h"
#include "cube/design/model_edit.h"
#include "service/model/scope.h"
#include "service/model/statements.h"

/* A column that is not a dimension yet becomes one, though of a table index only an undeclared one. */
static FieldList bind_dimensions(ModelScope *scope, AstExprList columns)
{
    Statement *statement = scope->statement;
    FieldList fields = {0};
    for (size_t i = 0; i < columns.count && !failed(statement->cx); i++) {
        const Expr *expr = model_bind_value(scope, columns.items[i]);
        FieldId field = statement->ast->kind == STATEMENT_CREATE_TABLE_INDEX
                            ? model_add_dimension(statement->cx, scope->model, expr, NULL)
                            : model_declare_dimension(statement->cx, statement->snapshot, scope->model, expr);
        if (field != NO_FIELD)
            field_list_add(statement->cx, &fields, field);
    }
    return fields;
}

/* With none listed, all of the model's. A call that is not a measure yet becomes one. */
static FieldSet bind_measures(ModelScope *scope, AstExprList measures)
{
    Context *cx = scope->statement->cx;
    FieldSet fields = measures.count ? (FieldSet){0} : model_measure_fields(scope->model);
    for (size_t i = 0; i < measures.count && !failed(cx); i++) {
        ptrdiff_t place = model_find_measure(scope, measures.items[i]);
        const ModelMeasure *measure = place < 0 ? NULL : &scope->model->measures.items[place];
        AggregateCall call;
        if (!measure && !failed(cx) && model_bind_call(scope, measures.items[i], &call))
            measure = model_add_measure(cx, scope->model, &call, NULL);
        if (measure)
            field_set_add_all(&fields, &measure->fields);
    }
    return fields;
}

/* Those of ORDER BY, and then the other columns. */
static FieldList bind_sort_order(ModelScope *scope, const AstIndex *ast)
{
    Context *cx = scope->statement->cx;
    AstExprList columns = {0};
    for (size_t i = 0; i < ast->order.count; i++) {
        if (ast->order.items[i].descending)
            context_record_error(cx, ast->order.items[i].expr->span, SQLSTATE_NOT_SUPPORTED,
                                 "an index is sorted in ascending order");
        list_push(cx, &columns, ast->order.items[i].expr);
    }
    for (size_t i = 0; i < ast->columns.count; i++)
        list_push(cx, &columns, ast->columns.items[i]);
    return bind_dimensions(scope, columns);
}

static bool open_owner(Statement *statement, ModelScope *scope)
{
    const Model *model = statement_find_model(statement, statement->ast->index.model, false);
    return model && model_scope_open(statement, model_copy(statement->cx, model), scope);
}

static bool refuse_taken_name(Statement *statement, const Model *model)
{
    AstName name = path_last(statement->ast->name);
    return statement->ast->if_not_exists || reject_at(statement->cx, name.span, SQLSTATE_INDEX_EXISTS,
                                                      "model \"%s\" already has \"%s\"", model->name, name.text);
}

static bool has_group_rules(const AstIndex *ast)
{
    return ast->mandatory.count || ast->hierarchies.count || ast->joints.count || ast->max_dimensions;
}

bool run_create_index(Statement *statement)
{
    Context *cx = statement->cx;
    const AstIndex *ast = &statement->ast->index;
    ModelIndex index = {.name = path_last(statement->ast->name).text,
                        .is_table = statement->ast->kind == STATEMENT_CREATE_TABLE_INDEX};
    ModelScope scope;
    if (has_group_rules(ast))
        return reject(cx, SQLSTATE_SYNTAX,
                      "MANDATORY, HIERARCHY, JOINT and MAX DIMENSIONS belong to an aggregate group");
    if (index.is_table && (ast->measures.count || !ast->columns.count))
        return reject(cx, SQLSTATE_SYNTAX, "a table index has one or more columns, and no measures");
    if (!open_owner(statement, &scope))
        return false;
    const ModelIndex *old = model_index_by_name(scope.model, index.name);
    if (old && !statement->ast->or_replace)
        return refuse_taken_name(statement, scope.model);
    if (old)
        LIST_REMOVE(scope.model->indexes, (size_t)(old - scope.model->indexes.items));
    index.order = bind_sort_order(&scope, ast);
    if (!index.is_table)
        index.fields = bind_measures(&scope, ast->measures);
    return !failed(cx) && model_complete_index(cx, scope.model, &index) &&
           model_append_index(cx, scope.model, &index) && statement_put_model(statement, scope.model);
}

static FieldLists bind_rules(ModelScope *scope, AstExprLists rules)
{
    FieldLists lists = {0};
    for (size_t i = 0; i < rules.count; i++)
        list_push(scope->statement->cx, &lists, bind_dimensions(scope, rules.items[i]));
    return lists;
}

bool run_create_aggregate_group(Statement *statement)
{
    Context *cx = statement->cx;
    const AstIndex *ast = &statement->ast->index;
    AggregateGroup group = {path_last(statement->ast->name).text,
                            .max_dimensions = (uint32_t)MIN(ast->max_dimensions, MODEL_MAX_FIELDS)};
    ModelScope scope;
    if (!open_owner(statement, &scope))
        return false;
    ptrdiff_t old = model_find_group(scope.model, group.name);
    if (old >= 0 && !statement->ast->or_replace)
        return refuse_taken_name(statement, scope.model);
    if (old >= 0 && !model_drop_group(cx, scope.model, (size_t)old))
        return false;
    group.includes = bind_sort_order(&scope, ast);
    group.mandatory = bind_dimensions(&scope, ast->mandatory);
    group.hierarchies = bind_rules(&scope, ast->hierarchies);
    group.joints = bind_rules(&scope, ast->joints);
    group.measures = bind_measures(&scope, ast->measures);
    return !failed(cx) && model_add_group(cx, scope.model, &group) && statement_put_model(statement, scope.model);
}

static bool has_named(const Model *model, const AstStatement *ast)
{
    const char *name = path_last(ast->name).text;
    return ast->kind == STATEMENT_DROP_INDEX ? model_index_by_name(model, name) != NULL
                                             : model_find_group(model, name) >= 0;
}

/* A copy of the model that has what the statement drops. NULL with no error if it may be absent. */
static Model *owner_of_dropped(Statement *statement)
{
    Context *cx = statement->cx;
    const AstStatement *ast = statement->ast;
    const Model *named =
        ast->index.model.count ? statement_find_model(statement, ast->index.model, ast->if_exists) : NULL;
    const Model *owner = NULL;
    AstName name = path_last(ast->name);
    ModelList models = statement_models(statement);
    if (failed(cx))
        return NULL;
    for (size_t i = 0; i < models.count; i++) {
        const Model *model = models.items[i];
        if ((ast->index.model.count && model != named) || !has_named(model, ast))
            continue;
        if (owner)
            return fail_at(cx, name.span, SQLSTATE_SYNTAX,
                           "more than one model has \"%s\"; add ON and the model's name", name.text);
        owner = model;
    }
    if (!owner && !ast->if_exists)
        return fail_at(cx, name.span, SQLSTATE_INDEX_NOT_FOUND, "%s \"%s\" not found",
                       ast->kind == STATEMENT_DROP_INDEX ? "index" : "aggregate group", name.text);
    return owner ? model_copy(cx, owner) : NULL;
}

bool run_drop_index(Statement *statement)
{
    Model *model = owner_of_dropped(statement);
    if (!model)
        return !failed(statement->cx);
    size_t place = (size_t)(model_index_by_name(model, path_last(statement->ast->name).text) - model->indexes.items);
    LIST_REMOVE(model->indexes, place);
    return statement_put_model(statement, model);
}

bool run_drop_aggregate_group(Statement *statement)
{
    Model *model = owner_of_dropped(statement);
    if (!model)
        return !failed(statement->cx);
    size_t place = (size_t)model_find_group(model, path_last(statement->ast->name).text);
    return model_drop_group(statement->cx, model, place) && statement_put_model(statement, model);
}
