#include "http/gzip.h"

#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    STEP_BYTES = 64 << 10
};

struct Gzip {
    z_stream state;
    Bytes out;
};

static void gzip_free(void *argument)
{
    Gzip *gzip = argument;
    deflateEnd(&gzip->state);
    bytes_free(&gzip->out);
}

Gzip *gzip_new(Context *cx)
{
    Gzip *gzip = arena_new(cx, Gzip);
    if (gzip && deflateInit2(&gzip->state, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                             Z_DEFAULT_STRATEGY) == Z_OK)
        return context_defer(cx, gzip_free, gzip) ? gzip : NULL;
    context_record_out_of_memory(cx);
    return NULL;
}

static bool add_step(Gzip *gzip, String step, int flush)
{
    z_stream *state = &gzip->state;
    state->next_in = (Bytef *)step.data;
    state->avail_in = (uInt)step.length;
    do {
        state->next_out = (Bytef *)bytes_reserve(&gzip->out, STEP_BYTES);
        state->avail_out = STEP_BYTES;
        if (!state->next_out)
            return false;
        deflate(state, flush);
        gzip->out.length += STEP_BYTES - state->avail_out;
    } while (state->avail_out == 0);
    return true;
}

bool gzip_add(Gzip *gzip, String *piece, bool is_last)
{
    gzip->out.length = 0;
    for (; piece->length > STEP_BYTES; *piece = (String){piece->data + STEP_BYTES, piece->length - STEP_BYTES})
        if (!add_step(gzip, (String){piece->data, STEP_BYTES}, Z_NO_FLUSH))
            return false;
    bool is_added = add_step(gzip, *piece, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    *piece = bytes_view(&gzip->out);
    return is_added;
}
