#include "service/build/state.h"

static bool is_kept(const Build *build, ObjectId segment)
{
    for (size_t i = 0; i < build->targets.count; i++)
        if (build->targets.items[i]->segment.id == segment)
            return true;
    return false;
}

static bool gather_result(const Build *build, BuildResult *result)
{
    *result = (BuildResult){build->model};
    for (size_t i = 0; i < build->old.count; i++)
        if (!is_kept(build, build->old.items[i].id))
            list_push(build->cx, &result->dropped, build->old.items[i].id);
    for (size_t i = 0; i < build->targets.count; i++) {
        Target *target = build->targets.items[i];
        if (target->segment.id && !target->is_changed)
            continue;
        target->segment.id = target->segment.id ? target->segment.id : database_new_id(build->database);
        list_push(build->cx, &result->segments, target->segment);
    }
    return !failed(build->cx);
}

bool build_model(Context *cx, Database *database, const Snapshot *snapshot, const Model *model, BuildRequest request,
                 BuildProgress *progress, BuildResult *result)
{
    Build build = {cx, database, snapshot, model, model_table(snapshot, model, FACT_ROLE), request, progress};
    build.external = model_external_roles(snapshot, model);
    return model_segments(cx, snapshot, model, &build.old) && build_revalidate(&build) &&
           build_choose_targets(&build) && build_check_sources(&build) && build_count_rows(&build) &&
           build_pieces(&build) && build_prove_joins(&build) && build_merge(&build) && gather_result(&build, result);
}

bool build_in_memory(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index,
                     RowRegion region, Segment *segment)
{
    Model alone = *model;
    alone.indexes.items = (ModelIndex *)index;
    alone.indexes.count = 1;
    Target target = {{.region = region}, .is_asked = true, .is_new = true, .joined_rows = NOT_COUNTED};
    BuildProgress progress = {0};
    Build build = {cx, NULL, snapshot, &alone, model_table(snapshot, model, FACT_ROLE), {BUILD_MISSING}, &progress};
    if (!model_segments(cx, snapshot, model, &build.old) || !list_push(cx, &build.targets, &target))
        return false;
    build_recall_unique_keys(&build);
    bool is_built = build_count_rows(&build) && build_pieces(&build) && build_prove_joins(&build);
    *segment = target.segment;
    return is_built;
}

bool build_put_draft(Context *cx, Transaction *transaction, const Snapshot *built_in, const Snapshot *latest,
                     const Model *draft)
{
    const Object *then = snapshot_object(built_in, draft->id), *now = snapshot_object(latest, draft->id);
    if (then && (!now || now->version != then->version))
        return reject(cx, SQLSTATE_CONFLICT, "model \"%s\" was changed while its index was being built", draft->name);
    return transaction_put_model(cx, transaction, draft);
}

bool build_put(Context *cx, Transaction *transaction, const BuildResult *result)
{
    for (size_t i = 0; i < result->dropped.count; i++)
        if (!transaction_drop(cx, transaction, result->dropped.items[i], false))
            return false;
    for (size_t i = 0; i < result->segments.count; i++)
        if (!transaction_put_segment(cx, transaction, result->model, &result->segments.items[i]))
            return false;
    return true;
}
