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

/* Describes the operands, all of which must be there, in a new binding. */
MUST_USE bool binding_start(Context *cx, const Expr *const *operands, size_t count, Binding *binding);

/* Picks the nearest overload and binds its signature. */
MUST_USE const Overload *overload_choose(const char *name, Binding *binding);

/* The operands in the binding's types, with units of time under their own names. */
MUST_USE const Expr **binding_convert(const Binding *binding, const Overload *overload, const Expr *const *operands);
