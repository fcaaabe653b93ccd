#include "shared/ascii.h"
#include "shared/number_text.h"
#include "source/text/margin_rows.h"
#include "source/text/spelling.h"
#include "source/text/survey.h"
#include "source/text/text_file.h"

enum {
    SAMPLE_ROWS = 100,
    SAMPLE_BYTES = 64 << 10,
    MAX_TITLE_ROWS = 30,
    HIVE_DELIMITER = 0x01, /* Hive's text files have no quotes */
    FIRST_YEAR = 1800,
    LAST_YEAR = 2199
};

/* The file's first records, as one dialect splits them. */
typedef struct Trial {
    CsvDialect dialect;
    FieldTable rows;
    size_t width;     /* the commonest */
    size_t agreeing;  /* the records of that width, with no flaw */
    ptrdiff_t header; /* its record, or -1 */
    size_t named;     /* its fields that name a column */
} Trial;

/* Lines end in a bare carriage return only if no line feed is in sight. */
static bool read_sample(Context *cx, TextFile *file)
{
    Buffer buffer = buffer_for(cx);
    TextCursor chunk;
    char *start = scratch_array(cx, &cx->arena, char, SAMPLE_BYTES + INPUT_MIN_CAPACITY);
    Input *input = text_file_input(cx, file);
    size_t length = 0;
    for (size_t got = 1; !failed(cx) && got > 0 && length < SAMPLE_BYTES; length += got) {
        if (!input->read(cx, input, start + length, SAMPLE_BYTES + INPUT_MIN_CAPACITY - length, &got))
            return false;
    }
    if (failed(cx))
        return false;
    if (!file->sheet && !memchr(start, '\n', length) && memchr(start, '\r', length))
        file->dialect.newline = '\r';
    CsvDialect lines = {.newline = file->dialect.newline, .quote = CSV_NO_CHARACTER};
    Chunker *chunker = chunker_new(cx, text_file_input(cx, file), &lines, file->first_line);
    if (chunker && chunker_next(cx, chunker, &buffer, &chunk)) {
        length = (size_t)(chunk.end - chunk.next);
        char *copy = arena_copy(cx, chunk.next, length, 1);
        file->sample = (TextCursor){copy, copy ? copy + length : NULL, chunk.line};
    }
    buffer_free(&buffer);
    return !failed(cx);
}

static String sample_text(const TextFile *file)
{
    return (String){file->sample.next, (size_t)(file->sample.end - file->sample.next)};
}

/* An opening bracket, then a key and its colon. */
static bool starts_like_json(String text, char opening)
{
    text = ascii_trim(text);
    if (text.length == 0 || text.data[0] != opening)
        return false;
    text = ascii_trim((String){text.data + 1, text.length - 1});
    if (opening == '[')
        return starts_like_json(text, '{');
    const char *close = text.length > 1 && text.data[0] == '"' ? memchr(text.data + 1, '"', text.length - 1) : NULL;
    text = close ? ascii_trim((String){close + 1, (size_t)(text.data + text.length - close - 1)}) : STRING("");
    return text.length > 0 && text.data[0] == ':';
}

/* So that a comment or a code fence above the objects is reported as what it is, not as bad CSV. */
static String after_comments(String text)
{
    for (;;) {
        text = ascii_trim(text);
        const char *end = text.length > 0 && strchr("#/`", text.data[0]) ? memchr(text.data, '\n', text.length) : NULL;
        if (!end)
            return text;
        text = (String){end, text.length - (size_t)(end - text.data)};
    }
}

static String first_line_of(String text)
{
    text = ascii_trim(text);
    const char *end = memchr(text.data, '\n', text.length);
    return end ? ascii_trim((String){text.data, (size_t)(end - text.data)}) : text;
}

static bool is_in_plain_words(char byte, bool is_first)
{
    return ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '_' || (byte == ' ' && !is_first);
}

/* Whether some field is plain words in quotes, as from a program that quotes every field. */
static bool has_needless_quotes(String text, int quote)
{
    for (size_t open = 0; open + 1 < text.length; open++) {
        if ((unsigned char)text.data[open] != quote || (open > 0 && text.data[open - 1] == text.data[open]))
            continue;
        size_t close = open + 1;
        while (close < text.length && is_in_plain_words(text.data[close], close == open + 1))
            close++;
        bool is_closed = close > open + 1 && close < text.length && text.data[close] == text.data[open];
        if (is_closed && (close + 1 == text.length || text.data[close + 1] != text.data[open]))
            return true;
    }
    return false;
}

