#include "driver/statement.h"

bool require_input_parameter(void *handle, SQLSMALLINT direction)
{
    if (direction == SQL_PARAM_OUTPUT || direction == SQL_PARAM_INPUT_OUTPUT)
        return reject(handle, STATE_NOT_IMPLEMENTED, "there are no procedures, and so no output parameters");
    return direction == SQL_PARAM_INPUT ||
           reject(handle, STATE_BAD_PARAMETER_TYPE, "there is no parameter type %d", direction);
}

static void set_size(Record *record, SQLULEN size, SQLSMALLINT digits)
{
    record->length = size;
    if (type_from_odbc(record->concise_type) == TYPE_DECIMAL) {
        record->precision = (SQLSMALLINT)MIN(size, (SQLULEN)DECIMAL_MAX_PRECISION);
        record->scale = digits;
    } else if (record->type == SQL_DATETIME || record->type == SQL_INTERVAL) {
        record->precision = digits;
    }
}

SQLRETURN statement_bind_parameter(Statement *statement, SQLUSMALLINT number, SQLSMALLINT direction, SQLSMALLINT c_type,
                                   SQLSMALLINT sql_type, SQLULEN size, SQLSMALLINT digits, SQLPOINTER data,
                                   SQLLEN capacity, SQLLEN *indicator)
{
    if (number < 1 || number > INT16_MAX)
        return fail(statement, STATE_BAD_INDEX, "there is no parameter %u", number);
    if (!require_input_parameter(statement, direction) || !require_c_type(statement, c_type))
        return SQL_ERROR;
    if (type_from_odbc(sql_type) == TYPE_NULL)
        return fail(statement, STATE_BAD_SQL_TYPE, "there is no SQL type %d", sql_type);
    if (capacity < 0 && c_type_of(c_type).size == 0 && capacity != SQL_NTS)
        return fail(statement, STATE_BAD_LENGTH, "the buffer's length is negative");
    if (!data && !indicator)
        return fail(statement, STATE_NULL_POINTER, "a parameter needs data or an indicator");
    if (type_from_odbc(sql_type) == TYPE_DECIMAL && (digits < 0 || digits > DECIMAL_MAX_PRECISION))
        return fail(statement, STATE_BAD_PRECISION, "a decimal's scale is from 0 to %d", DECIMAL_MAX_PRECISION);

    Record *application = descriptor_edit(statement->apd, (SQLSMALLINT)number);
    Record *implementation = descriptor_edit(&statement->ipd, (SQLSMALLINT)number);
    if (!application || !implementation)
        return fail_for_memory(statement);
    record_bind(application, c_type, data, MAX(capacity, 0), indicator);
    record_set_concise_type(implementation, sql_type);
    set_size(implementation, size, digits);
    return SQL_SUCCESS;
}

static const Argument *current_argument(const Parameters *parameters)
{
    return (const Argument *)parameters->arguments.data + parameters->index;
}

static void *current_address(const Statement *statement, void *first, size_t size)
{
    return descriptor_address(statement->apd, first, size, statement->parameters.row);
}

static void *current_data(const Statement *statement)
{
    const Argument *argument = current_argument(&statement->parameters);
    size_t size = argument->source.size ? argument->source.size : (size_t)argument->application->octet_length;
    return current_address(statement, argument->application->data_ptr, size);
}

static bool is_ignored(const Statement *statement, size_t row)
{
    return statement->apd->array_status_ptr && statement->apd->array_status_ptr[row] == SQL_PARAM_IGNORE;
}

static void set_statuses(Statement *statement, SQLUSMALLINT status)
{
    SQLUSMALLINT *statuses = statement->ipd.array_status_ptr;
    for (size_t row = 0; statuses && row < statement->parameters.row_count; row++)
        statuses[row] = is_ignored(statement, row) ? SQL_PARAM_UNUSED : status;
}

void parameters_report(Statement *statement, bool succeeded)
{
    set_statuses(statement, succeeded ? SQL_PARAM_SUCCESS : SQL_PARAM_ERROR);
    STORE(statement->ipd.rows_processed_ptr, statement->parameters.row_count);
}

