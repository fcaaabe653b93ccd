#include "function/signature.h"

#include "function/coercion.h"

#define BIT(id) (1U << TYPE_##id)

enum {
    INTEGERS = BIT(TINYINT) | BIT(SMALLINT) | BIT(INTEGER) | BIT(BIGINT),
    EXACTS = INTEGERS | BIT(DECIMAL),
    FLOATS = BIT(REAL) | BIT(DOUBLE),
    TEXTS = BIT(CHAR) | BIT(VARCHAR),
    DATETIMES = BIT(DATE) | BIT(TIME) | BIT(TIMESTAMP),
    INTERVALS = BIT(INTERVAL_YEAR_MONTH) | BIT(INTERVAL_DAY_SECOND),
    EVERYTHING = (1U << TYPE_COUNT) - 1
};

struct ParameterClass {
    const char *word;
    TypeId type;      /* of a result, and of an argument that has to be converted */
    unsigned kept;    /* types that are taken as they are */
    unsigned widened; /* types that convert safely */
    unsigned forced;  /* types that convert as a last resort */
    int reluctance;   /* decides between overloads that all need a conversion */
};

enum {
    CLASS_SAME,
    CLASS_FIRST,
    CLASS_UNIT
};

static const ParameterClass classes[] = {
    [CLASS_SAME] = {"same", TYPE_NULL, EVERYTHING}, /* all such arguments take their common type */
    [CLASS_FIRST] = {"first"},                      /* a result of the type of the first argument that is no unit */
    [CLASS_UNIT] = {"unit", TYPE_VARCHAR, TEXTS},
    {"any", TYPE_NULL, EVERYTHING},
    {"boolean", TYPE_BOOLEAN, BIT(BOOLEAN), 0, TEXTS | INTEGERS, 6},
    {"integer", TYPE_INTEGER, INTEGERS, 0, TEXTS | EXACTS | FLOATS, 5},
    {"bigint", TYPE_BIGINT, INTEGERS},
    {"exact", TYPE_INTEGER, EXACTS},
    {"decimal", TYPE_DECIMAL},
    {"double", TYPE_DOUBLE, FLOATS, EXACTS, TEXTS, 1},
    {"number", TYPE_DOUBLE, EXACTS | FLOATS, 0, TEXTS, 1},
    {"text", TYPE_VARCHAR, TEXTS, 0, EXACTS | FLOATS | DATETIMES | INTERVALS | BIT(BOOLEAN), 6},
    {"binary", TYPE_VARBINARY, BIT(VARBINARY)},
    {"date", TYPE_DATE, BIT(DATE), 0, TEXTS | BIT(TIMESTAMP), 4},
    {"time", TYPE_TIME, BIT(TIME)},
    {"timestamp", TYPE_TIMESTAMP, BIT(TIMESTAMP), BIT(DATE), TEXTS, 4},
    {"datetime", TYPE_TIMESTAMP, DATETIMES, 0, TEXTS, 4},
    {"interval", TYPE_INTERVAL_DAY_SECOND, INTERVALS},
    {"year_month", TYPE_INTERVAL_YEAR_MONTH, BIT(INTERVAL_YEAR_MONTH)},
    {"day_second", TYPE_INTERVAL_DAY_SECOND, BIT(INTERVAL_DAY_SECOND)},
};

static bool skip(const char **text, const char *expected)
{
    bool found = text_starts_with(*text, expected);
    *text += found ? strlen(expected) : 0;
    return found;
}

static const ParameterClass *read_class(const char **text)
{
    String word = {*text, strcspn(*text, " ,?.")};
    *text += word.length;
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (string_equal(word, string_of(classes[i].word)))
            return &classes[i];
    return NULL;
}

bool signature_parse(const char *text, Signature *signature)
{
    *signature = (Signature){0};
    while (!skip(&text, "-> ")) {
        const ParameterClass *class = read_class(&text);
        if (!class || signature->count == SIGNATURE_MAX_PARAMETERS)
            return false;
        signature->parameters[signature->count++] = class;
        signature->required += !skip(&text, "?");
        signature->repeats = skip(&text, "...");
        text += strspn(text, ", ");
    }
    signature->result = read_class(&text);
    return signature->result && *text == '\0';
}

static const ParameterClass *class_at(const Signature *signature, size_t place)
{
    return signature->parameters[MIN(place, signature->count - 1)];
}

bool signature_takes_unit(const Signature *signature, size_t place)
{
    return class_at(signature, place) == &classes[CLASS_UNIT];
}

static int class_distance(const ParameterClass *class, Type type)
{
    enum {
        WIDENING = 1,
        FORCING = 100
    };
    unsigned bit = 1U << type.id;
    if (type.id == TYPE_NULL || (class->kept & bit))
        return 0;
    if (class->widened & bit)
        return WIDENING;
    return class->forced & bit ? FORCING + class->reluctance : -1;
}

static bool find_common_type(const Signature *signature, const Binding *binding, Type *common)
{
    *common = type_of(TYPE_NULL);
    for (size_t i = 0; i < binding->count; i++)
        if (class_at(signature, i) == &classes[CLASS_SAME] && !type_common(*common, binding->types[i], common))
            return false;
    return true;
}

int signature_distance(const Signature *signature, const Binding *binding)
{
    if (binding->count < signature->required || (binding->count > signature->count && !signature->repeats))
        return -1;
    int total = 0;
    for (size_t i = 0; i < binding->count; i++) {
        int distance = class_distance(class_at(signature, i), binding->types[i]);
        if (distance < 0 || (signature_takes_unit(signature, i) && !binding->constants[i]))
            return -1;
        total += distance;
    }
    Type common;
    return find_common_type(signature, binding, &common) ? total : -1;
}

static Type converted_type(const ParameterClass *class, Type type)
{
    if (class->kept & 1U << type.id)
        return type;
    return type_of(class->type == TYPE_INTEGER && type.id != TYPE_NULL ? TYPE_BIGINT : class->type);
}

/* An untyped argument is taken to be like the others of its class. */
static Type stand_in(const Signature *signature, const Binding *binding, size_t place)
{
    for (size_t i = 0; binding->types[place].id == TYPE_NULL && i < MIN(binding->count, signature->count); i++)
        if (class_at(signature, i) == class_at(signature, place) && type_is_numeric(binding->types[i]))
            return binding->types[i];
    return binding->types[place];
}

void signature_bind(const Signature *signature, Binding *binding)
{
    Type common;
    find_common_type(signature, binding, &common);
    for (size_t i = 0; i < binding->count; i++) {
        const ParameterClass *class = class_at(signature, i);
        Type own = stand_in(signature, binding, i);
        binding->types[i] = class == &classes[CLASS_SAME] ? common : converted_type(class, own);
    }
    if (signature->result == &classes[CLASS_FIRST])
        binding->result = binding->types[signature_takes_unit(signature, 0)];
    else
        binding->result = signature->result == &classes[CLASS_SAME] ? common : type_of(signature->result->type);
}
