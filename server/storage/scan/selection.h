/* selection.h: the rows of one block that are still in a scan. Filters that read every value keep a mask; once few
 * rows are left they become a list, and stay one. */
#pragma once
#include "storage/part_format.h"

typedef enum SelectionShape {
    SELECTION_ALL,
    SELECTION_MASK,
    SELECTION_LIST
} SelectionShape;

typedef struct Selection {
    SelectionShape shape;
    uint32_t count, block_rows;
    uint64_t mask[BLOCK_WORDS];
    uint16_t rows[BLOCK_ROWS + PACKED_WRITE_SLACK];
} Selection;

static inline void selection_start(Selection *selection, size_t block_rows)
{
    selection->shape = SELECTION_ALL;
    selection->count = selection->block_rows = (uint32_t)block_rows;
}

/* Not for a list. */
static inline void selection_intersect(Selection *selection, const uint64_t *mask)
{
    size_t words = mask_words(selection->block_rows);
    if (selection->shape == SELECTION_ALL) {
        memset(selection->mask, 0xFF, sizeof selection->mask);
        selection->mask[words - 1] = low_bits(selection->block_rows - 64 * (words - 1));
        selection->shape = SELECTION_MASK;
    }
    selection->count = (uint32_t)packing->intersect(selection->mask, mask, words);
}

/* The rows, ascending; NULL if they are all of the block's. */
static inline const uint16_t *selection_rows(Selection *selection)
{
    if (selection->count == selection->block_rows)
        return NULL;
    if (selection->shape == SELECTION_MASK) {
        packing->list_bits(selection->mask, mask_words(selection->block_rows), selection->count, selection->rows);
        selection->shape = SELECTION_LIST;
    }
    return selection->rows;
}
