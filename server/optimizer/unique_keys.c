#include "optimizer/unique_keys.h"

#include "catalog/table.h"
#include "optimizer/tree.h"

/* A join can be proved unique in several ways, so the search is bounded. */
enum {
    MAX_VISITS = 256
};

typedef struct Proof {
    Context *cx;
    size_t visits;
} Proof;

static bool is_unique(Proof *proof, const Rel *rel, ColumnSet columns);

/* Adds each column of `own` that a conjunct equates with something that reads none of them. */
static ColumnSet with_fixed_columns(Context *cx, ColumnSet columns, ExprList conjuncts, ColumnSet own)
{
    columns = column_set_copy(cx, columns);
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *term = conjuncts.items[i];
        if (!expr_is_comparison(term, COMPARE_EQUAL) && !expr_is_comparison(term, COMPARE_NOT_DISTINCT))
            continue;
        for (size_t side = 0; side < 2; side++) {
            const Expr *column = term->operands[side], *other = term->operands[1 - side];
            if (column->kind == EXPR_COLUMN && !expr_reads_any(other, own) && !expr_is_volatile(other))
                column_set_add(cx, &columns, column->column);
        }
    }
    return columns;
}

static bool scan_is_unique(Context *cx, const RelScan *scan, ColumnSet columns)
{
    if (!scan->table || scan->table->key.count == 0)
        return false;
    ColumnSet own = {0};
    for (size_t i = 0; i < scan->spec.column_count; i++)
        column_set_add(cx, &own, scan->spec.columns[i].id);
    columns = with_fixed_columns(cx, columns, scan->spec.filters, own);
    for (size_t k = 0; k < scan->table->key.count; k++) {
        StoredColumnId stored = scan->table->columns.items[scan->table->key.items[k]].id;
        bool covered = false;
        for (size_t i = 0; i < scan->spec.column_count && !covered; i++)
            covered = scan->spec.columns[i].stored == stored && column_set_has(columns, scan->spec.columns[i].id);
        if (!covered)
            return false;
    }
    return true;
}

/* The input columns that the first `count` outputs copy, for those outputs that are in the set. */
static ColumnSet copied_columns(Context *cx, const Rel *rel, const Expr *const *exprs, size_t count, ColumnSet columns)
{
    ColumnSet sources = {0};
    for (size_t i = 0; i < count; i++)
        if (exprs[i]->kind == EXPR_COLUMN && column_set_has(columns, rel->columns.items[i].id))
            column_set_add(cx, &sources, exprs[i]->column);
    return sources;
}

static bool aggregate_is_unique(Proof *proof, const Rel *rel, ColumnSet columns)
{
    ExprList keys = rel->aggregate.keys;
    if (rel->aggregate.sets)
        return false;
    for (size_t i = 0; i < keys.count; i++)
        if (!column_set_has(columns, rel->columns.items[i].id))
            return is_unique(proof, rel->inputs[0], copied_columns(proof->cx, rel, keys.items, keys.count, columns));
    return true;
}

static bool matches_at_most_one(Proof *proof, const Rel *join, size_t side)
{
    const Rel *input = join->inputs[side];
    ColumnSet own = column_set_of(proof->cx, input->columns);
    return is_unique(proof, input,
                     with_fixed_columns(proof->cx, (ColumnSet){0}, conjuncts_of(&join->join.condition), own));
}

static bool join_is_unique(Proof *proof, const Rel *join, ColumnSet columns)
{
    switch (join->join.kind) {
    case JOIN_SINGLE:
    case JOIN_SEMI:
    case JOIN_ANTI:
    case JOIN_MARK:
        return is_unique(proof, join->inputs[0], columns);
    case JOIN_RIGHT_SEMI:
    case JOIN_RIGHT_ANTI:
        return is_unique(proof, join->inputs[1], columns);
    case JOIN_INNER:
    case JOIN_LEFT: {
        bool right_is_unique = is_unique(proof, join->inputs[1], columns);
        if ((right_is_unique || matches_at_most_one(proof, join, 1)) && is_unique(proof, join->inputs[0], columns))
            return true;
        return join->join.kind == JOIN_INNER && right_is_unique && matches_at_most_one(proof, join, 0);
    }
    default:
        return false;
    }
}

static bool is_unique(Proof *proof, const Rel *rel, ColumnSet columns)
{
    Context *cx = proof->cx;
    if (++proof->visits > MAX_VISITS)
        return false;
    switch (rel->kind) {
    case REL_SCAN:
        return scan_is_unique(cx, &rel->scan, columns);
    case REL_VALUES:
        return rel->values.row_count <= 1;
    case REL_FILTER:
        columns = with_fixed_columns(cx, columns, conjuncts_of(&rel->condition), column_set_of(cx, rel->columns));
        return is_unique(proof, rel->inputs[0], columns);
    case REL_PROJECT:
        return is_unique(proof, rel->inputs[0], copied_columns(cx, rel, rel->exprs, rel->columns.count, columns));
    case REL_JOIN:
        return !rel->join.is_lateral && join_is_unique(proof, rel, columns);
    case REL_AGGREGATE:
        return aggregate_is_unique(proof, rel, columns);
    case REL_LIMIT:
        return rel->limit.count <= 1 || is_unique(proof, rel->inputs[0], columns);
    case REL_WINDOW:
    case REL_SORT:
        return is_unique(proof, rel->inputs[0], columns);
    case REL_WITH:
        return is_unique(proof, rel->inputs[1], columns);
    default:
        return false;
    }
}

bool rel_is_unique_on(Context *cx, const Rel *rel, ColumnSet columns)
{
    return is_unique(&(Proof){cx, 0}, rel, columns);
}

bool join_matches_at_most_one(Context *cx, const Rel *join, size_t side)
{
    return matches_at_most_one(&(Proof){cx, 0}, join, side);
}

bool rel_has_exactly_one_row(const Rel *rel)
{
    while (rel->kind == REL_PROJECT || rel->kind == REL_SORT || rel->kind == REL_WINDOW)
        rel = rel->inputs[0];
    return rel_is_total(rel) || (rel->kind == REL_VALUES && rel->values.row_count == 1);
}
