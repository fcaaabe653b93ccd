/* Comparison kernels. Every comparison is = or <, with its operands swapped or its answer flipped. */
#include "expr/program.h"

typedef struct Operands {
    const void *left, *right;
    bool left_is_constant, right_is_constant;
    size_t count;
    uint8_t flip; /* TRUTH_TRUE to negate */
} Operands;

#define NUMBER_EQUAL(a, b) ((a) == (b))
#define NUMBER_LESS(a, b) ((a) < (b))
/* As double_compare has it, without branches. */
#define DOUBLE_EQUAL(a, b) (((a) == (b)) | (!((a) >= (a)) & !((b) >= (b))))
#define DOUBLE_LESS(a, b) (!((a) >= (b)) & ((a) >= (a)))
#define STRING_LESS(a, b) (string_compare(a, b) < 0)

static inline bool strings_equal(String a, String b)
{
    return a.length == b.length &&
           (a.length == 0 || (a.data[a.length - 1] == b.data[a.length - 1] && !memcmp(a.data, b.data, a.length)));
}

#define DEFINE_KERNEL(ATTRIBUTES, name, T, TEST)                                               \
    ATTRIBUTES static void name(const Operands *operands, uint8_t *restrict truths)            \
    {                                                                                          \
        const T *left = operands->left, *right = operands->right;                              \
        const T first_left = left[0], first_right = right[0];                                  \
        size_t count = operands->count;                                                        \
        uint8_t flip = operands->flip;                                                         \
        if (operands->right_is_constant)                                                       \
            for (size_t row = 0; row < count; row++)                                           \
                truths[row] = (uint8_t)(TEST(left[row], first_right) ? TRUTH_TRUE : 0) ^ flip; \
        else if (operands->left_is_constant)                                                   \
            for (size_t row = 0; row < count; row++)                                           \
                truths[row] = (uint8_t)(TEST(first_left, right[row]) ? TRUTH_TRUE : 0) ^ flip; \
        else                                                                                   \
            for (size_t row = 0; row < count; row++)                                           \
                truths[row] = (uint8_t)(TEST(left[row], right[row]) ? TRUTH_TRUE : 0) ^ flip;  \
    }

DEFINE_KERNEL(VECTORISED, equal_integers, int64_t, NUMBER_EQUAL)
DEFINE_KERNEL(VECTORISED, less_integers, int64_t, NUMBER_LESS)
DEFINE_KERNEL(, equal_wides, Int128, NUMBER_EQUAL)
DEFINE_KERNEL(, less_wides, Int128, NUMBER_LESS)
DEFINE_KERNEL(VECTORISED, equal_doubles, double, DOUBLE_EQUAL)
DEFINE_KERNEL(VECTORISED, less_doubles, double, DOUBLE_LESS)
DEFINE_KERNEL(, equal_strings, String, strings_equal)
DEFINE_KERNEL(, less_strings, String, STRING_LESS)

static void (*const kernels[PHYSICAL_COUNT][2])(const Operands *, uint8_t *) = {
    [PHYSICAL_INT64] = {equal_integers, less_integers},
    [PHYSICAL_INT128] = {equal_wides, less_wides},
    [PHYSICAL_DOUBLE] = {equal_doubles, less_doubles},
    [PHYSICAL_STRING] = {equal_strings, less_strings},
};

static const struct {
    bool is_less, swaps, flips;
} recipes[] = {
    [COMPARE_EQUAL] = {0},
    [COMPARE_NOT_EQUAL] = {.flips = true},
    [COMPARE_LESS] = {.is_less = true},
    [COMPARE_LESS_EQUAL] = {.is_less = true, .swaps = true, .flips = true},
    [COMPARE_GREATER] = {.is_less = true, .swaps = true},
    [COMPARE_GREATER_EQUAL] = {.is_less = true, .flips = true},
    [COMPARE_NOT_DISTINCT] = {0},
    [COMPARE_DISTINCT] = {.flips = true},
};

VECTORISED static void overlay_unknown(const uint8_t *restrict nulls, size_t count, uint8_t *restrict truths)
{
    for (size_t row = 0; row < count; row++)
        truths[row] = (uint8_t)((truths[row] & (nulls[row] - 1)) | nulls[row] * TRUTH_UNKNOWN);
}

void truths_mark_unknown(const uint8_t *nulls, size_t count, uint8_t *truths)
{
    if (nulls)
        overlay_unknown(nulls, count, truths);
}

VECTORISED static void overlay_distinct(const uint8_t *restrict left, const uint8_t *restrict right, size_t count,
                                        uint8_t flip, uint8_t *restrict truths)
{
    for (size_t row = 0; row < count; row++) {
        uint8_t of_nulls = (uint8_t)((left[row] & right[row]) * TRUTH_TRUE) ^ flip;
        truths[row] = left[row] | right[row] ? of_nulls : truths[row];
    }
}

/* A flag for each row, or none. */
static const uint8_t *row_nulls(const Vector *vector)
{
    if (vector->shape == VECTOR_CONSTANT)
        return vector->nulls && vector->nulls[0] ? all_nulls : NULL;
    return vector->nulls;
}

void compare_vectors(Comparison comparison, const Vector *left, const Vector *right, size_t count, uint8_t *truths)
{
    const Vector *first = recipes[comparison].swaps ? right : left, *second = first == left ? right : left;
    Operands operands = {first->values,
                         second->values,
                         first->shape == VECTOR_CONSTANT,
                         second->shape == VECTOR_CONSTANT,
                         count,
                         recipes[comparison].flips ? TRUTH_TRUE : 0};
    if (operands.left_is_constant && operands.right_is_constant)
        operands.count = 1;
    kernels[left->physical][recipes[comparison].is_less](&operands, truths);
    memset(truths + operands.count, truths[0], count - operands.count);

    const uint8_t *left_nulls = row_nulls(left), *right_nulls = row_nulls(right);
    if (comparison < COMPARE_NOT_DISTINCT) {
        truths_mark_unknown(left_nulls, count, truths);
        truths_mark_unknown(right_nulls, count, truths);
    } else if (left_nulls || right_nulls) {
        overlay_distinct(left_nulls ? left_nulls : no_nulls, right_nulls ? right_nulls : no_nulls, count, operands.flip,
                         truths);
    }
}