bool text_layout_start(Context *cx, TextFile *file)
{
    const FileOptions *options = &file->source.options;
    int quote = options->quote ? (unsigned char)options->quote : '"', escape = (unsigned char)options->escape;
    file->dialect =
        (CsvDialect){options->delimiter, '\n', options->has_no_quotes ? CSV_NO_CHARACTER : quote,
                     escape && escape != quote ? escape : CSV_NO_CHARACTER, .has_guards = !options->has_raw_text};
    if (file->sheet)
        file->dialect = (CsvDialect){SHEET_CELL_END, SHEET_ROW_END, SHEET_QUOTE, CSV_NO_CHARACTER};
    file->first_line = options->skipped_lines + 1;
    if (!read_sample(cx, file))
        return false;
    file->dialect.quotes_only_at_need = file->sheet || !has_needless_quotes(sample_text(file), file->dialect.quote);
    bool may_be_json = options->format == FORMAT_JSON_LINES || (!options->format && !options->delimiter);
    if (may_be_json && starts_like_json(sample_text(file), '['))
        return reject(cx, SQLSTATE_BAD_DATA,
                      "%s: the file is one JSON array, and JSON Lines has an object on each line. "
                      "`jq -c '.[]'` converts it",
                      file->source.name);
    file->is_json = options->format == FORMAT_JSON_LINES ||
                    (may_be_json && starts_like_json(after_comments(sample_text(file)), '{'));
    if (file->is_json && file->dialect.newline == '\r')
        return reject(cx, SQLSTATE_BAD_DATA, "%s: its lines end in carriage returns, and JSON Lines needs line feeds",
                      file->source.name);
    if (file->is_json && string_equal(first_line_of(sample_text(file)), STRING("{")))
        return reject(cx, SQLSTATE_BAD_DATA,
                      "%s: an object takes several lines, and JSON Lines has one on each line. `jq -c .` converts it",
                      file->source.name);
    if (file->is_json)
        file->dialect = (CsvDialect){.newline = '\n', .quote = CSV_NO_CHARACTER};
    return true;
}

static bool split_sample(Context *cx, const TextFile *file, Trial *trial, size_t width)
{
    String text = sample_text(file);
    size_t whole = csv_whole_records(&trial->dialect, (String){text.data, MIN(text.length, (size_t)SAMPLE_BYTES)});
    if (text.length > SAMPLE_BYTES && count_byte((String){text.data, whole}, trial->dialect.newline) > MAX_TITLE_ROWS)
        text.length = whole;
    char *copy = arena_array(cx, char, TEXT_FRONT_SLACK + text.length);
    if (!copy || !field_table_init(cx, &trial->rows, width, SAMPLE_ROWS))
        return false;
    copy = memcpy(copy + TEXT_FRONT_SLACK, text.data, text.length);
    csv_split(&trial->dialect, &(TextCursor){copy, copy + text.length, file->sample.line}, &trial->rows);
    return true;
}

static String field_at(const Trial *trial, size_t row, size_t column)
{
    return spelling_trim(field_column(&trial->rows, column)[row]);
}

static size_t count_filled(const Trial *trial, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < trial->rows.column_count; column++)
        count += field_at(trial, row, column).length > 0;
    return count;
}

static void measure_widths(Trial *trial)
{
    const Record *records = trial->rows.records;
    for (size_t row = 0; row < trial->rows.count; row++) {
        size_t agreeing = 0;
        for (size_t other = 0; other < trial->rows.count; other++)
            agreeing += records[other].width == records[row].width && records[other].flaw == FLAW_NONE;
        if (agreeing > trial->agreeing || (agreeing == trial->agreeing && records[row].width > trial->width)) {
            trial->agreeing = agreeing;
            trial->width = records[row].width;
        }
    }
}

