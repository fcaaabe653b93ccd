#include "source/parquet/column.h"
#include "vector/packing.h"

typedef struct Decoding {
    Context *cx;
    Arena *arena;
    const ParquetColumn *column;
    Decoder in;
    size_t count;
} Decoding;

/* NULL if the input is too short. */
static const char *take(Decoder *in, uint64_t length)
{
    in->is_damaged |= length > in->rest.length;
    if (in->is_damaged)
        return NULL;
    in->rest = (String){in->rest.data + length, in->rest.length - length};
    return in->rest.data - length;
}

/* Parquet has widths that packing.h skips. */
static inline uint64_t get_bits(const char *bytes, size_t index, unsigned width)
{
    size_t bit = index * width;
    if (LIKELY(width <= 56))
        return packed_get((Packed){(const uint8_t *)bytes + bit / 8, 0, width + bit % 8}, 0) >> (bit % 8);
    UInt128 both;
    memcpy(&both, bytes + bit / 8, sizeof both);
    return (uint64_t)(both >> (bit % 8)) & low_bits(width);
}

static void unpack_codes(const char *bytes, unsigned width, size_t count, uint32_t *out)
{
    bool has_kernel = packed_width(low_bits(width)) == width;
    for (size_t first = 0; has_kernel && first < count; first += VECTOR_CAPACITY) {
        Packed packed = {(const uint8_t *)bytes + first / 8 * width,
                         (uint32_t)MIN(count - first, (size_t)VECTOR_CAPACITY), width};
        packing->unpack_narrow(packed, 0, out + first);
    }
    for (size_t i = 0; !has_kernel && i < count; i++)
        out[i] = (uint32_t)get_bits(bytes, i, width);
}

bool parquet_decode_hybrid(String bytes, unsigned width, size_t count, uint32_t *out)
{
    Decoder in = {bytes, width > 32};
    for (size_t done = 0, step; done < count; done += step) {
        uint64_t header = decode_number(&in), length = MIN(header / 2, (uint64_t)UINT32_MAX);
        step = MIN(header % 2 ? 8 * length : length, count - done);
        const char *data = take(&in, header % 2 ? (step * width + 7) / 8 : (width + 7) / 8);
        if (!data)
            return false;
        if (header % 2) {
            unpack_codes(data, width, step, out + done);
            continue;
        }
        uint32_t value = (uint32_t)get_bits(data, 0, width);
        for (size_t i = 0; i < step; i++)
            out[done + i] = value;
    }
    return true;
}

static void widen_fixed(const ParquetColumn *column, const char *bytes, size_t count, Vector *out)
{
    if (out->physical == PHYSICAL_STRING) {
        for (size_t i = 0; i < count; i++)
            out->strings[i] = (String){bytes + i * column->width, column->width};
    } else if (column->width == sizeof(int64_t)) {
        memcpy(out->values, bytes, count * sizeof(int64_t));
    } else if (column->stored == STORED_FLOAT) {
        for (size_t i = 0; i < count; i++)
            out->reals[i] = *(float *)memcpy(&(float){0}, bytes + i * sizeof(float), sizeof(float));
    } else {
        for (size_t i = 0; i < count; i++)
            out->integers[i] = *(int32_t *)memcpy(&(int32_t){0}, bytes + i * sizeof(int32_t), sizeof(int32_t));
    }
}

static uint32_t take_length(Decoder *in)
{
    uint32_t length = 0;
    const char *bytes = take(in, sizeof length);
    return bytes ? *(uint32_t *)memcpy(&length, bytes, sizeof length) : 0;
}

static bool decode_plain(Decoding *d, Vector *out)
{
    if (d->column->stored == STORED_BYTES) {
        for (size_t i = 0; i < d->count && !d->in.is_damaged; i++) {
            size_t length = take_length(&d->in);
            out->strings[i] = (String){take(&d->in, length), length};
        }
        return !d->in.is_damaged;
    }
    bool is_boolean = d->column->stored == STORED_BOOLEAN;
    const char *bytes = take(&d->in, is_boolean ? (d->count + 7) / 8 : d->count * d->column->width);
    for (size_t i = 0; bytes && is_boolean && i < d->count; i++)
        out->integers[i] = bytes[i / 8] >> (i % 8) & 1;
    if (bytes && !is_boolean)
        widen_fixed(d->column, bytes, d->count, out);
    return bytes != NULL;
}

static bool decode_boolean_runs(Decoding *d, Vector *out)
{
    uint32_t *bits = scratch_array(d->cx, d->arena, uint32_t, d->count + PACKED_WRITE_SLACK);
    size_t length = take_length(&d->in);
    const char *bytes = take(&d->in, length);
    if (!bits || !bytes || !parquet_decode_hybrid((String){bytes, length}, 1, d->count, bits))
        return false;
    for (size_t i = 0; i < d->count; i++)
        out->integers[i] = bits[i];
    return true;
}

