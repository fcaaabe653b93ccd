#include "service/build/key_code.h"

#include "service/small_plan.h"

enum {
    MIN_CODED_ROWS = 100000,
    MIN_CODED_GROUPS = 65536, /* fewer are grouped in a dense array anyway, and soon sorted */
    MAX_DIGIT_TEXTS = 65536
};

static const ColumnStatistics *statistics_of(Context *cx, const Build *build, const Expr *column)
{
    const Table *table = model_table(build->snapshot, build->model, model_column_role(column->column));
    return table_statistics(cx, table, (size_t)table_column_by_id(table, model_column_stored(column->column)));
}

static double most_groups(Context *cx, const Build *build, const ModelIndex *index)
{
    double groups = 1;
    for (size_t i = 0; i < index->order.count; i++) {
        const Expr *expr = build->model->fields.items[index->order.items[i]].expr;
        const ColumnStatistics *values = expr->kind == EXPR_COLUMN ? statistics_of(cx, build, expr) : NULL;
        groups *= values ? values->distinct + 1 : 2;
    }
    return groups;
}

static bool add_digit_by_query(const ModelRows *rows, KeyCode *code, const Expr *dimension, size_t role)
{
    Context *cx = rows->cx;
    const Expr *key = model_rows_expr(rows, dimension);
    const Rel *present = rel_filter(cx, rows->scans[role], expr_not(cx, expr_is_null(cx, key)));
    const Rel *distinct = plan_grouped(cx, present, (ExprList){&key, 1}, (CallList){0});
    if (!distinct)
        return false;
    SortKey order = {column_expr(cx, distinct->columns.items[0])};
    ValueRows found;
    if (!run_small_plan(cx, rows->snapshot,
                        rel_sort(cx, rel_limit(cx, distinct, 0, MAX_DIGIT_TEXTS), (SortKeyList){&order, 1}), &found) ||
        !found.row_count || found.row_count == MAX_DIGIT_TEXTS)
        return false;
    if (physical_of(dimension->type) == PHYSICAL_STRING)
        return key_code_add_texts(cx, code, found.cells.items, found.row_count);
    return key_code_add_integers(cx, code, found.cells.items[0].integer,
                                 found.cells.items[found.row_count - 1].integer);
}

static bool add_digit(const Build *build, const ModelRows *rows, KeyCode *code, const Expr *dimension)
{
    Context *cx = rows->cx;
    Physical physical = physical_of(dimension->type);
    RoleSet roles = model_expr_roles(dimension);
    if (dimension->type.id == TYPE_BOOLEAN)
        return key_code_add_integers(cx, code, false, true);
    if ((physical != PHYSICAL_INT64 && physical != PHYSICAL_STRING) || __builtin_popcountll(roles) != 1 ||
        expr_can_fail(dimension))
        return false;
    size_t role = (size_t)__builtin_ctzll(roles);
    if (dimension->kind != EXPR_COLUMN) /* over a padded row it may give what no row of the table does */
        return !build->model->tables.items[role].is_left && add_digit_by_query(rows, code, dimension, role);
    const ColumnStatistics *values = statistics_of(cx, build, dimension);
    if (physical == PHYSICAL_STRING)
        return values && values->distinct < MAX_DIGIT_TEXTS && add_digit_by_query(rows, code, dimension, role);
    return values && values->has_bounds && key_code_add_integers(cx, code, values->min.integer, values->max.integer);
}

const KeyCode *build_key_code(Context *work, const Build *build, const ModelIndex *index, TargetList targets)
{
    uint64_t fact_rows = 0;
    for (size_t i = 0; i < targets.count; i++)
        fact_rows += targets.items[i]->segment.fact_rows;
    if (fact_rows < MAX(MIN_CODED_ROWS, build->fact->row_count / 16) ||
        most_groups(work, build, index) * (double)targets.count < MIN_CODED_GROUPS)
        return NULL;
    ModelRows rows;
    KeyCode *code = arena_new(work, KeyCode);
    bool is_coded = code && model_rows_open(work, build->snapshot, build->model, &rows) &&
                    (targets.count == 1 || key_code_add_integers(work, code, 0, (int64_t)targets.count - 1));
    for (size_t i = 0; is_coded && i < index->order.count; i++)
        is_coded = add_digit(build, &rows, code, build->model->fields.items[index->order.items[i]].expr);
    return is_coded && code->digits.count ? code : NULL;
}
