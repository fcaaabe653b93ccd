#include "catalog/snapshot.h"

#include "catalog/draft.h"

static int order_entry(const void *id, const void *item)
{
    return compare_numbers(*(const ObjectId *)id, ((const Entry *)item)->object.id);
}

static int order_definition(const void *id, const void *item)
{
    return compare_numbers(*(const ObjectId *)id, ((const Definition *)item)->object.id);
}

/* The key is an Object. With no name it matches all names, and with no id all ids. */
static int order_name(const void *key, const void *item)
{
    const Object *wanted = key, *object = &((const Definition *)item)->object;
    if (wanted->kind != object->kind)
        return compare_numbers(wanted->kind, object->kind);
    if (wanted->parent != object->parent || !wanted->name)
        return compare_numbers(wanted->parent, object->parent);
    int order = name_compare_ignoring_case(wanted->name, object->name);
    return order || !wanted->id ? order : compare_numbers(wanted->id, object->id);
}

static void release_snapshot(void *self)
{
    Snapshot *snapshot = self;
    counted_release(snapshot->entries);
    counted_release(snapshot->names);
    counted_release(snapshot->touched);
}

Snapshot *draft_new(Context *cx, const Snapshot *from)
{
    Snapshot *draft = counted_new(cx, sizeof *draft, release_snapshot);
    if (draft && from) {
        draft->commit = from->commit;
        draft->definitions_version = from->definitions_version;
        draft->entries = counted_retain(from->entries);
        draft->names = counted_retain(from->names);
        draft->touched = counted_retain(from->touched);
    }
    return counted_defer(cx, draft);
}

static bool touch(Context *cx, Snapshot *draft, const Definition *definition)
{
    const ObjectId *id = &definition->object.id;
    return tree_put(cx, &draft->touched, (TreeKey){order_definition, id}, definition, *id);
}

static void note_redefinition(Snapshot *draft, const Entry *entry)
{
    if (!entry->table.is_temporary && entry->object.kind != OBJECT_STREAM_PROGRESS)
        draft->definitions_version = COMMIT_PENDING;
}

bool draft_put(Context *cx, Snapshot *draft, Entry *entry)
{
    entry_settle(entry);
    ObjectId id = entry->object.id;
    const Entry *old = snapshot_entry(draft, id);
    if (!old || old->definition != entry->definition) {
        note_redefinition(draft, entry);
        if (old && !tree_remove(cx, &draft->names, (TreeKey){order_name, &old->object}))
            return false;
        if (!tree_put(cx, &draft->names, (TreeKey){order_name, &entry->object}, entry->definition, id))
            return false;
    }
    return touch(cx, draft, entry->definition) && tree_put(cx, &draft->entries, (TreeKey){order_entry, &id}, entry, id);
}

bool draft_remove(Context *cx, Snapshot *draft, ObjectId id)
{
    const Entry *old = snapshot_entry(draft, id);
    if (!old)
        return true;
    note_redefinition(draft, old);
    return touch(cx, draft, old->definition) && tree_remove(cx, &draft->names, (TreeKey){order_name, &old->object}) &&
           tree_remove(cx, &draft->entries, (TreeKey){order_entry, &id});
}

void draft_forget_touched(Snapshot *draft)
{
    counted_release(draft->touched);
    draft->touched = NULL;
    draft->definitions_version = MIN(draft->definitions_version, draft->commit);
}

const Snapshot *snapshot_retain(const Snapshot *snapshot)
{
    return counted_retain(snapshot);
}

void snapshot_release(const Snapshot *snapshot)
{
    counted_release(snapshot);
}

uint64_t snapshot_commit(const Snapshot *snapshot)
{
    return snapshot->commit;
}

uint64_t snapshot_definitions_version(const Snapshot *snapshot)
{
    return snapshot->definitions_version;
}

Entry *snapshot_entry(const Snapshot *snapshot, ObjectId id)
{
    return tree_find(snapshot->entries, (TreeKey){order_entry, &id});
}

const Object *snapshot_object(const Snapshot *snapshot, ObjectId id)
{
    const Entry *entry = snapshot_entry(snapshot, id);
    return entry ? &entry->object : NULL;
}

bool snapshot_has_touched(const Snapshot *snapshot, ObjectId id)
{
    return tree_find(snapshot->touched, (TreeKey){order_definition, &id});
}

typedef struct NameSearch {
    const char *name;
    ObjectId ignored;
    ObjectId exact, similar;
    size_t similar_count;
} NameSearch;

static bool consider_name(void *argument, const void *item)
{
    NameSearch *search = argument;
    const Object *object = &((const Definition *)item)->object;
    if (object->id == search->ignored)
        return true;
    search->similar = object->id;
    search->similar_count++;
    if (strcmp(object->name, search->name) == 0)
        search->exact = object->id;
    return !search->exact;
}

static NameSearch search_name(const Snapshot *snapshot, const Object *wanted)
{
    NameSearch search = {wanted->name, wanted->id};
    Object key = {.kind = wanted->kind, .parent = wanted->parent, .name = wanted->name};
    tree_visit(snapshot->names, (TreeKey){order_name, &key}, consider_name, &search);
    return search;
}

