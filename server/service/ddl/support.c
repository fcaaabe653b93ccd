#include "service/ddl/support.h"

bool statement_place(Statement *statement, ObjectPlace *place)
{
    AstPath path = statement->ast->name;
    *place = (ObjectPlace){path.count > 1 ? path.items[path.count - 2].text : NULL, path.items[path.count - 1]};
    if (path.count < 3 || (path.count == 3 && names_match(path.items[0].text, statement->project->name)))
        return true;
    return reject_at(statement->cx, path_span(path), SQLSTATE_PROJECT_NOT_FOUND, "\"%s\" is not in project \"%s\"",
                     path_text(statement->cx, path), statement->project->name);
}

const Table *statement_table(Statement *statement)
{
    Context *cx = statement->cx;
    const Table *table = statement_find_table(statement, statement->ast->name);
    if (statement->ast->if_exists && failed_with(cx, SQLSTATE_TABLE_NOT_FOUND))
        context_clear_error(cx);
    return table;
}

const Object *statement_find_in_project(Statement *statement, ObjectKind kind)
{
    AstPath name = statement->ast->name;
    if (name.count > 1)
        return fail_at(statement->cx, name.items[0].span, SQLSTATE_SYNTAX, "a %s's name takes no schema",
                       object_kind_name(kind));
    return snapshot_find(statement->snapshot, kind, statement->project->id, name.items[0].text);
}

const Object *statement_require_in_project(Statement *statement, ObjectKind kind)
{
    const Object *object = statement_find_in_project(statement, kind);
    if (object || statement->ast->if_exists)
        return object;
    AstName name = statement->ast->name.items[0];
    return fail_at(statement->cx, name.span, SQLSTATE_OBJECT_NOT_FOUND, "%s \"%s\" not found", object_kind_name(kind),
                   name.text);
}

ObjectId create_schema(Statement *statement, const char *name, Span span)
{
    if (names_match(name, "SYSTEM") || names_match(name, "INFORMATION_SCHEMA"))
        return reject_at(statement->cx, span, SQLSTATE_OBJECT_EXISTS, "schema \"%s\" belongs to the server", name);
    Object schema = {OBJECT_SCHEMA, database_new_id(statement->service->database), statement->project->id, name};
    return transaction_put(statement->cx, statement->transaction, &schema) ? schema.id : 0;
}

ObjectId schema_for_new_object(Statement *statement, ObjectPlace place)
{
    const char *name = place.schema ? place.schema : DEFAULT_SCHEMA;
    const Object *schema = snapshot_find(statement->snapshot, OBJECT_SCHEMA, statement->project->id, name);
    Span span = path_span(statement->ast->name);
    if (schema)
        return schema->id;
    if (statement->project->is_phoenix)
        return create_schema(statement, name, span);
    return reject_at(statement->cx, span, SQLSTATE_SCHEMA_NOT_FOUND, "schema \"%s\" not found; CREATE SCHEMA makes it",
                     name);
}

bool start_definition(Statement *statement, bool is_temporary, Table *table, const Table **existing)
{
    const AstStatement *ast = statement->ast;
    ObjectPlace place;
    if (!statement_place(statement, &place))
        return false;
    if (is_temporary && place.schema && !names_match(place.schema, DEFAULT_SCHEMA))
        return reject_at(statement->cx, ast->name.items[0].span, SQLSTATE_SYNTAX, "a temporary table takes no schema");
    ObjectId project = statement->project->id, schema = is_temporary ? 0 : schema_for_new_object(statement, place);
    if (failed(statement->cx))
        return false;
    *table = (Table){database_new_id(statement->service->database), project, schema, place.name.text,
                     .is_temporary = is_temporary};
    const Object *found =
        snapshot_find(statement->snapshot, OBJECT_TABLE, is_temporary ? project : schema, table->name);
    *existing = found && strcmp(found->name, table->name) == 0 ? table_of(found) : NULL;
    if (!*existing || ast->if_not_exists || ast->or_replace)
        return true;
    return reject_at(statement->cx, place.name.span, SQLSTATE_TABLE_EXISTS, "%s \"%s\" already exists",
                     object_noun(found), table->name);
}

static bool refuse_parameters(Statement *statement)
{
    return statement->ast->parameter_count == 0 ||
           reject_at(statement->cx, statement->ast->span, SQLSTATE_SYNTAX, "a definition cannot hold a parameter");
}

Binder *binder_for_stored_text(Statement *statement, DependencyList *dependencies)
{
    BindOptions options = statement_bind_options(statement, 0);
    options.dependencies = dependencies;
    return refuse_parameters(statement) ? binder_new(statement->cx, &options) : NULL;
}

bool settle_dependencies(Statement *statement, DependencyList *dependencies)
{
    Context *cx = statement->cx;
    DependencyList ordered = {0};
    for (size_t i = 0; i < dependencies->count; i++) {
        Dependency whole = dependencies->items[i];
        if (whole.column)
            continue;
        const Table *table = snapshot_table(statement->snapshot, whole.object);
        if (table && table->is_temporary)
            return reject(cx, SQLSTATE_NOT_SUPPORTED, "a definition cannot read temporary table \"%s\"", table->name);
        list_push(cx, &ordered, whole);
        for (size_t place = 0; table && place < table->columns.count; place++)
            if (depends_on(*dependencies, table->id, table->columns.items[place].id))
                list_push(cx, &ordered, (Dependency){table->id, table->columns.items[place].id, .is_by_name = true});
    }
    *dependencies = ordered;
    return !failed(cx);
}

/* Whether any of the dependencies leads to the object. `seen` keeps the search linear. */
static bool leads_to(Statement *statement, DependencyList dependencies, ObjectId target, ObjectList *seen)
{
    for (size_t i = 0; i < dependencies.count; i++) {
        const Object *next = snapshot_object(statement->snapshot, dependencies.items[i].object);
        size_t place = 0;
        while (place < seen->count && seen->items[place] != next)
            place++;
        if (next->id == target || (place == seen->count && list_push(statement->cx, seen, next) &&
                                   leads_to(statement, next->dependencies, target, seen)))
            return true;
    }
    return false;
}

bool refuse_cycle(Statement *statement, const Object *replaced, DependencyList dependencies)
{
    if (!leads_to(statement, dependencies, replaced->id, &(ObjectList){0}))
        return !failed(statement->cx);
    return reject_at(statement->cx, statement->ast->span, SQLSTATE_SYNTAX, "%s \"%s\" would depend on itself",
                     object_noun(replaced), replaced->name);
}

bool check_fit_for_policy(Context *cx, const Expr *expr, Span span)
{
    return !expr_contains(expr, EXPR_SUBQUERY) ||
           reject_at(cx, span, SQLSTATE_NOT_SUPPORTED, "a row policy cannot hold a sub-query, even in a function");
}

bool is_used_by_policy(Statement *statement, const Object *used)
{
    ObjectList objects = {0};
    if (!snapshot_objects(statement->cx, statement->snapshot, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Object *object = objects.items[i];
        if (object->kind == OBJECT_POLICY && leads_to(statement, object->dependencies, used->id, &(ObjectList){0}))
            return true;
    }
    return false;
}
