/* ast.h: the syntax tree of queries and expressions. It lives in the arena of the context that parsed it, and is
 * never changed afterwards. Every node's span covers its source text exactly, so that text can be stored and parsed
 * again. Whatever is optional is NULL, an empty list, or a name with no text when it was left out. */
#pragma once
#include "base/list.h"
#include "shared/types.h"

typedef struct AstExpr AstExpr;
typedef struct AstQuery AstQuery;
typedef struct AstTable AstTable;

typedef struct AstName {
    const char *text; /* already folded to upper case, unless it was quoted */
    Span span;
} AstName;

typedef LIST(AstName) AstNameList;
typedef AstNameList AstPath; /* a dotted name, outermost part first */
typedef LIST(const AstExpr *) AstExprList;

static inline AstName path_last(AstPath path)
{
    return path.items[path.count - 1];
}

/* Joined by dots. Never NULL, so that it can go straight into a message. */
const char *path_text(Context *cx, AstPath path);
Span path_span(AstPath path);

typedef enum AstNullOrder {
    AST_NULLS_DEFAULT,
    AST_NULLS_FIRST,
    AST_NULLS_LAST
} AstNullOrder;

typedef struct AstOrder {
    const AstExpr *expr; /* an AST_STAR for ORDER BY ALL */
    bool descending;
    AstNullOrder nulls;
} AstOrder;

typedef LIST(AstOrder) AstOrderList;

/* In order, so that a frame whose start comes after its end is easy to spot. */
typedef enum AstBoundKind {
    AST_UNBOUNDED_PRECEDING,
    AST_PRECEDING,
    AST_CURRENT_ROW,
    AST_FOLLOWING,
    AST_UNBOUNDED_FOLLOWING
} AstBoundKind;

typedef struct AstBound {
    AstBoundKind kind;
    const AstExpr *offset;
} AstBound;

typedef struct AstFrame {
    enum {
        AST_FRAME_ROWS,
        AST_FRAME_RANGE,
        AST_FRAME_GROUPS
    } unit;
    AstBound start, end;
    enum {
        AST_EXCLUDE_NO_OTHERS,
        AST_EXCLUDE_CURRENT_ROW,
        AST_EXCLUDE_GROUP,
        AST_EXCLUDE_TIES
    } exclusion;
} AstFrame;

typedef struct AstWindow {
    Span span;
    AstName name; /* in a WINDOW clause */
    AstName base; /* the window that this one refines */
    AstExprList partition;
    AstOrderList order;
    const AstFrame *frame;
} AstWindow;

/* What a call may have besides its name and arguments. */
typedef struct AstCallClauses {
    AstName schema; /* of a user's function */
    bool distinct, star, ignore_nulls;
    AstOrderList order;
    AstExprList within_distinct;
    const AstExpr *filter;
    const AstWindow *over;
} AstCallClauses;

typedef enum AstExprKind {
    AST_NULL,
    AST_BOOLEAN,   /* flag */
    AST_NUMBER,    /* text, as written */
    AST_STRING,    /* text */
    AST_BINARY,    /* text: the bytes */
    AST_INTERVAL,  /* arguments: the quantity; name and last_unit: the fields, as in DAY TO SECOND */
    AST_PARAMETER, /* parameter: from 0 within the statement */
    AST_DEFAULT,   /* the keyword, in VALUES and SET; elsewhere a column */
    AST_COLUMN,    /* path */
    AST_STAR,      /* path: the qualifier, if any; arguments: the columns of EXCLUDE */
    AST_UNIT,      /* name: a unit of time, as in EXTRACT */
    AST_OPERATOR,  /* name ("+", "=", "LIKE", "IS NULL") and arguments; a negated form is under AST_NOT */
    AST_CALL,      /* name, arguments and clauses (may be NULL); flag: written inside {fn } */
    AST_AND,       /* two or more arguments */
    AST_OR,
    AST_NOT,     /* flag: IS NOT NULL, which for a row is more than the opposite of IS NULL */
    AST_CASE,    /* arguments: [operand, if flag] {when, then} else */
    AST_CAST,    /* arguments: the value; type; flag: NULL instead of an error. DATE '...' is a cast too */
    AST_BETWEEN, /* arguments: value, low, high; flag: SYMMETRIC */
    AST_ROW,
    AST_ARRAY,
    AST_SUBQUERY, /* query */
    AST_EXISTS,   /* query */
    AST_UNIQUE,   /* query */
    /* `value name SOME (...)`, or ALL if flag. The first argument is the value; then either query or more arguments.
     * IN is = SOME. For LIKE and its kin, the value is a row of the text and any escape. */
    AST_QUANTIFIED,
    AST_ROLLUP, /* these three only in GROUP BY; an AST_ROW among the arguments is a composite */
    AST_CUBE,
    AST_GROUPING_SETS
} AstExprKind;

