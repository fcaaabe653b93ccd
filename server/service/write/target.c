#include "service/write/target.h"

#include "exec/execution.h"
#include "service/ddl/support.h"
#include "sql/parser.h"

/* The scan at the bottom of a chain of filters and projections; NULL if it is anything else. */
static const Rel *scan_below(const Rel *rel)
{
    while (rel->kind == REL_FILTER || rel->kind == REL_PROJECT)
        rel = rel->inputs[0];
    return rel->kind == REL_SCAN && rel->scan.table ? rel : NULL;
}

/* Has each projection of the chain pass the stored columns on too. */
static const Rel *expose_columns(Context *cx, const Rel *rel, ColumnList stored)
{
    if (rel->kind == REL_SCAN)
        return rel;
    const Rel *input = expose_columns(cx, rel->inputs[0], stored);
    if (rel->kind == REL_FILTER)
        return rel_filter(cx, input, rel->condition);
    ColumnList columns = {rel->columns.items, rel->columns.count};
    ExprList exprs = {(const Expr **)rel->exprs, rel->columns.count};
    for (size_t i = 0; i < stored.count; i++) {
        if (column_find(rel->columns, stored.items[i].id) < 0) {
            list_push(cx, &columns, stored.items[i]);
            list_push(cx, &exprs, column_expr(cx, stored.items[i]));
        }
    }
    return failed(cx) ? NULL : rel_project(cx, input, columns, exprs.items);
}

static bool reject_read_only(Context *cx, const AstTable *from, const Table *view)
{
    return reject_at(cx, from->span, SQLSTATE_SYNTAX,
                     "view \"%s\" is read-only: it must show one table, with only column = constant conditions",
                     view->name);
}

bool write_target_bind_rows(Context *cx, const AstTable *from, WriteTarget *target)
{
    if (target->rows)
        return true;
    const Rel *rows = bind_from(target->binder, from, &target->scope), *scan = rows ? scan_below(rows) : NULL;
    if (!scan)
        return rows && reject_read_only(cx, from, target->named);
    target->table = scan->scan.table;
    target->stored = scan->columns;
    target->rows = expose_columns(cx, rows, target->stored);
    return target->rows;
}

static ptrdiff_t stored_position(const WriteTarget *target, const Expr *expr)
{
    ptrdiff_t position = expr->kind == EXPR_COLUMN ? column_find(target->stored, expr->column) : -1;
    return position < (ptrdiff_t)target->table->columns.count ? position : -1;
}

/* False, perhaps with no error, if the condition does not fix a column. */
static bool fix_column(Context *cx, WriteTarget *target, const Expr *condition)
{
    bool is_equality = condition->kind == EXPR_COMPARE && condition->comparison == COMPARE_EQUAL;
    if (!is_equality && condition->kind != EXPR_IS_NULL)
        return false;
    bool is_mirrored = is_equality && condition->operands[0]->kind == EXPR_CONSTANT;
    ptrdiff_t position = stored_position(target, condition->operands[is_mirrored]);
    if (position < 0 || target->fixed[position])
        return false;
    Type type = type_with_nullable(target->table->columns.items[position].type, true);
    const Expr *value = is_equality ? condition->operands[!is_mirrored] : expr_null(cx, type);
    if (!value || value->kind != EXPR_CONSTANT || (is_equality && value->constant.is_null))
        return false;
    target->fixed[position] = value = expr_assign(cx, value, type);
    return value && value->kind == EXPR_CONSTANT;
}

static bool fix_columns(Context *cx, WriteTarget *target)
{
    ExprList conditions = {0};
    target->fixed = arena_array(cx, const Expr *, target->table->columns.count);
    for (const Rel *rel = target->rows; rel->kind != REL_SCAN; rel = rel->inputs[0])
        if (rel->kind == REL_FILTER && !expr_collect_conjuncts(cx, rel->condition, &conditions))
            return false;
    for (size_t i = 0; i < conditions.count; i++)
        if (failed(cx) || !fix_column(cx, target, conditions.items[i]))
            return false;
    return !failed(cx);
}

/* A column that the view lacks by now, or that the caller may not see, counts as computed. */
static bool map_view_columns(Context *cx, WriteTarget *target)
{
    const TableColumnList *columns = &target->named->columns;
    ptrdiff_t *positions = arena_array(cx, ptrdiff_t, columns->count);
    for (size_t i = 0; positions && i < columns->count; i++) {
        AstName names[] = {{columns->items[i].family}, {columns->items[i].name}};
        bool has_family = names[0].text;
        AstExpr name = {AST_COLUMN, .path = {names + !has_family, 1 + has_family}};
        const Expr *column = bind_expression(target->scope, &name);
        positions[i] = column ? stored_position(target, column) : -1;
        if (failed_with(cx, SQLSTATE_COLUMN_NOT_FOUND))
            context_clear_error(cx);
    }
    target->positions = positions;
    return !failed(cx);
}

bool write_target_open(Statement *statement, size_t parameter_row, const AstTable *from, WriteTarget *target)
{
    Context *cx = statement->cx;
    BindOptions options = statement_bind_options(statement, parameter_row);
    options.with_addresses = true;
    *target = (WriteTarget){.binder = binder_new(cx, &options)};
    target->named = target->table = target->binder ? binder_find_table(target->binder, from->path) : NULL;
    if (!target->named || !target->named->view_text)
        return target->named;
    if (!write_target_bind_rows(cx, from, target) || !map_view_columns(cx, target))
        return false;
    return fix_columns(cx, target) || reject_read_only(cx, from, target->named);
}

