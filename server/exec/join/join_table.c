#include "exec/join/join_table.h"

#include "exec/join/join_search.h"
#include "vector/dictionary_encode.h"

enum {
    /* Keys that span no more than this, or are this dense, need no ranks. */
    SMALL_KEY_SPAN = 1 << 18,
    DENSE_KEY_SPAN_PER_ROW = 3
};

bool join_table_init(Context *cx, JoinTable *table, const JoinPlan *plan, bool is_partition)
{
    *table = (JoinTable){.plan = plan};
    if (is_partition)
        context_init_overflowing(&table->memory, &table->budget, cx);
    else
        context_init_child(&table->memory, cx);
    table->rows = column_store_new(&table->memory, plan->stored_physicals, plan->stored.count);
    return context_take_error(cx, &table->memory);
}

void join_table_free(JoinTable *table)
{
    context_free(&table->memory);
    table->rows = NULL;
}

static bool can_filter(const JoinTable *table, size_t key)
{
    const Vector *values = &table->rows->columns[key];
    return values->physical == PHYSICAL_INT64 &&
           !(table->plan->matches_null[key] && values->nulls && memchr(values->nulls, 1, table->rows->count));
}

const KeyFilter *join_table_key_filter(JoinTable *table, size_t key, bool allows_bloom)
{
    if (table->direct || !can_filter(table, key))
        return table->direct;
    return key_filter_build(&table->memory, &table->rows->columns[key], table->rows->count, allows_bloom);
}

ValueDomain join_table_domain(const JoinTable *table, size_t column)
{
    const Vector *values = &table->columns[column];
    if (values->shape == VECTOR_DICTIONARY)
        return (ValueDomain){true, 0, (int64_t)values->dictionary->count + 1};
    ValueDomain domain = {false, INT64_MAX, INT64_MIN};
    for (size_t row = 0; row < table->rows->count && values->physical == PHYSICAL_INT64; row++) {
        if (!values->nulls || !values->nulls[row])
            domain =
                (ValueDomain){true, MIN(domain.min, values->integers[row]), MAX(domain.max, values->integers[row])};
    }
    return domain;
}

static uint32_t *new_row_numbers(JoinTable *table, size_t count)
{
    uint32_t *rows = scratch_array(&table->memory, &table->memory.arena, uint32_t, count);
    return rows ? memset(rows, 0xFF, count * sizeof *rows) : NULL;
}

SIMD_CLONES static void count_ranks(const uint64_t *words, size_t count, uint32_t *restrict ranks)
{
    uint32_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i] = rank;
        rank += (uint32_t)__builtin_popcountll(words[i]);
    }
}

/* The place in `heads` of each key, or KEY_NOT_FOUND. */
SIMD_CLONES static void find_by_rank(const JoinTable *table, const int64_t *keys, size_t count,
                                     uint32_t *restrict slots)
{
    const uint64_t lowest = (uint64_t)table->direct->min, last = (uint64_t)table->direct->max - lowest;
    const uint64_t *words = table->direct->words;
    const uint32_t *ranks = table->ranks;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)keys[i] - lowest, safe = MIN(offset, last);
        uint64_t up_to_key = words[safe / 64] << (63 - safe % 64);
        uint32_t is_member = (uint32_t)(up_to_key >> 63) & (offset <= last);
        slots[i] = (ranks[safe / 64] + (uint32_t)__builtin_popcountll(up_to_key) - 1) | (is_member - 1);
    }
}

SIMD_CLONES static void find_by_distance(const KeyFilter *set, const int64_t *keys, size_t count,
                                         uint32_t *restrict slots)
{
    const int64_t lowest = set->min, highest = set->max;
    for (size_t i = 0; i < count; i++) {
        uint32_t is_inside = (keys[i] >= lowest) & (keys[i] <= highest);
        slots[i] = ((uint32_t)keys[i] - (uint32_t)lowest) | (is_inside - 1);
    }
}

