#include "exec/join_side.h"

bool join_side_init(Lane *lane, Operator *owner, ColumnList columns, JoinSide *side)
{
    Context *cx = lane->cx;
    const Physical *physicals = physicals_of_columns(cx, columns);
    ColumnStore *rows = physicals ? column_store_new(cx, physicals, columns.count) : NULL;
    *side = (JoinSide){cx, owner, {physicals, columns.count, 0, PARTITION_COUNT}, rows, buffer_for(cx)};
    return rows != NULL;
}

bool join_side_hash(JoinSide *side, const Vector *keys, size_t key_count, size_t count)
{
    uint64_t *hashes = buffer_extend(side->cx, &side->hashes, count * sizeof *hashes);
    if (hashes)
        vector_hash(keys, key_count, count, hashes);
    return hashes != NULL;
}

bool join_side_spill(JoinSide *side)
{
    if (!side->rows || side->rows->count == 0)
        return true;
    if (!side->partitions) {
        side->partitions = spool_new(side->cx, side->owner, side->shape);
        if (!side->partitions || !spool_evict(side->partitions))
            return false;
    }
    bool spilled =
        spool_scatter(side->partitions, side->rows->columns, NULL, (uint64_t *)side->hashes.data, side->rows->count);
    column_store_release(side->rows);
    buffer_free(&side->hashes);
    return spilled;
}

void join_side_release(JoinSide *side)
{
    if (side->rows)
        column_store_release(side->rows);
    buffer_free(&side->hashes);
    spool_release(side->partitions);
}