static bool push_position(Context *cx, const WriteTarget *target, size_t named, Span span, PositionList *positions)
{
    const char *name = target->named->columns.items[named].name;
    ptrdiff_t position = target->positions ? target->positions[named] : (ptrdiff_t)named;
    if (position < 0)
        return reject_at(cx, span, SQLSTATE_SYNTAX, "column \"%s\" of view \"%s\" cannot be written", name,
                         target->named->name);
    for (size_t i = 0; (span.line || target->positions) && i < positions->count; i++)
        if (positions->items[i] == position)
            return reject_at(cx, span, SQLSTATE_SYNTAX, "column \"%s\" is given twice", name);
    return list_push(cx, positions, (uint32_t)position);
}

static bool push_named(Context *cx, const WriteTarget *target, AstPath path, PositionList *positions)
{
    ptrdiff_t named = find_column_at(cx, target->named, path);
    return named >= 0 && push_position(cx, target, (size_t)named, path_span(path), positions);
}

bool write_target_positions(Context *cx, const WriteTarget *target, AstPathList columns, PositionList *positions)
{
    *positions = (PositionList){0};
    for (size_t i = 0; i < columns.count; i++)
        if (!push_named(cx, target, columns.items[i], positions))
            return false;
    for (size_t i = 0; !columns.count && i < target->named->columns.count; i++)
        if (!target->named->columns.items[i].view && !push_position(cx, target, i, (Span){0}, positions))
            return false;
    return true;
}

bool write_target_assigned(Context *cx, const WriteTarget *target, AstAssignmentList assignments, const char *alias,
                           PositionList *positions)
{
    *positions = (PositionList){0};
    if (target->table->is_immutable)
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "table \"%s\" is immutable: its rows cannot be updated",
                      target->table->name);
    for (size_t i = 0; i < assignments.count; i++) {
        AstPath path = assignments.items[i].column;
        if (alias && path.count > 1 && names_match(path.items[0].text, alias))
            path = (AstPath){path.items + 1, path.count - 1};
        if (!push_named(cx, target, path, positions))
            return false;
    }
    return true;
}

bool write_target_column(Context *cx, const WriteTarget *target, size_t position, BindTarget *column)
{
    const TableColumn *stored = &target->table->columns.items[position];
    *column = (BindTarget){type_with_nullable(stored->type, true), target->fixed ? target->fixed[position] : NULL};
    if (column->default_value || !stored->default_text)
        return true;
    const AstExpr *ast = parse_expression(cx, string_of(stored->default_text));
    Scope *scope = ast ? scope_of_columns(target->binder, "a default", NULL, (ColumnList){0}) : NULL;
    column->default_value = scope ? bind_assigned(scope, ast, column) : NULL;
    return column->default_value;
}

bool write_target_spec(Context *cx, const WriteTarget *target, PositionList positions, WriteMode mode, WriteSpec *spec)
{
    size_t count = target->table->columns.count;
    const Expr **defaults = arena_array(cx, const Expr *, count);
    for (size_t i = 0; defaults && positions.count < count && i < count; i++) {
        BindTarget column;
        if (!write_target_column(cx, target, i, &column))
            return false;
        defaults[i] = column.default_value;
    }
    /* No positions at all would mean every column. */
    *spec = (WriteSpec){target->table, mode, positions.count ? positions.items : all_rows, positions.count, defaults};
    return defaults;
}

static bool check_constants(Context *cx, const WriteTarget *target, const uint32_t *positions, const Batch *batch)
{
    for (size_t i = 0; target->fixed && i < batch->column_count; i++) {
        size_t position = positions ? positions[i] : i;
        const Expr *fixed = target->fixed[position];
        const Vector *column = &batch->columns[i];
        for (size_t row = 0; fixed && row < batch->count; row++)
            if (value_compare(column->physical, vector_get(column, row), fixed->constant) != 0)
                return reject(cx, SQLSTATE_VIEW_CHECK, "view \"%s\" would not show a row with that value of \"%s\"",
                              target->named->name, target->table->columns.items[position].name);
    }
    return true;
}

bool append_checked(Context *cx, const RowSink *sink, size_t lane, const Batch *batch, uint64_t first_row)
{
    return (!sink->target || check_constants(cx, sink->target, sink->positions, batch)) &&
           table_writer_append(cx, sink->writer, lane, batch, first_row);
}

static bool consume(Context *cx, void *sink, const Batch *batch, size_t lane)
{
    return append_checked(cx, sink, lane, batch, 0);
}

bool write_planned_rows(Statement *statement, const Rel *planned, const RowSink *sink)
{
    Execution *execution = planned ? statement_execute(statement, planned) : NULL;
    if (!execution)
        return false;
    bool drained = execution_drain(execution, consume, (void *)sink);
    execution_end(execution);
    return drained;
}

bool finish_writing(Statement *statement, TableWriter *writer)
{
    uint64_t rows;
    if (!table_writer_finish(statement->cx, writer, &rows))
        return false;
    statement->affected_rows += (int64_t)rows;
    return true;
}

bool run_write_step(Statement *statement, WriteStep step, size_t parameter_row, void *argument)
{
    Statement outer = *statement;
    Context cx;
    context_init_child(&cx, outer.cx);
    statement->cx = &cx;
    if (context_check(&cx) && statement_refresh(statement))
        step(statement, parameter_row, argument);
    context_free(&cx);
    outer.affected_rows = statement->affected_rows;
    *statement = outer;
    return context_take_error(outer.cx, &cx);
}
