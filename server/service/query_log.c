/* Records stay encoded, in a queue of chunks. A file is a run of pieces, each a length, a checksum and whole records.
 * When it outgrows the bound it replaces the older file, so the two always hold at least what memory does. */
#include "service/query_log.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "io/codec.h"
#include "io/file.h"

enum {
    CHUNK_BYTES = 64 << 10,
    USUAL_RECORD_BYTES = 512, /* without the text */
    FIGURE_COUNT = sizeof(QueryFigures) / sizeof(uint64_t)
};

typedef struct Chunk {
    struct Chunk *next;
    size_t length, saved, capacity;
    char bytes[];
} Chunk;

typedef struct PieceHeader {
    uint64_t length, checksum;
} PieceHeader;

struct QueryLog {
    pthread_mutex_t lock;
    Chunk *oldest, *newest;
    size_t bytes, max_bytes;
    uint64_t last_id;
    const char *path, *older_path;
    uint64_t file_size;
};

static void encode_record(Encoder *out, const QueryRecord *record)
{
    uint64_t figures[FIGURE_COUNT];
    memcpy(figures, &record->figures, sizeof figures);
    encode_number(out, FIGURE_COUNT);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        encode_number(out, figures[i]);
    encode_bytes(out, record->sql);
    encode_number(out, record->is_query);
    const char *texts[] = {record->user,    record->sqlstate, record->error,
                           record->indexes, record->missed,   record->version};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        encode_text(out, texts[i]);
    encode_number(out, record->parameters.count);
    for (size_t i = 0; i < record->parameters.count; i++) {
        const Expr *constant = record->parameters.values[i];
        encode_type(out, constant->type);
        encode_value(out, constant->type, constant->constant);
    }
}

static void decode_record(Context *cx, Decoder *in, QueryRecord *record)
{
    uint64_t figures[FIGURE_COUNT] = {0};
    for (size_t i = 0, count = decode_count(in); i < count; i++) {
        uint64_t figure = decode_number(in);
        if (i < FIGURE_COUNT)
            figures[i] = figure;
    }
    memcpy(&record->figures, figures, sizeof figures);
    record->sql = decode_bytes(in);
    record->is_query = decode_number(in);
    const char **texts[] = {&record->user,    &record->sqlstate, &record->error,
                            &record->indexes, &record->missed,   &record->version};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = decode_text(in);
    ExprList constants = {0};
    for (size_t left = decode_count(in); left > 0 && !failed(cx); left--) {
        Type type = decode_type(in);
        list_push(cx, &constants, expr_constant(cx, type, decode_value(in, type)));
    }
    record->parameters = (Parameters){constants.items, constants.count, 1};
}

static void drop_oldest(QueryLog *history)
{
    Chunk *chunk = history->oldest;
    history->oldest = chunk->next;
    history->bytes -= chunk->capacity;
    free(chunk);
}

