/* GROUP BY: a source that first groups all its input.
 *
 * Each row is added once for each grouping set, with NULL for the keys that the set lacks and the set's number as one
 * more key. A DISTINCT call has a grouping of its own, by keys and arguments, whose groups are fed to it at the end. */
#include "exec/compile.h"
#include "exec/group/grouping.h"
#include "exec/pipeline.h"
#include "expr/evaluator.h"

enum {
    FEWEST_ROWS_TO_PACK = 50000 /* fewer do not repay the search for the keys' domains */
};

typedef struct CallPlan {
    size_t *arguments; /* places among the operator's expressions */
    size_t filter;
    Grouping *distinct;
} CallPlan;

typedef struct AggregateOperator {
    Operator base;
    const RelAggregate *spec;
    ExprList exprs;   /* the keys, then the calls' arguments and filters */
    size_t key_count; /* with the set's number */
    size_t widest_call;
    CallPlan *calls;
    Grouping *grouping;
    size_t group_count;
} AggregateOperator;

typedef struct AggregateLane {
    Evaluator *evaluator;
    Vector *values;
    Vector *row; /* keys, and then one call's arguments or all the results */
    Value set_number;
} AggregateLane;

static bool open_lane(Operator *base, Lane *lane)
{
    const AggregateOperator *self = (AggregateOperator *)base;
    AggregateLane *own = lane->state;
    own->evaluator = evaluator_new(lane->cx, self->exprs.items, self->exprs.count, base->inputs.items[0]->layout);
    own->values = arena_array(lane->cx, Vector, self->exprs.count);
    own->row = arena_array(lane->cx, Vector, self->key_count + MAX(self->widest_call, self->spec->call_count));
    return !failed(lane->cx);
}

/* By the keys, the set's number and a DISTINCT call's arguments. */
static Grouping *new_grouping(AggregateOperator *self, const AggregateCall *distinct)
{
    Context *cx = operator_context(&self->base);
    const RelAggregate *spec = self->spec;
    ExprList keys = {spec->keys.items, spec->keys.count};
    if (spec->sets)
        list_push(cx, &keys, expr_bigint(cx, 0));
    for (size_t i = 0; distinct && i < distinct->aggregate->argument_count; i++)
        list_push(cx, &keys, distinct->arguments[i]);
    double rows = self->base.rel->inputs[0]->estimated_rows;
    ValueDomain *domains = rows >= FEWEST_ROWS_TO_PACK ? arena_array(cx, ValueDomain, keys.count) : NULL;
    if (failed(cx))
        return NULL;
    for (size_t i = 0; i < keys.count && domains; i++) {
        domains[i] = spec->sets && i == spec->keys.count
                         ? (ValueDomain){true, 0, (int64_t)spec->set_count}
                         : operator_domain_of_expr(self->base.inputs.items[0], keys.items[i]);
    }
    GroupingSpec grouping = {.key_physicals = physicals_of_exprs(cx, keys),
                             .key_domains = domains,
                             .key_count = keys.count,
                             .calls = spec->calls,
                             .call_count = distinct ? 0 : spec->call_count,
                             .set_count = spec->sets ? spec->set_count : 1,
                             .expected_rows = rows};
    return failed(cx) ? NULL : grouping_new(&self->base, grouping);
}

static bool begin(Operator *base)
{
    AggregateOperator *self = (AggregateOperator *)base;
    self->grouping = new_grouping(self, NULL);
    for (size_t i = 0; i < self->spec->call_count; i++) {
        const AggregateCall *call = &self->spec->calls[i];
        if (call->distinct && !call->aggregate->function->ignores_duplicates)
            self->calls[i].distinct = new_grouping(self, call);
    }
    return !failed(operator_context(base));
}

static void set_keys(const AggregateOperator *self, AggregateLane *own, size_t set)
{
    const RelAggregate *spec = self->spec;
    for (size_t i = 0; i < spec->keys.count; i++) {
        bool is_grouped = !spec->sets || (spec->sets[set] >> i & 1);
        own->row[i] = is_grouped ? own->values[i] : vector_null(physical_of(spec->keys.items[i]->type));
    }
    own->set_number.integer = (int64_t)set;
    if (spec->sets)
        own->row[spec->keys.count] = vector_constant(PHYSICAL_INT64, &own->set_number);
}

