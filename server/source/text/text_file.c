#include "source/text/text_file.h"

#include <stdio.h>

#include "base/pool.h"
#include "shared/ascii.h"
#include "source/text/survey.h"

typedef struct Surveyor {
    const TextFile *file;
    bool finds_types;
    Survey *surveys; /* lane after lane */
} Surveyor;

static bool survey_fields(Context *cx, void *argument, size_t lane, FieldTable *fields, uint64_t *line)
{
    (void)line;
    const Surveyor *surveyor = argument;
    size_t width = surveyor->file->columns.count;
    size_t count = fields->count - (fields->records[fields->count - 1].flaw == FLAW_TOTALS);
    for (size_t i = 0; i < width; i++) {
        const FieldColumn *column = &surveyor->file->columns.items[i];
        if (surveyor->finds_types || column->place >= 0)
            survey_add(&surveyor->surveys[lane * width + i], column->type, &column->spelling, field_column(fields, i),
                       count);
    }
    return context_check(cx);
}

/* Settles the columns' spellings as far as it can, and returns their surveys. */
static const Survey *survey_file(Context *cx, TextFile *file, bool finds_types, bool is_whole, bool *is_settled)
{
    size_t width = file->columns.count;
    Surveyor surveyor = {file, finds_types, arena_array(cx, Survey, width * pool_threads())};
    if (!surveyor.surveys || !text_pass(cx, file, is_whole, survey_fields, &surveyor))
        return NULL;
    Survey *surveys = surveyor.surveys, total = {0};
    for (size_t i = 0; i < width; i++) {
        for (size_t lane = 1; lane < pool_threads(); lane++)
            survey_merge(&surveys[i], &surveys[lane * width + i]);
        if (!finds_types || !survey_shows_text(&surveys[i]))
            survey_merge(&total, &surveys[i]);
    }
    *is_settled = true;
    for (size_t i = 0; i < width; i++)
        *is_settled &= survey_settle(&surveys[i], &total, &file->columns.items[i].spelling);
    return surveys;
}

/* A heading, made fit to be a name and unlike those before it. */
static const char *name_column(Context *cx, SourceColumnList earlier, const char *heading)
{
    const char *name = *heading ? heading : arena_printf(cx, "COLUMN%zu", earlier.count + 1);
    for (size_t i = 0, copy = 2; name && i < earlier.count; i++) {
        if (ascii_equal_ignoring_case(string_of(earlier.items[i].name), string_of(name))) {
            name = arena_printf(cx, "%s_%zu", *heading ? heading : "COLUMN", copy++);
            i = SIZE_MAX;
        }
    }
    return name;
}

static bool describe_text(Context *cx, SourceFile *source, SourceColumnList *columns)
{
    TextFile *file = (TextFile *)source;
    bool is_settled;
    const Survey *surveys =
        text_layout_find(cx, file, (SourceColumnList){0}) ? survey_file(cx, file, true, true, &is_settled) : NULL;
    for (size_t i = 0; surveys && i < file->columns.count && !failed(cx); i++) {
        FieldColumn *column = &file->columns.items[i];
        bool is_margin = file->headings.count > 0 && !*column->name && surveys[i].values == 0;
        column->place = is_margin ? FIELD_MUST_BE_EMPTY : (ptrdiff_t)columns->count;
        if (is_margin)
            continue;
        column->name = name_column(cx, *columns, column->name);
        column->type = survey_type(&surveys[i], &column->spelling);
        list_push(cx, columns, (SourceColumn){column->name, column->type});
    }
    file->is_described = true;
    return !failed(cx);
}

static bool match_text(Context *cx, SourceFile *source, SourceColumnList columns, SourcePlaceList *given)
{
    TextFile *file = (TextFile *)source;
    bool is_settled;
    if (!file->is_described &&
        (!text_layout_find(cx, file, columns) || !survey_file(cx, file, false, false, &is_settled) ||
         (!is_settled && !survey_file(cx, file, false, true, &is_settled))))
        return false;
    for (size_t i = 0; i < file->columns.count; i++) {
        if (file->columns.items[i].place >= 0)
            list_push(cx, given, (uint32_t)file->columns.items[i].place);
    }
    for (size_t i = 0; i < file->columns.count; i++) {
        const FieldColumn *column = &file->columns.items[i];
        if (column->place == FIELD_IGNORED && *column->name &&
            !source_leave_out(cx, source, column->name, given->count == columns.count))
            return false;
    }
    return !failed(cx) && source_check_given(cx, source, columns, *given);
}

