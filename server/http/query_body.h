/* query_body.h: reads Kylin's query request, with the fields that our own clients add (docs/protocol.md). Unknown
 * fields and toggles are ignored, as Kylin does; a known one of the wrong form is 22023. */
#pragma once
#include "http/json_body.h"
#include "service/request.h"

typedef struct QueryBody {
    Request request;
    bool compress;
} QueryBody;

/* The result lives in cx. */
MUST_USE bool query_body_read(Context *cx, String text, QueryBody *body);

/* The part that reads `params`, or `parameterTypes` and `parameterRows`. */
MUST_USE bool query_parameters_read(Context *cx, const cJSON *body, Parameters *parameters);

/* A constant in cx. A DECIMAL takes the precision and scale of its text. `number` counts from 1, for messages. */
MUST_USE const Expr *query_parameter_of_text(Context *cx, TypeId id, String text, size_t number);
