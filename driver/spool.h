/* spool.h: a whole result kept as its BATCH frames, for a cursor that scrolls and for results that the driver makes.
 * It stays in memory while it is small and moves to a temporary file after that. A zeroed Spool is empty. */
#pragma once
#include "driver/handle.h"
#include "shared/frame_reader.h"

typedef struct Spool {
    int64_t row_count;
    Bytes index;  /* where each batch starts, in rows and in bytes */
    Bytes frames; /* all of them; or, once there is a file, the one last loaded */
    FILE *file;
    uint64_t size;
} Spool;

bool spool_add(Spool *spool, void *handle, String frame, size_t row_count);
/* Unpacks the batch that holds `row`, which counts from 0. The reader must have read the result's schema. */
bool spool_load(Spool *spool, void *handle, int64_t row, FrameReader *reader, Frame *batch, int64_t *first_row);
void spool_free(Spool *spool);
