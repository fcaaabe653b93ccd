#include "source/bundle.h"

#include <limits.h>

#include "shared/number_text.h"
#include "shared/utf8.h"

static bool read_entry(Context *cx, const SourceFile *upload, uint64_t *offset, BundledFile *file)
{
    char line[PATH_MAX + NUMBER_TEXT_SIZE];
    size_t length = MIN(sizeof line, upload->span.size - *offset);
    if (!source_read_at(cx, upload, *offset, line, length))
        return false;
    const char *end = memchr(line, '\n', length), *space = end ? memchr(line, ' ', (size_t)(end - line)) : NULL;
    if (!space)
        return reject(cx, SQLSTATE_BAD_DATA, "the upload's list of files is malformed");
    *offset += (size_t)(end + 1 - line);
    String size_text = {line, (size_t)(space - line)}, name = {space + 1, (size_t)(end - space - 1)};
    int64_t left = (int64_t)(upload->span.size - *offset), size = left;
    if (!string_equal(size_text, STRING("-")) &&
        (parse_integer(size_text, &size) != PARSE_OK || size < 0 || size > left))
        return reject(cx, SQLSTATE_BAD_DATA, "the upload is cut short");
    name.length = utf8_valid_length(name);
    *file =
        (BundledFile){arena_text(cx, name), {upload->span.descriptor, upload->span.offset + *offset, (uint64_t)size}};
    *offset += (uint64_t)size;
    return file->name != NULL;
}

bool bundle_list(Context *cx, FileSpan upload, const char *name, BundledFileList *files)
{
    SourceFile whole = {.name = name, .span = upload};
    if (!source_starts_with(&whole, STRING(BUNDLE_MAGIC)))
        return list_push(cx, files, (BundledFile){name, upload});
    uint64_t offset = strlen(BUNDLE_MAGIC);
    do {
        BundledFile file;
        if (!read_entry(cx, &whole, &offset, &file) || !list_push(cx, files, file))
            return false;
    } while (offset < upload.size);
    return true;
}
