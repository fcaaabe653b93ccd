#include "plan/bind/binding.h"

/* Each partition and order is a level of the plan. */
enum {
    MAX_WINDOWS = 500
};

typedef struct WindowSignature {
    size_t least_arguments, most_arguments;
    TypeId result; /* TYPE_NULL for the type of the first argument */
} WindowSignature;

static const WindowSignature signatures[] = {
    [WINDOW_ROW_NUMBER] = {0, 0, TYPE_BIGINT},
    [WINDOW_RANK] = {0, 0, TYPE_BIGINT},
    [WINDOW_DENSE_RANK] = {0, 0, TYPE_BIGINT},
    [WINDOW_NTILE] = {1, 1, TYPE_BIGINT},
    [WINDOW_PERCENT_RANK] = {0, 0, TYPE_DOUBLE},
    [WINDOW_CUME_DIST] = {0, 0, TYPE_DOUBLE},
    [WINDOW_LAG] = {1, 3, TYPE_NULL},
    [WINDOW_LEAD] = {1, 3, TYPE_NULL},
    [WINDOW_FIRST_VALUE] = {1, 1, TYPE_NULL},
    [WINDOW_LAST_VALUE] = {1, 1, TYPE_NULL},
    [WINDOW_NTH_VALUE] = {2, 2, TYPE_NULL},
};

WindowFunction window_function_find(const char *name)
{
    for (size_t i = WINDOW_ROW_NUMBER; i < COUNT_OF(signatures); i++)
        if (strcmp(window_function_name((WindowFunction)i), name) == 0)
            return (WindowFunction)i;
    return WINDOW_AGGREGATE;
}

/* Fills in what the window takes from the named one that it refines. */
static bool resolve_window(Scope *scope, const AstWindow *written, AstWindow *window)
{
    Context *cx = scope->binder->cx;
    AstWindowList named = scope->block->select->windows;
    *window = *written;
    for (size_t steps = 0; window->base.text; steps++) {
        if (!context_check(cx))
            return false;
        NameSearch search = name_search(scope->binder, window->base.text);
        size_t found = 0;
        for (size_t i = 0; i < named.count; i++)
            if (name_search_offer(&search, named.items[i]->name.text))
                found = i;
        if (search.count != 1)
            return reject_at(cx, window->base.span, SQLSTATE_SYNTAX, "window \"%s\" %s", window->base.text,
                             search.count ? "is declared twice" : "not found");
        if (steps == named.count)
            return reject_at(cx, window->span, SQLSTATE_SYNTAX, "window \"%s\" is defined by itself",
                             window->base.text);
        const AstWindow *base = named.items[found];
        if (window->partition.count || (window->order.count && base->order.count) || (window->frame && base->frame))
            return reject_at(cx, window->span, SQLSTATE_SYNTAX,
                             "a window can add only an order or a frame that \"%s\" lacks", base->name.text);
        window->base = base->base;
        window->partition = base->partition;
        window->order = window->order.count ? window->order : base->order;
        window->frame = window->frame ? window->frame : base->frame;
    }
    return true;
}

static const Expr *as_count(Context *cx, const Expr *expr)
{
    return expr_cast(cx, expr, type_of(TYPE_BIGINT));
}

static bool is_negative_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && value_compare(physical_of(expr->type), expr->constant, (Value){0}) < 0;
}

static bool bind_bound(Scope *scope, AstBound ast, FrameUnit unit, SortKeyList order, FrameBound *bound)
{
    static const FrameBoundKind kinds[] = {BOUND_UNBOUNDED, BOUND_PRECEDING, BOUND_CURRENT_ROW, BOUND_FOLLOWING,
                                           BOUND_UNBOUNDED};
    Context *cx = scope->binder->cx;
    *bound = (FrameBound){.kind = kinds[ast.kind]};
    if (!ast.offset)
        return true;
    const Expr *distance = bind_operand(scope, ast.offset);
    if (!distance)
        return false;
    if (is_negative_constant(distance) || (distance->kind == EXPR_CONSTANT && distance->constant.is_null))
        return reject_at(cx, ast.offset->span, SQLSTATE_BAD_ARGUMENT, "a frame's distance cannot be negative or NULL");
    if (unit != FRAME_RANGE) {
        bound->value = as_count(cx, distance);
    } else if (order.count != 1) {
        return reject_at(cx, ast.offset->span, SQLSTATE_SYNTAX, "RANGE with a distance needs exactly one ORDER BY key");
    } else {
        bound->value = type_is_text(distance->type) ? expr_cast(cx, distance, type_of(TYPE_DOUBLE)) : distance;
    }
    bound->value = finish_expression(scope->binder, ast.offset->span, bound->value);
    return bound->value != NULL;
}

