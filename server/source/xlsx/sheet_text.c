#include <math.h>
#include <stdio.h>

#include "shared/ascii.h"
#include "shared/value_text.h"
#include "source/text/csv_text.h"
#include "source/xlsx/xml_member.h"

enum {
    MAX_ROWS = 1 << 24,
    MAX_COLUMNS = 1 << 14,
    DAYS_FROM_1904 = 24107
};

typedef struct SheetText {
    XmlMember member;
    Input input;
    const Workbook *workbook;
    Buffer out;
    size_t given; /* of `out` */
    int64_t rows, column, next_column;
    char type; /* of the cell: s(hared), b(oolean), n(umber), or t for any text */
    CellStyle style;
    bool is_exact;         /* its text is never NULL */
    bool may_be_empty;     /* it is a formula's text */
    size_t formula_length; /* the member's text starts with the cell's formula, if it has one */
    bool in_formula, in_phonetics;
} SheetText;

static void repeat(SheetText *sheet, char byte, int64_t count)
{
    char *room = count > 0 ? buffer_extend(sheet->member.cx, &sheet->out, (size_t)count) : NULL;
    if (room)
        memset(room, byte, (size_t)count);
}

static void refuse(SheetText *sheet, const char *what)
{
    context_record_error(sheet->member.cx, (Span){0}, SQLSTATE_BAD_DATA, "%s is damaged after row %jd: %s",
                         sheet->member.file_name, (intmax_t)sheet->rows, what);
}

static void start_row(SheetText *sheet, const char **attributes)
{
    int64_t number = xml_number(attributes, "r", sheet->rows + 1);
    if (number <= sheet->rows || number > MAX_ROWS) {
        refuse(sheet, "a row is out of place");
        return;
    }
    repeat(sheet, SHEET_ROW_END, number - 1 - sheet->rows);
    sheet->rows = number;
    sheet->column = sheet->next_column = 0;
}

static void start_cell(SheetText *sheet, const char **attributes)
{
    const char *reference = xml_attribute(attributes, "r"), *type = xml_attribute(attributes, "t");
    int64_t column = 0, style = xml_number(attributes, "s", 0);
    for (; reference && *reference >= 'A' && *reference <= 'Z' && column <= MAX_COLUMNS; reference++)
        column = column * 26 + (*reference - 'A' + 1);
    column = column ? column - 1 : sheet->next_column;
    if (column < sheet->next_column || column >= MAX_COLUMNS)
        refuse(sheet, "a cell is out of place");
    sheet->next_column = column + 1;
    sheet->type = !type ? 'n' : type[0] && !type[1] && strchr("sbn", type[0]) ? type[0] : 't';
    sheet->style =
        (size_t)style < sheet->workbook->styles.count ? sheet->workbook->styles.items[style] : (CellStyle){0};
    /* As xlsx_writer.c writes text. Other empty strings are what formulas leave in cells that look blank. */
    sheet->is_exact = sheet->style.is_text && type && strcmp(type, "inlineStr") == 0;
    sheet->may_be_empty = type && strcmp(type, "str") == 0;
    sheet->member.text.length = sheet->formula_length = 0;
}

static void start_element(XmlMember *member, const char *element, const char **attributes)
{
    SheetText *sheet = (SheetText *)member;
    if (strcmp(element, "c") == 0)
        start_cell(sheet, attributes);
    else if (strcmp(element, "row") == 0)
        start_row(sheet, attributes);
    sheet->in_phonetics |= strcmp(element, "rPh") == 0;
    sheet->in_formula = strcmp(element, "f") == 0 && member->text.length == 0;
    if (sheet->in_formula)
        buffer_append_text(member->cx, &member->text, "=");
    member->keeps_text =
        (sheet->in_formula || strcmp(element, "v") == 0 || strcmp(element, "t") == 0) && !sheet->in_phonetics;
}

static size_t format_elapsed(int64_t micros, char *out)
{
    char clock[TIME_TEXT_SIZE];
    int after_hours = (int)format_time(micros % MICROS_PER_HOUR, clock) - 2;
    return (size_t)snprintf(out, VALUE_TEXT_SIZE, "%jd%.*s", (intmax_t)(micros / MICROS_PER_HOUR), after_hours,
                            clock + 2);
}

/* Excel keeps times to the millisecond. Returns 0 if the number is no date. */
static size_t format_serial(const SheetText *sheet, double serial, char *out)
{
    if (!(serial >= 0 && serial < DAYS_FROM_1904 + DATE_MAX))
        return 0;
    int64_t micros = llround(serial * MILLIS_PER_DAY) * 1000;
    if (!sheet->style.has_date && micros < MICROS_PER_DAY)
        return format_time(micros, out);
    if (sheet->style.is_elapsed)
        return format_elapsed(micros, out);
    int64_t days = sheet->workbook->starts_in_1904 ? DAYS_FROM_1904 : SERIAL_OF_1970 - (serial < FIRST_TRUE_SERIAL - 1);
    micros -= days * MICROS_PER_DAY;
    if (!sheet->style.has_time && timestamp_time(micros) == 0)
        return format_date(timestamp_date(micros), out);
    return format_timestamp(micros, out);
}

