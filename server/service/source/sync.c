/* SYNC SOURCE: makes external tables of a source's tables, and brings those that exist up to date. */
#include "base/buffer.h"
#include "service/ddl/support.h"
#include "service/source/statements.h"
#include "shared/ascii.h"

typedef struct Sync {
    Statement *statement;
    const Source *source;
    ObjectList known; /* its external tables, as the statement began */
    Rows *report;
} Sync;

static const RowsColumn report_columns[] = {{"TABLE_SCHEM", TYPE_VARCHAR},
                                            {"TABLE_NAME", TYPE_VARCHAR},
                                            {"CHANGE", TYPE_VARCHAR},
                                            {"COLUMNS_LEFT_OUT", TYPE_VARCHAR}};

/* A name in lower case is how most sources keep one that was not quoted, so it is folded as such a name is here. */
static const char *local_name(Context *cx, const char *remote)
{
    bool is_plain = !remote[strspn(remote, "abcdefghijklmnopqrstuvwxyz_0123456789")];
    char *name = arena_text(cx, string_of(remote));
    for (char *at = name; is_plain && at && *at; at++)
        *at = ascii_upper(*at);
    return name;
}

static const char *column_name(Context *cx, const RemoteTable *remote, const char *name)
{
    const char *folded = local_name(cx, name);
    for (size_t i = 0; folded && i < remote->columns.count; i++)
        if (strcmp(remote->columns.items[i].external.name, folded) == 0)
            return name;
    return folded;
}

static bool is_table_of(const Table *table, const RemoteTable *remote)
{
    return texts_equal(table->external.schema, remote->external.schema) &&
           strcmp(table->external.name, remote->external.name) == 0;
}

/* Keeps the columns that are as they were, with their ids and names, and drops the others. */
static bool drop_changed_columns(Sync *sync, const Table *old, const RemoteTable *remote, Table *table)
{
    Statement *statement = sync->statement;
    for (size_t i = table->columns.count; i-- > 0;) {
        if (remote_table_has_column(remote, &old->columns.items[i]))
            continue;
        if (!transaction_drop_dependents(statement->cx, statement->transaction, old, old->columns.items[i].id,
                                         statement->ast->cascade))
            return false;
        remove_column(table, i);
    }
    return true;
}

static bool has_remote_column(const Table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (strcmp(table->columns.items[i].external.name, name) == 0)
            return true;
    return false;
}

/* Returns the names of those whose types SQL lacks here. */
static const char *add_new_columns(Context *cx, const RemoteTable *remote, Table *table)
{
    Buffer left_out = buffer_for(cx);
    for (size_t i = 0; i < remote->columns.count && !failed(cx); i++) {
        const RemoteColumn *column = &remote->columns.items[i];
        const char *name = column_name(cx, remote, column->external.name);
        TableColumn added = {.name = name, .type = column->type, .missing = NULL_VALUE, .external = column->external};
        if (column->type.id == TYPE_NULL)
            buffer_printf(cx, &left_out, "%s%s", left_out.length ? ", " : "", column->external.name);
        else if (name && !has_remote_column(table, column->external.name) &&
                 !append_column(cx, table, added, (Span){0}))
            break;
    }
    return buffer_finish_text(cx, &left_out);
}

static bool put_table(Sync *sync, Table *table, const char *change, const char *left_out)
{
    Statement *statement = sync->statement;
    Dependency on_source = {sync->source->id};
    return remote_estimate(statement->cx, sync->source, &table->external) &&
           transaction_put_table(statement->cx, statement->transaction, table, (DependencyList){&on_source, 1}) &&
           rows_add(sync->report, text_value(snapshot_schema_name(statement->snapshot, table)), text_value(table->name),
                    text_value(change), text_value(*left_out ? left_out : NULL));
}

static bool drop_table(Sync *sync, const Table *table)
{
    Statement *statement = sync->statement;
    return rows_add(sync->report, text_value(snapshot_schema_name(statement->snapshot, table)), text_value(table->name),
                    text_value("DROPPED"), NULL_VALUE) &&
           transaction_drop(statement->cx, statement->transaction, table->id, statement->ast->cascade);
}

static bool update_table(Sync *sync, const Table *old, const RemoteTable *remote)
{
    Context *cx = sync->statement->cx;
    Table table;
    if (!table_copy(cx, old, &table) || !drop_changed_columns(sync, old, remote, &table))
        return false;
    const char *left_out = add_new_columns(cx, remote, &table);
    if (!left_out || table.columns.count == 0)
        return left_out && drop_table(sync, old);
    table.external.estimated_rows = remote->external.estimated_rows;
    bool is_changed = table.columns.count != old->columns.count || table.last_column_id != old->last_column_id;
    return put_table(sync, &table, is_changed ? "CHANGED" : "UNCHANGED", left_out);
}

static ObjectId target_schema(Statement *statement, const char *remote)
{
    Context *cx = statement->cx;
    const char *name = statement->ast->sync.into.text;
    name = name ? name : remote ? local_name(cx, remote) : DEFAULT_SCHEMA;
    const Object *schema =
        name ? snapshot_find(statement->snapshot, OBJECT_SCHEMA, statement->project->id, name) : NULL;
    if (schema || !name)
        return schema ? schema->id : 0;
    ObjectId id = create_schema(statement, name, statement->ast->span);
    return id && statement_refresh(statement) ? id : 0;
}

