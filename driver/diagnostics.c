#include "driver/diagnostics.h"
#include "driver/statement.h"
#include "shared/utf8.h"
#include <stdarg.h>

#define MESSAGE_PREFIX "[Ashlar][ODBC] "

enum {
    MOST_WARNINGS = 256,
    MOST_RECORDS = 512
};

typedef struct Diagnostic {
    char sqlstate[SQL_SQLSTATE_SIZE + 1];
    Place place;
    char message[SHORT_TEXT_SIZE];
} Diagnostic;

void handle_init(Handle *handle, SQLSMALLINT type)
{
    *handle = (Handle){.tag = (uint32_t)(HANDLE_TAG_BASE + type), .lock = &handle->own_lock};
}

void handle_destroy(Handle *handle)
{
    *(volatile uint32_t *)&handle->tag = 0;
    bytes_free(&handle->diagnostics);
}

static size_t stored_count(const Handle *handle)
{
    return handle->diagnostics.length / sizeof(Diagnostic);
}

/* Those that could not be stored show as one HY001, at the end. */
static size_t record_count(const Handle *handle)
{
    return stored_count(handle) + handle->diagnostics.failed;
}

static bool is_warning(const char *sqlstate)
{
    return strncmp(sqlstate, "01", 2) == 0;
}

/* ODBC's order: by row, then errors before warnings. */
static bool comes_after(const Diagnostic *record, Place place, const char *sqlstate)
{
    if (record->place.row != place.row)
        return record->place.row > place.row;
    return is_warning(record->sqlstate) && !is_warning(sqlstate);
}

void diagnose(void *object, Place place, const char *sqlstate, const char *format, ...)
{
    Handle *handle = object;
    size_t count = stored_count(handle), index = count;
    if (count >= (is_warning(sqlstate) ? MOST_WARNINGS : MOST_RECORDS) ||
        !bytes_extend(&handle->diagnostics, sizeof(Diagnostic)))
        return;
    Diagnostic *records = (Diagnostic *)handle->diagnostics.data;
    while (index > 0 && comes_after(&records[index - 1], place, sqlstate))
        index--;
    Diagnostic *record = &records[index];
    memmove(record + 1, record, (count - index) * sizeof *record);
    memcpy(record->sqlstate, sqlstate, sizeof record->sqlstate);
    record->place = place;

    size_t prefix = sizeof MESSAGE_PREFIX - 1;
    memcpy(record->message, MESSAGE_PREFIX, prefix);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(record->message + prefix, SHORT_TEXT_SIZE - prefix, format, arguments);
    va_end(arguments);
    record->message[utf8_valid_length(string_of(record->message))] = '\0';
}

static const Diagnostic *record_at(const Handle *handle, size_t index)
{
    static const Diagnostic unstored = {
        SQLSTATE_OUT_OF_MEMORY, {SQL_NO_ROW_NUMBER, SQL_NO_COLUMN_NUMBER}, MESSAGE_PREFIX "out of memory"};
    if (index < stored_count(handle))
        return (const Diagnostic *)handle->diagnostics.data + index;
    return index < record_count(handle) ? &unstored : NULL;
}

static SQLRETURN output_record(const Diagnostic *record, Output sqlstate, SQLINTEGER *native, Output message)
{
    if (!record)
        return SQL_NO_DATA;
    output_text_quietly(sqlstate, string_of(record->sqlstate));
    STORE(native, 0);
    return output_text_quietly(message, string_of(record->message));
}

SQLRETURN diagnostics_get_record(SQLSMALLINT type, SQLHANDLE object, SQLSMALLINT number, Output sqlstate,
                                 SQLINTEGER *native, Output message)
{
    Handle *handle = object;
    if (!handle_is(handle, type))
        return SQL_INVALID_HANDLE;
    if (number < 1 || message.capacity < 0)
        return SQL_ERROR;
    mutex_lock(handle->lock);
    SQLRETURN result = output_record(record_at(handle, (size_t)number - 1), sqlstate, native, message);
    mutex_unlock(handle->lock);
    return result;
}

