/* The session, the server, and random numbers. */
#include <sys/random.h>

#include "base/hash.h"
#include "function/call.h"
#include "function/registry.h"

static bool session_name(Call *call, size_t row)
{
    const Control *control = call->cx->control;
    const char *name = !control ? NULL : call->function->variant ? control->project : control->user;
    return name ? give_text(call, row, string_of(name)) : give_null(call, row);
}

static bool version(Call *call, size_t row)
{
    return give_text(call, row, STRING(PACKAGE_VERSION));
}

/* Hashes a counter, which starts at the seed if there is one. */
static bool draw(Call *call, size_t row, bool is_seeded, uint64_t *bits)
{
    uint64_t *counter = call->memo;
    if (!counter) {
        if (!(call->memo = counter = arena_new(call->cx, uint64_t)))
            return false;
        if (is_seeded)
            *counter = hash_word((uint64_t)integer_at(call, 0, row));
        else if (getrandom(counter, sizeof *counter, 0) != sizeof *counter)
            return reject(call->cx, SQLSTATE_GENERAL, "the system gave no random numbers");
    }
    *bits = hash_word(*counter += UINT64_C(0x9E3779B97F4A7C15));
    return true;
}

static bool random_fraction(Call *call, size_t row)
{
    uint64_t bits;
    return draw(call, row, call->argument_count == 1, &bits) && give_real(call, row, (double)(bits >> 11) * 0x1p-53);
}

static bool random_integer(Call *call, size_t row)
{
    int64_t bound = integer_at(call, call->argument_count - 1, row);
    uint64_t bits;
    if (bound <= 0)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "the bound of RAND_INTEGER must be positive");
    return draw(call, row, call->argument_count == 2, &bits) &&
           give_integer(call, row, (int64_t)((UInt128)bits * (uint64_t)bound >> 64));
}

enum {
    OF_SESSION = FUNCTION_SESSION | FUNCTION_GIVES_NULL
};

/* Checks the count of the clause that the second argument names. */
static bool row_count(Call *call, size_t row)
{
    String clause = text_at(call, 1, row);
    if (integer_at(call, 0, row) < 0)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "%.*s cannot be negative", EXCERPT(clause));
    return give_integer(call, row, integer_at(call, 0, row));
}

static const Function functions[] = {
    {"$ROW_COUNT", "bigint, text -> bigint", row_count, FUNCTION_FAILS},
    {"CURRENT_USER", "-> text", session_name, OF_SESSION, "The user's name.",
     .aliases = "USER USERNAME SESSION_USER SYSTEM_USER"},
    {"CURRENT_CATALOG", "-> text", session_name, OF_SESSION, "The project's name.",
     .aliases = "DATABASE CURRENT_DATABASE", .variant = true},
    {"VERSION", "-> text", version, FUNCTION_SESSION, "The server's version."},
    {"RAND", "integer? -> double", random_fraction, FUNCTION_VOLATILE,
     "A random number from 0 up to 1. A seed repeats the numbers, but not which row gets which.", .aliases = "RANDOM"},
    {"RAND_INTEGER", "integer, integer? -> bigint", random_integer, FUNCTION_VOLATILE | FUNCTION_FAILS,
     "A random integer from 0 up to a bound, which an optional seed comes before."},
};

const Family system_family = {"Session and chance", SCALARS(functions)};
