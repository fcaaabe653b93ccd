/* password.h: secrets, and the hashes that are stored in their place. */
#pragma once
#include "base/context.h"

enum {
    DIGEST_BYTES = 32,
    SALT_BYTES = 16,
    PASSWORD_MAX_BYTES = 1024
};

typedef struct Digest {
    unsigned char bytes[DIGEST_BYTES];
} Digest;

/* Stored as it is. */
typedef struct PasswordHash {
    unsigned char cost; /* scrypt's N, as a power of two */
    unsigned char salt[SALT_BYTES];
    Digest digest;
} PasswordHash;

/* These two take tens of milliseconds, on purpose. */
MUST_USE bool password_hash(Context *cx, String password, PasswordHash *hash);
/* With no hash it is false, and takes as long. */
bool password_matches(String password, const PasswordHash *hash);

/* Quick: for secrets that are random already, or that are only remembered in memory. `salt` may be NULL. */
Digest secret_digest(const unsigned char salt[SALT_BYTES], String secret);
/* Takes the same time wherever they differ. */
bool digest_equal(Digest a, Digest b);

/* 160 random bits as hexadecimal text. */
MUST_USE const char *secret_new(Context *cx);
