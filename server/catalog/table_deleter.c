#include "catalog/table_deleter.h"

#include <pthread.h>

#include "catalog/key_search.h"
#include "catalog/row_edit.h"

struct TableDeleter {
    RowEdit edit;
    pthread_mutex_t lock;
    uint64_t deleted;
};

TableDeleter *table_deleter_new(Context *cx, Transaction *transaction, const Table *table)
{
    TableDeleter *deleter = arena_new(cx, TableDeleter);
    if (!deleter || !row_edit_begin(cx, transaction, table->id, 0, &deleter->edit))
        return NULL;
    if (deleter->edit.before != entry_of_table(table))
        return fail(cx, SQLSTATE_GENERAL, "table \"%s\" changed while the statement was reading it", table->name);
    pthread_mutex_init(&deleter->lock, NULL);
    return deleter;
}

static bool delete_address(Context *cx, TableDeleter *deleter, int64_t address)
{
    Entry *entry = deleter->edit.after;
    if (entry_is_deleted(entry, address_part(address), address_row(address)))
        return reject(cx, SQLSTATE_CARDINALITY, "the statement would change a row of table \"%s\" more than once",
                      entry->object.name);
    deleter->deleted++;
    return entry_delete_row(cx, entry, address_part(address), address_row(address));
}

bool table_deleter_add(Context *cx, TableDeleter *deleter, const Vector *addresses, size_t count)
{
    bool sound = true;
    pthread_mutex_lock(&deleter->lock);
    for (size_t i = 0; i < count && sound; i++) {
        Value address = vector_get(addresses, i);
        sound = address.is_null || delete_address(cx, deleter, address.integer);
    }
    pthread_mutex_unlock(&deleter->lock);
    return sound;
}

bool table_deleter_finish(Context *cx, TableDeleter *deleter, uint64_t *rows)
{
    *rows = deleter->deleted;
    return deleter->deleted == 0 || row_edit_finish(cx, &deleter->edit);
}
