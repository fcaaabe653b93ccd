/* Which aggregates go to a source. An aggregate that cannot go whole may still have the source shrink its
 * input: the source groups by the columns that it cannot compute with, and gives the partial results that an index
 * would store. They are rolled up and finished here. A median, say, comes back as each value with its count. */
#include "function/weighted.h"
#include "optimizer/push_down/placer.h"

/* FILTER becomes a CASE, which every source has, and which keeps an argument that can fail from the other rows. */
bool sent_call(Placer *placer, const Dialect *dialect, const AggregateCall *call, AggregateCall *sent)
{
    Context *cx = placer->cx;
    const Aggregate *aggregate = call->aggregate;
    if (aggregate->argument_count > 1 || aggregate->order.count)
        return false;
    const Expr *argument = aggregate->argument_count ? call->arguments[0] : NULL;
    if (call->filter) {
        argument = argument ? argument : expr_cast(cx, expr_bigint(cx, 1), type_of(TYPE_INTEGER));
        argument =
            argument ? expr_case(cx, (const Expr *[]){call->filter, argument, expr_null(cx, argument->type)}, 3) : NULL;
    }
    ExprList arguments = {0};
    if (argument) {
        argument = (call->distinct ? sent_group_key : sent_value)(placer, dialect, argument);
        if (!argument || !list_push(cx, &arguments, argument))
            return false;
    }
    if (failed(cx) || !aggregate_call_resolve(cx, aggregate->function->name, arguments, (SortKeyList){0}, sent))
        return false;
    sent->distinct = call->distinct;
    return dialect_has_value(dialect, dialect_aggregate_call(cx, sent));
}

static bool repeats_a_set(const RelAggregate *aggregate)
{
    for (size_t i = 0; i < aggregate->set_count; i++)
        for (size_t j = 0; j < i; j++)
            if (aggregate->sets[i] == aggregate->sets[j])
                return true;
    return false;
}

/* NULL if it cannot go. */
static const Rel *sent_whole(Placer *placer, const Rel *rel, const Rel *input)
{
    Context *cx = placer->cx;
    const Dialect *dialect = remote_dialect(input);
    RelAggregate sent = rel->aggregate;
    if (sent.sets && (!dialect_has(dialect, DIALECT_GROUPING_SETS) || repeats_a_set(&sent)))
        return NULL;
    sent.keys = (ExprList){0};
    for (size_t i = 0; i < rel->aggregate.keys.count; i++) {
        const Expr *key = sent_group_key(placer, dialect, rel->aggregate.keys.items[i]);
        if (!key || !list_push(cx, &sent.keys, key))
            return NULL;
    }
    AggregateCall *calls = arena_array(cx, AggregateCall, sent.call_count);
    for (size_t i = 0; i < sent.call_count; i++)
        if (!calls || !sent_call(placer, dialect, &rel->aggregate.calls[i], &calls[i]))
            return NULL;
    sent.calls = calls;
    return rel_remote(cx, input->remote.source, rel_aggregate(cx, input->remote.plan, &sent, rel->columns));
}

/* An aggregate in the making. */
typedef struct Stage {
    ExprList keys;
    ColumnList key_columns, call_columns;
    LIST(AggregateCall) calls;
} Stage;

typedef struct Splitting {
    Placer *placer;
    const Dialect *dialect;
    Stage there, here;
    const Expr *weight; /* the rows that a row from the source stands for; NULL until a call needs it */
    bool is_refused;
} Splitting;

static const Expr *add_call(Context *cx, Stage *stage, const AggregateCall *call)
{
    Column column = column_new(cx, call->aggregate->type, NULL);
    return list_push(cx, &stage->calls, *call) && list_push(cx, &stage->call_columns, column) ? column_expr(cx, column)
                                                                                              : NULL;
}

/* Has the source group by the largest parts of the expression that it can, and reads those. Only a column is taken
 * from under a CASE or the like, which may be what keeps the rest from failing. */
static const Expr *over_remote_keys(Context *cx, const Expr *expr, void *argument)
{
    Splitting *splitting = argument;
    Stage *there = &splitting->there;
    if (expr->kind == EXPR_CONSTANT)
        return expr;
    const Expr *key = expr_can_fail(expr) ? NULL : sent_group_key(splitting->placer, splitting->dialect, expr);
    if (!key) {
        splitting->is_refused |= expr->kind == EXPR_COLUMN;
        return expr;
    }
    for (size_t i = 0; i < there->keys.count; i++)
        if (expr_equal(there->keys.items[i], key))
            return column_expr(cx, there->key_columns.items[i]);
    Column column = column_new(cx, type_with_nullable(key->type, true), NULL);
    return list_push(cx, &there->keys, key) && list_push(cx, &there->key_columns, column) ? column_expr(cx, column)
                                                                                          : NULL;
}

