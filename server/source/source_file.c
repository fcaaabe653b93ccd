#include "source/source_file.h"

#include <errno.h>
#include <unistd.h>

#include "shared/ascii.h"
#include "shared/utf8.h"

enum {
    SHOWN_VALUE_BYTES = 200
};

bool source_read_at(Context *cx, const SourceFile *file, uint64_t offset, void *out, size_t length)
{
    bool is_inside = offset <= file->span.size && length <= file->span.size - offset;
    for (size_t done = 0; done < length;) {
        off_t at = (off_t)(file->span.offset + offset + done);
        ssize_t got =
            is_inside ? TEMP_FAILURE_RETRY(pread(file->span.descriptor, (char *)out + done, length - done, at)) : 0;
        if (got < 0)
            return reject(cx, SQLSTATE_IO_ERROR, "cannot read %s: %m", file->name);
        if (got == 0)
            return reject(cx, SQLSTATE_BAD_DATA, "%s: the file is cut short", file->name);
        done += (size_t)got;
    }
    return true;
}

bool source_starts_with(const SourceFile *file, String magic)
{
    char start[16];
    return magic.length <= file->span.size &&
           pread(file->span.descriptor, start, magic.length, (off_t)file->span.offset) == (ssize_t)magic.length &&
           memcmp(start, magic.data, magic.length) == 0;
}

static bool is_name_character(char c)
{
    return ascii_is_digit(c) || ascii_is_letter(c) || (unsigned char)c >= 0x80;
}

/* Drops the name up to its next letter or digit. A no-break space is a blank like any other. */
static String skip_punctuation(String name)
{
    for (;;) {
        size_t step = name.length >= 2 && memcmp(name.data, "\xC2\xA0", 2) == 0 ? 2 : 1;
        if (name.length == 0 || (step == 1 && is_name_character(name.data[0])))
            return name;
        name = (String){name.data + step, name.length - step};
    }
}

static bool names_are_alike(String a, String b)
{
    for (size_t matched = 0;; matched++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (a.length == 0 || b.length == 0)
            return a.length == b.length && matched > 0;
        if (ascii_upper(a.data[0]) != ascii_upper(b.data[0]))
            return false;
        a = (String){a.data + 1, a.length - 1};
        b = (String){b.data + 1, b.length - 1};
    }
}

ptrdiff_t source_find_column(SourceColumnList columns, String heading)
{
    static bool (*const likenesses[])(String, String) = {string_equal, ascii_equal_ignoring_case, names_are_alike};
    heading = ascii_trim(heading);
    for (size_t way = 0; way < COUNT_OF(likenesses); way++) {
        size_t matches = 0, found = 0;
        for (size_t i = 0; i < columns.count; i++) {
            if (likenesses[way](string_of(columns.items[i].name), heading)) {
                matches++;
                found = i;
            }
        }
        if (matches > 0)
            return matches == 1 ? (ptrdiff_t)found : -1;
    }
    return -1;
}

bool source_may_ignore(const SourceFile *file, String heading)
{
    return file->options.ignore_extra || source_find_column(file->folder_columns, heading) >= 0;
}

bool source_leave_out(Context *cx, const SourceFile *file, const char *name, bool is_complete)
{
    String heading = utf8_truncate(string_of(name), SHOWN_VALUE_BYTES);
    if (source_may_ignore(file, string_of(name)))
        return true;
    if (is_complete && file->left_out)
        return list_push(cx, file->left_out, (SourceColumn){name});
    return reject(cx, SQLSTATE_COLUMN_NOT_FOUND,
                  "%s: the file has a column \"%.*s\" that the table lacks. The option IGNORE_EXTRA "
                  "(--ignore-extra) leaves it out; HEADER (--header) takes a CSV file's columns in order if only their "
                  "names differ",
                  file->name, (int)heading.length, heading.data);
}

bool source_check_given(Context *cx, const SourceFile *file, SourceColumnList columns, SourcePlaceList given)
{
    bool *is_given = arena_array(cx, bool, columns.count);
    for (size_t i = 0; is_given && i < given.count; i++) {
        if (is_given[given.items[i]])
            return reject(cx, SQLSTATE_BAD_DATA, "%s: column %s is given twice", file->name,
                          columns.items[given.items[i]].name);
        is_given[given.items[i]] = true;
    }
    for (size_t i = 0; is_given && i < columns.count; i++) {
        const SourceColumn *column = &columns.items[i];
        if (!is_given[i] && !column->type.nullable && !column->has_default)
            return reject(cx, SQLSTATE_CONSTRAINT_VIOLATION, "%s: the file lacks column %s, which cannot be NULL",
                          file->name, column->name);
    }
    return is_given != NULL;
}

bool source_fail(Context *cx, const char *sqlstate, const BadRow *row)
{
    String shown = utf8_truncate(row->value, SHOWN_VALUE_BYTES);
    const char *cut = shown.length < row->value.length ? "..." : "";
    if (!row->column)
        return reject(cx, sqlstate, "%s, %s %ju: %.*s%s%.*s%s", row->file, row->unit, (uintmax_t)row->line,
                      (int)row->reason.length, row->reason.data, shown.length ? ": " : "", (int)shown.length,
                      shown.data, cut);
    return reject(cx, sqlstate, "%s, %s %ju, column %s: '%.*s%s' %.*s", row->file, row->unit, (uintmax_t)row->line,
                  row->column, (int)shown.length, shown.data, cut, (int)row->reason.length, row->reason.data);
}
