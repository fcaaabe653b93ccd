/* build.h: the grammar's actions. Private to this floor. A builder records any failure and may then return NULL; the
 * grammar stops before its next action. Builders that make a node raise the depth of `place` and check it. */
#pragma once
#include "sql/parse_state.h"

/* Nodes are built in place, and are constant only to their readers. */
#define NEW(T, ...) ((T *)arena_copy(parser->cx, &(T){__VA_ARGS__}, 1, sizeof(T)))

bool deepen(Parser *parser, Place *place, uint32_t levels);
/* Whether `name` is `word`, in any case. */
bool name_is(AstName name, const char *word);
/* Fails unless it is. For words too rare to be keywords. */
void expect_word(Parser *parser, AstName name, const char *word);
/* A whole number from 0 to INT32_MAX. */
int64_t read_count(Parser *parser, Span span, String digits);

/* build_expression.c */

AstExpr *node_list(Parser *parser, Place *place, AstExprKind kind, const char *name, AstExprList arguments);
/* The arguments, which may be none, end at the first NULL. */
#define node(place, kind, name, ...) \
    node_list(parser, place, kind, name, expressions_of(parser, (const AstExpr *[]){__VA_ARGS__, NULL}))
AstExprList expressions_of(Parser *parser, const AstExpr *const *terminated);

AstExpr *build_leaf(Parser *parser, Place *place, AstExprKind kind, String text);
AstExpr *build_flagged(AstExpr *expr, bool flag);
AstExpr *build_negated(Parser *parser, Place *place, AstExpr *expr, bool negated);
AstExpr *build_path(Parser *parser, Place *place, AstExprKind kind, AstPath path);
AstExpr *build_parameter(Parser *parser, Place *place);
AstExpr *build_subquery(Parser *parser, Place *place, AstExprKind kind, const AstQuery *query);
/* Extends `left` if it is a chain of the same kind. */
AstExpr *build_chain(Parser *parser, Place *place, AstExprKind kind, AstExpr *left, Place left_place, AstExpr *right,
                     Place right_place);
AstExpr *build_some(Parser *parser, Place *place, const AstExpr *candidates);
AstExpr *build_comparison(Parser *parser, Place *place, const char *name, AstExpr *left, AstExpr *right);
/* `candidates` is one AST_SUBQUERY or an AST_ARRAY of values. */
AstExpr *build_quantified(Parser *parser, Place *place, const char *name, bool all, const AstExpr *value,
                          const AstExpr *candidates);

typedef struct AstMatch {
    const char *name; /* LIKE or its kin */
    const AstExpr *text, *pattern, *escape;
    bool negated, all; /* with ALL, the pattern is candidates as build_quantified takes them */
} AstMatch;

AstExpr *build_match(Parser *parser, Place *place, AstMatch match);
AstExpr *build_not_null(Parser *parser, Place *place, const AstExpr *value);
AstExpr *build_at_time_zone(Parser *parser, Place *place, const AstExpr *time, const AstExpr *zone);
AstExpr *build_case(Parser *parser, Place *place, AstExpr *operand, AstExprList branches, AstExpr *otherwise);
AstExpr *build_cast(Parser *parser, Place *place, AstExpr *value, Type type);
AstExpr *build_typed_literal(Parser *parser, Place *place, AstName type, AstExpr *text);
AstExpr *build_escape_literal(Parser *parser, Place *place, AstName letter, AstExpr *text);
AstExpr *build_interval(Parser *parser, Place *place, AstExpr *quantity, AstName unit, AstName last_unit);
bool is_difference(const AstExpr *expr);
/* (a - b) DAY TO SECOND: an AST_INTERVAL with two arguments, a and b. */
AstExpr *build_difference(Parser *parser, Place *place, const AstExpr *difference, AstName unit, AstName last_unit);
/* The star's arguments: the columns left out, then an operator REPLACE(column, value) for each replaced. */
AstExpr *build_star_changes(Parser *parser, AstExpr *star, AstExprList excluded, AstExprList replaced);
AstExpr *build_row(Parser *parser, Place *place, const AstExpr *first, AstExprList rest);
/* Each piece counts as a level, which bounds the copying. */
String join_strings(Parser *parser, Place *place, String first, String second);

/* build_call.c */

