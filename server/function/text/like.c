/* LIKE. A pattern is cut at each % into pieces: the first must start the text, the last must end it, and the others
 * are found in turn, each as early as it can be. That never needs to go back. */
#include "base/hash.h"
#include "function/call.h"
#include "function/registry.h"
#include "function/text/letter_case.h"
#include "function/text/search.h"
#include "shared/utf8.h"

#define ANY_CHARACTER '\xFF' /* stands for _ in a piece; UTF-8 has no such byte */

typedef struct Piece {
    String text;
    bool is_literal;
} Piece;

typedef struct Pattern {
    Context *cx;
    Piece *pieces;
    size_t count; /* one more than there are % */
} Pattern;

static bool ignores_case(const Call *call)
{
    return call->function->variant;
}

static bool fold_case(Call *call, String *text)
{
    return !ignores_case(call) || text_in_case(call->cx, call->arena, *text, CASE_LOWER, text);
}

static bool cut_pattern(Context *cx, String source, String escape, Pattern *pattern, char *bytes)
{
    Piece *piece = pattern->pieces;
    *piece = (Piece){{bytes, 0}, true};
    for (size_t at = 0; at < source.length;) {
        bool escaped = escape.length > 0 && string_starts_with(string_from(source, at), escape);
        at += escaped ? escape.length : 0;
        String rest = string_from(source, at);
        bool is_wildcard = rest.length > 0 && (rest.data[0] == '%' || rest.data[0] == '_');
        if (escaped && !is_wildcard && !string_starts_with(rest, escape))
            return reject(cx, SQLSTATE_BAD_ESCAPE_SEQUENCE, "in LIKE, the escape must come before %%, _ or itself");
        size_t length = escaped && !is_wildcard ? escape.length : 1;
        at += length;
        if (!escaped && rest.data[0] == '%') {
            *++piece = (Piece){{bytes, 0}, true};
            continue;
        }
        bool is_any = !escaped && is_wildcard;
        for (size_t i = 0; i < length; i++)
            *bytes++ = is_any ? ANY_CHARACTER : rest.data[i];
        piece->text.length += length;
        piece->is_literal &= !is_any;
    }
    pattern->cx = cx;
    pattern->count = (size_t)(piece - pattern->pieces) + 1;
    return true;
}

static const Pattern *compile_pattern(Call *call, size_t row)
{
    Context *cx = call->cx;
    Arena *arena = call->arena;
    String source = text_at(call, 1, row), escape = text_or(call, 2, row, STRING(""));
    if (utf8_length(escape) > 1)
        return fail(cx, SQLSTATE_BAD_ESCAPE_CHARACTER, "the escape of LIKE must be one character");
    if (!fold_case(call, &source) || !fold_case(call, &escape))
        return NULL;
    size_t percents = 0;
    for (size_t i = 0; i < source.length; i++)
        percents += source.data[i] == '%';
    Pattern *pattern = scratch_array(cx, arena, Pattern, 1);
    char *bytes = scratch_array(cx, arena, char, source.length);
    if (!pattern || !bytes || !(pattern->pieces = scratch_array(cx, arena, Piece, percents + 1)) ||
        !cut_pattern(cx, source, escape, pattern, bytes))
        return NULL;
    return pattern;
}

/* Where a match that starts at `at` ends. */
static size_t match_forward(String text, size_t at, String piece)
{
    for (size_t i = 0; i < piece.length; i++) {
        if (at == text.length || (piece.data[i] != ANY_CHARACTER && piece.data[i] != text.data[at]))
            return NOT_FOUND;
        at++;
        while (piece.data[i] == ANY_CHARACTER && at < text.length && utf8_is_continuation(text.data[at]))
            at++;
    }
    return at;
}

/* Where a match that ends the text starts. */
static size_t match_backward(String text, String piece)
{
    size_t at = text.length;
    for (size_t i = piece.length; i-- > 0;) {
        if (at == 0 || (piece.data[i] != ANY_CHARACTER && piece.data[i] != text.data[at - 1]))
            return NOT_FOUND;
        at--;
        while (piece.data[i] == ANY_CHARACTER && at > 0 && utf8_is_continuation(text.data[at]))
            at--;
    }
    return at;
}

/* Where the earliest match from `at` on ends. */
static size_t find_piece(Context *cx, String text, size_t at, const Piece *piece)
{
    if (piece->is_literal) {
        size_t start = string_find(text, at, piece->text);
        return start == NOT_FOUND ? start : start + piece->text.length;
    }
    for (; at < text.length && may_go_on(cx, at); at++) {
        size_t end = utf8_is_continuation(text.data[at]) ? NOT_FOUND : match_forward(text, at, piece->text);
        if (end != NOT_FOUND)
            return end;
    }
    return NOT_FOUND;
}

