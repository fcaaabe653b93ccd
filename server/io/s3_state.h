/* s3_state.h: the inside of an S3 client, for its own files. */
#pragma once
#include <curl/curl.h>
#include <pthread.h>

#include "io/s3.h"

enum {
    S3_IDLE_HANDLES = 32
};

struct S3 {
    S3Options options;
    pthread_mutex_t lock;
    CURL *idle[S3_IDLE_HANDLES]; /* each keeps its connection */
    size_t idle_count;
};

/* A handle with the client's options and no others. */
MUST_USE CURL *s3_take_handle(Context *cx, S3 *s3);
void s3_return_handle(S3 *s3, CURL *handle);

/* The HTTP address that a request goes to. */
MUST_USE const char *s3_address(Context *cx, const S3 *s3, const S3Request *request);

/* The length of s3://bucket in a URL. */
static inline size_t s3_bucket_end(const char *url)
{
    return strlen(S3_SCHEME) + strcspn(url + strlen(S3_SCHEME), "/");
}
