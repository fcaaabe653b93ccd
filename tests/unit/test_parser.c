#include "base/buffer.h"
#include "sql/ast_text.h"
#include "sql/parser.h"
#include "tests/unit/unit.h"

static int set_up(void **state)
{
    static Context cx;
    context_init(&cx, NULL);
    *state = &cx;
    return 0;
}

static int tear_down(void **state)
{
    context_free(*state);
    return 0;
}

static const AstStatement *parse(Context *cx, const char *text)
{
    const AstStatement *statement = parse_statement(cx, string_of(text), NULL);
    if (!statement)
        fail_msg("%s: %s", text, cx->error.message);
    return statement;
}

static void assert_refused(Context *cx, const char *text, const char *sqlstate, const char *words)
{
    assert_null(parse_statement(cx, string_of(text), NULL));
    assert_string_equal(cx->error.sqlstate, sqlstate);
    if (!strstr(cx->error.message, words))
        fail_msg("expected \"%s\" in: %s", words, cx->error.message);
    context_clear_error(cx);
}

static void every_kind_of_statement_parses(void **state)
{
    static const char *const examples[] = {
#define EXAMPLE(KIND) [STATEMENT_##KIND] =
        EXAMPLE(QUERY) "select top 1 date, day value, default.t.size from {oj default.t left join u on a = b}",
        EXAMPLE(EXPLAIN) "explain analyze delete from t where a = ?",
        EXAMPLE(CREATE_PROJECT) "create project default with (dialect 'phoenix')",
        EXAMPLE(ALTER_PROJECT) "alter project p set query.timeout = 5, cache = on",
        EXAMPLE(DROP_PROJECT) "drop project if exists p",
        EXAMPLE(CREATE_SCHEMA) "create schema if not exists \"s\"",
        EXAMPLE(DROP_SCHEMA) "drop schema s cascade",
        EXAMPLE(CREATE_TABLE) "create table t (f.c int default -1 constraint k primary key (c)) v = 1 split on (5)",
        EXAMPLE(ALTER_TABLE) "alter table t add if not exists a int, b double precision",
        EXAMPLE(DROP_TABLE) "drop table index",
        EXAMPLE(TRUNCATE) "truncate table t",
        EXAMPLE(CREATE_VIEW) "create or replace view v (a) as values 1, 2",
        EXAMPLE(DROP_VIEW) "drop view v",
        EXAMPLE(CREATE_FUNCTION) "create function f(x int) returns bigint return x + 1",
        EXAMPLE(DROP_FUNCTION) "drop function f",
        EXAMPLE(INSERT) "insert into t (a, b) (select 1, 2)",
        EXAMPLE(UPSERT) "upsert into t values (1, default) on duplicate key update n = n + 1",
        EXAMPLE(UPDATE) "update t x set a = 1, b = 2 where c",
        EXAMPLE(DELETE) "delete from t order by a limit 1",
        EXAMPLE(MERGE) "merge into t using s on a = b when not matched and c then insert values (1)",
        EXAMPLE(COPY_FROM) "copy t from '/a', '/b' (format csv, header false, null '\\N')",
        EXAMPLE(COPY_TO) "copy (select 1) to '/a' with (header)",
        EXAMPLE(BEGIN) "start transaction",
        EXAMPLE(COMMIT) "commit work",
        EXAMPLE(ROLLBACK) "rollback",
        EXAMPLE(CHECKPOINT) "checkpoint",
        EXAMPLE(COMPACT) "compact table t",
        EXAMPLE(SET) "set time zone 'UTC'",
        EXAMPLE(RESET) "reset indexes",
        EXAMPLE(SHOW) "show indexes",
        EXAMPLE(CREATE_MODEL) "create model m from f dimensions (year(t) as y) measures (sum(x)) partition by t",
        EXAMPLE(ALTER_MODEL) "alter model m add measures (count(distinct a))",
        EXAMPLE(DROP_MODEL) "drop model m",
        EXAMPLE(DESCRIBE) "describe table s.t",
        EXAMPLE(SHOW_CREATE_MODEL) "show create model m",
        EXAMPLE(CREATE_AGGREGATE_INDEX) "create aggregate index i on m (a, b)",
        EXAMPLE(CREATE_AGGREGATE_GROUP) "create aggregate group g on m (a, b) mandatory (a) joint (b) max dimensions 3",
        EXAMPLE(CREATE_TABLE_INDEX) "create table index i on m (a, b) order by (b)",
        EXAMPLE(DROP_INDEX) "drop table index i on m",
        EXAMPLE(DROP_AGGREGATE_GROUP) "drop aggregate group g on m",
        EXAMPLE(BUILD_MODEL) "build model m from date '2012-01-01' to date '2013-01-01' async",
        EXAMPLE(REFRESH_MODEL) "refresh model m",
        EXAMPLE(MERGE_SEGMENTS) "merge segments on m",
        EXAMPLE(DROP_SEGMENTS) "drop segments on m from 1 to 2",
        EXAMPLE(CANCEL_JOB) "cancel job 7",
        EXAMPLE(ACCELERATE) "accelerate with t as (select 1) select * from t",
        EXAMPLE(VERIFY_QUERY) "verify select 1",
        EXAMPLE(VERIFY_MODEL) "verify model m",
        EXAMPLE(VERIFY_HISTORY) "verify history",
        EXAMPLE(RECOMMEND_INDEXES) "recommend indexes within '2 GB'",
        EXAMPLE(CREATE_STREAM) "create stream s into t from kafka (topic 'events', time_column at)",
        EXAMPLE(PAUSE_STREAM) "pause stream s",
        EXAMPLE(ALTER_STREAM) "alter stream s set (sasl_user 'u')",
        EXAMPLE(RESUME_STREAM) "resume stream s",
        EXAMPLE(DROP_STREAM) "drop stream s",
        EXAMPLE(CREATE_SOURCE) "create source s from odbc (dsn 'd')",
        EXAMPLE(ALTER_SOURCE) "alter source s set writable = true",
        EXAMPLE(SYNC_SOURCE) "sync source s",
        EXAMPLE(DROP_SOURCE) "drop source s",
        EXAMPLE(CREATE_USER) "create user u password 'p'",
        EXAMPLE(ALTER_USER) "alter user u password 'q' replace 'p'",
        EXAMPLE(DROP_USER) "drop user u",
        EXAMPLE(CREATE_GROUP) "create group g",
        EXAMPLE(ADD_TO_GROUP) "alter group g add user u, v",
        EXAMPLE(REMOVE_FROM_GROUP) "alter group g drop user u",
        EXAMPLE(DROP_GROUP) "drop group g",
        EXAMPLE(CREATE_TOKEN) "create token k for u",
        EXAMPLE(DROP_TOKEN) "drop token k",
        EXAMPLE(GRANT) "grant select (a, b) on t to u, group g",
        EXAMPLE(REVOKE) "revoke read on project p from u",
        EXAMPLE(CREATE_ROW_POLICY) "create row policy r on t to u using (region = 'east')",
        EXAMPLE(DROP_ROW_POLICY) "drop row policy r on t",
        EXAMPLE(KILL_QUERY) "kill query 'q1'",
    };
    assert_int_equal(COUNT_OF(examples), STATEMENT_KIND_COUNT);
    for (size_t kind = 0; kind < COUNT_OF(examples); kind++)
        assert_int_equal(parse(*state, examples[kind])->kind, kind);
}

