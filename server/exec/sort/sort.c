/* ORDER BY: a source that first gathers all its input. Past the budget, each lane writes sorted runs to disk.
 * Under a LIMIT, each lane keeps only its best rows, and drops new ones that cannot displace the last of them.
 * The scan below learns that row's first key, and drops such rows before it decodes them. */
#include "exec/compile.h"
#include "exec/pipeline.h"
#include "exec/sort/sort_merge.h"
#include "vector/column_store.h"

typedef LIST(Spool *) SpoolList;

typedef struct SortOperator {
    Operator base;
    SortOrder order;
    uint64_t offset, limit; /* the rows before the offset are yielded in any order */
    Cutoff *cutoff;         /* may be NULL */
    SpoolShape shape;
    SortMerge *merge; /* if there are runs; else lane 0 has all the rows, sorted */
    size_t next_row;
} SortOperator;

typedef struct SortLane {
    ColumnStore *rows;
    ColumnStore *spare; /* for trimming */
    bool is_trimmed;    /* the first `limit` rows are the best so far, with the worst of them last */
    Buffer sorted;      /* row numbers */
    SpoolList runs;
} SortLane;

static bool open_lane(Operator *base, Lane *lane)
{
    const SortOperator *self = (SortOperator *)base;
    SortLane *own = lane->state;
    own->sorted = buffer_for(lane->cx);
    own->rows = column_store_new(lane->cx, self->shape.physicals, self->shape.column_count);
    return own->rows != NULL;
}

static const uint32_t *sort_lane(const SortOperator *self, Lane *lane, uint64_t first_wanted)
{
    SortLane *own = lane->state;
    own->sorted.length = 0;
    uint32_t *rows = buffer_extend(lane->cx, &own->sorted, own->rows->count * sizeof *rows);
    SortPlaces wanted = {first_wanted, self->limit};
    return rows && sort_some_rows(lane->cx, own->rows->columns, self->order, own->rows->count, wanted, rows) ? rows
                                                                                                             : NULL;
}

static bool write_run(SortOperator *self, Lane *lane)
{
    SortLane *own = lane->state;
    const uint32_t *rows = sort_lane(self, lane, 0);
    Spool *run = rows ? spool_new(lane->cx, &self->base, self->shape) : NULL;
    if (!run || !spool_evict(run) ||
        !spool_append(run, 0, own->rows->columns, NULL, rows, MIN(own->rows->count, self->limit)))
        return false;
    spool_release(run); /* only its staging memory: the rows are on disk */
    column_store_release(own->rows);
    own->is_trimmed = false;
    return list_push(lane->cx, &own->runs, run);
}

static bool trim_to_limit(const SortOperator *self, Lane *lane)
{
    SortLane *own = lane->state;
    if (!own->spare)
        own->spare = column_store_new(lane->cx, self->shape.physicals, self->shape.column_count);
    ColumnStore *best = own->spare;
    const uint32_t *rows = best ? sort_lane(self, lane, self->limit - 1) : NULL;
    if (!rows || !column_store_append(lane->cx, best, own->rows->columns, rows, self->limit))
        return false;
    column_store_clear(own->rows);
    own->spare = own->rows;
    own->rows = best;
    own->is_trimmed = true;
    Value last = vector_get(&best->columns[self->order.keys[0].column], self->limit - 1);
    return cutoff_tighten(lane->cx, self->cutoff, last);
}

/* The rows of a batch that may still beat the last of the best rows. */
typedef struct Contenders {
    uint32_t tied[VECTOR_CAPACITY]; /* on every key so far */
    size_t tied_count;
    uint32_t *ahead;
    size_t ahead_count;
} Contenders;

