/* part_writer.h: turns batches into parts on the heap. A writer belongs to one thread at a time: parallel work makes
 * one for each lane, and they may share a layout and a sink. Its memory counts against the statement's budget. */
#pragma once
#include "storage/part.h"

enum {
    PART_TARGET_ROWS = 1 << 20
};

typedef struct PartLayout {
    const StoredColumnId *ids; /* of the batches' columns, in order; STORED_COLUMN_COMMIT may be one */
    const Physical *physicals;
    size_t column_count;
    /* Places of the columns that each part is sorted by, stably, ascending and with NULL last. With none, rows keep
     * the order they came in. */
    const uint32_t *key;
    size_t key_count;
    bool last_of_key_wins; /* of the rows of one part that share a key, keep only the latest */
    size_t part_rows;      /* 0 for PART_TARGET_ROWS. Wide rows, or a tight budget, end a part sooner */
    bool is_sorted; /* each writer gets its rows in the key's order already; last_of_key_wins then does nothing */
} PartLayout;

/* Takes over the reference to a finished part, even if it fails. Called on the writer's thread, with the context of
 * the call that finished the part. To keep the part, write part_bytes to a file and part_open that. */
typedef bool (*PartSink)(Context *cx, void *argument, Part *part);

typedef struct PartWriter PartWriter;

/* The writer is freed with cx, and the layout's arrays must last as long. Later calls may come with another context
 * of the same statement. */
MUST_USE PartWriter *part_writer_new(Context *cx, const PartLayout *layout, PartSink sink, void *argument);

/* Copies the rows, whose vectors have any shape. */
MUST_USE bool part_writer_append(Context *cx, PartWriter *writer, const Batch *batch);

/* Ends the current part, if it has rows. The writer can go on. */
MUST_USE bool part_writer_flush(Context *cx, PartWriter *writer);

/* One part from `count` rows, at least one and perhaps more than VECTOR_CAPACITY. */
MUST_USE Part *part_encode(Context *cx, const PartLayout *layout, const Vector *columns, size_t count);
