/* Which aggregates go to a source whole. */
#include "optimizer/push_down/placer.h"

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
