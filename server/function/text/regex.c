#include "function/text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "function/text/characters.h"

enum {
    MATCH_LIMIT = 10 * 1000 * 1000,
    HEAP_LIMIT_KILOBYTES = 64 << 10,
    SEARCHES_BEFORE_JIT = 100,
    MESSAGE_SIZE = 128
};

struct Regex {
    Context *cx;
    Buffer source; /* the pattern, then the options */
    Buffer scratch;
    size_t pattern_length, searches;
    bool is_native; /* the JIT compiler has taken it */
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

static void forget_pattern(Regex *regex)
{
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    regex->match = NULL;
    regex->code = NULL;
    regex->is_native = false;
    regex->source.length = regex->searches = 0;
}

static void free_regex(void *argument)
{
    Regex *regex = argument;
    forget_pattern(regex);
    pcre2_match_context_free(regex->limits);
    buffer_free(&regex->source);
    buffer_free(&regex->scratch);
}

Regex *regex_new(Context *cx)
{
    Regex *regex = arena_new(cx, Regex);
    if (!regex || !context_defer(cx, free_regex, regex))
        return NULL;
    *regex = (Regex){cx, buffer_for(cx), buffer_for(cx), .limits = pcre2_match_context_create(NULL)};
    if (!regex->limits) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KILOBYTES);
    return regex;
}

Buffer *regex_scratch(Regex *regex)
{
    regex->scratch.length = 0;
    return &regex->scratch;
}

static void append_literal(Context *cx, Buffer *out, String character)
{
    if (character.data[0] && strchr("\\^$.|?*+()[]{}-", character.data[0]))
        buffer_append_text(cx, out, "\\");
    buffer_append(cx, out, character.data, character.length);
}

/* SQL names its classes in upper case, as in [:ALPHA:]. Returns the bytes that the name takes, or 0. */
static size_t append_named_class(Context *cx, Buffer *out, String rest)
{
    size_t end = string_starts_with(rest, STRING("[:")) ? string_find(rest, 0, STRING(":]")) : NOT_FOUND;
    if (end == NOT_FOUND || end < 2)
        return 0;
    String name = {rest.data + 2, end - 2};
    name = string_equal(name, STRING("WHITESPACE")) ? STRING("SPACE") : name;
    buffer_append_text(cx, out, "[:");
    for (size_t i = 0; i < name.length; i++)
        buffer_append(cx, out, &(char){(char)(name.data[i] | ('a' - 'A'))}, 1);
    buffer_append_text(cx, out, ":]");
    return end + 2;
}

static bool translate_similar(Context *cx, String pattern, String escape, Buffer *out)
{
    if (utf8_length(escape) > 1)
        return reject(cx, SQLSTATE_BAD_ESCAPE_CHARACTER, "the escape of SIMILAR TO must be one character");
    bool in_class = false, escaped = false;
    for (size_t at = 0; at < pattern.length;) {
        size_t named = in_class && !escaped ? append_named_class(cx, out, string_from(pattern, at)) : 0;
        String character = character_at(pattern, at);
        char first = character.data[0];
        at += named ? named : character.length;
        bool is_escape = !escaped && string_equal(character, escape);
        if (escaped ||
            (!is_escape && (first == '\\' || (!in_class && (first == '.' || first == '^' || first == '$'))))) {
            append_literal(cx, out, character);
        } else if (!named && !is_escape) {
            bool is_wildcard = !in_class && (first == '%' || first == '_');
            String text = !is_wildcard ? character : first == '%' ? STRING(".*") : STRING(".");
            buffer_append(cx, out, text.data, text.length);
            in_class = first == '[' || (in_class && first != ']');
        }
        escaped = is_escape;
    }
    return escaped ? reject(cx, SQLSTATE_BAD_ESCAPE_SEQUENCE, "the pattern of SIMILAR TO ends with its escape")
                   : !failed(cx);
}

