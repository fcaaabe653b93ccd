#include "service/stream/session.h"

#include <inttypes.h>

#include "base/clock.h"
#include "function/time/time_zone.h"
#include "service/stream/dead_letters.h"
#include "shared/calendar.h"

enum {
    GATHER_MILLISECONDS = 40, /* how long a message may wait for others to share its commit */
    MAX_COMMIT_BYTES = 64 << 20,
    EXPIRIES_PER_RETENTION = 24
};

#define MAX_COMMIT_TIME (MICROS_PER_SECOND / 2)
#define DISCOVERY_INTERVAL (2 * MICROS_PER_SECOND)
#define MAX_EXPIRY_INTERVAL (3600 * MICROS_PER_SECOND)

typedef struct Session {
    Context *cx;
    StreamDefinition stream;
    uint64_t version, table_version;
    StreamProgress progress;
    int64_t committed_sum; /* of the offsets, each counted from 1: it changes when they do */
    bool has_changed;      /* the rest of the progress, since the last commit */
    Transaction *transaction;
    KafkaReader *kafka;
    MessageRows *rows;
    KafkaGapList gaps;                   /* passed over, and not yet recorded */
    int64_t next_discovery, next_expiry; /* on clock_monotonic() */
} Session;

/* One transaction. */
typedef struct Step {
    Context cx;
    Session *session;
    const Snapshot *snapshot;
    TableWriter *rows, *letters; /* NULL until needed */
} Step;

static bool is_current(const Session *session, const Snapshot *snapshot)
{
    const Object *stream = snapshot_object(snapshot, session->stream.id);
    return stream && stream->version == session->version &&
           snapshot_object(snapshot, session->stream.table)->version == session->table_version;
}

/* So that nothing arrives once PAUSE has returned. */
static bool check_current(Context *cx, const Snapshot *latest, void *session)
{
    return is_current(session, latest) || reject(cx, SQLSTATE_CONFLICT, "the stream or its table has been altered");
}

static bool add_dead_letter(Step *step, KafkaMessage message, const char *reason)
{
    Session *session = step->session;
    if (!step->letters)
        step->letters = dead_letters_writer(&step->cx, session->transaction,
                                            snapshot_table(step->snapshot, session->stream.dead_letters));
    return step->letters && dead_letters_add(&step->cx, step->letters, session->stream.name, message, reason);
}

static bool record_gaps(Step *step)
{
    KafkaGapList *gaps = &step->session->gaps;
    for (size_t i = 0; i < gaps->count; i++) {
        KafkaGap gap = gaps->items[i];
        const char *reason = arena_printf(
            &step->cx, "Kafka no longer had this offset; the stream went on from %" PRId64, gap.resumed_at);
        if (!reason || !add_dead_letter(step, (KafkaMessage){STRING(""), gap.partition, gap.first}, reason))
            return false;
    }
    gaps->count = 0;
    return true;
}

static bool add_messages(Step *step, KafkaMessageList messages, size_t *bytes)
{
    Session *session = step->session;
    Batch batch;
    const char *const *reasons;
    if (!message_rows_read(session->rows, messages, &batch, &reasons))
        return false;
    for (size_t i = 0; i < messages.count; i++) {
        *bytes += messages.items[i].text.length;
        if (reasons[i] && !add_dead_letter(step, messages.items[i], reasons[i]))
            return false;
    }
    session->progress.loaded += batch.count;
    session->progress.rejected += messages.count - batch.count;
    session->progress.committed_at = clock_wall();
    if (batch.count == 0)
        return true;
    if (!step->rows)
        step->rows =
            table_writer_new(&step->cx, session->transaction,
                             &(WriteSpec){snapshot_table(step->snapshot, session->stream.table), WRITE_UPSERT});
    return step->rows && table_writer_append(&step->cx, step->rows, 0, &batch, 0);
}

/* A backlog goes into few, large commits. */
static bool add_waiting_messages(Step *step, KafkaMessageList messages)
{
    int64_t until = clock_monotonic() + MAX_COMMIT_TIME;
    for (size_t bytes = 0; messages.count > 0;) {
        if (!add_messages(step, messages, &bytes))
            return false;
        if (messages.count < KAFKA_POLL_CAPACITY / 2 || bytes >= MAX_COMMIT_BYTES || clock_monotonic() >= until)
            break;
        if (!kafka_poll(step->session->kafka, 0, &messages))
            return false;
    }
    return true;
}

static int64_t offset_sum(KafkaPositionList positions)
{
    int64_t sum = 0;
    for (size_t i = 0; i < positions.count; i++)
        sum += (positions.items[i].offset + 1) + (positions.items[i].last_offset + 1);
    return sum;
}

