/* s3_files.h: the only way from an s3:// path in SQL to objects. They must lie under an allowed URL and outside the
 * server's own storage. Anything else is 42501, and is never asked for. */
#pragma once
#include "io/s3.h"

typedef struct S3Confinement {
    S3 *s3; /* NULL if nothing is allowed */
    const char *const *allowed;
    size_t allowed_count;
    const char *forbidden; /* may be NULL */
} S3Confinement;

/* As confine_list: adds the object, or those that * and ? in the last name match, or all in a folder. */
MUST_USE bool s3_files_list(Context *cx, const S3Confinement *confinement, const char *path, TextList *urls);