struct AstExpr {
    AstExprKind kind;
    bool flag;
    Span span;
    const char *name;
    AstExprList arguments;
    union {
        String text; /* also terminated */
        AstPath path;
        Type type; /* a bare DECIMAL has precision 0; the scale of a time is how many last digits to drop */
        uint32_t parameter;
        const char *last_unit;
        const AstQuery *query;
        const AstCallClauses *clauses;
    };
};

/* The query that is part of this node itself, or NULL. */
static inline const AstQuery *ast_query_of(const AstExpr *expr)
{
    return expr->kind >= AST_SUBQUERY && expr->kind <= AST_QUANTIFIED ? expr->query : NULL;
}

/* The fields of a row of VALUES, where a single value needs no parentheses. */
static inline AstExprList ast_row_fields(const AstExpr *const *row)
{
    return (*row)->kind == AST_ROW ? (*row)->arguments : (AstExprList){.items = (const AstExpr **)row, .count = 1};
}

/* An expression that may be given a name. */
typedef struct AstItem {
    const AstExpr *expr;
    AstName alias;
} AstItem;

typedef LIST(AstItem) AstItemList;

typedef enum AstJoinKind {
    AST_JOIN_INNER, /* also CROSS, with no condition */
    AST_JOIN_LEFT,
    AST_JOIN_RIGHT,
    AST_JOIN_FULL,
    AST_JOIN_SEMI,
    AST_JOIN_ANTI,
    AST_JOIN_COMMA
} AstJoinKind;

typedef struct AstJoin {
    AstJoinKind kind;
    bool natural;
    const AstTable *left, *right;
    const AstExpr *condition;
    AstNameList using_columns;
} AstJoin;

/* PIVOT (measures FOR axes IN (values)) */
typedef struct AstPivot {
    const AstTable *input;
    AstItemList measures;
    AstNameList axes;
    AstItemList values;
} AstPivot;

typedef struct AstUnpivotEntry {
    AstNameList columns;
    const AstExpr *label; /* a constant or a row of them */
} AstUnpivotEntry;

typedef LIST(AstUnpivotEntry) AstUnpivotEntryList;

/* UNPIVOT (measures FOR axes IN (entries)) */
typedef struct AstUnpivot {
    const AstTable *input;
    bool include_nulls;
    AstNameList measures, axes;
    AstUnpivotEntryList entries;
} AstUnpivot;

typedef enum AstTableKind {
    AST_TABLE_NAMED,
    AST_TABLE_QUERY,
    AST_TABLE_JOIN,
    AST_TABLE_PIVOT,
    AST_TABLE_UNPIVOT
} AstTableKind;

struct AstTable {
    AstTableKind kind;
    bool lateral;
    Span span;
    AstName alias;
    AstNameList column_aliases;
    const AstExpr *sample; /* the percentage of TABLESAMPLE */
    union {
        AstPath path;
        const AstQuery *query;
        AstJoin join;
        AstPivot pivot;
        AstUnpivot unpivot;
    };
};

typedef LIST(const AstWindow *) AstWindowList;

typedef struct AstGroupBy {
    bool present;  /* GROUP BY () has no items */
    bool distinct; /* repeated grouping sets count once */
    bool all;      /* GROUP BY ALL: every select item that has no aggregate */
    AstExprList items;
} AstGroupBy;

typedef struct AstSelect {
    bool distinct;
    AstExprList distinct_on;
    AstItemList items;
    const AstTable *from;
    const AstExpr *where;
    AstGroupBy group_by;
    const AstExpr *having;
    AstWindowList windows;
    const AstExpr *qualify;
} AstSelect;

typedef struct AstCommonTable {
    AstName name;
    AstNameList columns;
    const AstQuery *query;
} AstCommonTable;

typedef LIST(AstCommonTable) AstCommonTableList;
typedef LIST(const AstQuery *) AstQueryList;

typedef enum AstQueryKind {
    AST_QUERY_SELECT,
    AST_QUERY_VALUES,
    AST_QUERY_UNION,
    AST_QUERY_INTERSECT,
    AST_QUERY_EXCEPT,
    AST_QUERY_NESTED /* one operand, whose own WITH, ORDER BY or LIMIT applies first */
} AstQueryKind;

struct AstQuery {
    AstQueryKind kind;
    bool all;                  /* of a set operation */
    bool recursive;            /* of `with` */
    bool may_count_table_rows; /* COUNT(t.*) was read before its end */
    Span span;
    const char *source; /* the whole text that spans refer to */
    AstCommonTableList with;
    union {
        const AstSelect *select;
        AstExprList rows; /* each an AST_ROW, or else the one value of its row */
        AstQueryList operands;
    };
    AstOrderList order;
    const AstExpr *limit, *offset;
};

/* The function that an unquoted name such as CURRENT_DATE calls without parentheses, or NULL. */
const char *bare_function_named(AstName name);
