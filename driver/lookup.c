#include "driver/lookup.h"
#include "shared/ascii.h"

/* With SQL_ATTR_METADATA_ID, a name is written as in SQL: quoted, or else folded to upper case. */
static void read_identifier(Bytes *name)
{
    String text = ascii_trim(bytes_view(name));
    bool quoted = text.length >= 2 && text.data[0] == '"' && text.data[text.length - 1] == '"';
    name->length = 0;
    for (size_t i = quoted; i < text.length - quoted; i++) {
        name->data[name->length++] = (char)(quoted ? text.data[i] : ascii_upper(text.data[i]));
        i += quoted && text.data[i] == '"';
    }
}

static bool is_escape(String pattern, size_t at)
{
    return pattern.data[at] == '\\' && at + 1 < pattern.length && strchr("\\%_", pattern.data[at + 1]);
}

static bool has_wildcard(String pattern)
{
    for (size_t i = 0; i < pattern.length; i += 1 + is_escape(pattern, i))
        if (pattern.data[i] == '%' || pattern.data[i] == '_')
            return true;
    return false;
}

static void remove_escapes(Bytes *pattern)
{
    String text = bytes_view(pattern);
    pattern->length = 0;
    for (size_t i = 0; i < text.length; i++) {
        i += is_escape(text, i);
        pattern->data[pattern->length++] = text.data[i];
    }
}

/* In ODBC a backslash that escapes nothing stands for itself; in LIKE it is an error. */
static void double_stray_escapes(Bytes *pattern)
{
    String text = bytes_view(pattern);
    Bytes doubled = {0};
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\\')
            bytes_append_text(&doubled, "\\");
        i += is_escape(text, i);
        bytes_append(&doubled, text.data + i, 1);
    }
    bytes_free(pattern);
    *pattern = doubled;
}

/* Ignores case, as project names do. */
static bool matches(String pattern, String name)
{
    size_t at = 0, after_star = 0, restart = 0;
    for (size_t i = 0; i < name.length;) {
        bool escaped = at < pattern.length && is_escape(pattern, at);
        if (at < pattern.length && pattern.data[at] == '%') {
            after_star = ++at;
            restart = i;
        } else if (at < pattern.length &&
                   (pattern.data[at] == '_' || ascii_upper(pattern.data[at + escaped]) == ascii_upper(name.data[i]))) {
            at += 1 + escaped;
            i++;
        } else if (after_star) {
            at = after_star;
            i = ++restart;
        } else {
            return false;
        }
    }
    while (at < pattern.length && pattern.data[at] == '%')
        at++;
    return at == pattern.length;
}

/* Returns whether the name is a pattern with wildcards. If it is not, `out` is the plain name. */
static bool read_name(Lookup *lookup, InText name, NameKind kind, Bytes *out)
{
    lookup->failed = lookup->failed || !text_read(lookup->statement, name, out);
    if (lookup->failed)
        return false;
    if (lookup->statement->metadata_id)
        read_identifier(out);
    else if (kind == NAME_PATTERN && has_wildcard(bytes_view(out)))
        return true;
    else if (kind == NAME_PATTERN)
        remove_escapes(out);
    return false;
}

Lookup lookup_begin(Statement *statement, InText catalog, NameKind kind)
{
    Lookup lookup = {statement, !statement_start_over(statement)};
    Bytes name = {0};
    bool pattern = read_name(&lookup, catalog, kind, &name);
    connection_copy_project(statement->connection, &lookup.project);
    String current = bytes_view(&lookup.project), wanted = bytes_view(&name);
    lookup.foreign =
        wanted.length && !(pattern ? matches(wanted, current) : ascii_equal_ignoring_case(wanted, current));
    if (lookup.foreign) {
        if (pattern)
            remove_escapes(&name);
        lookup.project.length = 0;
        bytes_append(&lookup.project, name.data, name.length);
    }
    bytes_free(&name);
    return lookup;
}

void lookup_check(Lookup *lookup, bool sound, const char *sqlstate, const char *message)
{
    if (!lookup->failed && !sound)
        lookup->failed = !reject(lookup->statement, sqlstate, "%s", message);
}

void lookup_require(Lookup *lookup, const char *condition)
{
    bytes_append_text(&lookup->conditions, lookup->conditions.length ? " AND " : " WHERE ");
    bytes_append_text(&lookup->conditions, condition);
}

void lookup_filter(Lookup *lookup, const char *column, InText name, NameKind kind)
{
    Bytes *value = &lookup->values[lookup->value_count];
    bool pattern = read_name(lookup, name, kind, value);
    /* Applications pass an empty name where they mean none. */
    if (lookup->failed || !value->length || (pattern && string_equal(bytes_view(value), STRING("%"))))
        return;
    if (pattern)
        double_stray_escapes(value);
    lookup_check(lookup, !value->failed, SQLSTATE_OUT_OF_MEMORY, "out of memory");
    lookup_require(lookup, column);
    bytes_append_text(&lookup->conditions, pattern ? " LIKE ? ESCAPE '\\'" : " = ?");
    lookup->filters[lookup->value_count].column = column;
    lookup->filters[lookup->value_count++].is_pattern = pattern;
}

