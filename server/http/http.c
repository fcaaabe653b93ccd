/* The server accepts connections itself and hands them to libmicrohttpd, so that TLS, the limit on connections and
 * their deadlines work the same way for all of them. */
#include "http/http.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "http/dispatch.h"
#include "http/tls.h"
#include "service/metrics.h"

enum {
    CONNECTION_BUFFER_BYTES = 32 << 10, /* bounds the headers, and is cleared after each request */
    SWEEP_MILLIS = 250,
    BACK_OFF_MICROS = 10 * MICROS_PER_MILLI
};

struct HttpServer {
    int listener;
    const char *url;
    Tls *tls; /* may be NULL */
    Site site;
    Connections connections;
    struct MHD_Daemon *daemon;
    pthread_t acceptor;
    atomic_bool is_stopping;
};

static void close_listener(void *server)
{
    close(((HttpServer *)server)->listener);
}

HttpServer *http_bind(Context *cx, const Config *config)
{
    HttpServer *server = arena_new(cx, HttpServer);
    if (!server)
        return NULL;
    if (!config->tls_certificate != !config->tls_key)
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "TLS needs both --tls-cert and --tls-key");
    if (config->tls_certificate)
        server->tls = tls_new(cx, config->tls_certificate, config->tls_key);
    if (failed(cx))
        return NULL;
    server->listener = address_listen(cx, config->listen, !server->tls && !config->behind_tls_proxy);
    if (server->listener < 0 || !context_defer(cx, close_listener, server))
        return NULL;
    struct sockaddr_storage address = {0};
    char text[ADDRESS_TEXT_SIZE];
    getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    address_to_text((struct sockaddr *)&address, text);
    server->url = arena_printf(cx, "%s://%s", server->tls ? "https" : "http", text);
    connections_init(&server->connections);
    return server->url ? server : NULL;
}

const char *http_url(const HttpServer *server)
{
    return server->url;
}

static void refuse(const HttpServer *server, int client)
{
    static const char reply[] = "HTTP/1.1 503 Too Many Connections\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
    if (!server->tls)
        send(client, reply, strlen(reply), MSG_NOSIGNAL);
    close(client);
}

static void admit(HttpServer *server, int client, const struct sockaddr *peer, socklen_t peer_length)
{
    Service *service = server->site.service;
    size_t limit = service->config->max_connections ? service->config->max_connections : SIZE_MAX;
    bool was_full, has_room = connections_reserve(&server->connections, limit, &was_full);
    metrics_add(service->metrics, COUNTER_REFUSED_CONNECTIONS, was_full);
    if (!has_room) {
        refuse(server, client);
        return;
    }
    metrics_add(service->metrics, COUNTER_CONNECTIONS, 1);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(client, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    int plain = server->tls ? tls_relay(server->tls, client) : client;
    if (plain < 0 || MHD_add_connection(server->daemon, plain, peer, peer_length) != MHD_YES)
        connections_unreserve(&server->connections);
}

static void *accept_connections(void *argument)
{
    HttpServer *server = argument;
    while (!server->is_stopping) {
        poll(&(struct pollfd){server->listener, POLLIN}, 1, SWEEP_MILLIS);
        struct sockaddr_storage peer;
        socklen_t length = sizeof peer;
        int client = accept4(server->listener, (struct sockaddr *)&peer, &length, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (client >= 0)
            admit(server, client, (struct sockaddr *)&peer, length);
        else if (errno != EAGAIN && !server->is_stopping)
            usleep(BACK_OFF_MICROS); /* out of descriptors or memory */
        connections_shut_late(&server->connections);
        avatica_expire(server->site.avatica);
    }
    return NULL;
}

static void on_connection(void *argument, struct MHD_Connection *link, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    HttpServer *server = argument;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int socket = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        const struct sockaddr *peer = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
        *state = connection_add(&server->connections, socket, peer, sizeof(Exchange));
        if (*state)
            connection_allow(*state, server->site.service->config->request_timeout);
        else
            shutdown(socket, SHUT_RDWR);
    } else if (*state) {
        connection_remove(&server->connections, *state);
    }
}

bool http_start(Context *cx, HttpServer *server, Service *service)
{
    server->site = (Site){service, avatica_new(cx, service, &server->connections)};
    if (!server->site.avatica)
        return false;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)exchange_begin, &server->site},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_end},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_SIZE},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BUFFER_BYTES},
        {MHD_OPTION_CONNECTION_LIMIT, INT32_MAX},
        {MHD_OPTION_END},
    };
    unsigned flags =
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_USE_ITC;
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, exchange_step, NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon && pthread_create(&server->acceptor, NULL, accept_connections, server) == 0)
        return true;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    return reject(cx, SQLSTATE_GENERAL, "cannot start the HTTP server");
}

void http_stop(HttpServer *server)
{
    server->is_stopping = true;
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->acceptor, NULL);
    MHD_stop_daemon(server->daemon);
    avatica_stop(server->site.avatica);
    if (server->tls)
        tls_stop(server->tls);
}
