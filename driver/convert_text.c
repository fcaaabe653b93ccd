/* Values as SQL_C_CHAR, SQL_C_WCHAR, SQL_C_BINARY and SQL_C_GUID. */
#include "driver/convert.h"
#include "shared/ascii.h"

String value_as_text(Type type, const void *value, char *room)
{
    if (type_layout(type) == LAYOUT_STRING)
        return *(const String *)value;
    if (type.id == TYPE_BOOLEAN)
        return *(const int64_t *)value ? STRING("1") : STRING("0");
    return (String){room, format_value(type, value, room)};
}

/* Stores the next piece of `whole`, in whole steps, with a terminator of that many bytes. */
static Outcome put_piece(Slot *slot, String whole, size_t terminator, size_t step)
{
    size_t left = whole.length - slot->offset;
    slot->length = (SQLLEN)left;
    if ((size_t)slot->capacity < terminator)
        return left ? CONVERTED_IN_PART : CONVERTED;
    size_t count = MIN(left, ((size_t)slot->capacity - terminator) / step * step);
    memcpy(slot->data, whole.data + slot->offset, count);
    memset(slot->data + count, 0, terminator);
    slot->offset += count;
    return count < left ? CONVERTED_IN_PART : CONVERTED;
}

static Outcome put_encoded(Slot *slot, String text, bool wide)
{
    size_t unit = wide ? sizeof(SQLWCHAR) : 1;
    if (!wide && NARROW_IS_UTF8)
        return put_piece(slot, text, unit, unit);
    bool exact = true;
    if (slot->offset == 0) {
        bytes_clear(slot->staging);
        exact = text_encode(text, wide, slot->staging);
    }
    if (slot->staging->failed)
        return FAILED_NO_MEMORY;
    Outcome outcome = put_piece(slot, bytes_view(slot->staging), unit, unit);
    return outcome == CONVERTED && !exact ? CONVERTED_WITH_REPLACEMENTS : outcome;
}

static Outcome put_hex(Slot *slot, String bytes, bool wide)
{
    size_t unit = wide ? sizeof(SQLWCHAR) : 1;
    if (slot->offset == 0) {
        bytes_clear(slot->staging);
        char *digits = bytes_extend(slot->staging, 2 * unit * bytes.length);
        if (!digits)
            return FAILED_NO_MEMORY;
        format_hex(bytes, digits);
        for (size_t i = wide ? 2 * bytes.length : 0; i-- > 0;)
            memcpy(digits + 2 * i, &(uint16_t){(uint8_t)digits[i]}, 2);
    }
    return put_piece(slot, bytes_view(slot->staging), unit, 2 * unit);
}

/* The characters that cannot be cut without changing more than a fraction. */
static size_t essential_length(String text)
{
    const char *point = memchr(text.data, '.', text.length);
    return point && !memchr(text.data, 'E', text.length) ? (size_t)(point - text.data) : text.length;
}

Outcome convert_to_text(const Conversion *conversion, const void *value, Slot *slot)
{
    char room[VALUE_TEXT_SIZE];
    bool wide = conversion->target.code == SQL_C_WCHAR;
    String text = value_as_text(conversion->source, value, room);
    if (conversion->source.id == TYPE_VARBINARY)
        return put_hex(slot, text, wide);
    if (!type_is_text(conversion->source) && slot->offset == 0) {
        slot->length = shortcut_text(text, true, wide, slot->data, slot->capacity);
        if (slot->length >= 0)
            return CONVERTED;
        /* An empty buffer only asks for the length. */
        if (slot->capacity > 0 && essential_length(text) >= (size_t)slot->capacity / (wide ? sizeof(SQLWCHAR) : 1))
            return FAILED_OUT_OF_RANGE;
    }
    return put_encoded(slot, text, wide);
}

/* Other values are the bytes of their default C type. */
Outcome convert_to_binary(const Conversion *conversion, const void *value, Slot *slot)
{
    if (type_layout(conversion->source) == LAYOUT_STRING)
        return put_piece(slot, *(const String *)value, 0, 1);
    Conversion natural;
    if (conversion->source.id == TYPE_NULL ||
        !conversion_resolve(&natural, conversion->source,
                            conversion->source.id == TYPE_DECIMAL ? SQL_C_NUMERIC : SQL_C_DEFAULT, NULL))
        return FAILED_RESTRICTED;
    return slot->capacity < natural.target.size ? FAILED_OUT_OF_RANGE : natural.convert(&natural, value, slot);
}

Outcome convert_to_guid(const Conversion *conversion, const void *value, Slot *slot)
{
    /* Where each byte of the structure stands in the text; the first three fields are little-endian. */
    static const uint8_t places[sizeof(SQLGUID)] = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};
    char room[VALUE_TEXT_SIZE], guid[sizeof(SQLGUID)];
    String text = ascii_trim(value_as_text(conversion->source, value, room));
    if (text.length != 36 || text.data[8] != '-' || text.data[13] != '-' || text.data[18] != '-' ||
        text.data[23] != '-')
        return FAILED_BAD_TEXT;
    for (size_t i = 0; i < sizeof guid; i++)
        if (parse_hex((String){text.data + places[i], 2}, &guid[i]) != PARSE_OK)
            return FAILED_BAD_TEXT;
    return slot_put(slot, guid, sizeof guid, CONVERTED);
}
