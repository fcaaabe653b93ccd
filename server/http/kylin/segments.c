/* Segments, and the builds that make them. Kylin bounds a segment in milliseconds since 1970, whatever the type of the
 * partition column; for an integer column, the numbers here are its own values. */

#include "base/clock.h"
#include "http/kylin/call.h"
#include "http/kylin/routes.h"
#include "shared/calendar.h"
#include "shared/value_text.h"

#define OPEN_END INT64_MAX
/* 10000-01-01, which is past every date. */
#define END_OF_TIME_MILLIS INT64_C(253402300800000)

enum {
    SEGMENT_ID,
    SEGMENT_FROM,
    SEGMENT_TO,
    SEGMENT_IS_FRESH,
    SEGMENT_ROWS,
    SEGMENT_BYTES
};

/* A model that is being changed. */
typedef struct Target {
    KylinCall call;
    const char *model;
    TypeId partition; /* TYPE_NULL for none */
} Target;

static Answer read_segments(KylinCall *call, const char *model)
{
    return call_query(call,
                      "SELECT segment_id, range_from, range_to, state = 'FRESH', source_rows, bytes FROM "
                      "system.segments WHERE model_name = ?",
                      model);
}

static int64_t bound_number(const char *text, int64_t otherwise)
{
    Cell bound;
    if (text && parse_value(type_of(TYPE_BIGINT), string_of(text), &bound) == PARSE_OK)
        return bound.integer;
    if (text && parse_value(type_of(TYPE_TIMESTAMP), string_of(text), &bound) == PARSE_OK)
        return bound.integer / MICROS_PER_MILLI;
    return otherwise;
}

/* Such as 20120101000000_20130101000000. */
static const char *segment_name(Context *cx, const Field *segment)
{
    if (!segment[SEGMENT_FROM].text && !segment[SEGMENT_TO].text)
        return "FULL_BUILD";
    Buffer name = {0};
    for (size_t bound = SEGMENT_FROM; bound <= SEGMENT_TO; bound++) {
        const char *text = segment[bound].text ? segment[bound].text : "";
        bool is_time = *text && strchr(text + 1, '-');
        for (const char *at = text; *at; at++)
            buffer_append(cx, &name, at, !is_time || strchr("0123456789", *at));
        buffer_append_text(cx, &name, is_time && !strchr(text, ':') ? "000000" : "");
        buffer_append_text(cx, &name, bound == SEGMENT_FROM ? "_" : "");
    }
    return buffer_finish_text(cx, &name);
}

void put_segments(KylinCall *call, const char *model, bool is_paged)
{
    Bytes *out = call->out;
    Answer segments = read_segments(call, model);
    for (size_t i = 0; i < segments.count; i++) {
        const Field *segment = segments.items[i];
        if (is_paged && !call_lists_item(call))
            continue;
        json_begin(out, NULL, '{');
        json_put_text(out, is_paged ? "id" : "uuid", segment[SEGMENT_ID].text);
        json_put_text(out, "name", segment_name(call->cx, segment));
        json_put_integer(out, "date_range_start", bound_number(segment[SEGMENT_FROM].text, 0));
        json_put_integer(out, "date_range_end", bound_number(segment[SEGMENT_TO].text, OPEN_END));
        json_put_text(out, "status", "READY");
        json_put_text(out, "status_to_display", segment[SEGMENT_IS_FRESH].number ? "ONLINE" : "WARNING");
        json_put_integer(out, is_paged ? "source_count" : "input_records", segment[SEGMENT_ROWS].number);
        json_put_integer(out, is_paged ? "bytes_size" : "size_kb",
                         segment[SEGMENT_BYTES].number >> (is_paged ? 0 : 10));
        bytes_append_text(out, "}");
    }
}

static bool begin_change(Exchange *exchange, Target *target)
{
    *target = (Target){0};
    target->model = call_begin(exchange, &target->call) ? call_find_model(&target->call, exchange->steps[0]) : NULL;
    if (!target->model)
        return false;
    Answer types = call_query(&target->call,
                              "SELECT type_name FROM system.models JOIN system.columns ON schema_name = fact_schema "
                              "AND table_name = fact_table "
                              "AND column_name = partition_column WHERE model_name = ?",
                              target->model);
    if (types.count)
        type_find(string_of(types.items[0][0].text), &target->partition);
    return !failed(&exchange->cx);
}

/* The least and the greatest number stand for an open end. */
static const char *bound_text(Target *target, int64_t number)
{
    Type type = type_of(target->partition);
    const TypeInfo *info = &type_table[type.id];
    int64_t value = number;
    if (type_is_datetime(type))
        value = MAX(MIN(number, END_OF_TIME_MILLIS), -END_OF_TIME_MILLIS) * MICROS_PER_MILLI;
    if (type.id == TYPE_DATE) /* the first day that starts at or after the instant */
        value = -floor_divide(-value, MICROS_PER_DAY);
    value = MAX(MIN(value, info->maximum), info->minimum);
    char text[VALUE_TEXT_SIZE];
    return arena_text(target->call.cx, (String){text, format_value(type, &value, text)});
}

/* Returns the id of the job, if it is asked for one. */
static const char *run_on_range(Target *target, const char *verb, int64_t from, int64_t to, bool as_job)
{
    KylinCall *call = &target->call;
    bool is_whole = target->partition == TYPE_NULL || (from == INT64_MIN && to == OPEN_END);
    const char *bounds[] = {is_whole ? NULL : bound_text(target, from), is_whole ? NULL : bound_text(target, to)};
    const char *tail = arena_printf(call->cx, "%s %s", is_whole ? "" : "FROM ? TO ?", as_job ? "ASYNC" : "");
    Answer jobs =
        call_run(call, tail ? call_sql_naming(call, verb, target->model, tail) : NULL, bounds, is_whole ? 0 : 2);
    return jobs.count ? jobs.items[0][0].text : NULL;
}

