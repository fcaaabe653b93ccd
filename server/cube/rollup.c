#include "cube/rollup.h"

#include "optimizer/null_rejection.h"

bool call_is_intersection(const AggregateCall *call)
{
    const char *name = call->aggregate->function->name;
    return strcmp(name, "INTERSECT_COUNT") == 0 || strcmp(name, "INTERSECT_VALUE") == 0;
}

bool intersection_split(Context *cx, const AggregateCall *call, AggregateSplit *split)
{
    AggregateCall count;
    if (!aggregate_call_resolve(cx, "COUNT", (ExprList){(const Expr **)call->arguments, 1}, (SortKeyList){0}, &count))
        return false;
    count.distinct = true;
    count.filter = call->filter;
    return aggregate_split(cx, &count, split);
}

static const Expr *add_slot(Rollup *rollup, Slot slot)
{
    Context *cx = rollup->reader.cx;
    if (!slot.from_index || !rollup->has_union)
        return slot.from_index;
    for (size_t i = 0; i < rollup->slots.count; i++) {
        const Slot *other = &rollup->slots.items[i];
        if (slot.key ? other->key && expr_equal(other->key, slot.key)
                     : !other->key && aggregate_call_equal(&other->partial, &slot.partial))
            return column_expr(cx, other->column);
    }
    Type type = slot.key ? slot.key->type : slot.partial.aggregate->type;
    slot.column = column_new(cx, type_with_nullable(type, true), NULL);
    return list_push(cx, &rollup->slots, slot) ? column_expr(cx, slot.column) : NULL;
}

static const Expr *key_slot(Rollup *rollup, const Expr *expr)
{
    if (!expr || expr->kind == EXPR_CONSTANT)
        return expr;
    return add_slot(rollup, (Slot){.from_index = read_value(&rollup->reader, expr), .key = expr});
}

static const Expr *add_call(Rollup *rollup, AggregateCall call)
{
    Context *cx = rollup->reader.cx;
    for (size_t i = 0; i < rollup->calls.count; i++)
        if (aggregate_call_equal(&rollup->calls.items[i], &call))
            return column_expr(cx, rollup->call_columns.items[i]);
    Column column = column_new(cx, call.aggregate->type, call.aggregate->function->name);
    list_push(cx, &rollup->calls, call);
    return list_push(cx, &rollup->call_columns, column) ? column_expr(cx, column) : NULL;
}

static const Expr *roll_up(Rollup *rollup, const SplitPart *part, const Expr *from_index, const Expr *filter)
{
    const Expr *slot = add_slot(rollup, (Slot){.from_index = from_index, .partial = part->partial});
    AggregateCall call;
    if (!slot || !split_part_rollup(rollup->reader.cx, part, slot, &call))
        return NULL;
    call.filter = filter;
    return add_call(rollup, call);
}

static const Expr *restate_split(Rollup *rollup, const AggregateCall *call)
{
    AggregateSplit split;
    const Expr *parts[SPLIT_MAX_PARTS];
    if (!aggregate_split(rollup->reader.cx, call, &split) || !split.count)
        return NULL;
    for (size_t i = 0; i < split.count; i++) {
        parts[i] = read_partial(&rollup->reader, &split.parts[i].partial);
        if (!parts[i])
            return NULL;
    }
    for (size_t i = 0; i < split.count; i++)
        parts[i] = roll_up(rollup, &split.parts[i], parts[i], NULL);
    return failed(rollup->reader.cx) ? NULL : aggregate_split_finish(rollup->reader.cx, &split, parts);
}

static const Expr *restate_intersection(Rollup *rollup, const AggregateCall *call)
{
    Context *cx = rollup->reader.cx;
    AggregateSplit split;
    if (!intersection_split(cx, call, &split) || split.count != 1)
        return NULL;
    const Expr *stored = read_partial(&rollup->reader, &split.parts[0].partial);
    ExprList sets = {0};
    for (size_t i = 1; i < call->aggregate->argument_count; i++) {
        const Expr *condition = stored ? key_slot(rollup, call->arguments[i]) : NULL;
        if (!condition || !list_push(cx, &sets, roll_up(rollup, &split.parts[0], stored, condition)))
            return NULL;
    }
    const Expr *common = expr_call(cx, "$SET_INTERSECT", sets.items, sets.count);
    if (!type_is_text(call->aggregate->type))
        return expr_call(cx, "$SET_COUNT", &common, 1);
    return expr_binary(cx, "$SET_TEXT", common, expr_null(cx, call->arguments[0]->type));
}

