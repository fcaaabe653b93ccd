#include "catalog/bucket/objects.h"

#include "base/hash.h"

#define OBJECT_MAGIC "AOBJ"

enum {
    OBJECT_FORMAT_VERSION = 1
};

static const struct {
    const char *name, *extension;
} folders[] = {
    [FOLDER_PARTS] = {"parts", PART_EXTENSION},
    [FOLDER_LOG] = {"log", ".log"},
    [FOLDER_SNAPSHOTS] = {"catalog", ".snapshot"},
    [FOLDER_LEASES] = {"leases", ".lease"},
};

const char *head_url(Context *cx, const BucketOptions *options)
{
    return path_join(cx, options->url, "head");
}

const char *folder_url(Context *cx, const BucketOptions *options, Folder folder)
{
    return path_join(cx, options->url, folders[folder].name);
}

const char *numbered_url(Context *cx, const BucketOptions *options, Folder folder, uint64_t number)
{
    const char *url = folder_url(cx, options, folder);
    return url ? path_numbered(cx, url, number, folders[folder].extension) : NULL;
}

bool folder_list(Context *cx, const BucketOptions *options, Folder folder, NumberList *numbers)
{
    const char *prefix = arena_printf(cx, "%s/%s/", options->url, folders[folder].name);
    TextList urls = {0};
    if (!prefix || !s3_list(cx, options->s3, prefix, &urls))
        return false;
    for (size_t i = 0; i < urls.count; i++) {
        const char *url = urls.items[i];
        uint64_t number = path_number(url, folders[folder].extension);
        if (number && path_name(url) == url + strlen(prefix))
            list_push(cx, numbers, number);
    }
    return !failed(cx);
}

typedef struct Envelope {
    char magic[4];
    uint32_t version;
    uint64_t checksum; /* of the version, the contents and the object's own name */
} Envelope;

static uint64_t checksum_of(const char *url, uint32_t version, String contents)
{
    const char *name = path_name(url);
    uint64_t heading = hash_combine(hash_word(version), hash_bytes(name, strlen(name)));
    return hash_combine(heading, hash_bytes(contents.data, contents.length));
}

String object_seal(Context *cx, const char *url, String contents)
{
    char *bytes = failed(cx) ? NULL : scratch_array(cx, &cx->arena, char, sizeof(Envelope) + contents.length);
    if (!bytes)
        return (String){0};
    Envelope envelope = {OBJECT_MAGIC, OBJECT_FORMAT_VERSION, checksum_of(url, OBJECT_FORMAT_VERSION, contents)};
    memcpy(bytes, &envelope, sizeof envelope);
    memcpy(bytes + sizeof envelope, contents.data, contents.length);
    return (String){bytes, sizeof envelope + contents.length};
}

static bool unseal(Context *cx, const char *url, String *bytes)
{
    Envelope envelope;
    if (bytes->length < sizeof envelope)
        return reject(cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: it is cut short", url);
    memcpy(&envelope, bytes->data, sizeof envelope);
    *bytes = (String){bytes->data + sizeof envelope, bytes->length - sizeof envelope};
    if (memcmp(envelope.magic, OBJECT_MAGIC, sizeof envelope.magic) != 0 ||
        envelope.checksum != checksum_of(url, envelope.version, *bytes))
        return reject(cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: its checksum is wrong", url);
    return envelope.version <= OBJECT_FORMAT_VERSION ||
           reject(cx, SQLSTATE_NOT_SUPPORTED, "%s has format version %u, and this Ashlar reads up to %d", url,
                  envelope.version, OBJECT_FORMAT_VERSION);
}

S3Outcome object_get(Context *cx, const BucketOptions *options, S3Request *request)
{
    S3Outcome outcome = request->url ? s3_send(cx, options->s3, request) : S3_FAILED;
    return outcome != S3_DONE || unseal(cx, request->url, &request->reply) ? outcome : S3_FAILED;
}

static void encode_run(Encoder *out, StoredRun run)
{
    encode_number(out, run.number);
    encode_number(out, run.last_commit);
}

static StoredRun decode_run(Decoder *in)
{
    uint64_t number = decode_number(in);
    return (StoredRun){number, decode_number(in)};
}

String head_encode(Context *cx, const Head *head)
{
    Encoder out = {cx, &(Buffer){0}};
    const uint64_t numbers[] = {head->identity, head->term,  head->run,    head->holder,
                                head->serial,   head->lease, head->commit, head->log_start};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        encode_number(&out, numbers[i]);
    encode_run(&out, head->snapshot);
    encode_number(&out, head->logs.count);
    for (size_t i = 0; i < head->logs.count; i++)
        encode_run(&out, head->logs.items[i]);
    encode_bytes(&out, head->tail);
    return buffer_finish(cx, out.buffer);
}

bool head_decode(Context *cx, String bytes, Head *head)
{
    Decoder in = {bytes};
    *head = (Head){0};
    uint64_t *const numbers[] = {&head->identity, &head->term,  &head->run,    &head->holder,
                                 &head->serial,   &head->lease, &head->commit, &head->log_start};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = decode_number(&in);
    head->snapshot = decode_run(&in);
    for (size_t count = decode_count(&in); count > 0; count--)
        list_push(cx, &head->logs, decode_run(&in));
    head->tail = decode_bytes(&in);
    return in.is_damaged ? reject(cx, SQLSTATE_DATA_DAMAGED, "the head in object storage cannot be read") : !failed(cx);
}

S3Outcome head_get(Context *cx, const BucketOptions *options, S3Request *request, Head *head)
{
    request->url = head_url(cx, options);
    S3Outcome outcome = object_get(cx, options, request);
    return outcome != S3_DONE || head_decode(cx, request->reply, head) ? outcome : S3_FAILED;
}

String lease_encode(Context *cx, const Lease *lease)
{
    Encoder out = {cx, &(Buffer){0}};
    encode_number(&out, lease->renewed_at);
    encode_number(&out, lease->duration);
    encode_number(&out, lease->commit);
    encode_number(&out, lease->parts.count);
    for (size_t i = 0; i < lease->parts.count; i++)
        encode_number(&out, lease->parts.items[i] - (i ? lease->parts.items[i - 1] : 0));
    return buffer_finish(cx, out.buffer);
}

bool lease_decode(Context *cx, String bytes, Lease *lease)
{
    Decoder in = {bytes};
    *lease = (Lease){.renewed_at = decode_number(&in)};
    lease->duration = decode_number(&in);
    lease->commit = decode_number(&in);
    uint64_t number = 0;
    for (size_t count = decode_count(&in); count > 0; count--) {
        number += decode_number(&in);
        list_push(cx, &lease->parts, number);
    }
    return in.is_damaged ? reject(cx, SQLSTATE_DATA_DAMAGED, "a lease in object storage cannot be read") : !failed(cx);
}
