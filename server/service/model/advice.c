#include "service/model/advice.h"

#include "cube/coverage.h"
#include "cube/design/size_estimate.h"
#include "optimizer/push_down/push_down.h"
#include "service/build/designed.h"
#include "service/quantity.h"
#include "service/small_plan.h"

#include <stdlib.h>

enum {
    MAX_ADVISED_QUERIES = 2000,
    SMALL_TABLE_ROWS = 100000
};

#define NEVER_WORTH_IT UINT64_MAX

typedef struct Candidate {
    DesignedIndex index;
    uint64_t bytes;
    bool is_chosen;
} Candidate;

typedef struct Advising {
    Context *cx;
    Advice *advice;
    LIST(Recommendation) offers;
    LIST(Candidate) candidates;
} Advising;

static bool is_same_index(DesignedIndex a, DesignedIndex b)
{
    return a.model == b.model && a.index == b.index;
}

static Candidate *find_candidate(const Advising *advising, DesignedIndex index)
{
    for (size_t i = 0; i < advising->candidates.count; i++)
        if (is_same_index(advising->candidates.items[i].index, index))
            return &advising->candidates.items[i];
    return NULL;
}

static Recommendation *find_offer(const Advising *advising, DesignedIndexes indexes)
{
    for (size_t i = 0; i < advising->offers.count; i++) {
        bool is_same = advising->offers.items[i].indexes.count == indexes.count;
        for (size_t j = 0; is_same && j < indexes.count; j++)
            is_same = is_same_index(advising->offers.items[i].indexes.items[j], indexes.items[j]);
        if (is_same)
            return &advising->offers.items[i];
    }
    return NULL;
}

static void add_offer(Advising *advising, const PastQuery *query, DesignedIndexes needed)
{
    Context *cx = advising->cx;
    DesignedIndexes lacking = {0};
    for (size_t i = 0; i < needed.count; i++) {
        list_push(cx, needed.items[i].is_new ? &lacking : &advising->advice->reused, needed.items[i]);
        if (needed.items[i].is_new && !find_candidate(advising, needed.items[i]))
            list_push(cx, &advising->candidates, (Candidate){needed.items[i]});
    }
    if (!lacking.count ||
        (!find_offer(advising, lacking) && !list_push(cx, &advising->offers, (Recommendation){query, lacking})))
        return;
    Recommendation *offer = find_offer(advising, lacking);
    offer->runs += query->runs;
    offer->elapsed += query->elapsed;
}

/* An index with nearly as many rows as a large table saves too little. */
static bool estimate_sizes(Advising *advising, const Model *model)
{
    Context *cx = advising->cx;
    const Snapshot *snapshot = advising->advice->design.snapshot;
    uint64_t fact_rows = model_table(snapshot, model, FACT_ROLE)->row_count;
    IndexList indexes = {0};
    ValueRows sample;
    for (size_t i = 0; i < model->indexes.count; i++)
        if (find_candidate(advising, (DesignedIndex){model->id, model->indexes.items[i].id}))
            list_push(cx, &indexes, &model->indexes.items[i]);
    if (!run_small_plan(cx, snapshot, plan_sample_groups(cx, snapshot, model, indexes), &sample))
        return false;
    const Value *counts = value_row(&sample, 0);
    for (size_t i = 0; i < indexes.count; i++) {
        IndexSize size = estimate_index_size(cx, snapshot, model, indexes.items[i], (uint64_t)counts[0].integer,
                                             (uint64_t)counts[i + 1].integer);
        bool saves_little = fact_rows > SMALL_TABLE_ROWS && size.rows > fact_rows - fact_rows / 10;
        find_candidate(advising, (DesignedIndex){model->id, indexes.items[i]->id})->bytes =
            saves_little ? NEVER_WORTH_IT : size.bytes;
    }
    return !failed(cx);
}

static uint64_t bytes_to_add(const Advising *advising, const Recommendation *offer)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < offer->indexes.count; i++) {
        const Candidate *candidate = find_candidate(advising, offer->indexes.items[i]);
        if (candidate->bytes == NEVER_WORTH_IT)
            return NEVER_WORTH_IT;
        bytes += candidate->is_chosen ? 0 : candidate->bytes;
    }
    return bytes;
}

static int compare_best_first(const void *first, const void *second)
{
    const Recommendation *a = first, *b = second;
    double a_worth = (double)a->elapsed / (double)a->bytes, b_worth = (double)b->elapsed / (double)b->bytes;
    return (a_worth < b_worth) - (a_worth > b_worth);
}

