/* json_body.h: a request's JSON object, and its members. A member of the wrong form is recorded as 22023, so a run of
 * reads needs one failed(cx) at its end. One that is missing or null gives NULL, 0 or the stated default. */
#pragma once
#include <cjson/cJSON.h>

#include "base/context.h"

/* The tree lives in cx, and counts against its budget. */
MUST_USE const cJSON *json_body_read(Context *cx, String text);

const cJSON *json_member(const cJSON *object, const char *name);
const char *json_text(Context *cx, const cJSON *object, const char *name);
/* These two may also be spelt as strings. */
bool json_flag(Context *cx, const cJSON *object, const char *name, bool otherwise);
uint64_t json_count(Context *cx, const cJSON *object, const char *name);

void json_wrong_form(Context *cx, const cJSON *member, const char *form);
