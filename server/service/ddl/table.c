/* CREATE TABLE and DROP TABLE. */
#include "service/access/caller.h"
#include "service/ddl/support.h"
#include "service/write/target.h"

static bool push_position(Context *cx, const Table *table, PositionList *list, AstPath path)
{
    ptrdiff_t position = find_column_at(cx, table, path);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == position)
            return reject_at(cx, path.items[0].span, SQLSTATE_SYNTAX, "column \"%s\" is named twice",
                             table->columns.items[position].name);
    return position >= 0 && list_push(cx, list, (uint32_t)position);
}

static bool list_positions(Context *cx, const Table *table, AstKeyColumnList columns, PositionList *list)
{
    for (size_t i = 0; i < columns.count; i++)
        if (!push_position(cx, table, list, path_of_name(&columns.items[i].name)))
            return false;
    return true;
}

static bool require_no_key(Context *cx, const Table *table, Span span)
{
    return table->key.count == 0 ||
           reject_at(cx, span, SQLSTATE_SYNTAX,
                     "a table has one primary key; for several columns write PRIMARY KEY (a, b)");
}

static bool define_columns(Statement *statement, Table *table)
{
    Context *cx = statement->cx;
    AstColumnDefinitionList definitions = statement->ast->create_table.columns;
    for (uint32_t i = 0; i < definitions.count; i++) {
        const AstColumnDefinition *definition = &definitions.items[i];
        TableColumn column;
        if (!define_column(statement, definition, false, &column) ||
            !append_column(cx, table, column, definition->name.span))
            return false;
        if (definition->primary_key &&
            !(require_no_key(cx, table, definition->name.span) && list_push(cx, &table->key, i)))
            return false;
    }
    return true;
}

static const StoredColumnId *ids_at(Context *cx, const Table *table, PositionList positions)
{
    StoredColumnId *ids = arena_array(cx, StoredColumnId, positions.count);
    for (size_t i = 0; ids && i < positions.count; i++)
        ids[i] = table->columns.items[positions.items[i]].id;
    return ids;
}

/* The table that is being defined is not in the snapshot yet. */
static const Table *referenced_table(Statement *statement, const Table *table, AstPath path)
{
    const Object *schema =
        path.count == 2 ? snapshot_find(statement->snapshot, OBJECT_SCHEMA, statement->project->id, path.items[0].text)
                        : NULL;
    bool is_beside = path.count == 1 || (schema && schema->id == table->schema);
    if (is_beside && strcmp(path_last(path).text, table->name) == 0)
        return table;
    const Table *other = statement_find_table(statement, path);
    /* Errors would tell of the columns and the key that the caller may not see. */
    if (other && caller_table_access(statement->cx, statement->caller, other).readable)
        return fail_at(statement->cx, path_span(path), SQLSTATE_ACCESS_DENIED,
                       "access denied: a foreign key needs the right to read every column of \"%s\"", other->name);
    return other;
}

static bool define_foreign_key(Statement *statement, Table *table, const AstConstraint *constraint)
{
    Context *cx = statement->cx;
    const Table *other = referenced_table(statement, table, constraint->references);
    PositionList own = {0}, referenced = {0};
    if (!other || !list_positions(cx, table, constraint->columns, &own))
        return false;
    for (size_t i = 0; i < constraint->referenced.count; i++)
        if (!push_position(cx, other, &referenced, path_of_name(&constraint->referenced.items[i])))
            return false;
    referenced = referenced.count ? referenced : other->key;
    if (referenced.count != own.count)
        return reject_at(cx, constraint->span, SQLSTATE_SYNTAX, "the foreign key has %zu columns, but refers to %zu",
                         own.count, referenced.count);
    ForeignKey key = {constraint->name.text, other->id, ids_at(cx, table, own), ids_at(cx, other, referenced),
                      own.count};
    return !failed(cx) && list_push(cx, &table->foreign_keys, key);
}

/* The primary key first, since a foreign key may refer to it. */
static bool define_constraints(Statement *statement, Table *table)
{
    Context *cx = statement->cx;
    AstConstraintList constraints = statement->ast->create_table.constraints;
    for (size_t i = 0; i < constraints.count; i++) {
        const AstConstraint *constraint = &constraints.items[i];
        if (constraint->references.count)
            continue;
        if (!require_no_key(cx, table, constraint->span) ||
            !list_positions(cx, table, constraint->columns, &table->key))
            return false;
        table->key_name = constraint->name.text;
    }
    for (size_t i = 0; i < constraints.count; i++)
        if (constraints.items[i].references.count && !define_foreign_key(statement, table, &constraints.items[i]))
            return false;
    return true;
}

/* Phoenix lets the columns of a longer key be NULL. */
static bool settle_key(Statement *statement, Table *table)
{
    for (size_t i = 0; i < table->key.count; i++) {
        TableColumn *column = &table->columns.items[table->key.items[i]];
        if (column->family)
            return reject(statement->cx, SQLSTATE_SYNTAX, "key column \"%s\" cannot be in a family", column->name);
        column->type.nullable &= statement->project->is_phoenix && table->key.count > 1;
    }
    table->order = table->key;
    return true;
}

