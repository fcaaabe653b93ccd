/* SYSTEM.SOURCES and SYSTEM.EXTERNAL_TABLES. Neither shows a user's name, a password or a token. */
#include "catalog/source.h"
#include "service/system/system_view.h"
#include "service/system/visible_tables.h"

static void fill_sources(Statement *statement, Rows *rows)
{
    static const char *const dialects[SOURCE_DIALECT_COUNT] = {"Trino", "Spark", "PostgreSQL", "generic"};
    Context *cx = statement->cx;
    ObjectList sources = {0};
    if (!snapshot_children(cx, statement->snapshot, OBJECT_SOURCE, statement->project->id, &sources))
        return;
    bool sees_addresses = statement_has_right(statement, RIGHT_ADMINISTRATION);
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < sources.count; i++) {
        const Source *source = source_of(cx, sources.items[i]);
        if (!source)
            return;
        int64_t table_count = 0;
        for (size_t j = 0; j < tables.count; j++)
            table_count += tables.items[j].table->external.source == source->id;
        rows_add(rows, text_value(source->name), text_value(source_kind_name(source->kind)),
                 text_value(dialects[source->dialect]),
                 text_value(sees_addresses ? source->settings[SOURCE_ADDRESS] : NULL),
                 text_value(source->settings[SOURCE_CATALOG]), integer_value(source->timeout_seconds),
                 integer_value(source->is_writable), integer_value(table_count));
    }
}

static const RowsColumn source_columns[] = {{"SOURCE_NAME", TYPE_VARCHAR},    {"KIND", TYPE_VARCHAR},
                                            {"DIALECT", TYPE_VARCHAR},        {"ADDRESS", TYPE_VARCHAR},
                                            {"REMOTE_CATALOG", TYPE_VARCHAR}, {"TIMEOUT_SECONDS", TYPE_BIGINT},
                                            {"IS_WRITABLE", TYPE_BOOLEAN},    {"TABLE_COUNT", TYPE_BIGINT}};

const SystemView sources_view = {"SYSTEM",    "SOURCES",      "The other databases that this project reads",
                                 RIGHT_READ,  source_columns, COUNT_OF(source_columns),
                                 fill_sources};

static void fill_external_tables(Statement *statement, Rows *rows)
{
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < tables.count; i++) {
        const Table *table = tables.items[i].table;
        if (!table_is_external(table))
            continue;
        const ExternalTable *external = &table->external;
        bool shows_rows = external->estimated_rows > 0 && statement_sees_all_of(statement, table);
        rows_add(rows, text_value(tables.items[i].schema), text_value(table->name),
                 text_value(snapshot_object(statement->snapshot, external->source)->name), text_value(external->schema),
                 text_value(external->name), shows_rows ? count_value(external->estimated_rows) : NULL_VALUE);
    }
}

static const RowsColumn external_table_columns[] = {{"TABLE_SCHEM", TYPE_VARCHAR}, {"TABLE_NAME", TYPE_VARCHAR},
                                                    {"SOURCE_NAME", TYPE_VARCHAR}, {"REMOTE_SCHEMA", TYPE_VARCHAR},
                                                    {"REMOTE_NAME", TYPE_VARCHAR}, {"ESTIMATED_ROWS", TYPE_BIGINT}};

const SystemView external_tables_view = {"SYSTEM",
                                         "EXTERNAL_TABLES",
                                         "The tables whose rows are in a source",
                                         RIGHT_READ,
                                         external_table_columns,
                                         COUNT_OF(external_table_columns),
                                         fill_external_tables};
