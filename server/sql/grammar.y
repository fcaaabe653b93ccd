/* The grammar, for bison. It has no conflicts. Actions only call the builders of build.h or fill in the statement. */

%require "3.8"
%expect 0
%define api.pure full
%define api.prefix {sql_}
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.header.include {"sql/grammar.h"}
%define api.location.type {Place}
%define parse.error custom
%locations
%param {Parser *parser}

%code requires {
#include "sql/build.h"
}

%code {
#include "sql/lexer.h"
#include "sql/syntax_error.h"

#define YYMAXDEPTH 50000

/* Bison runs this before each action, so no action sees the result of one that failed. */
#define YYLLOC_DEFAULT(place, symbols, count)    \
    do {                                         \
        if (UNLIKELY(failed(parser->cx)))        \
            YYABORT;                             \
        (place) = cover(symbols, count);         \
    } while (0)

#define STATEMENT (parser->statement)
#define PUSH(list, ...) list_push(parser->cx, &(list), __VA_ARGS__)
#define START(list, ...) (memset(&(list), 0, sizeof(list)), PUSH(list, __VA_ARGS__))
#define CLEAR(value) memset(&(value), 0, sizeof(value))
#define EXPRESSIONS(...) expressions_of(parser, (const AstExpr *[]){__VA_ARGS__, NULL})
#define OPERATOR(place, name, ...) node(&(place), AST_OPERATOR, name, __VA_ARGS__)

/* symbols[0] is the one before the rule. */
static inline Place cover(const Place *symbols, int count)
{
    if (count == 1)
        return symbols[1];
    Place place = {.span = symbols[count > 0].span};
    uint32_t end = symbols[count].span.offset + symbols[count].span.length;
    if (count == 0)
        place.span.offset = end;
    place.span.length = end - place.span.offset;
    for (int i = 1; i <= count; i++)
        place.depth = MAX(place.depth, symbols[i].depth);
    return place;
}

/* Bison calls this only when its stack is full. */
static void sql_error(const Place *place, Parser *parser, const char *message)
{
    (void)message;
    deepen(parser, &(Place){.span = place->span}, SQL_MAX_DEPTH + 1);
}
}

/* Every member is small, since bison copies the union at each step. */
%union {
    bool flag;
    int choice;
    const char *word;
    String text;
    Type type;
    TypeSize size;
    AstName name;
    AstNameList names;
    AstPathList paths;
    AstExpr *expr;
    AstExprList exprs;
    AstItem item;
    AstItemList items;
    AstOrder order;
    AstOrderList orders;
    AstBound bound;
    AstFrame *frame;
    AstWindow *window;
    AstWindowList windows;
    AstGroupBy group_by;
    AstLimit limit;
    AstWith with;
    AstCommonTable *common_table;
    AstCommonTableList common_tables;
    AstSelect *select;
    AstQuery *query;
    AstTable *table;
    AstAlias *alias;
    AstUnpivotEntry unpivot_entry;
    AstUnpivotEntryList unpivot_entries;
    AstOption *option;
    AstOptionList options;
    AstColumnDefinition *column;
    AstColumnDefinitionList columns;
    AstKeyColumnList key_columns;
    AstConstraint *constraint;
    AstAssignmentList assignments;
    AstMergeClause *merge_clause;
    AstPrincipal principal;
    AstPrincipalList principals;
    StatementKind kind;
}

%token END_OF_TEXT 0 "the end of the statement"
%token READ_STATEMENTS READ_QUERY READ_EXPRESSION READ_TABLES READ_TYPE
%token <name> WORD "a name" QUOTED_NAME "a quoted name"
%token <text> NUMBER "a number" STRING "a string" BINARY "a binary string"
%token OPEN "(" CLOSE ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}" COMMA "," DOT "."
    SEMICOLON ";" PARAMETER "?" PLUS "+" DASH "-" STAR "*" SLASH "/" PERCENT "%" AMPERSAND "&" BAR "|" CARET "^"
    TILDE "~" SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
    CONCATENATE "||" TWO_COLONS "::" EQUAL "=" UNEQUAL "<>" LESS "<" AT_MOST "<=" GREATER ">" AT_LEAST ">="
    NULL_SAFE_EQUAL "<=>" NOT_TILDE "!~" TILDE_STAR "~*" NOT_TILDE_STAR "!~*"
/* The lexer gives these only where the words after them settle their meaning. */
%token TOP TABLE_INDEX "TABLE INDEX" AT_TIME_ZONE "AT TIME ZONE"
/* YEAR, DAY or another field of an interval, straight after (a - b). */
%token <name> DIFFERENCE_FIELD "a field of an interval"

/* Keywords, in three runs whose ends lexer.h names. These are reserved: */
%token <name> ALL AND ANY AS ASYMMETRIC BETWEEN BOTH CASE COLUMN CONSTRAINT CROSS DISTINCT ELSE EXCEPT EXISTS FALSE FETCH FOR
    FROM FULL GROUP HAVING IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEADING LEFT LIKE NATURAL NOT NULL ON OR
    ORDER OUTER RIGHT SELECT SOME SYMMETRIC TABLE THEN TO TRAILING TRUE UNION UNIQUE USING VALUES WHEN WHERE WITH
/* These may be any name but an alias without AS (see clause_keyword): */
%token <name> ANTI APPLY CONTAINS DIMENSIONS END EQUALS ESCAPE EXCLUDE FILTER IGNORE ILIKE IMMEDIATELY ISNULL LIMIT
    MEASURES MINUS NOTNULL OFFSET OVER OVERLAPS PARTITION PIVOT PRECEDES PRECISION QUALIFY REGEXP RESPECT RLIKE SEMI
    SEPARATOR SET SIMILAR SUCCEEDS TABLESAMPLE UNPIVOT VARYING WINDOW WITHIN WITHOUT
/* These may be any name (see free_keyword): */
%token <name> ACCELERATE ADD AGGREGATE ALTER ARRAY ASC ASYNC BEGIN BUILD BY CANCEL CASCADE CHECKPOINT COMMIT COMPACT
    COPY CREATE CURRENT DEFAULT DELETE DESC DESCRIBE DROP DUPLICATE EXPLAIN FIRST FN FOLLOWING FOREIGN FUNCTION GLOBAL
    GRANT GROUPING GROUPS HIERARCHY HISTORY IF IMMUTABLE INCLUDE INDEX INDEXES INSERT JOB JOINT KEY KILL LAST LOCAL
    MANDATORY MATCHED MERGE MODEL NEXT NO NULLS OJ ONLY PASSWORD PAUSE PLACING POLICY POSITION PRECEDING PRIMARY
    PROJECT QUERY RANGE RECOMMEND RECURSIVE REFERENCES REFRESH RENAME REPLACE RESET RESTRICT RESUME RETURN RETURNS
    REVOKE ROLLBACK ROW ROWS SCHEMA SEGMENTS SETS SHOW SOURCE SPLIT START STREAM SYNC TEMP TEMPORARY TIES TOKEN TRANSACTION
    TRUNCATE UNKNOWN UPDATE UPDATE_ONLY UPSERT USER VERIFY VIEW WORK

%type <flag> match match_ignoring_case negation symmetry set_quantifier direction unpivot_nulls
%type <choice> null_order frame_unit frame_exclusion join_kind
%type <word> comparison pattern_operator period_operator truth_test trim_side
%type <text> string option_value literal_text
%type <type> type
%type <size> type_size
%type <name> name bare_name clause_keyword free_keyword reserved_function interval_field alias window_base
    account option_keyword privilege_name constraint_name
%type <names> path names name_list optional_name_list function_name name_or_list option_name accounts explain_words
%type <paths> paths optional_columns
%type <expr> parenthesized expr term primary predicate string_literal number call invocation candidates case_operand case_else
    interval interval_quantity pattern_escape where having qualify top row_count grouping_item star unpivot_label
    fetch replacement case_test merge_condition statement_limit
%type <exprs> exclusions replacements replacement_list exprs optional_exprs expr_list case_branches partition groups grouping_items files
%type <item> item select_item
%type <items> items select_items item_list
%type <order> sort_key
%type <orders> sort_keys order_by optional_order_by
%type <bound> frame_bound
%type <frame> frame
%type <window> window named_window
%type <windows> windows named_windows
%type <group_by> group_by
%type <limit> limit optional_limit
%type <with> with
%type <common_table> common_table
%type <common_tables> common_tables
%type <select> select_head
%type <query> query bare_query enclosed_query query_body simple_query
%type <table> from tables table joined_table table_primary table_factor target
%type <alias> table_alias
%type <unpivot_entry> unpivot_entry
%type <unpivot_entries> unpivot_entries
%type <option> option setting
%type <options> options settings option_list optional_options
%type <column> column_head column_definition
%type <columns> column_definitions
%type <key_columns> key_columns
%type <constraint> constraint constraint_body
%type <assignments> assignments
%type <merge_clause> merge_clause
%type <principal> principal
%type <principals> principals
%type <kind> statement explainable write_statement insert_verb copy_statement session_statement definition_statement
    creation model_statement index_kind segment_verb source_statement stream_statement access_statement dropped_kind

