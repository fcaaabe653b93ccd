/* binder.h: the validator. It resolves names, checks types and turns a syntax tree into relational algebra.
 *
 * Tables are resolved in one place, bind/table.c, under the caller's identity. Views and users' functions are
 * expanded. Sub-queries stay as EXPR_SUBQUERY, LATERAL as a lateral join and WITH as REL_WITH, for the optimizer.
 * Everything lives in the context and points into the snapshot. Errors carry a position. */
#pragma once
#include "catalog/snapshot.h"
#include "plan/rel.h"
#include "sql/ast.h"

enum {
    BIND_MAX_COLUMNS = TABLE_MAX_COLUMNS,
    BIND_MAX_ITEMS = 4096 /* keys, aggregates or window calls in a SELECT; sub-queries in an expression */
};

#define ADDRESS_COLUMN_NAME "$ADDRESS"

/* What the caller may see of a table or a view. Zeroed means everything. */
typedef struct TableAccess {
    bool is_hidden;             /* it does not exist */
    const bool *readable;       /* for each column; the others do not exist */
    const char *policy;         /* an SQL condition over all its columns; on a table it becomes a filter of the scan */
    DependencyList policy_uses; /* the columns and functions that the condition names */
} TableAccess;

/* Any may be NULL. */
typedef struct BindHooks {
    void *argument;
    /* Asked at each mention of a table or a view, inside views too, and about names that an error might suggest. */
    bool (*authorize)(Context *cx, void *argument, const Table *table, TableAccess *access);
    /* Asked for a name that the catalog lacks; `schema` may be NULL. The plan's columns are named and have new ids.
     * NULL with no error means that there is no such view. */
    const Rel *(*find_system_view)(Context *cx, void *argument, const char *schema, const char *name);
} BindHooks;

typedef struct BindOptions {
    const Snapshot *snapshot;
    const Project *project; /* if NULL, the catalog has no tables to offer */
    BindHooks hooks;
    size_t parameter_count;
    const Expr *const *parameters; /* constants; NULL to describe the statement and infer their types */
    bool case_sensitive;
    bool with_addresses; /* each table has the column ADDRESS_COLUMN_NAME, which * leaves out */
    /* If not NULL, receives each table, view, column and user's function that the text itself names, once. */
    DependencyList *dependencies;
} BindOptions;

/* Binds any number of queries and expressions of one statement. Cheap to make. */
typedef struct Binder Binder;
MUST_USE Binder *binder_new(Context *cx, const BindOptions *options);

/* The plan's columns carry the result's names. */
MUST_USE const Rel *bind_query(Binder *binder, const AstQuery *query);

/* SELECT * of the table, view or system view. */
MUST_USE const Rel *bind_whole_table(Binder *binder, AstPath path);

/* A column that receives a value. */
typedef struct BindTarget {
    Type type;
    const Expr *default_value; /* for the keyword DEFAULT; NULL means NULL */
} BindTarget;

/* A query whose columns are converted as by expr_assign, each cell of a VALUES on its own. A wrong count is 21S01. */
MUST_USE const Rel *bind_query_into(Binder *binder, const AstQuery *query, const BindTarget *targets, size_t count);

/* The names that an expression can use. */
typedef struct Scope Scope;

/* A FROM clause. Each table is a REL_SCAN of all its columns, with its alias. */
MUST_USE const Rel *bind_from(Binder *binder, const AstTable *from, Scope **scope);
/* These named columns, which may be none. `table` qualifies them and may be NULL. `clause` is for messages: "a
 * default". */
MUST_USE Scope *scope_of_columns(Binder *binder, const char *clause, const char *table, ColumnList columns);

/* The columns of a table, with no qualifier. Those that are used count as dependencies. */
MUST_USE Scope *scope_of_table(Binder *binder, const char *clause, const Table *table);
/* These allow sub-queries, but no aggregate or window call. */
MUST_USE const Expr *bind_expression(Scope *scope, const AstExpr *ast);
MUST_USE const Expr *bind_condition(Scope *scope, const AstExpr *ast);
MUST_USE const Expr *bind_assigned(Scope *scope, const AstExpr *ast, const BindTarget *target);
MUST_USE bool bind_sort_keys(Scope *scope, AstOrderList asts, SortKeyList *keys);

/* One aggregate call, such as a model's measure. */
MUST_USE bool bind_measure(Scope *scope, const AstExpr *ast, AggregateCall *call);

/* The catalog's table or view of that name, or 42S02 with the nearest name. */
MUST_USE const Table *binder_find_table(Binder *binder, AstPath path);

/* Whether all that was bound so far gives the same rows each time: no RAND, no CURRENT_DATE. */
bool binder_is_repeatable(const Binder *binder);

/* After describing: a type for each parameter; TYPE_NULL where nothing settled it. */
const Type *binder_parameter_types(const Binder *binder);

typedef struct ColumnOrigin {
    const char *schema, *table, *column;
} ColumnOrigin;

/* Where a column of a bound query comes from; all NULL if it is computed. */
ColumnOrigin binder_column_origin(const Binder *binder, ColumnId column);
