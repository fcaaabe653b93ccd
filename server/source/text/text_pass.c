#include <pthread.h>

#include "base/pool.h"
#include "source/text/json_lines.h"
#include "source/text/margin_rows.h"
#include "source/text/text_file.h"

enum {
    /* So many fields stay in the processor's cache from splitting to converting. */
    BATCH_FIELDS = 8000,
    MIN_BATCH_ROWS = 50,
    MAX_BATCH_ROWS = 2000
};

typedef struct Pass {
    const TextFile *file;
    Chunker *chunker;
    bool is_whole;
    JsonKeys keys;
    FieldVisitor visit;
    void *argument;
    pthread_mutex_t lock;
    Error error;
    uint64_t error_line;
} Pass;

static ptrdiff_t find_heading(HeadingList headings, String key, size_t expected)
{
    if (expected < headings.count && string_equal(headings.items[expected], key))
        return (ptrdiff_t)expected;
    for (size_t i = 0; i < headings.count; i++) {
        if (string_equal(headings.items[i], key))
            return (ptrdiff_t)i;
    }
    return JSON_KEY_UNKNOWN;
}

/* A key that the sample did not show may still name a column, in any of its spellings. */
static ptrdiff_t find_key(void *argument, String key, size_t expected)
{
    const TextFile *file = argument;
    ptrdiff_t found = find_heading(file->headings, key, expected);
    for (size_t i = 0; found < 0 && i < file->columns.count; i++) {
        SourceColumn column = {file->columns.items[i].name};
        if (source_find_column((SourceColumnList){&column, 1}, key) == 0)
            found = (ptrdiff_t)i;
    }
    return found < 0 && source_may_ignore(&file->source, key) ? JSON_KEY_IGNORED : found;
}

static bool is_past_last_row(const TextFile *file, const TextCursor *cursor)
{
    String rest = {cursor->next, (size_t)(cursor->end - cursor->next)};
    return cursor->ends_file && csv_trim_end(&file->dialect, rest).length == 0;
}

static void check_for_totals(const TextFile *file, FieldTable *table)
{
    TotalsChoice choice = file->source.options.totals;
    if (choice == TOTALS_LOAD || table->count == 0 || !is_totals_row(table, table->count - 1))
        return;
    Record *record = &table->records[table->count - 1];
    if (choice == TOTALS_SKIP)
        table->count--;
    else
        *record = (Record){record->line, record->width, FLAW_TOTALS, table->fields[table->count - 1]};
}

static bool visit_chunks(Context *cx, Pass *pass, size_t lane, Buffer *buffer, uint64_t *line)
{
    const TextFile *file = pass->file;
    size_t width = MAX(file->columns.count, (size_t)1);
    size_t rows = MIN(MAX(BATCH_FIELDS / width, (size_t)MIN_BATCH_ROWS), (size_t)MAX_BATCH_ROWS);
    FieldTable table = {0};
    do {
        TextCursor cursor;
        bool is_read = chunker_next(cx, pass->chunker, buffer, &cursor);
        *line = cursor.line;
        if (!is_read || cursor.next == cursor.end)
            return is_read;
        if (!table.fields && !field_table_init(cx, &table, width, rows | 1))
            return false;
        while (cursor.next < cursor.end) {
            if (file->is_json)
                json_lines_split(pass->keys, &cursor, &table);
            else
                csv_split(&file->dialect, &cursor, &table);
            if (!file->is_json && is_past_last_row(file, &cursor))
                check_for_totals(file, &table);
            if (failed(cx) || (table.count > 0 && !pass->visit(cx, pass->argument, lane, &table, line)))
                return false;
        }
    } while (pass->is_whole);
    return true;
}

/* Chunks are taken in order and those in hand are finished, so the failure that is kept is the file's first. */
static bool run_lane(Context *cx, void *argument, size_t item, size_t lane)
{
    (void)item;
    Pass *pass = argument;
    Buffer buffer = buffer_for(cx);
    uint64_t line = 0;
    if (!visit_chunks(cx, pass, lane, &buffer, &line)) {
        chunker_stop(pass->chunker);
        pthread_mutex_lock(&pass->lock);
        if (line < pass->error_line) {
            pass->error = cx->error;
            pass->error_line = line;
        }
        pthread_mutex_unlock(&pass->lock);
        context_clear_error(cx);
    }
    buffer_free(&buffer);
    return true;
}

static bool run_pass(Context *cx, Pass pass, size_t lanes)
{
    const TextFile *file = pass.file;
    pass.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pass.error_line = UINT64_MAX;
    pass.chunker = chunker_new(cx, text_file_input(cx, file), &file->dialect, file->first_line);
    if (pass.chunker && parallel_for(cx, lanes, run_lane, &pass))
        cx->error = pass.error;
    return !failed(cx);
}

bool text_pass(Context *cx, const TextFile *file, bool is_whole, FieldVisitor visit, void *argument)
{
    Pass pass = {file, NULL, is_whole, {find_key, (void *)file}, visit, argument};
    return run_pass(cx, pass, is_whole ? pool_threads() : 1);
}

typedef struct KeyLister {
    Context *cx;
    TextFile *file;
    size_t expected;
} KeyLister;

static ptrdiff_t note_key(void *argument, String key, size_t expected)
{
    (void)expected;
    KeyLister *lister = argument;
    HeadingList *keys = &lister->file->headings;
    ptrdiff_t found = find_heading(*keys, key, lister->expected);
    lister->expected = (size_t)found + 1;
    if (found < 0 && keys->count == MAX_FIELDS)
        context_record_error(lister->cx, (Span){0}, SQLSTATE_LIMIT_EXCEEDED, "%s: the file has over %d different keys",
                             lister->file->source.name, MAX_FIELDS);
    else if (found < 0)
        list_push(lister->cx, keys, (String){arena_text(lister->cx, key), key.length});
    if (failed(lister->cx))
        keys->count = 0;
    return JSON_KEY_IGNORED;
}

static bool ignore_fields(Context *cx, void *argument, size_t lane, FieldTable *fields, uint64_t *line)
{
    (void)argument, (void)lane, (void)fields, (void)line;
    return context_check(cx);
}

bool text_list_keys(Context *cx, TextFile *file, bool is_whole)
{
    KeyLister lister = {cx, file};
    return run_pass(cx, (Pass){file, NULL, is_whole, {note_key, &lister}, ignore_fields}, 1);
}
