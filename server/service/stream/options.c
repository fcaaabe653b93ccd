#include "service/stream/options.h"

#include <strings.h>

#include "function/time/time_zone.h"
#include "service/ddl/support.h"
#include "service/options.h"
#include "service/quantity.h"
#include "shared/ascii.h"
#include "shared/calendar.h"
#include "sql/parser.h"

#define FIELD_PREFIX "FIELD."
#define TOPIC_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

enum {
    MAX_TOPIC_LENGTH = 249
};

static const char *const kafka_options[KAFKA_SETTING_COUNT] = {
    [KAFKA_BROKERS] = "BROKERS",
    [KAFKA_TOPIC] = "TOPIC",
    [KAFKA_SECURITY_PROTOCOL] = "SECURITY_PROTOCOL",
    [KAFKA_SASL_MECHANISM] = "SASL_MECHANISM",
    [KAFKA_SASL_USER] = "SASL_USER",
    [KAFKA_SASL_PASSWORD] = "SASL_PASSWORD",
    [KAFKA_TLS_AUTHORITY] = "TLS_AUTHORITY",
    [KAFKA_TLS_CERTIFICATE] = "TLS_CERTIFICATE",
    [KAFKA_TLS_KEY] = "TLS_KEY",
};

static bool is_named(const AstOption *option, const char *name)
{
    return strcasecmp(option->name.text, name) == 0;
}

static bool find_column(Context *cx, const Table *table, AstName name, StoredColumnId *column)
{
    ptrdiff_t position = find_column_at(cx, table, path_of_name(&name));
    if (position >= 0)
        *column = table->columns.items[position].id;
    return position >= 0;
}

/* Rows are deleted by this, so a number alone is not taken for seconds, nor '6m' for minutes when it may be months. */
static bool read_retention(const char *text, int64_t *retention)
{
    String spelled = ascii_trim(string_of(text));
    char last = spelled.length > 0 ? ascii_upper(spelled.data[spelled.length - 1]) : '\0';
    uint64_t micros = 0;
    bool is_read = ascii_is_letter(last) && last != 'M' && parse_duration(text, &micros);
    *retention = (int64_t)micros;
    return is_read && *retention >= MICROS_PER_SECOND && *retention <= MAX_RETENTION;
}

static bool read_table_name(Context *cx, const AstOption *option, AstPath *name)
{
    const AstTable *named = parse_from_clause(cx, option->value);
    if (!named || !option_expect(cx, option, named->kind == AST_TABLE_NAMED, "the name of a table"))
        return false;
    *name = named->path;
    return true;
}

/* KAFKA_SETTING_COUNT for an option that is none of them. */
static KafkaSetting kafka_setting_of(const AstOption *option)
{
    KafkaSetting setting = 0;
    while (setting < KAFKA_SETTING_COUNT && !is_named(option, kafka_options[setting]))
        setting++;
    return setting;
}

static bool read_option(Context *cx, const AstOption *option, const Table *table, StreamDefinition *stream,
                        AstPath *dead_letters)
{
    const char *name = option->name.text, *value = option->value.data;
    if (!option_expect(cx, option, value && *value, "a value"))
        return false;
    KafkaSetting setting = kafka_setting_of(option);
    if (setting < KAFKA_SETTING_COUNT) {
        stream->kafka.values[setting] = value;
        return true;
    }
    if (strncasecmp(name, FIELD_PREFIX, strlen(FIELD_PREFIX)) == 0) {
        FieldMapping mapping = {.path = value};
        return find_column(cx, table, (AstName){name + strlen(FIELD_PREFIX), option->span}, &mapping.column) &&
               list_push(cx, &stream->mappings, mapping);
    }
    if (is_named(option, "TIME_COLUMN"))
        return find_column(cx, table, (AstName){value, option->span}, &stream->time_column);
    if (is_named(option, "TIME_UNIT"))
        return option_expect(cx, option,
                             time_unit_find(option->value, &stream->epoch_unit) &&
                                 stream->epoch_unit >= UNIT_MICROSECOND && stream->epoch_unit <= UNIT_SECOND,
                             "'seconds', 'milliseconds' or 'microseconds'");
    if (is_named(option, "TIME_ZONE")) {
        stream->zone = value;
        return time_zone_find(cx, option->value, &(const TimeZone *){NULL});
    }
    if (is_named(option, "START")) {
        stream->from_latest = strcasecmp(value, "latest") == 0;
        return option_expect(cx, option, stream->from_latest || strcasecmp(value, "earliest") == 0,
                             "'earliest' or 'latest'");
    }
    if (is_named(option, "RETENTION"))
        return option_expect(cx, option, read_retention(value, &stream->retention),
                             "a number of seconds, minutes, hours, days or weeks, such as '30 days'");
    if (is_named(option, "DEAD_LETTERS"))
        return read_table_name(cx, option, dead_letters);
    return reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "a stream has no option %s", name);
}