static ALWAYS_INLINE void judge_as(Physical physical, SortColumn key, Vector column, Value last, Contenders *rows)
{
    const uint8_t *nulls = vector_nulls(&column);
    int direction = key.descending ? -1 : 1, null_side = key.nulls_first ? -1 : 1;
    size_t tied = 0, ahead = rows->ahead_count;
    for (size_t i = 0; i < rows->tied_count; i++) {
        uint32_t row = rows->tied[i];
        int order;
        if (nulls[row] || last.is_null)
            order = (nulls[row] - last.is_null) * null_side;
        else if (physical == PHYSICAL_INT64)
            order = ((column.integers[row] > last.integer) - (column.integers[row] < last.integer)) * direction;
        else if (physical == PHYSICAL_DOUBLE)
            order = double_compare(column.reals[row], last.real) * direction;
        else
            order = value_compare(physical, vector_get(&column, row), last) * direction;
        if (order < 0)
            rows->ahead[ahead++] = row;
        else if (order == 0)
            rows->tied[tied++] = row;
    }
    rows->tied_count = tied;
    rows->ahead_count = ahead;
}

static bool select_contenders(const SortOperator *self, Lane *lane, const Batch *batch, uint32_t *rows, size_t *count)
{
    const ColumnStore *best = ((SortLane *)lane->state)->rows;
    Contenders contenders;
    memcpy(contenders.tied, all_rows, batch->count * sizeof *all_rows);
    contenders.tied_count = batch->count;
    contenders.ahead = rows;
    contenders.ahead_count = 0;
    for (size_t i = 0; i < self->order.count && contenders.tied_count > 0; i++) {
        SortColumn key = self->order.keys[i];
        Value last = vector_get(&best->columns[key.column], self->limit - 1);
        Vector column;
        if (!vector_flatten(lane->cx, &lane->scratch, &batch->columns[key.column], batch->count, &column))
            return false;
        if (column.physical == PHYSICAL_INT64)
            judge_as(PHYSICAL_INT64, key, column, last, &contenders);
        else if (column.physical == PHYSICAL_DOUBLE)
            judge_as(PHYSICAL_DOUBLE, key, column, last, &contenders);
        else
            judge_as(column.physical, key, column, last, &contenders);
    }
    *count = contenders.ahead_count;
    return true;
}

static bool accept(Operator *base, Lane *lane, const Batch *batch)
{
    SortOperator *self = (SortOperator *)base;
    SortLane *own = lane->state;
    uint32_t rows[VECTOR_CAPACITY];
    size_t count = batch->count;
    if ((own->is_trimmed && !select_contenders(self, lane, batch, rows, &count)) ||
        !column_store_append(lane->cx, own->rows, batch->columns, own->is_trimmed ? rows : NULL, count))
        return false;
    if (self->cutoff && own->rows->count / 2 >= self->limit)
        return trim_to_limit(self, lane);
    enum {
        SORTING_BYTES_PER_ROW = 28
    };
    size_t bytes = column_store_bytes(own->rows) + own->rows->count * SORTING_BYTES_PER_ROW;
    return own->rows->count == 0 || !runtime_should_spill(base->runtime, bytes) || write_run(self, lane);
}

static bool merge_runs(SortOperator *self)
{
    Context *cx = operator_context(&self->base);
    SpoolList runs = {0};
    for (size_t number = 0; number < self->base.runtime->lane_count; number++) {
        Lane *lane = self->base.lanes[number];
        SortLane *own = lane ? lane->state : NULL;
        if (own && own->rows->count > 0 && !write_run(self, lane))
            return context_take_error(cx, lane->cx);
        for (size_t i = 0; own && i < own->runs.count; i++)
            list_push(cx, &runs, own->runs.items[i]);
    }
    self->base.profile.method = "merge";
    return !failed(cx) && (self->merge = sort_merge_new(cx, runs.items, runs.count, self->order));
}

static bool finish(Operator *base)
{
    SortOperator *self = (SortOperator *)base;
    size_t bytes = 0;
    bool has_runs = false;
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        const SortLane *own = operator_lane_state(base, number);
        bytes += own ? column_store_bytes(own->rows) : 0;
        has_runs |= own && own->runs.count > 0;
    }
    if (has_runs || runtime_should_spill(base->runtime, bytes / base->runtime->lane_count))
        return merge_runs(self);
    SortLane *first = operator_lane_state(base, 0);
    for (size_t number = 1; number < base->runtime->lane_count; number++) {
        SortLane *own = operator_lane_state(base, number);
        if (own && !column_store_absorb(operator_context(base), first->rows, own->rows))
            return false;
    }
    return sort_lane(self, base->lanes[0], self->offset) != NULL;
}

