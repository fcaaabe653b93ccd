#include "http/query_body.h"

#include "base/clock.h"
#include "shared/ascii.h"

#define TOGGLE "DEBUG_TOGGLE_"

static bool is_word(String text, const char *word)
{
    return ascii_equal_ignoring_case(ascii_trim(text), string_of(word));
}

static NameCasing casing_named(String name)
{
    if (is_word(name, "UNCHANGED"))
        return CASING_UNCHANGED;
    if (is_word(name, "TO_LOWER"))
        return CASING_LOWER;
    return is_word(name, "TO_UPPER") ? CASING_UPPER : CASING_DEFAULT;
}

/* Java's properties text: a key=value on each line. */
static void read_calcite_properties(const char *text, Toggles *toggles)
{
    while (*text) {
        size_t length = strcspn(text, "\r\n"), key_length = strcspn(text, "=\r\n");
        String key = {text, key_length}, value = {text + key_length + 1, length - MIN(key_length + 1, length)};
        if (is_word(key, "caseSensitive"))
            toggles->case_sensitive = is_word(value, "true");
        else if (is_word(key, "unquotedCasing"))
            toggles->parse.unquoted_casing = casing_named(value);
        else if (is_word(key, "quotedCasing"))
            toggles->parse.quoted_casing = casing_named(value);
        else if (is_word(key, "quoting"))
            toggles->parse.bracket_quotes = is_word(value, "BRACKET");
        text += length + (text[length] != '\0');
    }
}

static StopAfter stage_named(Context *cx, const char *name)
{
    static const char *const names[] = {[STOP_AFTER_SCAN] = "SCAN",
                                        [STOP_AFTER_FILTER] = "SCAN_FILTER",
                                        [STOP_AFTER_AGGREGATE] = "SCAN_FILTER_AGGR",
                                        [STOP_NEVER] = "SCAN_FILTER_AGGR_CHECKMEM"};
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (strcmp(names[i], name) == 0)
            return (StopAfter)i;
    if (name)
        context_record_error(cx, (Span){0}, SQLSTATE_BAD_ARGUMENT, "unknown " TOGGLE "COPROCESSOR_BEHAVIOR");
    return STOP_NEVER;
}

static void read_toggles(Context *cx, const cJSON *map, Toggles *toggles)
{
    if (!cJSON_IsObject(map)) {
        json_wrong_form(cx, map, "an object");
        return;
    }
    uint64_t timeout_millis = json_count(cx, map, TOGGLE "QUERY_TIMEOUT");
    toggles->timeout = MIN(timeout_millis, (uint64_t)INT32_MAX * 1000) * MICROS_PER_MILLI;
    toggles->max_rows = json_count(cx, map, "ATTR_STATEMENT_MAX_ROWS");
    toggles->describe_only = json_flag(cx, map, TOGGLE "PREPARE_ONLY", false);
    toggles->no_cache = json_flag(cx, map, TOGGLE "DISABLE_QUERY_CACHE", false);
    toggles->no_skip_scan = json_flag(cx, map, TOGGLE "DISABLE_FUZZY_KEY", false);
    toggles->no_indexes = json_flag(cx, map, "DISABLE_INDEXES", false);
    toggles->forced_model = json_text(cx, map, TOGGLE "HIT_CUBE");
    toggles->stop_after = stage_named(cx, json_text(cx, map, TOGGLE "COPROCESSOR_BEHAVIOR"));
    const char *properties = json_text(cx, map, "JDBC_CLIENT_CALCITE_PROPS");
    if (properties)
        read_calcite_properties(properties, toggles);
}

static bool read_fields(Context *cx, const cJSON *json, QueryBody *body)
{
    Request *request = &body->request;
    const char *sql = json_text(cx, json, "sql"), *compression = json_text(cx, json, "compression");
    request->sql = sql ? string_of(sql) : (String){0};
    request->project = json_text(cx, json, "project");
    request->time_zone = json_text(cx, json, "timeZone");
    request->label = json_text(cx, json, "stopId");
    request->session = json_text(cx, json, "session");
    request->session_required = json_flag(cx, json, "sessionRequired", false);
    request->close_session = json_flag(cx, json, "closeSession", false);
    request->manual_commit = !json_flag(cx, json, "autocommit", true);
    request->toggles.default_limit = json_count(cx, json, "limit");
    request->toggles.default_offset = json_count(cx, json, "offset");
    body->compress = compression && strcmp(compression, "lz4") == 0;
    const cJSON *toggles = json_member(json, "backdoorToggles");
    if (toggles)
        read_toggles(cx, toggles, &request->toggles);
    request->toggles.no_indexes |= json_flag(cx, json, "forcedToPushDown", false);
    return !failed(cx) && query_parameters_read(cx, json, &request->parameters);
}

bool query_body_read(Context *cx, String text, QueryBody *body)
{
    const cJSON *json = json_body_read(cx, text);
    return json && read_fields(cx, json, body);
}
