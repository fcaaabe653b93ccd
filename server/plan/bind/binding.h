/* binding.h: what the binder's files share. Private to the binder.
 *
 * A SELECT's expressions are first bound over the columns of its FROM clause, with each aggregate and window call
 * standing as a new column of its QueryBlock. Only then is it known whether the query groups, and if it does, they are
 * lifted: rewritten over the group keys. */
#pragma once
#include "plan/bind/scope.h"

/* A view, a function or a row policy, while it is being bound. */
typedef struct StoredText {
    DependencyList uses; /* what it named when it was defined, with each table's columns in the order they had */
    ObjectId view;       /* if it is one */
    const struct StoredText *outer;
} StoredText;

struct Binder {
    Context *cx;
    BindOptions options;
    bool is_phoenix;
    Type *parameter_types; /* only while describing */
    bool is_volatile;
    RangeList table_uses;
    size_t window_count;
    bool marks_rows; /* outer joins give each range a marker, for COUNT(t.*) */

    const StoredText *stored; /* the innermost; NULL in the statement's own text */
    bool has_hidden_columns;  /* a star in it left out what the caller may not read */

    uint64_t tick;            /* orders the uses of scopes */
    uint32_t depth, deepest;  /* views, functions and WITH tables nest beyond what the parser saw */
    uint32_t expansions;      /* how many views, functions and aliases are being expanded */
    uint64_t work, allowance; /* nodes made, and nodes that the statement's own size justifies */
};

/* Each descent that succeeds is paired with an ascent. */
MUST_USE bool binder_descend(Binder *binder, Span span, uint32_t levels);
static inline void binder_ascend(Binder *binder, uint32_t levels)
{
    binder->depth -= levels;
}

/* Refuses a statement that grows out of proportion to its text, as nested views can. */
MUST_USE bool binder_spend(Binder *binder, Span span, uint64_t work);

/* For the lists that are searched as they grow: fails past BIND_MAX_ITEMS. */
MUST_USE bool check_list_size(Context *cx, size_t count, const char *what);

/* Gives the error, if there is one, this position unless it has its own. */
void place_error(Context *cx, Span span);

/* Stored text means the same to every connection. */
static inline bool is_case_sensitive(const Binder *binder)
{
    return binder->options.case_sensitive && !binder->stored;
}

bool is_current_project(const Binder *binder, const char *name);

/* False only if the names differ by more than case. It spares nearly all full comparisons. `a` may be NULL. */
static inline bool names_may_match(const char *a, const char *b)
{
    if (!a)
        return false;
    for (; *a && ((*a ^ *b) & ~0x20) == 0 && *b; a++)
        b++;
    return *a == *b || ((*a | *b) & 0x80);
}

/* stored_text.c */

/* Around the binding of the text. An error then names it, and points at its mention. */
void enter_stored_text(Binder *binder, StoredText *text);
void leave_stored_text(Binder *binder, Span span, const char *kind, const char *name);
bool note_dependency(Binder *binder, ObjectId object, StoredColumnId column);
/* In stored text: the object that the name meant, even if the catalog now finds a closer match. `found` may be NULL. */
const Object *object_as_defined(const Binder *binder, const Object *found, ObjectKind kind, const char *schema,
                                const char *name);
/* In stored text: hides the table's columns that the text did not use, and gives the rest their order of then. */
MUST_USE bool range_as_defined(Binder *binder, const Table *table, Range *range);

/* expression.c */

/* A part of an expression. */
const Expr *bind_operand(Scope *scope, const AstExpr *ast);
MUST_USE bool bind_operands(Scope *scope, AstExprList asts, ExprList *exprs);
/* Every whole expression passes through this: it checks the limits and makes repeated sub-queries distinct. */
const Expr *finish_expression(Binder *binder, Span span, const Expr *expr);
SortKey sort_key(const Binder *binder, const Expr *expr, const AstOrder *order);

/* literal.c */

const Expr *bind_number(Context *cx, String digits, bool negative);
const Expr *bind_cast(Scope *scope, const AstExpr *ast);
const Expr *bind_parameter(Binder *binder, const AstExpr *ast);
/* While describing: notes the types that the expression gives to its parameters. */
void infer_parameters(Binder *binder, const Expr *expr);

/* interval.c */

