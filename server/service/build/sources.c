/* What a build must know of the sources that its model reads. */
#include "service/build/state.h"
#include "source/remote/remote.h"

static bool share_schema(const ExternalTable *a, const ExternalTable *b)
{
    return a->source == b->source && texts_equal(a->schema, b->schema);
}

static bool check_table(Context *cx, const Source *source, const Table *table, RemoteTableList remotes,
                        DependencyList used)
{
    const RemoteTable *remote = NULL;
    for (size_t i = 0; i < remotes.count; i++)
        if (share_schema(&remotes.items[i].external, &table->external) &&
            strcmp(remotes.items[i].external.name, table->external.name) == 0)
            remote = &remotes.items[i];
    if (!remote)
        return reject(cx, SQLSTATE_TABLE_NOT_FOUND, "source \"%s\" " REMOTE_SCHEMA_CHANGED ": table \"%s\" is gone",
                      source->name, table->external.name);
    for (size_t i = 0; i < used.count; i++) {
        if (used.items[i].object != table->id || !used.items[i].column)
            continue;
        const TableColumn *column = &table->columns.items[table_column_by_id(table, used.items[i].column)];
        if (!remote_table_has_column(remote, column))
            return reject(cx, SQLSTATE_COLUMN_NOT_FOUND,
                          "source \"%s\" " REMOTE_SCHEMA_CHANGED ": \"%s\" no longer has a column \"%s\" of type %s",
                          source->name, table->external.name, column->external.name, column->external.type);
    }
    return true;
}

/* Checks the tables that are in the same schema as this one, and returns their roles. */
static RoleSet check_schema(Context *cx, const Build *build, const Table *first)
{
    const Source *source = snapshot_source(cx, build->snapshot, first);
    DependencyList used = model_dependencies(cx, build->model);
    RemoteTableList remotes = {0};
    RoleSet checked = 0;
    if (failed(cx) || !remote_describe(cx, source, first->external.schema, &remotes))
        return 0;
    for (size_t role = 0; role < build->model->tables.count; role++) {
        const Table *table = model_table(build->snapshot, build->model, role);
        if (share_schema(&table->external, &first->external) && check_table(cx, source, table, remotes, used))
            checked |= role_bit(role);
    }
    return checked;
}

/* A column that has gained decimals would still be read, and stored rounded. */
bool build_check_sources(Build *build)
{
    bool reads_tables = false;
    for (size_t i = 0; i < build->targets.count; i++)
        reads_tables |= build->targets.items[i]->is_new;
    Context work;
    context_init_child(&work, build->cx);
    for (RoleSet left = reads_tables ? build->external : 0; left && !failed(&work);)
        left &= ~check_schema(&work, build, model_table(build->snapshot, build->model, (size_t)__builtin_ctzll(left)));
    return context_end_child(build->cx, &work);
}
