/* signature.h: what a function takes and gives, written as the reference prints it:
 *
 *     "text, bigint, bigint? -> text"     "same... -> same"     "unit, datetime -> bigint"
 *
 * `?` marks a parameter that may be left out and `...` one that repeats. signature.c lists the words. */
#pragma once
#include "vector/value.h"

enum {
    SIGNATURE_MAX_PARAMETERS = 7
};

typedef struct ParameterClass ParameterClass;

typedef struct Signature {
    const ParameterClass *parameters[SIGNATURE_MAX_PARAMETERS];
    const ParameterClass *result;
    size_t count, required;
    bool repeats;
} Signature;

/* A call while its types are being settled. */
typedef struct Binding {
    Context *cx;
    size_t count;
    Type *types;             /* of the arguments; changing one has that argument converted */
    const Value **constants; /* NULL where an argument is NULL or not constant */
    bool has_parameters;     /* the statement is only being described, and they may yet be constants */
    Type result;
} Binding;

/* False if the text is not a signature. */
bool signature_parse(const char *text, Signature *signature);

/* How far the arguments are from the parameters: 0 for an exact fit, negative if they cannot be converted. */
int signature_distance(const Signature *signature, const Binding *binding);

/* Sets the types of arguments that fit, and the result's. */
void signature_bind(const Signature *signature, Binding *binding);

/* Whether the argument at this place names a unit of time. */
bool signature_takes_unit(const Signature *signature, size_t place);