/* The EXCEPT after a star lists columns. */
%precedence WHOLE_STAR
%left UNION EXCEPT MINUS
%left INTERSECT
%precedence LIMIT OFFSET QUALIFY WINDOW
%left OR
%left AND
%precedence NOT
%left IS ISNULL NOTNULL
%left "=" "<>" "<" "<=" ">" ">=" "<=>"
%left "||"
%left "|" "^"
%left "&"
%left "<<" ">>"
%left "+" "-"
%left "*" "/" "%"
%left "AT TIME ZONE"
%precedence SIGN
%precedence "::"
/* A rule marked SHORTER gives way to a longer one that goes on with one of the tokens below it. */
%precedence SHORTER
%precedence "(" ")" WORD TO WITH IGNORE RESPECT

%%

start
    : READ_STATEMENTS statements
    | READ_QUERY query { parser->result.query = $2; }
    | READ_EXPRESSION expr { parser->result.expr = $2; }
    | READ_TABLES tables { parser->result.table = $2; }
    | READ_TYPE type { parser->result.type = $2; }
    ;

statements
    : optional_statement
    | statements separator optional_statement
    ;

separator: ";" { statement_begin(parser); } ;

optional_statement
    : %empty
    | statement { statement_end(parser, $1, @1.span); }
    ;

statement
    : explainable
    | EXPLAIN explain_words explainable { statement_explain(parser, $2, $3, @3.span); $$ = STATEMENT_EXPLAIN; }
    | copy_statement
    | session_statement
    | definition_statement
    | model_statement
    | source_statement
    | stream_statement
    | access_statement
    ;

explainable
    : query { STATEMENT->query = $1; $$ = STATEMENT_QUERY; }
    | write_statement
    ;

explain_words
    : %empty { CLEAR($$); }
    | explain_words WORD { $$ = $1; PUSH($$, $2); }
    | explain_words FOR
    | explain_words WITHOUT WORD FOR
        { expect_word(parser, $3, "IMPLEMENTATION"); PUSH($$, (AstName){"LOGICAL", @2.span}); }
    ;

/* Names */

name: bare_name | clause_keyword { $$ = note_name(parser, $1); } ;

bare_name
    : WORD { $$ = note_name(parser, $1); }
    | QUOTED_NAME { $$ = note_name(parser, $1); }
    | free_keyword { $$ = note_name(parser, $1); }
    ;

path
    : name { START($$, $1); }
    | path "." name { $$ = $1; PUSH($$, $3); }
    ;

paths
    : path { START($$, $1); }
    | paths "," path { $$ = $1; PUSH($$, $3); }
    ;

names
    : name { START($$, $1); }
    | names "," name { $$ = $1; PUSH($$, $3); }
    ;

name_list: "(" names ")" { $$ = $2; } ;

optional_name_list: %empty { CLEAR($$); } | name_list ;

name_or_list: name { START($$, $1); } | name_list ;

clause_keyword
    : ANTI | APPLY | DIMENSIONS | END | ESCAPE | EXCLUDE | FILTER | IGNORE | ILIKE | LIMIT | MEASURES | MINUS | OFFSET
    | OVER | OVERLAPS | PARTITION | PIVOT | PRECISION | QUALIFY | REGEXP | RESPECT | RLIKE | SEMI | SET | SIMILAR
    | TABLESAMPLE | UNPIVOT | VARYING | WINDOW | WITHIN | WITHOUT
    | CONTAINS | EQUALS | IMMEDIATELY | ISNULL | NOTNULL | PRECEDES | SEPARATOR | SUCCEEDS
    ;

free_keyword
    : ACCELERATE | ADD | AGGREGATE | ALTER | ARRAY | ASC | ASYNC | BEGIN | BUILD | BY | CANCEL | CASCADE | CHECKPOINT
    | COMMIT | COMPACT | COPY | CREATE | CURRENT | DEFAULT | DELETE | DESC | DESCRIBE | DROP | DUPLICATE | EXPLAIN
    | FIRST | FN | FOLLOWING | FOREIGN | FUNCTION | GLOBAL | GRANT | GROUPING | GROUPS | HIERARCHY | HISTORY | IF
    | IMMUTABLE | INCLUDE | INDEX | INDEXES | INSERT | JOB | JOINT | KEY | KILL | LAST | LOCAL | MANDATORY | MATCHED
    | MERGE | MODEL | NEXT | NO | NULLS | OJ | ONLY | PASSWORD | PAUSE | PLACING | POLICY | POSITION %prec SHORTER | PRECEDING
    | PRIMARY | PROJECT | QUERY | RANGE | RECOMMEND | RECURSIVE | REFERENCES | REFRESH | RENAME | REPLACE | RESET
    | RESTRICT | RESUME | RETURN | RETURNS | REVOKE | ROLLBACK | ROW | ROWS | SCHEMA | SEGMENTS | SETS | SHOW | SPLIT
    | SOURCE | START | STREAM | SYNC | TEMP | TEMPORARY | TIES | TOKEN | TRANSACTION | TRUNCATE | UNKNOWN | UPDATE | UPDATE_ONLY
    | UPSERT | USER | VERIFY | VIEW | WORK
    ;

/* Types */

type
    : WORD type_size { $$ = build_type(parser, $1, false, $2); }
    | WORD VARYING type_size { $$ = build_type(parser, $1, true, $3); }
    | WORD PRECISION { expect_word(parser, $1, "DOUBLE"); $$ = type_of(TYPE_DOUBLE); }
    | WORD type_size WITHOUT WORD WORD
        { expect_word(parser, $4, "TIME"); expect_word(parser, $5, "ZONE"); $$ = build_type(parser, $1, false, $2); }
    | INTERVAL interval_field %prec SHORTER { $$ = build_interval_type(parser, $2, (AstName){0}); }
    | INTERVAL interval_field TO interval_field { $$ = build_interval_type(parser, $2, $4); }
    ;

type_size
    : %empty { $$ = (TypeSize){-1, -1}; }
    | "(" NUMBER ")" { $$ = (TypeSize){read_count(parser, @2.span, $2), -1}; }
    | "(" NUMBER "," NUMBER ")" { $$ = (TypeSize){read_count(parser, @2.span, $2), read_count(parser, @4.span, $4)}; }
    ;

interval_field: WORD type_size { $$ = $1; } ;

/* Expressions */

expr
    : term
    | predicate
    | expr OR expr { $$ = build_chain(parser, &@$, AST_OR, $1, @1, $3, @3); }
    | expr AND expr { $$ = build_chain(parser, &@$, AST_AND, $1, @1, $3, @3); }
    | NOT expr { $$ = build_negated(parser, &@$, $2, true); }
    | expr comparison expr %prec "=" { $$ = build_comparison(parser, &@$, $2, $1, $3); }
    | expr comparison ALL candidates { $$ = build_quantified(parser, &@$, $2, true, $1, $4); }
    | expr "<=>" expr { $$ = OPERATOR(@$, "IS NOT DISTINCT FROM", $1, $3); }
    | expr IS NULL { $$ = OPERATOR(@$, "IS NULL", $1); }
    | expr ISNULL { $$ = OPERATOR(@$, "IS NULL", $1); }
    | expr IS NOT NULL { $$ = build_not_null(parser, &@$, $1); }
    | expr NOTNULL { $$ = build_not_null(parser, &@$, $1); }
    | expr IS negation truth_test { $$ = build_negated(parser, &@$, OPERATOR(@$, $4, $1), $3); }
    | expr IS negation DISTINCT FROM expr %prec IS
        { $$ = build_negated(parser, &@$, OPERATOR(@$, "IS NOT DISTINCT FROM", $1, $6), !$3); }
    ;

comparison
    : "=" { $$ = "="; }
    | "<>" { $$ = "<>"; }
    | "<" { $$ = "<"; }
    | "<=" { $$ = "<="; }
    | ">" { $$ = ">"; }
    | ">=" { $$ = ">="; }
    ;

truth_test
    : UNKNOWN { $$ = "IS NULL"; }
    | TRUE { $$ = "IS TRUE"; }
    | FALSE { $$ = "IS FALSE"; }
    ;

predicate
    : term negation IN candidates
        { $$ = build_negated(parser, &@$, build_quantified(parser, &@$, "=", false, $1, $4), $2); }
    | term negation BETWEEN symmetry term AND term
        { $$ = build_negated(parser, &@$, build_flagged(node(&@$, AST_BETWEEN, NULL, $1, $5, $7), $4), $2); }
    | term negation pattern_operator term pattern_escape
        { $$ = build_match(parser, &@$, (AstMatch){$3, $1, $4, $5, .negated = $2}); }
    | term negation pattern_operator ALL candidates pattern_escape
        { $$ = build_match(parser, &@$, (AstMatch){$3, $1, $5, $6, .negated = $2, .all = true}); }
    | term match term { $$ = build_negated(parser, &@$, OPERATOR(@$, "RLIKE", $1, $3), $2); }
    | term match_ignoring_case term
        {
            const AstExpr *flags = build_leaf(parser, &@2, AST_STRING, STRING("i"));
            $$ = build_negated(parser, &@$, OPERATOR(@$, "RLIKE", $1, $3, flags), $2);
        }
    | term period_operator term { $$ = OPERATOR(@$, $2, $1, $3); }
    ;

