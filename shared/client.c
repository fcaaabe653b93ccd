#include "shared/client.h"
#include "shared/ascii.h"
#include "shared/macros.h"
#include "shared/sqlstate.h"
#include "shared/utf8.h"
#include <curl/curl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    RECEIVE_BYTES = 128 << 10,
    READ_AHEAD_BYTES = 256 << 10, /* taken from the socket beyond what the next frame needs */
    KEPT_BYTES = 4 << 20,         /* the most memory that an idle client keeps for its replies */
    POLL_MILLISECONDS = 250,
    QUOTED_BYTES = 200,
    HTTP_UNAUTHORIZED = 401
};

struct Client {
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    Bytes url, content_type, accept; /* the last two as header lines */
    size_t base_length;              /* of the URL without a path */
    ClientRequest request;
    atomic_bool interrupted;

    bool transferring, paused;
    bool sent;     /* the request has begun to go out */
    bool finished; /* the last frame or a failure has been returned */
    CURLcode outcome;
    Bytes received;
    size_t consumed, wanted; /* offsets in `received`: the next frame, and where to pause */
    size_t translated_taken; /* the offset of the next frame in the translator's output */
    FrameReader reader;
    Frame frame;
    ClientError error;
    char curl_message[CURL_ERROR_SIZE];
};

static size_t receive(char *data, size_t size, size_t count, void *argument)
{
    Client *client = argument;
    if (client->received.length >= client->wanted) {
        client->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    bytes_append(&client->received, data, size * count);
    return client->received.failed ? 0 : size * count;
}

static size_t supply(char *buffer, size_t size, size_t count, void *argument)
{
    const Client *client = argument;
    size_t length = client->request.read(client->request.read_argument, buffer, size * count);
    return length == SIZE_MAX ? CURL_READFUNC_ABORT : length;
}

/* libcurl repeats a request when a kept socket closes with no reply, but the server may have run it. */
static int allow_one_attempt(void *argument, char *server_address, char *local_address, int server_port,
                             int local_port) // NOLINT(readability-non-const-parameter)
{
    (void)server_address, (void)local_address, (void)server_port, (void)local_port;
    Client *client = argument;
    bool repeated = client->sent;
    client->sent = true;
    return repeated ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static bool configure(Client *client, const ClientOptions *options)
{
    CURL *easy = client->easy;
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, client->curl_message);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, client);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, supply);
    curl_easy_setopt(easy, CURLOPT_READDATA, client);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, allow_one_attempt);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, client);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)MIN(options->connect_timeout_seconds, 86400U));
    /* A private authority publishes no revocation list, which Schannel would otherwise hold against it. */
    curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    if (options->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
        if (curl_easy_setopt(easy, CURLOPT_CAINFO, options->ca_file))
            return false;
    }
    return !curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https") &&
           !curl_easy_setopt(easy, CURLOPT_PROXY, options->proxy ? options->proxy : "") &&
           !curl_easy_setopt(easy, CURLOPT_NOPROXY, "") && !curl_easy_setopt(easy, CURLOPT_USERNAME, options->user) &&
           !curl_easy_setopt(easy, CURLOPT_PASSWORD, options->password);
}

/* libcurl counts its users. Unless this is one, the application's own curl_global_cleanup ends the library. */
static bool start_libcurl(void)
{
    static atomic_bool is_started;
    if (!is_started && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        is_started = true;
    return is_started;
}

Client *client_new(const ClientOptions *options)
{
    Client *client = start_libcurl() ? calloc(1, sizeof *client) : NULL;
    if (!client)
        return NULL;
    client->finished = true;
    bytes_append_text(&client->url, options->url);
    while (client->url.length && client->url.data[client->url.length - 1] == '/')
        client->url.length--;
    client->base_length = client->url.length;
    client->easy = curl_easy_init();
    client->multi = curl_multi_init();
    if (client->url.failed || !client->easy || !client->multi || !configure(client, options)) {
        client_free(client);
        return NULL;
    }
    return client;
}

static void stop_transfer(Client *client)
{
    if (client->transferring)
        curl_multi_remove_handle(client->multi, client->easy);
    client->transferring = false;
}

static void free_reply(Client *client)
{
    bytes_free(&client->received);
    frame_reader_free(&client->reader);
}

void client_free(Client *client)
{
    if (!client)
        return;
    stop_transfer(client);
    curl_easy_cleanup(client->easy);
    curl_multi_cleanup(client->multi);
    curl_slist_free_all(client->headers);
    bytes_free(&client->url);
    bytes_free(&client->content_type);
    bytes_free(&client->accept);
    free_reply(client);
    free(client);
}

static PRINTF_LIKE(3, 4) const Frame *fail(Client *client, const char *sqlstate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(client->error.message, sizeof client->error.message, format, arguments);
    va_end(arguments);
    memcpy(client->error.sqlstate, sqlstate, sizeof client->error.sqlstate);
    client->finished = true;
    stop_transfer(client);
    return NULL;
}

static const Frame *fail_for_memory(Client *client)
{
    return fail(client, SQLSTATE_OUT_OF_MEMORY, "out of memory");
}

/* Returns whether the line has changed. */
static bool set_line(Bytes *line, const char *name, const char *value)
{
    if (line->length && bytes_text(line) && strcmp(line->data + strlen(name), value) == 0)
        return false;
    bytes_clear(line);
    bytes_append_text(line, name);
    bytes_append_text(line, value);
    return true;
}

static bool set_headers(Client *client, const ClientRequest *request)
{
    bool changed = set_line(&client->content_type, "Content-Type: ", request->content_type);
    changed |= set_line(&client->accept, "Accept: ", request->accept ? request->accept : FRAME_MEDIA_TYPE);
    if (client->headers && !changed)
        return true;
    curl_slist_free_all(client->headers);
    client->headers = NULL;
    /* The empty Expect saves waiting a second for "100 Continue". Kylin 5 refuses a query with no User-Agent. */
    const char *lines[] = {bytes_text(&client->content_type), bytes_text(&client->accept),
                           "Expect:", "User-Agent: Ashlar"};
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct curl_slist *longer = lines[i] ? curl_slist_append(headers, lines[i]) : NULL;
        if (!longer) {
            curl_slist_free_all(headers);
            return false;
        }
        headers = longer;
    }
    client->headers = headers;
    return !curl_easy_setopt(client->easy, CURLOPT_HTTPHEADER, headers);
}

