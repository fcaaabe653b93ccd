/* The HTTP side of Trino's protocol: credentials, retries and cancelling. */
#include <curl/curl.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "shared/ascii.h"
#include "shared/calendar.h"
#include "shared/utf8.h"
#include "source/remote/trino.h"

#define STATEMENT_PATH "/v1/statement"

enum {
    MAX_PAGE_BYTES = 256 << 20,
    STALL_SECONDS = 60, /* Trino answers every request within a second or so, even with nothing new */
    CANCEL_MILLISECONDS = 1000,
    FIRST_BACK_OFF_MILLISECONDS = 50,
    LONGEST_BACK_OFF_SECONDS = 60, /* Trino gives a query up when nobody has asked for five minutes */
    MAX_ATTEMPTS = 7,
    SHOWN_BODY_BYTES = 200
};

struct TrinoLink {
    const char *address;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    Buffer page, next_url; /* the second is terminated, or empty */
    Context *cx;           /* of the request in progress */
    char failure[CURL_ERROR_SIZE];
};

static size_t receive(char *data, size_t size, size_t count, void *argument)
{
    TrinoLink *link = argument;
    if (!link->cx)
        return size * count;
    if (link->page.length > MAX_PAGE_BYTES)
        return reject(link->cx, SQLSTATE_LIMIT_EXCEEDED, "a page of its reply is larger than 256 MB");
    return buffer_append(link->cx, &link->page, data, size * count) ? size * count : 0;
}

static void close_link(void *argument)
{
    TrinoLink *link = argument;
    if (trino_link_has_next(link)) {
        link->cx = NULL;
        curl_easy_setopt(link->easy, CURLOPT_URL, link->next_url.data);
        curl_easy_setopt(link->easy, CURLOPT_HTTPGET, 1L);
        curl_easy_setopt(link->easy, CURLOPT_CUSTOMREQUEST, "DELETE");
        curl_easy_setopt(link->easy, CURLOPT_TIMEOUT_MS, (long)CANCEL_MILLISECONDS);
        curl_easy_perform(link->easy);
    }
    curl_easy_cleanup(link->easy);
    curl_multi_cleanup(link->multi);
    curl_slist_free_all(link->headers);
    buffer_free(&link->page);
    buffer_free(&link->next_url);
}

static void add_header(Context *cx, TrinoLink *link, const char *start, const char *value)
{
    const char *line = value ? arena_printf(cx, "%s%s", start, value) : NULL;
    struct curl_slist *headers = line ? curl_slist_append(link->headers, line) : link->headers;
    if (line && !headers)
        context_record_out_of_memory(cx);
    else
        link->headers = headers;
}

static bool set_login(CURL *easy, const char *const *settings)
{
    return !settings[SOURCE_PASSWORD] || (!curl_easy_setopt(easy, CURLOPT_USERNAME, settings[SOURCE_USER]) &&
                                          !curl_easy_setopt(easy, CURLOPT_PASSWORD, settings[SOURCE_PASSWORD]));
}

static bool set_authority(CURL *easy, const char *authority)
{
    struct curl_blob blob = {(char *)authority, authority ? strlen(authority) : 0, CURL_BLOB_COPY};
    return !authority ||
           (!curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &blob) && !curl_easy_setopt(easy, CURLOPT_CAPATH, NULL));
}

/* Only the options that copy text can fail. */
static bool set_options(TrinoLink *link, const char *const *settings)
{
    CURL *easy = link->easy;
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, link->failure);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, link);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, link->headers);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)REMOTE_CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    return !curl_easy_setopt(easy, CURLOPT_PROXY, "") && !curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip") &&
           set_login(easy, settings) && set_authority(easy, settings[SOURCE_TLS_AUTHORITY]);
}

TrinoLink *trino_link_new(Context *cx, const Source *source)
{
    const char *const *settings = source->settings;
    TrinoLink *link = arena_new(cx, TrinoLink);
    if (!link)
        return NULL;
    *link = (TrinoLink){settings[SOURCE_ADDRESS], curl_multi_init(), curl_easy_init(), .page = buffer_for(cx)};
    if (!context_defer(cx, close_link, link))
        return NULL;
    if (!link->multi || !link->easy)
        context_record_out_of_memory(cx);
    add_header(cx, link, "X-Trino-User: ", settings[SOURCE_USER]);
    add_header(cx, link, "X-Trino-Catalog: ", settings[SOURCE_CATALOG]);
    add_header(cx, link, "Authorization: Bearer ", settings[SOURCE_TOKEN]);
    add_header(cx, link, "X-Trino-Source: ", "ashlar");
    add_header(cx, link, "X-Trino-Time-Zone: ", "UTC");
    add_header(cx, link, "X-Trino-Client-Capabilities: ", "PARAMETRIC_DATETIME"); /* or times lose their microseconds */
    add_header(cx, link, "Content-Type: ", "text/plain; charset=utf-8");
    add_header(cx, link, "Expect:", "");
    if (!failed(cx) && !set_options(link, settings))
        context_record_out_of_memory(cx);
    return failed(cx) ? NULL : link;
}

