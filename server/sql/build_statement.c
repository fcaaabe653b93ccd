#include "sql/build.h"

bool statement_begin(Parser *parser)
{
    parser->has_hint = false;
    parser->statement = arena_new(parser->cx, AstStatement);
    if (!parser->statement)
        return false;
    parser->statement->source = (const char *)parser->text;
    return true;
}

void statement_end(Parser *parser, StatementKind kind, Span span)
{
    parser->statement->kind = kind;
    parser->statement->span = span;
    list_push(parser->cx, &parser->statements, parser->statement);
}

StatementKind statement_show(Parser *parser, Place *place)
{
    static const struct {
        const char *schema, *name;
    } views[] = {{"INFORMATION_SCHEMA", "TABLES"}, {"SYSTEM", "SCHEMAS"}, {"SYSTEM", "MODELS"}};
    AstStatement *statement = parser->statement;
    for (size_t i = 0; statement->name.count == 1 && i < COUNT_OF(views); i++) {
        if (!name_is(statement->name.items[0], views[i].name))
            continue;
        AstPath path = {0};
        list_push(parser->cx, &path, (AstName){views[i].schema, place->span});
        list_push(parser->cx, &path, (AstName){views[i].name, place->span});
        statement->name = (AstPath){0};
        statement->query = build_select_all(parser, place, build_table(parser, place, (AstTable){.path = path}));
        return STATEMENT_QUERY;
    }
    return STATEMENT_SHOW;
}

static void read_explain_word(Parser *parser, AstName word, AstExplain *explain)
{
    static const struct {
        const char *word;
        AstExplainStage stage;
    } stages[] = {
        {"PHYSICAL", AST_EXPLAIN_PHYSICAL},   {"SYNTAX", AST_EXPLAIN_SYNTAX},       {"LOGICAL", AST_EXPLAIN_LOGICAL},
        {"OPTIMIZED", AST_EXPLAIN_OPTIMIZED}, {"OPTIMISED", AST_EXPLAIN_OPTIMIZED}, {"SQL", AST_EXPLAIN_SQL},
    };
    if (name_is(word, "ANALYZE") || name_is(word, "ANALYSE")) {
        explain->analyze = true;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (name_is(word, stages[i].word)) {
            explain->stage = stages[i].stage;
            return;
        }
    }
    if (!name_is(word, "PLAN"))
        expect_word(parser, word, "ANALYZE, SYNTAX, LOGICAL, OPTIMIZED, PHYSICAL, SQL or a statement");
}

void statement_explain(Parser *parser, AstNameList words, StatementKind kind, Span span)
{
    AstStatement *inner = parser->statement;
    inner->kind = kind;
    inner->span = span;
    AstExplain explain = {.statement = inner};
    for (size_t i = 0; i < words.count; i++)
        read_explain_word(parser, words.items[i], &explain);
    if (explain.analyze && explain.stage != AST_EXPLAIN_PHYSICAL)
        context_record_error(parser->cx, words.items[0].span, SQLSTATE_SYNTAX,
                             "only the physical plan can be analysed");
    if (!statement_begin(parser))
        return;
    parser->statement->explain = explain;
    parser->statement->parameter_count = inner->parameter_count;
    parser->statement->model_priority = inner->model_priority;
}

AstOption *build_option(Parser *parser, Span span, AstPath name, String value)
{
    AstName joined = name.items[0];
    for (size_t i = 1; i < name.count && joined.text; i++)
        joined.text = strlen(joined.text) > SQL_MAX_NAME_BYTES
                          ? fail_at(parser->cx, span, SQLSTATE_LIMIT_EXCEEDED, "the option's name is too long")
                          : arena_printf(parser->cx, "%s.%s", joined.text, name.items[i].text);
    return NEW(AstOption, .name = joined, .value = value, .span = span);
}

void statement_add_options(Parser *parser, AstOptionList options)
{
    for (size_t i = 0; i < options.count; i++)
        list_push(parser->cx, &parser->statement->options, options.items[i]);
}

void append_items(Parser *parser, AstItemList *list, AstItemList more)
{
    for (size_t i = 0; i < more.count; i++)
        list_push(parser->cx, list, more.items[i]);
}
