#include "catalog/source.h"

#include "io/codec.h"

const char *source_kind_name(SourceKind kind)
{
    static const char *const names[] = {"Trino", "Spark", "ODBC"};
    return names[kind];
}

static const void *decode_source(Context *cx, const Object *object)
{
    Source *source = arena_new(cx, Source);
    if (!source)
        return NULL;
    Decoder in = {object->payload};
    *source = (Source){object->id, object->parent, object->name};
    source->kind = (SourceKind)decode_choice(&in, SOURCE_KIND_COUNT);
    source->dialect = (SourceDialect)decode_choice(&in, SOURCE_DIALECT_COUNT);
    source->name_quote = (char)decode_number(&in);
    for (size_t i = 0; i < SOURCE_SETTING_COUNT; i++)
        source->settings[i] = decode_text(&in);
    source->timeout_seconds = (uint32_t)decode_number(&in);
    source->is_writable = decode_number(&in);
    if (in.is_damaged)
        return fail(cx, SQLSTATE_DATA_DAMAGED, "the record of source \"%s\" is damaged", object->name);
    return source;
}

const Source *source_of(Context *cx, const Object *object)
{
    return object_decoded(cx, object, decode_source);
}

const Source *snapshot_source(Context *cx, const Snapshot *snapshot, const Table *table)
{
    return source_of(cx, snapshot_object(snapshot, table->external.source));
}

bool transaction_put_source(Context *cx, Transaction *transaction, const Source *source)
{
    Buffer payload = buffer_for(cx);
    Encoder out = {cx, &payload};
    encode_number(&out, source->kind);
    encode_number(&out, source->dialect);
    encode_number(&out, (unsigned char)source->name_quote);
    for (size_t i = 0; i < SOURCE_SETTING_COUNT; i++)
        encode_text(&out, source->settings[i]);
    encode_number(&out, source->timeout_seconds);
    encode_number(&out, source->is_writable);
    Object object = {OBJECT_SOURCE, source->id, source->project, source->name};
    return transaction_put_encoded(cx, transaction, object, &payload);
}
