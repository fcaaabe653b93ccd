#include "service/rows.h"

static Physical physical_at(const Rows *rows, size_t column)
{
    return physical_of(type_of(rows->columns[column].type));
}

bool rows_add_values(Rows *rows, const Value *values)
{
    Context *cx = rows->cx;
    for (size_t i = 0; i < rows->column_count; i++) {
        Value value = values[i];
        if (!value_keep(cx, &cx->arena, physical_at(rows, i), &value) || !list_push(cx, &rows->cells, value))
            return false;
    }
    return true;
}

Vector *rows_to_vectors(const Rows *rows)
{
    Context *cx = rows->cx;
    size_t count = rows_count(rows);
    Vector *vectors = arena_array(cx, Vector, rows->column_count);
    for (size_t i = 0; vectors && i < rows->column_count; i++) {
        if (!vector_new(cx, &cx->arena, physical_at(rows, i), count, true, &vectors[i]))
            return NULL;
        for (size_t row = 0; row < count; row++)
            vector_set(&vectors[i], row, rows->cells.items[row * rows->column_count + i]);
    }
    return vectors;
}
