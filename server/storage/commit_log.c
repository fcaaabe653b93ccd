#include "storage/commit_log.h"

#include <stdlib.h>

#include "base/hash.h"

#define LOG_EXTENSION ".log"
#define FRAME_MAGIC "ALOG"

enum {
    LOG_FORMAT_VERSION = 1,
    PADDING_BYTES = 256 << 10
};

typedef struct FrameHeader {
    char magic[4];
    uint32_t version;
    uint64_t length;
    uint64_t contents_checksum;
    uint64_t checksum; /* of the fields above, and of where the frame lies */
} FrameHeader;

static uint64_t header_checksum(const FrameHeader *header, uint64_t file_number, uint64_t offset)
{
    uint64_t place = hash_combine(hash_word(file_number), hash_word(offset));
    return hash_combine(hash_bytes(header, offsetof(FrameHeader, checksum)), place);
}

bool commit_log_start_frame(Context *cx, Buffer *frame)
{
    return buffer_extend(cx, frame, sizeof(FrameHeader));
}

String commit_log_frame_contents(const Buffer *frame)
{
    return (String){frame->data + sizeof(FrameHeader), frame->length - sizeof(FrameHeader)};
}

void commit_log_close(CommitLog *log)
{
    file_close(&log->file);
    free((void *)log->file.path);
    *log = commit_log_in(log->directory);
}

static bool create_file(Context *cx, CommitLog *log, uint64_t number)
{
    const char *path = path_numbered(cx, log->directory, number, LOG_EXTENSION);
    char *kept_path = path ? strdup(path) : NULL;
    if (!kept_path) {
        context_record_out_of_memory(cx);
        return false;
    }
    log->number = number;
    if (file_open(cx, kept_path, FILE_CREATE, &log->file))
        return true;
    commit_log_close(log);
    return false;
}

bool commit_log_settle(Context *cx, CommitLog *log)
{
    if (!log->is_in_doubt)
        return true;
    log->size = log->end;
    log->is_in_doubt = !file_truncate(cx, &log->file, log->end) || !file_sync(cx, &log->file);
    return !log->is_in_doubt;
}

/* Syncing blocks that exist already spares the file system a journal write. A full disk may do without. */
static void pad(CommitLog *log, uint64_t end)
{
    static char zeros[PADDING_BYTES];
    Context ignored;
    context_init(&ignored, NULL);
    if (file_write_at(&ignored, &log->file, end, (String){zeros, sizeof zeros}))
        log->size = end + sizeof zeros;
}

static bool write_frame(Context *cx, CommitLog *log, Buffer *frame)
{
    FrameHeader header = {FRAME_MAGIC, LOG_FORMAT_VERSION, frame->length - sizeof header};
    header.contents_checksum = hash_bytes(frame->data + sizeof header, header.length);
    header.checksum = header_checksum(&header, log->number, log->end);
    memcpy(frame->data, &header, sizeof header);
    if (!file_write_at(cx, &log->file, log->end, (String){frame->data, frame->length}))
        return false;
    uint64_t end = log->end + frame->length;
    if (end > log->size && frame->length < PADDING_BYTES / 4)
        pad(log, end);
    if (!file_sync(cx, &log->file))
        return false;
    log->end = end;
    return true;
}

bool commit_log_append(Context *cx, CommitLog *log, uint64_t first_commit, Buffer *frame)
{
    if (log->file.descriptor < 0 && !create_file(cx, log, first_commit))
        return false;
    if (!log->is_listed && !directory_sync(cx, log->directory))
        return false;
    log->is_listed = true;
    if (write_frame(cx, log, frame))
        return true;
    log->is_in_doubt = true;
    commit_log_settle(cx, log);
    return false;
}

bool commit_log_trim(Context *cx, const char *directory, uint64_t commit)
{
    TextList names = {0};
    if (!directory_list(cx, directory, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        uint64_t number = path_number(names.items[i], LOG_EXTENSION);
        if (number == 0 || number > commit)
            continue;
        const char *path = path_join(cx, directory, names.items[i]);
        if (!path || !file_remove(cx, path))
            return false;
    }
    return true;
}

typedef struct LogFile {
    const char *path;
    uint64_t number;
    String bytes;
} LogFile;

static bool frame_at(const LogFile *file, size_t offset, FrameHeader *header)
{
    if (file->bytes.length - offset < sizeof *header)
        return false;
    memcpy(header, file->bytes.data + offset, sizeof *header);
    size_t start = offset + sizeof *header;
    return header->checksum == header_checksum(header, file->number, offset) &&
           header->length <= file->bytes.length - start &&
           header->contents_checksum == hash_bytes(file->bytes.data + start, header->length);
}

static bool has_frame_after(const LogFile *file, size_t offset)
{
    while (++offset < file->bytes.length) {
        const char *found =
            memmem(file->bytes.data + offset, file->bytes.length - offset, FRAME_MAGIC, strlen(FRAME_MAGIC));
        if (!found)
            return false;
        offset = (size_t)(found - file->bytes.data);
        FrameHeader header;
        if (frame_at(file, offset, &header))
            return true;
    }
    return false;
}

static bool read_frames(Context *cx, const LogFile *file, const LogReader *reader)
{
    size_t offset = 0;
    for (FrameHeader header; frame_at(file, offset, &header); offset += sizeof header + header.length) {
        if (header.version > LOG_FORMAT_VERSION)
            return reject(cx, SQLSTATE_NOT_SUPPORTED, "%s has log format version %u, and this Ashlar reads up to %d",
                          file->path, header.version, LOG_FORMAT_VERSION);
        String contents = {file->bytes.data + offset + sizeof header, header.length};
        if (!reader->read_frame(cx, reader->argument, file->path, contents))
            return false;
    }
    if (has_frame_after(file, offset))
        return reject(cx, SQLSTATE_DATA_DAMAGED, "%s is damaged at byte %zu", file->path, offset);
    return true;
}

/* The last process may have died before it synced a frame that is now taken as committed. */
static bool sync_path(Context *cx, const char *path)
{
    File file;
    bool synced = file_open(cx, path, FILE_READ, &file) && file_sync(cx, &file);
    file_close(&file);
    return synced;
}

bool commit_log_read(Context *cx, const char *directory, const LogReader *reader)
{
    TextList names = {0};
    if (!directory_list(cx, directory, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        LogFile file = {path_join(cx, directory, names.items[i]), path_number(names.items[i], LOG_EXTENSION)};
        if (file.number == 0)
            continue;
        if (!file.path || !reader->start_file(cx, reader->argument, file.path, file.number) ||
            !file_map(cx, file.path, &file.bytes) || !read_frames(cx, &file, reader) || !sync_path(cx, file.path))
            return false;
    }
    return true;
}
