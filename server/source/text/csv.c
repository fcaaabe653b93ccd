#include "source/text/csv.h"

#include "shared/ascii.h"
#include "source/text/csv_text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    WINDOW = 64,
    USUAL_STOPS = 12, /* in a window */
    MAX_PLAIN_FIELDS = 8192
};

SIMD_CLONES static size_t count_in(const char *text, size_t length, char byte)
{
    /* Counting in bytes keeps the vectors wide. */
    enum {
        STEP = 192
    };
    size_t count = 0, at = 0;
    for (; at + STEP <= length; at += STEP) {
        uint8_t some = 0;
        for (size_t i = 0; i < STEP; i++)
            some += text[at + i] == byte;
        count += some;
    }
    for (; at < length; at++)
        count += text[at] == byte;
    return count;
}

size_t count_byte(String text, char byte)
{
    return count_in(text.data, text.length, byte);
}

static bool is_byte(char c, int wanted)
{
    return (unsigned char)c == wanted;
}

/* The quote that ends a field whose content starts at `from`; NULL if there is none. */
static const char *closing_quote(const CsvDialect *dialect, const char *from, const char *end, bool *has_escapes)
{
    while (from < end) {
        const char *quote = memchr(from, dialect->quote, (size_t)(end - from));
        if (!quote)
            break;
        const char *escape =
            dialect->escape == CSV_NO_CHARACTER ? NULL : memchr(from, dialect->escape, (size_t)(quote - from));
        if (!escape && (quote + 1 == end || quote[1] != *quote))
            return quote;
        *has_escapes = true;
        from = (escape ? escape : quote) + 2;
    }
    return NULL;
}

static bool opens_field(const CsvDialect *dialect, const char *start, const char *quote)
{
    while (dialect->skips_spaces && quote > start && quote[-1] == ' ')
        quote--;
    return quote == start || quote[-1] == dialect->delimiter || quote[-1] == dialect->newline;
}

size_t csv_whole_records(const CsvDialect *dialect, String text)
{
    const char *end = text.data + text.length, *last = memrchr(text.data, dialect->newline, text.length);
    const char *outside = text.data, *whole = text.data;
    bool has_escapes;
    if (!last)
        return 0;
    while (dialect->quote != CSV_NO_CHARACTER) {
        const char *quote = memchr(outside, dialect->quote, (size_t)(last - outside));
        if (!quote)
            break;
        const char *newline = memrchr(outside, dialect->newline, (size_t)(quote - outside));
        whole = newline ? newline + 1 : whole;
        const char *close =
            opens_field(dialect, text.data, quote) ? closing_quote(dialect, quote + 1, end, &has_escapes) : quote;
        if (!close || close > last)
            return (size_t)(whole - text.data);
        outside = close + 1;
    }
    return (size_t)(last + 1 - text.data);
}

String csv_trim_end(const CsvDialect *dialect, String text)
{
    for (; text.length > 0; text.length--) {
        char last = text.data[text.length - 1];
        if (!ascii_is_blank(last) && last != dialect->delimiter && last != dialect->newline)
            break;
    }
    return text;
}

/* A bit for each of the next WINDOW bytes that could end a field. */
static ALWAYS_INLINE uint64_t find_stops(const char *text, char delimiter, char newline)
{
    uint64_t stops = 0;
#ifdef __SSE2__
    for (int at = 0; at < WINDOW; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(text + at));
        __m128i found = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8(newline)));
        stops |= (uint64_t)(uint32_t)_mm_movemask_epi8(found) << at;
    }
#else
    for (int at = 0; at < WINDOW; at++)
        stops |= (uint64_t)(text[at] == delimiter || text[at] == newline) << at;
#endif
    return stops;
}

static void note_flaw(Record *record, Flaw flaw, String text)
{
    if (record->flaw == FLAW_NONE) {
        record->flaw = flaw;
        record->flawed_text = text;
    }
}

