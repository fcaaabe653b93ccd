#include "optimizer/expr_index.h"

enum {
    MAX_UNHASHED = 12
};

bool expr_index_init(Context *cx, ExprIndex *index, size_t capacity)
{
    *index = (ExprIndex){.exprs = scratch_array(cx, &cx->arena, const Expr *, capacity)};
    if (capacity > MAX_UNHASHED) {
        index->slot_mask = SIZE_MAX >> (__builtin_clzl(capacity) - 1);
        index->slots = arena_array(cx, uint32_t, index->slot_mask + 1);
    }
    return !failed(cx);
}

static uint32_t *slot_for(const ExprIndex *index, const Expr *expr)
{
    size_t place = expr_hash(expr) & index->slot_mask;
    while (index->slots[place] && !expr_equal(index->exprs[index->slots[place] - 1], expr))
        place = (place + 1) & index->slot_mask;
    return &index->slots[place];
}

ptrdiff_t expr_index_find(const ExprIndex *index, const Expr *expr)
{
    if (index->slots)
        return (ptrdiff_t)*slot_for(index, expr) - 1;
    for (size_t i = 0; i < index->count; i++)
        if (expr_equal(index->exprs[i], expr))
            return (ptrdiff_t)i;
    return -1;
}

size_t expr_index_add(ExprIndex *index, const Expr *expr)
{
    ptrdiff_t found = expr_index_find(index, expr);
    if (found >= 0)
        return (size_t)found;
    if (index->slots)
        *slot_for(index, expr) = (uint32_t)index->count + 1;
    index->exprs[index->count] = expr;
    return index->count++;
}
