#include "driver/statement.h"
#include <stdlib.h>

enum {
    DOUBLE_BITS = 53,
    REAL_BITS = 24
};

void descriptor_init(Descriptor *descriptor, DescriptorKind kind, Connection *connection, Statement *statement)
{
    *descriptor = (Descriptor){.kind = kind, .connection = connection, .statement = statement, .array_size = 1};
    handle_init(&descriptor->handle, SQL_HANDLE_DESC);
    descriptor->alloc_type = statement ? SQL_DESC_ALLOC_AUTO : SQL_DESC_ALLOC_USER;
    if (statement)
        descriptor->handle.lock = statement->handle.lock;
}

void descriptor_destroy(Descriptor *descriptor)
{
    bytes_free(&descriptor->records);
    handle_destroy(&descriptor->handle);
}

SQLRETURN descriptor_allocate(Connection *connection, SQLHANDLE *result)
{
    if (!connection_require_open(connection))
        return SQL_ERROR;
    Descriptor *descriptor = *result = malloc(sizeof *descriptor);
    if (!descriptor)
        return fail_for_memory(connection);
    descriptor_init(descriptor, DESCRIPTOR_APPLICATION, connection, NULL);
    mutex_lock(&connection->shared_lock);
    descriptor->next = connection->descriptors;
    connection->descriptors = descriptor;
    mutex_unlock(&connection->shared_lock);
    return SQL_SUCCESS;
}

SQLRETURN descriptor_free(Descriptor *descriptor)
{
    if (!handle_is(descriptor, SQL_HANDLE_DESC) || descriptor->statement)
        return WITH_HANDLE(SQL_HANDLE_DESC, descriptor,
                           fail(descriptor, STATE_IMPLICIT_DESCRIPTOR, "a statement's own descriptor cannot be freed"));
    Connection *connection = descriptor->connection;
    mutex_lock(&connection->shared_lock);
    for (Statement *statement = connection->statements; statement; statement = statement->next) {
        if (statement->ard == descriptor) {
            statement->ard = &statement->own_ard;
            statement->bindings.current = false;
        }
        if (statement->apd == descriptor)
            statement->apd = &statement->own_apd;
    }
    Descriptor **link = &connection->descriptors;
    while (*link != descriptor)
        link = &(*link)->next;
    *link = descriptor->next;
    mutex_unlock(&connection->shared_lock);
    descriptor_destroy(descriptor);
    free(descriptor);
    return SQL_SUCCESS;
}

bool descriptor_set_count(Descriptor *descriptor, SQLSMALLINT count)
{
    if (count > descriptor->count &&
        !bytes_reserve(&descriptor->records, (size_t)(count - descriptor->count) * sizeof(Record)))
        return false;
    SQLSMALLINT type = descriptor->kind == DESCRIPTOR_APPLICATION ? SQL_C_DEFAULT : SQL_UNKNOWN_TYPE;
    for (size_t number = (size_t)descriptor->count + 1; number <= (size_t)count; number++)
        *descriptor_record(descriptor, number) = (Record){.concise_type = type,
                                                          .type = type,
                                                          .parameter_type = SQL_PARAM_INPUT,
                                                          .nullable = SQL_NULLABLE,
                                                          .unnamed = SQL_UNNAMED};
    descriptor->count = count;
    descriptor->records.length = (size_t)count * sizeof(Record);
    descriptor->version++;
    return true;
}

Record *descriptor_edit(Descriptor *descriptor, SQLSMALLINT number)
{
    if (!descriptor_set_count(descriptor, (SQLSMALLINT)MAX(number, descriptor->count)))
        return NULL;
    return descriptor_record(descriptor, (size_t)number);
}

void record_set_concise_type(Record *record, SQLSMALLINT code)
{
    record->concise_type = record->type = code = code_for_odbc3(code);
    record->datetime_interval_code = record->precision = record->scale = 0;
    record->precision_chosen = false;
    if (code_is_datetime(code)) {
        record->type = SQL_DATETIME;
        record->datetime_interval_code = (SQLSMALLINT)(code - DATETIME_CODE_BASE);
        record->precision = code == SQL_TYPE_TIMESTAMP ? TIME_FRACTION_DIGITS : 0;
    } else if (code_is_interval(code)) {
        record->type = SQL_INTERVAL;
        record->datetime_interval_code = (SQLSMALLINT)(code - INTERVAL_CODE_BASE);
        record->datetime_interval_precision = DEFAULT_LEADING_PRECISION;
        record->precision = interval_fields(code).last == INTERVAL_FIELD_SECOND ? TIME_FRACTION_DIGITS : 0;
    } else if (code == SQL_NUMERIC || code == SQL_DECIMAL) {
        record->precision = DECIMAL_MAX_PRECISION;
    } else if (code == SQL_DOUBLE || code == SQL_FLOAT || code == SQL_REAL) {
        record->precision = code == SQL_REAL ? REAL_BITS : DOUBLE_BITS;
    }
}

static SQLRETURN copy_result_columns(Statement *statement, Descriptor *target)
{
    if (!statement_require_description(statement, target, STATE_NOT_PREPARED))
        return SQL_ERROR;
    if (!descriptor_set_count(target, (SQLSMALLINT)statement->cursor.field_count))
        return fail_for_memory(target);
    for (size_t i = 0; i < statement->cursor.field_count; i++) {
        Record *record = descriptor_record(target, i + 1);
        *record = describe_type(statement->cursor.fields[i].type, statement->connection);
        record->parameter_type = SQL_PARAM_INPUT;
    }
    return SQL_SUCCESS;
}

SQLRETURN descriptor_copy(Descriptor *source, Descriptor *target)
{
    if (target->kind == DESCRIPTOR_IRD)
        return fail(target, STATE_CANNOT_MODIFY_IRD, "an implementation row descriptor cannot be changed");
    if (source == target)
        return SQL_SUCCESS;
    target->array_size = source->array_size;
    target->array_status_ptr = source->array_status_ptr;
    target->bind_offset_ptr = source->bind_offset_ptr;
    target->bind_type = source->bind_type;
    target->rows_processed_ptr = source->rows_processed_ptr;
    if (source->kind == DESCRIPTOR_IRD)
        return copy_result_columns(source->statement, target);
    if (!descriptor_set_count(target, source->count))
        return fail_for_memory(target);
    if (source->count)
        memcpy(target->records.data, source->records.data, source->records.length);
    return SQL_SUCCESS;
}
