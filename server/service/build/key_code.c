#include "service/build/key_code.h"

#include "service/small_plan.h"

enum {
    MIN_CODED_ROWS = 100000,
    MIN_CODED_SHARE = 16, /* of the table: listing the values reads all of it */
    MAX_LISTED_VALUES = 65536
};

static const ColumnStatistics *statistics_of(Context *cx, const Build *build, const Expr *column)
{
    const Table *table = model_table(build->snapshot, build->model, model_column_role(column->column));
    return table_statistics(cx, table, (size_t)table_column_by_id(table, model_column_stored(column->column)));
}

/* Distinct and ascending. False, with no error, if there are none or too many. */
static bool list_values(const ModelRows *rows, const Rel *input, const Expr *key, ValueRows *found)
{
    Context *cx = rows->cx;
    const Rel *distinct = plan_grouped(cx, input, (ExprList){&key, 1}, (CallList){0});
    if (!distinct)
        return false;
    SortKey order = {column_expr(cx, distinct->columns.items[0])};
    return run_small_plan(cx, rows->snapshot,
                          rel_sort(cx, rel_limit(cx, distinct, 0, MAX_LISTED_VALUES), (SortKeyList){&order, 1}),
                          found) &&
           found->row_count > 0 && found->row_count < MAX_LISTED_VALUES;
}

static bool add_digit_by_query(const ModelRows *rows, KeyCode *code, const Expr *dimension, size_t role)
{
    Context *cx = rows->cx;
    const Expr *key = model_rows_expr(rows, dimension);
    const Rel *present = rel_filter(cx, rows->scans[role], expr_not(cx, expr_is_null(cx, key)));
    ValueRows found;
    if (!list_values(rows, present, key, &found))
        return false;
    if (physical_of(dimension->type) == PHYSICAL_STRING)
        return key_code_add_texts(cx, code, role, found.cells.items, found.row_count);
    return key_code_add_integers(cx, code, role, found.cells.items[0].integer,
                                 found.cells.items[found.row_count - 1].integer);
}

static bool add_digit(const Build *build, const ModelRows *rows, KeyCode *code, const Expr *dimension)
{
    Context *cx = rows->cx;
    Physical physical = physical_of(dimension->type);
    RoleSet roles = model_expr_roles(dimension);
    if (dimension->type.id == TYPE_BOOLEAN)
        return key_code_add_integers(cx, code, FACT_ROLE, false, true);
    if ((physical != PHYSICAL_INT64 && physical != PHYSICAL_STRING) || __builtin_popcountll(roles) != 1 ||
        expr_can_fail(dimension))
        return false;
    size_t role = (size_t)__builtin_ctzll(roles);
    if (dimension->kind != EXPR_COLUMN) /* over a padded row it may give what no row of the table does */
        return !build->model->tables.items[role].is_left && add_digit_by_query(rows, code, dimension, role);
    const ColumnStatistics *values = statistics_of(cx, build, dimension);
    if (physical == PHYSICAL_STRING)
        return values && values->distinct < MAX_LISTED_VALUES && add_digit_by_query(rows, code, dimension, role);
    return values && values->has_bounds &&
           key_code_add_integers(cx, code, role, values->min.integer, values->max.integer);
}

/* A left join's padding is a combination that its table need not have, so it makes no family. */
static bool add_families(const ModelRows *rows, KeyCode *code, const ModelIndex *index)
{
    Context *cx = rows->cx;
    ExprList keys = {0};
    if (code->digits.count > index->order.count)
        list_push(cx, &keys, expr_bigint(cx, 0)); /* for the region's number */
    for (size_t i = 0; i < index->order.count; i++)
        list_push(cx, &keys, model_rows_expr(rows, rows->model->fields.items[index->order.items[i]].expr));
    for (size_t role = FACT_ROLE + 1; role < rows->model->tables.count && !failed(cx); role++) {
        const Expr *sum = rows->model->tables.items[role].is_left ? NULL : key_code_role_sum(cx, code, keys, role);
        ValueRows found;
        if (sum && list_values(rows, rows->scans[role], sum, &found) &&
            !key_code_add_family(cx, code, role, found.cells.items, found.row_count))
            return false;
    }
    return !failed(cx);
}

const KeyCode *build_key_code(Context *work, const Build *build, const ModelIndex *index, TargetList targets)
{
    if (target_fact_rows(targets) < MAX(MIN_CODED_ROWS, build->fact->row_count / MIN_CODED_SHARE))
        return NULL;
    ModelRows rows;
    KeyCode *code = arena_new(work, KeyCode);
    bool is_coded = code && model_rows_open(work, build->snapshot, build->model, &rows) &&
                    (targets.count == 1 || key_code_add_integers(work, code, FACT_ROLE, 0, (int64_t)targets.count - 1));
    for (size_t i = 0; is_coded && i < index->order.count; i++)
        is_coded = add_digit(build, &rows, code, build->model->fields.items[index->order.items[i]].expr);
    if (!is_coded || !code->digits.count || !add_families(&rows, code, index))
        return NULL;
    key_code_finish(code);
    return code;
}
