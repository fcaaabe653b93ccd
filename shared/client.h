/* client.h: the HTTP client of the driver and the command line. A Client is one kept-alive socket with one exchange
 * at a time. The reply is pulled frame by frame in bounded memory, so a slow reader holds the server back. A request
 * is never sent twice. One thread at a time may use a Client; client_interrupt is the exception. */
#pragma once
#include "shared/frame_reader.h"

typedef struct Client Client;

typedef struct ClientOptions {
    const char *url; /* http://host:port or https://host:port */
    const char *user, *password;
    const char *ca_file;              /* NULL for the system's certificates */
    const char *proxy;                /* NULL for none, whatever the environment says */
    unsigned connect_timeout_seconds; /* 0 for libcurl's own limit */
} ClientOptions;

typedef struct ClientError {
    char sqlstate[6];
    char message[512];
    bool is_foreign; /* something answered, but not in frames */
} ClientError;

/* Turns a reply of another kind into frames. */
typedef struct Translator {
    /* Appends frames to `out`, and returns how much of the input it has done with; the rest is offered again with more.
     * Once the input is whole, it must end with an END. */
    size_t (*translate)(struct Translator *translator, String input, bool is_whole, long status);
    Bytes *out;
} Translator;

typedef struct ClientRequest {
    const char *path; /* from the first slash, with any query string already escaped */
    const char *content_type;
    String body; /* must last until the reply has ended or been abandoned */
    /* If set, the body is streamed from here instead. Returns the bytes written, 0 at the end, SIZE_MAX on failure. */
    size_t (*read)(void *argument, char *buffer, size_t capacity);
    void *read_argument;
    /* How long one call of client_next may wait before it fails with HYT00; 0 for ever. */
    uint64_t patience_milliseconds;
    /* For a server that sends no frames. The translator must last as long as the body. */
    const char *accept;
    Translator *translator;
    bool is_get;
} ClientRequest;

/* Copies the options and opens nothing yet. NULL if out of memory. */
Client *client_new(const ClientOptions *options);
void client_free(Client *client);

/* Begins a request, by default a POST that asks for frames, abandoning any reply in progress. */
bool client_send(Client *client, const ClientRequest *request);

/* Waits for the next frame, which lasts until the next call. The last is FRAME_END, which may hold the server's error.
 * NULL, with client_error set, for a failure of the login, the link or the stream. */
const Frame *client_next(Client *client);

/* Drops the rest of the reply. If it has not all arrived, this closes the socket, which cancels the statement. */
void client_abandon(Client *client);

/* From any thread: makes client_next fail with HY008, until the next client_send. */
void client_interrupt(Client *client);

const ClientError *client_error(const Client *client);

/* Appends text to a URL, percent-encoded. */
void client_append_escaped(Bytes *url, String text);
