/* thrift.h: Thrift's compact protocol, in which Parquet keeps its metadata. */
#pragma once
#include "io/codec.h"

typedef enum ThriftKind {
    THRIFT_STOP,
    THRIFT_TRUE,
    THRIFT_FALSE,
    THRIFT_BYTE,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BINARY,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT
} ThriftKind;

/* A struct's fields and a list's items are its children. */
typedef struct ThriftValue {
    int64_t id;      /* of the field that it is */
    int64_t integer; /* or a boolean, or the number of children */
    String bytes;
    const struct ThriftValue *children, *next;
} ThriftValue;

/* The tree points into the input. Bad input sets in->is_damaged. NULL only if memory runs out. */
MUST_USE const ThriftValue *thrift_read(Context *cx, Arena *arena, Decoder *in);

/* These accept NULL for the struct. */
const ThriftValue *thrift_field(const ThriftValue *value, int id);
int64_t thrift_integer(const ThriftValue *value, int id, int64_t fallback);

/* Writes one struct, whose fields must come in order and at most 15 apart. */
typedef struct ThriftWriter {
    Encoder *out;
    int last_id;
} ThriftWriter;

void thrift_put_integer(ThriftWriter *writer, int id, ThriftKind kind, int64_t number);
void thrift_put_boolean(ThriftWriter *writer, int id, bool value);
void thrift_put_bytes(ThriftWriter *writer, int id, String bytes);
ThriftWriter thrift_begin_struct(ThriftWriter *writer, int id);
/* The caller then writes the items, with no field headers. */
void thrift_begin_list(ThriftWriter *writer, int id, ThriftKind kind, size_t count);
void thrift_end(ThriftWriter *writer);