/* The first row that names the table's columns. A row above it must be a title: one with fewer fields filled. */
static void find_named_header(Trial *trial, SourceColumnList table, bool ignores_extra)
{
    for (size_t row = 0, fullest = 0; row < MIN(trial->rows.count, (size_t)MAX_TITLE_ROWS); row++) {
        size_t filled = count_filled(trial, row), named = 0;
        for (size_t column = 0; filled > fullest && column < trial->rows.column_count; column++)
            named +=
                field_at(trial, row, column).length > 0 && source_find_column(table, field_at(trial, row, column)) >= 0;
        bool names_enough = 2 * named > filled || named == table.count || (ignores_extra && named > 0);
        if (names_enough && named > trial->named) {
            trial->header = (ptrdiff_t)row;
            trial->named = named;
        }
        if (2 * filled > trial->width && filled > 1 && trial->header >= 0)
            return;
        fullest = MAX(fullest, filled);
    }
}

static bool run_trial(Context *cx, const TextFile *file, SourceColumnList table, CsvDialect dialect, Trial *trial)
{
    *trial = (Trial){dialect, .header = -1};
    if (!split_sample(cx, file, trial, 1))
        return false;
    size_t widest = 1;
    for (size_t row = 0; row < trial->rows.count; row++)
        widest = MAX(widest, trial->rows.records[row].width);
    if (!split_sample(cx, file, trial, MIN(widest, (size_t)MAX_FIELDS)))
        return false;
    for (size_t row = 0; file->sheet && row < trial->rows.count; row++)
        trial->rows.records[row].width = (uint32_t)widest;
    measure_widths(trial);
    if (table.count > 0 && file->source.options.header != HEADER_ABSENT)
        find_named_header(trial, table, file->source.options.ignore_extra);
    return true;
}

/* Names count for most, then having the table's width, then splitting every record alike. */
static size_t score(const Trial *trial, size_t table_width)
{
    bool splits = trial->width > 1 || table_width == 1;
    bool ends_with_delimiter = trial->width == table_width + 1 && table_width < trial->rows.column_count &&
                               field_at(trial, trial->rows.count - 1, table_width).length == 0;
    size_t fit = 2 * trial->named + (trial->width == table_width || ends_with_delimiter);
    size_t agreement = SAMPLE_ROWS * trial->agreeing / MAX(trial->rows.count, (size_t)1);
    return fit * (SAMPLE_ROWS + 1) + (splits && 2 * trial->agreeing >= trial->rows.count ? agreement : 0);
}

/* Whether the file is typed as "a, b, c". */
static bool has_spaces_after_delimiters(const Trial *trial)
{
    size_t spaced = 0;
    for (size_t row = 0; row < trial->rows.count; row++) {
        for (size_t column = 1; column < trial->rows.column_count; column++) {
            String field = field_column(&trial->rows, column)[row];
            if (field_was_quoted(field))
                continue;
            if (field.length > 0 && field.data[0] != ' ')
                return false;
            if (field.length > 1 && field.data[1] == trial->dialect.quote)
                return true;
            spaced += field.length > 0;
        }
    }
    return spaced > 1;
}

static bool choose_dialect(Context *cx, const TextFile *file, SourceColumnList table, Trial *best)
{
    /* Of two that fit equally, the earlier is less likely to be part of a value. */
    const char *delimiters = file->dialect.delimiter ? (const char[]){file->dialect.delimiter, '\0'} : "\x01\t;|,";
    String text = sample_text(file);
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        CsvDialect dialect = file->dialect;
        dialect.delimiter = *delimiter;
        if (*delimiter == HIVE_DELIMITER && !file->dialect.delimiter && !file->source.options.quote)
            dialect.quote = CSV_NO_CHARACTER;
        bool is_last = delimiter[1] == '\0';
        Trial trial;
        if (!is_last && !memchr(text.data, *delimiter, MIN(text.length, (size_t)SAMPLE_BYTES)))
            continue;
        if (!run_trial(cx, file, table, dialect, &trial))
            return false;
        dialect.skips_spaces = !file->dialect.delimiter && has_spaces_after_delimiters(&trial);
        if (dialect.skips_spaces && !run_trial(cx, file, table, dialect, &trial))
            return false;
        if (!best->width || score(&trial, table.count) > score(best, table.count) ||
            (is_last && score(best, table.count) == 0))
            *best = trial;
    }
    return true;
}

