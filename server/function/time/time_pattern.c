#include "function/time/time_pattern.h"

#include "function/call.h"
#include "function/text/search.h"
#include "shared/ascii.h"

enum {
    MAX_PATTERN_LENGTH = 256
};

typedef struct Token {
    const char *text;
    PatternField field;
    uint8_t width;
} Token;

/* A Java token is a whole run of one letter. In the other styles a token comes before those that it starts with. */
static const Token java_tokens[] = {
    {"yyyy", FIELD_YEAR, 4},       {"YYYY", FIELD_YEAR, 4},       {"yyy", FIELD_YEAR, 3},
    {"yy", FIELD_SHORT_YEAR, 2},   {"YY", FIELD_SHORT_YEAR, 2},   {"y", FIELD_YEAR, 1},
    {"MMMM", FIELD_MONTH_NAME},    {"MMM", FIELD_MONTH_NAME, 3},  {"MM", FIELD_MONTH, 2},
    {"M", FIELD_MONTH, 1},         {"dd", FIELD_DAY, 2},          {"DD", FIELD_DAY, 2},
    {"d", FIELD_DAY, 1},           {"DDD", FIELD_DAY_OF_YEAR, 3}, {"D", FIELD_DAY_OF_YEAR, 1},
    {"EEEE", FIELD_DAY_NAME},      {"EEE", FIELD_DAY_NAME, 3},    {"EE", FIELD_DAY_NAME, 3},
    {"E", FIELD_DAY_NAME, 3},      {"HH", FIELD_HOUR, 2},         {"H", FIELD_HOUR, 1},
    {"hh", FIELD_HOUR_OF_12, 2},   {"h", FIELD_HOUR_OF_12, 1},    {"mm", FIELD_MINUTE, 2},
    {"m", FIELD_MINUTE, 1},        {"ss", FIELD_SECOND, 2},       {"s", FIELD_SECOND, 1},
    {"SSSSSS", FIELD_FRACTION, 6}, {"SSSSS", FIELD_FRACTION, 5},  {"SSSS", FIELD_FRACTION, 4},
    {"SSS", FIELD_FRACTION, 3},    {"SS", FIELD_FRACTION, 2},     {"S", FIELD_FRACTION, 1},
    {"aa", FIELD_HALF_DAY},        {"a", FIELD_HALF_DAY},         {"Q", FIELD_QUARTER, 1},
    {"ww", FIELD_ISO_WEEK, 2},     {"w", FIELD_ISO_WEEK, 1},      {0}};

static const Token sql_tokens[] = {{"YYYY", FIELD_YEAR, 4},
                                   {"YY", FIELD_SHORT_YEAR, 2},
                                   {"MONTH", FIELD_MONTH_NAME},
                                   {"MON", FIELD_MONTH_NAME, 3},
                                   {"MM", FIELD_MONTH, 2},
                                   {"DDD", FIELD_DAY_OF_YEAR, 3},
                                   {"DD", FIELD_DAY, 2},
                                   {"DAY", FIELD_DAY_NAME},
                                   {"DY", FIELD_DAY_NAME, 3},
                                   {"D", FIELD_DAY_OF_WEEK, 1},
                                   {"HH24", FIELD_HOUR, 2},
                                   {"HH12", FIELD_HOUR_OF_12, 2},
                                   {"HH", FIELD_HOUR_OF_12, 2},
                                   {"MI", FIELD_MINUTE, 2},
                                   {"SS", FIELD_SECOND, 2},
                                   {"MS", FIELD_FRACTION, 3},
                                   {"US", FIELD_FRACTION, 6},
                                   {"FF3", FIELD_FRACTION, 3},
                                   {"FF6", FIELD_FRACTION, 6},
                                   {"FF", FIELD_FRACTION, 6},
                                   {"AM", FIELD_HALF_DAY},
                                   {"PM", FIELD_HALF_DAY},
                                   {"Q", FIELD_QUARTER, 1},
                                   {"IW", FIELD_ISO_WEEK, 2},
                                   {0}};