/* A file has 17 digits, such as 4.3499999999999996, where the sheet shows 4.35. */
static String spell_number(const SheetText *sheet, String text, double number, char *out)
{
    int64_t whole;
    size_t length = sheet->style.has_date || sheet->style.has_time ? format_serial(sheet, number, out) : 0;
    if (length > 0)
        return (String){out, length};
    if (parse_integer(text, &whole) == PARSE_OK)
        return text;
    return (String){out, number == trunc(number) && fabs(number) < 0x1p63 ? format_integer((int64_t)number, out)
                                                                          : format_double(number, out)};
}

static void put_number(SheetText *sheet, String stored, double number)
{
    char spelled[VALUE_TEXT_SIZE];
    String text = spell_number(sheet, stored, number, spelled);
    repeat(sheet, SHEET_QUOTE, 1);
    if (ascii_is_digit(text.data[0]) && !memchr(text.data, '.', text.length))
        repeat(sheet, '0', sheet->style.least_digits - (int64_t)text.length);
    buffer_append(sheet->member.cx, &sheet->out, text.data, text.length);
    repeat(sheet, SHEET_QUOTE, 1);
}

static bool needs_quotes(const SheetText *sheet, String text)
{
    bool found = sheet->is_exact && (ascii_trim(text).length == 0 || string_equal(text, STRING(CSV_NULL_MARK)));
    for (size_t i = 0; i < text.length; i++)
        found |= text.data[i] >= SHEET_QUOTE && text.data[i] <= SHEET_CELL_END;
    return found;
}

static void put_text(SheetText *sheet, String text)
{
    if (!needs_quotes(sheet, text)) {
        buffer_append(sheet->member.cx, &sheet->out, text.data, text.length);
        return;
    }
    repeat(sheet, SHEET_QUOTE, 1);
    for (size_t i = 0; i < text.length; i++)
        repeat(sheet, text.data[i], text.data[i] == SHEET_QUOTE ? 2 : 1);
    repeat(sheet, SHEET_QUOTE, 1);
}

/* A formula that no spreadsheet has worked out stays as its text, so that it is not taken for NULL. */
static void drop_calculated_formula(SheetText *sheet)
{
    Buffer *text = &sheet->member.text;
    if (text->length > sheet->formula_length || sheet->may_be_empty) {
        text->length -= sheet->formula_length;
        memmove(text->data, text->data + sheet->formula_length, text->length);
    } else {
        sheet->type = 't';
    }
    sheet->formula_length = 0;
}

static void end_cell(SheetText *sheet)
{
    if (sheet->formula_length > 0)
        drop_calculated_formula(sheet);
    String text = xml_member_text(&sheet->member);
    int64_t index = 0;
    double number;
    if (text.length == 0 && !sheet->is_exact)
        return;
    if (sheet->type == 's' &&
        (parse_integer(text, &index) != PARSE_OK || (uint64_t)index >= sheet->workbook->strings.count)) {
        refuse(sheet, "a cell's text is missing");
        return;
    }
    repeat(sheet, SHEET_CELL_END, sheet->next_column - 1 - sheet->column);
    sheet->column = sheet->next_column - 1;
    if (sheet->type == 's')
        put_text(sheet, sheet->workbook->strings.items[index]);
    else if (sheet->type == 'b')
        put_text(sheet, text.data[0] == '0' || text.data[0] == 'f' ? STRING("FALSE") : STRING("TRUE"));
    else if (sheet->type == 'n' && parse_double(text, &number) == PARSE_OK)
        put_number(sheet, text, number);
    else
        put_text(sheet, text);
}

static void end_element(XmlMember *member, const char *element)
{
    SheetText *sheet = (SheetText *)member;
    member->keeps_text = false;
    if (strcmp(element, "c") == 0)
        end_cell(sheet);
    else if (strcmp(element, "row") == 0)
        repeat(sheet, SHEET_ROW_END, 1);
    else if (sheet->in_formula)
        sheet->formula_length = member->text.length;
    sheet->in_formula = false;
    sheet->in_phonetics &= strcmp(element, "rPh") != 0;
}

static bool read_sheet(Context *cx, Input *input, char *out, size_t capacity, size_t *length)
{
    SheetText *sheet = (SheetText *)((char *)input - offsetof(SheetText, input));
    while (sheet->given == sheet->out.length && !sheet->member.has_ended) {
        sheet->given = sheet->out.length = 0;
        if (!xml_member_step(cx, &sheet->member))
            return false;
    }
    *length = MIN(capacity, sheet->out.length - sheet->given);
    if (*length > 0)
        memcpy(out, sheet->out.data + sheet->given, *length);
    sheet->given += *length;
    return true;
}

static void free_buffer(void *buffer)
{
    buffer_free(buffer);
}

Input *sheet_open_text(Context *cx, const SourceFile *file, const Sheet *sheet)
{
    SheetText *text = arena_new(cx, SheetText);
    if (!text)
        return NULL;
    *text = (SheetText){{start_element, end_element}, {read_sheet, file}, sheet->workbook, buffer_for(cx)};
    bool is_open = context_defer(cx, free_buffer, &text->out) &&
                   xml_member_open(cx, &text->member, file->name, sheet->workbook->archive, sheet->path);
    return is_open ? &text->input : NULL;
}
