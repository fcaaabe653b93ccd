/* face.h: replies in Kylin's JSON, streamed. The Accept header chooses between the bare object of Kylin 3 and 4
 * and the envelope of Kylin 5. Of several statements, the last gives the result. */
#pragma once
#include "http/respond.h"
#include "service/reply.h"

#define JSON_MEDIA_TYPE "application/json;charset=UTF-8"
/* The data and a closing brace follow. */
#define KYLIN_ENVELOPE "{\"code\":\"000\",\"msg\":\"\",\"data\":"

enum {
    KYLIN_UNBOUNDED_LENGTH = INT32_MAX
};

typedef enum KylinDialect {
    KYLIN_V1,
    KYLIN_V2,
    KYLIN_V4
} KylinDialect;

KylinDialect kylin_dialect(const Exchange *exchange);

/* What a type is reported as: Kylin's clients cannot read REAL, intervals or a column of no type. */
Type kylin_type(Type type);

/* The reply has been started. */
MUST_USE bool respond_kylin_json(Exchange *exchange, Reply *reply);
MUST_USE bool respond_kylin_error(Exchange *exchange, const Error *error);
