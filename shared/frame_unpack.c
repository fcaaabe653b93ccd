/* Unpacks a BATCH payload into one plain array for each column. */
#include "shared/frame_batch.h"
#include "shared/macros.h"
#include "shared/utf8.h"
#include "shared/wide.h"

typedef struct Unpacker {
    FrameInput *input;
    size_t rows;
    int64_t *integers; /* scratch, a value a row */
    String *entries;   /* likewise */
} Unpacker;

#define WIDEN(T)                                                \
    for (size_t i = 0; i < count; i++) {                        \
        T difference;                                           \
        memcpy(&difference, source + i * sizeof(T), sizeof(T)); \
        values[i] = (int64_t)(base + difference);               \
    }

static bool unpack_integers(FrameInput *input, size_t count, int64_t *restrict values)
{
    uint64_t width = frame_take(input, 1), base = frame_take(input, 8);
    const char *restrict source = frame_take_bytes(input, count * width);
    if (!source)
        return false;
    switch (width) {
    case 0:
        for (size_t i = 0; i < count; i++)
            values[i] = (int64_t)base;
        return true;
    case 1:
        WIDEN(uint8_t)
        return true;
    case 2:
        WIDEN(uint16_t)
        return true;
    case 4:
        WIDEN(uint32_t)
        return true;
    case 8:
        WIDEN(uint64_t)
        return true;
    default:
        return false;
    }
}

static bool all_within(const int64_t *values, size_t count, int64_t minimum, int64_t maximum)
{
    bool outside = false;
    for (size_t i = 0; i < count; i++)
        outside |= (uint64_t)values[i] - (uint64_t)minimum > (uint64_t)maximum - (uint64_t)minimum;
    return !outside;
}

static bool unpack_wide(const Unpacker *unpacker, Wide *values)
{
    if (!unpack_integers(unpacker->input, unpacker->rows, unpacker->integers))
        return false;
    for (size_t i = 0; i < unpacker->rows; i++)
        values[i].low = (uint64_t)unpacker->integers[i];
    if (!unpack_integers(unpacker->input, unpacker->rows, unpacker->integers))
        return false;
    for (size_t i = 0; i < unpacker->rows; i++)
        values[i].high = (uint64_t)unpacker->integers[i];
    return true;
}

static bool unpack_doubles(const Unpacker *unpacker, double *values)
{
    if (!unpack_integers(unpacker->input, unpacker->rows, unpacker->integers))
        return false;
    memcpy(values, unpacker->integers, unpacker->rows * sizeof(double));
    return true;
}

static bool unpack_strings(const Unpacker *unpacker, size_t count, String *values, bool *ascii)
{
    const int64_t *lengths = unpacker->integers;
    if (!unpack_integers(unpacker->input, count, unpacker->integers))
        return false;
    String all = {unpacker->input->rest.data, 0};
    size_t available = unpacker->input->rest.length;
    for (size_t i = 0; i < count; i++) {
        if ((uint64_t)lengths[i] > available - all.length)
            return false;
        values[i] = (String){all.data + all.length, (size_t)lengths[i]};
        all.length += (size_t)lengths[i];
    }
    *ascii = utf8_is_ascii(all);
    return frame_take_bytes(unpacker->input, all.length);
}

static bool unpack_coded(const Unpacker *unpacker, String *values, bool *ascii)
{
    size_t count = (size_t)frame_take(unpacker->input, 4);
    if (count == 0 || count > unpacker->rows || !unpack_strings(unpacker, count, unpacker->entries, ascii) ||
        !unpack_integers(unpacker->input, unpacker->rows, unpacker->integers))
        return false;
    for (size_t i = 0; i < unpacker->rows; i++) {
        if ((uint64_t)unpacker->integers[i] >= count)
            return false;
        values[i] = unpacker->entries[unpacker->integers[i]];
    }
    return true;
}

static bool unpack_column(const Unpacker *unpacker, Type type, void *values, FrameColumn *column)
{
    uint64_t flags = frame_take(unpacker->input, 1);
    *column = (FrameColumn){.values = values};
    if (flags & COLUMN_HAS_NULLS)
        column->nulls = (const uint8_t *)frame_take_bytes(unpacker->input, unpacker->rows);
    flags &= ~(uint64_t)COLUMN_HAS_NULLS;
    if (flags)
        return flags == COLUMN_IS_CODED && type_layout(type) == LAYOUT_STRING &&
               unpack_coded(unpacker, values, &column->ascii);
    switch (type_layout(type)) {
    case LAYOUT_STRING:
        return unpack_strings(unpacker, unpacker->rows, values, &column->ascii);
    case LAYOUT_WIDE:
        return unpack_wide(unpacker, values);
    case LAYOUT_DOUBLE:
        return unpack_doubles(unpacker, values);
    default:
        return unpack_integers(unpacker->input, unpacker->rows, values) &&
               (!type_is_datetime(type) ||
                all_within(values, unpacker->rows, type_table[type.id].minimum, type_table[type.id].maximum));
    }
}

const FrameColumn *frame_unpack_batch(FrameInput *input, const FrameField *fields, size_t column_count,
                                      size_t *row_count, Bytes *memory)
{
    size_t rows = *row_count = (size_t)frame_take(input, 4);
    if (rows == 0 || rows > FRAME_MAX_ROWS || column_count == 0 || rows * column_count > FRAME_MAX_CELLS)
        return NULL;
    size_t row_bytes = sizeof(int64_t) + sizeof(String);
    for (size_t i = 0; i < column_count; i++)
        row_bytes += layout_size(type_layout(fields[i].type));
    bytes_clear(memory);
    Unpacker unpacker = {.input = input, .rows = rows};
    unpacker.integers = (int64_t *)bytes_reserve(memory, rows * row_bytes + column_count * sizeof(FrameColumn));
    if (!unpacker.integers)
        return NULL;
    unpacker.entries = (String *)(unpacker.integers + rows);
    FrameColumn *columns = (FrameColumn *)(memory->data + rows * row_bytes);
    char *values = (char *)(unpacker.entries + rows);
    for (size_t i = 0; i < column_count; i++) {
        if (!unpack_column(&unpacker, fields[i].type, values, &columns[i]))
            return NULL;
        values += rows * layout_size(type_layout(fields[i].type));
    }
    return columns;
}
