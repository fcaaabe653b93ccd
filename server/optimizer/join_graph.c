#include "optimizer/join_graph.h"

#include <math.h>

#include "optimizer/rules/rules.h"
#include "optimizer/selectivity.h"
#include "optimizer/tree.h"

typedef struct Builder {
    Context *cx;
    Estimator *estimator;
    RelationPlanner plan_relation;
    JoinGraph *graph;
    size_t promised;         /* relations that the joins opened so far will yield */
    LIST(RelationSet) links; /* what each predicate and each attachment ties together */
} Builder;

bool starts_join_graph(Context *cx, const Rel *rel)
{
    if (rel->kind == REL_FILTER)
        return starts_join_graph(cx, rel->inputs[0]) && !expr_is_volatile(rel->condition);
    return rel->kind == REL_JOIN && rel->join.kind != JOIN_FULL && !rel_is_volatile(cx, rel);
}

static RelationSet relations_read(const JoinGraph *graph, const Expr *expr)
{
    RelationSet read = 0;
    for (size_t i = 0; expr && i < graph->relations.count; i++)
        if (expr_reads_any(expr, graph->relations.items[i].columns))
            read |= relation_bit(i);
    return read;
}

static RelationSet with_requirements(const JoinGraph *graph, RelationSet set)
{
    for (size_t i = 0; i < graph->relations.count; i++)
        if (set & relation_bit(i))
            set |= graph->relations.items[i].required;
    return set;
}

static bool is_one_relation(RelationSet set)
{
    return (set & (set - 1)) == 0;
}

static RelationSet with_linked(const Builder *builder, RelationSet set)
{
    for (RelationSet before = 0; before != set;) {
        before = set;
        for (size_t i = 0; i < builder->links.count; i++)
            if (builder->links.items[i] & set)
                set |= builder->links.items[i];
    }
    return set;
}

static KeySide key_side(Builder *builder, const Expr *expr)
{
    Estimator *estimator = builder->estimator;
    bool takes_filter = expr->kind == EXPR_COLUMN && physical_of(expr->type) == PHYSICAL_INT64 &&
                        estimator_column(estimator, expr->column)->is_scanned;
    return (KeySide){expr, relations_read(builder->graph, expr), estimate_distinct(estimator, expr),
                     estimate_present(estimator, expr), takes_filter};
}

static Predicate describe(Builder *builder, const Expr *expr)
{
    Predicate predicate = {.expr = expr, .selectivity = selectivity(builder->estimator, expr)};
    if (!expr_is_comparison(expr, COMPARE_EQUAL) && !expr_is_comparison(expr, COMPARE_NOT_DISTINCT)) {
        predicate.required = relations_read(builder->graph, expr);
        return predicate;
    }
    KeySide first = key_side(builder, expr->operands[0]), second = key_side(builder, expr->operands[1]);
    bool in_order = first.relations < second.relations;
    predicate.sides[0] = in_order ? first : second;
    predicate.sides[1] = in_order ? second : first;
    predicate.required = first.relations | second.relations;
    predicate.is_key = first.relations && second.relations && !(first.relations & second.relations);
    return predicate;
}

static KeyClass *class_of(const JoinGraph *graph, const KeySide *side)
{
    for (size_t i = 0; i < graph->classes.count; i++) {
        KeyClass *class = &graph->classes.items[i];
        for (size_t m = 0; (class->relations & side->relations) && m < class->members.count; m++)
            if (class->members.items[m].expr->column == side->expr->column)
                return class;
    }
    return NULL;
}

static void add_member(Context *cx, KeyClass *class, KeySide member)
{
    list_push(cx, &class->members, member);
    class->relations |= member.relations;
}

