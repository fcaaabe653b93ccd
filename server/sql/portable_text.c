/* Stored text is parsed under the default options, so the names that other options decided are stored in quotes. */
#include "base/buffer.h"
#include "sql/build.h"

static bool depends_on_options(const Parser *parser, AstName name)
{
    unsigned char first = parser->text[name.span.offset];
    if (first == '[')
        return true;
    if (first == '"' || first == '`')
        return parser->options.quoted_casing != CASING_DEFAULT;
    /* Quotes would turn DEFAULT or CURRENT_DATE into a column. */
    return parser->options.unquoted_casing != CASING_DEFAULT && !name_is(name, "DEFAULT") && !bare_function_named(name);
}

AstName note_name(Parser *parser, AstName name)
{
    if (parser->statement && depends_on_options(parser, name))
        list_push(parser->cx, &parser->statement->optional_names, name);
    return name;
}

const char *statement_portable_text(Context *cx, const AstStatement *statement, Span span)
{
    Buffer text = buffer_for(cx);
    size_t copied = span.offset, end = copied + span.length;
    for (size_t i = 0; i < statement->optional_names.count; i++) {
        AstName name = statement->optional_names.items[i];
        if (name.span.offset < copied || name.span.offset >= end)
            continue;
        /* Two quoted names that touch would read as one. */
        bool touches = name.span.offset > span.offset &&
                       (name.span.offset == copied || statement->source[name.span.offset - 1] == '"');
        buffer_append(cx, &text, statement->source + copied, name.span.offset - copied);
        buffer_append_text(cx, &text, touches ? " \"" : "\"");
        for (const char *byte = name.text; *byte; byte++)
            buffer_append(cx, &text, *byte == '"' ? "\"\"" : byte, *byte == '"' ? 2 : 1);
        copied = name.span.offset + name.span.length;
        buffer_append_text(cx, &text, statement->source[copied] == '"' ? "\" " : "\"");
    }
    buffer_append(cx, &text, statement->source + copied, end - copied);
    return buffer_finish_text(cx, &text);
}