static Chunk *chunk_with_room(QueryLog *history, size_t length)
{
    Chunk *chunk = history->newest;
    if (chunk && chunk->capacity - chunk->length >= length)
        return chunk;
    size_t capacity = MAX(length, MIN((size_t)CHUNK_BYTES, history->max_bytes / 4));
    chunk = malloc(sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    *chunk = (Chunk){.capacity = capacity};
    *(history->newest ? &history->newest->next : &history->oldest) = chunk;
    history->newest = chunk;
    history->bytes += capacity;
    while (history->bytes > history->max_bytes && history->oldest != chunk)
        drop_oldest(history);
    return chunk;
}

static void append(QueryLog *history, String records)
{
    Chunk *chunk = history->max_bytes ? chunk_with_room(history, records.length) : NULL;
    if (chunk) {
        memcpy(chunk->bytes + chunk->length, records.data, records.length);
        chunk->length += records.length;
    }
}

void query_log_add(QueryLog *history, const QueryRecord *record)
{
    Context cx;
    context_init(&cx, NULL);
    Buffer bytes = {0};
    if (buffer_reserve(&cx, &bytes, record->sql.length + USUAL_RECORD_BYTES))
        encode_record(&(Encoder){&cx, &bytes}, record);
    if (!failed(&cx)) {
        pthread_mutex_lock(&history->lock);
        append(history, (String){bytes.data, bytes.length});
        pthread_mutex_unlock(&history->lock);
    }
    buffer_free(&bytes);
}

bool query_log_read(Context *cx, QueryLog *history, ObjectId project, ObjectId user, QueryRecordList *records)
{
    pthread_mutex_lock(&history->lock);
    char *copy = scratch_array(cx, &cx->arena, char, history->bytes);
    size_t length = 0;
    for (const Chunk *chunk = history->oldest; copy && chunk; chunk = chunk->next) {
        memcpy(copy + length, chunk->bytes, chunk->length);
        length += chunk->length;
    }
    pthread_mutex_unlock(&history->lock);
    for (Decoder in = {{copy, length}}; in.rest.length > 0 && !failed(cx);) {
        QueryRecord record;
        decode_record(cx, &in, &record);
        if (in.is_damaged)
            break;
        if (record.figures.project == project && (!user || record.figures.user == user))
            list_push(cx, records, record);
    }
    return !failed(cx);
}

static void load_piece(Context *cx, QueryLog *history, String piece)
{
    append(history, piece);
    for (Decoder in = {piece}; in.rest.length > 0 && !in.is_damaged && !failed(cx);) {
        QueryRecord record;
        decode_record(cx, &in, &record);
        history->last_id = MAX(history->last_id, record.figures.id);
    }
}

/* Leaves file_size at the end of the last sound piece. */
static bool load_file(Context *cx, QueryLog *history, const char *path)
{
    String file = {0};
    history->file_size = 0;
    if (path_exists(path) && !file_map(cx, path, &file))
        return false;
    for (PieceHeader header; file.length - history->file_size >= sizeof header;) {
        memcpy(&header, file.data + history->file_size, sizeof header);
        size_t start = history->file_size + sizeof header;
        if (header.length > file.length - start || hash_bytes(file.data + start, header.length) != header.checksum)
            break;
        load_piece(cx, history, (String){file.data + start, header.length});
        history->file_size = start + header.length;
    }
    return !failed(cx);
}

static void free_chunks(void *argument)
{
    QueryLog *history = argument;
    while (history->oldest)
        drop_oldest(history);
}

QueryLog *query_log_open(Context *cx, const char *directory, size_t max_bytes)
{
    QueryLog *history = arena_new(cx, QueryLog);
    if (!history)
        return NULL;
    *history = (QueryLog){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .max_bytes = max_bytes,
                          .path = path_join(cx, directory, "history"),
                          .older_path = path_join(cx, directory, "history.old")};
    if (failed(cx) || !context_defer(cx, free_chunks, history))
        return NULL;
    Context reading;
    context_init_child(&reading, cx);
    if (load_file(&reading, history, history->older_path))
        load_file(&reading, history, history->path);
    for (Chunk *chunk = history->oldest; chunk; chunk = chunk->next)
        chunk->saved = chunk->length;
    context_end_child(cx, &reading);
    return failed(cx) ? NULL : history;
}

uint64_t query_log_last_id(const QueryLog *history)
{
    return history->last_id;
}

static void take_unsaved(Context *cx, QueryLog *history, Buffer *pieces)
{
    pthread_mutex_lock(&history->lock);
    for (Chunk *chunk = history->oldest; chunk; chunk = chunk->next) {
        if (chunk->saved == chunk->length)
            continue;
        PieceHeader header = {chunk->length - chunk->saved};
        header.checksum = hash_bytes(chunk->bytes + chunk->saved, header.length);
        buffer_append(cx, pieces, &header, sizeof header);
        buffer_append(cx, pieces, chunk->bytes + chunk->saved, header.length);
        chunk->saved = chunk->length;
    }
    pthread_mutex_unlock(&history->lock);
}

static bool write_pieces(Context *cx, QueryLog *history, String pieces)
{
    if (history->file_size > history->max_bytes) {
        if (rename(history->path, history->older_path) != 0 && errno != ENOENT)
            return reject(cx, SQLSTATE_IO_ERROR, "cannot rename %s: %s", history->path, strerror(errno));
        history->file_size = 0;
    }
    File file;
    if (!file_open(cx, history->path, history->file_size ? FILE_UPDATE : FILE_CREATE, &file)) {
        history->file_size = 0;
        return false;
    }
    if (file_write_at(cx, &file, history->file_size, pieces))
        history->file_size += pieces.length;
    file_close(&file);
    return !failed(cx);
}

bool query_log_save(Context *cx, QueryLog *history)
{
    Buffer pieces = {0};
    take_unsaved(cx, history, &pieces);
    bool is_saved = !failed(cx) && (!pieces.length || write_pieces(cx, history, (String){pieces.data, pieces.length}));
    buffer_free(&pieces);
    return is_saved;
}
