/* Character codes, encodings of bytes, digests and sounds. */
#include <endian.h>
#include <openssl/evp.h>
#include <zlib.h>

#include "function/registry.h"
#include "function/text/characters.h"
#include "shared/ascii.h"
#include "shared/value_text.h"

enum {
    SOUNDEX_LENGTH = 4,
    GREATEST_BASE = 36
};

static bool code_of(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    return give_integer(call, row, text.length ? utf8_next(text, &(size_t){0}) : 0);
}

static bool character_of(Call *call, size_t row)
{
    int64_t code = integer_at(call, 0, row);
    if (code < 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "%lld is not the code of a character", (long long)code);
    char bytes[UTF8_MAX_BYTES];
    return give_copy(call, row, (String){bytes, utf8_encode((uint32_t)code, bytes)});
}

static const char base_digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

static ALWAYS_INLINE bool give_in_base(Call *call, size_t row, uint64_t magnitude, bool is_negative, uint64_t base)
{
    char text[1 + 64], *end = text + sizeof text, *start = end;
    do {
        *--start = base_digits[magnitude % base];
        magnitude /= base;
    } while (magnitude);
    if (is_negative)
        *--start = '-';
    return give_copy(call, row, (String){start, (size_t)(end - start)});
}

static bool integer_in_binary(Call *call, size_t row)
{
    return give_in_base(call, row, (uint64_t)integer_at(call, 0, row), false, 2);
}

/* Spreads the digits into a byte each, and turns all eight into characters at once. */
static inline void put_eight_hex_digits(uint32_t value, char *out)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t digits = value;
    digits = (digits | digits << 16) & UINT64_C(0x0000FFFF0000FFFF);
    digits = (digits | digits << 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits | digits << 4) & 0x0F * ones;
    uint64_t are_letters = (digits + 6 * ones) >> 4 & ones;
    uint64_t text = __builtin_bswap64(digits + '0' * ones + are_letters * ('A' - '9' - 1));
    memcpy(out, &text, sizeof text);
}

static bool integers_in_hex(Call *call)
{
    enum {
        DIGITS = 16
    };
    char *out = scratch_array(call->cx, call->arena, char, (call->count * DIGITS));
    for (size_t row = 0; out && row < call->count; row++, out += DIGITS) {
        uint64_t bits = (uint64_t)integer_at(call, 0, row);
        put_eight_hex_digits((uint32_t)(bits >> 32), out);
        put_eight_hex_digits((uint32_t)bits, out + DIGITS / 2);
        size_t zeros = (size_t)__builtin_clzll(bits | 1) / 4;
        call->result.strings[row] = (String){out + zeros, DIGITS - zeros};
    }
    return out != NULL;
}

static bool convert_base(Call *call, size_t row)
{
    String text = ascii_trim(text_at(call, 0, row));
    int64_t from = integer_at(call, 1, row), to = integer_at(call, 2, row);
    if (from < 2 || from > GREATEST_BASE || to < -GREATEST_BASE || to > GREATEST_BASE || (to > -2 && to < 2))
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "a base must be from 2 to %d", GREATEST_BASE);
    bool has_sign = text.length > 1 && text.data[0] == '-';
    uint64_t number = 0;
    for (size_t i = has_sign; i < text.length; i++) {
        const char *digit = memchr(base_digits, ascii_upper(text.data[i]), (size_t)from);
        if (!digit)
            return call_reject(call, row, SQLSTATE_BAD_CAST, "'%.*s' is not a number in base %d", EXCERPT(text),
                               (int)from);
        if (__builtin_mul_overflow(number, from, &number) ||
            __builtin_add_overflow(number, digit - base_digits, &number))
            return call_overflow(call, row);
    }
    number = has_sign ? 0 - number : number;
    bool is_negative = to < 0 && number > INT64_MAX;
    return give_in_base(call, row, is_negative ? 0 - number : number, is_negative, (uint64_t)MAX(to, -to));
}

static bool to_upper_hex(Call *call, size_t row)
{
    String bytes = text_at(call, 0, row);
    char *out = call_text_room(call, row, 2 * bytes.length);
    if (out)
        format_hex(bytes, out);
    return out != NULL;
}

static bool give_hex(Call *call, size_t row, String bytes)
{
    char *out = call_text_room(call, row, 2 * bytes.length);
    if (!out)
        return false;
    format_hex(bytes, out);
    for (size_t i = 0; i < 2 * bytes.length; i++)
        out[i] |= 'a' - 'A'; /* digits have this bit already */
    return true;
}

