/* From a head to the snapshot that it describes, for the writer and the followers alike. */
#include <inttypes.h>

#include "catalog/bucket/state.h"
#include "catalog/recovery.h"

#define CACHE_OWNER_FILE "cache-owner"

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
    return context_end_child(cx, &scratch);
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
        !replay_log(cx, bucket, &recovery, head) || (!from && !recovery_mark_unsound_models(cx, recovery.draft)))
        return NULL;
    bucket->database->last_id = recovery.last_id;
    if (!is_follower(bucket)) {
        bucket->database->checkpointed = head->snapshot.last_commit;
        bucket->database->commits.logged_bytes = recovery.replayed_bytes;
    }
    return recovery.draft;
}