/* One thread's vectors. */
typedef struct Converter {
    Vector *vectors;
    uint8_t *refusals; /* as the fields are laid out; all zero between batches */
} Converter;

typedef struct Loader {
    const TextFile *file;
    const SourceSink *sink;
    Converter *converters; /* by lane */
} Loader;

static bool start_converter(Context *cx, const TextFile *file, size_t capacity, Converter *converter)
{
    converter->vectors = arena_array(cx, Vector, file->columns.count);
    converter->refusals = arena_array(cx, uint8_t, file->columns.count * capacity);
    for (size_t i = 0, given = 0; i < file->columns.count && !failed(cx); i++) {
        const FieldColumn *column = &file->columns.items[i];
        if (column->place >= 0 &&
            !vector_new(cx, &cx->arena, physical_of(column->type), capacity, true, &converter->vectors[given++]))
            return false;
    }
    return !failed(cx);
}

static bool is_misshapen(const TextFile *file, const Record *record)
{
    return record->flaw != FLAW_NONE || (record->width < file->least_width && !file->sheet);
}

static void explain_shape(const TextFile *file, const Record *record, char *reason)
{
    static const char *const flaws[] = {
        [FLAW_STRAY_QUOTE] =
            "text follows a closing quote. Double a quote within quotes, or give the option ESCAPE, or QUOTE ''",
        [FLAW_OPEN_QUOTE] = "a quote is never closed",
        [FLAW_BAD_JSON] = "the line is not one JSON object",
        [FLAW_UNKNOWN_KEY] =
            "the table has no column for a key, which the option IGNORE_EXTRA (--ignore-extra) would leave out",
        [FLAW_REPEATED_KEY] = "a key is repeated",
        [FLAW_TOTALS] = ("the last row looks like a row of totals, which would double every sum. Settle it with the "
                         "option TOTALS 'skip' or 'load' (--totals)"),
    };
    if (record->flaw != FLAW_NONE && record->flaw != FLAW_EXTRA_FIELD)
        snprintf(reason, REASON_SIZE, "%s", flaws[record->flaw]);
    else
        snprintf(reason, REASON_SIZE, "the row has %u field%s where %zu %s expected", record->width,
                 record->width == 1 ? "" : "s", file->least_width, file->least_width == 1 ? "is" : "are");
}

/* Finds the row's first fault, if it has one, and returns its SQLSTATE. */
static const char *find_fault(const TextFile *file, const FieldTable *fields, const uint8_t *refusals, size_t row,
                              BadRow *bad, char *reason)
{
    const Record *record = &fields->records[row];
    *bad = (BadRow){file->source.name, file->sheet ? "row" : "line", record->line,
                    .value = record->flaw ? record->flawed_text : fields->fields[row]};
    if (is_misshapen(file, record)) {
        explain_shape(file, record, reason);
        return SQLSTATE_BAD_DATA;
    }
    for (size_t i = 0; i < file->columns.count; i++) {
        const FieldColumn *column = &file->columns.items[i];
        Refusal refusal = refusals[i * fields->capacity + row];
        if (refusal == REFUSAL_NONE)
            continue;
        bad->value = field_column(fields, i)[row];
        if (column->place == FIELD_MUST_BE_EMPTY) {
            snprintf(reason, REASON_SIZE, "field %zu has a value but no heading", i + 1);
            return SQLSTATE_BAD_DATA;
        }
        bad->column = column->name;
        refusal_reason(refusal, column->type, reason, REASON_SIZE);
        return refusal_sqlstate(refusal, column->type);
    }
    return NULL;
}

