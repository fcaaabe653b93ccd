#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool reject_errno(Context *cx, const char *action, const char *path)
{
    int code = errno;
    char reason[128];
    bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;
    return reject(cx, is_full ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "cannot %s %s: %s", action, path,
                  strerror_r(code, reason, sizeof reason));
}

const char *path_join(Context *cx, const char *directory, const char *name)
{
    return arena_printf(cx, "%s/%s", directory, name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_parent(Context *cx, const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    return length ? arena_text(cx, (String){path, MAX(length - 1, 1)}) : ".";
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool open_with(Context *cx, const char *path, int flags, File *file)
{
    *file = (File){open(path, flags | O_CLOEXEC, 0600), path};
    return file->descriptor >= 0 || reject_errno(cx, "open", path);
}

bool file_open(Context *cx, const char *path, FileMode mode, File *file)
{
    static const int flags[] = {
        [FILE_READ] = O_RDONLY, [FILE_UPDATE] = O_RDWR, [FILE_CREATE] = O_RDWR | O_CREAT | O_TRUNC};
    return open_with(cx, path, flags[mode], file);
}

void file_close(File *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

bool file_write_at(Context *cx, const File *file, uint64_t offset, String bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        ssize_t written = pwrite(file->descriptor, bytes.data + done, bytes.length - done, (off_t)(offset + done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return reject_errno(cx, "write", file->path);
    }
    return true;
}

bool file_truncate(Context *cx, const File *file, uint64_t size)
{
    return ftruncate(file->descriptor, (off_t)size) == 0 || reject_errno(cx, "truncate", file->path);
}

bool file_sync(Context *cx, const File *file)
{
    return fdatasync(file->descriptor) == 0 || reject_errno(cx, "sync", file->path);
}

static void unmap(void *argument)
{
    const String *mapping = argument;
    munmap((void *)mapping->data, mapping->length);
}

static bool map_open_file(Context *cx, const File *file, String *bytes)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return reject_errno(cx, "read", file->path);
    *bytes = STRING("");
    if (status.st_size == 0)
        return true;
    String *mapping = arena_new(cx, String);
    if (!mapping)
        return false;
    void *memory = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (memory == MAP_FAILED)
        return reject_errno(cx, "read", file->path);
    *bytes = *mapping = (String){memory, (size_t)status.st_size};
    return context_defer(cx, unmap, mapping);
}

bool file_map(Context *cx, const char *path, String *bytes)
{
    File file;
    bool mapped = file_open(cx, path, FILE_READ, &file) && map_open_file(cx, &file, bytes);
    file_close(&file);
    return mapped;
}

bool file_save(Context *cx, const char *path, String bytes)
{
    File file;
    if (!file_open(cx, path, FILE_CREATE, &file))
        return false;
    bool saved = file_write_at(cx, &file, 0, bytes) && file_sync(cx, &file);
    file_close(&file);
    if (!saved)
        unlink(path);
    return saved;
}

static bool sync_parent(Context *cx, const char *path)
{
    const char *parent = path_parent(cx, path);
    return parent && directory_sync(cx, parent);
}

bool file_rename(Context *cx, const char *from, const char *to)
{
    return rename(from, to) == 0 ? sync_parent(cx, to) : reject_errno(cx, "rename", from);
}

bool file_remove(Context *cx, const char *path)
{
    return unlink(path) == 0 || errno == ENOENT || reject_errno(cx, "remove", path);
}

bool file_lock(Context *cx, const char *path, File *file, bool *taken)
{
    if (!open_with(cx, path, O_RDONLY | O_CREAT, file))
        return false;
    *taken = flock(file->descriptor, LOCK_EX | LOCK_NB) == 0;
    if (*taken)
        return true;
    bool is_held = errno == EWOULDBLOCK || reject_errno(cx, "lock", path);
    file_close(file);
    return is_held;
}

bool directory_create(Context *cx, const char *path)
{
    if (path_exists(path))
        return true;
    const char *parent = path_parent(cx, path);
    if (!parent || (strcmp(parent, path) != 0 && !directory_create(cx, parent)))
        return false;
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return reject_errno(cx, "create", path);
    return directory_sync(cx, parent);
}

bool directory_sync(Context *cx, const char *path)
{
    File directory;
    bool synced = open_with(cx, path, O_RDONLY | O_DIRECTORY, &directory) &&
                  (fsync(directory.descriptor) == 0 || reject_errno(cx, "sync", path));
    file_close(&directory);
    return synced;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool directory_list(Context *cx, const char *path, TextList *names)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_child, compare_names);
    if (count < 0)
        return reject_errno(cx, "list", path);
    for (int i = 0; i < count; i++) {
        list_push(cx, names, arena_text(cx, string_of(entries[i]->d_name)));
        free(entries[i]);
    }
    free((void *)entries);
    return !failed(cx);
}

const char *path_numbered(Context *cx, const char *directory, uint64_t number, const char *extension)
{
    return arena_printf(cx, "%s/%016llx%s", directory, (unsigned long long)number, extension);
}

uint64_t path_number(const char *path, const char *extension)
{
    const char *name = path_name(path);
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == 16 && strcmp(name + digits, extension) == 0 ? strtoull(name, NULL, 16) : 0;
}
