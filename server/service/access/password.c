/* Every request takes a digest, and the EVP calls that replace SHA256_Init cost a tenth of a small query. */
#define OPENSSL_API_COMPAT 10101

#include "service/access/password.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "shared/value_text.h"

enum {
    SCRYPT_COST = 15,
    SCRYPT_BLOCK_SIZE = 8,
    SCRYPT_MAX_MEMORY = 256 << 20,
    SECRET_BYTES = 20
};

static bool derive(String password, const PasswordHash *hash, Digest *digest)
{
    return hash->cost < 32 &&
           EVP_PBE_scrypt(password.data, password.length, hash->salt, SALT_BYTES, UINT64_C(1) << hash->cost,
                          SCRYPT_BLOCK_SIZE, 1, SCRYPT_MAX_MEMORY, digest->bytes, DIGEST_BYTES) == 1;
}

bool password_hash(Context *cx, String password, PasswordHash *hash)
{
    if (password.length == 0 || password.length > PASSWORD_MAX_BYTES)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "a password must have from 1 to %d bytes", PASSWORD_MAX_BYTES);
    hash->cost = SCRYPT_COST;
    return (RAND_bytes(hash->salt, SALT_BYTES) == 1 && derive(password, hash, &hash->digest)) ||
           reject(cx, SQLSTATE_GENERAL, "cannot hash the password");
}

bool password_matches(String password, const PasswordHash *hash)
{
    static const PasswordHash nobody = {.cost = SCRYPT_COST};
    Digest digest;
    return derive(password, hash ? hash : &nobody, &digest) && hash && digest_equal(digest, hash->digest);
}

Digest secret_digest(const unsigned char salt[SALT_BYTES], String secret)
{
    Digest digest;
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, salt, salt ? SALT_BYTES : 0);
    SHA256_Update(&state, secret.data, secret.length);
    SHA256_Final(digest.bytes, &state);
    return digest;
}

bool digest_equal(Digest a, Digest b)
{
    return CRYPTO_memcmp(a.bytes, b.bytes, DIGEST_BYTES) == 0;
}

const char *secret_new(Context *cx)
{
    unsigned char bytes[SECRET_BYTES];
    char text[2 * SECRET_BYTES];
    if (RAND_bytes(bytes, sizeof bytes) != 1)
        return fail(cx, SQLSTATE_GENERAL, "cannot get random numbers");
    format_hex((String){(const char *)bytes, sizeof bytes}, text);
    return arena_text(cx, (String){text, sizeof text});
}
