/* definition.h: the side of an object that writes to its rows leave alone, shared by all its versions. It owns a copy
 * of the name, the payload and the dependencies, and the form that the payload decodes to. */
#pragma once
#include "catalog/counted.h"
#include "catalog/function.h"
#include "catalog/project.h"
#include "catalog/table.h"
#include "io/codec.h"

typedef struct Decoded Decoded;

typedef struct Definition {
    Counted counted;
    Object object; /* with no parts and no version */
    union {
        Project project;
        Table table; /* with no rows */
        SqlFunction function;
    };
    Arena arena;
    _Atomic(Decoded *) decoded; /* for the other kinds */
    bool is_unsound;            /* it was loaded without something that it names, and so does not decode */
} Definition;

MUST_USE Definition *definition_new(Context *cx, const Object *object);

static inline bool definition_is_temporary(const Definition *definition)
{
    return definition->object.kind == OBJECT_TABLE && definition->table.is_temporary;
}

void definition_encode(Encoder *out, const Definition *definition);
MUST_USE Definition *definition_decode(Context *cx, Decoder *in, ObjectId id);

/* The payloads of the kinds that the catalog itself understands. Decoding allocates in cx. */
void project_encode(Encoder *out, const Project *project);
void project_decode(Context *cx, Decoder *in, const Object *object, Project *project);
void table_encode(Encoder *out, const Table *table);
void table_decode(Context *cx, Decoder *in, const Object *object, Table *table);
void sql_function_encode(Encoder *out, const SqlFunction *function);
void sql_function_decode(Context *cx, Decoder *in, const Object *object, SqlFunction *function);