static bool commit_messages(Step *step, KafkaMessageList messages)
{
    Context *cx = &step->cx;
    Session *session = step->session;
    uint64_t count;
    if (!record_gaps(step) || !add_waiting_messages(step, messages) ||
        (step->rows && !table_writer_finish(cx, step->rows, &count)) ||
        (step->letters && !table_writer_finish(cx, step->letters, &count)))
        return false;
    session->progress.positions = kafka_positions(session->kafka);
    session->committed_sum = offset_sum(session->progress.positions);
    session->has_changed = false;
    return stream_progress_put(cx, session->transaction, session->stream.id, &session->progress) &&
           transaction_commit_checked(cx, session->transaction, check_current, session);
}

static bool commit_expiry(Step *step)
{
    Session *session = step->session;
    const StreamDefinition *stream = &session->stream;
    session->next_expiry = clock_monotonic() + MIN(stream->retention / EXPIRIES_PER_RETENTION, MAX_EXPIRY_INTERVAL);
    return stream_expire_rows(&step->cx, session->transaction, stream, snapshot_table(step->snapshot, stream->table)) &&
           transaction_commit_checked(&step->cx, session->transaction, check_current, session);
}

static bool discover_when_due(Session *session)
{
    if (clock_monotonic() < session->next_discovery)
        return true;
    bool skips_lost = session->progress.skips_lost;
    if (kafka_discover(session->kafka, session->stream.from_latest, skips_lost ? &session->gaps : NULL)) {
        session->progress.skips_lost = false;
        session->has_changed |= skips_lost;
        session->next_discovery = clock_monotonic() + DISCOVERY_INTERVAL;
    } else {
        session->next_discovery = clock_monotonic() + DISCOVERY_INTERVAL / 4;
    }
    return !failed(session->cx);
}

/* False, perhaps with no error, when the session is over. */
static bool take_step(Session *session)
{
    KafkaMessageList messages;
    if (!context_check(session->cx) || !discover_when_due(session) ||
        !kafka_poll(session->kafka, GATHER_MILLISECONDS, &messages))
        return false;
    Step step = {.session = session};
    context_init_child(&step.cx, session->cx);
    step.snapshot = transaction_begin_statement(&step.cx, session->transaction);
    bool goes_on = step.snapshot && is_current(session, step.snapshot);
    if (goes_on && (messages.count > 0 || session->has_changed ||
                    offset_sum(kafka_positions(session->kafka)) != session->committed_sum))
        goes_on = commit_messages(&step, messages);
    if (goes_on && session->stream.retention && clock_monotonic() >= session->next_expiry) {
        step.snapshot = transaction_begin_statement(&step.cx, session->transaction);
        goes_on = step.snapshot && is_current(session, step.snapshot) && commit_expiry(&step);
    }
    transaction_rollback(session->transaction);
    return context_end_child(session->cx, &step.cx) && goes_on;
}

/* Keeps nothing of the snapshot, which would hold on to parts that have since been merged. */
static bool open_session(Session *session, const Snapshot *snapshot, ObjectId id, const char *key_file)
{
    Context *cx = session->cx;
    StreamDefinition *stream = &session->stream;
    const Object *object = snapshot_object(snapshot, id);
    if (!object || object->version != session->version || !stream_definition_read(cx, snapshot, object, stream) ||
        !stream_secrets_open(cx, key_file, &stream->kafka) ||
        !stream_progress_read(cx, snapshot, id, &session->progress) ||
        (stream->zone && !time_zone_find(cx, string_of(stream->zone), &cx->control->zone)))
        return false;
    session->table_version = snapshot_object(snapshot, stream->table)->version;
    session->committed_sum = offset_sum(session->progress.positions);
    session->rows = stream_message_rows(cx, stream, snapshot_table(snapshot, stream->table));
    session->kafka = session->rows ? kafka_open(cx, &stream->kafka, session->progress.positions) : NULL;
    return session->kafka;
}

bool stream_session_run(Context *cx, Service *service, ObjectId stream, uint64_t version, StreamObserver observer)
{
    Database *database = service->database;
    Session session = {cx, .version = version};
    const Snapshot *snapshot = database_acquire(database);
    bool is_open = open_session(&session, snapshot, stream, service->key_file);
    snapshot_release(snapshot);
    session.transaction = is_open ? transaction_new(cx, database) : NULL;
    while (session.transaction && take_step(&session))
        observer.report(observer.argument, kafka_lag(session.kafka), kafka_trouble(session.kafka));
    transaction_free(session.transaction);
    return !failed(cx);
}
