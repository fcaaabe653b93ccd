/* The job that builds one model, and its form in the catalog while it is queued. */
#include "cube/design/model_edit.h"
#include "io/codec.h"
#include "service/build/jobs.h"

enum {
    BUILD_ATTEMPTS = 4
};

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

typedef struct Built {
    const Snapshot *snapshot;
    Model *draft; /* the model with an index that the job gave it; may be NULL */
    BuildResult result;
} Built;

static bool try_to_publish(Context *cx, Transaction *transaction, ObjectId job, const Built *built)
{
    const Snapshot *latest = transaction_begin_statement(cx, transaction);
    return model_in(cx, latest, built->result.model) &&
           (!built->draft || build_put_draft(cx, transaction, built->snapshot, latest, built->draft)) &&
           build_put(cx, transaction, &built->result) &&
           (!snapshot_object(latest, job) || transaction_drop(cx, transaction, job, false)) && context_check(cx) &&
           transaction_commit(cx, transaction);
}

/* Only a change to the model's definition can conflict, and that leaves the result good unless it is of a draft. */
static bool publish(Context *cx, Database *database, ObjectId job, const Built *built)
{
    Transaction *transaction = transaction_new(cx, database);
    while (transaction && !try_to_publish(cx, transaction, job, built) && failed_with(cx, SQLSTATE_CONFLICT) &&
           !built->draft) {
        context_clear_error(cx);
        transaction_rollback(transaction);
    }
    transaction_free(transaction);
    return !failed(cx);
}

/* A model with no index would answer nothing, so it gets one, in the same commit as that index's rows. */
static bool build_and_publish(Context *cx, Database *database, Job *job, const Model *model, BuildRequest request)
{
    Built built = {database_snapshot(cx, database)};
    model = model_in(cx, built.snapshot, model);
    if (model && request.kind == BUILD_MISSING && !model->indexes.count) {
        built.draft = model_copy(cx, model);
        model = built.draft && model_add_base_index(cx, built.draft) ? built.draft : NULL;
    }
    job->progress.done = job->progress.total = 0;
    return model && build_model(cx, database, built.snapshot, model, request, &job->progress, &built.result) &&
           publish(cx, database, job->record.id, &built);
}

static void build_until_no_conflict(Context *cx, Database *database, Job *job, const Model *model, BuildRequest request)
{
    for (int attempt = 1; !build_and_publish(cx, database, job, model, request); attempt++) {
        if (!failed_with(cx, SQLSTATE_CONFLICT) || attempt == BUILD_ATTEMPTS)
            return;
        context_clear_error(cx);
    }
}

bool job_run_build(Context *cx, Service *service, ObjectId id, const Model *model, BuildRequest request)
{
    Job job;
    if (job_begin(cx, service->jobs, &job, id, model->project, build_kind_name(request.kind), model->name))
        build_until_no_conflict(cx, service->database, &job, model, request);
    job_end(cx, service->jobs, &job);
    return !failed(cx);
}
