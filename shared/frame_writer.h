/* frame_writer.h: turns results into frames. A zeroed FrameWriter is ready, and belongs to one thread at a time.
 * Each call appends whole frames to `out`; the owner sends them and sets out.length back to 0. A call that returns
 * anything but FRAME_WRITTEN has appended nothing, so an END can still follow. Frames depend on no earlier batch: any
 * number of writers can encode batches of one result. */
#pragma once
#include "shared/frame.h"

typedef struct FrameWriter {
    Bytes out;
    bool compress; /* LZ4, for batches that gain by it */
    Bytes scratch;
} FrameWriter;

typedef enum FrameWriteStatus {
    FRAME_WRITTEN,
    FRAME_NO_MEMORY,
    FRAME_TOO_LARGE
} FrameWriteStatus;

FrameWriteStatus frame_write_server(FrameWriter *writer, const FrameServer *server);
FrameWriteStatus frame_write_parameters(FrameWriter *writer, const FrameField *fields, size_t count);
FrameWriteStatus frame_write_schema(FrameWriter *writer, const FrameField *fields, size_t count);
/* Any number of rows, in as many frames as they need. Of `fields`, only the types are read. */
FrameWriteStatus frame_write_batch(FrameWriter *writer, const FrameField *fields, const FrameColumn *columns,
                                   size_t column_count, size_t row_count);
FrameWriteStatus frame_write_done(FrameWriter *writer, const FrameDone *done);
FrameWriteStatus frame_write_end(FrameWriter *writer, const FrameEnd *end);

void frame_writer_free(FrameWriter *writer);