static bool refuse_distance(Context *cx)
{
    return reject(cx, SQLSTATE_SYNTAX, "the distance of RANGE does not suit the ORDER BY key");
}

/* A DATE less some hours is a TIMESTAMP, so the key may need the type of its bounds. */
static bool unify_range_types(Binder *binder, const WindowFrame *frame, SortKey *key)
{
    Context *cx = binder->cx;
    const FrameBound bounds[] = {frame->start, frame->end};
    Type common = key->expr->type;
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        const Expr *moved = bounds[i].value ? range_bound_key(cx, *key, bounds[i]) : key->expr;
        if (!moved)
            return false;
        if (!type_common(common, moved->type, &common))
            return refuse_distance(cx);
        if (binder->parameter_types)
            infer_parameters(binder, moved);
    }
    return type_is_text(common) ? refuse_distance(cx) : (key->expr = with_form_of(cx, key->expr, common)) != NULL;
}

static bool bind_frame(Scope *scope, const AstWindow *window, SortKeyList order, WindowFrame *frame)
{
    Context *cx = scope->binder->cx;
    const AstFrame *ast = window->frame;
    if (!ast) {
        *frame = (WindowFrame){.unit = FRAME_RANGE, .end.kind = order.count ? BOUND_CURRENT_ROW : BOUND_UNBOUNDED};
        return true;
    }
    if (ast->start.kind > ast->end.kind || ast->start.kind == AST_UNBOUNDED_FOLLOWING ||
        ast->end.kind == AST_UNBOUNDED_PRECEDING)
        return reject_at(cx, window->span, SQLSTATE_SYNTAX, "the frame ends before it starts");
    *frame = (WindowFrame){.unit = (FrameUnit)ast->unit, .exclusion = (FrameExclusion)ast->exclusion};
    if (!bind_bound(scope, ast->start, frame->unit, order, &frame->start) ||
        !bind_bound(scope, ast->end, frame->unit, order, &frame->end))
        return false;
    return frame->unit != FRAME_RANGE || !(frame->start.value || frame->end.value) ||
           unify_range_types(scope->binder, frame, order.items);
}

static bool complete_lag_arguments(Context *cx, ExprList *arguments)
{
    if (arguments->count < 2 && !list_push(cx, arguments, expr_bigint(cx, 1)))
        return false;
    if (arguments->count < 3 && !list_push(cx, arguments, expr_null(cx, arguments->items[0]->type)))
        return false;
    const Expr **items = arguments->items;
    if (failed(cx))
        return false;
    Type type;
    if (!type_common(items[0]->type, items[2]->type, &type))
        type = items[0]->type;
    items[0] = expr_cast(cx, items[0], type);
    items[1] = as_count(cx, items[1]);
    items[2] = expr_cast(cx, items[2], type);
    return !failed(cx);
}

static bool bind_ranking_or_value(Scope *scope, const AstExpr *ast, WindowCall *call, Type *type)
{
    Context *cx = scope->binder->cx;
    const WindowSignature *signature = &signatures[call->function];
    const AstCallClauses *clauses = ast->clauses;
    if (ast->arguments.count < signature->least_arguments || ast->arguments.count > signature->most_arguments)
        return reject(cx, SQLSTATE_SYNTAX, "%s cannot take %zu arguments", ast->name, ast->arguments.count);
    if (clauses->distinct || clauses->star || clauses->filter || clauses->order.count || clauses->within_distinct.count)
        return reject(cx, SQLSTATE_SYNTAX, "%s is not an aggregate, so it takes no DISTINCT, FILTER or order",
                      ast->name);
    ExprList *arguments = &call->arguments;
    if (!bind_operands(scope, ast->arguments, arguments))
        return false;
    if ((call->function == WINDOW_LAG || call->function == WINDOW_LEAD) && !complete_lag_arguments(cx, arguments))
        return false;
    if (call->function == WINDOW_NTILE || call->function == WINDOW_NTH_VALUE)
        arguments->items[arguments->count - 1] = as_count(cx, arguments->items[arguments->count - 1]);
    for (size_t i = 0; i < arguments->count; i++)
        if (!(arguments->items[i] = finish_expression(scope->binder, ast->span, arguments->items[i])))
            return false;
    *type = signature->result == TYPE_NULL ? arguments->items[0]->type : type_of(signature->result);
    type->nullable = arguments->count > 0;
    call->ignore_nulls = clauses->ignore_nulls;
    return true;
}