static bool define_order(Context *cx, Table *table, AstOrderList order)
{
    for (size_t i = 0; i < order.count; i++) {
        const AstExpr *column = order.items[i].expr;
        if (table->key.count)
            return reject_at(cx, column->span, SQLSTATE_SYNTAX, "a table with a primary key is ordered by that key");
        if (column->kind != AST_COLUMN)
            return reject_at(cx, column->span, SQLSTATE_SYNTAX, "a table is ordered by columns, not by expressions");
        if (!push_position(cx, table, &table->order, column->path))
            return false;
    }
    return true;
}

/* The query is bound before the table exists, so that it reads a table that is being replaced. */
static const Rel *bind_contents(Statement *statement, Table *table)
{
    Context *cx = statement->cx;
    const AstCreateTable *create = &statement->ast->create_table;
    Binder *binder = statement_binder(statement, 0);
    if (binder && !table->columns.count) {
        const Rel *query = bind_query(binder, create->query);
        if (!query || !append_query_columns(cx, table, query, create->column_names, create->query->span))
            return NULL;
    }
    BindTarget *targets = binder ? arena_array(cx, BindTarget, table->columns.count) : NULL;
    for (size_t i = 0; targets && i < table->columns.count; i++)
        targets[i].type = table->columns.items[i].type;
    return targets ? bind_query_into(binder, create->query, targets, table->columns.count) : NULL;
}

static bool fill(Statement *statement, ObjectId id, const Rel *planned)
{
    Context *cx = statement->cx;
    const Snapshot *view = transaction_view(cx, statement->transaction);
    TableWriter *writer =
        view ? table_writer_new(cx, statement->transaction, &(WriteSpec){snapshot_table(view, id)}) : NULL;
    return writer && write_planned_rows(statement, planned, &(RowSink){writer}) && finish_writing(statement, writer);
}

static bool drop_named(Statement *statement, const Table *table, bool is_view)
{
    if (is_view != (table->view_text != NULL))
        return reject_at(statement->cx, statement->ast->name.items[0].span, SQLSTATE_SYNTAX, "\"%s\" is a %s, not a %s",
                         table->name, object_noun(table_object(table)), is_view ? "view" : "table");
    return transaction_drop(statement->cx, statement->transaction, table->id, statement->ast->cascade);
}

/* The new table would show every row to all who may read its schema. */
static bool refuse_losing_policies(Statement *statement, const Table *replaced)
{
    ObjectList policies = {0};
    return snapshot_children(statement->cx, statement->snapshot, OBJECT_POLICY, replaced->id, &policies) &&
           (policies.count == 0 ||
            reject(statement->cx, SQLSTATE_DEPENDENT_OBJECTS,
                   "cannot replace table \"%s\": it would lose row policy \"%s\". TRUNCATE and INSERT keep it",
                   replaced->name, policies.items[0]->name));
}

bool run_create_table(Statement *statement)
{
    Context *cx = statement->cx;
    const AstCreateTable *create = &statement->ast->create_table;
    Table table;
    const Table *existing;
    if (!start_definition(statement, create->temporary, &table, &existing))
        return false;
    if (existing && !statement->ast->or_replace)
        return true;
    if (existing && !refuse_losing_policies(statement, existing))
        return false;
    table.is_immutable = create->immutable;
    table.delete_on_commit = create->delete_on_commit;
    if (table.delete_on_commit && !table.is_temporary)
        return reject_at(cx, statement->ast->span, SQLSTATE_SYNTAX, "ON COMMIT is only for a temporary table");
    if (!define_columns(statement, &table))
        return false;
    const Rel *contents = create->query ? statement_plan(statement, bind_contents(statement, &table)) : NULL;
    if (!table.columns.count)
        return reject_at(cx, statement->ast->span, SQLSTATE_SYNTAX, "a table needs at least one column");
    return !failed(cx) && define_constraints(statement, &table) && settle_key(statement, &table) &&
           define_order(cx, &table, create->order) && apply_table_options(cx, &table, statement->ast->options) &&
           (!existing || drop_named(statement, existing, false)) &&
           transaction_put_table(cx, statement->transaction, &table, (DependencyList){0}) &&
           (!contents || create->no_data || fill(statement, table.id, contents));
}

static bool drop_columns_of_view(Statement *statement, const Table *base, ObjectId view)
{
    Table table;
    if (!table_copy(statement->cx, base, &table))
        return false;
    for (size_t i = table.columns.count; i-- > 0;) {
        if (table.columns.items[i].view != view)
            continue;
        if (!transaction_drop_dependents(statement->cx, statement->transaction, base, table.columns.items[i].id,
                                         statement->ast->cascade))
            return false;
        remove_column(&table, i);
    }
    return table.columns.count == base->columns.count ||
           transaction_put_table(statement->cx, statement->transaction, &table, (DependencyList){0});
}

bool run_drop_table(Statement *statement)
{
    const Table *table = statement_table(statement);
    if (!table)
        return !failed(statement->cx);
    const Table *base = view_base_table(statement, table);
    return !failed(statement->cx) && drop_named(statement, table, statement->ast->kind == STATEMENT_DROP_VIEW) &&
           (!base || drop_columns_of_view(statement, base, table->id));
}
