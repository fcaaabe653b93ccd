/* state.h: the inside of a Bucket, for the files of this folder. Locks are taken in this order: uploads, head. */
#pragma once
#include "base/clock.h"
#include "catalog/bucket/bucket.h"
#include "catalog/bucket/objects.h"
#include "catalog/bucket/ticker.h"

enum {
    RENEWALS_PER_LEASE = 4,
    /* An object's number is its writer's term, above a count of this many bits. */
    TERM_SHIFT = 40
};

typedef struct Collector Collector;

struct Bucket {
    Database *database;
    BucketOptions options;
    PartCache *cache;
    uint64_t run;    /* random: this process */
    uint64_t holder; /* this data directory, on this machine since it started */
    _Atomic int64_t leased_until;
    Ticker keeper; /* renews the lease; on a follower it also follows */

    char etag[S3_ETAG_SIZE]; /* of the last head that it wrote or followed */

    /* The writer's. */
    pthread_rwlock_t uploads_lock; /* shared from the upload of a log or a snapshot until the head names it */
    pthread_mutex_t head_lock;     /* for `etag` and the next three */
    Buffer head;                   /* encoded */
    uint64_t serial;
    bool is_in_doubt; /* a PUT of the head may have taken effect, or may yet */
    atomic_bool is_fenced;
    _Atomic uint64_t last_number;
    Ticker collecting;
    Collector *collector;

    /* A follower's. */
    uint64_t identity;
    int64_t renewed_at;
    bool is_stuck; /* the last attempt to catch up failed */
};

/* Unlike the monotonic clock, this one runs on while the machine is suspended. */
static inline int64_t lease_clock(void)
{
    return clock_read(CLOCK_BOOTTIME);
}

static inline bool is_follower(const Bucket *bucket)
{
    return bucket->database->options.is_read_only;
}

/* replay.c. Empties the cache if it holds the copies of another database. */
MUST_USE bool bucket_claim_cache(Context *cx, Bucket *bucket, uint64_t identity);

/* The snapshot that the head describes, released with cx. It replays the log over `from`, or starts from the stored
 * snapshot if that is NULL or too old. */
MUST_USE const Snapshot *bucket_replay(Context *cx, Bucket *bucket, const Head *head, const Snapshot *from);

/* head_writer.c. Between these two, `head` is the stored one, and no earlier request can change that. */
MUST_USE bool head_lock(Context *cx, Bucket *bucket, Head *head);
void head_unlock(Bucket *bucket);
/* Both at once. */
MUST_USE bool head_read(Context *cx, Bucket *bucket, Head *head);
/* Replaces the head that has bucket->etag, or makes the first if that is empty. Success renews the lease. */
MUST_USE bool head_replace(Context *cx, Bucket *bucket, Head head);
/* Records why a fenced writer refuses. */
bool reject_fenced(Context *cx);

/* takeover.c */
MUST_USE const Snapshot *writer_open(Context *cx, Bucket *bucket);
MUST_USE bool writer_resign(Context *cx, Bucket *bucket);

/* follower.c */
MUST_USE const Snapshot *follower_open(Context *cx, Bucket *bucket);
MUST_USE bool follower_start(Context *cx, Bucket *bucket);
MUST_USE bool follower_resign(Context *cx, Bucket *bucket);

/* collector.c */
MUST_USE bool collector_start(Context *cx, Bucket *bucket);
void collector_stop(Bucket *bucket);
