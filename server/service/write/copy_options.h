/* copy_options.h: the options of COPY, in both directions (docs/loading.md). */
#pragma once
#include "source/file_options.h"
#include "sql/statement.h"

typedef struct CopyOptions {
    FileOptions file;
    bool create;               /* FROM: makes the table if there is none */
    bool replace;              /* FROM: first deletes its rows, */
    const char *replace_where; /* or those that meet this condition */
    const char *rejects;       /* FROM: the table that takes bad rows */
    bool overwrite;            /* TO */
} CopyOptions;

/* An unknown or unfit option is 22023. */
MUST_USE bool copy_options_read(Context *cx, const AstStatement *statement, CopyOptions *options);
