/* Files that users load, and stream messages. Two bytes lead each input: one picks options, and one the types. */
#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

#include "source/kafka/message_rows.h"
#include "source/source_file.h"
#include "tests/fuzz/fuzz.h"

static const Type types[] = {
    {TYPE_BIGINT, 0, true},    {TYPE_VARCHAR, 0, true},     {TYPE_DECIMAL, 2, true, 9},
    {TYPE_DATE, 0, true},      {TYPE_DOUBLE, 0, true},      {TYPE_TIMESTAMP, 0, true},
    {TYPE_BOOLEAN, 0, true},   {TYPE_TINYINT, 0, false},    {TYPE_DECIMAL, 30, true, 38},
    {TYPE_TIME, 0, true},      {TYPE_REAL, 0, true},        {TYPE_CHAR, 0, false, 3},
    {TYPE_VARBINARY, 0, true}, {TYPE_DECIMAL, 0, true, 38}, {TYPE_INTERVAL_DAY_SECOND, 0, true},
    {TYPE_INTEGER, 0, true},
};

static const FileOptions spellings[] = {
    {0},
    {.header = HEADER_PRESENT, .delimiter = ','},
    {.header = HEADER_ABSENT, .delimiter = '|', .has_no_quotes = true},
    {.escape = '\\', .quote = '\'', .null_text = "NULL"},
    {.delimiter = ';', .decimal_mark = ',', .date_order = DATE_ORDER_DMY},
    {.encoding = "windows-1252", .skipped_lines = 1, .date_order = DATE_ORDER_MDY},
    {.encoding = "shift_jis", .ignore_extra = true, .sheet = "2"},
    {.encoding = "utf-16le"},
};

typedef struct Reading {
    SourceColumnList columns;
    SourcePlaceList given;
} Reading;

static bool accept_rows(Context *cx, void *argument, size_t lane, const Batch *batch, uint64_t first_row)
{
    (void)lane, (void)first_row;
    const Reading *reading = argument;
    for (size_t i = 0; i < reading->given.count; i++)
        check_column(reading->columns.items[reading->given.items[i]].type, &batch->columns[i], batch->count);
    return context_check(cx);
}

static bool refuse_row(Context *cx, void *argument, size_t lane, const BadRow *row)
{
    (void)argument, (void)lane;
    touch(row->value);
    touch(row->reason);
    return context_check(cx);
}

/* With a choice of 0, into the types that the file itself suggests, and up to the first bad row. */
static void read_file(Context *cx, FileSpan span, const FileOptions *options, unsigned choice)
{
    Reading reading = {0};
    SourceFile *file = source_file_open(cx, span, "input", options);
    if (!file || !file->reader->describe(cx, file, &reading.columns) || reading.columns.count == 0)
        return;
    for (size_t i = 0; choice && i < reading.columns.count; i++)
        reading.columns.items[i].type = types[(choice + i * (choice / COUNT_OF(types))) % COUNT_OF(types)];
    if (choice)
        file = source_file_open(cx, span, "input", options);
    SourceSink sink = {accept_rows, choice ? refuse_row : NULL, &reading};
    REQUIRE((file && file->reader->match(cx, file, reading.columns, &reading.given) &&
             file->reader->read(cx, file, &sink)) != failed(cx));
}

typedef struct Choices {
    unsigned options, types;
} Choices;

static Choices take_choices(String *input)
{
    unsigned options = take_byte(input);
    return (Choices){options, take_byte(input)};
}

static void load(FileFormat format, Choices choices, String bytes)
{
    FileOptions options = spellings[choices.options % COUNT_OF(spellings)];
    options.format = format;
    FileSpan span = {memfd_create("input", MFD_CLOEXEC), 0, bytes.length};
    REQUIRE(write(span.descriptor, bytes.data, bytes.length) == (ssize_t)bytes.length);
    Control control = limited_control();
    Context cx;
    context_init(&cx, &control);
    read_file(&cx, span, &options, choices.types);
    check_error(&cx.error);
    context_free(&cx);
    REQUIRE(control.budget.used == 0);
    close(span.descriptor);
}

void fuzz_csv(String input)
{
    Choices choices = take_choices(&input);
    load(FORMAT_CSV, choices, input);
}

void fuzz_parquet(String input)
{
    Choices choices = take_choices(&input);
    load(FORMAT_PARQUET, choices, input);
}

static void read_messages(Context *cx, Choices choices, String lines)
{
    static const TimeUnit epoch_units[] = {UNIT_SECOND, UNIT_MILLISECOND, UNIT_MICROSECOND};
    MessageColumn columns[] = {{"AT", "at", type_of(TYPE_TIMESTAMP)},
                               {"A", "a", types[choices.types % COUNT_OF(types)]},
                               {"USER_AGE", "user_age", types[choices.types / COUNT_OF(types)]},
                               {"C", "a.b.c", type_of(TYPE_VARCHAR)},
                               {"WEEK_START", "week_start", type_of(TYPE_DATE)}};
    bool has_time = choices.options & 8;
    MessageRows *reader = message_rows_new(cx, (MessageLayout){columns, COUNT_OF(columns), has_time ? 0 : -1,
                                                               epoch_units[choices.options % COUNT_OF(epoch_units)]});
    KafkaMessageList messages = {0};
    while (lines.length > 0 && messages.count < KAFKA_POLL_CAPACITY)
        list_push(cx, &messages, (KafkaMessage){take_until(&lines, '\n')});
    Batch rows;
    const char *const *reasons;
    if (!reader || messages.count == 0 || !message_rows_read(reader, messages, &rows, &reasons))
        return;
    size_t refused = 0;
    for (size_t i = 0; i < messages.count; i++)
        refused += reasons[i] != NULL;
    REQUIRE(rows.count + refused == messages.count);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        check_column(columns[i].type, &rows.columns[i], rows.count);
}

/* As JSON Lines, and then with each line as a stream's message. */
void fuzz_json(String input)
{
    Choices choices = take_choices(&input);
    load(FORMAT_JSON_LINES, choices, input);
    Control control = limited_control();
    Context cx;
    context_init(&cx, &control);
    read_messages(&cx, choices, input);
    check_error(&cx.error);
    context_free(&cx);
}

/* The members of a workbook with NULs between them, which are zipped here: chance would not get past a CRC. */
void fuzz_xlsx(String input)
{
    static const char *const members[] = {"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml",
                                          "xl/workbook.xml", "xl/_rels/workbook.xml.rels"};
    Choices choices = take_choices(&input);
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_source_keep(memory);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        String text = take_until(&input, '\0');
        REQUIRE(zip_file_add(archive, members[i], zip_source_buffer(archive, text.data, text.length, 0), 0) >= 0);
        zip_set_file_compression(archive, i, ZIP_CM_STORE, 0);
    }
    static char bytes[1 << 20];
    REQUIRE(zip_close(archive) == 0 && zip_source_open(memory) == 0);
    load(FORMAT_XLSX, choices, (String){bytes, (size_t)zip_source_read(memory, bytes, sizeof bytes)});
    zip_source_close(memory);
    zip_source_free(memory);
}