static bool to_hex(Call *call, size_t row)
{
    return give_hex(call, row, text_at(call, 0, row));
}

static bool from_hex(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    char *out = call_text_room(call, row, text.length / 2);
    return out && (parse_hex(text, out) == PARSE_OK ||
                   call_reject(call, row, SQLSTATE_BAD_CAST, "'%.*s' is not hexadecimal", EXCERPT(text)));
}

static bool to_base64(Call *call, size_t row)
{
    String bytes = text_at(call, 0, row);
    char *out = call_text_room(call, row, (bytes.length + 2) / 3 * 4 + 1);
    if (out)
        call->result.strings[row].length =
            (size_t)EVP_EncodeBlock((unsigned char *)out, (const unsigned char *)bytes.data, (int)bytes.length);
    return out != NULL;
}

static bool from_base64(Call *call, size_t row)
{
    String text = ascii_trim(text_at(call, 0, row));
    char *out = call_text_room(call, row, text.length / 4 * 3 + 3);
    if (!out)
        return false;
    int length = EVP_DecodeBlock((unsigned char *)out, (const unsigned char *)text.data, (int)text.length);
    length -= string_ends_with(text, STRING("=")) + string_ends_with(text, STRING("=="));
    return length < 0 ? call_reject(call, row, SQLSTATE_BAD_CAST, "'%.*s' is not base 64", EXCERPT(text))
                      : give_text(call, row, (String){out, (size_t)length});
}

static const char base32_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

static bool to_base32(Call *call, size_t row)
{
    String bytes = text_at(call, 0, row);
    size_t length = (bytes.length + 4) / 5 * 8;
    char *out = call_text_room(call, row, length);
    for (size_t i = 0; out && i < length; i++) {
        size_t byte = 5 * i / 8;
        unsigned pair = byte < bytes.length ? (unsigned)(unsigned char)bytes.data[byte] << 8 : 0;
        pair |= byte + 1 < bytes.length ? (unsigned char)bytes.data[byte + 1] : 0;
        out[i] = (char)(byte < bytes.length ? base32_digits[pair >> (11 - 5 * i % 8) & 31] : '=');
    }
    return out != NULL;
}

static bool from_base32(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    while (string_ends_with(text, STRING("=")))
        text.length--;
    char *out = call_text_room(call, row, 5 * text.length / 8);
    unsigned bits = 0, held = 0;
    for (size_t i = 0; out && i < text.length; i++) {
        const char *digit = memchr(base32_digits, ascii_upper(text.data[i]), sizeof base32_digits - 1);
        if (!digit || 5 * text.length % 8 >= 5)
            return call_reject(call, row, SQLSTATE_BAD_CAST, "'%.*s' is not base 32", EXCERPT(text));
        bits = bits << 5 | (unsigned)(digit - base32_digits);
        if ((held += 5) >= 8) {
            held -= 8;
            *out++ = (char)(bits >> held);
        }
    }
    return out != NULL;
}

/* MySQL's form: the length in four bytes, lowest first, and then zlib's. */
static bool deflate_text(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    uint32_t header = htole32((uint32_t)text.length);
    uLongf length = compressBound(text.length);
    if (text.length == 0)
        return give_text(call, row, text);
    char *out = call_text_room(call, row, sizeof header + length);
    if (!out)
        return false;
    if (compress(mempcpy(out, &header, sizeof header), &length, (const Bytef *)text.data, text.length) != Z_OK)
        return reject(call->cx, SQLSTATE_OUT_OF_MEMORY, "out of memory");
    return give_text(call, row, (String){out, sizeof header + length});
}

static void free_digester(void *digester)
{
    EVP_MD_CTX_free(digester);
}

/* One serves all rows, since finding the method costs more than a short digest. */
static bool start_digester(Call *call)
{
    if (!(call->memo = EVP_MD_CTX_new()) || !context_defer(call->cx, free_digester, call->memo))
        return false;
    EVP_MD *method = EVP_MD_fetch(NULL, call->function->name, NULL);
    bool started = method && EVP_DigestInit_ex2(call->memo, method, NULL);
    EVP_MD_free(method);
    return started;
}

static bool digest(Call *call, size_t row)
{
    String bytes = text_at(call, 0, row);
    unsigned char sum[EVP_MAX_MD_SIZE];
    unsigned length;
    if (!(call->memo ? EVP_DigestInit_ex2(call->memo, NULL, NULL) : start_digester(call)) ||
        !EVP_DigestUpdate(call->memo, bytes.data, bytes.length) || !EVP_DigestFinal_ex(call->memo, sum, &length))
        return reject(call->cx, SQLSTATE_NOT_SUPPORTED, "OpenSSL does not offer %s here", call->function->name);
    return give_hex(call, row, (String){(const char *)sum, length});
}

