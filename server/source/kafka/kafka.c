#include "source/kafka/kafka.h"

#include <inttypes.h>
#include <librdkafka/rdkafka.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/hash.h"

enum {
    REQUEST_MILLISECONDS = 1000,
    TROUBLE_SIZE = 512,
    LONGEST_ABSENCE = 3000 * MICROS_PER_MILLI, /* between two polls, since the library may have stopped fetching */
    /* The library queues up to 64 MB, or 500,000 messages: at this overhead, the same. */
    MESSAGE_OVERHEAD = 128,
    HALF_QUEUE_BYTES = 32 << 20
};

struct KafkaReader {
    Context *cx;
    rd_kafka_t *client;
    rd_kafka_topic_t *topic;
    rd_kafka_queue_t *queue;
    KafkaPositionList positions;
    size_t started; /* the first so many partitions are being read */
    char trouble[TROUBLE_SIZE];
    bool was_out_of_touch; /* since the partitions were started */
    int64_t polled_at;     /* on clock_monotonic() */
    size_t drained_bytes;  /* since the queue was last empty */
    size_t held_count;
    rd_kafka_message_t *held[KAFKA_POLL_CAPACITY];
    KafkaMessage messages[KAFKA_POLL_CAPACITY];
};

static const char *const setting_properties[KAFKA_SETTING_COUNT] = {
    [KAFKA_BROKERS] = "bootstrap.servers",           [KAFKA_SECURITY_PROTOCOL] = "security.protocol",
    [KAFKA_SASL_MECHANISM] = "sasl.mechanism",       [KAFKA_SASL_USER] = "sasl.username",
    [KAFKA_SASL_PASSWORD] = "sasl.password",         [KAFKA_TLS_AUTHORITY] = "ssl.ca.pem",
    [KAFKA_TLS_CERTIFICATE] = "ssl.certificate.pem", [KAFKA_TLS_KEY] = "ssl.key.pem",
};

static const struct {
    const char *name, *value;
} own_properties[] = {
    {"client.id", "ashlar"},
    {"sasl.mechanism", "PLAIN"},
    {"ssl.endpoint.identification.algorithm", "https"},
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    {"auto.offset.reset", "error"},
    {"check.crcs", "true"},
    {"isolation.level", "read_committed"},
    {"enable.partition.eof", "true"}, /* tells of offsets that hold no message, such as a transaction's markers */
    {"fetch.wait.max.ms", "50"},
    {"queued.min.messages", "500000"},
    {"reconnect.backoff.max.ms", "1000"},
    {"socket.keepalive.enable", "true"},
};

static bool set_property(Context *cx, rd_kafka_conf_t *conf, const char *name, const char *value)
{
    char reason[TROUBLE_SIZE];
    return rd_kafka_conf_set(conf, name, value, reason, sizeof reason) == RD_KAFKA_CONF_OK ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "Kafka: %s", reason);
}

static void note_trouble(rd_kafka_t *client, int code, const char *reason, void *argument)
{
    (void)client;
    KafkaReader *reader = argument;
    if (!reader)
        return;
    reader->was_out_of_touch = true;
    /* That all brokers are down says less than the failure before it. */
    if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || !reader->trouble[0])
        snprintf(reader->trouble, sizeof reader->trouble, "%s", reason);
}

static rd_kafka_t *client_new(Context *cx, const KafkaSettings *settings, KafkaReader *reader)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, reader);
    rd_kafka_conf_set_error_cb(conf, note_trouble);
    rd_kafka_conf_set_log_cb(conf, NULL);
    for (size_t i = 0; i < COUNT_OF(own_properties); i++)
        set_property(cx, conf, own_properties[i].name, own_properties[i].value);
    for (size_t i = 0; i < KAFKA_SETTING_COUNT; i++)
        if (setting_properties[i] && settings->values[i])
            set_property(cx, conf, setting_properties[i], settings->values[i]);
    char reason[TROUBLE_SIZE] = "";
    rd_kafka_t *client = failed(cx) ? NULL : rd_kafka_new(RD_KAFKA_CONSUMER, conf, reason, sizeof reason);
    if (client)
        return client;
    rd_kafka_conf_destroy(conf);
    return fail(cx, SQLSTATE_BAD_ARGUMENT, "Kafka: %s", reason);
}

