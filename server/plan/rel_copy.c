#include "plan/rel.h"

typedef struct Renaming {
    uint32_t *new_ids; /* by old id; 0 for what is defined outside the tree */
} Renaming;

static const Rel *copy_tree(Context *cx, const Rel *rel, Renaming *renaming);

static uint32_t renamed(const Renaming *renaming, uint32_t id)
{
    return renaming->new_ids[id] ? renaming->new_ids[id] : id;
}

static uint32_t define(Context *cx, Renaming *renaming, uint32_t id)
{
    return renaming->new_ids[id] = context_new_id(cx);
}

static const Expr *copy_expr(Context *cx, const Expr *expr, void *renaming);

static const Expr *rename_node(Context *cx, const Expr *expr, void *renaming)
{
    if (expr->kind == EXPR_COLUMN)
        return expr_column(cx, renamed(renaming, expr->column), expr->type);
    if (expr->kind != EXPR_SUBQUERY)
        return expr;
    const Rel *query = copy_tree(cx, expr->subquery.query, renaming);
    const Expr *test = expr->operand_count ? copy_expr(cx, expr->operands[0], renaming) : NULL;
    return failed(cx) ? NULL : expr_subquery(cx, expr->subquery.kind, query, test, expr->type);
}

static const Expr *copy_expr(Context *cx, const Expr *expr, void *renaming)
{
    return expr_rewrite(cx, expr, rename_node, renaming);
}

static bool defines_column(const Rel *rel, size_t index)
{
    ColumnId id = rel->columns.items[index].id;
    switch (rel->kind) {
    case REL_VALUES:
    case REL_SET:
    case REL_RECURSIVE:
    case REL_BUFFER_SCAN:
        return true;
    case REL_PROJECT:
        return !expr_is_column(rel->exprs[index], id);
    case REL_AGGREGATE:
        return index >= rel->aggregate.keys.count || !expr_is_column(rel->aggregate.keys.items[index], id);
    case REL_WINDOW:
        return index + rel->window.call_count >= rel->columns.count;
    case REL_JOIN:
        return rel->join.kind == JOIN_MARK && index + 1 == rel->columns.count;
    default:
        return false;
    }
}

static bool rename_scan_columns(Context *cx, ScanSpec *spec, Renaming *renaming)
{
    ScanColumn *columns = scratch_array(cx, &cx->arena, ScanColumn, spec->column_count);
    if (!columns)
        return false;
    for (size_t i = 0; i < spec->column_count; i++) {
        columns[i] = spec->columns[i];
        columns[i].id = define(cx, renaming, columns[i].id);
    }
    spec->columns = columns;
    return true;
}

/* Inputs are copied in order, so whatever an expression reads has its new id by then. */
static const Rel *copy_tree(Context *cx, const Rel *rel, Renaming *renaming)
{
    Rel node = *rel;
    const Rel **inputs = scratch_array(cx, &cx->arena, const Rel *, rel->input_count);
    Column *columns = scratch_array(cx, &cx->arena, Column, rel->columns.count);
    if (!inputs || !columns || (rel->kind == REL_SCAN && !rename_scan_columns(cx, &node.scan.spec, renaming)))
        return NULL;
    if (rel->kind == REL_WITH || rel->kind == REL_RECURSIVE)
        node.buffer.id = define(cx, renaming, rel->buffer.id);
    else if (rel->kind == REL_BUFFER_SCAN)
        node.buffer.id = renamed(renaming, rel->buffer.id);
    for (size_t i = 0; i < rel->input_count; i++)
        if (!(inputs[i] = copy_tree(cx, rel->inputs[i], renaming)))
            return NULL;
    const Rel *mapped = rel_map_exprs(cx, &node, copy_expr, renaming);
    if (!mapped)
        return NULL;
    node = *mapped;
    for (size_t i = 0; i < rel->columns.count; i++) {
        columns[i] = rel->columns.items[i];
        columns[i].id = defines_column(rel, i) ? define(cx, renaming, columns[i].id) : renamed(renaming, columns[i].id);
    }
    node.columns = (ColumnList){.items = columns, .count = rel->columns.count};
    node.inputs = inputs;
    return failed(cx) ? NULL : arena_copy(cx, &node, 1, sizeof node);
}

static Renaming renaming_in(Context *cx, Arena *scratch)
{
    return (Renaming){allocate_zeroed_in(cx, scratch, (size_t)cx->last_id + 1, sizeof(uint32_t))};
}

const Rel *rel_copy_renamed(Context *cx, const Rel *rel)
{
    Arena scratch = {.budget = cx->arena.budget};
    Renaming renaming = renaming_in(cx, &scratch);
    const Rel *copy = rel && renaming.new_ids ? copy_tree(cx, rel, &renaming) : NULL;
    arena_free(&scratch);
    return copy;
}

const Expr *expr_copy_renamed(Context *cx, const Expr *expr)
{
    Arena scratch = {.budget = cx->arena.budget};
    Renaming renaming = renaming_in(cx, &scratch);
    const Expr *copy = expr && renaming.new_ids ? copy_expr(cx, expr, &renaming) : NULL;
    arena_free(&scratch);
    return copy;
}
