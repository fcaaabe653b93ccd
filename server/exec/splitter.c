#include "exec/splitter.h"

bool splitter_init(Lane *lane, Operator *owner, ColumnList columns, Splitter *splitter)
{
    Context *cx = lane->cx;
    const Physical *physicals = physicals_of_columns(cx, columns);
    ColumnStore *rows = physicals ? column_store_new(cx, physicals, columns.count) : NULL;
    *splitter = (Splitter){cx, owner, {physicals, columns.count, 0, PARTITION_COUNT}, rows, buffer_for(cx)};
    return rows != NULL;
}

bool splitter_hash(Splitter *splitter, const Vector *keys, size_t key_count, size_t count)
{
    uint64_t *hashes = buffer_extend(splitter->cx, &splitter->hashes, count * sizeof *hashes);
    if (hashes)
        vector_hash(keys, key_count, count, hashes);
    return hashes != NULL;
}

bool splitter_flush(Splitter *splitter)
{
    if (!splitter->rows || splitter->rows->count == 0)
        return true;
    if (!splitter->partitions) {
        splitter->partitions = spool_new(splitter->cx, splitter->owner, splitter->shape);
        if (!splitter->partitions || (!splitter->keeps_in_memory && !spool_evict(splitter->partitions)))
            return false;
    }
    bool spilled = spool_scatter(splitter->partitions, splitter->rows->columns, NULL, (uint64_t *)splitter->hashes.data,
                                 splitter->rows->count);
    if (splitter->keeps_in_memory &&
        !runtime_should_spill(splitter->owner->runtime, column_store_bytes(splitter->rows)))
        column_store_clear(splitter->rows);
    else
        column_store_release(splitter->rows);
    buffer_free(&splitter->hashes);
    return spilled;
}

void splitter_release(Splitter *splitter)
{
    if (splitter->rows)
        column_store_release(splitter->rows);
    buffer_free(&splitter->hashes);
    spool_release(splitter->partitions);
}
