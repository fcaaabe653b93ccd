#include "catalog/upkeep.h"

#include "base/clock.h"
#include "catalog/bucket/bucket.h"
#include "catalog/checkpoint.h"
#include "catalog/commit.h"
#include "catalog/merge.h"

enum {
    LONGEST_PAUSE_SECONDS = 64,
    NO_TABLE = 0
};

static bool store_snapshot(Context *cx, Database *database, const Snapshot *snapshot)
{
    return database->bucket
               ? bucket_checkpoint(cx, database->bucket, snapshot)
               : checkpoint_update(cx, database->directory, snapshot, database->last_id, database->checkpointed);
}

static bool write_checkpoint(Context *cx, Database *database)
{
    const Snapshot *snapshot = commit_flush(cx, database) ? commit_rotate_log(cx, database) : NULL;
    if (!snapshot)
        return false;
    uint64_t logged_bytes = database->commits.logged_bytes;
    if (snapshot->commit > database->checkpointed && !store_snapshot(cx, database, snapshot))
        return false;
    database->checkpointed = snapshot->commit;
    database->commits.logged_bytes -= logged_bytes;
    return database->bucket || commit_log_trim(cx, database->log_directory, snapshot->commit);
}

bool database_checkpoint(Context *cx, Database *database)
{
    if (database->options.is_read_only)
        return true;
    pthread_mutex_lock(&database->checkpoint_lock);
    bool written = write_checkpoint(cx, database);
    pthread_mutex_unlock(&database->checkpoint_lock);
    return written;
}

static bool checkpoint_is_due(const Database *database)
{
    return database->commits.logged_bytes >= CHECKPOINT_LOG_BYTES;
}

/* Does one merge of the table, and says whether one was due and went well. */
static bool merge_once(Context *cx, Database *database, ObjectId table, MergeKind kind)
{
    const Snapshot *latest = database_acquire(database);
    const Entry *entry = snapshot_entry(latest, table);
    MergePlan plan;
    bool merged =
        entry && merge_choose(entry, kind, &plan) && merge_and_commit(cx, database, entry, &plan, kind == MERGE_SMALL);
    snapshot_release(latest);
    return merged;
}

bool database_compact(Context *cx, Database *database, ObjectId table)
{
    pthread_mutex_lock(&database->compaction_lock);
    pthread_mutex_lock(&database->small_merge_lock);
    if (database_check_writable(cx, database) && commit_flush(cx, database)) {
        /* Enough for the parts that it has now: under a stream of writes there would always be more. */
        const Snapshot *latest = database_acquire(database);
        const Table *found = snapshot_table(latest, table);
        size_t rounds = found ? 2 * found->parts.count : 0;
        snapshot_release(latest);
        while (rounds > 0 && merge_once(cx, database, table, MERGE_ALL))
            rounds--;
    }
    pthread_mutex_unlock(&database->small_merge_lock);
    pthread_mutex_unlock(&database->compaction_lock);
    return !failed(cx);
}

static void wake(Upkeep *upkeep)
{
    pthread_mutex_lock(&upkeep->lock);
    upkeep->has_work = true;
    pthread_cond_signal(&upkeep->woken);
    pthread_mutex_unlock(&upkeep->lock);
}

static bool merge_is_due(const Snapshot *snapshot, ObjectId table, MergeKind kind)
{
    const Entry *entry = snapshot_entry(snapshot, table);
    MergePlan plan;
    return entry && merge_choose(entry, kind, &plan);
}

static void merge_small_parts(Database *database, ObjectId table)
{
    if (pthread_mutex_trylock(&database->small_merge_lock) != 0)
        return;
    Context cx;
    context_init(&cx, NULL);
    merge_once(&cx, database, table, MERGE_SMALL);
    pthread_mutex_unlock(&database->small_merge_lock);
    database_report(database, &cx);
    context_free(&cx);
}

void upkeep_after_commit(Database *database, DefinitionList touched)
{
    bool has_work = checkpoint_is_due(database);
    const Snapshot *latest = database_acquire(database);
    for (size_t i = 0; i < touched.count; i++) {
        ObjectId id = touched.items[i]->object.id;
        if (merge_is_due(latest, id, MERGE_SMALL))
            merge_small_parts(database, id);
        has_work = has_work || merge_is_due(latest, id, MERGE_LARGE);
    }
    snapshot_release(latest);
    if (has_work)
        wake(&database->upkeep);
}

