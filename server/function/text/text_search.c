/* Functions that look for one text in another. */
#include <stdlib.h>
#include <utf8proc.h>

#include "function/registry.h"
#include "function/text/characters.h"
#include "shared/type_table.h"

/* The next match, which may overlap the one that was found. */
static size_t find_again(String text, size_t found, String needle)
{
    return found < text.length ? string_find(text, found + character_at(text, found).length, needle) : NOT_FOUND;
}

/* The position of a match that starts at or before a position, counting matches backwards; 0 if there is none. */
static int64_t position_backwards(Call *call, String text, String needle, int64_t last, int64_t occurrence)
{
    size_t end = last < 1 ? 0 : offset_of(call, text, last), matches = 0;
    size_t first = string_find(text, 0, needle), found = first;
    for (size_t at = first; at < end && may_go_on(call->cx, matches++);)
        at = find_again(text, at, needle);
    if ((uint64_t)occurrence > matches)
        return 0;
    for (size_t skipped = (size_t)occurrence; skipped < matches && may_go_on(call->cx, skipped); skipped++)
        found = find_again(text, found, needle);
    return length_of(call, (String){text.data, found}) + 1;
}

static bool position(Call *call, size_t row)
{
    bool needle_first = call->function->variant;
    String needle = text_at(call, !needle_first, row), text = text_at(call, needle_first, row);
    int64_t start = integer_or(call, 2, row, 1), occurrence = integer_or(call, 3, row, 1);
    if (start < 0 && occurrence > 0 && !needle_first)
        return give_integer(call, row,
                            position_backwards(call, text, needle, length_of(call, text) + start + 1, occurrence));
    if (start < 1 || occurrence < 1 || (start > 1 && start > length_of(call, text) + 1))
        return give_integer(call, row, 0);
    size_t found = string_find(text, offset_of(call, text, start - 1), needle);
    for (; occurrence > 1 && found != NOT_FOUND && may_go_on(call->cx, (size_t)occurrence); occurrence--)
        found = find_again(text, found, needle);
    return give_integer(call, row, found == NOT_FOUND ? 0 : length_of(call, (String){text.data, found}) + 1);
}

static bool starts_with(Call *call, size_t row)
{
    return give_integer(call, row, string_starts_with(text_at(call, 0, row), text_at(call, 1, row)));
}

static bool ends_with(Call *call, size_t row)
{
    return give_integer(call, row, string_ends_with(text_at(call, 0, row), text_at(call, 1, row)));
}

/* Those that do not overlap; none of the empty text. */
static int64_t count_matches(String text, String needle)
{
    int64_t count = 0;
    for (size_t at = 0; needle.length > 0 && (at = string_find(text, at, needle)) != NOT_FOUND; at += needle.length)
        count++;
    return count;
}

static bool replace(Call *call, size_t row)
{
    String text = text_at(call, 0, row), needle = text_at(call, 1, row), other = text_or(call, 2, row, STRING(""));
    size_t found = needle.length ? string_find(text, 0, needle) : NOT_FOUND, at = 0;
    if (found == NOT_FOUND)
        return give_text(call, row, text);
    size_t growth =
        other.length > needle.length ? (size_t)count_matches(text, needle) * (other.length - needle.length) : 0;
    char *start = call_text_room(call, row, text.length + growth), *out = start;
    if (!start)
        return false;
    for (; found != NOT_FOUND; found = string_find(text, at, needle)) {
        out = append_string(append_string(out, (String){text.data + at, found - at}), other);
        at = found + needle.length;
    }
    out = append_string(out, string_from(text, at));
    return give_text(call, row, (String){start, (size_t)(out - start)});
}

/* Takes constants, and a span of texts that cannot grow by much. */
static bool replace_batch(Call *call)
{
    enum {
        MOST_GROWTH = 4,
        LONGEST_NEEDLE = 64 /* a longer one could be compared at length at every start */
    };
    String needle = text_at(call, 1, 0), other = text_or(call, 2, 0, STRING("")), span;
    if (!is_constant(call, 1) || !is_constant(call, call->argument_count - 1) || needle.length == 0 ||
        needle.length > LONGEST_NEEDLE || other.length > MOST_GROWTH * needle.length ||
        !strings_span(call->arguments[0].strings, call->count, &span))
        return false;
    size_t room = MAX(span.length, span.length / needle.length * other.length + needle.length);
    char *out = room <= VALUE_MAX_BYTES ? scratch_array(call->cx, call->arena, char, room) : NULL;
    if (out)
        strings_replace(call->arguments[0].strings, call->count, span, needle, other, out, call->result.strings);
    return out != NULL;
}

