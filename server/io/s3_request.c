/* One request to S3, with its further attempts. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "io/s3_signature.h"
#include "io/s3_state.h"

enum {
    FIRST_PAUSE = 50 * MICROS_PER_MILLI,
    LONGEST_PAUSE = 2000 * MICROS_PER_MILLI,
    PAUSE_STEP = 20 * MICROS_PER_MILLI,
    SMALL_BODY_BYTES = 1 << 20,
    KEPT_ERROR_BYTES = 1024,
    ERROR_CODE_SIZE = 64
};

enum {
    HTTP_PARTIAL = 206,
    HTTP_NOT_MODIFIED = 304,
    HTTP_NOT_FOUND = 404,
    HTTP_TIMEOUT = 408,
    HTTP_CONFLICT = 409,
    HTTP_PRECONDITION_FAILED = 412,
    HTTP_RANGE_NOT_SATISFIABLE = 416,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
    HTTP_NOT_IMPLEMENTED = 501
};

typedef struct Transfer {
    Context *cx;
    S3Request *request;
    const S3Options *options;
    CURL *handle;
    const char *address;
    const char *body_digest; /* it is signed and the service checks it, so what is damaged on the way is never stored */

    /* Of the latest attempt. */
    struct curl_slist *headers;
    CURLcode result;
    long status;
    size_t sent;
    Buffer body;
    char error_code[ERROR_CODE_SIZE];
} Transfer;

static bool is_success(long status)
{
    return status >= 200 && status < 300;
}

static bool keep(Transfer *transfer, String piece)
{
    Context *cx = transfer->cx;
    S3Request *request = transfer->request;
    if (!is_success(transfer->status))
        return transfer->body.length > KEPT_ERROR_BYTES || buffer_append(cx, &transfer->body, piece.data, piece.length);
    uint64_t offset = request->offset + request->received;
    request->received += piece.length;
    if (request->length && (request->received > request->length || (offset > 0 && transfer->status != HTTP_PARTIAL)))
        return reject(cx, SQLSTATE_IO_ERROR, "cannot read %s: the service ignores the range asked for", request->url);
    return request->file ? file_write_at(cx, request->file, offset, piece)
                         : buffer_append(cx, &transfer->body, piece.data, piece.length);
}

static size_t receive(char *data, size_t size, size_t count, void *argument)
{
    Transfer *transfer = argument;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &transfer->status);
    return keep(transfer, (String){data, size * count}) ? size * count : 0;
}

static size_t supply(char *out, size_t size, size_t count, void *argument)
{
    Transfer *transfer = argument;
    String body = transfer->request->body;
    size_t length = MIN(size * count, body.length - transfer->sent);
    memcpy(out, body.data + transfer->sent, length);
    transfer->sent += length;
    return length;
}

static int check_progress(void *cx, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    return !context_check(cx);
}

/* libcurl sends a request again by itself when a kept connection turns out to be dead. */
static int start_body_again(void *argument, curl_off_t offset, int origin)
{
    Transfer *transfer = argument;
    transfer->request->may_have_acted |= transfer->sent > 0;
    transfer->sent = 0;
    return offset == 0 && origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static const char *method_of(const S3Request *request)
{
    static const char *const methods[] = {[S3_GET] = "GET", [S3_PUT] = "PUT", [S3_DELETE] = "DELETE"};
    return methods[request->method];
}

static bool list_headers(const Transfer *transfer, TextList *lines)
{
    Context *cx = transfer->cx;
    const S3Request *request = transfer->request;
    if (request->if_match)
        list_push(cx, lines, arena_printf(cx, "If-Match: %s", request->if_match));
    if (request->if_none_match)
        list_push(cx, lines, arena_printf(cx, "If-None-Match: %s", request->if_none_match));
    if (request->length)
        list_push(cx, lines,
                  arena_printf(cx, "Range: bytes=%" PRIu64 "-%" PRIu64, request->offset,
                               request->offset + request->length - 1));
    if (request->body.length < SMALL_BODY_BYTES)
        list_push(cx, lines, "Expect:"); /* to ask leave to send it would double the round trips of a commit */
    return s3_sign(cx, transfer->options, method_of(request), transfer->address, transfer->body_digest, lines);
}

/* Anew for each attempt, since a signature lasts 15 minutes. */
static bool set_headers(Transfer *transfer)
{
    TextList lines = {0};
    if (!list_headers(transfer, &lines))
        return false;
    curl_slist_free_all(transfer->headers);
    transfer->headers = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        struct curl_slist *longer = curl_slist_append(transfer->headers, lines.items[i]);
        if (!longer) {
            context_record_out_of_memory(transfer->cx);
            return false;
        }
        transfer->headers = longer;
    }
    curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
    return true;
}

