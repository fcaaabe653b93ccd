/* chunker.h: cuts an input into runs of whole records of valid UTF-8, for any number of threads to take in turn. */
#pragma once
#include "base/buffer.h"
#include "source/input.h"
#include "source/text/csv.h"

enum {
    CHUNK_BYTES = 1 << 20
};

typedef struct Chunker Chunker;

/* Drops a byte-order mark, and the lines before `first_line`. The chunker lives in cx. */
MUST_USE Chunker *chunker_new(Context *cx, Input *input, const CsvDialect *dialect, uint64_t first_line);

/* Reads the next chunk into the thread's own buffer. An empty cursor is the end. On failure, cursor->line is about
 * where it happened. */
MUST_USE bool chunker_next(Context *cx, Chunker *chunker, Buffer *buffer, TextCursor *cursor);

/* Gives no more chunks. */
void chunker_stop(Chunker *chunker);
