/* Reads and writes descriptor fields by number, from two tables that say where each lives and who may touch it. */
#include "driver/statement.h"

enum {
    APP = DESCRIPTOR_APPLICATION,
    IRD = DESCRIPTOR_IRD,
    IPD = DESCRIPTOR_IPD,
    ALL = APP | IRD | IPD
};

typedef struct Field {
    SQLSMALLINT id;
    uint16_t offset;
    uint8_t size; /* 0 for text */
    uint8_t readable, writable;
} Field;

#define MEMBER(Struct, member) offsetof(Struct, member), sizeof(__typeof__(((Struct *)0)->member))
#define TEXT_MEMBER(member) offsetof(Record, member), 0

static const Field header_fields[] = {
    {SQL_DESC_ALLOC_TYPE, MEMBER(Descriptor, alloc_type), ALL},
    {SQL_DESC_ARRAY_SIZE, MEMBER(Descriptor, array_size), APP, APP},
    {SQL_DESC_ARRAY_STATUS_PTR, MEMBER(Descriptor, array_status_ptr), ALL, ALL},
    {SQL_DESC_BIND_OFFSET_PTR, MEMBER(Descriptor, bind_offset_ptr), APP, APP},
    {SQL_DESC_BIND_TYPE, MEMBER(Descriptor, bind_type), APP, APP},
    {SQL_DESC_COUNT, MEMBER(Descriptor, count), ALL, APP | IPD},
    {SQL_DESC_ROWS_PROCESSED_PTR, MEMBER(Descriptor, rows_processed_ptr), IRD | IPD, IRD | IPD},
    {0}};

static const Field record_fields[] = {
    {SQL_DESC_CONCISE_TYPE, MEMBER(Record, concise_type), ALL, APP | IPD},
    {SQL_DESC_TYPE, MEMBER(Record, type), ALL, APP | IPD},
    {SQL_DESC_DATETIME_INTERVAL_CODE, MEMBER(Record, datetime_interval_code), ALL, APP | IPD},
    {SQL_DESC_DATETIME_INTERVAL_PRECISION, MEMBER(Record, datetime_interval_precision), ALL, APP | IPD},
    {SQL_DESC_LENGTH, MEMBER(Record, length), ALL, APP | IPD},
    {SQL_DESC_OCTET_LENGTH, MEMBER(Record, octet_length), ALL, APP | IPD},
    {SQL_DESC_PRECISION, MEMBER(Record, precision), ALL, APP | IPD},
    {SQL_DESC_SCALE, MEMBER(Record, scale), ALL, APP | IPD},
    {SQL_DESC_NUM_PREC_RADIX, MEMBER(Record, num_prec_radix), ALL, APP | IPD},
    {SQL_DESC_DATA_PTR, MEMBER(Record, data_ptr), APP, APP | IPD},
    {SQL_DESC_INDICATOR_PTR, MEMBER(Record, indicator_ptr), APP, APP},
    {SQL_DESC_OCTET_LENGTH_PTR, MEMBER(Record, octet_length_ptr), APP, APP},
    {SQL_DESC_PARAMETER_TYPE, MEMBER(Record, parameter_type), IPD, IPD},
    {SQL_DESC_NAME, TEXT_MEMBER(name), IRD | IPD, IPD},
    {SQL_DESC_UNNAMED, MEMBER(Record, unnamed), IRD | IPD, IPD},
    {SQL_DESC_NULLABLE, MEMBER(Record, nullable), IRD | IPD},
    {SQL_DESC_UNSIGNED, MEMBER(Record, is_unsigned), IRD | IPD},
    {SQL_DESC_CASE_SENSITIVE, MEMBER(Record, case_sensitive), IRD | IPD},
    {SQL_DESC_FIXED_PREC_SCALE, MEMBER(Record, fixed_prec_scale), IRD | IPD},
    {SQL_DESC_ROWVER, MEMBER(Record, rowver), IRD | IPD},
    {SQL_DESC_TYPE_NAME, TEXT_MEMBER(type_name), IRD | IPD},
    {SQL_DESC_LOCAL_TYPE_NAME, TEXT_MEMBER(type_name), IRD | IPD},
    {SQL_DESC_AUTO_UNIQUE_VALUE, MEMBER(Record, auto_unique_value), IRD},
    {SQL_DESC_DISPLAY_SIZE, MEMBER(Record, display_size), IRD},
    {SQL_DESC_SEARCHABLE, MEMBER(Record, searchable), IRD},
    {SQL_DESC_UPDATABLE, MEMBER(Record, updatable), IRD},
    {SQL_DESC_LABEL, TEXT_MEMBER(name), IRD},
    {SQL_DESC_LITERAL_PREFIX, TEXT_MEMBER(literal_prefix), IRD},
    {SQL_DESC_LITERAL_SUFFIX, TEXT_MEMBER(literal_suffix), IRD},
    {SQL_DESC_BASE_COLUMN_NAME, TEXT_MEMBER(base_column_name), IRD},
    {SQL_DESC_BASE_TABLE_NAME, TEXT_MEMBER(table_name), IRD},
    {SQL_DESC_TABLE_NAME, TEXT_MEMBER(table_name), IRD},
    {SQL_DESC_SCHEMA_NAME, TEXT_MEMBER(schema_name), IRD},
    {SQL_DESC_CATALOG_NAME, TEXT_MEMBER(catalog_name), IRD},
    {0}};

