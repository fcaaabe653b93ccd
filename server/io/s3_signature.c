#include "io/s3_signature.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <time.h>

#include "base/buffer.h"

typedef struct Digest {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
} Digest;

/* The parts of an address, after its scheme. */
typedef struct Target {
    String host, path;
    const char *query;
} Target;

static const char *digest_text(Context *cx, const Digest *digest)
{
    Buffer text = {0};
    for (size_t i = 0; i < sizeof digest->bytes; i++)
        buffer_printf(cx, &text, "%02x", digest->bytes[i]);
    return buffer_finish_text(cx, &text);
}

const char *s3_digest(Context *cx, String bytes)
{
    Digest digest = {0};
    if (!SHA256((const unsigned char *)bytes.data, bytes.length, digest.bytes))
        context_record_out_of_memory(cx);
    return digest_text(cx, &digest);
}

static Target target_of(const char *address)
{
    const char *host = strchr(address, '/') + strlen("//"), *path = strchr(host, '/'), *end = strchrnul(path, '?');
    return (Target){{host, (size_t)(path - host)}, {path, (size_t)(end - path)}, *end ? end + 1 : ""};
}

/* Each step of the scope keys the next, and the last keys the text. */
static const char *signature_of(Context *cx, const S3Options *options, const char *day, const char *text)
{
    const char *steps[] = {day, options->region, "s3", "aws4_request", text};
    const char *secret = arena_printf(cx, "AWS4%s", options->secret_key);
    if (failed(cx))
        return NULL;
    Digest results[COUNT_OF(steps)] = {0};
    String key = string_of(secret);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!HMAC(EVP_sha256(), key.data, (int)key.length, (const unsigned char *)steps[i], strlen(steps[i]),
                  results[i].bytes, NULL))
            context_record_out_of_memory(cx);
        key = (String){(const char *)results[i].bytes, sizeof results[i].bytes};
    }
    return digest_text(cx, &results[COUNT_OF(steps) - 1]);
}

bool s3_sign(Context *cx, const S3Options *options, const char *method, const char *address, const char *body_digest,
             TextList *headers)
{
    char day[sizeof "20240229"], moment[sizeof "20240229T120000Z"];
    struct tm now;
    gmtime_r(&(time_t){time(NULL)}, &now);
    strftime(day, sizeof day, "%Y%m%d", &now);
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", &now);

    Target target = target_of(address);
    const char *const covered[][2] = {{"host", arena_text(cx, target.host)},
                                      {"x-amz-content-sha256", body_digest},
                                      {"x-amz-date", moment},
                                      {"x-amz-security-token", options->session_token}};
    Buffer request = {0}, name_list = {0};
    buffer_printf(cx, &request, "%s\n%.*s\n%s\n", method, (int)target.path.length, target.path.data, target.query);
    for (size_t i = 0; i < COUNT_OF(covered) && covered[i][1]; i++) {
        list_push(cx, headers, arena_printf(cx, "%s: %s", covered[i][0], covered[i][1]));
        buffer_printf(cx, &request, "%s:%s\n", covered[i][0], covered[i][1]);
        buffer_printf(cx, &name_list, "%s%s", i ? ";" : "", covered[i][0]);
    }
    const char *names = buffer_finish_text(cx, &name_list);
    if (names)
        buffer_printf(cx, &request, "\n%s\n%s", names, body_digest);

    const char *request_digest = s3_digest(cx, buffer_finish(cx, &request));
    const char *scope = arena_printf(cx, "%s/%s/s3/aws4_request", day, options->region);
    const char *text =
        failed(cx) ? NULL : arena_printf(cx, "AWS4-HMAC-SHA256\n%s\n%s\n%s", moment, scope, request_digest);
    const char *signature = text ? signature_of(cx, options, day, text) : NULL;
    if (signature)
        list_push(cx, headers,
                  arena_printf(cx, "Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                               options->access_key, scope, names, signature));
    return !failed(cx);
}
