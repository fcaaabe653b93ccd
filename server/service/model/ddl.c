/* CREATE, ALTER, DROP and SHOW CREATE MODEL. */
#include "cube/coverage.h"
#include "cube/design/model_edit.h"
#include "cube/design/model_text.h"
#include "service/build/jobs.h"
#include "service/model/scope.h"
#include "service/model/statements.h"
#include "service/quantity.h"
#include "shared/calendar.h"
#include "shared/number_text.h"

static bool read_interval(Context *cx, const AstOption *option, int64_t *interval)
{
    uint64_t micros = 0;
    bool is_read = option->value.data && parse_duration(option->value.data, &micros) && micros % MICROS_PER_SECOND == 0;
    *interval = (int64_t)micros;
    return is_read || reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT,
                                "%s takes a time such as '90s', '15m' or '1d', or 0 for never", option->name.text);
}

static bool set_option(Context *cx, Model *model, const AstOption *option)
{
    const char *name = option->name.text;
    bool refreshes = true;
    if (names_match(name, "BUILD_EVERY"))
        return read_interval(cx, option, &model->build_every);
    if (names_match(name, "REFRESH_EVERY"))
        return read_interval(cx, option, &model->refresh_every);
    if (!names_match(name, "AUTO_REFRESH"))
        return reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT,
                         "a model has no option \"%s\"; it has AUTO_REFRESH, BUILD_EVERY and REFRESH_EVERY", name);
    if (option->value.data && parse_boolean(option->value, &refreshes) != PARSE_OK)
        return reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "AUTO_REFRESH is TRUE or FALSE");
    model->is_paused = !refreshes;
    return true;
}

static bool set_options(const Statement *statement, Model *model)
{
    Context *cx = statement->cx;
    AstOptionList options = statement->ast->options;
    for (size_t i = 0; i < options.count; i++)
        if (!set_option(cx, model, &options.items[i]))
            return false;
    RoleSet external = model_external_roles(statement->snapshot, model);
    if (model->build_every && !(external & role_bit(FACT_ROLE)))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "BUILD_EVERY is for a model whose first table is external");
    return !model->refresh_every || external ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "REFRESH_EVERY is for a model that reads an external table");
}

static FieldId declare_dimension(ModelScope *scope, const AstExpr *ast, const char *name)
{
    Context *cx = scope->statement->cx;
    const Expr *expr = model_bind_value(scope, ast);
    return name ? model_add_dimension(cx, scope->model, expr, name)
                : model_declare_dimension(cx, scope->statement->snapshot, scope->model, expr);
}

static bool add_dimensions(ModelScope *scope, AstItemList items)
{
    for (size_t i = 0; i < items.count; i++)
        if (declare_dimension(scope, items.items[i].expr, items.items[i].alias.text) == NO_FIELD)
            return false;
    return true;
}

static bool add_measures(ModelScope *scope, AstItemList items)
{
    for (size_t i = 0; i < items.count; i++) {
        AggregateCall call;
        if (!model_bind_call(scope, items.items[i].expr, &call) ||
            !model_add_measure(scope->statement->cx, scope->model, &call, items.items[i].alias.text))
            return false;
    }
    return true;
}

static bool set_partitions(ModelScope *scope, AstExprList columns)
{
    Context *cx = scope->statement->cx;
    const Expr *first = columns.count ? model_bind_value(scope, columns.items[0]) : NULL;
    if (!first)
        return !failed(cx);
    if (first->kind != EXPR_COLUMN || model_column_role(first->column) != FACT_ROLE ||
        !(type_is_integer(first->type) || first->type.id == TYPE_DATE || first->type.id == TYPE_TIMESTAMP))
        return reject_at(cx, columns.items[0]->span, SQLSTATE_SYNTAX,
                         "a model is partitioned by a DATE, TIMESTAMP or integer column of its first table");
    scope->model->partition = model_column_stored(first->column);
    for (size_t i = 1; i < columns.count; i++) {
        FieldId field = declare_dimension(scope, columns.items[i], NULL);
        if (field == NO_FIELD || !field_list_add(cx, &scope->model->subpartitions, field))
            return false;
    }
    return true;
}

static bool drop_model(Statement *statement, const Model *model)
{
    jobs_cancel_model(statement->service->jobs, model->project, model->name);
    return transaction_drop(statement->cx, statement->transaction, model->id, true);
}