bool client_send(Client *client, const ClientRequest *request)
{
    client_abandon(client);
    client->request = *request;
    client->error.sqlstate[0] = client->curl_message[0] = '\0';
    client->paused = client->sent = client->finished = false;
    client->error.is_foreign = false;
    client->reader.column_count = client->translated_taken = 0;
    atomic_store(&client->interrupted, false);

    client->url.length = client->base_length;
    bytes_append_text(&client->url, request->path);
    const char *body = request->body.data ? request->body.data : "";
    curl_easy_setopt(client->easy, CURLOPT_POSTFIELDS, request->read ? NULL : body);
    curl_easy_setopt(client->easy, CURLOPT_POSTFIELDSIZE_LARGE,
                     request->read ? (curl_off_t)-1 : (curl_off_t)request->body.length);
    if (request->is_get)
        curl_easy_setopt(client->easy, CURLOPT_HTTPGET, 1L);
    client->transferring = bytes_text(&client->url) && !curl_easy_setopt(client->easy, CURLOPT_URL, client->url.data) &&
                           set_headers(client, request) && !curl_multi_add_handle(client->multi, client->easy);
    return client->transferring || fail_for_memory(client);
}

/* Moves whatever bytes can move without waiting. */
static void pump(Client *client)
{
    int running = 0;
    if (client->paused) {
        client->paused = false;
        client->outcome = curl_easy_pause(client->easy, CURLPAUSE_CONT);
        if (client->outcome != CURLE_OK) {
            stop_transfer(client);
            return;
        }
    }
    if (curl_multi_perform(client->multi, &running) == CURLM_OK && running)
        return;
    const CURLMsg *message = curl_multi_info_read(client->multi, &running);
    client->outcome = message ? message->data.result : CURLE_OUT_OF_MEMORY;
    stop_transfer(client);
}

static uint64_t monotonic_milliseconds(void)
{
#ifdef _WIN32
    return GetTickCount64();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
#endif
}

/* Waits until more has arrived or the transfer is over. Any signal that the application takes ends a poll early. */
static bool wait_for_bytes(Client *client)
{
    Bytes *received = &client->received;
    if (client->consumed) {
        received->length -= client->consumed;
        memmove(received->data, received->data + client->consumed, received->length);
        client->consumed = 0;
    }
    size_t before = received->length;
    client->wanted = before + READ_AHEAD_BYTES;
    uint64_t patience = client->request.patience_milliseconds;
    for (uint64_t active_at = monotonic_milliseconds();;) {
        if (atomic_load(&client->interrupted))
            return fail(client, SQLSTATE_CANCELLED, "the statement was cancelled");
        pump(client);
        if (received->length > before || !client->transferring)
            return true;
        if (patience && monotonic_milliseconds() - active_at >= patience)
            return fail(client, SQLSTATE_TIMEOUT, "the server did not answer in time");
        int ready = 0;
        curl_multi_poll(client->multi, NULL, 0, POLL_MILLISECONDS, &ready);
        if (ready)
            active_at = monotonic_milliseconds();
    }
}

static const char *advice_on_tls(CURLcode outcome)
{
    if (outcome == CURLE_SSL_CONNECT_ERROR)
        return ". A server without TLS needs SSL=off, or a URL with http://";
    if (outcome == CURLE_PEER_FAILED_VERIFICATION)
        return ". The certificate must name this host, and a private authority needs CAFile or --ca-file";
    return "";
}