/* Clients spell a full build as 0 to 0, or as 0 or 1 to the greatest number or so. */
static const char *run_on_requested_range(Target *target, const char *verb, const char *from_name, const char *to_name)
{
    KylinCall *call = &target->call;
    int64_t from = (int64_t)json_count(call->cx, call->body, from_name),
            to = (int64_t)json_count(call->cx, call->body, to_name);
    to = to == 0 || to >= OPEN_END - 1 ? OPEN_END : to;
    return run_on_range(target, verb, to == OPEN_END && from <= 1 ? INT64_MIN : from, to, true);
}

static const char *verb_of(KylinCall *call, const char *member)
{
    static const char *const verbs[][2] = {
        {"BUILD", "BUILD MODEL"}, {"REFRESH", "REFRESH MODEL"}, {"MERGE", "MERGE SEGMENTS ON"}};
    const char *type = json_text(call->cx, call->body, member);
    for (size_t i = 0; type && i < COUNT_OF(verbs); i++)
        if (strcmp(type, verbs[i][0]) == 0)
            return verbs[i][1];
    return fail(call->cx, SQLSTATE_BAD_ARGUMENT, "%s must be BUILD, REFRESH or MERGE", member);
}

bool kylin_build_cube(Exchange *exchange)
{
    Target target;
    const char *verb = begin_change(exchange, &target) ? verb_of(&target.call, "buildType") : NULL;
    if (!verb)
        return false;
    put_job(&target.call, run_on_requested_range(&target, verb, "startTime", "endTime"));
    return call_finish(&target.call);
}

static bool finish_with_job(Target *target, const char *id)
{
    Bytes *out = target->call.out;
    bytes_append_text(out, "{\"jobs\":[{");
    json_put_text(out, "job_id", id);
    bytes_append_text(out, "}]}");
    return call_finish(&target->call);
}

bool kylin_build_segments(Exchange *exchange)
{
    Target target;
    return begin_change(exchange, &target) &&
           finish_with_job(&target, run_on_requested_range(&target, "BUILD MODEL", "start", "end"));
}

bool kylin_build_indexes(Exchange *exchange)
{
    Target target;
    return begin_change(exchange, &target) &&
           finish_with_job(&target, run_on_range(&target, "BUILD MODEL", INT64_MIN, OPEN_END, true));
}

typedef struct Range {
    int64_t from, to;
} Range;

typedef LIST(Range) RangeList;

/* By its id or its name. */
static bool add_range(KylinCall *call, Answer segments, const char *wanted, RangeList *ranges)
{
    for (size_t i = 0; wanted && i < segments.count; i++) {
        const Field *segment = segments.items[i];
        const char *name = segment_name(call->cx, segment);
        if (name && (strcmp(wanted, name) == 0 || strcmp(wanted, segment[SEGMENT_ID].text) == 0))
            return list_push(call->cx, ranges,
                             (Range){bound_number(segment[SEGMENT_FROM].text, INT64_MIN),
                                     bound_number(segment[SEGMENT_TO].text, OPEN_END)});
    }
    return reject(call->cx, SQLSTATE_OBJECT_NOT_FOUND, "segment \"%s\" not found", wanted ? wanted : "");
}

bool kylin_change_segments(Exchange *exchange)
{
    Target target;
    KylinCall *call = &target.call;
    const char *verb = begin_change(exchange, &target) ? verb_of(call, "type") : NULL;
    if (!verb)
        return false;
    const cJSON *wanted = json_member(call->body, json_member(call->body, "ids") ? "ids" : "names");
    if (!cJSON_IsArray(wanted) || !wanted->child)
        return reject(call->cx, SQLSTATE_BAD_ARGUMENT, "the request needs an array of ids or names");
    Answer segments = read_segments(call, target.model);
    RangeList ranges = {0};
    for (const cJSON *item = wanted->child; item; item = item->next)
        if (!add_range(call, segments, cJSON_GetStringValue(item), &ranges))
            return false;
    Range span = {OPEN_END, INT64_MIN};
    for (size_t i = 0; i < ranges.count; i++)
        span = (Range){MIN(span.from, ranges.items[i].from), MAX(span.to, ranges.items[i].to)};
    return finish_with_job(&target, run_on_range(&target, verb, span.from, span.to, true));
}

bool kylin_drop_segments(Exchange *exchange)
{
    Target target;
    KylinCall *call = &target.call;
    if (!begin_change(exchange, &target))
        return false;
    TextList wanted = exchange_arguments(exchange, "ids");
    if (exchange->steps[1])
        list_push(call->cx, &wanted, exchange->steps[1]);
    if (wanted.count == 0)
        return reject(call->cx, SQLSTATE_BAD_ARGUMENT, "the request needs ids");
    Answer segments = read_segments(call, target.model);
    RangeList ranges = {0};
    for (size_t i = 0; i < wanted.count; i++)
        if (!add_range(call, segments, wanted.items[i], &ranges))
            return false;
    for (size_t i = 0; i < ranges.count; i++)
        run_on_range(&target, "DROP SEGMENTS ON", ranges.items[i].from, ranges.items[i].to, false);
    bytes_append_text(call->out, "{}");
    return call_finish(call);
}
