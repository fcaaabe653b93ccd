#include "cube/piece_plan.h"

typedef struct Draft {
    Context *cx;
    PiecePlan *plan;
    ExprList keys;
    CallList calls;
} Draft;

static void add_key(Draft *draft, StoredColumnId stored, const Expr *expr)
{
    list_push(draft->cx, &draft->plan->stored, stored);
    list_push(draft->cx, &draft->keys, expr);
}

static void add_call(Draft *draft, FieldId field, AggregateCall call)
{
    list_push(draft->cx, &draft->plan->stored, field_column(field));
    list_push(draft->cx, &draft->calls, call);
}

/* Any one of a cell's errors will do. */
static void add_error_call(Draft *draft, FieldId field, const Expr *error)
{
    list_push(draft->cx, &draft->plan->stored, field_error_column(field));
    list_push(draft->cx, &draft->plan->marked, field);
    push_call(draft->cx, &draft->calls, "MIN", error, NULL);
}

static void add_error_key(Draft *draft, FieldId field, const Expr *error)
{
    add_key(draft, field_error_column(field), error);
    list_push(draft->cx, &draft->plan->marked, field);
}

static bool holds_partial(const Model *model, const ModelIndex *index, FieldId field)
{
    return field_set_has(&index->fields, field) && model->fields.items[field].kind == FIELD_PARTIAL;
}

static bool finish(Draft *draft, const ModelIndex *index, const Rel *rows)
{
    Context *cx = draft->cx;
    size_t sorted = draft->plan->code ? 1 : draft->plan->is_numbered + index->order.count;
    const Rel *rel =
        index->is_table ? plan_projected(cx, rows, draft->keys) : plan_grouped(cx, rows, draft->keys, draft->calls);
    if (!rel)
        return false;
    if (!index->is_table) {
        /* With no key there is a row even for no input. */
        const Expr *count = column_expr(cx, rel->columns.items[draft->keys.count + ROW_COUNT_FIELD]);
        rel =
            draft->keys.count ? rel : rel_filter(cx, rel, expr_compare(cx, COMPARE_GREATER, count, expr_bigint(cx, 0)));
    }
    SortKeyList order = {0};
    for (size_t i = 0; rel && i < sorted; i++)
        list_push(cx, &order, (SortKey){column_expr(cx, rel->columns.items[i])});
    draft->plan->rel = order.count ? rel_sort(cx, rel, order) : rel;
    return !failed(cx);
}

static const Expr *tried(Context *cx, const Expr *expr)
{
    return expr && expr_can_fail(expr) ? expr_call(cx, "$TRY", &expr, 1) : expr;
}

static const Expr *error_of(Context *cx, const Expr *expr)
{
    return expr_call(cx, "$ERROR", &expr, 1);
}

/* An argument is evaluated only for the rows that the FILTER keeps, so only there is its error one. */
static void add_tried_call(Draft *draft, FieldId field, AggregateCall call)
{
    Context *cx = draft->cx;
    ExprList arguments = {0}, errors = {0};
    const Expr *filter = tried(cx, call.filter);
    if (filter != call.filter)
        list_push(cx, &errors, error_of(cx, call.filter));
    for (size_t i = 0; i < call.aggregate->argument_count; i++) {
        const Expr *argument = call.arguments[i];
        list_push(cx, &arguments, tried(cx, argument));
        if (!expr_can_fail(argument))
            continue;
        const Expr *when_kept[] = {filter, error_of(cx, argument), expr_null(cx, type_of(TYPE_VARCHAR))};
        list_push(cx, &errors, filter ? expr_case(cx, when_kept, COUNT_OF(when_kept)) : when_kept[1]);
    }
    add_call(draft, field, (AggregateCall){call.aggregate, arguments.items, filter});
    if (errors.count)
        add_error_call(draft, field, expr_coalesce(cx, errors.items, errors.count));
}

