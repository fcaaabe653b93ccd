/* Tells a file's format from its bytes, and opens the reader for it. */
#include "source/parquet/parquet.h"
#include "source/text/text_file.h"
#include "source/xlsx/xlsx.h"

/* Files that people take for tables. Read as text, they would be blamed on their encoding, or load as nonsense. */
static const struct {
    const char *start, *advice;
} unreadable[] = {
    {"\xD0\xCF\x11\xE0", "an .xls file, or has a password: save it as a plain .xlsx or as CSV"},
    {"BZh91AY&SY", "compressed with bzip2: unpack it, or use gzip or zstd"},
    {"\xFD\x37zXZ", "compressed with xz: unpack it, or use gzip or zstd"},
    {"7z\xBC\xAF", "a 7-Zip archive: unpack it"},
    {"<?xml", "XML: save it as .xlsx or as CSV"},
    {"<html", "a web page: save it as .xlsx or as CSV"},
    {"<!DOCTYPE", "a web page: save it as .xlsx or as CSV"},
    {"<!doctype", "a web page: save it as .xlsx or as CSV"},
};

static bool has_parquet_tail(const SourceFile *file)
{
    SourceFile tail = {.span = {file->span.descriptor, file->span.offset + file->span.size - 4, 4}};
    return source_starts_with(&tail, STRING("PAR1")) || source_starts_with(file, STRING("PAR1\x15"));
}

SourceFile *source_file_open(Context *cx, FileSpan span, const char *name, const FileOptions *options)
{
    SourceFile file = {.name = name, .span = span, .options = *options};
    if (!options->format && source_starts_with(&file, STRING("PK\x03\x04")))
        file.options.format = FORMAT_XLSX;
    if (!options->format && source_starts_with(&file, STRING("PAR1")) && has_parquet_tail(&file))
        file.options.format = FORMAT_PARQUET;
    for (size_t i = 0; options->format != FORMAT_CSV && i < COUNT_OF(unreadable); i++) {
        if (source_starts_with(&file, string_of(unreadable[i].start)))
            return fail(cx, SQLSTATE_NOT_SUPPORTED, "%s is %s", name, unreadable[i].advice);
    }
    if (file.options.format == FORMAT_XLSX)
        return xlsx_open(cx, &file);
    return file.options.format == FORMAT_PARQUET ? parquet_open(cx, &file) : text_file_open(cx, &file, NULL);
}
