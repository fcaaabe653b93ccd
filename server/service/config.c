#include "service/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/available_memory.h"
#include "service/quantity.h"
#include "shared/ascii.h"
#include "shared/calendar.h"
#include "shared/number_text.h"
#include "shared/utf8.h"

#define PROJECT_PREFIX "project."

typedef enum SettingKind {
    SETTING_TEXT,
    SETTING_PATHS, /* may be repeated */
    SETTING_S3_URL,
    SETTING_S3_URLS, /* may be repeated */
    SETTING_FLAG,
    SETTING_COUNT,
    SETTING_SIZE,
    SETTING_DURATION,
    SETTING_CHOICE
} SettingKind;

typedef struct Setting {
    const char *key;
    SettingKind kind;
    size_t offset;
    const char *choices; /* in the order of their numbers */
} Setting;

static const Setting server_settings[] = {
    {"data_dir", SETTING_TEXT, offsetof(Config, data_directory)},
    {"spill_dir", SETTING_TEXT, offsetof(Config, spill_directory)},
    {"secret_key_file", SETTING_TEXT, offsetof(Config, secret_key_file)},
    {"import_dir", SETTING_PATHS, offsetof(Config, import_directories)},
    {"export_dir", SETTING_TEXT, offsetof(Config, export_directory)},
    {"trino_url", SETTING_PATHS, offsetof(Config, trino_urls)},
    {"odbc_dsn", SETTING_PATHS, offsetof(Config, odbc_dsns)},
    {"spark_launcher", SETTING_PATHS, offsetof(Config, spark_launchers)},
    {"spark_dir", SETTING_TEXT, offsetof(Config, spark_directory)},
    {"import_url", SETTING_S3_URLS, offsetof(Config, import_urls)},
    {"storage_url", SETTING_S3_URL, offsetof(Config, storage_url)},
    {"storage_cache_size", SETTING_SIZE, offsetof(Config, storage_cache_size)},
    {"storage_lease", SETTING_DURATION, offsetof(Config, storage_lease)},
    {"storage_poll", SETTING_DURATION, offsetof(Config, storage_poll)},
    {"s3_endpoint", SETTING_TEXT, offsetof(Config, s3.endpoint)},
    {"s3_region", SETTING_TEXT, offsetof(Config, s3.region)},
    {"s3_access_key", SETTING_TEXT, offsetof(Config, s3.access_key)},
    {"s3_secret_key", SETTING_TEXT, offsetof(Config, s3.secret_key)},
    {"s3_session_token", SETTING_TEXT, offsetof(Config, s3.session_token)},
    {"s3_ca_file", SETTING_TEXT, offsetof(Config, s3.ca_file)},
    {"s3_attempts", SETTING_COUNT, offsetof(Config, s3.attempts)},
    {"s3_timeout", SETTING_DURATION, offsetof(Config, s3.timeout)},
    {"listen", SETTING_TEXT, offsetof(Config, listen)},
    {"tls_cert", SETTING_TEXT, offsetof(Config, tls_certificate)},
    {"tls_key", SETTING_TEXT, offsetof(Config, tls_key)},
    {"behind_tls_proxy", SETTING_FLAG, offsetof(Config, behind_tls_proxy)},
    {"max_connections", SETTING_COUNT, offsetof(Config, max_connections)},
    {"max_request_size", SETTING_SIZE, offsetof(Config, max_request_size)},
    {"max_upload_size", SETTING_SIZE, offsetof(Config, max_upload_size)},
    {"idle_timeout", SETTING_DURATION, offsetof(Config, idle_timeout)},
    {"request_timeout", SETTING_DURATION, offsetof(Config, request_timeout)},
    {"session_timeout", SETTING_DURATION, offsetof(Config, session_timeout)},
    {"mode", SETTING_CHOICE, offsetof(Config, mode), "all, query, job"},
    {"log_level", SETTING_CHOICE, offsetof(Config, log_level), "debug, info, warning, error"},
    {"threads", SETTING_COUNT, offsetof(Config, threads)},
    {"server_memory", SETTING_SIZE, offsetof(Config, server_memory)},
    {"cache_size", SETTING_SIZE, offsetof(Config, cache_size)},
    {"history_size", SETTING_SIZE, offsetof(Config, history_size)},
    {"audit_log_size", SETTING_SIZE, offsetof(Config, audit_log_size)},
};

