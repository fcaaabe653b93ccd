#include "io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#define PREFIX "ashlar-scratch-"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void discard_file(void *argument)
{
    File *file = argument;
    file_close(file);
    remove(file->path);
}

static void *cannot_create(Context *cx, const char *spill_directory)
{
    return fail(cx, errno == ENOSPC ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "cannot create a file in %s: %s",
                spill_directory, strerror(errno));
}

File *scratch_file(Context *cx, const char *spill_directory)
{
    File *file = arena_new(cx, File);
    char *path = arena_printf(cx, "%s/" PREFIX "XXXXXX", spill_directory);
    if (!file || !path)
        return NULL;
    *file = (File){mkostemp(path, O_CLOEXEC), path};
    if (file->descriptor < 0)
        return cannot_create(cx, spill_directory);
    return context_defer(cx, discard_file, file) ? file : NULL;
}

const char *scratch_directory(Context *cx, const char *spill_directory)
{
    char *path = arena_printf(cx, "%s/" PREFIX "XXXXXX", spill_directory);
    if (!path)
        return NULL;
    if (!mkdtemp(path))
        return cannot_create(cx, spill_directory);
    return context_defer(cx, remove_tree, path) ? path : NULL;
}

bool scratch_prepare(Context *cx, const char *spill_directory)
{
    TextList names = {0};
    if (!directory_create(cx, spill_directory) || !directory_list(cx, spill_directory, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(cx, spill_directory, names.items[i]);
        if (path && text_starts_with(names.items[i], PREFIX))
            remove_tree((char *)path);
    }
    return !failed(cx);
}