static bool set_method(Transfer *transfer)
{
    CURL *handle = transfer->handle;
    const S3Request *request = transfer->request;
    if (request->method != S3_PUT)
        return !curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method_of(request));
    return !curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L) &&
           !curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->body.length) &&
           !curl_easy_setopt(handle, CURLOPT_READFUNCTION, supply) &&
           !curl_easy_setopt(handle, CURLOPT_READDATA, transfer) &&
           !curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, start_body_again) &&
           !curl_easy_setopt(handle, CURLOPT_SEEKDATA, transfer);
}

static bool prepare(Transfer *transfer, const S3 *s3)
{
    CURL *handle = transfer->handle;
    transfer->address = s3_address(transfer->cx, s3, transfer->request);
    transfer->body_digest = s3_digest(transfer->cx, transfer->request->body);
    bool is_ready = !failed(transfer->cx) && set_method(transfer) &&
                    !curl_easy_setopt(handle, CURLOPT_URL, transfer->address) &&
                    !curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive) &&
                    !curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer) &&
                    !curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, check_progress) &&
                    !curl_easy_setopt(handle, CURLOPT_XFERINFODATA, transfer->cx) &&
                    !curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    if (!is_ready)
        context_record_out_of_memory(transfer->cx);
    return is_ready;
}

/* The rest of an error's text may quote the access key and what was signed. */
static void read_error_code(Transfer *transfer)
{
    transfer->error_code[0] = '\0';
    if (is_success(transfer->status) || !buffer_append(transfer->cx, &transfer->body, "", 1))
        return;
    const char *code = strstr(transfer->body.data, "<Code>");
    if (code)
        sscanf(code, "<Code>%63[A-Za-z0-9]", transfer->error_code);
}

static void attempt(Transfer *transfer)
{
    S3Request *request = transfer->request;
    if (!set_headers(transfer))
        return;
    transfer->sent = transfer->body.length = 0;
    request->received = 0;
    transfer->result = curl_easy_perform(transfer->handle);
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &transfer->status);
    read_error_code(transfer);
    bool is_unclear = transfer->result != CURLE_OK || transfer->status >= HTTP_SERVER_ERROR;
    request->may_have_acted |= is_unclear && transfer->sent > 0;
}

static bool has_code(const Transfer *transfer, const char *code)
{
    return strcmp(transfer->error_code, code) == 0;
}

static bool may_pass(const Transfer *transfer)
{
    if (transfer->result != CURLE_OK)
        return transfer->result != CURLE_PEER_FAILED_VERIFICATION && transfer->result != CURLE_SSL_CACERT_BADFILE;
    long status = transfer->status;
    return (status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED) || status == HTTP_TIMEOUT ||
           status == HTTP_CONFLICT || status == HTTP_TOO_MANY_REQUESTS || has_code(transfer, "RequestTimeout") ||
           has_code(transfer, "XAmzContentSHA256Mismatch");
}

