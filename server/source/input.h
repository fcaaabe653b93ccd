/* input.h: a file's bytes from its start, as layers: the file, then gzip or zstd, then a named encoding to UTF-8.
 * An input lives in the context that opened it, and has one thread at a time. */
#pragma once
#include "source/source_file.h"

typedef struct Input Input;

struct Input {
    /* Gives at least one byte, or none at the end. `capacity` is at least INPUT_MIN_CAPACITY. */
    bool (*read)(Context *cx, Input *input, char *out, size_t capacity, size_t *length);
    const SourceFile *file;
};

enum {
    INPUT_MIN_CAPACITY = 64
};

MUST_USE Input *input_open_text(Context *cx, const SourceFile *file);
