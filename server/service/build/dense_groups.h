/* dense_groups.h: groups an index's rows in an array that their code addresses. That needs no hashing and no sort, and
 * all cores then write parts, each from its own stretch of the array. */
#pragma once
#include "cube/piece_plan.h"

typedef struct DenseGroups DenseGroups;

/* A stretch of codes within one region. */
typedef struct CodeRange {
    uint64_t first, end;
} CodeRange;

typedef LIST(CodeRange) CodeRangeList;

/* How many copies of the array the threads should share for so many rows; 0 if the plan's own grouping is better. */
size_t dense_copies(const Context *cx, const PiecePlan *plan, uint64_t rows);

/* Runs the plan's `ungrouped`, and cuts the groups into ranges that each suit a part. They last as long as cx. */
MUST_USE DenseGroups *dense_groups_fill(Context *cx, const PiecePlan *plan, size_t copies, CodeRangeList *ranges);

/* Takes the next groups off the front of the range, as rows of the plan's `rel`; there may be none. Any thread may. */
MUST_USE bool dense_groups_read(Context *cx, Arena *arena, const DenseGroups *groups, CodeRange *range, Batch *rows);