period_operator
    : OVERLAPS { $$ = "OVERLAPS"; }
    | CONTAINS { $$ = "CONTAINS"; }
    | EQUALS { $$ = "EQUALS"; }
    | PRECEDES { $$ = "PRECEDES"; }
    | SUCCEEDS { $$ = "SUCCEEDS"; }
    | IMMEDIATELY PRECEDES { $$ = "IMMEDIATELY PRECEDES"; }
    | IMMEDIATELY SUCCEEDS { $$ = "IMMEDIATELY SUCCEEDS"; }
    ;

/* Their value says whether the match is negated. */
match: "~" { $$ = false; } | "!~" { $$ = true; } ;

match_ignoring_case: "~*" { $$ = false; } | "!~*" { $$ = true; } ;

negation: %empty { $$ = false; } | NOT { $$ = true; } ;

symmetry: %empty { $$ = false; } | ASYMMETRIC { $$ = false; } | SYMMETRIC { $$ = true; } ;

candidates
    : enclosed_query { $$ = build_subquery(parser, &@$, AST_SUBQUERY, $1); }
    | expr_list { $$ = node_list(parser, &@$, AST_ARRAY, NULL, $1); }
    ;

pattern_operator
    : LIKE { $$ = "LIKE"; }
    | ILIKE { $$ = "ILIKE"; }
    | RLIKE { $$ = "RLIKE"; }
    | REGEXP { $$ = "RLIKE"; }
    | SIMILAR TO { $$ = "SIMILAR TO"; }
    ;

pattern_escape
    : %empty { $$ = NULL; }
    | ESCAPE term { $$ = $2; }
    | "{" ESCAPE term "}" { $$ = $3; }
    ;

term
    : primary
    | term "+" term { $$ = OPERATOR(@$, "+", $1, $3); }
    | term "-" term { $$ = OPERATOR(@$, "-", $1, $3); }
    | term "*" term { $$ = OPERATOR(@$, "*", $1, $3); }
    | term "/" term { $$ = OPERATOR(@$, "/", $1, $3); }
    | term "%" term { $$ = OPERATOR(@$, "MOD", $1, $3); }
    | term "||" term { $$ = OPERATOR(@$, "||", $1, $3); }
    | term "&" term { $$ = OPERATOR(@$, "BITAND", $1, $3); }
    | term "|" term { $$ = OPERATOR(@$, "BITOR", $1, $3); }
    | term "^" term { $$ = OPERATOR(@$, "BITXOR", $1, $3); }
    | term "<<" term { $$ = OPERATOR(@$, "LEFTSHIFT", $1, $3); }
    | term ">>" term { $$ = OPERATOR(@$, "RIGHTSHIFT", $1, $3); }
    | term "AT TIME ZONE" term { $$ = build_at_time_zone(parser, &@$, $1, $3); }
    | "~" term %prec SIGN { $$ = OPERATOR(@$, "BITNOT", $2); }
    | "-" term %prec SIGN { $$ = OPERATOR(@$, "-", $2); }
    | "+" term %prec SIGN { $$ = OPERATOR(@$, "+", $2); }
    | term "::" type { $$ = build_cast(parser, &@$, $1, $3); }
    | term "::" INTERVAL %prec SHORTER { $$ = build_interval(parser, &@$, $1, (AstName){0}, (AstName){0}); }
    ;

primary
    : path { $$ = build_path(parser, &@$, AST_COLUMN, $1); }
    | number
    | string_literal
    | BINARY { $$ = build_leaf(parser, &@$, AST_BINARY, $1); }
    | NULL { $$ = build_leaf(parser, &@$, AST_NULL, (String){0}); }
    | TRUE { $$ = build_flagged(build_leaf(parser, &@$, AST_BOOLEAN, (String){0}), true); }
    | FALSE { $$ = build_leaf(parser, &@$, AST_BOOLEAN, (String){0}); }
    | WORD string_literal { $$ = build_typed_literal(parser, &@$, $1, $2); }
    | WORD WITHOUT WORD WORD string_literal
        { expect_word(parser, $3, "TIME"); expect_word(parser, $4, "ZONE"); $$ = build_typed_literal(parser, &@$, $1, $5); }
    | interval
    | call %prec SHORTER
    | EXISTS enclosed_query { $$ = build_subquery(parser, &@$, AST_EXISTS, $2); }
    | UNIQUE enclosed_query { $$ = build_subquery(parser, &@$, AST_UNIQUE, $2); }
    | parenthesized
    | parenthesized DIFFERENCE_FIELD type_size %prec SHORTER { $$ = build_difference(parser, &@$, $1, $2, (AstName){0}); }
    | parenthesized DIFFERENCE_FIELD type_size TO interval_field { $$ = build_difference(parser, &@$, $1, $2, $5); }
    | "(" expr "," exprs ")" { $$ = build_row(parser, &@$, $2, $4); }
    | enclosed_query %prec SHORTER { $$ = build_subquery(parser, &@$, AST_SUBQUERY, $1); }
    | ARRAY "[" optional_exprs "]" { $$ = node_list(parser, &@$, AST_ARRAY, NULL, $3); }
    | CASE case_operand case_branches case_else END { $$ = build_case(parser, &@$, $2, $3, $4); }
    | "{" WORD string_literal "}" { $$ = build_escape_literal(parser, &@$, $2, $3); }
    | "{" interval "}" { $$ = $2; }
    | "{" FN primary "}" { $$ = $3; $$->flag |= $$->kind == AST_CALL; $$->span = @$.span; }
    ;

/* Bison reduces this without reading ahead, so the lexer learns of the difference before the word that follows it. */
parenthesized: "(" expr ")" { $$ = $2; parser->follows_difference = is_difference($2); } ;

number
    : NUMBER { $$ = build_leaf(parser, &@$, AST_NUMBER, $1); }
    | "?" { $$ = build_parameter(parser, &@$); }
    ;

string_literal: string { $$ = build_leaf(parser, &@$, AST_STRING, $1); } ;

string
    : STRING
    | string STRING { $$ = join_strings(parser, &@$, $1, $2); }
    ;

interval
    : INTERVAL string_literal %prec SHORTER { $$ = build_interval(parser, &@$, $2, (AstName){0}, (AstName){0}); }
    | INTERVAL string_literal interval_field %prec SHORTER { $$ = build_interval(parser, &@$, $2, $3, (AstName){0}); }
    | INTERVAL string_literal interval_field TO interval_field { $$ = build_interval(parser, &@$, $2, $3, $5); }
    | INTERVAL interval_quantity interval_field %prec SHORTER
        { $$ = build_interval(parser, &@$, $2, $3, (AstName){0}); }
    | INTERVAL interval_quantity interval_field TO interval_field { $$ = build_interval(parser, &@$, $2, $3, $5); }
    ;

interval_quantity
    : number
    | invocation
    | path { $$ = build_path(parser, &@$, AST_COLUMN, $1); }
    | "(" expr ")" { $$ = $2; }
    | "-" interval_quantity { $$ = OPERATOR(@$, "-", $2); }
    | "-" string_literal { $$ = OPERATOR(@$, "-", $2); }
    | "+" interval_quantity { $$ = $2; }
    | "+" string_literal { $$ = $2; }
    ;

case_operand: %empty { $$ = NULL; } | expr ;

case_branches
    : WHEN case_test THEN expr { $$ = EXPRESSIONS($2, $4); }
    | case_branches WHEN case_test THEN expr { $$ = $1; PUSH($$, $3); PUSH($$, $5); }
    ;

case_test: expr | expr "," exprs { $$ = build_row(parser, &@$, $1, $3); } ;

case_else: %empty { $$ = NULL; } | ELSE expr { $$ = $2; } ;

exprs
    : expr { START($$, $1); }
    | exprs "," expr { $$ = $1; PUSH($$, $3); }
    ;

optional_exprs: %empty { CLEAR($$); } | exprs ;

expr_list: "(" exprs ")" { $$ = $2; } ;

/* Calls */

call
    : invocation
    | call WITHIN GROUP "(" order_by ")"
        { $$ = $1; clauses_of(parser, &@$, $1)->order = $5; }
    | call WITHIN DISTINCT expr_list { $$ = $1; clauses_of(parser, &@$, $1)->within_distinct = $4; }
    | call FILTER "(" WHERE expr ")" { $$ = $1; clauses_of(parser, &@$, $1)->filter = $5; }
    | call FILTER "(" expr ")" { $$ = $1; clauses_of(parser, &@$, $1)->filter = $4; }
    | call IGNORE NULLS { $$ = $1; clauses_of(parser, &@$, $1)->ignore_nulls = true; }
    | call RESPECT NULLS { $$ = $1; clauses_of(parser, &@$, $1)->ignore_nulls = false; }
    | call OVER window { $$ = $1; clauses_of(parser, &@$, $1)->over = $3; }
    | call OVER name { $$ = $1; clauses_of(parser, &@$, $1)->over = NEW(AstWindow, .span = @3.span, .base = $3); }
    ;

