/* Hints that are not understood are comments, as the SQL of other engines is full of them. */
#include "sql/parse_state.h"
#include "sql/token_text.h"

#include <strings.h>

/* The text between the parentheses that follow `word`; no data if there are none. */
static String arguments_of(String comment, String word)
{
    const char *end = comment.data + comment.length;
    for (const char *start = comment.data; start + word.length < end; start++) {
        if (strncasecmp(start, word.data, word.length) != 0)
            continue;
        const char *open = start + word.length + strspn(start + word.length, " \t");
        const char *close = open < end && *open == '(' ? memchr(open, ')', (size_t)(end - open)) : NULL;
        return close ? (String){open + 1, (size_t)(close - open - 1)} : (String){0};
    }
    return (String){0};
}

static AstNameList split_names(Context *cx, String text)
{
    AstNameList names = {0};
    for (size_t start = 0, i = 0; i <= text.length; i++) {
        if (i < text.length && !strchr(", \t\r\n'\"`", text.data[i]))
            continue;
        if (i > start) {
            String name = change_case(cx, (String){text.data + start, i - start}, CASING_UPPER);
            list_push(cx, &names, (AstName){.text = name.data});
        }
        start = i + 1;
    }
    return names;
}

void read_hint(Parser *parser, String comment)
{
    String models = arguments_of(comment, STRING("MODEL_PRIORITY"));
    if (!models.data || parser->has_hint || !parser->statement)
        return;
    parser->statement->model_priority = split_names(parser->cx, models);
    parser->has_hint = true;
}

void read_priority_comment(Parser *parser, String comment)
{
    if (parser->statement && parser->statement->model_priority.count == 0)
        parser->statement->model_priority = split_names(parser->cx, arguments_of(comment, STRING("CubePriority")));
}