static const Field *find_field(const Field *fields, int id)
{
    for (; fields->id; fields++)
        if (fields->id == id)
            return fields;
    return NULL;
}

static SQLRETURN fail_for_field(void *handle, int id)
{
    return fail(handle, STATE_BAD_FIELD, "descriptor field %d is not valid here", id);
}

static int64_t read_number(const void *base, const Field *field)
{
    int64_t value = 0;
    unsigned unused = 64 - 8 * (unsigned)field->size;
    memcpy(&value, (const char *)base + field->offset, field->size);
    return (int64_t)((uint64_t)value << unused) >> unused;
}

static String read_text(const Record *record, const Field *field)
{
    const char *text;
    memcpy((void *)&text, (const char *)record + field->offset, sizeof text);
    return string_of(text ? text : "");
}

/* SQL_NO_DATA past the last record. */
static SQLRETURN load_record(Descriptor *descriptor, SQLSMALLINT number, Record *record)
{
    Statement *statement = descriptor->statement;
    if (number < 1)
        return fail(descriptor, STATE_BAD_INDEX, "records count from 1");
    if (descriptor->kind == DESCRIPTOR_IRD) {
        if (!statement_require_description(statement, descriptor, STATE_NOT_PREPARED))
            return SQL_ERROR;
        if ((size_t)number > statement->cursor.field_count)
            return SQL_NO_DATA;
        *record = describe_column(statement, (size_t)number - 1);
        return SQL_SUCCESS;
    }
    if (number > descriptor->count)
        return SQL_NO_DATA;
    *record = *descriptor_record(descriptor, (size_t)number);
    Record typical = describe_type(type_of(type_from_odbc(record->concise_type)), descriptor->connection);
    record->name = record->parameter_name;
    record->type_name = typical.type_name;
    record->is_unsigned = typical.is_unsigned;
    record->case_sensitive = typical.case_sensitive;
    return SQL_SUCCESS;
}

SQLRETURN descriptor_get_field(Descriptor *descriptor, SQLSMALLINT number, SQLSMALLINT id, Output output)
{
    const Field *header = find_field(header_fields, id), *field = header ? header : find_field(record_fields, id);
    if (!field || !(field->readable & descriptor->kind))
        return fail_for_field(descriptor, id);
    if (id == SQL_DESC_COUNT && descriptor->kind == DESCRIPTOR_IRD) {
        if (!statement_require_description(descriptor->statement, descriptor, STATE_NOT_PREPARED))
            return SQL_ERROR;
        descriptor->count = (SQLSMALLINT)descriptor->statement->cursor.field_count;
    }
    if (header)
        return output_number(output, read_number(descriptor, field), field->size);
    Record record;
    SQLRETURN result = load_record(descriptor, number, &record);
    if (result != SQL_SUCCESS)
        return result;
    if (field->size)
        return output_number(output, read_number(&record, field), field->size);
    return output_text(descriptor, output, read_text(&record, field));
}

