#include "cube/design/size_estimate.h"

#include "cube/model_rows.h"

#include <math.h>

#define SAMPLE_ROWS 1000000.0
#define TYPICAL_SEGMENTS 8.0
#define PART_BYTES 1024.0
#define DIMENSION_BYTES 0.8 /* of each of the last two: the others come in runs, which take next to nothing */
#define COUNT_BYTES 0.5
#define PARTIAL_BYTES 4.0
#define SET_BYTES 32.0
#define NUMBER_MEMBER_BYTES 2.0
#define TEXT_MEMBER_BYTES 12.0

enum {
    BISECTIONS = 64
};

static double sample_share(const Table *fact)
{
    return MIN(1, SAMPLE_ROWS / MAX(1, (double)fact->row_count));
}

/* A count of distinct rows would skip those that have a NULL, which form groups too. */
static void push_group_count(const ModelRows *rows, const ModelIndex *index, CallList *calls)
{
    Context *cx = rows->cx;
    ExprList keys = {0};
    list_push(cx, &keys, expr_boolean(cx, true));
    for (size_t i = 0; i < index->order.count; i++) {
        const Expr *key = model_rows_expr(rows, rows->model->fields.items[index->order.items[i]].expr);
        key = key && expr_can_fail(key) ? expr_call(cx, "$TRY", &key, 1) : key;
        if (key && key->type.nullable)
            key = expr_coalesce(cx, (const Expr *[]){key, expr_constant(cx, key->type, (Value){.string = {0}})}, 2);
        list_push(cx, &keys, key);
    }
    AggregateCall call;
    if (!failed(cx) && aggregate_call_resolve(cx, "APPROX_COUNT_DISTINCT", keys, (SortKeyList){0}, &call))
        list_push(cx, calls, call);
}

const Rel *plan_sample_groups(Context *cx, const Snapshot *snapshot, const Model *model, IndexList indexes)
{
    ModelRows rows;
    if (!model_rows_open(cx, snapshot, model, &rows))
        return NULL;
    double share = sample_share(model_table(snapshot, model, FACT_ROLE));
    if (share < 1)
        rows.fact.rel = rel_filter(cx, rows.fact.rel,
                                   expr_compare(cx, COMPARE_LESS, expr_call(cx, "RAND", NULL, 0),
                                                expr_constant(cx, type_of(TYPE_DOUBLE), (Value){.real = share})));
    CallList calls = {0};
    push_call(cx, &calls, "COUNT", NULL, NULL);
    for (size_t i = 0; i < indexes.count; i++)
        push_group_count(&rows, indexes.items[i], &calls);
    RowRegion all = model_whole_region(model);
    return failed(cx) ? NULL : plan_grouped(cx, model_rows_joined(&rows, (RegionList){&all, 1}), (ExprList){0}, calls);
}

/* Of `cells` equally likely groups, how many `rows` rows fall in. */
static double groups_hit(double cells, double rows)
{
    return -cells * expm1(-rows / cells);
}

static double cells_from_sample(double rows, double groups, double most)
{
    double low = MAX(1, groups), high = MAX(low, most);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(low * high);
        *(groups_hit(middle, rows) < groups ? &low : &high) = middle;
    }
    return low;
}

static bool reads_partition_column(Context *cx, const Model *model, const ModelIndex *index)
{
    ColumnIdList columns = {0};
    for (size_t i = 0; i < index->order.count; i++)
        expr_collect_columns(cx, model->fields.items[index->order.items[i]].expr, &columns);
    for (size_t i = 0; i < columns.count; i++)
        if (model_first_twin(model, columns.items[i]) == model_column(FACT_ROLE, model->partition))
            return true;
    return false;
}

/* Of a set or sketch of the call's first argument. */
static double most_set_members(Context *cx, const Snapshot *snapshot, const Model *model, const AggregateCall *call)
{
    const Expr *argument = call->arguments[0];
    if (argument->kind != EXPR_COLUMN)
        return INFINITY;
    const Table *table = model_table(snapshot, model, model_column_role(argument->column));
    const ColumnStatistics *values =
        table_statistics(cx, table, (size_t)table_column_by_id(table, model_column_stored(argument->column)));
    return values ? values->distinct : INFINITY;
}

IndexSize estimate_index_size(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index,
                              uint64_t sample_rows, uint64_t sample_groups)
{
    double share = sample_share(model_table(snapshot, model, FACT_ROLE)), joined = (double)sample_rows / share;
    double segments = share < 1 && model->partition && !reads_partition_column(cx, model, index) ? TYPICAL_SEGMENTS : 1;
    double cells = cells_from_sample((double)sample_rows, (double)sample_groups, joined * joined);
    double rows = index->is_table ? joined : segments * groups_hit(cells, joined / segments);
    double bytes = segments * PART_BYTES;
    bytes += rows * (index->is_table ? PARTIAL_BYTES * (double)index->order.count
                                     : DIMENSION_BYTES * (double)MIN(index->order.count, 2));
    for (FieldId id = 0; id < model->fields.count; id++) {
        const ModelField *field = &model->fields.items[id];
        if (!field_set_has(&index->fields, id) || field->kind != FIELD_PARTIAL)
            continue;
        if (id == ROW_COUNT_FIELD)
            bytes += rows * COUNT_BYTES;
        else if (field->call.aggregate->type.id != TYPE_VARBINARY)
            bytes += rows * PARTIAL_BYTES;
        else
            bytes += rows * SET_BYTES +
                     MIN(joined, rows * most_set_members(cx, snapshot, model, &field->call)) *
                         (type_is_text(field->call.arguments[0]->type) ? TEXT_MEMBER_BYTES : NUMBER_MEMBER_BYTES);
    }
    return (IndexSize){(size_t)segments, (uint64_t)rows, (uint64_t)bytes};
}
