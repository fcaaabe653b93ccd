/* The functions that take a regular expression as their second argument. */
#include "function/registry.h"
#include "function/text/characters.h"
#include "function/text/regex.h"
#include "shared/ascii.h"
#include "shared/type_table.h"

/* The matches in a text, one after another. */
typedef struct Matches {
    Regex *regex;
    String text, match;
    size_t next;
} Matches;

static bool start_matches(Call *call, size_t row, String options, int64_t position, Matches *matches)
{
    if (!call->memo && !(call->memo = regex_new(call->cx)))
        return false;
    String text = text_at(call, 0, row);
    *matches = (Matches){call->memo, text, .next = offset_of(call, text, (Int128)position - 1)};
    return regex_use(call->memo, call->function->variant, text_at(call, 1, row), options);
}

static size_t match_offset(const Matches *matches)
{
    return (size_t)(matches->match.data - matches->text.data);
}

/* False at the end, or on failure. */
static bool next_match(Matches *matches)
{
    String text = matches->text;
    if (matches->next > text.length || !regex_find(matches->regex, text, matches->next) ||
        !regex_group(matches->regex, text, 0, &matches->match))
        return false;
    size_t end = match_offset(matches) + matches->match.length;
    matches->next = matches->match.length > 0 ? end : end + (end < text.length ? character_at(text, end).length : 1);
    return true;
}

static bool skip_to_match(Matches *matches, int64_t occurrence)
{
    while (occurrence > 0 && next_match(matches))
        if (--occurrence == 0)
            return true;
    return false;
}

static bool contains(Call *call, size_t row)
{
    Matches matches;
    return start_matches(call, row, text_or(call, 2, row, STRING("")), 1, &matches) &&
           give_integer(call, row, next_match(&matches)) && !failed(call->cx);
}

static bool count(Call *call, size_t row)
{
    Matches matches;
    int64_t found = 0;
    if (!start_matches(call, row, STRING(""), 1, &matches))
        return false;
    while (next_match(&matches))
        found++;
    return give_integer(call, row, found) && !failed(call->cx);
}

static bool locate(Call *call, size_t row)
{
    Matches matches;
    if (!start_matches(call, row, STRING(""), integer_or(call, 2, row, 1), &matches))
        return false;
    if (!skip_to_match(&matches, integer_or(call, 3, row, 1)))
        return (type_is_text(call->type) ? give_null(call, row) : give_integer(call, row, 0)) && !failed(call->cx);
    if (type_is_text(call->type))
        return give_text(call, row, matches.match);
    size_t offset = match_offset(&matches) + (integer_or(call, 4, row, 0) ? matches.match.length : 0);
    return give_integer(call, row, length_of(call, (String){matches.text.data, offset}) + 1);
}

static bool check_group(Call *call, const Matches *matches, int64_t number)
{
    return (number >= 0 && number <= regex_group_count(matches->regex)) ||
           reject(call->cx, SQLSTATE_BAD_ARGUMENT, "the pattern has no group %lld", (long long)number);
}

static bool extract(Call *call, size_t row)
{
    Matches matches;
    String group;
    if (!start_matches(call, row, STRING(""), 1, &matches))
        return false;
    int64_t number = integer_or(call, 2, row, regex_group_count(matches.regex) > 0);
    if (!check_group(call, &matches, number))
        return false;
    if (next_match(&matches) && regex_group(matches.regex, matches.text, (uint32_t)number, &group))
        return give_text(call, row, group);
    return give_null(call, row) && !failed(call->cx);
}

