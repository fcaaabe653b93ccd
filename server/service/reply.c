#include "service/reply.h"

#include <stdlib.h>

#include "service/audit_log.h"
#include "service/dispatch.h"
#include "service/run.h"

/* The session in which a user's requests that name none keep their temporary tables. */
#define USER_SESSION ""

struct Reply {
    Service *service;
    Identity identity;
    Control control;
    Context cx;
    int64_t began_at;
    uint64_t parse_micros;

    const Request *request;
    ObjectId project;
    bool nulls_sort_low;
    const Limits *limits;
    Session *session;
    bool is_session_named;

    AstStatementList statements;
    size_t next_statement, next_row, first_marker;
    uint64_t commit;
    Outcome outcome;

    bool is_running;
    Context statement_cx;
    Run run;
};

Reply *reply_new(Service *service, Identity identity)
{
    Reply *reply = malloc(sizeof *reply);
    if (!reply)
        return NULL;
    memset(reply, 0, offsetof(Reply, statement_cx));
    reply->service = service;
    reply->identity = identity;
    reply->began_at = clock_monotonic();
    reply->control.query_id = activity_new_id(service->activity);
    reply->control.budget.parent = &service->budget;
    reply->control.spill_directory = service->config->spill_directory;
    context_init(&reply->cx, &reply->control);
    return reply;
}

Context *reply_context(Reply *reply)
{
    return &reply->cx;
}

uint64_t reply_commit(const Reply *reply)
{
    return reply->commit;
}

uint64_t reply_query_id(const Reply *reply)
{
    return reply->control.query_id;
}

FrameServer reply_server(const Reply *reply)
{
    return (FrameServer){STRING(PACKAGE_VERSION), string_of(reply->control.project), string_of(reply->control.user),
                         reply->nulls_sort_low};
}

static bool find_names(Reply *reply, const Snapshot *snapshot)
{
    Context *cx = &reply->cx;
    const char *name = reply->request->project ? reply->request->project : DEFAULT_PROJECT;
    const Project *project = snapshot_find_project(snapshot, name);
    const Object *user = snapshot_object(snapshot, reply->identity.user);
    if (!user)
        return reject(cx, SQLSTATE_BAD_LOGIN, "the user no longer exists");
    if (!project)
        return reject(cx, SQLSTATE_PROJECT_NOT_FOUND, "project \"%s\" not found", name);
    reply->project = project->id;
    reply->nulls_sort_low = project->is_phoenix;
    reply->limits = config_limits(reply->service->config, project->name);
    reply->control.project = arena_text(cx, string_of(project->name));
    reply->control.user = arena_text(cx, string_of(user->name));
    reply->control.budget.limit = reply->limits->query_memory;
    return !failed(cx);
}

static bool check_request(Reply *reply)
{
    const Request *request = reply->request;
    const Snapshot *snapshot = database_acquire(reply->service->database);
    bool is_found = find_names(reply, snapshot);
    snapshot_release(snapshot);
    const TimeZone *zone;
    return is_found && (!request->time_zone || time_zone_find(&reply->cx, string_of(request->time_zone), &zone));
}

static bool open_named_session(Reply *reply)
{
    const Request *request = reply->request;
    reply->session = session_acquire(&reply->cx, reply->service->sessions, reply->identity.user, request->session);
    reply->is_session_named = true;
    if (reply->session && request->session_required && !request->close_session && !session_has_state(reply->session))
        return reject(&reply->cx, SQLSTATE_SESSION_LOST,
                      "the server no longer has this connection's transaction, temporary tables and settings");
    return reply->session != NULL;
}

/* Kylin's clients name no session, yet make temporary tables. Each user has one for them, which takes no request that
 * could leave a transaction or a setting there. */
static bool wants_user_session(const Reply *reply)
{
    bool makes_table = false;
    for (size_t i = 0; i < reply->statements.count; i++) {
        const AstStatement *ast = reply->statements.items[i];
        if (dispatch_table[ast->kind].effect == EFFECT_SESSION || reply->request->manual_commit)
            return false;
        makes_table |= ast->kind == STATEMENT_CREATE_TABLE && ast->create_table.temporary;
    }
    return makes_table || session_exists(reply->service->sessions, reply->identity.user, USER_SESSION);
}

