#include "service/monitor.h"

#include "service/run.h"
#include "service/system/system_view.h"
#include "shared/number_text.h"

static bool may_oversee(const Statement *statement, const Running *running)
{
    const Caller *caller = statement->caller;
    return running->user == caller->user->id || caller_has(caller, RIGHT_SERVER) ||
           (running->project == caller->project && caller_has(caller, RIGHT_ADMINISTRATION));
}

typedef struct Kill {
    Statement *statement;
    int64_t id;
} Kill;

static void kill_if_named(Running *running, void *argument)
{
    Kill *kill = argument;
    const Statement *statement = kill->statement;
    bool has_label = running->label && running->user == statement->identity.user &&
                     strcmp(running->label, statement->ast->text.data) == 0;
    if (has_label || (running->control->query_id == (uint64_t)kill->id && may_oversee(statement, running))) {
        running->control->cancelled = true;
        kill->statement->affected_rows = 1;
    }
}

bool run_kill_query(Statement *statement)
{
    Kill kill = {statement};
    if (parse_integer(statement->ast->text, &kill.id) != PARSE_OK)
        kill.id = 0;
    activity_visit(statement->service->activity, kill_if_named, &kill);
    return statement->affected_rows > 0 ||
           reject(statement->cx, SQLSTATE_OBJECT_NOT_FOUND, "query %s is not running, or is not yours to stop",
                  statement->ast->text.data);
}

static Value millis_value(uint64_t micros)
{
    return double_value((double)micros / MICROS_PER_MILLI);
}

typedef struct Listing {
    Statement *statement;
    Rows *rows;
} Listing;

static void list_running(Running *running, void *argument)
{
    const Listing *listing = argument;
    const Control *control = running->control;
    if (!may_oversee(listing->statement, running))
        return;
    const char *state = running->is_queued ? "QUEUED" : "RUNNING";
    rows_add(listing->rows, count_value(control->query_id), text_value(control->project), text_value(control->user),
             text_value(control->cancelled ? "CANCELLED" : state), integer_value(control->started_at),
             millis_value((uint64_t)MAX(clock_wall() - control->started_at, 0)), count_value(control->budget.used),
             {.string = running->sql});
}

static void fill_queries(Statement *statement, Rows *rows)
{
    activity_visit(statement->service->activity, list_running, &(Listing){statement, rows});
}

static const RowsColumn query_columns[] = {{"QUERY_ID", TYPE_BIGINT},      {"PROJECT_NAME", TYPE_VARCHAR},
                                           {"USER_NAME", TYPE_VARCHAR},    {"STATE", TYPE_VARCHAR},
                                           {"STARTED_AT", TYPE_TIMESTAMP}, {"ELAPSED_MS", TYPE_DOUBLE},
                                           {"MEMORY_BYTES", TYPE_BIGINT},  {"SQL_TEXT", TYPE_VARCHAR}};

const SystemView queries_view = {"SYSTEM",    "QUERIES",     "Statements that are running or waiting",
                                 RIGHT_READ,  query_columns, COUNT_OF(query_columns),
                                 fill_queries};

bool statement_history(Statement *statement, QueryRecordList *records)
{
    ObjectId user = statement_has_right(statement, RIGHT_ADMINISTRATION) ? 0 : statement->caller->user->id;
    return query_log_read(statement->cx, statement->service->history, statement->project->id, user, records);
}

#define STAGE_VALUE(NAME) millis_value(figures->stages[STAGE_##NAME]),
#define STAGE_COLUMN(NAME) {#NAME "_MS", TYPE_DOUBLE},

static void add_record(Rows *rows, const QueryRecord *record)
{
    const QueryFigures *figures = &record->figures;
    rows_add(rows, count_value(figures->id), text_value(record->user), count_value(figures->started_at),
             millis_value(figures->elapsed), {.string = record->sql}, text_value(record->sqlstate),
             text_value(record->error), count_value(figures->from_cache), count_value(figures->is_pushed_down),
             figures->as_of ? count_value(figures->as_of) : NULL_VALUE, text_value(record->indexes),
             text_value(record->missed), count_value(figures->segments_read), count_value(figures->segments_pruned),
             count_value(figures->parts_read), count_value(figures->parts_pruned), count_value(figures->rows_scanned),
             count_value(figures->rows_filtered), count_value(figures->rows_aggregated),
             count_value(figures->rows_returned), count_value(figures->bytes_scanned),
             count_value(figures->bytes_spilled), count_value(figures->peak_memory),
             HISTORY_STAGES(STAGE_VALUE) count_value(figures->is_slow),
             figures->is_slow ? double_value((double)figures->load_percent / 100) : NULL_VALUE,
             figures->is_slow ? count_value(figures->free_memory) : NULL_VALUE, text_value(record->version));
}

static void fill_history(Statement *statement, Rows *rows)
{
    QueryRecordList records = {0};
    if (statement_history(statement, &records))
        for (size_t i = 0; i < records.count; i++)
            add_record(rows, &records.items[i]);
}

static const RowsColumn history_columns[] = {
    {"QUERY_ID", TYPE_BIGINT},          {"USER_NAME", TYPE_VARCHAR},
    {"STARTED_AT", TYPE_TIMESTAMP},     {"ELAPSED_MS", TYPE_DOUBLE},
    {"SQL_TEXT", TYPE_VARCHAR},         {"ERROR_STATE", TYPE_VARCHAR},
    {"ERROR_MESSAGE", TYPE_VARCHAR},    {"FROM_CACHE", TYPE_BOOLEAN},
    {"PUSHED_DOWN", TYPE_BOOLEAN},      {"AS_OF", TYPE_TIMESTAMP},
    {"INDEXES_USED", TYPE_VARCHAR},     {"INDEXES_WANTED", TYPE_VARCHAR},
    {"SEGMENTS_READ", TYPE_BIGINT},     {"SEGMENTS_PRUNED", TYPE_BIGINT},
    {"PARTS_READ", TYPE_BIGINT},        {"PARTS_PRUNED", TYPE_BIGINT},
    {"ROWS_SCANNED", TYPE_BIGINT},      {"ROWS_FILTERED", TYPE_BIGINT},
    {"ROWS_AGGREGATED", TYPE_BIGINT},   {"ROWS_RETURNED", TYPE_BIGINT},
    {"BYTES_SCANNED", TYPE_BIGINT},     {"BYTES_SPILLED", TYPE_BIGINT},
    {"PEAK_MEMORY_BYTES", TYPE_BIGINT}, HISTORY_STAGES(STAGE_COLUMN){"IS_SLOW", TYPE_BOOLEAN},
    {"CPU_LOAD", TYPE_DOUBLE},          {"FREE_MEMORY_BYTES", TYPE_BIGINT},
    {"SERVER_VERSION", TYPE_VARCHAR}};

const SystemView history_view = {"SYSTEM",    "HISTORY",       "Recent statements of the project",
                                 RIGHT_READ,  history_columns, COUNT_OF(history_columns),
                                 fill_history};
