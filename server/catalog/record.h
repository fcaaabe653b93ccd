/* record.h: the stored form of a change to one object. The log holds changes from one version to the next; the
 * checkpoint holds each object as a change from nothing. docs/formats.md has the layout. */
#pragma once
#include "catalog/draft.h"
#include "storage/part_cache.h"

/* Either may be NULL. */
void record_encode(Encoder *out, const Entry *before, const Entry *after);

typedef struct Replay {
    const char *parts_directory;
    Tree *files;      /* the parts opened so far, so that each file has one; the caller releases it */
    PartCache *cache; /* for parts in a bucket, in place of the two above */
} Replay;

/* Applies a change, which was read from the file `source`, to the draft. */
MUST_USE bool record_apply(Context *cx, Replay *replay, const char *source, Decoder *in, Snapshot *draft, ObjectId id);
