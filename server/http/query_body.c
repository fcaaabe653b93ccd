#include "http/query_body.h"

#include "base/clock.h"
#include "shared/ascii.h"
#include "shared/number_text.h"
#include "shared/utf8.h"

#define TOGGLE "DEBUG_TOGGLE_"

enum {
    NODE_BYTES = sizeof(cJSON) + 32 /* with its name and a short value */
};

static void wrong_form(Context *cx, const cJSON *member, const char *form)
{
    context_record_error(cx, (Span){0}, SQLSTATE_BAD_ARGUMENT, "\"%s\" in the request must be %s", member->string,
                         form);
}

static const cJSON *member_of(const cJSON *object, const char *name)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(member) ? NULL : member;
}

static const char *text_member(Context *cx, const cJSON *object, const char *name)
{
    const cJSON *member = member_of(object, name);
    if (member && !cJSON_IsString(member))
        wrong_form(cx, member, "a string");
    return cJSON_GetStringValue(member);
}

/* Toggles spell their flags and numbers as strings. */
static bool flag_member(Context *cx, const cJSON *object, const char *name, bool otherwise)
{
    const cJSON *member = member_of(object, name);
    if (!member)
        return otherwise;
    bool flag = cJSON_IsTrue(member);
    if (!cJSON_IsBool(member) &&
        !(cJSON_IsString(member) && parse_boolean(string_of(member->valuestring), &flag) == PARSE_OK))
        wrong_form(cx, member, "true or false");
    return flag;
}

static uint64_t count_member(Context *cx, const cJSON *object, const char *name)
{
    const cJSON *member = member_of(object, name);
    if (!member)
        return 0;
    int64_t count = -1;
    if (cJSON_IsNumber(member) && member->valuedouble >= 0 && member->valuedouble < 0x1p63)
        count = (int64_t)member->valuedouble;
    else if (cJSON_IsString(member) && parse_integer(string_of(member->valuestring), &count) != PARSE_OK)
        count = -1;
    if (count < 0)
        wrong_form(cx, member, "a whole number that is not negative");
    return (uint64_t)MAX(count, 0);
}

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
        wrong_form(cx, map, "an object");
        return;
    }
    uint64_t timeout_millis = count_member(cx, map, TOGGLE "QUERY_TIMEOUT");
    toggles->timeout = MIN(timeout_millis, (uint64_t)INT32_MAX * 1000) * MICROS_PER_MILLI;
    toggles->max_rows = count_member(cx, map, "ATTR_STATEMENT_MAX_ROWS");
    toggles->describe_only = flag_member(cx, map, TOGGLE "PREPARE_ONLY", false);
    toggles->no_cache = flag_member(cx, map, TOGGLE "DISABLE_QUERY_CACHE", false);
    toggles->no_skip_scan = flag_member(cx, map, TOGGLE "DISABLE_FUZZY_KEY", false);
    toggles->no_indexes = flag_member(cx, map, "DISABLE_INDEXES", false);
    toggles->forced_model = text_member(cx, map, TOGGLE "HIT_CUBE");
    toggles->stop_after = stage_named(cx, text_member(cx, map, TOGGLE "COPROCESSOR_BEHAVIOR"));
    const char *properties = text_member(cx, map, "JDBC_CLIENT_CALCITE_PROPS");
    if (properties)
        read_calcite_properties(properties, toggles);
}

static bool read_fields(Context *cx, const cJSON *json, QueryBody *body)
{
    Request *request = &body->request;
    const char *sql = text_member(cx, json, "sql"), *compression = text_member(cx, json, "compression");
    request->sql = sql ? string_of(sql) : (String){0};
    request->project = text_member(cx, json, "project");
    request->time_zone = text_member(cx, json, "timeZone");
    request->session = text_member(cx, json, "session");
    request->session_required = flag_member(cx, json, "sessionRequired", false);
    request->close_session = flag_member(cx, json, "closeSession", false);
    request->manual_commit = !flag_member(cx, json, "autocommit", true);
    request->toggles.default_limit = count_member(cx, json, "limit");
    request->toggles.default_offset = count_member(cx, json, "offset");
    body->compress = compression && strcmp(compression, "lz4") == 0;
    const cJSON *toggles = member_of(json, "backdoorToggles");
    if (toggles)
        read_toggles(cx, toggles, &request->toggles);
    return !failed(cx) && query_parameters_read(cx, json, &request->parameters);
}

/* cJSON would cut a string at a zero, which could turn one statement into another. */
static bool has_zero(String text)
{
    const char *end = text.data + text.length;
    for (const char *at = text.data; at < end && (at = memchr(at, '\\', (size_t)(end - at))); at += 2)
        if (end - at >= 6 && memcmp(at, "\\u0000", 6) == 0)
            return true;
    return memchr(text.data, '\0', text.length) != NULL;
}

/* At most what the tree will take. */
static size_t tree_bytes(String text)
{
    size_t nodes = 1;
    for (size_t i = 0; i < text.length; i++)
        nodes += (size_t)((text.data[i] == ',') | (text.data[i] == '['));
    return text.length + nodes * NODE_BYTES;
}

typedef struct Tree {
    cJSON *root;
    Budget *budget;
    size_t bytes;
} Tree;

static void free_tree(void *argument)
{
    Tree *tree = argument;
    cJSON_Delete(tree->root);
    budget_release(tree->budget, tree->bytes);
}

static const cJSON *parse_object(Context *cx, String text)
{
    Tree *tree = arena_new(cx, Tree);
    if (!tree)
        return NULL;
    *tree = (Tree){.budget = cx->arena.budget, .bytes = tree_bytes(text)};
    if (!budget_charge(tree->budget, tree->bytes)) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    const char *end = text.data;
    tree->root = cJSON_ParseWithLengthOpts(text.data, text.length, &end, false);
    if (!context_defer(cx, free_tree, tree))
        return NULL;
    if (!cJSON_IsObject(tree->root) || end != text.data + text.length)
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "the request is not a JSON object (at byte %td)", end - text.data);
    return tree->root;
}

bool query_body_read(Context *cx, String text, QueryBody *body)
{
    text = ascii_trim(text);
    if (text.length == 0)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "the request has no body");
    if (!utf8_is_valid(text))
        return reject(cx, SQLSTATE_BAD_ENCODING, "the request is not valid UTF-8");
    if (has_zero(text))
        return reject(cx, SQLSTATE_BAD_ENCODING, "the request holds a zero character; send such text as a parameter");
    const cJSON *json = parse_object(cx, text);
    return json && read_fields(cx, json, body);
}
