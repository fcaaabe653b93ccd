/* The writer deletes an object when
 *   (1) its own term or an earlier one wrote it, so that a writer which has been replaced can do no harm,
 *   (2) as of some commit, neither the head nor anything in this process refers to it: then no later commit can,
 *   (3) every live lease has reached that commit, and
 *   (4) no live lease lists it.
 * A lease is live until it has been seen to stand still for twice its duration. */
#include <stdlib.h>

#include "catalog/bucket/state.h"

typedef struct Unused {
    Folder folder;
    uint64_t number;
} Unused;

typedef struct SeenLease {
    uint64_t number;
    char etag[S3_ETAG_SIZE];
    int64_t since;
} SeenLease;

struct Collector {
    Buffer unused;
    uint64_t unused_at; /* the commit of (2) */
    Buffer seen;
};

/* What the live leases need, together. */
typedef struct Pins {
    uint64_t commit;
    NumberList parts;
} Pins;

static int order_numbers(const void *a, const void *b)
{
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_numbers(NumberList numbers)
{
    if (numbers.count)
        qsort(numbers.items, numbers.count, sizeof *numbers.items, order_numbers);
}

static bool has_number(NumberList sorted, uint64_t number)
{
    return sorted.count && bsearch(&number, sorted.items, sorted.count, sizeof number, order_numbers);
}

static bool head_between_uploads(Context *cx, Bucket *bucket, Head *head)
{
    pthread_rwlock_wrlock(&bucket->uploads_lock);
    bool is_read = head_read(cx, bucket, head);
    pthread_rwlock_unlock(&bucket->uploads_lock);
    return is_read;
}

/* Objects are listed first, so one that is written meanwhile is not among them. No two have the same number. */
static bool find_unused(Context *cx, Bucket *bucket)
{
    NumberList stored[FOLDER_LEASES] = {0}, used = {0};
    for (Folder folder = 0; folder < FOLDER_LEASES; folder++)
        if (!folder_list(cx, &bucket->options, folder, &stored[folder]))
            return false;
    Head head;
    if (!part_cache_numbers(cx, bucket->cache, &used) || !head_between_uploads(cx, bucket, &head))
        return false;
    list_push(cx, &used, head.snapshot.number);
    for (size_t i = 0; i < head.logs.count; i++)
        list_push(cx, &used, head.logs.items[i].number);
    sort_numbers(used);
    bucket->collector->unused_at = head.commit;
    for (Folder folder = 0; folder < FOLDER_LEASES; folder++) {
        for (size_t i = 0; i < stored[folder].count && !failed(cx); i++) {
            Unused object = {folder, stored[folder].items[i]};
            if (object.number >> TERM_SHIFT <= head.term && !has_number(used, object.number)) /* (1), (2) */
                buffer_append(cx, &bucket->collector->unused, &object, sizeof object);
        }
    }
    return !failed(cx);
}

static SeenLease sighting(const Collector *collector, uint64_t number, const char *etag)
{
    const SeenLease *seen = (const SeenLease *)collector->seen.data;
    for (size_t i = 0; i < collector->seen.length / sizeof *seen; i++)
        if (seen[i].number == number && strcmp(seen[i].etag, etag) == 0)
            return seen[i];
    SeenLease first = {number, .since = lease_clock()};
    memcpy(first.etag, etag, sizeof first.etag);
    return first;
}

/* One that is damaged holds back everything, until it is renewed or lapses. */
static S3Outcome get_lease(Context *cx, const Bucket *bucket, S3Request *request, Lease *lease)
{
    S3Outcome outcome = object_get(cx, &bucket->options, request);
    if ((outcome == S3_DONE && lease_decode(cx, request->reply, lease)) || !failed_with(cx, SQLSTATE_DATA_DAMAGED))
        return failed(cx) ? S3_FAILED : outcome;
    context_clear_error(cx);
    *lease = (Lease){.duration = bucket->options.lease};
    return S3_DONE;
}

static bool read_lease(Context *cx, const Bucket *bucket, uint64_t number, Buffer *seen, Pins *pins)
{
    S3Request request = {S3_GET, numbered_url(cx, &bucket->options, FOLDER_LEASES, number)};
    Lease lease;
    int64_t asked_at = lease_clock();
    S3Outcome outcome = get_lease(cx, bucket, &request, &lease);
    if (outcome != S3_DONE)
        return outcome != S3_FAILED;
    SeenLease sight = sighting(bucket->collector, number, request.etag);
    if (asked_at - sight.since > 2 * (int64_t)lease.duration) {
        outcome = s3_send(cx, bucket->options.s3, &(S3Request){S3_DELETE, request.url, .if_match = sight.etag});
        if (outcome != S3_UNMET)
            return outcome != S3_FAILED;
    }
    pins->commit = MIN(pins->commit, lease.commit);
    for (size_t i = 0; i < lease.parts.count; i++)
        list_push(cx, &pins->parts, lease.parts.items[i]);
    return buffer_append(cx, seen, &sight, sizeof sight) && !failed(cx);
}

static bool read_leases(Context *cx, Bucket *bucket, Pins *pins)
{
    *pins = (Pins){UINT64_MAX};
    NumberList leases = {0};
    Buffer seen = {0};
    bool is_read = folder_list(cx, &bucket->options, FOLDER_LEASES, &leases);
    for (size_t i = 0; is_read && i < leases.count; i++)
        is_read = read_lease(cx, bucket, leases.items[i], &seen, pins);
    buffer_free(is_read ? &bucket->collector->seen : &seen);
    if (is_read)
        bucket->collector->seen = seen;
    sort_numbers(pins->parts);
    return is_read;
}

static bool delete_unused(Context *cx, Bucket *bucket, NumberList pinned)
{
    Buffer *unused = &bucket->collector->unused;
    const Unused *objects = (const Unused *)unused->data;
    for (size_t i = 0; i < unused->length / sizeof *objects; i++) {
        if (has_number(pinned, objects[i].number)) /* (4) */
            continue;
        S3Request request = {S3_DELETE, numbered_url(cx, &bucket->options, objects[i].folder, objects[i].number)};
        if (!request.url || s3_send(cx, bucket->options.s3, &request) == S3_FAILED)
            break;
    }
    buffer_free(unused);
    return !failed(cx);
}

/* What is found waits from round to round for (3): under steady writes, the leases are always a little behind. */
static bool collect(Context *cx, Bucket *bucket)
{
    Collector *collector = bucket->collector;
    if (bucket->is_fenced)
        return true;
    Pins pins;
    if ((collector->unused.length == 0 && !find_unused(cx, bucket)) || !read_leases(cx, bucket, &pins))
        return false;
    return pins.commit < collector->unused_at || delete_unused(cx, bucket, pins.parts);
}

bool collector_start(Context *cx, Bucket *bucket)
{
    bucket->collector = allocate_on_heap(cx, 1, sizeof(Collector));
    return bucket->collector &&
           ticker_start(cx, &bucket->collecting, bucket->database, collect, (int64_t)bucket->options.lease);
}

void collector_stop(Bucket *bucket)
{
    if (!bucket->collector)
        return;
    ticker_stop(&bucket->collecting);
    buffer_free(&bucket->collector->unused);
    buffer_free(&bucket->collector->seen);
    free(bucket->collector);
}
