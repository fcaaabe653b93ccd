#include "catalog/marks.h"

enum {
    STRIDE_WORDS = ARENA_READ_SLACK / sizeof(uint64_t)
};

Marks *marks_copy(Context *cx, const Marks *marks, size_t rows)
{
    size_t bytes = (rows + 63) / 64 * sizeof(uint64_t) + ARENA_READ_SLACK;
    Marks *copy = counted_new_with_tail(cx, sizeof *copy, bytes, NULL);
    if (copy && marks) {
        copy->count = marks->count;
        memcpy(copy->words, marks->words, bytes);
    } else if (copy) {
        memset(copy->words, 0, bytes);
    }
    return copy;
}

static bool row_set_new(Context *cx, size_t count, RowSet *set)
{
    *set = (RowSet){scratch_array(cx, &cx->arena, uint32_t, count), count};
    return set->rows;
}

/* Adds the rows of one word, up to the set's size, and returns how many it then has. */
static size_t add_rows(RowSet *set, size_t filled, size_t word, uint64_t bits)
{
    for (; bits && filled < set->count; bits &= bits - 1)
        set->rows[filled++] = (uint32_t)(word * 64 + (size_t)__builtin_ctzll(bits));
    return filled;
}

/* The first word of the next stride in which they differ; there must be one. */
SIMD_CLONES static size_t skip_equal_words(const uint64_t *a, const uint64_t *b, size_t word)
{
    for (;; word += STRIDE_WORDS) {
        uint64_t difference = 0;
        for (size_t i = 0; i < STRIDE_WORDS; i++)
            difference |= a[word + i] ^ b[word + i];
        if (difference)
            return word;
    }
}

bool marks_added(Context *cx, const Marks *before, const Marks *after, RowSet *added)
{
    if (!row_set_new(cx, (after ? after->count : 0) - (before ? before->count : 0), added))
        return false;
    for (size_t word = 0, filled = 0; after && filled < added->count; word++) {
        if (before && word % STRIDE_WORDS == 0)
            word = skip_equal_words(before->words, after->words, word);
        filled = add_rows(added, filled, word, after->words[word] & ~(before ? before->words[word] : 0));
    }
    return true;
}

bool marks_live_rows(Context *cx, const Marks *marks, size_t rows, RowSet *live)
{
    if (!row_set_new(cx, rows - (marks ? marks->count : 0), live))
        return false;
    for (size_t word = 0, filled = 0; filled < live->count; word++)
        filled = add_rows(live, filled, word, ~(marks ? marks->words[word] : 0));
    return true;
}
