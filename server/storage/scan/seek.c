#include "storage/scan/seek.h"

enum {
    /* A skip over fewer rows than this saves less than it costs; after so many, the rest is read through. */
    WORTHWHILE_GROUP_ROWS = 2 * BLOCK_ROWS,
    MAX_SMALL_GROUPS = 8,
    SPARE_SEARCHES = 8 /* beyond one for each block */
};

/* Above every image, as NULL is. */
#define NULL_IMAGE ((Int128)INT64_MAX + 1)

typedef struct Seek {
    Context *cx;
    Part *part;
    SeekKey key;
    RowRangeList *found;
} Seek;

static Int128 image_at(const PartColumn *column, size_t row)
{
    Block block = column_block(column, row / BLOCK_ROWS);
    row %= BLOCK_ROWS;
    return block.nulls && mask_get(block.nulls, row) ? NULL_IMAGE : block_image(&block, row);
}

/* Narrows the rows to those in the block where the search for the image ends. The headers mostly settle that. */
static RowRange search_blocks(const PartColumn *column, RowRange rows, Int128 image)
{
    while (rows.first < rows.end && rows.first / BLOCK_ROWS != (rows.end - 1) / BLOCK_ROWS) {
        uint32_t boundary = (rows.first / BLOCK_ROWS + (rows.end - 1) / BLOCK_ROWS + 1) / 2 * BLOCK_ROWS;
        const BlockHeader *header = &column->blocks[boundary / BLOCK_ROWS - 1];
        bool is_below = header->max < image, is_sorted = rows.first + BLOCK_ROWS <= boundary;
        if (UNLIKELY(header->null_count > 0 || !is_sorted))
            is_below = image_at(column, boundary - 1) < image;
        rows.first = is_below ? boundary : rows.first;
        rows.end = is_below ? rows.end : boundary;
    }
    return rows;
}

/* The first of the rows, which are in the column's order, whose image is at least this one. */
static uint32_t search(const PartColumn *column, RowRange rows, Int128 image)
{
    rows = search_blocks(column, rows, image);
    if (rows.first == rows.end)
        return rows.first;
    uint32_t start = rows.first / BLOCK_ROWS * BLOCK_ROWS;
    Block block = column_block(column, start / BLOCK_ROWS);
    return start + (uint32_t)block_search(&block, rows.first - start, rows.end - start, image);
}

/* Those of the rows whose images lie from `low` up to, but not including, `end`. */
static RowRange narrow(const PartColumn *column, RowRange rows, Int128 low, Int128 end)
{
    rows.first = search(column, rows, low);
    uint32_t block_end = MIN(rows.end, (rows.first / BLOCK_ROWS + 1) * BLOCK_ROWS);
    uint32_t nearby = search(column, (RowRange){rows.first, block_end}, end);
    return (RowRange){rows.first, nearby < block_end ? nearby : search(column, (RowRange){block_end, rows.end}, end)};
}

static void add_rows(Seek *seek, RowRange rows)
{
    RowRangeList *found = seek->found;
    if (found->count > 0 && (found->items[found->count - 1].end == rows.first || !seek->key.may_skip))
        found->items[found->count - 1].end = rows.end;
    else
        list_push(seek->cx, found, rows);
}

static void seek_level(Seek *seek, size_t level, RowRange rows);

/* Goes on to the next column within each run of one value, while the runs are long enough to pay. */
static void seek_groups(Seek *seek, size_t level, RowRange rows)
{
    const PartColumn *column = part_key_column(seek->part, level);
    /* Among doubles, -0 and 0 are one value with two images. */
    bool can_group = level + 1 < seek->key.count && column->header.physical != PHYSICAL_DOUBLE;
    for (size_t small = 0; can_group && rows.first < rows.end && small < MAX_SMALL_GROUPS;) {
        RowRange group = {rows.first, search(column, rows, image_at(column, rows.first) + 1)};
        if (!seek->key.may_skip && group.end < rows.end)
            break;
        small += group.end - group.first < WORTHWHILE_GROUP_ROWS;
        seek_level(seek, level + 1, group);
        rows.first = group.end;
    }
    if (rows.first < rows.end)
        add_rows(seek, rows);
}

