#include "service/options.h"

#include <strings.h>

bool option_expect(Context *cx, const AstOption *option, bool is_fit, const char *what)
{
    return is_fit || reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "option %s takes %s", option->name.text, what);
}

bool options_require(Context *cx, bool holds, const char *message)
{
    return holds || reject(cx, SQLSTATE_BAD_ARGUMENT, "%s", message);
}

/* What follows a dot names a column, and columns may differ by case alone. */
static bool is_same_option(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0 && texts_equal(strchr(a, '.'), strchr(b, '.'));
}

bool option_check_once(Context *cx, AstOptionList options, size_t place)
{
    const AstOption *option = &options.items[place];
    for (size_t earlier = 0; earlier < place; earlier++)
        if (is_same_option(option->name.text, options.items[earlier].name.text))
            return reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "option %s is given twice", option->name.text);
    return true;
}
