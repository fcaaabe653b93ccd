/* The items of an IN: compared one by one if they are few, looked up in a table of bytes if they are integers that lie
 * close together, and otherwise hashed. */
#include "expr/program.h"
#include "vector/key_table.h"

enum {
    FEW_ITEMS = 4,
    TABLE_BYTES = 4096,
    TABLE_BYTES_PER_ITEM = 32
};

struct ItemSet {
    Vector items; /* flat, without the NULLs */
    size_t count;
    Truth absent;   /* unknown if an item is NULL */
    uint8_t *table; /* the truth for least + i; the one at `span` is for all other values */
    uint64_t least, span;
    KeyTable *keys;
};

static bool build_table(Context *cx, ItemSet *set)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < set->count; i++) {
        least = MIN(least, set->items.integers[i]);
        greatest = MAX(greatest, set->items.integers[i]);
    }
    set->least = (uint64_t)least;
    if ((uint64_t)greatest - set->least >= TABLE_BYTES + set->count * TABLE_BYTES_PER_ITEM)
        return true;
    set->span = (uint64_t)greatest - set->least + 1;
    if (!(set->table = scratch_array(cx, &cx->arena, uint8_t, set->span + 1)))
        return false;
    memset(set->table, set->absent, set->span + 1);
    for (size_t i = 0; i < set->count; i++)
        set->table[(uint64_t)set->items.integers[i] - set->least] = TRUTH_TRUE;
    return true;
}

static bool build_keys(Context *cx, ItemSet *set)
{
    enum {
        SPARSENESS = 4 /* most probes miss, and a miss is quickest at an empty slot */
    };
    set->keys = key_table_new(cx, &(Physical){set->items.physical}, 1);
    if (!set->keys || !key_table_reserve(cx, set->keys, set->count * SPARSENESS))
        return false;
    for (size_t first = 0; first < set->count; first += VECTOR_CAPACITY) {
        uint64_t hashes[VECTOR_CAPACITY];
        uint32_t numbers[VECTOR_CAPACITY];
        size_t count = MIN(set->count - first, (size_t)VECTOR_CAPACITY);
        Vector items = vector_slice(set->items, first);
        vector_hash(&items, 1, count, hashes);
        if (!key_table_insert(cx, set->keys, &items, hashes, count, numbers))
            return false;
    }
    return true;
}

static ItemSet *item_set_new(Context *cx, const Expr *in)
{
    Physical physical = physical_of(in->operands[0]->type);
    ItemSet *set = arena_new(cx, ItemSet);
    if (!set || !vector_new(cx, &cx->arena, physical, in->operand_count, false, &set->items))
        return NULL;
    for (size_t i = 1; i < in->operand_count; i++) {
        if (in->operands[i]->constant.is_null)
            set->absent = TRUTH_UNKNOWN;
        else
            vector_set(&set->items, set->count++, in->operands[i]->constant);
    }
    if (set->count <= FEW_ITEMS)
        return set;
    if (physical == PHYSICAL_INT64 && !build_table(cx, set))
        return NULL;
    return set->table || build_keys(cx, set) ? set : NULL;
}

static void test_each_item(const ItemSet *set, const Vector *values, size_t count, uint8_t *restrict truths)
{
    uint8_t matches[VECTOR_CAPACITY];
    memset(truths, set->absent, count);
    for (size_t i = 0; i < set->count; i++) {
        Vector item = vector_slice(set->items, i);
        item.shape = VECTOR_CONSTANT;
        compare_vectors(COMPARE_EQUAL, values, &item, count, matches);
        for (size_t row = 0; row < count; row++)
            truths[row] = MAX(truths[row], matches[row]);
    }
}

static void test_by_table(ItemSet set, const int64_t *values, size_t count, uint8_t *restrict truths)
{
    for (size_t row = 0; row < count; row++)
        truths[row] = set.table[MIN((uint64_t)values[row] - set.least, set.span)];
}

static void test_by_hash(ItemSet set, const Vector *values, size_t count, uint8_t *restrict truths)
{
    uint64_t hashes[VECTOR_CAPACITY];
    uint32_t numbers[VECTOR_CAPACITY];
    vector_hash(values, 1, count, hashes);
    key_table_find(set.keys, values, hashes, count, numbers);
    for (size_t row = 0; row < count; row++)
        truths[row] = numbers[row] == KEY_NOT_FOUND ? set.absent : TRUTH_TRUE;
}

bool test_membership(Evaluator *evaluator, Node *node, const Vector *values, size_t count, uint8_t *truths)
{
    if (!node->items && !(node->items = item_set_new(evaluator->cx, node->expr)))
        return false;
    if (node->items->table)
        test_by_table(*node->items, values->integers, count, truths);
    else if (node->items->keys)
        test_by_hash(*node->items, values, count, truths);
    else
        test_each_item(node->items, values, count, truths);
    truths_mark_unknown(values->nulls, count, truths);
    return true;
}
