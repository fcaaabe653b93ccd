/* Functions and operators that are short for comparisons, CASE and COALESCE. */
#include "expr/node.h"
#include "function/registry.h"
#include "shared/type_table.h"

static const Expr *expand_first(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)cx, (void)function, (void)count;
    return operands[0];
}

static const Expr *expand_negate(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)function;
    return expr_call(cx, "NEGATE", operands, count);
}

static const Expr *expand_compare(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    return expr_compare(cx, function->variant, operands[0], operands[1]);
}

static const Expr *expand_is_null(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    const Expr *test = expr_is_null(cx, operands[0]);
    return function->variant ? test : expr_not(cx, test);
}

static const Expr *expand_is(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    return expr_is_true(cx, function->variant ? operands[0] : expr_not(cx, operands[0]));
}

static const Expr *expand_coalesce(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)function;
    return expr_coalesce(cx, operands, count);
}

static const Expr *expand_if(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    const Expr *condition = function->variant ? expr_not(cx, expr_is_null(cx, operands[0])) : operands[0];
    const Expr *otherwise = count > 2 ? operands[2] : expr_null(cx, type_of(TYPE_NULL));
    return expr_case(cx, (const Expr *[]){condition, operands[1], otherwise}, 3);
}

static const Expr *expand_decode(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)function;
    ExprList branches = {0};
    for (size_t i = 1; i + 1 < count; i += 2) {
        list_push(cx, &branches, expr_compare(cx, COMPARE_NOT_DISTINCT, operands[0], operands[i]));
        list_push(cx, &branches, operands[i + 1]);
    }
    list_push(cx, &branches, count % 2 == 0 ? operands[count - 1] : expr_null(cx, type_of(TYPE_NULL)));
    return failed(cx) ? NULL : expr_case(cx, branches.items, branches.count);
}

static const Expr *expand_safe(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    const Expr *result = expr_call(cx, (const char[]){(char)function->variant, '\0'}, operands, count);
    return expr_call(cx, "TRY", &result, 1);
}

static const Expr *expand_safe_negate(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    const Expr *result = expand_negate(cx, function, operands, count);
    return expr_call(cx, "TRY", &result, 1);
}

static const Expr *expand_contains(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)function;
    return expr_compare(cx, COMPARE_GREATER, expr_call(cx, "INSTR", operands, count), expr_bigint(cx, 0));
}

static const Expr *expand_type(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)function, (void)count;
    const char *name = arena_printf(cx, "%s", TYPE_TEXT(operands[0]->type));
    return name ? expr_text(cx, string_of(name)) : NULL;
}

#define COMPARISON(name, comparison)                                                   \
    {                                                                                  \
        name, "any, any -> boolean", .expand = expand_compare, .variant = (comparison) \
    }

static const Function functions[] = {
    {"+", "number -> first", .expand = expand_first},
    {"+", "interval -> first", .expand = expand_first},
    {"-", "number -> first", .expand = expand_negate},
    {"-", "interval -> first", .expand = expand_negate},
    COMPARISON("=", COMPARE_EQUAL),
    COMPARISON("<>", COMPARE_NOT_EQUAL),
    COMPARISON("<", COMPARE_LESS),
    COMPARISON("<=", COMPARE_LESS_EQUAL),
    COMPARISON(">", COMPARE_GREATER),
    COMPARISON(">=", COMPARE_GREATER_EQUAL),
    COMPARISON("IS NOT DISTINCT FROM", COMPARE_NOT_DISTINCT),
    {"IS NULL", "any -> boolean", .expand = expand_is_null, .variant = true},
    {"IS TRUE", "boolean -> boolean", .expand = expand_is, .variant = true},
    {"IS FALSE", "boolean -> boolean", .expand = expand_is, .variant = false},
    {"ISNULL", "any -> boolean", .doc = "Whether the value is NULL; with two arguments, as COALESCE.",
     .expand = expand_is_null, .variant = true},
    {"ISNULL", "same, same -> same", .expand = expand_coalesce},
    {"ISNOTNULL", "any -> boolean", .doc = "Whether the value is not NULL.", .expand = expand_is_null},
    {"COALESCE", "any... -> same", .doc = "The first value that is not NULL. Later ones are not evaluated.",
     .expand = expand_coalesce, .aliases = "IFNULL NVL"},
    {"IF", "boolean, same, same? -> same", .doc = "The second value if the condition is TRUE, and otherwise the third.",
     .expand = expand_if, .aliases = "IIF"},
    {"NVL2", "any, same, same -> same", .doc = "The second value if the first is not NULL, and otherwise the third.",
     .expand = expand_if, .variant = true},
    {"DECODE", "any, any, any... -> any",
     .doc = "Takes a value, pairs of a match and its result, and optionally a default. NULL matches NULL.",
     .expand = expand_decode},
    {"SAFE_ADD", "number, number -> any", .doc = "`TRY(a + b)`.", .expand = expand_safe, .variant = '+'},
    {"SAFE_SUBTRACT", "number, number -> any", .doc = "`TRY(a - b)`.", .expand = expand_safe, .variant = '-'},
    {"SAFE_MULTIPLY", "number, number -> any", .doc = "`TRY(a * b)`.", .expand = expand_safe, .variant = '*'},
    {"SAFE_DIVIDE", "number, number -> any", .doc = "`TRY(a / b)`.", .expand = expand_safe, .variant = '/'},
    {"SAFE_NEGATE", "number -> any", .doc = "`TRY(-a)`.", .expand = expand_safe_negate},
    {"CONTAINS", "text, text -> boolean", .doc = "Whether the first text holds the second.", .expand = expand_contains},
    {"TYPEOF", "any -> text", .doc = "The name of the value's type.", .expand = expand_type},
};

const Family condition_shorthand_family = {"Conditions", SCALARS(functions)};
