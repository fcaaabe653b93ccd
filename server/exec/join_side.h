/* join_side.h: the rows of one side of a join, as one lane gathers them: in memory, or in hash partitions on disk. */
#pragma once
#include "exec/spool.h"
#include "vector/column_store.h"

typedef struct JoinSide {
    Context *cx;
    Operator *owner;
    SpoolShape shape;
    ColumnStore *rows; /* not yet in a partition */
    Buffer hashes;     /* of the first so many of them */
    Spool *partitions;
} JoinSide;

MUST_USE bool join_side_init(Lane *lane, Operator *owner, ColumnList columns, JoinSide *side);

/* Notes the keys of the next rows whose hashes are not yet known. */
MUST_USE bool join_side_hash(JoinSide *side, const Vector *keys, size_t key_count, size_t count);

/* Moves the rows, all of which must be hashed, to their partitions. */
MUST_USE bool join_side_spill(JoinSide *side);

/* The side may be zeroed. */
void join_side_release(JoinSide *side);