function_name
    : path
    | reserved_function { START($$, $1); }
    ;

reserved_function: LEFT | RIGHT ;

invocation
    : function_name "(" ")" { $$ = build_call(parser, &@$, $1, (AstExprList){0}); }
    | function_name "(" exprs ")" { $$ = build_call(parser, &@$, $1, $3); }
    | some candidates { $$ = build_some(parser, &@$, $2); }
    | function_name "(" "*" ")"
        { $$ = build_call(parser, &@$, $1, (AstExprList){0}); clauses_of(parser, &@$, $$)->star = true; }
    | function_name "(" path "." "*" ")"
        { $$ = build_row_count(parser, &@$, $1, build_path(parser, &@3, AST_STAR, $3)); }
    | function_name "(" exprs optional_order_by SEPARATOR expr ")"
        { $$ = build_group_concat(parser, &@$, $1, false, $3, $4, $6); }
    | function_name "(" DISTINCT exprs optional_order_by SEPARATOR expr ")"
        { $$ = build_group_concat(parser, &@$, $1, true, $4, $5, $7); }
    | function_name "(" ALL exprs optional_order_by ")" { $$ = build_aggregate(parser, &@$, $1, false, $4, $5); }
    | function_name "(" DISTINCT exprs optional_order_by ")" { $$ = build_aggregate(parser, &@$, $1, true, $4, $5); }
    | function_name "(" exprs order_by ")" { $$ = build_aggregate(parser, &@$, $1, false, $3, $4); }
    | function_name "(" exprs IGNORE NULLS ")"
        { $$ = build_call(parser, &@$, $1, $3); clauses_of(parser, &@$, $$)->ignore_nulls = true; }
    | function_name "(" exprs RESPECT NULLS ")" { $$ = build_call(parser, &@$, $1, $3); }
    | function_name "(" expr AS type ")" { $$ = build_cast_call(parser, $1, build_cast(parser, &@$, $3, $5)); }
    | function_name "(" expr AS INTERVAL ")"
        { $$ = build_cast_call(parser, $1, build_interval(parser, &@$, $3, (AstName){0}, (AstName){0})); }
    | function_name "(" expr FROM expr ")"
        { $$ = build_keyword_call(parser, &@$, $1, " EXTRACT SUBSTRING SUBSTR TRIM ", EXPRESSIONS($3, $5)); }
    | function_name "(" expr FROM expr FOR expr ")"
        { $$ = build_keyword_call(parser, &@$, $1, " SUBSTRING SUBSTR ", EXPRESSIONS($3, $5, $7)); }
    | function_name "(" expr FOR expr ")"
        {
            const AstExpr *start = build_leaf(parser, &@4, AST_NUMBER, STRING("1"));
            $$ = build_keyword_call(parser, &@$, $1, " SUBSTRING SUBSTR ", EXPRESSIONS($3, start, $5));
        }
    | function_name "(" expr TO WORD ")"
        { $$ = build_keyword_call(parser, &@$, $1, " FLOOR CEIL CEILING ", EXPRESSIONS($3, build_unit(parser, $5))); }
    | function_name "(" expr PLACING expr FROM expr ")"
        { $$ = build_keyword_call(parser, &@$, $1, " OVERLAY ", EXPRESSIONS($3, $5, $7)); }
    | function_name "(" expr PLACING expr FROM expr FOR expr ")"
        { $$ = build_keyword_call(parser, &@$, $1, " OVERLAY ", EXPRESSIONS($3, $5, $7, $9)); }
    | function_name "(" trim_side expr FROM expr ")" { $$ = build_trim(parser, &@$, $1, $3, $6, $4); }
    | function_name "(" trim_side FROM expr ")" { $$ = build_trim(parser, &@$, $1, $3, $5, NULL); }
    | function_name "(" trim_side expr ")" { $$ = build_trim(parser, &@$, $1, $3, $4, NULL); }
    | function_name "(" FROM expr ")" { $$ = build_trim(parser, &@$, $1, "TRIM", $4, NULL); }
    | POSITION "(" term IN term ")" { $$ = node(&@$, AST_CALL, "POSITION", $3, $5); }
    | POSITION "(" term IN term FROM term ")" { $$ = node(&@$, AST_CALL, "POSITION", $3, $5, $7); }
    | POSITION "(" term "," term ")" { $$ = node(&@$, AST_CALL, "POSITION", $3, $5); }
    | POSITION "(" term "," term "," term ")" { $$ = node(&@$, AST_CALL, "POSITION", $3, $5, $7); }
    ;

some: SOME | ANY ;

trim_side: BOTH { $$ = "TRIM"; } | LEADING { $$ = "LTRIM"; } | TRAILING { $$ = "RTRIM"; } ;

window
    : "(" window_base partition optional_order_by frame ")"
        { $$ = NEW(AstWindow, .span = @$.span, .base = $2, .partition = $3, .order = $4, .frame = $5); }
    ;

window_base
    : %empty { CLEAR($$); }
    | WORD { $$ = note_name(parser, $1); }
    | QUOTED_NAME { $$ = note_name(parser, $1); }
    ;

partition: %empty { CLEAR($$); } | PARTITION BY exprs { $$ = $3; } ;

frame
    : %empty { $$ = NULL; }
    | frame_unit frame_bound frame_exclusion
        { $$ = NEW(AstFrame, .unit = $1, .start = $2, .end.kind = AST_CURRENT_ROW, .exclusion = $3); }
    | frame_unit BETWEEN frame_bound AND frame_bound frame_exclusion
        { $$ = NEW(AstFrame, .unit = $1, .start = $3, .end = $5, .exclusion = $6); }
    ;

frame_unit: ROWS { $$ = AST_FRAME_ROWS; } | RANGE { $$ = AST_FRAME_RANGE; } | GROUPS { $$ = AST_FRAME_GROUPS; } ;

frame_bound
    : CURRENT ROW { $$ = (AstBound){.kind = AST_CURRENT_ROW}; }
    | term PRECEDING { $$ = build_bound(AST_PRECEDING, $1); }
    | term FOLLOWING { $$ = build_bound(AST_FOLLOWING, $1); }
    ;

frame_exclusion
    : %empty { $$ = AST_EXCLUDE_NO_OTHERS; }
    | EXCLUDE NO WORD { expect_word(parser, $3, "OTHERS"); $$ = AST_EXCLUDE_NO_OTHERS; }
    | EXCLUDE CURRENT ROW { $$ = AST_EXCLUDE_CURRENT_ROW; }
    | EXCLUDE GROUP { $$ = AST_EXCLUDE_GROUP; }
    | EXCLUDE TIES { $$ = AST_EXCLUDE_TIES; }
    ;

/* Queries. Parentheses around a query belong to the query for as long as they can. */

query: bare_query | enclosed_query { $$ = build_enclosed(parser, &@$, $1); } ;

enclosed_query
    : "(" bare_query ")" { $$ = $2; }
    | "(" enclosed_query ")" { $$ = $2; }
    ;

bare_query
    : simple_query
    | query_body order_by optional_limit { $$ = finish_query(parser, &@$, (AstWith){0}, $1, $2, $3); }
    | query_body limit { $$ = finish_query(parser, &@$, (AstWith){0}, $1, (AstOrderList){0}, $2); }
    | with query_body optional_order_by optional_limit { $$ = finish_query(parser, &@$, $1, $2, $3, $4); }
    ;

query_body: simple_query | enclosed_query { $$ = build_enclosed(parser, &@$, $1); } ;

simple_query
    : select_head top select_items from where group_by having windows qualify
        {
            *$1 = (AstSelect){$1->distinct, $1->distinct_on, $3, $4, $5, $6, $7, $8, $9};
            $$ = build_query(parser, &@$, (AstQuery){.kind = AST_QUERY_SELECT, .select = $1, .limit = $2});
        }
    | VALUES exprs { $$ = build_query(parser, &@$, (AstQuery){.kind = AST_QUERY_VALUES, .rows = $2}); }
    | TABLE path { $$ = build_select_all(parser, &@$, build_table(parser, &@$, (AstTable){.path = $2})); }
    | query_body UNION set_quantifier query_body
        { $$ = build_set_operation(parser, &@$, AST_QUERY_UNION, $3, $1, @1, $4, @4); }
    | query_body INTERSECT set_quantifier query_body
        { $$ = build_set_operation(parser, &@$, AST_QUERY_INTERSECT, $3, $1, @1, $4, @4); }
    | query_body except set_quantifier query_body %prec EXCEPT
        { $$ = build_set_operation(parser, &@$, AST_QUERY_EXCEPT, $3, $1, @1, $4, @4); }
    ;

except: EXCEPT | MINUS ;

