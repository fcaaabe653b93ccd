/* codec.h: a compact byte form for records and payloads. Numbers take seven bits a byte, least significant first.
 * Both directions keep their failure, so a run of calls needs one check at its end. */
#pragma once
#include "base/buffer.h"
#include "vector/value.h"

/* Failures go to cx. The caller frees the buffer. */
typedef struct Encoder {
    Context *cx;
    Buffer *buffer;
} Encoder;

void encode_number(Encoder *out, uint64_t number);
void encode_signed(Encoder *out, int64_t number);
void encode_bytes(Encoder *out, String bytes);
/* The text may be NULL. */
void encode_text(Encoder *out, const char *text);
void encode_type(Encoder *out, Type type);
void encode_value(Encoder *out, Type type, Value value);

/* Results point into the input. Input that ends early sets `is_damaged`, and gives zeros from then on. */
typedef struct Decoder {
    String rest;
    bool is_damaged;
} Decoder;

uint64_t decode_number(Decoder *in);
int64_t decode_signed(Decoder *in);
/* A number of items that follow, each of at least one byte: safe to allocate for. */
size_t decode_count(Decoder *in);
String decode_bytes(Decoder *in);
/* One of `limit` choices, from 0. */
unsigned decode_choice(Decoder *in, unsigned limit);
/* NULL if it was written so. */
const char *decode_text(Decoder *in);
/* Never NULL: that is damage. */
const char *decode_required_text(Decoder *in);
Type decode_type(Decoder *in);
Value decode_value(Decoder *in, Type type);
