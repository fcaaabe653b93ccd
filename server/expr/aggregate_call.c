/* Resolves calls of aggregate functions, and splits them into parts. */
#include "expr/lookup.h"
#include "expr/node.h"
#include "expr/split.h"

static bool is_intersection(const char *name)
{
    return text_starts_with(name, "INTERSECT_");
}

/* key = 'a' OR key = 'b', for the element 'a|b'. */
static const Expr *element_condition(Context *cx, const Expr *key, const Expr *element)
{
    if (element->kind != EXPR_CONSTANT || !type_is_text(element->type) || element->constant.is_null)
        return expr_compare(cx, COMPARE_EQUAL, key, element);
    ExprList items = {0};
    String rest = element->constant.string;
    for (const char *bar; (bar = memchr(rest.data, '|', rest.length));) {
        list_push(cx, &items, expr_text(cx, (String){rest.data, (size_t)(bar - rest.data)}));
        rest = (String){bar + 1, rest.length - (size_t)(bar + 1 - rest.data)};
    }
    return list_push(cx, &items, expr_text(cx, rest)) ? expr_in(cx, key, items.items, items.count) : NULL;
}

/* (id, key, element...) becomes (id, condition...), unless it is that already. */
static bool make_conditions(Context *cx, ExprList *arguments)
{
    if (arguments->count < 3 ||
        (arguments->items[1]->type.id == TYPE_BOOLEAN && arguments->items[1]->kind != EXPR_COLUMN) ||
        (arguments->items[2]->type.id == TYPE_BOOLEAN && arguments->items[2]->kind != EXPR_CONSTANT))
        return true;
    ExprList conditions = {0};
    list_push(cx, &conditions, arguments->items[0]);
    for (size_t i = 2; i < arguments->count; i++)
        list_push(cx, &conditions, element_condition(cx, arguments->items[1], arguments->items[i]));
    *arguments = conditions;
    return !failed(cx);
}

/* PERCENTILE_CONT(p) WITHIN GROUP (ORDER BY x) is PERCENTILE_CONT(x, p), with a third argument if descending. */
static bool unfold_ordered_set(Context *cx, const char *name, ExprList *arguments, SortKeyList *order)
{
    bool is_percentile = text_starts_with(name, "PERCENTILE") && arguments->count == 1;
    if (order->count != 1 || !(is_percentile || (strcmp(name, "MODE") == 0 && arguments->count == 0)))
        return true;
    ExprList unfolded = {0};
    list_push(cx, &unfolded, order->items[0].expr);
    if (is_percentile)
        list_push(cx, &unfolded, arguments->items[0]);
    if (order->items[0].descending)
        list_push(cx, &unfolded, expr_boolean(cx, true));
    *arguments = unfolded;
    order->count = 0;
    return !failed(cx);
}

static bool append_order(Context *cx, ExprList *arguments, SortKeyList order, Aggregate *aggregate)
{
    SortColumn *keys = arena_array(cx, SortColumn, order.count);
    for (size_t i = 0; keys && i < order.count; i++) {
        keys[i] = (SortColumn){(uint32_t)arguments->count, order.items[i].descending, order.items[i].nulls_first};
        list_push(cx, arguments, order.items[i].expr);
    }
    aggregate->order = (SortOrder){keys, order.count};
    return !failed(cx) && operands_present(arguments->items, arguments->count);
}

bool aggregate_call_resolve(Context *cx, const char *name, ExprList arguments, SortKeyList order, AggregateCall *call)
{
    if (!aggregate_exists(name))
        return reject(cx, SQLSTATE_SYNTAX, "aggregate function %.128s not found", name);
    if (!operands_present(arguments.items, arguments.count) || !unfold_ordered_set(cx, name, &arguments, &order) ||
        (is_intersection(name) && !make_conditions(cx, &arguments)))
        return false;
    Resolution resolution;
    Aggregate *aggregate = arena_new(cx, Aggregate);
    if (!aggregate || !resolve_overload(cx, name, arguments.items, arguments.count, &resolution))
        return false;
    const AggregateFunction *function = resolution.overload->aggregate;
    *aggregate = (Aggregate){function, .state_size = function->state_size, .store = function->store};
    if (function->bind && !function->bind(&resolution.binding, aggregate))
        return false;
    arguments = (ExprList){resolution.operands, arguments.count};
    if (function->takes_order && !append_order(cx, &arguments, order, aggregate))
        return false;
    Type *types = arena_array(cx, Type, arguments.count);
    for (size_t i = 0; types && i < arguments.count; i++)
        types[i] = arguments.items[i]->type;
    aggregate->argument_types = types;
    aggregate->argument_count = arguments.count;
    aggregate->type = type_with_nullable(resolution.binding.result, !function->never_null);
    *call = (AggregateCall){aggregate, arguments.items};
    return types != NULL;
}

