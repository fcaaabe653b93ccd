/* PIVOT is an aggregate whose calls each have a filter. UNPIVOT joins each row to a list of labels. */
#include "expr/expr_text.h"
#include "plan/bind/binding.h"

static bool bind_columns(Scope *scope, AstNameList names, ExprList *exprs)
{
    Context *cx = scope->binder->cx;
    for (size_t i = 0; i < names.count; i++) {
        ColumnMatch match;
        if (!ranges_require_column(scope->binder, scope->ranges, names.items[i], &match) ||
            !list_push(cx, exprs, column_expr(cx, range_use_column(scope->binder, match.range, match.index))))
            return false;
    }
    return !failed(cx);
}

/* The columns that none of `used` reads. */
static bool other_columns(const Scope *scope, ExprList used, ColumnList *others)
{
    Context *cx = scope->binder->cx;
    ColumnIdList ids = {0};
    ColumnList all = {0};
    for (size_t i = 0; i < used.count; i++)
        if (!expr_collect_columns(cx, used.items[i], &ids))
            return false;
    if (!visible_columns(scope->binder, scope->ranges, &all))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        size_t use = 0;
        while (use < ids.count && ids.items[use] != all.items[i].id)
            use++;
        if (use == ids.count && !list_push(cx, others, all.items[i]))
            return false;
    }
    return true;
}

static const char *join_names(Context *cx, const char *first, const char *second)
{
    return first && second ? arena_printf(cx, "%s_%s", first, second) : first ? first : second;
}

static const char *constant_text(Context *cx, const Expr *constant)
{
    Buffer text = buffer_for(cx);
    expr_write(&(ExprWriter){.cx = cx, .out = &text, .brief = true}, constant);
    return buffer_finish_text(cx, &text);
}

typedef struct Pivot {
    Scope scope;
    QueryBlock block;
    ExprList axes;
    ExprList cells;
    ColumnList cell_columns;
} Pivot;

static bool bind_pivot_value(Pivot *pivot, AstItem value, AstItemList measures)
{
    Context *cx = pivot->scope.binder->cx;
    Scope constants = {.binder = pivot->scope.binder, .clause.name = "the values of PIVOT"};
    ExprList fields = {0};
    if (!bind_row(&constants, value.expr, &fields))
        return false;
    bool has_null = false;
    for (size_t i = 0; i < fields.count; i++)
        has_null |= fields.items[i]->type.nullable;
    const Expr *filter = compare_rows_of(cx, has_null ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL, pivot->axes, fields);
    if (!(pivot->block.pivot_filter = finish_expression(constants.binder, value.expr->span, filter)))
        return false;
    if (expr_contains(filter, EXPR_SUBQUERY))
        return reject_at(cx, value.expr->span, SQLSTATE_SYNTAX, "the values of PIVOT must be constants");
    const char *name = value.alias.text;
    for (size_t i = 0; !value.alias.text && i < fields.count; i++)
        name = join_names(cx, name, constant_text(cx, fields.items[i]));
    for (size_t i = 0; i < measures.count; i++) {
        const Expr *cell = bind_expression(&pivot->scope, measures.items[i].expr);
        if (!cell || !list_push(cx, &pivot->cells, cell))
            return false;
        list_push(cx, &pivot->cell_columns,
                  column_new(cx, cell->type, join_names(cx, name, measures.items[i].alias.text)));
    }
    return !failed(cx);
}

static ExprList used_by_calls(Context *cx, const Pivot *pivot)
{
    ExprList used = {.items = pivot->axes.items, .count = pivot->axes.count};
    for (size_t i = 0; i < pivot->block.calls.count; i++) {
        const AggregateCall *call = &pivot->block.calls.items[i];
        list_push(cx, &used, call->filter);
        for (size_t j = 0; j < call->aggregate->argument_count; j++)
            list_push(cx, &used, call->arguments[j]);
    }
    return used;
}

const Rel *bind_pivot(Scope *parent, const AstPivot *ast)
{
    Context *cx = parent->binder->cx;
    Pivot pivot = {.scope = scope_within(parent, "PIVOT")};
    if (ast->values.count * ast->measures.count > BIND_MAX_COLUMNS)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "PIVOT may make at most %d columns", BIND_MAX_COLUMNS);
    const Rel *input = bind_table_reference(parent, ast->input, &pivot.scope.ranges);
    if (!input || !bind_columns(&pivot.scope, ast->axes, &pivot.axes))
        return NULL;
    pivot.scope.block = &pivot.block;
    pivot.scope.clause.aggregates = true;
    for (size_t i = 0; i < ast->values.count; i++)
        if (!bind_pivot_value(&pivot, ast->values.items[i], ast->measures))
            return NULL;
    /* With no values, the measures still use up their columns. */
    for (size_t i = 0; ast->values.count == 0 && i < ast->measures.count; i++) {
        pivot.block.pivot_filter = expr_boolean(cx, false);
        if (!bind_expression(&pivot.scope, ast->measures.items[i].expr))
            return NULL;
    }
    ColumnList columns = {0};
    if (!other_columns(&pivot.scope, used_by_calls(cx, &pivot), &columns))
        return NULL;
    ExprList exprs = column_exprs(cx, columns);
    pivot.block.keys = (ExprList){.items = exprs.items, .count = exprs.count};
    const Rel *grouped = build_aggregate_node(cx, &pivot.block, input);
    Lift lift = {.below = input->columns, .problem = "must be in an aggregate to be a measure of PIVOT"};
    for (size_t i = 0; i < pivot.cells.count; i++) {
        list_push(cx, &columns, pivot.cell_columns.items[i]);
        list_push(cx, &exprs, lift_expression(cx, pivot.cells.items[i], &lift));
    }
    return rel_project(cx, grouped, columns, exprs.items);
}

