#include "optimizer/cost_model.h"

#include "optimizer/tree.h"

#define COST_OF_FILTER 0.3 /* for a row and a filter, on packed data */
#define COST_OF_COLUMN 0.6 /* to decode or copy one value */
#define COST_OF_ROW 1.0
#define COST_OF_BUILD 10.0
#define COST_OF_MARKING 3.0
#define COST_OF_PAIR 1.5    /* in a nested loop */
#define ROWS_PAST_CACHE 1e6 /* where a table of rows costs a cache miss for each probe */
#define WIDTH_OF_TEXT 3.0   /* in columns of numbers */
#define LEAST_ANTI_SHARE 0.1

/* What the keys and predicates of one join come to, with each input as the probe side. */
typedef struct Match {
    double pass_share[2];   /* of its rows, after the run-time filters from the other input */
    double driver_share[2]; /* the same, from those that reach its driver */
    size_t key_count;
    bool has_plain_key;
} Match;

static double cache_misses(double rows)
{
    return MIN(1, rows / ROWS_PAST_CACHE);
}

double aggregate_cost(const RelAggregate *aggregate, double input_rows, double groups)
{
    double per_row = (double)(aggregate->keys.count + aggregate->call_count) + 28 * cache_misses(groups);
    return input_rows * per_row * (double)MAX(aggregate->set_count, 1);
}

static double tree_cost(const Rel *rel)
{
    double cost = rel->estimated_rows * (COST_OF_ROW + COST_OF_COLUMN * (double)rel->columns.count);
    if (rel->kind == REL_SCAN)
        cost += scan_row_count(rel) * COST_OF_FILTER * (double)rel->scan.spec.filters.count;
    if (rel->kind == REL_AGGREGATE)
        cost += aggregate_cost(&rel->aggregate, rel->inputs[0]->estimated_rows, rel->estimated_rows);
    for (size_t i = 0; i < rel->input_count; i++)
        cost += tree_cost(rel->inputs[i]);
    return cost;
}

static double width_of(ColumnList columns)
{
    double width = 0;
    for (size_t i = 0; i < columns.count; i++)
        width += physical_of(columns.items[i].type) == PHYSICAL_STRING ? WIDTH_OF_TEXT : 1;
    return width;
}

JoinOrder plan_one_relation(const JoinGraph *graph, size_t relation)
{
    const Relation *one = &graph->relations.items[relation];
    return (JoinOrder){.relations = relation_bit(relation),
                       .driver = relation_bit(relation),
                       .one = one,
                       .rows = one->rel->estimated_rows,
                       .width = width_of(one->rel->columns),
                       .stream_cost = tree_cost(one->rel)};
}

/* sides[i] belongs to inputs[i]. */
static void add_key(Match *match, const JoinOrder *const inputs[2], const KeySide sides[2])
{
    match->key_count++;
    match->has_plain_key = physical_of(sides[0].expr->type) == PHYSICAL_INT64;
    for (size_t i = 0; i < 2; i++) {
        if (!sides[i].takes_filter)
            continue;
        double share = MIN(sides[1 - i].present, inputs[1 - i]->rows) / MAX(sides[0].distinct, sides[1].distinct);
        match->pass_share[i] = MIN(match->pass_share[i], share);
        if (sides[i].relations & inputs[i]->driver)
            match->driver_share[i] = MIN(match->driver_share[i], share);
    }
}

/* The members within the plan, which are equal by now, as one. */
static KeySide merged_members(const KeyClass *class, const JoinOrder *plan)
{
    KeySide merged = {0};
    for (size_t i = 0; i < class->members.count; i++) {
        const KeySide *member = &class->members.items[i];
        if (!(member->relations & plan->relations))
            continue;
        if (!merged.expr)
            merged = *member;
        merged.relations |= member->relations;
        merged.distinct = MIN(merged.distinct, member->distinct);
        merged.present = MIN(merged.present, member->present);
        merged.takes_filter |= member->takes_filter;
    }
    return merged;
}

static double match_classes(const JoinGraph *graph, const JoinOrder *const inputs[2], Match *match)
{
    RelationSet first = inputs[0]->relations, second = inputs[1]->relations;
    double share = 1, correction = 1;
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        if (!(class->relations & first) || !(class->relations & second))
            continue;
        KeySide sides[2] = {merged_members(class, inputs[0]), merged_members(class, inputs[1])};
        add_key(match, inputs, sides);
        share /= MAX(sides[0].distinct, sides[1].distinct);
    }
    for (size_t i = 0; i < graph->composites.count; i++) {
        const CompositeKey *key = &graph->composites.items[i];
        if ((key->relations & first) && (key->relations & second))
            correction = MAX(correction, key->correction);
    }
    return MIN(1, share * correction);
}

