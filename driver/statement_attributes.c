#include "driver/statement.h"

/* The driver's own, in the range that ODBC 3.8 sets aside for them. Applications copy the numbers from docs/odbc.md. */
enum {
    ATTRIBUTE_PUSHED_DOWN = 0x4A00,
    ATTRIBUTE_AS_OF = 0x4A01
};

/* Attributes that are other names for a descriptor's header field. NULL for the rest. */
static Descriptor *find_alias(Statement *statement, SQLINTEGER attribute, SQLSMALLINT *field)
{
    const struct {
        SQLINTEGER attribute;
        SQLSMALLINT field;
        Descriptor *descriptor;
    } aliases[] = {
        {SQL_ATTR_ROW_ARRAY_SIZE, SQL_DESC_ARRAY_SIZE, statement->ard},
        {SQL_ATTR_ROW_BIND_TYPE, SQL_DESC_BIND_TYPE, statement->ard},
        {SQL_ATTR_ROW_BIND_OFFSET_PTR, SQL_DESC_BIND_OFFSET_PTR, statement->ard},
        {SQL_ATTR_ROW_OPERATION_PTR, SQL_DESC_ARRAY_STATUS_PTR, statement->ard},
        {SQL_ATTR_ROW_STATUS_PTR, SQL_DESC_ARRAY_STATUS_PTR, &statement->ird},
        {SQL_ATTR_ROWS_FETCHED_PTR, SQL_DESC_ROWS_PROCESSED_PTR, &statement->ird},
        {SQL_ATTR_PARAMSET_SIZE, SQL_DESC_ARRAY_SIZE, statement->apd},
        {SQL_ATTR_PARAM_BIND_TYPE, SQL_DESC_BIND_TYPE, statement->apd},
        {SQL_ATTR_PARAM_BIND_OFFSET_PTR, SQL_DESC_BIND_OFFSET_PTR, statement->apd},
        {SQL_ATTR_PARAM_OPERATION_PTR, SQL_DESC_ARRAY_STATUS_PTR, statement->apd},
        {SQL_ATTR_PARAM_STATUS_PTR, SQL_DESC_ARRAY_STATUS_PTR, &statement->ipd},
        {SQL_ATTR_PARAMS_PROCESSED_PTR, SQL_DESC_ROWS_PROCESSED_PTR, &statement->ipd},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (aliases[i].attribute == attribute) {
            *field = aliases[i].field;
            return aliases[i].descriptor;
        }
    }
    return NULL;
}

/* An attribute that is simply kept. */
typedef struct Stored {
    SQLINTEGER attribute;
    size_t offset;
    SQLULEN least, most;
} Stored;

static const Stored stored_attributes[] = {
    {SQL_ATTR_MAX_ROWS, offsetof(Statement, max_rows), 0, (SQLULEN)-1},
    {SQL_ATTR_QUERY_TIMEOUT, offsetof(Statement, query_timeout), 0, UINT32_MAX},
    {SQL_ROWSET_SIZE, offsetof(Statement, rowset_size), 1, INT32_MAX},
    {SQL_ATTR_RETRIEVE_DATA, offsetof(Statement, retrieve_data), 0, 1},
    {SQL_ATTR_NOSCAN, offsetof(Statement, noscan), 0, 1},
    {SQL_ATTR_METADATA_ID, offsetof(Statement, metadata_id), 0, 1},
};

/* An attribute with one possible value, and what asking for another gives. */
typedef struct Fixed {
    SQLINTEGER attribute;
    SQLULEN value;
    const char *sqlstate, *message;
} Fixed;

