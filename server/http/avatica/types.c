#include "http/avatica/types.h"

#include "base/base64.h"
#include "base/clock.h"
#include "http/query_body.h"
#include "shared/value_text.h"

static const struct {
    Avatica__Rep rep;
    char *class_name;
} java_types[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = {AVATICA__REP__BOOLEAN, "java.lang.Boolean"},
    [TYPE_TINYINT] = {AVATICA__REP__BYTE, "java.lang.Byte"},
    [TYPE_SMALLINT] = {AVATICA__REP__SHORT, "java.lang.Short"},
    [TYPE_INTEGER] = {AVATICA__REP__INTEGER, "java.lang.Integer"},
    [TYPE_BIGINT] = {AVATICA__REP__LONG, "java.lang.Long"},
    [TYPE_DECIMAL] = {AVATICA__REP__BIG_DECIMAL, "java.math.BigDecimal"},
    [TYPE_REAL] = {AVATICA__REP__FLOAT, "java.lang.Float"},
    [TYPE_DOUBLE] = {AVATICA__REP__DOUBLE, "java.lang.Double"},
    [TYPE_CHAR] = {AVATICA__REP__STRING, "java.lang.String"},
    [TYPE_VARCHAR] = {AVATICA__REP__STRING, "java.lang.String"},
    [TYPE_VARBINARY] = {AVATICA__REP__BYTE_STRING, "[B"},
    [TYPE_DATE] = {AVATICA__REP__INTEGER, "java.sql.Date"},
    [TYPE_TIME] = {AVATICA__REP__INTEGER, "java.sql.Time"},
    [TYPE_TIMESTAMP] = {AVATICA__REP__LONG, "java.sql.Timestamp"},
};

static const TypeId parameter_types[] = {
    [AVATICA__REP__PRIMITIVE_BOOLEAN] = TYPE_BOOLEAN,
    [AVATICA__REP__PRIMITIVE_BYTE] = TYPE_TINYINT,
    [AVATICA__REP__PRIMITIVE_CHAR] = TYPE_VARCHAR,
    [AVATICA__REP__PRIMITIVE_SHORT] = TYPE_SMALLINT,
    [AVATICA__REP__PRIMITIVE_INT] = TYPE_INTEGER,
    [AVATICA__REP__PRIMITIVE_LONG] = TYPE_BIGINT,
    [AVATICA__REP__PRIMITIVE_FLOAT] = TYPE_REAL,
    [AVATICA__REP__PRIMITIVE_DOUBLE] = TYPE_DOUBLE,
    [AVATICA__REP__BOOLEAN] = TYPE_BOOLEAN,
    [AVATICA__REP__BYTE] = TYPE_TINYINT,
    [AVATICA__REP__CHARACTER] = TYPE_VARCHAR,
    [AVATICA__REP__SHORT] = TYPE_SMALLINT,
    [AVATICA__REP__INTEGER] = TYPE_INTEGER,
    [AVATICA__REP__LONG] = TYPE_BIGINT,
    [AVATICA__REP__FLOAT] = TYPE_REAL,
    [AVATICA__REP__DOUBLE] = TYPE_DOUBLE,
    [AVATICA__REP__JAVA_SQL_TIME] = TYPE_TIME,
    [AVATICA__REP__JAVA_SQL_TIMESTAMP] = TYPE_TIMESTAMP,
    [AVATICA__REP__JAVA_SQL_DATE] = TYPE_DATE,
    [AVATICA__REP__JAVA_UTIL_DATE] = TYPE_TIMESTAMP,
    [AVATICA__REP__BYTE_STRING] = TYPE_VARBINARY,
    [AVATICA__REP__STRING] = TYPE_VARCHAR,
    [AVATICA__REP__NUMBER] = TYPE_DECIMAL,
    [AVATICA__REP__BIG_DECIMAL] = TYPE_DECIMAL,
};

static Type reported_type(Type type)
{
    if (!java_types[type.id].class_name)
        type.id = TYPE_VARCHAR;
    return type;
}

Avatica__Rep avatica_rep(Type type)
{
    return java_types[reported_type(type).id].rep;
}

static char *copy_name(Context *cx, String name)
{
    return name.length ? arena_text(cx, name) : "";
}

static Avatica__Column *describe_column(Context *cx, const FrameField *field, size_t position)
{
    Type type = reported_type(field->type);
    Avatica__ScalarType *scalar =
        message_new(cx, Avatica__ScalarType, scalar_type, type_table[type.id].jdbc_code, (char *)type_name(type),
                    type.id == TYPE_DECIMAL ? AVATICA__REP__NUMBER : avatica_rep(type));
    return message_new(
        cx, Avatica__Column, column, .ordinal = (int32_t)position, .case_sensitive = type_is_text(type),
        .searchable = true, .nullable = type.nullable, .signed_ = type_is_numeric(type),
        .display_size = (int32_t)MIN(type_display_size(type, INT32_MAX), (uint32_t)INT32_MAX),
        .label = copy_name(cx, field->name),
        .column_name = copy_name(cx, field->column.length ? field->column : field->name),
        .schema_name = copy_name(cx, field->schema), .precision = (int32_t)type_column_size(type, INT32_MAX),
        .scale = MAX(type_decimal_digits(type), 0), .table_name = copy_name(cx, field->table), .catalog_name = "",
        .read_only = true, .column_class_name = java_types[type.id].class_name, .type = scalar);
}

