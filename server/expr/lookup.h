/* lookup.h: finds the overload that a name and some arguments mean. The index is built on first use; any thread may
 * then read it. */
#pragma once
#include "expr/expr.h"
#include "function/registry.h"

/* The families of function/registry.h, then those that need this floor; NULL past the last. */
const Family *builtin_family(size_t index);

typedef struct Overload {
    Signature signature;
    const Function *scalar; /* one of these two */
    const AggregateFunction *aggregate;
    struct Overload *next; /* of the same name */
} Overload;

/* The first overload of an upper-case name or alias; NULL if there is none. */
const Overload *overloads_of(const char *name);

/* A call with its overload chosen. */
typedef struct Resolution {
    const Overload *overload;
    Binding binding;
    const Expr **operands; /* converted as the signature asks, with units of time under their own names */
} Resolution;

MUST_USE bool resolve_overload(Context *cx, const char *name, const Expr *const *operands, size_t count,
                               Resolution *resolution);

/* Converts the operands again, after a function's `bind` has changed their types. */
MUST_USE bool convert_operands(Resolution *resolution);
