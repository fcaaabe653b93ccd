/* rows.h: a result's rows as Kylin writes them: an array of strings each. */
#pragma once
#include "http/kylin/face.h"
#include "shared/bytes.h"

/* A comma goes before each row but the result's first. */
void kylin_put_rows(Bytes *out, const Result *result, const Batch *batch, bool is_first);
