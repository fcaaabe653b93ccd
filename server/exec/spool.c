/* A chunk is up to VECTOR_CAPACITY rows, the same in memory and on disk. Every piece is padded to 8 bytes:
 *
 *   a byte for each column, set if it has nulls
 *   for each column: its nulls, if any; then its values, or for strings their 32-bit lengths and their bytes
 *   the extra bytes */
#include "exec/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file.h"

/* One nameless file for the whole statement, so that nothing is left behind, however the process ends. */
struct SpillFile {
    pthread_mutex_t lock;
    File file;
    uint64_t size;
};

typedef struct Chunk {
    char *memory; /* NULL once it is on disk */
    uint64_t offset;
    size_t bytes, rows;
} Chunk;
typedef LIST(Chunk) ChunkList;

struct Spool {
    Context *cx;
    Operator *owner;
    SpoolShape shape;
    ChunkList *partitions;
    size_t rows;
    Arena memory;
    Buffer staging;
    bool is_on_disk;
};

/* More partitions are written in smaller pieces, which a tight budget would make too small for a disk. */
size_t partition_count_for(const Runtime *runtime, double expected_rows)
{
    enum {
        MANY_ROWS = 4000000,
        ROOMY_LANE_BYTES = 16 << 20
    };
    return expected_rows > MANY_ROWS && !runtime_should_spill(runtime, ROOMY_LANE_BYTES) ? MOST_PARTITIONS
                                                                                         : PARTITION_COUNT;
}

static void close_spill_file(void *spill_file)
{
    file_close(&((SpillFile *)spill_file)->file);
}

bool spill_file_prepare(Runtime *runtime)
{
    if (runtime->spill_file)
        return true;
    Context *cx = &runtime->context;
    SpillFile *spill = arena_new(cx, SpillFile);
    if (!spill)
        return false;
    *spill = (SpillFile){PTHREAD_MUTEX_INITIALIZER, {-1, "the spill file"}};
    runtime->spill_file = spill;
    return context_defer(cx, close_spill_file, spill);
}

static bool create_spill_file(Context *cx, SpillFile *spill)
{
    char *path = arena_printf(cx, "%s/spill-XXXXXX", cx->control->spill_directory);
    if (!path)
        return false;
    spill->file.descriptor = mkostemp(path, O_CLOEXEC);
    if (spill->file.descriptor < 0)
        return reject(cx, errno == ENOSPC ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "cannot create a spill file: %m");
    return file_remove(cx, path);
}

static bool write_chunk(Spool *spool, const char *bytes, Chunk *chunk)
{
    SpillFile *spill = spool->owner->runtime->spill_file;
    pthread_mutex_lock(&spill->lock);
    bool is_open = spill->file.descriptor >= 0 || create_spill_file(spool->cx, spill);
    chunk->offset = spill->size;
    spill->size += chunk->bytes;
    spool->owner->profile.spilled_bytes += chunk->bytes;
    pthread_mutex_unlock(&spill->lock);
    chunk->memory = NULL;
    return is_open && file_write_at(spool->cx, &spill->file, chunk->offset, (String){bytes, chunk->bytes});
}

static char *read_chunk(Context *cx, Arena *arena, const Spool *spool, const Chunk *chunk)
{
    char *bytes = scratch_array(cx, arena, char, chunk->bytes);
    int descriptor = spool->owner->runtime->spill_file->file.descriptor;
    for (size_t done = 0; bytes && done < chunk->bytes;) {
        ssize_t length = pread(descriptor, bytes + done, chunk->bytes - done, (off_t)(chunk->offset + done));
        if (length <= 0)
            return fail(cx, SQLSTATE_IO_ERROR, "cannot read the spill file: %m");
        done += (size_t)length;
    }
    return bytes;
}

static void release(void *spool)
{
    spool_release(spool);
}

Spool *spool_new(Context *cx, Operator *owner, SpoolShape shape)
{
    Spool *spool = arena_new(cx, Spool);
    ChunkList *partitions = arena_array(cx, ChunkList, shape.partition_count);
    if (!spool || !partitions)
        return NULL;
    *spool = (Spool){cx, owner, shape, partitions, .memory.budget = cx->arena.budget, .staging = buffer_for(cx)};
    return context_defer(cx, release, spool) ? spool : NULL;
}

