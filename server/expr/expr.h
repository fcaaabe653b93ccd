/* expr.h: typed scalar expressions. Immutable, and allocated in the statement's context; subtrees are shared freely.
 * Builders check types, insert implicit casts, and pass a failure on: given a NULL operand they return NULL.
 * Their errors have no position; the validator adds it. Casts and calls of constants are computed at once, unless
 * that fails or depends on the session. */
#pragma once
#include "base/list.h"
#include "function/aggregate.h"
#include "function/coercion.h"
#include "function/function.h"
#include "vector/value.h"

/* Names one column within a statement, wherever in the plan it is read. From context_new_id; 0 is none. */
typedef uint32_t ColumnId;
typedef LIST(ColumnId) ColumnIdList;

typedef struct Expr Expr;
typedef LIST(const Expr *) ExprList;
typedef struct Rel Rel;

typedef enum ExprKind {
    EXPR_CONSTANT,
    EXPR_COLUMN,
    EXPR_PARAMETER, /* only in a statement that is described and not run */
    EXPR_CALL,      /* arithmetic, LIKE and every named function */
    EXPR_CAST,
    EXPR_COMPARE, /* two operands of one physical form and scale */
    EXPR_AND,     /* two or more operands, none of them an AND */
    EXPR_OR,
    EXPR_NOT,
    EXPR_IS_NULL,
    EXPR_CASE,     /* condition, result, condition, result, ..., else */
    EXPR_COALESCE, /* as lazy as CASE */
    EXPR_IN,       /* the operand, then one or more constants of its physical form and scale; any may be NULL */
    EXPR_SUBQUERY  /* the optimizer removes these */
} ExprKind;

typedef enum Comparison {
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_LESS,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_EQUAL,
    COMPARE_NOT_DISTINCT,
    COMPARE_DISTINCT
} Comparison;

typedef enum SubqueryKind {
    SUBQUERY_SCALAR, /* one column; no row is NULL and two rows are 21000 */
    SUBQUERY_EXISTS,
    /* IN and SOME: the OR, over the query's rows, of operands[0], which compares outer values with the query's
     * columns. ALL is NOT of this with the test negated. */
    SUBQUERY_SOME
} SubqueryKind;

struct Expr {
    ExprKind kind;
    Type type; /* `nullable` is false only where that is certain at this place in the plan */
    const Expr *const *operands;
    size_t operand_count;
    union {
        Value constant;
        ColumnId column;    /* inside a sub-query, possibly of an enclosing query */
        uint32_t parameter; /* from 0 */
        const Function *function;
        CastMode cast;
        Comparison comparison;
        struct {
            SubqueryKind kind;
            const Rel *query;
        } subquery;
    };
};

const Expr *expr_constant(Context *cx, Type type, Value value);
const Expr *expr_null(Context *cx, Type type);
const Expr *expr_boolean(Context *cx, bool value);
const Expr *expr_bigint(Context *cx, int64_t value);
const Expr *expr_text(Context *cx, String value);
const Expr *expr_column(Context *cx, ColumnId column, Type type);
const Expr *expr_parameter(Context *cx, uint32_t index, Type type);
const Expr *expr_subquery(Context *cx, SubqueryKind kind, const Rel *query, const Expr *test, Type type);

/* Resolves an upper-case name or an operator among the built-in functions. Units of time are text constants. Each
 * function has one form in the result: YEAR(x) becomes EXTRACT('YEAR', x), FLOOR(x, 'DAY') becomes
 * DATE_TRUNC('DAY', x), a unary minus NEGATE(x), and IF a CASE. */
