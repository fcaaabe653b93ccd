/* Evaluates a node once for each entry of a dictionary, in place of once for each row. It waits until enough rows have
 * come to repay the work, and leaves to the rows any dictionary that has an entry on which the node fails. */
#include "expr/node.h"
#include "expr/program.h"

enum {
    CACHE_SLOTS = 8,
    ROWS_PER_ENTRY = 2,
    MAX_ENTRIES = 1 << 20,
    MAX_CACHED_BYTES = 32 << 20 /* for one evaluator: results last as long as it does */
};

typedef struct CacheSlot {
    uint64_t id, last_frame;
    size_t rows_seen;
    bool is_refused;
    const EntryValues *values;
} CacheSlot;

struct DictionaryCache {
    CacheSlot slots[CACHE_SLOTS];
};

static bool compute_run(Evaluator *evaluator, Node *node, Vector entries, size_t count, Vector out)
{
    Context *cx = evaluator->cx;
    EvaluationFrame frame = {++evaluator->last_frame, count, .entries = &entries};
    Vector computed;
    arena_reset(evaluator->arena);
    if (!compute(evaluator, node, &frame, &computed))
        return false;
    vector_copy(&computed, NULL, count, &out);
    return out.physical != PHYSICAL_STRING || vector_keep_strings(cx, &cx->arena, &out, count);
}

static const EntryValues *compute_entries(Evaluator *evaluator, Node *node, const Dictionary *source)
{
    Context *cx = evaluator->cx;
    EntryValues *values = arena_new(cx, EntryValues);
    Vector out;
    if (!values || !vector_new(cx, &cx->arena, physical_of(node->expr->type), source->count, true, &out))
        return NULL;
    bool done = true;
    evaluator->arena = &evaluator->entry_scratch;
    for (size_t first = 0; done && first < source->count; first += VECTOR_CAPACITY)
        done = compute_run(evaluator, node, vector_slice(source->entries, first),
                           MIN(source->count - first, (size_t)VECTOR_CAPACITY), vector_slice(out, first));
    evaluator->arena = &evaluator->scratch;
    if (!done)
        return NULL;
    vector_drop_unused_nulls(&out, source->count);
    values->dictionary = (Dictionary){dictionary_new_id(), out, source->count};
    if (node->expr->type.id != TYPE_BOOLEAN)
        return values;
    uint8_t *truths = scratch_array(cx, &cx->arena, uint8_t, source->count);
    if (!truths)
        return NULL;
    truths_of_values(&out, source->count, truths);
    values->truths = truths;
    return values;
}

static bool fill_slot(Evaluator *evaluator, Node *node, const Dictionary *source, CacheSlot *slot)
{
    Context *cx = evaluator->cx;
    size_t size_before = cx->arena.size;
    slot->is_refused = evaluator->cached_bytes > MAX_CACHED_BYTES || budget_is_tight(cx->arena.budget);
    if (slot->is_refused)
        return true;
    slot->values = compute_entries(evaluator, node, source);
    evaluator->cached_bytes += cx->arena.size - size_before;
    slot->is_refused = !slot->values;
    if (failed_on_data(cx) || failed_with(cx, SQLSTATE_LIMIT_EXCEEDED))
        context_clear_error(cx);
    return !failed(cx);
}

bool evaluate_by_entry(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, const EntryValues **values,
                       const uint32_t **codes)
{
    *values = NULL;
    if (node->column < 0 || node->operand_count == 0 || frame->entries)
        return true;
    Vector column = evaluator->batch->columns[node->column];
    if (column.shape != VECTOR_DICTIONARY || column.dictionary->count > MAX_ENTRIES)
        return true;
    if (!node->cache && !(node->cache = arena_new(evaluator->cx, DictionaryCache)))
        return false;
    CacheSlot *slot = &node->cache->slots[column.dictionary->id % CACHE_SLOTS];
    if (slot->id != column.dictionary->id)
        *slot = (CacheSlot){column.dictionary->id};
    slot->rows_seen += slot->last_frame == frame->id ? 0 : frame->count;
    slot->last_frame = frame->id;
    if (!slot->values && !slot->is_refused && slot->rows_seen >= (size_t)column.dictionary->count * ROWS_PER_ENTRY &&
        !fill_slot(evaluator, node, column.dictionary, slot))
        return false;
    if (slot->values && frame->rows &&
        !vector_take(evaluator->cx, evaluator->arena, &column, frame->rows, frame->count, &column))
        return false;
    *values = slot->values;
    *codes = column.codes;
    return true;
}
