/* frame.h: writes a frame of rows straight from vectors, in either serialisation, with no tree between. */
#pragma once
#include "service/result.h"
#include "shared/bytes.h"
#include "vector/vector.h"

/* The caller checks out->failed after the end. */
void avatica_frame_begin(Bytes *out, bool is_json);
/* Fails on a value that JSON cannot carry. */
MUST_USE bool avatica_frame_add_row(Context *cx, Bytes *out, bool is_json, const Result *result, const Batch *batch,
                                    size_t row);
void avatica_frame_end(Bytes *out, bool is_json, int64_t offset, bool is_done);
