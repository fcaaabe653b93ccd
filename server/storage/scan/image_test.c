#include "storage/scan/image_test.h"

enum {
    FEW_RANGES = 2,             /* up to here, a pass for each range beats a bitmap */
    MAX_RANGE_PASSES = 16,      /* and up to here, a search for each value */
    MAX_JUDGED_WORDS = 512,     /* of a bitmap, to settle a block without reading it */
    MAX_BITMAP_IMAGE = 1 << 28, /* the bitmap kernels add offsets in 32 bits */
    CACHED_BITMAP_WORDS = 5000, /* about what the first-level cache holds */
    ROWS_PER_BITMAP_WORD = 16
};

/* In cycles: for each packed value of a whole block, and for each row of a list. */
static const double RANGE_COST = 0.08, RANGE_COST_PER_BIT = 0.012, SMALL_BITMAP_COST = 0.4, BITMAP_COST = 1.3,
                    UNCACHED_BITMAP_COST = 2, UNPACKED_COST = 5, LISTED_COST = 3.2, LISTED_RUN_COST = 3.3;

static bool has_bitmap(const ImageTest *test)
{
    return test->keys && test->keys->kind == KEY_FILTER_BITMAP;
}

static Verdict judge_bitmap(const KeyFilter *keys, int64_t min, int64_t max)
{
    uint64_t first = (uint64_t)MAX(min, keys->min) - (uint64_t)keys->min;
    uint64_t last = (uint64_t)MIN(max, keys->max) - (uint64_t)keys->min;
    bool has_member = false, has_other = min < keys->min || max > keys->max;
    for (size_t word = first / 64; word <= last / 64; word++) {
        uint64_t inside = UINT64_MAX;
        if (word == first / 64)
            inside &= ~low_bits(first % 64);
        if (word == last / 64)
            inside &= low_bits(last % 64 + 1);
        has_member |= (keys->words[word] & inside) != 0;
        has_other |= (~keys->words[word] & inside) != 0;
        if ((has_member && has_other) || word - first / 64 > MAX_JUDGED_WORDS)
            return VERDICT_SOME;
    }
    return has_member ? VERDICT_ALL : VERDICT_NONE;
}

static Verdict judge_values(const ImageTest *test, int64_t min, int64_t max)
{
    size_t place = range_set_find(&test->set, min);
    if (place == test->set.count || test->set.ranges[place].low > max)
        return VERDICT_NONE;
    if (!test->keys_decide)
        return test->set.ranges[place].low <= min && test->set.ranges[place].high >= max ? VERDICT_ALL : VERDICT_SOME;
    if (min == max)
        return key_filter_may_hold(test->keys, min) ? VERDICT_ALL : VERDICT_NONE;
    return has_bitmap(test) ? judge_bitmap(test->keys, min, max) : VERDICT_SOME;
}

static Verdict judge(const ImageTest *test, int64_t min, int64_t max, size_t nulls, size_t rows)
{
    Verdict of_nulls = test->set.has_null ? VERDICT_ALL : VERDICT_NONE;
    Verdict of_values = nulls < rows ? judge_values(test, min, max) : of_nulls;
    return nulls == 0 || of_values == of_nulls ? of_values : VERDICT_SOME;
}

Verdict image_test_judge_part(const ImageTest *test)
{
    const ColumnHeader *header = &test->column->header;
    return judge(test, header->min, header->max, header->null_count, test->column->rows);
}

Verdict image_test_judge_block(const ImageTest *test, size_t block)
{
    Block view = column_block(test->column, block);
    return judge(test, view.min, view.max, view.null_count, view.rows);
}

/* The ranges that meet the images from min to max. */
static RangeSet overlap(const RangeSet *set, int64_t min, int64_t max)
{
    size_t first = range_set_find(set, min), end = range_set_find(set, max);
    end += end < set->count && set->ranges[end].low <= max;
    return (RangeSet){end > first ? set->ranges + first : NULL, end > first ? end - first : 0};
}