set_quantifier: %empty { $$ = false; } | DISTINCT { $$ = false; } | ALL { $$ = true; } ;

with
    : WITH common_tables { $$ = (AstWith){$2, false}; }
    | WITH RECURSIVE common_tables { $$ = (AstWith){$3, true}; }
    ;

common_tables
    : common_table { START($$, *$1); }
    | common_tables "," common_table { $$ = $1; PUSH($$, *$3); }
    ;

common_table: name optional_name_list AS materialization enclosed_query { $$ = NEW(AstCommonTable, $1, $2, $5); } ;

/* Only a hint. */
materialization: %empty | negation WORD { expect_word(parser, $2, "MATERIALIZED"); } ;

select_head
    : SELECT { $$ = NEW(AstSelect, .distinct = false); }
    | SELECT ALL { $$ = NEW(AstSelect, .distinct = false); }
    | SELECT DISTINCT { $$ = NEW(AstSelect, .distinct = true); }
    | SELECT DISTINCT ON expr_list
        {
            $$ = NEW(AstSelect, .distinct_on = $4);
            parser->last_token = TOKEN_DISTINCT; /* so that the lexer takes TOP for the keyword */
        }
    ;

top
    : %empty { $$ = NULL; }
    | TOP number { $$ = $2; }
    | TOP "(" expr ")" { $$ = $3; }
    ;

select_items
    : select_item { START($$, $1); }
    | select_items "," select_item { $$ = $1; PUSH($$, $3); }
    ;

select_item
    : item
    | star exclusions replacements { $$ = (AstItem){.expr = build_star_changes(parser, $1, $2, $3)}; }
    ;

exclusions
    : %empty %prec WHOLE_STAR { CLEAR($$); }
    | EXCLUDE expr_list { $$ = $2; }
    | EXCLUDE path { $$ = EXPRESSIONS(build_path(parser, &@2, AST_COLUMN, $2)); }
    | EXCEPT expr_list { $$ = $2; }
    ;

replacements: %empty { CLEAR($$); } | REPLACE "(" replacement_list ")" { $$ = $3; } ;

replacement_list
    : replacement { START($$, $1); }
    | replacement_list "," replacement { $$ = $1; PUSH($$, $3); }
    ;

replacement: expr AS path { $$ = OPERATOR(@$, "REPLACE", build_path(parser, &@3, AST_COLUMN, $3), $1); } ;

star
    : "*" { $$ = build_path(parser, &@$, AST_STAR, (AstPath){0}); }
    | path "." "*" { $$ = build_path(parser, &@$, AST_STAR, $1); }
    ;

item
    : expr { $$ = (AstItem){.expr = $1}; }
    | expr alias { $$ = (AstItem){$1, $2}; }
    | expr AS STRING { $$ = (AstItem){$1, {$3.data, @3.span}}; }
    ;

alias: bare_name | AS name { $$ = $2; } | AS reserved_function { $$ = $2; } ;

items
    : item { START($$, $1); }
    | items "," item { $$ = $1; PUSH($$, $3); }
    ;

item_list: "(" items ")" { $$ = $2; } | "(" ")" { CLEAR($$); } ;

from: %empty { $$ = NULL; } | FROM tables { $$ = $2; } ;

where: %empty { $$ = NULL; } | WHERE expr { $$ = $2; } ;

having: %empty { $$ = NULL; } | HAVING expr { $$ = $2; } ;

qualify: %empty { $$ = NULL; } | QUALIFY expr { $$ = $2; } ;

group_by
    : %empty { CLEAR($$); }
    | GROUP BY groups { $$ = (AstGroupBy){.present = true, .items = $3}; }
    | GROUP BY DISTINCT groups { $$ = (AstGroupBy){.present = true, .distinct = true, .items = $4}; }
    | GROUP BY ALL groups { $$ = (AstGroupBy){.present = true, .items = $4}; }
    | GROUP BY ALL %prec SIGN { $$ = (AstGroupBy){.present = true, .all = true}; }
    ;

groups
    : grouping_items %prec SHORTER
    | grouping_items WITH WORD { $$ = build_grouping_suffix(parser, &@$, $1, $3); }
    ;

grouping_items
    : grouping_item { START($$, $1); }
    | grouping_items "," grouping_item { $$ = $1; PUSH($$, $3); }
    ;

grouping_item
    : expr { $$ = build_grouping_item($1); }
    | "(" ")" { $$ = node_list(parser, &@$, AST_ROW, NULL, (AstExprList){0}); }
    | GROUPING SETS "(" grouping_items ")" { $$ = node_list(parser, &@$, AST_GROUPING_SETS, NULL, $4); }
    ;

windows: %empty { CLEAR($$); } | WINDOW named_windows { $$ = $2; } ;

named_windows
    : named_window { START($$, $1); }
    | named_windows "," named_window { $$ = $1; PUSH($$, $3); }
    ;

named_window: name AS window { $$ = $3; $$->name = $1; } ;

order_by
    : ORDER BY sort_keys { $$ = $3; }
    | ORDER BY ALL direction null_order { START($$, (AstOrder){build_path(parser, &@3, AST_STAR, (AstPath){0}), $4, $5}); }
    ;

optional_order_by: %empty { CLEAR($$); } | order_by ;

sort_keys
    : sort_key { CLEAR($$); add_sort_key(parser, &$$, $1); }
    | sort_keys "," sort_key { $$ = $1; add_sort_key(parser, &$$, $3); }
    ;

sort_key: expr direction null_order { $$ = (AstOrder){$1, $2, $3}; } ;

direction: %empty { $$ = false; } | ASC { $$ = false; } | DESC { $$ = true; } ;

null_order
    : %empty { $$ = AST_NULLS_DEFAULT; }
    | NULLS FIRST { $$ = AST_NULLS_FIRST; }
    | NULLS LAST { $$ = AST_NULLS_LAST; }
    ;

limit
    : row_count { $$ = (AstLimit){.limit = $1}; }
    | row_count OFFSET term optional_rows { $$ = (AstLimit){$1, $3}; }
    | OFFSET term optional_rows { $$ = (AstLimit){.offset = $2}; }
    | OFFSET term optional_rows row_count { $$ = (AstLimit){$4, $2}; }
    | LIMIT term "," term { $$ = (AstLimit){$4, $2}; }
    ;

optional_limit: %empty { CLEAR($$); } | limit ;

row_count
    : LIMIT term { $$ = $2; }
    | LIMIT ALL { $$ = NULL; }
    | fetch ONLY
    | fetch WITH TIES { $$ = OPERATOR(@$, "WITH TIES", $1); }
    ;

fetch
    : FETCH first term rows { $$ = $3; }
    | FETCH first rows { $$ = build_leaf(parser, &@$, AST_NUMBER, STRING("1")); }
    ;

first: FIRST | NEXT ;

rows: ROW | ROWS ;

optional_rows: %empty | rows ;

/* Tables */

tables
    : table
    | tables "," table { $$ = build_join(parser, &@$, (AstJoin){.kind = AST_JOIN_COMMA, .left = $1, .right = $3}); }
    ;

table: table_factor | joined_table ;

joined_table
    : table join_kind table ON expr
        { $$ = build_join(parser, &@$, (AstJoin){.kind = $2, .left = $1, .right = $3, .condition = $5}); }
    | table join_kind table USING name_list
        { $$ = build_join(parser, &@$, (AstJoin){.kind = $2, .left = $1, .right = $3, .using_columns = $5}); }
    | table NATURAL join_kind table_factor
        { $$ = build_join(parser, &@$, (AstJoin){.kind = $3, .natural = true, .left = $1, .right = $4}); }
    | table CROSS JOIN table_factor { $$ = build_join(parser, &@$, (AstJoin){.left = $1, .right = $4}); }
    | table CROSS APPLY table_factor
        { $4->lateral = true; $$ = build_join(parser, &@$, (AstJoin){.left = $1, .right = $4}); }
    | table OUTER APPLY table_factor
        { $4->lateral = true; $$ = build_join(parser, &@$, (AstJoin){.kind = AST_JOIN_LEFT, .left = $1, .right = $4}); }
    ;

join_kind
    : JOIN { $$ = AST_JOIN_INNER; }
    | INNER JOIN { $$ = AST_JOIN_INNER; }
    | LEFT outer JOIN { $$ = AST_JOIN_LEFT; }
    | RIGHT outer JOIN { $$ = AST_JOIN_RIGHT; }
    | FULL outer JOIN { $$ = AST_JOIN_FULL; }
    | LEFT SEMI JOIN { $$ = AST_JOIN_SEMI; }
    | LEFT ANTI JOIN { $$ = AST_JOIN_ANTI; }
    | SEMI JOIN { $$ = AST_JOIN_SEMI; }
    | ANTI JOIN { $$ = AST_JOIN_ANTI; }
    ;

outer: %empty | OUTER ;

