/* Describes result columns and parameters, from the shared type table. */
#include "driver/statement.h"
#include "shared/utf8.h"

enum {
    DAY_DIGITS = 9
};

static bool read_description(Statement *statement, void *handle, Exchange *exchange, bool wants_columns)
{
    Cursor *cursor = &statement->cursor;
    const Frame *frame;
    if (wants_columns)
        cursor->field_count = 0;
    while ((frame = exchange_take(exchange, handle)) && frame->kind != FRAME_END) {
        if (frame->kind == FRAME_SCHEMA && wants_columns && !cursor_describe(statement, handle, frame->bytes))
            return false;
        if (frame->kind != FRAME_PARAMETERS)
            continue;
        Frame markers;
        statement->marker_fields = NULL;
        if (frame_read(&cursor->reader, frame->bytes, &markers) != FRAME_READ)
            return reject_for_memory(handle);
        if (markers.field_count == statement->shape.marker_count)
            statement->marker_fields = markers.fields;
    }
    statement->described |= frame && wants_columns;
    return frame;
}

/* On a socket of its own, since the statement may have a cursor open. */
static bool ask_server(Statement *statement, void *handle)
{
    Exchange *exchange = &statement->description;
    exchange_forget_cancel(exchange);
    QueryRequest request = {.sql = bytes_view(&statement->sql), .prepare_only = true};
    bool described = exchange_begin(exchange, handle, request, statement_patience(statement)) &&
                     read_description(statement, handle, exchange, !statement->executed && !statement->described);
    exchange_end(exchange);
    return described;
}

static bool require_text(const Statement *statement, void *handle, const char *sqlstate)
{
    return statement->prepared || statement->executed ||
           reject(handle, sqlstate, "the statement is neither prepared nor executed");
}

bool statement_require_description(Statement *statement, void *handle, const char *sqlstate)
{
    return require_text(statement, handle, sqlstate) &&
           (statement->executed || statement->described || ask_server(statement, handle));
}

static SQLLEN octet_length(Type type, const Record *record)
{
    if (type_layout(type) == LAYOUT_STRING || type.id == TYPE_NULL)
        return (SQLLEN)record->length * (type.id == TYPE_VARBINARY ? 1 : UTF8_MAX_BYTES);
    return type.id == TYPE_DECIMAL ? record->display_size : c_type_of(c_type_default(record->concise_type)).size;
}

Record describe_type(Type type, const Connection *connection)
{
    const TypeInfo *info = &type_table[type.id == TYPE_NULL ? TYPE_VARCHAR : type.id];
    uint32_t text_size = connection->settings.text_size;
    Record record = {.type_name = info->name,
                     .literal_prefix = info->literal_prefix,
                     .literal_suffix = info->literal_suffix,
                     .nullable = type.nullable,
                     .is_unsigned = !type_is_numeric(type),
                     .case_sensitive = type_is_text(type),
                     .searchable = type_is_text(type) ? SQL_PRED_SEARCHABLE : SQL_PRED_BASIC,
                     .updatable = SQL_ATTR_READONLY,
                     .length = type_column_size(type, text_size),
                     .display_size = (SQLLEN)type_display_size(type, text_size)};
    record_set_concise_type(&record, info->odbc_code);
    record.octet_length = octet_length(type, &record);
    if (type_is_numeric(type))
        record.num_prec_radix = type_is_floating(type) ? 2 : 10;
    if (type_is_interval(type))
        record.datetime_interval_precision = DAY_DIGITS;
    if (type_is_datetime(type) || type_is_interval(type))
        record.precision = (SQLSMALLINT)MAX(type_decimal_digits(type), 0);
    else if (!type_is_floating(type))
        record.precision = (SQLSMALLINT)MIN(record.length, (SQLULEN)INT16_MAX);
    record.scale = (SQLSMALLINT)MAX(type_decimal_digits(type), 0);
    return record;
}

