#include "driver/options.h"
#include "shared/ascii.h"
#include "shared/number_text.h"
#include "shared/type_table.h"
#include <stdlib.h>

static const struct {
    const char *key, *synonym, *preset;
} known[OPTION_COUNT] = {
    [OPTION_DSN] = {"DSN"},
    [OPTION_DRIVER] = {"Driver"},
    [OPTION_SERVER] = {"Server", "Host", "127.0.0.1"},
    [OPTION_PORT] = {"Port", NULL, "7070"},
    [OPTION_PROJECT] = {"Project", "Database", "default"},
    [OPTION_UID] = {"UID", "User"},
    [OPTION_PWD] = {"PWD", "Password"},
    [OPTION_SSL] = {"SSL"},
    [OPTION_CA_FILE] = {"CAFile"},
    [OPTION_PROXY] = {"Proxy"},
    [OPTION_MAX_ROWS] = {"MaxRows", NULL, "0"},
    [OPTION_QUERY_TIMEOUT] = {"QueryTimeout", NULL, "0"},
    [OPTION_TIME_ZONE] = {"TimeZone"},
    [OPTION_CACHE] = {"Cache"},
    [OPTION_INDEXES] = {"Indexes"},
    [OPTION_TEXT_SIZE] = {"TextSize", NULL, "4000"},
    [OPTION_COMPRESSION] = {"Compression"},
    [OPTION_KYLIN] = {"Kylin"},
    [OPTION_LOG_FILE] = {"LogFile"},
};

const char *option_key(Option option)
{
    return known[option].key;
}

const char *options_find(const Options *options, Option option)
{
    const char *value = options->values[option];
    return value && *value ? value : known[option].preset;
}

const char *options_get(const Options *options, Option option)
{
    const char *value = options_find(options, option);
    return value ? value : "";
}

void options_set(Options *options, Option option, String value)
{
    char *copy = malloc(value.length + 1);
    if (!copy) {
        options->failed = true;
        return;
    }
    memcpy(copy, value.data, value.length);
    copy[value.length] = '\0';
    free(options->values[option]);
    options->values[option] = copy;
}

static bool is_word(String text, const char *word)
{
    return word && ascii_equal_ignoring_case(text, string_of(word));
}

void options_add(Options *options, String key, String value)
{
    for (Option option = 0; option < OPTION_COUNT; option++)
        if (!options->values[option] && (is_word(key, known[option].key) || is_word(key, known[option].synonym)))
            options_set(options, option, value);
}

/* Returns the text up to one of `stops`, and leaves *at there. */
static String take_until(const char **at, const char *end, const char *stops)
{
    const char *start = *at;
    while (*at < end && !strchr(stops, **at))
        ++*at;
    return (String){start, (size_t)(*at - start)};
}

static bool take_value(const char **at, const char *end, Bytes *value)
{
    while (*at < end && ascii_is_blank(**at))
        ++*at;
    if (*at == end || **at != '{') {
        String bare = ascii_trim(take_until(at, end, ";"));
        bytes_append(value, bare.data, bare.length);
        return true;
    }
    for (++*at; *at < end; ++*at) {
        if (**at == '}' && (++*at == end || **at != '}'))
            return ascii_trim(take_until(at, end, ";")).length == 0;
        bytes_append(value, *at, 1);
    }
    return false;
}

bool options_parse(Options *options, String text)
{
    Bytes value = {0};
    bool sound = true;
    for (const char *at = text.data, *end = at + text.length; at < end && sound;) {
        String key = ascii_trim(take_until(&at, end, "=;"));
        if (at == end || *at++ == ';')
            continue;
        value.length = 0;
        sound = take_value(&at, end, &value);
        options_add(options, key, bytes_view(&value));
    }
    options->failed |= value.failed;
    bytes_free(&value);
    return sound;
}

void options_read_dsn(Options *options)
{
    const char *dsn = options_find(options, OPTION_DSN);
    Bytes value = {0};
    for (Option option = OPTION_SERVER; dsn && option < OPTION_COUNT; option++) {
        if (options->values[option])
            continue;
        value.length = 0;
        platform_read_dsn(dsn, known[option].key, &value);
        if (!value.length && known[option].synonym)
            platform_read_dsn(dsn, known[option].synonym, &value);
        if (value.length)
            options_set(options, option, bytes_view(&value));
    }
    options->failed |= value.failed;
    bytes_free(&value);
}