bool image_test_prepare(Context *cx, Arena *arena, ImageTest *test, size_t rows)
{
    const ColumnHeader *header = &test->column->header;
    RangeSet set = overlap(&test->set, header->min, header->max);
    if (test->keys || set.count <= FEW_RANGES)
        return true;
    int64_t min = MAX(header->min, set.ranges[0].low), max = MIN(header->max, set.ranges[set.count - 1].high);
    uint64_t span = (uint64_t)max - (uint64_t)min;
    if (span / 64 > 4 + rows / ROWS_PER_BITMAP_WORD)
        return true;
    size_t word_count = mask_words(span + 2);
    uint64_t *words = allocate_zeroed_in(cx, arena, word_count, sizeof *words);
    KeyFilter *keys = scratch_array(cx, arena, KeyFilter, 1);
    if (!words || !keys)
        return false;
    for (size_t i = 0; i < set.count; i++) {
        uint64_t bit = (uint64_t)MAX(set.ranges[i].low, min) - (uint64_t)min;
        uint64_t end = (uint64_t)MIN(set.ranges[i].high, max) - (uint64_t)min + 1;
        for (; bit < end; bit += 64 - bit % 64)
            words[bit / 64] |= low_bits(end - bit) << (bit % 64);
    }
    *keys = (KeyFilter){KEY_FILTER_BITMAP, min, max, words, word_count};
    test->keys = keys;
    return true;
}

double image_test_pass_rate(const ImageTest *test)
{
    const ColumnHeader *header = &test->column->header;
    RangeSet set = overlap(&test->set, header->min, header->max);
    double members = 0;
    for (size_t i = 0; i < set.count; i++)
        members += (double)MIN(set.ranges[i].high, header->max) - (double)MAX(set.ranges[i].low, header->min) + 1;
    if (test->keys_decide)
        members *= (double)test->keys->key_count / ((double)test->keys->max - (double)test->keys->min + 1);
    return set.count ? members / ((double)header->max - (double)header->min + 1) : 0;
}

typedef enum Method {
    BY_RANGES,
    BY_BITMAP,
    BY_UNPACKING
} Method;

static Method method_for(const ImageTest *test, const Block *block, size_t range_count)
{
    if (!test->keys_decide && range_count <= FEW_RANGES)
        return BY_RANGES;
    if (has_bitmap(test) && block->factor == 1 && block->values.width > 0) {
        /* The block meets the bitmap, so the offset between them is at most the sum of their spans. */
        bool meets = block->min <= test->keys->max && block->max >= test->keys->min;
        if (meets && (uint64_t)block->max - (uint64_t)block->min < MAX_BITMAP_IMAGE)
            return BY_BITMAP;
    }
    return !test->keys_decide && range_count <= MAX_RANGE_PASSES ? BY_RANGES : BY_UNPACKING;
}

static double block_cost(const ImageTest *test, const Block *block)
{
    size_t range_count = overlap(&test->set, block->min, block->max).count;
    Method method = method_for(test, block, range_count);
    double each = UNPACKED_COST;
    if (method == BY_RANGES && block->values.width <= PACKED_MAX_LANE_WIDTH)
        each = (double)range_count * (RANGE_COST + RANGE_COST_PER_BIT * block->values.width);
    else if (method == BY_BITMAP)
        each = test->keys->word_count <= 4                     ? SMALL_BITMAP_COST
               : test->keys->word_count <= CACHED_BITMAP_WORDS ? BITMAP_COST
                                                               : UNCACHED_BITMAP_COST;
    return each * block->values.count + (block->starts ? RANGE_COST * block->rows : 0);
}

double image_test_cost(const ImageTest *test)
{
    Block block = column_block(test->column, block_count_of(test->column->rows) / 2);
    return RANGE_COST + block_cost(test, &block) / block.rows;
}

void image_test_choose_shape(const ImageTest *test, const Block *block, Selection *selection)
{
    if (selection->shape == SELECTION_MASK &&
        selection->count * (LISTED_COST + (block->starts ? LISTED_RUN_COST : 0)) < block_cost(test, block))
        selection_rows(selection);
}

/* Lists the places of the images that pass. */
static size_t select_images(const ImageTest *test, const int64_t *images, size_t count, uint32_t *passed)
{
    Vector values = {PHYSICAL_INT64, VECTOR_FLAT, {(void *)images}};
    if (test->keys)
        return key_filter_select(test->keys, &values, count, passed);
    RangeSet set = test->set;
    if (set.count == 1)
        return key_filter_select(&(KeyFilter){KEY_FILTER_RANGE, set.ranges->low, set.ranges->high}, &values, count,
                                 passed);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        passed[kept] = (uint32_t)i;
        kept += range_set_has(&set, images[i]);
    }
    return kept;
}

