/* xml_member.h: streams an XML file of a ZIP archive to callbacks. Names come without their prefixes. */
#pragma once
#include "base/buffer.h"
#include "source/xlsx/workbook.h"

typedef struct XmlMember XmlMember;

/* A callback fails by recording an error in member->cx. */
struct XmlMember {
    void (*start)(XmlMember *member, const char *element, const char **attributes);
    void (*end)(XmlMember *member, const char *element); /* may be NULL */
    bool keeps_text; /* while a callback has set this, character data is added to `text` */
    Buffer text;
    bool has_ended;

    Context *cx;
    const char *file_name;
    XML_Parser parser;
    zip_file_t *file;
};

/* The member must lie in cx's arena, and is closed with it. */
MUST_USE bool xml_member_open(Context *cx, XmlMember *member, const char *file_name, zip_t *archive, const char *path);

/* Parses a little more. */
MUST_USE bool xml_member_step(Context *cx, XmlMember *member);

/* NULL if there is none. */
const char *xml_attribute(const char **attributes, const char *name);
/* The fallback if there is none, or it is not a number from 0 up. */
int64_t xml_number(const char **attributes, const char *name, int64_t fallback);

/* The text so far, with Excel's _x000D_ escapes undone. */
String xml_member_text(XmlMember *member);
