/* ALTER TABLE and ALTER VIEW. Parts name their columns by id, so no change here rewrites a row. */
#include "service/ddl/support.h"

static bool put(Statement *statement, const Table *original, const Table *changed)
{
    return transaction_put_table(statement->cx, statement->transaction, changed,
                                 table_object(original)->dependencies) &&
           statement_refresh(statement);
}

static bool extend_key(Context *cx, Table *table, const AstColumnDefinition *definition)
{
    if (!table->key.count || !definition->type.nullable || definition->default_value || definition->family.text)
        return reject_at(cx, definition->name.span, SQLSTATE_NOT_SUPPORTED,
                         "an added column can only extend a key, and must be nullable with no default and no family");
    uint32_t position = (uint32_t)table->columns.count - 1;
    return list_push(cx, &table->key, position) && list_push(cx, &table->order, position);
}

static bool add_column(Statement *statement, Table *table, const AstColumnDefinition *definition)
{
    Context *cx = statement->cx;
    if (statement->ast->alter_table.conditional &&
        table_find_column(table, definition->family.text, definition->name.text) != COLUMN_ABSENT)
        return true;
    TableColumn column;
    if (!define_column(statement, definition, true, &column))
        return false;
    if (!column.type.nullable && column.missing.is_null && table->row_count > 0)
        return reject_at(cx, definition->name.span, SQLSTATE_CONSTRAINT_VIOLATION,
                         "table \"%s\" has rows, so NOT NULL column \"%s\" needs a default", table->name, column.name);
    return append_column(cx, table, column, definition->name.span) &&
           (!definition->primary_key || extend_key(cx, table, definition));
}

/* In Phoenix a view has whatever columns its table has. */
static bool update_views(Statement *statement, const Table *table)
{
    ObjectList dependents = {0};
    if (!statement->project->is_phoenix)
        return true;
    if (!snapshot_dependents(statement->cx, statement->snapshot, table->id, 0, &dependents))
        return false;
    for (size_t i = 0; i < dependents.count; i++) {
        const Table *view = dependents.items[i]->kind == OBJECT_TABLE ? table_of(dependents.items[i]) : NULL;
        if (view && view_base_table(statement, view) && !view_follow_table(statement, view, table))
            return false;
    }
    return !failed(statement->cx);
}

static bool add_columns(Statement *statement, const Table *original, Table *table)
{
    const AstAlterTable *alter = &statement->ast->alter_table;
    if (table->view_text)
        return view_add_columns(statement, table->id, alter->columns, alter->conditional);
    for (size_t i = 0; i < alter->columns.count; i++)
        if (!add_column(statement, table, &alter->columns.items[i]))
            return false;
    return put(statement, original, table) && update_views(statement, table);
}

static bool check_droppable(Context *cx, const Table *table, size_t position, Span span)
{
    const char *name = table->columns.items[position].name;
    for (size_t i = 0; i < table->order.count; i++)
        if (table->order.items[i] == position)
            return reject_at(cx, span, SQLSTATE_SYNTAX, "column \"%s\" cannot be dropped: it is part of the %s", name,
                             table->key.count ? "primary key" : "table's order");
    size_t others = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        others += i != position && !table->columns.items[i].view;
    return others > 0 || reject_at(cx, span, SQLSTATE_SYNTAX, "column \"%s\" cannot be dropped: it is the last", name);
}

/* -1 with no error for a column that IF EXISTS passes over. */
static ptrdiff_t find_dropped(Statement *statement, const Table *table, AstPath path)
{
    Context *cx = statement->cx;
    ptrdiff_t position = find_column_at(cx, table, path);
    if (statement->ast->alter_table.conditional && failed_with(cx, SQLSTATE_COLUMN_NOT_FOUND))
        context_clear_error(cx);
    return position;
}

static bool drop_stored_column(Statement *statement, Table *table, size_t position, Span span)
{
    if (!check_droppable(statement->cx, table, position, span) ||
        !transaction_drop_dependents(statement->cx, statement->transaction, table, table->columns.items[position].id,
                                     statement->ast->cascade))
        return false;
    remove_column(table, position);
    return true;
}

static ptrdiff_t find_own_column(const Table *base, ObjectId view, const TableColumn *column)
{
    for (size_t i = 0; base && i < base->columns.count; i++)
        if (base->columns.items[i].view == view && strcmp(base->columns.items[i].name, column->name) == 0)
            return (ptrdiff_t)i;
    return -1;
}

