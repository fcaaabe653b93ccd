/* SYSTEM.FOREIGN_KEYS: the keys that tables declare and the joins of users' models, each once. */
#include "cube/coverage.h"
#include "service/access/caller.h"
#include "service/system/system_view.h"
#include "service/system/visible_tables.h"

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
                 text_value(from->name), column_name(from, key->columns[i]), count_value(i + 1), text_value(key->name));
}

/* Only a join that equates columns of the table with columns of one other table is a key. */
static void add_model_join(Statement *statement, ReferenceList *references, const Model *model, size_t role)
{
    ExprList on = model->tables.items[role].on;
    StoredColumnId *columns = arena_array(statement->cx, StoredColumnId, 2 * on.count);
    RoleSet parents = 0;
    for (size_t i = 0; columns && i < on.count; i++) {
        const Expr *own;
        if (!model_join_key(on.items[i], role, &own))
            return;
        const Expr *other = on.items[i]->operands[on.items[i]->operands[0] == own];
        if (own->kind != EXPR_COLUMN || other->kind != EXPR_COLUMN)
            return;
        parents |= model_expr_roles(other);
        columns[i] = model_column_stored(other->column);
        columns[on.count + i] = model_column_stored(own->column);
    }
    if (__builtin_popcountll(parents) != 1)
        return;
    ForeignKey key = {NULL, model->tables.items[role].table, columns, columns + on.count, on.count};
    add_reference(statement->cx, references,
                  (Reference){model_table(statement->snapshot, model, (size_t)__builtin_ctzll(parents)), key});
}

static void add_model_joins(Statement *statement, ReferenceList *references)
{
    ModelList models = {0};
    if (!project_models(statement->cx, statement->snapshot, statement->project->id, &models))
        return;
    for (size_t i = 0; i < models.count; i++)
        for (size_t role = FACT_ROLE + 1; !models.items[i]->is_automatic && role < models.items[i]->tables.count;
             role++)
            add_model_join(statement, references, models.items[i], role);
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
    add_model_joins(statement, &references);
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
