#include "sql/outline.h"

#include <stdarg.h>
#include <stdio.h>

void outline_open(Outline *outline, const char *title)
{
    buffer_printf(outline->cx, &outline->text, "%s%*s%s", outline->text.length ? "\n" : "", (int)outline->depth * 2, "",
                  title);
    outline->depth++;
}

void outline_close(Outline *outline)
{
    outline->depth--;
}

void outline_printf(Outline *outline, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!buffer_reserve(outline->cx, &outline->text, length + 1))
        return;
    char *added = outline->text.data + outline->text.length;
    va_start(arguments, format);
    outline->text.length += (size_t)vsnprintf(added, length + 1, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)added[i] < ' ')
            added[i] = ' ';
}

const char *outline_finish(Outline *outline)
{
    buffer_append_text(outline->cx, &outline->text, "\n");
    return buffer_finish_text(outline->cx, &outline->text);
}
