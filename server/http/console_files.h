/* console_files.h: the files of console/, which scripts/embed-console turns into C at build time. */
#pragma once
#include <stddef.h>

typedef struct ConsoleFile {
    const char *name;
    const char *data;
    size_t length;
} ConsoleFile;

/* Ends with an entry that has no name. */
extern const ConsoleFile console_files[];
