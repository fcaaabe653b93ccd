#include "sql/redaction.h"

#include "shared/ascii.h"
#include "shared/utf8.h"

static bool mentions(String text, String word)
{
    for (size_t i = 0; i + word.length <= text.length; i++)
        if (ascii_upper(text.data[i]) == word.data[0] &&
            ascii_equal_ignoring_case((String){text.data + i, word.length}, word))
            return true;
    return false;
}

static String first_words(String text)
{
    size_t length = 0;
    for (int words = 0; words < 2; words++) {
        while (length < text.length && ascii_is_blank(text.data[length]))
            length++;
        while (length < text.length && ascii_is_letter(text.data[length]))
            length++;
    }
    return ascii_trim((String){text.data, length});
}

static bool has_login_options(StatementKind kind)
{
    return kind == STATEMENT_CREATE_STREAM || kind == STATEMENT_ALTER_STREAM || kind == STATEMENT_CREATE_SOURCE ||
           kind == STATEMENT_ALTER_SOURCE;
}

/* Text that did not parse may have misspelt the word that comes before a secret. */
static bool is_about_logins(String text)
{
    static const char *const words[] = {"USER ", "KAFKA", "TOKEN", "SOURCE ", "STREAM ", "PRIVATE KEY"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        found |= mentions(text, string_of(words[i]));
    return found;
}

String text_without_secrets(const AstStatement *ast, String text)
{
    if (ast && ast->kind == STATEMENT_QUERY)
        return text;
    if (ast && has_login_options(ast->kind))
        return ascii_trim(utf8_truncate(text, ast->options.items[0].span.offset - ast->span.offset));
    bool is_suspect =
        mentions(text, STRING("PASSWORD")) || mentions(text, STRING("SECRET")) || (!ast && is_about_logins(text));
    return is_suspect ? first_words(text) : text;
}