/* Adds the entry's number and its labels. Without AS, the label is the names of its columns. */
static bool bind_labels(Scope *scope, const AstUnpivot *ast, size_t index, ExprList *cells)
{
    Context *cx = scope->binder->cx;
    const AstUnpivotEntry *entry = &ast->entries.items[index];
    Span span = entry->columns.items[0].span;
    list_push(cx, cells, expr_bigint(cx, (int64_t)index));
    size_t start = cells->count;
    if (entry->label) {
        if (!bind_row(&(Scope){.binder = scope->binder, .clause.name = "the labels of UNPIVOT"}, entry->label, cells))
            return false;
        for (size_t i = start; i < cells->count; i++)
            cells->items[i] = finish_expression(scope->binder, span, cells->items[i]);
    } else {
        const char *label = NULL;
        for (size_t i = 0; i < entry->columns.count; i++)
            label = join_names(cx, label, entry->columns.items[i].text);
        for (size_t i = 0; label && i < ast->axes.count; i++)
            list_push(cx, cells, expr_text(cx, string_of(label)));
    }
    if (cells->count - start != ast->axes.count || entry->columns.count != ast->measures.count)
        return reject_at(cx, span, SQLSTATE_SYNTAX, "each entry of this UNPIVOT needs %zu columns and %zu labels",
                         ast->measures.count, ast->axes.count);
    return !failed(cx);
}

/* `sources` holds the columns of each entry in turn. */
static const Expr *choose_source(Context *cx, const Expr *entry_number, ExprList sources, size_t measure, size_t width)
{
    ExprList operands = {0};
    size_t entries = sources.count / width;
    for (size_t i = 0; i < entries; i++) {
        if (i + 1 < entries)
            list_push(cx, &operands, expr_compare(cx, COMPARE_EQUAL, entry_number, expr_bigint(cx, (int64_t)i)));
        list_push(cx, &operands, sources.items[i * width + measure]);
    }
    return failed(cx) ? NULL : operands.count == 1 ? operands.items[0] : expr_case(cx, operands.items, operands.count);
}

const Rel *bind_unpivot(Scope *parent, const AstUnpivot *ast)
{
    Context *cx = parent->binder->cx;
    Scope scope = scope_within(parent, "UNPIVOT");
    ExprList sources = {0}, cells = {0}, present = {0};
    ColumnList columns = {0};
    const Rel *input = bind_table_reference(parent, ast->input, &scope.ranges);
    for (size_t i = 0; i < ast->entries.count; i++)
        if (!input || !bind_columns(&scope, ast->entries.items[i].columns, &sources) ||
            !bind_labels(&scope, ast, i, &cells))
            return NULL;
    const Rel *labels = build_values(cx, ast->axes.items[0].span, cells.items, ast->axes.count + 1, ast->entries.count);
    if (!labels || !other_columns(&scope, sources, &columns))
        return NULL;
    for (size_t i = 0; i < ast->axes.count; i++) {
        Column axis = labels->columns.items[i + 1];
        axis.name = ast->axes.items[i].text;
        list_push(cx, &columns, axis);
    }
    ExprList exprs = column_exprs(cx, columns);
    for (size_t i = 0; i < ast->measures.count; i++) {
        const Expr *value =
            choose_source(cx, column_expr(cx, labels->columns.items[0]), sources, i, ast->measures.count);
        if (!value)
            return NULL;
        Column column = column_new(cx, value->type, ast->measures.items[i].text);
        list_push(cx, &exprs, value);
        list_push(cx, &columns, column);
        list_push(cx, &present, expr_not(cx, expr_is_null(cx, column_expr(cx, column))));
    }
    const Rel *rel =
        rel_project(cx, rel_join(cx, JOIN_INNER, input, labels, expr_boolean(cx, true)), columns, exprs.items);
    return ast->include_nulls ? rel : rel_filter(cx, rel, expr_or(cx, present.items, present.count));
}
