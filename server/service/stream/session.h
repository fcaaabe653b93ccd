/* session.h: one connection of a stream to Kafka, from the offsets last committed. After any failure a new
 * session starts from those offsets again, so nothing is lost or read twice. */
#pragma once
#include "service/stream/catalog.h"
#include "service/stream/streams.h"

typedef struct StreamObserver {
    /* `trouble` is NULL while the cluster can be reached. */
    void (*report)(void *argument, uint64_t lag, const char *trouble);
    void *argument;
} StreamObserver;

/* Loads messages while the stream's definition is at that version. Returns true once it or its table has been altered
 * or dropped. Fails with 22000 if Kafka has lost messages that were never read. Sets the zone of cx's control. */
bool stream_session_run(Context *cx, Service *service, ObjectId stream, uint64_t version, StreamObserver observer);

/* Deletes, within the statement, the rows that are older than the stream's retention. */
MUST_USE bool stream_expire_rows(Context *cx, Transaction *transaction, const StreamDefinition *stream,
                                 const Table *table);