static void operators_bind_in_the_standard_order(void **state)
{
    const char *tree = ast_to_text(*state, parse(*state, "values not a + -b * 2 = 3 is null or c and d not in (1)"));
    assert_string_equal(tree, "Values\n"
                              "  Or\n"
                              "    Not\n"
                              "      Operator IS NULL\n"
                              "        Operator =\n"
                              "          Operator +\n"
                              "            Column A\n"
                              "            Operator *\n"
                              "              Operator -\n"
                              "                Column B\n"
                              "              Number 2\n"
                              "          Number 3\n"
                              "    And\n"
                              "      Column C\n"
                              "      Not\n"
                              "        Quantified = SOME\n"
                              "          Column D\n"
                              "          Number 1\n");
}

static void spans_cover_the_source_text(void **state)
{
    const AstStatement *view = parse(*state, "create view v as (select (a + b) * 2 from t) -- comment");
    String text = statement_text(view, view->create_view.query->span);
    assert_true(string_equal(text, STRING("(select (a + b) * 2 from t)")));
    text = statement_text(view, view->create_view.query->select->items.items[0].expr->span);
    assert_true(string_equal(text, STRING("(a + b) * 2")));
}

static void errors_give_line_and_column_in_characters(void **state)
{
    Context *cx = *state;
    assert_refused(cx, "select 1,\n  '\xE4\xB8\xAD', from t", "42000", "\"from\"; expected an expression");
    assert_int_equal(cx->error.span.line, 2);
    assert_int_equal(cx->error.span.column, 8);
    assert_refused(cx, "select 'open", "42000", "no closing quote");
    assert_refused(cx, "select 1 /* open", "42000", "no end");
    assert_refused(cx, "select '\xFF'", "22021", "0xFF");
    assert_refused(cx, "select cast(1 as decimal(39))", "42000", "1 to 38");
    assert_refused(cx, "create user u 'secret'", "42000", "at a string");
    assert_refused(cx, "select 1; select 2", "42000", "only one");
}

