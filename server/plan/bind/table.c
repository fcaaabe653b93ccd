/* The one place where a name becomes a table, and so where access rights and row policies take effect. */
#include "plan/bind/binding.h"
#include "plan/bind/near_name.h"
#include "sql/parser.h"

bool is_current_project(const Binder *binder, const char *name)
{
    /* Kylin's clients call every project defaultCatalog. */
    return names_match(name, "defaultCatalog") ||
           (binder->options.project && names_match(name, binder->options.project->name));
}

static const char *schema_of_path(const Binder *binder, AstPath path, bool *is_valid)
{
    *is_valid = path.count < 3 || (path.count == 3 && is_current_project(binder, path.items[0].text));
    return path.count > 1 ? path.items[path.count - 2].text : NULL;
}

static bool authorize(Binder *binder, const Table *table, TableAccess *access)
{
    const BindHooks *hooks = &binder->options.hooks;
    *access = (TableAccess){0};
    return (!hooks->authorize || hooks->authorize(binder->cx, hooks->argument, table, access)) && !access->is_hidden;
}

/* Stored text means the same to every connection, so it sees no temporary table. */
static const Table *look_up(const Binder *binder, const char *schema, const char *name)
{
    const BindOptions *options = &binder->options;
    if (!binder->stored)
        return snapshot_find_table(options->snapshot, options->project->id, schema, name);
    const Table *found =
        snapshot_find_table(options->snapshot, options->project->id, schema ? schema : DEFAULT_SCHEMA, name);
    const Object *meant = object_as_defined(binder, found ? table_object(found) : NULL, OBJECT_TABLE, schema, name);
    return meant ? table_of(meant) : NULL;
}

/* NULL with no error if the caller can see no such table. */
static const Table *find_table(Binder *binder, AstPath path, TableAccess *access)
{
    bool is_valid;
    const char *schema = schema_of_path(binder, path, &is_valid), *name = path_last(path).text;
    const Table *table = is_valid && binder->options.project ? look_up(binder, schema, name) : NULL;
    if (!table || (is_case_sensitive(binder) && strcmp(table->name, name) != 0))
        return NULL;
    return authorize(binder, table, access) && note_dependency(binder, table->id, 0) ? table : NULL;
}

static const Table *nearest_table(Binder *binder, NearName *near)
{
    Context *cx = binder->cx;
    const Snapshot *snapshot = binder->options.snapshot;
    ObjectList schemas = {0}, tables = {0};
    const Table *nearest = NULL;
    if (!binder->options.project ||
        !snapshot_children(cx, snapshot, OBJECT_SCHEMA, binder->options.project->id, &schemas))
        return NULL;
    for (size_t i = 0; i < schemas.count; i++)
        if (!snapshot_children(cx, snapshot, OBJECT_TABLE, schemas.items[i]->id, &tables))
            return NULL;
    for (size_t i = 0; i < tables.count; i++) {
        NearName trial = *near;
        TableAccess access;
        near_name_offer(&trial, tables.items[i]->name);
        if (trial.distance < near->distance && authorize(binder, table_of(tables.items[i]), &access)) {
            *near = trial;
            nearest = table_of(tables.items[i]);
        }
        /* A refusal must not name a table that the statement did not. */
        context_clear_error(cx);
    }
    return nearest;
}

static void *report_missing_table(Binder *binder, AstPath path)
{
    Context *cx = binder->cx;
    if (failed(cx))
        return NULL;
    NearName near = near_name(path_last(path).text);
    const Table *nearest = nearest_table(binder, &near);
    const char *schema = nearest ? snapshot_schema_name(binder->options.snapshot, nearest) : NULL;
    if (schema && (path.count > 1 || strcmp(schema, DEFAULT_SCHEMA) != 0))
        near.best = arena_printf(cx, "%s.%s", schema, nearest->name);
    return fail_at(cx, path_span(path), SQLSTATE_TABLE_NOT_FOUND, "table \"%s\" not found%s", path_text(cx, path),
                   near_name_hint(cx, &near));
}

const Table *binder_find_table(Binder *binder, AstPath path)
{
    TableAccess access;
    const Table *table = find_table(binder, path, &access);
    return table ? table : report_missing_table(binder, path);
}

static const Expr *bind_policy(Binder *binder, const Table *table, const TableAccess *access, Range range, Span span)
{
    Scope scope = {.binder = binder, .ranges = {&range, 1}, .clause.name = "a row policy"};
    StoredText text = {access->policy_uses};
    enter_stored_text(binder, &text);
    const AstExpr *ast =
        range_as_defined(binder, table, &range) ? parse_expression(binder->cx, string_of(access->policy)) : NULL;
    const Expr *policy = ast ? bind_condition(&scope, ast) : NULL;
    leave_stored_text(binder, span, "the row policy of", range.name);
    return policy;
}

static bool describe_scan(Binder *binder, const Table *table, RelScan *scan, Range *range)
{
    Context *cx = binder->cx;
    size_t count = table->columns.count + binder->options.with_addresses;
    ObjectId view = binder->stored ? binder->stored->view : 0;
    ScanColumn *columns = scratch_array(cx, &cx->arena, ScanColumn, count);
    const char **names = scratch_array(cx, &cx->arena, const char *, count);
    range->columns = scratch_array(cx, &cx->arena, ScopeColumn, count);
    range->column_count = count;
    if (failed(cx))
        return false;
    for (size_t i = 0; i < count; i++) {
        ColumnId id = context_new_id(cx);
        if (i < table->columns.count) {
            const TableColumn *column = &table->columns.items[i];
            columns[i] = table_scan_column(table, i, id);
            range->columns[i] = (ScopeColumn){{id, column->type, column->name},
                                              column->family,
                                              column->id,
                                              .needs_naming = column->view && column->view != view};
        } else {
            columns[i] = (ScanColumn){.id = id, .stored = STORED_COLUMN_ADDRESS, .type.id = TYPE_BIGINT};
            range->columns[i] = (ScopeColumn){{id, columns[i].type, ADDRESS_COLUMN_NAME}, .needs_naming = true};
        }
        names[i] = range->columns[i].column.name;
    }
    scan->spec = (ScanSpec){.parts = table->parts, .columns = columns, .column_count = count, .output_count = count};
    scan->column_names = names;
    return true;
}