SQLRETURN diagnostics_take_next(SQLSMALLINT type, SQLHANDLE object, Output sqlstate, SQLINTEGER *native, Output message)
{
    Handle *handle = object;
    if (!handle_is(handle, type))
        return SQL_INVALID_HANDLE;
    mutex_lock(handle->lock);
    SQLRETURN result = output_record(record_at(handle, handle->errors_taken), sqlstate, native, message);
    handle->errors_taken += SQL_SUCCEEDED(result);
    mutex_unlock(handle->lock);
    return result;
}

static bool is_odbc_subclass(const char *sqlstate)
{
    bool late_general =
        sqlstate[0] == 'H' && strcmp(sqlstate, "HY095") >= 0 && strcmp(sqlstate, STATE_NOT_IMPLEMENTED) != 0;
    return sqlstate[2] == 'S' || late_general;
}

static SQLRETURN get_record_field(const Diagnostic *record, SQLSMALLINT field, Output output)
{
    switch (field) {
    case SQL_DIAG_SQLSTATE:
        return output_text_quietly(output, string_of(record->sqlstate));
    case SQL_DIAG_MESSAGE_TEXT:
        return output_text_quietly(output, string_of(record->message));
    case SQL_DIAG_CLASS_ORIGIN:
        return output_text_quietly(output, STRING("ISO 9075"));
    case SQL_DIAG_SUBCLASS_ORIGIN:
        return output_text_quietly(output, string_of(is_odbc_subclass(record->sqlstate) ? "ODBC 3.0" : "ISO 9075"));
    case SQL_DIAG_CONNECTION_NAME:
    case SQL_DIAG_SERVER_NAME:
        return output_text_quietly(output, STRING(""));
    case SQL_DIAG_NATIVE:
        return output_number(output, 0, sizeof(SQLINTEGER));
    case SQL_DIAG_ROW_NUMBER:
        return output_number(output, record->place.row, sizeof(SQLLEN));
    case SQL_DIAG_COLUMN_NUMBER:
        return output_number(output, record->place.column, sizeof(SQLINTEGER));
    default:
        return SQL_ERROR;
    }
}

static SQLRETURN get_statement_field(const Statement *statement, SQLSMALLINT field, Output output)
{
    const Cursor *cursor = &statement->cursor;
    if (field == SQL_DIAG_DYNAMIC_FUNCTION)
        return output_text_quietly(output, string_of(cursor->open ? "SELECT CURSOR" : ""));
    if (field == SQL_DIAG_DYNAMIC_FUNCTION_CODE)
        return output_number(output, cursor->open ? SQL_DIAG_SELECT_CURSOR : SQL_DIAG_UNKNOWN_STATEMENT,
                             sizeof(SQLINTEGER));
    if (field == SQL_DIAG_CURSOR_ROW_COUNT)
        return output_number(output, cursor->open && cursor->spooled ? cursor->spool.row_count : -1, sizeof(SQLLEN));
    return output_number(output, cursor->affected_rows, sizeof(SQLLEN));
}

static SQLRETURN get_field(const Handle *handle, SQLSMALLINT number, SQLSMALLINT field, Output output)
{
    switch (field) {
    case SQL_DIAG_NUMBER:
        return output_number(output, (int64_t)record_count(handle), sizeof(SQLINTEGER));
    case SQL_DIAG_RETURNCODE:
        return output_number(output, handle->last_return, sizeof(SQLRETURN));
    case SQL_DIAG_DYNAMIC_FUNCTION:
    case SQL_DIAG_DYNAMIC_FUNCTION_CODE:
    case SQL_DIAG_CURSOR_ROW_COUNT:
    case SQL_DIAG_ROW_COUNT:
        if (!handle_is(handle, SQL_HANDLE_STMT))
            return SQL_ERROR;
        return get_statement_field((const Statement *)handle, field, output);
    default:
        if (number < 1)
            return SQL_ERROR;
        if (!record_at(handle, (size_t)number - 1))
            return SQL_NO_DATA;
        return get_record_field(record_at(handle, (size_t)number - 1), field, output);
    }
}

SQLRETURN diagnostics_get_field(SQLSMALLINT type, SQLHANDLE object, SQLSMALLINT number, SQLSMALLINT field,
                                Output output)
{
    Handle *handle = object;
    if (!handle_is(handle, type))
        return SQL_INVALID_HANDLE;
    mutex_lock(handle->lock);
    SQLRETURN result = get_field(handle, number, field, output);
    mutex_unlock(handle->lock);
    return result;
}
