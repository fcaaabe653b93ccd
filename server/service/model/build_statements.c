/* BUILD MODEL, REFRESH MODEL, MERGE SEGMENTS, DROP SEGMENTS and CANCEL JOB. */
#include "cube/coverage.h"
#include "expr/evaluator.h"
#include "plan/binder.h"
#include "service/build/jobs.h"
#include "service/model/job_worker.h"
#include "service/model/statements.h"
#include "service/run.h"

#include <stdlib.h>

static bool bind_bound(Statement *statement, const Model *model, const AstExpr *ast, int64_t *bound)
{
    Context *cx = statement->cx;
    const Table *fact = model_table(statement->snapshot, model, FACT_ROLE);
    Type type = fact->columns.items[table_column_by_id(fact, model->partition)].type;
    Binder *binder = statement_binder(statement, 0);
    Scope *scope = binder ? scope_of_columns(binder, "a segment's bound", NULL, (ColumnList){0}) : NULL;
    const Expr *expr =
        scope ? bind_assigned(scope, ast, &(BindTarget){type_is_integer(type) ? type_of(TYPE_BIGINT) : type}) : NULL;
    Value value;
    if (expr && expr_contains(expr, EXPR_SUBQUERY))
        return reject_at(cx, ast->span, SQLSTATE_SYNTAX, "a segment's bound cannot have a sub-query");
    if (!expr || !evaluate_constant(cx, expr, &value))
        return false;
    *bound = value.integer;
    return !value.is_null || reject_at(cx, ast->span, SQLSTATE_BAD_ARGUMENT, "a segment's bound cannot be NULL");
}

static BuildKind kind_of(StatementKind kind)
{
    switch (kind) {
    case STATEMENT_REFRESH_MODEL:
        return BUILD_AGAIN;
    case STATEMENT_MERGE_SEGMENTS:
        return BUILD_MERGE;
    case STATEMENT_DROP_SEGMENTS:
        return BUILD_DROP;
    default:
        return BUILD_MISSING;
    }
}

static bool bind_request(Statement *statement, const Model *model, BuildRequest *request)
{
    const AstSegments *ast = &statement->ast->segments;
    *request = (BuildRequest){kind_of(statement->ast->kind), INT64_MIN, INT64_MAX};
    if (!ast->from)
        return true;
    if (!model->partition)
        return reject_at(statement->cx, ast->from->span, SQLSTATE_SYNTAX,
                         "model \"%s\" has no PARTITION BY, so it takes no range", model->name);
    if (!bind_bound(statement, model, ast->from, &request->low) ||
        !bind_bound(statement, model, ast->to, &request->high))
        return false;
    if (request->low >= request->high)
        return reject_at(statement->cx, ast->to->span, SQLSTATE_BAD_ARGUMENT,
                         "the range is empty: it runs from FROM up to, and not including, TO");
    request->high--;
    return true;
}

static bool queue(Statement *statement, ObjectId id, const Model *model, BuildRequest request)
{
    static const RowsColumn columns[] = {{"JOB_ID", TYPE_BIGINT}};
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    if (!rows || !rows_add(rows, count_value(id)) || !run_finish_rows(run_of(statement)) ||
        !job_queue(statement->cx, statement->transaction, id, model, request) ||
        !transaction_commit(statement->cx, statement->transaction))
        return false;
    job_worker_wake(statement->service->job_worker);
    return true;
}

bool run_build_statement(Statement *statement)
{
    const Model *model = statement_find_model(statement, statement->ast->name, false);
    BuildRequest request;
    if (!model || !bind_request(statement, model, &request))
        return false;
    ObjectId id = database_new_id(statement->service->database);
    if (statement->ast->segments.async)
        return queue(statement, id, model, request);
    return transaction_commit(statement->cx, statement->transaction) &&
           job_run_build(statement->cx, statement->service, id, model, request);
}

bool run_cancel_job(Statement *statement)
{
    char *end;
    ObjectId id = strtoull(statement->ast->text.data, &end, 10);
    const Object *queued = *end ? NULL : snapshot_object(statement->snapshot, id);
    if (!*end && jobs_cancel(statement->service->jobs, statement->project->id, id))
        return true;
    if (!queued || queued->kind != OBJECT_JOB ||
        snapshot_object(statement->snapshot, queued->parent)->parent != statement->project->id)
        return reject(statement->cx, SQLSTATE_OBJECT_NOT_FOUND, "no job %s is waiting or running",
                      statement->ast->text.data);
    return transaction_drop(statement->cx, statement->transaction, id, false);
}
