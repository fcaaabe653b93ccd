/* What the writer stores: parts, commits and snapshots. */
#include "catalog/bucket/state.h"
#include "catalog/record.h"

enum {
    /* Small commits ride in the head, and so take one request. Past this they move to a log object. */
    LONGEST_TAIL = 32 << 10
};

static uint64_t new_number(Bucket *bucket)
{
    return atomic_fetch_add(&bucket->last_number, 1) + 1;
}

Part *bucket_store_part(Context *cx, Bucket *bucket, Part *part)
{
    String bytes;
    if (!part_bytes(cx, part, &bytes))
        return NULL;
    return part_cache_store(cx, bucket->cache, new_number(bucket), part_row_count(part), bytes);
}

static bool upload(Context *cx, Bucket *bucket, Folder folder, String frames, StoredRun *stored)
{
    stored->number = new_number(bucket);
    S3Request request = {S3_PUT, numbered_url(cx, &bucket->options, folder, stored->number)};
    request.body = object_seal(cx, request.url, frames);
    return !failed(cx) && s3_require(cx, bucket->options.s3, &request);
}

/* The tail of a head, with one frame more. */
static String add_frame(Context *cx, String tail, String frame)
{
    Buffer frames = {0};
    buffer_append(cx, &frames, tail.data, tail.length);
    encode_bytes(&(Encoder){cx, &frames}, frame);
    return buffer_finish(cx, &frames);
}

/* The head is let go during an upload, so that the lease can be renewed. Nothing else changes the tail meanwhile. */
static bool append(Context *cx, Bucket *bucket, uint64_t last_commit, String frame, bool *is_in_doubt)
{
    Head head;
    if (!head_lock(cx, bucket, &head))
        return false;
    head.tail = add_frame(cx, head.tail, frame);
    if (!failed(cx) && head.tail.length > LONGEST_TAIL) {
        head_unlock(bucket);
        StoredRun log = {.last_commit = last_commit};
        if (!upload(cx, bucket, FOLDER_LOG, head.tail, &log) || !head_lock(cx, bucket, &head))
            return false;
        head.tail = STRING("");
        list_push(cx, &head.logs, log);
    }
    head.commit = last_commit;
    bool is_committed = !failed(cx) && head_replace(cx, bucket, head);
    *is_in_doubt = bucket->is_in_doubt;
    head_unlock(bucket);
    return is_committed;
}

bool bucket_append(Context *cx, Bucket *bucket, uint64_t last_commit, String frame, bool *is_in_doubt)
{
    *is_in_doubt = false;
    pthread_rwlock_rdlock(&bucket->uploads_lock);
    bool is_committed = append(cx, bucket, last_commit, frame, is_in_doubt);
    pthread_rwlock_unlock(&bucket->uploads_lock);
    return is_committed;
}

bool bucket_settle(Context *cx, Bucket *bucket, uint64_t *commit)
{
    Head head;
    if (!head_read(cx, bucket, &head))
        return false;
    *commit = head.commit;
    return true;
}

static String encode_snapshot(Context *cx, const Snapshot *snapshot, ObjectId last_id)
{
    ObjectList objects = {0};
    if (!snapshot_objects(cx, snapshot, &objects))
        return (String){0};
    Buffer frame = {0};
    Encoder out = {cx, &frame};
    encode_number(&out, snapshot->commit);
    encode_number(&out, last_id);
    encode_number(&out, objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        encode_number(&out, objects.items[i]->id);
        record_encode(&out, NULL, entry_of(objects.items[i]));
    }
    String frames = add_frame(cx, STRING(""), (String){frame.data, frame.length});
    buffer_free(&frame);
    return frames;
}

/* The log since the snapshot before stays, so that a follower which is a little behind need not start again. */
static void name_snapshot(Head *head, StoredRun snapshot)
{
    while (head->logs.count > 0 && head->logs.items[0].last_commit <= head->snapshot.last_commit) {
        head->log_start = head->logs.items[0].last_commit;
        head->logs.items++;
        head->logs.count--;
    }
    if (snapshot.last_commit > head->commit) /* a database that is moved in comes with no log */
        head->commit = head->log_start = snapshot.last_commit;
    head->snapshot = snapshot;
}

bool bucket_checkpoint(Context *cx, Bucket *bucket, const Snapshot *snapshot)
{
    String frames = encode_snapshot(cx, snapshot, bucket->database->last_id);
    StoredRun stored = {.last_commit = snapshot->commit};
    Head head;
    pthread_rwlock_rdlock(&bucket->uploads_lock);
    bool is_stored =
        !failed(cx) && upload(cx, bucket, FOLDER_SNAPSHOTS, frames, &stored) && head_lock(cx, bucket, &head);
    if (is_stored) {
        name_snapshot(&head, stored);
        is_stored = head_replace(cx, bucket, head);
        head_unlock(bucket);
    }
    pthread_rwlock_unlock(&bucket->uploads_lock);
    return is_stored;
}