bool kafka_check_settings(Context *cx, const KafkaSettings *settings)
{
    KafkaSettings unconnected = *settings;
    unconnected.values[KAFKA_BROKERS] = NULL;
    rd_kafka_t *client = client_new(cx, &unconnected, NULL);
    if (client)
        rd_kafka_destroy(client);
    return !failed(cx);
}

static void release_messages(KafkaReader *reader)
{
    for (size_t i = 0; i < reader->held_count; i++)
        rd_kafka_message_destroy(reader->held[i]);
    reader->held_count = 0;
}

static void close_reader(void *argument)
{
    KafkaReader *reader = argument;
    release_messages(reader);
    for (size_t i = 0; i < reader->started; i++)
        rd_kafka_consume_stop(reader->topic, (int32_t)i);
    rd_kafka_queue_destroy(reader->queue);
    if (reader->topic)
        rd_kafka_topic_destroy(reader->topic);
    rd_kafka_destroy(reader->client);
}

static bool reject_last_error(Context *cx)
{
    return reject(cx, SQLSTATE_GENERAL, "Kafka: %s", rd_kafka_err2str(rd_kafka_last_error()));
}

KafkaReader *kafka_open(Context *cx, const KafkaSettings *settings, KafkaPositionList positions)
{
    KafkaReader *reader = arena_new(cx, KafkaReader);
    if (!reader)
        return NULL;
    reader->cx = cx;
    reader->polled_at = clock_monotonic();
    reader->positions.items = arena_copy(cx, positions.items, positions.count, sizeof *positions.items);
    reader->positions.count = positions.count;
    reader->client = client_new(cx, settings, reader);
    if (!reader->client)
        return NULL;
    reader->queue = rd_kafka_queue_new(reader->client);
    reader->topic = rd_kafka_topic_new(reader->client, settings->values[KAFKA_TOPIC], NULL);
    bool has_topic = reader->topic || reject_last_error(cx);
    return context_defer(cx, close_reader, reader) && has_topic ? reader : NULL;
}

static bool is_answered(KafkaReader *reader, rd_kafka_resp_err_t code)
{
    rd_kafka_poll(reader->client, 0);
    bool is_local = code < RD_KAFKA_RESP_ERR__END;
    if (code && !(is_local && reader->trouble[0]))
        snprintf(reader->trouble, sizeof reader->trouble, "topic %s: %s", rd_kafka_topic_name(reader->topic),
                 rd_kafka_err2str(code));
    reader->was_out_of_touch |= code != RD_KAFKA_RESP_ERR_NO_ERROR;
    return !code;
}

static bool count_partitions(KafkaReader *reader, size_t *count)
{
    const rd_kafka_metadata_t *metadata;
    rd_kafka_resp_err_t code = rd_kafka_metadata(reader->client, 0, reader->topic, &metadata, REQUEST_MILLISECONDS);
    if (!code) {
        code = metadata->topic_cnt == 1 ? metadata->topics[0].err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
        *count = code ? 0 : (size_t)metadata->topics[0].partition_cnt;
        rd_kafka_metadata_destroy(metadata);
    }
    return is_answered(reader, code);
}

/* `end` is RD_KAFKA_OFFSET_BEGINNING or _END, which the protocol takes for a time. Before version 2.3, the library's
 * own call for these ignores its timeout, and does not return while the broker is down. */
static bool ask_for_offset(KafkaReader *reader, size_t partition, int64_t end, int64_t *offset)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, rd_kafka_topic_name(reader->topic), (int32_t)partition)->offset = end;
    rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(reader->client, list, REQUEST_MILLISECONDS);
    code = code ? code : list->elems->err;
    *offset = list->elems->offset;
    rd_kafka_topic_partition_list_destroy(list);
    return is_answered(reader, !code && *offset < 0 ? RD_KAFKA_RESP_ERR__TIMED_OUT : code);
}

static bool reject_other_topic(const KafkaReader *reader, size_t partition)
{
    return reject(reader->cx, SQLSTATE_BAD_DATA,
                  "partition %zu no longer holds the messages that were read before offset %" PRId64
                  ": the topic was made again, or has lost its end; drop the stream and create it again",
                  partition, reader->positions.items[partition].offset);
}