static inline bool matches(const Pattern *pattern, String text)
{
    size_t at = match_forward(text, 0, pattern->pieces[0].text);
    if (pattern->count == 1 || at == NOT_FOUND)
        return at == text.length;
    text.length = match_backward(text, pattern->pieces[pattern->count - 1].text);
    if (text.length == NOT_FOUND || text.length < at)
        return false;
    for (size_t i = 1; i + 1 < pattern->count && at != NOT_FOUND; i++)
        at = find_piece(pattern->cx, text, at, &pattern->pieces[i]);
    return at != NOT_FOUND;
}

static bool has_constant_pattern(const Call *call)
{
    return is_constant(call, 1) && is_constant(call, call->argument_count - 1);
}

static bool like(Call *call, size_t row)
{
    const Pattern *pattern = compile_pattern(call, row);
    String text = text_at(call, 0, row);
    return pattern && fold_case(call, &text) && give_integer(call, row, matches(pattern, text));
}

/* The longest piece between two %, if it is fit to search a whole batch for. */
static const Piece *sifting_piece(const Pattern *pattern)
{
    enum {
        LONGEST = 64 /* bounds the work for each byte */
    };
    const Piece *best = NULL;
    for (const Piece *piece = pattern->pieces + 1; piece + 1 < pattern->pieces + pattern->count; piece++)
        if (piece->is_literal && piece->text.length <= LONGEST && piece->text.length > (best ? best->text.length : 1))
            best = piece;
    return best;
}

static bool sift(Call *call, const Pattern *pattern, const String *texts)
{
    const Piece *piece = sifting_piece(pattern), *pieces = pattern->pieces;
    int64_t *out = call->result.integers;
    String span;
    if (!piece || !strings_span(texts, call->count, &span))
        return false;
    strings_find(texts, call->count, span, piece->text, out);
    if (pattern->count == 3 && pieces[0].text.length + pieces[2].text.length == 0)
        return true;
    for (size_t row = 0; row < call->count; row++)
        out[row] = out[row] && matches(pattern, texts[row]);
    return true;
}

static const String *folded_texts(Call *call)
{
    const String *texts = call->arguments[0].strings;
    if (!ignores_case(call))
        return texts;
    String *folded = scratch_array(call->cx, call->arena, String, call->count);
    return folded && texts_in_case(call->cx, call->arena, texts, call->result.nulls, call->count, CASE_LOWER, folded)
               ? folded
               : NULL;
}

/* Patterns that come from a column often repeat, and then lie at the same address. */
static bool like_varying_patterns(Call *call, const String *texts)
{
    enum {
        REMEMBERED_BITS = 8
    };
    struct {
        String source;
        const Pattern *pattern;
    } recent[1 << REMEMBERED_BITS] = {0};
    const uint8_t *nulls = vector_nulls(&call->result);
    for (size_t row = 0; row < call->count; row++) {
        if (nulls[row])
            continue;
        String source = text_at(call, 1, row);
        size_t slot = hash_word((uintptr_t)source.data) >> (64 - REMEMBERED_BITS);
        if (!recent[slot].pattern || recent[slot].source.data != source.data ||
            recent[slot].source.length != source.length) {
            recent[slot].source = source;
            if (!(recent[slot].pattern = compile_pattern(call, row)))
                return false;
        }
        call->result.integers[row] = matches(recent[slot].pattern, texts[row]);
    }
    return true;
}

static bool like_batch(Call *call)
{
    if (call->argument_count == 2 && !is_constant(call, 0) && !is_constant(call, 1)) {
        const String *texts = folded_texts(call);
        return texts && like_varying_patterns(call, texts);
    }
    const Pattern *pattern = has_constant_pattern(call) ? compile_pattern(call, 0) : NULL;
    const String *texts = pattern ? folded_texts(call) : NULL;
    if (!texts || sift(call, pattern, texts))
        return texts != NULL;
    const uint8_t *nulls = vector_nulls(&call->result);
    for (size_t row = 0; row < call->count; row++)
        call->result.integers[row] = !nulls[row] && matches(pattern, texts[row]);
    return true;
}

static const Function functions[] = {
    {"LIKE", "text, text -> boolean", like, 0,
     "Whether the text matches a pattern in which % is any run of characters and _ any one. There is no escape "
     "character unless ESCAPE names one.",
     like_batch, .syntax = "$1 LIKE $2"},
    {"LIKE", "text, text, text -> boolean", like, FUNCTION_FAILS, NULL, like_batch, .syntax = "$1 LIKE $2 ESCAPE $3"},
    {"ILIKE", "text, text -> boolean", like, 0, "LIKE, ignoring case.", like_batch, .syntax = "$1 ILIKE $2",
     .variant = true},
    {"ILIKE", "text, text, text -> boolean", like, FUNCTION_FAILS, NULL, like_batch, .syntax = "$1 ILIKE $2 ESCAPE $3",
     .variant = true},
};

const Family like_family = {"Patterns", SCALARS(functions)};