static bool accept_good_rows(Context *cx, const Loader *loader, size_t lane, const FieldTable *fields, Batch batch,
                             uint64_t *line)
{
    const SourceSink *sink = loader->sink;
    uint8_t *refusals = loader->converters[lane].refusals;
    uint32_t good[VECTOR_CAPACITY];
    size_t good_count = 0;
    for (size_t row = 0; row < fields->count; row++) {
        BadRow bad;
        char reason[REASON_SIZE];
        const char *sqlstate = find_fault(loader->file, fields, refusals, row, &bad, reason);
        if (!sqlstate) {
            good[good_count++] = (uint32_t)row;
            continue;
        }
        *line = bad.line;
        bad.reason = string_of(reason);
        /* An open quote swallows the rows after it, so it is never just one bad row. */
        if (!sink->refuse || fields->records[row].flaw == FLAW_OPEN_QUOTE)
            return source_fail(cx, sqlstate, &bad);
        if (!sink->refuse(cx, sink->argument, lane, &bad))
            return false;
    }
    memset(refusals, 0, fields->column_count * fields->capacity);
    Arena arena = {.budget = cx->arena.budget};
    Batch kept = {scratch_array(cx, &arena, Vector, batch.column_count)};
    bool accepted = good_count == 0 || (kept.columns && batch_take(cx, &arena, &batch, good, good_count, &kept) &&
                                        sink->accept(cx, sink->argument, lane, &kept, fields->records[0].line));
    arena_free(&arena);
    return accepted;
}

static bool refuse_values(const String *fields, size_t count, uint8_t *refusals)
{
    bool any = false;
    for (size_t row = 0; row < count; row++) {
        refusals[row] = ascii_trim(fields[row]).length > 0 ? REFUSAL_MALFORMED : REFUSAL_NONE;
        any |= refusals[row];
    }
    return any;
}

static bool load_fields(Context *cx, void *argument, size_t lane, FieldTable *fields, uint64_t *line)
{
    const Loader *loader = argument;
    const TextFile *file = loader->file;
    Converter *converter = &loader->converters[lane];
    if (!converter->vectors && !start_converter(cx, file, fields->capacity, converter))
        return false;
    Batch batch = {converter->vectors, 0, fields->count};
    bool has_faults = false;
    for (size_t row = 0; row < fields->count; row++) {
        Record *record = &fields->records[row];
        if (record->flaw == FLAW_EXTRA_FIELD && file->source.options.ignore_extra)
            record->flaw = FLAW_NONE;
        has_faults |= is_misshapen(file, record);
    }
    for (size_t i = 0; i < file->columns.count; i++) {
        const FieldColumn *column = &file->columns.items[i];
        uint8_t *refusals = converter->refusals + i * fields->capacity;
        if (column->place == FIELD_MUST_BE_EMPTY)
            has_faults |= refuse_values(field_column(fields, i), fields->count, refusals);
        else if (column->place >= 0)
            has_faults |= convert_fields(cx, column->type, &column->spelling, field_column(fields, i), fields->count,
                                         &batch.columns[batch.column_count++], refusals);
    }
    if (has_faults)
        return accept_good_rows(cx, loader, lane, fields, batch, line);
    return loader->sink->accept(cx, loader->sink->argument, lane, &batch, fields->records[0].line);
}

static bool read_text(Context *cx, SourceFile *source, const SourceSink *sink)
{
    Loader loader = {(TextFile *)source, sink, arena_array(cx, Converter, pool_threads())};
    return loader.converters && text_pass(cx, loader.file, true, load_fields, &loader);
}

Input *text_file_input(Context *cx, const TextFile *file)
{
    return file->sheet ? sheet_open_text(cx, &file->source, file->sheet) : input_open_text(cx, &file->source);
}

SourceFile *text_file_open(Context *cx, const SourceFile *source, const Sheet *sheet)
{
    static const SourceReader reader = {describe_text, match_text, read_text};
    TextFile *file = arena_new(cx, TextFile);
    if (!file)
        return NULL;
    *file = (TextFile){.source = *source, .sheet = sheet};
    file->source.reader = &reader;
    return text_layout_start(cx, file) ? &file->source : NULL;
}
