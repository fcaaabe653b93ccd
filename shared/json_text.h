/* json_text.h: writes JSON straight into bytes, with no tree, so that numbers stay exact and rows cost no allocation.
 * Each put adds the comma that it needs. `name` is a plain member name, or NULL inside an array. The caller appends
 * the closing brackets, and checks out->failed. */
#pragma once
#include <stdint.h>

#include "shared/bytes.h"

/* The bytes before the first that needs an escape. */
size_t json_plain_length(String text);

/* The string alone, in quotes. */
void json_quote(Bytes *out, String text);

/* Opens an object or an array. */
void json_begin(Bytes *out, const char *name, char bracket);

void json_put_raw(Bytes *out, const char *name, const char *json);
void json_put_string(Bytes *out, const char *name, String text);
/* NULL gives null. */
void json_put_text(Bytes *out, const char *name, const char *text);
void json_put_integer(Bytes *out, const char *name, int64_t value);
void json_put_flag(Bytes *out, const char *name, bool value);