/* Also recognises the special forms that look like calls: ROW, CONVERT and so on. */
AstExpr *build_call(Parser *parser, Place *place, AstPath name, AstExprList arguments);
/* A call whose arguments were separated by keywords; `allowed` lists the functions that may be written so. */
AstExpr *build_keyword_call(Parser *parser, Place *place, AstPath name, const char *allowed, AstExprList arguments);
AstExpr *build_aggregate(Parser *parser, Place *place, AstPath name, bool distinct, AstExprList arguments,
                         AstOrderList order);
/* COUNT(t.*) */
AstExpr *build_row_count(Parser *parser, Place *place, AstPath name, const AstExpr *star);
AstExpr *build_group_concat(Parser *parser, Place *place, AstPath name, bool distinct, AstExprList values,
                            AstOrderList order, const AstExpr *separator);
AstExpr *build_trim(Parser *parser, Place *place, AstPath name, const char *function, AstExpr *text, AstExpr *set);
/* Checks that the name is CAST or one of its kin, and marks the cast if it is to give NULL for an error. */
AstExpr *build_cast_call(Parser *parser, AstPath name, AstExpr *cast);
AstExpr *build_unit(Parser *parser, AstName unit);
/* The call's clauses, to be filled in; it now ends where `place` does. After a failure, clauses that belong to nothing.
 */
AstCallClauses *clauses_of(Parser *parser, Place *place, AstExpr *call);
AstBound build_bound(AstBoundKind kind, const AstExpr *offset);

/* build_type.c */

typedef struct TypeSize {
    int64_t precision, scale; /* -1 when left out */
} TypeSize;

Type build_type(Parser *parser, AstName name, bool varying, TypeSize size);
/* YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND. */
bool is_interval_unit(AstName word);
Type build_interval_type(Parser *parser, AstName unit, AstName last_unit);
/* Whether the name is one that {fn CONVERT} takes, such as SQL_INTEGER. */
bool is_type_name(AstName name);

/* build_query.c */

typedef struct AstLimit {
    const AstExpr *limit, *offset;
} AstLimit;

typedef struct AstWith {
    AstCommonTableList tables;
    bool recursive;
} AstWith;

typedef struct AstAlias {
    AstName name;
    AstNameList columns;
} AstAlias;

AstQuery *build_query(Parser *parser, Place *place, AstQuery query);
AstQuery *build_select_all(Parser *parser, Place *place, const AstTable *table);
/* Keeps the WITH, ORDER BY and LIMIT of a query in parentheses apart from those that may follow. */
AstQuery *build_enclosed(Parser *parser, Place *place, AstQuery *query);
AstQuery *build_set_operation(Parser *parser, Place *place, AstQueryKind kind, bool all, AstQuery *left,
                              Place left_place, AstQuery *right, Place right_place);
AstQuery *finish_query(Parser *parser, Place *place, AstWith with, AstQuery *body, AstOrderList order, AstLimit limit);
/* A row sorts by its fields in turn. */
void add_sort_key(Parser *parser, AstOrderList *keys, AstOrder key);
AstTable *build_table(Parser *parser, Place *place, AstTable table);
AstTable *build_join(Parser *parser, Place *place, AstJoin join);
AstTable *build_aliased(Parser *parser, Place *place, AstTable *table, const AstAlias *alias);
AstTable *build_sample(Parser *parser, AstTable *table, AstName method, const AstExpr *percent);
AstExpr *build_grouping_item(AstExpr *expr);
/* GROUP BY items WITH ROLLUP */
AstExprList build_grouping_suffix(Parser *parser, Place *place, AstExprList items, AstName word);

/* portable_text.c */

/* Lists the name among the statement's `optional_names` if it is one. Returns it. */
AstName note_name(Parser *parser, AstName name);

/* build_statement.c */

bool statement_begin(Parser *parser);
/* Makes SHOW TABLES and its like a query of a system view. Any other name is a setting's. */
StatementKind statement_show(Parser *parser, Place *place);
void statement_end(Parser *parser, StatementKind kind, Span span);
/* Turns the statement just read into an EXPLAIN of it. */
void statement_explain(Parser *parser, AstNameList words, StatementKind kind, Span span);
AstOption *build_option(Parser *parser, Span span, AstPath name, String value);
void statement_add_options(Parser *parser, AstOptionList options);
void append_items(Parser *parser, AstItemList *list, AstItemList more);
