/* respond.h: the ways in which a route answers. Each is called once, and is false if it could not. */
#pragma once
#include "http/exchange.h"
#include "http/gzip.h"

/* The body must last as long as the exchange. */
MUST_USE bool respond(Exchange *exchange, unsigned status, const char *media_type, String body);

/* Empty, and freed with cx. */
MUST_USE Bytes *respond_bytes_new(Context *cx);

/* Before a statement runs: makes room for the answer to a write, so that one that committed is never said to have
 * failed. */
MUST_USE bool respond_reserve(Context *cx, Bytes *out);

unsigned status_of_error(const Error *error);

/* A body that is made as the client takes it. It must last as long as the exchange. */
typedef struct Stream {
    const char *media_type;
    Bytes *out;
    /* Appends a little more to `out`, and says whether there is more to come. Until the stream has started, it may
     * still change the status and what it wrote before. */
    bool (*produce)(struct Stream *stream);
    bool may_compress; /* with gzip, if the client asks */
    unsigned status;
    bool has_started;

    Exchange *exchange;
    Gzip *gzip;
    String unsent;
    bool has_more;
} Stream;

/* A body that is complete soon and small goes out in one write, with its length. Any other goes in chunks. */
MUST_USE bool respond_stream(Exchange *exchange, Stream *stream);