static size_t unescape(const CsvDialect *dialect, char *text, size_t length)
{
    size_t kept = 0;
    for (size_t at = 0; at < length; at++) {
        at += is_byte(text[at], dialect->quote) || is_byte(text[at], dialect->escape);
        text[kept++] = text[at];
    }
    return kept;
}

/* Returns the delimiter or the newline after the field. */
static char *split_quoted(const CsvDialect *dialect, TextCursor *cursor, char *quote, Record *record, String *field)
{
    bool has_escapes = false;
    char *content = quote + 1, *close = (char *)closing_quote(dialect, content, cursor->end, &has_escapes);
    if (!close) {
        const char *newline = rawmemchr(quote, dialect->newline);
        note_flaw(record, FLAW_OPEN_QUOTE, (String){quote, (size_t)(newline - quote)});
        *field = field_absent();
        return cursor->end - 1;
    }
    char *stop = close + 1;
    while (*stop != dialect->delimiter && *stop != dialect->newline)
        stop++;
    *field = (String){content, (size_t)(close - content)};
    if (memchr(content, dialect->newline, field->length))
        cursor->line += count_byte(*field, dialect->newline);
    if (stop > close + 1 && ascii_trim((String){close + 1, (size_t)(stop - close - 1)}).length > 0)
        note_flaw(record, FLAW_STRAY_QUOTE, (String){quote, (size_t)(stop - quote)});
    else if (has_escapes)
        field->length = unescape(dialect, content, field->length);
    if (UNLIKELY(*content == CSV_GUARD) && dialect->has_guards)
        field->length = csv_unguard(content, field->length);
    *quote = FIELD_QUOTED;
    return stop;
}

static bool is_blank_row(const CsvDialect *dialect, const FieldTable *table, size_t row)
{
    const Record *record = &table->records[row];
    for (size_t column = 0; column < table->column_count; column++) {
        String field = field_column(table, column)[row];
        if (ascii_trim(field).length > 0 ||
            ((record->width == 1 || dialect->quotes_only_at_need) && field_was_quoted(field)))
            return false;
    }
    return record->flaw == FLAW_NONE;
}

static ALWAYS_INLINE bool has_content(const CsvDialect *dialect, const FieldTable *table, size_t row)
{
    String first = table->fields[row];
    return (first.length > 0 && !ascii_is_blank(first.data[0])) || !is_blank_row(dialect, table, row);
}

/* Where the search for the ends of fields has got to. */
typedef struct Stops {
    const char *window;
    uint64_t bits;
} Stops;

static ALWAYS_INLINE char *split_record(const CsvDialect *dialect, TextCursor *cursor, char *next, Stops *stops,
                                        FieldTable table, bool skips_spaces)
{
    const char delimiter = dialect->delimiter, newline = dialect->newline;
    const int quote = dialect->quote;
    Record *record = &table.records[table.count];
    String *slot = &table.fields[table.count];
    *record = (Record){cursor->line++};
    size_t width = 0;
    for (bool is_last = false; !is_last; width++, slot += width <= table.column_count ? table.capacity : 0) {
        while (skips_spaces && *next == ' ')
            next++;
        String field;
        char *stop;
        if (UNLIKELY(is_byte(*next, quote))) {
            String quoted;
            stop = split_quoted(dialect, cursor, next, record, &quoted);
            field = quoted;
            *stops = (Stops){stop + 1 - WINDOW, 0};
            is_last = *stop == newline;
        } else {
            while (!stops->bits) {
                stops->window += WINDOW;
                stops->bits = find_stops(stops->window, delimiter, newline);
            }
            stop = (char *)stops->window + __builtin_ctzll(stops->bits);
            stops->bits &= stops->bits - 1;
            field = (String){next, (size_t)(stop - next)};
            is_last = *stop == newline;
            if (is_last && stop > next && stop[-1] == '\r')
                field.length--;
        }
        if (LIKELY(width < table.column_count))
            *slot = field;
        else if (ascii_trim(field).length > 0)
            note_flaw(record, FLAW_EXTRA_FIELD, field);
        next = stop + 1;
    }
    record->width = (uint32_t)width;
    for (; width < table.column_count; width++, slot += table.capacity)
        *slot = field_absent();
    return next;
}

