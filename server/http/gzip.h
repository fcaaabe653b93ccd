/* gzip.h: compresses a body piece by piece. */
#pragma once
#include "base/context.h"
#include "shared/bytes.h"

typedef struct Gzip Gzip;

/* It lives in cx. */
MUST_USE Gzip *gzip_new(Context *cx);

/* Replaces the piece by its compressed form, which lasts until the next call. False if out of memory. */
MUST_USE bool gzip_add(Gzip *gzip, String *piece, bool is_last);
