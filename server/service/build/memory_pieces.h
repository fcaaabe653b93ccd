/* memory_pieces.h: pieces of indexes over the rows that no segment covers yet (cube/uncovered.h), built by the query
 * that finds the same rows uncovered once too often. Thread-safe, and bounded: the least recently asked for go first.
 *
 * Nothing invalidates them. They name the version and the regions that they were built from, and serve only those. */
#pragma once
#include "cube/uncovered.h"

typedef struct MemoryPieces MemoryPieces;

/* It lives in cx. Builds are charged to the budget while they run. */
MUST_USE MemoryPieces *memory_pieces_new(Context *cx, Budget *budget);

/* As PieceSource's `find`. Only a call with `may_build` counts towards a build. It never waits for another query's
 * build, and one of its own that fails is no error. */
MUST_USE bool memory_pieces_find(Context *cx, MemoryPieces *store, const UncoveredRows *rows, bool may_build,
                                 SegmentList *segments);
