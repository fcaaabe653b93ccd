#include "http/query_body.h"
#include "shared/utf8.h"
#include "shared/value_text.h"

static const struct {
    const char *name;
    TypeId type;
} java_classes[] = {
    {"java.lang.Boolean", TYPE_BOOLEAN}, {"java.lang.Byte", TYPE_TINYINT},       {"java.lang.Short", TYPE_SMALLINT},
    {"java.lang.Integer", TYPE_INTEGER}, {"java.lang.Long", TYPE_BIGINT},        {"java.lang.Float", TYPE_REAL},
    {"java.lang.Double", TYPE_DOUBLE},   {"java.math.BigDecimal", TYPE_DECIMAL}, {"java.lang.String", TYPE_VARCHAR},
    {"java.sql.Date", TYPE_DATE},        {"java.sql.Time", TYPE_TIME},           {"java.sql.Timestamp", TYPE_TIMESTAMP},
    {"java.lang.Object", TYPE_NULL},
};

static bool read_text(Context *cx, const cJSON *json, size_t number, String *text)
{
    if (cJSON_IsString(json)) {
        *text = string_of(json->valuestring);
        return true;
    }
    char *digits = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "hex"));
    size_t length = digits ? strlen(digits) : 0;
    *text = (String){digits, length / 2};
    return (digits && parse_hex((String){digits, length}, digits) == PARSE_OK) ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "parameter %zu must be a string, null or {\"hex\": ...}", number);
}

static const Expr *read_string(Context *cx, Type type, String text, size_t number)
{
    if (text.length > VALUE_MAX_BYTES)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "parameter %zu is longer than %d bytes", number, VALUE_MAX_BYTES);
    if (type_is_text(type) && !utf8_is_valid(text))
        return fail(cx, SQLSTATE_BAD_ENCODING, "parameter %zu is not valid UTF-8", number);
    /* Kernels may read past the end of a value, which only an arena allows. */
    Value value = {.string = text};
    return value_keep(cx, &cx->arena, PHYSICAL_STRING, &value) ? expr_constant(cx, type, value) : NULL;
}

static const Expr *read_scalar(Context *cx, Type type, String text, size_t number)
{
    unsigned precision, scale;
    ParseStatus status = type.id == TYPE_DECIMAL ? measure_decimal(text, &precision, &scale) : PARSE_OK;
    if (type.id == TYPE_DECIMAL && parse_gave_value(status))
        type = type_decimal(precision, scale);
    Cell cell = {0};
    if (parse_gave_value(status))
        status = type.id == TYPE_NULL ? PARSE_MALFORMED : parse_value(type, text, &cell);
    if (!parse_gave_value(status)) {
        const char *overflow = type_is_datetime(type) ? SQLSTATE_DATETIME_OVERFLOW : SQLSTATE_OUT_OF_RANGE;
        const char *malformed = type_is_datetime(type) ? SQLSTATE_BAD_DATETIME : SQLSTATE_BAD_CAST;
        String shown = utf8_truncate(text, 100);
        return fail(cx, status == PARSE_OVERFLOW ? overflow : malformed, "parameter %zu: '%.*s' is not a valid %s",
                    number, (int)shown.length, shown.data, type_name(type));
    }
    Value value = {0};
    memcpy(&value, &cell, sizeof cell);
    return expr_constant(cx, type_with_nullable(type, false), value);
}

const Expr *query_parameter_of_text(Context *cx, TypeId id, String text, size_t number)
{
    Type type = type_with_nullable(type_of(id), false);
    return physical_of(type) == PHYSICAL_STRING ? read_string(cx, type, text, number)
                                                : read_scalar(cx, type, text, number);
}

static const Expr *read_value(Context *cx, TypeId id, const cJSON *json, size_t number)
{
    Type type = type_of(id == TYPE_CHAR ? TYPE_VARCHAR : id);
    if (!json || cJSON_IsNull(json))
        return expr_null(cx, id == TYPE_DECIMAL ? type_decimal(1, 0) : type);
    String text;
    return read_text(cx, json, number, &text) ? query_parameter_of_text(cx, type.id, text, number) : NULL;
}

static const Expr *read_java_parameter(Context *cx, const cJSON *json, size_t number)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "className"));
    for (size_t i = 0; name && i < COUNT_OF(java_classes); i++)
        if (strcmp(java_classes[i].name, name) == 0)
            return read_value(cx, java_classes[i].type, cJSON_GetObjectItemCaseSensitive(json, "value"), number);
    return fail(cx, SQLSTATE_BAD_ARGUMENT, "the className of parameter %zu is missing or not supported", number);
}

static bool read_java_parameters(Context *cx, const cJSON *list, Parameters *parameters)
{
    ExprList values = {0};
    for (const cJSON *item = list->child; item && !failed(cx); item = item->next)
        list_push(cx, &values, read_java_parameter(cx, item, values.count + 1));
    *parameters = (Parameters){values.items, values.count, 1};
    return !failed(cx);
}

static const TypeId *read_types(Context *cx, const cJSON *names, size_t count)
{
    TypeId *types = arena_array(cx, TypeId, count);
    size_t i = 0;
    for (const cJSON *name = names->child; types && name; name = name->next, i++)
        if (!cJSON_IsString(name) || !type_find(string_of(name->valuestring), &types[i]))
            return fail(cx, SQLSTATE_BAD_ARGUMENT, "parameter %zu has an unknown type", i + 1);
    return types;
}

static bool read_typed_parameters(Context *cx, const cJSON *names, const cJSON *rows, Parameters *parameters)
{
    if (!cJSON_IsArray(names) || !cJSON_IsArray(rows))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "parameterTypes and parameterRows must both be arrays");
    size_t count = (size_t)cJSON_GetArraySize(names), row_count = 0;
    const TypeId *types = read_types(cx, names, count);
    if (!types)
        return false;
    ExprList values = {0};
    for (const cJSON *row = rows->child; row && !failed(cx); row = row->next, row_count++) {
        if (!cJSON_IsArray(row) || (size_t)cJSON_GetArraySize(row) != count)
            return reject(cx, SQLSTATE_WRONG_PARAMETER_COUNT, "each of parameterRows must have %zu values", count);
        size_t i = 0;
        for (const cJSON *item = row->child; item && !failed(cx); item = item->next, i++)
            list_push(cx, &values, read_value(cx, types[i], item, i + 1));
    }
    *parameters = (Parameters){values.items, row_count ? count : 0, row_count};
    return !failed(cx);
}

bool query_parameters_read(Context *cx, const cJSON *body, Parameters *parameters)
{
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(body, "parameterTypes");
    if (names)
        return read_typed_parameters(cx, names, cJSON_GetObjectItemCaseSensitive(body, "parameterRows"), parameters);
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(body, "params");
    if (cJSON_IsArray(list))
        return read_java_parameters(cx, list, parameters);
    return !list || cJSON_IsNull(list) || reject(cx, SQLSTATE_BAD_ARGUMENT, "params must be an array");
}
