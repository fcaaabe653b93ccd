/* Trigonometry in degrees. Angles are folded into the first quadrant before they become radians, so that the sine of
 * 30 and the cosine of 90 are exact. */
#include <math.h>

#include "function/call.h"
#include "function/registry.h"

enum {
    SINE,
    COSINE,
    TANGENT
};

/* The extra digits of a long double let the result round to the exact value where there is one. */
#define DEGREE (M_PIl / 180)

static long double sine_of(long double angle)
{
    angle = remainderl(angle, 360);
    return sinl((fabsl(angle) > 90 ? copysignl(180, angle) - angle : angle) * DEGREE);
}

static bool of_angle(Call *call, size_t row)
{
    long double angle = remainderl(real_at(call, 0, row), 360), sine = sine_of(angle),
                cosine = sine_of(90 - fabsl(angle));
    int function = call->function->variant;
    if (function == TANGENT && cosine == 0)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "TAND is not defined for %g", real_at(call, 0, row));
    return give_real(call, row, (double)(function == SINE ? sine : function == COSINE ? cosine : sine / cosine) + 0.0);
}

static bool to_angle(Call *call, size_t row)
{
    double value = real_at(call, 0, row);
    int function = call->function->variant;
    if (function != TANGENT && fabs(value) > 1)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "%s is not defined for %g", call->function->name, value);
    long double radians = function == SINE ? asinl(value) : function == COSINE ? acosl(value) : atanl(value);
    return give_real(call, row, (double)(radians / DEGREE));
}

static const Function functions[] = {
    {"SIND", "double -> double", of_angle, 0, "The sine of an angle in degrees.", .variant = SINE},
    {"COSD", "double -> double", of_angle, 0, "Its cosine.", .variant = COSINE},
    {"TAND", "double -> double", of_angle, FUNCTION_FAILS, "Its tangent.", .variant = TANGENT},
    {"ASIND", "double -> double", to_angle, FUNCTION_FAILS, "The arc sine, in degrees.", .variant = SINE},
    {"ACOSD", "double -> double", to_angle, FUNCTION_FAILS, "The arc cosine, in degrees.", .variant = COSINE},
    {"ATAND", "double -> double", to_angle, 0, "The arc tangent, in degrees.", .variant = TANGENT},
};

const Family degrees_family = {"Numbers", SCALARS(functions)};