Record describe_column(Statement *statement, size_t index)
{
    const FrameField *field = &statement->cursor.fields[index];
    Record record = describe_type(field->type, statement->connection);
    record.name = field->name.data;
    record.unnamed = field->name.length ? SQL_NAMED : SQL_UNNAMED;
    record.base_column_name = field->column.data;
    record.table_name = field->table.data;
    record.schema_name = field->schema.data;
    if (field->table.length &&
        (statement->catalog.length || connection_copy_project(statement->connection, &statement->catalog)))
        record.catalog_name = statement->catalog.data;
    return record;
}

static void store_description(const Statement *statement, const Record *record, Description description)
{
    STORE(description.type, code_for_version(record->concise_type, connection_is_odbc2(statement->connection)));
    STORE(description.size, record->length);
    STORE(description.digits, record->scale);
    STORE(description.nullable, record->nullable);
}

SQLRETURN statement_column_count(Statement *statement, SQLSMALLINT *count)
{
    if (!statement_require_description(statement, statement, STATE_SEQUENCE_ERROR))
        return SQL_ERROR;
    STORE(count, statement->cursor.field_count);
    return SQL_SUCCESS;
}

static bool require_column(Statement *statement, SQLUSMALLINT number)
{
    if (!statement_require_description(statement, statement, STATE_SEQUENCE_ERROR))
        return false;
    if (statement->cursor.field_count == 0)
        return reject(statement, STATE_NOT_A_QUERY, "the statement has no result columns");
    if (number < 1 || number > statement->cursor.field_count)
        return reject(statement, STATE_BAD_INDEX, "the result has no column %u", number);
    return true;
}

SQLRETURN statement_describe_column(Statement *statement, SQLUSMALLINT number, Output name, Description description)
{
    if (!require_column(statement, number))
        return SQL_ERROR;
    Record record = describe_column(statement, number - 1U);
    store_description(statement, &record, description);
    return output_text(statement, name, string_of(record.name));
}

SQLRETURN statement_column_attribute(Statement *statement, SQLUSMALLINT number, SQLUSMALLINT id, Output text,
                                     SQLLEN *value)
{
    if (id == SQL_DESC_COUNT || id == SQL_COLUMN_COUNT) {
        SQLSMALLINT count = 0;
        SQLRETURN result = statement_column_count(statement, &count);
        STORE(value, count);
        return result;
    }
    if (!require_column(statement, number))
        return SQL_ERROR;
    Record record = describe_column(statement, number - 1U);
    record.concise_type = code_for_version(record.concise_type, connection_is_odbc2(statement->connection));
    /* Narrow applications, Perl's and isql among them, size their byte buffers by this. */
    if (!text.wide && type_is_text(statement->cursor.fields[number - 1].type))
        record.display_size = record.octet_length;
    return record_get_attribute(statement, &record, id, text, value);
}

SQLRETURN statement_parameter_count(Statement *statement, SQLSMALLINT *count)
{
    if (!require_text(statement, statement, STATE_SEQUENCE_ERROR))
        return SQL_ERROR;
    STORE(count, statement->shape.marker_count);
    return SQL_SUCCESS;
}

SQLRETURN statement_describe_parameter(Statement *statement, SQLUSMALLINT number, Description description)
{
    if (!require_text(statement, statement, STATE_SEQUENCE_ERROR))
        return SQL_ERROR;
    if (number < 1 || number > statement->shape.marker_count)
        return fail(statement, STATE_BAD_INDEX, "the statement has no parameter %u", number);
    if (!statement->marker_fields && !ask_server(statement, statement))
        return SQL_ERROR;
    if (!statement->marker_fields)
        return fail(statement, SQLSTATE_GENERAL, "the server did not describe the parameters");
    Type type = statement->marker_fields[number - 1].type;
    Record record = describe_type(type.id == TYPE_NULL ? type_of(TYPE_VARCHAR) : type, statement->connection);
    store_description(statement, &record, description);
    return SQL_SUCCESS;
}
