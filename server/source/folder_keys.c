#include "source/folder_keys.h"

#include "shared/utf8.h"
#include "shared/value_text.h"
#include "source/text/survey.h"

static const Spelling plain_spelling = {.decimal_mark = '.', .null_text = "__HIVE_DEFAULT_PARTITION__"};

/* Undoes %2F and the like. The result is terminated. */
static String unescape(Context *cx, String text)
{
    char *start = arena_array(cx, char, TEXT_FRONT_SLACK + text.length + 1);
    if (!start)
        return (String){0};
    char *out = start += TEXT_FRONT_SLACK;
    for (size_t at = 0; at < text.length; at++, out++) {
        if (text.data[at] == '%' && at + 2 < text.length && parse_hex((String){text.data + at + 1, 2}, out) == PARSE_OK)
            at += 2;
        else
            *out = text.data[at];
    }
    return (String){start, (size_t)(out - start)};
}

bool folder_keys_of(Context *cx, const char *path, FolderKeyList *keys)
{
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        const char *equals = memchr(path, '=', (size_t)(slash - path));
        if (!equals || equals == path)
            continue;
        String name = unescape(cx, (String){path, (size_t)(equals - path)});
        String value = unescape(cx, (String){equals + 1, (size_t)(slash - equals - 1)});
        if (!utf8_is_valid(name) || !utf8_is_valid(value))
            return reject(cx, SQLSTATE_BAD_ENCODING, "the name of a folder is not UTF-8");
        list_push(cx, keys, (FolderKey){name.data, value});
    }
    return !failed(cx);
}

bool folder_keys_describe(Context *cx, const char *const *paths, size_t count, SourceColumnList *columns)
{
    FolderKeyList first = {0};
    Survey *surveys = folder_keys_of(cx, paths[0], &first) ? arena_array(cx, Survey, first.count) : NULL;
    for (size_t i = 0; surveys && i < count && first.count > 0; i++) {
        FolderKeyList keys = {0};
        if (!folder_keys_of(cx, paths[i], &keys))
            return false;
        for (size_t key = 0; key < MIN(keys.count, first.count); key++)
            survey_add(&surveys[key], type_of(TYPE_NULL), &plain_spelling, &keys.items[key].value, 1);
    }
    for (size_t key = 0; surveys && key < first.count; key++) {
        if (source_find_column(*columns, string_of(first.items[key].name)) < 0)
            list_push(cx, columns, (SourceColumn){first.items[key].name, survey_type(&surveys[key], &plain_spelling)});
    }
    return !failed(cx);
}

bool folder_key_value(Context *cx, const char *file_name, FolderKey key, const SourceColumn *column, Value *value)
{
    Vector vector;
    uint8_t refusal = REFUSAL_NONE;
    if (!vector_new(cx, &cx->arena, physical_of(column->type), 1, true, &vector))
        return false;
    if (!convert_fields(cx, column->type, &plain_spelling, &key.value, 1, &vector, &refusal)) {
        *value = vector_get(&vector, 0);
        return true;
    }
    char reason[REASON_SIZE];
    refusal_reason(refusal, column->type, reason, sizeof reason);
    return reject(cx, refusal_sqlstate(refusal, column->type), "%s, column %s: the folder's '%s' %s", file_name,
                  column->name, key.value.data, reason);
}