const Expr *bind_interval(Scope *scope, const AstExpr *ast);
/* A type does not hold its interval's fields, so only an interval that is written with one field is a number of it. */
const Expr *count_of_interval(Scope *scope, const AstExpr *ast);
/* Every time is held to the microsecond, so a cast to TIMESTAMP(3) takes away the last digits. */
const Expr *drop_digits(Context *cx, const Expr *time, unsigned count);

/* predicate.c */

bool comparison_find(const char *name, Comparison *comparison);
/* The fields of a row, or else the one value. */
MUST_USE bool bind_row(Scope *scope, const AstExpr *ast, ExprList *fields);
const Expr *compare_rows_of(Context *cx, Comparison comparison, ExprList left, ExprList right);
const Expr *bind_comparison(Scope *scope, Comparison comparison, const AstExpr *left, const AstExpr *right);
const Expr *bind_between(Scope *scope, const AstExpr *ast);
const Expr *bind_quantified(Scope *scope, const AstExpr *ast);
const Expr *bind_subquery(Scope *scope, const AstExpr *ast);

/* period.c */

/* OVERLAPS, CONTAINS and their kin. NULL, recording nothing, for any other operator. */
const Expr *bind_period_predicate(Scope *scope, const AstExpr *ast);

/* call.c */

/* These read the stored states of aggregates, so users may not call them. */
bool is_internal_function(const char *name);
const Expr *bind_call(Scope *scope, const AstExpr *ast);
/* A function that needs no parentheses, such as CURRENT_DATE. NULL, recording nothing, if the name is not one. */
const Expr *bind_bare_function(Scope *scope, AstName name);
/* The argument that the name stands for in a user's function. NULL, recording nothing, if it stands for none. */
const Expr *bind_function_parameter(Scope *scope, AstName name);

/* The state of one SELECT */

typedef struct SelectItem {
    const AstExpr *ast; /* NULL for a column of a star */
    const Expr *expr;
    const char *name;
    bool has_alias;
    Span span;
} SelectItem;

typedef struct WindowGroup {
    ExprList partition;
    SortKeyList order;
    LIST(WindowCall) calls;
    ColumnList results;
} WindowGroup;

/* A computed group key, and the column of the aggregate that will hold it. */
typedef struct WrittenKey {
    const AstExpr *ast; /* NULL for a constant, which only an alias can name */
    size_t key;
    Column column;
} WrittenKey;

struct QueryBlock {
    const AstSelect *select; /* NULL in a PIVOT */
    LIST(SelectItem) items;
    size_t visible_items; /* those whose aliases a name may mean: all, or within an item those before it */

    bool is_grouped;
    bool is_binding_keys;
    const AstExpr *expanded_item; /* what the latest alias or ordinal stood for */
    ExprList keys;
    LIST(uint64_t) sets; /* empty for plain grouping */
    Column set_number;
    LIST(WrittenKey) written_keys;

    LIST(AggregateCall) calls;
    ColumnList call_columns;
    uint64_t last_aggregate;  /* the tick of the latest aggregate call */
    const Expr *pivot_filter; /* joins the FILTER of every call */

    LIST(WindowGroup) windows;
    uint64_t window_uses;
};

/* aggregate.c */

const Expr *bind_aggregate(Scope *scope, const AstExpr *ast);
const Expr *bind_grouping_function(Scope *scope, const AstExpr *ast);
MUST_USE bool bind_aggregate_call(Scope *scope, const AstExpr *ast, AggregateCall *call);
/* The column that holds the call's result; equal calls share one. */
const Expr *add_aggregate_call(Context *cx, QueryBlock *block, const AggregateCall *call);

/* group.c */

MUST_USE bool bind_group_by(Scope *scope, const AstGroupBy *group_by);
/* The place of the key that is this expression or that this column holds, or -1. */
ptrdiff_t find_key(const QueryBlock *block, const Expr *expr);
/* A constant that is a key is NULL in the grouping sets that lack it, so it is read from the key's column. */
const Expr *constant_or_key(Context *cx, const QueryBlock *block, const Expr *constant);
/* Whether the query groups, and none of its keys reads the column. */
bool grouping_hides(Context *cx, const QueryBlock *block, ColumnId id);
/* For GROUP BY ALL. */
MUST_USE bool group_by_item(Context *cx, QueryBlock *block, const Expr *item);
/* The place of an equal expression, or -1. */
ptrdiff_t expr_find(ExprList exprs, const Expr *expr);
/* The index is -1 if `ast` is not an ordinal. Fails if it is one and is out of range. */
MUST_USE bool find_ordinal(Context *cx, const AstExpr *ast, size_t count, const char *clause, ptrdiff_t *index);
const Rel *build_aggregate_node(Context *cx, const QueryBlock *block, const Rel *input);
/* A row for each distinct row of the input. */
const Rel *build_distinct(Context *cx, const Rel *input);

