/* Rows that are computed once and read many times: the stage that fills a buffer, and the source that reads one. */
#include "exec/compile.h"
#include "exec/pipeline.h"
#include "exec/spool.h"

enum {
    DEFINITION,
    BODY
};

typedef struct WithOperator {
    Operator base;
    SpoolShape shape;
    SharedRows rows;
} WithOperator;

static bool accept_definition(Operator *base, Lane *lane, const Batch *batch)
{
    WithOperator *self = (WithOperator *)base;
    Spool **spool = &self->rows.spools[lane->number];
    if (!*spool)
        *spool = spool_new(lane->cx, base, self->shape);
    return *spool && spool_append(*spool, 0, batch->columns, NULL, NULL, batch->count);
}

static bool prepare_with(Operator *base, OperatorList *sources)
{
    WithOperator *self = (WithOperator *)base;
    return consume_input(base, base->inputs.items[DEFINITION], (Sink){.accept = accept_definition}) &&
           list_push(operator_context(base), &base->runtime->buffers, &self->rows) &&
           operator_prepare(base->inputs.items[BODY], sources);
}

static bool restrict_body_keys(Operator *base, ColumnId column, const KeyFilter *filter)
{
    return operator_restrict_keys(base->inputs.items[BODY], column, filter);
}

static void release_with(Operator *base)
{
    const SharedRows *rows = &((WithOperator *)base)->rows;
    for (size_t i = 0; i < rows->spool_count; i++)
        spool_release(rows->spools[i]);
}

static const OperatorClass with_class = {
    .prepare = prepare_with,
    .step = pass_input_on,
    .restrict_keys = restrict_body_keys,
    .release = release_with,
};

Operator *compile_with(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    Context *cx = &runtime->context;
    Operator *definition = compile_whole(runtime, rel->inputs[DEFINITION]);
    Operator *body = compile(runtime, rel->inputs[BODY], needed);
    WithOperator *self = body ? operator_new(runtime, &with_class, sizeof *self, rel, body->columns) : NULL;
    Spool **spools = arena_array(cx, Spool *, runtime->lane_count);
    if (!self || !spools || !operator_add_input(&self->base, definition) || !operator_add_input(&self->base, body))
        return NULL;
    self->shape = (SpoolShape){physicals_of_columns(cx, definition->columns), definition->columns.count, 0, 1};
    self->rows = (SharedRows){rel->buffer.id, spools, runtime->lane_count};
    return self->shape.physicals && spill_file_prepare(runtime) ? &self->base : NULL;
}

typedef struct BufferScanOperator {
    Operator base;
    const SharedRows *rows;
    atomic_size_t next_chunk; /* counted through all the spools */
} BufferScanOperator;

static const SharedRows *find_buffer(const Runtime *runtime, uint32_t id)
{
    for (; runtime; runtime = runtime->outer) {
        for (size_t i = runtime->buffers.count; i-- > 0;) {
            if (runtime->buffers.items[i]->id == id)
                return runtime->buffers.items[i];
        }
    }
    return NULL;
}

static bool start_scan(Operator *base, size_t *rows)
{
    BufferScanOperator *self = (BufferScanOperator *)base;
    self->rows = find_buffer(base->runtime, base->rel->buffer.id);
    if (!self->rows)
        return reject(operator_context(base), SQLSTATE_GENERAL, "internal error: a buffer is read outside its WITH");
    *rows = 0;
    for (size_t i = 0; i < self->rows->spool_count; i++)
        *rows += spool_rows(self->rows->spools[i]);
    return true;
}

static bool step_scan(Operator *base, Lane *lane, Batch *out)
{
    BufferScanOperator *self = (BufferScanOperator *)base;
    size_t chunk = atomic_fetch_add(&self->next_chunk, 1), spool = 0;
    for (; spool < self->rows->spool_count && chunk >= spool_chunk_count(self->rows->spools[spool], 0); spool++)
        chunk -= spool_chunk_count(self->rows->spools[spool], 0);
    if (spool == self->rows->spool_count)
        return true;
    Batch stored = {0};
    if (!spool_read(lane->cx, &lane->scratch, self->rows->spools[spool], 0, chunk, &stored, NULL))
        return false;
    for (size_t i = 0; i < out->column_count; i++)
        out->columns[i] = stored.columns[base->rel->buffer.positions[i]];
    out->count = stored.count;
    return true;
}

static const OperatorClass buffer_scan_class = {.start = start_scan, .step = step_scan};

Operator *compile_buffer_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    return operator_new(runtime, &buffer_scan_class, sizeof(BufferScanOperator), rel, rel->columns);
}
