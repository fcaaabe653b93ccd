#include "sql/ast.h"

#include <strings.h>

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

const char *bare_function_named(AstName name)
{
    static const char *const names[] = {"CURRENT_DATE",   "CURRENT_TIME",    "CURRENT_TIMESTAMP", "LOCALTIME",
                                        "LOCALTIMESTAMP", "CURRENT_USER",    "SESSION_USER",      "SYSTEM_USER",
                                        "USER",           "CURRENT_CATALOG", "CURRENT_SCHEMA",    "PI"};
    bool is_quoted = name.span.length != strlen(name.text);
    for (size_t i = 0; i < COUNT_OF(names) && !is_quoted; i++)
        if (strcasecmp(name.text, names[i]) == 0)
            return names[i];
    return NULL;
}