void options_write(const Options *options, Bytes *out)
{
    for (Option option = 0; option < OPTION_COUNT; option++) {
        const char *value = options->values[option];
        if (!value)
            continue;
        bool braced = strpbrk(value, ";{}=") || ascii_trim(string_of(value)).length != strlen(value);
        bytes_append_text(out, known[option].key);
        bytes_append_text(out, braced ? "={" : "=");
        for (; *value; value++)
            bytes_append(out, *value == '}' ? "}}" : value, *value == '}' ? 2 : 1);
        bytes_append_text(out, braced ? "};" : ";");
    }
}

static bool read_number(void *handle, const Options *options, Option option, int64_t least, int64_t most,
                        uint64_t *number)
{
    int64_t value;
    if (parse_integer(string_of(options_get(options, option)), &value) != PARSE_OK || value < least || value > most)
        return reject(handle, SQLSTATE_CANNOT_CONNECT, "%s must be a number from %lld to %lld", known[option].key,
                      (long long)least, (long long)most);
    *number = (uint64_t)value;
    return true;
}

/* Leaves *value alone if the option is not set. */
static bool read_switch(void *handle, const Options *options, Option option, bool *value)
{
    const char *text = options_find(options, option);
    if (text && parse_boolean(string_of(text), value) != PARSE_OK)
        return reject(handle, SQLSTATE_CANNOT_CONNECT, "%s must be on or off", known[option].key);
    return true;
}

static bool is_loopback(const char *host)
{
    bool numeric = host[strspn(host, "0123456789.")] == '\0';
    return is_word(string_of(host), "localhost") || strcmp(host, "::1") == 0 || strcmp(host, "[::1]") == 0 ||
           (numeric && strncmp(host, "127.", 4) == 0);
}

static bool write_url(void *handle, const char *host, uint64_t port, bool secure, Settings *settings)
{
    const char *colon = strchr(host, ':');
    bool bare_ipv6 = colon && host[0] != '[';
    int length = snprintf(settings->url, sizeof settings->url, bare_ipv6 ? "%s://[%s]:%u" : "%s://%s:%u",
                          secure ? "https" : "http", host, (unsigned)port);
    if (strpbrk(host, "/\\@?#, ") || (colon && colon == strrchr(host, ':')) || (size_t)length >= sizeof settings->url)
        return reject(handle, SQLSTATE_CANNOT_CONNECT, "Server must be a host name or address alone; see Port and SSL");
    return true;
}

bool options_interpret(void *handle, const Options *options, Settings *settings)
{
    if (options->failed)
        return reject_for_memory(handle);
    const char *host = options_get(options, OPTION_SERVER);
    bool remote = !is_loopback(host), secure = remote || options_find(options, OPTION_CA_FILE);
    uint64_t port = 0, text_size = 0;
    *settings = (Settings){.cache = true, .indexes = true, .compress = remote};
    bool sound = read_number(handle, options, OPTION_PORT, 1, UINT16_MAX, &port) &&
                 read_number(handle, options, OPTION_MAX_ROWS, 0, INT64_MAX, &settings->max_rows) &&
                 read_number(handle, options, OPTION_QUERY_TIMEOUT, 0, INT32_MAX, &settings->query_timeout) &&
                 read_number(handle, options, OPTION_TEXT_SIZE, 1, VALUE_MAX_BYTES, &text_size) &&
                 read_switch(handle, options, OPTION_SSL, &secure) &&
                 read_switch(handle, options, OPTION_CACHE, &settings->cache) &&
                 read_switch(handle, options, OPTION_INDEXES, &settings->indexes) &&
                 read_switch(handle, options, OPTION_KYLIN, &settings->kylin) &&
                 read_switch(handle, options, OPTION_COMPRESSION, &settings->compress);
    settings->text_size = (uint32_t)text_size;
    return sound && write_url(handle, host, port, secure, settings);
}

void options_free(Options *options)
{
    for (Option option = 0; option < OPTION_COUNT; option++)
        free(options->values[option]);
    *options = (Options){0};
}
