#include "exec/sort/sort_merge.h"

typedef struct Run {
    const Spool *spool;
    size_t next_chunk;
    Arena memory;
    Batch rows;
    size_t row;
} Run;

struct SortMerge {
    Context *cx;
    SortOrder order;
    Run *runs;
    size_t run_count;
    Run **heap; /* the runs that have rows left, the least first */
    size_t heap_size;
};

static void release(void *argument)
{
    SortMerge *merge = argument;
    for (size_t i = 0; i < merge->run_count; i++)
        arena_free(&merge->runs[i].memory);
}

static bool read_chunk(SortMerge *merge, Run *run)
{
    arena_reset(&run->memory);
    run->row = 0;
    return spool_read(merge->cx, &run->memory, run->spool, 0, run->next_chunk++, &run->rows, NULL);
}

static bool precedes(const SortMerge *merge, const Run *a, const Run *b)
{
    int order = compare_rows(merge->order, a->rows.columns, a->row, b->rows.columns, b->row);
    return order ? order < 0 : a < b;
}

static void sift_down(SortMerge *merge, size_t place)
{
    Run **heap = merge->heap;
    for (size_t child; (child = 2 * place + 1) < merge->heap_size; place = child) {
        if (child + 1 < merge->heap_size && precedes(merge, heap[child + 1], heap[child]))
            child++;
        if (!precedes(merge, heap[child], heap[place]))
            return;
        Run *parent = heap[place];
        heap[place] = heap[child];
        heap[child] = parent;
    }
}

SortMerge *sort_merge_new(Context *cx, Spool *const *runs, size_t run_count, SortOrder order)
{
    SortMerge *merge = arena_new(cx, SortMerge);
    if (!merge)
        return NULL;
    *merge = (SortMerge){cx,       order, arena_array(cx, Run, run_count), run_count, arena_array(cx, Run *, run_count),
                         run_count};
    if (failed(cx) || !context_defer(cx, release, merge))
        return NULL;
    for (size_t i = 0; i < run_count; i++) {
        merge->runs[i] = (Run){.spool = runs[i], .memory.budget = cx->arena.budget};
        merge->heap[i] = &merge->runs[i];
        if (!read_chunk(merge, &merge->runs[i]))
            return NULL;
    }
    for (size_t place = run_count / 2; place-- > 0;)
        sift_down(merge, place);
    return merge;
}

bool sort_merge_next(SortMerge *merge, Batch *out)
{
    out->count = 0;
    while (merge->heap_size > 0 && out->count < VECTOR_CAPACITY) {
        Run *least = merge->heap[0];
        if (least->row < least->rows.count) {
            for (size_t i = 0; i < out->column_count; i++)
                vector_set(&out->columns[i], out->count, vector_get(&least->rows.columns[i], least->row));
            out->count++;
            /* The output points into this chunk, so it must leave before the next chunk is read. */
            if (++least->row == least->rows.count)
                break;
        } else if (least->next_chunk == spool_chunk_count(least->spool, 0)) {
            merge->heap[0] = merge->heap[--merge->heap_size];
        } else if (!read_chunk(merge, least)) {
            return false;
        }
        sift_down(merge, 0);
    }
    return true;
}
