/* message_fields.h: finds wanted fields in JSON messages, at any depth. A path's steps are set apart by dots or
 * underscores, so user_age finds "user_age", or failing that "age" within "user". A key finds the path that it spells
 * exactly, else one that it spells in another case. One thread at a time. */
#pragma once
#include "source/text/fields.h"

typedef struct MessageFields MessageFields;

/* For batches of up to VECTOR_CAPACITY messages. It lives in cx. */
MUST_USE MessageFields *message_fields_new(Context *cx, const char *const *paths, size_t count);

/* Fills one row from a copy of the message, made in the arena. `flaw` is NULL, or says why the message is no use. */
MUST_USE bool message_fields_split(MessageFields *fields, Arena *arena, size_t row, String message, const char **flaw);

/* The field of each row for one of the paths, as json_lines.h gives them. */
const String *message_fields_of(const MessageFields *fields, size_t path);
