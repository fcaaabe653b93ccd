/* ascii.h: character classes and comparisons that ignore the locale. */
#pragma once
#include "shared/string_view.h"

static inline bool ascii_is_digit(char c)
{
    return (unsigned char)(c - '0') <= 9;
}

static inline bool ascii_is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char ascii_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline bool ascii_is_letter(char c)
{
    return ascii_upper(c) >= 'A' && ascii_upper(c) <= 'Z';
}

static inline String ascii_trim(String text)
{
    while (text.length && ascii_is_blank(text.data[text.length - 1]))
        text.length--;
    while (text.length && ascii_is_blank(text.data[0]))
        text = (String){text.data + 1, text.length - 1};
    return text;
}

static inline bool ascii_equal_ignoring_case(String a, String b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_upper(a.data[i]) != ascii_upper(b.data[i]))
            return false;
    return true;
}