/* The call itself, over the index's rows. An argument must not fail on a row that its FILTER drops. */
static const Expr *restate_directly(Rollup *rollup, const AggregateCall *call)
{
    Context *cx = rollup->reader.cx;
    ExprList arguments = {0};
    for (size_t i = 0; i < call->aggregate->argument_count; i++) {
        const Expr *argument = call->arguments[i];
        if (call->filter && expr_can_fail(argument))
            argument = expr_case(cx, (const Expr *[]){call->filter, argument, expr_null(cx, argument->type)}, 3);
        argument = key_slot(rollup, argument);
        if (!argument || !list_push(cx, &arguments, argument))
            return NULL;
    }
    rollup->sees_rows = true;
    const Expr *filter = key_slot(rollup, call->filter);
    if (call->filter && !filter)
        return NULL;
    return add_call(rollup, (AggregateCall){call->aggregate, arguments.items, filter, call->distinct});
}

static const Expr *restate_call(Rollup *rollup, const AggregateCall *call)
{
    if (rollup->reader.index->is_table)
        return restate_directly(rollup, call);
    const Expr *result = call_is_intersection(call) ? restate_intersection(rollup, call) : restate_split(rollup, call);
    if (result || failed(rollup->reader.cx) || !call_ignores_repeats(call))
        return result;
    return restate_directly(rollup, call);
}

static const Expr *require(Rollup *rollup, const Expr *expr, bool is_key)
{
    rollup->reader.wanted = (FieldSet){0};
    rollup->missing_value = expr;
    return is_key ? key_slot(rollup, expr) : read_value(&rollup->reader, expr);
}

static bool add_conjunct(Rollup *rollup, Conjunct conjunct)
{
    conjunct.expr = conjunct.expr ? require(rollup, conjunct.expr, false) : NULL;
    return conjunct.expr && list_push(rollup->reader.cx, &rollup->conjuncts, conjunct);
}

static bool conjuncts_reject_nulls(Context *cx, const JoinMatch *match, const Rel *scan)
{
    ColumnSet nulls = column_set_of(cx, scan->columns);
    for (size_t i = 0; i < match->remaining.count; i++)
        if (!expr_can_fail(match->remaining.items[i].expr) && expr_rejects_nulls(match->remaining.items[i].expr, nulls))
            return true;
    return false;
}

/* Drops the rows that the model's left join padded. A NULL attribute does not show that; a NULL join key does. */
static bool keep_matched_rows(Rollup *rollup, size_t role)
{
    Context *cx = rollup->reader.cx;
    const JoinMatch *match = rollup->reader.match;
    const Rel *scan = match->star->occurrences.items[match->occurrence_of[role]].rel;
    if (conjuncts_reject_nulls(cx, match, scan))
        return true;
    const Expr *witness = model_match_witness(match->model, role);
    for (size_t i = 0; witness && i < scan->columns.count; i++) {
        ColumnId column = scan->columns.items[i].id;
        if (match_column(match, column) == witness->column)
            return add_conjunct(rollup,
                                (Conjunct){expr_not(cx, expr_is_null(cx, expr_column(cx, column, witness->type)))});
    }
    rollup->missing_value = NULL;
    return false;
}

static bool restate_join(Rollup *rollup, Occurrence *occurrence)
{
    ExprList on = occurrence->on;
    occurrence->on = (ExprList){0};
    for (size_t i = 0; i < on.count; i++) {
        const Expr *conjunct = require(rollup, on.items[i], false);
        if (!conjunct || !list_push(rollup->reader.cx, &occurrence->on, conjunct))
            return false;
    }
    if (!occurrence->mark_test)
        return true;
    occurrence->mark_test = require(rollup, occurrence->mark_test, false);
    return occurrence->mark_test != NULL;
}

static bool restate_rows(Rollup *rollup, RoleSet matched)
{
    const JoinMatch *match = rollup->reader.match;
    for (size_t role = 0; role < match->model->tables.count; role++)
        if ((match->drops_unmatched & ~matched & role_bit(role)) && !keep_matched_rows(rollup, role))
            return false;
    for (size_t i = 0; i < match->remaining.count; i++)
        if (!add_conjunct(rollup, match->remaining.items[i]))
            return false;
    for (size_t i = 0; i < match->star->occurrences.count; i++) {
        Occurrence occurrence = match->star->occurrences.items[i];
        if ((match->role_of[i] == NO_ROLE && !restate_join(rollup, &occurrence)) ||
            !list_push(rollup->reader.cx, &rollup->occurrences, occurrence))
            return false;
    }
    return true;
}

bool rollup_restate(Rollup *rollup, RoleSet matched)
{
    Context *cx = rollup->reader.cx;
    const RelAggregate *output = &rollup->reader.match->star->output;
    if (!restate_rows(rollup, matched))
        return false;
    for (size_t i = 0; i < output->keys.count; i++) {
        const Expr *key = require(rollup, output->keys.items[i], true);
        if (!key || !list_push(cx, &rollup->keys, key))
            return false;
    }
    for (size_t i = 0; i < output->call_count; i++) {
        rollup->reader.wanted = (FieldSet){0};
        rollup->missing_call = &output->calls[i];
        const Expr *result = restate_call(rollup, &output->calls[i]);
        if (!result || !list_push(cx, &rollup->results, result))
            return false;
    }
    return true;
}