const Expr *expr_call(Context *cx, const char *name, const Expr *const *operands, size_t count);
bool function_exists(const char *name);
/* Lists the names of the scalar and aggregate functions, from 0; NULL past the last. */
const char *builtin_name(size_t index);
const Expr *expr_binary(Context *cx, const char *name, const Expr *left, const Expr *right);
/* An explicit CAST. Returns the operand if it has that type already. A DECIMAL of precision 0 keeps the fraction. */
const Expr *expr_cast(Context *cx, const Expr *operand, Type type);
const Expr *expr_try_cast(Context *cx, const Expr *operand, Type type);
/* As a column receives a value: text that is too long is 22001, a time of day into a DATE an error. */
const Expr *expr_assign(Context *cx, const Expr *operand, Type type);
/* A constant takes the other side's type where that is exact; integers and texts are compared without casts. */
const Expr *expr_compare(Context *cx, Comparison comparison, const Expr *left, const Expr *right);
/* These flatten nested ones. No operands give TRUE and FALSE; one gives itself. */
const Expr *expr_and(Context *cx, const Expr *const *operands, size_t count);
const Expr *expr_or(Context *cx, const Expr *const *operands, size_t count);
const Expr *expr_not(Context *cx, const Expr *operand);
const Expr *expr_is_null(Context *cx, const Expr *operand);
const Expr *expr_is_true(Context *cx, const Expr *operand); /* COALESCE(operand, FALSE) */
const Expr *expr_case(Context *cx, const Expr *const *operands, size_t count);
const Expr *expr_coalesce(Context *cx, const Expr *const *operands, size_t count);
/* Items that are not constants become equalities, joined by OR. */
const Expr *expr_in(Context *cx, const Expr *operand, const Expr *const *items, size_t count);

/* The same node over operands of the same types; its nullability is worked out again. */
const Expr *expr_with_operands(Context *cx, const Expr *expr, const Expr *const *operands);

/* The comparison that holds with the operands swapped, and the one that is its NOT. */
Comparison comparison_mirrored(Comparison comparison);
Comparison comparison_negated(Comparison comparison);

/* Structural, ignoring nullability. */
bool expr_equal(const Expr *a, const Expr *b);
uint64_t expr_hash(const Expr *expr);

static inline bool expr_is_true_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && !expr->constant.is_null && expr->constant.integer != 0;
}

static inline bool expr_is_column(const Expr *expr, ColumnId id)
{
    return expr->kind == EXPR_COLUMN && expr->column == id;
}

static inline int compare_constants(const Expr *a, const Expr *b)
{
    return value_compare(physical_of(a->type), a->constant, b->constant);
}

static inline bool expr_is_call(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && strcmp(expr->function->name, name) == 0;
}

/* The walks below do not enter a sub-query's plan. */
bool expr_is_volatile(const Expr *expr);
/* Whether it reads the statement's clock or user, or names the session's zone. Such a value is the same for all rows
 * of a statement, and must not be kept for another. */
bool expr_reads_session(const Expr *expr);
/* Whether some input could make it raise an error. */
bool expr_can_fail(const Expr *expr);
/* The same for the node alone, whatever its operands do. */
bool node_can_fail(const Expr *expr);
/* Adds the columns that it reads and that the list lacks. */
bool expr_collect_columns(Context *cx, const Expr *expr, ColumnIdList *columns);
/* Adds the operands of an AND, or else the expression; TRUE adds nothing. */
bool expr_collect_conjuncts(Context *cx, const Expr *expr, ExprList *conjuncts);

/* Returns a replacement, the node itself to go on into its operands, or NULL on failure. */
typedef const Expr *(*ExprRewriter)(Context *cx, const Expr *expr, void *argument);
/* Top down. A replacement is not entered, and an unchanged subtree is returned as it is. */
const Expr *expr_rewrite(Context *cx, const Expr *expr, ExprRewriter rewriter, void *argument);

typedef struct SortKey {
    const Expr *expr;
    bool descending, nulls_first;
} SortKey;
typedef LIST(SortKey) SortKeyList;

typedef struct AggregateCall {
    const Aggregate *aggregate;
    const Expr *const *arguments; /* aggregate->argument_count of them, the order's keys included */
    const Expr *filter;           /* may be NULL */
    bool distinct;
} AggregateCall;

bool aggregate_exists(const char *name);
/* Resolves the upper-case name and casts the arguments. COUNT(*) is COUNT of no arguments. The elements of an ARRAY
 * are passed as further arguments. Leaves no filter and no DISTINCT. */
MUST_USE bool aggregate_call_resolve(Context *cx, const char *name, ExprList arguments, SortKeyList order,
                                     AggregateCall *call);
bool aggregate_call_equal(const AggregateCall *a, const AggregateCall *b);
