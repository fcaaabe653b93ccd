/* Replacing the head, and finding out what became of a request whose reply was lost. */
#include "catalog/bucket/state.h"

bool reject_fenced(Context *cx)
{
    return reject(cx, SQLSTATE_UNAVAILABLE, "another server has taken over as the writer: this one must be restarted");
}

static bool remember(Context *cx, Bucket *bucket, String contents, const char *etag)
{
    if (!*etag)
        return reject(cx, SQLSTATE_IO_ERROR, "the service of %s gives no ETag", bucket->options.url);
    if (!buffer_reserve(cx, &bucket->head, contents.length))
        return false;
    bucket->head.length = 0;
    buffer_append(cx, &bucket->head, contents.data, contents.length);
    memcpy(bucket->etag, etag, sizeof bucket->etag);
    bucket->is_in_doubt = false;
    return true;
}

/* After a condition was not met. A head of its own is from an attempt whose reply was lost; and once the ETag has
 * changed, no attempt that is still on its way can succeed. */
static bool adopt_stored_head(Context *cx, Bucket *bucket, Head *stored)
{
    S3Request request = {S3_GET};
    S3Outcome outcome = head_get(cx, &bucket->options, &request, stored);
    if (outcome == S3_FAILED)
        return false;
    if (outcome != S3_DONE)
        return reject(cx, SQLSTATE_DATA_DAMAGED, "%s is missing", request.url);
    if (strcmp(request.etag, bucket->etag) == 0)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot write %s: the service refuses its own ETag", request.url);
    if (stored->run == bucket->run)
        return remember(cx, bucket, request.reply, request.etag);
    bucket->is_fenced = true;
    return reject_fenced(cx);
}

/* On success the stored head is known. `is_stored` says whether it is this one. */
static bool propose(Context *cx, Bucket *bucket, Head head, bool *is_stored)
{
    head.serial = ++bucket->serial;
    S3Request request = {S3_PUT, head_url(cx, &bucket->options)};
    if (*bucket->etag)
        request.if_match = bucket->etag;
    else
        request.if_none_match = "*";
    String contents = head_encode(cx, &head);
    request.body = object_seal(cx, request.url, contents);
    /* Running out of memory once it is sent would leave the commit in doubt. */
    if (failed(cx) || !buffer_reserve(cx, &bucket->head, contents.length))
        return false;
    int64_t sent_at = lease_clock();
    S3Outcome outcome = s3_send(cx, bucket->options.s3, &request);
    bucket->is_in_doubt |= request.may_have_acted || outcome == S3_DONE;
    Head stored = head;
    if (outcome == S3_FAILED ||
        !(outcome == S3_DONE ? remember(cx, bucket, contents, request.etag) : adopt_stored_head(cx, bucket, &stored)))
        return false;
    *is_stored = stored.serial == head.serial;
    if (*is_stored)
        bucket->leased_until = sent_at + (int64_t)head.lease;
    return true;
}

bool head_replace(Context *cx, Bucket *bucket, Head head)
{
    bool is_stored;
    return propose(cx, bucket, head, &is_stored) &&
           (is_stored || reject(cx, SQLSTATE_IO_ERROR, "the head of %s changed unexpectedly", bucket->options.url));
}

static bool last_known_head(Context *cx, const Bucket *bucket, Head *head)
{
    String copy = {arena_copy(cx, bucket->head.data, bucket->head.length, 1), bucket->head.length};
    return copy.data && head_decode(cx, copy, head);
}

/* Writing the last known head again races with whatever is in doubt. Only one of them can win. */
static bool settle(Context *cx, Bucket *bucket, Head *head)
{
    if (bucket->is_fenced)
        return reject_fenced(cx);
    bool is_stored;
    if (bucket->is_in_doubt && !(last_known_head(cx, bucket, head) && propose(cx, bucket, *head, &is_stored)))
        return false;
    return last_known_head(cx, bucket, head);
}

bool head_lock(Context *cx, Bucket *bucket, Head *head)
{
    pthread_mutex_lock(&bucket->head_lock);
    if (settle(cx, bucket, head))
        return true;
    head_unlock(bucket);
    return false;
}

void head_unlock(Bucket *bucket)
{
    pthread_mutex_unlock(&bucket->head_lock);
}

bool head_read(Context *cx, Bucket *bucket, Head *head)
{
    if (!head_lock(cx, bucket, head))
        return false;
    head_unlock(bucket);
    return true;
}
