#include "http/frames_face.h"

/* The report of a change that has been committed must not fail for want of memory, so room for it is kept. */
enum {
    REPORT_COLUMNS = 8,
    REPORT_SCRATCH_BYTES = 1000
};

typedef struct FrameStream {
    Stream stream;
    FrameWriter *writer;
    Reply *reply;
    const Result *result; /* the one whose rows are being sent */
    Arena scratch;
} FrameStream;

static void free_writer(void *writer)
{
    frame_writer_free(writer);
}

FrameWriter *frames_writer_new(Context *cx)
{
    FrameWriter *writer = arena_new(cx, FrameWriter);
    return writer && context_defer(cx, free_writer, writer) ? writer : NULL;
}

bool frames_check(Context *cx, FrameWriteStatus status)
{
    if (status == FRAME_TOO_LARGE)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a row of the result is too large to send");
    if (status == FRAME_NO_MEMORY)
        context_record_out_of_memory(cx);
    return status == FRAME_WRITTEN;
}

void frames_write_end(FrameWriter *writer, const Outcome *outcome)
{
    FrameEnd end = {.has_session = outcome->has_session,
                    .in_transaction = outcome->in_transaction,
                    .from_cache = outcome->from_cache,
                    .as_of = outcome->as_of,
                    .is_pushed_down = outcome->is_pushed_down,
                    .elapsed_microseconds = outcome->elapsed,
                    .scanned_rows = outcome->scanned_rows};
    const Error *error = outcome->error;
    if (error) {
        memcpy(end.sqlstate, error->sqlstate, sizeof end.sqlstate);
        end.message = string_of(error->message);
        end.line = error->span.line;
        end.column = error->span.column;
    }
    writer->out.failed = frame_write_end(writer, &end) != FRAME_WRITTEN;
}

bool respond_frames_error(Exchange *exchange, const Error *error)
{
    FrameWriter *writer = frames_writer_new(&exchange->cx);
    if (!writer)
        return false;
    frames_write_end(writer, &(Outcome){.error = error});
    return respond(exchange, status_of_error(error), FRAME_MEDIA_TYPE, bytes_view(&writer->out));
}

/* Text keeps its codes, and the nulls of its dictionary are spread over the rows. */
static bool coded_column(Context *cx, Arena *scratch, const Vector *vector, size_t count, FrameColumn *column)
{
    const Dictionary *dictionary = vector->dictionary;
    *column = (FrameColumn){
        .values = dictionary->entries.values, .codes = vector->codes, .dictionary_size = dictionary->count};
    if (!dictionary->entries.nulls)
        return true;
    uint8_t *nulls = scratch_array(cx, scratch, uint8_t, count);
    for (size_t row = 0; nulls && row < count; row++)
        nulls[row] = dictionary->entries.nulls[vector->codes[row]];
    column->nulls = nulls;
    return nulls != NULL;
}

static bool to_column(Context *cx, Arena *scratch, Vector vector, size_t count, FrameColumn *column)
{
    if (vector.shape == VECTOR_DICTIONARY) {
        if (vector.physical == PHYSICAL_STRING && vector.dictionary->count <= count)
            return coded_column(cx, scratch, &vector, count, column);
        if (!vector_flatten(cx, scratch, &vector, count, &vector))
            return false;
    }
    *column =
        (FrameColumn){.values = vector.values, .nulls = vector.nulls, .constant = vector.shape == VECTOR_CONSTANT};
    return true;
}

static bool write_batch(Context *cx, FrameStream *frames, const Batch *batch)
{
    const Result *result = frames->result;
    arena_reset(&frames->scratch);
    FrameColumn few[REPORT_COLUMNS];
    FrameColumn *columns = result->column_count <= REPORT_COLUMNS
                               ? few
                               : scratch_array(cx, &frames->scratch, FrameColumn, result->column_count);
    for (size_t i = 0; columns && i < result->column_count; i++)
        if (!to_column(cx, &frames->scratch, batch->columns[i], batch->count, &columns[i]))
            return false;
    return columns && frames_check(cx, frame_write_batch(frames->writer, result->columns, columns, result->column_count,
                                                         batch->count));
}

static bool begin_result(Context *cx, FrameStream *frames)
{
    const Result *result = frames->result = reply_next_result(frames->reply);
    if (!result)
        return false;
    if (result->parameters)
        frames_check(cx, frame_write_parameters(frames->writer, result->parameters, result->parameter_count));
    if (result->column_count)
        frames_check(cx, frame_write_schema(frames->writer, result->columns, result->column_count));
    return !failed(cx);
}

static bool continue_result(Context *cx, FrameStream *frames)
{
    Batch batch;
    if (reply_next_batch(frames->reply, &batch))
        return write_batch(cx, frames, &batch);
    FrameDone done = {frames->result->affected_rows};
    bool is_last = frames->result->is_last;
    frames->result = NULL;
    return !failed(cx) && frames_check(cx, frame_write_done(frames->writer, &done)) && !is_last;
}

static bool produce_frames(Stream *stream)
{
    FrameStream *frames = (FrameStream *)stream;
    Context *cx = reply_context(frames->reply);
    if ((frames->result || begin_result(cx, frames)) && continue_result(cx, frames))
        return true;
    Outcome outcome = reply_finish(frames->reply);
    frames_write_end(frames->writer, &outcome);
    return false;
}

static void free_scratch(void *arena)
{
    arena_free(arena);
}

bool respond_frames(Exchange *exchange, Reply *reply, bool with_server, bool compress)
{
    Context *cx = &exchange->cx;
    FrameStream *frames = arena_new(cx, FrameStream);
    FrameWriter *writer = frames_writer_new(cx);
    if (!frames || !writer || !context_defer(cx, free_scratch, &frames->scratch))
        return false;
    if (!bytes_reserve(&writer->scratch, REPORT_SCRATCH_BYTES)) {
        context_record_out_of_memory(cx);
        return false;
    }
    *frames = (FrameStream){{FRAME_MEDIA_TYPE, &writer->out, produce_frames}, writer, reply};
    writer->compress = compress;
    if (with_server && !failed(reply_context(reply))) {
        FrameServer server = reply_server(reply);
        frames_check(reply_context(reply), frame_write_server(writer, &server));
    }
    return respond_stream(exchange, &frames->stream);
}
