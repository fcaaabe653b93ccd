/* UPDATE, DELETE and MERGE. Each is a plan whose rows are
 *
 *     [the table's columns, [whether to add them as a row]], the address of a row to delete or NULL
 *
 * so an update is a delete and an append, and the statement never meets a row that it has written. */
#include "catalog/table_deleter.h"
#include "exec/execution.h"
#include "plan/bind/scope.h"
#include "service/write/external.h"

static const Rel *project_values(Context *cx, const Rel *input, ExprList values)
{
    ColumnList columns = columns_for(cx, values);
    return failed(cx) ? NULL : rel_project(cx, input, columns, values.items);
}

/* Replaces, among values for each of the table's columns, those that SET assigns. */
static bool bind_assignments(Context *cx, const WriteTarget *target, const AstTable *from,
                             AstAssignmentList assignments, const Expr **values)
{
    PositionList positions;
    if (!write_target_assigned(cx, target, assignments, from->alias.text, &positions))
        return false;
    for (size_t i = 0; i < positions.count && !failed(cx); i++) {
        BindTarget column;
        if (write_target_column(cx, target, positions.items[i], &column))
            values[positions.items[i]] = bind_assigned(target->scope, assignments.items[i].value, &column);
    }
    return !failed(cx);
}

/* Taken as a constant, a position would sort nothing, and LIMIT would pick any rows. */
static const Rel *bind_order(Context *cx, const WriteTarget *target, const Rel *input, AstOrderList order)
{
    for (size_t i = 0; i < order.count; i++)
        if (order.items[i].expr->kind == AST_NUMBER)
            return fail_at(cx, order.items[i].expr->span, SQLSTATE_SYNTAX,
                           "ORDER BY takes no position here, since there is no select list: name the column");
    SortKeyList keys = {0};
    return bind_sort_keys(target->scope, order, &keys) ? rel_sort(cx, input, keys) : NULL;
}

static const Rel *bind_limit(Context *cx, const WriteTarget *target, const Rel *input, const AstExpr *ast)
{
    Scope *scope = input ? scope_of_columns(target->binder, "LIMIT", NULL, (ColumnList){0}) : NULL;
    const Expr *limit = scope ? bind_assigned(scope, ast, &(BindTarget){type_of(TYPE_BIGINT)}) : NULL;
    if (!limit || expr_contains(limit, EXPR_PARAMETER))
        return limit ? input : NULL;
    if (limit->kind != EXPR_CONSTANT || limit->constant.is_null || limit->constant.integer < 0)
        return fail_at(cx, ast->span, SQLSTATE_BAD_ARGUMENT, "LIMIT takes a constant that is not negative");
    return rel_limit(cx, input, 0, (uint64_t)limit->constant.integer);
}

/* A source needs only the values that are assigned, and checks the length of text itself. */
static ExprList values_for_source(Context *cx, WriteTarget *target, const AstChange *change, ExprList values)
{
    ExprList assigned = {0};
    if (!write_target_assigned(cx, target, change->assignments, change->target->alias.text, &target->assigned))
        return assigned;
    for (size_t i = 0; i < target->assigned.count; i++) {
        const Expr *value = values.items[target->assigned.items[i]];
        bool checks_length = value->kind == EXPR_CAST && value->cast == CAST_ASSIGN && type_is_text(value->type) &&
                             type_is_text(value->operands[0]->type);
        list_push(cx, &assigned, checks_length ? value->operands[0] : value);
    }
    return assigned;
}

static const Rel *bind_update_or_delete(Statement *statement, const AstStatement *ast, WriteTarget *target)
{
    Context *cx = statement->cx;
    const AstChange *change = &ast->change;
    if (!write_target_bind_rows(cx, change->target, target))
        return NULL;
    ExprList values = column_exprs(cx, target->stored);
    if (failed(cx) || (ast->kind == STATEMENT_UPDATE &&
                       !bind_assignments(cx, target, change->target, change->assignments, values.items)))
        return NULL;
    if (table_is_external(target->table))
        values = values_for_source(cx, target, change, values);
    else if (ast->kind == STATEMENT_DELETE)
        values = (ExprList){values.items + values.count - 1, 1};
    const Rel *rows = target->rows;
    if (change->where)
        rows = rel_filter(cx, rows, bind_condition(target->scope, change->where));
    if (rows && change->order.count)
        rows = bind_order(cx, target, rows, change->order);
    if (change->limit)
        rows = bind_limit(cx, target, rows, change->limit);
    return project_values(cx, rows, values);
}

/* WHEN NOT MATCHED sees only the source, whose tables come before the target. */
static Scope *scope_of_clause(Context *cx, const WriteTarget *target, const AstMergeClause *clause)
{
    Scope *scope = arena_copy(cx, target->scope, 1, sizeof(Scope));
    if (scope && clause->action == AST_MERGE_INSERT)
        scope->ranges.count--;
    return scope;
}