/* Credentials imply the protocol that uses and protects them. */
static bool settle_security(Context *cx, KafkaSettings *kafka)
{
    const char **values = kafka->values, *mechanism = values[KAFKA_SASL_MECHANISM];
    bool has_login = mechanism || values[KAFKA_SASL_USER] || values[KAFKA_SASL_PASSWORD];
    bool has_tls = values[KAFKA_TLS_AUTHORITY] || values[KAFKA_TLS_CERTIFICATE] || values[KAFKA_TLS_KEY];
    if (!values[KAFKA_SECURITY_PROTOCOL])
        values[KAFKA_SECURITY_PROTOCOL] = has_login ? "sasl_ssl" : has_tls ? "ssl" : "plaintext";
    const char *protocol = values[KAFKA_SECURITY_PROTOCOL];
    return options_require(cx,
                           !mechanism || strcmp(mechanism, "PLAIN") == 0 || strcmp(mechanism, "SCRAM-SHA-256") == 0 ||
                               strcmp(mechanism, "SCRAM-SHA-512") == 0,
                           "option SASL_MECHANISM takes 'PLAIN', 'SCRAM-SHA-256' or 'SCRAM-SHA-512'") &&
           options_require(
               cx, strcasestr(protocol, "sasl") ? values[KAFKA_SASL_USER] && values[KAFKA_SASL_PASSWORD] : !has_login,
               "SASL needs SASL_USER, SASL_PASSWORD, and SECURITY_PROTOCOL 'sasl_ssl' or 'sasl_plaintext'") &&
           options_require(cx, !has_tls || strcasestr(protocol, "ssl"),
                           "TLS needs SECURITY_PROTOCOL 'ssl' or 'sasl_ssl'");
}

static bool check_definition(Context *cx, const Table *table, StreamDefinition *stream)
{
    const char *topic = stream->kafka.values[KAFKA_TOPIC];
    if (!topic || !stream->kafka.values[KAFKA_BROKERS])
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "a stream needs the options BROKERS and TOPIC");
    TypeId time_type = stream_time_type(stream, table);
    return options_require(cx, strlen(topic) <= MAX_TOPIC_LENGTH && !topic[strspn(topic, TOPIC_CHARACTERS)],
                           "a topic's name has up to 249 letters, digits, dots, underscores and hyphens") &&
           options_require(cx,
                           !stream->time_column || time_type == TYPE_TIMESTAMP || time_type == TYPE_BIGINT ||
                               time_type == TYPE_VARCHAR,
                           "the TIME_COLUMN must be a TIMESTAMP, a BIGINT or a VARCHAR") &&
           options_require(cx, !stream->retention || time_type == TYPE_TIMESTAMP,
                           "RETENTION needs a TIME_COLUMN that is a TIMESTAMP") &&
           settle_security(cx, &stream->kafka) && kafka_check_settings(cx, &stream->kafka) &&
           stream_message_rows(cx, stream, table);
}

bool stream_options_read(Statement *statement, const Table *table, StreamDefinition *stream, AstPath *dead_letters)
{
    Context *cx = statement->cx;
    AstOptionList options = statement->ast->options;
    stream->epoch_unit = UNIT_MILLISECOND;
    stream->zone = project_setting(statement->project, SETTING_TIME_ZONE);
    for (size_t i = 0; i < options.count; i++)
        if (!read_option(cx, &options.items[i], table, stream, dead_letters) || !option_check_once(cx, options, i))
            return false;
    return check_definition(cx, table, stream) && stream_secrets_seal(cx, statement->service->key_file, &stream->kafka);
}

bool stream_login_change(Statement *statement, KafkaSettings *kafka)
{
    Context *cx = statement->cx;
    AstOptionList options = statement->ast->options;
    KafkaSettings given = {0};
    for (size_t i = 0; i < options.count; i++) {
        const AstOption *option = &options.items[i];
        KafkaSetting setting = kafka_setting_of(option);
        if (setting == KAFKA_SETTING_COUNT || setting == KAFKA_BROKERS || setting == KAFKA_TOPIC)
            return reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT,
                             "only SECURITY_PROTOCOL and the SASL and TLS options of a stream can be changed");
        if (!option_expect(cx, option, option->value.data, "a value") || !option_check_once(cx, options, i))
            return false;
        given.values[setting] = option->value.length ? option->value.data : NULL;
        kafka->values[setting] = NULL; /* a secret that is replaced needs no key */
    }
    if (!stream_secrets_open(cx, statement->service->key_file, kafka))
        return false;
    for (size_t i = 0; i < KAFKA_SETTING_COUNT; i++)
        if (given.values[i])
            kafka->values[i] = given.values[i];
    return settle_security(cx, kafka) && kafka_check_settings(cx, kafka) &&
           stream_secrets_seal(cx, statement->service->key_file, kafka);
}
