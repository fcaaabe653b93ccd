/* s3.h: a client of S3's REST API, on libcurl. Any thread may call it; connections are kept and shared.
 * Objects are named by URL, as s3://bucket/key. A request that fails in a way that may pass is tried again after
 * growing pauses. A failure is 58030, and names the object and the service's error code but never a credential. */
#pragma once
#include "base/buffer.h"
#include "io/file.h"

#define S3_SCHEME "s3://"

enum {
    S3_ETAG_SIZE = 128
};

/* Text that is NULL comes from the standard AWS_ environment variables. It must last as long as the client. */
typedef struct S3Options {
    const char *endpoint; /* with none, Amazon's for the region */
    const char *region, *access_key, *secret_key, *session_token;
    const char *ca_file; /* with none, the system's certificates */
    uint64_t attempts;
    uint64_t timeout; /* in microseconds: to connect, and for a transfer that has stalled */
} S3Options;

typedef struct S3 S3;

/* It lives in cx, and makes no request yet. */
MUST_USE S3 *s3_new(Context *cx, const S3Options *options);

static inline bool is_s3_url(const char *text)
{
    return text_starts_with(text, S3_SCHEME);
}

/* The URL without slashes at its end. One with a bad bucket name, or with . or .. or nothing as a name, is 22023. */
MUST_USE const char *s3_url_checked(Context *cx, const char *url);
/* Whether the checked URL is the folder's, or lies in it. */
bool s3_url_is_under(const char *url, const char *folder);

typedef enum S3Method {
    S3_GET,
    S3_PUT,
    S3_DELETE
} S3Method;

typedef enum S3Outcome {
    S3_FAILED, /* cx holds the error */
    S3_DONE,
    S3_MISSING,
    S3_UNMET /* the condition does not hold */
} S3Outcome;

typedef struct S3Request {
    S3Method method;
    const char *url;
    const char *query;                    /* encoded, with its keys in order; may be NULL */
    const char *if_match, *if_none_match; /* an ETag, or * for any; may be NULL */
    String body;                          /* that PUT sends */
    uint64_t offset, length;              /* the range that GET asks for; length 0 for the whole */
    const File *file;                     /* GET writes here, at `offset`; with none, to `reply` */

    /* Filled in. */
    String reply; /* in cx's arena */
    uint64_t received;
    char etag[S3_ETAG_SIZE];
    bool may_have_acted; /* some attempt ended with no clear answer, so it may have taken effect, or may yet */
} S3Request;

MUST_USE S3Outcome s3_send(Context *cx, S3 *s3, S3Request *request);
/* The same, where any outcome but S3_DONE is an error. */
MUST_USE bool s3_require(Context *cx, S3 *s3, S3Request *request);

/* Keeps slashes if it is for a path. */
MUST_USE const char *s3_encode(Context *cx, String text, bool is_path);

/* Adds the URLs that start with `prefix`, which goes past the slash after the bucket, in order of key. */
MUST_USE bool s3_list(Context *cx, S3 *s3, const char *prefix, TextList *urls);
