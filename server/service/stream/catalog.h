/* catalog.h: a stream in the catalog. Its definition is a child of its project. How far it has read is a child
 * of the definition, and is put in the same transaction as the rows, so that each message counts exactly once. */
#pragma once
#include "catalog/transaction.h"
#include "shared/calendar.h"
#include "source/kafka/message_rows.h"

#define MAX_RETENTION (36500 * MICROS_PER_DAY)

typedef struct FieldMapping {
    StoredColumnId column;
    const char *path;
} FieldMapping;

typedef struct StreamDefinition {
    ObjectId id, project, table, dead_letters;
    const char *name;
    KafkaSettings kafka; /* its secrets are stored sealed */
    LIST(FieldMapping) mappings;
    StoredColumnId time_column; /* 0 for none */
    TimeUnit epoch_unit;
    const char *zone;  /* NULL for UTC */
    int64_t retention; /* in microseconds; 0 keeps every row */
    bool from_latest, is_paused;
} StreamDefinition;

typedef struct StreamProgress {
    ObjectId id;
    KafkaPositionList positions;
    uint64_t loaded, rejected; /* messages */
    int64_t committed_at;      /* on clock_wall(); 0 before the first message */
    bool skips_lost;           /* the next start may pass over messages that Kafka no longer has */
} StreamProgress;

static inline bool stream_can_write_to(const Table *table)
{
    return !table->view_text && !table->is_temporary && !table_is_external(table);
}

/* TYPE_NULL if the stream has no time column. */
TypeId stream_time_type(const StreamDefinition *stream, const Table *table);

/* Both results are copies in cx, which outlive the snapshot. That has each table and column which they name. */
MUST_USE bool stream_definition_read(Context *cx, const Snapshot *snapshot, const Object *object,
                                     StreamDefinition *stream);
MUST_USE bool stream_progress_read(Context *cx, const Snapshot *snapshot, ObjectId stream, StreamProgress *progress);

MUST_USE bool stream_definition_put(Context *cx, Transaction *transaction, const StreamDefinition *stream,
                                    DependencyList dependencies);
MUST_USE bool stream_progress_put(Context *cx, Transaction *transaction, ObjectId stream,
                                  const StreamProgress *progress);

/* The password and the TLS key, in place. */
MUST_USE bool stream_secrets_seal(Context *cx, const char *key_file, KafkaSettings *kafka);
MUST_USE bool stream_secrets_open(Context *cx, const char *key_file, KafkaSettings *kafka);

/* A reader of the stream's messages into all of the table's columns. It keeps nothing of the table. */
MUST_USE MessageRows *stream_message_rows(Context *cx, const StreamDefinition *stream, const Table *table);

/* The streams of every project. */
MUST_USE bool snapshot_streams(Context *cx, const Snapshot *snapshot, ObjectList *streams);