static const Fixed fixed_attributes[] = {
    {SQL_ATTR_CONCURRENCY, SQL_CONCUR_READ_ONLY, STATE_VALUE_CHANGED, "cursors are read-only"},
    {SQL_ATTR_CURSOR_SENSITIVITY, SQL_INSENSITIVE, STATE_VALUE_CHANGED, "cursors are insensitive"},
    {SQL_ATTR_MAX_LENGTH, 0, STATE_VALUE_CHANGED, "values are never cut to a maximum length"},
    {SQL_ATTR_KEYSET_SIZE, 0, STATE_VALUE_CHANGED, "there are no keyset cursors"},
    {SQL_ATTR_SIMULATE_CURSOR, SQL_SC_UNIQUE, STATE_VALUE_CHANGED, "there are no positioned updates"},
    {SQL_ATTR_USE_BOOKMARKS, SQL_UB_OFF, STATE_NOT_IMPLEMENTED, "bookmarks are not supported"},
    {SQL_ATTR_FETCH_BOOKMARK_PTR, 0, STATE_NOT_IMPLEMENTED, "bookmarks are not supported"},
    {SQL_ATTR_ASYNC_ENABLE, SQL_ASYNC_ENABLE_OFF, STATE_NOT_IMPLEMENTED, "asynchronous execution is not supported"},
    {SQL_ATTR_ENABLE_AUTO_IPD, SQL_FALSE, STATE_NOT_IMPLEMENTED, "use SQLDescribeParam to describe parameters"},
};

static const Stored *find_stored(SQLINTEGER attribute)
{
    for (size_t i = 0; i < COUNT_OF(stored_attributes); i++)
        if (stored_attributes[i].attribute == attribute)
            return &stored_attributes[i];
    return NULL;
}

static const Fixed *find_fixed(SQLINTEGER attribute)
{
    for (size_t i = 0; i < COUNT_OF(fixed_attributes); i++)
        if (fixed_attributes[i].attribute == attribute)
            return &fixed_attributes[i];
    return NULL;
}

static SQLULEN *stored_value(Statement *statement, const Stored *stored)
{
    return (SQLULEN *)((char *)statement + stored->offset);
}

static SQLRETURN fail_for_attribute(Statement *statement, SQLINTEGER attribute)
{
    return fail(statement, STATE_BAD_OPTION, "there is no statement attribute %d for this call", (int)attribute);
}

static SQLRETURN fail_for_value(Statement *statement, SQLINTEGER attribute)
{
    return fail(statement, STATE_BAD_ATTRIBUTE_VALUE, "the value is out of range for statement attribute %d",
                (int)attribute);
}

static SQLRETURN output_unsigned(Output output, SQLULEN value)
{
    return output_number(output, (int64_t)value, sizeof value);
}

static SQLRETURN output_provenance(Statement *statement, SQLINTEGER attribute, Output output)
{
    const Provenance *provenance = &statement->cursor.exchange.provenance;
    if (!provenance->is_known)
        return fail(statement, STATE_SEQUENCE_ERROR,
                    "statement attribute %d is known only once a statement has succeeded and its rows have all been "
                    "fetched",
                    (int)attribute);
    if (attribute == ATTRIBUTE_PUSHED_DOWN)
        return output_unsigned(output, provenance->is_pushed_down);
    return output_unsigned(output, (SQLULEN)(provenance->as_of / MICROS_PER_SECOND));
}

SQLRETURN statement_get_attribute(Statement *statement, SQLINTEGER attribute, Output output)
{
    SQLSMALLINT field;
    Descriptor *descriptor = find_alias(statement, attribute, &field);
    if (descriptor && field == SQL_DESC_BIND_TYPE) /* wider as an attribute than as a field */
        return output_unsigned(output, (SQLULEN)descriptor->bind_type);
    if (descriptor)
        return descriptor_get_field(descriptor, 0, field, output);
    if (find_stored(attribute))
        return output_unsigned(output, *stored_value(statement, find_stored(attribute)));
    if (find_fixed(attribute))
        return output_unsigned(output, find_fixed(attribute)->value);
    switch (attribute) {
    case SQL_ATTR_APP_ROW_DESC:
        return output_pointer(output, statement->ard);
    case SQL_ATTR_APP_PARAM_DESC:
        return output_pointer(output, statement->apd);
    case SQL_ATTR_IMP_ROW_DESC:
        return output_pointer(output, &statement->ird);
    case SQL_ATTR_IMP_PARAM_DESC:
        return output_pointer(output, &statement->ipd);
    case SQL_ATTR_CURSOR_TYPE:
        return output_unsigned(output, statement->cursor_type);
    case SQL_ATTR_CURSOR_SCROLLABLE:
        return output_unsigned(output, statement->cursor_type == SQL_CURSOR_STATIC);
    case SQL_ATTR_ROW_NUMBER:
        return output_unsigned(
            output, statement->cursor.edge == CURSOR_ON_ROWS ? (SQLULEN)statement->cursor.rowset_start + 1 : 0);
    case ATTRIBUTE_PUSHED_DOWN:
    case ATTRIBUTE_AS_OF:
        return output_provenance(statement, attribute, output);
    default:
        return fail_for_attribute(statement, attribute);
    }
}

