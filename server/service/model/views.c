/* SYSTEM.MODELS, INDEXES, SEGMENTS and JOBS. */
#include "cube/coverage.h"
#include "cube/design/model_text.h"
#include "service/build/jobs.h"
#include "service/model/statements.h"
#include "service/system/system_view.h"

typedef void (*ModelRowsFiller)(Statement *statement, Rows *rows, const Model *model, SegmentList segments);

static void for_each_model(Statement *statement, Rows *rows, ModelRowsFiller fill)
{
    ModelList models = statement_models(statement);
    SegmentList segments;
    for (size_t i = 0; i < models.count; i++)
        if (model_segments(statement->cx, statement->snapshot, models.items[i], &segments))
            fill(statement, rows, models.items[i], segments);
}

static void add_model(Statement *statement, Rows *rows, const Model *model, SegmentList segments)
{
    const Table *fact = model_table(statement->snapshot, model, FACT_ROLE);
    uint64_t covered = 0;
    for (size_t i = 0; i < segments.count; i++)
        covered += segment_is_fresh(statement->snapshot, model, &segments.items[i]) ? segments.items[i].fact_rows : 0;
    const char *partition =
        model->partition ? fact->columns.items[table_column_by_id(fact, model->partition)].name : NULL;
    rows_add(rows, text_value(model->name), text_value(snapshot_schema_name(statement->snapshot, fact)),
             text_value(fact->name), text_value(partition), integer_value(model->is_automatic),
             integer_value(!model->is_paused), count_value(model->indexes.count), count_value(segments.count),
             table_is_external(fact) ? NULL_VALUE : count_value(fact->row_count - covered),
             count_value(segments_bytes(segments)));
}

static void fill_models(Statement *statement, Rows *rows)
{
    for_each_model(statement, rows, add_model);
}

static const RowsColumn model_columns[] = {{"MODEL_NAME", TYPE_VARCHAR},    {"FACT_SCHEMA", TYPE_VARCHAR},
                                           {"FACT_TABLE", TYPE_VARCHAR},    {"PARTITION_COLUMN", TYPE_VARCHAR},
                                           {"IS_AUTOMATIC", TYPE_BOOLEAN},  {"AUTO_REFRESH", TYPE_BOOLEAN},
                                           {"INDEX_COUNT", TYPE_BIGINT},    {"SEGMENT_COUNT", TYPE_BIGINT},
                                           {"UNCOVERED_ROWS", TYPE_BIGINT}, {"BYTES", TYPE_BIGINT}};

const SystemView models_view = {
    "SYSTEM", "MODELS", "The project's models", RIGHT_READ, model_columns, COUNT_OF(model_columns), fill_models};

static const char *index_state(const ModelIndex *index, size_t built, size_t segment_count)
{
    if (!built)
        return index->was_faulty ? "FAULTY" : "NOT BUILT";
    return built < segment_count ? "PARTLY BUILT" : "BUILT";
}

static void add_indexes(Statement *statement, Rows *rows, const Model *model, SegmentList segments)
{
    Context *cx = statement->cx;
    for (size_t i = 0; i < model->indexes.count; i++) {
        const ModelIndex *index = &model->indexes.items[i];
        IndexSize size = index_size(segments, index->id);
        rows_add(
            rows, text_value(model->name), text_value(index->name), text_value(index->is_table ? "TABLE" : "AGGREGATE"),
            text_value(index->group), index->cuboid ? count_value(index->cuboid) : NULL_VALUE,
            text_value(index_dimensions_text(cx, statement->snapshot, model, index->order)),
            text_value(index->is_table ? NULL : index_measures_text(cx, statement->snapshot, model, &index->fields)),
            text_value(index_state(index, size.segments, segments.count)), count_value(size.rows),
            count_value(size.bytes));
    }
}

static void fill_indexes(Statement *statement, Rows *rows)
{
    for_each_model(statement, rows, add_indexes);
}

static const RowsColumn index_columns[] = {{"MODEL_NAME", TYPE_VARCHAR}, {"INDEX_NAME", TYPE_VARCHAR},
                                           {"INDEX_TYPE", TYPE_VARCHAR}, {"GROUP_NAME", TYPE_VARCHAR},
                                           {"CUBOID", TYPE_BIGINT},      {"DIMENSIONS", TYPE_VARCHAR},
                                           {"MEASURES", TYPE_VARCHAR},   {"STATE", TYPE_VARCHAR},
                                           {"ROW_COUNT", TYPE_BIGINT},   {"BYTES", TYPE_BIGINT}};

const SystemView indexes_view = {"SYSTEM",    "INDEXES",     "The indexes of the project's models",
                                 RIGHT_READ,  index_columns, COUNT_OF(index_columns),
                                 fill_indexes};

