/* Functions written in SQL. One is stored as the text of its body, which the validator expands at each call. */
#include "service/ddl/support.h"
#include "sql/parser.h"

static bool define_parameters(Statement *statement, SqlFunction *function, ColumnList *columns)
{
    Context *cx = statement->cx;
    AstColumnDefinitionList definitions = statement->ast->create_function.parameters;
    if (definitions.count > BIND_MAX_ITEMS)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a function may have at most %d parameters", BIND_MAX_ITEMS);
    for (size_t i = 0; i < definitions.count; i++) {
        AstName name = definitions.items[i].name;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(definitions.items[earlier].name.text, name.text) == 0)
                return reject_at(cx, name.span, SQLSTATE_SYNTAX, "parameter \"%s\" is named twice", name.text);
        Type type = type_with_nullable(declared_type(statement, definitions.items[i].type), true);
        list_push(cx, &function->parameters, (SqlParameter){name.text, type});
        list_push(cx, columns, column_new(cx, type, name.text));
    }
    return !failed(cx);
}

/* Gives the bound body. */
static const Expr *define_function(Statement *statement, SqlFunction *function, DependencyList *dependencies)
{
    const AstCreateFunction *create = &statement->ast->create_function;
    ColumnList columns = {0};
    Binder *binder = binder_for_stored_text(statement, dependencies);
    if (!binder || !define_parameters(statement, function, &columns))
        return NULL;
    function->result = declared_type(statement, create->result);
    function->body = statement_portable_text(statement->cx, statement->ast, create->body->span);
    Scope *scope = function->body ? scope_of_columns(binder, "a function", NULL, columns) : NULL;
    if (!scope)
        return NULL;
    const Expr *body = function->result.id == TYPE_NULL
                           ? bind_expression(scope, create->body)
                           : bind_assigned(scope, create->body, &(BindTarget){function->result});
    return body && settle_dependencies(statement, dependencies) ? body : NULL;
}

/* Replacing what a row policy calls changes the policy. */
static bool check_replaceable(Statement *statement, const Object *replaced, const Expr *body)
{
    if (!is_used_by_policy(statement, replaced))
        return !failed(statement->cx);
    return statement_require(statement, RIGHT_ADMINISTRATION) &&
           check_fit_for_policy(statement->cx, body, statement->ast->create_function.body->span);
}

bool run_create_function(Statement *statement)
{
    Context *cx = statement->cx;
    ObjectPlace place;
    ObjectId schema = statement_place(statement, &place) ? schema_for_new_object(statement, place) : 0;
    if (!schema)
        return false;
    const char *name = place.name.text;
    if (function_exists(name) || aggregate_exists(name))
        return reject_at(cx, place.name.span, SQLSTATE_OBJECT_EXISTS, "function \"%s\" is built in", name);
    const Object *existing = snapshot_find(statement->snapshot, OBJECT_FUNCTION, schema, name);
    if (existing && statement->ast->if_not_exists)
        return true;
    const Object *replaced = statement->ast->or_replace ? existing : NULL;
    SqlFunction function = {name};
    DependencyList dependencies = {0};
    ObjectId id = replaced ? replaced->id : database_new_id(statement->service->database);
    const Expr *body = define_function(statement, &function, &dependencies);
    return body &&
           (!replaced ||
            (check_replaceable(statement, replaced, body) && refuse_cycle(statement, replaced, dependencies))) &&
           transaction_put_function(cx, statement->transaction, id, schema, &function, dependencies) &&
           (!replaced || retype_dependent_views(statement, id));
}

bool run_drop_function(Statement *statement)
{
    ObjectPlace place;
    if (!statement_place(statement, &place))
        return false;
    const Object *function =
        snapshot_find_function(statement->snapshot, statement->project->id, place.schema, place.name.text);
    if (function)
        return transaction_drop(statement->cx, statement->transaction, function->id, statement->ast->cascade);
    return statement->ast->if_exists || reject_at(statement->cx, place.name.span, SQLSTATE_OBJECT_NOT_FOUND,
                                                  "function \"%s\" not found", place.name.text);
}
