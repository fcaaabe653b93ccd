/* confine.h: the only way from a path in SQL to a file. With every link and .. resolved, the file must lie under an
 * allowed directory and outside the data directory. Anything else is 42501, whether or not it exists. */
#pragma once
#include "io/file.h"

typedef struct Confinement {
    const char *const *allowed; /* a relative path starts from the first */
    size_t allowed_count;
    const char *forbidden;
    const char *option; /* the server's option that allows a directory, for messages */
} Confinement;

/* Adds the file; or those that * and ? in the last name match; or all under a folder, in order of name, but for the
 * names that start with . or _. To find none is an error. */
MUST_USE bool confine_list(Context *cx, const Confinement *confinement, const char *path, TextList *files);

/* Opens a regular file to read. The caller closes it. -1 on failure. */
MUST_USE int confine_open(Context *cx, const Confinement *confinement, const char *path);

/* Opens the folder that a new file would be in, and gives the file's name there. -1 on failure. */
MUST_USE int confine_open_folder(Context *cx, const Confinement *confinement, const char *path, const char **name);