table_factor
    : table_primary table_alias { $$ = build_aliased(parser, &@$, $1, $2); }
    | table_factor TABLESAMPLE WORD "(" expr ")" { $$ = build_sample(parser, $1, $3, $5); }
    | table_factor PIVOT "(" items FOR name_or_list IN item_list ")" table_alias
        {
            AstTable pivot = {.kind = AST_TABLE_PIVOT, .pivot = {$1, $4, $6, $8}};
            $$ = build_aliased(parser, &@$, build_table(parser, &@$, pivot), $10);
        }
    | table_factor UNPIVOT unpivot_nulls "(" name_or_list FOR name_or_list IN "(" unpivot_entries ")" ")" table_alias
        {
            AstTable unpivot = {.kind = AST_TABLE_UNPIVOT, .unpivot = {$1, $3, $5, $7, $10}};
            $$ = build_aliased(parser, &@$, build_table(parser, &@$, unpivot), $13);
        }
    ;

table_primary
    : path { $$ = build_table(parser, &@$, (AstTable){.kind = AST_TABLE_NAMED, .path = $1}); }
    | enclosed_query %prec SHORTER { $$ = build_table(parser, &@$, (AstTable){.kind = AST_TABLE_QUERY, .query = $1}); }
    | LATERAL enclosed_query
        { $$ = build_table(parser, &@$, (AstTable){.kind = AST_TABLE_QUERY, .lateral = true, .query = $2}); }
    | "(" tables ")" { $$ = $2; }
    | "{" OJ table "}" { $$ = $3; }
    ;

table_alias
    : %empty { $$ = NULL; }
    | alias optional_name_list { $$ = NEW(AstAlias, $1, $2); }
    ;

unpivot_nulls: %empty { $$ = false; } | EXCLUDE NULLS { $$ = false; } | INCLUDE NULLS { $$ = true; } ;

unpivot_entries
    : unpivot_entry { START($$, $1); }
    | unpivot_entries "," unpivot_entry { $$ = $1; PUSH($$, $3); }
    ;

unpivot_entry: name_or_list unpivot_label { $$ = (AstUnpivotEntry){$1, $2}; } ;

unpivot_label: %empty { $$ = NULL; } | AS term { $$ = $2; } ;

/* Options */

option_list: "(" options ")" { $$ = $2; } ;

optional_options: %empty { CLEAR($$); } | option_list | WITH option_list { $$ = $2; } ;

options
    : option { START($$, *$1); }
    | options "," option { $$ = $1; PUSH($$, *$3); }
    ;

option
    : setting
    | option_name { $$ = build_option(parser, @$.span, $1, (String){0}); }
    | option_name option_value { $$ = build_option(parser, @$.span, $1, $2); }
    | option_name name_list { if (($$ = build_option(parser, @$.span, $1, (String){0}))) $$->names = $2; }
    ;

settings
    : setting { START($$, *$1); }
    | settings "," setting { $$ = $1; PUSH($$, *$3); }
    ;

setting: option_name "=" option_value { $$ = build_option(parser, @$.span, $1, $3); } ;

option_name
    : path
    | NULL { START($$, $1); }
    | STRING { START($$, (AstName){$1.data, @1.span}); }
    ;

option_value
    : literal_text
    | "-" NUMBER { $$ = join_strings(parser, &@$, STRING("-"), $2); }
    | name { $$ = string_of($1.text); }
    | option_keyword { $$ = string_of($1.text); }
    ;

option_keyword: TRUE | FALSE | ON | ALL ;

literal_text: STRING | NUMBER ;

/* Writes */

write_statement
    : insert_verb INTO object insert_source on_duplicate
    | UPDATE target SET assignments where optional_order_by statement_limit
        { STATEMENT->change = (AstChange){$2, $4, $5, $6, $7}; $$ = STATEMENT_UPDATE; }
    | DELETE FROM target where optional_order_by statement_limit
        { STATEMENT->change = (AstChange){.target = $3, .where = $4, .order = $5, .limit = $6}; $$ = STATEMENT_DELETE; }
    | MERGE INTO target USING table_factor ON expr merge_clauses
        {
            STATEMENT->merge = (AstMerge){$3, $5, $7, STATEMENT->merge.clauses};
            $$ = STATEMENT_MERGE;
        }
    ;

insert_verb: INSERT { $$ = STATEMENT_INSERT; } | UPSERT { $$ = STATEMENT_UPSERT; } ;

object: path { STATEMENT->name = $1; } ;

insert_source
    : query { STATEMENT->insert.source = $1; }
    | "(" paths ")" query { STATEMENT->insert.columns = $2; STATEMENT->insert.source = $4; }
    | DEFAULT VALUES
    ;

on_duplicate
    : %empty
    | ON DUPLICATE KEY IGNORE { STATEMENT->insert.on_duplicate = AST_DUPLICATE_IGNORE; }
    | ON DUPLICATE KEY UPDATE assignments
        { STATEMENT->insert.on_duplicate = AST_DUPLICATE_UPDATE; STATEMENT->insert.assignments = $5; }
    | ON DUPLICATE KEY UPDATE_ONLY assignments
        { STATEMENT->insert.on_duplicate = AST_DUPLICATE_UPDATE_ONLY; STATEMENT->insert.assignments = $5; }
    ;

assignments
    : path "=" expr { START($$, (AstAssignment){$1, $3}); }
    | assignments "," path "=" expr { $$ = $1; PUSH($$, (AstAssignment){$3, $5}); }
    ;

target
    : path table_alias
        {
            STATEMENT->name = $1;
            $$ = build_aliased(parser, &@$, build_table(parser, &@$, (AstTable){.path = $1}), $2);
        }
    ;

statement_limit: %empty { $$ = NULL; } | row_count ;

merge_clauses
    : merge_clause { PUSH(STATEMENT->merge.clauses, *$1); }
    | merge_clauses merge_clause { PUSH(STATEMENT->merge.clauses, *$2); }
    ;

merge_clause
    : WHEN MATCHED merge_condition THEN UPDATE SET assignments
        { $$ = NEW(AstMergeClause, AST_MERGE_UPDATE, @$.span, $3, .assignments = $7); }
    | WHEN MATCHED merge_condition THEN DELETE { $$ = NEW(AstMergeClause, AST_MERGE_DELETE, @$.span, $3); }
    | WHEN NOT MATCHED merge_condition THEN INSERT optional_columns VALUES expr_list
        { $$ = NEW(AstMergeClause, AST_MERGE_INSERT, @$.span, $4, .columns = $7, .values = $9); }
    ;

merge_condition: %empty { $$ = NULL; } | AND expr { $$ = $2; } ;

optional_columns: %empty { CLEAR($$); } | "(" paths ")" { $$ = $2; } ;

copy_statement
    : COPY object optional_columns FROM files optional_options
        { STATEMENT->copy = (AstCopy){$3, $5}; STATEMENT->options = $6; $$ = STATEMENT_COPY_FROM; }
    | COPY object optional_columns TO string_literal optional_options
        { STATEMENT->copy = (AstCopy){$3, EXPRESSIONS($5)}; STATEMENT->options = $6; $$ = STATEMENT_COPY_TO; }
    | COPY enclosed_query TO string_literal optional_options
        {
            STATEMENT->copy = (AstCopy){.files = EXPRESSIONS($4), .query = $2};
            STATEMENT->options = $5;
            $$ = STATEMENT_COPY_TO;
        }
    ;

files
    : string_literal { START($$, $1); }
    | files "," string_literal { $$ = $1; PUSH($$, $3); }
    ;

/* The connection */

session_statement
    : BEGIN transaction { $$ = STATEMENT_BEGIN; }
    | START TRANSACTION { $$ = STATEMENT_BEGIN; }
    | COMMIT transaction { $$ = STATEMENT_COMMIT; }
    | ROLLBACK transaction { $$ = STATEMENT_ROLLBACK; }
    | SET session_setting { $$ = STATEMENT_SET; }
    | RESET settings_named { $$ = STATEMENT_RESET; }
    | SHOW settings_named { $$ = statement_show(parser, &@$); }
    | KILL QUERY literal_text { STATEMENT->text = $3; $$ = STATEMENT_KILL_QUERY; }
    ;

transaction: %empty | TRANSACTION | WORK ;

settings_named: object | ALL ; /* which leaves the statement without a name */

session_setting
    : setting { PUSH(STATEMENT->options, *$1); }
    | option_name TO option_value
        { AstOption *option = build_option(parser, @$.span, $1, $3); if (option) PUSH(STATEMENT->options, *option); }
    | SCHEMA STRING { PUSH(STATEMENT->options, (AstOption){$1, $2, .span = @$.span}); }
    | WORD WORD option_value
        {
            expect_word(parser, $1, "TIME");
            expect_word(parser, $2, "ZONE");
            PUSH(STATEMENT->options, (AstOption){{"TIMEZONE", @1.span}, $3, .span = @$.span});
        }
    ;

/* Projects, schemas, tables, views and functions */

