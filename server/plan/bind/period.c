/* Predicates on periods, each of which is written (start, end). Both ends belong to a period. */
#include "plan/bind/binding.h"

enum {
    START,
    END
};

/* Compares an end of the left period with one of the right. */
typedef struct EndTest {
    int left;
    Comparison comparison;
    int right;
} EndTest;

typedef struct PeriodPredicate {
    const char *name;
    size_t test_count;
    EndTest tests[2];
    bool takes_instant; /* on its right */
} PeriodPredicate;

static const PeriodPredicate predicates[] = {
    {"OVERLAPS", 2, {{START, COMPARE_LESS_EQUAL, END}, {END, COMPARE_GREATER_EQUAL, START}}},
    {"CONTAINS", 2, {{START, COMPARE_LESS_EQUAL, START}, {END, COMPARE_GREATER_EQUAL, END}}, true},
    {"EQUALS", 2, {{START, COMPARE_EQUAL, START}, {END, COMPARE_EQUAL, END}}},
    {"PRECEDES", 1, {{END, COMPARE_LESS_EQUAL, START}}},
    {"SUCCEEDS", 1, {{START, COMPARE_GREATER_EQUAL, END}}},
    {"IMMEDIATELY PRECEDES", 1, {{END, COMPARE_EQUAL, START}}},
    {"IMMEDIATELY SUCCEEDS", 1, {{START, COMPARE_EQUAL, END}}},
};

/* The ends may come in either order, and the second may be a length. */
static bool bind_period(Scope *scope, const AstExpr *ast, const char *name, bool may_be_instant, const Expr *ends[2])
{
    Context *cx = scope->binder->cx;
    ExprList written = {0};
    if (!bind_row(scope, ast, &written))
        return false;
    if (written.count == 1 && may_be_instant) {
        ends[START] = ends[END] = written.items[0];
        return true;
    }
    if (written.count != 2)
        return reject_at(cx, ast->span, SQLSTATE_SYNTAX, "%s compares periods, each written (start, end)", name);
    const Expr *first = written.items[0], *second = written.items[1];
    if (type_is_interval(second->type))
        second = expr_binary(cx, "+", first, second);
    const Expr *is_reversed = expr_compare(cx, COMPARE_GREATER, first, second);
    ends[START] = expr_case(cx, (const Expr *[]){is_reversed, second, first}, 3);
    ends[END] = expr_case(cx, (const Expr *[]){is_reversed, first, second}, 3);
    return !failed(cx);
}

static const Expr *bind_tests(Scope *scope, const AstExpr *ast, const PeriodPredicate *predicate)
{
    Context *cx = scope->binder->cx;
    const Expr *left[2], *right[2], *tests[COUNT_OF(predicate->tests)];
    if (!bind_period(scope, ast->arguments.items[0], ast->name, false, left) ||
        !bind_period(scope, ast->arguments.items[1], ast->name, predicate->takes_instant, right))
        return NULL;
    for (size_t i = 0; i < predicate->test_count; i++) {
        EndTest test = predicate->tests[i];
        tests[i] = expr_compare(cx, test.comparison, left[test.left], right[test.right]);
    }
    return expr_and(cx, tests, predicate->test_count);
}

const Expr *bind_period_predicate(Scope *scope, const AstExpr *ast)
{
    for (size_t i = 0; i < COUNT_OF(predicates); i++)
        if (strcmp(ast->name, predicates[i].name) == 0)
            return bind_tests(scope, ast, &predicates[i]);
    return NULL;
}
