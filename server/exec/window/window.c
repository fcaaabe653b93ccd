/* Window functions: a source that reads its input sorted by partition and order, holds a few whole partitions at a
 * time, and yields them with the results. A large input with partitions is split among the lanes by their keys. The
 * sort may spill, and a partition that is too large is mapped from disk. */
#include "exec/compile.h"
#include "exec/pipeline.h"
#include "exec/sort/sorted_buckets.h"
#include "exec/stream.h"
#include "exec/window/window_rows.h"
#include "vector/column_store.h"

enum {
    ROWS_AT_ONCE = 2 * VECTOR_CAPACITY, /* partitions are gathered until they have this many */
    FEWEST_ROWS_TO_SPLIT = 30000
};

typedef struct WindowOperator {
    Operator base;
    size_t passed_count; /* the first of the input's columns, which are yielded too */
    SortOrder partition, order;
    WindowCallPlan *calls;
    size_t call_count;
    SortedBuckets *buckets; /* the input comes from these, */
    BatchStream *stream;    /* or from this, on one lane */
} WindowOperator;

typedef struct WindowLane {
    Batch ahead;    /* read from the input but not yet gathered */
    Context holder; /* of what grows with a partition */
    Budget budget;
    ColumnStore *gathered;
    Arena memory; /* for the results of the gathered rows */
    Vector *results;
    size_t next_row;
} WindowLane;

static bool accept(Operator *base, Lane *lane, const Batch *batch)
{
    return sorted_buckets_add(((WindowOperator *)base)->buckets, lane, batch);
}

static bool start(Operator *base, size_t *rows)
{
    WindowOperator *self = (WindowOperator *)base;
    *rows = 0;
    return !self->buckets || (consume_input(base, base->inputs.items[0], (Sink){.accept = accept}) &&
                              sorted_buckets_finish(self->buckets, rows));
}

static void free_lane(void *argument)
{
    WindowLane *own = argument;
    arena_free(&own->memory);
    context_free(&own->holder);
}

static bool open_lane(Operator *base, Lane *lane)
{
    WindowLane *own = lane->state;
    ColumnList columns = base->inputs.items[0]->columns;
    const Physical *physicals = physicals_of_columns(lane->cx, columns);
    own->results = arena_array(lane->cx, Vector, ((WindowOperator *)base)->call_count);
    context_init_overflowing(&own->holder, &own->budget, lane->cx);
    own->memory.budget = &own->budget;
    if (failed(lane->cx) || !context_defer(lane->cx, free_lane, own))
        return false;
    own->gathered = column_store_new(&own->holder, physicals, columns.count);
    return context_take_error(lane->cx, &own->holder);
}

static bool read_ahead(WindowOperator *self, Lane *lane)
{
    Batch *ahead = &((WindowLane *)lane->state)->ahead;
    return self->buckets ? sorted_buckets_next(self->buckets, lane, ahead) : stream_next(self->stream, ahead);
}

/* How many of the rows ahead belong with those gathered. */
static size_t rows_to_gather(const WindowOperator *self, const WindowLane *own)
{
    const ColumnStore *gathered = own->gathered;
    size_t count = own->ahead.count;
    if (gathered->count < ROWS_AT_ONCE ||
        compare_rows(self->partition, own->ahead.columns, count - 1, gathered->columns, gathered->count - 1) == 0)
        return count;
    uint32_t last[VECTOR_CAPACITY] = {0};
    uint8_t is_changed[VECTOR_CAPACITY] = {0};
    for (size_t i = 0; i < count; i++)
        last[i] = (uint32_t)gathered->count - 1;
    mark_changed_keys(self->partition, own->ahead.columns, 0, gathered->columns, last, count, is_changed);
    const uint8_t *first_changed = memchr(is_changed, 1, count);
    return first_changed ? (size_t)(first_changed - is_changed) : count;
}

