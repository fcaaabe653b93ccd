/* WITH RECURSIVE: a source that runs its seed, then its step over each round's new rows until a round has none.
 * Rows are yielded as they come, so a LIMIT above ends an endless recursion. */
#include "exec/compile.h"
#include "exec/join/kept_tables.h"
#include "exec/spool.h"
#include "exec/stream.h"
#include "vector/key_table.h"

enum {
    MAX_ROUNDS = 10000000,
    ROUNDS_BEFORE_KEEPING = 12 /* so many filtered scans of a table cost about as much as holding it */
};

/* A run of the seed or the step, and the new rows that it gave. */
typedef struct Round {
    Runtime runtime;
    BatchStream *stream;
    Spool *spool;
    SharedRows rows;
    bool is_live;
} Round;

typedef struct RecursiveOperator {
    Operator base;
    SpoolShape shape;
    KeyTable *seen;  /* NULL under UNION ALL */
    Round rounds[2]; /* the running round and the one before, by turns */
    size_t round_count;
    const Rel *step;
    KeptTables kept;
} RecursiveOperator;

static void end_round(Round *round)
{
    if (round->is_live)
        runtime_free(&round->runtime);
    round->is_live = false;
}

static bool begin_round(RecursiveOperator *self)
{
    Runtime *outer = self->base.runtime;
    const Rel *rel = self->base.rel;
    if (self->round_count > MAX_ROUNDS)
        return reject(&outer->context, SQLSTATE_LIMIT_EXCEEDED, "a recursive query ran more than %d rounds",
                      MAX_ROUNDS);
    if (self->round_count == ROUNDS_BEFORE_KEEPING &&
        !(self->step = kept_tables_plan(&outer->context, rel, &self->kept)))
        return false;
    bool is_step = self->round_count > 0;
    Round *round = &self->rounds[self->round_count % 2], *previous = &self->rounds[++self->round_count % 2];
    end_round(round);
    runtime_init(&round->runtime, &outer->context, &outer->options);
    round->runtime.outer = outer;
    round->runtime.kept = &self->kept;
    round->is_live = true;
    Context *cx = &round->runtime.context;
    round->spool = spool_new(cx, &self->base, self->shape);
    round->rows = (SharedRows){rel->buffer.id, &round->spool, 1};
    if (is_step)
        list_push(cx, &round->runtime.buffers, &previous->rows);
    const Rel *input = rel->inputs[is_step];
    Operator *top =
        compile_exprs(&round->runtime, input, is_step ? self->step : input, column_exprs(cx, input->columns));
    round->stream = top ? stream_new(top) : NULL;
    return context_take_error(&outer->context, cx);
}

static bool start(Operator *base, size_t *rows)
{
    *rows = 0;
    return begin_round((RecursiveOperator *)base);
}

static bool drop_seen_rows(RecursiveOperator *self, Lane *lane, Batch *batch)
{
    uint64_t hashes[VECTOR_CAPACITY];
    uint32_t numbers[VECTOR_CAPACITY];
    size_t known = self->seen->keys->count;
    vector_hash(batch->columns, batch->column_count, batch->count, hashes);
    if (!key_table_insert(lane->cx, self->seen, batch->columns, hashes, batch->count, numbers))
        return false;
    batch->columns = lane->output;
    column_store_view(self->seen->keys, known, batch);
    return true;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    RecursiveOperator *self = (RecursiveOperator *)base;
    while (out->count == 0) {
        Round *round = &self->rounds[(self->round_count - 1) % 2];
        if (!stream_next(round->stream, out))
            return context_take_error(lane->cx, &round->runtime.context);
        if (out->count == 0) {
            runtime_stop(&round->runtime);
            if (spool_rows(round->spool) == 0)
                return true;
            if (!begin_round(self))
                return false;
        } else if (self->seen && !drop_seen_rows(self, lane, out)) {
            return false;
        } else if (!spool_append(round->spool, 0, out->columns, NULL, NULL, out->count)) {
            return context_take_error(lane->cx, &round->runtime.context);
        }
    }
    return true;
}

static void release(Operator *base)
{
    RecursiveOperator *self = (RecursiveOperator *)base;
    /* The running round goes first, since it may be reading the other. */
    end_round(&self->rounds[(self->round_count + 1) % 2]);
    end_round(&self->rounds[self->round_count % 2]);
    kept_tables_free(&self->kept);
    if (self->seen)
        key_table_release(self->seen);
}

static const OperatorClass recursive_class = {.start = start, .step = step, .release = release};

Operator *compile_recursive(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    Context *cx = &runtime->context;
    RecursiveOperator *self = operator_new(runtime, &recursive_class, sizeof *self, rel, rel->columns);
    const Physical *physicals = physicals_of_columns(cx, rel->columns);
    if (!self || !physicals || !spill_file_prepare(runtime))
        return NULL;
    self->step = rel->inputs[1];
    self->shape = (SpoolShape){physicals, rel->columns.count, 0, 1};
    if (!rel->buffer.all)
        self->seen = key_table_new(cx, physicals, rel->columns.count);
    return failed(cx) ? NULL : &self->base;
}
