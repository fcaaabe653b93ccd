/* result.h: the heading of what one statement returns. */
#pragma once
#include "shared/frame.h"

typedef struct Result {
    const FrameField *columns; /* none unless the statement returns rows */
    size_t column_count;
    int64_t affected_rows; /* -1 for a query */
    bool is_last;

    /* Only when a request is described and not run. */
    const FrameField *parameters;
    size_t parameter_count;
} Result;