static bool gather_partitions(WindowOperator *self, Lane *lane)
{
    WindowLane *own = lane->state;
    Batch *ahead = &own->ahead;
    column_store_clear(own->gathered);
    own->next_row = 0;
    if (ahead->count == 0 && !read_ahead(self, lane))
        return false;
    while (ahead->count > 0) {
        size_t count = rows_to_gather(self, own);
        if (!column_store_append(lane->cx, own->gathered, ahead->columns, NULL, count))
            return false;
        if (count < ahead->count) {
            for (size_t i = 0; i < ahead->column_count; i++)
                ahead->columns[i] = vector_slice(ahead->columns[i], count);
            ahead->count -= count;
            break;
        }
        if (!read_ahead(self, lane))
            return false;
    }
    return true;
}

static bool compute_call(const WindowRows *rows, const WindowCallPlan *plan, Vector *out)
{
    if (!context_check(rows->cx) || !vector_new(rows->cx, rows->arena, physical_of(plan->type), rows->count, true, out))
        return false;
    switch (plan->call->function) {
    case WINDOW_AGGREGATE:
        return window_aggregate(rows, plan, out);
    case WINDOW_LAG:
    case WINDOW_LEAD:
    case WINDOW_FIRST_VALUE:
    case WINDOW_LAST_VALUE:
    case WINDOW_NTH_VALUE:
        return window_navigate(rows, plan, out);
    default:
        return window_rank(rows, plan, out);
    }
}

static bool compute_results(const WindowOperator *self, Lane *lane)
{
    WindowLane *own = lane->state;
    arena_reset(&own->memory);
    WindowRows rows = {lane->cx, &own->memory, own->gathered->columns, own->gathered->count, self->order};
    if (!window_rows_divide(&rows, self->partition))
        return false;
    for (size_t i = 0; i < self->call_count; i++) {
        if (!compute_call(&rows, &self->calls[i], &own->results[i]))
            return false;
        vector_drop_unused_nulls(&own->results[i], rows.count);
    }
    return true;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    WindowOperator *self = (WindowOperator *)base;
    WindowLane *own = lane->state;
    if (own->next_row == own->gathered->count) {
        if (!gather_partitions(self, lane))
            return false;
        if (own->gathered->count == 0)
            return true;
        if (!compute_results(self, lane))
            return false;
    }
    for (size_t i = 0; i < out->column_count; i++) {
        Vector column = i < self->passed_count ? own->gathered->columns[i] : own->results[i - self->passed_count];
        out->columns[i] = vector_slice(column, own->next_row);
    }
    out->count = MIN(own->gathered->count - own->next_row, (size_t)VECTOR_CAPACITY);
    own->next_row += out->count;
    return true;
}

static void release(Operator *base)
{
    sorted_buckets_release(((WindowOperator *)base)->buckets);
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        if (base->lanes[number])
            free_lane(base->lanes[number]->state);
    }
}

static const OperatorClass window_class = {
    .lane_state_size = sizeof(WindowLane),
    .start = start,
    .open = open_lane,
    .step = step,
    .release = release,
};

static WindowOperand as_column(Context *cx, ExprList *exprs, const Expr *expr)
{
    return (WindowOperand){.place = expr_list_place(cx, exprs, expr)};
}

static WindowOperand as_operand(Context *cx, ExprList *exprs, const Expr *expr)
{
    return expr && expr->kind == EXPR_CONSTANT ? (WindowOperand){expr} : as_column(cx, exprs, expr);
}

static const Expr *key_at_bound(Context *cx, SortKey key, FrameBound bound)
{
    Type type = key.expr->type;
    if (type.id == TYPE_TIME) /* which would wrap around midnight */
        key.expr = expr_cast(cx, key.expr, type_of(TYPE_TIMESTAMP));
    const Expr *moved = range_bound_key(cx, key, bound);
    if (moved && physical_of(moved->type) != physical_of(type))
        moved = expr_cast(cx, moved, type);
    return expr_call(cx, "$TRY", &moved, 1);
}

static WindowBound plan_bound(Context *cx, SortKeyList order, FrameUnit unit, FrameBound bound, ExprList *exprs)
{
    const Expr *key = unit == FRAME_RANGE && bound.value ? key_at_bound(cx, order.items[0], bound) : NULL;
    WindowOperand distance = as_operand(cx, exprs, bound.value);
    return (WindowBound){distance, as_operand(cx, exprs, key)};
}

