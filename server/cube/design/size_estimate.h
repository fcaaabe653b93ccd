/* size_estimate.h: how large an index would be, from one pass over a sample of its model's rows. */
#pragma once
#include "catalog/model/segment.h"
#include "plan/rel.h"

typedef LIST(const ModelIndex *) IndexList;

/* One row: the joined rows of the sample, and then about how many groups each of the indexes has in them. */
const Rel *plan_sample_groups(Context *cx, const Snapshot *snapshot, const Model *model, IndexList indexes);

IndexSize estimate_index_size(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index,
                              uint64_t sample_rows, uint64_t sample_groups);