SQLRETURN descriptor_get_outline(Descriptor *descriptor, SQLSMALLINT number, Output name, RecordOutline *outline)
{
    Record record;
    SQLRETURN result = load_record(descriptor, number, &record);
    if (result != SQL_SUCCESS)
        return result;
    *outline = (RecordOutline){record.type,      record.datetime_interval_code,
                               record.precision, record.scale,
                               record.nullable,  record.octet_length};
    return output_text(descriptor, name, string_of(record.name));
}

SQLRETURN record_get_attribute(void *handle, const Record *record, SQLUSMALLINT id, Output text, SQLLEN *number)
{
    const Field *field = find_field(record_fields, id == SQL_COLUMN_NAME ? SQL_DESC_NAME : id);
    if (id == SQL_COLUMN_LENGTH)
        STORE(number, record->octet_length);
    else if (id == SQL_COLUMN_PRECISION)
        STORE(number, record->length);
    else if (id == SQL_COLUMN_SCALE)
        STORE(number, record->scale);
    else if (id == SQL_COLUMN_NULLABLE)
        STORE(number, record->nullable);
    else if (!field || !(field->readable & IRD))
        return fail_for_field(handle, id);
    else if (field->size)
        STORE(number, read_number(record, field));
    else
        return output_text(handle, text, read_text(record, field));
    return SQL_SUCCESS;
}

static SQLRETURN set_header_field(Descriptor *descriptor, const Field *field, intptr_t value)
{
    if (field->id == SQL_DESC_COUNT) {
        if ((SQLSMALLINT)value < 0)
            return fail(descriptor, STATE_BAD_INDEX, "the count is negative");
        if (!descriptor_set_count(descriptor, (SQLSMALLINT)value))
            return fail_for_memory(descriptor);
    }
    if ((field->id == SQL_DESC_ARRAY_SIZE && value < 1) || (field->id == SQL_DESC_BIND_TYPE && (SQLINTEGER)value < 0))
        return fail(descriptor, STATE_BAD_ATTRIBUTE_VALUE, "the size is out of range");
    memcpy((char *)descriptor + field->offset, &value, field->size);
    descriptor->version++;
    return SQL_SUCCESS;
}

/* A datetime or interval has no concise type until it has a subcode too. */
static void set_verbose_type(Record *record, SQLSMALLINT type, SQLSMALLINT subcode)
{
    SQLSMALLINT concise = (SQLSMALLINT)(subcode + (type == SQL_DATETIME ? DATETIME_CODE_BASE : INTERVAL_CODE_BASE));
    if (type != SQL_DATETIME && type != SQL_INTERVAL) {
        record_set_concise_type(record, type);
    } else if (type == SQL_DATETIME ? code_is_datetime(concise) : code_is_interval(concise)) {
        record_set_concise_type(record, concise);
    } else {
        record->type = type;
        record->datetime_interval_code = subcode;
        record->concise_type = SQL_UNKNOWN_TYPE;
    }
}

static bool is_consistent(const Descriptor *descriptor, const Record *record)
{
    SQLSMALLINT code = record->concise_type;
    if (descriptor->kind == DESCRIPTOR_IPD ? type_from_odbc(code) == TYPE_NULL
                                           : code != SQL_C_DEFAULT && c_type_of(code).class == C_UNKNOWN)
        return false;
    if (code == SQL_NUMERIC || code == SQL_DECIMAL)
        return record->precision >= 1 && record->precision <= DECIMAL_MAX_PRECISION && record->scale >= 0 &&
               record->scale <= record->precision;
    return !(code_is_interval(code) || code_is_datetime(code)) || (record->precision >= 0 && record->precision <= 9);
}

static SQLRETURN set_data_pointer(Descriptor *descriptor, Record *record, SQLPOINTER data)
{
    record->data_ptr = NULL;
    if (data && !is_consistent(descriptor, record))
        return fail(descriptor, STATE_INCONSISTENT_DESCRIPTOR,
                    "the record's type, precision and scale do not go together");
    if (descriptor->kind == DESCRIPTOR_APPLICATION)
        record->data_ptr = data;
    return SQL_SUCCESS;
}

