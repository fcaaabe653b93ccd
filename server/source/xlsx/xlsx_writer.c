/* A workbook of one sheet (ECMA-376). The sheet's XML is gathered in the spill directory, and zipped at the end. */
#include <math.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "io/scratch.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include "source/file_writer.h"
#include "source/text/csv_text.h"
#include "source/xlsx/workbook.h"

#define PROLOGUE "<?xml version='1.0' encoding='UTF-8' standalone='yes'?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN_NAMESPACE "xmlns='" SCHEMAS "spreadsheetml/2006/main'"
#define RELATIONS SCHEMAS "officeDocument/2006/relationships"
#define MEDIA_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml."
#define SHEET_PATH "worksheets/sheet1.xml"

enum {
    MAX_ROWS = 1 << 20,
    MAX_CELL_UNITS = 32767, /* of UTF-16 */
    MAX_DIGITS = 15,
    FLUSH_BYTES = 1 << 20,
    DEFLATE_LEVEL = 3
};

/* Places in the list of cellXfs below. */
typedef enum Style {
    STYLE_GENERAL,
    STYLE_TEXT, /* so that it stays text when it is edited */
    STYLE_DATE,
    STYLE_TIME,
    STYLE_TIMESTAMP
} Style;

static const struct {
    const char *path, *text;
} fixed_members[] = {
    {"[Content_Types].xml",
     PROLOGUE "<Types xmlns='" SCHEMAS "package/2006/content-types'>"
              "<Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>"
              "<Override PartName='/xl/workbook.xml' ContentType='" MEDIA_TYPE "sheet.main+xml'/>"
              "<Override PartName='/xl/styles.xml' ContentType='" MEDIA_TYPE "styles+xml'/>"
              "<Override PartName='/xl/" SHEET_PATH "' ContentType='" MEDIA_TYPE "worksheet+xml'/></Types>"},
    {"_rels/.rels",
     PROLOGUE "<Relationships xmlns='" SCHEMAS "package/2006/relationships'>"
              "<Relationship Id='rId1' Type='" RELATIONS "/officeDocument' Target='xl/workbook.xml'/></Relationships>"},
    {"xl/workbook.xml", PROLOGUE "<workbook " MAIN_NAMESPACE " xmlns:r='" RELATIONS "'>"
                                 "<sheets><sheet name='Sheet1' sheetId='1' r:id='rId1'/></sheets></workbook>"},
    {"xl/_rels/workbook.xml.rels",
     PROLOGUE "<Relationships xmlns='" SCHEMAS "package/2006/relationships'>"
              "<Relationship Id='rId1' Type='" RELATIONS "/worksheet' Target='" SHEET_PATH "'/>"
              "<Relationship Id='rId2' Type='" RELATIONS "/styles' Target='styles.xml'/></Relationships>"},
    {"xl/styles.xml",
     PROLOGUE "<styleSheet " MAIN_NAMESPACE "><numFmts count='3'><numFmt numFmtId='164' formatCode='yyyy-mm-dd'/>"
              "<numFmt numFmtId='165' formatCode='hh:mm:ss'/><numFmt numFmtId='166' formatCode='yyyy-mm-dd hh:mm:ss'/>"
              "</numFmts><fonts count='1'><font><sz val='11'/><name val='Calibri'/></font></fonts>"
              "<fills count='2'><fill><patternFill patternType='none'/></fill>"
              "<fill><patternFill patternType='gray125'/></fill></fills><borders count='1'><border/></borders>"
              "<cellStyleXfs count='1'><xf/></cellStyleXfs><cellXfs count='5'><xf numFmtId='0' xfId='0'/>"
              "<xf numFmtId='49' xfId='0' applyNumberFormat='1'/><xf numFmtId='164' xfId='0' applyNumberFormat='1'/>"
              "<xf numFmtId='165' xfId='0' applyNumberFormat='1'/><xf numFmtId='166' xfId='0' applyNumberFormat='1'/>"
              "</cellXfs><cellStyles count='1'><cellStyle name='Normal' xfId='0' builtinId='0'/></cellStyles>"
              "</styleSheet>"},
};

typedef struct XlsxWriter {
    FileWriter writer;
    const char *directory;
    File *sheet;
    uint64_t sheet_size;
    size_t row, column; /* of the cell being written: the first counts from 1, and the second from 0 */
    Buffer out;
} XlsxWriter;

static void put_column_letters(Context *cx, Buffer *out, size_t column)
{
    enum {
        LETTERS = 26
    };
    if (column >= LETTERS)
        put_column_letters(cx, out, column / LETTERS - 1);
    buffer_append(cx, out, &(char){(char)('A' + column % LETTERS)}, 1);
}

static void open_cell(Context *cx, XlsxWriter *xlsx, Style style, const char *kind)
{
    buffer_append_text(cx, &xlsx->out, "<c r='");
    put_column_letters(cx, &xlsx->out, xlsx->column);
    buffer_printf(cx, &xlsx->out, "%zu' s='%d' t='%s'>", xlsx->row, (int)style, kind);
}