static const void *current_cell(const Lookup *lookup, size_t column, Layout layout)
{
    const Frame *batch = lookup->batch;
    bool suits = column < batch->field_count && type_layout(batch->fields[column].type) == layout;
    return suits ? frame_cell(batch, column, lookup->row) : NULL;
}

String lookup_string(const Lookup *lookup, size_t column)
{
    const String *cell = current_cell(lookup, column, LAYOUT_STRING);
    return cell ? *cell : (String){0};
}

int64_t lookup_number(const Lookup *lookup, size_t column)
{
    const int64_t *cell = current_cell(lookup, column, LAYOUT_INTEGER);
    return cell ? *cell : 0;
}

void lookup_list_names(Lookup *lookup, size_t first, size_t count)
{
    listing_string(lookup->listing, bytes_view(&lookup->project));
    for (size_t column = first; column < first + count; column++)
        listing_string(lookup->listing, lookup_string(lookup, column));
}

/* A catalog that does not exist, or is closed to the user, has no tables. */
static bool is_missing_project(const Lookup *lookup, const Frame *frame)
{
    return lookup->foreign && frame->kind == FRAME_END &&
           (strcmp(frame->end.sqlstate, SQLSTATE_PROJECT_NOT_FOUND) == 0 ||
            strcmp(frame->end.sqlstate, SQLSTATE_ACCESS_DENIED) == 0);
}

/* Kylin sends its whole catalog. */
static bool passes_filters(const Lookup *lookup)
{
    static const char *const columns[] = {"SCHEMA_NAME", "TABLE_NAME", "COLUMN_NAME"};
    for (size_t i = 0; i < lookup->value_count; i++) {
        size_t column = 0;
        while (column < COUNT_OF(columns) && strcmp(columns[column], lookup->filters[i].column) != 0)
            column++;
        String wanted = bytes_view(&lookup->values[i]), name = lookup_string(lookup, column);
        if (!(lookup->filters[i].is_pattern ? matches(wanted, name) : ascii_equal_ignoring_case(wanted, name)))
            return false;
    }
    return true;
}

static bool read_rows(Lookup *lookup, RowHandler *handle_row)
{
    Statement *statement = lookup->statement;
    Exchange *exchange = &statement->cursor.exchange;
    const Frame *frame = exchange_peek(exchange, statement);
    if (!frame || is_missing_project(lookup, frame))
        return frame;
    while ((frame = exchange_take(exchange, statement)) && frame->kind != FRAME_END) {
        lookup->batch = frame;
        for (lookup->row = 0; lookup->row < frame->row_count; lookup->row++)
            if (!statement->connection->kylin || passes_filters(lookup))
                handle_row(lookup);
        listing_flush(lookup->listing);
    }
    return frame;
}

static bool query_view(Lookup *lookup, const LookupQuery *query)
{
    Statement *statement = lookup->statement;
    static const TypeId types[MOST_FILTERS] = {TYPE_VARCHAR, TYPE_VARCHAR, TYPE_VARCHAR, TYPE_VARCHAR};
    String values[MOST_FILTERS];
    for (size_t i = 0; i < lookup->value_count; i++)
        values[i] = bytes_view(&lookup->values[i]);
    Bytes *sql = &statement->sql;
    bytes_clear(sql);
    bytes_append_text(sql, query->select);
    bytes_append(sql, lookup->conditions.data, lookup->conditions.length);
    bytes_append_text(sql, " ORDER BY ");
    bytes_append_text(sql, query->order);
    if (sql->failed || lookup->conditions.failed || !bytes_text(&lookup->project))
        return reject_for_memory(statement);
    QueryRequest request = {.sql = bytes_view(sql),
                            .project = lookup->foreign ? lookup->project.data : NULL,
                            .timeout_milliseconds = 1000 * (uint64_t)statement->query_timeout,
                            .parameter_types = types,
                            .parameter_count = lookup->value_count,
                            .parameter_row_count = 1,
                            .parameter_values = values};
    exchange_end(&statement->cursor.exchange);
    statement->cursor.exchange.kylin.call = query->kylin_call;
    bool read = exchange_begin(&statement->cursor.exchange, statement, request, statement_patience(statement)) &&
                read_rows(lookup, query->handle_row);
    exchange_end(&statement->cursor.exchange);
    statement->cursor.exchange.kylin.call = KYLIN_QUERY;
    return read;
}

SQLRETURN lookup_run(Lookup *lookup, const LookupQuery *query)
{
    lookup->listing = lookup->failed ? NULL : listing_begin(lookup->statement, query->columns);
    bool is_empty = !query->select || (lookup->statement->connection->kylin && query->kylin_call == KYLIN_QUERY);
    SQLRETURN result = listing_finish(lookup->listing, lookup->listing && (is_empty || query_view(lookup, query)));
    bytes_free(&lookup->project);
    bytes_free(&lookup->conditions);
    for (size_t i = 0; i < MOST_FILTERS; i++)
        bytes_free(&lookup->values[i]);
    return result;
}
