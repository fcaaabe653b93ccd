#include "http/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 64 << 10,
    LINGER_MILLIS = 5000 /* for a client to take the end of a reply after the server has closed */
};

struct Tls {
    SSL_CTX *context;
    int stop_signal;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    size_t relays;
};

typedef struct Pipe {
    size_t start, end;
    char bytes[PIPE_BYTES];
} Pipe;

typedef enum Progress {
    PROGRESS_BLOCKED,
    PROGRESS_MADE,
    PROGRESS_OVER
} Progress;

typedef struct Relay {
    Tls *tls;
    SSL *ssl;
    struct pollfd client, server; /* their events are what the blocked calls wait for */
    bool server_has_closed;
    Pipe inward, outward;
} Relay;

bool tls_reject(Context *cx, const char *doing, const char *subject)
{
    unsigned long code = ERR_get_error();
    const char *reason = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reject(cx, SQLSTATE_BAD_ARGUMENT, "cannot %s %s: %s", doing, subject, reason ? reason : "unknown error");
}

static void tls_free(void *argument)
{
    Tls *tls = argument;
    SSL_CTX_free(tls->context);
    close(tls->stop_signal);
}

static bool configure(Context *cx, SSL_CTX *context, const char *certificate_path, const char *key_path)
{
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
    if (SSL_CTX_use_certificate_chain_file(context, certificate_path) != 1)
        return tls_reject(cx, "use the certificate", certificate_path);
    if (SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return tls_reject(cx, "use the key", key_path);
    return true;
}

Tls *tls_new(Context *cx, const char *certificate_path, const char *key_path)
{
    Tls *tls = arena_new(cx, Tls);
    if (!tls)
        return NULL;
    *tls = (Tls){SSL_CTX_new(TLS_server_method()), eventfd(0, EFD_CLOEXEC), PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_COND_INITIALIZER};
    if (!context_defer(cx, tls_free, tls))
        return NULL;
    if (!tls->context || tls->stop_signal < 0)
        return fail(cx, SQLSTATE_GENERAL, "cannot set up TLS");
    return configure(cx, tls->context, certificate_path, key_path) ? tls : NULL;
}

static Progress after_client_call(Relay *relay, int result, size_t *position)
{
    if (result > 0) {
        *position += (size_t)result;
        return PROGRESS_MADE;
    }
    int error = SSL_get_error(relay->ssl, result);
    if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE)
        return PROGRESS_OVER;
    relay->client.events |= error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return PROGRESS_BLOCKED;
}

static Progress after_server_call(Relay *relay, ssize_t result, size_t *position, short event)
{
    if (result > 0) {
        *position += (size_t)result;
        return PROGRESS_MADE;
    }
    if (result == 0 || errno != EAGAIN)
        return PROGRESS_OVER;
    relay->server.events = (short)(relay->server.events | event);
    return PROGRESS_BLOCKED;
}

/* The first read also does the handshake. */
static Progress move_inward(Relay *relay)
{
    Pipe *pipe = &relay->inward;
    if (pipe->start == pipe->end) {
        pipe->start = pipe->end = 0;
        return after_client_call(relay, SSL_read(relay->ssl, pipe->bytes, PIPE_BYTES), &pipe->end);
    }
    ssize_t sent = send(relay->server.fd, pipe->bytes + pipe->start, pipe->end - pipe->start, MSG_NOSIGNAL);
    if (sent < 0 && errno == EPIPE) /* what the server said before it closed must still go out */
        sent = (ssize_t)(pipe->end - pipe->start);
    return after_server_call(relay, sent, &pipe->start, POLLOUT);
}

static Progress move_outward(Relay *relay)
{
    Pipe *pipe = &relay->outward;
    if (pipe->start == pipe->end) {
        pipe->start = pipe->end = 0;
        return after_server_call(relay, recv(relay->server.fd, pipe->bytes, PIPE_BYTES, 0), &pipe->end, POLLIN);
    }
    int written = SSL_write(relay->ssl, pipe->bytes + pipe->start, (int)(pipe->end - pipe->start));
    return after_client_call(relay, written, &pipe->start);
}

static bool wait_for_either(Relay *relay)
{
    struct pollfd watched[] = {relay->client, {relay->tls->stop_signal, POLLIN}, relay->server};
    int ready = relay->server_has_closed ? poll(watched, 2, LINGER_MILLIS) : poll(watched, 3, -1);
    relay->server_has_closed |= (watched[2].revents & POLLHUP) != 0;
    return ready != 0 && !watched[1].revents && !(watched[0].revents & (POLLRDHUP | POLLHUP | POLLERR));
}

static void copy_until_over(Relay *relay)
{
    for (;;) {
        relay->client.events = POLLRDHUP;
        relay->server.events = 0;
        Progress inward = move_inward(relay);
        Progress outward = inward == PROGRESS_OVER ? PROGRESS_OVER : move_outward(relay);
        if (outward == PROGRESS_OVER)
            return;
        if (inward == PROGRESS_BLOCKED && outward == PROGRESS_BLOCKED && !wait_for_either(relay))
            return;
    }
}

static void end_relay(Relay *relay)
{
    Tls *tls = relay->tls;
    SSL_free(relay->ssl);
    close(relay->client.fd);
    close(relay->server.fd);
    free(relay);
    OPENSSL_thread_stop();
    pthread_mutex_lock(&tls->lock);
    tls->relays--;
    pthread_cond_signal(&tls->ended);
    pthread_mutex_unlock(&tls->lock);
}

static void *run_relay(void *argument)
{
    Relay *relay = argument;
    pthread_detach(pthread_self());
    SSL_set_accept_state(relay->ssl);
    copy_until_over(relay);
    if (SSL_is_init_finished(relay->ssl) && ERR_peek_error() == 0)
        SSL_shutdown(relay->ssl);
    end_relay(relay);
    return NULL;
}

int tls_relay(Tls *tls, int client)
{
    int pair[2];
    Relay *relay = calloc(1, sizeof *relay);
    if (!relay || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair) != 0) {
        free(relay);
        close(client);
        return -1;
    }
    relay->tls = tls;
    relay->ssl = SSL_new(tls->context);
    relay->client.fd = client;
    relay->server.fd = pair[0];
    pthread_mutex_lock(&tls->lock);
    tls->relays++;
    pthread_mutex_unlock(&tls->lock);
    pthread_t thread;
    if (relay->ssl && SSL_set_fd(relay->ssl, client) == 1 && pthread_create(&thread, NULL, run_relay, relay) == 0)
        return pair[1];
    end_relay(relay);
    close(pair[1]);
    return -1;
}

void tls_stop(Tls *tls)
{
    eventfd_write(tls->stop_signal, 1);
    pthread_mutex_lock(&tls->lock);
    while (tls->relays > 0)
        pthread_cond_wait(&tls->ended, &tls->lock);
    pthread_mutex_unlock(&tls->lock);
}