static void forget_nulls(const Vector *key, size_t count, uint32_t *slots)
{
    for (size_t i = 0; i < count && key->nulls; i++)
        slots[i] |= -(uint32_t)key->nulls[i];
}

static void find_directly(const JoinTable *table, const Vector *key, size_t count, uint32_t *slots)
{
    if (table->ranks)
        find_by_rank(table, key->integers, count, slots);
    else
        find_by_distance(table->direct, key->integers, count, slots);
    forget_nulls(key, count, slots);
}

/* Returns the number of slots. */
static size_t address_directly(JoinTable *table, const KeyFilter *set)
{
    table->direct = set;
    size_t span = set->min > set->max ? 0 : (size_t)set->max - (size_t)set->min + 1, rows = table->rows->count;
    if (set->kind == KEY_FILTER_RANGE || span <= MIN(rows * 64, (size_t)SMALL_KEY_SPAN) ||
        span <= rows * DENSE_KEY_SPAN_PER_ROW)
        return span;
    size_t word_count = (span + 63) / 64;
    table->ranks = scratch_array(&table->memory, &table->memory.arena, uint32_t, word_count);
    if (table->ranks)
        count_ranks(set->words, word_count, table->ranks);
    return set->key_count;
}

/* Chains are made from the last row to the first, so that they are in the rows' order. */
static bool link_rows(JoinTable *table, size_t first, size_t count, const uint32_t *slots)
{
    for (size_t i = count; i-- > 0;) {
        if (slots[i] == KEY_NOT_FOUND)
            continue;
        uint32_t *head = &table->heads[slots[i]];
        if (*head != NO_ROW) {
            if (!table->next && !(table->next = new_row_numbers(table, table->rows->count)))
                return false;
            table->next[first + i] = *head;
        }
        *head = (uint32_t)(first + i);
    }
    return context_check(&table->memory);
}

/* With no keys, all the rows are one chain. */
static bool link_by_address(JoinTable *table, size_t slot_count)
{
    if (!(table->heads = new_row_numbers(table, slot_count)))
        return false;
    uint32_t slots[VECTOR_CAPACITY] = {0};
    for (size_t batch = (table->rows->count + VECTOR_CAPACITY - 1) / VECTOR_CAPACITY; batch-- > 0;) {
        size_t first = batch * VECTOR_CAPACITY, count = MIN(table->rows->count - first, (size_t)VECTOR_CAPACITY);
        if (table->direct) {
            Vector keys = vector_slice(table->rows->columns[0], first);
            find_directly(table, &keys, count, slots);
        }
        if (!link_rows(table, first, count, slots))
            return false;
    }
    return join_search_build(table, slot_count);
}

static bool are_own_numbers(const uint32_t *slots, size_t count)
{
    uint32_t difference = 0;
    for (size_t row = 0; row < count; row++)
        difference |= slots[row] ^ (uint32_t)row;
    return difference == 0;
}

static bool link_by_hash(JoinTable *table)
{
    const JoinPlan *plan = table->plan;
    size_t count = table->rows->count;
    uint32_t *slots = scratch_array(&table->memory, &table->memory.arena, uint32_t, count);
    if (!slots || !(table->hashed = key_table_of_rows(&table->memory, table->rows, plan->key_count, slots)))
        return false;
    for (size_t key = 0; key < plan->key_count; key++) {
        if (!plan->matches_null[key])
            forget_nulls(&table->rows->columns[key], count, slots);
    }
    if (are_own_numbers(slots, count))
        return true;
    table->heads = new_row_numbers(table, count);
    return table->heads && link_rows(table, 0, count, slots) && join_search_build(table, count);
}

static bool link_all_rows(JoinTable *table)
{
    if (table->plan->key_count == 0)
        return link_by_address(table, 1);
    const KeyFilter *set = NULL;
    if (table->plan->key_count == 1 && can_filter(table, 0))
        set = key_filter_build(&table->memory, &table->rows->columns[0], table->rows->count, false);
    return set ? link_by_address(table, address_directly(table, set)) : link_by_hash(table);
}

