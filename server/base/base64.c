#include "base/base64.h"

#include <limits.h>
#include <openssl/evp.h>

bool base64_decode(Context *cx, String *text)
{
    return base64_decode_in(cx, &cx->arena, text);
}

bool base64_decode_in(Context *cx, Arena *arena, String *text)
{
    unsigned char *bytes = text->length <= INT_MAX ? scratch_array(cx, arena, unsigned char, text->length) : NULL;
    int length = bytes ? EVP_DecodeBlock(bytes, (const unsigned char *)text->data, (int)text->length) : -1;
    if (length < 0)
        return false;
    for (size_t end = text->length; length > 0 && text->data[end - 1] == '='; end--)
        length--;
    *text = (String){(const char *)bytes, (size_t)length};
    return true;
}

void base64_append(Bytes *out, String bytes)
{
    unsigned char *text = (unsigned char *)bytes_reserve(out, (bytes.length + 2) / 3 * 4 + 1);
    if (text)
        out->length += (size_t)EVP_EncodeBlock(text, (const unsigned char *)bytes.data, (int)bytes.length);
}
