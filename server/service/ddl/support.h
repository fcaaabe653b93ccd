/* support.h: what the handlers in ddl.h share. They build a Table in the statement's arena, or change a copy of
 * one from the snapshot, and then put it. */
#pragma once
#include "plan/binder.h"
#include "service/ddl/ddl.h"

/* Where the statement's name puts a table or a function. */
typedef struct ObjectPlace {
    const char *schema; /* NULL if none was written */
    AstName name;
} ObjectPlace;

MUST_USE bool statement_place(Statement *statement, ObjectPlace *place);

MUST_USE ObjectId create_schema(Statement *statement, const char *name, Span span);

/* The schema that a new object goes in. A phoenix project creates it on the way. 0 on failure. */
MUST_USE ObjectId schema_for_new_object(Statement *statement, ObjectPlace place);

/* The table or view that the statement names. NULL with no error if there is none and it says IF EXISTS. */
const Table *statement_table(Statement *statement);
/* The source or stream that it names. The first gives NULL with no error if there is none; the second only if it says
 * IF EXISTS. */
const Object *statement_find_in_project(Statement *statement, ObjectKind kind);
const Object *statement_require_in_project(Statement *statement, ObjectKind kind);

/* Starts the definition of the table or view that the statement names. `existing` is the one of that name, which is
 * 42S01 unless the statement says IF NOT EXISTS or OR REPLACE. */
MUST_USE bool start_definition(Statement *statement, bool is_temporary, Table *table, const Table **existing);

/* A binder for text that is to be stored, which lists what it depends on. */
MUST_USE Binder *binder_for_stored_text(Statement *statement, DependencyList *dependencies);
/* Refuses temporary tables, and lists each table's columns in their present order, which a stored * then keeps. */
MUST_USE bool settle_dependencies(Statement *statement, DependencyList *dependencies);
MUST_USE bool refuse_cycle(Statement *statement, const Object *replaced, DependencyList dependencies);

/* The type that a column, a parameter or a result gets when it is declared so. */
Type declared_type(const Statement *statement, Type type);

/* The type of a column that is defined by a query's. */
static inline Type storable_type(Type type)
{
    return type.id == TYPE_NULL ? type_of(TYPE_VARCHAR) : type;
}

/* A copy that can be changed. */
MUST_USE bool table_copy(Context *cx, const Table *table, Table *copy);

/* Gives the column its id and appends it, unless its name is taken. */
MUST_USE bool append_column(Context *cx, Table *table, TableColumn column, Span span);
/* Checks the definition and works out its default. It leaves the key to the caller. */
MUST_USE bool define_column(Statement *statement, const AstColumnDefinition *definition, bool is_added_later,
                            TableColumn *column);
/* Keeps the key and the order pointing at their columns. */
void remove_column(Table *table, size_t position);

/* The place of [family.]name; on failure -1, with 42S22. */
ptrdiff_t find_column_at(Context *cx, const Table *table, AstPath path);

static inline AstPath path_of_name(const AstName *name)
{
    return (AstPath){(AstName *)name, 1};
}

MUST_USE bool apply_table_options(Context *cx, Table *table, AstOptionList options);

/* Defines the table's columns as those of a query, under other names if any are given. */
MUST_USE bool append_query_columns(Context *cx, Table *table, const Rel *query, AstNameList names, Span span);

/* After a view or a function is replaced: the views above it take their new types. Fails if one no longer binds. */
MUST_USE bool retype_dependent_views(Statement *statement, ObjectId replaced);

/* Phoenix's views are SELECT * of one table, and may add columns to it. This gives the table of such a view, or NULL
 * for any other. */
const Table *view_base_table(Statement *statement, const Table *view);
/* Puts the view with the columns that its * gives now. */
MUST_USE bool view_follow_table(Statement *statement, const Table *view, const Table *table);
/* Adds columns of the view to its table. */
MUST_USE bool view_add_columns(Statement *statement, ObjectId view, AstColumnDefinitionList columns, bool if_absent);

/* A sub-query would be read under the rights of the policy's subject, and so might admit more rows than was meant. */
MUST_USE bool check_fit_for_policy(Context *cx, const Expr *expr, Span span);
/* Directly or not. The caller checks for a failure. */
bool is_used_by_policy(Statement *statement, const Object *used);
