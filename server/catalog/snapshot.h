/* snapshot.h: the whole catalog, and every table's rows, as of one commit. Immutable and reference-counted: any
 * thread reads it without a lock, and all that it returns lasts as long as it does. Look-ups are O(log n), allocate
 * nothing, and give NULL when there is no such thing.
 *
 * A name finds the exact match, else the only match ignoring case. */
#pragma once
#include "catalog/function.h"
#include "catalog/project.h"
#include "catalog/table.h"

typedef struct Snapshot Snapshot;

const Snapshot *snapshot_retain(const Snapshot *snapshot);
/* Accepts NULL. */
void snapshot_release(const Snapshot *snapshot);

/* The last commit that it includes. */
uint64_t snapshot_commit(const Snapshot *snapshot);
/* The last commit that put or dropped an object. Writes to rows, and temporary tables, leave it alone. */
uint64_t snapshot_definitions_version(const Snapshot *snapshot);

const Object *snapshot_object(const Snapshot *snapshot, ObjectId id);
const Object *snapshot_find(const Snapshot *snapshot, ObjectKind kind, ObjectId parent, const char *name);

/* These append to the list: the children in order of name and then of id, the others in order of id. */
MUST_USE bool snapshot_children(Context *cx, const Snapshot *snapshot, ObjectKind kind, ObjectId parent,
                                ObjectList *children);
MUST_USE bool snapshot_objects(Context *cx, const Snapshot *snapshot, ObjectList *objects);
/* Those that depend on the column, or with 0 on the object in any way. O(n). */
MUST_USE bool snapshot_dependents(Context *cx, const Snapshot *snapshot, ObjectId object, StoredColumnId column,
                                  ObjectList *dependents);

const Project *snapshot_project(const Snapshot *snapshot, ObjectId id);
const Project *snapshot_find_project(const Snapshot *snapshot, const char *name);

const Table *snapshot_table(const Snapshot *snapshot, ObjectId id);
/* A table or a view. With a NULL schema: a temporary table, else one in DEFAULT. */
const Table *snapshot_find_table(const Snapshot *snapshot, ObjectId project, const char *schema, const char *name);
/* DEFAULT for a temporary table. */
const char *snapshot_schema_name(const Snapshot *snapshot, const Table *table);

/* A NULL schema means DEFAULT. */
const Object *snapshot_find_function(const Snapshot *snapshot, ObjectId project, const char *schema, const char *name);
