#include "catalog/recovery.h"

#include <stdlib.h>

#include "catalog/checkpoint.h"
#include "catalog/entry.h"
#include "catalog/model/codec.h"

static bool require_empty(Context *cx, const Database *database, const char *directory)
{
    TextList names = {0};
    if (!directory_create(cx, directory) || !directory_list(cx, directory, &names))
        return false;
    return names.count == 0 || reject(cx, SQLSTATE_DATA_DAMAGED, "%s/" CHECKPOINT_FILE " is missing, but %s holds data",
                                      database->directory, directory);
}

bool recovery_create(Context *cx, Database *database)
{
    const Snapshot *empty = draft_new(cx, NULL);
    return empty && require_empty(cx, database, database->log_directory) &&
           require_empty(cx, database, database->parts_directory) &&
           checkpoint_create(cx, database->directory, empty, 0);
}

static bool reject_gap(Context *cx, const Recovery *recovery, const char *path)
{
    return reject(cx, SQLSTATE_DATA_DAMAGED, "the log is damaged: commit %llu should come before %s, and is missing",
                  (unsigned long long)recovery->draft->commit + 1, path);
}

static bool start_file(Context *cx, void *argument, const char *path, uint64_t first_commit)
{
    const Recovery *recovery = argument;
    return first_commit <= recovery->draft->commit + 1 || reject_gap(cx, recovery, path);
}

static bool replay_commits(Context *cx, Recovery *recovery, const char *path, Decoder *in)
{
    Snapshot *draft = recovery->draft;
    while (in->rest.length > 0) {
        uint64_t commit = decode_number(in);
        if (commit <= draft->commit)
            return true; /* a frame lies wholly before a checkpoint or wholly after it */
        if (commit != draft->commit + 1)
            return reject_gap(cx, recovery, path);
        draft->commit = commit;
        recovery->last_id = decode_number(in);
        for (size_t count = decode_count(in); count > 0; count--)
            if (!record_apply(cx, &recovery->replay, path, in, draft, decode_number(in)))
                return false;
        draft_forget_touched(draft);
    }
    return true;
}

bool recovery_replay(Context *cx, Recovery *recovery, const char *path, String contents)
{
    recovery->replayed_bytes += contents.length;
    Context scratch;
    context_init_child(&scratch, cx);
    replay_commits(&scratch, recovery, path, &(Decoder){contents});
    return context_end_child(cx, &scratch);
}

static bool read_frame(Context *cx, void *recovery, const char *path, String contents)
{
    return recovery_replay(cx, recovery, path, contents);
}

bool recovery_mark_unsound_models(Context *cx, const Snapshot *snapshot)
{
    ObjectList objects = {0};
    if (!snapshot_objects(cx, snapshot, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Model *model = objects.items[i]->kind == OBJECT_MODEL ? model_if_readable(cx, objects.items[i]) : NULL;
        if (model && !model_is_sound(model, snapshot))
            entry_of(objects.items[i])->definition->is_unsound = true;
    }
    return !failed(cx);
}

const Snapshot *recovery_load(Context *cx, Database *database)
{
    Recovery recovery = {{database->parts_directory}, draft_new(cx, NULL)};
    bool loaded =
        recovery.draft && checkpoint_load(cx, database->directory, &recovery.replay, recovery.draft, &recovery.last_id);
    if (loaded) {
        draft_forget_touched(recovery.draft);
        database->checkpointed = recovery.draft->commit;
        loaded = commit_log_read(cx, database->log_directory, &(LogReader){start_file, read_frame, &recovery}) &&
                 recovery_mark_unsound_models(cx, recovery.draft);
    }
    counted_release(recovery.replay.files);
    database->last_id = recovery.last_id;
    database->commits.logged_bytes = recovery.replayed_bytes;
    return loaded ? recovery.draft : NULL;
}

static uint64_t file_number(const Part *part)
{
    return part_path(part) ? path_number(part_path(part), PART_EXTENSION) : 0;
}

static int compare_parts(const void *a, const void *b)
{
    return compare_numbers(file_number(*(Part *const *)a), file_number(*(Part *const *)b));
}

bool snapshot_parts(Context *cx, const Snapshot *snapshot, PartPointerList *parts)
{
    ObjectList objects = {0};
    if (!snapshot_objects(cx, snapshot, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++)
        for (size_t part = 0; part < objects.items[i]->parts.count; part++)
            list_push(cx, parts, objects.items[i]->parts.items[part].part);
    if (parts->count)
        qsort((void *)parts->items, parts->count, sizeof(Part *), compare_parts);
    return !failed(cx);
}

bool recovery_remove_orphans(Context *cx, const Database *database, const Snapshot *snapshot)
{
    PartPointerList parts = {0};
    TextList names = {0};
    if (!snapshot_parts(cx, snapshot, &parts) || !directory_list(cx, database->parts_directory, &names))
        return false;
    for (size_t i = 0, next = 0; i < names.count; i++) {
        uint64_t number = path_number(names.items[i], PART_EXTENSION);
        while (next < parts.count && file_number(parts.items[next]) < number)
            next++;
        if (number == 0 || (next < parts.count && file_number(parts.items[next]) == number))
            continue;
        const char *path = path_join(cx, database->parts_directory, names.items[i]);
        if (!path || !file_remove(cx, path))
            return false;
    }
    return true;
}