/* Text that repeats leaves the join as codes, which grouping can address densely. */
static bool encode_text(JoinTable *table)
{
    const ColumnStore *rows = table->rows;
    Vector *columns = arena_copy(&table->memory, rows->columns, rows->column_count, sizeof *columns);
    for (size_t i = 0; columns && i < rows->column_count; i++) {
        if (table->plan->is_read[i] && columns[i].physical == PHYSICAL_STRING &&
            !dictionary_encode(&table->memory, &columns[i], rows->count))
            return false;
    }
    return (table->columns = columns) != NULL;
}

bool join_table_build(Context *cx, JoinTable *table)
{
    Context *memory = &table->memory;
    if (join_yields_right_last(table->plan->kind))
        table->matched = allocate_zeroed_in(memory, &memory->arena, table->rows->count, 1);
    if (link_all_rows(table) && !failed(memory))
        encode_text(table);
    return context_take_error(cx, memory);
}

static size_t drop_unmatched(uint32_t *left_rows, uint32_t *right_rows, size_t count)
{
    uint32_t unmatched = 0;
    for (size_t row = 0; row < count; row++)
        unmatched |= right_rows[row] == NO_ROW;
    if (!unmatched) {
        memcpy(left_rows, all_rows, count * sizeof *left_rows);
        return count;
    }
    size_t found = 0;
    for (size_t row = 0; row < count; row++) {
        uint32_t head = right_rows[row];
        left_rows[found] = (uint32_t)row;
        right_rows[found] = head;
        found += head != NO_ROW;
    }
    return found;
}

static void find_by_hash(const JoinTable *table, const Vector *keys, size_t count, uint32_t *slots)
{
    uint64_t hashes[VECTOR_CAPACITY];
    vector_hash(keys, table->plan->key_count, count, hashes);
    key_table_find(table->hashed, keys, hashes, count, slots);
}

/* Looks up each entry of the dictionary once. */
static void find_by_entry(const JoinTable *table, const Vector *key, size_t count, uint32_t *slots)
{
    uint32_t entry_slots[VECTOR_CAPACITY];
    find_by_hash(table, &key->dictionary->entries, key->dictionary->count, entry_slots);
    for (size_t row = 0; row < count; row++)
        slots[row] = entry_slots[key->codes[row]];
}

/* In a loop of their own, where no store's address waits for them, the loads overlap. */
static void replace_slots_by_heads(const uint32_t *restrict heads, size_t count, uint32_t *restrict slots)
{
    for (size_t row = 0; row < count; row++) {
        uint32_t is_missing = slots[row] == KEY_NOT_FOUND;
        slots[row] = heads[slots[row] & (is_missing - 1)] | -is_missing;
    }
}

bool join_table_find(Lane *lane, const JoinTable *table, Vector *keys, size_t *count, uint32_t *left_rows,
                     uint32_t *right_rows)
{
    size_t row_count = *count, key_count = table->plan->key_count;
    if (table->direct) {
        if (!vector_flatten(lane->cx, &lane->scratch, keys, row_count, keys))
            return false;
        find_directly(table, keys, row_count, right_rows);
    } else if (key_count == 0) {
        memset(right_rows, 0, row_count * sizeof *right_rows);
    } else if (key_count == 1 && keys->shape == VECTOR_DICTIONARY && keys->dictionary->count < row_count) {
        find_by_entry(table, keys, row_count, right_rows);
    } else {
        find_by_hash(table, keys, row_count, right_rows);
    }
    row_count = table->rows->count > 0 ? row_count : 0;
    if (table->heads)
        replace_slots_by_heads(table->heads, row_count, right_rows);
    *count = drop_unmatched(left_rows, right_rows, row_count);
    return true;
}
