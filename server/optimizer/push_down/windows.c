/* Which windows go to a source. */
#include "optimizer/push_down/placer.h"

static bool is_plain_bound(FrameUnit unit, FrameBound bound, FrameBoundKind outward)
{
    if (!bound.value)
        return true;
    Value distance = bound.value->constant;
    return unit == FRAME_ROWS && bound.kind == outward && bound.value->kind == EXPR_CONSTANT && !distance.is_null &&
           distance.integer >= 0 && distance.integer <= INT32_MAX;
}

static bool is_plain_frame(WindowFrame frame)
{
    return frame.unit != FRAME_GROUPS && frame.exclusion == EXCLUDE_NO_OTHERS &&
           is_plain_bound(frame.unit, frame.start, BOUND_PRECEDING) &&
           is_plain_bound(frame.unit, frame.end, BOUND_FOLLOWING);
}

static bool sent_window_call(Placer *placer, const Dialect *dialect, WindowCall *call, Type type)
{
    if (call->ignore_nulls || !is_plain_frame(call->frame))
        return false;
    if (call->function == WINDOW_AGGREGATE) {
        AggregateCall written = call->aggregate;
        return !written.distinct && sent_call(placer, dialect, &written, &call->aggregate);
    }
    ExprList written = call->arguments;
    call->arguments = (ExprList){0};
    for (size_t i = 0; i < written.count; i++) {
        const Expr *argument = sent_value(placer, dialect, written.items[i]);
        if (!argument || !list_push(placer->cx, &call->arguments, argument))
            return false;
    }
    return dialect_has_value(dialect, dialect_window_call(placer->cx, call, type));
}

/* NULL if it cannot go. */
static const Rel *sent_window(Placer *placer, const Rel *rel, const Rel *input)
{
    Context *cx = placer->cx;
    const Dialect *dialect = remote_dialect(input);
    RelWindow sent = {.call_count = rel->window.call_count};
    ColumnList results = {rel->columns.items + rel->columns.count - sent.call_count, sent.call_count};
    WindowCall *calls = arena_copy(cx, rel->window.calls, sent.call_count, sizeof *calls);
    if (!calls || !sent_order(placer, dialect, rel->window.order, &sent.order))
        return NULL;
    for (size_t i = 0; i < rel->window.partition.count; i++) {
        const Expr *key = sent_group_key(placer, dialect, rel->window.partition.items[i]);
        if (!key || !list_push(cx, &sent.partition, key))
            return NULL;
    }
    bool is_ordered_enough = sent.order.count > 0 || dialect_has(dialect, DIALECT_UNORDERED_RANKS);
    for (size_t i = 0; i < sent.call_count; i++) {
        WindowFrame frame = calls[i].frame;
        bool takes_all = calls[i].function == WINDOW_AGGREGATE && frame.start.kind == BOUND_UNBOUNDED &&
                         frame.end.kind == BOUND_UNBOUNDED;
        if (!(is_ordered_enough || takes_all) || !sent_window_call(placer, dialect, &calls[i], results.items[i].type))
            return NULL;
    }
    sent.calls = calls;
    return rel_remote(cx, input->remote.source, rel_window(cx, input->remote.plan, &sent, results));
}

const Rel *place_window(Placer *placer, const Rel *window, const Rel *input)
{
    const Rel *placed = is_remote(input) ? sent_window(placer, window, input) : NULL;
    return placed ? placed : rel_with_input(placer->cx, window, input);
}
