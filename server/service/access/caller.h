/* caller.h: what one user may do in one project, as of one snapshot. It is worked out for each statement, so a change
 * of rights reaches open connections at once. Grants add up, over the user and their groups, and over a table, its
 * schema and its project. A failure is recorded in cx and denies. */
#pragma once
#include "plan/binder.h"
#include "service/access/account.h"

typedef struct Caller {
    const Snapshot *snapshot;
    const Object *user;
    ObjectIdList principals; /* the user, then their groups */
    ObjectId project;
    Right level;     /* on the whole project; RIGHT_LOGIN for none */
    bool may_write;  /* to the whole project */
    bool has_grants; /* on the project or on something in it */
} Caller;

/* 28000 if the user has been dropped. `project` may be 0. */
MUST_USE bool caller_load(Context *cx, const Snapshot *snapshot, ObjectId user, ObjectId project, Caller *caller);

/* Any grant in the project gives RIGHT_READ: what it then reads is settled table by table. */
bool caller_has(const Caller *caller, Right right);
/* Records 42501. */
MUST_USE bool caller_require(Context *cx, const Caller *caller, Right right);
const char *right_name(Right right);

/* Appends the projects on which the user has the right, by name. */
MUST_USE bool user_projects(Context *cx, const Snapshot *snapshot, ObjectId user, Right right, ObjectList *projects);

TableAccess caller_table_access(Context *cx, const Caller *caller, const Table *table);

static inline bool table_access_is_whole(TableAccess access)
{
    return !access.is_hidden && !access.readable && !access.policy;
}

/* Only one who sees all of a table may write to it: keys, counts and errors would tell them about the rest. */
bool caller_may_write(Context *cx, const Caller *caller, const Table *table);