static bool choose(Advising *advising, uint64_t budget)
{
    for (size_t i = 0; i < advising->offers.count; i++)
        advising->offers.items[i].bytes = bytes_to_add(advising, &advising->offers.items[i]);
    if (advising->offers.count)
        qsort(advising->offers.items, advising->offers.count, sizeof(Recommendation), compare_best_first);
    for (size_t i = 0; i < advising->offers.count; i++) {
        Recommendation offer = advising->offers.items[i];
        offer.bytes = bytes_to_add(advising, &offer);
        if (!offer.bytes || offer.bytes == NEVER_WORTH_IT || offer.bytes > budget)
            continue;
        budget -= offer.bytes;
        for (size_t j = 0; j < offer.indexes.count; j++)
            find_candidate(advising, offer.indexes.items[j])->is_chosen = true;
        list_push(advising->cx, &advising->advice->chosen, offer);
    }
    return !failed(advising->cx);
}

static bool design_for(Context *cx, Design *design, const Statement *viewer, const PastQuery *query,
                       DesignedIndexes *needed)
{
    const Rel *plan =
        past_query_plan(cx, design->snapshot, snapshot_project(design->snapshot, design->project), viewer, query);
    /* Only a person may trade a source's present rows for those of a build. */
    if (plan && !viewer && plan_reads_source(plan))
        return true;
    /* A query that needs more than a model can hold must not keep the others from their advice. */
    size_t before = needed->count;
    if (plan && !design_indexes(cx, design, plan, needed) && failed_with(cx, SQLSTATE_LIMIT_EXCEEDED)) {
        context_clear_error(cx);
        needed->count = before;
    }
    return !failed(cx);
}

bool advise(Context *cx, Advice *advice, QueryRecordList records, const Statement *viewer, uint64_t budget)
{
    Advising advising = {cx, advice};
    PastQueryList queries = {0};
    if (!past_queries(cx, records, MAX_ADVISED_QUERIES, &queries))
        return false;
    for (size_t i = 0; i < queries.count; i++) {
        DesignedIndexes needed = {0};
        if (!context_check(cx) || !design_for(cx, &advice->design, viewer, &queries.items[i], &needed))
            return false;
        add_offer(&advising, &queries.items[i], needed);
    }
    for (size_t i = 0; i < advice->design.drafts.count; i++)
        if (!estimate_sizes(&advising, advice->design.drafts.items[i]))
            return false;
    return choose(&advising, budget);
}

static uint64_t room_left(Context *cx, const Snapshot *snapshot, const Project *project)
{
    uint64_t room = 0;
    ModelList models = {0};
    SegmentList segments;
    if (!parse_size(project_setting(project, SETTING_AUTO_ACCELERATE), &room) ||
        !project_models(cx, snapshot, project->id, &models))
        return 0;
    for (size_t i = 0; i < models.count; i++)
        if (models.items[i]->is_automatic && model_segments(cx, snapshot, models.items[i], &segments))
            room -= MIN(room, segments_bytes(segments));
    return room;
}

static bool build_chosen(Context *cx, Service *service, const Advice *advice, Job *job)
{
    Design design = {service->database, database_snapshot(cx, service->database), advice->design.project};
    DesignedIndexes indexes = {0};
    for (size_t i = 0; design.snapshot && i < advice->chosen.count; i++)
        if (!design_for(cx, &design, NULL, advice->chosen.items[i].example, &indexes))
            return false;
    Transaction *transaction = design.snapshot ? transaction_new(cx, service->database) : NULL;
    bool is_built =
        transaction && build_design(cx, transaction, &design, indexes, job) && transaction_commit(cx, transaction);
    transaction_free(transaction);
    return is_built;
}

static bool has_missed_since(QueryRecordList records, int64_t since)
{
    for (size_t i = 0; i < records.count; i++) {
        const QueryRecord *record = &records.items[i];
        if (record->is_query && record->missed &&
            (int64_t)(record->figures.started_at + record->figures.elapsed) >= since)
            return true;
    }
    return false;
}

bool apply_advice(Context *cx, Service *service, const Project *project, int64_t since)
{
    Advice advice = {{service->database, database_snapshot(cx, service->database), project->id}};
    QueryRecordList records = {0};
    if (!advice.design.snapshot || !query_log_read(cx, service->history, project->id, 0, &records))
        return false;
    uint64_t room = room_left(cx, advice.design.snapshot, project);
    if (!room || !has_missed_since(records, since) || !advise(cx, &advice, records, NULL, room) || !advice.chosen.count)
        return !failed(cx);
    Job job;
    if (job_begin(cx, service->jobs, &job, database_new_id(service->database), project->id, "AUTO ACCELERATE", ""))
        build_chosen(cx, service, &advice, &job);
    job_end(cx, service->jobs, &job);
    return !failed(cx);
}
