#include "sql/ast.h"

enum {
    MAX_PARTS_SHOWN = 6
};

const char *path_text(Context *cx, AstPath path)
{

    const char *text = path.items[0].text;
    for (size_t i = 1; text && i < MIN(path.count, (size_t)MAX_PARTS_SHOWN); i++)
        text = arena_printf(cx, "%s.%s", text, path.items[i].text);
    return text ? text : "";
}

Span path_span(AstPath path)
{
    Span span = path.items[0].span, last = path_last(path).span;
    span.length = last.offset + last.length - span.offset;
    return span;
}
