/* Copying a data directory, and checking one. */
#include "catalog/checkpoint.h"
#include "catalog/recovery.h"

/* A copy of a damaged part would be no backup. */
static bool copy_part(Context *cx, Part *part, const char *directory)
{
    Context scratch; /* a part from a bucket stays in the cache for as long as this lasts */
    context_init_child(&scratch, cx);
    const char *path = path_join(&scratch, directory, path_name(part_path(part)));
    String bytes;
    bool is_copied = path && context_check(&scratch) && part_verify(&scratch, part) &&
                     part_bytes(&scratch, part, &bytes) && file_save(&scratch, path, bytes);
    return context_end_child(cx, &scratch) && is_copied;
}

static bool prepare_target(Context *cx, const char *directory)
{
    TextList names = {0};
    if (!directory_create(cx, directory) || !directory_list(cx, directory, &names))
        return false;
    return names.count == 0 || reject(cx, SQLSTATE_IO_ERROR, "cannot back up to %s: it is not empty", directory);
}

/* The catalog comes last, so that no server starts from half a copy. */
bool database_backup(Context *cx, Database *database, const Snapshot *snapshot, const char *directory)
{
    const char *parts_directory = path_join(cx, directory, PARTS_DIRECTORY);
    PartPointerList parts = {0};
    if (!parts_directory || !prepare_target(cx, directory) || !directory_create(cx, parts_directory) ||
        !snapshot_parts(cx, snapshot, &parts))
        return false;
    for (size_t i = 0; i < parts.count; i++)
        if (part_path(parts.items[i]) && !copy_part(cx, parts.items[i], parts_directory))
            return false;
    return directory_sync(cx, parts_directory) && checkpoint_create(cx, directory, snapshot, database->last_id);
}

/* Moves the error in cx to the list. */
static bool note_problem(Context *cx, const Object *owner, TextList *problems)
{
    Error error = cx->error;
    context_clear_error(cx);
    const char *line = owner ? arena_printf(cx, "%s (%s \"%s\")", error.message, object_noun(owner), owner->name)
                             : arena_text(cx, string_of(error.message));
    return line && list_push(cx, problems, line);
}

static void check_parts(Context *cx, const Snapshot *snapshot, TextList *problems)
{
    ObjectList objects = {0};
    if (!snapshot_objects(cx, snapshot, &objects))
        return;
    for (size_t i = 0; i < objects.count; i++) {
        const Object *object = objects.items[i];
        for (size_t part = 0; part < object->parts.count; part++)
            if (!part_verify(cx, object->parts.items[part].part) && !note_problem(cx, object, problems))
                return;
    }
}

bool database_check(Context *cx, const char *directory, TextList *problems)
{
    Database *database = database_open(cx, directory, &(DatabaseOptions){.is_read_only = true});
    if (!database)
        return failed_with(cx, SQLSTATE_DATA_DAMAGED) && note_problem(cx, NULL, problems);
    const Snapshot *snapshot = database_acquire(database);
    check_parts(cx, snapshot, problems);
    snapshot_release(snapshot);
    database_close(database);
    return !failed(cx);
}
