/* An aggregate that cannot go whole may still have a source shrink its input, also below filters and joins that run
 * here. The source groups by the values that are needed here, and gives the partial results that an index would store.
 * They are rolled up and finished here. A join repeats a partial result as often as it would have repeated its rows. */
#include "function/aggregate/weighted.h"
#include "optimizer/estimator.h"
#include "optimizer/push_down/placer.h"

/* An aggregate in the making. */
typedef struct Stage {
    ExprList keys;
    ColumnList key_columns, call_columns;
    LIST(AggregateCall) calls;
} Stage;

typedef struct Splitting {
    Placer *placer;
    const Dialect *dialect;
    ColumnSet remote_columns;
    bool drops_rows; /* between the source and the aggregate */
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
    if (!expr_reads_any(expr, splitting->remote_columns) || !expr_reads_only(expr, splitting->remote_columns))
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
    if (key->kind == EXPR_COLUMN && column_set_has(splitting->placer->plain, key->column))
        column_set_add(cx, &splitting->placer->plain, column.id);
    return list_push(cx, &there->keys, key) && list_push(cx, &there->key_columns, column) ? column_expr(cx, column)
                                                                                          : NULL;
}

static bool may_compute_early(const Splitting *splitting, const Expr *expr)
{
    return !expr || (expr_reads_only(expr, splitting->remote_columns) &&
                     (!splitting->drops_rows || fails_only_past_38_digits(expr)));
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
    if (aggregate->argument_count > 1 || !may_compute_early(splitting, call->filter) ||
        (aggregate->argument_count && !may_compute_early(splitting, call->arguments[0])))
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

static double largest_scan(const Rel *plan)
{
    double rows = plan->kind == REL_SCAN ? scan_row_count(plan) : 0;
    for (size_t i = 0; i < plan->input_count; i++)
        rows = MAX(rows, largest_scan(plan->inputs[i]));
    return rows;
}

/* The inputs whose rows a node only drops or repeats, whatever other rows they have. */
static size_t inputs_passed_on(Context *cx, const Rel *rel)
{
    if ((rel->kind != REL_FILTER && rel->kind != REL_JOIN) || rel_is_volatile(cx, rel) || rel_is_join(rel, JOIN_FULL))
        return 0;
    return rel_is_join(rel, JOIN_INNER) ? 2 : 1;
}

static const Rel *largest_remote(Context *cx, const Rel *rel)
{
    const Rel *largest = is_remote(rel) ? rel : NULL;
    for (size_t i = 0, count = inputs_passed_on(cx, rel); i < count; i++) {
        const Rel *found = largest_remote(cx, rel->inputs[i]);
        if (found && (!largest || largest_scan(found->remote.plan) > largest_scan(largest->remote.plan)))
            largest = found;
    }
    return largest;
}

static const Expr *read_remote_keys(Context *cx, const Expr *expr, void *splitting)
{
    return expr_rewrite(cx, expr, over_remote_keys, splitting);
}

/* The filters and joins above the source, made to read its keys. */
static const Rel *path_over_keys(Context *cx, const Rel *rel, void *splitting)
{
    if (inputs_passed_on(cx, rel) == 0)
        return rel;
    return rel_map_exprs(cx, rel_map_inputs(cx, rel, path_over_keys, splitting), read_remote_keys, splitting);
}

static const Rel *replace_remote(Context *cx, const Rel *rel, void *old_and_new)
{
    const Rel *const *pair = old_and_new;
    return rel == pair[0] ? pair[1] : rel_map_inputs(cx, rel, replace_remote, old_and_new);
}

const Rel *place_partial_aggregate(Placer *placer, const Rel *rel, const Rel *input)
{
    Context *cx = placer->cx;
    const RelAggregate *whole = &rel->aggregate;
    const Rel *remote = largest_remote(cx, input);
    if (!remote || rel_is_volatile(cx, rel))
        return NULL;
    Splitting splitting = {placer, remote_dialect(remote), column_set_of(cx, remote->columns), remote != input};
    input = path_over_keys(cx, input, &splitting);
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
    bool needs_keys =
        whole->keys.count || splitting.drops_rows || splitting.there.calls.count < splitting.here.calls.count;
    if (splitting.is_refused || (splitting.there.keys.count == 0 && needs_keys) || failed(cx))
        return NULL;
    Column number = rel->columns.items[rel->columns.count - 1];
    if (whole->sets)
        projection_pass(cx, &finish, (ColumnList){&number, 1});
    Column remote_number = column_new(cx, type_with_nullable(type_of(TYPE_BIGINT), false), NULL);
    RelAggregate remote_sets = separate_values(&splitting, shared_keys, remote_number);
    const Rel *partial = stage_over(cx, &splitting.there, remote->remote.plan, &remote_sets, remote_number);
    input = replace_remote(cx, input, (const Rel *[]){remote, rel_remote(cx, remote->remote.source, partial)});
    return projection_finish(cx, &finish, stage_over(cx, &splitting.here, input, whole, number));
}
