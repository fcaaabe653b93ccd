#include "optimizer/estimator.h"

#include <math.h>

#include "catalog/table.h"
#include "function/time/time_unit.h"
#include "optimizer/selectivity.h"
#include "optimizer/tree.h"
#include "shared/calendar.h"
#include "storage/part.h"

enum {
    RECURSION_ROUNDS = 10,
    UNCOUNTED_EXTERNAL_ROWS = 1000000
};

static ColumnEstimate *define(Estimator *estimator, ColumnId id, ColumnEstimate estimate)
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
        return define(estimator, id, (ColumnEstimate){.distinct = 2, .origin_rows = MAX_ESTIMATED_ROWS});
    if (column->unread)
        read_statistics(estimator->cx, column);
    return column;
}

double scan_row_count(const Rel *scan)
{
    const Table *table = scan->scan.table;
    if (table && table_is_external(table))
        return table->external.estimated_rows ? (double)table->external.estimated_rows : UNCOUNTED_EXTERNAL_ROWS;
    size_t rows = 0;
    PartList parts = scan->scan.spec.parts;
    for (size_t i = 0; i < parts.count; i++)
        rows += part_row_count(parts.items[i].part) - parts.items[i].deleted_count;
    return (double)MAX(rows, 1);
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

static double estimate_scan(Estimator *estimator, const Rel *scan)
{
    const ScanSpec *spec = &scan->scan.spec;
    double total = scan_row_count(scan);
    for (size_t i = 0; i < spec->column_count; i++) {
        /* An index has no statistics. Its rows are combinations of its dimensions, each of far fewer values. */
        ColumnEstimate column = {.distinct = scan->scan.is_index ? sqrt(total) : total,
                                 .is_scanned = true,
                                 .origin = scan,
                                 .origin_rows = total,
                                 .unread = &spec->columns[i]};
        define(estimator, spec->columns[i].id, column);
    }
    double rows = fmax(1, total * apply_conjuncts(estimator, spec->filters));
    for (size_t i = 0; i < spec->output_count && !failed(estimator->cx); i++)
        estimator->columns.items[spec->columns[i].id]->origin_rows = rows;
    return rows;
}

static void define_unknown(Estimator *estimator, const Rel *rel, size_t first, double rows)
{
    for (size_t i = first; i < rel->columns.count; i++)
        define(estimator, rel->columns.items[i].id,
               (ColumnEstimate){.distinct = rows, .origin = rel, .origin_rows = rows});
}

static void define_computed(Estimator *estimator, const Rel *rel, ExprList exprs, double rows)
{
    for (size_t i = 0; i < exprs.count; i++) {
        const Expr *expr = exprs.items[i];
        ColumnId id = rel->columns.items[i].id;
        if (expr->kind != EXPR_COLUMN)
            define(
                estimator, id,
                (ColumnEstimate){.distinct = estimate_distinct(estimator, expr), .origin = rel, .origin_rows = rows});
        else if (expr->column != id)
            define(estimator, id, *estimator_column(estimator, expr->column));
    }
}

static double estimate_aggregate(Estimator *estimator, const Rel *rel)
{
    const RelAggregate *aggregate = &rel->aggregate;
    double input_rows = rel->inputs[0]->estimated_rows;
    double rows = aggregate->sets ? 0 : estimate_groups(estimator, aggregate->keys, input_rows);
    for (size_t s = 0; aggregate->sets && s < aggregate->set_count; s++) {
        const Expr *members[64];
        ExprList keys = {members, 0};
        for (uint64_t bits = aggregate->sets[s]; bits; bits &= bits - 1)
            members[keys.count++] = aggregate->keys.items[__builtin_ctzll(bits)];
        rows += estimate_groups(estimator, keys, input_rows);
    }
    define_computed(estimator, rel, aggregate->keys, rows);
    define_unknown(estimator, rel, aggregate->keys.count, rows);
    return rows;
}

static double estimate_union(Estimator *estimator, const Rel *set)
{
    double rows = 0;
    for (size_t i = 0; i < set->input_count; i++)
        rows += set->inputs[i]->estimated_rows;
    for (size_t c = 0; c < set->columns.count; c++) {
        ColumnEstimate merged = {.origin = set, .origin_rows = rows};
        for (size_t i = 0; i < set->input_count; i++) {
            const ColumnEstimate *column = estimator_column(estimator, set->inputs[i]->columns.items[c].id);
            merged.distinct = MAX(merged.distinct, column->distinct) + (i > 0);
            merged.is_scanned |= column->is_scanned;
        }
        define(estimator, set->columns.items[c].id, merged);
    }
    return rows;
}

static double estimate_buffer_scan(Estimator *estimator, const Rel *scan)
{
    const Rel *definition = NULL;
    for (size_t i = 0; i < estimator->buffers.count; i++)
        if (estimator->buffers.items[i].id == scan->buffer.id)
            definition = estimator->buffers.items[i].definition;
    for (size_t i = 0; definition && i < scan->columns.count; i++) {
        ColumnEstimate column = *estimator_column(estimator, definition->columns.items[scan->buffer.positions[i]].id);
        column.is_scanned = false;
        define(estimator, scan->columns.items[i].id, column);
    }
    return definition ? definition->estimated_rows : 1;
}

static void block_run_time_filters(Estimator *estimator, const Rel *rel)
{
    for (size_t i = 0; i < rel->columns.count; i++) {
        ColumnId id = rel->columns.items[i].id;
        if (id < estimator->columns.count && estimator->columns.items[id])
            estimator->columns.items[id]->is_scanned = false;
    }
}

static double estimate_rows(Estimator *estimator, const Rel *rel)
{
    double rows = rel->input_count ? rel->inputs[rel->input_count - 1]->estimated_rows : 0;
    switch (rel->kind) {
    case REL_SCAN:
        return estimate_scan(estimator, rel);
    case REL_REMOTE:
        define_unknown(estimator, rel, 0, rel->estimated_rows);
        return rel->estimated_rows;
    case REL_VALUES:
    case REL_RECURSIVE:
        rows = rel->kind == REL_VALUES ? (double)rel->values.row_count : rows * RECURSION_ROUNDS;
        define_unknown(estimator, rel, 0, MAX(rows, 1));
        return rows;
    case REL_FILTER:
        return rows * apply_conjuncts(estimator, conjuncts_of(&rel->condition));
    case REL_PROJECT:
        define_computed(estimator, rel, (ExprList){(const Expr **)rel->exprs, rel->columns.count}, rows);
        return rows;
    case REL_JOIN:
        return fmax(fmax(rows, rel->inputs[0]->estimated_rows),
                    rows * rel->inputs[0]->estimated_rows * selectivity(estimator, rel->join.condition));
    case REL_AGGREGATE:
        return estimate_aggregate(estimator, rel);
    case REL_WINDOW:
        block_run_time_filters(estimator, rel);
        define_unknown(estimator, rel, rel->inputs[0]->columns.count, rows);
        return rows;
    case REL_LIMIT:
        block_run_time_filters(estimator, rel);
        return MIN(rows - (double)rel->limit.offset, (double)rel->limit.count);
    case REL_SET:
        return estimate_union(estimator, rel);
    case REL_BUFFER_SCAN:
        return estimate_buffer_scan(estimator, rel);
    default:
        return rows;
    }
}

const Rel *estimate_node(Estimator *estimator, const Rel *rel, double rows)
{
    Rel *estimated = rel ? arena_copy(estimator->cx, rel, 1, sizeof *rel) : NULL;
    if (!estimated)
        return NULL;
    estimated->estimated_rows =
        fmin(fmax(rows > 0 ? rows : estimate_rows(estimator, estimated), 1), MAX_ESTIMATED_ROWS);
    return failed(estimator->cx) ? NULL : estimated;
}