static bool drop_view_column(Statement *statement, ObjectId id, AstPath path)
{
    Context *cx = statement->cx;
    const Table *view = snapshot_table(statement->snapshot, id), *base = view_base_table(statement, view);
    ptrdiff_t position = find_dropped(statement, view, path);
    if (position < 0)
        return !failed(cx);
    ptrdiff_t stored = find_own_column(base, id, &view->columns.items[position]);
    if (!base || stored < 0)
        return reject_at(cx, path.items[0].span, SQLSTATE_NOT_SUPPORTED, "a view can drop only a column that it added");
    Table table;
    return table_copy(cx, base, &table) && drop_stored_column(statement, &table, (size_t)stored, path.items[0].span) &&
           view_follow_table(statement, view, &table) && put(statement, base, &table);
}

static bool drop_columns(Statement *statement, const Table *original, Table *table)
{
    AstPathList paths = statement->ast->alter_table.dropped;
    for (size_t i = 0; i < paths.count && !failed(statement->cx); i++) {
        AstPath path = paths.items[i];
        ptrdiff_t position = find_dropped(statement, table, path);
        if (position >= 0 && table->view_text)
            drop_view_column(statement, table->id, path);
        else if (position >= 0)
            drop_stored_column(statement, table, (size_t)position, path.items[0].span);
    }
    return !failed(statement->cx) && (table->view_text || put(statement, original, table));
}

/* A column of 0 stands for the table itself. */
static bool check_renamable(Statement *statement, const Table *table, StoredColumnId column, const char *name)
{
    ObjectList dependents = {0};
    if (!snapshot_dependents(statement->cx, statement->snapshot, table->id, column, &dependents))
        return false;
    for (size_t i = 0; i < dependents.count; i++) {
        const Object *dependent = dependents.items[i];
        for (size_t j = 0; j < dependent->dependencies.count; j++) {
            const Dependency *dependency = &dependent->dependencies.items[j];
            if (dependency->object == table->id && dependency->column == column && dependency->is_by_name)
                return reject(statement->cx, SQLSTATE_DEPENDENT_OBJECTS,
                              "cannot rename \"%s\": %s \"%s\" uses that name", name, object_noun(dependent),
                              dependent->name);
        }
    }
    return true;
}

static bool rename_column(Statement *statement, const Table *original, Table *table)
{
    Context *cx = statement->cx;
    const AstAlterTable *alter = &statement->ast->alter_table;
    ptrdiff_t position = find_column_at(cx, table, path_of_name(&alter->old_name));
    if (position < 0)
        return false;
    TableColumn *column = &table->columns.items[position], renamed = *column;
    if (table->view_text || column->view)
        return reject_at(cx, alter->old_name.span, SQLSTATE_NOT_SUPPORTED,
                         "a view's columns are renamed with CREATE OR REPLACE VIEW");
    renamed.name = alter->new_name.text;
    Table trial = *original;
    if (!append_column(cx, &trial, renamed, alter->new_name.span) ||
        !check_renamable(statement, table, column->id, column->name))
        return false;
    *column = renamed;
    return put(statement, original, table);
}

static bool rename_table(Statement *statement, const Table *original, Table *table)
{
    AstName name = statement->ast->alter_table.new_name;
    const Object *other = snapshot_find(statement->snapshot, OBJECT_TABLE, table_object(original)->parent, name.text);
    if (other && strcmp(other->name, name.text) == 0)
        return reject_at(statement->cx, name.span, SQLSTATE_TABLE_EXISTS, "%s \"%s\" already exists",
                         object_noun(other), name.text);
    table->name = name.text;
    return check_renamable(statement, table, 0, original->name) && put(statement, original, table);
}

static bool set_options(Statement *statement, const Table *original, Table *table)
{
    return apply_table_options(statement->cx, table, statement->ast->options) && put(statement, original, table);
}

bool run_alter_table(Statement *statement)
{
    static bool (*const actions[])(Statement *, const Table *, Table *) = {
        [AST_ALTER_ADD_COLUMNS] = add_columns,     [AST_ALTER_DROP_COLUMNS] = drop_columns,
        [AST_ALTER_RENAME_COLUMN] = rename_column, [AST_ALTER_RENAME] = rename_table,
        [AST_ALTER_SET_OPTIONS] = set_options,
    };
    const Table *original = statement_table(statement);
    Table table;
    if (!original || !table_copy(statement->cx, original, &table))
        return !failed(statement->cx);
    bool changes_columns = statement->ast->alter_table.action == AST_ALTER_ADD_COLUMNS ||
                           statement->ast->alter_table.action == AST_ALTER_DROP_COLUMNS;
    if (changes_columns && table_is_external(original))
        return reject(statement->cx, SQLSTATE_NOT_SUPPORTED,
                      "the columns of external table \"%s\" come from SYNC SOURCE", original->name);
    return actions[statement->ast->alter_table.action](statement, original, &table);
}