/* A title fills at most half as many fields as the fullest row. Two headings, of which the first is blank, are none. */
static bool is_title(const Trial *trial, size_t row, size_t fullest)
{
    size_t filled = count_filled(trial, row);
    if (trial->rows.records[row].width < fullest && filled <= 2)
        return true;
    return 2 * filled <= fullest && !(trial->width == 2 && field_at(trial, row, 0).length == 0);
}

static size_t first_full_row(const Trial *trial)
{
    size_t fullest = 0, row = 0;
    for (size_t other = 0; other < trial->rows.count; other++) {
        if (trial->rows.records[other].width == trial->width)
            fullest = MAX(fullest, count_filled(trial, other));
    }
    while (row < trial->rows.count && is_title(trial, row, fullest))
        row++;
    return row < MIN(trial->rows.count, (size_t)MAX_TITLE_ROWS) ? row : 0;
}

/* 0 for a field that is none. */
static int64_t year_at(const Trial *trial, size_t row, size_t column)
{
    int64_t year;
    bool is_number = parse_integer(field_at(trial, row, column), &year) == PARSE_OK;
    return is_number && year >= FIRST_YEAR && year <= LAST_YEAR ? year : 0;
}

/* Two years in sequence, side by side, over values that are mostly not years. */
static bool has_years_as_headings(const Trial *trial, size_t row, size_t column)
{
    int64_t left = column > 0 ? year_at(trial, row, column - 1) : 0, right = year_at(trial, row, column);
    if (!left || (right != left + 1 && right != left - 1))
        return false;
    size_t values = 0, years = 0;
    while (++row < trial->rows.count) {
        values += !spelling_is_missing(field_at(trial, row, column));
        years += year_at(trial, row, column) != 0;
    }
    return 2 * years < values;
}

/* Headings are words. They may be years or dates too, if some heading is unlike the values under it. */
static bool looks_like_header(const Trial *trial, size_t row)
{
    size_t words = 0, others = 0, unlike_values = 0;
    for (size_t column = 0; column < trial->rows.column_count; column++) {
        const String *fields = field_column(&trial->rows, column);
        Spelling spelling = {0};
        Survey heading = {0}, below = {0};
        survey_add(&heading, type_of(TYPE_NULL), &spelling, fields + row, 1);
        survey_add(&below, type_of(TYPE_NULL), &spelling, fields + row + 1, trial->rows.count - row - 1);
        survey_settle(&below, &below, &spelling);
        bool is_word =
            heading.values > 0 &&
            heading.point.valid + heading.comma.valid + heading.dates + heading.times + heading.booleans == 0;
        words += is_word;
        others += heading.values > 0 && !is_word;
        Type type = survey_type(&below, &spelling);
        unlike_values += (is_word && !type_is_text(type)) || (heading.dates > 0 && type_is_numeric(type)) ||
                         has_years_as_headings(trial, row, column);
    }
    return (words > 0 && others == 0) || unlike_values > 0;
}

static bool take_header(Context *cx, TextFile *file, const Trial *trial, size_t row)
{
    const Record *record = &trial->rows.records[row];
    if (record->flaw == FLAW_OPEN_QUOTE)
        return reject(cx, SQLSTATE_BAD_DATA, "%s, line %ju: a quote is never closed", file->source.name,
                      (uintmax_t)record->line);
    file->first_line = record->line + 1;
    for (size_t column = 0; column < MIN(record->width, trial->rows.column_count); column++) {
        file->first_line += count_byte(field_column(&trial->rows, column)[row], file->dialect.newline);
        list_push(cx, &file->headings, field_at(trial, row, column));
    }
    if (row + 2 < trial->rows.count && is_units_row(&trial->rows, row + 1))
        file->first_line = trial->rows.records[row + 2].line;
    while (file->headings.count > 1 && file->headings.items[file->headings.count - 1].length == 0)
        file->headings.count--;
    return !failed(cx);
}

