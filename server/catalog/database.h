/* database.h: one data directory: its lock, its log, its latest snapshot and the thread that keeps it tidy.
 * Thread-safe. Changes go through transaction.h. It owns these names in the directory, and leaves others alone:
 * lock, catalog.db, log/ and parts/; or, if the data is in a bucket, lock, cache/ and cache-owner. */
#pragma once
#include "catalog/snapshot.h"
#include "io/s3.h"

typedef struct Database Database;

/* Times are in microseconds. */
typedef struct BucketOptions {
    const char *url; /* checked; NULL keeps the data in the directory */
    S3 *s3;
    uint64_t cache_size;
    uint64_t lease, poll;
} BucketOptions;

typedef struct DatabaseOptions {
    bool is_read_only;  /* tidies nothing, and refuses commits with 25006. In a bucket, it follows the writer */
    bool manual_upkeep; /* starts no thread: nothing is compacted or checkpointed until asked */
    Budget *budget;     /* that background work is charged to; may be NULL */
    const char *spill_directory; /* takes what a merge has no memory for; may be NULL */
    /* Told of each failure in the background; may be NULL. */
    void (*report)(void *argument, const Error *error);
    void *report_argument;
    BucketOptions bucket;
} DatabaseOptions;

/* Creates the directory, with project `default`, or recovers what it holds. Fails if another process has it open.
 * `options` may be NULL. */
MUST_USE Database *database_open(Context *cx, const char *directory, const DatabaseOptions *options);

/* Checkpoints and frees. Every transaction and snapshot must have been let go. */
void database_close(Database *database);

const char *database_directory(const Database *database);

/* Fails with 57P03 while its latest commit may be out of date: its lease on a bucket has lapsed, or is lost. */
MUST_USE bool database_check_lease(Context *cx, const Database *database);
/* Fails with 25006. */
MUST_USE bool database_check_writable(Context *cx, const Database *database);

/* All but the commit are 0 without a bucket. */
typedef struct DatabaseStatus {
    uint64_t commit;
    int64_t lease_left;
    uint64_t cached_bytes, fetched_bytes;
} DatabaseStatus;

DatabaseStatus database_status(Database *database);

/* The latest durable commit, for the caller to release. Takes a lock for a few nanoseconds. */
const Snapshot *database_acquire(Database *database);
/* The same, released with cx. */
MUST_USE const Snapshot *database_snapshot(Context *cx, Database *database);

ObjectId database_new_id(Database *database);

/* Turns a heap part into one that can be committed: a large one is synced to a file, or uploaded. Takes over the
 * reference, even if it fails, and gives one. A file that no commit comes to own goes with its last reference. */
MUST_USE Part *database_store_part(Context *cx, Database *database, Part *part);

/* Brings SQLite, or the snapshot in the bucket, up to date and drops the log before that point. */
MUST_USE bool database_checkpoint(Context *cx, Database *database);

/* Rewrites the table into as few parts as it can, without its deleted rows. */
MUST_USE bool database_compact(Context *cx, Database *database, ObjectId table);

/* Copies one of its snapshots to a directory, new or empty, that a server can start from. Writes go on meanwhile. */
MUST_USE bool database_backup(Context *cx, Database *database, const Snapshot *snapshot, const char *directory);

/* Reads every file of a directory that no server has open, and adds a line that names each damaged one. Fails only
 * if it could not look. */
MUST_USE bool database_check(Context *cx, const char *directory, TextList *problems);
