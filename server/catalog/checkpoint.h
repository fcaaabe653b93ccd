/* checkpoint.h: catalog.db, the SQLite file that holds every object as of one commit. It is read at the start and
 * written in the background; no statement waits for it. */
#pragma once
#include "catalog/record.h"

#define CHECKPOINT_FILE "catalog.db"

/* Makes a new file, which appears whole or not at all. */
MUST_USE bool checkpoint_create(Context *cx, const char *directory, const Snapshot *snapshot, ObjectId last_id);

/* Brings a file that holds commit `since`, or a later one, up to the snapshot. */
MUST_USE bool checkpoint_update(Context *cx, const char *directory, const Snapshot *snapshot, ObjectId last_id,
                                uint64_t since);

/* Fills an empty draft. */
MUST_USE bool checkpoint_load(Context *cx, const char *directory, Replay *replay, Snapshot *draft, ObjectId *last_id);
