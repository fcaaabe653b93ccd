/* draft.h: how snapshots are made. A draft starts as a copy of a snapshot, in O(1), is changed by the one thread that
 * has it, and is a snapshot from the moment it is shared. After a failure it is only fit to be released. */
#pragma once
#include "catalog/entry.h"
#include "catalog/snapshot.h"
#include "catalog/tree.h"

struct Snapshot {
    Counted counted;
    uint64_t commit, definitions_version;
    Tree *entries; /* by id */
    Tree *names;   /* definitions, by kind, parent, name and id */
    Tree *touched; /* a definition of each object that differs from the last commit, by id */
};

/* `from` may be NULL. Released with cx. */
MUST_USE Snapshot *draft_new(Context *cx, const Snapshot *from);

/* Settles and retains the entry. */
MUST_USE bool draft_put(Context *cx, Snapshot *draft, Entry *entry);
MUST_USE bool draft_remove(Context *cx, Snapshot *draft, ObjectId id);

/* For a draft that has become a commit. */
void draft_forget_touched(Snapshot *draft);

Entry *snapshot_entry(const Snapshot *snapshot, ObjectId id);
bool snapshot_has_touched(const Snapshot *snapshot, ObjectId id);

typedef LIST(const Definition *) DefinitionList;

/* In order of id. */
MUST_USE bool snapshot_touched(Context *cx, const Snapshot *snapshot, DefinitionList *touched);

/* Whether another object has this one's name. Projects' names ignore case. */
bool snapshot_name_is_taken(const Snapshot *snapshot, const Object *object);

/* Whether its parent, and all that it depends on, are there. */
bool snapshot_supports(const Snapshot *snapshot, const Object *object);
