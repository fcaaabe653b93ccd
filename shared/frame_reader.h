/* frame_reader.h: checks frames and unpacks them into plain arrays. It trusts no byte: whatever it returns is within
 * bounds, and dates and times are within their range. A zeroed FrameReader is ready. */
#pragma once
#include "shared/frame.h"
#include "shared/value_text.h"

typedef struct Frame {
    FrameKind kind;
    String bytes; /* the frame as it came */
    /* PARAMETERS, SCHEMA and BATCH. A schema's fields last until the next schema, and their text is terminated. */
    const FrameField *fields;
    size_t field_count;
    /* BATCH. A column has `values` and perhaps `nulls`; it never has codes and is never constant. */
    const FrameColumn *columns;
    size_t row_count;
    FrameServer server;
    FrameDone done;
    FrameEnd end;
} Frame;

typedef struct FrameReader {
    Bytes schema, parameters; /* fields, then their text */
    size_t column_count;      /* 0 before the first schema */
    Bytes inflated, unpacked;
} FrameReader;

typedef enum FrameReadStatus {
    FRAME_READ,
    FRAME_INCOMPLETE,
    FRAME_MALFORMED,
    FRAME_READ_NO_MEMORY
} FrameReadStatus;

/* Reads the frame at the start of `input`. But for a schema's fields, the result lasts until the next call and as long
 * as the input does. */
FrameReadStatus frame_read(FrameReader *reader, String input, Frame *frame);

void frame_reader_free(FrameReader *reader);

/* Where a row's value is, for format_value or to be read as its layout. NULL for a NULL. */
static inline const void *frame_cell(const Frame *batch, size_t column, size_t row)
{
    const FrameColumn *cells = &batch->columns[column];
    if (cells->nulls && cells->nulls[row])
        return NULL;
    return (const char *)cells->values + row * layout_size(type_layout(batch->fields[column].type));
}