static Value bound_value(Statement *statement, const Model *model, int64_t bound)
{
    const Table *fact = model_table(statement->snapshot, model, FACT_ROLE);
    Type type = fact->columns.items[table_column_by_id(fact, model->partition)].type;
    const Expr *text = expr_cast(
        statement->cx,
        expr_constant(statement->cx, type_is_integer(type) ? type_of(TYPE_BIGINT) : type, integer_value(bound)),
        type_of(TYPE_VARCHAR));
    return text && text->kind == EXPR_CONSTANT ? text->constant : NULL_VALUE;
}

static void add_segments(Statement *statement, Rows *rows, const Model *model, SegmentList segments)
{
    for (size_t i = 0; i < segments.count; i++) {
        const Segment *segment = &segments.items[i];
        const RowRegion *region = &segment->region;
        rows_add(rows, text_value(model->name), count_value(segment->id),
                 region->low > INT64_MIN ? bound_value(statement, model, region->low) : NULL_VALUE,
                 region->high < INT64_MAX ? bound_value(statement, model, region->high + 1) : NULL_VALUE,
                 count_value(region->first_commit), count_value(region->last_commit),
                 text_value(segment_is_fresh(statement->snapshot, model, segment) ? "FRESH" : "STALE"),
                 count_value(segment->fact_rows), count_value(segment->pieces.count),
                 count_value(segments_bytes((SegmentList){&segments.items[i], 1})), integer_value(segment->built_at));
    }
}

static void fill_segments(Statement *statement, Rows *rows)
{
    for_each_model(statement, rows, add_segments);
}

static const RowsColumn segment_columns[] = {
    {"MODEL_NAME", TYPE_VARCHAR}, {"SEGMENT_ID", TYPE_BIGINT},   {"RANGE_FROM", TYPE_VARCHAR},
    {"RANGE_TO", TYPE_VARCHAR},   {"FIRST_COMMIT", TYPE_BIGINT}, {"LAST_COMMIT", TYPE_BIGINT},
    {"STATE", TYPE_VARCHAR},      {"SOURCE_ROWS", TYPE_BIGINT},  {"INDEX_COUNT", TYPE_BIGINT},
    {"BYTES", TYPE_BIGINT},       {"BUILT_AT", TYPE_TIMESTAMP}};

const SystemView segments_view = {"SYSTEM",     "SEGMENTS",      "What has been built of each model",
                                  RIGHT_READ,   segment_columns, COUNT_OF(segment_columns),
                                  fill_segments};

static Value time_value(int64_t time)
{
    return time ? integer_value(time) : NULL_VALUE;
}

static void add_job(Rows *rows, const JobRecord *job, const char *model)
{
    static const char *const states[] = {"WAITING", "RUNNING", "FINISHED", "FAILED", "CANCELLED"};
    bool has_failed = job->state == JOB_FAILED;
    rows_add(rows, count_value(job->id), text_value(*model ? model : NULL), text_value(job->kind),
             text_value(states[job->state]), count_value(job->pieces_done), count_value(job->piece_count),
             time_value(job->started_at), time_value(job->ended_at),
             text_value(has_failed ? job->error.sqlstate : NULL), text_value(has_failed ? job->error.message : NULL));
}

static bool is_listed(JobRecordList records, ObjectId id)
{
    for (size_t i = 0; i < records.count; i++)
        if (records.items[i].id == id)
            return true;
    return false;
}

static void fill_jobs(Statement *statement, Rows *rows)
{
    Context *cx = statement->cx;
    JobRecordList records = {0};
    ObjectList models = {0}, queued = {0};
    if (!jobs_read(cx, statement->service->jobs, statement->project->id, &records) ||
        !snapshot_children(cx, statement->snapshot, OBJECT_MODEL, statement->project->id, &models))
        return;
    for (size_t i = 0; i < records.count; i++)
        add_job(rows, &records.items[i], records.items[i].model);
    for (size_t i = 0; i < models.count; i++)
        if (!snapshot_children(cx, statement->snapshot, OBJECT_JOB, models.items[i]->id, &queued))
            return;
    for (size_t i = 0; i < queued.count; i++) {
        JobRecord job = {queued.items[i]->id, .kind = build_kind_name(queued_job_request(queued.items[i]).kind)};
        if (!is_listed(records, job.id))
            add_job(rows, &job, snapshot_object(statement->snapshot, queued.items[i]->parent)->name);
    }
}

static const RowsColumn job_columns[] = {{"JOB_ID", TYPE_BIGINT},        {"MODEL_NAME", TYPE_VARCHAR},
                                         {"JOB_TYPE", TYPE_VARCHAR},     {"STATE", TYPE_VARCHAR},
                                         {"PIECES_DONE", TYPE_BIGINT},   {"PIECE_COUNT", TYPE_BIGINT},
                                         {"STARTED_AT", TYPE_TIMESTAMP}, {"ENDED_AT", TYPE_TIMESTAMP},
                                         {"SQLSTATE", TYPE_VARCHAR},     {"ERROR", TYPE_VARCHAR}};

const SystemView jobs_view = {"SYSTEM",        "JOBS",      "Builds that are waiting, running or recent",
                              RIGHT_OPERATION, job_columns, COUNT_OF(job_columns),
                              fill_jobs};
