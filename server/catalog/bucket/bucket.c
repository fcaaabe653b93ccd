/* What the writer and the followers have in common. */
#include <inttypes.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "catalog/bucket/state.h"
#include "catalog/recovery.h"
#include "storage/part_prefetch.h"

#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"
#define CACHE_OWNER_FILE "cache-owner"

static bool is_follower(const Bucket *bucket)
{
    return bucket->database->options.is_read_only;
}

/* Whoever had the same holder had the lock that this process has now, and so has ended. */
static bool identify(Context *cx, Bucket *bucket)
{
    File file;
    if (!file_open(cx, BOOT_ID_FILE, FILE_READ, &file))
        return false;
    char boot[64];
    struct stat lock;
    ssize_t length = read(file.descriptor, boot, sizeof boot);
    file_close(&file);
    if (length <= 0 || fstat(bucket->database->lock_file.descriptor, &lock) != 0 ||
        getrandom(&bucket->run, sizeof bucket->run, 0) != sizeof bucket->run)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot tell this server from others: %m");
    uint64_t place = hash_combine(hash_word(lock.st_dev), hash_word(lock.st_ino));
    bucket->holder = hash_combine(hash_bytes(boot, (size_t)length), place);
    return true;
}

static Bucket *bucket_new(Context *cx, Database *database)
{
    Context *lasting = &database->cx;
    const BucketOptions *options = &database->options.bucket;
    Bucket *bucket = arena_new(lasting, Bucket);
    const char *parts = folder_url(lasting, options, FOLDER_PARTS);
    PartCache *cache =
        failed(lasting) ? NULL
                        : part_cache_new(lasting, options->s3, parts, database->cache_directory, options->cache_size);
    if (!context_take_error(cx, lasting))
        return NULL;
    *bucket = (Bucket){database, *options, cache, .uploads_lock = PTHREAD_RWLOCK_INITIALIZER,
                       .head_lock = PTHREAD_MUTEX_INITIALIZER};
    return identify(cx, bucket) ? bucket : NULL;
}

const Snapshot *bucket_open(Context *cx, Database *database)
{
    Bucket *bucket = database->bucket = bucket_new(cx, database);
    if (!bucket)
        return NULL;
    const Snapshot *snapshot = is_follower(bucket) ? follower_open(cx, bucket) : writer_open(cx, bucket);
    return snapshot && part_cache_take_stock(cx, bucket->cache) ? snapshot : NULL;
}

bool bucket_start(Context *cx, Bucket *bucket, const Snapshot *snapshot)
{
    PartPointerList parts = {0};
    if (!(is_follower(bucket) ? follower_start(cx, bucket) : collector_start(cx, bucket)) ||
        !snapshot_parts(cx, snapshot, &parts))
        return false;
    parts_prefetch(parts.items, parts.count);
    return true;
}

void bucket_close(Bucket *bucket)
{
    collector_stop(bucket);
    ticker_stop(&bucket->keeper);
    Context cx;
    context_init(&cx, NULL);
    if (!(is_follower(bucket) ? follower_resign(&cx, bucket) : writer_resign(&cx, bucket)))
        database_report(bucket->database, &cx);
    context_free(&cx);
    buffer_free(&bucket->head);
}

bool bucket_check_lease(Context *cx, const Bucket *bucket)
{
    if (bucket->is_fenced)
        return reject_fenced(cx);
    return lease_clock() < bucket->leased_until ||
           reject(cx, SQLSTATE_UNAVAILABLE, "this server's lease on its object storage has lapsed: see its log");
}

void bucket_status(Bucket *bucket, DatabaseStatus *status)
{
    PartCacheUse use = part_cache_use(bucket->cache);
    status->lease_left = MAX(bucket->leased_until - lease_clock(), 0);
    status->cached_bytes = use.cached_bytes;
    status->fetched_bytes = use.fetched_bytes;
}

/* It comes before any part is known, so taking stock removes every copy. */
bool bucket_claim_cache(Context *cx, Bucket *bucket, uint64_t identity)
{
    const Database *database = bucket->database;
    const char *path = path_join(cx, database->directory, CACHE_OWNER_FILE);
    const char *owner = arena_printf(cx, "%016" PRIx64 "\n", identity);
    String recorded = {0};
    if (failed(cx) || (path_exists(path) && !file_map(cx, path, &recorded)))
        return false;
    return string_equal(recorded, string_of(owner)) ||
           (part_cache_take_stock(cx, bucket->cache) && directory_sync(cx, database->cache_directory) &&
            file_save(cx, path, string_of(owner)));
}

static bool replay_frames(Context *cx, Recovery *recovery, const char *source, String frames)
{
    for (Decoder in = {frames}; in.rest.length > 0;)
        if (!recovery_replay(cx, recovery, source, decode_bytes(&in)))
            return false;
    return true;
}

static bool replay_object(Context *cx, const Bucket *bucket, Recovery *recovery, Folder folder, uint64_t number)
{
    Context scratch;
    context_init_child(&scratch, cx);
    S3Request request = {S3_GET, numbered_url(&scratch, &bucket->options, folder, number)};
    S3Outcome outcome = object_get(&scratch, &bucket->options, &request);
    if (outcome == S3_DONE)
        replay_frames(&scratch, recovery, request.url, request.reply);
    else if (outcome != S3_FAILED)
        context_record_error(&scratch, (Span){0}, SQLSTATE_DATA_DAMAGED, "%s is missing", request.url);
    context_free(&scratch);
    return context_take_error(cx, &scratch);
}

/* A stored snapshot is one commit that makes every object from nothing. */
static bool replay_snapshot(Context *cx, const Bucket *bucket, Recovery *recovery, StoredRun snapshot)
{
    recovery->draft->commit = snapshot.last_commit - 1;
    bool is_replayed = replay_object(cx, bucket, recovery, FOLDER_SNAPSHOTS, snapshot.number);
    recovery->replayed_bytes = 0;
    return is_replayed;
}

static bool replay_log(Context *cx, const Bucket *bucket, Recovery *recovery, const Head *head)
{
    for (size_t i = 0; i < head->logs.count; i++) {
        StoredRun log = head->logs.items[i];
        if (log.last_commit > recovery->draft->commit && !replay_object(cx, bucket, recovery, FOLDER_LOG, log.number))
            return false;
    }
    const char *url = head_url(cx, &bucket->options);
    if (!url || !replay_frames(cx, recovery, url, head->tail))
        return false;
    return recovery->draft->commit == head->commit ||
           reject(cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: its log does not reach its commit", url);
}

const Snapshot *bucket_replay(Context *cx, Bucket *bucket, const Head *head, const Snapshot *from)
{
    if (from && from->commit < head->log_start)
        from = NULL;
    Recovery recovery = {{.cache = bucket->cache}, draft_new(cx, from)};
    if (!recovery.draft ||
        (!from && head->snapshot.number && !replay_snapshot(cx, bucket, &recovery, head->snapshot)) ||
        !replay_log(cx, bucket, &recovery, head))
        return NULL;
    if (!is_follower(bucket)) {
        bucket->database->last_id = recovery.last_id;
        bucket->database->checkpointed = head->snapshot.last_commit;
        bucket->database->commits.logged_bytes = recovery.replayed_bytes;
    }
    return recovery.draft;
}
