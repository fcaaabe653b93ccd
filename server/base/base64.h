/* base64.h: binary values in HTTP headers and in JSON. */
#pragma once
#include "base/context.h"
#include "shared/bytes.h"

/* Replaces the text by its bytes, in cx. Malformed text gives false and records nothing. */
MUST_USE bool base64_decode(Context *cx, String *text);
MUST_USE bool base64_decode_in(Context *cx, Arena *arena, String *text);

void base64_append(Bytes *out, String bytes);