static void *stage(Spool *spool, size_t bytes)
{
    char *room = buffer_extend(spool->cx, &spool->staging, round_to_word(bytes));
    if (room)
        memset(room + bytes, 0, round_to_word(bytes) - bytes);
    return room;
}

static bool stage_strings(Spool *spool, const Vector *flat, size_t count)
{
    size_t length_bytes = round_to_word(count * sizeof(uint32_t));
    char *room = stage(spool, length_bytes + vector_string_bytes(flat, count));
    if (!room)
        return false;
    vector_move_strings(flat, count, room + length_bytes);
    for (size_t row = 0; row < count; row++)
        ((uint32_t *)room)[row] = (uint32_t)flat->strings[row].length;
    return true;
}

static bool stage_column(Spool *spool, size_t index, const Vector *column, const uint32_t *rows, size_t count)
{
    bool has_nulls = vector_may_have_nulls(column), is_text = column->physical == PHYSICAL_STRING;
    size_t null_bytes = has_nulls ? round_to_word(count) : 0;
    char *room = stage(spool, null_bytes + (is_text ? 0 : count * physical_width(column->physical)));
    if (!room)
        return false;
    spool->staging.data[index] = (char)has_nulls;
    String strings[VECTOR_CAPACITY];
    uint8_t nulls[VECTOR_CAPACITY];
    Vector flat = {
        column->physical, VECTOR_FLAT, {is_text ? (void *)strings : room + null_bytes}, has_nulls ? nulls : NULL};
    vector_copy(column, rows, count, &flat);
    memcpy(room, nulls, has_nulls ? count : 0);
    return !is_text || stage_strings(spool, &flat, count);
}

static ALWAYS_INLINE void gather_of_width(const char *extra, size_t width, const uint32_t *rows, size_t count,
                                          char *out)
{
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, extra + rows[i] * width, width);
}

/* With the usual widths known when compiling, a row is a move or two and not a call. */
static void gather_extra(const char *extra, size_t width, const uint32_t *rows, size_t count, char *out)
{
    if (width == 8)
        gather_of_width(extra, 8, rows, count, out);
    else if (width == 16)
        gather_of_width(extra, 16, rows, count, out);
    else if (width == 24)
        gather_of_width(extra, 24, rows, count, out);
    else if (width == 32)
        gather_of_width(extra, 32, rows, count, out);
    else
        gather_of_width(extra, width, rows, count, out);
}

static bool append_chunk(Spool *spool, size_t partition, const Vector *columns, const char *extra, const uint32_t *rows,
                         size_t first, size_t count)
{
    spool->staging.length = 0;
    if (!stage(spool, spool->shape.column_count))
        return false;
    for (size_t i = 0; i < spool->shape.column_count; i++) {
        Vector column = rows ? columns[i] : vector_slice(columns[i], first);
        if (!stage_column(spool, i, &column, rows ? rows + first : NULL, count))
            return false;
    }
    size_t width = spool->shape.extra_width;
    char *room = stage(spool, count * width);
    if (!room)
        return false;
    if (width > 0 && rows)
        gather_extra(extra, width, rows + first, count, room);
    else if (width > 0)
        memcpy(room, extra + first * width, count * width);

    Chunk chunk = {.bytes = spool->staging.length, .rows = count};
    if (spool->is_on_disk) {
        if (!write_chunk(spool, spool->staging.data, &chunk))
            return false;
    } else {
        chunk.memory = scratch_array(spool->cx, &spool->memory, char, chunk.bytes);
        if (!chunk.memory)
            return false;
        memcpy(chunk.memory, spool->staging.data, chunk.bytes);
    }
    spool->rows += count;
    return list_push(spool->cx, &spool->partitions[partition], chunk);
}

bool spool_append(Spool *spool, size_t partition, const Vector *columns, const char *extra, const uint32_t *rows,
                  size_t count)
{
    for (size_t first = 0; first < count; first += VECTOR_CAPACITY) {
        if (!context_check(spool->cx) ||
            !append_chunk(spool, partition, columns, extra, rows, first, MIN(count - first, (size_t)VECTOR_CAPACITY)))
            return false;
        if (runtime_should_spill(spool->owner->runtime, spool->memory.size) && !spool_evict(spool))
            return false;
    }
    return true;
}

