#include "exec/join/join.h"

#include "exec/compile.h"
#include "exec/join/kept_tables.h"
#include "exec/pipeline.h"

enum {
    SPILL_BATCH_BYTES = 8 << 20,  /* gathered before rows are split, so that each partition gets a fair piece */
    LARGEST_CHEAP_BLOOM = 1 << 18 /* keys */
};

static bool should_write_partitions(const JoinOperator *self, const Splitter *side)
{
    size_t bytes = column_store_bytes(side->rows);
    return (self->is_partitioned && bytes >= SPILL_BATCH_BYTES) || runtime_should_spill(self->base.runtime, bytes);
}

static bool spill_right(const JoinOperator *self, Splitter *side)
{
    Batch rows = {arena_array(side->cx, Vector, side->rows->column_count)};
    for (size_t first = 0; first < side->rows->count && rows.columns; first += rows.count) {
        column_store_view(side->rows, first, &rows);
        if (!splitter_hash(side, rows.columns, self->plan.key_count, rows.count))
            return false;
    }
    return rows.columns && splitter_flush(side);
}

static void summarise(JoinOperator *self, const Batch *batch)
{
    self->summary.has_rows = true;
    const Vector *key = &batch->columns[0];
    for (size_t row = 0; vector_may_have_nulls(key) && row < batch->count && !self->summary.has_null_key; row++) {
        if (vector_get(key, row).is_null)
            self->summary.has_null_key = true;
    }
}

static bool accept_right(Operator *base, Lane *lane, const Batch *batch)
{
    JoinOperator *self = (JoinOperator *)base;
    Splitter *side = &((JoinLane *)lane->state)->right;
    if (!side->rows && !splitter_init(lane, base, self->plan.right->columns, side))
        return false;
    if (self->plan.key_is_mark_test)
        summarise(self, batch);
    if (!column_store_append(lane->cx, side->rows, batch->columns, NULL, batch->count))
        return false;
    if (self->plan.key_count == 0 || !should_write_partitions(self, side))
        return true;
    self->is_partitioned = true;
    return spill_right(self, side);
}

static bool finish_right(Operator *base)
{
    JoinOperator *self = (JoinOperator *)base;
    Context *cx = operator_context(base);
    if (!self->is_partitioned && !join_table_init(cx, &self->table, &self->plan, false))
        return false;
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        JoinLane *lane = operator_lane_state(base, number);
        if (!lane || !lane->right.rows)
            continue;
        if (self->is_partitioned ? !spill_right(self, &lane->right)
                                 : !column_store_absorb(cx, self->table.rows, lane->right.rows))
            return context_take_error(cx, lane->right.cx);
    }
    return self->is_partitioned || join_table_build(cx, &self->table);
}

static bool reads_right_columns(const JoinPlan *plan)
{
    return memchr(plan->is_read, true, plan->stored.count) != NULL;
}

/* A Bloom filter that has outgrown the cache costs a left row nearly what the table does, so it must drop most. */
static bool bloom_filter_pays(const JoinOperator *self)
{
    const Rel *join = self->base.rel;
    return self->table.rows->count <= LARGEST_CHEAP_BLOOM || join->estimated_rows < join->inputs[0]->estimated_rows / 2;
}

static bool filter_left_scans(JoinOperator *self)
{
    const JoinPlan *plan = &self->plan;
    bool is_exact = false;
    for (size_t key = 0; key < plan->key_count; key++) {
        const Expr *left_key = plan->left_keys.items[key];
        const KeyFilter *filter =
            left_key->kind == EXPR_COLUMN ? join_table_key_filter(&self->table, key, bloom_filter_pays(self)) : NULL;
        is_exact = filter && operator_restrict_keys(plan->left, left_key->column, filter) && self->table.direct;
    }
    self->is_done_by_scan =
        is_exact && !plan->residual &&
        (plan->kind == JOIN_SEMI || (plan->kind == JOIN_INNER && !self->table.next && !reads_right_columns(plan)));
    return context_take_error(operator_context(&self->base), &self->table.memory);
}

static const char *method(const JoinOperator *self)
{
    if (self->is_partitioned)
        return "partitioned hash";
    if (self->is_done_by_scan)
        return "filter in scan";
    if (self->table.search)
        return "search";
    return self->table.direct ? "direct" : self->table.hashed ? "hash" : "nested loop";
}

static bool get_table(JoinOperator *self)
{
    if (!self->kept || !self->kept->rows)
        return consume_input(&self->base, self->plan.right, (Sink){NULL, accept_right, finish_right});
    self->table = *self->kept;
    self->table.plan = &self->plan;
    *self->kept = (JoinTable){0};
    return true;
}

