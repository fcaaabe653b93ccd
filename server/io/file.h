/* file.h: the one place where the server writes, syncs, renames and removes the files that it must not lose.
 * A failure is 58030, or 53100 for a full disk, and names the file. Any thread may call these. */
#pragma once
#include "base/list.h"

typedef enum FileMode {
    FILE_READ,
    FILE_UPDATE, /* read and write; it must exist */
    FILE_CREATE  /* read and write; made with mode 0600, or emptied */
} FileMode;

typedef struct File {
    int descriptor;   /* -1 once closed */
    const char *path; /* the caller's */
} File;

MUST_USE const char *path_join(Context *cx, const char *directory, const char *name);
/* What follows the last slash. */
const char *path_name(const char *path);
/* What comes before it; "." if there is none. */
MUST_USE const char *path_parent(Context *cx, const char *path);
bool path_exists(const char *path);

/* The path of a file that is named by a number, such that names sort as numbers do. The extension has its dot. */
MUST_USE const char *path_numbered(Context *cx, const char *directory, uint64_t number, const char *extension);
/* The number in such a path; 0 for any other. */
uint64_t path_number(const char *path, const char *extension);

MUST_USE bool file_open(Context *cx, const char *path, FileMode mode, File *file);
void file_close(File *file);
MUST_USE bool file_write_at(Context *cx, const File *file, uint64_t offset, String bytes);
MUST_USE bool file_truncate(Context *cx, const File *file, uint64_t size);
/* Makes the contents and the size durable. A new file's name needs directory_sync too. */
MUST_USE bool file_sync(Context *cx, const File *file);

/* Maps the whole file, read-only, until cx is freed. */
MUST_USE bool file_map(Context *cx, const char *path, String *bytes);

/* Creates or replaces the file and syncs it, but not its directory. A failure leaves no file. */
MUST_USE bool file_save(Context *cx, const char *path, String bytes);

/* Within one directory, replacing any file of that name. Durable on return. */
MUST_USE bool file_rename(Context *cx, const char *from, const char *to);

/* A file that is not there is no failure. */
MUST_USE bool file_remove(Context *cx, const char *path);

/* Opens the file, creating it if need be, and holds it against other processes until it is closed. `taken` says
 * whether it could. */
MUST_USE bool file_lock(Context *cx, const char *path, File *file, bool *taken);

/* Durably, with mode 0700, and with any missing parents. One that exists is no failure. */
MUST_USE bool directory_create(Context *cx, const char *path);
MUST_USE bool directory_sync(Context *cx, const char *path);
/* The names in it, in byte order, without . and .. */
MUST_USE bool directory_list(Context *cx, const char *path, TextList *names);