static bool exprs_equal(ExprList a, ExprList b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!expr_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static bool orders_equal(SortKeyList a, SortKeyList b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (a.items[i].descending != b.items[i].descending || a.items[i].nulls_first != b.items[i].nulls_first ||
            !expr_equal(a.items[i].expr, b.items[i].expr))
            return false;
    return a.count == b.count;
}

static bool bounds_equal(FrameBound a, FrameBound b)
{
    return a.kind == b.kind && (!a.value || expr_equal(a.value, b.value));
}

static bool calls_equal(const WindowCall *a, const WindowCall *b)
{
    if (a->function != b->function || a->ignore_nulls != b->ignore_nulls || a->frame.unit != b->frame.unit ||
        a->frame.exclusion != b->frame.exclusion || !bounds_equal(a->frame.start, b->frame.start) ||
        !bounds_equal(a->frame.end, b->frame.end))
        return false;
    return a->function == WINDOW_AGGREGATE ? aggregate_call_equal(&a->aggregate, &b->aggregate)
                                           : exprs_equal(a->arguments, b->arguments);
}

static WindowGroup *find_group(Scope *scope, ExprList partition, SortKeyList order)
{
    Context *cx = scope->binder->cx;
    QueryBlock *block = scope->block;
    for (size_t i = 0; i < block->windows.count; i++) {
        WindowGroup *group = &block->windows.items[i];
        if (exprs_equal(group->partition, partition) && orders_equal(group->order, order))
            return group;
    }
    if (++scope->binder->window_count > MAX_WINDOWS)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "a statement may have at most %d different windows", MAX_WINDOWS);
    if (!list_push(cx, &block->windows, (WindowGroup){.partition = partition, .order = order}))
        return NULL;
    return &block->windows.items[block->windows.count - 1];
}

static const Expr *add_call(Scope *scope, ExprList partition, SortKeyList order, const WindowCall *call, Type type)
{
    Context *cx = scope->binder->cx;
    QueryBlock *block = scope->block;
    WindowGroup *group = find_group(scope, partition, order);
    if (!group || !check_list_size(cx, ++block->window_uses, "window calls in a query"))
        return NULL;
    for (size_t i = 0; i < group->calls.count; i++)
        if (calls_equal(&group->calls.items[i], call))
            return column_expr(cx, group->results.items[i]);
    Column column = column_new(cx, type, NULL);
    return list_push(cx, &group->calls, *call) && list_push(cx, &group->results, column) ? column_expr(cx, column)
                                                                                         : NULL;
}

static const Expr *bind_call_and_window(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    AstWindow window;
    ExprList partition = {0};
    SortKeyList order = {0};
    WindowCall call = {.function = window_function_find(ast->name)};
    Type type;
    if (call.function != WINDOW_AGGREGATE) {
        if (!bind_ranking_or_value(scope, ast, &call, &type))
            return NULL;
    } else if (bind_aggregate_call(scope, ast, &call.aggregate)) {
        type = call.aggregate.aggregate->type;
    } else {
        return NULL;
    }
    if (!resolve_window(scope, ast->clauses->over, &window))
        return NULL;
    for (size_t i = 0; i < window.partition.count; i++)
        if (!bind_row(scope, window.partition.items[i], &partition))
            return NULL;
    for (size_t i = 0; i < partition.count; i++)
        partition.items[i] = finish_expression(scope->binder, window.span, partition.items[i]);
    if (failed(cx) || !bind_sort_keys(scope, window.order, &order) || !bind_frame(scope, &window, order, &call.frame))
        return NULL;
    return add_call(scope, partition, order, &call, type);
}

const Expr *bind_window_call(Scope *scope, const AstExpr *ast)
{
    Clause clause = scope->clause;
    if (!clause.windows)
        return fail(scope->binder->cx, SQLSTATE_SYNTAX, "a window function is not allowed in %s", clause.name);
    scope->clause = (Clause){.name = "another window function", .aggregates = true, .aliases = clause.aliases};
    const Expr *expr = bind_call_and_window(scope, ast);
    scope->clause = clause;
    return expr;
}

const Expr *add_row_number(Scope *scope, ExprList partition, SortKeyList order)
{
    WindowCall call = {.function = WINDOW_ROW_NUMBER};
    return add_call(scope, partition, order, &call, (Type){.id = TYPE_BIGINT});
}
