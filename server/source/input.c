#include "source/input.h"

#include <errno.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

enum {
    STAGE_BYTES = 128 << 10,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

typedef struct FileInput {
    Input input;
    uint64_t offset;
} FileInput;

typedef struct Layer Layer;

/* Turns some of the layer's staged bytes into output, and advances past them. */
typedef bool (*Transform)(Context *cx, Layer *layer, char *out, size_t capacity, size_t *length);

struct Layer {
    Input input;
    Input *below;
    Transform transform;
    char *stage, *next;
    size_t left;
    bool is_midway; /* within a compressed stream */
    uint64_t lines; /* decoded so far */
    z_stream gzip;
    ZSTD_DCtx *zstd;
    iconv_t converter;
};

static bool read_file(Context *cx, Input *input, char *out, size_t capacity, size_t *length)
{
    FileInput *file = (FileInput *)input;
    *length = MIN(capacity, input->file->span.size - file->offset);
    file->offset += *length;
    return source_read_at(cx, input->file, file->offset - *length, out, *length);
}

static bool read_layer(Context *cx, Input *input, char *out, size_t capacity, size_t *length)
{
    Layer *layer = (Layer *)input;
    for (;;) {
        size_t before = layer->left, added;
        *length = 0;
        if ((before > 0 || layer->is_midway) && !layer->transform(cx, layer, out, capacity, length))
            return false;
        if (*length > 0)
            return true;
        if (layer->left < before)
            continue;
        layer->next = memmove(layer->stage, layer->next, layer->left);
        if (!context_check(cx) ||
            !layer->below->read(cx, layer->below, layer->stage + layer->left, STAGE_BYTES - layer->left, &added))
            return false;
        layer->left += added;
        if (added == 0)
            return (layer->left == 0 && !layer->is_midway) ||
                   reject(cx, SQLSTATE_BAD_DATA, "%s: the file is cut short", input->file->name);
    }
}

static void advance(Layer *layer, size_t used)
{
    layer->next += used;
    layer->left -= used;
}

static bool inflate_gzip(Context *cx, Layer *layer, char *out, size_t capacity, size_t *length)
{
    z_stream *stream = &layer->gzip;
    stream->next_in = (Bytef *)layer->next;
    stream->avail_in = (uInt)layer->left;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)MIN(capacity, (size_t)INT32_MAX);
    int status = inflate(stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return reject(cx, SQLSTATE_BAD_DATA, "%s: bad gzip data: %s", layer->input.file->name,
                      stream->msg ? stream->msg : zError(status));
    *length = (size_t)((char *)stream->next_out - out);
    advance(layer, layer->left - stream->avail_in);
    layer->is_midway = status != Z_STREAM_END;
    if (!layer->is_midway)
        inflateReset(stream); /* another member may follow */
    return true;
}

static bool inflate_zstd(Context *cx, Layer *layer, char *out, size_t capacity, size_t *length)
{
    ZSTD_inBuffer from = {layer->next, layer->left, 0};
    ZSTD_outBuffer to = {out, capacity, 0};
    size_t wanted = ZSTD_decompressStream(layer->zstd, &to, &from);
    if (ZSTD_isError(wanted))
        return reject(cx, SQLSTATE_BAD_DATA, "%s: bad zstd data: %s", layer->input.file->name,
                      ZSTD_getErrorName(wanted));
    *length = to.pos;
    advance(layer, from.pos);
    layer->is_midway = wanted > 0;
    return true;
}

static bool convert_encoding(Context *cx, Layer *layer, char *out, size_t capacity, size_t *length)
{
    const SourceFile *file = layer->input.file;
    char *end = out;
    bool is_bad = iconv(layer->converter, &layer->next, &layer->left, &end, &capacity) == SIZE_MAX && errno == EILSEQ;
    *length = (size_t)(end - out);
    for (const char *c = out; c < end; c++)
        layer->lines += *c == '\n';
    return !is_bad || reject(cx, SQLSTATE_BAD_ENCODING, "%s, line %ju: the text is not valid %s", file->name,
                             (uintmax_t)layer->lines + 1, file->options.encoding);
}

static void close_layer(void *argument)
{
    Layer *layer = argument;
    inflateEnd(&layer->gzip);
    ZSTD_freeDCtx(layer->zstd);
    if (layer->converter)
        iconv_close(layer->converter);
}

static Layer *add_layer(Context *cx, Input *below, Transform transform)
{
    Layer *layer = arena_new(cx, Layer);
    char *stage = scratch_array(cx, &cx->arena, char, STAGE_BYTES);
    if (!layer || !stage)
        return NULL;
    *layer = (Layer){{read_layer, below->file}, below, transform, stage, stage};
    return context_defer(cx, close_layer, layer) ? layer : NULL;
}

static Input *decompress(Context *cx, Input *below)
{
    bool is_gzip = source_starts_with(below->file, STRING("\x1F\x8B"));
    if (!is_gzip && !source_starts_with(below->file, STRING("\x28\xB5\x2F\xFD")))
        return below;
    Layer *layer = add_layer(cx, below, is_gzip ? inflate_gzip : inflate_zstd);
    if (!layer)
        return NULL;
    if (!is_gzip)
        layer->zstd = ZSTD_createDCtx();
    if (is_gzip ? inflateInit2(&layer->gzip, GZIP_WINDOW_BITS) == Z_OK : layer->zstd != NULL)
        return &layer->input;
    context_record_out_of_memory(cx);
    return NULL;
}

static Input *decode(Context *cx, Input *below, const char *encoding)
{
    if (!encoding || strcasecmp(encoding, "utf-8") == 0 || strcasecmp(encoding, "utf8") == 0)
        return below;
    Layer *layer = add_layer(cx, below, convert_encoding);
    if (!layer)
        return NULL;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "unknown encoding '%s': `iconv -l` lists the names", encoding);
    layer->converter = converter;
    return &layer->input;
}

Input *input_open_text(Context *cx, const SourceFile *file)
{
    FileInput *bytes = arena_new(cx, FileInput);
    if (!bytes)
        return NULL;
    bytes->input = (Input){read_file, file};
    Input *plain = decompress(cx, &bytes->input);
    return plain ? decode(cx, plain, file->options.encoding) : NULL;
}
