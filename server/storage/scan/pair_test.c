#include "storage/scan/pair_test.h"

#include "storage/scan/range_set.h"

enum {
    LISTED_SHARE = 8 /* with under one row in so many left, they are compared one by one */
};

/* A difference of 0, among differences that are shifted to be unsigned. */
static const uint32_t NO_DIFFERENCE = UINT32_C(1) << 31;

bool condition_is_pair(const Expr *condition)
{
    const Expr *const *operands = condition->operands;
    return condition->kind == EXPR_COMPARE && condition->comparison != COMPARE_DISTINCT &&
           condition->comparison != COMPARE_NOT_DISTINCT && operands[0]->kind == EXPR_COLUMN &&
           operands[1]->kind == EXPR_COLUMN && operands[0]->column != operands[1]->column &&
           physical_of(operands[0]->type) == PHYSICAL_INT64;
}

SIMD_CLONES static void subtract(uint32_t *restrict left, const uint32_t *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        left[i] += NO_DIFFERENCE - right[i];
}

/* Where every difference fits 32 bits, the low 32 bits of the values give it. */
static void compare_differences(unsigned zones, const Block *left, const Block *right, Selection *selection)
{
    _Alignas(CACHE_LINE) uint32_t differences[BLOCK_ROWS + PACKED_READ_SLACK], others[BLOCK_ROWS + PACKED_WRITE_SLACK];
    uint64_t mask[BLOCK_WORDS];
    block_read_narrow(left, NULL, left->rows, differences);
    block_read_narrow(right, NULL, left->rows, others);
    subtract(differences, others, left->rows);
    uint64_t flip = zones == (ZONE_BELOW | ZONE_ABOVE) ? UINT64_MAX : 0;
    zones = flip ? ZONE_EQUAL : zones;
    packing->match_range((Packed){(const uint8_t *)differences, left->rows, 32},
                         zones & ZONE_BELOW ? 0 : NO_DIFFERENCE + !(zones & ZONE_EQUAL),
                         zones & ZONE_ABOVE ? UINT32_MAX : NO_DIFFERENCE - !(zones & ZONE_EQUAL), mask);
    for (size_t i = 0; i < mask_words(left->rows); i++)
        mask[i] = (mask[i] ^ flip) & ~(left->nulls ? left->nulls[i] : 0) & ~(right->nulls ? right->nulls[i] : 0);
    selection_intersect(selection, mask);
}

static void compare_values(unsigned zones, const Block *left, const Block *right, Selection *selection)
{
    int64_t a[BLOCK_ROWS + PACKED_WRITE_SLACK], b[BLOCK_ROWS + PACKED_WRITE_SLACK];
    const uint16_t *rows = selection_rows(selection);
    size_t count = selection->count, kept = 0;
    block_read(left, rows, count, a);
    block_read(right, rows, count, b);
    for (size_t i = 0; i < count; i++) {
        uint16_t row = rows ? rows[i] : (uint16_t)i;
        bool is_null = (left->nulls && mask_get(left->nulls, row)) || (right->nulls && mask_get(right->nulls, row));
        selection->rows[kept] = row;
        kept += zones >> ((a[i] >= b[i]) + (a[i] > b[i])) & !is_null;
    }
    selection->shape = SELECTION_LIST;
    selection->count = (uint32_t)kept;
}

void pair_test_apply(Comparison comparison, const PartColumn *left, const PartColumn *right, size_t block,
                     Selection *selection)
{
    Block a = column_block(left, block), b = column_block(right, block);
    bool is_narrow = (Int128)a.max - b.min <= INT32_MAX && (Int128)b.max - a.min <= INT32_MAX &&
                     MAX(a.values.width, b.values.width) <= PACKED_MAX_LANE_WIDTH;
    bool is_dense = selection->shape != SELECTION_LIST && selection->count * LISTED_SHARE > selection->block_rows;
    (is_narrow && is_dense ? compare_differences : compare_values)(comparison_zones[comparison], &a, &b, selection);
}