static bool plan_call(Context *cx, SortKeyList order, const WindowCall *call, Type type, ExprList *exprs,
                      WindowCallPlan *plan)
{
    bool is_aggregate = call->function == WINDOW_AGGREGATE;
    size_t count = is_aggregate ? call->aggregate.aggregate->argument_count : call->arguments.count;
    *plan = (WindowCallPlan){call, type, arena_array(cx, WindowOperand, count)};
    for (size_t i = 0; i < count && plan->arguments; i++) {
        const Expr *argument = is_aggregate ? filtered_argument(cx, &call->aggregate, i) : call->arguments.items[i];
        bool is_read_in_bulk = is_aggregate || (i == 0 && call->function != WINDOW_NTILE);
        plan->arguments[i] = (is_read_in_bulk ? as_column : as_operand)(cx, exprs, argument);
    }
    plan->filter = as_operand(cx, exprs, is_aggregate ? call->aggregate.filter : NULL);
    plan->start = plan_bound(cx, order, call->frame.unit, call->frame.start, exprs);
    plan->end = plan_bound(cx, order, call->frame.unit, call->frame.end, exprs);
    return !failed(cx);
}

static Operator *compile_sorted_input(WindowOperator *self, ExprList exprs)
{
    Context *cx = operator_context(&self->base);
    const Rel *rel = self->base.rel;
    const RelWindow *window = &rel->window;
    size_t split = window->partition.count, key_count = split + window->order.count;
    SortColumn *keys = arena_array(cx, SortColumn, key_count);
    if (!keys)
        return NULL;
    for (size_t i = 0; i < key_count; i++) {
        SortKey key = i < split ? (SortKey){window->partition.items[i]} : window->order.items[i - split];
        keys[i] = (SortColumn){(uint32_t)expr_list_place(cx, &exprs, key.expr), key.descending, key.nulls_first};
    }
    self->partition = (SortOrder){keys, split};
    self->order = (SortOrder){keys + split, window->order.count};
    Operator *input = compile_exprs(self->base.runtime, rel, rel->inputs[0], exprs);
    if (!input || key_count == 0)
        return input;
    if (split > 0 && rel->inputs[0]->estimated_rows >= FEWEST_ROWS_TO_SPLIT) {
        self->buckets = sorted_buckets_new(&self->base, input->columns, (SortOrder){keys, key_count}, split);
        self->base.profile.method = "partitioned";
        self->base.drops_rows = true;
        return self->buckets ? input : NULL;
    }
    Operator *sort =
        sort_operator_new(rel, input, (SortOrder){keys, key_count}, exprs.count, (SortPlaces){0, NO_LIMIT});
    if (sort)
        sort->is_auxiliary = true;
    return sort;
}

Operator *compile_window(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    Context *cx = &runtime->context;
    const RelWindow *window = &rel->window;
    const Column *results = rel->columns.items + rel->columns.count - window->call_count;
    ColumnList columns = columns_among(cx, rel->inputs[0]->columns, needed);
    ExprList exprs = {0};
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &exprs, column_expr(cx, columns.items[i]));
    for (size_t i = 0; i < window->call_count; i++)
        list_push(cx, &columns, results[i]);
    WindowOperator *self = operator_new(runtime, &window_class, sizeof *self, rel, columns);
    if (!self)
        return NULL;
    self->passed_count = exprs.count;
    self->call_count = window->call_count;
    self->calls = arena_array(cx, WindowCallPlan, window->call_count);
    for (size_t i = 0; i < window->call_count && !failed(cx); i++)
        plan_call(cx, window->order, &window->calls[i], results[i].type, &exprs, &self->calls[i]);
    Operator *input = failed(cx) ? NULL : compile_sorted_input(self, exprs);
    if (!operator_add_input(&self->base, input))
        return NULL;
    return self->buckets || (self->stream = stream_new(input)) ? &self->base : NULL;
}