static void list_tables_due(Context *cx, Database *database, ObjectIdList *tables)
{
    const Snapshot *latest = database_acquire(database);
    ObjectList objects = {0};
    if (snapshot_objects(cx, latest, &objects))
        for (size_t i = 0; i < objects.count; i++)
            if (merge_choose(entry_of(objects.items[i]), MERGE_LARGE, &(MergePlan){0}))
                list_push(cx, tables, objects.items[i]->id);
    snapshot_release(latest);
}

/* Work that has failed is left alone for a while, and the rest goes on. */
typedef struct Pause {
    Buffer tables; /* their ids, and NO_TABLE for the checkpoint */
    int64_t seconds;
    int64_t until; /* 0 while nothing is paused */
} Pause;

static bool is_paused(const Pause *pause, ObjectId table)
{
    const ObjectId *tables = (const ObjectId *)pause->tables.data;
    for (size_t i = 0; i < pause->tables.length / sizeof *tables; i++)
        if (tables[i] == table)
            return true;
    return false;
}

/* Reports the failure, and clears it. */
static void pause_if_failed(Context *cx, const Database *database, Pause *pause, ObjectId table)
{
    if (!failed(cx))
        return;
    if (!atomic_load(&cx->control->cancelled))
        database_report(database, cx);
    if (!pause->until) {
        pause->seconds = MIN(MAX(2 * pause->seconds, 1), LONGEST_PAUSE_SECONDS);
        pause->until = clock_monotonic() + pause->seconds * MICROS_PER_SECOND;
    }
    buffer_append(cx, &pause->tables, &table, sizeof table);
    context_clear_error(cx);
}

/* One merge for each table that needs one, so that tables take turns. */
static void run_round(Context *cx, Database *database, Pause *pause)
{
    ObjectIdList tables = {0};
    list_tables_due(cx, database, &tables);
    if (failed(cx) ||
        (checkpoint_is_due(database) && !is_paused(pause, NO_TABLE) && !database_checkpoint(cx, database)))
        pause_if_failed(cx, database, pause, NO_TABLE);
    for (size_t i = 0; i < tables.count; i++) {
        if (is_paused(pause, tables.items[i]))
            continue;
        pthread_mutex_lock(&database->compaction_lock);
        if (merge_once(cx, database, tables.items[i], MERGE_LARGE))
            wake(&database->upkeep);
        pthread_mutex_unlock(&database->compaction_lock);
        pause_if_failed(cx, database, pause, tables.items[i]);
    }
}

/* Waits no longer than `until`, unless that is 0. False once it is to stop. */
static bool wait_for_work(Upkeep *upkeep, int64_t until)
{
    struct timespec deadline = clock_timespec(until);
    pthread_mutex_lock(&upkeep->lock);
    while (!upkeep->has_work) {
        if (!until)
            pthread_cond_wait(&upkeep->woken, &upkeep->lock);
        else if (pthread_cond_clockwait(&upkeep->woken, &upkeep->lock, CLOCK_MONOTONIC, &deadline) != 0)
            break;
    }
    upkeep->has_work = false;
    pthread_mutex_unlock(&upkeep->lock);
    return !atomic_load(&upkeep->control.cancelled);
}

static void *run_upkeep(void *argument)
{
    Database *database = argument;
    Pause pause = {0};
    while (wait_for_work(&database->upkeep, pause.until)) {
        if (clock_monotonic() >= pause.until) {
            pause.tables.length = 0;
            pause.until = 0;
        }
        Context cx;
        context_init(&cx, &database->upkeep.control);
        run_round(&cx, database, &pause);
        context_free(&cx);
        if (!pause.until)
            pause.seconds = 0;
    }
    buffer_free(&pause.tables);
    return NULL;
}

bool upkeep_start(Context *cx, Database *database)
{
    Upkeep *upkeep = &database->upkeep;
    upkeep->control.budget.parent = database->options.budget;
    upkeep->control.spill_directory = database->options.spill_directory;
    upkeep->has_work = true;
    upkeep->is_running = pthread_create(&upkeep->thread, NULL, run_upkeep, database) == 0;
    return upkeep->is_running || reject(cx, SQLSTATE_OVERLOADED, "cannot start the compaction thread");
}

void upkeep_stop(Database *database)
{
    Upkeep *upkeep = &database->upkeep;
    if (!upkeep->is_running)
        return;
    atomic_store(&upkeep->control.cancelled, true);
    wake(upkeep);
    pthread_join(upkeep->thread, NULL);
}
