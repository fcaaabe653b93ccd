#include "optimizer/column_set.h"

static bool cover(Context *cx, ColumnSet *set, uint32_t word)
{
    uint32_t old_first = set->word_count ? set->first_word : word;
    /* Growing by the present size as well keeps a run of additions linear. */
    uint32_t first = word < old_first ? word - MIN(word, set->word_count) : old_first;
    uint32_t end = word < old_first ? old_first + set->word_count : word + 1 + set->word_count;
    uint64_t *words = arena_array(cx, uint64_t, end - first);
    if (!words)
        return false;
    if (set->word_count)
        memcpy(words + (old_first - first), set->words, set->word_count * sizeof *words);
    *set = (ColumnSet){words, first, end - first};
    return true;
}

bool column_set_add(Context *cx, ColumnSet *set, ColumnId id)
{
    if (id / 64 - set->first_word >= set->word_count && !cover(cx, set, id / 64))
        return false;
    set->words[id / 64 - set->first_word] |= UINT64_C(1) << id % 64;
    return true;
}

void column_set_add_all(Context *cx, ColumnSet *set, ColumnList columns)
{
    for (size_t i = 0; i < columns.count; i++)
        column_set_add(cx, set, columns.items[i].id);
}

/* The items of an IN are constants, and may be very many. */
static size_t operands_that_read(const Expr *expr)
{
    return expr->kind == EXPR_IN ? 1 : expr->operand_count;
}

bool column_set_add_reads(Context *cx, ColumnSet *set, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return column_set_add(cx, set, expr->column);
    for (size_t i = 0; i < operands_that_read(expr); i++)
        if (!column_set_add_reads(cx, set, expr->operands[i]))
            return false;
    return true;
}

ColumnSet column_set_of(Context *cx, ColumnList columns)
{
    ColumnSet set = {0};
    column_set_add_all(cx, &set, columns);
    return set;
}

ColumnSet column_set_copy(Context *cx, ColumnSet set)
{
    if (set.word_count)
        set.words = arena_copy(cx, set.words, set.word_count, sizeof *set.words);
    return set.words ? set : (ColumnSet){0};
}

ColumnList columns_within(Context *cx, ColumnList columns, ColumnSet set)
{
    ColumnList kept = {0};
    for (size_t i = 0; i < columns.count; i++)
        if (column_set_has(set, columns.items[i].id))
            list_push(cx, &kept, columns.items[i]);
    return kept;
}

static bool reads_column(const Expr *expr, ColumnSet set, bool member)
{
    if (expr->kind == EXPR_COLUMN)
        return column_set_has(set, expr->column) == member;
    for (size_t i = 0; i < operands_that_read(expr); i++)
        if (reads_column(expr->operands[i], set, member))
            return true;
    return false;
}

bool expr_reads_only(const Expr *expr, ColumnSet set)
{
    return !reads_column(expr, set, false);
}

bool expr_reads_any(const Expr *expr, ColumnSet set)
{
    return reads_column(expr, set, true);
}

bool expr_compares_sides(const Expr *expr, ColumnSet side, size_t *inside)
{
    if (expr->kind != EXPR_COMPARE)
        return false;
    *inside = expr_reads_any(expr->operands[0], side) ? 0 : 1;
    const Expr *own = expr->operands[*inside], *other = expr->operands[1 - *inside];
    return expr_reads_any(own, side) && expr_reads_only(own, side) && !expr_reads_any(other, side) &&
           !expr_reads_only(other, side);
}

bool expr_equates_sides(const Expr *expr, ColumnSet side, size_t *inside)
{
    return expr_compares_sides(expr, side, inside) &&
           (expr->comparison == COMPARE_EQUAL || expr->comparison == COMPARE_NOT_DISTINCT);
}
