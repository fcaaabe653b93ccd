/* recovery.h: from the files of a data directory to its latest snapshot. */
#pragma once
#include "catalog/database_state.h"
#include "catalog/record.h"

/* Makes an empty catalog, unless the directory shows signs of one that was lost. */
MUST_USE bool recovery_create(Context *cx, Database *database);

typedef struct Recovery {
    Replay replay;
    Snapshot *draft;
    ObjectId last_id;
    uint64_t replayed_bytes;
} Recovery;

/* Applies the commits of a frame, which was read from `path`, unless the draft has them already. */
MUST_USE bool recovery_replay(Context *cx, Recovery *recovery, const char *path, String contents);

/* For a snapshot that is not yet shared. A model that names a table or column which it lacks is left unused, like one
 * that cannot be read, and the rest of the data opens. */
MUST_USE bool recovery_mark_unsound_models(Context *cx, const Snapshot *snapshot);

/* Reads the checkpoint and replays the log. Released with cx. */
MUST_USE const Snapshot *recovery_load(Context *cx, Database *database);

typedef LIST(Part *) PartPointerList;

/* The parts of all objects, in order of path, with those on the heap first. */
MUST_USE bool snapshot_parts(Context *cx, const Snapshot *snapshot, PartPointerList *parts);

/* Removes the part files that the snapshot does not use: those of statements that never committed, and those that
 * were still being read when the server stopped. */
MUST_USE bool recovery_remove_orphans(Context *cx, const Database *database, const Snapshot *snapshot);
