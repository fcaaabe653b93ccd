/* The source that yields the rows of a statement that another database runs. It has one lane, so their order is kept.
 * The keys that a join holds go along as a further condition, so that rows which cannot match stay there. */
#include "exec/compile.h"
#include "plan/dialect/dialect.h"
#include "plan/plan_sql.h"
#include "plan/source_statement.h"

enum {
    MAX_LISTED_KEYS = 1000, /* Oracle's limit, and short to plan anywhere */
    MAX_SEARCHED_KEYS = 1 << 22
};

typedef struct RemoteScan {
    Operator base;
    Context query_context; /* freeing it cancels the statement at the source */
    RemoteQuery *query;
    ExprList key_tests;
} RemoteScan;

static const Expr *key_constant(Context *cx, Type type, int64_t key)
{
    return expr_constant(cx, type_is_integer(type) ? type_of(TYPE_BIGINT) : type, (Value){.integer = key});
}

/* A list of the keys if they are few, and else their range. */
static const Expr *key_test(Context *cx, Column column, const KeyFilter *filter)
{
    const Expr *value = column_expr(cx, column);
    if (filter->min > filter->max)
        return expr_boolean(cx, false);
    uint64_t span = (uint64_t)filter->max - (uint64_t)filter->min;
    if (filter->kind == KEY_FILTER_BITMAP && filter->key_count <= MAX_LISTED_KEYS && span < MAX_SEARCHED_KEYS) {
        ExprList keys = {0};
        for (uint64_t offset = 0; offset <= span; offset++)
            if (key_filter_may_hold(filter, filter->min + (int64_t)offset))
                list_push(cx, &keys, key_constant(cx, column.type, filter->min + (int64_t)offset));
        return expr_in(cx, value, keys.items, keys.count);
    }
    const Expr *bounds[] = {expr_compare(cx, COMPARE_GREATER_EQUAL, value, key_constant(cx, column.type, filter->min)),
                            expr_compare(cx, COMPARE_LESS_EQUAL, value, key_constant(cx, column.type, filter->max))};
    return expr_and(cx, bounds, COUNT_OF(bounds));
}

/* Promises nothing, since the test may be wider than the filter. */
static bool restrict_keys(Operator *base, ColumnId id, const KeyFilter *filter)
{
    Context *cx = operator_context(base);
    const RelRemote *remote = &base->rel->remote;
    ptrdiff_t place = layout_find(base->layout, id);
    if (place < 0)
        return false;
    Column column = remote->plan->columns.items[place];
    if (column_find(remote->testable, column.id) < 0 || !(type_is_integer(column.type) || column.type.id == TYPE_DATE))
        return false;
    const Expr *test = key_test(cx, column, filter);
    if (dialect_has_condition(dialect_of(remote->source), test))
        list_push(cx, &((RemoteScan *)base)->key_tests, test);
    return false;
}

static const char *statement_text(RemoteScan *self)
{
    Context *cx = operator_context(&self->base);
    const RelRemote *remote = &self->base.rel->remote;
    if (self->key_tests.count == 0)
        return remote->sql;
    self->base.profile.method = "with the join's keys";
    const Expr *condition = expr_and(cx, self->key_tests.items, self->key_tests.count);
    return plan_to_source_sql(cx, rel_filter(cx, remote->plan, condition), remote->source);
}

static bool start(Operator *base, size_t *rows)
{
    RemoteScan *self = (RemoteScan *)base;
    Context *cx = operator_context(base);
    size_t count = MAX(base->columns.count, (size_t)1);
    Type *types = arena_array(cx, Type, count);
    RemoteStatement statement = source_statement(cx, &base->rel->remote, statement_text(self));
    if (!types || !statement.sql)
        return false;
    for (size_t i = 0; i < count; i++)
        types[i] = base->columns.count ? base->columns.items[i].type : type_of(TYPE_BIGINT);
    *rows = 0;
    self->query = remote_query_open(&self->query_context, base->rel->remote.source, statement, types, count);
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

static const OperatorClass remote_scan_class = {
    .start = start,
    .step = step,
    .restrict_keys = restrict_keys,
    .release = release,
};

Operator *compile_remote_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    RemoteScan *self = operator_new(runtime, &remote_scan_class, sizeof *self, rel, rel->columns);
    if (!self)
        return NULL;
    context_init_child(&self->query_context, &runtime->context);
    return &self->base;
}