static bool select_true(Lane *lane, Vector *condition, size_t *count, uint32_t *rows)
{
    if (!vector_flatten(lane->cx, &lane->scratch, condition, *count, condition))
        return false;
    const uint8_t *nulls = vector_nulls(condition);
    size_t kept = 0;
    for (size_t row = 0; row < *count; row++) {
        rows[kept] = (uint32_t)row;
        kept += condition->integers[row] != 0 && !nulls[row];
    }
    *count = kept;
    return true;
}

static bool add_to_call(AggregateOperator *self, Lane *lane, size_t set, size_t index, const uint32_t *groups,
                        size_t count)
{
    AggregateLane *own = lane->state;
    const AggregateCall *call = &self->spec->calls[index];
    const CallPlan *plan = &self->calls[index];
    size_t argument_count = call->aggregate->argument_count, key_count = plan->distinct ? self->key_count : 0;
    for (size_t i = 0; i < argument_count; i++) {
        Vector *value = &own->values[plan->arguments[i]];
        own->row[self->key_count + i] = *value;
        if (!plan->distinct && !vector_flatten(lane->cx, &lane->scratch, value, count, &own->row[self->key_count + i]))
            return false;
    }
    Batch rows = {own->row + self->key_count - key_count, key_count + argument_count, count};
    uint32_t kept[VECTOR_CAPACITY];
    if (call->filter) {
        if (!select_true(lane, &own->values[plan->filter], &count, kept) ||
            !batch_take(lane->cx, &lane->scratch, &rows, kept, count, &rows))
            return false;
        for (size_t i = 0; i < count && self->key_count > 0; i++)
            kept[i] = groups[kept[i]];
        groups = kept;
    }
    if (count == 0)
        return true;
    return plan->distinct ? grouping_locate(plan->distinct, lane->number, set, rows.columns, count, kept)
                          : grouping_update(self->grouping, lane->number, index, groups, rows.columns, count);
}

static bool accept(Operator *base, Lane *lane, const Batch *batch)
{
    AggregateOperator *self = (AggregateOperator *)base;
    AggregateLane *own = lane->state;
    if (!evaluator_run(own->evaluator, batch, own->values))
        return false;
    for (size_t set = 0; set < (self->spec->sets ? self->spec->set_count : 1); set++) {
        uint32_t groups[VECTOR_CAPACITY];
        set_keys(self, own, set);
        if (!grouping_locate(self->grouping, lane->number, set, own->row, batch->count, groups))
            return false;
        for (size_t call = 0; call < self->spec->call_count; call++) {
            if (!add_to_call(self, lane, set, call, groups, batch->count))
                return false;
        }
    }
    return true;
}

typedef struct DistinctFeed {
    AggregateOperator *self;
    size_t call;
} DistinctFeed;

/* Moves one batch of a DISTINCT call's groups into that call. False at the end, or on failure. */
static bool feed_distinct_batch(AggregateOperator *self, Lane *lane, size_t call)
{
    Vector *row = ((AggregateLane *)lane->state)->row, *arguments = row + self->key_count;
    uint32_t groups[VECTOR_CAPACITY];
    size_t count;
    arena_reset(&lane->scratch);
    if (!context_check(lane->cx) || !grouping_read(self->calls[call].distinct, lane, row, &count) || count == 0)
        return false;
    for (size_t i = 0; i < self->spec->calls[call].aggregate->argument_count; i++) {
        if (!vector_flatten(lane->cx, &lane->scratch, &arguments[i], count, &arguments[i]))
            return false;
    }
    return grouping_locate(self->grouping, lane->number, 0, row, count, groups) &&
           grouping_update(self->grouping, lane->number, call, groups, arguments, count);
}

static void feed_distinct_rows(void *argument, size_t number)
{
    const DistinctFeed *feed = argument;
    Lane *lane = operator_lane(&feed->self->base, number);
    while (lane && feed_distinct_batch(feed->self, lane, feed->call))
        continue;
}

static bool feed_distinct_call(AggregateOperator *self, size_t call)
{
    Runtime *runtime = self->base.runtime;
    DistinctFeed feed = {self, call};
    size_t rows;
    bool is_fed = grouping_finish(self->calls[call].distinct, &rows) &&
                  runtime_run_lanes(runtime, runtime_lanes_for(runtime, rows), feed_distinct_rows, &feed);
    grouping_release(self->calls[call].distinct);
    return is_fed;
}