/* Between half the pause and all of it, so that the nodes which failed together do not come back together. */
static bool rest(Context *cx, int64_t pause)
{
    int64_t now = clock_monotonic(),
            until = now + pause / 2 + (int64_t)(hash_word((uint64_t)now) % (uint64_t)(pause / 2));
    for (; now < until && context_check(cx); now = clock_monotonic())
        usleep((useconds_t)MIN(until - now, PAUSE_STEP));
    return !failed(cx);
}

static const char *verb_of(const S3Request *request)
{
    static const char *const verbs[] = {[S3_GET] = "read", [S3_PUT] = "write", [S3_DELETE] = "delete"};
    return request->query ? "list" : verbs[request->method];
}

static S3Outcome finish(Transfer *transfer)
{
    S3Request *request = transfer->request;
    struct curl_header *etag;
    if (curl_easy_header(transfer->handle, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK)
        snprintf(request->etag, sizeof request->etag, "%s", etag->value);
    request->reply.length = transfer->body.length;
    request->reply.data = buffer_finish_text(transfer->cx, &transfer->body);
    return request->reply.data ? S3_DONE : S3_FAILED;
}

/* Amazon refuses a request that is signed for another region, with 301 or 400, and names the right one. */
static const char *region_hint(const Transfer *transfer)
{
    struct curl_header *region;
    if (curl_easy_header(transfer->handle, "x-amz-bucket-region", 0, CURLH_HEADER, -1, &region) != CURLHE_OK ||
        strcmp(region->value, transfer->options->region) == 0)
        return "";
    const char *hint = arena_printf(transfer->cx, "; the bucket is in %s, and s3_region is %s", region->value,
                                    transfer->options->region);
    return hint ? hint : "";
}

static S3Outcome outcome_of(Transfer *transfer)
{
    const S3Request *request = transfer->request;
    long status = transfer->status;
    if (transfer->result != CURLE_OK)
        context_record_error(transfer->cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot %s %s: %s", verb_of(request),
                             request->url, curl_easy_strerror(transfer->result));
    else if (is_success(status))
        return finish(transfer);
    else if (status == HTTP_NOT_FOUND && !has_code(transfer, "NoSuchBucket"))
        return S3_MISSING;
    else if (status == HTTP_PRECONDITION_FAILED || status == HTTP_NOT_MODIFIED || status == HTTP_RANGE_NOT_SATISFIABLE)
        return S3_UNMET;
    else
        context_record_error(transfer->cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot %s %s: the service answered %ld %s%s",
                             verb_of(request), request->url, status, transfer->error_code, region_hint(transfer));
    return S3_FAILED;
}

static S3Outcome perform(Transfer *transfer, uint64_t attempts)
{
    int64_t pause = FIRST_PAUSE;
    attempt(transfer);
    for (uint64_t made = 1; made < attempts && may_pass(transfer) && rest(transfer->cx, pause); made++) {
        pause = MIN(2 * pause, LONGEST_PAUSE);
        attempt(transfer);
    }
    return failed(transfer->cx) ? S3_FAILED : outcome_of(transfer);
}

S3Outcome s3_send(Context *cx, S3 *s3, S3Request *request)
{
    Transfer transfer = {cx, request, &s3->options, s3_take_handle(cx, s3)};
    if (!transfer.handle)
        return S3_FAILED;
    S3Outcome outcome = prepare(&transfer, s3) ? perform(&transfer, s3->options.attempts) : S3_FAILED;
    s3_return_handle(s3, transfer.handle);
    curl_slist_free_all(transfer.headers);
    buffer_free(&transfer.body);
    return outcome;
}

bool s3_require(Context *cx, S3 *s3, S3Request *request)
{
    S3Outcome outcome = s3_send(cx, s3, request);
    return outcome == S3_DONE || reject(cx, SQLSTATE_IO_ERROR, "cannot %s %s: %s", verb_of(request), request->url,
                                        outcome == S3_MISSING ? "there is no such object" : "it has changed");
}
