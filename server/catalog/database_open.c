/* Opening a database, from its directory or its bucket, and closing it. */
#include <stdlib.h>
#include <unistd.h>

#include "catalog/bucket/bucket.h"
#include "catalog/checkpoint.h"
#include "catalog/recovery.h"
#include "catalog/transaction.h"
#include "catalog/upkeep.h"

enum {
    /* A server that was just killed keeps its lock until the system has cleared it away. */
    LOCK_ATTEMPTS = 100,
    LOCK_PAUSE_MICROS = 20000
};

static Database *database_new(Context *cx, const char *directory, const DatabaseOptions *options)
{
    Database *database = allocate_on_heap(cx, 1, sizeof *database);
    if (!database)
        return NULL;
    *database = (Database){
        .options = options ? *options : (DatabaseOptions){0},
        .lock_file = {.descriptor = -1},
        .published_lock = PTHREAD_MUTEX_INITIALIZER,
        .commits = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
        .checkpoint_lock = PTHREAD_MUTEX_INITIALIZER,
        .compaction_lock = PTHREAD_MUTEX_INITIALIZER,
        .small_merge_lock = PTHREAD_MUTEX_INITIALIZER,
        .upkeep = {.lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER},
    };
    context_init(&database->cx, NULL);
    database->directory = arena_text(&database->cx, string_of(directory));
    database->parts_directory = path_join(&database->cx, directory, PARTS_DIRECTORY);
    database->log_directory = path_join(&database->cx, directory, LOG_DIRECTORY);
    database->cache_directory = path_join(&database->cx, directory, CACHE_DIRECTORY);
    database->commits.log = commit_log_in(database->log_directory);
    context_take_error(cx, &database->cx);
    return database;
}

static bool take_lock(Context *cx, Database *database)
{
    const char *path = path_join(cx, database->directory, "lock");
    bool taken = false;
    for (int attempt = 0; path && attempt < LOCK_ATTEMPTS; attempt++) {
        if (!file_lock(cx, path, &database->lock_file, &taken) || taken)
            return taken;
        usleep(LOCK_PAUSE_MICROS);
    }
    return reject(cx, SQLSTATE_IO_ERROR, "%s is in use by another server", database->directory);
}

/* Folders are made again because a copy of the directory may have left out the empty ones. */
static bool prepare_directory(Context *cx, Database *database)
{
    const char *checkpoint = path_join(cx, database->directory, CHECKPOINT_FILE);
    if (!checkpoint)
        return false;
    if (database->options.is_read_only && !path_exists(checkpoint))
        return reject(cx, SQLSTATE_IO_ERROR, "%s is not a data directory: %s is missing", database->directory,
                      checkpoint);
    return directory_create(cx, database->directory) && take_lock(cx, database) &&
           (path_exists(checkpoint) || recovery_create(cx, database)) &&
           directory_create(cx, database->log_directory) && directory_create(cx, database->parts_directory);
}

static bool set_removal(void *argument, const void *item)
{
    const PartList *parts = &((const Entry *)item)->object.parts;
    for (size_t i = 0; i < parts->count; i++)
        if (part_path(parts->items[i].part))
            part_remove_when_released(parts->items[i].part, *(const bool *)argument);
    return true;
}

/* While the database is open its latest snapshot holds every part in use, so a file can go with its last reference. */
static void remove_files_when_released(const Snapshot *snapshot, bool remove)
{
    if (snapshot)
        tree_visit(snapshot->entries, (TreeKey){0}, set_removal, &remove);
}

static bool create_default_project(Context *cx, Database *database)
{
    Transaction *transaction = transaction_new(cx, database);
    bool created = transaction &&
                   transaction_put_project(cx, transaction, &(Project){database_new_id(database), DEFAULT_PROJECT}) &&
                   transaction_commit(cx, transaction);
    transaction_free(transaction);
    return created;
}

static const Snapshot *load(Context *cx, Database *database)
{
    if (database->options.bucket.url)
        return directory_create(cx, database->directory) && take_lock(cx, database) ? bucket_open(cx, database) : NULL;
    return prepare_directory(cx, database) ? recovery_load(cx, database) : NULL;
}

static bool tidy_directory(Context *cx, Database *database, const Snapshot *snapshot)
{
    /* The names of the catalog and of the log's files may not have been synced by the last process. */
    if (!directory_sync(cx, database->directory) || !directory_sync(cx, database->log_directory))
        return false;
    remove_files_when_released(snapshot, true);
    return recovery_remove_orphans(cx, database, snapshot);
}

static bool start(Context *cx, Database *database)
{
    const Snapshot *snapshot = failed(cx) ? NULL : load(cx, database);
    database->published_relocation = snapshot ? relocation_new(cx) : NULL;
    if (!snapshot || !database->published_relocation)
        return false;
    database->published = snapshot_retain(snapshot);
    database->commits.head = snapshot_retain(snapshot);
    database->commits.last_relocation = relocation_retain(database->published_relocation);
    if (database->bucket && !bucket_start(cx, database->bucket, snapshot))
        return false;
    if (database->options.is_read_only)
        return true;
    return (database->bucket || tidy_directory(cx, database, snapshot)) &&
           (snapshot->commit > 0 || create_default_project(cx, database)) &&
           (database->options.manual_upkeep || upkeep_start(cx, database));
}

static void database_free(Database *database)
{
    Commits *commits = &database->commits;
    if (database->bucket)
        bucket_close(database->bucket);
    remove_files_when_released(database->published, false);
    remove_files_when_released(commits->in_doubt, false);
    snapshot_release(database->published);
    snapshot_release(commits->in_doubt);
    snapshot_release(commits->undecided);
    snapshot_release(commits->head);
    relocation_release(commits->undecided_relocation);
    relocation_release(database->published_relocation);
    relocation_release(commits->last_relocation);
    buffer_free(&commits->queued);
    buffer_free(&commits->writing);
    commit_log_close(&commits->log);
    file_close(&database->lock_file);
    context_free(&database->cx);
    free(database);
}

Database *database_open(Context *cx, const char *directory, const DatabaseOptions *options)
{
    Context work;
    context_init(&work, NULL);
    Database *database = database_new(&work, directory, options);
    bool started = database && start(&work, database);
    context_end_child(cx, &work);
    if (database && !started)
        database_free(database);
    return started ? database : NULL;
}

void database_close(Database *database)
{
    upkeep_stop(database);
    Context cx;
    context_init(&cx, NULL);
    if (!database_checkpoint(&cx, database))
        database_report(database, &cx);
    context_free(&cx);
    database_free(database);
}
