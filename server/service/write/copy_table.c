#include "service/write/copy_table.h"

#include "service/access/account.h"
#include "service/access/permission.h"
#include "service/ddl/support.h"
#include "service/small_plan.h"
#include "service/write/target.h"
#include "sql/parser.h"

static const SourceColumn reject_columns[] = {
    {"FILE_NAME", {TYPE_VARCHAR, .nullable = true}},   {"LINE_NUMBER", {TYPE_BIGINT, .nullable = true}},
    {"COLUMN_NAME", {TYPE_VARCHAR, .nullable = true}}, {"BAD_VALUE", {TYPE_VARCHAR, .nullable = true}},
    {"REASON", {TYPE_VARCHAR, .nullable = true}},
};

enum {
    REJECT_COLUMNS = COUNT_OF(reject_columns)
};

bool copy_table_exists(Statement *statement, AstPath name, bool *exists)
{
    *exists = statement_find_table(statement, name) != NULL;
    if (failed_with(statement->cx, SQLSTATE_TABLE_NOT_FOUND))
        context_clear_error(statement->cx);
    return !failed(statement->cx);
}

bool copy_create_table(Statement *statement, AstPath name, SourceColumnList columns)
{
    Context *cx = statement->cx;
    const AstStatement *copy = statement->ast;
    Table table;
    const Table *existing;
    statement->ast = &(AstStatement){.kind = STATEMENT_CREATE_TABLE, .name = name};
    bool is_started =
        statement_require(statement, RIGHT_MANAGEMENT) && start_definition(statement, false, &table, &existing);
    statement->ast = copy;
    if (!is_started)
        return false;
    for (size_t i = 0; i < columns.count; i++) {
        TableColumn column = {.name = columns.items[i].name,
                              .type = declared_type(statement, columns.items[i].type),
                              .missing = NULL_VALUE};
        if (strlen(column.name) > SQL_MAX_NAME_BYTES)
            return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "the heading of column %zu is over %d bytes", i + 1,
                          SQL_MAX_NAME_BYTES);
        if (!append_column(cx, &table, column, (Span){0}))
            return false;
    }
    return transaction_put_table(cx, statement->transaction, &table, (DependencyList){0}) &&
           statement_refresh(statement);
}

bool copy_may_write(Statement *statement, AstPath name)
{
    const Table *table;
    return check_permission(statement, &(AstStatement){.kind = STATEMENT_INSERT, .name = name}, &table);
}

bool copy_delete_rows(Statement *statement, AstPath name, const char *condition)
{
    Context *cx = statement->cx;
    AstTable table = {AST_TABLE_NAMED, .path = name};
    AstStatement ast = {.kind = STATEMENT_DELETE, .source = condition, .name = name, .change = {.target = &table}};
    if (condition && !(ast.change.where = parse_expression(cx, string_of(condition))))
        return false;
    const AstStatement *copy = statement->ast;
    statement->ast = &ast;
    bool is_deleted = run_change(statement);
    statement->ast = copy;
    statement->affected_rows = 0;
    return is_deleted && statement_refresh(statement);
}

bool copy_count_other_rows(Statement *statement, AstPath name, const char *condition, int64_t *count)
{
    Context *cx = statement->cx;
    const char *table = "";
    for (size_t i = 0; i < name.count && !failed(cx); i++) {
        const char *step = sql_quote_name(cx, name.items[i].text);
        table = step ? arena_printf(cx, "%s%s%s", table, i ? "." : "", step) : NULL;
    }
    if (failed(cx) || !statement_refresh(statement))
        return false;
    /* The line break ends any comment in the condition, which copy_delete_rows has parsed on its own. */
    const char *sql = arena_printf(cx, "SELECT COUNT(*) FROM %s WHERE (%s\n) IS NOT TRUE", table, condition);
    const AstQuery *query = sql ? parse_query(cx, string_of(sql)) : NULL;
    Binder *binder = query ? statement_binder(statement, 0) : NULL;
    ValueRows rows = {0};
    if (!binder || !run_small_plan(cx, statement->snapshot, bind_query(binder, query), &rows))
        return false;
    *count = value_row(&rows, 0)->integer;
    return true;
}

bool note_refused_input(Statement *statement, const Table *holder, const Table *target)
{
    if (holder->is_temporary || target->is_temporary || object_id_listed(holder->refused_by, target->id))
        return true;
    Table changed = *holder;
    return list_push(statement->cx, &changed.refused_by, target->id) &&
           transaction_put_table(statement->cx, statement->transaction, &changed, table_object(holder)->dependencies) &&
           statement_refresh(statement);
}

bool rejects_init(Context *cx, Rejects *rejects)
{
    Physical physicals[REJECT_COLUMNS];
    for (size_t i = 0; i < REJECT_COLUMNS; i++)
        physicals[i] = physical_of(reject_columns[i].type);
    *rejects = (Rejects){PTHREAD_MUTEX_INITIALIZER, column_store_new(cx, physicals, REJECT_COLUMNS)};
    return rejects->rows != NULL;
}

bool rejects_add(Context *cx, Rejects *rejects, const BadRow *row)
{
    const Value values[REJECT_COLUMNS] = {text_value(row->file),
                                          count_value(row->line),
                                          text_value(row->column),
                                          {.string = row->value},
                                          {.string = row->reason}};
    Vector columns[REJECT_COLUMNS];
    for (size_t i = 0; i < REJECT_COLUMNS; i++)
        columns[i] = vector_constant(physical_of(reject_columns[i].type), &values[i]);
    pthread_mutex_lock(&rejects->lock);
    bool added = column_store_append(cx, rejects->rows, columns, NULL, 1);
    pthread_mutex_unlock(&rejects->lock);
    return added;
}

static bool suits_rejects(const Table *table)
{
    for (size_t i = 0; i < MIN(table->columns.count, (size_t)REJECT_COLUMNS); i++) {
        if (!type_equal(table->columns.items[i].type, reject_columns[i].type))
            return false;
    }
    return table->columns.count == REJECT_COLUMNS && !table->view_text;
}

bool rejects_write(Statement *statement, const Rejects *rejects, const Table *refuser, const char *name)
{
    Context *cx = statement->cx;
    const AstTable *named = parse_from_clause(cx, string_of(name));
    bool exists;
    WriteTarget target;
    if (named && named->kind != AST_TABLE_NAMED)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "option REJECTS takes the name of a table");
    if (!named || !statement_refresh(statement) || !copy_table_exists(statement, named->path, &exists) ||
        (!exists && !copy_create_table(statement, named->path,
                                       (SourceColumnList){(SourceColumn *)reject_columns, REJECT_COLUMNS})) ||
        !copy_may_write(statement, named->path) || !write_target_open(statement, 0, named, &target))
        return false;
    if (!suits_rejects(target.named))
        return reject(cx, SQLSTATE_BAD_ARGUMENT,
                      "table \"%s\" cannot take rejects: name a new table, or one that COPY made", target.named->name);
    if (!note_refused_input(statement, target.table, refuser) || !write_target_open(statement, 0, named, &target))
        return false;
    TableWriter *writer = table_writer_new(cx, statement->transaction, &(WriteSpec){target.table});
    Vector columns[REJECT_COLUMNS];
    Batch batch = {columns, REJECT_COLUMNS};
    for (size_t first = 0; writer && first < rejects->rows->count; first += batch.count) {
        column_store_view(rejects->rows, first, &batch);
        if (!table_writer_append(cx, writer, 0, &batch, 0))
            return false;
    }
    uint64_t count;
    return writer && table_writer_finish(cx, writer, &count);
}
