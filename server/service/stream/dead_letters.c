#include "service/stream/dead_letters.h"

#include "base/clock.h"
#include "function/time/time_zone.h"
#include "service/stream/catalog.h"
#include "service/write/copy_table.h"
#include "shared/utf8.h"

enum {
    KEPT_MESSAGE_BYTES = 65536
};

static const SourceColumn letter_columns[DEAD_LETTER_COLUMNS] = {
    {"STREAM_NAME", {TYPE_VARCHAR, .nullable = true}},   {"PARTITION_ID", {TYPE_INTEGER, .nullable = true}},
    {"MESSAGE_OFFSET", {TYPE_BIGINT, .nullable = true}}, {"RECEIVED_AT", {TYPE_TIMESTAMP, .nullable = true}},
    {"MESSAGE", {TYPE_VARCHAR, .nullable = true}},       {"REASON", {TYPE_VARCHAR, .nullable = true}},
};

bool dead_letters_fit(const Table *table)
{
    if (table->columns.count < DEAD_LETTER_COLUMNS || !stream_can_write_to(table) || table->key.count)
        return false;
    for (size_t i = 0; i < DEAD_LETTER_COLUMNS; i++)
        if (!type_equal(table->columns.items[i].type, letter_columns[i].type))
            return false;
    return true;
}

const Table *dead_letters_open(Statement *statement, AstPath name)
{
    bool exists;
    SourceColumnList columns = {(SourceColumn *)letter_columns, DEAD_LETTER_COLUMNS};
    if (!copy_table_exists(statement, name, &exists) || (!exists && !copy_create_table(statement, name, columns)))
        return NULL;
    const Table *table = statement_find_table(statement, name);
    if (!table || (table->columns.count == DEAD_LETTER_COLUMNS && dead_letters_fit(table)))
        return table;
    return fail(statement->cx, SQLSTATE_BAD_ARGUMENT,
                "table \"%s\" cannot take dead letters: name a new table with DEAD_LETTERS", table->name);
}

TableWriter *dead_letters_writer(Context *cx, Transaction *transaction, const Table *table)
{
    return table_writer_new(cx, transaction, &(WriteSpec){table, WRITE_INSERT, all_rows, DEAD_LETTER_COLUMNS});
}

bool dead_letters_add(Context *cx, TableWriter *writer, const char *stream, KafkaMessage message, const char *reason)
{
    String text = {message.text.data, utf8_valid_length(message.text)};
    text = utf8_truncate(text, KEPT_MESSAGE_BYTES);
    text.data = arena_text(cx, text); /* kernels read past the end of a value */
    const Value values[DEAD_LETTER_COLUMNS] = {text_value(stream),
                                               integer_value(message.partition),
                                               integer_value(message.offset),
                                               integer_value(time_zone_to_local(context_zone(cx), clock_wall())),
                                               {.string = text},
                                               text_value(arena_text(cx, string_of(reason)))};
    Vector columns[DEAD_LETTER_COLUMNS];
    for (size_t i = 0; i < DEAD_LETTER_COLUMNS; i++)
        columns[i] = vector_constant(physical_of(letter_columns[i].type), &values[i]);
    return !failed(cx) && table_writer_append(cx, writer, 0, &(Batch){columns, DEAD_LETTER_COLUMNS, 1}, 0);
}