static bool decode_split_bytes(Decoding *d, Vector *out)
{
    size_t width = d->column->width;
    const char *streams = take(&d->in, d->count * width);
    char *joined = streams ? scratch_array(d->cx, d->arena, char, d->count *width) : NULL;
    if (!joined)
        return false;
    for (size_t byte = 0; byte < width; byte++) {
        for (size_t i = 0; i < d->count; i++)
            joined[i * width + byte] = streams[byte * d->count + i];
    }
    widen_fixed(d->column, joined, d->count, out);
    return true;
}

/* Sums wrap at the stored width. */
static bool decode_deltas(Decoding *d, bool is_narrow, int64_t *out)
{
    Decoder *in = &d->in;
    uint64_t block_size = decode_number(in), parts = decode_number(in), total = decode_number(in);
    uint64_t value = (uint64_t)decode_signed(in), part_size = parts ? block_size / parts : 0;
    if (in->is_damaged || total != d->count || part_size == 0 || part_size % 8 != 0 || part_size > UINT32_MAX)
        return false;
    out[0] = (int64_t)value;
    for (size_t done = 1; done < total;) {
        uint64_t least = (uint64_t)decode_signed(in);
        const uint8_t *widths = (const uint8_t *)take(in, parts);
        for (size_t part = 0; part < parts && done < total; part++) {
            const char *bytes = widths && widths[part] <= 64 ? take(in, part_size / 8 * widths[part]) : NULL;
            if (!bytes)
                return false;
            for (size_t i = 0; i < part_size && done < total; i++)
                out[done++] = (int64_t)(value += least + get_bits(bytes, i, widths[part]));
        }
    }
    for (size_t i = 0; is_narrow && i < total; i++)
        out[i] = (int32_t)out[i];
    return true;
}

static bool decode_delta_lengths(Decoding *d, String *out)
{
    int64_t *lengths = scratch_array(d->cx, d->arena, int64_t, d->count);
    if (!lengths || !decode_deltas(d, true, lengths))
        return false;
    for (size_t i = 0; i < d->count; i++)
        out[i] = (String){take(&d->in, (uint64_t)lengths[i]), (size_t)lengths[i]};
    return !d->in.is_damaged;
}

/* Each string is the start of the one before it, and then bytes of its own. */
static bool decode_shared_prefixes(Decoding *d, String *out)
{
    int64_t *shared = scratch_array(d->cx, d->arena, int64_t, d->count);
    if (!shared || !decode_deltas(d, true, shared) || !decode_delta_lengths(d, out))
        return false;
    String previous = STRING("");
    for (size_t i = 0; i < d->count; previous = out[i++]) {
        size_t length = (size_t)shared[i] + out[i].length;
        if ((uint64_t)shared[i] > previous.length || (d->column->width > 0 && length != d->column->width))
            return false;
        char *whole = scratch_array(d->cx, d->arena, char, length);
        if (!whole)
            return false;
        memcpy(mempcpy(whole, previous.data, (size_t)shared[i]), out[i].data, out[i].length);
        out[i] = (String){whole, length};
    }
    return true;
}

bool parquet_decode(Context *cx, Arena *arena, const ParquetColumn *column, int64_t encoding, String bytes,
                    size_t count, Vector *out)
{
    StoredType stored = column->stored;
    Physical physical = stored <= STORED_INT64                              ? PHYSICAL_INT64
                        : stored == STORED_FLOAT || stored == STORED_DOUBLE ? PHYSICAL_DOUBLE
                                                                            : PHYSICAL_STRING;
    Decoding d = {cx, arena, column, {bytes}, count};
    if (!vector_new(cx, arena, physical, count, false, out))
        return false;
    if (count == 0)
        return true;
    switch (encoding) {
    case ENCODING_PLAIN:
        return decode_plain(&d, out);
    case ENCODING_RLE:
        return stored == STORED_BOOLEAN && decode_boolean_runs(&d, out);
    case ENCODING_BYTE_STREAM_SPLIT:
        return column->width > 0 && decode_split_bytes(&d, out);
    case ENCODING_DELTA:
        return physical == PHYSICAL_INT64 && stored != STORED_BOOLEAN &&
               decode_deltas(&d, stored == STORED_INT32, out->integers);
    case ENCODING_DELTA_LENGTH_BYTES:
        return stored == STORED_BYTES && decode_delta_lengths(&d, out->strings);
    case ENCODING_DELTA_BYTES:
        return physical == PHYSICAL_STRING && decode_shared_prefixes(&d, out->strings);
    default:
        return false;
    }
}
