#include "exec/sort/sorted_buckets.h"

#include "exec/splitter.h"

enum {
    ROWS_PER_PIECE = 192 /* of a bucket; the rows that are split at once should stay in the cache */
};

typedef struct BucketLane {
    Splitter input;
    Context holder; /* of the bucket, which one common key can make as large as the input */
    Budget budget;
    ColumnStore *bucket;
    Buffer sorted; /* row numbers */
    size_t next_row;
    Arena output;
} BucketLane;

struct SortedBuckets {
    Operator *owner;
    ColumnList columns;
    SortOrder order;
    size_t shared_keys, bucket_count;
    BucketLane *lanes;
    atomic_size_t next;
};

SortedBuckets *sorted_buckets_new(Operator *owner, ColumnList columns, SortOrder order, size_t shared_keys)
{
    Context *cx = operator_context(owner);
    SortedBuckets *buckets = arena_new(cx, SortedBuckets);
    BucketLane *lanes = arena_array(cx, BucketLane, owner->runtime->lane_count);
    if (!buckets || !lanes || !spill_file_prepare(owner->runtime))
        return NULL;
    *buckets = (SortedBuckets){
        owner, columns, order, shared_keys, partition_count_for(owner->runtime, owner->rel->estimated_rows), lanes};
    return buckets;
}

bool sorted_buckets_add(SortedBuckets *buckets, Lane *lane, const Batch *batch)
{
    Splitter *input = &buckets->lanes[lane->number].input;
    Vector *keys = scratch_array(lane->cx, &lane->scratch, Vector, buckets->shared_keys);
    if (!keys || (!input->rows && !splitter_init(lane, buckets->owner, buckets->columns, input)))
        return false;
    input->keeps_in_memory = true;
    input->shape.partition_count = buckets->bucket_count;
    for (size_t i = 0; i < buckets->shared_keys; i++)
        keys[i] = batch->columns[buckets->order.keys[i].column];
    if (!splitter_hash(input, keys, buckets->shared_keys, batch->count) ||
        !column_store_append(lane->cx, input->rows, batch->columns, NULL, batch->count))
        return false;
    bool has_room = input->rows->count < ROWS_PER_PIECE * buckets->bucket_count &&
                    !runtime_should_spill(buckets->owner->runtime, column_store_bytes(input->rows));
    return has_room || splitter_flush(input);
}

bool sorted_buckets_finish(SortedBuckets *buckets, size_t *rows)
{
    *rows = 0;
    for (size_t number = 0; number < buckets->owner->runtime->lane_count; number++) {
        Splitter *input = &buckets->lanes[number].input;
        if (!splitter_flush(input))
            return context_take_error(operator_context(buckets->owner), input->cx);
        if (input->rows)
            column_store_release(input->rows);
        *rows += spool_rows(input->partitions);
    }
    return true;
}

static bool open_reader(const SortedBuckets *buckets, Lane *lane, BucketLane *own)
{
    context_init_overflowing(&own->holder, &own->budget, lane->cx);
    own->sorted = buffer_for(&own->holder);
    own->output.budget = lane->cx->arena.budget;
    const Physical *physicals = physicals_of_columns(&own->holder, buckets->columns);
    own->bucket = physicals ? column_store_new(&own->holder, physicals, buckets->columns.count) : NULL;
    return context_take_error(lane->cx, &own->holder);
}

static bool sort_bucket(const SortedBuckets *buckets, BucketLane *own, size_t bucket)
{
    Context *cx = &own->holder;
    column_store_clear(own->bucket);
    own->next_row = own->sorted.length = 0;
    for (size_t writer = 0; writer < buckets->owner->runtime->lane_count; writer++) {
        if (!spool_load(cx, &own->output, buckets->lanes[writer].input.partitions, bucket, own->bucket))
            return false;
    }
    uint32_t *rows = buffer_extend(cx, &own->sorted, own->bucket->count * sizeof *rows);
    return rows && sort_rows(cx, own->bucket->columns, buckets->order, own->bucket->count, rows);
}

bool sorted_buckets_next(SortedBuckets *buckets, Lane *lane, Batch *out)
{
    BucketLane *own = &buckets->lanes[lane->number];
    out->count = 0;
    if (!own->bucket && !open_reader(buckets, lane, own))
        return false;
    while (own->next_row == own->bucket->count) {
        size_t bucket = atomic_fetch_add(&buckets->next, 1);
        if (bucket >= buckets->bucket_count)
            return true;
        if (!sort_bucket(buckets, own, bucket))
            return context_take_error(lane->cx, &own->holder);
    }
    const uint32_t *rows = (const uint32_t *)own->sorted.data + own->next_row;
    size_t count = MIN(own->bucket->count - own->next_row, (size_t)VECTOR_CAPACITY);
    own->next_row += count;
    arena_reset(&own->output);
    return batch_take(lane->cx, &own->output, &(Batch){own->bucket->columns, buckets->columns.count}, rows, count, out);
}

void sorted_buckets_release(SortedBuckets *buckets)
{
    for (size_t number = 0; buckets && number < buckets->owner->runtime->lane_count; number++) {
        BucketLane *own = &buckets->lanes[number];
        splitter_release(&own->input);
        buffer_free(&own->sorted);
        arena_free(&own->output);
        context_free(&own->holder);
    }
}
