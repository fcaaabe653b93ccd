#include "cube/index_scan.h"

static Type field_type(const ModelField *field)
{
    return field->kind == FIELD_PARTIAL ? field->call.aggregate->type : field->expr->type;
}

bool index_scan_add_piece(Context *cx, IndexScan *scan, const Segment *segment, const Piece *piece)
{
    for (size_t i = 0; i < piece->marked.count; i++)
        field_set_add(&scan->marked, piece->marked.items[i]);
    return segment_collect_parts(cx, segment, piece, &scan->parts);
}

static const Expr *stored_column(Context *cx, IndexScan *scan, StoredColumnId stored, Type type, const char *name)
{
    for (size_t i = 0; i < scan->columns.count; i++)
        if (scan->columns.items[i].stored == stored)
            return expr_column(cx, scan->columns.items[i].id, type);
    ScanColumn column = {context_new_id(cx), stored, type, NULL_VALUE};
    if (!list_push(cx, &scan->columns, column) || !list_push(cx, &scan->names, name))
        return NULL;
    return expr_column(cx, column.id, type);
}

const Expr *index_scan_value(Context *cx, IndexScan *scan, FieldId field)
{
    const ModelField *definition = &scan->model->fields.items[field];
    const char *name =
        definition->kind == FIELD_PARTIAL ? definition->call.aggregate->function->name : definition->name;
    Type type = field_type(definition);
    type.nullable |= field_set_has(&scan->marked, field);
    return stored_column(cx, scan, field_column(field), type, name);
}

const Expr *index_scan_error(Context *cx, IndexScan *scan, FieldId field)
{
    return stored_column(cx, scan, field_error_column(field), type_of(TYPE_VARCHAR), "ERROR");
}

const Expr *index_scan_field(Context *cx, IndexScan *scan, FieldId field)
{
    const Expr *value = index_scan_value(cx, scan, field);
    if (!field_set_has(&scan->marked, field))
        return value;
    return expr_binary(cx, "$CHECK", value, index_scan_error(cx, scan, field));
}

const Rel *index_scan_finish(Context *cx, const IndexScan *scan, const ModelIndex *index, const char *note)
{
    LIST(StoredColumnId) key = {0};
    for (size_t i = 0; note && i < index->order.count; i++)
        list_push(cx, &key, field_column(index->order.items[i]));
    ScanSpec spec = {.key = key.items,
                     .key_count = key.count,
                     .parts = scan->parts,
                     .columns = scan->columns.items,
                     .column_count = scan->columns.count,
                     .output_count = scan->columns.count};
    return rel_scan(cx, &(RelScan){spec, scan->names.items, .name = index->name, .note = note, .is_index = true});
}
