/* A follower reads the head again and again, and publishes the commits that it finds.
 *
 * It writes its lease before it reads the head, and the collector finds what is unused before it reads the leases.
 * So either the collector sees the lease, or the follower sees a head that needs nothing which is to be deleted. */
#include <inttypes.h>

#include "catalog/bucket/state.h"
#include "catalog/checkpoint.h"
#include "catalog/commit.h"

static const char *lease_url(Context *cx, const Bucket *bucket)
{
    return numbered_url(cx, &bucket->options, FOLDER_LEASES, bucket->holder);
}

static bool renew_if_due(Context *cx, Bucket *bucket, uint64_t commit)
{
    int64_t now = lease_clock();
    if (bucket->renewed_at && now - bucket->renewed_at < (int64_t)bucket->options.lease / RENEWALS_PER_LEASE)
        return true;
    Lease lease = {(uint64_t)now, bucket->options.lease, commit};
    if (!part_cache_numbers(cx, bucket->cache, &lease.parts))
        return false;
    S3Request request = {S3_PUT, lease_url(cx, bucket)};
    request.body = object_seal(cx, request.url, lease_encode(cx, &lease));
    if (failed(cx) || !s3_require(cx, bucket->options.s3, &request))
        return false;
    bucket->renewed_at = now;
    return true;
}

static const Snapshot *catch_up(Context *cx, Bucket *bucket, const Head *head, const Snapshot *latest)
{
    if (!latest) {
        bucket->identity = head->identity;
        return bucket_claim_cache(cx, bucket, head->identity) ? bucket_replay(cx, bucket, head, NULL) : NULL;
    }
    if (head->identity != bucket->identity || head->commit < latest->commit)
        return fail(cx, SQLSTATE_DATA_DAMAGED, "%s is no longer the database that this server has at commit %" PRIu64,
                    bucket->options.url, latest->commit);
    if (head->commit == latest->commit)
        return latest;
    bool skips_log = bucket->is_stuck && head->snapshot.last_commit > latest->commit;
    const Snapshot *snapshot = bucket_replay(cx, bucket, head, skips_log ? NULL : latest);
    bucket->is_stuck = !snapshot;
    return snapshot;
}

/* `latest` is NULL the first time. */
static const Snapshot *follow_from(Context *cx, Bucket *bucket, const Snapshot *latest)
{
    if (!renew_if_due(cx, bucket, latest ? latest->commit : 0))
        return NULL;
    S3Request request = {S3_GET, .if_none_match = latest ? bucket->etag : NULL};
    Head head;
    S3Outcome outcome = head_get(cx, &bucket->options, &request, &head);
    if (outcome == S3_UNMET)
        return latest;
    if (outcome != S3_DONE)
        return fail(cx, SQLSTATE_UNAVAILABLE, "%s holds no database: start its writer first", bucket->options.url);
    const Snapshot *snapshot = catch_up(cx, bucket, &head, latest);
    if (snapshot)
        memcpy(bucket->etag, request.etag, sizeof bucket->etag);
    return snapshot;
}

/* Only once it serves a head that was read after the renewal, so the lease bounds its lag too. */
static void extend_lease(Bucket *bucket)
{
    bucket->leased_until = bucket->renewed_at + (int64_t)bucket->options.lease;
}

static bool follow(Context *cx, Bucket *bucket)
{
    part_cache_tidy(bucket->cache);
    const Snapshot *latest = database_snapshot(cx, bucket->database);
    const Snapshot *next = latest ? follow_from(cx, bucket, latest) : NULL;
    if (!next)
        return false;
    if (next != latest)
        commit_follow(bucket->database, next);
    extend_lease(bucket);
    return true;
}

const Snapshot *follower_open(Context *cx, Bucket *bucket)
{
    const char *catalog = path_join(cx, bucket->database->directory, CHECKPOINT_FILE);
    if (!catalog || path_exists(catalog))
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "%s holds a database: give a query node an empty data directory",
                    bucket->database->directory);
    return follow_from(cx, bucket, NULL);
}

bool follower_start(Context *cx, Bucket *bucket)
{
    extend_lease(bucket);
    uint64_t pause = MIN(bucket->options.poll, bucket->options.lease / RENEWALS_PER_LEASE);
    return ticker_start(cx, &bucket->keeper, bucket->database, follow, (int64_t)pause);
}

bool follower_resign(Context *cx, Bucket *bucket)
{
    if (!bucket->renewed_at)
        return true;
    S3Request request = {S3_DELETE, lease_url(cx, bucket)};
    return request.url && s3_send(cx, bucket->options.s3, &request) != S3_FAILED;
}
