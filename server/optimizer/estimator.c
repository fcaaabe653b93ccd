#include "optimizer/estimator.h"

#include <math.h>

#include "catalog/table.h"
#include "optimizer/selectivity.h"
#include "optimizer/tree.h"
#include "storage/part.h"

enum {
    RECURSION_ROUNDS = 10,
    UNCOUNTED_EXTERNAL_ROWS = 1000000
};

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
        estimator_define(estimator, spec->columns[i].id, column);
    }
    double rows = fmax(1, total * apply_conjuncts(estimator, spec->filters));
    for (size_t i = 0; i < spec->output_count && !failed(estimator->cx); i++)
        estimator->columns.items[spec->columns[i].id]->origin_rows = rows;
    return rows;
}

static void define_unknown(Estimator *estimator, const Rel *rel, size_t first, double rows)
{
    for (size_t i = first; i < rel->columns.count; i++)
        estimator_define(estimator, rel->columns.items[i].id,
                         (ColumnEstimate){.distinct = rows, .origin = rel, .origin_rows = rows});
}

static void define_computed(Estimator *estimator, const Rel *rel, ExprList exprs, double rows)
{
    for (size_t i = 0; i < exprs.count; i++) {
        const Expr *expr = exprs.items[i];
        ColumnId id = rel->columns.items[i].id;
        if (expr->kind != EXPR_COLUMN)
            estimator_define(
                estimator, id,
                (ColumnEstimate){.distinct = estimate_distinct(estimator, expr), .origin = rel, .origin_rows = rows});
        else if (expr->column != id)
            estimator_define(estimator, id, *estimator_column(estimator, expr->column));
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
        estimator_define(estimator, set->columns.items[c].id, merged);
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
        estimator_define(estimator, scan->columns.items[i].id, column);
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
