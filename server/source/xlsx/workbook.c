#include "source/xlsx/workbook.h"

#include "shared/ascii.h"
#include "source/xlsx/xml_member.h"

typedef struct NumberFormat {
    int64_t id;
    CellStyle style;
} NumberFormat;

typedef struct Loader {
    XmlMember member;
    Workbook *workbook;
    LIST(NumberFormat) formats;
    bool in_cell_styles, in_phonetics;
} Loader;

static bool is(const char *text, const char *expected)
{
    return text && strcmp(text, expected) == 0;
}

/* Until the relations are read, a sheet's path holds the id of its relation. */
static void start_in_workbook(XmlMember *member, const char *element, const char **attributes)
{
    Workbook *workbook = ((Loader *)member)->workbook;
    const char *name = xml_attribute(attributes, "name"), *id = xml_attribute(attributes, "id");
    const char *state = xml_attribute(attributes, "state"), *epoch = xml_attribute(attributes, "date1904");
    if (is(element, "workbookPr"))
        workbook->starts_in_1904 = is(epoch, "1") || is(epoch, "true");
    if (is(element, "sheet") && name && id)
        list_push(member->cx, &workbook->sheets,
                  (Sheet){workbook, arena_text(member->cx, string_of(name)), arena_text(member->cx, string_of(id)),
                          state && !is(state, "visible")});
}

static void start_in_relations(XmlMember *member, const char *element, const char **attributes)
{
    Workbook *workbook = ((Loader *)member)->workbook;
    const char *target = xml_attribute(attributes, "Target");
    for (size_t i = 0; is(element, "Relationship") && target && i < workbook->sheets.count && !failed(member->cx);
         i++) {
        Sheet *sheet = &workbook->sheets.items[i];
        if (is(xml_attribute(attributes, "Id"), sheet->path))
            sheet->path = arena_printf(member->cx, target[0] == '/' ? "%s" : "xl/%s", target + (target[0] == '/'));
    }
}

static void start_in_strings(XmlMember *member, const char *element, const char **attributes)
{
    (void)attributes;
    Loader *loader = (Loader *)member;
    loader->in_phonetics |= is(element, "rPh");
    member->keeps_text = is(element, "t") && !loader->in_phonetics;
}

static void end_in_strings(XmlMember *member, const char *element)
{
    Loader *loader = (Loader *)member;
    loader->in_phonetics &= !is(element, "rPh");
    member->keeps_text = false;
    if (is(element, "si")) {
        String text = xml_member_text(member);
        list_push(member->cx, &loader->workbook->strings, (String){arena_text(member->cx, text), text.length});
        member->text.length = 0;
    }
}

/* Looks at the letters of a format that are not quoted, escaped or in brackets. An m alone is a month. */
static CellStyle style_of_code(const char *code)
{
    size_t zeros = strspn(code, "0");
    CellStyle style = {.least_digits = code[zeros] == '\0' ? (uint8_t)MIN(zeros, (size_t)UINT8_MAX) : 0};
    bool has_m = false;
    for (const char *at = code; *at; at++) {
        char letter = ascii_upper(*at);
        style.is_elapsed |= letter == '[' && ascii_upper(at[1]) == 'H';
        if (letter == '"' || letter == '[')
            at = strchrnul(at + 1, letter == '"' ? '"' : ']');
        else if (strchr("\\_*", letter))
            at++;
        if (!*at)
            break;
        style.has_date |= letter == 'Y' || letter == 'D';
        style.has_time |= letter == 'H' || letter == 'S';
        has_m |= letter == 'M';
    }
    style.has_time |= style.is_elapsed || (has_m && strchr(code, ':'));
    style.has_date |= has_m && !style.has_time;
    return style;
}

/* The built-in formats are those of ECMA-376, 18.8.30. */
static CellStyle style_of_format(const Loader *loader, int64_t id)
{
    for (size_t i = 0; i < loader->formats.count; i++) {
        if (loader->formats.items[i].id == id)
            return loader->formats.items[i].style;
    }
    bool is_time = (id >= 18 && id <= 21) || (id >= 45 && id <= 47) || id == 32 || id == 33;
    bool is_date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return (CellStyle){id == 22 || (is_date && !is_time), id == 22 || is_time, .is_text = id == 49,
                       .is_elapsed = id == 46};
}

static void start_in_styles(XmlMember *member, const char *element, const char **attributes)
{
    Loader *loader = (Loader *)member;
    const char *code = xml_attribute(attributes, "formatCode");
    int64_t id = xml_number(attributes, "numFmtId", 0);
    if (is(element, "numFmt") && code)
        list_push(member->cx, &loader->formats, (NumberFormat){id, style_of_code(code)});
    if (is(element, "xf") && loader->in_cell_styles)
        list_push(member->cx, &loader->workbook->styles, style_of_format(loader, id));
    loader->in_cell_styles |= is(element, "cellXfs");
}

static void end_in_styles(XmlMember *member, const char *element)
{
    ((Loader *)member)->in_cell_styles &= !is(element, "cellXfs");
}

static void discard_archive(void *archive)
{
    zip_discard(archive);
}

static zip_t *open_archive(Context *cx, const SourceFile *file)
{
    char *bytes = scratch_array(cx, &cx->arena, char, file->span.size);
    if (!bytes || !source_read_at(cx, file, 0, bytes, file->span.size))
        return NULL;
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_buffer_create(bytes, file->span.size, 0, &error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (!archive) {
        zip_source_free(source);
        context_record_error(cx, (Span){0}, SQLSTATE_BAD_DATA, "%s is not an .xlsx workbook: %s", file->name,
                             zip_error_strerror(&error));
    }
    zip_error_fini(&error);
    return archive && context_defer(cx, discard_archive, archive) ? archive : NULL;
}

const Workbook *workbook_open(Context *cx, const SourceFile *file)
{
    static const struct {
        const char *path;
        bool is_optional;
        XmlMember handlers;
    } members[] = {
        {"xl/workbook.xml", false, {start_in_workbook}},
        {"xl/_rels/workbook.xml.rels", false, {start_in_relations}},
        {"xl/sharedStrings.xml", true, {start_in_strings, end_in_strings}},
        {"xl/styles.xml", true, {start_in_styles, end_in_styles}},
    };
    Workbook *workbook = arena_new(cx, Workbook);
    if (!workbook || !(workbook->archive = open_archive(cx, file)))
        return NULL;
    if (zip_name_locate(workbook->archive, members[0].path, ZIP_FL_NOCASE) < 0)
        return fail(cx, SQLSTATE_BAD_DATA,
                    "%s is a zip archive, but not an .xlsx workbook: unpack it, or save it as .xlsx", file->name);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i].is_optional && zip_name_locate(workbook->archive, members[i].path, ZIP_FL_NOCASE) < 0)
            continue;
        Loader *loader = arena_new(cx, Loader);
        if (!loader)
            return NULL;
        *loader = (Loader){members[i].handlers, workbook};
        if (!xml_member_open(cx, &loader->member, file->name, workbook->archive, members[i].path))
            return NULL;
        while (!loader->member.has_ended) {
            if (!xml_member_step(cx, &loader->member))
                return NULL;
        }
    }
    return workbook;
}
