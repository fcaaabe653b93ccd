/* Queries other than one SELECT: set operations, and the ORDER BY and LIMIT that see only a result. */
#include "plan/bind/binding.h"
#include "shared/type_table.h"
#include "sql/parser.h"

const Expr *with_form_of(Context *cx, const Expr *expr, Type type)
{
    bool is_same_kind = expr->type.id == type.id || (type_is_integer(expr->type) && type_is_integer(type)) ||
                        (type_is_text(expr->type) && type_is_text(type));
    if (is_same_kind && physical_of(expr->type) == physical_of(type) && expr->type.scale == type.scale)
        return expr;
    return expr_cast(cx, expr, type);
}

bool widen_type(Context *cx, Span span, const char *operation, Type *type, Type other)
{
    bool nullable = type->nullable || other.nullable;
    Type common = *type;
    if (!type_equal(*type, other) && !type_common(*type, other, &common))
        return reject_at(cx, span, SQLSTATE_SYNTAX, "%s cannot mix %s and %s in one column", operation,
                         TYPE_TEXT(*type), TYPE_TEXT(other));
    *type = type_with_nullable(common, nullable);
    return true;
}

bool widen_columns(Context *cx, Span span, const char *operation, ColumnList columns, const Rel *input)
{
    if (input->columns.count != columns.count)
        return reject_at(cx, span, SQLSTATE_SYNTAX, "the queries of %s have %zu and %zu columns", operation,
                         columns.count, input->columns.count);
    for (size_t i = 0; i < columns.count; i++)
        if (!widen_type(cx, span, operation, &columns.items[i].type, input->columns.items[i].type))
            return false;
    return true;
}

const Rel *conform(Context *cx, const Rel *input, ColumnList columns)
{
    if (!input)
        return NULL;
    ExprList exprs = column_exprs(cx, input->columns);
    ColumnList converted = {0};
    bool has_changed = false;
    for (size_t i = 0; i < exprs.count && !failed(cx); i++) {
        const Expr *expr = with_form_of(cx, exprs.items[i], columns.items[i].type);
        Column column = input->columns.items[i];
        if (expr && expr != exprs.items[i]) {
            column = column_new(cx, expr->type, column.name);
            exprs.items[i] = expr;
            has_changed = true;
        }
        list_push(cx, &converted, column);
    }
    return has_changed || failed(cx) ? rel_project(cx, input, converted, exprs.items) : input;
}

const Rel *build_set(Context *cx, Span span, SetKind kind, bool all, RelList inputs)
{
    if (inputs.count == 1)
        return inputs.items[0];
    ColumnList columns = columns_like(cx, inputs.items[0]->columns);
    for (size_t i = 1; i < inputs.count; i++)
        if (failed(cx) || !widen_columns(cx, span, set_kind_name(kind), columns, inputs.items[i]))
            return NULL;
    for (size_t i = 0; i < inputs.count; i++)
        inputs.items[i] = conform(cx, inputs.items[i], columns);
    return rel_set(cx, kind, all, inputs, columns);
}

static const Rel *bind_set_operation(Scope *scope, const AstQuery *query)
{
    Context *cx = scope->binder->cx;
    RelList inputs = {0};
    for (size_t i = 0; i < query->operands.count; i++) {
        const Rel *input = bind_nested_query(scope, query->operands.items[i]);
        if (!input || !list_push(cx, &inputs, input))
            return NULL;
    }
    SetKind kind = query->kind == AST_QUERY_INTERSECT ? SET_INTERSECT
                   : query->kind == AST_QUERY_EXCEPT  ? SET_EXCEPT
                                                      : SET_UNION;
    return build_set(cx, query->span, kind, query->all, inputs);
}

static String text_of(const AstQuery *query, const AstExpr *ast)
{
    return (String){query->source + ast->span.offset, ast->span.length};
}