bool trino_link_has_next(const TrinoLink *link)
{
    return link->next_url.length > 0;
}

/* Only the path is taken from the reply, so that no request and no password goes to an address that is not allowed. */
bool trino_link_follow(Context *cx, TrinoLink *link, const char *uri)
{
    const char *path = uri ? strstr(uri, STATEMENT_PATH "/") : NULL;
    link->next_url.length = 0;
    if (uri && !path)
        return reject(cx, SQLSTATE_LINK_FAILURE, "its reply names a next page that is not a statement's");
    return !uri || buffer_printf(cx, &link->next_url, "%s%s%c", link->address, path, '\0');
}

static bool transfer(Context *cx, const RemoteQuery *query, TrinoLink *link, CURLcode *outcome)
{
    link->cx = cx;
    link->page.length = 0;
    link->failure[0] = '\0';
    curl_multi_add_handle(link->multi, link->easy);
    int running = 1, queued;
    while (query_may_wait(cx, query) && curl_multi_perform(link->multi, &running) == CURLM_OK && running)
        curl_multi_poll(link->multi, NULL, 0, REMOTE_POLL_MILLISECONDS, NULL);
    const CURLMsg *message = curl_multi_info_read(link->multi, &queued);
    *outcome = message ? message->data.result : CURLE_RECV_ERROR;
    curl_multi_remove_handle(link->multi, link->easy);
    return !failed(cx);
}

static bool back_off(Context *cx, const RemoteQuery *query, TrinoLink *link, int attempt)
{
    curl_off_t asked_seconds = 0;
    curl_easy_getinfo(link->easy, CURLINFO_RETRY_AFTER, &asked_seconds);
    int64_t asked = MIN(MAX(asked_seconds, 0), LONGEST_BACK_OFF_SECONDS) * MICROS_PER_SECOND;
    int64_t until =
        clock_monotonic() + MAX(asked, ((int64_t)FIRST_BACK_OFF_MILLISECONDS << attempt) * MICROS_PER_MILLI);
    while (clock_monotonic() < until && query_may_wait(cx, query))
        curl_multi_poll(link->multi, NULL, 0, REMOTE_POLL_MILLISECONDS, NULL);
    return !failed(cx);
}

static void *refuse_reply(Context *cx, const TrinoLink *link, CURLcode outcome, long status)
{
    const char *sqlstate = trino_link_has_next(link) ? SQLSTATE_LINK_FAILURE : SQLSTATE_CANNOT_CONNECT;
    if (outcome != CURLE_OK)
        return fail(cx, sqlstate, "%s", link->failure[0] ? link->failure : curl_easy_strerror(outcome));
    if (status == 401 || status == 403)
        return fail(cx, SQLSTATE_BAD_LOGIN, "it refused the login with HTTP status %ld", status);
    String body = {link->page.data ? link->page.data : "", link->page.length};
    body = ascii_trim(utf8_truncate((String){body.data, utf8_valid_length(body)}, SHOWN_BODY_BYTES));
    return fail(cx, sqlstate, "it answered with HTTP status %ld %.*s", status, (int)body.length, body.data);
}

static char *page_as_line(Context *cx, Buffer *page)
{
    if (!buffer_append_text(cx, page, "\n"))
        return NULL;
    for (char *at = rawmemchr(page->data, '\n'); at < page->data + page->length - 1; at = rawmemchr(at, '\n'))
        *at = ' ';
    return page->data;
}

/* A POST only queues the statement and a page can be fetched twice, so either is safe to repeat. */
char *trino_link_request(Context *cx, const RemoteQuery *query, TrinoLink *link, const char *sql)
{
    const char *url = sql ? arena_printf(cx, "%s" STATEMENT_PATH, link->address) : link->next_url.data;
    if (!url)
        return NULL;
    curl_easy_setopt(link->easy, CURLOPT_URL, url);
    if (sql)
        curl_easy_setopt(link->easy, CURLOPT_POSTFIELDS, sql);
    else
        curl_easy_setopt(link->easy, CURLOPT_HTTPGET, 1L);
    for (int attempt = 0;; attempt++) {
        CURLcode outcome;
        long status = 0;
        if (!transfer(cx, query, link, &outcome))
            return NULL;
        curl_easy_getinfo(link->easy, CURLINFO_RESPONSE_CODE, &status);
        if (outcome == CURLE_OK && status == 200)
            return page_as_line(cx, &link->page);
        bool may_pass = outcome == CURLE_OK ? status == 429 || (status >= 502 && status <= 504) : !sql;
        if (!may_pass || attempt + 1 == MAX_ATTEMPTS)
            return refuse_reply(cx, link, outcome, status);
        if (!back_off(cx, query, link, attempt))
            return NULL;
    }
}
