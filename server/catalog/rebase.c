#include "catalog/rebase.h"

#include "catalog/key_search.h"

/* One object, in each of the three snapshots. */
typedef struct Versions {
    const Entry *base, *own, *latest;
} Versions;

static bool reject_conflict(Context *cx, const Object *object, const char *cause)
{
    return reject(cx, SQLSTATE_CONFLICT, "the transaction was rolled back: another one %s %s \"%s\"", cause,
                  object_noun(object), object->name);
}

static bool is_own(const Holding *holding)
{
    return holding->first_commit == COMMIT_PENDING;
}

static bool delete_moved_rows(Context *cx, const Rebase *rebase, Entry *result, uint64_t serial, RowSet rows)
{
    bool is_there =
        entry_find(result, serial) >= 0 || relocation_follow(rebase->relocation, rebase->latest->commit, &serial, rows);
    ptrdiff_t position = is_there ? entry_find(result, serial) : -1;
    for (size_t i = 0; i < rows.count; i++) {
        if (position < 0 || entry_is_deleted(result, (size_t)position, rows.rows[i]))
            return reject_conflict(cx, &result->object, "changed the same row of");
        if (!entry_delete_row(cx, result, (size_t)position, rows.rows[i]))
            return false;
    }
    return true;
}

/* `own` is how the transaction has the part: NULL if it has deleted every row. */
static bool carry_deletes(Context *cx, const Rebase *rebase, Entry *result, const Entry *base, size_t part,
                          const Holding *own)
{
    const Holding *before = &base->holdings[part];
    ptrdiff_t position = entry_find(result, before->serial);
    if (position >= 0 && result->holdings[position].marks == before->marks) {
        if (own)
            entry_set_marks(result, (size_t)position, own->marks);
        else
            entry_remove(result, (size_t)position);
        return true;
    }
    RowSet rows;
    bool listed = own ? marks_added(cx, before->marks, own->marks, &rows)
                      : marks_live_rows(cx, before->marks, part_row_count(base->object.parts.items[part].part), &rows);
    return listed && delete_moved_rows(cx, rebase, result, before->serial, rows);
}

/* The transaction keeps the base's parts in order, and puts its own after them. */
static bool carry_all_deletes(Context *cx, const Rebase *rebase, Versions versions, Entry *result)
{
    const Entry *own = versions.own;
    for (size_t part = 0, next = 0; versions.base && part < versions.base->object.parts.count; part++) {
        const Holding *before = &versions.base->holdings[part];
        bool is_kept = next < own->object.parts.count && own->holdings[next].serial == before->serial;
        const Holding *after = is_kept ? &own->holdings[next++] : NULL;
        if ((!after || after->marks != before->marks) && !carry_deletes(cx, rebase, result, versions.base, part, after))
            return false;
    }
    const Deletion *deletion = history_pending(own->history);
    if (!deletion)
        return true;
    result->table.last_delete = rebase->commit;
    return history_add(cx, &result->history, rebase->commit, deletion);
}

static bool check_keys(Context *cx, const Rebase *rebase, const Entry *result, PartRef own)
{
    for (size_t i = 0; i < result->object.parts.count; i++) {
        uint64_t written = result->holdings[i].last_commit;
        if (written <= rebase->base->commit || written == rebase->commit)
            continue;
        bool shared;
        if (!parts_share_key(cx, &result->table, own, result->object.parts.items[i], &shared))
            return false;
        if (shared)
            return reject_conflict(cx, &result->object, "wrote the same key to");
    }
    return true;
}

static bool carry_appends(Context *cx, const Rebase *rebase, const Entry *own, Entry *result)
{
    bool keys_may_clash = result->table.key.count && result->table.last_append > rebase->base->commit;
    for (size_t i = 0; i < own->object.parts.count; i++) {
        Holding holding = own->holdings[i];
        if (!is_own(&holding))
            continue;
        if (keys_may_clash && !check_keys(cx, rebase, result, own->object.parts.items[i]))
            return false;
        holding.first_commit = holding.last_commit = rebase->commit;
        entry_append(result, own->object.parts.items[i].part, holding);
        result->table.last_append = rebase->commit;
    }
    return true;
}

