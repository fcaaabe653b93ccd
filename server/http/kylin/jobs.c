/* Jobs, running queries and the cache. */
#include "http/kylin/call.h"
#include "http/kylin/routes.h"
#include "service/cache.h"

#define JOBS                                                                                                          \
    "SELECT job_id, model_name, job_type, CASE state WHEN 'WAITING' THEN 'PENDING' WHEN 'FAILED' THEN 'ERROR' "       \
    "WHEN 'CANCELLED' THEN 'DISCARDED' ELSE state END, CASE WHEN state = 'FINISHED' THEN 100 "                        \
    "ELSE COALESCE(100 * pieces_done / NULLIF(piece_count, 0), 0) END, started_at, ended_at, error FROM system.jobs " \
    "WHERE (CAST(job_id AS VARCHAR) = ? OR UPPER(model_name) = UPPER(?)) IS NOT FALSE ORDER BY job_id DESC"

enum {
    JOB_ID,
    JOB_MODEL,
    JOB_TYPE,
    JOB_STATUS,
    JOB_PERCENT,
    JOB_START,
    JOB_END,
    JOB_ERROR
};

static void put_job_fields(KylinCall *call, const Field *job)
{
    Bytes *out = call->out;
    bool is_v4 = call->dialect == KYLIN_V4;
    int64_t millis = job[JOB_START].text && job[JOB_END].text ? job[JOB_END].number - job[JOB_START].number : 0;
    json_begin(out, NULL, '{');
    json_put_text(out, is_v4 ? "id" : "uuid", job[JOB_ID].text);
    json_put_text(out, is_v4 ? "job_name" : "name", job[JOB_TYPE].text);
    json_put_text(out, "type", job[JOB_TYPE].text);
    json_put_text(out, "project", call->project);
    json_put_text(out, is_v4 ? "target_subject" : "related_cube", job[JOB_MODEL].text);
    json_put_text(out, "job_status", job[JOB_STATUS].text);
    const char *progress = arena_printf(call->cx, "%.2f", (double)job[JOB_PERCENT].number / (is_v4 ? 100 : 1));
    json_put_raw(out, is_v4 ? "step_ratio" : "progress", progress ? progress : "0");
    json_put_integer(out, "exec_start_time", job[JOB_START].number);
    json_put_integer(out, "exec_end_time", job[JOB_END].number);
    json_put_integer(out, "duration", is_v4 ? millis : millis / 1000);
    json_put_text(out, "error", job[JOB_ERROR].text);
    bytes_append_text(out, ",\"steps\":[]}");
}

/* Leaves the call in the job's project. */
static const Field *find_job(KylinCall *call, const char *id)
{
    ObjectList projects = call_projects(call, RIGHT_OPERATION);
    for (size_t i = 0; id && i < projects.count; i++) {
        call->project = projects.items[i]->name;
        Answer jobs = call_query(call, JOBS, id, id);
        for (size_t place = 0; place < jobs.count; place++)
            if (strcmp(jobs.items[place][JOB_ID].text, id) == 0)
                return jobs.items[place];
    }
    return fail(call->cx, SQLSTATE_OBJECT_NOT_FOUND, "job \"%s\" not found", id ? id : "");
}

void put_job(KylinCall *call, const char *id)
{
    const Field *job = find_job(call, id);
    if (job)
        put_job_fields(call, job);
}

/* A status is asked for by its name or its number. */
static bool has_wanted_status(TextList wanted, const char *status)
{
    static const char *const codes[][2] = {
        {"1", "PENDING"}, {"2", "RUNNING"}, {"4", "FINISHED"}, {"8", "ERROR"}, {"16", "DISCARDED"}};
    for (size_t i = 0; i < wanted.count; i++)
        for (size_t code = 0; code < COUNT_OF(codes); code++)
            if (strcmp(status, codes[code][1]) == 0 &&
                (strcmp(wanted.items[i], status) == 0 || strcmp(wanted.items[i], codes[code][0]) == 0))
                return true;
    return wanted.count == 0;
}

