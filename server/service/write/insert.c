/* INSERT and UPSERT. Rows of plain VALUES go straight to the writer, with no plan and no execution. */
#include "catalog/key_search.h"
#include "expr/evaluator.h"
#include "optimizer/substitute.h"
#include "service/write/external.h"

typedef struct Insert {
    const AstStatement *ast;
    AstTable from;
    WriteTarget target;
    PositionList positions; /* of the columns that the source gives */
    BindTarget *columns;
    WriteSpec spec;
} Insert;

static bool is_plain_values(const AstQuery *source)
{
    return source && source->kind == AST_QUERY_VALUES && !source->with.count && !source->order.count &&
           !source->limit && !source->offset;
}

static bool updates_duplicates(const AstInsert *insert)
{
    return insert->on_duplicate == AST_DUPLICATE_UPDATE || insert->on_duplicate == AST_DUPLICATE_UPDATE_ONLY;
}

static bool choose_positions(Statement *statement, Insert *insert)
{
    const AstInsert *ast = &insert->ast->insert;
    if (!ast->source)
        return true;
    if (!write_target_positions(statement->cx, &insert->target, ast->columns, &insert->positions))
        return false;
    /* Phoenix lets VALUES stop short of the last columns. */
    if (statement->project->is_phoenix && !ast->columns.count && is_plain_values(ast->source))
        insert->positions.count = MIN(insert->positions.count, ast_row_fields(ast->source->rows.items).count);
    return true;
}

static WriteMode mode_of(const AstStatement *ast)
{
    if (ast->insert.on_duplicate == AST_DUPLICATE_IGNORE)
        return WRITE_IGNORE;
    return ast->kind == STATEMENT_UPSERT ? WRITE_UPSERT : WRITE_INSERT;
}

static bool prepare(Statement *statement, const AstStatement *ast, size_t parameter_row, Insert *insert)
{
    Context *cx = statement->cx;
    *insert = (Insert){ast, {AST_TABLE_NAMED, .span = ast->name.items[0].span, .path = ast->name}};
    if (!write_target_open(statement, parameter_row, &insert->from, &insert->target) ||
        !choose_positions(statement, insert))
        return false;
    if (table_is_external(insert->target.table) && !writable_source(statement, ast, &insert->target))
        return false;
    if (ast->insert.on_duplicate && !insert->target.table->key.count)
        return reject_at(cx, insert->from.span, SQLSTATE_SYNTAX, "ON DUPLICATE KEY needs a table with a primary key");
    insert->columns = arena_array(cx, BindTarget, insert->positions.count);
    for (size_t i = 0; insert->columns && i < insert->positions.count; i++)
        if (!write_target_column(cx, &insert->target, insert->positions.items[i], &insert->columns[i]))
            return false;
    return insert->columns && write_target_spec(cx, &insert->target, insert->positions, mode_of(ast), &insert->spec);
}

/* `rows_before` came from earlier rows of parameters. */
static const Rel *bind_source(Context *cx, Binder *binder, const Insert *insert, uint64_t rows_before)
{
    const AstQuery *source = insert->ast->insert.source;
    if (!source)
        return rel_values(cx, (ColumnList){0}, NULL, 1);
    const Rel *rel = bind_query_into(binder, source, insert->columns, insert->positions.count);
    if (rel || !is_plain_values(source) || !failed_on_data(cx))
        return rel;
    size_t row = source->rows.count;
    while (row > 1 && source->rows.items[row - 1]->span.offset > cx->error.span.offset)
        row--;
    name_failed_row(cx, rows_before + row);
    return NULL;
}

/* Rows on their way to the writer, a batch at a time. */
typedef struct Gathering {
    RowSink sink;
    Batch batch;
    size_t capacity;
    uint64_t rows; /* so far, those in the batch included */
} Gathering;

static bool start_gathering(Statement *statement, const Insert *insert, size_t expected_rows, Gathering *gathering)
{
    Context *cx = statement->cx;
    size_t width = insert->positions.count;
    *gathering = (Gathering){
        {table_writer_new(cx, statement->transaction, &insert->spec), &insert->target, insert->spec.positions},
        {arena_array(cx, Vector, width), width},
        MIN(expected_rows, VECTOR_CAPACITY)};
    for (size_t i = 0; i < width && !failed(cx); i++)
        if (!vector_new(cx, &cx->arena, physical_of(insert->columns[i].type), gathering->capacity, true,
                        &gathering->batch.columns[i]))
            break;
    return !failed(cx);
}

static bool flush(Context *cx, Gathering *gathering)
{
    bool appended = append_checked(cx, &gathering->sink, 0, &gathering->batch, 0);
    gathering->batch.count = 0;
    return appended && context_check(cx);
}

static bool value_of(Context *cx, const Expr *cell, Value *value)
{
    if (cell && cell->kind != EXPR_CONSTANT)
        return evaluate_constant(cx, cell, value);
    *value = cell ? cell->constant : NULL_VALUE;
    return cell;
}

