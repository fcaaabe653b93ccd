/* SYSTEM.FOREIGN_KEYS: the keys that tables declare, each once. */
#include "service/caller.h"
#include "service/system_view.h"

typedef struct Reference {
    const Table *from;
    ForeignKey key;
} Reference;

typedef LIST(Reference) ReferenceList;

static bool same_reference(const Reference *a, const Reference *b)
{
    size_t bytes = a->key.column_count * sizeof(StoredColumnId);
    return a->from == b->from && a->key.table == b->key.table && a->key.column_count == b->key.column_count &&
           memcmp(a->key.columns, b->key.columns, bytes) == 0 &&
           memcmp(a->key.referenced, b->key.referenced, bytes) == 0;
}

static void add_reference(Context *cx, ReferenceList *references, Reference reference)
{
    for (size_t i = 0; i < references->count; i++)
        if (same_reference(&references->items[i], &reference))
            return;
    list_push(cx, references, reference);
}

static bool sees_columns(Statement *statement, const Table *table, const StoredColumnId *columns, size_t count)
{
    TableAccess access = caller_table_access(statement->cx, statement->caller, table);
    for (size_t i = 0; i < count; i++) {
        ptrdiff_t place = table_column_by_id(table, columns[i]);
        if (place < 0 || (access.readable && !access.readable[place]))
            return false;
    }
    return !access.is_hidden;
}

static Value column_name(const Table *table, StoredColumnId column)
{
    return text_value(table->columns.items[table_column_by_id(table, column)].name);
}

static void add_rows(Statement *statement, Rows *rows, const Reference *reference)
{
    const ForeignKey *key = &reference->key;
    const Table *from = reference->from, *to = snapshot_table(statement->snapshot, key->table);
    if (!to || !sees_columns(statement, from, key->columns, key->column_count) ||
        !sees_columns(statement, to, key->referenced, key->column_count))
        return;
    for (size_t i = 0; i < key->column_count; i++)
        rows_add(rows, text_value(snapshot_schema_name(statement->snapshot, to)), text_value(to->name),
                 column_name(to, key->referenced[i]), text_value(snapshot_schema_name(statement->snapshot, from)),
                 text_value(from->name), column_name(from, key->columns[i]), integer_value((int64_t)i + 1),
                 text_value(key->name));
}

static void fill_foreign_keys(Statement *statement, Rows *rows)
{
    VisibleTableList tables = visible_tables(statement);
    ReferenceList references = {0};
    for (size_t i = 0; i < tables.count; i++) {
        const Table *table = tables.items[i].table;
        for (size_t key = 0; key < table->foreign_keys.count; key++)
            add_reference(statement->cx, &references, (Reference){table, table->foreign_keys.items[key]});
    }
    for (size_t i = 0; i < references.count; i++)
        add_rows(statement, rows, &references.items[i]);
}

static const RowsColumn columns[] = {{"PK_SCHEMA_NAME", TYPE_VARCHAR}, {"PK_TABLE_NAME", TYPE_VARCHAR},
                                     {"PK_COLUMN_NAME", TYPE_VARCHAR}, {"FK_SCHEMA_NAME", TYPE_VARCHAR},
                                     {"FK_TABLE_NAME", TYPE_VARCHAR},  {"FK_COLUMN_NAME", TYPE_VARCHAR},
                                     {"KEY_POSITION", TYPE_INTEGER},   {"KEY_NAME", TYPE_VARCHAR}};

const SystemView foreign_keys_view = {
    "SYSTEM",          "FOREIGN_KEYS",   "Declared foreign keys, and the joins of models", RIGHT_READ, columns,
    COUNT_OF(columns), fill_foreign_keys};