static SQLRETURN set_parameter_name(Descriptor *descriptor, Record *record, InText text)
{
    Bytes name = {0};
    bool sound = text_read(descriptor, text, &name);
    if (sound && name.length >= sizeof record->parameter_name)
        sound = reject(descriptor, SQLSTATE_STRING_TOO_LONG, "the parameter's name is too long");
    if (sound) {
        memcpy(record->parameter_name, name.data, name.length + 1);
        record->unnamed = name.length ? SQL_NAMED : SQL_UNNAMED;
    }
    bytes_free(&name);
    return result_of(sound);
}

static SQLRETURN set_record_field(Descriptor *descriptor, Record *record, const Field *field, SQLPOINTER value)
{
    SQLSMALLINT small = (SQLSMALLINT)(intptr_t)value;
    if (field->id == SQL_DESC_DATA_PTR)
        return set_data_pointer(descriptor, record, value);
    if (field->id == SQL_DESC_UNNAMED && small != SQL_UNNAMED)
        return fail_for_field(descriptor, field->id);
    if (field->id == SQL_DESC_PARAMETER_TYPE && !require_input_parameter(descriptor, small))
        return SQL_ERROR;
    memcpy((char *)record + field->offset, (const void *)&value, field->size);
    if (field->id == SQL_DESC_CONCISE_TYPE)
        record_set_concise_type(record, small);
    else if (field->id == SQL_DESC_TYPE || field->id == SQL_DESC_DATETIME_INTERVAL_CODE)
        set_verbose_type(record, record->type, record->datetime_interval_code);
    record->precision_chosen |= field->id == SQL_DESC_PRECISION || field->id == SQL_DESC_SCALE;
    if (field->id != SQL_DESC_INDICATOR_PTR && field->id != SQL_DESC_OCTET_LENGTH_PTR)
        record->data_ptr = NULL; /* ODBC unbinds a record that is changed */
    return SQL_SUCCESS;
}

static Record *edit_record(Descriptor *descriptor, SQLSMALLINT number)
{
    Record *record = NULL;
    if (descriptor->kind == DESCRIPTOR_IRD)
        (void)fail(descriptor, STATE_CANNOT_MODIFY_IRD, "an implementation row descriptor cannot be changed");
    else if (number < 1)
        (void)fail(descriptor, STATE_BAD_INDEX, "records count from 1");
    else if (record = descriptor_edit(descriptor, number), !record)
        (void)fail_for_memory(descriptor);
    return record;
}

SQLRETURN descriptor_set_field(Descriptor *descriptor, SQLSMALLINT number, SQLSMALLINT id, SQLPOINTER value,
                               InText text)
{
    const Field *header = find_field(header_fields, id), *field = header ? header : find_field(record_fields, id);
    bool writable = field && (field->writable & descriptor->kind);
    if (header && writable)
        return set_header_field(descriptor, field, (intptr_t)value);
    if (!field || (!writable && descriptor->kind != DESCRIPTOR_IRD))
        return fail_for_field(descriptor, id);
    Record *record = edit_record(descriptor, number);
    if (!record)
        return SQL_ERROR;
    if (id == SQL_DESC_NAME)
        return set_parameter_name(descriptor, record, text);
    return set_record_field(descriptor, record, field, value);
}

SQLRETURN descriptor_set_outline(Descriptor *descriptor, SQLSMALLINT number, RecordOutline outline, SQLPOINTER data,
                                 SQLLEN *length, SQLLEN *indicator)
{
    Record *record = edit_record(descriptor, number);
    if (!record)
        return SQL_ERROR;
    set_verbose_type(record, outline.type, outline.subtype);
    record->octet_length = outline.octet_length;
    record->precision = outline.precision;
    record->scale = outline.scale;
    record->precision_chosen = true;
    record->octet_length_ptr = length;
    record->indicator_ptr = indicator;
    return set_data_pointer(descriptor, record, data);
}
