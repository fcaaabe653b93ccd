/* shim.c: preloaded into a server, it fails one call that changes the data directory, and keeps a copy of only what
 * has been synced, from which the tests rebuild the directory as a power cut would leave it.
 *
 *   FAULT_DATA    the data directory
 *   FAULT_SHADOW  a folder for the copy. `N` holds what inode N held at its last sync: a file's bytes, or a
 *                 directory's lines of "inode name". `N.pin` is a link that keeps the number from being used again
 *   FAULT_AT      the call to fail, from 1. The file `fired` appears in the shadow when it is reached
 *   FAULT_KIND    error (that call alone), full (and all later ones) or cut (the process dies there)
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

typedef struct Path {
    char text[PATH_MAX];
} Path;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static Path link_to(int descriptor)
{
    Path link;
    snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", descriptor);
    return link;
}

static Path path_of(int descriptor)
{
    Path path;
    ssize_t length = readlink(link_to(descriptor).text, path.text, sizeof path.text - 1);
    path.text[length < 0 ? 0 : length] = '\0';
    return path;
}

static Path in_shadow(ino_t inode, const char *suffix)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%lu%s", setting("FAULT_SHADOW"), (unsigned long)inode, suffix);
    return path;
}

/* Of the files in the data directory, those that commits depend on. */
static bool is_watched(const char *path)
{
    const char *data = setting("FAULT_DATA");
    if (!starts_with(path, data))
        return false;
    const char *rest = path + strlen(data);
    return !*rest || starts_with(rest, "/catalog.db") || starts_with(rest, "/log") || starts_with(rest, "/parts");
}

static void mark_fired(void)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s/fired", setting("FAULT_SHADOW"));
    close(creat(path.text, 0600));
}

static bool must_fail(const char *path)
{
    static atomic_long calls;
    long fault_at = strtol(setting("FAULT_AT"), NULL, 10);
    if (!fault_at || !is_watched(path))
        return false;
    const char *kind = setting("FAULT_KIND");
    bool is_full = strcmp(kind, "full") == 0;
    long call = ++calls;
    if (call < fault_at || (call > fault_at && !is_full))
        return false;
    mark_fired();
    if (strcmp(kind, "cut") == 0)
        raise(SIGKILL);
    errno = is_full ? ENOSPC : EIO;
    return true;
}

static void copy_listing(int directory, int copy)
{
    DIR *listing = opendir(link_to(directory).text);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        bool is_directory = entry->d_type == DT_DIR;
        if (is_directory || linkat(directory, entry->d_name, AT_FDCWD, in_shadow(entry->d_ino, ".pin").text, 0) == 0 ||
            errno == EEXIST)
            dprintf(copy, "%lu %s%s\n", (unsigned long)entry->d_ino, entry->d_name, is_directory ? "/" : "");
    }
    if (listing)
        closedir(listing);
}

static void copy_bytes(int file, const struct stat *status, int copy)
{
    if (linkat(AT_FDCWD, link_to(file).text, AT_FDCWD, in_shadow(status->st_ino, ".pin").text, AT_SYMLINK_FOLLOW) !=
            0 &&
        errno != EEXIST)
        abort();
    for (off_t offset = 0; offset < status->st_size;)
        if (sendfile(copy, file, &offset, (size_t)(status->st_size - offset)) <= 0)
            abort();
}

/* The copy stands in for the disk, so the real sync is left out. */
static int sync_to_shadow(int descriptor)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Path path = path_of(descriptor);
    struct stat status;
    if (must_fail(path.text) || fstat(descriptor, &status) != 0)
        return -1;
    if (!is_watched(path.text))
        return 0;
    pthread_mutex_lock(&lock);
    Path unfinished = in_shadow(status.st_ino, ".new");
    int copy = creat(unfinished.text, 0600);
    if (S_ISDIR(status.st_mode))
        copy_listing(descriptor, copy);
    else
        copy_bytes(descriptor, &status, copy);
    close(copy);
    REAL(rename)(unfinished.text, in_shadow(status.st_ino, "").text);
    pthread_mutex_unlock(&lock);
    return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's own names are reserved */

int fsync(int descriptor)
{
    return sync_to_shadow(descriptor);
}

int fdatasync(int descriptor)
{
    return sync_to_shadow(descriptor);
}

/* A write that fails gets half way. */
ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    if (!must_fail(path_of(descriptor).text))
        return REAL(pwrite)(descriptor, bytes, length, offset);
    int code = errno;
    if (REAL(pwrite)(descriptor, bytes, length / 2, offset) >= 0)
        errno = code;
    return -1;
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t length, off64_t offset)
{
    return pwrite(descriptor, bytes, length, offset);
}

int ftruncate(int descriptor, off_t size)
{
    return must_fail(path_of(descriptor).text) ? -1 : REAL(ftruncate)(descriptor, size);
}

int ftruncate64(int descriptor, off64_t size)
{
    return ftruncate(descriptor, size);
}

int rename(const char *from, const char *to)
{
    return must_fail(from) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    return must_fail(path) ? -1 : REAL(unlink)(path);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
