/* Becoming the writer, staying it, and giving it up. */
#include <unistd.h>

#include "base/log.h"
#include "catalog/bucket/state.h"
#include "catalog/checkpoint.h"
#include "catalog/commit.h"
#include "catalog/recovery.h"
#include "shared/calendar.h"

enum {
    /* A lease is waited out for one share of it more, since two clocks never run quite alike. */
    LEASE_SHARES = 10,
    LONGEST_LOOK = MICROS_PER_SECOND / 2
};

/* A database in the data directory, which is to move to the bucket. */
typedef struct Local {
    const char *catalog;
    const Snapshot *snapshot; /* NULL if there is none */
    PartPointerList parts;
    uint64_t last_term; /* of its parts, if it is a backup of a bucket */
} Local;

static bool load_local(Context *cx, Database *database, Local *local)
{
    *local = (Local){path_join(cx, database->directory, CHECKPOINT_FILE)};
    if (!local->catalog || !path_exists(local->catalog))
        return !failed(cx);
    local->snapshot = directory_create(cx, database->log_directory) ? recovery_load(cx, database) : NULL;
    if (!local->snapshot || !snapshot_parts(cx, local->snapshot, &local->parts))
        return false;
    const char *last_path = local->parts.count ? part_path(local->parts.items[local->parts.count - 1]) : NULL;
    local->last_term = last_path ? path_number(last_path, PART_EXTENSION) >> TERM_SHIFT : 0;
    return true;
}

static bool upload_part(Context *cx, Bucket *bucket, Part *part)
{
    Context scratch;
    context_init_child(&scratch, cx);
    uint64_t number = path_number(part_path(part), PART_EXTENSION);
    String bytes;
    if (part_verify(&scratch, part) && part_bytes(&scratch, part, &bytes))
        part_release(part_cache_store(&scratch, bucket->cache, number, part_row_count(part), bytes));
    return context_end_child(cx, &scratch);
}

/* The catalog is renamed so that no server starts from what is now an old copy. */
static bool move_in(Context *cx, Bucket *bucket, const Local *local)
{
    log_message(NULL, LEVEL_INFO, "moving the data in %s to %s", bucket->database->directory, bucket->options.url);
    for (size_t i = 0; i < local->parts.count; i++)
        if (part_path(local->parts.items[i]) && !upload_part(cx, bucket, local->parts.items[i]))
            return false;
    const char *moved = arena_printf(cx, "%s.moved", local->catalog);
    return moved && (local->snapshot->commit == 0 || bucket_checkpoint(cx, bucket, local->snapshot)) &&
           file_rename(cx, local->catalog, moved);
}

/* Reads the head unless it still has bucket->etag. With none in the bucket, it is a new database's. */
static S3Outcome look(Context *cx, Bucket *bucket, Head *head)
{
    S3Request request = {S3_GET, .if_none_match = *bucket->etag ? bucket->etag : NULL};
    S3Outcome outcome = head_get(cx, &bucket->options, &request, head);
    if (outcome == S3_MISSING)
        *head = (Head){.identity = bucket->run, .tail = STRING("")};
    if (outcome != S3_UNMET)
        memcpy(bucket->etag, request.etag, sizeof bucket->etag);
    return outcome;
}

static bool is_held_by_another(const Bucket *bucket, const Head *head)
{
    return head->lease && head->holder != bucket->holder;
}

/* No clocks are compared: a writer is gone when its head has stood still, before our eyes, for a whole lease. */
static bool wait_out_lease(Context *cx, Bucket *bucket, Head *head)
{
    int64_t share = (int64_t)head->lease / LEASE_SHARES, until = lease_clock() + share * (LEASE_SHARES + 1);
    log_message(NULL, LEVEL_INFO, "%s has a writer: waiting up to %.1f s to see whether it is alive",
                bucket->options.url, (double)(until - lease_clock()) / MICROS_PER_SECOND);
    S3Outcome outcome = S3_UNMET;
    while (outcome == S3_UNMET && lease_clock() < until) {
        usleep((useconds_t)MIN(share, LONGEST_LOOK));
        outcome = look(cx, bucket, head);
    }
    if (outcome == S3_DONE && is_held_by_another(bucket, head))
        return reject(cx, SQLSTATE_UNAVAILABLE, "%s has a live writer; only servers with --mode query may join it",
                      bucket->options.url);
    return outcome != S3_FAILED;
}