/* $1 and \1 are groups; a backslash before anything else leaves that as it is. */
static bool append_replacement(Call *call, const Matches *matches, String replacement, Buffer *out)
{
    for (size_t i = 0; i < replacement.length; i++) {
        bool has_next = i + 1 < replacement.length, is_backslash = replacement.data[i] == '\\';
        String piece = {replacement.data + i, 1};
        if (has_next && (is_backslash || replacement.data[i] == '$') && ascii_is_digit(replacement.data[i + 1])) {
            uint32_t number = (uint32_t)(replacement.data[++i] - '0');
            if (!check_group(call, matches, number))
                return false;
            if (!regex_group(matches->regex, matches->text, number, &piece))
                continue;
        } else if (has_next && is_backslash) {
            piece.data = replacement.data + ++i;
        }
        if (out->length <= VALUE_MAX_BYTES && !buffer_append(call->cx, out, piece.data, piece.length))
            return false;
    }
    return true;
}

static bool replace(Call *call, size_t row)
{
    bool has_position = call->argument_count > 3 && type_is_integer(call->arguments[3].type);
    String options = text_or(call, has_position ? 5 : 3, row, STRING(""));
    int64_t wanted = integer_or(call, 4, row, 0);
    Matches matches;
    if (!start_matches(call, row, options, has_position ? integer_at(call, 3, row) : 1, &matches))
        return false;
    Buffer *out = regex_scratch(matches.regex);
    size_t copied = 0;
    for (bool found = skip_to_match(&matches, MAX(wanted, 1)); found; found = wanted <= 0 && next_match(&matches)) {
        if (!buffer_append(call->cx, out, matches.text.data + copied, match_offset(&matches) - copied) ||
            !append_replacement(call, &matches, text_or(call, 2, row, STRING("")), out))
            return false;
        copied = match_offset(&matches) + matches.match.length;
    }
    if (out->length == 0)
        return give_text(call, row, string_from(matches.text, copied)) && !failed(call->cx);
    String parts[] = {{out->data, out->length}, string_from(matches.text, copied)};
    return !failed(call->cx) && give_joined(call, row, parts, COUNT_OF(parts));
}

enum {
    FINDING = FUNCTION_FAILS | FUNCTION_GIVES_NULL
};

static const Function functions[] = {
    {"SIMILAR TO", "text, text -> boolean", contains, FUNCTION_FAILS,
     "Whether the whole text matches a LIKE pattern that may also have `| * + ? {m,n} ( ) [ ]`.",
     .syntax = "$1 SIMILAR TO $2", .variant = REGEX_SIMILAR},
    {"SIMILAR TO", "text, text, text -> boolean", contains, FUNCTION_FAILS, .syntax = "$1 SIMILAR TO $2 ESCAPE $3",
     .variant = REGEX_SIMILAR},
    {"REGEXP_LIKE", "text, text, text? -> boolean", contains, FUNCTION_FAILS,
     "Whether a Perl-style pattern matches anywhere; also `s RLIKE p`. Options are letters: i ignores case, m makes ^ "
     "and $ see lines, s lets a dot match a line end.",
     .aliases = "RLIKE REGEXP REGEXP_CONTAINS"},
    {"REGEXP_COUNT", "text, text -> integer", count, FUNCTION_FAILS, "The number of matches."},
    {"REGEXP_INSTR", "text, text, integer?, integer?, integer? -> integer", locate, FUNCTION_FAILS,
     "Where a match starts, or 0; optionally from a position, which match, and 1 for the place after its end."},
    {"REGEXP_SUBSTR", "text, text, integer?, integer? -> first", locate, FINDING,
     "A match, or NULL; optionally from a position, and which match."},
    {"REGEXP_EXTRACT", "text, text, integer? -> first", extract, FINDING,
     "A group of the first match, or NULL: by default group 1, or the whole match if there are no groups."},
    {"REGEXP_REPLACE", "text, text, text?, text? -> text", replace, FUNCTION_FAILS,
     "With every match replaced; $1 and \\1 are groups. Then come options, or a position, which match (0 for all) and "
     "options."},
    {"REGEXP_REPLACE", "text, text, text, bigint, bigint?, text? -> text", replace, FUNCTION_FAILS},
};

const Family text_regex_family = {"Patterns", SCALARS(functions)};