static void put_scalar(Context *cx, XlsxWriter *xlsx, Style style, const char *kind, String text)
{
    open_cell(cx, xlsx, style, kind);
    buffer_printf(cx, &xlsx->out, "<v>%.*s</v></c>", (int)text.length, text.data);
}

/* What XML cannot hold is written _xHHHH_, and so is an underscore that could be taken for the start of that. */
static void put_text(Context *cx, XlsxWriter *xlsx, String text)
{
    open_cell(cx, xlsx, STYLE_TEXT, "inlineStr");
    buffer_append_text(cx, &xlsx->out, "<is><t xml:space='preserve'>");
    size_t units = 0;
    for (size_t offset = 0, start = 0; offset < text.length && units <= MAX_CELL_UNITS; start = offset) {
        uint32_t character = utf8_next(text, &offset);
        units += 1 + (character > 0xFFFF);
        if (character == '<' || character == '>' || character == '&' || character == '\r')
            buffer_printf(cx, &xlsx->out, "&#%u;", character);
        else if ((character < ' ' && character != '\t' && character != '\n') || character == 0xFFFE ||
                 character == 0xFFFF ||
                 (character == '_' && text.length - start > 5 && text.data[offset] == 'x' &&
                  parse_hex((String){text.data + offset + 1, 4}, (char[2]){0}) == PARSE_OK))
            buffer_printf(cx, &xlsx->out, "_x%04X_", character);
        else
            buffer_append(cx, &xlsx->out, text.data + start, offset - start);
    }
    buffer_append_text(cx, &xlsx->out, "</t></is></c>");
    if (units > MAX_CELL_UNITS)
        context_record_error(cx, (Span){0}, SQLSTATE_LIMIT_EXCEEDED,
                             "row %zu, column %s: a cell of a workbook holds at most %d characters", xlsx->row,
                             xlsx->writer.columns.items[xlsx->column].name, MAX_CELL_UNITS);
}

static void put_binary(Context *cx, XlsxWriter *xlsx, String bytes)
{
    Buffer hex = buffer_for(cx);
    char *room = buffer_extend(cx, &hex, 2 + 2 * bytes.length);
    if (room) {
        format_hex(bytes, mempcpy(room, "\\x", 2));
        put_text(cx, xlsx, (String){hex.data, hex.length});
    }
    buffer_free(&hex);
}

/* From the first digit that is not 0, and without the zeros that end a fraction. */
static size_t significant_digits(String number)
{
    bool has_fraction = memchr(number.data, '.', number.length);
    while (has_fraction && number.data[number.length - 1] == '0')
        number.length--;
    size_t count = 0;
    for (size_t i = 0; i < number.length; i++)
        count += number.data[i] >= (count ? '0' : '1');
    return count;
}

/* False for a moment that Excel would change: it keeps milliseconds, and its days are right from March 1900. */
static bool put_moment(Context *cx, XlsxWriter *xlsx, TypeId type, int64_t moment)
{
    int64_t micros = type == TYPE_DATE ? moment * MICROS_PER_DAY : moment;
    if (type != TYPE_TIME)
        micros += SERIAL_OF_1970 * MICROS_PER_DAY;
    if (micros % MICROS_PER_MILLI != 0 || (type != TYPE_TIME && micros < FIRST_TRUE_SERIAL * MICROS_PER_DAY))
        return false;
    int64_t millis = micros / MICROS_PER_MILLI;
    char text[VALUE_TEXT_SIZE];
    Style style = type == TYPE_DATE ? STYLE_DATE : type == TYPE_TIME ? STYLE_TIME : STYLE_TIMESTAMP;
    put_scalar(cx, xlsx, style, "n", (String){text, format_double((double)millis / MILLIS_PER_DAY, text)});
    return true;
}

/* A value that a cell of its own kind would change is written as text. */
static void put_value(Context *cx, XlsxWriter *xlsx, Type type, Value value)
{
    char spelled[VALUE_TEXT_SIZE];
    if (type.id == TYPE_VARBINARY) {
        put_binary(cx, xlsx, value.string);
    } else if (type_is_text(type)) {
        put_text(cx, xlsx, value.string);
    } else if (type.id == TYPE_BOOLEAN) {
        put_scalar(cx, xlsx, STYLE_GENERAL, "b", value.integer ? STRING("1") : STRING("0"));
    } else if (!type_is_datetime(type) || !put_moment(cx, xlsx, type.id, value.integer)) {
        String text = {spelled, format_value(type, &value, spelled)};
        if (type_is_floating(type) ? isfinite(value.real)
                                   : type_is_exact_numeric(type) && significant_digits(text) <= MAX_DIGITS)
            put_scalar(cx, xlsx, STYLE_GENERAL, "n", text);
        else
            put_text(cx, xlsx, text);
    }
}

