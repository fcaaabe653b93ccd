/* Measuring, cutting and joining text. Results point into their arguments wherever they can. */
#include "function/registry.h"
#include "function/text/characters.h"
#include "function/text/letter_case.h"
#include "shared/type_table.h"

enum {
    AT_START = 1,
    AT_END = 2
};

static bool character_length(Call *call, size_t row)
{
    return give_integer(call, row, length_of(call, text_at(call, 0, row)));
}

static bool character_length_batch(Call *call)
{
    const String *texts = call->arguments[0].strings;
    if (!call->is_ascii)
        return false;
    for (size_t row = 0; row < call->count; row++)
        call->result.integers[row] = (int64_t)texts[row].length;
    return true;
}

static bool byte_length(Call *call, size_t row)
{
    return give_integer(call, row, (int64_t)text_at(call, 0, row).length * call->function->variant);
}

static bool change_case(Call *call)
{
    return texts_in_case(call->cx, call->arena, call->arguments[0].strings, call->result.nulls, call->count,
                         call->function->variant, call->result.strings);
}

static bool concatenate(Call *call, size_t row)
{
    size_t length = 0;
    for (size_t i = 0; i < call->argument_count; i++)
        length += text_at(call, i, row).length;
    char *out = call_text_room(call, row, length);
    for (size_t i = 0; out && i < call->argument_count; i++)
        out = append_string(out, text_at(call, i, row));
    return out != NULL;
}

static bool bind_concatenate(Binding *binding)
{
    size_t length = 0;
    for (size_t i = 0; i < binding->count; i++)
        length += binding->types[i].precision == LENGTH_UNBOUNDED ? VALUE_MAX_BYTES : binding->types[i].precision;
    binding->result.precision = length < VALUE_MAX_BYTES ? (uint32_t)length : LENGTH_UNBOUNDED;
    return true;
}

static bool concatenate_separated(Call *call, size_t row)
{
    if (is_null_at(call, 0, row))
        return give_null(call, row);
    String separator = text_at(call, 0, row);
    size_t length = 0, present = 0;
    for (size_t i = 1; i < call->argument_count; i++)
        if (!is_null_at(call, i, row))
            length += text_at(call, i, row).length + (present++ ? separator.length : 0);
    char *out = call_text_room(call, row, length);
    for (size_t i = 1, written = 0; out && i < call->argument_count; i++)
        if (!is_null_at(call, i, row))
            out = append_string(written++ ? append_string(out, separator) : out, text_at(call, i, row));
    return out != NULL;
}

static bool refuse_length(Call *call, size_t row)
{
    return call_reject(call, row, SQLSTATE_SUBSTRING_ERROR, "%s cannot take a negative length", call->function->name);
}

/* Positions before the first count toward the length, as the standard has it. */
static bool substring(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    Int128 start = integer_at(call, 1, row);
    if (start < 0 && call->function->variant == AT_END)
        start += length_of(call, text) + 1;
    text = after_characters(call, text, start - 1);
    if (call->argument_count == 2)
        return give_text(call, row, text);
    int64_t length = integer_at(call, 2, row);
    return length < 0 ? refuse_length(call, row)
                      : give_text(call, row, first_characters(call, text, length + MIN(start - 1, 0)));
}

/* Takes texts of single bytes, and constants that need no care. */
static bool substring_batch(Call *call)
{
    int64_t start = integer_at(call, 1, 0), length = integer_or(call, 2, 0, INT64_MAX);
    if (!counts_bytes(call) || !is_constant(call, 1) || !is_constant(call, call->argument_count - 1) || start < 1 ||
        length < 0)
        return false;
    const String *restrict in = call->arguments[0].strings;
    String *restrict out = call->result.strings;
    for (size_t row = 0, count = call->count; row < count; row++) {
        String rest = string_from(in[row], MIN(in[row].length, (size_t)start - 1));
        out[row] = (String){rest.data, MIN(rest.length, (size_t)length)};
    }
    return true;
}

static bool is_safe_length(Type type, Value length, Type result)
{
    (void)type, (void)result;
    return length.integer >= 0;
}

static bool take_end(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    Int128 count = integer_at(call, 1, row);
    if (call->function->variant == AT_START)
        return give_text(call, row, first_characters(call, text, count));
    return give_text(call, row, after_characters(call, text, length_of(call, text) - count));
}

static bool is_one_of(String set, String character)
{
    if (set.length == 1)
        return character.length == 1 && character.data[0] == set.data[0];
    return string_find(set, 0, character) != NOT_FOUND;
}

static bool trim(Call *call, size_t row)
{
    String text = text_at(call, 0, row), set = text_or(call, 1, row, STRING(" "));
    size_t step = 0;
    while ((call->function->variant & AT_START) && text.length > 0 && may_go_on(call->cx, step++) &&
           is_one_of(set, character_at(text, 0)))
        text = string_from(text, character_at(text, 0).length);
    while ((call->function->variant & AT_END) && text.length > 0 && may_go_on(call->cx, step++)) {
        size_t last = text.length - 1;
        while (last > 0 && utf8_is_continuation(text.data[last]))
            last--;
        if (!is_one_of(set, string_from(text, last)))
            break;
        text.length = last;
    }
    return give_text(call, row, text);
}

