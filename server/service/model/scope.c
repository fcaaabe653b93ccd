#include "service/model/scope.h"

#include "cube/design/design_joins.h"
#include "cube/design/model_edit.h"
#include "cube/design/model_text.h"
#include "optimizer/simplify.h"
#include "sql/parser.h"

static bool check_tables(Context *cx, const AstTable *from)
{
    if (from->kind == AST_TABLE_NAMED)
        return true;
    if (from->kind != AST_TABLE_JOIN || from->join.right->kind != AST_TABLE_NAMED ||
        (from->join.kind != AST_JOIN_INNER && from->join.kind != AST_JOIN_LEFT))
        return reject_at(cx, from->span, SQLSTATE_SYNTAX,
                         "a model is a table, followed by a JOIN or a LEFT JOIN for each further table");
    return check_tables(cx, from->join.left);
}

static bool check_occurrence(const ModelScope *scope, const Occurrence *occurrence)
{
    Context *cx = scope->statement->cx;
    if (occurrence->table->is_temporary)
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "temporary table \"%s\" cannot be in a model",
                      occurrence->table->name);
    return statement_sees_all_of(scope->statement, occurrence->table) ||
           reject(cx, SQLSTATE_ACCESS_DENIED, "a model needs the right to read all of table \"%s\"",
                  occurrence->table->name);
}

static bool is_plain_join(const Rel *rel)
{
    if (rel->kind == REL_JOIN)
        return is_plain_join(rel->inputs[0]) && rel->inputs[1]->kind == REL_SCAN;
    return rel->kind == REL_SCAN || (rel->kind == REL_PROJECT && is_plain_join(rel->inputs[0]));
}

static bool is_of_tables(const AstTable *from, Binder *binder)
{
    if (from->kind == AST_TABLE_JOIN)
        return is_of_tables(from->join.left, binder) && is_of_tables(from->join.right, binder);
    const Table *table = binder_find_table(binder, from->path);
    return table && !table->view_text;
}

static bool bind_tables(ModelScope *scope, const AstTable *from)
{
    Context *cx = scope->statement->cx;
    Binder *binder = statement_binder(scope->statement, 0);
    if (!binder || !from || !check_tables(cx, from))
        return false;
    if (!is_of_tables(from, binder))
        return reject_at(cx, from->span, SQLSTATE_NOT_SUPPORTED,
                         "a model joins tables, not views; ACCELERATE a query of the view instead");
    const Rel *rel = bind_from(binder, from, &scope->names);
    if (!rel)
        return false;
    if (!is_plain_join(rel))
        return reject(cx, SQLSTATE_ACCESS_DENIED, "a model needs the right to read all of its tables");
    if (!star_of(cx, rel, (ColumnList){0}, &(ColumnSources){0}, &scope->star))
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a model has at most %d tables", MODEL_MAX_TABLES);
    for (size_t i = 0; i < scope->star.occurrences.count; i++) {
        if (!scope->star.occurrences.items[i].table)
            return reject_at(cx, from->span, SQLSTATE_NOT_SUPPORTED,
                             "a join of a model must depend on nothing but its rows");
        if (!check_occurrence(scope, &scope->star.occurrences.items[i]))
            return false;
    }
    match_start(&scope->match, scope->model, &scope->star);
    return true;
}

static bool check_storable(Context *cx, bool is_storable, Span span)
{
    return is_storable ||
           reject_at(cx, span, SQLSTATE_NOT_SUPPORTED,
                     "an expression of a model must depend on nothing but its row: no sub-query, clock, user or random "
                     "value, and no time zone, which a cast of text to a date or time reads");
}

static bool check_join(Context *cx, const Model *model, size_t role)
{
    const ModelTable *table = &model->tables.items[role];
    const Expr *own;
    for (size_t i = 0; i < table->on.count; i++)
        if (model_join_key(table->on.items[i], role, &own))
            return true;
    return reject(cx, SQLSTATE_SYNTAX, "the join of \"%s\" must equate one of its columns with one of an earlier table",
                  table->alias);
}