static SQLRETURN set_descriptor(Statement *statement, Descriptor **current, Descriptor *own, Descriptor *wanted)
{
    Connection *connection = statement->connection;
    if (wanted && (!handle_is(wanted, SQL_HANDLE_DESC) || wanted->connection != connection))
        return fail(statement, STATE_BAD_ATTRIBUTE_VALUE, "the descriptor is not one of this connection's");
    if (wanted && wanted->statement && wanted != own)
        return fail(statement, STATE_IMPLICIT_DESCRIPTOR, "a statement's own descriptor cannot be used elsewhere");
    mutex_lock(&connection->shared_lock);
    *current = wanted ? wanted : own;
    mutex_unlock(&connection->shared_lock);
    statement->bindings.current = false;
    return SQL_SUCCESS;
}

static SQLRETURN set_cursor_type(Statement *statement, SQLULEN type)
{
    if (statement->cursor.open)
        return fail(statement, STATE_BAD_CURSOR_STATE, "the statement's cursor is open");
    if (type > SQL_CURSOR_STATIC)
        return fail_for_value(statement, SQL_ATTR_CURSOR_TYPE);
    statement->cursor_type = type == SQL_CURSOR_FORWARD_ONLY ? type : SQL_CURSOR_STATIC;
    if (statement->cursor_type != type)
        warn(statement, STATE_VALUE_CHANGED, "a scrollable cursor is static");
    return SQL_SUCCESS;
}

static SQLRETURN set_fixed(Statement *statement, const Fixed *fixed, SQLULEN value)
{
    if (value == fixed->value || (fixed->attribute == SQL_ATTR_CURSOR_SENSITIVITY && value == SQL_UNSPECIFIED))
        return SQL_SUCCESS;
    diagnose(statement, NOWHERE, fixed->sqlstate, "%s", fixed->message);
    return result_of(strcmp(fixed->sqlstate, STATE_VALUE_CHANGED) == 0);
}

SQLRETURN statement_set_attribute(Statement *statement, SQLINTEGER attribute, SQLPOINTER value)
{
    SQLULEN number = (SQLULEN)value;
    SQLSMALLINT field;
    Descriptor *descriptor = find_alias(statement, attribute, &field);
    if (descriptor && descriptor_set_field(descriptor, 0, field, value, (InText){0}) == SQL_ERROR)
        return fail_for_value(statement, attribute);
    if (descriptor)
        return SQL_SUCCESS;
    const Stored *stored = find_stored(attribute);
    if (stored && (number < stored->least || number > stored->most))
        return fail_for_value(statement, attribute);
    if (stored) {
        *stored_value(statement, stored) = number;
        return SQL_SUCCESS;
    }
    if (find_fixed(attribute))
        return set_fixed(statement, find_fixed(attribute), number);
    switch (attribute) {
    case SQL_ATTR_APP_ROW_DESC:
        return set_descriptor(statement, &statement->ard, &statement->own_ard, value);
    case SQL_ATTR_APP_PARAM_DESC:
        return set_descriptor(statement, &statement->apd, &statement->own_apd, value);
    case SQL_ATTR_IMP_ROW_DESC:
    case SQL_ATTR_IMP_PARAM_DESC:
        return fail(statement, STATE_IMPLICIT_DESCRIPTOR, "an implementation descriptor cannot be replaced");
    case SQL_ATTR_CURSOR_TYPE:
        return set_cursor_type(statement, number);
    case SQL_ATTR_CURSOR_SCROLLABLE:
        if (number > SQL_SCROLLABLE)
            return fail_for_value(statement, attribute);
        return set_cursor_type(statement, number == SQL_SCROLLABLE ? SQL_CURSOR_STATIC : SQL_CURSOR_FORWARD_ONLY);
    default:
        return fail_for_attribute(statement, attribute);
    }
}
