#include "service/build/designed.h"

typedef LIST(BuildResult) BuildResults;

static bool is_built(BuildResults results, ObjectId model)
{
    for (size_t i = 0; i < results.count; i++)
        if (results.items[i].model->id == model)
            return true;
    return false;
}

static bool put_results(Context *cx, Transaction *transaction, const Design *design, BuildResults results)
{
    const Snapshot *latest = transaction_begin_statement(cx, transaction);
    bool is_sound = latest != NULL;
    for (size_t i = 0; is_sound && i < design->drafts.count; i++)
        is_sound = build_put_draft(cx, transaction, design->snapshot, latest, design->drafts.items[i]);
    for (size_t i = 0; is_sound && i < results.count; i++)
        is_sound = build_put(cx, transaction, &results.items[i]);
    return is_sound;
}

bool build_design(Context *cx, Transaction *transaction, const Design *design, DesignedIndexes indexes, Job *job)
{
    BuildResults results = {0};
    for (size_t i = 0; i < indexes.count; i++) {
        const Model *model = design_model(cx, design, indexes.items[i].model);
        BuildResult result;
        if (!model)
            return false;
        if (!model->is_automatic || is_built(results, model->id))
            continue;
        BuildRequest everything = {BUILD_MISSING, INT64_MIN, INT64_MAX};
        if (!build_model(cx, design->database, design->snapshot, model, everything, &job->progress, &result) ||
            !list_push(cx, &results, result))
            return false;
    }
    return put_results(cx, transaction, design, results);
}
