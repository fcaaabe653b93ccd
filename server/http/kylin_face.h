/* kylin_face.h: replies in Kylin's JSON, streamed. The Accept header chooses between the bare object of Kylin 3 and 4
 * and the envelope of Kylin 5. Of several statements, the last gives the result. */
#pragma once
#include "http/respond.h"
#include "service/reply.h"

/* The reply has been started. */
MUST_USE bool respond_kylin_json(Exchange *exchange, Reply *reply);
MUST_USE bool respond_kylin_error(Exchange *exchange, const Error *error);