/* The place of the item of the first SELECT that is written like the key, or -1. */
static ptrdiff_t find_written_item(Context *cx, const AstQuery *query, const AstExpr *key)
{
    while (query->kind != AST_QUERY_SELECT && query->kind != AST_QUERY_VALUES)
        query = query->operands.items[0];
    AstItemList items = query->kind == AST_QUERY_SELECT ? query->select->items : (AstItemList){0};
    for (size_t i = 0; i < items.count && items.items[i].expr->kind != AST_STAR; i++)
        if (items.items[i].expr->kind == key->kind &&
            sql_same_tokens(cx, text_of(query, items.items[i].expr), text_of(query, key)))
            return (ptrdiff_t)i;
    return -1;
}

/* People order a UNION by t.a, although its column is just a, and by what its first SELECT computes. */
static const Expr *bind_result_key(Scope *scope, const Rel *input, const AstQuery *query, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ptrdiff_t index;
    ColumnMatch match = {0};
    if (!find_ordinal(cx, ast, input->columns.count, "ORDER BY", &index))
        return NULL;
    if (ast->kind == AST_COLUMN && ast->path.count > 1)
        index = find_written_item(cx, query, ast);
    if (index < 0 && ast->kind == AST_COLUMN &&
        !ranges_find_column(scope->binder, scope->ranges, (AstPath){ast->path.items + ast->path.count - 1, 1}, &match))
        return NULL;
    if (index < 0 && !match.range && (index = find_written_item(cx, query, ast)) < 0)
        return bind_expression(scope, ast);
    return column_expr(cx, input->columns.items[index >= 0 ? (size_t)index : match.index]);
}

bool expand_order(Context *cx, AstOrderList *order, size_t column_count)
{
    if (order->count == 0 || order->items[0].expr->kind != AST_STAR)
        return check_list_size(cx, order->count, "sort keys");
    AstOrder key = order->items[0];
    Span span = key.expr->span;
    *order = (AstOrderList){0};
    for (size_t i = 0; i < column_count; i++) {
        const char *position = arena_printf(cx, "%zu", i + 1);
        if (!position)
            return false;
        key.expr = arena_copy(cx, &(AstExpr){.kind = AST_NUMBER, .span = span, .text = string_of(position)}, 1,
                              sizeof(AstExpr));
        list_push(cx, order, key);
    }
    return !failed(cx);
}

static const Rel *bind_result_order(Scope *parent, const Rel *input, const AstQuery *query)
{
    AstOrderList order = query->order;
    Context *cx = parent->binder->cx;
    Range range;
    SortKeyList keys = {0};
    if (!input || order.count == 0)
        return input;
    if (!expand_order(cx, &order, input->columns.count) || !range_of_columns(cx, NULL, input->columns, &range))
        return NULL;
    Scope scope = scope_within(parent, "this ORDER BY");
    scope.ranges = (RangeList){.items = &range, .count = 1};
    for (size_t i = 0; i < order.count; i++) {
        const Expr *key = bind_result_key(&scope, input, query, order.items[i].expr);
        if (!key || !list_push(cx, &keys, sort_key(parent->binder, key, &order.items[i])))
            return NULL;
    }
    return rel_sort(cx, input, keys);
}

const Rel *bind_order_and_limit(Scope *scope, const Rel *input, const AstQuery *query)
{
    return bind_limit(scope, bind_result_order(scope, input, query), query->limit, query->offset);
}

static const Rel *bind_body(Scope *scope, const AstQuery *query)
{
    if (query->kind == AST_QUERY_SELECT)
        return bind_select(scope, query);
    bool is_values = query->kind == AST_QUERY_VALUES;
    const Rel *rel = is_values ? bind_values(scope, query->rows, NULL, 0) : bind_set_operation(scope, query);
    return bind_order_and_limit(scope, rel, query);
}

const Rel *bind_nested_query(Scope *parent, const AstQuery *query)
{
    Binder *binder = parent->binder;
    if (!binder_descend(binder, query->span, SQL_QUERY_LEVELS))
        return NULL;
    binder->marks_rows |= query->may_count_table_rows;
    Scope *scope = bind_with(parent, query);
    const Rel *rel = scope ? close_with(parent, scope, bind_body(scope, query)) : NULL;
    binder_ascend(binder, SQL_QUERY_LEVELS);
    place_error(binder->cx, query->span);
    return failed(binder->cx) ? NULL : rel;
}