definition_statement
    : CREATE creation { $$ = $2; }
    | CREATE OR REPLACE creation { STATEMENT->or_replace = true; $$ = $4; }
    | DROP dropped_kind old_object drop_behaviour { $$ = $2; }
    | ALTER PROJECT object SET changed_options { $$ = STATEMENT_ALTER_PROJECT; }
    | ALTER TABLE old_object table_change { $$ = STATEMENT_ALTER_TABLE; }
    | ALTER VIEW old_object table_change { $$ = STATEMENT_ALTER_TABLE; }
    | TRUNCATE optional_table object { $$ = STATEMENT_TRUNCATE; }
    | COMPACT optional_table object { $$ = STATEMENT_COMPACT; }
    | CHECKPOINT { $$ = STATEMENT_CHECKPOINT; }
    | describe optional_table object { $$ = STATEMENT_DESCRIBE; }
    ;

describe: DESCRIBE | DESC ;
optional_table: %empty | TABLE ;

new_object: object | IF NOT EXISTS object { STATEMENT->if_not_exists = true; } ;

old_object: object | IF EXISTS object { STATEMENT->if_exists = true; } ;

drop_behaviour: %empty | RESTRICT | CASCADE { STATEMENT->cascade = true; } ;

dropped_kind
    : PROJECT { $$ = STATEMENT_DROP_PROJECT; }
    | SCHEMA { $$ = STATEMENT_DROP_SCHEMA; }
    | TABLE { $$ = STATEMENT_DROP_TABLE; }
    | VIEW { $$ = STATEMENT_DROP_VIEW; }
    | FUNCTION { $$ = STATEMENT_DROP_FUNCTION; }
    | MODEL { $$ = STATEMENT_DROP_MODEL; }
    | SOURCE { $$ = STATEMENT_DROP_SOURCE; }
    | STREAM { $$ = STATEMENT_DROP_STREAM; }
    ;

changed_options: settings { STATEMENT->options = $1; } | option_list { STATEMENT->options = $1; } ;

with_options: %empty | WITH option_list { STATEMENT->options = $2; } ;

creation
    : PROJECT new_object with_options { $$ = STATEMENT_CREATE_PROJECT; }
    | SCHEMA new_object { $$ = STATEMENT_CREATE_SCHEMA; }
    | table_nature TABLE new_object table_shape table_clauses table_content { $$ = STATEMENT_CREATE_TABLE; }
    | VIEW new_object view_columns AS query { STATEMENT->create_view.query = $5; $$ = STATEMENT_CREATE_VIEW; }
    | FUNCTION new_object function_parameters function_result function_body { $$ = STATEMENT_CREATE_FUNCTION; }
    | MODEL new_object FROM tables where model_clauses
        { STATEMENT->model.from = $4; STATEMENT->model.filter = $5; $$ = STATEMENT_CREATE_MODEL; }
    | index_kind new_object ON path "(" optional_exprs ")" index_clauses
        { STATEMENT->index.model = $4; STATEMENT->index.columns = $6; }
    | SOURCE new_object FROM WORD option_list
        { STATEMENT->source_kind = $4; STATEMENT->options = $5; $$ = STATEMENT_CREATE_SOURCE; }
    | STREAM new_object INTO path FROM WORD option_list
        {
            expect_word(parser, $6, "KAFKA");
            STATEMENT->stream_table = $4;
            STATEMENT->options = $7;
            $$ = STATEMENT_CREATE_STREAM;
        }
    | USER new_account password with_options { $$ = STATEMENT_CREATE_USER; }
    | GROUP new_account { $$ = STATEMENT_CREATE_GROUP; }
    | TOKEN new_account token_owner with_options { $$ = STATEMENT_CREATE_TOKEN; }
    | ROW POLICY new_object ON path TO principals USING "(" expr ")"
        { STATEMENT->policy = (AstPolicy){$5, $7, $10}; $$ = STATEMENT_CREATE_ROW_POLICY; }
    ;

table_nature
    : %empty
    | IMMUTABLE { STATEMENT->create_table.immutable = true; }
    | temporary { STATEMENT->create_table.temporary = true; }
    ;

temporary: TEMP | TEMPORARY | LOCAL TEMP | LOCAL TEMPORARY | GLOBAL TEMPORARY ;

table_shape
    : %empty
    | "(" table_elements ")"
    | name_list { STATEMENT->create_table.column_names = $1; }
    ;

/* Phoenix needs no comma before a named constraint. */
table_elements
    : table_column
    | table_elements "," table_column
    | table_elements "," constraint_body { PUSH(STATEMENT->create_table.constraints, *$3); }
    | table_elements "," constraint { PUSH(STATEMENT->create_table.constraints, *$3); }
    | table_elements constraint { PUSH(STATEMENT->create_table.constraints, *$2); }
    ;

table_column
    : column_definition { PUSH(STATEMENT->create_table.columns, *$1); }
    | column_definition REFERENCES path optional_name_list
        {
            AstConstraint key = {.span = @$.span, .references = $3, .referenced = $4};
            PUSH(key.columns, (AstKeyColumn){$1->name});
            PUSH(STATEMENT->create_table.columns, *$1);
            PUSH(STATEMENT->create_table.constraints, key);
        }
    ;

column_head
    : name type { $$ = NEW(AstColumnDefinition, .name = $1, .type = $2); }
    | name "." name type { $$ = NEW(AstColumnDefinition, .family = $1, .name = $3, .type = $4); }
    ;

column_definition
    : column_head
    | column_definition NULL
    | column_definition NOT NULL { $$ = $1; $$->type.nullable = false; }
    | column_definition DEFAULT term { $$ = $1; $$->default_value = $3; }
    | column_definition PRIMARY KEY direction { $$ = $1; $$->primary_key = true; }
    ;

column_definitions
    : column_definition { START($$, *$1); }
    | column_definitions "," column_definition { $$ = $1; PUSH($$, *$3); }
    ;

constraint: constraint_name constraint_body { $$ = $2; $$->name = $1; } ;

constraint_name: CONSTRAINT name { $$ = $2; } ;

constraint_body
    : PRIMARY KEY "(" key_columns ")" { $$ = NEW(AstConstraint, .span = @$.span, .columns = $4); }
    | FOREIGN KEY "(" key_columns ")" REFERENCES path optional_name_list
        { $$ = NEW(AstConstraint, .span = @$.span, .columns = $4, .references = $7, .referenced = $8); }
    ;

key_columns
    : name direction { START($$, (AstKeyColumn){$1, $2}); }
    | key_columns "," name direction { $$ = $1; PUSH($$, (AstKeyColumn){$3, $4}); }
    ;

table_clauses: %empty | table_clauses table_clause ;

table_clause
    : settings { statement_add_options(parser, $1); }
    | WITH option_list { statement_add_options(parser, $2); }
    | ORDER BY "(" sort_keys ")" { STATEMENT->create_table.order = $4; }
    | SPLIT ON expr_list /* Phoenix's: there are no regions to split */
    | ON COMMIT WORD ROWS { expect_word(parser, $3, "PRESERVE"); }
    | ON COMMIT DELETE ROWS { STATEMENT->create_table.delete_on_commit = true; }
    ;

table_content
    : %empty
    | AS query { STATEMENT->create_table.query = $2; }
    | AS query WITH WORD { expect_word(parser, $4, "DATA"); STATEMENT->create_table.query = $2; }
    | AS query WITH NO WORD
        { expect_word(parser, $5, "DATA"); STATEMENT->create_table.query = $2; STATEMENT->create_table.no_data = true; }
    ;

view_columns
    : %empty
    | name_list { STATEMENT->create_view.column_names = $1; }
    | "(" column_definitions ")" { STATEMENT->create_view.extra_columns = $2; }
    ;

function_parameters: "(" ")" | "(" column_definitions ")" { STATEMENT->create_function.parameters = $2; } ;

function_result: %empty | RETURNS type { STATEMENT->create_function.result = $2; } ;

function_body
    : AS expr { STATEMENT->create_function.body = $2; }
    | RETURN expr { STATEMENT->create_function.body = $2; }
    ;

table_change
    : ADD optional_column added_columns { STATEMENT->alter_table.action = AST_ALTER_ADD_COLUMNS; }
    | DROP optional_column dropped_columns drop_behaviour { STATEMENT->alter_table.action = AST_ALTER_DROP_COLUMNS; }
    | RENAME optional_column name TO name
        { STATEMENT->alter_table = (AstAlterTable){AST_ALTER_RENAME_COLUMN, .old_name = $3, .new_name = $5}; }
    | RENAME TO name { STATEMENT->alter_table = (AstAlterTable){AST_ALTER_RENAME, .new_name = $3}; }
    | SET changed_options { STATEMENT->alter_table.action = AST_ALTER_SET_OPTIONS; }
    ;

optional_column: %empty | COLUMN ;

added_columns
    : column_definitions { STATEMENT->alter_table.columns = $1; }
    | "(" column_definitions ")" { STATEMENT->alter_table.columns = $2; }
    | IF NOT EXISTS added_columns { STATEMENT->alter_table.conditional = true; }
    ;

dropped_columns
    : paths { STATEMENT->alter_table.dropped = $1; }
    | IF EXISTS paths { STATEMENT->alter_table.dropped = $3; STATEMENT->alter_table.conditional = true; }
    ;

