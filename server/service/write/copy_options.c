#include "service/write/copy_options.h"

#include <strings.h>

#include "shared/ascii.h"
#include "shared/number_text.h"

typedef enum OptionKind {
    OPTION_FLAG,
    OPTION_CHARACTER,
    OPTION_QUOTE, /* a character, or none */
    OPTION_COUNT,
    OPTION_TEXT,
    OPTION_FORMAT,
    OPTION_HEADER,
    OPTION_DATE_ORDER,
    OPTION_TOTALS
} OptionKind;

enum {
    FROM = 1,
    TO = 2
};

typedef struct Option {
    const char *name;
    OptionKind kind;
    unsigned directions;
    size_t offset;
} Option;

#define FIELD(member) offsetof(CopyOptions, member)

static const Option known_options[] = {
    {"FORMAT", OPTION_FORMAT, FROM | TO},
    {"HEADER", OPTION_HEADER, FROM | TO},
    {"DELIMITER", OPTION_CHARACTER, FROM | TO, FIELD(file.delimiter)},
    {"NULL", OPTION_TEXT, FROM | TO, FIELD(file.null_text)},
    {"RAW_TEXT", OPTION_FLAG, FROM | TO, FIELD(file.has_raw_text)},
    {"QUOTE", OPTION_QUOTE, FROM, FIELD(file.quote)},
    {"ESCAPE", OPTION_CHARACTER, FROM, FIELD(file.escape)},
    {"ENCODING", OPTION_TEXT, FROM, FIELD(file.encoding)},
    {"DECIMAL_MARK", OPTION_CHARACTER, FROM, FIELD(file.decimal_mark)},
    {"DATE_ORDER", OPTION_DATE_ORDER, FROM},
    {"TOTALS", OPTION_TOTALS, FROM},
    {"SKIP", OPTION_COUNT, FROM, FIELD(file.skipped_lines)},
    {"SHEET", OPTION_TEXT, FROM, FIELD(file.sheet)},
    {"IGNORE_EXTRA", OPTION_FLAG, FROM, FIELD(file.ignore_extra)},
    {"CREATE", OPTION_FLAG, FROM, FIELD(create)},
    {"REPLACE", OPTION_FLAG, FROM, FIELD(replace)},
    {"REPLACE_WHERE", OPTION_TEXT, FROM, FIELD(replace_where)},
    {"REJECTS", OPTION_TEXT, FROM, FIELD(rejects)},
    {"OVERWRITE", OPTION_FLAG, TO, FIELD(overwrite)},
};

static bool is_word(String value, const char *word)
{
    return ascii_equal_ignoring_case(value, string_of(word));
}

/* The word's place in a list that ends with NULL, from 1; 0 if it is not there. */
static unsigned find_word(String value, const char *const *words)
{
    for (unsigned i = 0; words[i]; i++) {
        if (is_word(value, words[i]))
            return i + 1;
    }
    return 0;
}

static bool read_flag(String value, bool *flag)
{
    *flag = true;
    return !value.data || parse_boolean(value, flag) == PARSE_OK;
}

static bool read_character(String value, char *character)
{
    if (is_word(value, "\\t") || is_word(value, "tab"))
        value = STRING("\t");
    if (value.length != 1)
        return false;
    *character = value.data[0];
    return *character > 0 && *character != '\n' && *character != '\r';
}

static bool read_format(String value, FileOptions *file)
{
    bool is_tsv = is_word(value, "tsv");
    if (is_tsv && !file->delimiter)
        file->delimiter = '\t';
    file->format = find_word(value, (const char *[]){"csv", "jsonl", "xlsx", "parquet", NULL});
    if (is_tsv || is_word(value, "json"))
        file->format = is_tsv ? FORMAT_CSV : FORMAT_JSON_LINES;
    return file->format != FORMAT_UNSETTLED;
}

/* Returns what the option takes, if the value is not that. */
static const char *read_option(const Option *option, String value, CopyOptions *options)
{
    void *field = (char *)options + option->offset;
    FileOptions *file = &options->file;
    bool flag;
    switch (option->kind) {
    case OPTION_FLAG:
        return read_flag(value, field) ? NULL : "true or false";
    case OPTION_QUOTE:
        file->has_no_quotes = value.data && value.length == 0;
        return file->has_no_quotes || read_character(value, field) ? NULL : "one ASCII character, or '' for none";
    case OPTION_CHARACTER:
        return read_character(value, field) ? NULL : "one ASCII character";
    case OPTION_COUNT:
        return parse_integer(value, field) == PARSE_OK && *(int64_t *)field >= 0 ? NULL : "a whole number";
    case OPTION_TEXT:
        *(const char **)field = value.data;
        return value.data ? NULL : "a value";
    case OPTION_FORMAT:
        return read_format(value, file) ? NULL : "csv, tsv, jsonl, xlsx or parquet";
    case OPTION_HEADER:
        if (!read_flag(value, &flag))
            return "true or false";
        file->header = flag ? HEADER_PRESENT : HEADER_ABSENT;
        return NULL;
    case OPTION_DATE_ORDER:
        file->date_order = find_word(value, (const char *[]){"dmy", "mdy", "ymd", NULL});
        return file->date_order ? NULL : "dmy, mdy or ymd";
    case OPTION_TOTALS:
        file->totals = find_word(value, (const char *[]){"skip", "load", NULL});
        return file->totals ? NULL : "skip or load";
    }
    return NULL;
}

static bool refuse_unknown(Context *cx, const AstOption *given, unsigned direction)
{
    const char *names = "";
    for (size_t i = 0; names && i < COUNT_OF(known_options); i++) {
        if (known_options[i].directions & direction)
            names = arena_printf(cx, "%s%s%s", names, *names ? ", " : "", known_options[i].name);
    }
    return names && reject_at(cx, given->span, SQLSTATE_BAD_ARGUMENT, "COPY %s has no option %s. It has %s",
                              direction == FROM ? "FROM" : "TO", given->name.text, names);
}

bool copy_options_read(Context *cx, const AstStatement *statement, CopyOptions *options)
{
    unsigned direction = statement->kind == STATEMENT_COPY_FROM ? FROM : TO;
    *options = (CopyOptions){0};
    for (size_t i = 0; i < statement->options.count; i++) {
        const AstOption *given = &statement->options.items[i];
        const Option *option = known_options, *end = option + COUNT_OF(known_options);
        while (option < end && !(option->directions & direction && strcasecmp(option->name, given->name.text) == 0))
            option++;
        if (option == end)
            return refuse_unknown(cx, given, direction);
        const char *expected = read_option(option, given->value, options);
        if (expected)
            return reject_at(cx, given->span, SQLSTATE_BAD_ARGUMENT, "option %s takes %s", option->name, expected);
    }
    const FileOptions *file = &options->file;
    if (file->decimal_mark && file->decimal_mark != '.' && file->decimal_mark != ',')
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "option DECIMAL_MARK takes '.' or ','");
    if (!file->has_no_quotes && file->delimiter == (file->quote ? file->quote : '"'))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "the delimiter and the quote must differ");
    return true;
}