static bool replace_keys_by_code(Draft *draft, ModelRows *rows)
{
    Context *cx = draft->cx;
    const KeyCode *code = draft->plan->code;
    const Expr *sum = failed(cx) ? NULL : key_code_other_share(cx, code, draft->keys);
    for (size_t i = 0; i < code->families.count && !failed(cx); i++) {
        const KeyFamily *family = code->families.items[i];
        const Expr *share =
            model_rows_before_join(rows, family->role, key_code_family_share(cx, code, family, draft->keys));
        sum = sum ? expr_binary(cx, "+", sum, share) : share;
    }
    draft->keys = (ExprList){0};
    return !failed(cx) && list_push(cx, &draft->keys, sum);
}

static bool plan_ungrouped(Draft *draft, const Rel *rows)
{
    ExprList exprs = {draft->keys.items, draft->keys.count};
    for (size_t i = 0; i < draft->calls.count; i++)
        for (size_t argument = 0; argument < draft->calls.items[i].aggregate->argument_count; argument++)
            list_push(draft->cx, &exprs, draft->calls.items[i].arguments[argument]);
    draft->plan->calls = draft->calls;
    draft->plan->ungrouped = failed(draft->cx) ? NULL : plan_projected(draft->cx, rows, exprs);
    return draft->plan->ungrouped != NULL;
}

bool plan_pieces_from_tables(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index,
                             RegionList regions, const KeyCode *code, bool mark_errors, PiecePlan *plan)
{
    ModelRows rows;
    if (!model_rows_open(cx, snapshot, model, &rows))
        return false;
    *plan = (PiecePlan){.snapshot = snapshot, .is_numbered = regions.count > 1, .code = code};
    Draft draft = {cx, plan};
    if (plan->is_numbered)
        list_push(cx, &draft.keys, model_rows_region_number(&rows, regions));
    for (size_t i = 0; i < index->order.count; i++) {
        const Expr *expr = model_rows_expr(&rows, model->fields.items[index->order.items[i]].expr);
        add_key(&draft, field_column(index->order.items[i]), mark_errors ? tried(cx, expr) : expr);
    }
    for (size_t i = 0; mark_errors && i < index->order.count; i++) {
        const Expr *expr = model->fields.items[index->order.items[i]].expr;
        if (expr_can_fail(expr))
            add_error_key(&draft, index->order.items[i], error_of(cx, model_rows_expr(&rows, expr)));
    }
    for (FieldId field = 0; field < model->fields.count; field++) {
        if (!holds_partial(model, index, field))
            continue;
        AggregateCall call = model_rows_call(&rows, &model->fields.items[field].call);
        if (failed(cx))
            return false;
        (mark_errors ? add_tried_call : add_call)(&draft, field, call);
    }
    if (code && !replace_keys_by_code(&draft, &rows))
        return false;
    const Rel *joined = model_rows_joined(&rows, regions);
    return (!code || index->is_table || plan_ungrouped(&draft, joined)) && finish(&draft, index, joined);
}

static void add_rollup(Draft *draft, IndexScan *source, FieldId field)
{
    Context *cx = draft->cx;
    const char *rollup = source->model->fields.items[field].call.aggregate->function->rollup;
    list_push(cx, &draft->plan->stored, field_column(field));
    push_call(cx, &draft->calls, rollup, index_scan_value(cx, source, field), NULL);
    if (field_set_has(&source->marked, field))
        add_error_call(draft, field, index_scan_error(cx, source, field));
}

bool plan_piece_from_scan(Context *cx, IndexScan *source, const ModelIndex *index, PiecePlan *plan)
{
    *plan = (PiecePlan){0};
    Draft draft = {cx, plan};
    for (size_t i = 0; i < index->order.count; i++)
        add_key(&draft, field_column(index->order.items[i]), index_scan_value(cx, source, index->order.items[i]));
    for (size_t i = 0; i < index->order.count; i++)
        if (field_set_has(&source->marked, index->order.items[i]))
            add_error_key(&draft, index->order.items[i], index_scan_error(cx, source, index->order.items[i]));
    for (FieldId field = 0; field < source->model->fields.count; field++)
        if (holds_partial(source->model, index, field))
            add_rollup(&draft, source, field);
    return finish(&draft, index, index_scan_finish(cx, source, index, NULL));
}