static bool checksum(Call *call, size_t row)
{
    String bytes = text_at(call, 0, row);
    return give_integer(call, row, (int64_t)crc32_z(0, (const unsigned char *)bytes.data, bytes.length));
}

/* American Soundex. Empty for text with no letter from A to Z. */
static String sound_of(String text, char code[SOUNDEX_LENGTH])
{
    static const char digits[] = "0123012-02245501262301-202"; /* H and W do not separate equal sounds */
    size_t length = 0;
    char previous = '0';
    memset(code, '0', SOUNDEX_LENGTH);
    for (size_t i = 0; i < text.length && length < SOUNDEX_LENGTH; i++) {
        char letter = ascii_upper(text.data[i]);
        if (letter < 'A' || letter > 'Z')
            continue;
        char digit = digits[letter - 'A'];
        if (length == 0)
            code[length++] = letter;
        else if (digit > '0' && digit != previous)
            code[length++] = digit;
        previous = digit == '-' ? previous : digit;
    }
    return (String){code, length ? SOUNDEX_LENGTH : 0};
}

static bool soundex(Call *call, size_t row)
{
    return give_copy(call, row, sound_of(text_at(call, 0, row), (char[SOUNDEX_LENGTH]){0}));
}

static bool difference(Call *call, size_t row)
{
    char first[SOUNDEX_LENGTH], second[SOUNDEX_LENGTH];
    String a = sound_of(text_at(call, 0, row), first), b = sound_of(text_at(call, 1, row), second);
    int64_t equal = 0;
    for (size_t i = 0; i < MIN(a.length, b.length); i++)
        equal += a.data[i] == b.data[i];
    return give_integer(call, row, equal);
}

#define OF_BYTES(name, compute, doc)         \
    {name, "text -> text", compute, 0, doc}, \
    {                                        \
        name, "binary -> text", compute      \
    }

static const Function functions[] = {
    {"ASCII", "text -> integer", code_of, 0, "The code point of the first character; 0 if there is none.",
     .aliases = "UNICODE ORD"},
    {"CHR", "integer -> text", character_of, FUNCTION_FAILS, "The character with this code point.", .aliases = "CHAR"},
    OF_BYTES("TO_HEX", to_hex, "The bytes in hexadecimal."),
    OF_BYTES("HEX", to_upper_hex, "The bytes, or an integer's 64 bits, in hexadecimal with capitals."),
    {"HEX", "bigint -> text", .batch = integers_in_hex},
    {"BIN", "bigint -> text", integer_in_binary, 0, "An integer's 64 bits, without leading zeros."},
    {"CONV", "text, integer, integer -> text", convert_base, FUNCTION_FAILS,
     "A 64-bit number in the first base, written in the second: unsigned, unless that base is given as negative."},
    {"FROM_HEX", "text -> binary", from_hex, FUNCTION_FAILS, "The bytes that hexadecimal stands for.",
     .aliases = "UNHEX"},
    {"TO_BASE64", "text -> text", to_base64, 0, "The bytes in base 64.", .aliases = "BASE64"},
    {"TO_BASE64", "binary -> text", to_base64},
    {"FROM_BASE64", "text -> binary", from_base64, FUNCTION_FAILS, "The bytes that base 64 stands for.",
     .aliases = "UNBASE64"},
    OF_BYTES("TO_BASE32", to_base32, "The bytes in base 32."),
    {"FROM_BASE32", "text -> binary", from_base32, FUNCTION_FAILS, "The bytes that base 32 stands for."},
    {"COMPRESS", "text -> binary", deflate_text, 0,
     "The number of bytes, in four, and then the text as zlib packs it."},
    OF_BYTES("MD5", digest, "The MD5 digest, in hexadecimal."),
    OF_BYTES("SHA1", digest, "The SHA-1 digest, in hexadecimal."),
    OF_BYTES("SHA256", digest, "The SHA-256 digest, in hexadecimal."),
    OF_BYTES("SHA512", digest, "The SHA-512 digest, in hexadecimal."),
    {"CRC32", "text -> bigint", checksum, 0, "The CRC-32 checksum."},
    {"CRC32", "binary -> bigint", checksum},
    {"SOUNDEX", "text -> text", soundex, 0, "Four characters for the sound of an English name."},
    {"DIFFERENCE", "text, text -> integer", difference, 0, "How many characters of the two SOUNDEX codes agree."},
};

const Family text_encoding_family = {"Text", SCALARS(functions)};