const Object *snapshot_find(const Snapshot *snapshot, ObjectKind kind, ObjectId parent, const char *name)
{
    NameSearch search = search_name(snapshot, &(Object){.kind = kind, .parent = parent, .name = name});
    if (!search.exact && search.similar_count != 1)
        return NULL;
    return snapshot_object(snapshot, search.exact ? search.exact : search.similar);
}

bool snapshot_name_is_taken(const Snapshot *snapshot, const Object *object)
{
    if (!object->name[0])
        return false;
    NameSearch search = search_name(snapshot, object);
    return search.exact || (search.similar && object->kind == OBJECT_PROJECT);
}

bool snapshot_supports(const Snapshot *snapshot, const Object *object)
{
    for (size_t i = 0; i < object->dependencies.count; i++) {
        const Dependency *dependency = &object->dependencies.items[i];
        const Entry *needed = snapshot_entry(snapshot, dependency->object);
        if (!needed || (dependency->column && table_column_by_id(&needed->table, dependency->column) < 0))
            return false;
    }
    return !object->parent || snapshot_entry(snapshot, object->parent);
}

typedef struct Listing {
    Context *cx;
    const Snapshot *snapshot;
    ObjectList *objects;
    DefinitionList *definitions;
    Dependency on;
} Listing;

static bool list_definition(void *argument, const void *item)
{
    Listing *listing = argument;
    return list_push(listing->cx, listing->definitions, item);
}

static bool list_entry(void *argument, const void *item)
{
    Listing *listing = argument;
    return list_push(listing->cx, listing->objects, &((const Entry *)item)->object);
}

static bool list_named(void *argument, const void *item)
{
    const Listing *listing = argument;
    return list_entry(argument, snapshot_entry(listing->snapshot, ((const Definition *)item)->object.id));
}

static bool list_dependent(void *argument, const void *item)
{
    const Dependency *on = &((const Listing *)argument)->on;
    const DependencyList *dependencies = &((const Entry *)item)->object.dependencies;
    for (size_t i = 0; i < dependencies->count; i++)
        if (dependencies->items[i].object == on->object && (!on->column || dependencies->items[i].column == on->column))
            return list_entry(argument, item);
    return true;
}

bool snapshot_touched(Context *cx, const Snapshot *snapshot, DefinitionList *touched)
{
    return tree_visit(snapshot->touched, (TreeKey){0}, list_definition, &(Listing){cx, .definitions = touched});
}

bool snapshot_children(Context *cx, const Snapshot *snapshot, ObjectKind kind, ObjectId parent, ObjectList *children)
{
    Object key = {.kind = kind, .parent = parent};
    return tree_visit(snapshot->names, (TreeKey){order_name, &key}, list_named, &(Listing){cx, snapshot, children});
}

bool snapshot_objects(Context *cx, const Snapshot *snapshot, ObjectList *objects)
{
    return tree_visit(snapshot->entries, (TreeKey){0}, list_entry, &(Listing){cx, snapshot, objects});
}

bool snapshot_dependents(Context *cx, const Snapshot *snapshot, ObjectId object, StoredColumnId column,
                         ObjectList *dependents)
{
    Listing listing = {cx, snapshot, dependents, .on = {object, column}};
    return tree_visit(snapshot->entries, (TreeKey){0}, list_dependent, &listing);
}

const Project *snapshot_project(const Snapshot *snapshot, ObjectId id)
{
    const Object *object = snapshot_object(snapshot, id);
    return object && object->kind == OBJECT_PROJECT ? project_of(object) : NULL;
}

const Project *snapshot_find_project(const Snapshot *snapshot, const char *name)
{
    const Object *object = snapshot_find(snapshot, OBJECT_PROJECT, 0, name);
    return object ? project_of(object) : NULL;
}

const Table *snapshot_table(const Snapshot *snapshot, ObjectId id)
{
    const Object *object = snapshot_object(snapshot, id);
    return object && object->kind == OBJECT_TABLE ? table_of(object) : NULL;
}

static const Object *find_in_schema(const Snapshot *snapshot, ObjectKind kind, ObjectId project, const char *schema,
                                    const char *name)
{
    const Object *parent = snapshot_find(snapshot, OBJECT_SCHEMA, project, schema ? schema : DEFAULT_SCHEMA);
    return parent ? snapshot_find(snapshot, kind, parent->id, name) : NULL;
}

/* Clients qualify a temporary table with the schema that listings give for it. */
const Table *snapshot_find_table(const Snapshot *snapshot, ObjectId project, const char *schema, const char *name)
{
    bool may_be_temporary = snapshot->touched && (!schema || names_match(schema, DEFAULT_SCHEMA));
    const Object *object = may_be_temporary ? snapshot_find(snapshot, OBJECT_TABLE, project, name) : NULL;
    if (!object)
        object = find_in_schema(snapshot, OBJECT_TABLE, project, schema, name);
    return object ? table_of(object) : NULL;
}

const char *snapshot_schema_name(const Snapshot *snapshot, const Table *table)
{
    const Object *schema = snapshot_object(snapshot, table->schema);
    return schema ? schema->name : DEFAULT_SCHEMA;
}

const Object *snapshot_find_function(const Snapshot *snapshot, ObjectId project, const char *schema, const char *name)
{
    return find_in_schema(snapshot, OBJECT_FUNCTION, project, schema, name);
}