static void seek_level(Seek *seek, size_t level, RowRange rows)
{
    PartColumn *column = part_key_column(seek->part, level);
    if (rows.end - rows.first <= BLOCK_ROWS || column->header.form == FORM_BYTES) {
        add_rows(seek, rows);
        return;
    }
    if (!part_load_column(seek->cx, seek->part, column))
        return;
    const RangeSet *set = seek->key.sets[level];
    if (!set) {
        seek_groups(seek, level, rows);
        return;
    }
    size_t first = range_set_find(set, column->header.min);
    size_t last = first + block_count_of(rows.end - rows.first) + SPARE_SEARCHES;
    for (size_t i = first; i <= last && i < set->count && set->ranges[i].low <= column->header.max; i++) {
        /* The last search spans all the ranges that are left: the blocks' bounds sort those out for less. */
        int64_t high = set->ranges[i < last ? i : set->count - 1].high;
        RowRange matching = narrow(column, rows, set->ranges[i].low, (Int128)high + 1);
        seek_groups(seek, level, matching);
        rows.first = matching.end;
    }
    if (set->has_null)
        seek_groups(seek, level, (RowRange){search(column, rows, NULL_IMAGE), rows.end});
}

bool seek_rows(Context *cx, Part *part, SeekKey key, RowRangeList *rows)
{
    Seek seek = {cx, part, key, rows};
    seek_level(&seek, 0, (RowRange){0, (uint32_t)part_row_count(part)});
    return !failed(cx);
}

/* A key of decimals past 64 bits has no images to search. */
static uint32_t search_wides(Context *cx, const PartColumn *column, RowRange rows, Value key, bool above)
{
    Int128 values[1 + PACKED_WRITE_SLACK];
    uint8_t nulls[1 + PACKED_WRITE_SLACK];
    Vector found = {PHYSICAL_INT128, VECTOR_FLAT, {values}, nulls};
    while (rows.first < rows.end) {
        uint32_t middle = rows.first + (rows.end - rows.first) / 2;
        if (!column_decode(cx, NULL, column, middle / BLOCK_ROWS, &(uint16_t){middle % BLOCK_ROWS}, 1, found))
            break;
        if (value_compare(PHYSICAL_INT128, vector_get(&found, 0), key) < (int)above)
            rows.first = middle + 1;
        else
            rows.end = middle;
    }
    return rows.first;
}

static bool stands_for(const PartColumn *column, Int128 image, Value value)
{
    return image <= column->header.max &&
           value_compare(column->header.physical, column_value_of(column, (int64_t)image), value) == 0;
}

/* Only among doubles can a value have two images. */
static RowRange narrow_to_value(Context *cx, Part *part, PartColumn *column, RowRange rows, Value key)
{
    const ColumnHeader *header = &column->header;
    bool is_outside =
        key.is_null ? header->null_count == 0
                    : header->physical == PHYSICAL_INT64 && (key.integer < header->min || key.integer > header->max);
    if (is_outside || !part_load_column(cx, part, column))
        return (RowRange){0};
    if (header->form == FORM_BYTES)
        return (RowRange){search_wides(cx, column, rows, key, false), search_wides(cx, column, rows, key, true)};
    if (key.is_null)
        return (RowRange){search(column, rows, NULL_IMAGE), rows.end};
    Int128 low = column_first_image(column, key, false), end = low + 1;
    if (header->physical == PHYSICAL_DOUBLE)
        end = column_first_image(column, key, true);
    else if (header->physical != PHYSICAL_INT64 && !stands_for(column, low, key))
        end = low;
    return low < end ? narrow(column, rows, low, end) : (RowRange){0};
}

bool part_find_keys(Context *cx, Part *part, const Vector *keys, size_t count, uint32_t *rows)
{
    const StoredColumnId *ids;
    size_t key_count;
    if (!part_sort_key(cx, part, &ids, &key_count))
        return false;
    for (size_t i = 0; i < count && !failed(cx); i++) {
        RowRange found = {0, (uint32_t)part_row_count(part)};
        for (size_t level = 0; level < key_count && found.first < found.end; level++)
            found = narrow_to_value(cx, part, part_key_column(part, level), found, vector_get(&keys[level], i));
        rows[i] = found.first < found.end ? found.end - 1 : PART_NO_ROW;
    }
    return !failed(cx);
}

static bool may_hold_values(Context *cx, Part *part, PartColumn *column, KeyBounds bounds)
{
    const ColumnHeader *header = &column->header;
    if (bounds.low.is_null || header->form == FORM_BYTES)
        return true;
    if (header->null_count == column->rows || (header->form == FORM_DICTIONARY && !part_load_column(cx, part, column)))
        return false;
    return value_compare(header->physical, column_value_of(column, header->max), bounds.low) >= 0 &&
           value_compare(header->physical, column_value_of(column, header->min), bounds.high) <= 0;
}

bool part_may_hold_keys(Context *cx, Part *part, const KeyBounds *bounds)
{
    const StoredColumnId *ids;
    size_t key_count;
    bool may_hold = part_sort_key(cx, part, &ids, &key_count);
    for (size_t level = 0; may_hold && level < key_count; level++)
        may_hold = may_hold_values(cx, part, part_key_column(part, level), bounds[level]);
    return may_hold;
}