static bool gather_row(Context *cx, Gathering *gathering, const Expr *const *cells)
{
    Batch *batch = &gathering->batch;
    gathering->rows++;
    for (size_t i = 0; i < batch->column_count; i++) {
        Value value;
        if (!value_of(cx, cells[i], &value))
            return name_failed_row(cx, gathering->rows);
        vector_set(&batch->columns[i], batch->count, value.is_null ? NULL_VALUE : value);
    }
    return ++batch->count < gathering->capacity || flush(cx, gathering);
}

static bool gather_source(Statement *statement, const Insert *insert, size_t parameter_row, Gathering *gathering)
{
    Context *cx = statement->cx;
    Binder *binder = parameter_row ? statement_binder(statement, parameter_row) : insert->target.binder;
    const Rel *rel = binder ? bind_source(cx, binder, insert, gathering->rows) : NULL;
    if (!rel || rel->kind != REL_VALUES)
        return rel && flush(cx, gathering) &&
               write_planned_rows(statement, statement_plan(statement, rel), &gathering->sink);
    for (size_t row = 0; row < rel->values.row_count; row++)
        if (!gather_row(cx, gathering, rel->values.cells + row * rel->columns.count))
            return false;
    return true;
}

/* VALUES (?, ?, ?), which is how clients send rows in bulk. */
static bool is_row_of_markers(const Insert *insert)
{
    const AstQuery *source = insert->ast->insert.source;
    if (!is_plain_values(source) || source->rows.count != 1)
        return false;
    AstExprList fields = ast_row_fields(source->rows.items);
    for (size_t i = 0; i < fields.count; i++)
        if (fields.items[i]->kind != AST_PARAMETER)
            return false;
    return fields.count == insert->positions.count;
}

static bool gather_parameters(Statement *statement, const Insert *insert, Gathering *gathering)
{
    Context *cx = statement->cx;
    const Parameters *parameters = &statement->parameters;
    AstExprList markers = ast_row_fields(insert->ast->insert.source->rows.items);
    const Expr **cells = arena_array(cx, const Expr *, markers.count);
    for (size_t row = 0; cells && row < parameters->row_count; row++) {
        const Expr *const *values = parameters->values + row * parameters->count;
        for (size_t i = 0; i < markers.count; i++)
            cells[i] = expr_assign(cx, values[markers.items[i]->parameter], insert->columns[i].type);
        if (!gather_row(cx, gathering, cells))
            return false;
    }
    return cells;
}

static const Rel *bind_external_rows(Statement *statement, size_t parameter_row, const void *insert)
{
    Binder *binder = statement_binder(statement, parameter_row);
    return binder ? bind_source(statement->cx, binder, insert, parameter_row) : NULL;
}

static bool insert_all(Statement *statement, const Insert *insert)
{
    if (table_is_external(insert->target.table))
        return external_insert(statement, &insert->target, insert->positions, bind_external_rows, insert);
    const AstQuery *source = insert->ast->insert.source;
    size_t parameter_rows = statement->parameters.row_count;
    Gathering gathering;
    if (!start_gathering(statement, insert, parameter_rows * (is_plain_values(source) ? source->rows.count : 1),
                         &gathering))
        return false;
    if (is_row_of_markers(insert))
        gather_parameters(statement, insert, &gathering);
    else
        for (size_t row = 0; row < parameter_rows && gather_source(statement, insert, row, &gathering); row++)
            continue;
    return !failed(statement->cx) && flush(statement->cx, &gathering) &&
           finish_writing(statement, gathering.sink.writer);
}

/* Spells out the columns that a view computes, so that the stored row is all that the value needs. */
static const Expr *over_stored_row(Context *cx, const WriteTarget *target, const Expr *value)
{
    for (const Rel *rel = target->rows; value && rel->kind != REL_SCAN; rel = rel->inputs[0])
        if (rel->kind == REL_PROJECT)
            value = expr_substitute(cx, value, substitution_of_project(rel));
    return value;
}

/* For each column of the table, its value after ON DUPLICATE KEY UPDATE, over the stored row. */
static const Expr **bind_update(Context *cx, Insert *insert)
{
    WriteTarget *target = &insert->target;
    AstAssignmentList assignments = insert->ast->insert.assignments;
    PositionList positions;
    if (!write_target_bind_rows(cx, &insert->from, target) ||
        !write_target_assigned(cx, target, assignments, NULL, &positions))
        return NULL;
    ExprList values = column_exprs(cx, target->stored);
    for (size_t i = 0; i < positions.count && !failed(cx); i++) {
        const AstExpr *ast = assignments.items[i].value;
        BindTarget column;
        if (table_key_place(target->table, positions.items[i]))
            return fail_at(cx, ast->span, SQLSTATE_SYNTAX, "ON DUPLICATE KEY UPDATE cannot change the key");
        if (!write_target_column(cx, target, positions.items[i], &column))
            return NULL;
        const Expr *value = over_stored_row(cx, target, bind_assigned(target->scope, ast, &column));
        values.items[positions.items[i]] = value;
        if (value && expr_contains(value, EXPR_SUBQUERY))
            return fail_at(cx, ast->span, SQLSTATE_NOT_SUPPORTED, "ON DUPLICATE KEY UPDATE cannot hold a sub-query");
    }
    return failed(cx) ? NULL : values.items;
}