static ALWAYS_INLINE void split_records(const CsvDialect *dialect, TextCursor *cursor, FieldTable *table,
                                        bool skips_spaces)
{
    char *next = cursor->next;
    Stops stops = {next - WINDOW, 0};
    for (table->count = 0; next < cursor->end && table->count < table->capacity;) {
        next = split_record(dialect, cursor, next, &stops, *table, skips_spaces);
        table->count += has_content(dialect, table, table->count);
    }
    cursor->next = next;
}

/* Lists where the next fields start, up to `wanted` and a window's worth more, and returns how many fields end. */
static ALWAYS_INLINE size_t list_starts(const CsvDialect *dialect, const TextCursor *cursor, size_t wanted,
                                        uint32_t *starts)
{
    const char delimiter = dialect->delimiter, newline = dialect->newline;
    uint32_t length = (uint32_t)(cursor->end - cursor->next);
    size_t count = 0;
    *starts++ = 0;
    for (uint32_t at = 0; at < length && count < wanted; at += WINDOW) {
        uint64_t stops = find_stops(cursor->next + at, delimiter, newline);
        if (length - at < WINDOW)
            stops &= (UINT64_C(1) << (length - at)) - 1;
        size_t end = count + (size_t)__builtin_popcountll(stops);
        /* A fixed number of steps, some of them idle, costs less than a branch that cannot be foreseen. */
        do {
            for (size_t i = 0; i < USUAL_STOPS; i++, stops &= stops - 1)
                starts[count + i] = at + 1 + (uint32_t)__builtin_ctzll(stops | UINT64_C(1) << (WINDOW - 1));
            count += USUAL_STOPS;
        } while (count < end);
        count = end;
    }
    return count;
}

/* Most files have no quotes and the same fields on every line. False, with the cursor where it was, for others. */
SIMD_CLONES static bool split_plain_records(const CsvDialect *dialect, TextCursor *cursor, FieldTable *table)
{
    uint32_t starts[1 + MAX_PLAIN_FIELDS + 2 * WINDOW];
    size_t width = table->column_count, rows = MIN(table->capacity, MAX_PLAIN_FIELDS / width);
    size_t found = list_starts(dialect, cursor, rows * width, starts);
    rows = MIN(rows, found / width);
    String text = {cursor->next, starts[rows * width]};
    if (rows == 0 || count_byte(text, dialect->newline) != rows ||
        (dialect->quote != CSV_NO_CHARACTER && memchr(text.data, dialect->quote, text.length)))
        return false;
    for (size_t column = 0; column < width; column++) {
        String *fields = field_column(table, column);
        const uint32_t *start = starts + column;
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; row++, start += width)
            fields[row] = (String){text.data + start[0], start[1] - start[0] - 1};
    }
    for (size_t row = 0; row < rows; row++) {
        String *last = &field_column(table, width - 1)[row];
        table->records[row] = (Record){cursor->line + row, (uint32_t)width};
        if (last->data[last->length] != dialect->newline || !has_content(dialect, table, row))
            return false;
        last->length -= last->length > 0 && last->data[last->length - 1] == '\r';
    }
    table->count = rows;
    cursor->next += text.length;
    cursor->line += rows;
    return true;
}

void csv_split(const CsvDialect *dialect, TextCursor *cursor, FieldTable *table)
{
    cursor->is_irregular =
        cursor->is_irregular || dialect->skips_spaces || !split_plain_records(dialect, cursor, table);
    if (!cursor->is_irregular)
        return;
    if (dialect->skips_spaces)
        split_records(dialect, cursor, table, true);
    else
        split_records(dialect, cursor, table, false);
}
