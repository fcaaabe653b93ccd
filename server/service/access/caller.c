#include "service/access/caller.h"

#include <strings.h>

typedef struct Holding {
    Right level;
    bool may_write;
    StoredColumnList columns;
} Holding;

/* Adds what the caller's principals were granted on the target. */
static void add_grants(Context *cx, const Caller *caller, ObjectId target, Holding *holding)
{
    for (size_t i = 0; i < caller->principals.count; i++) {
        const Object *object = account_find_link(caller->snapshot, OBJECT_GRANT, caller->principals.items[i], target);
        const Grant *grant = object ? grant_of(cx, object) : NULL;
        if (!grant)
            continue;
        holding->level = MAX(holding->level, grant->level);
        holding->may_write |= grant->may_write;
        for (size_t column = 0; column < grant->columns.count; column++)
            list_push(cx, &holding->columns, grant->columns.items[column]);
    }
}

static bool has_grant_within(Context *cx, const Caller *caller)
{
    ObjectList grants = {0};
    for (size_t i = 0; i < caller->principals.count; i++)
        if (!snapshot_children(cx, caller->snapshot, OBJECT_GRANT, caller->principals.items[i], &grants))
            return false;
    for (size_t i = 0; i < grants.count; i++) {
        const Grant *grant = grant_of(cx, grants.items[i]);
        if (grant && grant->project == caller->project)
            return true;
    }
    return false;
}

bool caller_load(Context *cx, const Snapshot *snapshot, ObjectId user, ObjectId project, Caller *caller)
{
    *caller = (Caller){.snapshot = snapshot, .user = snapshot_object(snapshot, user), .project = project};
    if (!caller->user)
        return reject(cx, SQLSTATE_BAD_LOGIN, "the user no longer exists");
    ObjectList memberships = {0};
    if (!list_push(cx, &caller->principals, user) ||
        !snapshot_children(cx, snapshot, OBJECT_MEMBERSHIP, user, &memberships))
        return false;
    for (size_t i = 0; i < memberships.count; i++)
        list_push(cx, &caller->principals, membership_group(memberships.items[i]));

    Holding holding = {.level = RIGHT_LOGIN};
    add_grants(cx, caller, 0, &holding);
    if (project && holding.level != RIGHT_SERVER)
        add_grants(cx, caller, project, &holding);
    caller->level = holding.level;
    caller->may_write = holding.may_write || holding.level >= RIGHT_ADMINISTRATION;
    caller->has_grants = holding.level >= RIGHT_READ || (project && has_grant_within(cx, caller));
    return !failed(cx);
}

bool caller_has(const Caller *caller, Right right)
{
    if (right == RIGHT_READ)
        return caller->has_grants;
    if (right == RIGHT_WRITE)
        return caller->may_write;
    return right != RIGHT_UNDECLARED && caller->level >= right;
}

bool user_projects(Context *cx, const Snapshot *snapshot, ObjectId user, Right right, ObjectList *projects)
{
    ObjectList all = {0};
    if (!snapshot_children(cx, snapshot, OBJECT_PROJECT, 0, &all))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        Caller there;
        if (caller_load(cx, snapshot, user, all.items[i]->id, &there) && caller_has(&there, right))
            list_push(cx, projects, all.items[i]);
    }
    return !failed(cx);
}

const char *right_name(Right right)
{
    static const char *const names[] = {
        [RIGHT_UNDECLARED] = "UNDECLARED",
        [RIGHT_PUBLIC] = "PUBLIC",
        [RIGHT_LOGIN] = "LOGIN",
        [RIGHT_READ] = "READ",
        [RIGHT_OPERATION] = "OPERATION",
        [RIGHT_MANAGEMENT] = "MANAGEMENT",
        [RIGHT_ADMINISTRATION] = "ADMINISTRATION",
        [RIGHT_WRITE] = "WRITE",
        [RIGHT_SERVER] = "ADMIN",
    };
    return names[right];
}

bool caller_require(Context *cx, const Caller *caller, Right right)
{
    if (caller_has(caller, right))
        return true;
    const Project *project = right == RIGHT_SERVER ? NULL : snapshot_project(caller->snapshot, caller->project);
    if (!project)
        return reject(cx, SQLSTATE_ACCESS_DENIED, "access denied: user %s lacks %s on the server", caller->user->name,
                      right_name(right));
    return reject(cx, SQLSTATE_ACCESS_DENIED, "access denied: user %s lacks %s on project %s", caller->user->name,
                  right_name(right), project->name);
}