bool spool_scatter(Spool *spool, const Vector *columns, const char *extra, const uint64_t *hashes, size_t count)
{
    Buffer memory = buffer_for(spool->cx);
    uint32_t *rows = buffer_extend(spool->cx, &memory, count * sizeof *rows);
    if (!rows)
        return false;
    size_t sizes[MOST_PARTITIONS] = {0}, ends[MOST_PARTITIONS], partition_count = spool->shape.partition_count;
    int shift = 64 - __builtin_ctzll(partition_count);
    for (size_t row = 0; row < count; row++)
        sizes[hashes[row] >> shift]++;
    for (size_t partition = 0, start = 0; partition < partition_count; start += sizes[partition++])
        ends[partition] = start;
    for (size_t row = 0; row < count; row++)
        rows[ends[hashes[row] >> shift]++] = (uint32_t)row;
    bool appended = true;
    for (size_t partition = 0; partition < partition_count && appended; partition++) {
        size_t size = sizes[partition];
        appended = spool_append(spool, partition, columns, extra, rows + ends[partition] - size, size);
    }
    buffer_free(&memory);
    return appended;
}

bool spool_evict(Spool *spool)
{
    for (size_t partition = 0; partition < spool->shape.partition_count; partition++) {
        const ChunkList *chunks = &spool->partitions[partition];
        for (size_t i = 0; i < chunks->count; i++) {
            Chunk *chunk = &chunks->items[i];
            if (chunk->memory && !(context_check(spool->cx) && write_chunk(spool, chunk->memory, chunk)))
                return false;
        }
    }
    arena_free(&spool->memory);
    spool->is_on_disk = true;
    return true;
}

size_t spool_rows(const Spool *spool)
{
    return spool ? spool->rows : 0;
}

size_t spool_chunk_count(const Spool *spool, size_t partition)
{
    return spool ? spool->partitions[partition].count : 0;
}

void spool_release(Spool *spool)
{
    if (!spool)
        return;
    arena_free(&spool->memory);
    buffer_free(&spool->staging);
}

/* Returns where the next piece starts. */
static char *read_strings(Context *cx, Arena *arena, char *piece, size_t count, Vector *column)
{
    column->strings = scratch_array(cx, arena, String, count);
    if (!column->strings)
        return NULL;
    const uint32_t *lengths = (const uint32_t *)piece;
    size_t offset = round_to_word(count * sizeof *lengths);
    for (size_t row = 0; row < count; offset += lengths[row++])
        column->strings[row] = (String){piece + offset, lengths[row]};
    return piece + round_to_word(offset);
}

bool spool_read(Context *cx, Arena *arena, const Spool *spool, size_t partition, size_t chunk, Batch *batch,
                char **extra)
{
    const Chunk *source = &spool->partitions[partition].items[chunk];
    char *has_nulls = source->memory ? source->memory : read_chunk(cx, arena, spool, source);
    batch->columns = scratch_array(cx, arena, Vector, spool->shape.column_count);
    if (!has_nulls || !batch->columns)
        return false;
    char *piece = has_nulls + round_to_word(spool->shape.column_count);
    batch->column_count = spool->shape.column_count;
    batch->count = source->rows;
    for (size_t i = 0; i < batch->column_count && piece; i++) {
        Physical physical = spool->shape.physicals[i];
        char *values = has_nulls[i] ? piece + round_to_word(source->rows) : piece;
        batch->columns[i] = (Vector){physical, VECTOR_FLAT, {values}, has_nulls[i] ? (uint8_t *)piece : NULL};
        piece = physical == PHYSICAL_STRING ? read_strings(cx, arena, values, source->rows, &batch->columns[i])
                                            : values + source->rows * physical_width(physical);
    }
    if (extra)
        *extra = piece;
    return piece != NULL;
}

bool spool_load(Context *cx, Arena *arena, const Spool *spool, size_t partition, ColumnStore *store)
{
    for (size_t chunk = 0; chunk < spool_chunk_count(spool, partition); chunk++) {
        Batch rows;
        arena_reset(arena);
        if (!context_check(cx) || !spool_read(cx, arena, spool, partition, chunk, &rows, NULL) ||
            !column_store_append(cx, store, rows.columns, NULL, rows.count))
            return false;
    }
    return true;
}
