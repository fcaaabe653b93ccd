#include "cube/model_rows.h"

static const Rel *scan_of(Context *cx, const Table *table, const char *alias)
{
    size_t count = table->columns.count;
    ScanColumn *columns = arena_array(cx, ScanColumn, count);
    const char **names = arena_array(cx, const char *, count);
    if (!columns || !names)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        columns[i] = table_scan_column(table, i, context_new_id(cx));
        names[i] = table->columns.items[i].name;
    }
    return rel_scan(cx, &(RelScan){{table->parts, columns, count, count}, names, table, table->name, alias});
}

bool model_rows_open(Context *cx, const Snapshot *snapshot, const Model *model, ModelRows *rows)
{
    *rows = (ModelRows){cx, model, .snapshot = snapshot};
    for (size_t role = 0; role < model->tables.count; role++)
        rows->scans[role] = scan_of(cx, model_table(snapshot, model, role), model->tables.items[role].alias);
    return !failed(cx) && region_scan(cx, rows->scans[FACT_ROLE], model->partition, &rows->fact);
}

static const Expr *column_of_scan(Context *cx, const Expr *expr, void *argument)
{
    if (expr->kind != EXPR_COLUMN)
        return expr;
    const Rel *scan = ((const ModelRows *)argument)->scans[model_column_role(expr->column)];
    ptrdiff_t position = table_column_by_id(scan->scan.table, model_column_stored(expr->column));
    return expr_column(cx, scan->columns.items[position].id, expr->type);
}

const Expr *model_rows_expr(const ModelRows *rows, const Expr *expr)
{
    return expr ? expr_rewrite(rows->cx, expr, column_of_scan, (void *)rows) : NULL;
}

const Expr *model_rows_condition(const ModelRows *rows, ExprList conjuncts)
{
    return model_rows_expr(rows, expr_and(rows->cx, conjuncts.items, conjuncts.count));
}

AggregateCall model_rows_call(const ModelRows *rows, const AggregateCall *call)
{
    ExprList arguments = {0};
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        list_push(rows->cx, &arguments, model_rows_expr(rows, call->arguments[i]));
    return (AggregateCall){call->aggregate, arguments.items, model_rows_expr(rows, call->filter), call->distinct};
}

const Expr *model_rows_before_join(ModelRows *rows, size_t role, const Expr *expr)
{
    Context *cx = rows->cx;
    const Rel *input = rows->widened[role] ? rows->widened[role] : rows->scans[role];
    ColumnList columns = {input->columns.items, input->columns.count};
    ExprList exprs = {0};
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &exprs, column_expr(cx, columns.items[i]));
    if (!expr || !list_push(cx, &exprs, expr) || !list_push(cx, &columns, column_new(cx, expr->type, NULL)))
        return NULL;
    rows->widened[role] = rel_project(cx, input, columns, exprs.items);
    return column_expr(cx, columns.items[columns.count - 1]);
}

const Rel *model_rows_fact(const ModelRows *rows, RegionList regions)
{
    RowRegion all =
        region_with_commits(model_whole_region(rows->model), 0, rows->scans[FACT_ROLE]->scan.table->last_append);
    RegionList outside = {0}, inside = {0};
    if (!regions_subtract(rows->cx, all, regions, &outside))
        return NULL;
    if (!outside.count)
        return rows->fact.rel;
    for (size_t i = 0; i < regions.count; i++)
        regions_add(rows->cx, &inside, regions.items[i]);
    return region_scan_filter(rows->cx, &rows->fact, inside, all);
}

const Rel *model_rows_joined(const ModelRows *rows, RegionList regions)
{
    const Rel *rel = model_rows_fact(rows, regions);
    for (size_t role = FACT_ROLE + 1; role < rows->model->tables.count; role++) {
        const ModelTable *table = &rows->model->tables.items[role];
        rel = rel_join(rows->cx, table->is_left ? JOIN_LEFT : JOIN_INNER, rel,
                       rows->widened[role] ? rows->widened[role] : rows->scans[role],
                       model_rows_condition(rows, table->on));
    }
    return rel_filter(rows->cx, rel, model_rows_condition(rows, rows->model->filter));
}

/* Of a row that is in some region. Not true of a NULL, which belongs to the first slice. */
static const Expr *is_in_or_after(const ModelRows *rows, const RowRegion *region, const RowRegion *before)
{
    Context *cx = rows->cx;
    if (!regions_have_same_range(region, before))
        return region_bound(cx, rows->fact.partition, COMPARE_GREATER_EQUAL, region->low);
    const Expr *both[2] = {region_bound(cx, rows->fact.commit, COMPARE_GREATER_EQUAL, (int64_t)region->first_commit)};
    if (region->low > INT64_MIN)
        both[1] = region_bound(cx, rows->fact.partition, COMPARE_GREATER_EQUAL, region->low);
    const Expr *either[2] = {expr_and(cx, both, region->low > INT64_MIN ? 2 : 1)};
    if (region->high < INT64_MAX)
        either[1] = region_bound(cx, rows->fact.partition, COMPARE_GREATER, region->high);
    return expr_or(cx, either, region->high < INT64_MAX ? 2 : 1);
}

static const Expr *number_between(const ModelRows *rows, const RowRegion *regions, size_t first, size_t end)
{
    if (end - first == 1)
        return expr_bigint(rows->cx, (int64_t)first);
    size_t middle = (first + end) / 2;
    const Expr *operands[] = {is_in_or_after(rows, &regions[middle], &regions[middle - 1]),
                              number_between(rows, regions, middle, end), number_between(rows, regions, first, middle)};
    return expr_case(rows->cx, operands, COUNT_OF(operands));
}

const Expr *model_rows_region_number(const ModelRows *rows, RegionList regions)
{
    return number_between(rows, regions.items, 0, regions.count);
}

const Rel *plan_grouped(Context *cx, const Rel *input, ExprList keys, CallList calls)
{
    ColumnList columns = columns_for(cx, keys);
    for (size_t i = 0; i < calls.count && !failed(cx); i++)
        list_push(cx, &columns, column_new(cx, calls.items[i].aggregate->type, NULL));
    return rel_aggregate(cx, input, &(RelAggregate){keys, calls.items, calls.count}, columns);
}

bool push_call(Context *cx, CallList *calls, const char *name, const Expr *argument, const Expr *filter)
{
    ExprList arguments = {0};
    AggregateCall call;
    if (argument)
        list_push(cx, &arguments, argument);
    if (failed(cx) || !aggregate_call_resolve(cx, name, arguments, (SortKeyList){0}, &call))
        return false;
    call.filter = filter;
    return list_push(cx, calls, call);
}

const Rel *plan_projected(Context *cx, const Rel *input, ExprList exprs)
{
    return rel_project(cx, input, columns_for(cx, exprs), exprs.items);
}
