/* Creating and replacing objects within a transaction. */
#include "catalog/transaction_state.h"

static Entry *entry_for(Context *cx, Definition *definition, const Entry *old, PartList parts)
{
    if (definition->object.kind == OBJECT_TABLE) {
        Entry *entry = entry_copy(cx, definition, old, 0);
        if (entry)
            entry->table.version = COMMIT_PENDING;
        return entry;
    }
    Entry *entry = entry_new(cx, definition, NULL, parts.count);
    for (size_t i = 0; entry && i < parts.count; i++)
        entry_append(entry, parts.items[i].part, holding_new(parts.items[i].commit, parts.items[i].commit));
    return entry;
}

bool transaction_put(Context *cx, Transaction *transaction, const Object *object)
{
    const Snapshot *view = transaction_current(cx, transaction);
    Definition *definition = view ? counted_defer(cx, definition_new(cx, object)) : NULL;
    if (!definition)
        return false;
    const char *kind = object_kind_name(object->kind), *name = definition->object.name;
    if (snapshot_name_is_taken(view, &definition->object))
        return reject(cx, SQLSTATE_OBJECT_EXISTS, "%s \"%s\" already exists", kind, name);
    if (!snapshot_supports(view, object))
        return reject(cx, SQLSTATE_CONFLICT, "%s \"%s\" needs something that has been dropped", kind, name);
    Entry *entry = entry_for(cx, definition, snapshot_entry(view, object->id), object->parts);
    if (!entry)
        return false;
    entry->object.version = COMMIT_PENDING;
    return transaction_put_entry(cx, transaction, entry);
}

bool transaction_put_encoded(Context *cx, Transaction *transaction, Object object, Buffer *payload)
{
    object.payload = (String){payload->data, payload->length};
    bool put = !failed(cx) && transaction_put(cx, transaction, &object);
    buffer_free(payload);
    return put;
}

bool transaction_put_project(Context *cx, Transaction *transaction, const Project *project)
{
    Buffer payload = buffer_for(cx);
    project_encode(&(Encoder){cx, &payload}, project);
    if (!transaction_put_encoded(cx, transaction, (Object){OBJECT_PROJECT, project->id, 0, project->name}, &payload))
        return false;
    if (snapshot_find(transaction_current(cx, transaction), OBJECT_SCHEMA, project->id, DEFAULT_SCHEMA))
        return true;
    ObjectId id = database_new_id(transaction_database(transaction));
    return transaction_put(cx, transaction, &(Object){OBJECT_SCHEMA, id, project->id, DEFAULT_SCHEMA});
}

bool transaction_put_table(Context *cx, Transaction *transaction, const Table *table, DependencyList dependencies)
{
    Buffer payload = buffer_for(cx);
    table_encode(&(Encoder){cx, &payload}, table);
    ObjectId parent = table->is_temporary ? table->project : table->schema;
    Object object = {OBJECT_TABLE, table->id, parent, table->name, .dependencies = dependencies};
    return transaction_put_encoded(cx, transaction, object, &payload);
}

bool transaction_put_function(Context *cx, Transaction *transaction, ObjectId id, ObjectId schema,
                              const SqlFunction *function, DependencyList dependencies)
{
    Buffer payload = buffer_for(cx);
    sql_function_encode(&(Encoder){cx, &payload}, function);
    Object object = {OBJECT_FUNCTION, id, schema, function->name, .dependencies = dependencies};
    return transaction_put_encoded(cx, transaction, object, &payload);
}
