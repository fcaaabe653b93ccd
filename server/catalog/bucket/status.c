/* What the rest of the floor asks of an open bucket. */
#include "catalog/bucket/state.h"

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
