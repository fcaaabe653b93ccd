/* splitter.h: rows as one lane gathers them, and the hash partitions to which it moves them. */
#pragma once
#include "exec/spool.h"
#include "vector/column_store.h"

typedef struct Splitter {
    Context *cx;
    Operator *owner;
    SpoolShape shape;
    ColumnStore *rows; /* not yet in a partition */
    Buffer hashes;     /* of the first so many of them */
    Spool *partitions;
    bool keeps_in_memory; /* while the budget allows; otherwise the partitions start on disk */
} Splitter;

MUST_USE bool splitter_init(Lane *lane, Operator *owner, ColumnList columns, Splitter *splitter);

/* Notes the keys of the next rows whose hashes are not yet known. */
MUST_USE bool splitter_hash(Splitter *splitter, const Vector *keys, size_t key_count, size_t count);

/* Moves the rows, all of which must be hashed, to their partitions. */
MUST_USE bool splitter_flush(Splitter *splitter);

/* The splitter may be zeroed. */
void splitter_release(Splitter *splitter);
