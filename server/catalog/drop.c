/* Dropping objects within a transaction, with all that cannot stand without them. */
#include "catalog/transaction_state.h"

typedef struct Drop {
    const Snapshot *before;
    Snapshot *draft;
    ObjectId object;
    StoredColumnId column; /* of that object; 0 if the object itself goes */
    bool cascade;
} Drop;

static bool is_gone(const Drop *drop, ObjectId id)
{
    return snapshot_has_touched(drop->draft, id) && !snapshot_entry(drop->draft, id);
}

static const Dependency *broken_dependency(const Drop *drop, const Object *object, bool only_automatic)
{
    for (size_t i = 0; i < object->dependencies.count; i++) {
        const Dependency *dependency = &object->dependencies.items[i];
        bool is_the_column = dependency->object == drop->object && dependency->column == drop->column;
        if ((dependency->is_automatic || !only_automatic) && (is_the_column || is_gone(drop, dependency->object)))
            return dependency;
    }
    return NULL;
}

/* Without its policies a table would show every row, so no CASCADE takes one from a table that stays. */
static bool may_cascade_to(const Drop *drop, const Object *object)
{
    return drop->cascade && object->kind != OBJECT_POLICY;
}

static bool reject_dependent(Context *cx, const Drop *drop, const Object *dependent, const Dependency *dependency)
{
    while (!dependent->name[0] && dependent->parent)
        dependent = snapshot_object(drop->before, dependent->parent);
    const Object *needed = snapshot_object(drop->before, dependency->object);
    const char *noun = object_noun(needed), *name = needed->name;
    if (drop->column && needed->id == drop->object) {
        const Table *table = table_of(needed);
        noun = "column";
        name = table->columns.items[table_column_by_id(table, drop->column)].name;
    }
    return reject(cx, SQLSTATE_DEPENDENT_OBJECTS, "cannot drop %s \"%s\": %s \"%s\" depends on it; %s", noun, name,
                  object_noun(dependent), dependent->name,
                  dependent->kind == OBJECT_POLICY ? "drop that first" : "CASCADE drops both");
}

static bool drop_the_unsupported(Context *cx, const Drop *drop, ObjectList objects)
{
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        for (size_t i = 0; i < objects.count; i++) {
            const Object *object = objects.items[i];
            if (is_gone(drop, object->id) ||
                !(is_gone(drop, object->parent) || broken_dependency(drop, object, !may_cascade_to(drop, object))))
                continue;
            if (!draft_remove(cx, drop->draft, object->id))
                return false;
            has_dropped = true;
        }
    }
    return true;
}

static bool run_drop(Context *cx, Transaction *transaction, Drop drop)
{
    ObjectList objects = {0};
    drop.before = transaction_view(cx, transaction);
    drop.draft = drop.before ? transaction_draft(cx, transaction) : NULL;
    if (!drop.draft || !snapshot_objects(cx, drop.before, &objects) ||
        (!drop.column && !draft_remove(cx, drop.draft, drop.object)) || !drop_the_unsupported(cx, &drop, objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Dependency *broken = broken_dependency(&drop, objects.items[i], false);
        if (broken && !is_gone(&drop, objects.items[i]->id))
            return reject_dependent(cx, &drop, objects.items[i], broken);
    }
    transaction_adopt(transaction, drop.draft);
    return true;
}

bool transaction_drop(Context *cx, Transaction *transaction, ObjectId id, bool cascade)
{
    return run_drop(cx, transaction, (Drop){.object = id, .cascade = cascade});
}

bool transaction_drop_dependents(Context *cx, Transaction *transaction, const Table *table, StoredColumnId column,
                                 bool cascade)
{
    return run_drop(cx, transaction, (Drop){.object = table->id, .column = column, .cascade = cascade});
}
