/* ACCELERATE: designs what a query needs, builds it, and commits the definitions together with the segments. */
#include "cube/design/model_text.h"
#include "optimizer/optimizer.h"
#include "plan/binder.h"
#include "service/build/designed.h"
#include "service/model/statements.h"
#include "service/run.h"

static void report_index(Statement *statement, Rows *rows, DesignedIndex designed)
{
    Context *cx = statement->cx;
    const Object *object = snapshot_object(statement->snapshot, designed.model);
    const Model *model = object ? model_of(cx, object) : NULL;
    const ModelIndex *index = model ? model_index_by_id(model, designed.index) : NULL;
    SegmentList segments;
    if (!index || !model_segments(cx, statement->snapshot, model, &segments))
        return;
    IndexSize size = index_size(segments, index->id);
    bool is_shown = statement_sees_model(statement, model);
    rows_add(rows, text_value(model->name), text_value(index->name),
             text_value(index->is_table ? "TABLE" : "AGGREGATE"), text_value(designed.is_new ? "BUILT" : "REUSED"),
             text_value(is_shown ? index_dimensions_text(cx, statement->snapshot, model, index->order) : NULL),
             is_shown ? count_value(size.rows) : NULL_VALUE, is_shown ? count_value(size.bytes) : NULL_VALUE);
}

static bool report(Statement *statement, DesignedIndexes indexes)
{
    static const RowsColumn columns[] = {{"MODEL_NAME", TYPE_VARCHAR}, {"INDEX_NAME", TYPE_VARCHAR},
                                         {"INDEX_TYPE", TYPE_VARCHAR}, {"ACTION", TYPE_VARCHAR},
                                         {"DIMENSIONS", TYPE_VARCHAR}, {"ROW_COUNT", TYPE_BIGINT},
                                         {"BYTES", TYPE_BIGINT}};
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    for (size_t i = 0; rows && i < indexes.count; i++)
        report_index(statement, rows, indexes.items[i]);
    return !failed(statement->cx) && run_finish_rows(run_of(statement));
}

/* The first view that the statement has read, or 0. */
static ObjectId view_read(Statement *statement)
{
    TableVersionList tables = run_of(statement)->tables;
    for (size_t i = 0; i < tables.count; i++)
        if (snapshot_table(statement->snapshot, tables.items[i].table)->view_text)
            return tables.items[i].table;
    return 0;
}

static bool reads_table(const Rel *plan)
{
    bool found = plan->kind == REL_SCAN;
    for (size_t i = 0; !found && i < plan->input_count; i++)
        found = reads_table(plan->inputs[i]);
    return found;
}

/* Gives a statement that has written nothing the latest snapshot. */
static bool move_to_latest(Statement *statement)
{
    transaction_rollback(statement->transaction);
    return transaction_begin_statement(statement->cx, statement->transaction) && statement_refresh(statement);
}

/* The report is made before the commit, so that nothing can fail once the indexes are there. */
static bool accelerate(Statement *statement, Job *job)
{
    Context *cx = statement->cx;
    DesignedIndexes indexes = {0};
    Binder *binder = move_to_latest(statement) ? statement_binder(statement, 0) : NULL;
    const Rel *plan = binder ? optimizer_normalize(cx, bind_query(binder, statement->ast->query)) : NULL;
    Design design = {statement->service->database, statement->snapshot, statement->project->id, view_read(statement)};
    if (!design_indexes(cx, &design, plan, &indexes))
        return false;
    if (!indexes.count && reads_table(plan))
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "no index can answer this query; EXPLAIN gives the reason");
    transaction_rollback(statement->transaction);
    return build_design(cx, statement->transaction, &design, indexes, job) && statement_refresh(statement) &&
           report(statement, indexes) && transaction_commit(cx, statement->transaction);
}

bool run_accelerate(Statement *statement)
{
    Service *service = statement->service;
    Job job;
    if (job_begin(statement->cx, service->jobs, &job, database_new_id(service->database), statement->project->id,
                  "ACCELERATE", ""))
        accelerate(statement, &job);
    job_end(statement->cx, service->jobs, &job);
    return !failed(statement->cx);
}
