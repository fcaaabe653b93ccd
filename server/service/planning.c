/* The stages between the validator and the executor, in turn. */
#include "optimizer/optimizer.h"
#include "service/run.h"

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

const Rel *statement_plan(Statement *statement, const Rel *bound)
{
    Run *run = run_of(statement);
    run_end_stage(run, STAGE_VALIDATE);
    const Rel *plan = optimizer_normalize(statement->cx, bound);
    plan = optimizer_optimize(statement->cx, plan);
    if (plan && (run->toggles.no_skip_scan || (run->explains && run->is_restricted)))
        plan = adjusted(run, plan);
    run_end_stage(run, STAGE_OPTIMIZE);
    return plan;
}