/* False if a class would then hold two columns of one relation, which no join would compare. */
static bool add_to_class(Context *cx, JoinGraph *graph, const KeySide sides[2])
{
    KeyClass *first = class_of(graph, &sides[0]), *second = class_of(graph, &sides[1]);
    if (first && first == second)
        return true;
    if ((first ? first->relations : sides[0].relations) & (second ? second->relations : sides[1].relations))
        return false;
    if (first && second) {
        for (size_t i = 0; i < second->members.count; i++)
            add_member(cx, first, second->members.items[i]);
        *second = graph->classes.items[--graph->classes.count];
    } else if (first || second) {
        add_member(cx, first ? first : second, sides[first != NULL]);
    } else {
        KeyClass class = {0};
        add_member(cx, &class, sides[0]);
        add_member(cx, &class, sides[1]);
        list_push(cx, &graph->classes, class);
    }
    return true;
}

/* The share of rows that the filters which an OR implies have left, and that must not be counted twice. */
static double implied_share(Builder *builder, const Predicate *predicate)
{
    ExprList implied = {0};
    for (size_t i = 0; i < builder->graph->relations.count; i++)
        if (predicate->required & relation_bit(i))
            add_implied_filter(builder->cx, predicate->expr, builder->graph->relations.items[i].columns, &implied);
    const Expr *all = conjunction(builder->cx, implied);
    return all ? selectivity(builder->estimator, all) : 1;
}

static void add_safe_predicate(Builder *builder, const Expr *expr, RelationSet scope)
{
    Predicate predicate = describe(builder, expr);
    RelationSet read = predicate.required;
    if (expr->kind == EXPR_OR && !is_one_relation(read))
        predicate.selectivity = fmin(1, predicate.selectivity / implied_share(builder, &predicate));
    predicate.required = with_requirements(builder->graph, read);
    bool equates_columns = predicate.is_key && expr->comparison == COMPARE_EQUAL && predicate.required == read &&
                           expr->operands[0]->kind == EXPR_COLUMN && expr->operands[1]->kind == EXPR_COLUMN;
    for (size_t i = 0; equates_columns && i < builder->graph->relations.count; i++)
        equates_columns = !(read & relation_bit(i)) || !builder->graph->relations.items[i].join;
    if (is_one_relation(predicate.required))
        predicate.required = scope;
    list_push(builder->cx, &builder->links, predicate.required);
    if (!equates_columns || !add_to_class(builder->cx, builder->graph, predicate.sides))
        list_push(builder->cx, &builder->graph->predicates, predicate);
}

/* A key does not wait for relations that nothing else ties to its own: that would force their cross product. */
static void add_failing_predicate(Builder *builder, const Expr *expr, RelationSet scope)
{
    Predicate predicate = describe(builder, expr);
    if (is_one_relation(predicate.required))
        predicate.selectivity = 1; /* its $ATTEMPT has been counted */
    predicate.required = predicate.is_key ? with_linked(builder, predicate.required) : scope;
    list_push(builder->cx, &builder->graph->predicates, predicate);
}

static void add_predicates(Builder *builder, ExprList conjuncts, RelationSet scope)
{
    size_t first = builder->graph->predicates.count;
    conjuncts = failing_last(builder->cx, conjuncts);
    for (size_t i = 0; i < conjuncts.count && !failed(builder->cx); i++) {
        if (expr_can_fail(conjuncts.items[i]))
            add_failing_predicate(builder, conjuncts.items[i], scope);
        else
            add_safe_predicate(builder, conjuncts.items[i], scope);
    }
    /* Those that can fail shield the keys of higher joins too. */
    for (size_t i = first; i < builder->graph->predicates.count; i++)
        list_push(builder->cx, &builder->links, builder->graph->predicates.items[i].required);
}

static double unfiltered_rows(const Rel *rel)
{
    return rel->kind == REL_SCAN ? scan_row_count(rel) : rel->estimated_rows;
}