static Entry *carry_table(Context *cx, const Rebase *rebase, Versions versions)
{
    const Entry *base = versions.base, *own = versions.own;
    bool is_redefined = !base || own->definition != base->definition;
    /* ALTER TABLE may have looked at the rows, to add a NOT NULL column. */
    if (base && is_redefined && versions.latest->table.last_append != base->table.last_append) {
        reject_conflict(cx, &own->object, "wrote to");
        return NULL;
    }
    Entry *result = entry_copy(cx, own->definition, versions.latest, own->object.parts.count);
    if (!result || !carry_all_deletes(cx, rebase, versions, result) || !carry_appends(cx, rebase, own, result))
        return NULL;
    result->table.version = rebase->commit;
    if (is_redefined)
        result->object.version = rebase->commit;
    return result;
}

static bool carry_object(Context *cx, const Rebase *rebase, ObjectId id, Snapshot *draft)
{
    Versions versions = {snapshot_entry(rebase->base, id), snapshot_entry(rebase->view, id),
                         snapshot_entry(rebase->latest, id)};
    if (versions.base && !versions.latest)
        return reject_conflict(cx, &versions.base->object, "dropped");
    if (!versions.own)
        return draft_remove(cx, draft, id);
    if (versions.base && versions.latest->definition != versions.base->definition)
        return reject_conflict(cx, &versions.base->object, "altered");
    Entry *result;
    if (versions.own->object.kind == OBJECT_TABLE) {
        result = carry_table(cx, rebase, versions);
    } else {
        result = entry_copy(cx, versions.own->definition, versions.own, 0);
        if (result)
            result->object.version = rebase->commit;
    }
    return result && draft_put(cx, draft, result);
}

/* NULL if what it names is missing. */
static const char *name_used(const Snapshot *snapshot, Dependency dependency)
{
    const Object *object = snapshot_object(snapshot, dependency.object);
    if (!object || !dependency.column)
        return object ? object->name : NULL;
    const Table *table = table_of(object);
    ptrdiff_t position = table_column_by_id(table, dependency.column);
    return position < 0 ? NULL : table->columns.items[position].name;
}

/* Whether the names in the object's stored text are still those that its own side saw. */
static bool keeps_names(const Rebase *rebase, const Snapshot *draft, const Object *object)
{
    const Snapshot *seen = snapshot_has_touched(rebase->view, object->id) ? rebase->view : rebase->latest;
    for (size_t i = 0; i < object->dependencies.count; i++) {
        Dependency dependency = object->dependencies.items[i];
        const char *before = dependency.is_by_name ? name_used(seen, dependency) : NULL;
        const char *after = before ? name_used(draft, dependency) : NULL;
        if (after && strcmp(before, after) != 0)
            return false;
    }
    return true;
}

/* Both sides changed definitions: the result must still hang together. */
static bool check_definitions(Context *cx, const Rebase *rebase, const Snapshot *draft)
{
    ObjectList objects = {0};
    if (!snapshot_objects(cx, draft, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Object *object = objects.items[i];
        if (table_of(object)->is_temporary)
            continue;
        if (!snapshot_supports(draft, object) || !keeps_names(rebase, draft, object))
            return reject_conflict(cx, object, "changed what is needed by");
        if (snapshot_has_touched(draft, object->id) && snapshot_name_is_taken(draft, object))
            return reject_conflict(cx, object, "took the name of");
    }
    return true;
}

static bool carry_temporary(Context *cx, const Rebase *rebase, ObjectId id, Snapshot *draft)
{
    Entry *entry = rebase->commit == COMMIT_PENDING ? snapshot_entry(rebase->view, id) : NULL;
    return !entry || draft_put(cx, draft, entry);
}

bool rebase_writes(Context *cx, const Rebase *rebase, Snapshot *draft)
{
    DefinitionList touched = {0};
    if (!snapshot_touched(cx, rebase->view, &touched))
        return false;
    for (size_t i = 0; i < touched.count; i++) {
        ObjectId id = touched.items[i]->object.id;
        if (definition_is_temporary(touched.items[i]) ? !carry_temporary(cx, rebase, id, draft)
                                                      : !carry_object(cx, rebase, id, draft))
            return false;
    }
    bool both_define = draft->definitions_version == COMMIT_PENDING &&
                       rebase->latest->definitions_version != rebase->base->definitions_version;
    return !both_define || check_definitions(cx, rebase, draft);
}
