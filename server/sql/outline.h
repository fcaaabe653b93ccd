/* outline.h: a tree as indented lines of text, which is how EXPLAIN shows every stage. Failures are recorded in the
 * context and show when the outline is finished. */
#pragma once
#include "base/buffer.h"

typedef struct Outline {
    Context *cx;
    Buffer text;
    unsigned depth;
} Outline;

static inline Outline outline_for(Context *cx)
{
    return (Outline){.cx = cx, .text = buffer_for(cx)};
}

/* Starts a line. The lines that follow are its children, until it is closed. */
void outline_open(Outline *outline, const char *title);
void outline_close(Outline *outline);

/* Adds to the latest line. Control characters become spaces, so that users' text cannot start a line. */
PRINTF_LIKE(2, 3) void outline_printf(Outline *outline, const char *format, ...);

/* Frees the outline. Every line of the result ends in a newline. */
MUST_USE const char *outline_finish(Outline *outline);
