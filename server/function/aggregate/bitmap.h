/* bitmap.h: a set of 32-bit integers, and the only user of CRoaring. It is freed with the arena that it was made in.
 * Even the functions that only read one may reorganise it, so it belongs to one thread at a time. */
#pragma once
#include "base/context.h"

typedef struct Bitmap Bitmap;

MUST_USE Bitmap *bitmap_new(Context *cx, Arena *arena);

/* At most SHORT_LIST_LIMIT values, in any order, which it may change. */
MUST_USE bool bitmap_add_values(Context *cx, Bitmap *bitmap, uint32_t *values, size_t count);
MUST_USE bool bitmap_add_bitmap(Context *cx, Bitmap *bitmap, Bitmap *more);
/* From what bitmap_write wrote. */
MUST_USE bool bitmap_add_stored(Context *cx, Bitmap *bitmap, String stored);
MUST_USE bool bitmap_intersect(Context *cx, Bitmap *bitmap, Bitmap *other);

/* The number of members, and of the bytes of the stored form. Call it before either function below. */
MUST_USE bool bitmap_measure(Context *cx, Bitmap *bitmap, size_t *count, size_t *bytes);
void bitmap_write(const Bitmap *bitmap, char *out);
void bitmap_list(const Bitmap *bitmap, uint32_t *out);
