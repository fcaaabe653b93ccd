/* function.h: a function written in SQL. It is an object whose parent is its schema. */
#pragma once
#include "catalog/object.h"
#include "shared/types.h"

typedef struct SqlParameter {
    const char *name;
    Type type;
} SqlParameter;

typedef LIST(SqlParameter) SqlParameterList;

typedef struct SqlFunction {
    const char *name;
    SqlParameterList parameters;
    Type result;      /* TYPE_NULL to take the body's */
    const char *body; /* an expression over the parameters */
} SqlFunction;

/* Of an OBJECT_FUNCTION from a snapshot. */
const SqlFunction *sql_function_of(const Object *object);
