/* call.h: what a scalar function's kernels see. A Call is set up once for a place in an expression and then applied to
 * batch after batch, by one thread. */
#pragma once
#include "base/buffer.h"
#include "function/coercion.h"
#include "function/function.h"
#include "function/time/time_unit.h"
#include "vector/vector.h"

typedef struct Argument {
    Type type;
    union {
        const void *values;
        const int64_t *integers;
        const Int128 *wides;
        const double *reals;
        const String *strings;
    };
    const uint8_t *nulls; /* never absent */
    size_t row_mask;      /* 0 for a constant, and otherwise all ones */
} Argument;

struct Call {
    Context *cx;
    const Function *function;
    Type type;
    Argument *arguments;
    size_t argument_count;
    CastMode mode; /* with CAST_TRY, call_reject gives NULL */
    TimeUnit unit; /* if the first parameter is a unit */
    void *memo;    /* the kernel's own, in cx, such as a compiled pattern */

    Arena *arena; /* for this batch's results */
    size_t count;
    bool is_ascii; /* for a function that FUNCTION_COUNTS_CHARACTERS: its text arguments are known to be */
    Vector result; /* flat; its nulls are those of the arguments when the kernel starts */
};

/* Leaves the arguments' types for the caller to fill in. */
MUST_USE bool call_init(Context *cx, Call *call, const Function *function, Type type, size_t argument_count);

/* The arguments are flat or constant. The result is constant if they all are. */
MUST_USE bool call_apply(Call *call, Arena *arena, const Vector *arguments, size_t count, Vector *result);

/* Raises an error for the row. Kernels return what it returns. */
PRINTF_LIKE(4, 5) bool call_reject(Call *call, size_t row, const char *sqlstate, const char *format, ...);
/* The result does not fit its type. */
bool call_overflow(Call *call, size_t row);
bool call_divide_by_zero(Call *call, size_t row);

/* For a loop whose steps can each be long: now and then, fails if the statement has been cancelled. */
static inline bool may_go_on(Context *cx, size_t step)
{
    return step % 1024 != 1023 || context_check(cx);
}

/* For "%.*s": the start of a value, short enough for a message. */
#define EXCERPT(text) call_excerpt_length(text), (text).data
int call_excerpt_length(String text);

static inline int64_t integer_at(const Call *call, size_t argument, size_t row)
{
    return call->arguments[argument].integers[row & call->arguments[argument].row_mask];
}

/* Of an argument that may have been left out. */
static inline int64_t integer_or(const Call *call, size_t argument, size_t row, int64_t absent)
{
    return argument < call->argument_count ? integer_at(call, argument, row) : absent;
}

/* An integer or a DECIMAL of either width, without its scale. */
static inline Int128 exact_at(const Call *call, size_t argument, size_t row)
{
    const Argument *exact = &call->arguments[argument];
    row &= exact->row_mask;
    return exact->type.precision > DECIMAL_MAX_NARROW_PRECISION ? exact->wides[row] : exact->integers[row];
}

static inline double real_at(const Call *call, size_t argument, size_t row)
{
    return call->arguments[argument].reals[row & call->arguments[argument].row_mask];
}

static inline String text_at(const Call *call, size_t argument, size_t row)
{
    return call->arguments[argument].strings[row & call->arguments[argument].row_mask];
}

static inline String text_or(const Call *call, size_t argument, size_t row, String absent)
{
    return argument < call->argument_count ? text_at(call, argument, row) : absent;
}

static inline bool is_null_at(const Call *call, size_t argument, size_t row)
{
    return call->arguments[argument].nulls[row & call->arguments[argument].row_mask];
}

Value value_at(const Call *call, size_t argument, size_t row);

static inline bool is_constant(const Call *call, size_t argument)
{
    return call->arguments[argument].row_mask == 0;
}

/* A row function ends with one of these. */

static inline bool give_integer(Call *call, size_t row, int64_t value)
{
    call->result.integers[row] = value;
    return true;
}

static inline bool give_real(Call *call, size_t row, double value)
{
    call->result.reals[row] = value;
    return true;
}

/* The bytes must last as long as the arguments do. */
static inline bool give_text(Call *call, size_t row, String value)
{
    call->result.strings[row] = value;
    return true;
}

bool give_copy(Call *call, size_t row, String value);
/* For functions that are FUNCTION_GIVES_NULL or FUNCTION_SEES_NULLS. */
bool give_null(Call *call, size_t row);
/* Checks the value against the range of the result's type, which is held as an integer of either width. */
bool give_exact(Call *call, size_t row, Int128 value);

/* Makes the row's result `length` bytes that the kernel then fills. NULL on failure, as past the limit on values. */
MUST_USE char *call_text_room(Call *call, size_t row, size_t length);

/* A batch kernel whose loops should be compiled for each instruction set. */
#define VECTORISED SIMD_CLONES __attribute__((flatten))

/* Calls an inline loop over two arguments with the step of each, 0 for a constant and else 1, known when compiling. */
#define WITH_STEPS(call, loop, ...)                   \
    (is_constant(call, 1)   ? loop(__VA_ARGS__, 1, 0) \
     : is_constant(call, 0) ? loop(__VA_ARGS__, 0, 1) \
                            : loop(__VA_ARGS__, 1, 1))