bool kylin_list_jobs(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    bool is_v4 = call.dialect == KYLIN_V4;
    const char *key = call_argument(&call, is_v4 ? "key" : "cubeName");
    TextList statuses = exchange_arguments(exchange, is_v4 ? "statuses" : "status");
    ObjectList projects = call_projects(&call, RIGHT_OPERATION);
    call_begin_list(&call, "jobs");
    for (size_t i = 0; i < projects.count; i++) {
        call.project = projects.items[i]->name;
        Answer jobs = call_query(&call, JOBS, key, key);
        for (size_t place = 0; place < jobs.count; place++)
            if (has_wanted_status(statuses, jobs.items[place][JOB_STATUS].text) && call_lists_item(&call))
                put_job_fields(&call, jobs.items[place]);
    }
    call_end_list(&call, "jobs");
    return call_finish(&call);
}

bool kylin_get_job(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    put_job(&call, exchange->steps[0]);
    return call_finish(&call);
}

static void run_with_id(KylinCall *call, const char *verb, const char *id)
{
    const char *literal = sql_quote_string(call->cx, string_of(id));
    call_run(call, literal ? arena_printf(call->cx, "%s %s", verb, literal) : NULL, NULL, 0);
}

static void cancel(KylinCall *call, const char *id)
{
    if (find_job(call, id))
        run_with_id(call, "CANCEL JOB", id);
}

bool kylin_cancel_job(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    cancel(&call, exchange->steps[0]);
    json_begin(call.out, NULL, '{');
    json_put_text(call.out, "uuid", exchange->steps[0]);
    bytes_append_text(call.out, ",\"job_status\":\"DISCARDED\"}");
    return call_finish(&call);
}

bool kylin_change_jobs(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    const char *action = json_text(call.cx, call.body, "action"), *project = call.project;
    const cJSON *ids = json_member(call.body, "job_ids");
    if (!action || strcmp(action, "DISCARD") != 0 || !cJSON_IsArray(ids))
        return reject(call.cx, SQLSTATE_BAD_ARGUMENT, "the request needs job_ids, and the only action is DISCARD");
    for (const cJSON *id = ids->child; id && !failed(call.cx); id = id->next) {
        call.project = project;
        cancel(&call, cJSON_GetStringValue(id));
    }
    bytes_append_text(call.out, "{}");
    return call_finish(&call);
}

bool kylin_list_queries(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    ObjectList projects = call_projects(&call, RIGHT_READ);
    json_begin(call.out, NULL, '[');
    for (size_t i = 0; i < projects.count; i++) {
        call.project = projects.items[i]->name;
        Answer queries = call_query(&call,
                                    "SELECT query_id, user_name, sql_text, started_at, elapsed_ms FROM system.queries "
                                    "WHERE project_name = ? ORDER BY 1",
                                    call.project);
        for (size_t place = 0; place < queries.count; place++) {
            const Field *query = queries.items[place];
            if ((uint64_t)query[0].number == exchange->query_id)
                continue;
            json_begin(call.out, NULL, '{');
            json_put_text(call.out, "queryId", query[0].text);
            json_put_text(call.out, "project", call.project);
            json_put_text(call.out, "username", query[1].text);
            json_put_text(call.out, "sql", query[2].text);
            json_put_integer(call.out, "queryStartMillis", query[3].number);
            json_put_integer(call.out, "accumulatedMillis", query[4].number);
            bytes_append_text(call.out, "}");
        }
    }
    bytes_append_text(call.out, "]");
    return call_finish(&call);
}

bool kylin_stop_query(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    ObjectList projects = call_projects(&call, RIGHT_READ);
    if (projects.count == 0)
        return reject(call.cx, SQLSTATE_ACCESS_DENIED, "access denied: the user may read no project");
    /* Who may stop it depends on the project that it runs in. */
    for (size_t i = 0; i < projects.count; i++) {
        context_clear_error(call.cx);
        call.project = projects.items[i]->name;
        run_with_id(&call, "KILL QUERY", exchange->steps[0]);
        if (!failed_with(call.cx, SQLSTATE_OBJECT_NOT_FOUND))
            break;
    }
    bytes_append_text(call.out, "{}");
    return call_finish(&call);
}

bool kylin_clear_cache(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    cache_clear(exchange->service->cache);
    bytes_append_text(call.out, "{}");
    return call_finish(&call);
}