static bool define_role(ModelScope *scope, size_t role, Span span)
{
    Context *cx = scope->statement->cx;
    ExprList written = scope->star.occurrences.items[role].on, on = {0};
    for (size_t i = 0; i < scope->star.conjuncts.count; i++)
        if (scope->star.conjuncts.items[i].after == role)
            list_push(cx, &written, scope->star.conjuncts.items[i].expr);
    const Expr *condition = expr_and(cx, written.items, written.count);
    if (!condition || !check_storable(cx, expr_is_storable(condition), span))
        return false;
    condition = simplify_condition(cx, condition);
    return condition && expr_collect_conjuncts(cx, condition, &on) &&
           model_add_occurrence(cx, scope->model, &scope->match, role, on) &&
           (role == FACT_ROLE || check_join(cx, scope->model, role));
}

bool model_scope_define(Statement *statement, Model *model, const AstTable *from, ModelScope *scope)
{
    *scope = (ModelScope){statement, model};
    if (!bind_tables(scope, from))
        return false;
    for (size_t role = 0; role < scope->star.occurrences.count; role++)
        if (!define_role(scope, role, from->span))
            return false;
    return true;
}

bool model_scope_open(Statement *statement, Model *model, ModelScope *scope)
{
    *scope = (ModelScope){statement, model};
    const char *from = model ? model_from_text(statement->cx, statement->snapshot, model) : NULL;
    if (!from || !bind_tables(scope, parse_from_clause(statement->cx, string_of(from))))
        return false;
    for (size_t role = 0; role < model->tables.count; role++)
        match_take_role(&scope->match, role, role);
    return true;
}

/* Simplified as a query's expressions are, so that the two can be compared. */
static const Expr *to_model(ModelScope *scope, const Expr *expr, Span span,
                            const Expr *(*simplify)(Context *, const Expr *))
{
    Context *cx = scope->statement->cx;
    if (!expr || !check_storable(cx, expr_is_storable(expr), span))
        return NULL;
    expr = simplify(cx, star_inline(cx, &scope->star, expr));
    return expr ? match_to_model(cx, &scope->match, expr) : NULL;
}

static const char *bare_name(const AstExpr *ast)
{
    return ast->kind == AST_COLUMN && ast->path.count == 1 ? ast->path.items[0].text : NULL;
}

const Expr *model_bind_value(ModelScope *scope, const AstExpr *ast)
{
    FieldId named = bare_name(ast) ? model_dimension_by_name(scope->model, bare_name(ast)) : NO_FIELD;
    if (named != NO_FIELD)
        return scope->model->fields.items[named].expr;
    return to_model(scope, bind_expression(scope->names, ast), ast->span, simplify_value);
}

bool model_bind_filter(ModelScope *scope, const AstExpr *ast, ExprList *conjuncts)
{
    const Expr *condition = to_model(scope, bind_condition(scope->names, ast), ast->span, simplify_condition);
    return condition && expr_collect_conjuncts(scope->statement->cx, condition, conjuncts);
}

bool model_bind_call(ModelScope *scope, const AstExpr *ast, AggregateCall *call)
{
    Context *cx = scope->statement->cx;
    if (!bind_measure(scope->names, ast, call))
        return false;
    ExprList arguments = {0};
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        list_push(cx, &arguments, to_model(scope, call->arguments[i], ast->span, simplify_value));
    call->arguments = arguments.items;
    call->filter = call->filter ? to_model(scope, call->filter, ast->span, simplify_condition) : NULL;
    return !failed(cx);
}

ptrdiff_t model_find_measure(ModelScope *scope, const AstExpr *ast)
{
    const char *name = bare_name(ast);
    AggregateCall call;
    if (!name && !model_bind_call(scope, ast, &call))
        return -1;
    for (size_t i = 0; i < scope->model->measures.count; i++) {
        const ModelMeasure *measure = &scope->model->measures.items[i];
        if (name ? measure->name && names_match(measure->name, name) : aggregate_call_equal(&measure->call, &call))
            return (ptrdiff_t)i;
    }
    return -1;
}
