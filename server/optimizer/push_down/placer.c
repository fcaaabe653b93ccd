/* Where each node runs. */
#include "optimizer/push_down/placer.h"

#include "optimizer/substitute.h"

enum {
    MAX_SENT_LIMIT = INT32_MAX /* Trino and Spark count top rows in 32 bits */
};

static const Rel *place_scan(Placer *placer, const Rel *rel)
{
    Context *cx = placer->cx;
    RelScan scan = rel->scan;
    const Source *source = snapshot_source(cx, placer->snapshot, scan.table);
    if (!source)
        return NULL;
    for (size_t i = 0; i < scan.spec.column_count; i++) {
        ptrdiff_t position = table_column_by_id(scan.table, scan.spec.columns[i].stored);
        if (position < 0)
            return fail(cx, SQLSTATE_NOT_SUPPORTED, "the rows of external table \"%s\" have no addresses", scan.name);
        bool is_opaque = scan.table->columns.items[position].external.likeness == LIKENESS_OPAQUE;
        column_set_add(cx, is_opaque ? &placer->opaque : &placer->plain, scan.spec.columns[i].id);
    }
    scan.spec.output_count = scan.spec.column_count;
    scan.spec.filters = (ExprList){0};
    return place_filter(placer, rel_remote(cx, source, rel_scan(cx, &scan)), rel->scan.spec.filters);
}

static void pass_opacity(Placer *placer, ColumnId from, ColumnId to)
{
    if (column_set_has(placer->opaque, from))
        column_set_add(placer->cx, &placer->opaque, to);
}

static const Rel *place_project(Placer *placer, const Rel *project, const Rel *input)
{
    Context *cx = placer->cx;
    if (!is_remote(input))
        return rel_with_input(cx, project, input);
    Projection sent = {0};
    for (size_t i = 0; i < project->columns.count; i++) {
        const Expr *expr = project->exprs[i];
        if (expr->kind == EXPR_COLUMN)
            pass_opacity(placer, expr->column, project->columns.items[i].id);
        else if (!(expr = sent_value(placer, remote_dialect(input), expr)))
            return rel_with_input(cx, project, input);
        projection_add(cx, &sent, project->columns.items[i], expr);
    }
    return rel_remote(cx, input->remote.source, projection_finish(cx, &sent, input->remote.plan));
}

/* For a node that takes its input's columns by position. */
static const Rel *place_exactly(Placer *placer, const Rel *rel)
{
    const Rel *placed = place(placer, rel);
    if (!is_remote(placed))
        return rel_select(placer->cx, placed, rel->columns);
    return rel_remote(placer->cx, placed->remote.source, rel_select(placer->cx, placed->remote.plan, rel->columns));
}

/* A projection that stays here does not keep a sort or a limit from going: they can run below it. */
static const Rel *remote_below_project(Context *cx, const Rel *input)
{
    const Rel *below = input->kind == REL_PROJECT && !rel_is_volatile(cx, input) ? input->inputs[0] : input;
    return is_remote(below) ? below : NULL;
}

static const Rel *place_order_or_limit(Placer *placer, const Rel *rel, const Rel *input)
{
    Context *cx = placer->cx;
    const Rel *remote = input ? remote_below_project(cx, input) : NULL, *sent = NULL;
    if (remote && rel->kind == REL_SORT) {
        const Rel *sort = remote == input ? rel : rel_substitute(cx, rel, substitution_of_project(input));
        SortKeyList order;
        if (sort && sent_order(placer, remote_dialect(remote), sort->order, &order))
            sent =
                order.count ? rel_remote(cx, remote->remote.source, rel_sort(cx, remote->remote.plan, order)) : remote;
    } else if (remote && dialect_has(remote_dialect(remote), DIALECT_LIMIT)) {
        uint64_t count = rel->limit.count == NO_LIMIT ? 0 : rel->limit.count;
        if (count < MAX_SENT_LIMIT && rel->limit.offset < MAX_SENT_LIMIT - count)
            sent = sent_over(cx, rel, remote);
    }
    if (!sent)
        return rel_with_input(cx, rel, input);
    return remote == input ? sent : rel_with_input(cx, input, sent);
}

static void take_apart(Placer *placer, const Rel *rel, InnerJoins *tree)
{
    bool is_filter = rel->kind == REL_FILTER;
    const Expr *const *condition = is_filter ? &rel->condition : &rel->join.condition;
    const Rel *join = is_filter ? rel->inputs[0] : rel;
    if (!rel_is_join(join, JOIN_INNER) || expr_is_volatile(*condition)) {
        list_push(placer->cx, &tree->leaves, place(placer, rel));
        return;
    }
    for (size_t i = 0; i < rel->input_count; i++)
        take_apart(placer, rel->inputs[i], tree);
    exprs_append(placer->cx, &tree->conjuncts, conjuncts_of(condition));
}