static bool translate(Call *call, size_t row)
{
    String text = text_at(call, 0, row), from = text_at(call, 1, row), to = text_at(call, 2, row);
    char *start = scratch_array(call->cx, call->arena, char, text.length *(utf8_is_ascii(to) ? 1 : UTF8_MAX_BYTES));
    char *out = start;
    for (size_t offset = 0, step = 0; out && offset < text.length && may_go_on(call->cx, step++);) {
        String character = character_at(text, offset);
        offset += character.length;
        size_t found = string_find(from, 0, character);
        if (found != NOT_FOUND) {
            size_t place = offset_of(call, to, length_of(call, (String){from.data, found}));
            character = place < to.length ? character_at(to, place) : STRING("");
        }
        out = append_string(out, (String){character.data, MIN(character.length, UTF8_MAX_BYTES)});
    }
    return out && give_text(call, row, (String){start, (size_t)(out - start)});
}

/* Takes single bytes and constant lists, which make a table. */
static bool translate_batch(Call *call)
{
    if (!call->is_ascii || !is_constant(call, 1) || !is_constant(call, 2))
        return false;
    enum {
        DROPPED = 128
    };
    String from = text_at(call, 1, 0), to = text_at(call, 2, 0);
    unsigned char table[DROPPED];
    for (size_t byte = 0; byte < sizeof table; byte++)
        table[byte] = (unsigned char)byte;
    for (size_t i = from.length; i-- > 0;)
        table[(unsigned char)from.data[i]] = i < to.length ? (unsigned char)to.data[i] : DROPPED;
    for (size_t row = 0; row < call->count; row++) {
        String text = text_at(call, 0, row);
        unsigned char *out = scratch_array(call->cx, call->arena, unsigned char, text.length);
        size_t length = 0;
        if (!out)
            return false;
        for (size_t i = 0; i < text.length; i++) {
            out[length] = table[(unsigned char)text.data[i]];
            length += out[length] != DROPPED;
        }
        give_text(call, row, (String){(const char *)out, length});
    }
    return true;
}

/* The part, from 1, between separators. False if there is no such part. */
static bool find_part(String text, String separator, int64_t number, String *part)
{
    if (number < 0)
        number += count_matches(text, separator) + 2;
    for (size_t at = 0; number >= 1; number--) {
        size_t end = separator.length ? string_find(text, at, separator) : NOT_FOUND;
        *part = (String){string_from(text, at).data, MIN(end, text.length) - at};
        if (number == 1 || end == NOT_FOUND)
            return number == 1;
        at = end + separator.length;
    }
    return false;
}

static bool split_part(Call *call, size_t row)
{
    String part;
    bool found = find_part(text_at(call, 0, row), text_at(call, 1, row), integer_at(call, 2, row), &part);
    return give_text(call, row, found ? part : STRING(""));
}

static bool substring_index(Call *call, size_t row)
{
    String text = text_at(call, 0, row), part;
    int64_t count = integer_at(call, 2, row);
    if (!find_part(text, text_at(call, 1, row), count, &part))
        return give_text(call, row, count == 0 ? STRING("") : text);
    size_t start = (size_t)(part.data - text.data);
    return give_text(call, row, count > 0 ? (String){text.data, start + part.length} : string_from(text, start));
}

static bool find_in_set(Call *call, size_t row)
{
    String wanted = text_at(call, 0, row), list = text_at(call, 1, row), part;
    for (int64_t number = 1; find_part(list, STRING(","), 1, &part); number++) {
        if (string_equal(part, wanted) || part.length == list.length)
            return give_integer(call, row, string_equal(part, wanted) ? number : 0);
        list = string_from(list, part.length + 1);
    }
    return give_integer(call, row, 0);
}

