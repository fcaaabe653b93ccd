/* Sends a copy of one commit as a result of two columns: a file's path, and the next piece of it. A directory comes
 * before its files, with NULL for a piece. */
#include <sys/stat.h>

#include "http/frames_face.h"
#include "io/scratch.h"
#include "service/audit_log.h"

enum {
    PIECE_BYTES = 512 << 10
};

typedef struct BackupStream {
    Stream stream;
    FrameWriter *writer;
    const char *directory;
    TextList paths; /* within it; grows as directories are entered */
    size_t current;
    Context file; /* holds the current one's mapping */
    String rest;
} BackupStream;

static const FrameField fields[] = {{{.id = TYPE_VARCHAR}, {"PATH", 4}},
                                    {{.id = TYPE_VARBINARY, .nullable = true}, {"PIECE", 5}}};

static bool send_row(Context *cx, BackupStream *backup, String piece, uint8_t is_directory)
{
    String path = string_of(backup->paths.items[backup->current]);
    FrameColumn columns[] = {{&path}, {&piece, &is_directory}};
    return frames_check(cx, frame_write_batch(backup->writer, fields, columns, COUNT_OF(columns), 1));
}

static bool enter_directory(Context *cx, BackupStream *backup, const char *full_path, const char *path)
{
    TextList names = {0};
    if (!directory_list(cx, full_path, &names))
        return false;
    for (size_t i = 0; i < names.count; i++)
        list_push(cx, &backup->paths, path ? path_join(cx, path, names.items[i]) : names.items[i]);
    return !failed(cx);
}

static bool send_piece(Context *cx, BackupStream *backup)
{
    String piece = {backup->rest.data, MIN(backup->rest.length, (size_t)PIECE_BYTES)};
    if (!send_row(cx, backup, piece, false))
        return false;
    backup->rest = (String){piece.data + piece.length, backup->rest.length - piece.length};
    backup->current += backup->rest.length == 0;
    return true;
}

static bool send_next(Context *cx, BackupStream *backup)
{
    if (backup->rest.length > 0)
        return send_piece(cx, backup);
    const char *path = backup->paths.items[backup->current], *full_path = path_join(cx, backup->directory, path);
    struct stat status;
    if (!full_path)
        return false;
    if (stat(full_path, &status) == 0 && S_ISDIR(status.st_mode)) {
        bool is_sent = send_row(cx, backup, STRING(""), true) && enter_directory(cx, backup, full_path, path);
        backup->current++;
        return is_sent;
    }
    context_free(&backup->file);
    if (!file_map(&backup->file, full_path, &backup->rest))
        return context_take_error(cx, &backup->file);
    return send_piece(cx, backup);
}

static bool produce_backup(Stream *stream)
{
    BackupStream *backup = (BackupStream *)stream;
    Context *cx = &stream->exchange->cx;
    if (backup->current < backup->paths.count && send_next(cx, backup))
        return true;
    if (!failed(cx))
        frames_check(cx, frame_write_done(backup->writer, &(FrameDone){-1}));
    frames_write_end(backup->writer, &(Outcome){.error = failed(cx) ? &cx->error : NULL});
    return false;
}

static void unmap(void *file)
{
    context_free(file);
}

static bool make_copy(Exchange *exchange, const char *directory)
{
    Service *service = exchange->service;
    const Snapshot *snapshot = database_acquire(service->database);
    const Object *user = snapshot_object(snapshot, exchange->identity.user);
    audit_log_write(service->audit_log, NULL, "backup by %s from %s", user ? user->name : "",
                    exchange->connection->peer);
    bool is_made = database_backup(&exchange->cx, service->database, snapshot, directory);
    snapshot_release(snapshot);
    return is_made;
}

bool handle_backup(Exchange *exchange)
{
    Context *cx = &exchange->cx;
    BackupStream *backup = arena_new(cx, BackupStream);
    if (!backup || !context_defer(cx, unmap, &backup->file))
        return false;
    backup->writer = frames_writer_new(cx);
    backup->directory = scratch_directory(cx, exchange->service->config->spill_directory);
    if (failed(cx) || !make_copy(exchange, backup->directory) || !enter_directory(cx, backup, backup->directory, NULL))
        return false;
    backup->stream = (Stream){FRAME_MEDIA_TYPE, &backup->writer->out, produce_backup};
    return frames_check(cx, frame_write_schema(backup->writer, fields, COUNT_OF(fields))) &&
           respond_stream(exchange, &backup->stream);
}
