#include "exec/compile.h"

static Operator *(*const compilers[])(Runtime *, const Rel *, ColumnIdList) = {
    [REL_SCAN] = compile_scan,           [REL_REMOTE] = compile_remote_scan,
    [REL_VALUES] = compile_values,       [REL_FILTER] = compile_filter,
    [REL_PROJECT] = compile_project,     [REL_JOIN] = compile_join,
    [REL_AGGREGATE] = compile_aggregate, [REL_WINDOW] = compile_window,
    [REL_SORT] = compile_sort,           [REL_LIMIT] = compile_limit,
    [REL_SET] = compile_union,           [REL_WITH] = compile_with,
    [REL_RECURSIVE] = compile_recursive, [REL_BUFFER_SCAN] = compile_buffer_scan,
};

Operator *compile(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    return failed(&runtime->context) ? NULL : compilers[rel->kind](runtime, rel, needed);
}

Operator *compile_for(Runtime *runtime, const Rel *input, ExprList exprs, ColumnIdList needed)
{
    Context *cx = &runtime->context;
    ColumnIdList all = {needed.items, needed.count};
    for (size_t i = 0; i < exprs.count && !failed(cx); i++)
        expr_collect_columns(cx, exprs.items[i], &all);
    Operator *source = compile(runtime, input, all);
    if (source)
        scan_operator_note_readers(source, exprs, needed);
    return source;
}

static bool yields_exactly(const Operator *input, ExprList exprs)
{
    for (size_t i = 0; i < exprs.count && exprs.count == input->layout.count; i++) {
        if (exprs.items[i]->kind != EXPR_COLUMN || exprs.items[i]->column != input->layout.items[i])
            return false;
    }
    return exprs.count == input->layout.count;
}

Operator *compile_exprs(Runtime *runtime, const Rel *rel, const Rel *input, ExprList exprs)
{
    Context *cx = &runtime->context;
    Operator *source = compile_for(runtime, input, exprs, (ColumnIdList){0});
    if (!source || yields_exactly(source, exprs))
        return source;
    ColumnList columns = {0};
    for (size_t i = 0; i < exprs.count; i++) {
        const Expr *expr = exprs.items[i];
        list_push(cx, &columns, (Column){expr->kind == EXPR_COLUMN ? expr->column : 0, expr->type});
    }
    Operator *project = project_operator_new(rel, source, columns, exprs.items);
    if (project)
        project->is_auxiliary = true;
    return project;
}

Operator *compile_whole(Runtime *runtime, const Rel *rel)
{
    Context *cx = &runtime->context;
    ExprList exprs = {0};
    for (size_t i = 0; i < rel->columns.count; i++)
        list_push(cx, &exprs, column_expr(cx, rel->columns.items[i]));
    return compile_exprs(runtime, rel, rel, exprs);
}

const Expr *filtered_argument(Context *cx, const AggregateCall *call, size_t index)
{
    const Expr *argument = call->arguments[index];
    if (!call->filter || !expr_can_fail(argument))
        return argument;
    return expr_case(cx, (const Expr *[]){call->filter, argument, expr_null(cx, argument->type)}, 3);
}