static bool place_partition(KafkaReader *reader, size_t partition, bool at_end, KafkaGapList *gaps)
{
    int64_t low, high;
    if (!ask_for_offset(reader, partition, RD_KAFKA_OFFSET_BEGINNING, &low) ||
        !ask_for_offset(reader, partition, RD_KAFKA_OFFSET_END, &high) || !context_check(reader->cx))
        return false;
    if (partition == reader->positions.count)
        return list_push(reader->cx, &reader->positions, (KafkaPosition){at_end ? high : low, .last_offset = -1});
    KafkaPosition *position = &reader->positions.items[partition];
    if (position->offset > high)
        return reject_other_topic(reader, partition);
    if (position->offset >= low)
        return true;
    KafkaGap gap = {(int32_t)partition, position->offset, low};
    *position = (KafkaPosition){low, .last_offset = -1};
    return list_push(reader->cx, gaps, gap);
}

/* The last message seen. Failing that, the one before the next, which is then known the next time. */
static int64_t rereading_offset(const KafkaReader *reader, size_t partition)
{
    KafkaPosition position = reader->positions.items[partition];
    return position.last_offset >= 0 ? position.last_offset : MAX(position.offset - 1, 0);
}

static bool start_partition(KafkaReader *reader, size_t partition, int64_t offset)
{
    return rd_kafka_consume_start_queue(reader->topic, (int32_t)partition, offset, reader->queue) == 0 ||
           reject_last_error(reader->cx);
}

/* The library drops what it has fetched so far. */
static bool restart_partition(KafkaReader *reader, size_t partition, int64_t offset)
{
    rd_kafka_consume_stop(reader->topic, (int32_t)partition);
    return start_partition(reader, partition, offset);
}

bool kafka_discover(KafkaReader *reader, bool from_latest, KafkaGapList *gaps)
{
    size_t count = 0, known = reader->positions.count;
    if (!count_partitions(reader, &count))
        return false;
    for (size_t i = gaps ? reader->started : known; i < count; i++) {
        if (!place_partition(reader, i, from_latest && known == 0, gaps)) {
            reader->positions.count = known;
            return false;
        }
    }
    for (; reader->started < count; reader->started++)
        if (!start_partition(reader, reader->started, rereading_offset(reader, reader->started)))
            return false;
    reader->trouble[0] = '\0';
    return true;
}

/* The broker has refused to fetch from `wanted`, which is either before the partition's start or past its end. */
static bool take_missing_offset(KafkaReader *reader, size_t partition, int64_t wanted)
{
    int64_t low, next = reader->positions.items[partition].offset;
    if (!ask_for_offset(reader, partition, RD_KAFKA_OFFSET_BEGINNING, &low))
        return reject(reader->cx, SQLSTATE_LINK_FAILURE, "Kafka: %s", reader->trouble);
    if (wanted >= low)
        return reject_other_topic(reader, partition);
    if (next >= low) /* only the message to be read again has expired */
        return restart_partition(reader, partition, next);
    return reject(reader->cx, SQLSTATE_BAD_DATA,
                  "Kafka no longer has offset %" PRId64
                  " of partition %zu; RESUME STREAM with the option SKIP_LOST accepts the gap",
                  next, partition);
}

