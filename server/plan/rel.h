/* rel.h: relational algebra. The validator builds it, rules and index matching rewrite it, the cost planner settles
 * its join order and build sides, and the executor runs it. Nodes are immutable and live in the statement's context.
 *
 * Columns are named by id, never by position, so moving a node renumbers nothing. A node's output ids are distinct.
 * An id is defined in one place and always means that value, or NULL where an outer join padded it. The plan is a
 * tree: to use a subtree twice, copy it with new ids or read it through REL_WITH.
 *
 * Builders pass a failure on: given a NULL input or expression they return NULL. They copy arrays of inputs and the
 * expressions of a projection, and keep every other list and array that they are given. */
#pragma once
#include "expr/expr.h"
#include "storage/scan/scanner.h"

typedef struct Source Source;
typedef struct Table Table;

typedef struct Column {
    ColumnId id;
    Type type;
    const char *name; /* for plans and results; may be NULL */
} Column;
typedef LIST(Column) ColumnList;
typedef LIST(const Rel *) RelList;

typedef enum RelKind {
    REL_SCAN,
    REL_REMOTE,
    REL_VALUES,
    REL_FILTER,
    REL_PROJECT,
    REL_JOIN,
    REL_AGGREGATE,
    REL_WINDOW,
    REL_SORT,
    REL_LIMIT,
    REL_SET,
    REL_WITH,      /* runs inputs[0] once into a buffer, then yields inputs[1] */
    REL_RECURSIVE, /* yields inputs[0], then inputs[1] over a buffer of the last round's rows until it gives none */
    REL_BUFFER_SCAN
} RelKind;

/* A table or an index. The node's columns are the first spec.output_count of spec.columns. */
typedef struct RelScan {
    ScanSpec spec;
    const char *const *column_names; /* one for each of spec.columns */
    const Table *table;              /* NULL for an index */
    const char *name;                /* of the table or the index, as EXPLAIN shows it */
    const char *alias;               /* may be NULL */
    const char *note;                /* more for EXPLAIN, such as segments read or why no index fits; may be NULL */
    bool is_index;
} RelScan;

/* One statement that a source runs. It gives the node's columns in their order, or a constant if there are none. */
typedef struct RelRemote {
    const Source *source;
    const Rel *plan; /* what the statement does */
    const char *sql;
    ColumnList testable; /* the plan's columns on which a condition may be added as it runs */
    bool hides_sql;      /* from EXPLAIN */
} RelRemote;

/* Expressions that read no column, row after row, in the types of the node's columns. */
typedef struct RelValues {
    const Expr *const *cells;
    size_t row_count;
} RelValues;

/* The right input is the one that is held in memory. */
typedef enum JoinKind {
    JOIN_INNER, /* these five yield the left columns, then the right */
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_SINGLE, /* LEFT, but a second match is 21000 */
    JOIN_SEMI,   /* these two yield the left columns */
    JOIN_ANTI,
    JOIN_RIGHT_SEMI, /* these two yield the right columns */
    JOIN_RIGHT_ANTI,
    JOIN_MARK /* the left columns, then a BOOLEAN: whether a right row matches */
} JoinKind;

typedef struct RelJoin {
    JoinKind kind;
    /* TRUE for a cross join. Conjuncts that equate the two sides, by = or IS NOT DISTINCT FROM, become hash keys. */
    const Expr *condition;
    /* JOIN_MARK only, and may be NULL: the mark is then the three-valued OR of this over the matching right rows.
     * Fast if the condition is TRUE and this is one equality; otherwise it is tried on every matching pair. */
    const Expr *mark_test;
    bool is_lateral; /* the right input reads the left's columns; the optimizer removes these */
} RelJoin;

/* Yields a column for each key, then one for each call, then with grouping sets the number of the row's set, a
 * BIGINT from 0. A key's column is new, unless the key is a bare column and there are no grouping sets. */
typedef struct RelAggregate {
    ExprList keys;
    const AggregateCall *calls;
    size_t call_count;
    const uint64_t *sets; /* a bit for each key that the set has; NULL for plain grouping */
    size_t set_count;
} RelAggregate;

typedef enum WindowFunction {
    WINDOW_AGGREGATE,
    WINDOW_ROW_NUMBER, /* BIGINT */
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_NTILE,        /* (BIGINT buckets) */
    WINDOW_PERCENT_RANK, /* DOUBLE */
    WINDOW_CUME_DIST,
    WINDOW_LAG, /* (value, BIGINT offset, default of the value's type) */
    WINDOW_LEAD,
    WINDOW_FIRST_VALUE,
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE /* (value, BIGINT n) */
} WindowFunction;

typedef enum FrameUnit {
    FRAME_ROWS,
    FRAME_RANGE,
    FRAME_GROUPS
} FrameUnit;

typedef enum FrameBoundKind {
    BOUND_UNBOUNDED,
    BOUND_PRECEDING,
    BOUND_CURRENT_ROW,
    BOUND_FOLLOWING
} FrameBoundKind;

typedef struct FrameBound {
    FrameBoundKind kind;
    /* The distance, for PRECEDING and FOLLOWING only. ROWS and GROUPS: a BIGINT. RANGE: the one order key has the
     * scale and kind of type that moving it so far gives. */
    const Expr *value;
} FrameBound;

/* The key plus or minus the distance of a RANGE. */
static inline const Expr *range_bound_key(Context *cx, SortKey key, FrameBound bound)
{
    return expr_binary(cx, (bound.kind == BOUND_PRECEDING) != key.descending ? "-" : "+", key.expr, bound.value);
}

