/* The source that yields the rows of a statement that another database runs. It has one lane, so their order is kept.
 */
#include "exec/compile.h"
#include "source/remote/remote.h"

typedef struct RemoteScan {
    Operator base;
    Context query_context; /* freeing it cancels the statement at the source */
    RemoteQuery *query;
} RemoteScan;

static bool start(Operator *base, size_t *rows)
{
    RemoteScan *self = (RemoteScan *)base;
    Context *cx = operator_context(base);
    size_t count = MAX(base->columns.count, (size_t)1);
    Type *types = arena_array(cx, Type, count);
    if (!types)
        return false;
    for (size_t i = 0; i < count; i++)
        types[i] = base->columns.count ? base->columns.items[i].type : type_of(TYPE_BIGINT);
    *rows = 0;
    const RelRemote *remote = &base->rel->remote;
    self->query = remote_query_open(&self->query_context, remote->source, remote->sql, types, count);
    return context_take_error(cx, &self->query_context);
}

static uint64_t bytes_of(const Vector *column, size_t count)
{
    if (column->physical != PHYSICAL_STRING)
        return count * physical_width(column->physical);
    uint64_t bytes = 0;
    for (size_t row = 0; row < count; row++) {
        Value value = vector_get(column, row);
        bytes += value.is_null ? 0 : value.string.length;
    }
    return bytes;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    Batch batch;
    if (!remote_query_next(lane->cx, ((RemoteScan *)base)->query, &batch))
        return false;
    uint64_t bytes = 0;
    out->count = batch.count;
    for (size_t i = 0; i < base->columns.count && batch.count; i++) {
        out->columns[i] = batch.columns[i];
        bytes += bytes_of(&batch.columns[i], batch.count);
    }
    ScanCounters *read = &base->profile.scan;
    read->rows_returned = read->rows_scanned += batch.count;
    read->bytes_scanned += bytes;
    return runtime_charge_scan(lane->cx, base->runtime, batch.count, bytes);
}

static void release(Operator *base)
{
    context_free(&((RemoteScan *)base)->query_context);
}

static const OperatorClass remote_scan_class = {.start = start, .step = step, .release = release};

Operator *compile_remote_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    RemoteScan *self = operator_new(runtime, &remote_scan_class, sizeof *self, rel, rel->columns);
    if (!self)
        return NULL;
    context_init_child(&self->query_context, &runtime->context);
    return &self->base;
}
