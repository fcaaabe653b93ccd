#include "plan/bind/binding.h"

const char *unnamed_column(Context *cx, size_t position)
{
    static const char *const common[] = {"EXPR$0", "EXPR$1", "EXPR$2", "EXPR$3", "EXPR$4", "EXPR$5"};
    return position < COUNT_OF(common) ? common[position] : arena_printf(cx, "EXPR$%zu", position);
}

bool push_output(Context *cx, ColumnList *columns, const Rel *input, const Expr *expr, const char *name)
{
    ptrdiff_t passed = expr->kind == EXPR_COLUMN ? column_find(input->columns, expr->column) : -1;
    if (passed < 0 || column_find(*columns, expr->column) >= 0)
        return list_push(cx, columns, column_new(cx, expr->type, name));
    Column column = input->columns.items[passed];
    column.name = name ? name : column.name;
    return list_push(cx, columns, column);
}

const Rel *build_single_row(Context *cx)
{
    return rel_values(cx, (ColumnList){0}, NULL, 1);
}

/* A row that reads a column or holds a sub-query cannot be part of a REL_VALUES. */
static const Rel *build_union_of_rows(Context *cx, ColumnList columns, const Expr **cells, size_t row_count)
{
    RelList rows = {0};
    for (size_t row = 0; row < row_count; row++) {
        const Rel *rel = rel_project(cx, build_single_row(cx), columns_like(cx, columns), cells + row * columns.count);
        if (!rel || !list_push(cx, &rows, rel))
            return NULL;
    }
    return row_count == 1 ? rows.items[0] : rel_set(cx, SET_UNION, true, rows, columns);
}

const Rel *build_values(Context *cx, Span span, const Expr **cells, size_t width, size_t row_count)
{
    ColumnList columns = {0};
    bool is_constant = true;
    for (size_t i = 0; i < width && !failed(cx); i++) {
        Type type = cells[i]->type;
        for (size_t row = 1; row < row_count; row++)
            if (!widen_type(cx, span, "VALUES", &type, cells[row * width + i]->type))
                return NULL;
        for (size_t row = 0; row < row_count; row++) {
            const Expr **cell = &cells[row * width + i];
            if (!(*cell = with_form_of(cx, *cell, type)))
                return NULL;
            is_constant &= !expr_contains(*cell, EXPR_COLUMN) && !expr_contains(*cell, EXPR_SUBQUERY);
        }
        list_push(cx, &columns, column_new(cx, type, unnamed_column(cx, i)));
    }
    return is_constant ? rel_values(cx, columns, cells, row_count) : build_union_of_rows(cx, columns, cells, row_count);
}

const Expr *bind_assigned(Scope *scope, const AstExpr *ast, const BindTarget *target)
{
    Context *cx = scope->binder->cx;
    const Expr *value = target->default_value;
    if (ast->kind != AST_DEFAULT)
        value = bind_operand(scope, ast);
    else if (!value)
        value = expr_null(cx, target->type);
    value = finish_expression(scope->binder, ast->span, expr_assign(cx, value, target->type));
    place_error(cx, ast->span);
    return value;
}

const Rel *bind_values(Scope *parent, AstExprList rows, const BindTarget *targets, size_t target_count)
{
    Context *cx = parent->binder->cx;
    Scope scope = scope_within(parent, "VALUES");
    size_t width = targets ? target_count : ast_row_fields(rows.items).count;
    for (size_t row = 0; row < rows.count; row++)
        if (ast_row_fields(&rows.items[row]).count != width)
            return fail_at(cx, rows.items[row]->span, targets ? SQLSTATE_VALUE_COUNT_MISMATCH : SQLSTATE_SYNTAX,
                           "row %zu has %zu values for %zu columns", row + 1, ast_row_fields(&rows.items[row]).count,
                           width);
    const Expr **cells = scratch_array(cx, &cx->arena, const Expr *, rows.count *width), **cell = cells;
    for (size_t row = 0; row < rows.count && !failed(cx); row++) {
        AstExprList fields = ast_row_fields(&rows.items[row]);
        for (size_t i = 0; i < width && !failed(cx); i++)
            *cell++ = targets ? bind_assigned(&scope, fields.items[i], &targets[i])
                              : bind_expression(&scope, fields.items[i]);
    }
    return failed(cx) ? NULL : build_values(cx, rows.items[0]->span, cells, width, rows.count);
}
