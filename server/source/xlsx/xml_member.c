#include "source/xlsx/xml_member.h"

#include "shared/utf8.h"
#include "shared/value_text.h"

enum {
    STEP_BYTES = 64 << 10
};

static const char *without_prefix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static void on_start(void *argument, const char *element, const char **attributes)
{
    XmlMember *member = argument;
    if (!failed(member->cx))
        member->start(member, without_prefix(element), attributes);
}

static void on_end(void *argument, const char *element)
{
    XmlMember *member = argument;
    if (member->end && !failed(member->cx))
        member->end(member, without_prefix(element));
}

static void on_text(void *argument, const char *text, int length)
{
    XmlMember *member = argument;
    if (member->keeps_text && member->text.length > VALUE_MAX_BYTES)
        context_record_error(member->cx, (Span){0}, SQLSTATE_LIMIT_EXCEEDED, "%s: a cell is over %d MB",
                             member->file_name, VALUE_MAX_BYTES >> 20);
    else if (member->keeps_text)
        buffer_append(member->cx, &member->text, text, (size_t)length);
}

static void close_member(void *argument)
{
    XmlMember *member = argument;
    buffer_free(&member->text);
    XML_ParserFree(member->parser);
    zip_fclose(member->file);
}

bool xml_member_open(Context *cx, XmlMember *member, const char *file_name, zip_t *archive, const char *path)
{
    member->file_name = file_name;
    member->text = buffer_for(cx);
    member->file = zip_fopen(archive, path, ZIP_FL_NOCASE);
    if (!member->file)
        return reject(cx, SQLSTATE_BAD_DATA, "%s is not an .xlsx workbook: %s: %s", file_name, path,
                      zip_strerror(archive));
    member->parser = XML_ParserCreate(NULL);
    if (!context_defer(cx, close_member, member))
        return false;
    if (!member->parser) {
        context_record_out_of_memory(cx);
        return false;
    }
    XML_SetUserData(member->parser, member);
    XML_SetElementHandler(member->parser, on_start, on_end);
    XML_SetCharacterDataHandler(member->parser, on_text);
    return true;
}

bool xml_member_step(Context *cx, XmlMember *member)
{
    char bytes[STEP_BYTES];
    zip_int64_t length = zip_fread(member->file, bytes, sizeof bytes);
    if (length < 0)
        return reject(cx, SQLSTATE_BAD_DATA, "%s is damaged: %s", member->file_name, zip_file_strerror(member->file));
    member->cx = cx;
    member->has_ended = length == 0;
    if (XML_Parse(member->parser, bytes, (int)length, member->has_ended) != XML_STATUS_OK)
        return reject(cx, SQLSTATE_BAD_DATA, "%s is damaged: %s", member->file_name,
                      XML_ErrorString(XML_GetErrorCode(member->parser)));
    return !failed(cx) && context_check(cx);
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(without_prefix(attributes[0]), name) == 0)
            return attributes[1];
    }
    return NULL;
}

int64_t xml_number(const char **attributes, const char *name, int64_t fallback)
{
    const char *text = xml_attribute(attributes, name);
    int64_t number;
    return text && parse_integer(string_of(text), &number) == PARSE_OK && number >= 0 ? number : fallback;
}

/* Reads _xHHHH_. */
static bool read_escape(String text, uint16_t *unit)
{
    unsigned char bytes[2];
    if (text.length < 7 || text.data[0] != '_' || text.data[1] != 'x' || text.data[6] != '_' ||
        parse_hex((String){text.data + 2, 4}, (char *)bytes) != PARSE_OK)
        return false;
    *unit = (uint16_t)(bytes[0] << 8 | bytes[1]);
    return (*unit & 0xF800) != 0xD800;
}

String xml_member_text(XmlMember *member)
{
    char *text = member->text.data;
    size_t length = 0;
    for (size_t at = 0; at < member->text.length;) {
        uint16_t unit;
        if (read_escape((String){text + at, member->text.length - at}, &unit)) {
            length += utf8_encode(unit, text + length);
            at += 7;
        } else {
            text[length++] = text[at++];
        }
    }
    return (String){length ? text : "", length};
}