bool run_create_model(Statement *statement)
{
    Context *cx = statement->cx;
    const AstStatement *ast = statement->ast;
    const Model *old = statement_find_model(statement, ast->name, true);
    if (old && ast->if_not_exists)
        return true;
    if (old && !ast->or_replace)
        return reject_at(cx, path_last(ast->name).span, SQLSTATE_OBJECT_EXISTS, "model \"%s\" already exists",
                         old->name);
    Model *model =
        model_new(cx, database_new_id(statement->service->database), statement->project->id, path_last(ast->name).text);
    ModelScope scope;
    return model && !failed(cx) && model_scope_define(statement, model, ast->model.from, &scope) &&
           set_options(statement, model) &&
           (!ast->model.filter || model_bind_filter(&scope, ast->model.filter, &model->filter)) &&
           add_dimensions(&scope, ast->model.dimensions) && add_measures(&scope, ast->model.measures) &&
           set_partitions(&scope, ast->model.partition) && (!old || drop_model(statement, old)) &&
           statement_put_model(statement, model);
}

static bool drop_dimensions(ModelScope *scope, AstItemList items)
{
    Context *cx = scope->statement->cx;
    for (size_t i = 0; i < items.count; i++) {
        const Expr *expr = model_bind_value(scope, items.items[i].expr);
        FieldId field = expr ? model_find_dimension(scope->model, expr) : NO_FIELD;
        if (field == NO_FIELD)
            return reject_at(cx, items.items[i].expr->span, SQLSTATE_COLUMN_NOT_FOUND,
                             "model \"%s\" has no such dimension", scope->model->name);
        if (!model_drop_dimension(cx, scope->model, field))
            return false;
    }
    return true;
}

static bool drop_measures(ModelScope *scope, AstItemList items)
{
    Context *cx = scope->statement->cx;
    for (size_t i = 0; i < items.count; i++) {
        ptrdiff_t measure = model_find_measure(scope, items.items[i].expr);
        if (measure < 0)
            return reject_at(cx, items.items[i].expr->span, SQLSTATE_COLUMN_NOT_FOUND,
                             "model \"%s\" has no such measure", scope->model->name);
        if (!model_drop_measure(cx, scope->model, (size_t)measure))
            return false;
    }
    return true;
}

static bool alter(ModelScope *scope, const AstStatement *ast)
{
    switch (ast->alter_model.action) {
    case AST_MODEL_ADD_DIMENSIONS:
        return add_dimensions(scope, ast->alter_model.items);
    case AST_MODEL_ADD_MEASURES:
        return add_measures(scope, ast->alter_model.items);
    case AST_MODEL_DROP_DIMENSIONS:
        return drop_dimensions(scope, ast->alter_model.items);
    case AST_MODEL_DROP_MEASURES:
        return drop_measures(scope, ast->alter_model.items);
    case AST_MODEL_RENAME:
        scope->model->name = ast->alter_model.new_name.text;
        return true;
    default:
        return set_options(scope->statement, scope->model);
    }
}

bool run_alter_model(Statement *statement)
{
    const Model *old = statement_find_model(statement, statement->ast->name, statement->ast->if_exists);
    if (!old)
        return !failed(statement->cx);
    ModelScope scope;
    return model_scope_open(statement, model_copy(statement->cx, old), &scope) && alter(&scope, statement->ast) &&
           statement_put_model(statement, scope.model);
}

bool run_drop_model(Statement *statement)
{
    const Object *object =
        snapshot_find(statement->snapshot, OBJECT_MODEL, statement->project->id, path_last(statement->ast->name).text);
    if (object && !model_if_readable(statement->cx, object))
        return !failed(statement->cx) && transaction_drop(statement->cx, statement->transaction, object->id, true);
    const Model *model = statement_find_model(statement, statement->ast->name, statement->ast->if_exists);
    return model ? drop_model(statement, model) : !failed(statement->cx);
}

bool run_show_create_model(Statement *statement)
{
    static const RowsColumn columns[] = {{"STATEMENT", TYPE_VARCHAR}};
    const Model *model = statement_find_model(statement, statement->ast->name, false);
    TextList texts = {0};
    if (!model || !model_statements(statement->cx, statement->snapshot, model, &texts))
        return false;
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    for (size_t i = 0; rows && i < texts.count; i++)
        rows_add(rows, text_value(texts.items[i]));
    return !failed(statement->cx);
}
