/* VERIFY. A query may differ for reasons that SQL leaves open, such as a tie under an inner LIMIT, so an index is
 * blamed only after all its own rows have been compared with the tables. */
#include "cube/cube.h"
#include "cube/design/model_edit.h"
#include "cube/proof_plan.h"
#include "optimizer/optimizer.h"
#include "plan/binder.h"
#include "service/model/past_queries.h"
#include "service/model/statements.h"
#include "service/model/verify_rows.h"
#include "service/monitor.h"

enum {
    MAX_VERIFIED_QUERIES = 200
};

typedef struct Suspect {
    const Model *model;
    const ModelIndex *index;
    bool is_faulty;
} Suspect;

typedef struct Verification {
    Statement *statement;
    Rows *rows;
    LIST(Suspect) suspects;
} Verification;

static bool start(Statement *statement, Verification *verification)
{
    static const RowsColumn columns[] = {{"SUBJECT", TYPE_VARCHAR}, {"RESULT", TYPE_VARCHAR}, {"DETAIL", TYPE_VARCHAR}};
    *verification = (Verification){statement, statement_return_rows(statement, columns, COUNT_OF(columns))};
    return verification->rows != NULL;
}

static void report(const Verification *verification, String subject, const char *result, const char *detail)
{
    rows_add(verification->rows, (Value){.string = subject}, text_value(result), text_value(detail));
}

/* Reports, and returns whether the indexes are in doubt. An error in the data concerns this subject only. */
static bool compare(const Verification *verification, Context *work, String subject, const Rel *indexed,
                    const Rel *plain)
{
    Differences differences = {0};
    if (!compare_plans(work, verification->statement->snapshot, indexed, plain, &differences)) {
        bool is_damaged = failed_with(work, SQLSTATE_DATA_DAMAGED);
        if (!is_damaged && work->error.sqlstate[0] != '2')
            return false;
        report(verification, subject, "FAILED", work->error.message);
        context_clear_error(work);
        return is_damaged;
    }
    if (!differences.count)
        report(verification, subject, "SAME", arena_printf(work, "rows compared: %zu", differences.row_count));
    for (size_t i = 0; i < differences.shown.count; i++)
        report(verification, subject, "DIFFERENT", differences.shown.items[i]);
    return differences.count > 0;
}

static void suspect(Verification *verification, const Model *model, const ModelIndex *index)
{
    for (size_t i = 0; i < verification->suspects.count; i++)
        if (verification->suspects.items[i].index == index)
            return;
    list_push(verification->statement->cx, &verification->suspects, (Suspect){model, index});
}

static IndexOutcomeList hits_among(Context *cx, IndexOutcomeList outcomes)
{
    IndexOutcomeList hits = {0};
    for (size_t i = 0; i < outcomes.count; i++)
        if (outcomes.items[i].index)
            list_push(cx, &hits, outcomes.items[i]);
    return hits;
}

static bool is_faulty(const Verification *verification, Context *work, const Model *model, const ModelIndex *index)
{
    const Snapshot *snapshot = verification->statement->snapshot;
    Model alone = *model;
    alone.indexes.items = (ModelIndex *)index;
    alone.indexes.count = 1;
    IndexOutcomeList outcomes = {0};
    const char *subject = arena_printf(work, "%s.%s", model->name, index->name);
    const Rel *plain = optimizer_normalize(work, plan_index_contents(work, snapshot, model, index));
    const Rel *indexed =
        cube_apply_models(work, &(IndexSearch){snapshot}, (ModelList){(const Model *[]){&alone}, 1}, plain, &outcomes);
    IndexOutcomeList hits = hits_among(work, outcomes);
    if (failed(work))
        return false;
    if (!hits.count)
        report(verification, string_of(subject), "NOT IN USE", "it has no fresh segment");
    if (!hits.count || !compare(verification, work, string_of(subject), indexed, plain))
        return false;
    if (model_external_roles(snapshot, model)) {
        report(verification, string_of(subject), "OUTDATED",
               "its source differs from what was built; REFRESH MODEL reads it again");
        return false;
    }
    report(verification, string_of(subject), "FAULTY", "taken out of use until BUILD MODEL builds it again");
    return true;
}

