#include "exec/join/join_bounds.h"

#include "optimizer/column_set.h"
#include "vector/sort_word.h"

/* A comparison between the sides. */
typedef struct Link {
    Bound bound;
    const Expr *operands[2];
} Link;

typedef struct Way {
    Link links[BOUNDS_PER_WAY];
    size_t count;
} Way;

typedef struct Finder {
    Context *cx;
    ColumnSet left;
} Finder;

static bool as_link(const Finder *finder, const Expr *expr, Link *link)
{
    size_t left;
    if (!expr_compares_sides(expr, finder->left, &left) || expr_is_volatile(expr))
        return false;
    bool is_less = expr->comparison == COMPARE_LESS || expr->comparison == COMPARE_LESS_EQUAL;
    bool is_greater = expr->comparison == COMPARE_GREATER || expr->comparison == COMPARE_GREATER_EQUAL;
    bool is_equal = expr->comparison == COMPARE_EQUAL;
    *link = (Link){{is_equal, left == 0 ? is_less : is_greater}, {expr->operands[left], expr->operands[!left]}};
    return is_less || is_greater || is_equal;
}

/* An equality if there is one, or else two inequalities, opposite if possible. */
static Way best_way(const Finder *finder, const Expr *condition)
{
    ExprList conjuncts = {0};
    expr_collect_conjuncts(finder->cx, condition, &conjuncts);
    Way way = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        Link link;
        if (!as_link(finder, conjuncts.items[i], &link))
            continue;
        if (link.bound.is_hashed)
            return (Way){{link, {{true, true}, {link.operands[0], link.operands[1]}}}, BOUNDS_PER_WAY};
        if (way.count == 0)
            way.links[0] = link;
        if (way.count == 0 || way.links[1].bound.is_reversed == way.links[0].bound.is_reversed)
            way.links[1] = link;
        way.count = MIN(way.count + 1, (size_t)BOUNDS_PER_WAY);
    }
    return way;
}

/* An operand's error belongs to the pairs that reach it, so here it only lifts the bound. */
static void add_way(Context *cx, const Way *way, JoinBounds *bounds)
{
    for (const Link *link = way->links; link < way->links + BOUNDS_PER_WAY; link++) {
        list_push(cx, &bounds->bounds, link->bound);
        for (size_t side = 0; side < 2; side++) {
            const Expr *operand = link->operands[side];
            bool can_fail = expr_can_fail(operand);
            list_push(cx, &bounds->operands[side], can_fail ? expr_call(cx, "$TRY", &operand, 1) : operand);
            list_push(cx, &bounds->operands[side],
                      can_fail ? expr_call(cx, "$ERROR", &operand, 1) : expr_null(cx, operand->type));
        }
    }
}

static bool add_alternatives(const Finder *finder, const Expr *conjunct, JoinBounds *bounds)
{
    if (conjunct->kind != EXPR_OR || conjunct->operand_count > MOST_WAYS)
        return false;
    Way ways[MOST_WAYS];
    for (size_t i = 0; i < conjunct->operand_count; i++) {
        ways[i] = best_way(finder, conjunct->operands[i]);
        if (ways[i].count == 0)
            return false;
    }
    for (size_t i = 0; i < conjunct->operand_count; i++)
        add_way(finder->cx, &ways[i], bounds);
    return true;
}

bool join_bounds_find(Context *cx, const Expr *condition, ColumnList left, JoinBounds *bounds)
{
    Finder finder = {cx, column_set_of(cx, left)};
    Way way = best_way(&finder, condition);
    ExprList conjuncts = {0};
    expr_collect_conjuncts(cx, condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count && way.count < BOUNDS_PER_WAY; i++) {
        if (add_alternatives(&finder, conjuncts.items[i], bounds))
            return !failed(cx);
    }
    if (way.count > 0)
        add_way(cx, &way, bounds);
    return !failed(cx);
}

/* A greater value never has a lesser word. */
static uint64_t order_word(const Vector *values, size_t row)
{
    switch (values->physical) {
    case PHYSICAL_INT128:
        return (uint64_t)MIN(MAX(values->wides[row], (Int128)INT64_MIN), (Int128)INT64_MAX) ^ SIGN_BIT;
    case PHYSICAL_DOUBLE:
        return real_word(values->reals[row]);
    case PHYSICAL_STRING:
        return text_word(values->strings[row], 0);
    default:
        return (uint64_t)values->integers[row] ^ SIGN_BIT;
    }
}

static void write_words(Bound bound, bool is_right, const Vector *values, const Vector *errors, size_t count,
                        uint64_t *words)
{
    uint64_t flip = bound.is_reversed ? UINT64_MAX : 0, unmatched = is_right ? UINT64_MAX : 0;
    const uint8_t *nulls = vector_nulls(values);
    if (bound.is_hashed)
        vector_hash(values, 1, count, words);
    for (size_t row = 0; row < count; row++) {
        if (nulls[row])
            words[row] = vector_get(errors, row).is_null ? unmatched : ~unmatched;
        else
            words[row] = (bound.is_hashed ? words[row] : order_word(values, row)) ^ flip;
    }
}

bool join_bounds_words(Context *cx, Arena *scratch, const JoinBounds *bounds, bool is_right, Evaluator *operands,
                       const Batch *rows, uint64_t *words, size_t stride)
{
    Vector results[2 * BOUNDS_PER_WAY * MOST_WAYS];
    if (!evaluator_run(operands, rows, results))
        return false;
    for (size_t i = 0; i < bounds->bounds.count; i++) {
        Vector *values = &results[2 * i];
        if (!vector_flatten(cx, scratch, values, rows->count, values))
            return false;
        write_words(bounds->bounds.items[i], is_right, values, values + 1, rows->count, words + i * stride);
    }
    return true;
}
