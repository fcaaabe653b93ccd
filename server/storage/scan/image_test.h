/* image_test.h: a filter on one column's images, applied to packed blocks. */
#pragma once
#include "storage/scan/range_set.h"
#include "storage/scan/selection.h"
#include "vector/key_filter.h"

typedef struct ImageTest {
    PartColumn *column;
    RangeSet set;
    /* May be NULL. Either the set again as a bitmap, or with `keys_decide` a part of it that alone passes. */
    const KeyFilter *keys;
    bool keys_decide;
} ImageTest;

typedef enum Verdict {
    VERDICT_NONE,
    VERDICT_SOME,
    VERDICT_ALL
} Verdict;

/* From the bounds alone. The first needs no loaded column. */
Verdict image_test_judge_part(const ImageTest *test);
Verdict image_test_judge_block(const ImageTest *test, size_t block);

/* Gives a set of many ranges a bitmap, in the arena, if that pays over so many rows. */
MUST_USE bool image_test_prepare(Context *cx, Arena *arena, ImageTest *test, size_t rows);

/* Guesses, for putting tests in order: the share of rows that pass, and the cycles that a row takes. */
double image_test_pass_rate(const ImageTest *test);
double image_test_cost(const ImageTest *test);

/* Makes the selection a list if testing its rows one by one is cheaper than testing the whole block. */
void image_test_choose_shape(const ImageTest *test, const Block *block, Selection *selection);
/* Narrows the selection, in a block whose verdict is VERDICT_SOME. */
void image_test_apply(const ImageTest *test, const Block *block, Selection *selection);
