#include "service/build/state.h"

RegionList target_regions(Context *cx, TargetList targets)
{
    RegionList regions = {0};
    for (size_t i = 0; i < targets.count; i++)
        list_push(cx, &regions, targets.items[i]->segment.region);
    return regions;
}

uint64_t target_fact_rows(TargetList targets)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < targets.count; i++)
        rows += targets.items[i]->segment.fact_rows;
    return rows;
}

const Piece *smallest_parent(const Model *model, const Segment *segment, const ModelIndex *index)
{
    const Piece *smallest = NULL;
    for (size_t i = 0; i < segment->pieces.count; i++) {
        const Piece *piece = &segment->pieces.items[i];
        if (smallest && smallest->rows <= piece->rows)
            continue;
        const ModelIndex *parent = model_index_by_id(model, piece->index);
        if (parent && parent->is_table == index->is_table && field_set_includes(&parent->fields, &index->fields))
            smallest = piece;
    }
    return smallest;
}
