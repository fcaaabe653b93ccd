#include "service/settings.h"

#include <inttypes.h>

#include "service/quantity.h"
#include "service/run.h"
#include "shared/number_text.h"

typedef enum SettingName {
    NAME_TIMEZONE,
    NAME_CACHE,
    NAME_INDEXES,
    NAME_QUERY_TIMEOUT,
    NAME_COUNT
} SettingName;

static const char *const names[NAME_COUNT] = {"TIMEZONE", "CACHE", "INDEXES", "QUERY_TIMEOUT"};

/* NAME_COUNT on failure. */
static SettingName find_name(Context *cx, AstName name)
{
    for (SettingName i = 0; i < NAME_COUNT; i++)
        if (names_match(names[i], name.text))
            return i;
    context_record_error(cx, name.span, SQLSTATE_OBJECT_NOT_FOUND,
                         "unknown setting \"%s\": there are TIMEZONE, CACHE, INDEXES and QUERY_TIMEOUT. "
                         "To list objects, query a view such as SYSTEM.TABLES",
                         name.text);
    return NAME_COUNT;
}

static bool parse_off(String value, bool *is_off)
{
    bool is_on = true;
    bool is_valid = !value.data || parse_boolean(value, &is_on) == PARSE_OK;
    *is_off = !is_on;
    return is_valid;
}

/* A value with NULL data resets. */
static bool assign(Statement *statement, AstName name, String value)
{
    SessionSettings settings = run_of(statement)->session->settings;
    bool is_valid = false;
    switch (find_name(statement->cx, name)) {
    case NAME_TIMEZONE:
        settings.has_zone = value.data != NULL;
        settings.zone = NULL;
        is_valid = !value.data || time_zone_find(statement->cx, value, &settings.zone);
        break;
    case NAME_CACHE:
        is_valid = parse_off(value, &settings.no_cache);
        break;
    case NAME_INDEXES:
        is_valid = parse_off(value, &settings.no_indexes);
        break;
    case NAME_QUERY_TIMEOUT:
        is_valid = parse_duration(value.data ? value.data : "0", &settings.timeout);
        break;
    case NAME_COUNT:
        return false;
    }
    if (!is_valid)
        return reject_at(statement->cx, name.span, SQLSTATE_BAD_ARGUMENT, "%s cannot be '%s'", name.text, value.data);
    run_of(statement)->session->settings = settings;
    return true;
}

bool run_set(Statement *statement)
{
    const AstOption *option = &statement->ast->options.items[0];
    return assign(statement, option->name, option->value.data ? option->value : STRING(""));
}

bool run_reset(Statement *statement)
{
    if (statement->ast->name.count > 0)
        return assign(statement, path_last(statement->ast->name), (String){0});
    run_of(statement)->session->settings = (SessionSettings){0};
    return true;
}

bool run_show(Statement *statement)
{
    static const RowsColumn columns[] = {{"NAME", TYPE_VARCHAR}, {"SETTING", TYPE_VARCHAR}};
    Context *cx = statement->cx;
    const Toggles *toggles = &run_of(statement)->toggles;
    const char *values[NAME_COUNT] = {time_zone_name(context_zone(cx)), toggles->no_cache ? "off" : "on",
                                      toggles->no_indexes ? "off" : "on",
                                      arena_printf(cx, "%" PRIu64 "ms", toggles->timeout / MICROS_PER_MILLI)};
    bool shows_all = statement->ast->name.count == 0;
    SettingName wanted = shows_all ? NAME_COUNT : find_name(cx, path_last(statement->ast->name));
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    for (SettingName i = 0; rows && i < NAME_COUNT; i++)
        if (shows_all || i == wanted)
            rows_add(rows, text_value(names[i]), text_value(values[i]));
    return !failed(cx);
}