/* A whole row of constant vectors: the given cells, and defaults elsewhere. */
static Vector *evaluate_new_row(Context *cx, const Insert *insert, const Expr *const *cells)
{
    const TableColumnList *columns = &insert->target.table->columns;
    const Expr **exprs = arena_copy(cx, insert->spec.defaults, columns->count, sizeof(Expr *));
    Value *values = arena_array(cx, Value, columns->count);
    Vector *row = arena_array(cx, Vector, columns->count);
    for (size_t i = 0; exprs && i < insert->positions.count; i++)
        exprs[insert->positions.items[i]] = cells[i];
    for (size_t i = 0; !failed(cx) && i < columns->count; i++) {
        values[i] = NULL_VALUE;
        if (!exprs[i] || value_of(cx, exprs[i], &values[i]))
            row[i] = vector_constant(physical_of(columns->items[i].type), &values[i]);
    }
    return failed(cx) ? NULL : row;
}

static bool find_stored_row(Context *cx, const Table *table, const Vector *row, int64_t *address)
{
    Vector *key = arena_array(cx, Vector, table->key.count);
    for (size_t i = 0; key && i < table->key.count; i++)
        key[i] = row[table->key.items[i]];
    return key && find_keys(cx, table, table->parts, key, 1, address);
}

static bool evaluate_update(Context *cx, const WriteTarget *target, const Expr **update, int64_t address, Vector *row)
{
    const Table *table = target->table;
    size_t count = table->columns.count;
    Batch stored = {arena_array(cx, Vector, count), count, 1};
    ColumnIdList layout = {0};
    uint32_t place = address_row(address);
    for (size_t i = 0; stored.columns && i < count; i++)
        if (!list_push(cx, &layout, target->stored.items[i].id) ||
            !read_column(cx, &cx->arena, &table->columns.items[i], table->parts.items[address_part(address)].part,
                         &place, 1, &stored.columns[i]))
            return false;
    Evaluator *evaluator = stored.columns ? evaluator_new(cx, update, count, layout) : NULL;
    return evaluator && evaluator_run(evaluator, &stored, row);
}

/* Takes one row of the VALUES, which sees the rows before it: a key may come twice. */
static bool insert_or_update(Statement *statement, size_t parameter_row, void *argument)
{
    Context *cx = statement->cx;
    AstStatement ast = *statement->ast;
    AstQuery one_row = *ast.insert.source;
    size_t values_row = *(const size_t *)argument;
    uint64_t number = parameter_row * one_row.rows.count + values_row + 1;
    one_row.rows = (AstExprList){one_row.rows.items + values_row, 1};
    ast.insert.source = &one_row;
    Insert insert;
    const Expr **update = prepare(statement, &ast, parameter_row, &insert) ? bind_update(cx, &insert) : NULL;
    const Rel *rel = update ? bind_source(cx, insert.target.binder, &insert, number - 1) : NULL;
    if (rel && rel->kind != REL_VALUES)
        return reject_at(cx, one_row.span, SQLSTATE_NOT_SUPPORTED, "ON DUPLICATE KEY UPDATE cannot hold a sub-query");
    const Table *table = insert.target.table;
    Vector *row = rel ? evaluate_new_row(cx, &insert, rel->values.cells) : NULL;
    int64_t address;
    if (!row || !find_stored_row(cx, table, row, &address))
        return false;
    if (address == NO_ADDRESS && ast.insert.on_duplicate == AST_DUPLICATE_UPDATE_ONLY)
        return true;
    if (address != NO_ADDRESS && !evaluate_update(cx, &insert.target, update, address, row))
        return false;
    RowSink sink = {table_writer_new(cx, statement->transaction, &(WriteSpec){table, WRITE_UPSERT}), &insert.target};
    return sink.writer && append_checked(cx, &sink, 0, &(Batch){row, table->columns.count, 1}, number) &&
           finish_writing(statement, sink.writer);
}

bool run_insert(Statement *statement)
{
    const AstInsert *ast = &statement->ast->insert;
    if (!updates_duplicates(ast)) {
        Insert insert;
        return prepare(statement, statement->ast, 0, &insert) && insert_all(statement, &insert);
    }
    if (!is_plain_values(ast->source))
        return reject_at(statement->cx, statement->ast->span, SQLSTATE_NOT_SUPPORTED,
                         "ON DUPLICATE KEY UPDATE takes VALUES; for a query, use MERGE");
    for (size_t parameter_row = 0; parameter_row < statement->parameters.row_count; parameter_row++)
        for (size_t row = 0; row < ast->source->rows.count; row++)
            if (!run_write_step(statement, insert_or_update, parameter_row, &row))
                return false;
    return true;
}

const Rel *insert_plan(Statement *statement, const AstStatement *write, WriteTarget *target)
{
    Insert insert;
    if (!prepare(statement, write, 0, &insert) ||
        (updates_duplicates(&write->insert) && !bind_update(statement->cx, &insert)))
        return NULL;
    *target = insert.target;
    return bind_source(statement->cx, target->binder, &insert, 0);
}