/* Takes a constant set of ASCII characters, which no byte of a longer character can equal. */
static bool trim_batch(Call *call)
{
    String set = text_or(call, 1, 0, STRING(" "));
    if ((call->argument_count == 2 && !is_constant(call, 1)) || !utf8_is_ascii(set))
        return false;
    bool is_trimmed[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < set.length; i++)
        is_trimmed[(uint8_t)set.data[i]] = true;
    bool at_start = call->function->variant & AT_START, at_end = call->function->variant & AT_END;
    for (size_t row = 0; row < call->count; row++) {
        String text = text_at(call, 0, row);
        while (at_start && text.length > 0 && is_trimmed[(uint8_t)text.data[0]])
            text = string_from(text, 1);
        while (at_end && text.length > 0 && is_trimmed[(uint8_t)text.data[text.length - 1]])
            text.length--;
        give_text(call, row, text);
    }
    return true;
}

/* Saturates just past the limit on values. */
static size_t repeated_length(String text, int64_t times)
{
    return (size_t)MIN(MAX(times, 0), VALUE_MAX_BYTES + 1) * text.length;
}

static char *append_repeated(char *out, String text, int64_t times)
{
    if (text.length == 1 && times > 0)
        return (char *)memset(out, text.data[0], (size_t)times) + times;
    for (int64_t i = 0; i < times && text.length > 0; i++)
        out = append_string(out, text);
    return out;
}

static bool repeat(Call *call, size_t row)
{
    String text = call->argument_count == 2 ? text_at(call, 0, row) : STRING(" ");
    int64_t times = integer_at(call, call->argument_count - 1, row);
    char *out = call_text_room(call, row, repeated_length(text, times));
    return out && append_repeated(out, text, times);
}

static bool pad(Call *call, size_t row)
{
    String text = text_at(call, 0, row), filler = text_or(call, 2, row, STRING(" "));
    int64_t length = integer_at(call, 1, row), filler_length = length_of(call, filler);
    if (length < 0)
        return refuse_length(call, row);
    int64_t missing = length - length_of(call, text);
    if (missing <= 0 || filler_length == 0)
        return give_text(call, row, first_characters(call, text, length));
    String rest = first_characters(call, filler, missing % filler_length);
    char *out = call_text_room(call, row, text.length + repeated_length(filler, missing / filler_length) + rest.length);
    if (!out)
        return false;
    bool at_start = call->function->variant == AT_START;
    out = append_string(append_repeated(at_start ? out : append_string(out, text), filler, missing / filler_length),
                        rest);
    return !at_start || append_string(out, text);
}

static bool reverse(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    char *out = call_text_room(call, row, text.length);
    for (size_t offset = 0; out && offset < text.length;) {
        String character = character_at(text, offset);
        offset += character.length;
        for (size_t i = 0; i < character.length; i++)
            out[text.length - offset + i] = character.data[i];
    }
    return out != NULL;
}

/* Reversing the span that single-byte texts lie in reverses each of them. */
VECTORISED static bool reverse_batch(Call *call)
{
    const String *texts = call->arguments[0].strings;
    String span;
    if (!call->is_ascii || !strings_span(texts, call->count, &span))
        return false;
    char *restrict out = scratch_array(call->cx, call->arena, char, span.length);
    if (!out)
        return false;
    const char *end = span.data + span.length;
    for (size_t i = 0; i < span.length; i++)
        out[i] = span.data[span.length - 1 - i];
    for (size_t row = 0; row < call->count; row++)
        give_text(call, row, (String){out + (end - texts[row].data) - texts[row].length, texts[row].length});
    return true;
}

static bool splice(Call *call, size_t row, String inserted, Int128 start, int64_t length)
{
    String text = text_at(call, 0, row);
    if (start < 1)
        return call_reject(call, row, SQLSTATE_SUBSTRING_ERROR, "%s counts positions from 1", call->function->name);
    if (length < 0)
        return refuse_length(call, row);
    String parts[] = {first_characters(call, text, start - 1), inserted,
                      after_characters(call, text, start - 1 + length)};
    return give_joined(call, row, parts, COUNT_OF(parts));
}

static bool overlay(Call *call, size_t row)
{
    String inserted = text_at(call, 1, row);
    return splice(call, row, inserted, integer_at(call, 2, row), integer_or(call, 3, row, length_of(call, inserted)));
}

static bool insert(Call *call, size_t row)
{
    return splice(call, row, text_at(call, 3, row), integer_at(call, 1, row), integer_at(call, 2, row));
}