static const Rel *bind_stored_table(Binder *binder, const AstTable *ast, const Table *table, const TableAccess *access,
                                    Range *range)
{
    Context *cx = binder->cx;
    RelScan scan = {.table = table, .name = table->name, .alias = ast->alias.text};
    if (!describe_scan(binder, table, &scan, range) || !binder_spend(binder, ast->span, table->columns.count / 8))
        return NULL;
    if (!access->policy)
        return rel_scan(cx, &scan);
    const Expr *policy = bind_policy(binder, table, access, *range, ast->span);
    if (!policy)
        return NULL;
    if (expr_contains(policy, EXPR_SUBQUERY))
        return rel_filter(cx, rel_scan(cx, &scan), policy);
    return expr_collect_conjuncts(cx, policy, &scan.spec.filters) ? rel_scan(cx, &scan) : NULL;
}

/* If a star has left out what the caller may not read, the view's columns are found by name. One that is not found
 * gets no name, and no name finds it. */
static bool find_view_columns(Binder *binder, const Table *view, const Rel *rel, Range *range)
{
    Context *cx = binder->cx;
    bool positions_hold = !binder->has_hidden_columns && rel->columns.count == view->columns.count;
    if (view->view_names_columns && !positions_hold)
        return reject(cx, SQLSTATE_COLUMN_NOT_FOUND, "its * does not give the columns that the view was made with");
    range->column_count = view->columns.count;
    if (!(range->columns = arena_array(cx, ScopeColumn, view->columns.count)))
        return false;
    for (size_t i = 0; i < view->columns.count; i++) {
        const TableColumn *column = &view->columns.items[i];
        size_t found = i, matches = positions_hold;
        for (size_t j = 0; !positions_hold && j < rel->columns.count; j++) {
            if (strcmp(rel->columns.items[j].name, column->name) == 0) {
                found = j;
                matches++;
            }
        }
        if (matches > 1)
            return reject(cx, SQLSTATE_SYNTAX, "column \"%s\" has become ambiguous", column->name);
        range->columns[i] = (ScopeColumn){.family = column->family, .stored = column->id, .needs_naming = !matches};
        if (matches)
            range->columns[i].column =
                (Column){rel->columns.items[found].id, rel->columns.items[found].type, column->name};
    }
    return true;
}

static const Rel *bind_view(Binder *binder, const AstTable *ast, const Table *view, const TableAccess *access,
                            Range *range)
{
    Context *cx = binder->cx;
    StoredText text = {table_object(view)->dependencies, view->id};
    bool had_hidden_columns = binder->has_hidden_columns;
    binder->has_hidden_columns = false;
    enter_stored_text(binder, &text);
    const AstQuery *query = parse_query(cx, string_of(view->view_text));
    const Rel *rel = query ? bind_query(binder, query) : NULL;
    if (rel && !find_view_columns(binder, view, rel, range))
        rel = NULL;
    leave_stored_text(binder, ast->span, "view", view->name);
    range->has_hidden_columns = binder->has_hidden_columns;
    binder->has_hidden_columns = had_hidden_columns;
    return rel && access->policy ? rel_filter(cx, rel, bind_policy(binder, view, access, *range, ast->span)) : rel;
}

static void hide_columns(const Table *table, const bool *readable, Range *range)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (readable[i])
            continue;
        hide_column(&range->columns[i]);
        range->has_hidden_columns = true;
    }
}

static const Rel *bind_system_view(Binder *binder, AstPath path, Range *range)
{
    const BindHooks *hooks = &binder->options.hooks;
    bool is_valid;
    const char *schema = schema_of_path(binder, path, &is_valid), *name = path_last(path).text;
    const Rel *rel =
        is_valid && hooks->find_system_view ? hooks->find_system_view(binder->cx, hooks->argument, schema, name) : NULL;
    if (!rel)
        return report_missing_table(binder, path);
    if (!range_of_columns(binder->cx, name, rel->columns, range))
        return NULL;
    range->schema = schema;
    return rel;
}

static const Rel *bind_catalog_table(Binder *binder, const AstTable *ast, Range *range)
{
    TableAccess access;
    const Table *table = find_table(binder, ast->path, &access);
    if (!table)
        return failed(binder->cx) ? NULL : bind_system_view(binder, ast->path, range);
    *range = (Range){table->name, snapshot_schema_name(binder->options.snapshot, table), .object = table->id};
    const Rel *rel = (table->view_text ? bind_view : bind_stored_table)(binder, ast, table, &access, range);
    if (rel && access.readable)
        hide_columns(table, access.readable, range);
    return rel && (!binder->stored || range_as_defined(binder, table, range)) ? rel : NULL;
}

const Rel *bind_named_table(Scope *parent, const AstTable *ast, Range *range)
{
    Binder *binder = parent->binder;
    const Rel *rel = ast->path.count == 1 ? bind_common_table(parent, ast->path.items[0]) : NULL;
    if (rel || failed(binder->cx))
        return rel && range_of_columns(binder->cx, ast->path.items[0].text, rel->columns, range) ? rel : NULL;
    rel = bind_catalog_table(binder, ast, range);
    return rel && list_push(binder->cx, &binder->table_uses, *range) ? rel : NULL;
}
