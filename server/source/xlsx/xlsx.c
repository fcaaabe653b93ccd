#include "source/xlsx/xlsx.h"

#include <strings.h>

#include "shared/number_text.h"
#include "source/text/text_file.h"

typedef struct XlsxFile {
    SourceFile source;
    const Workbook *workbook;
    SourceFile *chosen;
} XlsxFile;

static SourceFile *open_sheet(Context *cx, const XlsxFile *file, const Sheet *sheet)
{
    SourceFile source = file->source;
    source.name = arena_printf(cx, "%s, sheet %s", source.name, sheet->name);
    return source.name ? text_file_open(cx, &source, sheet) : NULL;
}

static const Sheet *find_named_sheet(Context *cx, const XlsxFile *file, const char *name)
{
    const Workbook *workbook = file->workbook;
    const char *names = "";
    for (size_t i = 0; names && i < workbook->sheets.count; i++) {
        if (strcasecmp(workbook->sheets.items[i].name, name) == 0)
            return &workbook->sheets.items[i];
        names = strlen(names) < sizeof cx->error.message
                    ? arena_printf(cx, "%s%s%s", names, i ? ", " : "", workbook->sheets.items[i].name)
                    : names;
    }
    int64_t number;
    if (parse_integer(string_of(name), &number) == PARSE_OK && number >= 1 && (size_t)number <= workbook->sheets.count)
        return &workbook->sheets.items[number - 1];
    return names ? fail(cx, SQLSTATE_BAD_ARGUMENT, "%s has no sheet %s. It has %s", file->source.name, name, names)
                 : NULL;
}

/* 3 for headings over several columns, down to 0 for a sheet that is empty or unfit. */
static int rate_sheet(Context *cx, const XlsxFile *file, const Sheet *sheet, SourceColumnList table)
{
    Context trial;
    context_init_child(&trial, cx);
    TextFile *text = (TextFile *)open_sheet(&trial, file, sheet);
    int rating = text && text->sample.next < text->sample.end;
    if (rating && text_layout_find(&trial, text, table))
        rating += (text->headings.count > 0) + (text->headings.count > 1);
    context_free(&trial);
    return rating;
}

static bool choose_sheet(Context *cx, XlsxFile *file, SourceColumnList table)
{
    const Workbook *workbook = file->workbook;
    const Sheet *best = &workbook->sheets.items[0];
    if (file->source.options.sheet)
        best = find_named_sheet(cx, file, file->source.options.sheet);
    int best_rating = -1;
    for (size_t i = 0; !file->source.options.sheet && workbook->sheets.count > 1 && i < workbook->sheets.count; i++) {
        int rating = workbook->sheets.items[i].is_hidden ? -1 : rate_sheet(cx, file, &workbook->sheets.items[i], table);
        if (rating > best_rating) {
            best = &workbook->sheets.items[i];
            best_rating = rating;
        }
    }
    file->chosen = best ? open_sheet(cx, file, best) : NULL;
    return file->chosen != NULL;
}

static bool describe_sheet(Context *cx, SourceFile *source, SourceColumnList *columns)
{
    XlsxFile *file = (XlsxFile *)source;
    return choose_sheet(cx, file, (SourceColumnList){0}) && file->chosen->reader->describe(cx, file->chosen, columns);
}

static bool match_sheet(Context *cx, SourceFile *source, SourceColumnList columns, SourcePlaceList *given)
{
    XlsxFile *file = (XlsxFile *)source;
    return (file->chosen || choose_sheet(cx, file, columns)) &&
           file->chosen->reader->match(cx, file->chosen, columns, given);
}

static bool read_sheet(Context *cx, SourceFile *source, const SourceSink *sink)
{
    SourceFile *chosen = ((XlsxFile *)source)->chosen;
    return chosen->reader->read(cx, chosen, sink);
}

SourceFile *xlsx_open(Context *cx, const SourceFile *source)
{
    static const SourceReader reader = {describe_sheet, match_sheet, read_sheet};
    const Workbook *workbook = workbook_open(cx, source);
    XlsxFile *file = workbook ? arena_new(cx, XlsxFile) : NULL;
    if (!file)
        return NULL;
    if (workbook->sheets.count == 0)
        return fail(cx, SQLSTATE_BAD_DATA, "%s has no sheets", source->name);
    *file = (XlsxFile){*source, workbook};
    file->source.reader = &reader;
    return &file->source;
}
