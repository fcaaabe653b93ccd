#include "cube/proof_plan.h"

static const Rel *counted_by(Context *cx, const Rel *input, ExprList keys)
{
    CallList calls = {0};
    push_call(cx, &calls, "COUNT", NULL, NULL);
    return plan_grouped(cx, input, keys, calls);
}

static ExprList list_of(Context *cx, const Expr *expr)
{
    ExprList list = {0};
    list_push(cx, &list, expr);
    return list;
}

const Rel *plan_row_counts(const ModelRows *rows, RegionList regions)
{
    return counted_by(rows->cx, model_rows_fact(rows, regions),
                      list_of(rows->cx, model_rows_region_number(rows, regions)));
}

const Rel *plan_repeated_key(const ModelRows *rows, size_t role)
{
    Context *cx = rows->cx;
    ExprList on = rows->model->tables.items[role].on, keys = {0}, conditions = {0};
    for (size_t i = 0; i < on.count; i++) {
        const Expr *own;
        if (model_expr_roles(on.items[i]) == role_bit(role) && !expr_can_fail(on.items[i]))
            list_push(cx, &conditions, on.items[i]);
        if (!model_join_key(on.items[i], role, &own) || expr_can_fail(own))
            continue;
        list_push(cx, &keys, model_rows_expr(rows, own));
        if (on.items[i]->comparison == COMPARE_EQUAL)
            list_push(cx, &conditions, expr_not(cx, expr_is_null(cx, own)));
    }
    const Rel *counts = counted_by(cx, rel_filter(cx, rows->scans[role], model_rows_condition(rows, conditions)), keys);
    if (!counts)
        return NULL;
    const Expr *count = column_expr(cx, counts->columns.items[keys.count]);
    const Rel *repeated = rel_filter(cx, counts, expr_compare(cx, COMPARE_GREATER, count, expr_bigint(cx, 1)));
    return plan_projected(cx, rel_limit(cx, repeated, 0, 1), list_of(cx, count));
}

/* Left-joins the role's table, with a column that is NULL only where there was no match. */
static const Rel *join_with_witness(const ModelRows *rows, const Rel *left, size_t role, const Expr **is_unmatched)
{
    Context *cx = rows->cx;
    const Rel *right = rows->scans[role];
    const Expr *witness = model_rows_expr(rows, model_match_witness(rows->model, role));
    if (!witness) {
        ColumnList columns = right->columns;
        ExprList exprs = column_exprs(cx, columns);
        Column marker = column_new(cx, type_of(TYPE_BOOLEAN), NULL);
        list_push(cx, &columns, marker);
        list_push(cx, &exprs, expr_boolean(cx, true));
        right = rel_project(cx, right, columns, exprs.items);
        witness = column_expr(cx, marker);
    }
    *is_unmatched =
        witness ? expr_is_null(cx, expr_column(cx, witness->column, type_with_nullable(witness->type, true))) : NULL;
    return rel_join(cx, JOIN_LEFT, left, right, model_rows_condition(rows, rows->model->tables.items[role].on));
}

const Rel *plan_orphans(const ModelRows *rows, RegionList regions)
{
    Context *cx = rows->cx;
    const Model *model = rows->model;
    const Rel *joined = model_rows_fact(rows, regions);
    const Expr *is_unmatched[MODEL_MAX_TABLES];
    CallList calls = {0};
    for (size_t role = FACT_ROLE + 1; role < model->tables.count; role++) {
        joined = join_with_witness(rows, joined, role, &is_unmatched[role]);
        ExprList conditions = list_of(cx, is_unmatched[role]);
        RoleSet ancestors = model_ancestors(model, role);
        for (size_t earlier = FACT_ROLE + 1; earlier < role; earlier++)
            if ((ancestors & role_bit(earlier)) && !model->tables.items[earlier].is_left)
                list_push(cx, &conditions, expr_not(cx, is_unmatched[earlier]));
        push_call(cx, &calls, "COUNT", NULL, expr_and(cx, conditions.items, conditions.count));
    }
    return plan_grouped(cx, joined, list_of(cx, model_rows_region_number(rows, regions)), calls);
}

const Rel *plan_partition_bounds(const ModelRows *rows, RowRegion region)
{
    CallList calls = {0};
    push_call(rows->cx, &calls, "MIN", rows->fact.partition, NULL);
    push_call(rows->cx, &calls, "MAX", rows->fact.partition, NULL);
    return plan_grouped(rows->cx, model_rows_fact(rows, (RegionList){&region, 1}), (ExprList){0}, calls);
}

const Rel *plan_census(const ModelRows *rows, RowRegion region, int64_t step)
{
    Context *cx = rows->cx;
    const Expr *column = rows->fact.partition;
    const Expr *bucket = type_is_integer(column->type) ? expr_binary(cx, "/", column, expr_bigint(cx, step))
                                                       : expr_cast(cx, column, type_of(TYPE_DATE));
    const Rel *counts = counted_by(cx, model_rows_fact(rows, (RegionList){&region, 1}), list_of(cx, bucket));
    SortKeyList order = {0};
    if (counts)
        list_push(cx, &order, (SortKey){column_expr(cx, counts->columns.items[0])});
    return rel_sort(cx, counts, order);
}

const Rel *plan_index_contents(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index)
{
    ModelRows rows;
    if (!model_rows_open(cx, snapshot, model, &rows))
        return NULL;
    RowRegion all = model_whole_region(model);
    const Rel *joined = model_rows_joined(&rows, (RegionList){&all, 1});
    ExprList keys = {0};
    CallList calls = {0};
    for (size_t i = 0; i < index->order.count; i++)
        list_push(cx, &keys, model_rows_expr(&rows, model->fields.items[index->order.items[i]].expr));
    push_call(cx, &calls, "COUNT", NULL, NULL);
    for (size_t i = 0; i < model->measures.count && !index->is_table; i++)
        if (field_set_includes(&index->fields, &model->measures.items[i].fields))
            list_push(cx, &calls, model_rows_call(&rows, &model->measures.items[i].call));
    return plan_grouped(cx, joined, keys, calls);
}
