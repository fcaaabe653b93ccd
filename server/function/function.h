/* function.h: the built-in scalar functions and operators. Each overload is one entry in the table at the end of its
 * family's file; validation, evaluation, plans and docs/functions.md all read that entry.
 *
 * Names that start with $ are internal. Functions that are short for other expressions are in the shorthand files of
 * expr. */
#pragma once
#include "function/signature.h"

typedef struct Call Call;
typedef struct Expr Expr;

typedef enum FunctionFlag {
    FUNCTION_FAILS = 1 << 0,            /* some arguments raise an error */
    FUNCTION_FITS = 1 << 1,             /* but none do when the result is a DECIMAL of under 38 digits */
    FUNCTION_SEES_NULLS = 1 << 2,       /* without this, a NULL argument gives NULL and the kernel is not asked */
    FUNCTION_GIVES_NULL = 1 << 3,       /* even for arguments that are not NULL */
    FUNCTION_VOLATILE = 1 << 4,         /* may differ from row to row */
    FUNCTION_SESSION = 1 << 5,          /* fixed within a statement, but reads its clock, zone or user */
    FUNCTION_CHEAP = 1 << 6,            /* costs no more than picking out the rows that need it would */
    FUNCTION_CATCHES = 1 << 7,          /* has no kernel: the evaluator catches its argument's errors */
    FUNCTION_COUNTS_CHARACTERS = 1 << 8 /* is quicker if it knows that each is one byte */
} FunctionFlag;

typedef struct Function {
    const char *name;
    const char *signature;
    /* The definition: computes one row. See call.h. */
    bool (*row)(Call *call, size_t row);
    unsigned flags;  /* FunctionFlags */
    const char *doc; /* one sentence; later overloads of a name, and internal functions, have none */
    /* A shortcut for all rows at once, NULL ones included. It raises nothing: where a row might fail or need care it
     * returns false, and `row` is used instead. One that never declines needs no `row`. */
    bool (*batch)(Call *call);
    /* Refines the types that the signature gave, or refuses the call. */
    bool (*bind)(Binding *binding);
    /* Whether this constant, as the last argument, rules out the errors that FUNCTION_FAILS warns of. */
    bool (*is_safe_with)(Type type, Value constant, Type result);
    /* In place of kernels: builds the expression that a call is short for, from its converted arguments. */
    const Expr *(*expand)(Context *cx, const struct Function *function, const Expr *const *operands, size_t count);
    const char *aliases; /* other names, separated by blanks */
    const char *syntax;  /* how SQL writes it, such as "$1 + $2", if not as NAME(arguments) */
    int variant;         /* lets entries share a kernel */
} Function;

static inline bool function_has(const Function *function, FunctionFlag flag)
{
    return (function->flags & flag) != 0;
}

/* Whether the result is NULL whenever an argument is. */
static inline bool function_is_strict(const Function *function)
{
    return !function_has(function, FUNCTION_SEES_NULLS);
}