/* Models and indexes */

model_statement
    : ALTER MODEL old_object model_change { $$ = STATEMENT_ALTER_MODEL; }
    | SHOW CREATE MODEL object { $$ = STATEMENT_SHOW_CREATE_MODEL; }
    | DROP INDEX old_object index_owner { $$ = STATEMENT_DROP_INDEX; }
    | DROP AGGREGATE INDEX old_object index_owner { $$ = STATEMENT_DROP_INDEX; }
    | DROP TABLE_INDEX old_object index_owner { $$ = STATEMENT_DROP_INDEX; }
    | DROP AGGREGATE GROUP old_object index_owner { $$ = STATEMENT_DROP_AGGREGATE_GROUP; }
    | segment_verb object segment_range asynchrony
    | CANCEL JOB literal_text { STATEMENT->text = $3; $$ = STATEMENT_CANCEL_JOB; }
    | ACCELERATE query { STATEMENT->query = $2; $$ = STATEMENT_ACCELERATE; }
    | VERIFY query { STATEMENT->query = $2; $$ = STATEMENT_VERIFY_QUERY; }
    | VERIFY MODEL object { $$ = STATEMENT_VERIFY_MODEL; }
    | VERIFY HISTORY { $$ = STATEMENT_VERIFY_HISTORY; }
    | RECOMMEND INDEXES { $$ = STATEMENT_RECOMMEND_INDEXES; }
    | RECOMMEND INDEXES WITHIN literal_text { STATEMENT->text = $4; $$ = STATEMENT_RECOMMEND_INDEXES; }
    ;

model_clauses: %empty | model_clauses model_clause ;

model_clause
    : DIMENSIONS item_list { append_items(parser, &STATEMENT->model.dimensions, $2); }
    | MEASURES item_list { append_items(parser, &STATEMENT->model.measures, $2); }
    | PARTITION BY exprs { STATEMENT->model.partition = $3; }
    | WITH option_list { statement_add_options(parser, $2); }
    ;

model_change
    : ADD DIMENSIONS item_list { STATEMENT->alter_model = (AstAlterModel){AST_MODEL_ADD_DIMENSIONS, $3}; }
    | ADD MEASURES item_list { STATEMENT->alter_model = (AstAlterModel){AST_MODEL_ADD_MEASURES, $3}; }
    | DROP DIMENSIONS item_list drop_behaviour
        { STATEMENT->alter_model = (AstAlterModel){AST_MODEL_DROP_DIMENSIONS, $3}; }
    | DROP MEASURES item_list drop_behaviour { STATEMENT->alter_model = (AstAlterModel){AST_MODEL_DROP_MEASURES, $3}; }
    | RENAME TO name { STATEMENT->alter_model = (AstAlterModel){AST_MODEL_RENAME, .new_name = $3}; }
    | SET changed_options { STATEMENT->alter_model.action = AST_MODEL_SET_OPTIONS; }
    ;

index_kind
    : AGGREGATE INDEX { $$ = STATEMENT_CREATE_AGGREGATE_INDEX; }
    | AGGREGATE GROUP { $$ = STATEMENT_CREATE_AGGREGATE_GROUP; }
    | TABLE_INDEX { $$ = STATEMENT_CREATE_TABLE_INDEX; }
    ;

index_owner: %empty | ON path { STATEMENT->index.model = $2; } ;

index_clauses: %empty | index_clauses index_clause ;

index_clause
    : MEASURES expr_list { STATEMENT->index.measures = $2; }
    | ORDER BY "(" sort_keys ")" { STATEMENT->index.order = $4; }
    | MANDATORY expr_list { STATEMENT->index.mandatory = $2; }
    | HIERARCHY expr_list { PUSH(STATEMENT->index.hierarchies, $2); }
    | JOINT expr_list { PUSH(STATEMENT->index.joints, $2); }
    | WORD DIMENSIONS NUMBER
        { expect_word(parser, $1, "MAX"); STATEMENT->index.max_dimensions = read_count(parser, @3.span, $3); }
    ;

segment_verb
    : BUILD MODEL { $$ = STATEMENT_BUILD_MODEL; }
    | REFRESH MODEL { $$ = STATEMENT_REFRESH_MODEL; }
    | MERGE SEGMENTS ON { $$ = STATEMENT_MERGE_SEGMENTS; }
    | DROP SEGMENTS ON { $$ = STATEMENT_DROP_SEGMENTS; }
    ;

segment_range: %empty | FROM term TO term { STATEMENT->segments = (AstSegments){$2, $4}; } ;

asynchrony: %empty | ASYNC { STATEMENT->segments.async = true; } ;

source_statement
    : ALTER SOURCE old_object SET changed_options { $$ = STATEMENT_ALTER_SOURCE; }
    | SYNC SOURCE object synced_schema synced_tables sync_target drop_behaviour { $$ = STATEMENT_SYNC_SOURCE; }
    ;

synced_schema: %empty | SCHEMA name { STATEMENT->sync.schema = $2; } ;

synced_tables: %empty | WORD name_list { expect_word(parser, $1, "TABLES"); STATEMENT->sync.tables = $2; } ;

sync_target: %empty | INTO name { STATEMENT->sync.into = $2; } ;

stream_statement
    : ALTER STREAM old_object SET changed_options { $$ = STATEMENT_ALTER_STREAM; }
    | PAUSE STREAM object { $$ = STATEMENT_PAUSE_STREAM; }
    | RESUME STREAM object optional_options { STATEMENT->options = $4; $$ = STATEMENT_RESUME_STREAM; }
    ;

/* Access */

access_statement
    : ALTER USER named_account password { $$ = STATEMENT_ALTER_USER; }
    | ALTER USER named_account password REPLACE STRING { STATEMENT->user.old_password = $6; $$ = STATEMENT_ALTER_USER; }
    | ALTER USER named_account SET changed_options { $$ = STATEMENT_ALTER_USER; }
    | DROP USER old_account { $$ = STATEMENT_DROP_USER; }
    | ALTER GROUP named_account ADD USER accounts { STATEMENT->members = $6; $$ = STATEMENT_ADD_TO_GROUP; }
    | ALTER GROUP named_account DROP USER accounts { STATEMENT->members = $6; $$ = STATEMENT_REMOVE_FROM_GROUP; }
    | DROP GROUP old_account { $$ = STATEMENT_DROP_GROUP; }
    | DROP TOKEN old_account token_owner { $$ = STATEMENT_DROP_TOKEN; }
    | GRANT privileges grant_object TO principals { STATEMENT->grant.principals = $5; $$ = STATEMENT_GRANT; }
    | REVOKE privileges grant_object FROM principals { STATEMENT->grant.principals = $5; $$ = STATEMENT_REVOKE; }
    | DROP ROW POLICY old_object ON path { STATEMENT->policy.table = $6; $$ = STATEMENT_DROP_ROW_POLICY; }
    ;

account: name | STRING { $$ = (AstName){$1.data, @1.span}; } ;

accounts
    : account { START($$, $1); }
    | accounts "," account { $$ = $1; PUSH($$, $3); }
    ;

named_account: account { PUSH(STATEMENT->name, $1); } ;

new_account: named_account | IF NOT EXISTS named_account { STATEMENT->if_not_exists = true; } ;

old_account: named_account | IF EXISTS named_account { STATEMENT->if_exists = true; } ;

password
    : PASSWORD STRING { STATEMENT->user.password = $2; }
    | WITH PASSWORD STRING { STATEMENT->user.password = $3; }
    ;

token_owner: %empty | FOR account { STATEMENT->owner = $2; } ;

privileges: privilege | privileges "," privilege ;

privilege: privilege_name optional_name_list { PUSH(STATEMENT->grant.privileges, (AstPrivilege){$1, $2}); } ;

privilege_name: name | SELECT | ALL | ALL WORD { expect_word(parser, $2, "PRIVILEGES"); $$ = $1; } ;

grant_object
    : %empty { STATEMENT->grant.object = AST_ON_SERVER; }
    | ON PROJECT object { STATEMENT->grant.object = AST_ON_PROJECT; }
    | ON SCHEMA object { STATEMENT->grant.object = AST_ON_SCHEMA; }
    | ON TABLE object { STATEMENT->grant.object = AST_ON_TABLE; }
    | ON object { STATEMENT->grant.object = AST_ON_TABLE; }
    ;

principals
    : principal { START($$, $1); }
    | principals "," principal { $$ = $1; PUSH($$, $3); }
    ;

principal
    : account { $$ = (AstPrincipal){$1, AST_PRINCIPAL_ANY}; }
    | USER account { $$ = (AstPrincipal){$2, AST_PRINCIPAL_USER}; }
    | GROUP account { $$ = (AstPrincipal){$2, AST_PRINCIPAL_GROUP}; }
    ;

%%

const char *token_name(int token)
{
    return yysymbol_name((yysymbol_kind_t)token);
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    int expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++)
        expected[i] = symbols[i];
    report_syntax_error(parser, yypcontext_token(context), yypcontext_location(context)->span, expected, count);
    return 0;
}