static const Rel *place_join(Placer *placer, const Rel *join)
{
    if (join->join.kind != JOIN_INNER) {
        const Rel *left = place(placer, join->inputs[0]);
        return place_other_join(placer, join, left, place(placer, join->inputs[1]));
    }
    InnerJoins tree = {0};
    take_apart(placer, join->inputs[0], &tree);
    take_apart(placer, join->inputs[1], &tree);
    exprs_append(placer->cx, &tree.conjuncts, conjuncts_of(&join->join.condition));
    return place_inner_joins(placer, &tree);
}

static bool can_join_union(const Placer *placer, const Rel *set, const Rel *first, const Rel *branch)
{
    if (!share_a_source(first, branch) || !dialect_has(remote_dialect(branch), DIALECT_UNION))
        return false;
    for (size_t i = 0; i < set->columns.count; i++) {
        Column column = branch->columns.items[i];
        if (column_set_has(placer->opaque, column.id) || !dialect_types_meet(column.type, set->columns.items[i].type))
            return false;
    }
    return true;
}

static const Rel *place_set_or_recursion(Placer *placer, const Rel *rel)
{
    Context *cx = placer->cx;
    RelList placed = {0}, plans = {0};
    for (size_t i = 0; i < rel->input_count; i++) {
        const Rel *input = place_exactly(placer, rel->inputs[i]);
        if (!input || !list_push(cx, &placed, input))
            return NULL;
        if (rel->kind == REL_SET && can_join_union(placer, rel, placed.items[0], input))
            list_push(cx, &plans, input->remote.plan);
    }
    if (placed.count == 0 || plans.count < placed.count)
        return rel_with_inputs(cx, rel, placed.items);
    return rel_remote(cx, placed.items[0]->remote.source, rel_with_inputs(cx, rel, plans.items));
}

/* Whether it gives the same rows each time that it runs. A source may run a WITH again for each use. */
static bool is_repeatable(const Rel *plan)
{
    for (size_t i = 0; i < plan->input_count; i++)
        if (!is_repeatable(plan->inputs[i]))
            return false;
    for (size_t i = 0; plan->kind == REL_AGGREGATE && i < plan->aggregate.call_count; i++)
        if (type_is_floating(plan->aggregate.calls[i].aggregate->type))
            return false;
    return plan->kind != REL_LIMIT && plan->kind != REL_WINDOW;
}

static const Rel *place_with(Placer *placer, const Rel *with)
{
    const Rel *definition = place_exactly(placer, with->inputs[0]);
    bool goes = is_remote(definition) && dialect_has(remote_dialect(definition), DIALECT_WITH) &&
                is_repeatable(definition->remote.plan);
    if (goes && !list_push(placer->cx, &placer->buffers, (SentBuffer){with->buffer.id, definition}))
        return NULL;
    const Rel *body = place(placer, with->inputs[1]);
    return goes ? body : rel_with(placer->cx, with->buffer.id, definition, body);
}

static const Rel *place_buffer_scan(Placer *placer, const Rel *scan)
{
    for (size_t i = 0; i < placer->buffers.count; i++) {
        const Rel *definition = placer->buffers.items[i].definition;
        if (placer->buffers.items[i].id != scan->buffer.id)
            continue;
        for (size_t c = 0; c < scan->columns.count; c++)
            pass_opacity(placer, definition->columns.items[scan->buffer.positions[c]].id, scan->columns.items[c].id);
        return rel_remote(placer->cx, definition->remote.source, scan);
    }
    return scan;
}

const Rel *place(Placer *placer, const Rel *rel)
{
    if (failed(placer->cx))
        return NULL;
    switch (rel->kind) {
    case REL_SCAN:
        return is_external_scan(rel) ? place_scan(placer, rel) : rel;
    case REL_FILTER:
        return place_filter(placer, place(placer, rel->inputs[0]), conjuncts_of(&rel->condition));
    case REL_PROJECT:
        return place_project(placer, rel, place(placer, rel->inputs[0]));
    case REL_JOIN:
        return place_join(placer, rel);
    case REL_AGGREGATE:
        return place_aggregate(placer, rel, place(placer, rel->inputs[0]));
    case REL_WINDOW:
        return place_window(placer, rel, place(placer, rel->inputs[0]));
    case REL_SORT:
    case REL_LIMIT:
        return place_order_or_limit(placer, rel, place(placer, rel->inputs[0]));
    case REL_SET:
    case REL_RECURSIVE:
        return place_set_or_recursion(placer, rel);
    case REL_WITH:
        return place_with(placer, rel);
    case REL_BUFFER_SCAN:
        return place_buffer_scan(placer, rel);
    default:
        return rel;
    }
}