/* Under a new id an index has no pieces. */
static bool take_out_of_use(const Verification *verification, const Model *old)
{
    Context *cx = verification->statement->cx;
    Model *model = model_copy(cx, old);
    for (size_t i = 0; model && i < verification->suspects.count; i++) {
        const Suspect *suspect = &verification->suspects.items[i];
        if (suspect->model != old || !suspect->is_faulty)
            continue;
        ModelIndex index = *suspect->index;
        size_t place = (size_t)(model_index_by_id(model, index.id) - model->indexes.items);
        LIST_REMOVE(model->indexes, place);
        index.was_faulty = true;
        if (!model_append_index(cx, model, &index))
            return false;
    }
    return model && statement_put_model(verification->statement, model);
}

static bool examine_suspects(Verification *verification)
{
    Context *cx = verification->statement->cx;
    for (size_t i = 0; i < verification->suspects.count && !failed(cx); i++) {
        Suspect *suspect = &verification->suspects.items[i];
        Context work;
        context_init_child(&work, cx);
        suspect->is_faulty = is_faulty(verification, &work, suspect->model, suspect->index);
        context_end_child(cx, &work);
    }
    for (size_t i = 0; i < verification->suspects.count && !failed(cx); i++)
        if (verification->suspects.items[i].is_faulty &&
            !take_out_of_use(verification, verification->suspects.items[i].model))
            return false;
    return !failed(cx);
}

/* Ties could fall either way, so the rows are compared before the outermost LIMIT. */
static const Rel *without_limit(Context *cx, const Rel *plan)
{
    if (plan->kind == REL_LIMIT)
        return plan->inputs[0];
    if (plan->kind != REL_PROJECT)
        return plan;
    return rel_with_inputs(cx, plan, (const Rel *[]){without_limit(cx, plan->inputs[0])});
}

static void verify_query(Verification *verification, Context *work, String text, const Rel *plan)
{
    Statement *statement = verification->statement;
    IndexOutcomeList outcomes = {0};
    const Rel *plain = plan ? without_limit(work, plan) : NULL;
    const Rel *indexed =
        cube_apply_indexes(work, &(IndexSearch){statement->snapshot, statement->project->id}, plain, &outcomes);
    IndexOutcomeList hits = hits_among(work, outcomes);
    if (!indexed || failed(work))
        return;
    if (!hits.count)
        report(verification, text, "NO INDEX", "EXPLAIN gives the reason");
    if (!hits.count || !compare(verification, work, text, indexed, plain))
        return;
    for (size_t i = 0; i < hits.count; i++) {
        const Model *model = statement_find_model(statement, (AstPath){&(AstName){hits.items[i].model}, 1}, true);
        if (model)
            suspect(verification, model, model_index_by_name(model, hits.items[i].index));
    }
}

bool run_verify_query(Statement *statement)
{
    Verification verification;
    Binder *binder = start(statement, &verification) ? statement_binder(statement, 0) : NULL;
    const AstQuery *query = statement->ast->query;
    if (binder)
        verify_query(&verification, statement->cx, statement_text(statement->ast, query->span),
                     optimizer_normalize(statement->cx, bind_query(binder, query)));
    return examine_suspects(&verification);
}

bool run_verify_model(Statement *statement)
{
    Verification verification;
    const Model *model = statement_find_model(statement, statement->ast->name, false);
    if (!model || !start(statement, &verification))
        return false;
    for (size_t i = 0; i < model->indexes.count; i++)
        list_push(statement->cx, &verification.suspects, (Suspect){model, &model->indexes.items[i]});
    return examine_suspects(&verification);
}

bool run_verify_history(Statement *statement)
{
    Context *cx = statement->cx;
    Verification verification;
    QueryRecordList records = {0};
    PastQueryList queries = {0};
    if (!start(statement, &verification) || !statement_history(statement, &records) ||
        !past_queries(cx, records, MAX_VERIFIED_QUERIES, &queries))
        return false;
    for (size_t i = 0; i < queries.count && !failed(cx); i++) {
        Context work;
        context_init_child(&work, cx);
        verify_query(&verification, &work, queries.items[i].latest->sql,
                     past_query_plan(&work, statement->snapshot, statement->project, statement, &queries.items[i]));
        context_end_child(cx, &work);
    }
    return examine_suspects(&verification);
}
