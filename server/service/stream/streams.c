#include "service/stream/streams.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/pool.h"
#include "service/stream/session.h"
#include "shared/calendar.h"

#define NAP (50 * MICROS_PER_MILLI)
#define RETRY_DELAY MICROS_PER_SECOND
#define NEVER INT64_MAX

typedef struct Consumer Consumer;

struct Consumer {
    Streams *streams;
    ObjectId stream;
    const char *name; /* while a session runs */
    pthread_t thread;
    atomic_bool has_ended;
    /* Under the lock. */
    Consumer *next;
    StreamStatus status;
};

struct Streams {
    Service *service;
    pthread_mutex_t lock;
    Consumer *consumers;
    atomic_bool stops;
    atomic_bool is_behind; /* a stream may lack its thread */
};

/* `cause` may be NULL. */
static void set_status(Consumer *consumer, StreamState state, uint64_t lag, const Error *cause)
{
    StreamStatus *status = &consumer->status;
    pthread_mutex_lock(&consumer->streams->lock);
    bool is_news = cause && status->state != state;
    *status = (StreamStatus){state, lag, status->errors + is_news};
    if (cause)
        status->error = *cause;
    pthread_mutex_unlock(&consumer->streams->lock);
    if (is_news)
        log_message(NULL, state == STREAM_FAILED ? LEVEL_ERROR : LEVEL_WARNING, "stream %s %s: [%s] %s", consumer->name,
                    state == STREAM_FAILED ? "has stopped" : "will retry", cause->sqlstate, cause->message);
}

static void report(void *consumer, uint64_t lag, const char *trouble)
{
    Error cause = {SQLSTATE_LINK_FAILURE};
    if (trouble)
        snprintf(cause.message, sizeof cause.message, "Kafka: %s", trouble);
    set_status(consumer, trouble ? STREAM_RETRYING : STREAM_RUNNING, lag, trouble ? &cause : NULL);
}

static bool is_stopping(void *streams)
{
    return ((Streams *)streams)->stops;
}

/* Returns how long to wait before the next. */
static int64_t run_session(Consumer *consumer, uint64_t version)
{
    Streams *streams = consumer->streams;
    Service *service = streams->service;
    Control control = {.budget.parent = &service->budget,
                       .is_abandoned = is_stopping,
                       .abandoned_argument = streams,
                       .spill_directory = service->config->spill_directory};
    Context cx;
    context_init(&cx, &control);
    stream_session_run(&cx, service, consumer->stream, version, (StreamObserver){report, consumer});
    Error error = cx.error;
    context_free(&cx);
    if (!error.sqlstate[0] || streams->stops || strcmp(error.sqlstate, SQLSTATE_CONFLICT) == 0)
        return 0;
    bool has_lost_messages = strcmp(error.sqlstate, SQLSTATE_BAD_DATA) == 0;
    set_status(consumer, has_lost_messages ? STREAM_FAILED : STREAM_RETRYING, 0, &error);
    return has_lost_messages ? NEVER : RETRY_DELAY;
}

/* The version of the stream's definition; 0 once it is dropped. With cx, also reads the definition. */
static uint64_t look_up(Context *cx, const Consumer *consumer, StreamDefinition *stream)
{
    const Snapshot *snapshot = database_acquire(consumer->streams->service->database);
    const Object *object = snapshot_object(snapshot, consumer->stream);
    uint64_t version = object ? object->version : 0;
    if (object && cx && !stream_definition_read(cx, snapshot, object, stream))
        log_failure(cx, "cannot read a stream's definition");
    snapshot_release(snapshot);
    return version;
}

static void wait_for_change(const Consumer *consumer, uint64_t version, int64_t longest)
{
    for (int64_t left = longest; left > 0 && !consumer->streams->stops && look_up(NULL, consumer, NULL) == version;
         left -= NAP)
        usleep(NAP);
}

static void *consume(void *argument)
{
    Consumer *consumer = argument;
    pthread_setname_np(pthread_self(), "stream");
    for (uint64_t version = 1; version && !consumer->streams->stops;) {
        Context cx;
        context_init(&cx, NULL);
        StreamDefinition stream = {0};
        version = look_up(&cx, consumer, &stream);
        consumer->name = stream.name;
        if (stream.is_paused)
            set_status(consumer, STREAM_STARTING, 0, NULL);
        if (version)
            wait_for_change(consumer, version,
                            failed(&cx)        ? RETRY_DELAY
                            : stream.is_paused ? NEVER
                                               : run_session(consumer, version));
        context_free(&cx);
    }
    consumer->has_ended = true;
    return NULL;
}

Streams *streams_new(Context *cx, Service *service)
{
    Streams *streams = arena_new(cx, Streams);
    if (streams)
        *streams = (Streams){service, PTHREAD_MUTEX_INITIALIZER, .stops = service->config->mode == MODE_QUERY};
    return streams;
}

static Consumer *find_consumer(const Streams *streams, ObjectId stream)
{
    Consumer *consumer = streams->consumers;
    while (consumer && consumer->stream != stream)
        consumer = consumer->next;
    return consumer;
}

static void start_consumer(Context *cx, Streams *streams, ObjectId stream)
{
    Consumer *consumer = malloc(sizeof *consumer);
    if (!consumer) {
        context_record_out_of_memory(cx);
        return;
    }
    *consumer = (Consumer){streams, stream, .next = streams->consumers};
    int error = thread_start(&consumer->thread, consume, consumer);
    if (!error) {
        streams->consumers = consumer;
        return;
    }
    free(consumer);
    context_record_error(cx, (Span){0}, SQLSTATE_GENERAL, "cannot start a stream's thread: %s", strerror(error));
}

static void reap_consumers(Streams *streams, bool waits)
{
    for (Consumer **link = &streams->consumers; *link;) {
        Consumer *consumer = *link;
        if (waits || consumer->has_ended) {
            pthread_join(consumer->thread, NULL);
            *link = consumer->next;
            free(consumer);
        } else {
            link = &consumer->next;
        }
    }
}

bool streams_start(Context *cx, Streams *streams)
{
    const Snapshot *snapshot = database_snapshot(cx, streams->service->database);
    ObjectList objects = {0};
    if (!snapshot || !snapshot_streams(cx, snapshot, &objects))
        return false;
    pthread_mutex_lock(&streams->lock);
    reap_consumers(streams, false);
    for (size_t i = 0; i < objects.count && !streams->stops; i++)
        if (!find_consumer(streams, objects.items[i]->id))
            start_consumer(cx, streams, objects.items[i]->id);
    pthread_mutex_unlock(&streams->lock);
    return !failed(cx);
}

void streams_catch_up(Streams *streams)
{
    Context cx;
    context_init(&cx, NULL);
    if (!streams_start(&cx, streams)) {
        log_failure(&cx, "cannot start a stream yet");
        streams->is_behind = true;
    }
    context_free(&cx);
}

void streams_tick(Streams *streams)
{
    if (atomic_exchange(&streams->is_behind, false))
        streams_catch_up(streams);
}

void streams_stop(Streams *streams)
{
    streams->stops = true;
    reap_consumers(streams, true);
}

StreamStatus streams_status(Streams *streams, ObjectId stream)
{
    pthread_mutex_lock(&streams->lock);
    const Consumer *consumer = find_consumer(streams, stream);
    StreamStatus status =
        consumer ? consumer->status : (StreamStatus){streams->stops ? STREAM_PAUSED : STREAM_STARTING};
    pthread_mutex_unlock(&streams->lock);
    return status;
}