static bool prepare(Operator *base, OperatorList *sources)
{
    JoinOperator *self = (JoinOperator *)base;
    const JoinPlan *plan = &self->plan;
    if (!get_table(self))
        return false;
    if (!self->is_partitioned && join_drops_unmatched_left(plan->kind)) {
        if (self->table.rows->count == 0)
            return true;
        if (!self->kept && !filter_left_scans(self))
            return false;
    }
    base->profile.method = method(self);
    if (!operator_prepare(plan->left, sources))
        return false;
    if (!self->is_partitioned && !join_yields_right_last(plan->kind))
        return true;
    Operator *tail = join_tail_new(self);
    return tail && list_push(operator_context(base), sources, tail);
}

static bool set_left_aside(JoinOperator *self, Lane *lane)
{
    JoinLane *own = lane->state;
    if (!own->left.rows && !splitter_init(lane, &self->base, self->plan.left->columns, &own->left))
        return false;
    const Vector *keys = join_probe_keys(own->probe, &lane->input);
    return keys && splitter_hash(&own->left, keys, self->plan.key_count, lane->input.count) &&
           column_store_append(lane->cx, own->left.rows, lane->input.columns, NULL, lane->input.count) &&
           (!should_write_partitions(self, &own->left) || splitter_flush(&own->left));
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    JoinOperator *self = (JoinOperator *)base;
    JoinLane *own = lane->state;
    if (self->is_done_by_scan) {
        for (size_t i = 0; i < out->column_count; i++)
            out->columns[i] = lane->input.columns[self->plan.output.columns[i].place];
        out->count = lane->input.count;
        return true;
    }
    if (!own->probe && !(own->probe = join_probe_new(lane, &self->plan, &self->summary)))
        return false;
    return self->is_partitioned ? set_left_aside(self, lane) : join_probe_step(own->probe, &self->table, out);
}

/* A filter goes to the side that the column comes from, unless that side can be padded. Where the column is a key it
 * goes to the other side too, if rows there count only when they match. */
static bool restrict_keys(Operator *base, ColumnId column, const KeyFilter *filter)
{
    const JoinPlan *plan = &((JoinOperator *)base)->plan;
    ptrdiff_t place = layout_find(plan->output.layout, column);
    if (place < 0)
        return false;
    JoinColumn from = plan->output.columns[place];
    bool is_padded = from.is_right ? !join_drops_unmatched_left(plan->kind) : join_yields_right_last(plan->kind);
    if (is_padded || ((JoinOperator *)base)->kept)
        return false;
    for (size_t key = 0; key < plan->key_count && !plan->key_is_mark_test; key++) {
        const Expr *left = plan->left_keys.items[key], *right = plan->stored.items[key];
        if (left->kind == EXPR_COLUMN && right->kind == EXPR_COLUMN && (from.is_right ? right : left)->column == column)
            operator_restrict_keys(from.is_right ? plan->left : plan->right, (from.is_right ? left : right)->column,
                                   filter);
    }
    return operator_restrict_keys(from.is_right ? plan->right : plan->left, column, filter);
}

static void offer_cutoff(Operator *base, ColumnId column, Cutoff *cutoff)
{
    const JoinPlan *plan = &((JoinOperator *)base)->plan;
    ptrdiff_t place = layout_find(plan->output.layout, column);
    if (place >= 0 && !plan->output.columns[place].is_right && !join_yields_right_last(plan->kind))
        operator_offer_cutoff(plan->left, column, cutoff);
}

static ValueDomain domain(Operator *base, ColumnId column)
{
    const JoinOperator *self = (JoinOperator *)base;
    ptrdiff_t place = layout_find(self->plan.output.layout, column);
    if (place < 0)
        return (ValueDomain){0};
    JoinColumn from = self->plan.output.columns[place];
    if (!from.is_right)
        return operator_domain(self->plan.left, column);
    return self->table.rows ? join_table_domain(&self->table, from.place) : (ValueDomain){0};
}

static void release(Operator *base)
{
    JoinOperator *self = (JoinOperator *)base;
    if (self->kept && self->table.rows) {
        *self->kept = self->table;
        self->table = (JoinTable){0};
    }
    join_table_free(&self->table);
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        JoinLane *lane = operator_lane_state(base, number);
        if (lane) {
            splitter_release(&lane->left);
            splitter_release(&lane->right);
        }
    }
}

static const OperatorClass join_class = {
    .lane_state_size = sizeof(JoinLane),
    .prepare = prepare,
    .step = step,
    .restrict_keys = restrict_keys,
    .offer_cutoff = offer_cutoff,
    .domain = domain,
    .release = release,
};

Operator *compile_join(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    JoinPlan plan;
    if (!join_plan_compile(runtime, rel, needed, &plan) || !spill_file_prepare(runtime))
        return NULL;
    JoinOperator *self = operator_new(runtime, &join_class, sizeof *self, rel, plan.columns);
    if (!self || !operator_add_input(&self->base, plan.left) || !operator_add_input(&self->base, plan.right))
        return NULL;
    self->plan = plan;
    self->kept = kept_tables_find(runtime->kept, rel);
    self->base.drops_rows = true;
    return &self->base;
}