static size_t marker_count(const Reply *reply)
{
    size_t count = 0;
    for (size_t i = 0; i < reply->statements.count; i++)
        count += reply->statements.items[i]->parameter_count;
    return count;
}

static bool parse(Reply *reply)
{
    const Request *request = reply->request;
    Context *cx = &reply->cx;
    int64_t began_at = clock_monotonic();
    if (!parse_statements(cx, request->sql, &request->toggles.parse, &reply->statements)) {
        record_unparsed(cx, reply->service, reply->project, reply->identity.user, request->sql);
        return false;
    }
    reply->parse_micros = (uint64_t)(clock_monotonic() - began_at);
    if (reply->statements.count == 0)
        return reject(cx, SQLSTATE_SYNTAX, "the text holds no statement");
    /* Kylin's JDBC driver sends a value for every question mark, those in literals too. */
    if (!request->toggles.describe_only && marker_count(reply) > request->parameters.count)
        return reject(cx, SQLSTATE_WRONG_PARAMETER_COUNT, "the text has %zu parameters, but %zu were given",
                      marker_count(reply), request->parameters.count);
    return true;
}

void reply_start(Reply *reply, const Request *request)
{
    reply->request = request;
    reply->control.is_abandoned = request->is_abandoned;
    reply->control.abandoned_argument = request->abandoned_argument;
    if (request->session && *request->session && !open_named_session(reply))
        return;
    if (failed(&reply->cx) || !check_request(reply))
        return;
    if (!request->sql.data) {
        audit_log_write(reply->service->audit_log, &reply->cx, "%s from %s",
                        request->close_session ? "disconnect" : "connect", request->peer ? request->peer : "within");
        return;
    }
    if (parse(reply) && !reply->session)
        reply->session = session_acquire(&reply->cx, reply->service->sessions, reply->identity.user,
                                         wants_user_session(reply) ? USER_SESSION : NULL);
}

/* `row_count` rows of the statement's own markers, from the reply's next row. */
static Parameters own_parameters(Reply *reply, size_t count, size_t row_count)
{
    Parameters all = reply->request->parameters;
    if (all.count < reply->first_marker + count || all.count == 0)
        return (Parameters){NULL, count, 1};
    const Expr *const *first = all.values + reply->next_row * all.count + reply->first_marker;
    if (row_count == 1 || count == all.count)
        return (Parameters){first, count, row_count};
    const Expr **values = arena_array(&reply->cx, const Expr *, row_count *count);
    for (size_t row = 0; values && row < row_count; row++)
        memcpy(values + row * count, first + row * all.count, count * sizeof(const Expr *));
    return (Parameters){values, count, row_count};
}

static bool start_statement(Reply *reply)
{
    const AstStatement *ast = reply->statements.items[reply->next_statement];
    bool is_described = reply->request->toggles.describe_only;
    size_t all_rows_count = is_described || !ast->parameter_count ? 1 : MAX(reply->request->parameters.row_count, 1U);
    size_t row_count = dispatch_table[ast->kind].effect == EFFECT_WRITES ? all_rows_count : 1;
    Parameters parameters = own_parameters(reply, ast->parameter_count, row_count);
    reply->next_row = (reply->next_row + row_count) % all_rows_count;
    if (reply->next_row == 0) {
        reply->next_statement++;
        reply->first_marker += ast->parameter_count;
    }
    if (failed(&reply->cx))
        return false;
    Context *cx = &reply->statement_cx;
    context_init(cx, &reply->control);
    reply->control.budget.peak = reply->control.budget.used;
    reply->run = (Run){
        .statement = {cx, ast, reply->service, reply->request, reply->limits, reply->identity,
                      .parameters = parameters},
        .cx = cx,
        .outer = &reply->cx,
        .user = reply->identity.user,
        .project = reply->project,
        .session = reply->session,
        .is_described = is_described,
        .record.figures.stages[STAGE_PARSE] = reply->parse_micros,
    };
    reply->parse_micros = 0;
    reply->is_running = true;
    bool is_started = run_start(&reply->run);
    reply->commit = reply->run.commit;
    return is_started;
}

