/* Opening and closing a bucket, as its writer or as a follower. */
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "catalog/bucket/state.h"
#include "catalog/recovery.h"
#include "storage/part_prefetch.h"

#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"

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
