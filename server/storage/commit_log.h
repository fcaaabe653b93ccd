/* commit_log.h: the files that make commits durable. Each is a run of checksummed frames, and is named by the first
 * commit in it. A frame holds a group of commits and is synced before the next is begun, so after a crash only the
 * last can be torn. The log does not read what frames hold. One thread at a time. */
#pragma once
#include "base/buffer.h"
#include "io/file.h"

typedef struct CommitLog {
    const char *directory;
    File file;        /* closed until the first append after a close; its path is on the heap */
    uint64_t number;  /* in the file's name */
    uint64_t end;     /* of the last good frame */
    uint64_t size;    /* of the file, which ends in zeros */
    bool is_listed;   /* the file's name is durable */
    bool is_in_doubt; /* a failed append could not be taken back yet, and may be read after a crash */
} CommitLog;

static inline CommitLog commit_log_in(const char *directory)
{
    return (CommitLog){.directory = directory, .file = {.descriptor = -1}};
}

/* Makes an empty buffer ready for a frame's contents to be appended. */
MUST_USE bool commit_log_start_frame(Context *cx, Buffer *frame);
/* What has been appended to such a buffer. */
String commit_log_frame_contents(const Buffer *frame);

/* Durable on return. `first_commit` is the first that the frame holds. */
MUST_USE bool commit_log_append(Context *cx, CommitLog *log, uint64_t first_commit, Buffer *frame);

/* Takes back a failed append that is in doubt. It must succeed before the next append, or the next file. */
bool commit_log_settle(Context *cx, CommitLog *log);

/* The next append starts a new file. */
void commit_log_close(CommitLog *log);

/* Removes the files that start at or before `commit`, after which the log was closed. Any thread may call it. */
MUST_USE bool commit_log_trim(Context *cx, const char *directory, uint64_t commit);

typedef struct LogReader {
    bool (*start_file)(Context *cx, void *argument, const char *path, uint64_t first_commit);
    bool (*read_frame)(Context *cx, void *argument, const char *path, String contents);
    void *argument;
} LogReader;

/* Passes over every frame in order, and syncs what it has read. It leaves out a torn frame at the end of a file;
 * a bad frame before a good one is XX001. */
MUST_USE bool commit_log_read(Context *cx, const char *directory, const LogReader *reader);