static const Setting limit_settings[] = {
    {"query_memory", SETTING_SIZE, offsetof(Limits, query_memory)},
    {"query_timeout", SETTING_DURATION, offsetof(Limits, query_timeout)},
    {"max_scanned_rows", SETTING_COUNT, offsetof(Limits, max_scanned_rows)},
    {"max_scanned_bytes", SETTING_SIZE, offsetof(Limits, max_scanned_bytes)},
    {"max_returned_rows", SETTING_COUNT, offsetof(Limits, max_returned_rows)},
    {"max_running_queries", SETTING_COUNT, offsetof(Limits, max_running_queries)},
    {"max_queued_queries", SETTING_COUNT, offsetof(Limits, max_queued_queries)},
    {"slow_query_time", SETTING_DURATION, offsetof(Limits, slow_query_time)},
    {"cache", SETTING_FLAG, offsetof(Limits, cache)},
};

void config_init(Config *config)
{
    *config = (Config){
        .storage_cache_size = UINT64_C(20) << 30,
        .storage_lease = 20 * MICROS_PER_SECOND,
        .storage_poll = 250 * MICROS_PER_MILLI,
        .s3 = {.attempts = 8, .timeout = 5 * MICROS_PER_SECOND},
        .listen = "127.0.0.1:7070",
        .max_connections = 1000,
        .max_request_size = 256 << 20,
        .max_upload_size = UINT64_C(64) << 30,
        .idle_timeout = MICROS_PER_HOUR,
        .request_timeout = 30 * MICROS_PER_SECOND,
        .session_timeout = 8 * MICROS_PER_HOUR,
        .log_level = LEVEL_INFO,
        .server_memory = available_memory() / 4 * 3,
        .cache_size = 256 << 20,
        .history_size = 4 << 20,
        .audit_log_size = 1 << 30,
        .limits = {.max_queued_queries = 100, .slow_query_time = 10 * MICROS_PER_SECOND, .cache = true},
    };
}

static bool parse_choice(const char *choices, const char *text, int *number)
{
    for (*number = 0; *choices; ++*number) {
        size_t length = strcspn(choices, ",");
        if (ascii_equal_ignoring_case((String){choices, length}, string_of(text)))
            return true;
        choices += length + strspn(choices + length, ", ");
    }
    return false;
}

static bool parse_count(const char *text, uint64_t *count)
{
    int64_t number;
    if (parse_integer(string_of(text), &number) != PARSE_OK || number < 0)
        return false;
    *count = (uint64_t)number;
    return true;
}

static bool expect(Context *cx, bool is_valid, const Setting *setting, const char *value, const char *form)
{
    return is_valid || reject(cx, SQLSTATE_BAD_ARGUMENT, "%s cannot be \"%s\": expected %s", setting->key, value, form);
}

static bool store(Context *cx, const Setting *setting, void *base, const char *value)
{
    void *field = (char *)base + setting->offset;
    switch (setting->kind) {
    case SETTING_TEXT:
        *(const char **)field = arena_text(cx, string_of(value));
        break;
    case SETTING_PATHS:
        list_push(cx, (TextList *)field, arena_text(cx, string_of(value)));
        break;
    case SETTING_S3_URL:
        *(const char **)field = s3_url_checked(cx, value);
        break;
    case SETTING_S3_URLS:
        list_push(cx, (TextList *)field, s3_url_checked(cx, value));
        break;
    case SETTING_FLAG:
        return expect(cx, parse_boolean(string_of(value), field) == PARSE_OK, setting, value, "on or off");
    case SETTING_COUNT:
        return expect(cx, parse_count(value, field), setting, value, "a whole number");
    case SETTING_SIZE:
        return expect(cx, parse_size(value, field), setting, value, "a size such as 500MB");
    case SETTING_DURATION:
        return expect(cx, parse_duration(value, field), setting, value, "a time such as 250ms or 30s");
    case SETTING_CHOICE:
        return expect(cx, parse_choice(setting->choices, value, field), setting, value, setting->choices);
    }
    return expect(cx, *value, setting, value, "some text") &&
           expect(cx, !text_starts_with(value, "~/"), setting, value, "a full path, since only a shell expands ~") &&
           !failed(cx);
}

static const Setting *find_setting(const Setting *settings, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(settings[i].key, key) == 0)
            return &settings[i];
    return NULL;
}