/* A set with no keys has its one group even when there are no rows. */
static bool add_empty_sets(AggregateOperator *self)
{
    const RelAggregate *spec = self->spec;
    AggregateLane *own = operator_lane_state(&self->base, 0);
    for (size_t set = 0; set < (spec->sets ? spec->set_count : 1); set++) {
        uint32_t group;
        if (spec->sets ? spec->sets[set] != 0 : spec->keys.count > 0)
            continue;
        set_keys(self, own, set);
        if (!grouping_locate(self->grouping, 0, set, own->row, 1, &group))
            return false;
    }
    return true;
}

static bool finish(Operator *base)
{
    AggregateOperator *self = (AggregateOperator *)base;
    for (size_t call = 0; call < self->spec->call_count; call++) {
        if (self->calls[call].distinct && !feed_distinct_call(self, call))
            return false;
    }
    if (!add_empty_sets(self) || !grouping_finish(self->grouping, &self->group_count))
        return false;
    base->profile.method = grouping_method(self->grouping);
    return true;
}

static bool start(Operator *base, size_t *rows)
{
    bool is_grouped = consume_input(base, base->inputs.items[0], (Sink){begin, accept, finish});
    *rows = ((AggregateOperator *)base)->group_count;
    return is_grouped;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    const AggregateOperator *self = (AggregateOperator *)base;
    Vector *row = ((AggregateLane *)lane->state)->row;
    size_t key_count = self->spec->keys.count, call_count = self->spec->call_count;
    if (!grouping_read(self->grouping, lane, row, &out->count))
        return false;
    memcpy(out->columns, row, key_count * sizeof *row);
    memcpy(out->columns + key_count, row + self->key_count, call_count * sizeof *row);
    if (self->spec->sets)
        out->columns[key_count + call_count] = row[key_count];
    return true;
}

static bool restrict_keys(Operator *base, ColumnId column, const KeyFilter *filter)
{
    const RelAggregate *spec = &base->rel->aggregate;
    ptrdiff_t place = layout_find(base->layout, column);
    if (spec->sets || place < 0 || (size_t)place >= spec->keys.count)
        return false;
    const Expr *key = spec->keys.items[place];
    return key->kind == EXPR_COLUMN && restrict_input_keys(base, key->column, filter);
}

static void release(Operator *base)
{
    const AggregateOperator *self = (AggregateOperator *)base;
    grouping_release(self->grouping);
    for (size_t i = 0; self->calls && i < self->spec->call_count; i++)
        grouping_release(self->calls[i].distinct);
}

static const OperatorClass aggregate_class = {
    .lane_state_size = sizeof(AggregateLane),
    .start = start,
    .open = open_lane,
    .step = step,
    .restrict_keys = restrict_keys,
    .release = release,
};

static bool plan_call(AggregateOperator *self, const AggregateCall *call, CallPlan *plan)
{
    Context *cx = operator_context(&self->base);
    size_t argument_count = call->aggregate->argument_count;
    plan->arguments = arena_array(cx, size_t, argument_count);
    for (size_t i = 0; plan->arguments && i < argument_count; i++)
        plan->arguments[i] = expr_list_place(cx, &self->exprs, filtered_argument(cx, call, i));
    plan->filter = expr_list_place(cx, &self->exprs, call->filter);

    self->widest_call = MAX(self->widest_call, argument_count);
    return !failed(cx);
}

Operator *compile_aggregate(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    AggregateOperator *self = operator_new(runtime, &aggregate_class, sizeof *self, rel, rel->columns);
    if (!self)
        return NULL;
    const RelAggregate *spec = self->spec = &rel->aggregate;
    self->exprs = (ExprList){spec->keys.items, spec->keys.count};
    self->key_count = spec->keys.count + (spec->sets != NULL);
    self->calls = arena_array(&runtime->context, CallPlan, spec->call_count);
    if (!self->calls)
        return NULL;
    for (size_t i = 0; i < spec->call_count; i++) {
        if (!plan_call(self, &spec->calls[i], &self->calls[i]))
            return NULL;
    }
    Operator *input = compile_for(runtime, rel->inputs[0], self->exprs, (ColumnIdList){0});
    return operator_add_input(&self->base, input) ? &self->base : NULL;
}
