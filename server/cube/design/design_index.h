/* design_index.h: the index that a star needs of a model whose joins it matches. */
#pragma once
#include "cube/join_match.h"

/* Adds the dimensions and measures to the model, which is match->model, and gives a completed index with no name or
 * id. False with no error if no index can answer the star. */
MUST_USE bool design_index(Context *cx, const Snapshot *snapshot, Model *model, const JoinMatch *match,
                           ModelIndex *index);