static const Function functions[] = {
    {"CHAR_LENGTH", "text -> integer", character_length, FUNCTION_COUNTS_CHARACTERS,
     "The number of characters. `{fn LENGTH(s)}` leaves out trailing blanks.", character_length_batch,
     .aliases = "CHARACTER_LENGTH LENGTH LEN"},
    {"CHAR_LENGTH", "binary -> integer", character_length},
    {"OCTET_LENGTH", "text -> integer", byte_length, 0, "The number of bytes.", .variant = 1},
    {"OCTET_LENGTH", "binary -> integer", byte_length, .variant = 1},
    {"BIT_LENGTH", "text -> integer", byte_length, 0, "The number of bits.", .variant = 8},
    {"BIT_LENGTH", "binary -> integer", byte_length, .variant = 8},
    {"UPPER", "text -> first", NULL, 0, "In upper case.", change_case, .aliases = "UCASE", .variant = CASE_UPPER},
    {"LOWER", "text -> first", NULL, 0, "In lower case.", change_case, .aliases = "LCASE", .variant = CASE_LOWER},
    {"INITCAP", "text -> first", NULL, 0, "With each word capitalised.", change_case, .aliases = "INITCAPB",
     .variant = CASE_INITIALS},
    {"||", "text, text -> text", concatenate, 0, "The two joined.", .bind = bind_concatenate, .syntax = "$1 || $2"},
    {"||", "binary, binary -> binary", concatenate, .bind = bind_concatenate, .syntax = "$1 || $2"},
    {"CONCAT", "text... -> text", concatenate, 0, "All joined; NULL if any is NULL.", .bind = bind_concatenate},
    {"CONCAT", "binary... -> binary", concatenate, .bind = bind_concatenate},
    {"CONCAT_WS", "text, text... -> text", concatenate_separated, FUNCTION_SEES_NULLS,
     "The values that are not NULL, joined by the first argument."},
    {"SUBSTRING", "text, integer -> first", substring, FUNCTION_COUNTS_CHARACTERS,
     "The part from a position, counted from 1, for a length or to the end; also `SUBSTRING(s FROM a FOR n)`.",
     substring_batch},
    {"SUBSTRING", "text, integer, integer -> first", substring, FUNCTION_FAILS | FUNCTION_COUNTS_CHARACTERS, NULL,
     substring_batch, .is_safe_with = is_safe_length},
    {"SUBSTRING", "binary, integer, integer? -> first", substring, FUNCTION_FAILS},
    {"SUBSTR", "text, integer -> first", substring, FUNCTION_COUNTS_CHARACTERS,
     "SUBSTRING, but a negative position counts from the end.", substring_batch, .variant = AT_END},
    {"SUBSTR", "text, integer, integer -> first", substring, FUNCTION_FAILS | FUNCTION_COUNTS_CHARACTERS, NULL,
     substring_batch, .is_safe_with = is_safe_length, .variant = AT_END},
    {"LEFT", "text, integer -> first", take_end, FUNCTION_COUNTS_CHARACTERS, "The first so many characters.",
     .variant = AT_START},
    {"RIGHT", "text, integer -> first", take_end, FUNCTION_COUNTS_CHARACTERS, "The last so many characters.",
     .variant = AT_END},
    {"TRIM", "text, text? -> first", trim, 0,
     "Without blanks, or the given characters, at either end; also `TRIM(LEADING 'x' FROM s)`.", trim_batch,
     .aliases = "BTRIM", .variant = AT_START | AT_END},
    {"LTRIM", "text, text? -> first", trim, 0, "TRIM, at the start only.", trim_batch, .variant = AT_START},
    {"RTRIM", "text, text? -> first", trim, 0, "TRIM, at the end only.", trim_batch, .variant = AT_END},
    {"LPAD", "text, integer, text? -> text", pad, FUNCTION_FAILS | FUNCTION_COUNTS_CHARACTERS,
     "Filled at the start, or cut, to a length.", .variant = AT_START},
    {"RPAD", "text, integer, text? -> text", pad, FUNCTION_FAILS | FUNCTION_COUNTS_CHARACTERS,
     "Filled at the end, or cut, to a length.", .variant = AT_END},
    {"REPEAT", "text, integer -> text", repeat, FUNCTION_FAILS, "The text so many times."},
    {"SPACE", "integer -> text", repeat, FUNCTION_FAILS, "So many blanks."},
    {"REVERSE", "text -> first", reverse, FUNCTION_COUNTS_CHARACTERS, "The characters in reverse order.",
     reverse_batch},
    {"OVERLAY", "text, text, integer, integer? -> text", overlay, FUNCTION_FAILS,
     "`OVERLAY(s PLACING t FROM a FOR n)`: s with n characters from position a replaced by t."},
    {"OVERLAY", "binary, binary, integer, integer? -> binary", overlay, FUNCTION_FAILS},
    {"INSERT", "text, integer, integer, text -> text", insert, FUNCTION_FAILS,
     "ODBC's OVERLAY: the text, the position, the length and the replacement."},
};

const Family text_family = {"Text", SCALARS(functions)};