static bool policy_names(const Policy *policy, const Caller *caller)
{
    for (size_t i = 0; i < caller->principals.count; i++)
        if (object_id_listed(policy->principals, caller->principals.items[i]))
            return true;
    return false;
}

/* A row passes if any policy that names the caller admits it. Once a table has a policy, those whom none names see no
 * row, unless they could drop the policies. NULL if every row passes. */
static const char *policy_condition(Context *cx, const Caller *caller, const Table *table, DependencyList *uses)
{
    ObjectList policies = {0};
    const char *condition = NULL;
    if (!snapshot_children(cx, caller->snapshot, OBJECT_POLICY, table->id, &policies))
        return NULL;
    for (size_t i = 0; i < policies.count; i++) {
        const Policy *policy = policy_of(cx, policies.items[i]);
        if (!policy || !policy_names(policy, caller))
            continue;
        if (strcasecmp(policy->condition, "TRUE") == 0)
            return NULL;
        condition = condition ? arena_printf(cx, "(%s) OR (%s)", condition, policy->condition) : policy->condition;
        DependencyList own = policies.items[i]->dependencies;
        for (size_t use = 0; use < own.count; use++)
            list_push(cx, uses, own.items[use]);
    }
    return condition || policies.count == 0 || caller->level >= RIGHT_ADMINISTRATION ? condition : "FALSE";
}

static const bool *column_mask(Context *cx, const Table *table, StoredColumnList granted)
{
    bool *mask = arena_array(cx, bool, table->columns.count);
    for (size_t i = 0; mask && i < table->columns.count; i++)
        mask[i] = stored_column_listed(granted, table->columns.items[i].id);
    return mask;
}

static Holding holding_on(Context *cx, const Caller *caller, const Table *table)
{
    if (table->project != caller->project)
        return (Holding){0};
    Holding holding = {.level = caller->level, .may_write = caller->may_write};
    if (!holding.may_write) {
        add_grants(cx, caller, table->schema, &holding);
        add_grants(cx, caller, table->id, &holding);
    }
    return holding;
}

static TableAccess granted_access(Context *cx, const Caller *caller, const Table *table)
{
    if (table->is_temporary)
        return (TableAccess){0};
    Holding holding = holding_on(cx, caller, table);
    TableAccess access = {.is_hidden = holding.level < RIGHT_READ && holding.columns.count == 0};
    if (access.is_hidden)
        return access;
    if (holding.level < RIGHT_READ)
        access.readable = column_mask(cx, table, holding.columns);
    access.policy = policy_condition(cx, caller, table, &access.policy_uses);
    access.is_hidden = failed(cx);
    return access;
}

/* Rejects and dead letters show what was meant for other tables, and no policy or column grant can sift raw input. */
static bool may_see_refused_input(Context *cx, const Caller *caller, const Table *table)
{
    Holding own = {0};
    add_grants(cx, caller, table->id, &own);
    if (own.level >= RIGHT_READ || own.columns.count > 0 || caller->level >= RIGHT_ADMINISTRATION)
        return true;
    for (size_t i = 0; i < table->refused_by.count; i++) {
        const Table *target = snapshot_table(caller->snapshot, table->refused_by.items[i]);
        if (target ? !table_access_is_whole(granted_access(cx, caller, target)) : caller->level < RIGHT_MANAGEMENT)
            return false;
    }
    return true;
}

TableAccess caller_table_access(Context *cx, const Caller *caller, const Table *table)
{
    if (table->refused_by.count > 0 && !may_see_refused_input(cx, caller, table))
        return (TableAccess){.is_hidden = true};
    return granted_access(cx, caller, table);
}

/* A write to a view lands in the tables under it. */
static bool sees_all_under(Context *cx, const Caller *caller, const Table *table)
{
    DependencyList dependencies = table->view_text ? table_object(table)->dependencies : (DependencyList){0};
    for (size_t i = 0; i < dependencies.count; i++) {
        Dependency dependency = dependencies.items[i];
        const Table *base = dependency.column ? NULL : snapshot_table(caller->snapshot, dependency.object);
        if (base && !sees_all_under(cx, caller, base))
            return false;
    }
    return table_access_is_whole(caller_table_access(cx, caller, table));
}

bool caller_may_write(Context *cx, const Caller *caller, const Table *table)
{
    return table->is_temporary || (holding_on(cx, caller, table).may_write && sees_all_under(cx, caller, table));
}
