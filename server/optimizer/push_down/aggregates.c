/* Which aggregates go to a source whole. */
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
    if (call->distinct && argument && argument->kind == EXPR_CONSTANT) /* Trino 434 would count every row */
        return false;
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

const Rel *place_aggregate(Placer *placer, const Rel *aggregate, const Rel *input)
{
    const Rel *placed = is_remote(input) ? sent_whole(placer, aggregate, input) : NULL;
    if (!placed && input)
        placed = place_partial_aggregate(placer, aggregate, input);
    return placed ? placed : rel_with_input(placer->cx, aggregate, input);
}
