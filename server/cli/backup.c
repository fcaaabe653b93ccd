/* The copy is gathered beside its directory and renamed once it is whole, so no server can start from half of one. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/connection.h"
#include "io/scratch.h"

typedef struct Copy {
    const char *directory;
    TextList directories;
    File file;
    uint64_t file_size, files, bytes;
} Copy;

static bool close_file(Context *cx, Copy *copy)
{
    if (copy->file.descriptor < 0)
        return true;
    bool is_synced = !failed(cx) && file_sync(cx, &copy->file);
    file_close(&copy->file);
    return is_synced;
}

/* `piece` is NULL for a directory. */
static bool take_row(Context *cx, Copy *copy, String name, const String *piece)
{
    if (memmem(name.data, name.length, "..", 2))
        return reject(cx, SQLSTATE_LINK_FAILURE, "the server named a file outside the backup");
    const char *path = arena_printf(cx, "%s/%.*s", copy->directory, (int)name.length, name.data);
    if (!path)
        return false;
    if (!piece)
        return directory_create(cx, path) && list_push(cx, &copy->directories, path);
    if (copy->file.descriptor < 0 || strcmp(copy->file.path, path) != 0) {
        if (!close_file(cx, copy) || !file_open(cx, path, FILE_CREATE, &copy->file))
            return false;
        copy->file_size = 0;
        copy->files++;
    }
    copy->file_size += piece->length;
    copy->bytes += piece->length;
    return file_write_at(cx, &copy->file, copy->file_size - piece->length, *piece);
}

static bool take_batch(Context *cx, Copy *copy, const Frame *batch)
{
    if (batch->field_count != 2 || batch->fields[0].type.id != TYPE_VARCHAR || batch->columns[0].nulls ||
        batch->fields[1].type.id != TYPE_VARBINARY)
        return reject(cx, SQLSTATE_LINK_FAILURE, "the reply is not a backup");
    for (size_t row = 0; row < batch->row_count; row++)
        if (!take_row(cx, copy, ((const String *)batch->columns[0].values)[row], frame_cell(batch, 1, row)))
            return false;
    return true;
}

static bool receive(Context *cx, Link *link, Copy *copy)
{
    if (!link_send(cx, link, &(ClientRequest){"/ashlar/api/backup", QUERY_MEDIA_TYPE, STRING("{}")}))
        return false;
    for (const Frame *frame; (frame = link_next(cx, link)) && frame->kind != FRAME_END;)
        if (frame->kind == FRAME_BATCH && !take_batch(cx, copy, frame))
            break;
    if (!close_file(cx, copy) || failed(cx))
        return false;
    for (size_t i = 0; i < copy->directories.count; i++)
        if (!directory_sync(cx, copy->directories.items[i]))
            return false;
    return directory_sync(cx, copy->directory);
}

static bool back_up(Context *cx, Link *link, const char *directory)
{
    TextList names = {0};
    if (path_exists(directory) && (!directory_list(cx, directory, &names) || names.count > 0))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "%s is not empty", directory);
    char *path = arena_text(cx, string_of(directory));
    const char *parent = path ? dirname(path) : NULL;
    if (!parent || !link_open(cx, link) || !directory_create(cx, parent))
        return false;
    Copy copy = {.directory = scratch_directory(cx, parent), .file.descriptor = -1};
    if (!copy.directory || !receive(cx, link, &copy))
        return false;
    if (rename(copy.directory, directory) != 0)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot create %s: %s", directory, strerror(errno));
    printf("Copied %" PRIu64 " files, %" PRIu64 " bytes. To use the copy: ashlar serve --data %s\n", copy.files,
           copy.bytes, directory);
    return directory_sync(cx, parent);
}

int backup_command(int argc, char **argv)
{
    Link link = {0};
    int option = link_read_options(&link, argc, argv);
    if (option != -1 || optind != argc - 1)
        return command_usage(argv[0], option);
    Context cx;
    context_init(&cx, NULL);
    back_up(&cx, &link, argv[optind]);
    return command_finish(&cx);
}
