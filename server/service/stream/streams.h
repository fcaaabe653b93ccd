/* streams.h: the threads that read streams, one for each, and what they have to report. Thread-safe. */
#pragma once
#include "base/buffer.h"
#include "service/statement.h"

typedef enum StreamState {
    STREAM_STARTING,
    STREAM_RUNNING,
    STREAM_RETRYING,
    STREAM_PAUSED,
    STREAM_FAILED /* until it is resumed */
} StreamState;

typedef struct StreamStatus {
    StreamState state;
    uint64_t lag;    /* in messages, while it runs */
    uint64_t errors; /* since the server started */
    Error error;     /* the cause, while it is retrying or has failed */
} StreamStatus;

typedef struct Streams Streams;

/* It lives in cx, and starts nothing yet. */
MUST_USE Streams *streams_new(Context *cx, Service *service);

/* Gives a thread to each stream that has none. A thread follows its stream's changes, and ends when that is dropped.
 * A server in query mode reads no streams. */
MUST_USE bool streams_start(Context *cx, Streams *streams);
/* The same after a commit, which stands whatever happens here: a failure is logged, and streams_tick tries again. */
void streams_catch_up(Streams *streams);
void streams_tick(Streams *streams);
void streams_stop(Streams *streams);

StreamStatus streams_status(Streams *streams, ObjectId stream);

void streams_write_metrics(Context *cx, Service *service, Buffer *out);

bool run_create_stream(Statement *statement);
bool run_alter_stream(Statement *statement);
bool run_pause_stream(Statement *statement);
bool run_resume_stream(Statement *statement);
bool run_drop_stream(Statement *statement);
