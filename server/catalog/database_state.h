/* database_state.h: the inside of a Database, for the files of this floor.
 * Locks are taken in this order: compaction, small merges, checkpoint, commit, published. */
#pragma once
#include <pthread.h>

#include "catalog/database.h"
#include "catalog/draft.h"
#include "catalog/relocation.h"
#include "storage/commit_log.h"

#define LOG_DIRECTORY "log"
#define PARTS_DIRECTORY "parts"
#define CACHE_DIRECTORY "cache"

enum {
    /* A part up to this size stays on the heap, and is stored within the log and the checkpoint. */
    LARGEST_HEAP_PART = 128 << 10,
    CHECKPOINT_LOG_BYTES = 32 << 20
};

/* The right to be the only one that commits to a table. */
typedef struct Turn {
    ObjectId table; /* 0 while it is not held */
    struct Turn *next;
} Turn;

typedef struct Waiter Waiter;
typedef struct Bucket Bucket;

typedef struct Commits {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a group was written, or a turn ended */
    const Snapshot *head;   /* with the commits that are not durable yet */
    Relocation *last_relocation;
    Buffer queued, writing; /* frames */
    Waiter *waiters;        /* for what is queued */
    bool is_writing;        /* one thread has the log, and has let go of the lock */
    CommitLog log;
    const Snapshot *in_doubt; /* keeps the files that a failed commit, if it is still in the log, would need */
    /* A group that a bucket may or may not have taken. No commit is queued until that is known. */
    const Snapshot *undecided;
    Relocation *undecided_relocation;
    Turn *turns;
    _Atomic uint64_t logged_bytes; /* since the checkpoint */
} Commits;

typedef struct Upkeep {
    pthread_t thread;
    bool is_running;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool has_work;
    Control control; /* cancelled to stop the thread */
} Upkeep;

struct Database {
    Context cx; /* owns the paths */
    DatabaseOptions options;
    const char *directory, *parts_directory, *log_directory, *cache_directory;
    Bucket *bucket; /* NULL if the data is in the directory */
    File lock_file;
    _Atomic ObjectId last_id;          /* the writer's, also on a follower. Part files are numbered from it too */
    _Atomic uint64_t private_id_count; /* a follower's */

    pthread_mutex_t published_lock;
    const Snapshot *published;
    Relocation *published_relocation; /* the last that it includes */

    Commits commits;

    pthread_mutex_t checkpoint_lock;
    uint64_t checkpointed;
    pthread_mutex_t compaction_lock, small_merge_lock;
    Upkeep upkeep;
};

/* The latest snapshot and its place in the chain of relocations. The caller releases both. */
const Snapshot *database_acquire_for_writing(Database *database, Relocation **relocation);

/* Passes the error in cx, if there is one, to whoever asked to be told. */
void database_report(const Database *database, const Context *cx);
