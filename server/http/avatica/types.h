/* types.h: SQL types and values as Avatica describes and sends them. */
#pragma once
#include "http/avatica/wire.h"
#include "service/request.h"
#include "service/result.h"

/* How cells of the type travel. Intervals travel as text, since JDBC has no such type. */
Avatica__Rep avatica_rep(Type type);

/* It lives in cx, and needs neither the result nor the text afterwards. */
MUST_USE Avatica__Signature *avatica_signature(Context *cx, const Result *result, String sql);

/* A constant in cx. `number` counts from 1, for messages. */
MUST_USE const Expr *avatica_parameter(Context *cx, const Avatica__TypedValue *value, bool is_json, size_t number);