static bool check_room_for(Context *cx, const Bucket *bucket, const Local *local, const Head *head)
{
    return !local->snapshot || head->commit == 0 ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "both %s and %s hold a database: give the server an empty data directory",
                  bucket->database->directory, bucket->options.url);
}

static bool try_to_claim(Context *cx, Bucket *bucket, const Local *local, Head *head)
{
    bucket->etag[0] = '\0';
    if (look(cx, bucket, head) == S3_FAILED || !check_room_for(cx, bucket, local, head) ||
        (is_held_by_another(bucket, head) && !wait_out_lease(cx, bucket, head)) ||
        !check_room_for(cx, bucket, local, head))
        return false;
    head->term = MAX(head->term, local->last_term) + 1;
    head->run = bucket->run;
    head->holder = bucket->holder;
    head->lease = bucket->options.lease;
    bucket->last_number = head->term << TERM_SHIFT;
    return head_replace(cx, bucket, *head);
}

/* The head that beats ours may be a rival's, or the last request of a writer that has died. */
static bool claim(Context *cx, Bucket *bucket, const Local *local, Head *head)
{
    while (!try_to_claim(cx, bucket, local, head)) {
        if (!bucket->is_fenced)
            return false;
        bucket->is_fenced = bucket->is_in_doubt = false;
        context_clear_error(cx);
    }
    return true;
}

/* A service that ignores the condition stores the same bytes again, which does no harm. */
static bool check_condition_is_kept(Context *cx, const Bucket *bucket, S3Request request)
{
    request.method = S3_PUT;
    request.url = head_url(cx, &bucket->options);
    request.body = object_seal(cx, request.url, (String){bucket->head.data, bucket->head.length});
    return (!failed(cx) && s3_send(cx, bucket->options.s3, &request) == S3_UNMET) ||
           reject(cx, SQLSTATE_NOT_SUPPORTED,
                  "the service of %s ignores conditions on PUT, so it cannot fence a writer", bucket->options.url);
}

static bool write_lease(Context *cx, Bucket *bucket, uint64_t lease)
{
    Head head;
    if (!head_lock(cx, bucket, &head))
        return false;
    head.lease = lease;
    bool is_written = head_replace(cx, bucket, head);
    head_unlock(bucket);
    return is_written;
}

/* A commit in doubt is decided first, so that the lease never covers a snapshot older than the followers'. */
static bool keep_lease(Context *cx, Bucket *bucket)
{
    part_cache_tidy(bucket->cache);
    return commit_decide(cx, bucket->database) && write_lease(cx, bucket, bucket->options.lease);
}

const Snapshot *writer_open(Context *cx, Bucket *bucket)
{
    Local local;
    Head head;
    int64_t pause = (int64_t)bucket->options.lease / RENEWALS_PER_LEASE;
    bool is_writer = load_local(cx, bucket->database, &local) && claim(cx, bucket, &local, &head) &&
                     check_condition_is_kept(cx, bucket, (S3Request){.if_none_match = "*"}) &&
                     check_condition_is_kept(cx, bucket, (S3Request){.if_match = "\"0\""}) &&
                     bucket_claim_cache(cx, bucket, head.identity) &&
                     ticker_start(cx, &bucket->keeper, bucket->database, keep_lease, pause);
    if (!is_writer || (local.snapshot && !move_in(cx, bucket, &local)) || !head_read(cx, bucket, &head))
        return NULL;
    return bucket_replay(cx, bucket, &head, NULL);
}

bool writer_resign(Context *cx, Bucket *bucket)
{
    return bucket->head.length == 0 || bucket->is_fenced || write_lease(cx, bucket, 0);
}
