/* column_set.h: sets of column ids, as bits over the span of ids that they hold. A zeroed set is empty.
 * A failure to grow is recorded in cx. Copies share their bits: add to only one of them. */
#pragma once
#include "plan/rel.h"

typedef struct ColumnSet {
    uint64_t *words;
    uint32_t first_word, word_count;
} ColumnSet;

static inline bool column_set_has(ColumnSet set, ColumnId id)
{
    uint32_t word = id / 64 - set.first_word;
    return word < set.word_count && (set.words[word] >> id % 64 & 1);
}

bool column_set_add(Context *cx, ColumnSet *set, ColumnId id);
void column_set_add_all(Context *cx, ColumnSet *set, ColumnList columns);
/* Adds the columns that the expression reads, outside sub-queries. */
bool column_set_add_reads(Context *cx, ColumnSet *set, const Expr *expr);
ColumnSet column_set_of(Context *cx, ColumnList columns);
ColumnSet column_set_copy(Context *cx, ColumnSet set);
/* Those of the columns that are in the set. */
ColumnList columns_within(Context *cx, ColumnList columns, ColumnSet set);

/* Whether every column that the expression reads is in the set, and whether any is. */
bool expr_reads_only(const Expr *expr, ColumnSet set);
bool expr_reads_any(const Expr *expr, ColumnSet set);
/* Whether it compares something of only `side`'s columns with something of only other columns. `inside` receives the
 * number of the first of these operands. */
bool expr_compares_sides(const Expr *expr, ColumnSet side, size_t *inside);
/* The same, by = or IS NOT DISTINCT FROM, as a hash key does. */
bool expr_equates_sides(const Expr *expr, ColumnSet side, size_t *inside);
