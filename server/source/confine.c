#include "source/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_FOLDER_DEPTH = 32
};

static bool lies_under(const char *resolved, const char *directory)
{
    char root[PATH_MAX];
    if (!directory || !realpath(directory, root))
        return false;
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(resolved, root, length) == 0 && (resolved[length] == '/' || resolved[length] == '\0');
}

static bool check_place(Context *cx, const Confinement *confinement, const char *resolved, const char *path)
{
    if (lies_under(resolved, confinement->forbidden))
        return reject(cx, SQLSTATE_ACCESS_DENIED, "%s is in the server's data directory, which SQL may not touch",
                      path);
    for (size_t i = 0; i < confinement->allowed_count; i++) {
        if (lies_under(resolved, confinement->allowed[i]))
            return true;
    }
    return reject(cx, SQLSTATE_ACCESS_DENIED, "%s is not under a directory that the server's %s allows", path,
                  confinement->option);
}

static const char *make_absolute(Context *cx, const Confinement *confinement, const char *path)
{
    if (strlen(path) >= PATH_MAX)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "a path may have at most %d bytes", PATH_MAX - 1);
    if (confinement->allowed_count == 0)
        return fail(cx, SQLSTATE_ACCESS_DENIED, "cannot use %s: the server was started without %s", path,
                    confinement->option);
    return path[0] == '/' ? path : path_join(cx, confinement->allowed[0], path);
}

/* A path that leads nowhere is judged by the part of it that exists, so that errors say nothing of other places. */
static bool explain_missing(Context *cx, const Confinement *confinement, const char *path, int reason)
{
    char resolved[PATH_MAX] = "/";
    const char *nearest = path;
    struct stat link;
    while (nearest && !realpath(nearest, resolved) && lstat(nearest, &link) != 0 && strchr(nearest + 1, '/'))
        nearest = path_parent(cx, nearest);
    if (!nearest || !check_place(cx, confinement, realpath(nearest, resolved) ? resolved : "", path))
        return false;
    errno = reason;
    return reject(cx, SQLSTATE_IO_ERROR, "cannot open %s: %m", path);
}

/* A handle that opens nothing is checked first, and the file is then opened through it, so no link can be swapped in
 * between. */
static int open_checked(Context *cx, const Confinement *confinement, const char *path, mode_t kind)
{
    int handle = open(path, O_PATH | O_CLOEXEC), descriptor = -1;
    if (handle < 0) {
        explain_missing(cx, confinement, path, errno);
        return -1;
    }
    char link[32], resolved[PATH_MAX];
    struct stat status;
    snprintf(link, sizeof link, "/proc/self/fd/%d", handle);
    if (check_place(cx, confinement, realpath(link, resolved) ? resolved : "", path)) {
        if (fstat(handle, &status) != 0 || (status.st_mode & S_IFMT) != kind)
            context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "%s is not a %s", path,
                                 kind == S_IFDIR ? "folder" : "regular file");
        else if ((descriptor = open(link, O_RDONLY | O_CLOEXEC)) < 0)
            context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot open %s: %m", path);
    }
    close(handle);
    return descriptor;
}

int confine_open(Context *cx, const Confinement *confinement, const char *path)
{
    path = make_absolute(cx, confinement, path);
    return path ? open_checked(cx, confinement, path, S_IFREG) : -1;
}

int confine_open_folder(Context *cx, const Confinement *confinement, const char *path, const char **name)
{
    path = make_absolute(cx, confinement, path);
    const char *folder = path ? path_parent(cx, path) : NULL;
    if (!folder)
        return -1;
    *name = path_name(path);
    return open_checked(cx, confinement, folder, S_IFDIR);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

typedef struct Walk {
    const Confinement *confinement;
    TextList *files;
} Walk;

static bool list_folder(Context *cx, const Walk *walk, const char *folder, const char *pattern, size_t depth)
{
    int descriptor = open_checked(cx, walk->confinement, folder, S_IFDIR);
    if (descriptor < 0)
        return false;
    close(descriptor);
    if (depth > MAX_FOLDER_DEPTH)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "%s is over %d folders deep", folder, MAX_FOLDER_DEPTH);
    TextList names = {0};
    if (!context_check(cx) || !directory_list(cx, folder, &names))
        return false;
    for (size_t i = 0; i < names.count && !failed(cx); i++) {
        const char *path = path_join(cx, folder, names.items[i]);
        if (!path || fnmatch(pattern, names.items[i], FNM_PERIOD) != 0)
            continue;
        if (is_folder(path))
            list_folder(cx, walk, path, "[!_]*", depth + 1);
        else
            list_push(cx, walk->files, path);
    }
    return !failed(cx);
}

bool confine_list(Context *cx, const Confinement *confinement, const char *path, TextList *files)
{
    path = make_absolute(cx, confinement, path);
    if (!path)
        return false;
    bool is_pattern = strpbrk(path_name(path), "*?") && !path_exists(path);
    if (!is_pattern && !is_folder(path))
        return list_push(cx, files, path);
    const char *folder = is_pattern ? path_parent(cx, path) : path;
    size_t before = files->count;
    if (!folder || !list_folder(cx, &(Walk){confinement, files}, folder, is_pattern ? path_name(path) : "[!_]*", 0))
        return false;
    return files->count > before || reject(cx, SQLSTATE_IO_ERROR, "there are no files in %s", path);
}
