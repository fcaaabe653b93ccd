/* CREATE, ALTER and DROP SOURCE. */
#include "service/source/statements.h"
#include "service/quantity.h"

#include <strings.h>

#include "catalog/secret.h"
#include "service/ddl/support.h"
#include "service/options.h"
#include "shared/calendar.h"
#include "shared/number_text.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 3600
};

/* NULL where the kind has no such setting. */
static const char *const option_names[SOURCE_KIND_COUNT][SOURCE_SETTING_COUNT] = {
    [SOURCE_TRINO] = {"URL", "CATALOG", "USER", "PASSWORD", "TOKEN", "TLS_AUTHORITY"},
    [SOURCE_SPARK] = {"LAUNCHER", "CATALOG"},
    [SOURCE_ODBC] = {"DSN", NULL, "USER", "PASSWORD"},
};

const Source *statement_source(Statement *statement)
{
    const Object *object = statement_require_in_project(statement, OBJECT_SOURCE);
    return object ? source_of(statement->cx, object) : NULL;
}

/* A setting goes into a header or a connection string, where a line break would start another. */
static bool is_one_line(String text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.data[i] < ' ')
            return false;
    return true;
}

static bool read_option(Statement *statement, const AstOption *option, Source *source)
{
    Context *cx = statement->cx;
    const char *name = option->name.text;
    String value = option->value;
    for (size_t i = 0; i < SOURCE_SETTING_COUNT; i++) {
        if (!option_names[source->kind][i] || strcasecmp(name, option_names[source->kind][i]) != 0)
            continue;
        source->settings[i] = value.length ? value.data : NULL;
        bool is_secret = i == SOURCE_PASSWORD || i == SOURCE_TOKEN;
        return option_expect(cx, option, value.data && (i == SOURCE_TLS_AUTHORITY || is_one_line(value)),
                             "one line of text") &&
               (!is_secret || secret_seal(cx, statement->service->key_file, &source->settings[i]));
    }
    if (strcasecmp(name, "WRITABLE") == 0) {
        source->is_writable = true;
        return option_expect(cx, option, !value.data || parse_boolean(value, &source->is_writable) == PARSE_OK,
                             "TRUE or FALSE");
    }
    if (strcasecmp(name, "TIMEOUT") != 0)
        return reject_at(cx, option->span, SQLSTATE_BAD_ARGUMENT, "a source from %s has no option %s",
                         source_kind_name(source->kind), name);
    uint64_t micros = 0;
    bool is_fit = value.data && parse_duration(value.data, &micros) && micros >= MICROS_PER_SECOND &&
                  micros <= 7 * MICROS_PER_DAY;
    source->timeout_seconds = (uint32_t)(micros / MICROS_PER_SECOND);
    return option_expect(cx, option, is_fit, "a time from '1s' to '7d'");
}

static bool check_settings(Context *cx, const Source *source)
{
    const char *const *settings = source->settings;
    if (!settings[SOURCE_ADDRESS])
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "a source from %s needs the option %s", source_kind_name(source->kind),
                      option_names[source->kind][SOURCE_ADDRESS]);
    if (source->kind != SOURCE_TRINO)
        return true;
    const char *url = settings[SOURCE_ADDRESS];
    bool has_tls = text_starts_with(url, "https://");
    return options_require(
               cx, (has_tls || text_starts_with(url, "http://")) && !strpbrk(url, "@?#") && url[strlen(url) - 1] != '/',
               "option URL takes an address such as 'https://host:8443'") &&
           options_require(cx, settings[SOURCE_CATALOG], "a source from Trino needs the option CATALOG") &&
           options_require(cx, settings[SOURCE_USER] || settings[SOURCE_TOKEN],
                           "a source from Trino needs a USER or a TOKEN") &&
           options_require(cx, !settings[SOURCE_PASSWORD] || !settings[SOURCE_TOKEN],
                           "give a PASSWORD or a TOKEN, not both") &&
           options_require(
               cx, has_tls || !(settings[SOURCE_PASSWORD] || settings[SOURCE_TOKEN] || settings[SOURCE_TLS_AUTHORITY]),
               "PASSWORD, TOKEN and TLS_AUTHORITY need a URL that starts with https");
}

static bool read_options(Statement *statement, Source *source)
{
    AstOptionList options = statement->ast->options;
    for (size_t i = 0; i < options.count; i++)
        if (!read_option(statement, &options.items[i], source) || !option_check_once(statement->cx, options, i))
            return false;
    return check_settings(statement->cx, source);
}

static bool read_kind(Context *cx, AstName word, SourceKind *kind)
{
    for (*kind = 0; *kind < SOURCE_KIND_COUNT; ++*kind)
        if (strcasecmp(word.text, source_kind_name(*kind)) == 0)
            return true;
    return reject_at(cx, word.span, SQLSTATE_SYNTAX, "a source is from TRINO, SPARK or ODBC");
}

bool run_create_source(Statement *statement)
{
    Context *cx = statement->cx;
    const AstStatement *ast = statement->ast;
    const Object *existing = statement_find_in_project(statement, OBJECT_SOURCE);
    if (failed(cx))
        return false;
    if (ast->or_replace)
        return reject_at(cx, ast->span, SQLSTATE_NOT_SUPPORTED, "a source is changed with ALTER SOURCE");
    if (existing)
        return ast->if_not_exists ||
               reject(cx, SQLSTATE_OBJECT_EXISTS, "source \"%s\" already exists", ast->name.items[0].text);
    Source source = {database_new_id(statement->service->database), statement->project->id, ast->name.items[0].text,
                     .timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    return read_kind(cx, ast->source_kind, &source.kind) && read_options(statement, &source) &&
           remote_probe(cx, &source) && transaction_put_source(cx, statement->transaction, &source);
}

/* Only a change to the login is tried out, so that the rest can be changed while the source is down. */
bool run_alter_source(Statement *statement)
{
    Context *cx = statement->cx;
    const Source *original = statement_source(statement);
    if (!original)
        return !failed(cx);
    Source source = *original;
    if (!read_options(statement, &source))
        return false;
    if (!texts_equal(source.settings[SOURCE_CATALOG], original->settings[SOURCE_CATALOG]))
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "a source cannot change its CATALOG: create another");
    bool has_new_login = false;
    for (SourceSetting setting = 0; setting < SOURCE_SETTING_COUNT; setting++)
        has_new_login |= !texts_equal(source.settings[setting], original->settings[setting]);
    if (has_new_login && !remote_probe(cx, &source))
        return false;
    if (source.dialect != original->dialect)
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "a source cannot become another kind of database: create another");
    return transaction_put_source(cx, statement->transaction, &source);
}

bool run_drop_source(Statement *statement)
{
    const Source *source = statement_source(statement);
    return source ? transaction_drop(statement->cx, statement->transaction, source->id, statement->ast->cascade)
                  : !failed(statement->cx);
}