static Avatica__Parameter *describe_parameter(Context *cx, const FrameField *field, size_t position)
{
    Type type = reported_type(field->type);
    return message_new(cx, Avatica__Parameter, parameter, type_is_numeric(type),
                       (int32_t)type_column_size(type, INT32_MAX), MAX(type_decimal_digits(type), 0),
                       type_table[type.id].jdbc_code, (char *)type_name(type), java_types[type.id].class_name,
                       arena_printf(cx, "?%zu", position + 1));
}

Avatica__Signature *avatica_signature(Context *cx, const Result *result, String sql)
{
    Avatica__Column **columns = arena_array(cx, Avatica__Column *, result->column_count);
    for (size_t i = 0; columns && i < result->column_count; i++)
        columns[i] = describe_column(cx, &result->columns[i], i);
    Avatica__Parameter **parameters = arena_array(cx, Avatica__Parameter *, result->parameter_count);
    for (size_t i = 0; parameters && i < result->parameter_count; i++)
        parameters[i] = describe_parameter(cx, &result->parameters[i], i);
    Avatica__CursorFactory *rows_as_lists =
        message_new(cx, Avatica__CursorFactory, cursor_factory, AVATICA__CURSOR_FACTORY__STYLE__LIST);
    Avatica__Signature *signature =
        message_new(cx, Avatica__Signature, signature, result->column_count, columns, copy_name(cx, sql),
                    result->parameter_count, parameters, rows_as_lists,
                    result->column_count ? AVATICA__SIGNATURE__KIND__SELECT : AVATICA__SIGNATURE__KIND__OTHER_DML);
    return failed(cx) ? NULL : signature;
}

/* What JSON would have sent, but that binary stays raw. */
static String text_of_protobuf(const Avatica__TypedValue *value, TypeId id, char buffer[NUMBER_TEXT_SIZE])
{
    if (id == TYPE_BOOLEAN)
        return string_of(value->bool_value ? "true" : "false");
    if (id == TYPE_VARBINARY)
        return string_of_binary(value->bytes_value);
    if (id == TYPE_VARCHAR || value->type == AVATICA__REP__BIG_DECIMAL)
        return string_of_binary(value->string_value);
    if (id == TYPE_DOUBLE)
        return (String){buffer, format_double(value->double_value, buffer)};
    if (id != TYPE_REAL)
        return (String){buffer, format_integer(value->number_value, buffer)};
    float real;
    memcpy(&real, &(uint32_t){(uint32_t)value->number_value}, sizeof real);
    return (String){buffer, format_real(real, buffer)};
}

/* Dates count days, and the others milliseconds. */
static const Expr *read_datetime(Context *cx, TypeId id, String text, size_t number)
{
    Value value = {0};
    if (parse_integer(text, &value.integer) != PARSE_OK)
        return fail(cx, SQLSTATE_BAD_DATETIME, "parameter %zu must be a whole number", number);
    if (__builtin_mul_overflow(value.integer, id == TYPE_DATE ? 1 : MICROS_PER_MILLI, &value.integer) ||
        value.integer < type_table[id].minimum || value.integer > type_table[id].maximum)
        return fail(cx, SQLSTATE_DATETIME_OVERFLOW, "parameter %zu is outside the range of %s", number,
                    type_table[id].name);
    return expr_constant(cx, type_with_nullable(type_of(id), false), value);
}

const Expr *avatica_parameter(Context *cx, const Avatica__TypedValue *value, bool is_json, size_t number)
{
    if (value->is_unset)
        return fail(cx, SQLSTATE_WRONG_PARAMETER_COUNT, "parameter %zu is not set", number);
    if (is_json ? !value->value.data : value->is_null || value->type == AVATICA__REP__NULL)
        return expr_null(cx, type_of(TYPE_NULL));
    TypeId id = (size_t)value->type < COUNT_OF(parameter_types) ? parameter_types[value->type] : TYPE_NULL;
    if (id == TYPE_NULL)
        return fail(cx, SQLSTATE_NOT_SUPPORTED, "the type of parameter %zu is not supported", number);
    char buffer[NUMBER_TEXT_SIZE];
    String text = is_json ? string_of_binary(value->value) : text_of_protobuf(value, id, buffer);
    if (type_is_datetime(type_of(id)))
        return read_datetime(cx, id, text, number);
    if (is_json && id == TYPE_VARBINARY && !base64_decode(cx, &text))
        return fail(cx, SQLSTATE_BAD_CAST, "parameter %zu is not valid base64", number);
    return query_parameter_of_text(cx, id, text, number);
}
