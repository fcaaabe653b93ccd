/* console.h: the state of `ashlar sql`, which runs scripts and typed statements alike. */
#pragma once
#include "cli/connection.h"
#include "cli/printer.h"

typedef struct Console {
    Link link;
    Printer printer;
    bool shows_timing;
} Console;

/* Where some text starts in its file. */
typedef struct Origin {
    const char *file; /* NULL for text from the command line or the prompt */
    uint32_t line;
} Origin;

/* Runs each statement of the terminated text in turn and prints its result, until one fails. It prints that error too.
 */
bool console_run(Console *console, String text, Origin origin);

/* Reads statements from the terminal until its end or \q. */
MUST_USE bool console_prompt(Context *cx, Console *console);