/* key_match.c */

/* The column of the group key that is written like this, or NULL. */
const Expr *find_written_key(Scope *scope, const AstExpr *ast);
/* The same for the first `length` operands of an AND or an OR. */
const Expr *find_leading_key(Scope *scope, const AstExpr *chain, size_t *length);

/* lift.c */

/* Rewrites expressions over `below` as expressions over the columns that hold `keys`. */
typedef struct Lift {
    ColumnList below;
    ExprList keys;
    const Column *key_columns;
    bool matches_constants; /* a constant key is NULL in the grouping sets that lack it */
    const char *problem;    /* finishes the message about any other column of `below` */
    Span span;
} Lift;

/* `argument` is the Lift. */
const Expr *lift_expression(Context *cx, const Expr *expr, void *argument);

/* window.c */

/* WINDOW_AGGREGATE for any other name. */
WindowFunction window_function_find(const char *name);
const Expr *bind_window_call(Scope *scope, const AstExpr *ast);
/* The row's number among those that agree on `partition`. */
const Expr *add_row_number(Scope *scope, ExprList partition, SortKeyList order);

/* select.c */

const Rel *bind_select(Scope *parent, const AstQuery *query);
/* Which of the first items the name stands for, bound anew. NULL, recording nothing, if it stands for none. */
const Expr *bind_alias(Scope *scope, AstName name, size_t item_count);
const Expr *bind_select_item(Scope *scope, const SelectItem *item);

/* query.c */

/* The result's columns carry their names. */
const Rel *bind_nested_query(Scope *parent, const AstQuery *query);
const Rel *bind_limit(Scope *scope, const Rel *input, const AstExpr *limit, const AstExpr *offset);
/* Turns ORDER BY ALL into ordinals. */
MUST_USE bool expand_order(Context *cx, AstOrderList *order, size_t column_count);
const Rel *bind_order_and_limit(Scope *scope, const Rel *input, const AstQuery *query);
/* These widen a type, or those of the columns, to hold the other's values too. */
MUST_USE bool widen_type(Context *cx, Span span, const char *operation, Type *type, Type other);
MUST_USE bool widen_columns(Context *cx, Span span, const char *operation, ColumnList columns, const Rel *input);
/* These cast only where the values would change. */
const Expr *with_form_of(Context *cx, const Expr *expr, Type type);
const Rel *conform(Context *cx, const Rel *input, ColumnList columns);
const Rel *build_set(Context *cx, Span span, SetKind kind, bool all, RelList inputs);

/* values.c */

const Rel *bind_values(Scope *parent, AstExprList rows, const BindTarget *targets, size_t target_count);
const Rel *build_values(Context *cx, Span span, const Expr **cells, size_t width, size_t row_count);
const Rel *build_single_row(Context *cx);
const char *unnamed_column(Context *cx, size_t position);
/* Pushes a column for the expression; one that passes through keeps its id, unless that id is already there. */
MUST_USE bool push_output(Context *cx, ColumnList *columns, const Rel *input, const Expr *expr, const char *name);

/* with.c */

/* The scope in which the query's WITH tables are visible. */
Scope *bind_with(Scope *parent, const AstQuery *query);
/* NULL, recording nothing, if no WITH table has the name. */
const Rel *bind_common_table(Scope *scope, AstName name);
/* Puts the tables from `parent` to `scope` ahead of the body. */
const Rel *close_with(const Scope *parent, const Scope *scope, const Rel *body);

/* from.c, table.c and pivot.c: each adds the ranges that it makes visible. */

MUST_USE bool check_name_count(Context *cx, AstName table, AstNameList names, size_t column_count);
const Rel *bind_table_reference(Scope *parent, const AstTable *table, RangeList *ranges);
const Rel *bind_named_table(Scope *parent, const AstTable *ast, Range *range);
const Rel *bind_pivot(Scope *parent, const AstPivot *ast);
const Rel *bind_unpivot(Scope *parent, const AstUnpivot *ast);
