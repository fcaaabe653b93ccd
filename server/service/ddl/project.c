/* Projects and schemas. */
#include "function/time/time_zone.h"
#include "service/ddl/support.h"
#include "service/quantity.h"

typedef struct SettingRule {
    const char *name;
    bool (*check)(Context *cx, const AstOption *option);
    bool is_permanent;
} SettingRule;

static bool check_dialect(Context *cx, const AstOption *option)
{
    const char *dialect = option->value.data;
    return names_match(dialect, "calcite") || names_match(dialect, "phoenix") ||
           reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "the dialect must be 'calcite' or 'phoenix'");
}

static bool check_time_zone(Context *cx, const AstOption *option)
{
    const TimeZone *zone;
    return time_zone_find(cx, option->value, &zone);
}

static bool check_size(Context *cx, const AstOption *option)
{
    uint64_t bytes;
    return parse_size(option->value.data, &bytes) ||
           reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "%s is a size, such as '2 GB'", option->name.text);
}

static const SettingRule setting_rules[] = {
    {SETTING_DIALECT, check_dialect, true},
    {SETTING_TIME_ZONE, check_time_zone},
    {SETTING_AUTO_ACCELERATE, check_size},
};

static const SettingRule *rule_for(Context *cx, const AstOption *option)
{
    if (!option->value.data)
        return fail_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "%s needs a value", option->name.text);
    for (size_t i = 0; i < COUNT_OF(setting_rules); i++)
        if (names_match(setting_rules[i].name, option->name.text))
            return setting_rules[i].check(cx, option) ? &setting_rules[i] : NULL;
    return fail_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "a project has no setting %s", option->name.text);
}

/* Puts the project with the statement's options among its settings. */
static bool put_with_options(Statement *statement, Project project, bool is_new)
{
    Context *cx = statement->cx;
    Project changed = {project.id, project.name};
    for (size_t i = statement->ast->options.count; i-- > 0;) {
        const AstOption *option = &statement->ast->options.items[i];
        const SettingRule *rule = rule_for(cx, option);
        if (!rule)
            return false;
        if (rule->is_permanent && !is_new)
            return reject_at(cx, option->span, SQLSTATE_NOT_SUPPORTED, "%s is set only when a project is created",
                             rule->name);
        if (!project_setting(&changed, rule->name))
            list_push(cx, &changed.settings, (ProjectSetting){rule->name, option->value.data});
    }
    for (size_t i = 0; i < project.settings.count; i++)
        if (!project_setting(&changed, project.settings.items[i].name))
            list_push(cx, &changed.settings, project.settings.items[i]);
    return !failed(cx) && transaction_put_project(cx, statement->transaction, &changed);
}

static const AstName *simple_name(Statement *statement, ObjectKind kind)
{
    AstPath path = statement->ast->name;
    bool is_qualified =
        kind == OBJECT_SCHEMA && path.count == 2 && names_match(path.items[0].text, statement->project->name);
    if (path.count > 1 && !is_qualified)
        return fail_at(statement->cx, path_span(path), SQLSTATE_SYNTAX, "\"%s\" is not the name of a %s",
                       path_text(statement->cx, path), object_kind_name(kind));
    if (statement->ast->or_replace)
        return fail_at(statement->cx, statement->ast->span, SQLSTATE_NOT_SUPPORTED, "a %s cannot be replaced",
                       object_kind_name(kind));
    return &path.items[path.count - 1];
}

/* NULL with no error if there is none and the statement says IF EXISTS. */
static const Object *find_named(Statement *statement, ObjectKind kind, ObjectId parent, const char *sqlstate)
{
    const AstName *name = simple_name(statement, kind);
    const Object *object = name ? snapshot_find(statement->snapshot, kind, parent, name->text) : NULL;
    if (!name || object || statement->ast->if_exists)
        return object;
    return fail_at(statement->cx, name->span, sqlstate, "%s \"%s\" not found", object_kind_name(kind), name->text);
}

bool run_create_project(Statement *statement)
{
    const AstName *name = simple_name(statement, OBJECT_PROJECT);
    if (!name)
        return false;
    if (statement->ast->if_not_exists && snapshot_find_project(statement->snapshot, name->text))
        return true;
    return put_with_options(statement, (Project){database_new_id(statement->service->database), name->text}, true);
}

bool run_alter_project(Statement *statement)
{
    const Object *project = find_named(statement, OBJECT_PROJECT, 0, SQLSTATE_PROJECT_NOT_FOUND);
    if (!project)
        return !failed(statement->cx);
    /* The right that the statement was let in with holds only on the connection's project. */
    if ((!statement->project || project->id != statement->project->id) && !statement_require(statement, RIGHT_SERVER))
        return false;
    return put_with_options(statement, *project_of(project), false);
}

static bool drop_unless_default(Statement *statement, const Object *object, const char *default_name)
{
    if (strcmp(object->name, default_name) == 0)
        return reject(statement->cx, SQLSTATE_NOT_SUPPORTED, "%s \"%s\" cannot be dropped", object_noun(object),
                      object->name);
    return transaction_drop(statement->cx, statement->transaction, object->id, statement->ast->cascade);
}

bool run_drop_project(Statement *statement)
{
    const Object *project = find_named(statement, OBJECT_PROJECT, 0, SQLSTATE_PROJECT_NOT_FOUND);
    return project ? drop_unless_default(statement, project, DEFAULT_PROJECT) : !failed(statement->cx);
}

bool run_create_schema(Statement *statement)
{
    const AstName *name = simple_name(statement, OBJECT_SCHEMA);
    if (!name)
        return false;
    if (statement->ast->if_not_exists &&
        snapshot_find(statement->snapshot, OBJECT_SCHEMA, statement->project->id, name->text))
        return true;
    return create_schema(statement, name->text, name->span);
}

bool run_drop_schema(Statement *statement)
{
    Context *cx = statement->cx;
    const Object *schema = find_named(statement, OBJECT_SCHEMA, statement->project->id, SQLSTATE_SCHEMA_NOT_FOUND);
    ObjectList contents = {0};
    if (!schema || !snapshot_children(cx, statement->snapshot, OBJECT_TABLE, schema->id, &contents) ||
        !snapshot_children(cx, statement->snapshot, OBJECT_FUNCTION, schema->id, &contents))
        return !failed(cx);
    if (contents.count && !statement->ast->cascade && strcmp(schema->name, DEFAULT_SCHEMA) != 0)
        return reject(cx, SQLSTATE_DEPENDENT_OBJECTS,
                      "cannot drop schema \"%s\": it holds %s \"%s\"; CASCADE drops both", schema->name,
                      object_noun(contents.items[0]), contents.items[0]->name);
    return drop_unless_default(statement, schema, DEFAULT_SCHEMA);
}