/* The named aggregate of the call's arguments, computed there and rolled up here. NULL if it cannot be. */
static const Expr *rolled_up(Splitting *splitting, const AggregateCall *call, const char *name)
{
    Context *cx = splitting->placer->cx;
    ExprList arguments = {(const Expr **)call->arguments, call->aggregate->argument_count}, partials = {0};
    AggregateCall partial, sent, rollup;
    if (!aggregate_call_resolve(cx, name, arguments, (SortKeyList){0}, &partial))
        return NULL;
    partial.filter = call->filter;
    if (!partial.aggregate->function->rollup || !sent_call(splitting->placer, splitting->dialect, &partial, &sent))
        return NULL;
    const Expr *result = add_call(cx, &splitting->there, &sent);
    return result && list_push(cx, &partials, result) &&
                   aggregate_call_resolve(cx, partial.aggregate->function->rollup, partials, (SortKeyList){0}, &rollup)
               ? add_call(cx, &splitting->here, &rollup)
               : NULL;
}

static const Expr *from_partials(Splitting *splitting, const AggregateCall *call)
{
    Context *cx = splitting->placer->cx;
    const Aggregate *aggregate = call->aggregate;
    AggregateStore store = aggregate->store;
    if (aggregate->argument_count > 1)
        return NULL;
    if (!store.partials[0])
        store.partials[0] = aggregate->function->name;
    ExprList results = {0};
    if (store.shows_type)
        list_push(cx, &results, expr_null(cx, aggregate->type));
    for (size_t i = 0; i < COUNT_OF(store.partials) && store.partials[i]; i++) {
        const Expr *result = rolled_up(splitting, call, store.partials[i]);
        if (!result || !list_push(cx, &results, result))
            return NULL;
    }
    return failed(cx)     ? NULL
           : store.finish ? expr_call(cx, store.finish, results.items, results.count)
                          : results.items[0];
}

static const Expr *weight_of_rows(Splitting *splitting)
{
    Context *cx = splitting->placer->cx;
    AggregateCall count;
    if (!splitting->weight && aggregate_call_resolve(cx, "COUNT", (ExprList){0}, (SortKeyList){0}, &count))
        splitting->weight = add_call(cx, &splitting->there, &count);
    return splitting->weight;
}

/* Any call can read keys. Unless it takes no notice of repeated rows, it is told how many each stands for. */
static const Expr *from_keys(Splitting *splitting, const AggregateCall *call)
{
    Context *cx = splitting->placer->cx;
    AggregateCall here = *call;
    ExprList arguments = {0};
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        list_push(cx, &arguments, expr_rewrite(cx, call->arguments[i], over_remote_keys, splitting));
    if (!call->distinct && !call->aggregate->function->ignores_duplicates) {
        list_push(cx, &arguments, weight_of_rows(splitting));
        here.aggregate = aggregate_weighted(cx, call->aggregate);
    }
    here.arguments = arguments.items;
    here.filter = call->filter ? expr_rewrite(cx, call->filter, over_remote_keys, splitting) : NULL;
    return failed(cx) ? NULL : add_call(cx, &splitting->here, &here);
}

static const Expr *split_call(Splitting *splitting, const AggregateCall *call)
{
    const Expr *result = call->distinct ? NULL : from_partials(splitting, call);
    return result ? result : from_keys(splitting, call);
}

/* A bit for each of the source's keys that the call reads, and for the first `shared`. */
static uint64_t keys_read(Context *cx, const Stage *there, const AggregateCall *call, size_t shared)
{
    ColumnIdList columns = {0};
    uint64_t keys = (UINT64_C(1) << shared) - 1;
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        expr_collect_columns(cx, call->arguments[i], &columns);
    if (call->filter)
        expr_collect_columns(cx, call->filter, &columns);
    for (size_t i = 0; i < columns.count; i++) {
        ptrdiff_t place = column_find(there->key_columns, columns.items[i]);
        keys |= place < 0 ? 0 : UINT64_C(1) << place;
    }
    return keys;
}

