#include "source/text/chunker.h"

#include <pthread.h>

#include "shared/type_table.h"
#include "shared/utf8.h"

enum {
    LATER_CHUNK_BYTES = 256 << 10, /* stays in a core's cache; the first is larger, since it is also the sample */
    MAX_RECORD_BYTES = 4 * VALUE_MAX_BYTES
};

struct Chunker {
    pthread_mutex_t lock;
    Input *input;
    CsvDialect dialect;
    uint64_t line, first_line;
    Buffer rest; /* read, and not yet part of a chunk */
    bool has_started, has_ended;
    atomic_bool is_stopped;
};

static void free_chunker(void *argument)
{
    Chunker *chunker = argument;
    buffer_free(&chunker->rest);
    pthread_mutex_destroy(&chunker->lock);
}

Chunker *chunker_new(Context *cx, Input *input, const CsvDialect *dialect, uint64_t first_line)
{
    Chunker *chunker = input ? arena_new(cx, Chunker) : NULL;
    if (!chunker)
        return NULL;
    *chunker = (Chunker){PTHREAD_MUTEX_INITIALIZER, input, *dialect, 1, first_line, buffer_for(cx)};
    return context_defer(cx, free_chunker, chunker) ? chunker : NULL;
}

void chunker_stop(Chunker *chunker)
{
    chunker->is_stopped = true;
}

static bool fill(Context *cx, Chunker *chunker, Buffer *buffer, size_t wanted)
{
    if (!buffer_reserve(cx, buffer, wanted + INPUT_MIN_CAPACITY + 1))
        return false;
    for (size_t end = buffer->length + wanted, got; buffer->length < end && !chunker->has_ended;) {
        if (!chunker->input->read(cx, chunker->input, buffer->data + buffer->length,
                                  end + INPUT_MIN_CAPACITY - buffer->length, &got))
            return false;
        buffer->length += got;
        chunker->has_ended = got == 0;
    }
    if (chunker->has_ended && buffer->length > TEXT_FRONT_SLACK &&
        buffer->data[buffer->length - 1] != chunker->dialect.newline)
        buffer->data[buffer->length++] = chunker->dialect.newline;
    return true;
}

static String text_of(const Buffer *buffer)
{
    return (String){buffer->data + TEXT_FRONT_SLACK, buffer->length - TEXT_FRONT_SLACK};
}

static void drop_preamble(Chunker *chunker, Buffer *buffer)
{
    String text = text_of(buffer);
    size_t dropped = chunker->has_started ? 0 : text.length - utf8_without_byte_order_mark(text).length;
    chunker->has_started = true;
    while (chunker->line < chunker->first_line && dropped < text.length) {
        const char *newline = memchr(text.data + dropped, chunker->dialect.newline, text.length - dropped);
        dropped = newline ? (size_t)(newline + 1 - text.data) : text.length;
        chunker->line += newline != NULL;
    }
    if (dropped > 0) {
        memmove(buffer->data + TEXT_FRONT_SLACK, text.data + dropped, text.length - dropped);
        buffer->length -= dropped;
    }
}

/* Holds the last record back if there are others, so that a file's last record is in the chunk that ends the file. */
static size_t length_to_give(const CsvDialect *dialect, String text)
{
    size_t length = csv_whole_records(dialect, csv_trim_end(dialect, text));
    return length > 0 ? length : csv_whole_records(dialect, text);
}

static bool cut(Context *cx, Chunker *chunker, Buffer *buffer, TextCursor *cursor)
{
    static const char front[TEXT_FRONT_SLACK];
    buffer->length = 0;
    if (!buffer_append(cx, buffer, front, sizeof front) ||
        !buffer_append(cx, buffer, chunker->rest.data, chunker->rest.length))
        return false;
    size_t whole = 0, least = chunker->has_started ? LATER_CHUNK_BYTES : CHUNK_BYTES;
    do {
        if (buffer->length >= MAX_RECORD_BYTES)
            return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "%s, line %ju: the record is over %d MB; is a quote left open?",
                          chunker->input->file->name, (uintmax_t)chunker->line, MAX_RECORD_BYTES >> 20);
        size_t more = MIN(MAX(buffer->length, least), MAX_RECORD_BYTES - buffer->length);
        if (!context_check(cx) || !fill(cx, chunker, buffer, more))
            return false;
        drop_preamble(chunker, buffer);
        whole = chunker->has_ended ? text_of(buffer).length : length_to_give(&chunker->dialect, text_of(buffer));
    } while (whole == 0 && !chunker->has_ended);

    char *text = buffer->data + TEXT_FRONT_SLACK;
    *cursor = (TextCursor){text, text + whole, chunker->line, chunker->has_ended};
    chunker->line += count_byte((String){text, whole}, chunker->dialect.newline);
    chunker->rest.length = 0;
    return buffer_append(cx, &chunker->rest, cursor->end, text_of(buffer).length - whole);
}

static bool check_encoding(Context *cx, const Chunker *chunker, TextCursor *cursor)
{
    String text = {cursor->next, (size_t)(cursor->end - cursor->next)};
    size_t valid = utf8_valid_length(text);
    /* UTF-16 with no byte-order mark is valid UTF-8, but for its zero bytes. */
    bool is_wide =
        cursor->line == 1 && text.length > 3 && ((!text.data[0] && !text.data[2]) || (!text.data[1] && !text.data[3]));
    if (valid == text.length && !is_wide)
        return true;
    cursor->line += is_wide ? 0 : count_byte((String){text.data, valid}, chunker->dialect.newline);
    return reject(cx, SQLSTATE_BAD_ENCODING,
                  "%s, line %ju: the text is not UTF-8 (byte 0x%02X). Name its encoding with the ENCODING option "
                  "(--encoding), such as 'windows-1252', 'gb18030' or 'utf-16'",
                  chunker->input->file->name, (uintmax_t)cursor->line, is_wide ? 0 : (unsigned char)text.data[valid]);
}

bool chunker_next(Context *cx, Chunker *chunker, Buffer *buffer, TextCursor *cursor)
{
    pthread_mutex_lock(&chunker->lock);
    *cursor = (TextCursor){.line = chunker->line};
    bool is_over = chunker->is_stopped || chunker->has_ended;
    if (!is_over && !cut(cx, chunker, buffer, cursor))
        chunker_stop(chunker);
    pthread_mutex_unlock(&chunker->lock);
    return is_over || (!failed(cx) && check_encoding(cx, chunker, cursor));
}
