/* sink.h: runs a piece plan into parts that are ready to be committed. */
#pragma once
#include "cube/piece_plan.h"

typedef struct WrittenPiece {
    PartList parts;
    uint64_t source_rows; /* the joined rows that it stands for */
} WrittenPiece;

/* Fills a zeroed piece for each of the plan's regions. The plan's memory is `work`'s, which has the error after a
 * failure; the parts last as long as `keeper`. With no database they stay on the heap. */
MUST_USE bool write_pieces(Context *work, Context *keeper, Database *database, const ModelIndex *index,
                           const PiecePlan *plan, WrittenPiece *pieces);

/* The same, grouping in so many dense arrays. */
MUST_USE bool write_pieces_densely(Context *work, Context *keeper, Database *database, const ModelIndex *index,
                                   const PiecePlan *plan, size_t copies, WrittenPiece *pieces);