/* HY001 would say that nothing had changed. */
static void explain_lost_report(Reply *reply)
{
    const Run *run = &reply->run;
    if (!run->row_vectors || dispatch_table[run->statement.ast->kind].effect < EFFECT_WRITES ||
        !failed_with(&reply->cx, SQLSTATE_OUT_OF_MEMORY))
        return;
    context_clear_error(&reply->cx);
    context_record_error(&reply->cx, (Span){0}, SQLSTATE_OUTCOME_UNKNOWN,
                         "the statement took effect, but there was no memory to send its report");
}

static void end_statement(Reply *reply)
{
    if (!reply->is_running)
        return;
    explain_lost_report(reply);
    reply->is_running = false;
    context_take_error(&reply->statement_cx, &reply->cx);
    run_end(&reply->run);
    context_take_error(&reply->cx, &reply->statement_cx);
    const QueryRecord *record = &reply->run.record;
    reply->control.deadline = 0;
    reply->outcome.from_cache = record->figures.from_cache;
    reply->outcome.as_of = record->figures.as_of;
    reply->outcome.is_pushed_down = record->figures.is_pushed_down;
    reply->outcome.indexes = record->indexes;
    reply->outcome.scanned_rows += record->figures.rows_scanned;
    reply->outcome.scanned_bytes += record->figures.bytes_scanned;
}

static void describe_markers(const Run *run, FrameField *fields)
{
    Parameters given = run->statement.parameters;
    for (size_t i = 0; i < given.count; i++) {
        if (given.values)
            fields[i].type = given.values[i]->type;
        else if (run->parameter_types)
            fields[i].type = run->parameter_types[i];
    }
}

/* The first statement comes last, so that its columns stay. The others may need tables that it would make, so their
 * errors only leave their markers' types unknown. */
static const Result *describe(Reply *reply)
{
    size_t count = marker_count(reply), first_marker = count;
    FrameField *fields = arena_array(&reply->cx, FrameField, count);
    for (size_t i = reply->statements.count; fields && i-- > 0;) {
        size_t own = reply->statements.items[i]->parameter_count;
        if (i > 0 && own == 0)
            continue;
        end_statement(reply);
        context_clear_error(&reply->cx);
        reply->next_statement = i;
        reply->first_marker = first_marker -= own;
        if (start_statement(reply))
            describe_markers(&reply->run, fields + first_marker);
        else if (i == 0)
            return NULL;
    }
    reply->next_statement = reply->statements.count;
    reply->run.result.parameters = fields;
    reply->run.result.parameter_count = count;
    return fields ? &reply->run.result : NULL;
}

const Result *reply_next_result(Reply *reply)
{
    end_statement(reply);
    if (failed(&reply->cx) || reply->next_statement == reply->statements.count)
        return NULL;
    if (reply->request->toggles.describe_only ? !describe(reply) : !start_statement(reply)) {
        end_statement(reply);
        return NULL;
    }
    reply->run.result.is_last = reply->next_statement == reply->statements.count;
    return &reply->run.result;
}

bool reply_next_batch(Reply *reply, Batch *batch)
{
    if (!reply->is_running)
        return false;
    if (run_next(&reply->run, batch))
        return true;
    context_take_error(&reply->cx, &reply->statement_cx);
    return false;
}

static void close_session(Reply *reply)
{
    Session *session = reply->session;
    if (!session)
        return;
    if (reply->request->close_session && session_lock(&reply->cx, session)) {
        session_reset(&reply->cx, session);
        session_unlock(session);
    }
    if (reply->is_session_named) {
        reply->outcome.has_session = session_has_state(session);
        reply->outcome.in_transaction = session_in_transaction(session);
    } else if (session_in_transaction(session)) {
        context_record_error(&reply->cx, (Span){0}, SQLSTATE_BAD_TRANSACTION_STATE,
                             "the request has no session, so the transaction that it left open was rolled back");
    }
    session_release(reply->service->sessions, session);
    reply->session = NULL;
}

Outcome reply_finish(Reply *reply)
{
    end_statement(reply);
    close_session(reply);
    reply->outcome.error = failed(&reply->cx) ? &reply->cx.error : NULL;
    reply->outcome.elapsed = (uint64_t)(clock_monotonic() - reply->began_at);
    return reply->outcome;
}

void reply_free(Reply *reply)
{
    if (reply->is_running)
        context_record_error(&reply->cx, (Span){0}, SQLSTATE_CANCELLED, "the client left before the last row");
    end_statement(reply);
    close_session(reply);
    context_free(&reply->cx);
    free(reply);
}
