#include "cli/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <utf8proc.h>

#include "shared/json_text.h"
#include "shared/utf8.h"
#include "source/text/csv_text.h"

enum {
    MEASURED_ROWS = 1000
};

bool output_format_find(const char *name, OutputFormat *format)
{
    static const char *const names[] = {[FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(names[i], name) == 0) {
            *format = (OutputFormat)i;
            return true;
        }
    }
    return false;
}

/* Lasts until the next call. */
static String cell_text(Printer *printer, Type type, const void *cell)
{
    if (type_is_text(type))
        return *(const String *)cell;
    const String *bytes = type.id == TYPE_VARBINARY ? cell : NULL;
    char *text = bytes_reserve(&printer->cell, bytes ? 2 * bytes->length : VALUE_TEXT_SIZE);
    if (!text)
        return STRING("");
    if (bytes)
        format_hex(*bytes, text);
    return (String){text, bytes ? 2 * bytes->length : format_value(type, cell, text)};
}

static void end_line(Printer *printer, const char *ending)
{
    bytes_append_text(&printer->line, ending);
    fwrite(printer->line.data, 1, printer->line.length, stdout);
    printer->line.length = 0;
}

/* NULL has no data. */
static void put_csv_field(Printer *printer, size_t column, String text, bool is_text)
{
    CsvStyle style = {',', STRING(""), printer->has_raw_text};
    bytes_append_text(&printer->line, column ? "," : "");
    char *room = text.data ? bytes_reserve(&printer->line, csv_field_capacity(text)) : NULL;
    if (room)
        printer->line.length += csv_spell(&style, text, is_text, room);
}

static void print_csv_row(Printer *printer, const Frame *batch, size_t row)
{
    bool is_blank = true;
    for (size_t i = 0; i < printer->field_count; i++)
        is_blank &= !frame_cell(batch, i, row);
    bytes_append_text(&printer->line, is_blank ? CSV_NULL_MARK : ""); /* a load would skip it */
    for (size_t i = 0; i < printer->field_count; i++) {
        Type type = printer->fields[i].type;
        const void *cell = frame_cell(batch, i, row);
        put_csv_field(printer, i, cell ? cell_text(printer, type, cell) : (String){0}, type_is_text(type));
    }
    end_line(printer, "\n");
}

static void print_json_row(Printer *printer, const Frame *batch, size_t row)
{
    Bytes *line = &printer->line;
    bytes_append_text(line, printer->row_count ? ",\n{" : "[{");
    for (size_t i = 0; i < printer->field_count; i++) {
        Type type = printer->fields[i].type;
        const void *cell = frame_cell(batch, i, row);
        json_put_raw(line, printer->keys[i], "");
        String text = cell ? cell_text(printer, type, cell) : STRING("null");
        if (!cell || type.id == TYPE_BOOLEAN || type_is_exact_numeric(type) ||
            (type_is_floating(type) && isfinite(*(const double *)cell)))
            bytes_append(line, text.data, text.length);
        else
            json_quote(line, text);
    }
    end_line(printer, "}");
}

/* Control characters are spelt out, so that a value can neither break the table nor command the terminal. */
static const char *visible_text(Printer *printer, String text)
{
    Bytes *shown = &printer->line;
    for (size_t offset = 0, start = 0; offset < text.length; start = offset) {
        uint32_t character = utf8_next(text, &offset);
        char escape[8];
        if (character >= ' ' && (character < 0x7F || character > 0x9F))
            bytes_append(shown, text.data + start, offset - start);
        else if (character == '\n' || character == '\t')
            bytes_append_text(shown, character == '\n' ? "\\n" : "\\t");
        else
            bytes_append(shown, escape, (size_t)snprintf(escape, sizeof escape, "\\x%02X", character));
    }
    const char *copy = arena_text(&printer->held, bytes_view(shown));
    shown->length = 0;
    return copy ? copy : "";
}

static size_t display_width(const char *text)
{
    String rest = string_of(text);
    size_t width = 0;
    for (size_t offset = 0; offset < rest.length;)
        width += (size_t)utf8proc_charwidth((utf8proc_int32_t)utf8_next(rest, &offset));
    return width;
}

static void put_repeated(Bytes *line, char byte, size_t count)
{
    char *place = bytes_extend(line, count);
    if (place)
        memset(place, byte, count);
}

static void print_table_line(Printer *printer, const char *const *cells)
{
    for (size_t i = 0; i < printer->field_count; i++) {
        size_t padding = printer->widths[i] - MIN(display_width(cells[i]), printer->widths[i]);
        bool is_right = type_is_numeric(printer->fields[i].type), is_last = i + 1 == printer->field_count;
        bytes_append_text(&printer->line, i ? " | " : "");
        put_repeated(&printer->line, ' ', is_right ? padding : 0);
        bytes_append_text(&printer->line, cells[i]);
        put_repeated(&printer->line, ' ', is_right || is_last ? 0 : padding);
    }
    end_line(printer, "\n");
}