/* A value that fails stops the whole array before anything is sent. */
static bool check(Statement *statement, Outcome outcome)
{
    Parameters *parameters = &statement->parameters;
    if (parameters->text.failed || parameters->values.failed || parameters->pieces.failed)
        outcome = FAILED_NO_MEMORY;
    if (outcome_report(statement, outcome, "parameter",
                       (Place){(SQLLEN)parameters->row + 1, (SQLINTEGER)parameters->index + 1}))
        return true;
    parameters->waiting = false;
    set_statuses(statement, SQL_PARAM_UNUSED);
    if (statement->ipd.array_status_ptr)
        statement->ipd.array_status_ptr[parameters->row] = SQL_PARAM_ERROR;
    STORE(statement->ipd.rows_processed_ptr, parameters->row + 1);
    return false;
}

/* NULL data is a NULL. */
static Outcome add_value(Parameters *parameters, String bytes)
{
    const Argument *argument = current_argument(parameters);
    size_t start = parameters->text.length;
    Outcome outcome = CONVERTED;
    if (bytes.data) {
        ((TypeId *)parameters->types.data)[parameters->index] = argument->target;
        outcome = argument_append(argument, bytes, &parameters->scratch, &parameters->text);
    }
    String value = {bytes.data ? "" : NULL, parameters->text.length - start};
    bytes_append(&parameters->values, &value, sizeof value);
    return outcome;
}

static Outcome gather_value(Statement *statement)
{
    Parameters *parameters = &statement->parameters;
    const Argument *argument = current_argument(parameters);
    const SQLLEN *indicator = current_address(statement, argument->application->indicator_ptr, sizeof(SQLLEN));
    const SQLLEN *given = current_address(statement, argument->application->octet_length_ptr, sizeof(SQLLEN));
    if (indicator && *indicator == SQL_NULL_DATA)
        return add_value(parameters, (String){0});
    SQLLEN length = given ? *given : SQL_NTS;
    if (length == SQL_DEFAULT_PARAM)
        return FAILED_NO_DEFAULT;
    parameters->waiting = length == SQL_DATA_AT_EXEC || length <= SQL_LEN_DATA_AT_EXEC_OFFSET;
    if (parameters->waiting)
        return CONVERTED;
    String bytes;
    Outcome outcome = argument_measure(argument, current_data(statement), length, &bytes);
    return outcome == CONVERTED ? add_value(parameters, bytes) : outcome;
}

static SQLRETURN gather(Statement *statement)
{
    Parameters *parameters = &statement->parameters;
    for (; parameters->row < parameters->row_count; parameters->row++, parameters->index = 0) {
        for (; parameters->index < parameters->count && !is_ignored(statement, parameters->row); parameters->index++) {
            if (!check(statement, gather_value(statement)))
                return SQL_ERROR;
            if (parameters->waiting)
                return SQL_NEED_DATA;
        }
    }
    return SQL_SUCCESS;
}

static bool resolve_arguments(Statement *statement)
{
    Parameters *parameters = &statement->parameters;
    size_t bound = (size_t)MIN(statement->apd->count, statement->ipd.count);
    for (size_t number = 1; number <= parameters->count; number++) {
        Argument argument;
        TypeId unknown = TYPE_NULL;
        if (number > bound || !record_is_bound(descriptor_record(statement->apd, number)) ||
            !argument_resolve(&argument, descriptor_record(statement->apd, number),
                              descriptor_record(&statement->ipd, number), statement->connection->settings.text_size))
            return reject(statement, SQLSTATE_WRONG_PARAMETER_COUNT, "parameter %u of %u is not bound",
                          (unsigned)number, (unsigned)parameters->count);
        bytes_append(&parameters->arguments, &argument, sizeof argument);
        bytes_append(&parameters->types, &unknown, sizeof unknown);
    }
    return !(parameters->arguments.failed || parameters->types.failed) || reject_for_memory(statement);
}

