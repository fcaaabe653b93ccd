/* segment.h: what has been built of a model. A segment covers a region of the fact table: a range of the
 * partition column, and the rows that a range of commits wrote. It never names the table's parts, so compaction
 * leaves it alone.
 *
 *     commit ^   +-------+-------+
 *            |   |       | delta |     A model's segments do not overlap. Those with the same range of values form
 *            |   | base  +-------+     a slice, and cover its commits from the first, with no gap.
 *            |   |       | base  |
 *            +---+-------+-------+---> partition column
 *
 * NULL counts as the least value. Each segment is an object under its model, and owns the parts of its pieces. */
#pragma once
#include "catalog/model/model.h"

/* One index over one segment. */
typedef struct Piece {
    uint32_t index;
    uint32_t first_part, part_count; /* among the segment's parts */
    uint64_t rows, bytes;
    /* Fields whose expression raised an error on some row. Each has a second column, with the error of each cell. */
    FieldList marked;
} Piece;

typedef struct Segment {
    ObjectId id;
    RowRegion region;
    uint64_t fact_rows;
    uint64_t read_at; /* the commit as of which its pieces and proofs hold, for all the model's tables */
    /* The joins under which no row has two matches; and those under which each row has one at least, unless an inner
     * join on the way there from the fact table drops the row. */
    RoleSet unique, matched;
    int64_t built_at;   /* on clock_wall(): what it holds of a source is as of then. Of a merged one, the earliest */
    LIST(Piece) pieces; /* in order of index */
    PartList parts;
} Segment;

typedef LIST(Segment) SegmentList;

static inline StoredColumnId field_column(FieldId field)
{
    return field + 1;
}

static inline StoredColumnId field_error_column(FieldId field)
{
    return MODEL_MAX_FIELDS + field + 1;
}

/* Every row that the model's fact table has, or will have. */
static inline RowRegion model_whole_region(const Model *model)
{
    return (RowRegion){0, COMMIT_PENDING, model->partition, INT64_MIN, INT64_MAX, true};
}

static inline RowRegion region_with_range(RowRegion region, int64_t low, int64_t high)
{
    return (RowRegion){region.first_commit, region.last_commit, region.column, low, high, low == INT64_MIN};
}

static inline RowRegion region_with_commits(RowRegion region, uint64_t first, uint64_t last)
{
    region.first_commit = first;
    region.last_commit = last;
    return region;
}

/* Orders segments by range, and then by commit. */
int segment_compare(const void *first, const void *second);

/* In that order. The list is the caller's to change. */
MUST_USE bool model_segments(Context *cx, const Snapshot *snapshot, const Model *model, SegmentList *segments);

/* NULL if the index has not been built over the segment. */
const Piece *segment_piece(const Segment *segment, uint32_t index);

typedef struct IndexSize {
    size_t segments; /* that it has been built over */
    uint64_t rows, bytes;
} IndexSize;

IndexSize index_size(SegmentList segments, uint32_t index);
uint64_t segments_bytes(SegmentList segments);

MUST_USE bool segment_collect_parts(Context *cx, const Segment *segment, const Piece *piece, PartList *parts);

/* Adds a piece that has these parts. Its place among the parts, its rows and its bytes are worked out. */
MUST_USE bool segment_add_piece(Context *cx, Segment *segment, uint32_t index, PartList parts, FieldList marked);

MUST_USE bool transaction_put_segment(Context *cx, Transaction *transaction, const Model *model,
                                      const Segment *segment);