static bool take_event(KafkaReader *reader, const rd_kafka_message_t *event)
{
    size_t partition = (size_t)event->partition;
    if (partition < reader->started && event->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
        return take_missing_offset(reader, partition, event->offset);
    if (partition < reader->started && event->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        int64_t *offset = &reader->positions.items[partition].offset;
        *offset = MAX(*offset, event->offset);
        return true;
    }
    /* After some of these the library passes over the message, so only a new reader is sure to leave no gap. */
    return reject(reader->cx, SQLSTATE_LINK_FAILURE, "Kafka: %s", rd_kafka_message_errstr(event));
}

static uint64_t hash_message(const rd_kafka_message_t *message)
{
    uint64_t time = hash_word((uint64_t)rd_kafka_message_timestamp(message, NULL));
    return hash_combine(hash_combine(time, hash_bytes(message->key, message->key_len)),
                        hash_bytes(message->payload, message->len));
}

static void remember_message(KafkaPosition *position, const rd_kafka_message_t *message)
{
    position->last_offset = message->offset;
    position->last_hash = hash_message(message);
}

/* Of the messages before a position, only the last one seen can come again. If it does not, it has been compacted. */
static bool check_old_message(KafkaReader *reader, const rd_kafka_message_t *message)
{
    KafkaPosition *position = &reader->positions.items[message->partition];
    if (position->last_offset < 0)
        remember_message(position, message);
    return (message->offset == position->last_offset && hash_message(message) == position->last_hash) ||
           reject_other_topic(reader, (size_t)message->partition);
}

static bool take_held(KafkaReader *reader, size_t index, KafkaMessageList *messages)
{
    const rd_kafka_message_t *held = reader->held[index];
    if (held->err)
        return take_event(reader, held);
    KafkaPosition *position = &reader->positions.items[held->partition];
    if (held->offset < position->offset)
        return check_old_message(reader, held);
    String text = {held->payload ? held->payload : "", held->len};
    messages->items[messages->count++] = (KafkaMessage){text, held->partition, held->offset};
    position->offset = held->offset + 1;
    reader->drained_bytes += held->len + MESSAGE_OVERHEAD;
    const rd_kafka_message_t *next = index + 1 < reader->held_count ? reader->held[index + 1] : NULL;
    if (!next || next->err || next->partition != held->partition)
        remember_message(position, held);
    return true;
}

static uint64_t partition_lag(const KafkaReader *reader, size_t partition)
{
    int64_t low, high;
    const char *topic = rd_kafka_topic_name(reader->topic);
    if (rd_kafka_get_watermark_offsets(reader->client, topic, (int32_t)partition, &low, &high))
        return 0;
    return (uint64_t)MAX(high - reader->positions.items[partition].offset, 0);
}

/* Once its queue has been full, the library sleeps for a second before it fetches again, unless a request wakes it. */
static void wake_fetchers(KafkaReader *reader)
{
    int64_t high;
    for (size_t i = 0; i < reader->started && rd_kafka_queue_length(reader->queue) == 0; i++)
        if (partition_lag(reader, i) > 0 && !ask_for_offset(reader, i, RD_KAFKA_OFFSET_END, &high))
            return;
}

/* Whether what has just been fetched could be another topic's, with no error to show it. */
static bool may_have_missed_a_change(KafkaReader *reader)
{
    rd_kafka_poll(reader->client, 0);
    int64_t now = clock_monotonic();
    bool may_have = reader->was_out_of_touch || now - reader->polled_at > LONGEST_ABSENCE;
    reader->was_out_of_touch = false;
    reader->polled_at = now;
    return may_have;
}

static bool restart_partitions(KafkaReader *reader)
{
    for (size_t i = 0; i < reader->started; i++)
        if (!restart_partition(reader, i, rereading_offset(reader, i)))
            return false;
    return true;
}

bool kafka_poll(KafkaReader *reader, int milliseconds, KafkaMessageList *messages)
{
    release_messages(reader);
    ssize_t count = rd_kafka_consume_batch_queue(reader->queue, milliseconds, reader->held, KAFKA_POLL_CAPACITY);
    if (count < 0)
        return reject_last_error(reader->cx);
    reader->held_count = (size_t)count;
    *messages = (KafkaMessageList){reader->messages};
    if (may_have_missed_a_change(reader))
        return restart_partitions(reader);
    for (size_t i = 0; i < reader->held_count; i++)
        if (!take_held(reader, i, messages))
            return false;
    if (count < KAFKA_POLL_CAPACITY) {
        if (reader->drained_bytes >= HALF_QUEUE_BYTES)
            wake_fetchers(reader);
        reader->drained_bytes = 0;
    }
    return true;
}

KafkaPositionList kafka_positions(const KafkaReader *reader)
{
    return reader->positions;
}

uint64_t kafka_lag(const KafkaReader *reader)
{
    uint64_t lag = 0;
    for (size_t i = 0; i < reader->started; i++)
        lag += partition_lag(reader, i);
    return lag;
}

const char *kafka_trouble(const KafkaReader *reader)
{
    return reader->trouble[0] ? reader->trouble : NULL;
}
