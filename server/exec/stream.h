/* stream.h: an operator's rows, on demand, for the thread of lane 0.
 *
 * The reader pushes its own lane, so a small query never changes threads. Where a pipeline drops rows, workers push
 * the other lanes into a short queue. When that is full they park their lanes and return to the pool. */
#pragma once
#include "exec/operator.h"

MUST_USE BatchStream *stream_new(Operator *top);

/* No rows at the end. The batch lasts until the next call. */
MUST_USE bool stream_next(BatchStream *stream, Batch *batch);

/* Waits for the workers to leave; the stream then yields nothing more. May be repeated. */
void stream_stop(BatchStream *stream);
