/* A most-significant-first radix sort. Each key is read as a series of 64-bit words that order as it does; rows are
 * sorted by one word, and those that tie go on to the next. */
#include "vector/radix_sort.h"

#include <stdlib.h>

#include "base/pool.h"
#include "vector/sort_word.h"

enum {
    LARGEST_INSERTION_SORT = 24,
    MOST_RADIX_BITS = 10,
    SMALLEST_PARALLEL_SORT = 1 << 16,
    LAST_WORD = INT32_MAX / 8, /* stands for the whole of a key */
    MOST_TIED_WORDS = 128      /* longer ties are settled by comparison, which bounds the recursion */
};

typedef struct Sorting {
    const Vector *columns;
    SortOrder order;
    const SortEntry *first_wanted, *end_wanted;
} Sorting;

/* Rows that tie on everything before word `word` of key `key`. Word 0 says whether the key is NULL. */
typedef struct Range {
    const Sorting *sorting;
    SortEntry *entries, *spare;
    size_t count;
    size_t key, word;
    size_t tied_words; /* over all the keys */
} Range;

static bool sort_from_word(Context *cx, Range range);
static bool sort_by_loaded_word(Context *cx, Range range);

static ALWAYS_INLINE uint64_t value_word(const Vector *column, Physical physical, uint32_t row, size_t word)
{
    switch (physical) {
    case PHYSICAL_INT128:
        return word == 1 ? (uint64_t)(column->wides[row] >> 64) ^ SIGN_BIT : (uint64_t)column->wides[row];
    case PHYSICAL_DOUBLE:
        return real_word(column->reals[row]);
    case PHYSICAL_STRING:
        return text_word(column->strings[row], (word - 1) * TEXT_BYTES_PER_WORD);
    default:
        return (uint64_t)column->integers[row] ^ SIGN_BIT;
    }
}

static void load_words(Range range)
{
    SortColumn key = range.sorting->order.keys[range.key];
    const Vector column = range.sorting->columns[key.column];
    SortEntry *entries = range.entries;
    if (range.word == 0) {
        for (size_t i = 0; i < range.count; i++)
            entries[i].word = column.nulls[entries[i].row] != key.nulls_first;
        return;
    }
    uint64_t flip = key.descending ? UINT64_MAX : 0;
    for (size_t i = 0; i < range.count; i++)
        entries[i].word = value_word(&column, column.physical, entries[i].row, range.word) ^ flip;
}

/* Moves a range whose rows tie on its word to the next word. */
static Range after_tie(Range range)
{
    const Vector *column = &range.sorting->columns[range.sorting->order.keys[range.key].column];
    uint32_t row = range.entries[0].row;
    bool has_more;
    if (range.word == 0)
        has_more = !column->nulls[row];
    else if (column->physical == PHYSICAL_STRING && range.word != LAST_WORD)
        has_more = column->strings[row].length > range.word * TEXT_BYTES_PER_WORD;
    else
        has_more = column->physical == PHYSICAL_INT128 && range.word == 1;
    range.tied_words++;
    range.key += !has_more;
    range.word = has_more ? range.word + 1 : 0;
    return range;
}

static Range part_of(Range range, size_t start, size_t end)
{
    range.entries += start;
    range.spare += start;
    range.count = end - start;
    return range;
}

static int compare_entries(const void *left, const void *right, void *argument)
{
    const Range *range = argument;
    const SortEntry *a = left, *b = right;
    SortOrder rest = {range->sorting->order.keys + range->key, range->sorting->order.count - range->key};
    int result = compare_rows(rest, range->sorting->columns, a->row, range->sorting->columns, b->row);
    return result ? result : (a->row > b->row) - (a->row < b->row);
}

static bool needs_sorting(Range range)
{
    return range.count > 1 && range.entries < range.sorting->end_wanted &&
           range.entries + range.count > range.sorting->first_wanted;
}

static bool sort_from_word(Context *cx, Range range)
{
    if (!needs_sorting(range) || range.key == range.sorting->order.count)
        return true;
    if (range.tied_words > MOST_TIED_WORDS) {
        qsort_r(range.entries, range.count, sizeof(SortEntry), compare_entries, &range);
        return true;
    }
    if (range.word == 0 && !range.sorting->columns[range.sorting->order.keys[range.key].column].nulls)
        range.word = 1;
    load_words(range);
    return sort_by_loaded_word(cx, range);
}