static bool read_options(Context *cx, String letters, uint32_t *options)
{
    static const char known[] = "imnsxcg";
    static const uint32_t meanings[] = {
        PCRE2_CASELESS, PCRE2_MULTILINE, PCRE2_DOTALL, PCRE2_DOTALL, PCRE2_EXTENDED, 0, 0};
    for (size_t i = 0; i < letters.length; i++) {
        const char *letter = memchr(known, letters.data[i], COUNT_OF(meanings));
        if (!letter)
            return reject(cx, SQLSTATE_BAD_ARGUMENT, "the options of a regular expression are the letters %s", known);
        *options = *letter == 'c' ? *options & ~PCRE2_CASELESS : *options | meanings[letter - known];
    }
    return true;
}

static bool compile(Regex *regex, String pattern, uint32_t options)
{
    int error;
    size_t offset;
    options |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    regex->code =
        pcre2_compile((PCRE2_SPTR)(pattern.length ? pattern.data : ""), pattern.length, options, &error, &offset, NULL);
    if (!regex->code) {
        PCRE2_UCHAR message[MESSAGE_SIZE];
        pcre2_get_error_message(error, message, sizeof message);
        return reject(regex->cx, SQLSTATE_BAD_REGEX, "in the pattern '%.*s': %s", EXCERPT(pattern), message);
    }
    if (!(regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL)))
        context_record_out_of_memory(regex->cx);
    return regex->match != NULL;
}

bool regex_use(Regex *regex, RegexSyntax syntax, String pattern, String options)
{
    Context *cx = regex->cx;
    String source = {regex->source.data, regex->source.length};
    if (regex->match && string_equal(pattern, (String){source.data, regex->pattern_length}) &&
        string_equal(options, string_from(source, regex->pattern_length)))
        return true;
    forget_pattern(regex);
    regex->pattern_length = pattern.length;
    if (!buffer_append(cx, &regex->source, pattern.data, pattern.length) ||
        !buffer_append(cx, &regex->source, options.data, options.length))
        return false;
    uint32_t flags = 0;
    if (syntax == REGEX_PERL)
        return read_options(cx, options, &flags) && compile(regex, pattern, flags);
    Buffer *translated = regex_scratch(regex);
    return buffer_append_text(cx, translated, "\\A(?:") && translate_similar(cx, pattern, options, translated) &&
           buffer_append_text(cx, translated, ")\\z") &&
           compile(regex, (String){translated->data, translated->length}, PCRE2_DOTALL);
}

bool regex_find(Regex *regex, String text, size_t offset)
{
    if (++regex->searches == SEARCHES_BEFORE_JIT)
        regex->is_native = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    PCRE2_SPTR subject = (PCRE2_SPTR)(text.length ? text.data : "");
    int status = regex->is_native
                     ? pcre2_jit_match(regex->code, subject, text.length, offset, 0, regex->match, regex->limits)
                     : PCRE2_ERROR_JIT_BADOPTION;
    if (status == PCRE2_ERROR_JIT_BADOPTION || status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = pcre2_match(regex->code, subject, text.length, offset, PCRE2_NO_JIT, regex->match, regex->limits);
    if (status >= 0 || status == PCRE2_ERROR_NOMATCH)
        return context_check(regex->cx) && status >= 0;
    PCRE2_UCHAR message[MESSAGE_SIZE];
    pcre2_get_error_message(status, message, sizeof message);
    return reject(regex->cx, SQLSTATE_LIMIT_EXCEEDED, "a regular expression is too costly to match: %s", message);
}

uint32_t regex_group_count(const Regex *regex)
{
    return pcre2_get_ovector_count(regex->match) - 1;
}

bool regex_group(const Regex *regex, String text, uint32_t number, String *group)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match) + 2 * number;
    if (ends[0] == PCRE2_UNSET)
        return false;
    *group = (String){string_from(text, ends[0]).data, ends[1] - ends[0]};
    return true;
}
