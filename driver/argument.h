/* argument.h: ODBC's conversions from C values to SQL values, which travel as text. */
#pragma once
#include "driver/descriptor.h"
#include "driver/outcome.h"

/* One parameter, resolved once for all its rows. */
typedef struct Argument {
    const Record *application, *implementation;
    CType source;
    TypeId target;
    size_t size_limit; /* of text or binary; 0 for none */
} Argument;

/* False if the records do not name a C type and a SQL type. */
bool argument_resolve(Argument *argument, const Record *application, const Record *implementation, uint32_t text_size);

/* The bytes of a value, from its length or SQL_NTS. */
Outcome argument_measure(const Argument *argument, const void *data, SQLLEN length, String *bytes);

/* Appends the value as a QueryRequest wants it. */
Outcome argument_append(const Argument *argument, String bytes, Bytes *scratch, Bytes *out);
