#include "optimizer/column_estimates.h"

#include <math.h>

#include "catalog/table.h"
#include "function/time/time_unit.h"
#include "shared/calendar.h"

bool value_as_number(Type type, Value value, double *number)
{
    Physical physical = physical_of(type);
    if (value.is_null || physical == PHYSICAL_STRING)
        return false;
    if (physical == PHYSICAL_DOUBLE)
        *number = value.real;
    else
        *number = physical == PHYSICAL_INT64 ? (double)value.integer : (double)value.wide;
    return isfinite(*number);
}

ColumnEstimate *estimator_define(Estimator *estimator, ColumnId id, ColumnEstimate estimate)
{
    Context *cx = estimator->cx;
    if (id >= estimator->columns.count) {
        size_t count = (size_t)cx->last_id + 1 + estimator->columns.count;
        ColumnEstimate **items = arena_array(cx, ColumnEstimate *, count);
        if (!items)
            return &estimator->spare;
        if (estimator->columns.count)
            memcpy(items, estimator->columns.items, estimator->columns.count * sizeof(ColumnEstimate *));
        estimator->columns.items = items;
        estimator->columns.count = count;
    }
    ColumnEstimate *kept = estimator->columns.items[id] = arena_copy(cx, &estimate, 1, sizeof estimate);
    return kept ? kept : &estimator->spare;
}

static void read_statistics(Context *cx, ColumnEstimate *column)
{
    const ScanColumn *stored = column->unread;
    const Table *table = column->origin->scan.table;
    column->unread = NULL;
    ptrdiff_t position = table && table->row_count ? table_column_by_id(table, stored->stored) : -1;
    const ColumnStatistics *statistics = position < 0 ? NULL : table_statistics(cx, table, (size_t)position);
    if (!statistics)
        return;
    column->distinct = MAX(1, MIN(statistics->distinct, (double)table->row_count));
    column->null_share = MIN(1, (double)statistics->nulls / (double)table->row_count);
    column->has_range = statistics->has_bounds && value_as_number(stored->type, statistics->min, &column->min) &&
                        value_as_number(stored->type, statistics->max, &column->max);
}

ColumnEstimate *estimator_column(Estimator *estimator, ColumnId id)
{
    ColumnEstimate *column = id < estimator->columns.count ? estimator->columns.items[id] : NULL;
    if (!column)
        return estimator_define(estimator, id, (ColumnEstimate){.distinct = 2, .origin_rows = MAX_ESTIMATED_ROWS});
    if (column->unread)
        read_statistics(estimator->cx, column);
    return column;
}

/* For EXTRACT and DATE_TRUNC: how many values the unit can give. */
static double calendar_bound(Estimator *estimator, const Expr *call)
{
    static const double cycles[UNIT_COUNT] = {
        [UNIT_SECOND] = 60, [UNIT_MINUTE] = 60, [UNIT_HOUR] = 24, [UNIT_DAY] = 31,   [UNIT_WEEK] = 53,
        [UNIT_MONTH] = 12,  [UNIT_QUARTER] = 4, [UNIT_DOW] = 7,   [UNIT_ISODOW] = 7, [UNIT_DOY] = 366,
    };
    static const double micros_per_month = 30.4 * MICROS_PER_DAY;
    const Expr *name = call->operands[0], *operand = call->operands[1];
    TimeUnit unit;
    if (name->kind != EXPR_CONSTANT || name->constant.is_null || !time_unit_find(name->constant.string, &unit))
        return MAX_ESTIMATED_ROWS;
    if (expr_is_call(call, "EXTRACT") && cycles[unit] > 0)
        return cycles[unit];
    const ColumnEstimate *column = operand->kind == EXPR_COLUMN ? estimator_column(estimator, operand->column) : NULL;
    double length = (double)time_units[unit].microseconds + (double)time_units[unit].months * micros_per_month;
    if (!column || !column->has_range || length == 0)
        return MAX_ESTIMATED_ROWS;
    return (column->max - column->min) * (operand->type.id == TYPE_DATE ? MICROS_PER_DAY : 1) / length + 1;
}

static double count_values(Estimator *estimator, const Expr *expr, bool present_only)
{
    if (expr->kind == EXPR_COLUMN) {
        const ColumnEstimate *column = estimator_column(estimator, expr->column);
        return MAX(1, present_only ? MIN(column->distinct, column->origin_rows) : column->distinct);
    }
    if (expr->type.id == TYPE_BOOLEAN)
        return 2;
    double count = expr->kind == EXPR_CASE ? 0 : 1;
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (expr->kind == EXPR_CASE && i % 2 == 0 && i + 1 < expr->operand_count)
            continue;
        double values = count_values(estimator, expr->operands[i], present_only);
        count = expr->kind == EXPR_CASE ? count + values : MAX(count, values);
    }
    if ((expr_is_call(expr, "EXTRACT") || expr_is_call(expr, "DATE_TRUNC")) && expr->operand_count == 2)
        return fmin(count, calendar_bound(estimator, expr));
    return count;
}

double estimate_distinct(Estimator *estimator, const Expr *expr)
{
    return count_values(estimator, expr, false);
}

double estimate_present(Estimator *estimator, const Expr *expr)
{
    return count_values(estimator, expr, true);
}

static const ColumnEstimate *bare_column(Estimator *estimator, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN ? estimator_column(estimator, expr->column) : NULL;
}

double estimate_groups(Estimator *estimator, ExprList keys, double rows)
{
    double groups = 1;
    for (size_t i = 0; i < keys.count && groups < rows; i++) {
        const ColumnEstimate *column = bare_column(estimator, keys.items[i]);
        double values = estimate_present(estimator, keys.items[i]), earlier = 1;
        for (size_t j = 0; column && j < i; j++) {
            const ColumnEstimate *other = bare_column(estimator, keys.items[j]);
            if (other && other->origin == column->origin)
                earlier = MIN(earlier * other->distinct, column->origin_rows);
        }
        groups *= column ? MIN(values, column->origin_rows / earlier) : values;
    }
    return MAX(1, MIN(groups, rows));
}
