#include "http/respond.h"

#include <stdlib.h>

#include "base/clock.h"
#include "service/reply.h"
#include "shared/number_text.h"

enum {
    SMALLEST_COMPRESSED = 2048,
    SHORT_ANSWER_BYTES = 1000,
    FLUSH_BYTES = 64 << 10,
    FLUSH_MICROS = 10 * MICROS_PER_MILLI
};

/* 0 adds no header. */
static bool add_number(struct MHD_Response *response, const char *name, uint64_t number)
{
    char text[NUMBER_TEXT_SIZE];
    text[format_unsigned(number, text)] = '\0';
    return number == 0 || MHD_add_response_header(response, name, text);
}

/* Takes over the response. */
static bool queue(Exchange *exchange, unsigned status, const char *media_type, struct MHD_Response *response)
{
    if (!response)
        return false;
    bool is_sound = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    is_sound = is_sound && add_number(response, "Query-Id", exchange->query_id);
    if (exchange->reply && exchange->service->config->storage_url)
        is_sound = is_sound && add_number(response, "Ashlar-Commit", reply_commit(exchange->reply));
    for (const ReplyHeader *header = exchange->reply_headers; header && header->name; header++)
        is_sound = is_sound && MHD_add_response_header(response, header->name, header->value);
    /* A challenge would put the browser's own login box over the console. */
    if (status == MHD_HTTP_UNAUTHORIZED && !exchange_is_from_console(exchange))
        is_sound = is_sound && MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                                       "Basic realm=\"Ashlar\", charset=\"UTF-8\"");
    is_sound = is_sound && MHD_queue_response(exchange->link, status, response);
    MHD_destroy_response(response);
    connection_allow(exchange->connection, exchange->service->config->idle_timeout);
    return is_sound;
}

static struct MHD_Response *whole_response(String body)
{
    return MHD_create_response_from_buffer(body.length, (void *)body.data, MHD_RESPMEM_PERSISTENT);
}

bool respond(Exchange *exchange, unsigned status, const char *media_type, String body)
{
    return queue(exchange, status, media_type, whole_response(body));
}

static void free_bytes(void *bytes)
{
    bytes_free(bytes);
}

Bytes *respond_bytes_new(Context *cx)
{
    Bytes *bytes = arena_new(cx, Bytes);
    return bytes && context_defer(cx, free_bytes, bytes) ? bytes : NULL;
}

bool respond_reserve(Context *cx, Bytes *out)
{
    if (!bytes_reserve(out, SHORT_ANSWER_BYTES))
        context_record_out_of_memory(cx);
    return !failed(cx);
}

unsigned status_of_error(const Error *error)
{
    static const struct {
        const char *sqlstate;
        unsigned status;
    } statuses[] = {
        {SQLSTATE_BAD_ARGUMENT, MHD_HTTP_BAD_REQUEST},       {SQLSTATE_BAD_ENCODING, MHD_HTTP_BAD_REQUEST},
        {SQLSTATE_OBJECT_EXISTS, MHD_HTTP_BAD_REQUEST},      {SQLSTATE_PROJECT_NOT_FOUND, MHD_HTTP_BAD_REQUEST},
        {SQLSTATE_BAD_LOGIN, MHD_HTTP_UNAUTHORIZED},         {SQLSTATE_ACCESS_DENIED, MHD_HTTP_FORBIDDEN},
        {SQLSTATE_OBJECT_NOT_FOUND, MHD_HTTP_NOT_FOUND},     {SQLSTATE_LIMIT_EXCEEDED, MHD_HTTP_CONTENT_TOO_LARGE},
        {SQLSTATE_OVERLOADED, MHD_HTTP_SERVICE_UNAVAILABLE}, {SQLSTATE_UNAVAILABLE, MHD_HTTP_SERVICE_UNAVAILABLE},
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (strcmp(error->sqlstate, statuses[i].sqlstate) == 0)
            return statuses[i].status;
    return MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static void fill(Stream *stream)
{
    int64_t flush_at = clock_monotonic_coarse() + FLUSH_MICROS;
    do
        stream->has_more = stream->produce(stream) && !stream->out->failed;
    while (stream->has_more && stream->out->length < FLUSH_BYTES &&
           (stream->out->length == 0 || clock_monotonic_coarse() < flush_at));
}

static bool take_output(Stream *stream)
{
    stream->unsent = bytes_view(stream->out);
    stream->out->length = 0;
    return !stream->out->failed && (!stream->gzip || gzip_add(stream->gzip, &stream->unsent, !stream->has_more));
}

static ssize_t read_stream(void *argument, uint64_t position, char *buffer, size_t capacity)
{
    (void)position;
    Stream *stream = argument;
    Connection *connection = stream->exchange->connection;
    if (stream->unsent.length == 0 && stream->has_more) {
        connection_allow(connection, 0);
        fill(stream);
        if (!take_output(stream))
            return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    connection_allow(connection, stream->exchange->service->config->idle_timeout);
    size_t length = MIN(capacity, stream->unsent.length);
    memcpy(buffer, stream->unsent.data, length);
    stream->unsent = (String){stream->unsent.data + length, stream->unsent.length - length};
    return length ? (ssize_t)length : MHD_CONTENT_READER_END_OF_STREAM;
}

static bool wants_gzip(const Stream *stream)
{
    if (!stream->may_compress || (!stream->has_more && stream->out->length < SMALLEST_COMPRESSED))
        return false;
    const char *codings = exchange_header(stream->exchange, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    const char *coding = codings ? strstr(codings, "gzip") : NULL;
    const char *weight = coding ? memchr(coding, '=', strcspn(coding, ",")) : NULL;
    return coding && (!weight || strtod(weight + 1, NULL) > 0);
}

bool respond_stream(Exchange *exchange, Stream *stream)
{
    if (!respond_reserve(&exchange->cx, stream->out))
        return false;
    stream->exchange = exchange;
    stream->status = MHD_HTTP_OK;
    fill(stream);
    stream->has_started = true;
    stream->gzip = wants_gzip(stream) ? gzip_new(&exchange->cx) : NULL;
    if (failed(&exchange->cx) || !take_output(stream)) {
        context_record_out_of_memory(&exchange->cx);
        return false;
    }
    struct MHD_Response *response =
        stream->has_more ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, FLUSH_BYTES, read_stream, stream, NULL)
                         : whole_response(stream->unsent);
    if (response && stream->gzip && !MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip")) {
        MHD_destroy_response(response);
        return false;
    }
    return queue(exchange, stream->status, stream->media_type, response);
}
