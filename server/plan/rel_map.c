/* Rewrites the expressions of one node. Arrays are copied only when something in them changes. */
#include "plan/rel.h"

typedef struct Mapping {
    Context *cx;
    ExprRewriter map;
    void *argument;
    size_t changes;
} Mapping;

static const Expr *map_one(Mapping *mapping, const Expr *expr)
{
    if (!expr || failed(mapping->cx))
        return expr;
    const Expr *mapped = mapping->map(mapping->cx, expr, mapping->argument);
    if (!mapped || mapped == expr)
        return expr;
    mapping->changes++;
    return mapped;
}

/* Stores `item` at `index` of an array that is still `original` until its first change. */
static const void *replace_item(Context *cx, const void *current, const void *original, size_t count, size_t index,
                                const void *item, size_t size)
{
    char *items = current == original ? arena_copy(cx, original, count, size) : (char *)current;
    if (!items)
        return original;
    memcpy(items + index * size, item, size);
    return items;
}

static const Expr *const *map_array(Mapping *mapping, const Expr *const *exprs, size_t count)
{
    const Expr *const *result = exprs;
    for (size_t i = 0; i < count; i++) {
        const Expr *mapped = map_one(mapping, exprs[i]);
        if (mapped != exprs[i])
            result = replace_item(mapping->cx, result, exprs, count, i, &mapped, sizeof(const Expr *));
    }
    return result;
}

static ExprList map_list(Mapping *mapping, ExprList list)
{
    return (ExprList){.items = (const Expr **)map_array(mapping, list.items, list.count), .count = list.count};
}

static SortKeyList map_order(Mapping *mapping, SortKeyList order)
{
    const SortKey *result = order.items;
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        key.expr = map_one(mapping, key.expr);
        if (key.expr != order.items[i].expr)
            result = replace_item(mapping->cx, result, order.items, order.count, i, &key, sizeof key);
    }
    return (SortKeyList){.items = (SortKey *)result, .count = order.count};
}

static void map_aggregate_call(Mapping *mapping, AggregateCall *call)
{
    call->arguments = map_array(mapping, call->arguments, call->aggregate->argument_count);
    call->filter = map_one(mapping, call->filter);
}

static void map_aggregate(Mapping *mapping, RelAggregate *aggregate)
{
    const AggregateCall *calls = aggregate->calls;
    aggregate->keys = map_list(mapping, aggregate->keys);
    for (size_t i = 0; i < aggregate->call_count; i++) {
        AggregateCall call = calls[i];
        size_t changes = mapping->changes;
        map_aggregate_call(mapping, &call);
        if (mapping->changes != changes)
            aggregate->calls =
                replace_item(mapping->cx, aggregate->calls, calls, aggregate->call_count, i, &call, sizeof call);
    }
}

static void map_window(Mapping *mapping, RelWindow *window)
{
    const WindowCall *calls = window->calls;
    window->partition = map_list(mapping, window->partition);
    window->order = map_order(mapping, window->order);
    for (size_t i = 0; i < window->call_count; i++) {
        WindowCall call = calls[i];
        size_t changes = mapping->changes;
        if (call.function == WINDOW_AGGREGATE)
            map_aggregate_call(mapping, &call.aggregate);
        call.arguments = map_list(mapping, call.arguments);
        call.frame.start.value = map_one(mapping, call.frame.start.value);
        call.frame.end.value = map_one(mapping, call.frame.end.value);
        if (mapping->changes != changes)
            window->calls = replace_item(mapping->cx, window->calls, calls, window->call_count, i, &call, sizeof call);
    }
}

/* A column that was never NULL may be so now that it has another expression. */
static ColumnList widen_nullability(Context *cx, ColumnList columns, const Expr *const *exprs, size_t count)
{
    const Column *result = columns.items;
    for (size_t i = 0; i < count; i++) {
        Column column = columns.items[i];
        if (column.type.nullable || !exprs[i]->type.nullable)
            continue;
        column.type.nullable = true;
        result = replace_item(cx, result, columns.items, columns.count, i, &column, sizeof column);
    }
    return (ColumnList){.items = (Column *)result, .count = columns.count};
}

static void map_node(Mapping *mapping, Rel *node)
{
    switch (node->kind) {
    case REL_SCAN:
        node->scan.spec.filters = map_list(mapping, node->scan.spec.filters);
        break;
    case REL_VALUES:
        node->values.cells = map_array(mapping, node->values.cells, node->values.row_count * node->columns.count);
        break;
    case REL_FILTER:
        node->condition = map_one(mapping, node->condition);
        break;
    case REL_PROJECT:
        node->exprs = map_array(mapping, node->exprs, node->columns.count);
        node->columns = widen_nullability(mapping->cx, node->columns, node->exprs, node->columns.count);
        break;
    case REL_JOIN:
        node->join.condition = map_one(mapping, node->join.condition);
        node->join.mark_test = map_one(mapping, node->join.mark_test);
        break;
    case REL_AGGREGATE:
        map_aggregate(mapping, &node->aggregate);
        node->columns =
            widen_nullability(mapping->cx, node->columns, node->aggregate.keys.items, node->aggregate.keys.count);
        break;
    case REL_WINDOW:
        map_window(mapping, &node->window);
        break;
    case REL_SORT:
        node->order = map_order(mapping, node->order);
        break;
    default:
        break;
    }
}

const Rel *rel_map_exprs(Context *cx, const Rel *rel, ExprRewriter map, void *argument)
{
    if (!rel)
        return NULL;
    Mapping mapping = {cx, map, argument, 0};
    Rel node = *rel;
    map_node(&mapping, &node);
    if (failed(cx))
        return NULL;
    return mapping.changes ? arena_copy(cx, &node, 1, sizeof node) : rel;
}
