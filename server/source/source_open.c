/* Tells a file's format from its bytes, and opens the reader for it. */
#include "source/parquet/parquet.h"
#include "source/text/text_file.h"
#include "source/xlsx/xlsx.h"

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
    if (source_starts_with(&file, STRING("\xD0\xCF\x11\xE0")))
        return fail(cx, SQLSTATE_NOT_SUPPORTED,
                    "%s is an .xls file, or has a password: save it as a plain .xlsx or as CSV", name);
    if (file.options.format == FORMAT_XLSX)
        return xlsx_open(cx, &file);
    return file.options.format == FORMAT_PARQUET ? parquet_open(cx, &file) : text_file_open(cx, &file, NULL);
}
