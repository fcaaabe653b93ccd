/* Views. One is stored as the text of its query, with the columns that it had and the names that it uses. */
#include "service/access/account.h"
#include "service/ddl/support.h"
#include "sql/parser.h"

/* A column that stays keeps its id, so that what depends on it still holds. */
static void keep_column_ids(const Table *old, Table *view)
{
    for (size_t i = 0; i < view->columns.count; i++) {
        TableColumn *column = &view->columns.items[i];
        ptrdiff_t position = table_find_column(old, column->family, column->name);
        if (position >= 0 && strcmp(old->columns.items[position].name, column->name) == 0)
            column->id = old->columns.items[position].id;
    }
}

static bool put_in_place_of(Statement *statement, const Table *old, Table *view, DependencyList dependencies)
{
    keep_column_ids(old, view);
    for (size_t i = 0; i < old->columns.count; i++) {
        StoredColumnId id = old->columns.items[i].id;
        if (table_column_by_id(view, id) < 0 &&
            !transaction_drop_dependents(statement->cx, statement->transaction, old, id, statement->ast->cascade))
            return false;
    }
    return transaction_put_table(statement->cx, statement->transaction, view, dependencies);
}

const Table *view_base_table(Statement *statement, const Table *view)
{
    const AstQuery *query = view->view_text ? parse_query(statement->cx, string_of(view->view_text)) : NULL;
    if (!query || view->view_names_columns || query->kind != AST_QUERY_SELECT || query->with.count)
        return NULL;
    const AstSelect *select = query->select;
    const AstExpr *item = select->items.items[0].expr;
    if (select->items.count != 1 || item->kind != AST_STAR || item->arguments.count || !select->from ||
        select->from->kind != AST_TABLE_NAMED || select->from->column_aliases.count)
        return NULL;
    AstPath path = select->from->path;
    const char *schema = path.count > 1 ? path.items[path.count - 2].text : DEFAULT_SCHEMA;
    const Table *base = snapshot_find_table(statement->snapshot, view->project, schema, path_last(path).text);
    return base && !base->view_text && !base->is_temporary ? base : NULL;
}

bool view_follow_table(Statement *statement, const Table *view, const Table *table)
{
    Context *cx = statement->cx;
    DependencyList dependencies = table_object(view)->dependencies;
    Table changed = *view;
    changed.columns = (TableColumnList){0};
    for (size_t i = 0; i < table->columns.count; i++) {
        TableColumn column = table->columns.items[i];
        if (column.view && column.view != view->id)
            continue;
        if (!column.view && !depends_on(dependencies, table->id, column.id))
            list_push(cx, &dependencies, (Dependency){table->id, column.id, .is_by_name = true});
        column.view = 0;
        if (!append_column(cx, &changed, column, statement->ast->span))
            return false;
    }
    return !failed(cx) && put_in_place_of(statement, view, &changed, dependencies);
}

bool view_add_columns(Statement *statement, ObjectId id, AstColumnDefinitionList columns, bool if_absent)
{
    Context *cx = statement->cx;
    const Table *view = snapshot_table(statement->snapshot, id), *base = view_base_table(statement, view);
    Table table;
    if (!base || table_is_external(base))
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "only a view that is SELECT * of one local table can add columns");
    if (!table_copy(cx, base, &table))
        return false;
    for (size_t i = 0; i < columns.count; i++) {
        const AstColumnDefinition *definition = &columns.items[i];
        TableColumn column;
        if (if_absent && table_find_column(view, definition->family.text, definition->name.text) != COLUMN_ABSENT)
            continue;
        if (definition->primary_key || !definition->type.nullable)
            return reject_at(cx, definition->name.span, SQLSTATE_NOT_SUPPORTED,
                             "a column that a view adds must be nullable, and cannot join the key");
        if (!define_column(statement, definition, true, &column))
            return false;
        column.view = id;
        if (!append_column(cx, &table, column, definition->name.span))
            return false;
    }
    return transaction_put_table(cx, statement->transaction, &table, (DependencyList){0}) &&
           view_follow_table(statement, view, &table);
}

