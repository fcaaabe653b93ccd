#include "sql/build.h"

#include "shared/type_table.h"

#include <strings.h>

/* Standard names, then those of ODBC (after its SQL_ prefix), Hive, PostgreSQL and Phoenix. Phoenix's unsigned types
 * have the range of the signed ones. */
static const struct {
    const char *name;
    TypeId id;
} type_names[] = {
    {"BOOLEAN", TYPE_BOOLEAN},
    {"TINYINT", TYPE_TINYINT},
    {"SMALLINT", TYPE_SMALLINT},
    {"INTEGER", TYPE_INTEGER},
    {"INT", TYPE_INTEGER},
    {"BIGINT", TYPE_BIGINT},
    {"DECIMAL", TYPE_DECIMAL},
    {"DEC", TYPE_DECIMAL},
    {"NUMERIC", TYPE_DECIMAL},
    {"REAL", TYPE_REAL},
    {"FLOAT", TYPE_DOUBLE},
    {"DOUBLE", TYPE_DOUBLE},
    {"CHAR", TYPE_CHAR},
    {"CHARACTER", TYPE_CHAR},
    {"NCHAR", TYPE_CHAR},
    {"VARCHAR", TYPE_VARCHAR},
    {"NVARCHAR", TYPE_VARCHAR},
    {"BINARY", TYPE_VARBINARY},
    {"VARBINARY", TYPE_VARBINARY},
    {"DATE", TYPE_DATE},
    {"TIME", TYPE_TIME},
    {"TIMESTAMP", TYPE_TIMESTAMP},
    {"BIT", TYPE_BOOLEAN},
    {"WCHAR", TYPE_CHAR},
    {"WVARCHAR", TYPE_VARCHAR},
    {"LONGVARCHAR", TYPE_VARCHAR},
    {"WLONGVARCHAR", TYPE_VARCHAR},
    {"LONGNVARCHAR", TYPE_VARCHAR},
    {"LONGVARBINARY", TYPE_VARBINARY},
    {"TYPE_DATE", TYPE_DATE},
    {"TYPE_TIME", TYPE_TIME},
    {"TYPE_TIMESTAMP", TYPE_TIMESTAMP},
    {"INTERVAL_YEAR_TO_MONTH", TYPE_INTERVAL_YEAR_MONTH},
    {"INTERVAL_DAY_TO_SECOND", TYPE_INTERVAL_DAY_SECOND},
    {"STRING", TYPE_VARCHAR},
    {"LONG", TYPE_BIGINT},
    {"DATETIME", TYPE_TIMESTAMP},
    {"BOOL", TYPE_BOOLEAN},
    {"TEXT", TYPE_VARCHAR},
    {"BYTEA", TYPE_VARBINARY},
    {"BLOB", TYPE_VARBINARY},
    {"INT2", TYPE_SMALLINT},
    {"INT4", TYPE_INTEGER},
    {"INT8", TYPE_BIGINT},
    {"FLOAT4", TYPE_REAL},
    {"FLOAT8", TYPE_DOUBLE},
};

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static TypeId find_type(AstName name)
{
    const char *word = after_prefix(after_prefix(name.text, "SQL_"), "UNSIGNED_");
    for (size_t i = 0; i < COUNT_OF(type_names); i++)
        if (strcasecmp(word, type_names[i].name) == 0)
            return type_names[i].id;
    return TYPE_NULL;
}

bool is_type_name(AstName name)
{
    return find_type(name) != TYPE_NULL;
}

static Type refuse_type(Parser *parser, AstName name, const char *problem)
{
    context_record_error(parser->cx, name.span, SQLSTATE_SYNTAX, "type %s %s", name.text, problem);
    return type_of(TYPE_NULL);
}

static Type decimal_type(Parser *parser, AstName name, TypeSize size)
{
    if (size.precision == 0 || size.precision > DECIMAL_MAX_PRECISION)
        return refuse_type(parser, name, "needs a precision from 1 to 38");
    if (size.scale > size.precision)
        return refuse_type(parser, name, "cannot have a scale above its precision");
    return type_decimal((unsigned)MAX(size.precision, 0), (unsigned)MAX(size.scale, 0));
}

Type build_type(Parser *parser, AstName name, bool varying, TypeSize size)
{
    enum {
        REAL_MANTISSA_BITS = 24
    };
    Type type = type_of(find_type(name));
    parser->interval_fields[0].text = NULL;
    bool has_fraction = (type.id == TYPE_TIME || type.id == TYPE_TIMESTAMP) && size.precision >= 0;
    parser->dropped_digits = has_fraction ? (uint8_t)MAX(TIME_FRACTION_DIGITS - size.precision, 0) : 0;
    if (type.id == TYPE_NULL)
        return refuse_type(parser, name, "is not known");
    if (type.id == TYPE_DECIMAL)
        return decimal_type(parser, name, size);
    if (size.scale >= 0)
        return refuse_type(parser, name, "has no scale");
    if (varying && type.id != TYPE_CHAR && type.id != TYPE_VARBINARY)
        return refuse_type(parser, name, "cannot be VARYING");
    if (varying && type.id == TYPE_CHAR)
        type.id = TYPE_VARCHAR;
    if (type_is_text(type) || type.id == TYPE_VARBINARY) {
        if (size.precision == 0)
            return refuse_type(parser, name, "needs a length of at least 1");
        type.precision = (uint32_t)MAX(size.precision, LENGTH_UNBOUNDED);
    }
    if (name_is(name, "FLOAT") && size.precision > 0 && size.precision <= REAL_MANTISSA_BITS)
        type.id = TYPE_REAL;
    return type;
}

bool is_interval_unit(AstName word)
{
    static const char *const units[] = {"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (name_is(word, units[i]))
            return true;
    return false;
}

Type build_interval_type(Parser *parser, AstName unit, AstName last_unit)
{
    parser->interval_fields[0] = unit;
    parser->interval_fields[1] = last_unit;
    if (name_is(unit, "YEAR") || name_is(unit, "MONTH"))
        return type_of(TYPE_INTERVAL_YEAR_MONTH);
    if (name_is(unit, "DAY") || name_is(unit, "HOUR") || name_is(unit, "MINUTE") || name_is(unit, "SECOND"))
        return type_of(TYPE_INTERVAL_DAY_SECOND);
    return refuse_type(parser, unit, "is not a field of an interval");
}