static bool sort_ties(Context *cx, Range range)
{
    if (range.word == LAST_WORD && range.key + 1 == range.sorting->order.count)
        return true;
    for (size_t start = 0, end = 1; start < range.count; start = end++) {
        while (end < range.count && range.entries[end].word == range.entries[start].word)
            end++;
        if (end - start > 1 && !sort_from_word(cx, after_tie(part_of(range, start, end))))
            return false;
    }
    return true;
}

static void insertion_sort(SortEntry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        SortEntry entry = entries[i];
        size_t place = i;
        for (; place > 0 && entries[place - 1].word > entry.word; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

typedef struct Buckets {
    Range range;
    uint32_t ends[1 << MOST_RADIX_BITS];
} Buckets;

static bool sort_bucket(Context *cx, void *argument, size_t bucket, size_t lane)
{
    (void)lane;
    const Buckets *buckets = argument;
    Range range = part_of(buckets->range, bucket ? buckets->ends[bucket - 1] : 0, buckets->ends[bucket]);
    return !needs_sorting(range) || sort_by_loaded_word(cx, range);
}

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

static bool sort_by_digit(Context *cx, Range range, uint64_t lowest, uint64_t highest)
{
    int bits = MIN(bit_length(range.count) - 1, MOST_RADIX_BITS);
    int shift = MAX(bit_length(highest - lowest) - bits, 0);
    size_t bucket_count = ((highest - lowest) >> shift) + 1;
    Buckets buckets;
    buckets.range = range;
    memset(buckets.ends, 0, bucket_count * sizeof buckets.ends[0]);
    for (size_t i = 0; i < range.count; i++)
        buckets.ends[(range.entries[i].word - lowest) >> shift]++;
    uint32_t start = 0;
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        uint32_t size = buckets.ends[bucket];
        buckets.ends[bucket] = start;
        start += size;
    }
    for (size_t i = 0; i < range.count; i++)
        range.spare[buckets.ends[(range.entries[i].word - lowest) >> shift]++] = range.entries[i];
    memcpy(range.entries, range.spare, range.count * sizeof(SortEntry));

    if (range.count >= SMALLEST_PARALLEL_SORT)
        return parallel_for(cx, bucket_count, sort_bucket, &buckets);
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        if (!sort_bucket(cx, &buckets, bucket, 0))
            return false;
    }
    return true;
}

static bool sort_by_loaded_word(Context *cx, Range range)
{
    if (range.count <= LARGEST_INSERTION_SORT) {
        insertion_sort(range.entries, range.count);
        return sort_ties(cx, range);
    }
    if (range.count >= VECTOR_CAPACITY && !context_check(cx))
        return false;
    uint64_t lowest = range.entries[0].word, highest = lowest;
    bool is_sorted = true;
    for (size_t i = 1; i < range.count; i++) {
        uint64_t word = range.entries[i].word;
        is_sorted &= word >= highest;
        lowest = MIN(lowest, word);
        highest = MAX(highest, word);
    }
    return is_sorted ? sort_ties(cx, range) : sort_by_digit(cx, range, lowest, highest);
}

bool sort_entries_init(Context *cx, Buffer *memory, size_t count, SortEntries *entries)
{
    SortEntry *items = buffer_extend(cx, memory, 2 * count * sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = (SortEntry){0, (uint32_t)i};
    *entries = (SortEntries){items, count};
    return items != NULL;
}

bool radix_sort(Context *cx, const Vector *columns, SortOrder order, SortEntries entries, SortPlaces wanted)
{
    size_t count = entries.count, packed = entries.packed_keys;
    SortEntry *items = entries.items;
    Sorting sorting = {columns, order, items + MIN(wanted.first, count), items + MIN(wanted.end, count)};
    Range all = {&sorting, items, items + count, count, packed ? packed - 1 : 0, packed ? LAST_WORD : 0};
    return packed ? sort_by_loaded_word(cx, all) : sort_from_word(cx, all);
}