static bool start(Operator *base, size_t *rows)
{
    SortOperator *self = (SortOperator *)base;
    Operator *input = base->inputs.items[0];
    *rows = 0;
    if (self->limit != NO_LIMIT && self->order.count > 0) {
        size_t key = self->order.keys[0].column;
        if (!(self->cutoff = cutoff_new(operator_context(base), self->shape.physicals[key], self->order)))
            return false;
        operator_offer_cutoff(input, input->layout.items[key], self->cutoff);
    }
    return consume_input(base, input, (Sink){NULL, accept, finish});
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    SortOperator *self = (SortOperator *)base;
    if (self->merge) {
        for (size_t i = 0; i < out->column_count; i++) {
            if (!vector_new(lane->cx, &lane->scratch, self->shape.physicals[i], VECTOR_CAPACITY, true,
                            &out->columns[i]))
                return false;
        }
        return sort_merge_next(self->merge, out);
    }
    const SortLane *own = lane->state;
    const uint32_t *rows = (const uint32_t *)own->sorted.data + self->next_row;
    size_t count = MIN(MIN(own->rows->count, self->limit) - self->next_row, (size_t)VECTOR_CAPACITY);
    self->next_row += count;
    return batch_take(lane->cx, &lane->scratch, &(Batch){own->rows->columns, out->column_count}, rows, count, out);
}

static bool restrict_keys(Operator *base, ColumnId column, const KeyFilter *filter)
{
    return ((SortOperator *)base)->limit == NO_LIMIT && restrict_input_keys(base, column, filter);
}

static void release(Operator *base)
{
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        SortLane *own = operator_lane_state(base, number);
        if (!own)
            continue;
        column_store_release(own->rows);
        if (own->spare)
            column_store_release(own->spare);
        buffer_free(&own->sorted);
    }
}

static const OperatorClass sort_class = {
    .lane_state_size = sizeof(SortLane),
    .start = start,
    .open = open_lane,
    .step = step,
    .restrict_keys = restrict_keys,
    .release = release,
};

Operator *sort_operator_new(const Rel *rel, Operator *input, SortOrder order, size_t output_count, SortPlaces wanted)
{
    if (!input)
        return NULL;
    SortOperator *self =
        operator_new(input->runtime, &sort_class, sizeof *self, rel, (ColumnList){input->columns.items, output_count});
    const Physical *physicals = physicals_of_columns(operator_context(input), input->columns);
    if (!self || !physicals || !operator_add_input(&self->base, input) || !spill_file_prepare(input->runtime))
        return NULL;
    self->order = order;
    self->offset = wanted.first;
    self->limit = wanted.end;
    self->shape = (SpoolShape){physicals, input->columns.count, 0, 1};
    return &self->base;
}

Operator *compile_top(Runtime *runtime, const Rel *rel, ColumnIdList needed, SortPlaces wanted)
{
    Context *cx = &runtime->context;
    ColumnList columns = columns_among(cx, rel->columns, needed);
    ExprList exprs = {0};
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &exprs, column_expr(cx, columns.items[i]));
    SortColumn *keys = arena_array(cx, SortColumn, rel->order.count);
    for (size_t i = 0; i < rel->order.count && !failed(cx); i++) {
        SortKey key = rel->order.items[i];
        keys[i] = (SortColumn){(uint32_t)expr_list_place(cx, &exprs, key.expr), key.descending, key.nulls_first};
    }
    Operator *input = compile_exprs(runtime, rel, rel->inputs[0], exprs);
    return sort_operator_new(rel, input, (SortOrder){keys, rel->order.count}, columns.count, wanted);
}

Operator *compile_sort(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    return compile_top(runtime, rel, needed, (SortPlaces){0, NO_LIMIT});
}
