#include "catalog/database.h"

#include "catalog/bucket/bucket.h"
#include "storage/part_cache.h"

/* The ids of a follower's temporary tables, and so its own files' numbers, lie above any that a writer gives out. */
static const ObjectId FIRST_PRIVATE_ID = UINT64_C(1) << 62;

const char *database_directory(const Database *database)
{
    return database->directory;
}

bool database_check_lease(Context *cx, const Database *database)
{
    return !database->bucket || bucket_check_lease(cx, database->bucket);
}

bool database_check_writable(Context *cx, const Database *database)
{
    if (!database->options.is_read_only)
        return true;
    return database->bucket ? reject(cx, SQLSTATE_READ_ONLY, "this is a query node: send changes to the writer")
                            : reject(cx, SQLSTATE_READ_ONLY, "%s is open for reading only", database->directory);
}

DatabaseStatus database_status(Database *database)
{
    const Snapshot *latest = database_acquire(database);
    DatabaseStatus status = {latest->commit};
    snapshot_release(latest);
    if (database->bucket)
        bucket_status(database->bucket, &status);
    return status;
}

const Snapshot *database_acquire_for_writing(Database *database, Relocation **relocation)
{
    pthread_mutex_lock(&database->published_lock);
    const Snapshot *snapshot = snapshot_retain(database->published);
    if (relocation)
        *relocation = relocation_retain(database->published_relocation);
    pthread_mutex_unlock(&database->published_lock);
    return snapshot;
}

const Snapshot *database_acquire(Database *database)
{
    return database_acquire_for_writing(database, NULL);
}

const Snapshot *database_snapshot(Context *cx, Database *database)
{
    return counted_defer(cx, database_acquire(database));
}

ObjectId database_new_id(Database *database)
{
    if (database->options.is_read_only)
        return FIRST_PRIVATE_ID + atomic_fetch_add(&database->private_id_count, 1);
    return atomic_fetch_add(&database->last_id, 1) + 1;
}

static Part *save_file(Context *cx, Database *database, const char *directory, Part *part)
{
    const char *path = path_numbered(cx, directory, database_new_id(database), PART_EXTENSION);
    Part *saved = path ? part_open(cx, path, part_row_count(part), part_byte_count(part)) : NULL;
    if (!saved)
        return NULL;
    part_remove_when_released(saved, true);
    String bytes;
    if (part_bytes(cx, part, &bytes) && file_save(cx, path, bytes) && directory_sync(cx, directory))
        return saved;
    part_release(saved);
    return NULL;
}

/* A follower's own parts are those of temporary tables. */
static Part *save_part(Context *cx, Database *database, Part *part)
{
    if (database->bucket)
        return database->options.is_read_only ? save_file(cx, database, database->cache_directory, part)
                                              : bucket_store_part(cx, database->bucket, part);
    return database_check_writable(cx, database) ? save_file(cx, database, database->parts_directory, part) : NULL;
}

Part *database_store_part(Context *cx, Database *database, Part *part)
{
    if (!part || part_byte_count(part) <= LARGEST_HEAP_PART)
        return part;
    Part *saved = save_part(cx, database, part);
    part_release(part);
    return saved;
}

void database_report(const Database *database, const Context *cx)
{
    if (failed(cx) && database->options.report)
        database->options.report(database->options.report_argument, &cx->error);
}