const Limits *config_limits(const Config *config, const char *project)
{
    for (size_t i = 0; i < config->projects.count; i++)
        if (strcasecmp(config->projects.items[i].project, project) == 0)
            return &config->projects.items[i].limits;
    return &config->limits;
}

/* `key` is NAME.setting. A project starts from the server's limits as they then stand. */
static bool set_for_project(Context *cx, Config *config, const char *key, const char *value)
{
    const char *dot = strrchr(key, '.');
    const Setting *setting = dot ? find_setting(limit_settings, COUNT_OF(limit_settings), dot + 1) : NULL;
    if (!setting)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "unknown project setting \"" PROJECT_PREFIX "%s\"", key);
    const char *project = arena_text(cx, (String){key, (size_t)(dot - key)});
    if (!project)
        return false;
    if (config_limits(config, project) == &config->limits &&
        !list_push(cx, &config->projects, (ProjectLimits){project, config->limits}))
        return false;
    return store(cx, setting, (Limits *)config_limits(config, project), value);
}

static bool is_project_key(const char *key)
{
    return text_starts_with(key, PROJECT_PREFIX);
}

bool config_set(Context *cx, Config *config, const char *key, const char *value)
{
    if (is_project_key(key))
        return set_for_project(cx, config, key + strlen(PROJECT_PREFIX), value);
    const Setting *setting = find_setting(server_settings, COUNT_OF(server_settings), key);
    if (setting)
        return store(cx, setting, config, value);
    setting = find_setting(limit_settings, COUNT_OF(limit_settings), key);
    if (setting)
        return store(cx, setting, &config->limits, value);
    return reject(cx, SQLSTATE_BAD_ARGUMENT, "unknown setting \"%s\"", key);
}

/* A comment begins with # at the start of the line or after a blank. */
static String without_comment(const char *line)
{
    size_t length = 0;
    while (line[length] && !(line[length] == '#' && (length == 0 || ascii_is_blank(line[length - 1]))))
        length++;
    return ascii_trim((String){line, length});
}

static bool unquote(Context *cx, String *value)
{
    if (value->length == 0 || (value->data[0] != '"' && value->data[0] != '\''))
        return true;
    if (value->length < 2 || value->data[value->length - 1] != value->data[0])
        return reject(cx, SQLSTATE_BAD_ARGUMENT,
                      "the value's quote is not closed before the comment or the line's end");
    *value = (String){value->data + 1, value->length - 2};
    return true;
}

static bool apply_line(Context *cx, Config *config, String line, bool for_projects)
{
    const char *equals = memchr(line.data, '=', line.length);
    if (!equals)
        return line.length == 0 || reject(cx, SQLSTATE_BAD_ARGUMENT, "expected key = value");
    size_t key_length = (size_t)(equals - line.data);
    String written = ascii_trim((String){equals + 1, line.length - key_length - 1});
    if (!unquote(cx, &written))
        return false;
    const char *key = arena_text(cx, ascii_trim((String){line.data, key_length})), *value = arena_text(cx, written);
    return key && value && (is_project_key(key) != for_projects || config_set(cx, config, key, value));
}

static bool apply_lines(Context *cx, Config *config, TextList lines, const char *path, bool for_projects)
{
    for (size_t i = 0; i < lines.count && !failed(cx); i++)
        if (!apply_line(cx, config, without_comment(lines.items[i]), for_projects))
            context_prefix_error(cx, "%s:%zu", path, i + 1);
    return !failed(cx);
}

/* The file may be a pipe, so it is read once. */
static bool read_lines(Context *cx, const char *path, TextList *lines)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    while (file && !failed(cx) && getline(&line, &capacity, file) >= 0)
        list_push(cx, lines, arena_text(cx, utf8_without_byte_order_mark(string_of(line))));
    if (!file || ferror(file))
        context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot read %s: %s", path, strerror(errno));
    free(line);
    if (file)
        (void)fclose(file);
    return !failed(cx);
}

bool config_read_file(Context *cx, Config *config, const char *path)
{
    TextList lines = {0};
    /* Projects come second, so that they inherit the server's limits wherever those stand in the file. */
    return read_lines(cx, path, &lines) && apply_lines(cx, config, lines, path, false) &&
           apply_lines(cx, config, lines, path, true);
}