typedef enum FrameExclusion {
    EXCLUDE_NO_OTHERS,
    EXCLUDE_CURRENT_ROW,
    EXCLUDE_GROUP,
    EXCLUDE_TIES
} FrameExclusion;

typedef struct WindowFrame {
    FrameUnit unit;
    FrameBound start, end;
    FrameExclusion exclusion;
} WindowFrame;

typedef struct WindowCall {
    WindowFunction function;
    AggregateCall aggregate; /* WINDOW_AGGREGATE */
    ExprList arguments;      /* the others */
    bool ignore_nulls;
    WindowFrame frame;
} WindowCall;

/* Yields the input's columns, then one for each call. */
typedef struct RelWindow {
    ExprList partition;
    SortKeyList order;
    const WindowCall *calls;
    size_t call_count;
} RelWindow;

#define NO_LIMIT UINT64_MAX

/* Over a sort it keeps the order, and the two run as one top-N. Filters and projections keep an order too. */
typedef struct RelLimit {
    uint64_t offset, count;
} RelLimit;

typedef enum SetKind {
    SET_UNION,
    SET_INTERSECT,
    SET_EXCEPT
} SetKind;

/* Two or more inputs, whose columns match the node's by position, in physical form and scale. The executor runs only
 * UNION ALL: the optimizer rewrites the rest. */
typedef struct RelSet {
    SetKind kind;
    bool all;
} RelSet;

typedef struct RelBuffer {
    uint32_t id;               /* from context_new_id */
    bool all;                  /* REL_RECURSIVE: UNION ALL. Its inputs match its columns as those of a set do */
    const uint32_t *positions; /* REL_BUFFER_SCAN: the place in the buffer of each of the node's columns */
} RelBuffer;

struct Rel {
    RelKind kind;
    const Rel *const *inputs;
    size_t input_count;
    ColumnList columns;
    double estimated_rows; /* set by the cost planner; 0 before */
    union {
        RelScan scan;
        RelRemote remote;
        RelValues values;
        const Expr *condition;    /* REL_FILTER */
        const Expr *const *exprs; /* REL_PROJECT: one for each column; a column that passes through keeps its id */
        RelJoin join;
        RelAggregate aggregate;
        RelWindow window;
        SortKeyList order; /* REL_SORT */
        RelLimit limit;
        RelSet set;
        RelBuffer buffer;
    };
};

/* A column with a new id, and an expression that reads a column. */
Column column_new(Context *cx, Type type, const char *name);
/* New columns with the types and names of these, and nameless ones for these expressions. */
ColumnList columns_like(Context *cx, ColumnList columns);
ColumnList columns_for(Context *cx, ExprList exprs);
const Expr *column_expr(Context *cx, Column column);
ExprList column_exprs(Context *cx, ColumnList columns);
/* Its place in the list, or -1. */
ptrdiff_t column_find(ColumnList columns, ColumnId id);

/* Whether any node of the expression is of that kind. It does not enter a sub-query's plan. */
bool expr_contains(const Expr *expr, ExprKind kind);

const Rel *rel_scan(Context *cx, const RelScan *scan);
/* Has no SQL yet. */
const Rel *rel_remote(Context *cx, const Source *source, const Rel *plan);
const Rel *rel_values(Context *cx, ColumnList columns, const Expr *const *cells, size_t row_count);
/* Returns the input if the condition is TRUE. */
const Rel *rel_filter(Context *cx, const Rel *input, const Expr *condition);
const Rel *rel_project(Context *cx, const Rel *input, ColumnList columns, const Expr *const *exprs);
/* Any kind but JOIN_MARK. */
const Rel *rel_join(Context *cx, JoinKind kind, const Rel *left, const Rel *right, const Expr *condition);
const Rel *rel_lateral_join(Context *cx, JoinKind kind, const Rel *left, const Rel *right, const Expr *condition);
const Rel *rel_mark_join(Context *cx, const Rel *left, const Rel *right, const Expr *condition, const Expr *test,
                         Column mark);
const Rel *rel_aggregate(Context *cx, const Rel *input, const RelAggregate *aggregate, ColumnList columns);
/* `results` has a column for each call. */
const Rel *rel_window(Context *cx, const Rel *input, const RelWindow *window, ColumnList results);
const Rel *rel_sort(Context *cx, const Rel *input, SortKeyList order);
const Rel *rel_limit(Context *cx, const Rel *input, uint64_t offset, uint64_t count);
const Rel *rel_set(Context *cx, SetKind kind, bool all, RelList inputs, ColumnList columns);
const Rel *rel_with(Context *cx, uint32_t buffer, const Rel *definition, const Rel *body);
const Rel *rel_recursive(Context *cx, uint32_t buffer, bool all, const Rel *seed, const Rel *step, ColumnList columns);
const Rel *rel_buffer_scan(Context *cx, uint32_t buffer, ColumnList columns, const uint32_t *positions);

/* The same node over other inputs. The columns that it passes through are worked out again. Returns `rel`
 * itself if they are the same. */
const Rel *rel_with_inputs(Context *cx, const Rel *rel, const Rel *const *inputs);
/* The same node with each of its own expressions, but not its inputs', replaced by map(expression).
 * Returns `rel` itself if none changed. */
const Rel *rel_map_exprs(Context *cx, const Rel *rel, ExprRewriter map, void *argument);
/* A copy of the tree, sub-queries included, in which every column and buffer that it defines has a new id. */
const Rel *rel_copy_renamed(Context *cx, const Rel *rel);
/* The same for the sub-queries of an expression. */
const Expr *expr_copy_renamed(Context *cx, const Expr *expr);

/* As SQL spells them. WINDOW_AGGREGATE has no name. */
const char *set_kind_name(SetKind kind);
const char *window_function_name(WindowFunction function);
