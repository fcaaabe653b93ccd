#include "storage/part_cache.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/part_state.h"

enum {
    STAT_BLOCK_BYTES = 512,
    USE_RESOLUTION = 100 * MICROS_PER_MILLI /* spares threads that share a part from all writing to it */
};

typedef struct Known {
    uint64_t number;
    Part *part; /* a reference */
} Known;

/* A part's lock may be held when this one is taken, so under this one it is only tried. */
struct PartCache {
    S3 *s3;
    const char *url, *directory;
    uint64_t limit;
    pthread_mutex_t lock;
    Buffer known; /* in order of number */
    uint64_t cached_bytes;
    _Atomic uint64_t fetched_bytes;
};

typedef struct CopyPath {
    char text[PATH_MAX];
} CopyPath;

static Known *known_parts(const PartCache *cache)
{
    return (Known *)cache->known.data;
}

static size_t known_count(const PartCache *cache)
{
    return cache->known.length / sizeof(Known);
}

static CopyPath copy_path(const Part *part)
{
    CopyPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", part->cache->directory, path_name(part->name));
    return path;
}

static void release_parts(void *argument)
{
    PartCache *cache = argument;
    for (size_t i = 0; i < known_count(cache); i++)
        part_release(known_parts(cache)[i].part);
    buffer_free(&cache->known);
}

PartCache *part_cache_new(Context *cx, S3 *s3, const char *url, const char *directory, uint64_t limit)
{
    PartCache *cache = arena_new(cx, PartCache);
    if (!cache || !directory_create(cx, directory))
        return NULL;
    *cache = (PartCache){s3, url, directory, limit, PTHREAD_MUTEX_INITIALIZER};
    return context_defer(cx, release_parts, cache) ? cache : NULL;
}

/* The functions from here to make_room need the cache's lock. */

