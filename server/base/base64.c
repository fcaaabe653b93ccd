#include "base/base64.h"

#include <limits.h>
#include <openssl/evp.h>

bool base64_decode(Context *cx, String *text)
{
    return base64_decode_in(cx, &cx->arena, text);
}

/* Unlike EVP_DecodeBlock, these calls know where padding may stand, and give no bytes for it. */
bool base64_decode_in(Context *cx, Arena *arena, String *text)
{
    unsigned char *bytes = text->length <= INT_MAX ? scratch_array(cx, arena, unsigned char, text->length) : NULL;
    EVP_ENCODE_CTX *decoder = bytes ? EVP_ENCODE_CTX_new() : NULL;
    if (!decoder) {
        context_record_out_of_memory(cx);
        return false;
    }
    int length = 0, last = 0;
    EVP_DecodeInit(decoder);
    bool is_decoded =
        !memchr(text->data, '-', text->length) && /* OpenSSL would take it for the end */
        EVP_DecodeUpdate(decoder, bytes, &length, (const unsigned char *)text->data, (int)text->length) >= 0 &&
        EVP_DecodeFinal(decoder, bytes + length, &last) >= 0;
    EVP_ENCODE_CTX_free(decoder);
    if (is_decoded)
        *text = (String){(const char *)bytes, (size_t)length + (size_t)last};
    return is_decoded;
}

void base64_append(Bytes *out, String bytes)
{
    unsigned char *text = (unsigned char *)bytes_reserve(out, (bytes.length + 2) / 3 * 4 + 1);
    if (text)
        out->length += (size_t)EVP_EncodeBlock(text, (const unsigned char *)bytes.data, (int)bytes.length);
}