/* With no `match`, the predicates are a filter above the join. */
static double match_predicates(const JoinGraph *graph, const JoinOrder *const inputs[2], Match *match, bool *found)
{
    double share = 1;
    for (size_t i = 0; i < graph->predicates.count; i++) {
        const Predicate *predicate = &graph->predicates.items[i];
        if (!predicate_is_due(predicate, inputs[0]->relations, inputs[1]->relations))
            continue;
        *found = true;
        share *= predicate->selectivity;
        for (size_t side = 0; match && predicate->is_key && side < 2; side++)
            if (relations_within(predicate->sides[side].relations, inputs[0]->relations) &&
                relations_within(predicate->sides[1 - side].relations, inputs[1]->relations))
                add_key(match, inputs, (KeySide[]){predicate->sides[side], predicate->sides[1 - side]});
    }
    return share;
}

static double attached_rows(const Relation *attached, double left_rows)
{
    switch (attached->join->join.kind) {
    case JOIN_SEMI:
        return left_rows * attached->match_share;
    case JOIN_ANTI:
        return left_rows * MAX(1 - attached->match_share, LEAST_ANTI_SHARE);
    case JOIN_LEFT:
        return left_rows * MAX(attached->matches_per_row, 1);
    default:
        return left_rows;
    }
}

/* Completes `join` with inputs[side] as the probe side. */
static void choose_probe(JoinOrder *join, const JoinOrder *const inputs[2], size_t side, const Match *match)
{
    const JoinOrder *probe = inputs[side], *build = inputs[1 - side];
    bool is_turned = join->attached && side == 1;
    bool filters = !join->attached || is_turned || join->attached->join->join.kind == JOIN_SEMI;
    bool is_plain = match->key_count == 1 && match->has_plain_key;
    double miss_cost = (is_plain ? 8 : 20) * cache_misses(build->rows); /* of a row that is built or that probes */
    double probe_cost = (is_plain ? 2 : 5) + miss_cost;
    if (match->key_count == 0)
        probe_cost = build->rows * COST_OF_PAIR;
    join->probe = probe;
    join->build = build;
    join->driver = probe->driver;
    join->fixed_cost =
        probe->fixed_cost + join_order_cost(build) +
        build->rows * (COST_OF_BUILD + miss_cost + COST_OF_COLUMN * build->width + (is_turned ? COST_OF_MARKING : 0));
    join->stream_cost = probe->stream_cost * (filters ? match->driver_share[side] : 1) +
                        probe->rows * (filters ? match->pass_share[side] : 1) * probe_cost +
                        join->rows * (COST_OF_ROW + COST_OF_COLUMN * build->width);
}

static const Relation *attached_relation(const JoinOrder *plan)
{
    return plan->one && plan->one->join ? plan->one : NULL;
}

bool plan_join(const JoinGraph *graph, const JoinOrder *first, const JoinOrder *second, JoinOrder *join)
{
    bool swaps = attached_relation(first) != NULL;
    const JoinOrder *inputs[2] = {swaps ? second : first, swaps ? first : second};
    const Relation *attached = attached_relation(inputs[1]);
    if (attached && (attached_relation(inputs[0]) || !relations_within(attached->required, inputs[0]->relations)))
        return false;
    *join = (JoinOrder){
        .relations = first->relations | second->relations, .width = first->width + second->width, .attached = attached};
    Match match = {{1, 1}, {1, 1}, 0, false};
    if (attached) {
        for (size_t i = 0; i < attached->keys.count; i++)
            add_key(&match, inputs, attached->keys.items[i].sides);
        join->rows = attached_rows(attached, inputs[0]->rows);
    } else {
        join->rows = first->rows * second->rows * match_classes(graph, inputs, &match);
    }
    join->has_predicate = attached || match.key_count;
    join->unfiltered_rows = join->rows;
    join->rows *= match_predicates(graph, inputs, attached ? NULL : &match, &join->has_predicate);
    join->rows = MIN(MAX(join->rows, 1), MAX_ESTIMATED_ROWS);
    choose_probe(join, inputs, 0, &match);
    if (attached && (rel_is_join(attached->join, JOIN_MARK) || rel_is_join(attached->join, JOIN_SINGLE)))
        return true;
    JoinOrder turned = *join;
    choose_probe(&turned, inputs, 1, &match);
    if (join_order_cost(&turned) < join_order_cost(join))
        *join = turned;
    return true;
}