static bool bind_inserted(Context *cx, const WriteTarget *target, const AstMergeClause *clause, const Expr **values)
{
    PositionList positions;
    if (!write_target_positions(cx, target, clause->columns, &positions))
        return false;
    if (positions.count != clause->values.count)
        return reject_at(cx, clause->span, SQLSTATE_VALUE_COUNT_MISMATCH, "INSERT has %zu values for %zu columns",
                         clause->values.count, positions.count);
    size_t count = target->table->columns.count;
    BindTarget *columns = arena_array(cx, BindTarget, count);
    Scope *scope = scope_of_clause(cx, target, clause);
    for (size_t i = 0; columns && i < count && write_target_column(cx, target, i, &columns[i]); i++)
        values[i] = columns[i].default_value ? columns[i].default_value : expr_null(cx, columns[i].type);
    for (size_t i = 0; i < positions.count && !failed(cx); i++)
        values[positions.items[i]] = bind_assigned(scope, clause->values.items[i], &columns[positions.items[i]]);
    return !failed(cx);
}

/* The number, from 1, of the first clause that applies to a row of the join; 0 if none does. */
static const Expr *bind_choice(Context *cx, const WriteTarget *target, AstMergeClauseList clauses)
{
    const Expr *unmatched = expr_is_null(cx, column_expr(cx, target->stored.items[target->stored.count - 1]));
    ExprList branches = {0};
    for (size_t i = 0; i < clauses.count && !failed(cx); i++) {
        const AstMergeClause *clause = &clauses.items[i];
        Scope *scope = scope_of_clause(cx, target, clause);
        const Expr *tests[] = {clause->action == AST_MERGE_INSERT ? unmatched : expr_not(cx, unmatched),
                               scope && clause->condition ? bind_condition(scope, clause->condition) : NULL};
        list_push(cx, &branches, expr_and(cx, tests, clause->condition ? 2 : 1));
        list_push(cx, &branches, expr_bigint(cx, (int64_t)i + 1));
    }
    list_push(cx, &branches, expr_bigint(cx, 0));
    return failed(cx) ? NULL : expr_case(cx, branches.items, branches.count);
}

/* What one clause makes of a row: the table's columns, and whether they are added. */
static ExprList bind_outcome(Context *cx, const WriteTarget *target, const AstMerge *merge,
                             const AstMergeClause *clause)
{
    ExprList values = column_exprs(cx, target->stored);
    if (failed(cx))
        return values;
    if (clause->action == AST_MERGE_UPDATE)
        bind_assignments(cx, target, merge->target, clause->assignments, values.items);
    else if (clause->action == AST_MERGE_INSERT)
        bind_inserted(cx, target, clause, values.items);
    values.items[values.count - 1] = expr_boolean(cx, clause->action != AST_MERGE_DELETE);
    return values;
}

static ExprList bind_outcomes(Context *cx, const WriteTarget *target, const AstMerge *merge, const Expr *choice)
{
    ExprList values = {0}, *cases = arena_array(cx, ExprList, target->stored.count);
    for (size_t i = 0; cases && i < merge->clauses.count; i++) {
        ExprList outcome = bind_outcome(cx, target, merge, &merge->clauses.items[i]);
        const Expr *is_chosen = expr_compare(cx, COMPARE_EQUAL, choice, expr_bigint(cx, (int64_t)i + 1));
        for (size_t column = 0; column < outcome.count && !failed(cx); column++) {
            if (i + 1 < merge->clauses.count)
                list_push(cx, &cases[column], is_chosen);
            list_push(cx, &cases[column], outcome.items[column]);
        }
    }
    for (size_t column = 0; cases && column < target->stored.count && !failed(cx); column++) {
        ExprList branches = cases[column];
        list_push(cx, &values, branches.count == 1 ? branches.items[0] : expr_case(cx, branches.items, branches.count));
    }
    list_push(cx, &values, column_expr(cx, target->stored.items[target->stored.count - 1]));
    return values;
}

static const Rel *bind_merge_join(Context *cx, const AstStatement *ast, WriteTarget *target)
{
    const AstMerge *merge = &ast->merge;
    if (target->named->view_text)
        return fail_at(cx, merge->target->span, SQLSTATE_NOT_SUPPORTED, "MERGE cannot write through a view");
    AstTable *from = arena_new(cx, AstTable);
    if (!from)
        return NULL;
    *from = (AstTable){AST_TABLE_JOIN, .span = ast->span,
                       .join = {AST_JOIN_INNER, false, merge->source, merge->target, merge->condition}};
    for (size_t i = 0; i < merge->clauses.count; i++)
        if (merge->clauses.items[i].action == AST_MERGE_INSERT)
            from->join.kind = AST_JOIN_LEFT;
    const Rel *join = bind_from(target->binder, from, &target->scope);
    size_t count = target->table->columns.count + 1;
    if (join)
        target->stored = (ColumnList){join->columns.items + join->columns.count - count, count};
    return join;
}