/* An empty row would be skipped by a load. Out of the text format, the mark is NULL. */
static void put_null_mark(Context *cx, XlsxWriter *xlsx)
{
    open_cell(cx, xlsx, STYLE_GENERAL, "inlineStr");
    buffer_append_text(cx, &xlsx->out, "<is><t>" CSV_NULL_MARK "</t></is></c>");
}

static bool start_row(Context *cx, XlsxWriter *xlsx)
{
    if (++xlsx->row > MAX_ROWS)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a sheet holds at most %d rows: write CSV or Parquet", MAX_ROWS);
    xlsx->column = 0;
    return buffer_printf(cx, &xlsx->out, "<row r='%zu'>", xlsx->row);
}

static bool flush(Context *cx, XlsxWriter *xlsx)
{
    String bytes = {xlsx->out.data, xlsx->out.length};
    xlsx->out.length = 0;
    xlsx->sheet_size += bytes.length;
    return !failed(cx) && file_write_at(cx, xlsx->sheet, xlsx->sheet_size - bytes.length, bytes);
}

static bool append_xlsx(Context *cx, FileWriter *writer, const Batch *batch)
{
    XlsxWriter *xlsx = (XlsxWriter *)writer;
    for (size_t row = 0; row < batch->count && !failed(cx) && start_row(cx, xlsx); row++) {
        if (row_is_all_null(batch, row))
            put_null_mark(cx, xlsx);
        for (; xlsx->column < batch->column_count; xlsx->column++) {
            Value value = vector_get(&batch->columns[xlsx->column], row);
            if (!value.is_null)
                put_value(cx, xlsx, writer->columns.items[xlsx->column].type, value);
        }
        buffer_append_text(cx, &xlsx->out, "</row>");
        if (xlsx->out.length >= FLUSH_BYTES && !flush(cx, xlsx))
            return false;
    }
    return !failed(cx);
}

static bool add_member(zip_t *archive, const char *path, zip_source_t *source)
{
    zip_int64_t place = source ? zip_file_add(archive, path, source, 0) : -1;
    if (place < 0)
        zip_source_free(source);
    return place >= 0 && zip_set_file_compression(archive, (zip_uint64_t)place, ZIP_CM_DEFLATE, DEFLATE_LEVEL) == 0;
}

static int is_cancelled(zip_t *archive, void *cx)
{
    (void)archive;
    return !context_check(cx);
}

static bool write_archive(Context *cx, const XlsxWriter *xlsx, const char *path)
{
    zip_t *archive = zip_open(path, ZIP_CREATE, NULL);
    if (!archive)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot create %s", path);
    bool is_sound = zip_register_cancel_callback_with_state(archive, is_cancelled, NULL, cx) == 0;
    for (size_t i = 0; is_sound && i < COUNT_OF(fixed_members); i++) {
        const char *text = fixed_members[i].text;
        is_sound = add_member(archive, fixed_members[i].path, zip_source_buffer(archive, text, strlen(text), 0));
    }
    if (is_sound && add_member(archive, "xl/" SHEET_PATH, zip_source_file(archive, xlsx->sheet->path, 0, 0)) &&
        zip_close(archive) == 0)
        return true;
    context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot write %s: %s", path, zip_strerror(archive));
    zip_discard(archive);
    return false;
}

static bool finish_xlsx(Context *cx, FileWriter *writer)
{
    XlsxWriter *xlsx = (XlsxWriter *)writer;
    const char *path = path_join(cx, xlsx->directory, "book.xlsx");
    String bytes;
    return path && buffer_append_text(cx, &xlsx->out, "</sheetData></worksheet>") && flush(cx, xlsx) &&
           write_archive(cx, xlsx, path) && file_map(cx, path, &bytes) && file_writer_put(cx, writer, bytes);
}

static void free_xlsx(void *xlsx)
{
    buffer_free(&((XlsxWriter *)xlsx)->out);
}

FileWriter *xlsx_writer_new(Context *cx, const File *file, SourceColumnList columns, const FileOptions *options)
{
    XlsxWriter *xlsx = arena_new(cx, XlsxWriter);
    const char *directory = xlsx ? scratch_directory(cx, cx->control->spill_directory) : NULL;
    File *sheet = directory ? scratch_file(cx, directory) : NULL;
    if (!sheet || !context_defer(cx, free_xlsx, xlsx))
        return NULL;
    *xlsx = (XlsxWriter){{append_xlsx, finish_xlsx, file, columns}, directory, sheet, .out = buffer_for(cx)};
    /* A date in a column that is too narrow shows as ####. */
    buffer_printf(cx, &xlsx->out,
                  PROLOGUE "<worksheet " MAIN_NAMESPACE "><cols><col min='1' max='%zu' width='20' customWidth='1'/>"
                           "</cols><sheetData>",
                  columns.count);
    if (options->header != HEADER_ABSENT && start_row(cx, xlsx)) {
        for (; xlsx->column < columns.count; xlsx->column++)
            put_text(cx, xlsx, string_of(columns.items[xlsx->column].name));
        buffer_append_text(cx, &xlsx->out, "</row>");
    }
    return failed(cx) ? NULL : &xlsx->writer;
}