/* In Unicode's compatibility form, with no case. The caller frees it. */
static bool fold_text(Call *call, String text, String *folded)
{
    utf8proc_uint8_t *bytes = NULL;
    utf8proc_ssize_t length = utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.length, &bytes,
                                           UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    *folded = (String){(const char *)bytes, (size_t)MAX(length, 0)};
    const char *sqlstate = length == UTF8PROC_ERROR_NOMEM ? SQLSTATE_OUT_OF_MEMORY : SQLSTATE_BAD_ENCODING;
    return length >= 0 || reject(call->cx, sqlstate, "%s", utf8proc_errmsg(length));
}

static bool contains_folded(Call *call, size_t row)
{
    String text = {0}, needle = {0};
    bool done = fold_text(call, text_at(call, 0, row), &text) && fold_text(call, text_at(call, 1, row), &needle) &&
                give_integer(call, row, string_find(text, 0, needle) != NOT_FOUND);
    free((void *)text.data);
    free((void *)needle.data);
    return done;
}

static bool order_of(Call *call, size_t row)
{
    int order = string_compare(text_at(call, 0, row), text_at(call, 1, row));
    return give_integer(call, row, (order > 0) - (order < 0));
}

/* Keeps one row of the table of distances between the starts of the two texts. */
static bool edit_distance(Call *call, size_t row)
{
    String from = text_at(call, 0, row), to = text_at(call, 1, row);
    uint32_t *distances = scratch_array(call->cx, call->arena, uint32_t, to.length + 1), last = 0;
    for (uint32_t i = 0; distances && i <= to.length; i++)
        distances[i] = i;
    for (size_t offset = 0; distances && offset < from.length;) {
        uint32_t character = utf8_next(from, &offset), diagonal = distances[0]++;
        last = 0;
        for (size_t at = 0; at < to.length; last++) {
            uint32_t replaced = diagonal + (utf8_next(to, &at) != character);
            diagonal = distances[last + 1];
            distances[last + 1] = MIN(replaced, MIN(diagonal, distances[last]) + 1);
        }
        if (!context_check(call->cx))
            return false;
    }
    return distances && give_integer(call, row, from.length ? distances[last] : length_of(call, to));
}

static const Function functions[] = {
    {"POSITION", "text, text, integer? -> integer", position, FUNCTION_COUNTS_CHARACTERS,
     "Where the first text starts in the second, looking from a position; 0 if nowhere. Also `POSITION(a IN b)`.",
     .aliases = "LOCATE CHARINDEX", .variant = true},
    {"POSITION", "binary, binary, integer? -> integer", position, .variant = true},
    {"INSTR", "text, text, integer?, integer? -> integer", position, FUNCTION_COUNTS_CHARACTERS,
     "Where the second text starts in the first; optionally from a position, and which match. A negative position "
     "counts, and searches, back from the end.",
     .aliases = "STRPOS"},
    {"STARTS_WITH", "text, text -> boolean", starts_with, 0, "Whether the first starts with the second.",
     .aliases = "STARTSWITH"},
    {"ENDS_WITH", "text, text -> boolean", ends_with, 0, "Whether the first ends with the second.",
     .aliases = "ENDSWITH"},
    {"CONTAINS_SUBSTR", "text, text -> boolean", contains_folded, FUNCTION_FAILS,
     "Whether the first holds the second, ignoring case and Unicode's variant forms."},
    {"FIND_IN_SET", "text, text -> integer", find_in_set, 0,
     "The place of the text in a list with commas; 0 if absent."},
    {"STRCMP", "text, text -> integer", order_of, 0,
     "-1, 0 or 1, as the first comes before, with or after the second."},
    {"LEVENSHTEIN", "text, text -> integer", edit_distance, 0,
     "The fewest characters to insert, delete or replace to turn one text into the other."},
    {"REPLACE", "text, text, text? -> text", replace, 0, "With each match of the second text replaced by the third.",
     replace_batch},
    {"TRANSLATE", "text, text, text -> first", translate, FUNCTION_COUNTS_CHARACTERS,
     "With each character of the second text replaced by the one at its place in the third, or dropped.",
     translate_batch},
    {"SPLIT_PART", "text, text, integer -> first", split_part, 0,
     "A part between separators, counted from 1 or back from -1; empty if there is none."},
    {"SUBSTRING_INDEX", "text, text, integer -> first", substring_index, 0,
     "The first so many parts between separators, or the last if the number is negative."},
};

const Family text_search_family = {"Text", SCALARS(functions)};