/* Where the number is, or would go. */
static size_t place_of(const PartCache *cache, uint64_t number)
{
    size_t low = 0, high = known_count(cache);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (known_parts(cache)[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Part *find(const PartCache *cache, uint64_t number)
{
    size_t place = place_of(cache, number);
    return place < known_count(cache) && known_parts(cache)[place].number == number ? known_parts(cache)[place].part
                                                                                    : NULL;
}

static Part *add(Context *cx, PartCache *cache, uint64_t number, size_t rows, size_t bytes)
{
    const char *url = path_numbered(cx, cache->url, number, PART_EXTENSION);
    Part *part = url && buffer_reserve(cx, &cache->known, sizeof(Known)) ? part_open(cx, url, rows, bytes) : NULL;
    if (!part)
        return NULL;
    part->cache = cache;
    size_t place = place_of(cache, number);
    Known *slot = known_parts(cache) + place;
    memmove(slot + 1, slot, (known_count(cache) - place) * sizeof(Known));
    *slot = (Known){number, part};
    cache->known.length += sizeof(Known);
    return part;
}

static void set_cached_bytes(Part *part, uint64_t bytes)
{
    part->cache->cached_bytes += bytes - part->cached_bytes;
    part->cached_bytes = bytes;
}

static void measure(Part *part)
{
    struct stat status;
    set_cached_bytes(part,
                     stat(copy_path(part).text, &status) == 0 ? (uint64_t)status.st_blocks * STAT_BLOCK_BYTES : 0);
}

/* A mapped copy keeps its addresses and its directory. If this fails, the copy only stays as it was. */
static void drop_chunks(Part *part, uint64_t first_chunk)
{
    CopyPath path = copy_path(part);
    int descriptor = part->bytes ? open(path.text, O_WRONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)first_chunk, (off_t)part->size);
        close(descriptor);
    } else if (!part->bytes) {
        unlink(path.text);
    }
    measure(part);
}

static bool evict(Part *part)
{
    if (pthread_mutex_trylock(&part->lock) != 0)
        return false;
    uint64_t first_chunk;
    bool is_unloaded = part_unload(part, &first_chunk);
    if (is_unloaded) {
        drop_chunks(part, first_chunk);
        part->used_at = 0;
    }
    pthread_mutex_unlock(&part->lock);
    return is_unloaded;
}

/* A part with no time of use has nothing to give. */
static Part *least_recently_used(const PartCache *cache)
{
    Part *oldest = NULL;
    for (size_t i = 0; i < known_count(cache); i++) {
        Part *part = known_parts(cache)[i].part;
        if (part->used_at && !part->pins && (!oldest || part->used_at < oldest->used_at))
            oldest = part;
    }
    return oldest;
}

static void make_room(PartCache *cache, uint64_t bytes)
{
    while (cache->limit && cache->cached_bytes + bytes > cache->limit) {
        Part *oldest = least_recently_used(cache);
        if (!oldest || !evict(oldest))
            return;
    }
}

static void reserve(Part *part, uint64_t bytes)
{
    pthread_mutex_lock(&part->cache->lock);
    part->used_at = 0; /* so that it is not the one to make room */
    make_room(part->cache, bytes);
    set_cached_bytes(part, part->cached_bytes + bytes);
    pthread_mutex_unlock(&part->cache->lock);
}

static void settle_reservation(Part *part)
{
    pthread_mutex_lock(&part->cache->lock);
    measure(part);
    part->used_at = clock_monotonic_coarse();
    pthread_mutex_unlock(&part->cache->lock);
}

Part *part_cache_part(Context *cx, PartCache *cache, uint64_t number, size_t rows, size_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    Part *part = find(cache, number);
    if (!part)
        part = add(cx, cache, number, rows, bytes);
    if (part)
        part_retain(part);
    pthread_mutex_unlock(&cache->lock);
    return part;
}

static void unpin(void *argument)
{
    Part *part = argument;
    atomic_fetch_sub(&part->pins, 1);
    part_release(part);
}

bool part_cache_pin(Context *cx, Part *part)
{
    if (arena_deferred_last(&cx->arena, unpin, part))
        return true;
    atomic_fetch_add(&part_retain(part)->pins, 1);
    int64_t now = clock_monotonic_coarse();
    if (now - part->used_at > USE_RESOLUTION)
        part->used_at = now;
    return context_defer(cx, unpin, part);
}

bool part_cache_has_copy(const Part *part)
{
    return path_exists(copy_path(part).text);
}

bool part_cache_open_copy(Context *cx, Part *part, File *file)
{
    *file = (File){.descriptor = -1};
    const char *path = arena_text(cx, string_of(copy_path(part).text));
    /* A mapping would not see a new file of the same name. */
    FileMode mode = part->bytes || part_cache_has_copy(part) ? FILE_UPDATE : FILE_CREATE;
    return path && file_open(cx, path, mode, file) && file_truncate(cx, file, part->size);
}

static bool download(Context *cx, const Part *part, S3Request *request)
{
    S3Outcome outcome = s3_send(cx, part->cache->s3, request);
    part->cache->fetched_bytes += request->received;
    if (outcome == S3_DONE && request->received == request->length)
        return true;
    return reject(cx, SQLSTATE_DATA_DAMAGED, "part %s is damaged: %s", part->name,
                  outcome == S3_MISSING ? "its object is missing" : "it is cut short");
}

bool part_cache_fetch(Context *cx, Part *part, uint64_t offset, uint64_t length)
{
    File file;
    reserve(part, length);
    bool is_fetched =
        part_cache_open_copy(cx, part, &file) &&
        download(cx, part, &(S3Request){S3_GET, part->name, .offset = offset, .length = length, .file = &file});
    file_close(&file);
    settle_reservation(part);
    return is_fetched;
}

static bool keep_copy(Context *cx, Part *part, String bytes)
{
    File file;
    reserve(part, bytes.length);
    bool is_kept = part_cache_open_copy(cx, part, &file) && file_write_at(cx, &file, 0, bytes);
    file_close(&file);
    settle_reservation(part);
    return is_kept;
}

/* The part is known before its object exists, so that the object never looks unused. */
Part *part_cache_store(Context *cx, PartCache *cache, uint64_t number, size_t rows, String bytes)
{
    Part *part = part_cache_part(cx, cache, number, rows, bytes.length);
    if (part && s3_require(cx, cache->s3, &(S3Request){S3_PUT, part->name, .body = bytes}) &&
        keep_copy(cx, part, bytes))
        return part;
    part_release(part);
    return NULL;
}

bool part_cache_take_stock(Context *cx, PartCache *cache)
{
    TextList names = {0};
    if (!directory_list(cx, cache->directory, &names))
        return false;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < names.count; i++) {
        Part *part = find(cache, path_number(names.items[i], PART_EXTENSION));
        const char *path = path_join(cx, cache->directory, names.items[i]);
        if (!path || (!part && !file_remove(cx, path)))
            break;
        if (part) {
            measure(part);
            part->used_at = 1;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return !failed(cx);
}

void part_cache_tidy(PartCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    size_t kept = 0;
    for (size_t i = 0; i < known_count(cache); i++) {
        Known known = known_parts(cache)[i];
        if (known.part->references > 1) {
            known_parts(cache)[kept++] = known;
            continue;
        }
        unlink(copy_path(known.part).text);
        set_cached_bytes(known.part, 0);
        part_release(known.part);
    }
    cache->known.length = kept * sizeof(Known);
    make_room(cache, 0);
    pthread_mutex_unlock(&cache->lock);
}

bool part_cache_numbers(Context *cx, PartCache *cache, NumberList *numbers)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < known_count(cache); i++)
        list_push(cx, numbers, known_parts(cache)[i].number);
    pthread_mutex_unlock(&cache->lock);
    return !failed(cx);
}

PartCacheUse part_cache_use(PartCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    PartCacheUse use = {cache->cached_bytes, cache->fetched_bytes};
    pthread_mutex_unlock(&cache->lock);
    return use;
}
