#include "http/address.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "shared/number_text.h"

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return address->sa_family == AF_INET6 && IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static struct addrinfo *resolve(Context *cx, const char *address)
{
    const char *colon = strrchr(address, ':');
    int64_t port;
    if (!colon || colon == address || parse_integer(string_of(colon + 1), &port) != PARSE_OK || port < 0 ||
        port > UINT16_MAX)
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "cannot listen on \"%s\": expected HOST:PORT", address);
    String host = {address, (size_t)(colon - address)};
    if (address[0] == '[' && colon[-1] == ']')
        host = (String){host.data + 1, host.length - 2};
    const char *name = arena_text(cx, host);
    if (!name)
        return NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int status = getaddrinfo(name, colon + 1, &hints, &found);
    return status == 0 ? found
                       : fail(cx, SQLSTATE_BAD_ARGUMENT, "cannot listen on %s: %s", address, gai_strerror(status));
}

static int listen_on(Context *cx, const struct addrinfo *place, const char *address)
{
    int on = 1, listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot listen on %s: %s", address, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

int address_listen(Context *cx, const char *address, bool only_loopback)
{
    struct addrinfo *place = resolve(cx, address);
    if (!place)
        return -1;
    int listener = -1;
    if (only_loopback && !is_loopback(place->ai_addr))
        context_record_error(cx, (Span){0}, SQLSTATE_BAD_ARGUMENT,
                             "refusing to listen on %s without TLS, since passwords would cross the network in the "
                             "clear. Run `ashlar tls-init HOST` and pass --tls-cert and --tls-key, or pass "
                             "--behind-tls-proxy if a proxy ends TLS",
                             address);
    else
        listener = listen_on(cx, place, address);
    freeaddrinfo(place);
    return listener;
}

void address_to_text(const struct sockaddr *address, char text[ADDRESS_TEXT_SIZE])
{
    char host[ADDRESS_TEXT_SIZE - 16] = "unknown", port[8] = "0";
    bool is_version_6 = address->sa_family == AF_INET6;
    getnameinfo(address, is_version_6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in), host, sizeof host,
                port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(text, ADDRESS_TEXT_SIZE, is_version_6 ? "[%s]:%s" : "%s:%s", host, port);
}
