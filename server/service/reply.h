/* reply.h: the one way in for every statement, whatever its protocol. A face logs in, starts a reply, and pulls:
 *
 *     while ((result = reply_next_result(reply)))
 *         while (reply_next_batch(reply, &batch))
 *             ...
 *     outcome = reply_finish(reply);
 *
 * The calling thread does the work, and nothing runs far ahead of it. A failure ends both loops, and the outcome
 * holds it. One thread at a time may use a reply. */
#pragma once
#include "service/access/login.h"
#include "service/request.h"
#include "service/result.h"
#include "service/service.h"
#include "vector/vector.h"

typedef struct Reply Reply;

/* NULL if out of memory. */
MUST_USE Reply *reply_new(Service *service, Identity identity);

/* For what must last as long as the reply, such as the request. An error recorded here fails the reply. */
Context *reply_context(Reply *reply);

/* Checks the project and the session, and parses. The request must last as long as the reply. */
void reply_start(Reply *reply, const Request *request);

/* After a sound start: the server, and the project and user as it spells them. */
FrameServer reply_server(const Reply *reply);
uint64_t reply_query_id(const Reply *reply);
/* The commit that the latest statement read; 0 if none has started. */
uint64_t reply_commit(const Reply *reply);

/* Runs the next statement, dropping what is left of the last. NULL at the end. The result lasts until the next call. */
const Result *reply_next_result(Reply *reply);

/* False at the end of the result. The rows last until the next call. */
bool reply_next_batch(Reply *reply, Batch *batch);

typedef struct Outcome {
    const Error *error; /* NULL for success */
    bool has_session, in_transaction, from_cache, is_pushed_down;
    uint64_t elapsed, scanned_rows, scanned_bytes;
    uint64_t as_of;      /* as in QueryFigures */
    const char *indexes; /* those that the last statement read, separated by commas */
} Outcome;

/* Stops whatever still runs. The outcome's text lasts as long as the reply. */
Outcome reply_finish(Reply *reply);

void reply_free(Reply *reply);
