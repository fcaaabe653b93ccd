/* descriptor.h: the four kinds of descriptor. An IRD holds no records: they are made from the result's fields when
 * asked for. */
#pragma once
#include "driver/connection.h"
#include "driver/odbc_types.h"

/* An application descriptor serves as ARD or APD. */
typedef enum DescriptorKind {
    DESCRIPTOR_APPLICATION = 1,
    DESCRIPTOR_IRD = 2,
    DESCRIPTOR_IPD = 4
} DescriptorKind;

enum {
    PARAMETER_NAME_SIZE = 129,
    DEFAULT_LEADING_PRECISION = 2
};

/* The members are ODBC's SQL_DESC_ fields. */
typedef struct Record {
    SQLSMALLINT concise_type, type, datetime_interval_code, precision, scale;
    SQLINTEGER datetime_interval_precision, num_prec_radix;
    SQLULEN length;
    SQLLEN octet_length;

    SQLPOINTER data_ptr;
    SQLLEN *indicator_ptr, *octet_length_ptr;
    bool precision_chosen; /* the application has set the precision or scale since the type */

    SQLSMALLINT parameter_type, nullable, unnamed, is_unsigned, fixed_prec_scale, rowver, searchable, updatable;
    SQLINTEGER case_sensitive, auto_unique_value;
    SQLLEN display_size;
    const char *name, *type_name, *literal_prefix, *literal_suffix; /* NULL is empty */
    const char *base_column_name, *table_name, *schema_name, *catalog_name;
    char parameter_name[PARAMETER_NAME_SIZE];
} Record;

struct Descriptor {
    Handle handle;
    DescriptorKind kind;
    Connection *connection;
    Statement *statement; /* NULL if the application allocated it */
    Descriptor *next;
    uint64_t version; /* rises with every change to records or bind type */

    SQLSMALLINT alloc_type, count;
    SQLINTEGER bind_type;
    SQLULEN array_size;
    SQLUSMALLINT *array_status_ptr;
    SQLLEN *bind_offset_ptr;
    SQLULEN *rows_processed_ptr;
    Bytes records;
};

/* Records count from 1. */
static inline Record *descriptor_record(const Descriptor *descriptor, size_t number)
{
    return (Record *)descriptor->records.data + number - 1;
}

static inline bool record_is_bound(const Record *record)
{
    return record->data_ptr || record->indicator_ptr || record->octet_length_ptr;
}

/* Where a bound buffer is for a row of an array; NULL stays NULL. `size` is its element's in column-wise binding. */
static inline void *descriptor_address(const Descriptor *descriptor, void *first, size_t size, size_t row)
{
    if (!first)
        return NULL;
    size_t stride = descriptor->bind_type ? (size_t)descriptor->bind_type : size;
    return (char *)first + (descriptor->bind_offset_ptr ? *descriptor->bind_offset_ptr : 0) + row * stride;
}

/* descriptor.c */
void descriptor_init(Descriptor *descriptor, DescriptorKind kind, Connection *connection, Statement *statement);
void descriptor_destroy(Descriptor *descriptor);
SQLRETURN descriptor_allocate(Connection *connection, SQLHANDLE *result);
SQLRETURN descriptor_free(Descriptor *descriptor);
/* False if memory has run out. */
bool descriptor_set_count(Descriptor *descriptor, SQLSMALLINT count);
/* A record to change, added if need be. NULL if memory has run out. */
Record *descriptor_edit(Descriptor *descriptor, SQLSMALLINT number);
/* Sets the three type fields, and resets those that depend on them. */
void record_set_concise_type(Record *record, SQLSMALLINT code);
SQLRETURN descriptor_copy(Descriptor *source, Descriptor *target);

/* descriptor_fields.c */
/* The basic fields, as SQLGetDescRec and SQLSetDescRec pass them. */
typedef struct RecordOutline {
    SQLSMALLINT type, subtype, precision, scale, nullable;
    SQLLEN octet_length;
} RecordOutline;

SQLRETURN descriptor_get_field(Descriptor *descriptor, SQLSMALLINT number, SQLSMALLINT id, Output output);
SQLRETURN descriptor_set_field(Descriptor *descriptor, SQLSMALLINT number, SQLSMALLINT id, SQLPOINTER value,
                               InText text);
SQLRETURN descriptor_get_outline(Descriptor *descriptor, SQLSMALLINT number, Output name, RecordOutline *outline);
SQLRETURN descriptor_set_outline(Descriptor *descriptor, SQLSMALLINT number, RecordOutline outline, SQLPOINTER data,
                                 SQLLEN *length, SQLLEN *indicator);
/* SQLColAttribute's view of a result column's record. */
SQLRETURN record_get_attribute(void *handle, const Record *record, SQLUSMALLINT id, Output text, SQLLEN *number);
