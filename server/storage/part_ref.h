/* part_ref.h: a part as one snapshot sees it. A table, or an index, is a list of these. */
#pragma once
#include "base/list.h"

/* Immutable and reference-counted; a mapped file, or the same bytes on the heap for recent rows. */
typedef struct Part Part;

/* Names a column within its table or index for good, whatever is renamed or dropped. */
typedef uint32_t StoredColumnId;

/* Two BIGINT columns that every scan can read and filter on. */
#define STORED_COLUMN_COMMIT UINT32_C(0xFFFFFFFE)  /* the commit that wrote the row */
#define STORED_COLUMN_ADDRESS UINT32_C(0xFFFFFFFF) /* (the part's place in the scanned list << 32) | row */

typedef struct PartRef {
    Part *part;
    /* The commit of all its rows. 0 if they differ: the part then stores STORED_COLUMN_COMMIT. */
    uint64_t commit;
    const uint64_t *deleted; /* a bit for each row; NULL if none is deleted */
    size_t deleted_count;
} PartRef;

typedef LIST(PartRef) PartList;
