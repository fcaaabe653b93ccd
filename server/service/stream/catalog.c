#include "service/stream/catalog.h"

#include "catalog/secret.h"
#include "io/codec.h"
#include "service/stream/dead_letters.h"

#define PROGRESS_NAME "progress"

static bool check_decoded(Context *cx, const Decoder *in)
{
    return !failed(cx) && (!in->is_damaged || reject(cx, SQLSTATE_DATA_DAMAGED, "a stream's record is damaged"));
}

bool stream_definition_put(Context *cx, Transaction *transaction, const StreamDefinition *stream,
                           DependencyList dependencies)
{
    Buffer payload = buffer_for(cx);
    Encoder out = {cx, &payload};
    encode_number(&out, stream->table);
    encode_number(&out, stream->dead_letters);
    for (size_t i = 0; i < KAFKA_SETTING_COUNT; i++)
        encode_text(&out, stream->kafka.values[i]);
    encode_number(&out, stream->mappings.count);
    for (size_t i = 0; i < stream->mappings.count; i++) {
        encode_number(&out, stream->mappings.items[i].column);
        encode_text(&out, stream->mappings.items[i].path);
    }
    encode_number(&out, stream->time_column);
    encode_number(&out, stream->epoch_unit);
    encode_text(&out, stream->zone);
    encode_signed(&out, stream->retention);
    encode_number(&out, stream->from_latest);
    encode_number(&out, stream->is_paused);
    Object object = {OBJECT_STREAM, stream->id, stream->project, stream->name, .dependencies = dependencies};
    return transaction_put_encoded(cx, transaction, object, &payload);
}

static bool is_sound(const StreamDefinition *stream, const Snapshot *snapshot)
{
    const Table *table = snapshot_table(snapshot, stream->table);
    const Table *letters = snapshot_table(snapshot, stream->dead_letters);
    if (!table || !letters || !stream_can_write_to(table) || !dead_letters_fit(letters))
        return false;
    for (size_t i = 0; i < stream->mappings.count; i++)
        if (table_column_by_id(table, stream->mappings.items[i].column) < 0)
            return false;
    return stream->kafka.values[KAFKA_BROKERS] && stream->kafka.values[KAFKA_TOPIC] && stream->retention >= 0 &&
           stream->retention <= MAX_RETENTION &&
           (!stream->retention || stream_time_type(stream, table) == TYPE_TIMESTAMP);
}

TypeId stream_time_type(const StreamDefinition *stream, const Table *table)
{
    ptrdiff_t place = table_column_by_id(table, stream->time_column);
    return place < 0 ? TYPE_NULL : table->columns.items[place].type.id;
}

bool stream_definition_read(Context *cx, const Snapshot *snapshot, const Object *object, StreamDefinition *stream)
{
    Decoder in = {{arena_text(cx, object->payload), object->payload.length}};
    *stream = (StreamDefinition){object->id, object->parent, .name = arena_text(cx, string_of(object->name))};
    if (failed(cx))
        return false;
    stream->table = decode_number(&in);
    stream->dead_letters = decode_number(&in);
    for (size_t i = 0; i < KAFKA_SETTING_COUNT; i++)
        stream->kafka.values[i] = decode_text(&in);
    for (size_t count = decode_count(&in); count > 0; count--) {
        FieldMapping mapping = {(StoredColumnId)decode_number(&in)};
        mapping.path = decode_required_text(&in);
        list_push(cx, &stream->mappings, mapping);
    }
    stream->time_column = (StoredColumnId)decode_number(&in);
    stream->epoch_unit = (TimeUnit)decode_choice(&in, UNIT_COUNT);
    stream->zone = decode_text(&in);
    stream->retention = decode_signed(&in);
    stream->from_latest = decode_number(&in);
    stream->is_paused = decode_number(&in);
    in.is_damaged |= !is_sound(stream, snapshot);
    return check_decoded(cx, &in);
}

bool stream_secrets_seal(Context *cx, const char *key_file, KafkaSettings *kafka)
{
    return secret_seal(cx, key_file, &kafka->values[KAFKA_SASL_PASSWORD]) &&
           secret_seal(cx, key_file, &kafka->values[KAFKA_TLS_KEY]);
}

bool stream_secrets_open(Context *cx, const char *key_file, KafkaSettings *kafka)
{
    return secret_open(cx, key_file, "ALTER STREAM", &kafka->values[KAFKA_SASL_PASSWORD]) &&
           secret_open(cx, key_file, "ALTER STREAM", &kafka->values[KAFKA_TLS_KEY]);
}

bool stream_progress_put(Context *cx, Transaction *transaction, ObjectId stream, const StreamProgress *progress)
{
    Buffer payload = buffer_for(cx);
    Encoder out = {cx, &payload};
    encode_number(&out, progress->positions.count);
    for (size_t i = 0; i < progress->positions.count; i++) {
        encode_signed(&out, progress->positions.items[i].offset);
        encode_signed(&out, progress->positions.items[i].last_offset);
        encode_number(&out, progress->positions.items[i].last_hash);
    }
    encode_number(&out, progress->loaded);
    encode_number(&out, progress->rejected);
    encode_signed(&out, progress->committed_at);
    encode_number(&out, progress->skips_lost);
    return transaction_put_encoded(cx, transaction,
                                   (Object){OBJECT_STREAM_PROGRESS, progress->id, stream, PROGRESS_NAME}, &payload);
}

bool stream_progress_read(Context *cx, const Snapshot *snapshot, ObjectId stream, StreamProgress *progress)
{
    const Object *object = snapshot_find(snapshot, OBJECT_STREAM_PROGRESS, stream, PROGRESS_NAME);
    if (!object)
        return check_decoded(cx, &(Decoder){.is_damaged = true});
    Decoder in = {object->payload};
    *progress = (StreamProgress){object->id};
    for (size_t count = decode_count(&in); count > 0; count--) {
        KafkaPosition position = {decode_signed(&in)};
        position.last_offset = decode_signed(&in);
        position.last_hash = decode_number(&in);
        list_push(cx, &progress->positions, position);
    }
    progress->loaded = decode_number(&in);
    progress->rejected = decode_number(&in);
    progress->committed_at = decode_signed(&in);
    progress->skips_lost = decode_number(&in);
    return check_decoded(cx, &in);
}

MessageRows *stream_message_rows(Context *cx, const StreamDefinition *stream, const Table *table)
{
    MessageColumn *columns = arena_array(cx, MessageColumn, table->columns.count);
    for (size_t i = 0; columns && i < table->columns.count; i++) {
        const char *name = arena_text(cx, string_of(table->columns.items[i].name));
        columns[i] = (MessageColumn){name, name, table->columns.items[i].type};
    }
    if (!columns || failed(cx))
        return NULL;
    for (size_t i = 0; i < stream->mappings.count; i++)
        columns[table_column_by_id(table, stream->mappings.items[i].column)].path = stream->mappings.items[i].path;
    ptrdiff_t time_column = table_column_by_id(table, stream->time_column);
    return message_rows_new(cx, (MessageLayout){columns, table->columns.count, time_column, stream->epoch_unit});
}

bool snapshot_streams(Context *cx, const Snapshot *snapshot, ObjectList *streams)
{
    ObjectList projects = {0};
    if (!snapshot_children(cx, snapshot, OBJECT_PROJECT, 0, &projects))
        return false;
    for (size_t i = 0; i < projects.count; i++)
        if (!snapshot_children(cx, snapshot, OBJECT_STREAM, projects.items[i]->id, streams))
            return false;
    return true;
}
