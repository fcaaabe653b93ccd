#include "optimizer/join_order.h"

#include <math.h>

#include "optimizer/rules/reduce_build_side.h"
#include "optimizer/tree.h"
#include "optimizer/unique_keys.h"

enum {
    ALWAYS_MEMO_RELATIONS = 5,
    MAX_MEMO_RELATIONS = 12,
    COST_OF_SPLIT = 100 /* what running must cost, for each way to split a set in two, to repay a full search */
};

static bool memo_pays(const JoinOrder *leaves, size_t count)
{
    double work = 0;
    for (size_t i = 0; i < count; i++)
        work += join_order_cost(&leaves[i]);
    return count <= ALWAYS_MEMO_RELATIONS ||
           (count <= MAX_MEMO_RELATIONS && work > COST_OF_SPLIT * pow(3, (double)count));
}

static bool is_one_row(const JoinOrder *plan)
{
    return plan->one && rel_has_exactly_one_row(plan->one->rel);
}

/* Anything but a cross product that multiplies rows. */
static bool is_natural(const JoinOrder *join)
{
    return join->has_predicate || is_one_row(join->build) || is_one_row(join->probe);
}

/* NULL if the graph is not connected. */
static const JoinOrder *search_memo(Context *cx, const JoinGraph *graph, const JoinOrder *leaves)
{
    size_t all = ((size_t)1 << graph->relations.count) - 1;
    const JoinOrder **memo = arena_array(cx, const JoinOrder *, all + 1);
    for (size_t set = 1; set <= all && !failed(cx); set++) {
        size_t lowest = set & -set, others = set - lowest;
        if (!others) {
            memo[set] = &leaves[__builtin_ctzl(set)];
            continue;
        }
        JoinOrder best = {0}, join;
        for (size_t part = others; part; part = (part - 1) & others)
            if (memo[part] && memo[set - part] && plan_join(graph, memo[set - part], memo[part], &join) &&
                is_natural(&join) && (!best.relations || join_order_cost(&join) < join_order_cost(&best)))
                best = join;
        if (best.relations)
            memo[set] = arena_copy(cx, &best, 1, sizeof best);
    }
    return failed(cx) ? NULL : memo[all];
}

/* A plan, and the relations that some predicate ties to it. */
typedef struct Component {
    const JoinOrder *plan;
    RelationSet neighbours;
} Component;

static RelationSet neighbours_of(const JoinGraph *graph, size_t relation)
{
    RelationSet own = relation_bit(relation), neighbours = graph->relations.items[relation].required;
    for (size_t i = 0; i < graph->classes.count; i++)
        if (graph->classes.items[i].relations & own)
            neighbours |= graph->classes.items[i].relations;
    for (size_t i = 0; i < graph->predicates.count; i++)
        if (graph->predicates.items[i].required & own)
            neighbours |= graph->predicates.items[i].required;
    return neighbours;
}

/* Small results come first, unless they take a nested loop over large inputs. */
static double greedy_rank(const JoinOrder *join)
{
    double own_cost = join_order_cost(join) - join_order_cost(join->probe) - join_order_cost(join->build);
    return join->rows + MAX(own_cost, 0) / COST_OF_SPLIT;
}

typedef struct Greedy {
    const JoinGraph *graph;
    Component *components; /* by their first relation; one that has joined another has no plan */
    double *ranks;         /* for each pair, by the later and then the earlier; 0 until it is asked for */
} Greedy;

/* INFINITY if the two cannot be joined yet or, unless `cross`, if no predicate ties them. */
static double rank_pair(const Greedy *greedy, size_t first, size_t second, bool cross)
{
    const Component *a = &greedy->components[first], *b = &greedy->components[second];
    JoinOrder join;
    if (!cross && !(a->neighbours & b->plan->relations) && !(b->neighbours & a->plan->relations))
        return INFINITY;
    if (!plan_join(greedy->graph, a->plan, b->plan, &join) || (!cross && !join.has_predicate))
        return INFINITY;
    return greedy_rank(&join);
}

static bool choose_pair(const Greedy *greedy, bool cross, size_t pair[2])
{
    size_t count = greedy->graph->relations.count;
    double best = INFINITY;
    for (size_t second = 1; second < count; second++) {
        for (size_t first = 0; greedy->components[second].plan && first < second; first++) {
            if (!greedy->components[first].plan)
                continue;
            double *known = &greedy->ranks[second * count + first];
            if (*known == 0)
                *known = rank_pair(greedy, first, second, false);
            double rank = cross ? rank_pair(greedy, first, second, true) : *known;
            if (rank < best) {
                best = rank;
                pair[0] = first;
                pair[1] = second;
            }
        }
    }
    return best < INFINITY;
}