static bool add_column(Context *cx, TextFile *file, ptrdiff_t place, SourceColumn column)
{
    const FileOptions *options = &file->source.options;
    Spelling spelling = {options->decimal_mark,
                         file->dialect.delimiter != ';' && !file->sheet,
                         options->date_order,
                         options->null_text,
                         file->is_json,
                         file->sheet != NULL,
                         options->refuses_rounding};
    if (place != FIELD_MUST_BE_EMPTY)
        file->least_width = file->columns.count + 1;
    return list_push(cx, &file->columns, (FieldColumn){place, column.name, column.type, spelling});
}

/* In a header that was declared, headings that name no column are passed over if the others stand in place. */
static bool headings_follow_table(const TextFile *file, SourceColumnList table)
{
    for (size_t i = 0; i < file->headings.count; i++) {
        ptrdiff_t place = source_find_column(table, file->headings.items[i]);
        if (place >= 0 && (size_t)place != i)
            return false;
    }
    const FileOptions *options = &file->source.options;
    return options->header == HEADER_PRESENT && !options->ignore_extra && file->headings.count == table.count;
}

static bool add_columns_by_name(Context *cx, TextFile *file, SourceColumnList table)
{
    for (size_t i = 0; i < file->headings.count; i++) {
        String heading = file->headings.items[i];
        ptrdiff_t place = heading.length > 0 ? source_find_column(table, heading) : FIELD_IGNORED;
        SourceColumn column = place >= 0 ? table.items[place] : (SourceColumn){arena_text(cx, heading)};
        /* A first column with no heading is the row numbers that pandas and R write. */
        if (heading.length == 0 && i > 0 && table.count > 0 && !file->source.options.ignore_extra)
            place = FIELD_MUST_BE_EMPTY;
        if (!add_column(cx, file, place, column))
            return false;
    }
    return !failed(cx);
}

static bool has_keys_for_all(const TextFile *file, SourceColumnList table)
{
    for (size_t place = 0; place < table.count; place++) {
        size_t i = 0;
        while (i < file->headings.count &&
               source_find_column((SourceColumnList){&table.items[place], 1}, file->headings.items[i]) < 0)
            i++;
        if (i == file->headings.count)
            return false;
    }
    return true;
}

/* A key may first appear after the sample. Two spellings of one key share a column. */
static bool add_json_columns(Context *cx, TextFile *file, SourceColumnList table)
{
    bool *is_seen = arena_array(cx, bool, table.count);
    if (!is_seen || !text_list_keys(cx, file, table.count == 0))
        return false;
    size_t kept = 0;
    bool may_leave_out = file->source.left_out && has_keys_for_all(file, table);
    for (size_t i = 0; i < file->headings.count; i++) {
        ptrdiff_t place = source_find_column(table, file->headings.items[i]);
        if (place >= 0 ? !is_seen[place] : table.count == 0 || may_leave_out)
            file->headings.items[kept++] = file->headings.items[i];
        if (place >= 0)
            is_seen[place] = true;
    }
    file->headings.count = kept;
    for (size_t place = 0; place < table.count; place++) {
        if (!is_seen[place] && !table.items[place].has_default)
            list_push(cx, &file->headings, string_of(table.items[place].name));
    }
    return add_columns_by_name(cx, file, table);
}

bool text_layout_find(Context *cx, TextFile *file, SourceColumnList table)
{
    if (file->is_json)
        return add_json_columns(cx, file, table);
    Trial trial = {0};
    if (!choose_dialect(cx, file, table, &trial))
        return false;
    file->dialect = trial.dialect;
    HeaderChoice choice = file->source.options.header;
    if (trial.header < 0 && trial.rows.count > 0 && choice != HEADER_ABSENT) {
        size_t row = first_full_row(&trial);
        if (choice == HEADER_PRESENT || (table.count == 0 && looks_like_header(&trial, row)))
            trial.header = (ptrdiff_t)row;
    }
    if (trial.header >= 0 && !take_header(cx, file, &trial, (size_t)trial.header))
        return false;
    if (trial.header >= 0 && !headings_follow_table(file, table))
        return add_columns_by_name(cx, file, table);
    for (size_t i = 0; i < (table.count ? table.count : MIN(trial.width, (size_t)MAX_FIELDS)); i++) {
        if (!(table.count ? add_column(cx, file, (ptrdiff_t)i, table.items[i])
                          : add_column(cx, file, FIELD_IGNORED, (SourceColumn){""})))
            return false;
    }
    return true;
}