static void estimate_matches(Builder *builder, Relation *relation, RelationSet own)
{
    const RelJoin *join = &relation->join->join;
    ExprList conjuncts = conjuncts_of(expr_is_true_constant(join->condition) ? &join->mark_test : &join->condition);
    double rows = relation->rel->estimated_rows, combinations = 1, widest = 1, rest = 1;
    relation->match_share = 1;
    for (size_t i = 0; i < conjuncts.count; i++) {
        Predicate key = describe(builder, conjuncts.items[i]);
        if (!key.is_key || key.sides[1].relations != own) {
            rest *= key.selectivity;
            continue;
        }
        list_push(builder->cx, &relation->keys, key);
        double distinct = fmax(key.sides[0].distinct, key.sides[1].distinct);
        combinations *= distinct;
        widest = fmax(widest, distinct);
        relation->match_share = fmin(relation->match_share, fmin(key.sides[1].present, rows) / distinct);
    }
    relation->matches_per_row = rows * rest / fmin(combinations, fmax(widest, unfiltered_rows(relation->rel)));
    relation->match_share = fmin(relation->match_share, relation->matches_per_row);
}

static RelationSet add_relation(Builder *builder, const Rel *rel)
{
    rel = builder->plan_relation(builder->estimator, rel);
    if (!rel || !list_push(builder->cx, &builder->graph->relations,
                           (Relation){.rel = rel, .columns = column_set_of(builder->cx, rel->columns)}))
        return 0;
    return relation_bit(builder->graph->relations.count - 1);
}

static RelationSet attach(Builder *builder, const Rel *join, RelationSet scope)
{
    JoinGraph *graph = builder->graph;
    RelationSet own = add_relation(builder, join->inputs[1]);
    if (!own)
        return 0;
    Relation *relation = &graph->relations.items[graph->relations.count - 1];
    RelationSet read =
        (relations_read(graph, join->join.condition) | relations_read(graph, join->join.mark_test)) & ~own;
    relation->join = join;
    relation->required = read && !rel_can_fail(builder->cx, join) ? with_requirements(graph, read) : scope;
    list_push(builder->cx, &builder->links, relation->required | own);
    estimate_matches(builder, relation, own);
    if (join->join.kind == JOIN_MARK)
        relation->columns = column_set_of(builder->cx, (ColumnList){&join->columns.items[join->columns.count - 1], 1});
    return own;
}

/* Returns the relations of the subtree. */
static RelationSet collect(Builder *builder, const Rel *rel)
{
    if (failed(builder->cx))
        return 0;
    if (builder->promised == MAX_RELATIONS || !starts_join_graph(builder->cx, rel))
        return add_relation(builder, rel);
    builder->promised += rel->kind == REL_JOIN;
    RelationSet scope = collect(builder, rel->inputs[0]);
    if (rel->kind == REL_JOIN && rel->join.kind != JOIN_INNER)
        return scope | attach(builder, rel, scope);
    if (rel->kind == REL_JOIN)
        scope |= collect(builder, rel->inputs[1]);
    add_predicates(builder, conjuncts_of(rel->kind == REL_JOIN ? &rel->join.condition : &rel->condition), scope);
    return scope;
}

/* The columns are taken to be a key of the smaller relation. */
static void add_composite_key(Context *cx, JoinGraph *graph, size_t first, size_t second)
{
    RelationSet pair = relation_bit(first) | relation_bit(second);
    double combinations = 1, widest = 1;
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        double distinct = 1;
        for (size_t m = 0; relations_within(pair, class->relations) && m < class->members.count; m++)
            if (class->members.items[m].relations & pair)
                distinct = MAX(distinct, class->members.items[m].distinct);
        combinations *= distinct;
        widest = MAX(widest, distinct);
    }
    if (combinations <= widest)
        return;
    const Relation *relations = graph->relations.items;
    double key_count =
        fmax(widest, fmin(unfiltered_rows(relations[first].rel), unfiltered_rows(relations[second].rel)));
    if (combinations > key_count)
        list_push(cx, &graph->composites, (CompositeKey){pair, combinations / key_count});
}

bool join_graph_build(Estimator *estimator, const Rel *top, RelationPlanner plan_relation, JoinGraph *graph)
{
    *graph = (JoinGraph){0};
    collect(&(Builder){estimator->cx, estimator, plan_relation, graph, 1, {0}}, chain_wide_join(estimator->cx, top));
    for (size_t second = 1; graph->classes.count > 1 && second < graph->relations.count; second++)
        for (size_t first = 0; first < second; first++)
            add_composite_key(estimator->cx, graph, first, second);
    return !failed(estimator->cx);
}
