/* Aggregates that are the same but for their ids are computed once, into a buffer. Other common sub-plans are left:
 * their results may be large, and each copy gets run-time filters of its own. Volatile ones are not the same. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

enum {
    MAX_CANDIDATES = 64 /* they are compared in pairs */
};

typedef struct Comparing {
    Context *cx;
    ColumnId *twins; /* by an id of the second tree: the id at its place in the first */
    ExprList exprs;
} Comparing;

static bool collect_expr(const Expr *expr, void *argument)
{
    Comparing *comparing = argument;
    return !list_push(comparing->cx, &comparing->exprs, expr);
}

static const Expr *to_twin(Context *cx, const Expr *expr, void *twins)
{
    return expr->kind == EXPR_COLUMN ? expr_column(cx, ((ColumnId *)twins)[expr->column], expr->type) : expr;
}

static bool same_exprs(Comparing *comparing, const Rel *a, const Rel *b)
{
    comparing->exprs.count = 0;
    rel_any_expr(comparing->cx, a, collect_expr, comparing);
    size_t count = comparing->exprs.count;
    rel_any_expr(comparing->cx, b, collect_expr, comparing);
    if (comparing->exprs.count != 2 * count)
        return false;
    for (size_t i = 0; i < count; i++) {
        const Expr *twin = expr_rewrite(comparing->cx, comparing->exprs.items[count + i], to_twin, comparing->twins);
        if (!twin || !expr_equal(comparing->exprs.items[i], twin) || expr_is_volatile(twin))
            return false;
    }
    return true;
}

static bool same_source(const ScanSpec *a, const ScanSpec *b, ColumnId *twins)
{
    if (a->parts.items != b->parts.items || a->parts.count != b->parts.count || a->column_count != b->column_count)
        return false;
    for (size_t i = 0; i < a->column_count; i++) {
        if (a->columns[i].stored != b->columns[i].stored)
            return false;
        twins[b->columns[i].id] = a->columns[i].id;
    }
    return true;
}

/* The calls' expressions are compared along with the keys. */
static bool same_calls(const RelAggregate *a, const RelAggregate *b)
{
    if (a->sets || b->sets || a->call_count != b->call_count)
        return false;
    for (size_t i = 0; i < a->call_count; i++) {
        AggregateCall twin = b->calls[i];
        if (twin.aggregate->argument_count != a->calls[i].aggregate->argument_count ||
            !twin.filter != !a->calls[i].filter)
            return false;
        twin.arguments = a->calls[i].arguments;
        twin.filter = a->calls[i].filter;
        if (!aggregate_call_equal(&a->calls[i], &twin))
            return false;
    }
    return true;
}

static bool same_operator(const Rel *a, const Rel *b, ColumnId *twins)
{
    if (a->kind != b->kind || a->columns.count != b->columns.count || a->input_count != b->input_count)
        return false;
    switch (a->kind) {
    case REL_SCAN:
        return a->scan.table == b->scan.table && same_source(&a->scan.spec, &b->scan.spec, twins);
    case REL_JOIN:
        return a->join.kind == b->join.kind;
    case REL_AGGREGATE:
        return same_calls(&a->aggregate, &b->aggregate);
    default:
        return a->kind == REL_FILTER || a->kind == REL_PROJECT || a->kind == REL_SET;
    }
}

static bool same_tree(Comparing *comparing, const Rel *a, const Rel *b)
{
    if (!same_operator(a, b, comparing->twins))
        return false;
    for (size_t i = 0; i < a->input_count; i++)
        if (!same_tree(comparing, a->inputs[i], b->inputs[i]))
            return false;
    if (!same_exprs(comparing, a, b))
        return false;
    for (size_t i = 0; i < a->columns.count; i++)
        comparing->twins[b->columns.items[i].id] = a->columns.items[i].id;
    return true;
}

/* Outer ones come first. */
static void collect_aggregates(Context *cx, const Rel *rel, RelList *aggregates)
{
    if (rel->kind == REL_AGGREGATE && aggregates->count < MAX_CANDIDATES)
        list_push(cx, aggregates, rel);
    for (size_t i = 0; i < rel->input_count; i++)
        collect_aggregates(cx, rel->inputs[i], aggregates);
}

typedef struct Sharing {
    RelList copies;
    uint32_t buffer;
} Sharing;

/* The first aggregate that has copies, and those. */
static RelList find_copies(Context *cx, RelList aggregates)
{
    Comparing comparing = {cx, arena_array(cx, ColumnId, (size_t)cx->last_id + 1), {0}};
    RelList copies = {0};
    for (size_t i = 0; i < aggregates.count && copies.count < 2 && !failed(cx); i++) {
        copies.count = 0;
        list_push(cx, &copies, aggregates.items[i]);
        for (size_t j = i + 1; j < aggregates.count; j++)
            if (same_tree(&comparing, aggregates.items[i], aggregates.items[j]))
                list_push(cx, &copies, aggregates.items[j]);
    }
    return copies;
}

static const Rel *replace_copies(Context *cx, const Rel *rel, void *argument)
{
    const Sharing *sharing = argument;
    for (size_t i = 0; i < sharing->copies.count; i++)
        if (rel == sharing->copies.items[i])
            return rel_buffer_scan(cx, sharing->buffer, rel->columns, all_positions(cx, rel->columns.count));
    return rel_map_inputs(cx, rel, replace_copies, argument);
}

const Rel *share_aggregates(Context *cx, const Rel *plan)
{
    for (size_t round = 0; plan && round < MAX_CANDIDATES; round++) {
        RelList aggregates = {0};
        collect_aggregates(cx, plan, &aggregates);
        Sharing sharing = {.copies = aggregates.count > 1 ? find_copies(cx, aggregates) : (RelList){0}};
        if (sharing.copies.count < 2)
            break;
        sharing.buffer = context_new_id(cx);
        plan = rel_with(cx, sharing.buffer, rel_copy_renamed(cx, sharing.copies.items[0]),
                        replace_copies(cx, plan, &sharing));
    }
    return failed(cx) ? NULL : plan;
}