static bool define_view(Statement *statement, Table *view, DependencyList *dependencies)
{
    Context *cx = statement->cx;
    const AstCreateView *create = &statement->ast->create_view;
    Binder *binder = binder_for_stored_text(statement, dependencies);
    const Rel *query = binder ? bind_query(binder, create->query) : NULL;
    view->view_text = statement_portable_text(cx, statement->ast, create->query->span);
    view->view_names_columns = create->column_names.count > 0;
    if (!query || !view->view_text || !settle_dependencies(statement, dependencies))
        return false;
    const Table *base = view_base_table(statement, view);
    if (!base || base->columns.count != query->columns.count)
        return append_query_columns(cx, view, query, create->column_names, create->query->span);
    /* Names may repeat across the table's families. */
    for (size_t i = 0; i < base->columns.count; i++)
        if (!append_column(cx, view, base->columns.items[i], create->query->span))
            return false;
    return true;
}

static bool check_replaceable(Statement *statement, const Table *existing)
{
    const Table *base = view_base_table(statement, existing);
    for (size_t i = 0; base && i < base->columns.count; i++)
        if (base->columns.items[i].view == existing->id)
            return reject(statement->cx, SQLSTATE_NOT_SUPPORTED,
                          "view \"%s\" holds the data of the columns that it added: drop it first", existing->name);
    return existing->view_text ||
           reject(statement->cx, SQLSTATE_TABLE_EXISTS, "\"%s\" is a table, not a view", existing->name);
}

/* Binds the view again, and puts it with the types that its columns have now. */
static bool retype_view(Statement *statement, const Table *view)
{
    Context *cx = statement->cx;
    AstName names[] = {{snapshot_schema_name(statement->snapshot, view)}, {view->name}};
    BindOptions options = statement_bind_options(statement, 0);
    options.hooks.authorize = NULL; /* the types are the same for everyone */
    Binder *binder = binder_new(cx, &options);
    const Rel *rel = binder ? bind_whole_table(binder, (AstPath){names, COUNT_OF(names)}) : NULL;
    Table changed;
    if (!rel || !table_copy(cx, view, &changed))
        return false;
    for (size_t i = 0; i < MIN(rel->columns.count, changed.columns.count); i++)
        changed.columns.items[i].type = storable_type(rel->columns.items[i].type);
    return transaction_put_table(cx, statement->transaction, &changed, table_object(view)->dependencies);
}

bool retype_dependent_views(Statement *statement, ObjectId replaced)
{
    Context *cx = statement->cx;
    ObjectIdList reached = {0};
    if (!statement_refresh(statement) || !list_push(cx, &reached, replaced))
        return false;
    for (size_t next = 0; next < reached.count; next++) {
        ObjectList dependents = {0};
        if (!snapshot_dependents(cx, statement->snapshot, reached.items[next], 0, &dependents))
            return false;
        for (size_t i = 0; i < dependents.count; i++) {
            const Object *dependent = dependents.items[i];
            bool is_view = dependent->kind == OBJECT_TABLE && table_of(dependent)->view_text;
            if ((!is_view && dependent->kind != OBJECT_FUNCTION) || object_id_listed(reached, dependent->id))
                continue;
            if (!list_push(cx, &reached, dependent->id) || (is_view && !retype_view(statement, table_of(dependent))))
                return false;
        }
    }
    return true;
}

bool run_create_view(Statement *statement)
{
    Table view;
    const Table *existing;
    if (!start_definition(statement, false, &view, &existing))
        return false;
    if (existing && !statement->ast->or_replace)
        return true;
    if (existing) {
        view.id = existing->id;
        view.last_column_id = existing->last_column_id;
    }
    DependencyList dependencies = {0};
    if ((existing && !check_replaceable(statement, existing)) || !define_view(statement, &view, &dependencies))
        return false;
    bool put = existing ? refuse_cycle(statement, table_object(existing), dependencies) &&
                              put_in_place_of(statement, existing, &view, dependencies) &&
                              retype_dependent_views(statement, view.id)
                        : transaction_put_table(statement->cx, statement->transaction, &view, dependencies);
    AstColumnDefinitionList extra = statement->ast->create_view.extra_columns;
    return put &&
           (!extra.count || (statement_refresh(statement) && view_add_columns(statement, view.id, extra, false)));
}