static const Frame *fail_for_link(Client *client)
{
    const char *reason = client->curl_message[0] ? client->curl_message : curl_easy_strerror(client->outcome);
    if (client->outcome == CURLE_OUT_OF_MEMORY || client->received.failed)
        return fail_for_memory(client);
    if (!client->sent)
        return fail(client, SQLSTATE_CANNOT_CONNECT, "cannot connect to the server: %s%s", reason,
                    advice_on_tls(client->outcome));
    if (client->outcome == CURLE_OK || client->outcome == CURLE_ABORTED_BY_CALLBACK)
        reason = "it closed before the reply was complete";
    return fail(client, SQLSTATE_LINK_FAILURE, "the link to the server failed: %s", reason);
}

/* Explains a reply that stopped early or is not made of frames. */
static const Frame *fail_for_reply(Client *client, FrameReadStatus status)
{
    long code = 0;
    const char *type = NULL;
    curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &code);
    curl_easy_getinfo(client->easy, CURLINFO_CONTENT_TYPE, &type);
    if (code == HTTP_UNAUTHORIZED)
        return fail(client, SQLSTATE_BAD_LOGIN, "wrong user name or password");
    if (code && client->sent && !client->request.translator && (!type || !text_starts_with(type, FRAME_MEDIA_TYPE))) {
        client->error.is_foreign = true;
        String body = utf8_truncate(bytes_view(&client->received), QUOTED_BYTES);
        return fail(client, SQLSTATE_LINK_FAILURE, "the reply is not from an Ashlar server: HTTP %ld %.*s", code,
                    (int)utf8_valid_length(body), body.data);
    }
    if (status == FRAME_MALFORMED)
        return fail(client, SQLSTATE_LINK_FAILURE, "the server sent a malformed frame");
    return fail_for_link(client);
}

/* Lets libcurl see the end of the HTTP reply, without which it would close the socket. The frame stays where it is:
 * with nothing more wanted, any further bytes only pause the transfer. */
static void finish_transfer(Client *client)
{
    client->finished = true;
    client->wanted = 0;
    for (int attempt = 0; attempt < 2 && client->transferring; attempt++) {
        if (attempt)
            curl_multi_poll(client->multi, NULL, 0, POLL_MILLISECONDS, NULL);
        pump(client);
    }
    stop_transfer(client);
}

static String bytes_from(const Bytes *bytes, size_t offset)
{
    return (String){bytes_view(bytes).data + offset, bytes->length - offset};
}

static FrameReadStatus read_frame(Client *client, const Bytes *frames, size_t *offset)
{
    FrameReadStatus status = frame_read(&client->reader, bytes_from(frames, *offset), &client->frame);
    if (status == FRAME_READ)
        *offset += client->frame.bytes.length;
    return status;
}

static FrameReadStatus read_translated_frame(Client *client)
{
    Translator *translator = client->request.translator;
    if (client->translated_taken == translator->out->length) {
        long code = 0; /* until this request is sent, libcurl still has the last one's */
        if (client->sent)
            curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &code);
        client->translated_taken = translator->out->length = 0;
        bool is_whole = !client->transferring && client->outcome == CURLE_OK;
        if (code == HTTP_UNAUTHORIZED)
            return FRAME_MALFORMED;
        client->consumed +=
            translator->translate(translator, bytes_from(&client->received, client->consumed), is_whole, code);
    }
    return translator->out->failed ? FRAME_READ_NO_MEMORY
                                   : read_frame(client, translator->out, &client->translated_taken);
}

const Frame *client_next(Client *client)
{
    if (client->finished)
        return client->error.sqlstate[0] ? NULL : fail(client, SQLSTATE_GENERAL, "there is no reply to read");
    for (;;) {
        FrameReadStatus status = client->request.translator ? read_translated_frame(client)
                                                            : read_frame(client, &client->received, &client->consumed);
        if (status == FRAME_READ)
            break;
        if (status == FRAME_READ_NO_MEMORY)
            return fail_for_memory(client);
        if (status == FRAME_MALFORMED || !client->transferring)
            return fail_for_reply(client, status);
        if (!wait_for_bytes(client))
            return NULL;
    }
    if (client->frame.kind == FRAME_END)
        finish_transfer(client);
    return &client->frame;
}

void client_abandon(Client *client)
{
    if (client->transferring && client->sent) {
        /* If the rest is already here, taking it saves the socket. */
        client->received.length = 0;
        client->wanted = READ_AHEAD_BYTES;
        pump(client);
    }
    stop_transfer(client);
    client->finished = true;
    client->consumed = 0;
    bytes_clear(&client->received);
    if (client->received.capacity + client->reader.inflated.capacity > KEPT_BYTES)
        free_reply(client);
}

void client_interrupt(Client *client)
{
    atomic_store(&client->interrupted, true);
    curl_multi_wakeup(client->multi);
}

const ClientError *client_error(const Client *client)
{
    return &client->error;
}

void client_append_escaped(Bytes *url, String text)
{
    for (size_t i = 0; i < text.length; i++) {
        char escape[3] = {'%'}, letter = ascii_upper(text.data[i]);
        format_hex((String){text.data + i, 1}, escape + 1);
        if (ascii_is_digit(letter) || (letter >= 'A' && letter <= 'Z'))
            bytes_append(url, text.data + i, 1);
        else
            bytes_append(url, escape, sizeof escape);
    }
}