static bool have_same_order(SortOrder a, SortOrder b)
{
    for (size_t i = 0; i < MIN(a.count, b.count); i++)
        if (a.keys[i].descending != b.keys[i].descending || a.keys[i].nulls_first != b.keys[i].nulls_first)
            return false;
    return a.count == b.count;
}

bool aggregate_call_equal(const AggregateCall *a, const AggregateCall *b)
{
    const Aggregate *first = a->aggregate, *second = b->aggregate;
    if (first->function != second->function || first->argument_count != second->argument_count ||
        (a->distinct != b->distinct && !first->function->ignores_duplicates) || !expr_equal(a->filter, b->filter) ||
        !have_same_order(first->order, second->order))
        return false;
    for (size_t i = 0; i < first->argument_count; i++)
        if (!expr_equal(a->arguments[i], b->arguments[i]))
            return false;
    return true;
}

static bool resolve_plain(Context *cx, const char *name, const Expr *const *arguments, size_t count,
                          AggregateCall *call)
{
    return aggregate_call_resolve(cx, name, (ExprList){(const Expr **)arguments, count}, (SortKeyList){0}, call);
}

static AggregateStore store_of(const AggregateCall *call)
{
    const Aggregate *aggregate = call->aggregate;
    const AggregateFunction *function = aggregate->function;
    if (call->distinct && !function->ignores_duplicates)
        return aggregate->argument_count == 1 ? function->distinct_store : (AggregateStore){0};
    if (aggregate->store.partials[0] || !function->rollup)
        return aggregate->store;
    return (AggregateStore){{function->name}};
}

static bool make_part(Context *cx, const AggregateCall *call, const char *name, size_t argument_count, SplitPart *part)
{
    AggregateCall rollup;
    if (!resolve_plain(cx, name, call->arguments, argument_count, &part->partial))
        return false;
    part->partial.filter = call->filter;
    const Expr *stored = expr_null(cx, part->partial.aggregate->type);
    if (!resolve_plain(cx, part->partial.aggregate->function->rollup, &stored, 1, &rollup))
        return false;
    part->rollup = rollup.aggregate;
    return true;
}

bool aggregate_split(Context *cx, const AggregateCall *call, AggregateSplit *split)
{
    AggregateStore store = store_of(call);
    size_t argument_count = store.value_count ? store.value_count : call->aggregate->argument_count;
    *split = (AggregateSplit){*call};
    for (; split->count < SPLIT_MAX_PARTS && store.partials[split->count]; split->count++)
        if (!make_part(cx, call, store.partials[split->count], argument_count, &split->parts[split->count]))
            return false;
    return true;
}

const Expr *aggregate_split_finish(Context *cx, const AggregateSplit *split, const Expr *const *parts)
{
    const Aggregate *whole = split->whole.aggregate;
    AggregateStore store = store_of(&split->whole);
    if (!store.finish)
        return expr_cast(cx, parts[0], whole->type);
    ExprList operands = {0};
    if (store.shows_type)
        list_push(cx, &operands, expr_null(cx, whole->type));
    for (size_t i = 0; i < split->count; i++)
        list_push(cx, &operands, parts[i]);
    for (size_t i = store.value_count; store.value_count > 0 && i < whole->argument_count; i++)
        list_push(cx, &operands, split->whole.arguments[i]);
    return failed(cx) ? NULL : expr_cast(cx, expr_call(cx, store.finish, operands.items, operands.count), whole->type);
}

bool split_part_rollup(Context *cx, const SplitPart *part, const Expr *stored, AggregateCall *call)
{
    *call = (AggregateCall){part->rollup, stored ? arena_copy(cx, &stored, 1, sizeof stored) : NULL};
    return call->arguments != NULL;
}
