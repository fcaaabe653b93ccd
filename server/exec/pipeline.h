/* pipeline.h: pushes batches from a source up through its stages. All the state of a push is in the stages' lanes, so
 * a lane can stop after any batch and go on later, on another thread. */
#pragma once
#include "exec/operator.h"

typedef struct Pipeline {
    OperatorList stages; /* the source first */
    size_t rows;         /* as the source's start gave them */
    atomic_bool is_stopped;
} Pipeline;

/* Starts the source, unless a stage up to `top` is satisfied already. */
MUST_USE bool pipeline_start(Pipeline *pipeline, Operator *source, const Operator *top);

/* The lane's next batch to come out of the top stage; no rows at the end. A failure stops every lane. */
MUST_USE bool pipeline_next(Pipeline *pipeline, size_t lane, Batch *batch);

/* Runs all the pipelines that end at `top` into the consumer, on as many lanes as each is worth. */
MUST_USE bool drain_operator(Operator *top, BatchConsumer consumer, void *argument);

/* How an operator takes in an input that it needs whole. Only `accept` is required. */
typedef struct Sink {
    bool (*begin)(Operator *self); /* once the input is prepared */
    bool (*accept)(Operator *self, Lane *lane, const Batch *batch);
    bool (*finish)(Operator *self); /* once the input is released */
} Sink;

MUST_USE bool consume_input(Operator *self, Operator *input, Sink sink);