static BitSet bit_set_of(const KeyFilter *keys)
{
    return (BitSet){keys->words, (uint32_t)((uint64_t)keys->max - (uint64_t)keys->min + 1)};
}

static int32_t offset_in(const KeyFilter *keys, const Block *block)
{
    return (int32_t)((uint64_t)block->min - (uint64_t)keys->min);
}

static void match_ranges(RangeSet set, const Block *block, uint64_t *mask)
{
    size_t words = mask_words(block->values.count);
    bool is_empty = true;
    for (size_t i = 0; i < set.count; i++) {
        uint64_t low = (uint64_t)MAX(set.ranges[i].low, block->min) - (uint64_t)block->min;
        uint64_t high = block_span(block->min, MIN(set.ranges[i].high, block->max), block->factor);
        if (block->factor != 1)
            low = low / block->factor + (low % block->factor != 0);
        if (low > high)
            continue;
        uint64_t more[BLOCK_WORDS];
        if (block->values.width == 0)
            memset(mask, 0xFF, words * sizeof *mask);
        else
            packing->match_range(block->values, low, high, is_empty ? mask : more);
        for (size_t word = 0; !is_empty && word < words; word++)
            mask[word] |= more[word];
        is_empty = false;
    }
    if (is_empty)
        memset(mask, 0, words * sizeof *mask);
}

/* The mask starts clear. */
static void match_unpacked(const ImageTest *test, const Block *block, uint64_t *mask)
{
    int64_t images[BLOCK_ROWS + PACKED_WRITE_SLACK];
    uint32_t passed[BLOCK_ROWS];
    block_unpack(block, images);
    size_t count = select_images(test, images, block->values.count, passed);
    uint64_t word = 0;
    for (size_t i = 0, previous = 0; i < count; previous = passed[i++] / 64) {
        word = (passed[i] / 64 == previous ? word : 0) | UINT64_C(1) << (passed[i] % 64);
        mask[passed[i] / 64] = word;
    }
}

static void apply_to_block(const ImageTest *test, const Block *block, Selection *selection)
{
    uint64_t values[BLOCK_WORDS + 2] = {0}, rows[BLOCK_WORDS], *mask = values;
    RangeSet set = overlap(&test->set, block->min, block->max);
    Method method = method_for(test, block, set.count);
    if (method == BY_RANGES)
        match_ranges(set, block, values);
    else if (method == BY_BITMAP)
        packing->match_set(block->values, offset_in(test->keys, block), bit_set_of(test->keys), values);
    else
        match_unpacked(test, block, values);
    size_t words = mask_words(block->rows);
    if (block->starts)
        packing->spread_runs(values, block->starts, words, mask = rows);
    for (size_t i = 0; block->nulls && i < words; i++)
        mask[i] = test->set.has_null ? mask[i] | block->nulls[i] : mask[i] & ~block->nulls[i];
    selection_intersect(selection, mask);
}

static size_t select_unpacked(const ImageTest *test, const Block *block, uint16_t *rows, size_t count)
{
    int64_t images[BLOCK_ROWS + PACKED_WRITE_SLACK];
    uint32_t passed[BLOCK_ROWS];
    block_read(block, rows, count, images);
    size_t passed_count = select_images(test, images, count, passed), kept = 0;
    if (!block->nulls) {
        for (size_t i = 0; i < passed_count; i++)
            rows[i] = rows[passed[i]];
        return passed_count;
    }
    for (size_t i = 0, next = 0; i < count; i++) {
        bool has_passed = next < passed_count && passed[next] == i, is_null = mask_get(block->nulls, rows[i]);
        next += has_passed;
        rows[kept] = rows[i];
        kept += is_null ? test->set.has_null : has_passed;
    }
    return kept;
}

static size_t apply_to_list(const ImageTest *test, const Block *block, uint16_t *rows, size_t count)
{
    if (block->nulls || method_for(test, block, SIZE_MAX) != BY_BITMAP)
        return select_unpacked(test, block, rows, count);
    uint16_t scratch[BLOCK_ROWS];
    return packing->select_set(block->values, block_positions(block, rows, count, scratch), count,
                               offset_in(test->keys, block), bit_set_of(test->keys), rows);
}

void image_test_apply(const ImageTest *test, const Block *block, Selection *selection)
{
    if (selection->shape == SELECTION_LIST)
        selection->count = (uint32_t)apply_to_list(test, block, selection->rows, selection->count);
    else
        apply_to_block(test, block, selection);
}
