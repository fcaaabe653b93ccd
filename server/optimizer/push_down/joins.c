/* Which joins go to a source. A tree of inner joins is regrouped, so that the tables of one source meet there however
 * the query orders them. A join goes only if the source can hash it or one side is a single row: a product may be far
 * larger than its two sides, and a source that tries every pair is slower than a hash join here. */
#include "optimizer/push_down/placer.h"
#include "optimizer/unique_keys.h"

enum {
    MAX_REGROUPED = 128
};

static bool is_hash_key(const Dialect *dialect, const Expr *conjunct, ColumnSet side)
{
    size_t inside;
    return expr_equates_sides(conjunct, side, &inside) &&
           (conjunct->comparison == COMPARE_EQUAL || dialect_has(dialect, DIALECT_HASHES_NULLS));
}

static bool has_hash_key(Context *cx, const Rel *left, ExprList conjuncts)
{
    ColumnSet side = column_set_of(cx, left->columns);
    for (size_t i = 0; i < conjuncts.count; i++)
        if (is_hash_key(remote_dialect(left), conjuncts.items[i], side))
            return true;
    return false;
}

static bool has_one_row(Context *cx, const Rel *remote)
{
    return rel_is_unique_on(cx, remote->remote.plan, (ColumnSet){0});
}

static const Rel *product(Context *cx, const Rel *left, const Rel *right)
{
    return rel_join(cx, JOIN_INNER, left, right, expr_boolean(cx, true));
}

static bool are_linked(ExprList conjuncts, ColumnSet left, ColumnSet right)
{
    for (size_t i = 0; i < conjuncts.count; i++)
        if (expr_reads_any(conjuncts.items[i], left) && expr_reads_any(conjuncts.items[i], right))
            return true;
    return false;
}

/* Joins leaves a and b at their source, with the conjuncts that read only them, if that is worth it. An equality that
 * can fail counts only with `takes_any_key`, and is then computed on every row of its inputs, as it would be here. */
static bool merge(Placer *placer, InnerJoins *tree, size_t a, size_t b, bool takes_any_key)
{
    Context *cx = placer->cx;
    const Rel *left = tree->leaves.items[a], *right = tree->leaves.items[b];
    const Dialect *dialect = remote_dialect(left);
    ColumnSet side = column_set_of(cx, left->columns);
    bool is_small = has_one_row(cx, left) || has_one_row(cx, right);
    if (!is_small && !are_linked(tree->conjuncts, side, column_set_of(cx, right->columns)))
        return false;
    ColumnSet both = column_set_of(cx, columns_joined(cx, left->columns, right->columns));
    ExprList taken = {0}, left_over = {0};
    for (size_t i = 0; i < tree->conjuncts.count; i++) {
        const Expr *conjunct = tree->conjuncts.items[i];
        bool is_ready = expr_reads_only(conjunct, both) &&
                        (!expr_can_fail(conjunct) || (takes_any_key && is_hash_key(dialect, conjunct, side)));
        const Expr *sent = is_ready ? sent_condition(placer, dialect, conjunct) : NULL;
        list_push(cx, sent ? &taken : &left_over, sent ? sent : conjunct);
    }
    if (!is_small && !has_hash_key(cx, left, taken))
        return false;
    const Rel *join = rel_join(cx, JOIN_INNER, left->remote.plan, right->remote.plan, conjunction(cx, taken));
    tree->leaves.items[a] = rel_remote(cx, left->remote.source, join);
    memmove(&tree->leaves.items[b], &tree->leaves.items[b + 1], (--tree->leaves.count - b) * sizeof(const Rel *));
    tree->conjuncts = left_over;
    return true;
}

static bool merge_a_pair(Placer *placer, InnerJoins *tree, bool takes_any_key)
{
    for (size_t a = 0; a < tree->leaves.count; a++)
        for (size_t b = a + 1; b < tree->leaves.count && context_check(placer->cx); b++)
            if (share_a_source(tree->leaves.items[a], tree->leaves.items[b]) &&
                merge(placer, tree, a, b, takes_any_key))
                return true;
    return false;
}

const Rel *place_inner_joins(Placer *placer, InnerJoins *tree)
{
    Context *cx = placer->cx;
    for (bool has_merged = tree->leaves.count <= MAX_REGROUPED; has_merged && !failed(cx);)
        has_merged = merge_a_pair(placer, tree, false) || merge_a_pair(placer, tree, true);
    if (failed(cx))
        return NULL;
    const Rel *joined = tree->leaves.items[0];
    for (size_t i = 1; i < tree->leaves.count; i++)
        joined = product(cx, joined, tree->leaves.items[i]);
    return place_filter(placer, joined, tree->conjuncts);
}

static bool has_join_kind(const Dialect *dialect, JoinKind kind)
{
    if (kind == JOIN_FULL || kind == JOIN_MARK)
        return dialect_has(dialect, kind == JOIN_FULL ? DIALECT_FULL_JOIN : DIALECT_MARK_JOIN);
    return kind == JOIN_LEFT || kind == JOIN_SEMI || kind == JOIN_ANTI;
}

/* Only as `left value IN (query)`. */
static const Expr *sent_mark_test(Placer *placer, const RelJoin *join, const Rel *left)
{
    const Expr *test = join->mark_test;
    size_t outer;
    if (!expr_is_true_constant(join->condition) || !expr_is_comparison(test, COMPARE_EQUAL) || expr_can_fail(test) ||
        !expr_compares_sides(test, column_set_of(placer->cx, left->columns), &outer))
        return NULL;
    test = expr_with_operands(placer->cx, test, (const Expr *[]){test->operands[outer], test->operands[!outer]});
    return sent_condition(placer, remote_dialect(left), test);
}

/* NULL if it must run here. */
static const Rel *sent_join(Placer *placer, const Rel *join, const Rel *left, const Rel *right)
{
    Context *cx = placer->cx;
    const Rel *plans[] = {left->remote.plan, right->remote.plan}, *pairs = product(cx, plans[0], plans[1]);
    if (!pairs || !has_join_kind(remote_dialect(left), join->join.kind))
        return NULL;
    Conjuncts divided = divide_conjuncts(placer, remote_dialect(left), pairs, conjuncts_of(&join->join.condition));
    Rel sent = *join;
    sent.join.condition = conjunction(cx, divided.there);
    if (join->join.mark_test && !(sent.join.mark_test = sent_mark_test(placer, &join->join, left)))
        return NULL;
    bool is_simple =
        divided.there.count == 0 ? join->join.kind != JOIN_LEFT || has_one_row(cx, right) : has_one_row(cx, right);
    if (divided.here.count || !(has_hash_key(cx, left, divided.there) || (is_simple && join->join.kind != JOIN_FULL)))
        return NULL;
    const Rel *kept = arena_copy(cx, &sent, 1, sizeof sent);
    return kept ? rel_remote(cx, left->remote.source, rel_with_inputs(cx, kept, plans)) : NULL;
}

const Rel *place_other_join(Placer *placer, const Rel *join, const Rel *left, const Rel *right)
{
    const Rel *sent = share_a_source(left, right) ? sent_join(placer, join, left, right) : NULL;
    return sent ? sent : rel_with_inputs(placer->cx, join, (const Rel *[]){left, right});
}
