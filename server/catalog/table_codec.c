/* The payload of a table. docs/formats.md lists its fields. */
#include "catalog/definition.h"

static void encode_column(Encoder *out, const TableColumn *column)
{
    encode_number(out, column->id);
    encode_text(out, column->name);
    encode_text(out, column->family);
    encode_type(out, column->type);
    encode_text(out, column->default_text);
    encode_value(out, column->type, column->missing);
    encode_number(out, column->view);
    encode_text(out, column->external.name);
    encode_text(out, column->external.type);
    encode_number(out, column->external.likeness);
}

static TableColumn decode_column(Decoder *in)
{
    TableColumn column = {.id = (StoredColumnId)decode_number(in)};
    column.name = decode_required_text(in);
    column.family = decode_text(in);
    column.type = decode_type(in);
    column.default_text = decode_text(in);
    column.missing = decode_value(in, column.type);
    column.view = decode_number(in);
    column.external.name = decode_text(in);
    column.external.type = decode_text(in);
    column.external.likeness = (ColumnLikeness)decode_choice(in, LIKENESS_COUNT);
    return column;
}

static void encode_numbers(Encoder *out, const uint32_t *numbers, size_t count)
{
    encode_number(out, count);
    for (size_t i = 0; i < count; i++)
        encode_number(out, numbers[i]);
}

static PositionList decode_numbers(Context *cx, Decoder *in, size_t limit)
{
    PositionList numbers = {0};
    for (size_t count = decode_count(in); count > 0; count--)
        list_push(cx, &numbers, decode_choice(in, (unsigned)limit));
    numbers.capacity = 0;
    return numbers;
}

static void encode_foreign_key(Encoder *out, const ForeignKey *key)
{
    encode_text(out, key->name);
    encode_number(out, key->table);
    encode_numbers(out, key->columns, key->column_count);
    encode_numbers(out, key->referenced, key->column_count);
}

static ForeignKey decode_foreign_key(Context *cx, Decoder *in)
{
    ForeignKey key = {.name = decode_text(in)};
    key.table = decode_number(in);
    PositionList columns = decode_numbers(cx, in, STORED_COLUMN_COMMIT);
    key.columns = columns.items;
    key.column_count = columns.count;
    PositionList referenced = decode_numbers(cx, in, STORED_COLUMN_COMMIT);
    key.referenced = referenced.items;
    in->is_damaged |= referenced.count != columns.count;
    return key;
}

void table_encode(Encoder *out, const Table *table)
{
    encode_number(out, table->project);
    encode_number(out, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++)
        encode_column(out, &table->columns.items[i]);
    encode_numbers(out, table->key.items, table->key.count);
    encode_text(out, table->key_name);
    encode_numbers(out, table->order.items, table->order.count);
    encode_number(out, table->foreign_keys.count);
    for (size_t i = 0; i < table->foreign_keys.count; i++)
        encode_foreign_key(out, &table->foreign_keys.items[i]);
    encode_text(out, table->view_text);
    encode_number(out, table->is_temporary);
    encode_number(out, table->is_immutable);
    encode_number(out, table->delete_on_commit);
    encode_number(out, table->view_names_columns);
    encode_number(out, table->last_column_id);
    encode_number(out, table->external.source);
    encode_text(out, table->external.catalog);
    encode_text(out, table->external.schema);
    encode_text(out, table->external.name);
    encode_number(out, table->external.estimated_rows);
    encode_number(out, table->refused_by.count);
    for (size_t i = 0; i < table->refused_by.count; i++)
        encode_number(out, table->refused_by.items[i]);
}

static bool is_sound(const Table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const TableColumn *column = &table->columns.items[i];
        if (table_is_external(table) && !(column->external.name && column->external.type))
            return false;
    }
    return table->columns.count > 0 && table->key.count <= table->order.count &&
           (!table_is_external(table) || table->external.name);
}

/* Lists are left with no capacity, so that a copy of the table can be extended without touching this one. */
void table_decode(Context *cx, Decoder *in, const Object *object, Table *table)
{
    *table = (Table){.id = object->id, .name = object->name, .project = decode_number(in)};
    size_t column_count = decode_count(in);
    table->columns.items = arena_array(cx, TableColumn, column_count);
    while (table->columns.items && table->columns.count < column_count)
        table->columns.items[table->columns.count++] = decode_column(in);
    table->key = decode_numbers(cx, in, column_count);
    table->key_name = decode_text(in);
    table->order = decode_numbers(cx, in, column_count);
    for (size_t count = decode_count(in); count > 0; count--)
        list_push(cx, &table->foreign_keys, decode_foreign_key(cx, in));
    table->foreign_keys.capacity = 0;
    table->view_text = decode_text(in);
    table->is_temporary = decode_number(in);
    table->is_immutable = decode_number(in);
    table->delete_on_commit = decode_number(in);
    table->view_names_columns = decode_number(in);
    table->last_column_id = (StoredColumnId)decode_number(in);
    table->external.source = decode_number(in);
    table->external.catalog = decode_text(in);
    table->external.schema = decode_text(in);
    table->external.name = decode_text(in);
    table->external.estimated_rows = decode_number(in);
    for (size_t count = decode_count(in); count > 0; count--)
        list_push(cx, &table->refused_by, decode_number(in));
    table->refused_by.capacity = 0;
    table->schema = table->is_temporary ? 0 : object->parent;
    in->is_damaged |= !failed(cx) && !is_sound(table);
}
