/* The client's options, its connections, and the names of objects. */
#include <stdlib.h>

#include "io/s3_state.h"
#include "shared/calendar.h"

#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define LETTERS_AND_DIGITS LOWER_CASE_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    LONGEST_KEY = 1024,
    RECEIVE_BUFFER_BYTES = 256 << 10
};

static const char *or_variable(const char *given, const char *name)
{
    const char *value = given ? given : getenv(name);
    return value && *value ? value : NULL;
}

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* The keys and the token come from one place, since they only work together. */
static bool settle_credentials(Context *cx, S3Options *options)
{
    if (!options->access_key && !options->secret_key) {
        options->access_key = or_variable(NULL, "AWS_ACCESS_KEY_ID");
        options->secret_key = or_variable(NULL, "AWS_SECRET_ACCESS_KEY");
        options->session_token = or_variable(options->session_token, "AWS_SESSION_TOKEN");
    }
    if (!options->access_key || !options->secret_key)
        return reject(cx, SQLSTATE_BAD_ARGUMENT,
                      "S3 needs s3_access_key and s3_secret_key, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    bool breaks_header =
        strpbrk(options->access_key, "\r\n") || (options->session_token && strpbrk(options->session_token, "\r\n"));
    return !breaks_header || reject(cx, SQLSTATE_BAD_ARGUMENT, "the S3 access key or session token has a line end");
}

/* The message leaves the text out, as it may hold a password. */
static bool settle_endpoint(Context *cx, S3Options *options)
{
    const char *endpoint = or_variable(or_variable(options->endpoint, "AWS_ENDPOINT_URL_S3"), "AWS_ENDPOINT_URL");
    if (!endpoint)
        return true;
    size_t scheme = strncmp(endpoint, "https://", 8) == 0 ? 8 : strncmp(endpoint, "http://", 7) == 0 ? 7 : 0;
    size_t host = strspn(endpoint + scheme, LETTERS_AND_DIGITS ".-_:[]");
    if (!scheme || !host || !consists_of(endpoint + scheme + host, "/"))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "the S3 endpoint must be https://HOST[:PORT] or http://HOST[:PORT]");
    options->endpoint = arena_text(cx, (String){endpoint, scheme + host});
    return options->endpoint;
}

static bool settle_region(Context *cx, S3Options *options)
{
    const char *region = or_variable(or_variable(options->region, "AWS_REGION"), "AWS_DEFAULT_REGION");
    options->region = region ? region : "us-east-1";
    return consists_of(options->region, LETTERS_AND_DIGITS "-_") ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "\"%s\" is not the name of an S3 region", options->region);
}

static void close_handles(void *argument)
{
    S3 *s3 = argument;
    while (s3->idle_count > 0)
        curl_easy_cleanup(s3->idle[--s3->idle_count]);
    curl_global_cleanup();
}

S3 *s3_new(Context *cx, const S3Options *options)
{
    S3 *s3 = arena_new(cx, S3);
    if (!s3)
        return NULL;
    *s3 = (S3){*options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!settle_credentials(cx, &s3->options) || !settle_endpoint(cx, &s3->options) || !settle_region(cx, &s3->options))
        return NULL;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return fail(cx, SQLSTATE_GENERAL, "cannot start libcurl");
    return context_defer(cx, close_handles, s3) ? s3 : NULL;
}

static bool configure(CURL *handle, const S3 *s3)
{
    const S3Options *options = &s3->options;
    long seconds = (long)((options->timeout + MICROS_PER_SECOND - 1) / MICROS_PER_SECOND);
    return !curl_easy_setopt(handle, CURLOPT_PROXY, "") && !curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L) &&
           !curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_BYTES) &&
           !curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, seconds) &&
           !curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L) &&
           !curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, seconds) &&
           (!options->ca_file || (!curl_easy_setopt(handle, CURLOPT_CAINFO, options->ca_file) &&
                                  !curl_easy_setopt(handle, CURLOPT_CAPATH, NULL)));
}

CURL *s3_take_handle(Context *cx, S3 *s3)
{
    pthread_mutex_lock(&s3->lock);
    CURL *handle = s3->idle_count > 0 ? s3->idle[--s3->idle_count] : NULL;
    pthread_mutex_unlock(&s3->lock);
    if (!handle)
        handle = curl_easy_init();
    if (handle && configure(handle, s3))
        return handle;
    curl_easy_cleanup(handle);
    context_record_out_of_memory(cx);
    return NULL;
}

void s3_return_handle(S3 *s3, CURL *handle)
{
    curl_easy_reset(handle);
    pthread_mutex_lock(&s3->lock);
    bool has_room = s3->idle_count < S3_IDLE_HANDLES;
    if (has_room)
        s3->idle[s3->idle_count++] = handle;
    pthread_mutex_unlock(&s3->lock);
    if (!has_room)
        curl_easy_cleanup(handle);
}

const char *s3_url_checked(Context *cx, const char *url)
{
    size_t bucket = is_s3_url(url) ? strspn(url + strlen(S3_SCHEME), LETTERS_AND_DIGITS ".-_") : 0;
    if (bucket == 0 || strlen(S3_SCHEME) + bucket != s3_bucket_end(url))
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "expected a URL such as s3://bucket/folder");
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    if (length - s3_bucket_end(url) > LONGEST_KEY + 1)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "a key in S3 may have at most %d bytes", LONGEST_KEY);
    for (size_t start = strlen(S3_SCHEME); start < length;) {
        size_t name = strcspn(url + start, "/");
        if (name <= 2 && strspn(url + start, ".") == name)
            return fail(cx, SQLSTATE_BAD_ARGUMENT, "%s has . or .. or nothing between two slashes", url);
        start += name + 1;
    }
    return arena_text(cx, (String){url, length});
}

bool s3_url_is_under(const char *url, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(url, folder, length) == 0 && (url[length] == '/' || url[length] == '\0');
}

/* An address is signed as it is written, so this is exactly the canonical form. */
const char *s3_encode(Context *cx, String text, bool is_path)
{
    Buffer out = {0};
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (strchr(LETTERS_AND_DIGITS "-._~", byte) || (is_path && byte == '/'))
            buffer_append(cx, &out, &byte, 1);
        else
            buffer_printf(cx, &out, "%%%02X", (unsigned char)byte);
    }
    return buffer_finish_text(cx, &out);
}

const char *s3_address(Context *cx, const S3 *s3, const S3Request *request)
{
    /* libcurl, like some services, would follow a .. in a listed key out of its folder. */
    const char *url = s3_url_checked(cx, request->url);
    if (!url)
        return NULL;
    const char *key = s3_encode(cx, string_of(url + s3_bucket_end(url)), true);
    const char *bucket = arena_text(cx, (String){url + strlen(S3_SCHEME), s3_bucket_end(url) - strlen(S3_SCHEME)});
    const char *query = request->query ? arena_printf(cx, "?%s", request->query) : "";
    const char *region = s3->options.region;
    if (failed(cx))
        return NULL;
    if (s3->options.endpoint)
        return arena_printf(cx, "%s/%s%s%s", s3->options.endpoint, bucket, key, query);
    const char *domain = text_starts_with(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    /* As a host, a name with a dot is not on Amazon's certificate, and an old one with capitals is another bucket's. */
    if (!consists_of(bucket, LOWER_CASE_AND_DIGITS "-"))
        return arena_printf(cx, "https://s3.%s.%s/%s%s%s", region, domain, bucket, key, query);
    return arena_printf(cx, "https://%s.s3.%s.%s%s%s", bucket, region, domain, *key ? key : "/", query);
}