static const Token percent_tokens[] = {
    {"%Y", FIELD_YEAR, 4},       {"%y", FIELD_SHORT_YEAR, 2}, {"%m", FIELD_MONTH, 2},    {"%B", FIELD_MONTH_NAME},
    {"%b", FIELD_MONTH_NAME, 3}, {"%d", FIELD_DAY, 2},        {"%e", FIELD_DAY, 1},      {"%j", FIELD_DAY_OF_YEAR, 3},
    {"%A", FIELD_DAY_NAME},      {"%a", FIELD_DAY_NAME, 3},   {"%H", FIELD_HOUR, 2},     {"%I", FIELD_HOUR_OF_12, 2},
    {"%M", FIELD_MINUTE, 2},     {"%i", FIELD_MINUTE, 2},     {"%S", FIELD_SECOND, 2},   {"%s", FIELD_SECOND, 2},
    {"%f", FIELD_FRACTION, 6},   {"%p", FIELD_HALF_DAY},      {"%V", FIELD_ISO_WEEK, 2}, {0}};

static bool starts_with_token(String text, const char *token, bool ignores_case)
{
    String wanted = string_of(token), start = {text.data, MIN(text.length, wanted.length)};
    return ignores_case ? ascii_equal_ignoring_case(start, wanted) : string_equal(start, wanted);
}

static bool contains(String text, const char *token, bool ignores_case)
{
    for (size_t at = 0; at < text.length; at++)
        if (starts_with_token(string_from(text, at), token, ignores_case))
            return true;
    return false;
}

/* In SQL's style, `mm` would be the month. */
static bool has_java_minutes(String text)
{
    for (size_t at = 1; at < text.length; at++) {
        bool follows_hour = ascii_upper(text.data[at - 1]) == 'H' || (at > 1 && ascii_upper(text.data[at - 2]) == 'H');
        if ((follows_hour || text.data[at - 1] == ':') && starts_with_token(string_from(text, at), "mm", false))
            return true;
    }
    return contains(text, "mm", false) && contains(text, "MM", false);
}

static const Token *style_of(String text)
{
    static const char *const sql_only[] = {"HH24", "HH12", "MI", "MON", "DAY", "DY", "IW"};
    if (contains(text, "%", false))
        return percent_tokens;
    for (size_t i = 0; i < COUNT_OF(sql_only) && !contains(text, "'", false); i++)
        if (contains(text, sql_only[i], true))
            return sql_tokens;
    if (has_java_minutes(text) || contains(text, "MMM", false))
        return java_tokens;
    bool has_lower_month = contains(text, "mm", false) && (contains(text, "yy", false) || contains(text, "dd", false));
    return has_lower_month || contains(text, "YY", false) || contains(text, "DD", false) ? sql_tokens : java_tokens;
}

/* Returns the bytes that the item takes, or 0 if none starts the text. */
static size_t read_item(const Token *style, String text, PatternItem *item)
{
    for (const Token *token = style; token->text; token++) {
        if (starts_with_token(text, token->text, style == sql_tokens)) {
            bool is_upper = style == sql_tokens && starts_with_token(text, token->text, false);
            *item = (PatternItem){token->field, token->width, is_upper};
            size_t length = strlen(token->text);
            bool run_goes_on = style == java_tokens && length < text.length && text.data[length] == text.data[0];
            return run_goes_on ? 0 : length;
        }
    }
    char first = text.data[0], quote = style == java_tokens ? '\'' : style == sql_tokens ? '"' : '%';
    *item = (PatternItem){FIELD_LITERAL, .literal = {text.data, 1}};
    if (first != quote)
        return style == percent_tokens || first == 'T' || ascii_upper(first) < 'A' || ascii_upper(first) > 'Z';
    size_t end = string_find(text, 1, item->literal);
    if (end == NOT_FOUND || (end > 1 && style == percent_tokens))
        return 0;
    if (end > 1)
        item->literal = (String){text.data + 1, end - 1};
    return end + 1;
}

bool time_pattern_compile(Context *cx, Arena *arena, String text, TimePattern *pattern)
{
    if (text.length > MAX_PATTERN_LENGTH)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "a time pattern may have %d bytes", MAX_PATTERN_LENGTH);
    *pattern = (TimePattern){scratch_array(cx, arena, PatternItem, text.length)};
    const Token *style = style_of(text);
    for (String rest = text; pattern->items && rest.length > 0;) {
        size_t length = read_item(style, rest, &pattern->items[pattern->count++]);
        if (length == 0)
            return reject(cx, SQLSTATE_BAD_ARGUMENT, "the time pattern '%.*s' is not understood from '%.*s'",
                          EXCERPT(text), EXCERPT(rest));
        rest = string_from(rest, length);
    }
    return pattern->items != NULL;
}
