/* kafka.h: reads every partition of one Kafka topic from offsets that the caller keeps. It joins no consumer group and
 * stores nothing in Kafka. It sees only committed messages, and reconnects by itself. One thread at a time.
 * The library tells no topic's id. To notice one that was deleted and made again, the reader fetches each partition's
 * last message a second time, at its start and whenever it has been out of touch. */
#pragma once
#include "base/list.h"

enum {
    KAFKA_POLL_CAPACITY = 2048
};

typedef enum KafkaSetting {
    KAFKA_BROKERS,
    KAFKA_TOPIC,
    KAFKA_SECURITY_PROTOCOL,
    KAFKA_SASL_MECHANISM,
    KAFKA_SASL_USER,
    KAFKA_SASL_PASSWORD,
    KAFKA_TLS_AUTHORITY, /* these three are PEM text */
    KAFKA_TLS_CERTIFICATE,
    KAFKA_TLS_KEY,
    KAFKA_SETTING_COUNT
} KafkaSetting;

/* NULL where not given. The brokers and the topic are required. */
typedef struct KafkaSettings {
    const char *values[KAFKA_SETTING_COUNT];
} KafkaSettings;

typedef struct KafkaMessage {
    String text;
    int32_t partition;
    int64_t offset;
} KafkaMessage;

typedef LIST(KafkaMessage) KafkaMessageList;

/* How far a partition has been read. */
typedef struct KafkaPosition {
    int64_t offset;      /* of the next message */
    int64_t last_offset; /* of the last one seen; -1 if there is none */
    uint64_t last_hash;  /* of its time, key and text */
} KafkaPosition;

/* One for each partition. */
typedef LIST(KafkaPosition) KafkaPositionList;

/* Messages that were never read and that Kafka no longer has: `first` up to, but not including, `resumed_at`. */
typedef struct KafkaGap {
    int32_t partition;
    int64_t first, resumed_at;
} KafkaGap;

typedef LIST(KafkaGap) KafkaGapList;

typedef struct KafkaReader KafkaReader;

/* Connects to nothing. A setting that cannot work is 22023. */
MUST_USE bool kafka_check_settings(Context *cx, const KafkaSettings *settings);

/* The reader lives in cx, and reports errors to it. It reads nothing before kafka_discover. */
MUST_USE KafkaReader *kafka_open(Context *cx, const KafkaSettings *settings, KafkaPositionList positions);

/* Asks for the topic's partitions, and starts on those that are not being read. One with no offset starts at its
 * earliest message, unless `from_latest` is set and no partition has an offset. With `gaps`, one whose offset is gone
 * starts at its earliest message too, and is listed there.
 * False with no error if the cluster did not answer: kafka_trouble says why, and a later call may succeed. */
bool kafka_discover(KafkaReader *reader, bool from_latest, KafkaGapList *gaps);

/* Waits until KAFKA_POLL_CAPACITY messages or the time is up. They last until the next call. Fails with 22000 if an
 * offset is gone, or if the topic is not the one that was read. */
MUST_USE bool kafka_poll(KafkaReader *reader, int milliseconds, KafkaMessageList *messages);

/* Just past all that has been polled. It lasts until the next call of kafka_discover. */
KafkaPositionList kafka_positions(const KafkaReader *reader);

/* How many messages the brokers were last known to have beyond those offsets. */
uint64_t kafka_lag(const KafkaReader *reader);

/* What keeps the reader from the cluster at present, or NULL. */
const char *kafka_trouble(const KafkaReader *reader);
