/* A sealed secret is the hexadecimal form of a nonce, a tag and the ciphertext, under AES-256-GCM. */
#include "catalog/secret.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <stdio.h>

#include "io/file.h"
#include "shared/value_text.h"

enum {
    KEY_BYTES = 32,
    NONCE_BYTES = 12,
    TAG_BYTES = 16
};

typedef struct Key {
    unsigned char bytes[KEY_BYTES];
} Key;

typedef LIST(Key) KeyList;

typedef struct Sealed {
    unsigned char nonce[NONCE_BYTES], tag[TAG_BYTES], cipher[];
} Sealed;

static bool fill_randomly(Context *cx, unsigned char *bytes, int count)
{
    return RAND_bytes(bytes, count) == 1 || reject(cx, SQLSTATE_GENERAL, "cannot get random numbers");
}

static const char *hex_text(Context *cx, const void *bytes, size_t count)
{
    char *text = arena_array(cx, char, 2 * count + 1);
    if (text)
        format_hex((String){bytes, count}, text);
    return text;
}

static bool create_key_file(Context *cx, const char *path)
{
    Key key;
    const char *text = fill_randomly(cx, key.bytes, KEY_BYTES) ? hex_text(cx, key.bytes, KEY_BYTES) : NULL;
    const char *line = text ? arena_printf(cx, "%s\n", text) : NULL;
    const char *draft = line ? arena_printf(cx, "%s.new", path) : NULL;
    return draft && file_save(cx, draft, string_of(line)) && file_rename(cx, draft, path);
}

static bool ensure_key_file(Context *cx, const char *path)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool exists = path_exists(path) || create_key_file(cx, path);
    pthread_mutex_unlock(&lock);
    return exists;
}

static bool read_keys(Context *cx, const char *path, KeyList *keys)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot open %s: %m", path);
    char word[80];
    Key key;
    bool is_sound = true;
    while (is_sound && fscanf(file, "%79s", word) == 1)
        is_sound = strlen(word) == 2 * sizeof key && parse_hex(string_of(word), (char *)key.bytes) == PARSE_OK &&
                   list_push(cx, keys, key);
    fclose(file);
    return (is_sound && keys->count > 0) ||
           reject(cx, SQLSTATE_DATA_DAMAGED, "%s must hold keys of %zu hexadecimal digits, one a line", path,
                  2 * sizeof key);
}

static bool encrypt_text(const Key *key, String plain, Sealed *sealed)
{
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int length;
    bool is_done =
        cipher && EVP_EncryptInit_ex(cipher, EVP_aes_256_gcm(), NULL, key->bytes, sealed->nonce) == 1 &&
        EVP_EncryptUpdate(cipher, sealed->cipher, &length, (const unsigned char *)plain.data, (int)plain.length) == 1 &&
        EVP_EncryptFinal_ex(cipher, sealed->cipher + length, &length) == 1 &&
        EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, sealed->tag) == 1;
    EVP_CIPHER_CTX_free(cipher);
    return is_done;
}

static bool decrypt_text(const Key *key, Sealed *sealed, size_t plain_length, unsigned char *plain)
{
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int length;
    bool is_done = cipher && EVP_DecryptInit_ex(cipher, EVP_aes_256_gcm(), NULL, key->bytes, sealed->nonce) == 1 &&
                   EVP_DecryptUpdate(cipher, plain, &length, sealed->cipher, (int)plain_length) == 1 &&
                   EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, sealed->tag) == 1 &&
                   EVP_DecryptFinal_ex(cipher, plain + length, &length) == 1;
    EVP_CIPHER_CTX_free(cipher);
    return is_done;
}

bool secret_seal(Context *cx, const char *key_file, const char **text)
{
    if (!*text)
        return true;
    String plain = string_of(*text);
    size_t size = sizeof(Sealed) + plain.length;
    Sealed *sealed = allocate_in(cx, &cx->arena, 1, size);
    KeyList keys = {0};
    if (!sealed || !ensure_key_file(cx, key_file) || !read_keys(cx, key_file, &keys) ||
        !fill_randomly(cx, sealed->nonce, NONCE_BYTES))
        return false;
    if (!encrypt_text(&keys.items[0], plain, sealed))
        return reject(cx, SQLSTATE_GENERAL, "cannot encrypt a secret");
    *text = hex_text(cx, sealed, size);
    return *text != NULL;
}

bool secret_open(Context *cx, const char *key_file, const char *statement, const char **text)
{
    if (!*text)
        return true;
    String hex = string_of(*text);
    size_t size = hex.length / 2;
    Sealed *sealed = allocate_in(cx, &cx->arena, 1, size);
    unsigned char *plain = arena_array(cx, unsigned char, size);
    KeyList keys = {0};
    if (!sealed || !plain || (path_exists(key_file) && !read_keys(cx, key_file, &keys)))
        return false;
    if (size < sizeof *sealed || parse_hex(hex, (char *)sealed) != PARSE_OK)
        return reject(cx, SQLSTATE_DATA_DAMAGED, "its stored secret is damaged: give it again with %s", statement);
    for (size_t i = 0; i < keys.count; i++) {
        if (decrypt_text(&keys.items[i], sealed, size - sizeof *sealed, plain)) {
            *text = (const char *)plain;
            return true;
        }
    }
    return reject(cx, SQLSTATE_BAD_LOGIN,
                  "its secret is encrypted with a key that is not in %s. Add the lines of that file from the server "
                  "that stored it, or give the secret again with %s",
                  key_file, statement);
}
