#include "source/remote/remote.h"

#include <curl/curl.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "catalog/secret.h"
#include "shared/calendar.h"
#include "source/remote/connector.h"
#include "source/remote/odbc_link.h"
#include "source/remote/trino.h"

static const Connector *const connectors[SOURCE_KIND_COUNT] = {&trino_connector, &spark_connector, &odbc_connector};

static RemoteRules server_rules;

void remote_start(RemoteRules rules)
{
    server_rules = rules;
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

void remote_stop(void)
{
    odbc_links_wait();
}

static void hide_secret(char *message, const char *secret)
{
    for (char *at = message; secret && (at = strstr(at, secret)); at++) {
        const char *rest = at + strlen(secret);
        *at = '*';
        memmove(at + 1, rest, strlen(rest) + 1);
    }
}

/* A driver or a proxy may repeat what it was sent. Always false. */
static bool blame(Context *cx, const Source *source)
{
    Error error = cx->error;
    hide_secret(error.message, source->settings[SOURCE_PASSWORD]);
    hide_secret(error.message, source->settings[SOURCE_TOKEN]);
    bool is_schema_error =
        strcmp(error.sqlstate, SQLSTATE_TABLE_NOT_FOUND) == 0 || strcmp(error.sqlstate, SQLSTATE_COLUMN_NOT_FOUND) == 0;
    context_clear_error(cx);
    return reject(cx, error.sqlstate, "source \"%s\"%s: %s", source->name,
                  is_schema_error ? " " REMOTE_SCHEMA_CHANGED : "", error.message);
}

/* A copy whose password and token can be sent. */
static Source *with_open_secrets(Context *cx, const Source *sealed)
{
    Source *source = arena_copy(cx, sealed, 1, sizeof *sealed);
    bool is_open = source &&
                   secret_open(cx, server_rules.key_file, "ALTER SOURCE", &source->settings[SOURCE_PASSWORD]) &&
                   secret_open(cx, server_rules.key_file, "ALTER SOURCE", &source->settings[SOURCE_TOKEN]);
    if (!is_open)
        blame(cx, sealed);
    return is_open ? source : NULL;
}

const char *spark_launcher_command(const RemoteRules *rules, const char *name)
{
    for (size_t i = 0; i < rules->spark_launchers.count; i++) {
        const char *rule = rules->spark_launchers.items[i];
        size_t length = strcspn(rule, " \t");
        if (rule[length] && string_equal((String){rule, length}, string_of(name)))
            return rule + length;
    }
    return NULL;
}

static bool lists(TextList names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

/* Asked at every use, since the configuration may have changed since the source was made. */
static bool check_allowed(Context *cx, const Source *source)
{
    static const char *const settings[SOURCE_KIND_COUNT] = {"trino_url", "spark_launcher", "odbc_dsn"};
    const char *address = source->settings[SOURCE_ADDRESS];
    bool is_allowed = source->kind == SOURCE_SPARK
                          ? spark_launcher_command(&server_rules, address) != NULL
                          : lists(source->kind == SOURCE_TRINO ? server_rules.trino_urls : server_rules.dsns, address);
    return is_allowed || reject(cx, SQLSTATE_ACCESS_DENIED, "no %s in the server's configuration allows its address",
                                settings[source->kind]);
}

static void start_waiting(RemoteQuery *query)
{
    query->gives_up_at = clock_monotonic() + query->source->timeout_seconds * MICROS_PER_SECOND;
}

bool query_may_wait(Context *cx, const RemoteQuery *query)
{
    return context_check(cx) &&
           (clock_monotonic() < query->gives_up_at ||
            reject(cx, SQLSTATE_TIMEOUT, "no answer within its TIMEOUT of %u s", query->source->timeout_seconds));
}

static void free_scratch(void *arena)
{
    arena_free(arena);
}

RemoteQuery *query_new(Context *cx, const Source *source, const Type *types, size_t count)
{
    RemoteQuery *query = check_allowed(cx, source) ? arena_new(cx, RemoteQuery) : NULL;
    if (!query)
        return NULL;
    *query = (RemoteQuery){source,
                           &server_rules,
                           arena_copy(cx, types, count, sizeof *types),
                           count,
                           arena_array(cx, Vector, count),
                           {.budget = cx->arena.budget},
                           .changed = -1};
    start_waiting(query);
    return !failed(cx) && context_defer(cx, free_scratch, &query->scratch) ? query : NULL;
}

RemoteQuery *query_start(Context *cx, const Source *source, const char *sql, const Type *types, size_t count)
{
    RemoteQuery *query = sql ? query_new(cx, source, types, count) : NULL;
    return query && connectors[source->kind]->start(cx, query, (RemoteStatement){sql}) ? query : NULL;
}

bool query_next(Context *cx, RemoteQuery *query, Batch *batch)
{
    *batch = (Batch){query->columns, query->column_count};
    if (query->is_finished)
        return true;
    arena_reset(&query->scratch);
    for (size_t i = 0; i < query->column_count; i++)
        if (!vector_new(cx, &query->scratch, physical_of(query->types[i]), VECTOR_CAPACITY, true, &query->columns[i]))
            return false;
    start_waiting(query);
    if (!context_check(cx) || !connectors[query->source->kind]->fill(cx, query, &batch->count))
        return false;
    for (size_t i = 0; i < query->column_count; i++)
        vector_drop_unused_nulls(&query->columns[i], batch->count);
    query->is_finished = batch->count == 0;
    return true;
}

RemoteQuery *remote_query_open(Context *cx, const Source *source, RemoteStatement statement, const Type *types,
                               size_t count)
{
    source = with_open_secrets(cx, source);
    if (!source)
        return NULL;
    RemoteQuery *query = query_new(cx, source, types, count);
    if (query && connectors[source->kind]->start(cx, query, statement))
        return query;
    blame(cx, source);
    return NULL;
}

bool remote_query_next(Context *cx, RemoteQuery *query, Batch *batch)
{
    return query_next(cx, query, batch) || blame(cx, query->source);
}

/* After these failures the source may yet commit, or may have. */
static void doubt_write(Context *cx)
{
    Error error = cx->error;
    bool is_cut_off = strcmp(error.sqlstate, SQLSTATE_LINK_FAILURE) == 0;
    if (!is_cut_off && strcmp(error.sqlstate, SQLSTATE_TIMEOUT) != 0 && strcmp(error.sqlstate, SQLSTATE_CANCELLED) != 0)
        return;
    context_clear_error(cx);
    context_record_error(cx, (Span){0}, is_cut_off ? SQLSTATE_OUTCOME_UNKNOWN : error.sqlstate,
                         "the write may have taken effect: %s", error.message);
}

bool remote_write(Context *cx, const Source *source, RemoteStatement statement, int64_t *changed)
{
    source = with_open_secrets(cx, source);
    if (!source)
        return false;
    RemoteQuery *query = query_new(cx, source, &(Type){0}, 0);
    if (query && connectors[source->kind]->start(cx, query, statement) && query_next(cx, query, &(Batch){0})) {
        *changed = query->changed;
        return true;
    }
    if (query && query->is_sent)
        doubt_write(cx);
    return blame(cx, source);
}

static const char *in_lower_case(Context *cx, const char *name)
{
    char *lower = arena_text(cx, string_of(name));
    for (char *at = lower; at && *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return lower;
}

bool remote_describe(Context *cx, const Source *source, const char *schema, RemoteTableList *tables)
{
    const Connector *connector = connectors[source->kind];
    const char *lower = schema ? in_lower_case(cx, schema) : NULL;
    size_t before = tables->count;
    source = with_open_secrets(cx, source);
    if (failed(cx))
        return false;
    /* Trino and Spark keep every name in lower case. */
    bool may_keep_case = source->kind == SOURCE_ODBC && schema && strcmp(lower, schema) != 0;
    if (may_keep_case && !connector->describe(cx, source, schema, tables))
        return blame(cx, source);
    return tables->count > before || connector->describe(cx, source, lower, tables) || blame(cx, source);
}

bool remote_estimate(Context *cx, const Source *source, ExternalTable *table)
{
    if (source->kind != SOURCE_TRINO)
        return true;
    source = with_open_secrets(cx, source);
    return source && (trino_estimate(cx, source, table) || blame(cx, source));
}

bool remote_probe(Context *cx, Source *source)
{
    Source *open = with_open_secrets(cx, source);
    if (!open)
        return false;
    if (!connectors[source->kind]->probe(cx, open))
        return blame(cx, open);
    source->dialect = open->dialect;
    source->name_quote = open->name_quote;
    return true;
}

const char *remote_enclose(Context *cx, const char *text, char quote)
{
    Buffer out = buffer_for(cx);
    buffer_append(cx, &out, &quote, 1);
    for (; *text; text++) {
        buffer_append(cx, &out, text, 1);
        if (*text == quote)
            buffer_append(cx, &out, text, 1);
    }
    buffer_append(cx, &out, &quote, 1);
    return buffer_finish_text(cx, &out);
}
