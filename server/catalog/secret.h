/* secret.h: passwords and keys that the server must present to other systems. The catalog holds them sealed, so its
 * backups and buckets do not give them away. The keys are the lines of one file, which is read at each use: the first
 * seals, and any may open. Thread-safe. */
#pragma once
#include "base/context.h"

/* Replaces the text by its sealed form, which is text too. Makes the key file if there is none. Leaves a NULL alone. */
MUST_USE bool secret_seal(Context *cx, const char *key_file, const char **text);

/* The reverse. 28000 if the file has no key that fits; the message offers `statement` as the way to set a new one. */
MUST_USE bool secret_open(Context *cx, const char *key_file, const char *statement, const char **text);