static const Rel *bind_merge(Context *cx, const AstStatement *ast, WriteTarget *target)
{
    const Rel *join = bind_merge_join(cx, ast, target);
    const Expr *choice = join ? bind_choice(cx, target, ast->merge.clauses) : NULL;
    if (!choice)
        return NULL;
    Column chosen = column_new(cx, choice->type, NULL);
    ColumnList columns = {join->columns.items, join->columns.count};
    ExprList exprs = column_exprs(cx, columns);
    if (failed(cx) || !list_push(cx, &columns, chosen) || !list_push(cx, &exprs, choice))
        return NULL;
    choice = column_expr(cx, chosen);
    const Rel *rows = rel_filter(cx, rel_project(cx, join, columns, exprs.items),
                                 expr_compare(cx, COMPARE_GREATER, choice, expr_bigint(cx, 0)));
    return rows ? project_values(cx, rows, bind_outcomes(cx, target, &ast->merge, choice)) : NULL;
}

static const Rel *bind_change(Statement *statement, const AstStatement *ast, size_t parameter_row, WriteTarget *target)
{
    bool is_merge = ast->kind == STATEMENT_MERGE;
    if (!write_target_open(statement, parameter_row, is_merge ? ast->merge.target : ast->change.target, target))
        return NULL;
    if (table_is_external(target->table) && !writable_source(statement, ast, target))
        return NULL;
    return is_merge ? bind_merge(statement->cx, ast, target) : bind_update_or_delete(statement, ast, target);
}

const Rel *change_plan(Statement *statement, const AstStatement *write, WriteTarget *target)
{
    return bind_change(statement, write, 0, target);
}

typedef struct Changing {
    TableDeleter *deleter;
    RowSink sink; /* with no writer for DELETE */
    _Atomic int64_t rows;
} Changing;

static bool append_flagged(Context *cx, const RowSink *sink, size_t lane, const Batch *batch, const Vector *flags)
{
    uint32_t rows[VECTOR_CAPACITY];
    size_t count = 0;
    for (uint32_t row = 0; row < batch->count; row++)
        if (vector_get(flags, row).integer)
            rows[count++] = row;
    Arena scratch = {.budget = cx->arena.budget};
    Batch taken;
    bool appended = batch_take(cx, &scratch, batch, rows, count, &taken) && append_checked(cx, sink, lane, &taken, 0);
    arena_free(&scratch);
    return appended;
}

static bool apply_batch(Context *cx, void *argument, const Batch *batch, size_t lane)
{
    Changing *changing = argument;
    changing->rows += (int64_t)batch->count;
    if (!table_deleter_add(cx, changing->deleter, &batch->columns[batch->column_count - 1], batch->count))
        return false;
    if (!changing->sink.writer)
        return true;
    Batch values = {batch->columns, changing->sink.target->table->columns.count, batch->count};
    if (batch->column_count == values.column_count + 1)
        return append_checked(cx, &changing->sink, lane, &values, 0);
    return append_flagged(cx, &changing->sink, lane, &values, &batch->columns[values.column_count]);
}

static bool apply_plan(Statement *statement, const WriteTarget *target, const Rel *planned)
{
    Context *cx = statement->cx;
    Changing changing = {table_deleter_new(cx, statement->transaction, target->table), {.target = target}};
    if (changing.deleter && statement->ast->kind != STATEMENT_DELETE)
        changing.sink.writer = table_writer_new(cx, statement->transaction, &(WriteSpec){target->table});
    Execution *execution = failed(cx) ? NULL : statement_execute(statement, planned);
    if (!execution)
        return false;
    bool drained = execution_drain(execution, apply_batch, &changing);
    execution_end(execution);
    statement->affected_rows += changing.rows;
    uint64_t rows;
    return drained && table_deleter_finish(cx, changing.deleter, &rows) &&
           (!changing.sink.writer || table_writer_finish(cx, changing.sink.writer, &rows));
}

static bool change_rows(Statement *statement, size_t parameter_row, void *argument)
{
    (void)argument;
    WriteTarget target;
    const Rel *bound = bind_change(statement, statement->ast, parameter_row, &target);
    if (bound && table_is_external(target.table))
        return external_change(statement, &target, bound);
    const Rel *planned = statement_plan(statement, bound);
    return planned && apply_plan(statement, &target, planned);
}

bool run_change(Statement *statement)
{
    if (statement->parameters.row_count == 1)
        return change_rows(statement, 0, NULL);
    for (size_t row = 0; row < statement->parameters.row_count; row++)
        if (!run_write_step(statement, change_rows, row, NULL))
            return name_failed_row(statement->cx, row + 1);
    return true;
}