static const JoinOrder *search_greedily(Context *cx, const JoinGraph *graph, const JoinOrder *leaves)
{
    size_t count = graph->relations.count;
    Greedy greedy = {graph, arena_array(cx, Component, count), arena_array(cx, double, count *count)};
    JoinOrder *joins = arena_array(cx, JoinOrder, count);
    if (failed(cx))
        return NULL;
    for (size_t i = 0; i < count; i++)
        greedy.components[i] = (Component){&leaves[i], neighbours_of(graph, i)};
    size_t pair[2];
    for (JoinOrder *join = joins; choose_pair(&greedy, false, pair) || choose_pair(&greedy, true, pair); join++) {
        Component *kept = &greedy.components[pair[0]], *taken = &greedy.components[pair[1]];
        plan_join(graph, kept->plan, taken->plan, join);
        *kept = (Component){join, kept->neighbours | taken->neighbours};
        taken->plan = NULL;
        for (size_t i = 0; i < count; i++)
            greedy.ranks[pair[0] * count + i] = greedy.ranks[i * count + pair[0]] = 0;
    }
    return greedy.components[0].plan;
}

const JoinOrder *join_graph_search(Context *cx, const JoinGraph *graph)
{
    size_t count = graph->relations.count;
    JoinOrder *leaves = scratch_array(cx, &cx->arena, JoinOrder, count);
    if (!leaves)
        return NULL;
    for (size_t i = 0; i < count; i++)
        leaves[i] = plan_one_relation(graph, i);
    const JoinOrder *best = memo_pays(leaves, count) ? search_memo(cx, graph, leaves) : NULL;
    return best ? best : search_greedily(cx, graph, leaves);
}

/* The driver's column if it has one, so that the run-time filter falls on the rows that stream. */
static const Expr *key_member(const KeyClass *class, const JoinOrder *plan)
{
    const Expr *chosen = NULL;
    for (size_t i = 0; i < class->members.count; i++) {
        const KeySide *member = &class->members.items[i];
        if ((member->relations & plan->driver) || (!chosen && (member->relations & plan->relations)))
            chosen = member->expr;
    }
    return chosen;
}

static ExprList due_conjuncts(Context *cx, const JoinGraph *graph, const JoinOrder *plan)
{
    RelationSet probe = plan->probe->relations, build = plan->build->relations;
    ExprList conjuncts = {0};
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        if ((class->relations & probe) && (class->relations & build))
            list_push(cx, &conjuncts,
                      expr_compare(cx, COMPARE_EQUAL, key_member(class, plan->probe), key_member(class, plan->build)));
    }
    for (size_t i = 0; i < graph->predicates.count; i++)
        if (predicate_is_due(&graph->predicates.items[i], probe, build))
            list_push(cx, &conjuncts, graph->predicates.items[i].expr);
    return conjuncts;
}

static JoinKind turned_kind(JoinKind kind)
{
    if (kind == JOIN_LEFT)
        return JOIN_RIGHT;
    return kind == JOIN_SEMI ? JOIN_RIGHT_SEMI : JOIN_RIGHT_ANTI;
}

const Rel *join_order_assemble(Estimator *estimator, const JoinGraph *graph, const JoinOrder *plan)
{
    if (!plan || plan->one)
        return plan ? plan->one->rel : NULL;
    Context *cx = estimator->cx;
    const Rel *probe = join_order_assemble(estimator, graph, plan->probe),
              *build = join_order_assemble(estimator, graph, plan->build);
    ExprList conjuncts = due_conjuncts(cx, graph, plan);
    if (!plan->attached)
        return estimate_node(estimator, rel_join(cx, JOIN_INNER, probe, build, conjunction(cx, conjuncts)), plan->rows);
    const Rel *original = plan->attached->join;
    JoinKind kind = plan->build->one == plan->attached ? original->join.kind : turned_kind(original->join.kind);
    const Rel *join = join_rebuilt(cx, original, kind, probe, build, original->join.condition);
    join = reduce_build_side(estimator, estimate_node(estimator, join, plan->unfiltered_rows));
    return conjuncts.count ? estimate_node(estimator, rel_filter_all(cx, join, conjuncts), plan->rows) : join;
}