static void print_rule(Printer *printer)
{
    for (size_t i = 0; i < printer->field_count; i++) {
        bytes_append_text(&printer->line, i ? "-+-" : "");
        put_repeated(&printer->line, '-', printer->widths[i]);
    }
    end_line(printer, "\n");
}

/* Columns only ever widen, so later rows stay aligned with the heading as far as they can. */
static void flush_table(Printer *printer)
{
    size_t count = printer->field_count;
    if (failed(&printer->held))
        return;
    for (size_t i = 0; i < printer->cells.count; i++)
        printer->widths[i % count] = MAX(printer->widths[i % count], display_width(printer->cells.items[i]));
    for (size_t first = 0; first < printer->cells.count; first += count) {
        print_table_line(printer, printer->cells.items + first);
        if (!printer->has_heading)
            print_rule(printer);
        printer->has_heading = true;
    }
    printer->cells.items = NULL;
    printer->cells.count = printer->cells.capacity = 0;
    arena_reset(&printer->held.arena);
}

static void hold_table_row(Printer *printer, const Frame *batch, size_t row)
{
    for (size_t i = 0; i < printer->field_count; i++) {
        const void *cell = frame_cell(batch, i, row);
        list_push(&printer->held, &printer->cells,
                  cell ? visible_text(printer, cell_text(printer, printer->fields[i].type, cell)) : "NULL");
    }
    if (printer->cells.count > MEASURED_ROWS * printer->field_count)
        flush_table(printer);
}

static bool is_among(const char *name, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(keys[i], name) == 0)
            return true;
    return false;
}

/* Readers of JSON keep one value for a key, so a name that is repeated gets its column's number. */
static const char **distinct_keys(Context *cx, const Frame *schema)
{
    const char **keys = arena_array(cx, const char *, schema->field_count);
    for (size_t i = 0; i < schema->field_count && !failed(cx); i++) {
        keys[i] = schema->fields[i].name.data;
        while (keys[i] && is_among(keys[i], keys, i))
            keys[i] = arena_printf(cx, "%s_%zu", keys[i], i + 1);
    }
    return keys;
}

static void begin_result(Context *cx, Printer *printer, const Frame *schema)
{
    printer->widths = arena_array(cx, size_t, schema->field_count);
    printer->keys = printer->format == FORMAT_JSON ? distinct_keys(cx, schema) : NULL;
    if (failed(cx))
        return;
    printer->fields = schema->fields;
    printer->field_count = schema->field_count;
    printer->row_count = 0;
    printer->has_heading = false;
    for (size_t i = 0; i < printer->field_count; i++) {
        if (printer->format == FORMAT_CSV)
            put_csv_field(printer, i, printer->fields[i].name, true);
        else if (printer->format == FORMAT_TABLE)
            list_push(&printer->held, &printer->cells, visible_text(printer, printer->fields[i].name));
    }
    if (printer->format == FORMAT_CSV)
        end_line(printer, "\n");
}

static void end_result(Printer *printer, int64_t affected_rows)
{
    if (printer->format == FORMAT_JSON && printer->fields) {
        puts(printer->row_count ? "]" : "[]");
    } else if (printer->format == FORMAT_TABLE && printer->fields) {
        flush_table(printer);
        printf("(%" PRIu64 " %s)\n", printer->row_count, printer->row_count == 1 ? "row" : "rows");
    } else if (printer->format == FORMAT_TABLE && affected_rows > 0) {
        printf("OK, %" PRId64 " %s\n", affected_rows, affected_rows == 1 ? "row" : "rows");
    } else if (printer->format == FORMAT_TABLE) {
        puts("OK");
    }
    printer->fields = NULL;
}

bool printer_take(Context *cx, Printer *printer, const Frame *frame)
{
    static void (*const print_row[])(Printer *, const Frame *, size_t) = {
        [FORMAT_TABLE] = hold_table_row, [FORMAT_CSV] = print_csv_row, [FORMAT_JSON] = print_json_row};
    if (frame->kind == FRAME_SCHEMA)
        begin_result(cx, printer, frame);
    else if (frame->kind == FRAME_DONE)
        end_result(printer, frame->done.affected_rows);
    for (size_t row = 0; frame->kind == FRAME_BATCH && row < frame->row_count; row++, printer->row_count++)
        print_row[printer->format](printer, frame, row);
    if (printer->line.failed || printer->cell.failed || failed(&printer->held))
        context_record_out_of_memory(cx);
    return !failed(cx) && (!ferror(stdout) || reject(cx, SQLSTATE_IO_ERROR, "cannot write the output"));
}

void printer_end(Printer *printer)
{
    if (printer->fields && printer->row_count > 0 && printer->format == FORMAT_TABLE)
        flush_table(printer);
    fflush(stdout);
    context_free(&printer->held);
    bytes_free(&printer->line);
    bytes_free(&printer->cell);
    *printer = (Printer){printer->format, printer->has_raw_text};
}