static bool add_table(Sync *sync, const RemoteTable *remote)
{
    Statement *statement = sync->statement;
    Context *cx = statement->cx;
    Table table = {database_new_id(statement->service->database), statement->project->id,
                   target_schema(statement, remote->external.schema), local_name(cx, remote->external.name),
                   .external = remote->external};
    const char *left_out = failed(cx) ? NULL : add_new_columns(cx, remote, &table);
    if (!left_out || table.columns.count == 0)
        return left_out;
    const Object *other = snapshot_find(statement->snapshot, OBJECT_TABLE, table.schema, table.name);
    if (other && strcmp(other->name, table.name) == 0)
        return reject(cx, SQLSTATE_TABLE_EXISTS, "%s \"%s\" already exists; INTO names another schema",
                      object_noun(other), table.name);
    return put_table(sync, &table, "ADDED", left_out);
}

static bool is_wanted(AstNameList wanted, const char *name)
{
    for (size_t i = 0; i < wanted.count; i++)
        if (names_match(wanted.items[i].text, name))
            return true;
    return wanted.count == 0;
}

static const RemoteTable *find_remote(RemoteTableList remotes, const Table *table)
{
    for (size_t i = 0; i < remotes.count; i++)
        if (is_table_of(table, &remotes.items[i]))
            return &remotes.items[i];
    return NULL;
}

static bool is_known(const Sync *sync, const RemoteTable *remote)
{
    for (size_t i = 0; i < sync->known.count; i++)
        if (is_table_of(table_of(sync->known.items[i]), remote))
            return true;
    return false;
}

static bool update_known(Sync *sync, const char *schema, RemoteTableList remotes)
{
    for (size_t i = 0; i < sync->known.count; i++) {
        const Table *table = table_of(sync->known.items[i]);
        const RemoteTable *remote = find_remote(remotes, table);
        if ((!remote && !texts_equal(table->external.schema, schema)) ||
            !is_wanted(sync->statement->ast->sync.tables, table->external.name))
            continue;
        if (!(remote ? update_table(sync, table, remote) : drop_table(sync, table)))
            return false;
    }
    return true;
}

static bool refresh_all(Sync *sync)
{
    for (size_t i = 0; i < sync->known.count; i++) {
        const char *schema = table_of(sync->known.items[i])->external.schema;
        size_t first = 0;
        while (!texts_equal(table_of(sync->known.items[first])->external.schema, schema))
            first++;
        RemoteTableList remotes = {0};
        if (first == i && !(remote_describe(sync->statement->cx, sync->source, schema, &remotes) &&
                            update_known(sync, schema, remotes)))
            return false;
    }
    return true;
}

static bool check_found(Sync *sync, RemoteTableList remotes)
{
    Context *cx = sync->statement->cx;
    const AstSync *ast = &sync->statement->ast->sync;
    for (const AstName *name = ast->tables.items; ast->tables.count && name < ast->tables.items + ast->tables.count;
         name++) {
        size_t place = 0;
        while (place < remotes.count && !names_match(remotes.items[place].external.name, name->text))
            place++;
        if (place == remotes.count)
            return reject_at(cx, name->span, SQLSTATE_TABLE_NOT_FOUND, "source \"%s\" has no table \"%s\"",
                             sync->source->name, name->text);
    }
    return remotes.count > 0 ||
           reject_at(cx, ast->schema.span, SQLSTATE_SCHEMA_NOT_FOUND, "source \"%s\" has no tables in schema \"%s\"",
                     sync->source->name, ast->schema.text);
}

static bool sync_schema(Sync *sync)
{
    Context *cx = sync->statement->cx;
    const AstSync *ast = &sync->statement->ast->sync;
    if (!ast->schema.text && sync->source->dialect != SOURCE_DIALECT_GENERIC)
        return reject_at(cx, sync->statement->ast->span, SQLSTATE_SYNTAX, "name the SCHEMA that holds these tables");
    RemoteTableList remotes = {0};
    if (!remote_describe(cx, sync->source, ast->schema.text, &remotes) || !check_found(sync, remotes) ||
        !update_known(sync, ast->schema.text ? remotes.items[0].external.schema : NULL, remotes))
        return false;
    for (size_t i = 0; i < remotes.count; i++) {
        const RemoteTable *remote = &remotes.items[i];
        if (is_wanted(ast->tables, remote->external.name) && !is_known(sync, remote) && !add_table(sync, remote))
            return false;
    }
    return true;
}

bool run_sync_source(Statement *statement)
{
    const AstSync *ast = &statement->ast->sync;
    Sync sync = {statement, statement_source(statement)};
    if (!sync.source || !snapshot_dependents(statement->cx, statement->snapshot, sync.source->id, 0, &sync.known))
        return false;
    sync.report = statement_return_rows(statement, report_columns, COUNT_OF(report_columns));
    bool names_tables = ast->schema.text || ast->tables.count > 0;
    if (ast->into.text && !names_tables)
        return reject_at(statement->cx, ast->into.span, SQLSTATE_SYNTAX, "INTO needs a SCHEMA or TABLES before it");
    return sync.report && (names_tables ? sync_schema(&sync) : refresh_all(&sync));
}