static void keep_to_set(Context *cx, AggregateCall *call, Column number, size_t set)
{
    const Expr *is_in_set = expr_compare(cx, COMPARE_EQUAL, column_expr(cx, number), expr_bigint(cx, (int64_t)set));
    call->filter =
        call->filter ? expr_case(cx, (const Expr *[]){is_in_set, call->filter, expr_boolean(cx, false)}, 3) : is_in_set;
}

/* Grouped by several calls' values at once, hardly two rows would fall together. So each gets a grouping set of its
 * own, whose rows alone it reads. Any set will do for the partials. */
static RelAggregate separate_values(Splitting *splitting, size_t shared, Column number)
{
    Context *cx = splitting->placer->cx;
    Stage *here = &splitting->here;
    size_t *places = arena_array(cx, size_t, here->calls.count);
    LIST(uint64_t) sets = {0};
    if (!places || splitting->there.keys.count >= 64 || !dialect_has(splitting->dialect, DIALECT_GROUPING_SETS))
        return (RelAggregate){0};
    for (size_t i = 0; i < here->calls.count; i++) {
        uint64_t keys = keys_read(cx, &splitting->there, &here->calls.items[i], shared);
        if (keys >> shared == 0)
            continue;
        while (places[i] < sets.count && sets.items[places[i]] != keys)
            places[i]++;
        if (places[i] == sets.count)
            list_push(cx, &sets, keys);
    }
    if (sets.count < 2)
        return (RelAggregate){0};
    for (size_t i = 0; i < here->calls.count; i++)
        keep_to_set(cx, &here->calls.items[i], number, places[i]);
    return (RelAggregate){.sets = sets.items, .set_count = sets.count};
}

static const Rel *stage_over(Context *cx, const Stage *stage, const Rel *input, const RelAggregate *sets, Column number)
{
    RelAggregate aggregate = {stage->keys, stage->calls.items, stage->calls.count, sets->sets, sets->set_count};
    ColumnList columns = columns_joined(cx, stage->key_columns, stage->call_columns);
    if (sets->sets)
        list_push(cx, &columns, number);
    return rel_aggregate(cx, input, &aggregate, columns);
}

/* NULL if it cannot be split. */
static const Rel *sent_in_part(Placer *placer, const Rel *rel, const Rel *input)
{
    Context *cx = placer->cx;
    const RelAggregate *whole = &rel->aggregate;
    Splitting splitting = {placer, remote_dialect(input)};
    if (rel_is_volatile(cx, rel))
        return NULL;
    splitting.here.key_columns = (ColumnList){rel->columns.items, whole->keys.count};
    for (size_t i = 0; i < whole->keys.count; i++)
        list_push(cx, &splitting.here.keys, expr_rewrite(cx, whole->keys.items[i], over_remote_keys, &splitting));
    size_t shared_keys = splitting.there.keys.count;
    Projection finish = {0};
    projection_pass(cx, &finish, splitting.here.key_columns);
    for (size_t i = 0; i < whole->call_count; i++) {
        Column column = rel->columns.items[whole->keys.count + i];
        const Expr *result = split_call(&splitting, &whole->calls[i]);
        if (!result)
            return NULL;
        projection_add(cx, &finish, column, expr_cast(cx, result, column.type));
    }
    /* With no keys the source gives a row even for no input, which must not become a group. */
    if (splitting.is_refused ||
        (splitting.there.keys.count == 0 &&
         (whole->keys.count || splitting.there.calls.count < splitting.here.calls.count)) ||
        failed(cx))
        return NULL;
    Column number = rel->columns.items[rel->columns.count - 1];
    if (whole->sets)
        projection_pass(cx, &finish, (ColumnList){&number, 1});
    Column remote_number = column_new(cx, type_with_nullable(type_of(TYPE_BIGINT), false), NULL);
    RelAggregate remote_sets = separate_values(&splitting, shared_keys, remote_number);
    const Rel *partial = stage_over(cx, &splitting.there, input->remote.plan, &remote_sets, remote_number);
    const Rel *remote = rel_remote(cx, input->remote.source, partial);
    return projection_finish(cx, &finish, stage_over(cx, &splitting.here, remote, whole, number));
}

const Rel *place_aggregate(Placer *placer, const Rel *aggregate, const Rel *input)
{
    const Rel *placed = is_remote(input) ? sent_whole(placer, aggregate, input) : NULL;
    if (!placed && is_remote(input))
        placed = sent_in_part(placer, aggregate, input);
    return placed ? placed : rel_with_input(placer->cx, aggregate, input);
}