SQLRETURN parameters_begin(Statement *statement)
{
    Parameters *parameters = &statement->parameters;
    parameters->count = statement->shape.marker_count;
    parameters->row_count = parameters->count ? statement->apd->array_size : 1;
    parameters->row = parameters->index = 0;
    parameters->announced = false;
    Bytes *const buffers[] = {&parameters->arguments, &parameters->types, &parameters->values, &parameters->text,
                              &parameters->pieces};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        bytes_clear(buffers[i]);
    if (!resolve_arguments(statement))
        return SQL_ERROR;
    return gather(statement);
}

static Outcome add_pieces(Parameters *parameters)
{
    if (parameters->put_null)
        return add_value(parameters, (String){0});
    if (parameters->pieces.length < current_argument(parameters)->source.size)
        return FAILED_BAD_LENGTH;
    return add_value(parameters, bytes_view(&parameters->pieces));
}

SQLRETURN parameters_resume(Statement *statement, SQLPOINTER *token)
{
    Parameters *parameters = &statement->parameters;
    if (!parameters->waiting)
        return fail(statement, STATE_SEQUENCE_ERROR, "no parameter is waiting for data");
    if (parameters->announced) {
        parameters->waiting = false;
        if (!check(statement, add_pieces(parameters)))
            return SQL_ERROR;
        parameters->index++;
        SQLRETURN result = gather(statement);
        if (result != SQL_NEED_DATA)
            return result;
    }
    parameters->announced = true;
    parameters->put = parameters->put_null = false;
    parameters->pieces.length = 0;
    STORE(token, current_data(statement));
    STORE(statement->ipd.rows_processed_ptr, parameters->row + 1);
    return SQL_NEED_DATA;
}

static SQLRETURN abandon(Statement *statement, const char *sqlstate, const char *message)
{
    statement->parameters.waiting = false;
    return fail(statement, sqlstate, "%s", message);
}

SQLRETURN parameters_put(Statement *statement, const void *data, SQLLEN length)
{
    Parameters *parameters = &statement->parameters;
    if (!parameters->waiting || !parameters->announced)
        return fail(statement, STATE_SEQUENCE_ERROR, "no parameter is waiting for data");
    const Argument *argument = current_argument(parameters);
    if (parameters->put && (parameters->put_null || length == SQL_NULL_DATA))
        return abandon(statement, STATE_PIECES_WITH_NULL, "a NULL cannot be one of several pieces");
    if (parameters->put && argument->source.size)
        return abandon(statement, STATE_PIECES_OF_FIXED_TYPE, "only text and binary data come in pieces");
    parameters->put = true;
    parameters->put_null = length == SQL_NULL_DATA;
    String bytes = {0};
    if (!parameters->put_null && !check(statement, argument_measure(argument, data, length, &bytes)))
        return SQL_ERROR;
    /* Four bytes of UTF-16 or of hexadecimal digits make at least one of the value. */
    if (bytes.length > 4 * (size_t)VALUE_MAX_BYTES - parameters->pieces.length)
        return abandon(statement, SQLSTATE_LIMIT_EXCEEDED, "a value may have at most 64 MB");
    bytes_append(&parameters->pieces, bytes.data, bytes.length);
    return result_of(check(statement, CONVERTED));
}

void parameters_fill_request(Parameters *parameters, QueryRequest *request)
{
    String *values = (String *)parameters->values.data;
    size_t count = parameters->values.length / sizeof(String);
    const char *text = bytes_view(&parameters->text).data;
    for (size_t i = 0; i < count; text += values[i++].length)
        values[i].data = values[i].data ? text : NULL;
    request->parameter_types = (const TypeId *)parameters->types.data;
    request->parameter_values = values;
    request->parameter_count = parameters->count;
    request->parameter_row_count = parameters->count ? count / parameters->count : 1;
}

void parameters_free(Parameters *parameters)
{
    Bytes *const buffers[] = {&parameters->arguments, &parameters->types,   &parameters->values,
                              &parameters->text,      &parameters->scratch, &parameters->pieces};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        bytes_free(buffers[i]);
}
