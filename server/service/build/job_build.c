/* The job that builds one model, and its form in the catalog while it is queued. */
#include "io/codec.h"
#include "service/build/jobs.h"

const char *build_kind_name(BuildKind kind)
{
    static const char *const names[BUILD_KIND_COUNT] = {"BUILD", "REFRESH", "MERGE", "DROP SEGMENTS", "AUTO REFRESH"};
    return names[kind];
}

bool job_queue(Context *cx, Transaction *transaction, ObjectId id, const Model *model, BuildRequest request)
{
    Buffer payload = buffer_for(cx);
    Encoder out = {cx, &payload};
    encode_number(&out, request.kind);
    encode_signed(&out, request.low);
    encode_signed(&out, request.high);
    Object job = {OBJECT_JOB, id, model->id, ""};
    return transaction_put_encoded(cx, transaction, job, &payload);
}

BuildRequest queued_job_request(const Object *job)
{
    Decoder in = {.rest = job->payload};
    BuildRequest request = {(BuildKind)(decode_number(&in) % BUILD_KIND_COUNT)};
    request.low = decode_signed(&in);
    request.high = decode_signed(&in);
    return request;
}

static const Model *model_in(Context *cx, const Snapshot *snapshot, const Model *model)
{
    const Object *object = snapshot ? snapshot_object(snapshot, model->id) : NULL;
    return object ? model_of(cx, object)
                  : fail(cx, SQLSTATE_OBJECT_NOT_FOUND, "model \"%s\" has been dropped", model->name);
}

static bool try_to_publish(Context *cx, Transaction *transaction, ObjectId job, const BuildResult *result)
{
    const Snapshot *latest = transaction_begin_statement(cx, transaction);
    return model_in(cx, latest, result->model) && build_put(cx, transaction, result) &&
           (!snapshot_object(latest, job) || transaction_drop(cx, transaction, job, false)) && context_check(cx) &&
           transaction_commit(cx, transaction);
}

/* Only a change to the model's definition in the same instant can conflict, and that leaves the result good. */
static bool publish(Context *cx, Database *database, ObjectId job, const BuildResult *result)
{
    Transaction *transaction = transaction_new(cx, database);
    while (transaction && !try_to_publish(cx, transaction, job, result) && failed_with(cx, SQLSTATE_CONFLICT)) {
        context_clear_error(cx);
        transaction_rollback(transaction);
    }
    transaction_free(transaction);
    return !failed(cx);
}

bool job_run_build(Context *cx, Service *service, ObjectId id, const Model *model, BuildRequest request)
{
    Job job;
    BuildResult result;
    if (job_begin(cx, service->jobs, &job, id, model->project, build_kind_name(request.kind), model->name)) {
        const Snapshot *snapshot = database_snapshot(cx, service->database);
        model = model_in(cx, snapshot, model);
        if (model && build_model(cx, service->database, snapshot, model, request, &job.progress, &result))
            publish(cx, service->database, id, &result);
    }
    job_end(cx, service->jobs, &job);
    return !failed(cx);
}
