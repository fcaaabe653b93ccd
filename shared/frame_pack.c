/* Packs columns into a BATCH payload. Nothing of a NULL row or of an unused dictionary entry goes on the wire: it may
 * be stale memory, or a value that the user is not allowed to see. */
#include "shared/frame_batch.h"
#include "shared/macros.h"

typedef struct Packer {
    Bytes *out;
    size_t rows;
    size_t end;           /* the length of `out` that strings may not pass */
    const uint8_t *nulls; /* of the current column; NULL if it has none */
    int64_t *integers;    /* room for a value a row */
    String *strings;      /* likewise */
} Packer;

#define NARROW(T)                                                \
    for (size_t i = 0; i < count; i++) {                         \
        T difference = (T)((uint64_t)values[i] - (uint64_t)low); \
        memcpy(target + i * sizeof(T), &difference, sizeof(T));  \
    }

/* Comparisons of 64-bit lanes need more than baseline x86-64. */
static SIMD_CLONES void pack_integers(Bytes *out, const int64_t *restrict values, size_t count)
{
    int64_t low = values[0], high = values[0];
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    uint64_t range = (uint64_t)high - (uint64_t)low;
    size_t width =
        (size_t)(range > 0) + (range > UINT8_MAX) + 2 * (size_t)(range > UINT16_MAX) + 4 * (size_t)(range > UINT32_MAX);
    frame_put(out, width, 1);
    frame_put(out, (uint64_t)low, 8);
    char *restrict target = bytes_extend(out, count * width);
    switch (target ? width : 0) {
    case 1:
        NARROW(uint8_t)
        break;
    case 2:
        NARROW(uint16_t)
        break;
    case 4:
        NARROW(uint32_t)
        break;
    case 8:
        NARROW(uint64_t)
        break;
    default:
        break;
    }
}

/* Packs packer->integers, giving NULL rows the value of a real one so that they widen nothing. */
static void pack_staged(const Packer *packer)
{
    int64_t *values = packer->integers;
    if (packer->nulls) {
        const uint8_t *present = memchr(packer->nulls, 0, packer->rows);
        int64_t filler = present ? values[present - packer->nulls] : 0;
        for (size_t i = 0; i < packer->rows; i++)
            values[i] = packer->nulls[i] ? filler : values[i];
    }
    pack_integers(packer->out, values, packer->rows);
}

/* Packs the 64-bit words that lie `stride` bytes apart. */
static void pack_words(const Packer *packer, const char *first, size_t stride)
{
    for (size_t i = 0; i < packer->rows; i++)
        memcpy(&packer->integers[i], first + i * stride, sizeof(int64_t));
    pack_staged(packer);
}

static bool pack_strings(const Packer *packer, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        packer->integers[i] = (int64_t)packer->strings[i].length;
        total += packer->strings[i].length;
    }
    pack_integers(packer->out, packer->integers, count);
    if (packer->out->length + total > packer->end)
        return false;
    char *target = bytes_extend(packer->out, (size_t)total);
    for (size_t i = 0; target && i < count; i++) {
        if (packer->strings[i].length)
            memcpy(target, packer->strings[i].data, packer->strings[i].length);
        target += packer->strings[i].length;
    }
    return true;
}

static bool is_null(const Packer *packer, size_t row)
{
    return packer->nulls && packer->nulls[row];
}

static size_t entry_of(const FrameColumn *column, size_t row)
{
    if (column->constant)
        row = 0;
    return column->codes ? column->codes[row] : row;
}

static bool pack_plain(const Packer *packer, const FrameColumn *column, size_t first_row)
{
    const String *values = column->values;
    for (size_t i = 0; i < packer->rows; i++)
        packer->strings[i] = is_null(packer, i) ? (String){0} : values[entry_of(column, first_row + i)];
    return pack_strings(packer, packer->rows);
}

static bool pack_coded(const Packer *packer, const FrameColumn *column, size_t first_row, size_t entries)
{
    const String *values = column->values;
    memset(packer->strings, 0, entries * sizeof(String));
    for (size_t i = 0; i < packer->rows; i++)
        if (!is_null(packer, i))
            packer->strings[entry_of(column, first_row + i)] = values[entry_of(column, first_row + i)];
    frame_put(packer->out, entries, 4);
    if (!pack_strings(packer, entries))
        return false;
    for (size_t i = 0; i < packer->rows; i++)
        packer->integers[i] = (int64_t)entry_of(column, first_row + i);
    pack_staged(packer);
    return true;
}

static void pack_nulls(Packer *packer, const FrameColumn *column, size_t first_row, unsigned flags)
{
    uint8_t any = column->nulls && column->constant ? column->nulls[0] : 0;
    if (column->nulls && !column->constant)
        for (size_t i = 0; i < packer->rows; i++)
            any |= column->nulls[first_row + i];
    frame_put(packer->out, flags | (any ? COLUMN_HAS_NULLS : 0), 1);
    packer->nulls = NULL;
    if (!any)
        return;
    uint8_t *spare = (uint8_t *)(packer->strings + packer->rows);
    packer->nulls = column->constant ? memset(spare, 1, packer->rows) : column->nulls + first_row;
    bytes_append(packer->out, packer->nulls, packer->rows);
}

static bool pack_column(Packer *packer, Layout layout, const FrameColumn *column, size_t first_row)
{
    size_t entries = column->codes ? column->dictionary_size : column->constant;
    bool coded = layout == LAYOUT_STRING && entries > 0 && entries < packer->rows;
    pack_nulls(packer, column, first_row, coded ? COLUMN_IS_CODED : 0);
    if (layout == LAYOUT_STRING)
        return coded ? pack_coded(packer, column, first_row, entries) : pack_plain(packer, column, first_row);

    size_t stride = column->constant ? 0 : layout_size(layout);
    const char *first = (const char *)column->values + first_row * stride;
    if (layout == LAYOUT_INTEGER && stride && !packer->nulls)
        pack_integers(packer->out, (const int64_t *)column->values + first_row, packer->rows);
    else
        pack_words(packer, first, stride);
    if (layout == LAYOUT_WIDE)
        pack_words(packer, first + sizeof(int64_t), stride);
    return true;
}

bool frame_pack_batch(const BatchSlice *slice, size_t limit, Bytes *scratch, Bytes *out)
{
    bytes_clear(scratch);
    Packer packer = {.out = out, .rows = slice->row_count, .end = out->length + limit};
    packer.integers = (int64_t *)bytes_reserve(scratch, packer.rows * (sizeof(int64_t) + sizeof(String) + 1));
    if (!packer.integers) {
        out->failed = true;
        return true;
    }
    packer.strings = (String *)(packer.integers + packer.rows);
    frame_put(out, packer.rows, 4);
    for (size_t i = 0; i < slice->column_count; i++)
        if (!pack_column(&packer, type_layout(slice->fields[i].type), &slice->columns[i], slice->first_row))
            return false;
    return true;
}