static const char *repeated(Context *cx, const char *start, const char *middle, size_t count, const char *end)
{
    Buffer text = buffer_for(cx);
    buffer_append_text(cx, &text, start);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(cx, &text, middle);
    buffer_append_text(cx, &text, end);
    return buffer_finish_text(cx, &text);
}

static void long_lists_are_flat_and_deep_trees_are_refused(void **state)
{
    Context *cx = *state;
    assert_int_equal(parse(cx, repeated(cx, "values a", " or a", 5000, ""))->query->rows.items[0]->arguments.count,
                     5001);
    assert_int_equal(parse(cx, repeated(cx, "values 1", " union values 1", 5000, ""))->query->operands.count, 5001);
    assert_refused(cx, repeated(cx, "select 1", " + 1", 5000, ""), "54001", "nested");
    assert_refused(cx, repeated(cx, "select ", "(", 1000000, ""), "54001", "nested");
    assert_refused(cx, repeated(cx, "select 1 from t", ", t", 5000, ""), "54001", "nested");
}

static void hints_and_parameters_belong_to_their_statement(void **state)
{
    AstStatementList list;
    String text = STRING("select /*+ MODEL_PRIORITY(m1, M2) */ ?, ?;; -- CubePriority(c)\nselect ?;");
    assert_true(parse_statements(*state, text, NULL, &list));
    assert_int_equal(list.count, 2);
    assert_int_equal(list.items[0]->parameter_count, 2);
    assert_int_equal(list.items[0]->model_priority.count, 2);
    assert_string_equal(list.items[0]->model_priority.items[0].text, "M1");
    assert_int_equal(list.items[1]->parameter_count, 1);
    assert_string_equal(list.items[1]->model_priority.items[0].text, "C");
}

static void quoting_and_case_follow_the_options(void **state)
{
    ParseOptions options = {.unquoted_casing = CASING_LOWER, .bracket_quotes = true};
    const AstStatement *drop = parse_statement(*state, STRING("DROP TABLE \xC3\x89T.[a]]B]"), &options);
    assert_string_equal(drop->name.items[0].text, "\xC3\xA9t");
    assert_string_equal(drop->name.items[1].text, "a]B");
    assert_string_equal(sql_quote_name(*state, "PRICE"), "PRICE");
    assert_string_equal(sql_quote_name(*state, "ORDER"), "\"ORDER\"");
    assert_string_equal(sql_quote_name(*state, "a\"b"), "\"a\"\"b\"");
}

static void statements_end_at_a_bare_semicolon(void **state)
{
    (void)state;
    assert_int_equal(sql_statement_length(STRING("a ';' /*;*/ --;\n; b;")), 17);
    assert_int_equal(sql_statement_length(STRING("a 'open;")), 0);
    assert_true(sql_is_blank(STRING(" ; -- a\n/* b */")));
    assert_false(sql_is_blank(STRING("/* b */ c")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_statement_parses),
        cmocka_unit_test(operators_bind_in_the_standard_order),
        cmocka_unit_test(spans_cover_the_source_text),
        cmocka_unit_test(errors_give_line_and_column_in_characters),
        cmocka_unit_test(long_lists_are_flat_and_deep_trees_are_refused),
        cmocka_unit_test(hints_and_parameters_belong_to_their_statement),
        cmocka_unit_test(quoting_and_case_follow_the_options),
        cmocka_unit_test(statements_end_at_a_bare_semicolon),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
