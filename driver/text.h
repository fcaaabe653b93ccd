/* text.h: text and attribute values on their way in from the application and out to it. Inside, text is UTF-8. */
#pragma once
#include "driver/handle.h"

enum {
    SHORT_TEXT_SIZE = 1200 /* below which output takes no memory, so that an HY001 can always be read */
};

typedef struct InText {
    const void *data;
    SQLLEN length; /* in narrow or wide characters, or SQL_NTS */
    bool wide;
} InText;

/* The application's buffer for text, or for an attribute that may be a number instead. */
typedef struct Output {
    void *data;
    SQLLEN capacity;
    bool wide;
    bool counts_characters; /* capacity and length are not in bytes */
    SQLSMALLINT *short_length;
    SQLINTEGER *length;
} Output;

/* For the calls that give a wide text's length in bytes. */
static inline InText text_of_bytes(const void *data, SQLLEN length, bool wide)
{
    return (InText){data, wide && length > 0 ? length / 2 : length, wide};
}

/* The characters before the terminator. */
size_t text_terminated_length(const void *data, bool wide);

/* Appends UTF-8. False if the text is not valid in its encoding. */
bool text_decode(const void *data, size_t characters, bool wide, Bytes *out);
/* Appends the application's encoding. False if a character had to be replaced. */
bool text_encode(String text, bool wide, Bytes *out);

/* Replaces `out` with the text, terminated, or says why not. NULL data is empty text. */
bool text_read(void *handle, InText text, Bytes *out);

/* Stores what fits, terminated, and the whole length. SQL_SUCCESS_WITH_INFO if it was cut. Records nothing. */
SQLRETURN output_text_quietly(Output output, String text);
/* The same, with diagnostics. */
SQLRETURN output_text(void *handle, Output output, String text);
/* Stores the low `size` bytes. */
SQLRETURN output_number(Output output, int64_t value, size_t size);
SQLRETURN output_pointer(Output output, const void *pointer);
