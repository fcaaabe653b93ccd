/* The stages between the validator and the executor, in turn. */
#include "cube/cube.h"
#include "optimizer/optimizer.h"
#include "optimizer/push_down/push_down.h"
#include "service/build/memory_pieces.h"
#include "service/run.h"

enum {
    MAX_NOTED_OUTCOMES = 100
};

/* A copy of the plan as the toggles and the caller's rights want it. Estimates would count hidden rows. */
static const Rel *adjusted(Run *run, const Rel *rel)
{
    Context *cx = run->statement.cx;
    Rel *copy = arena_copy(cx, rel, 1, sizeof *rel);
    const Rel **inputs = arena_array(cx, const Rel *, rel->input_count);
    if (!copy || !inputs)
        return NULL;
    for (size_t i = 0; i < rel->input_count; i++)
        inputs[i] = adjusted(run, rel->inputs[i]);
    copy->inputs = inputs;
    if (rel->kind == REL_SCAN)
        copy->scan.spec.no_skip_scan |= run->toggles.no_skip_scan;
    if (run->explains && run->is_restricted)
        copy->estimated_rows = 0;
    return failed(cx) ? NULL : copy;
}

/* The record outlasts the statement's own context. */
static void add_name(Run *run, const char **list, const char *qualifier, const char *name)
{
    const char *longer = arena_printf(run->outer, "%s%s%s%s%s", *list ? *list : "", *list ? "," : "",
                                      qualifier ? qualifier : "", qualifier ? "." : "", name);
    *list = longer ? longer : *list;
}

/* Rows that are stored or exported are as old as those that are shown, so every kind of statement says so. */
static void note_oldest_build(Run *run, IndexOutcomeList outcomes)
{
    uint64_t *oldest = &run->record.figures.as_of;
    for (size_t i = 0; i < outcomes.count; i++) {
        uint64_t as_of = (uint64_t)outcomes.items[i].as_of;
        if (as_of && (!*oldest || as_of < *oldest))
            *oldest = as_of;
    }
}

static void note_outcome(Run *run, const IndexOutcome *outcome)
{
    run->record.figures.segments_read += outcome->segments_read;
    run->record.figures.segments_pruned += outcome->segments_pruned;
    if (outcome->index)
        add_name(run, &run->record.indexes, outcome->model, outcome->index);
    else
        add_name(run, &run->record.missed, NULL, outcome->table);
    if (outcome->reason)
        list_push(run->cx, &run->remarks,
                  arena_printf(run->cx, "No index for %s: %s", outcome->table, outcome->reason));
    if (outcome->cure)
        list_push(run->cx, &run->remarks, arena_printf(run->cx, "Cure: %s", outcome->cure));
}

static bool find_memory_pieces(Context *cx, void *argument, const UncoveredRows *rows, SegmentList *segments)
{
    const Statement *statement = argument;
    return memory_pieces_find(cx, statement->service->memory_pieces, rows, statement->ast->kind == STATEMENT_QUERY,
                              segments);
}

static const Rel *match_indexes(Run *run, const Rel *plan)
{
    Statement *statement = &run->statement;
    const AstStatement *ast = statement->ast;
    const AstStatement *query = ast->kind == STATEMENT_EXPLAIN ? ast->explain.statement : ast;
    AstName forced = {run->toggles.forced_model};
    IndexSearch search = {
        .snapshot = statement->snapshot,
        .project = run->project,
        .model_priority = query->model_priority.count ? query->model_priority : ast->model_priority,
        .explain = run->explains && !run->is_restricted, /* reasons name what a model holds */
        .query = statement_text(query, query->span),
    };
    bool is_read = ast->kind == STATEMENT_QUERY || ast->kind == STATEMENT_EXPLAIN;
    if (is_read)
        search.memory = (PieceSource){find_memory_pieces, statement};
    if (forced.text)
        search.model_priority = (AstNameList){&forced, 1};
    IndexOutcomeList outcomes = {0};
    plan = cube_apply_indexes(statement->cx, &search, plan, &outcomes);
    note_oldest_build(run, outcomes);
    for (size_t i = 0; is_read && i < MIN(outcomes.count, (size_t)MAX_NOTED_OUTCOMES); i++)
        note_outcome(run, &outcomes.items[i]);
    if (plan && forced.text && ast->kind == STATEMENT_QUERY && !run->record.indexes)
        return fail(statement->cx, SQLSTATE_OBJECT_NOT_FOUND, "no model \"%s\" has an index for this query",
                    forced.text);
    return failed(statement->cx) ? NULL : plan;
}

const Rel *statement_plan(Statement *statement, const Rel *bound)
{
    Run *run = run_of(statement);
    run_end_stage(run, STAGE_VALIDATE);
    const Rel *plan = optimizer_normalize(statement->cx, bound);
    if (plan && !run->toggles.no_indexes && run->tables.count > 0) {
        run_end_stage(run, STAGE_OPTIMIZE);
        plan = match_indexes(run, plan);
        run_end_stage(run, STAGE_MATCH);
    }
    if (plan && run->reads_external) {
        plan = optimizer_push_down(statement->cx, statement->snapshot, plan, run->is_restricted);
        run->record.figures.is_pushed_down |=
            plan && plan_reads_source(plan) && (!run->explains || statement->ast->explain.analyze);
    }
    plan = optimizer_optimize(statement->cx, plan);
    if (plan && (run->toggles.no_skip_scan || (run->explains && run->is_restricted)))
        plan = adjusted(run, plan);
    run_end_stage(run, STAGE_OPTIMIZE);
    return plan;
}
