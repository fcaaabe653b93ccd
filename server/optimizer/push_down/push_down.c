/* Filters move down and unread columns go before nodes are placed. Each statement is written last, when it is known
 * which of its columns are read here. */
#include "optimizer/push_down/push_down.h"

#include "optimizer/cost_planner.h"
#include "optimizer/push_down/placer.h"
#include "optimizer/rules/rules.h"
#include "plan/plan_sql.h"

typedef struct Finishing {
    const Placer *placer;
    ColumnSet read; /* by the nodes that run here, as far as they have been met */
} Finishing;

bool plan_reads_source(const Rel *plan)
{
    for (size_t i = 0; i < plan->input_count; i++)
        if (plan_reads_source(plan->inputs[i]))
            return true;
    return is_remote(plan) || is_external_scan(plan);
}

static bool reads_buffer(const Rel *plan, uint32_t id)
{
    for (size_t i = 0; i < plan->input_count; i++)
        if (reads_buffer(plan->inputs[i], id))
            return true;
    return plan->kind == REL_BUFFER_SCAN && plan->buffer.id == id;
}

/* A definition may read the buffers before it. */
static const Rel *with_its_buffers(const Placer *placer, const Rel *plan)
{
    for (size_t i = placer->buffers.count; plan && i-- > 0;) {
        SentBuffer buffer = placer->buffers.items[i];
        if (reads_buffer(plan, buffer.id))
            plan = rel_with(placer->cx, buffer.id, buffer.definition->remote.plan, plan);
    }
    return plan;
}

static const Rel *finish_remote(Context *cx, const Rel *remote, const Finishing *finishing)
{
    const Source *source = remote->remote.source;
    const Rel *plan = rel_select(cx, remote->remote.plan, columns_within(cx, remote->columns, finishing->read));
    plan = trim_fields(cx, with_its_buffers(finishing->placer, plan));
    const char *sql = plan_to_source_sql(cx, plan, source);
    const Rel *estimated = sql ? plan_by_cost(cx, plan) : NULL;
    if (!estimated)
        return NULL;
    Rel finished = {REL_REMOTE, .columns = plan->columns, .estimated_rows = estimated->estimated_rows,
                    .remote = {source, plan, sql, columns_within(cx, plan->columns, finishing->placer->plain),
                               finishing->placer->hides_rows}};
    return arena_copy(cx, &finished, 1, sizeof finished);
}

static const Rel *finish(Context *cx, const Rel *rel, void *argument)
{
    Finishing *finishing = argument;
    if (is_remote(rel))
        return finish_remote(cx, rel, finishing);
    if (!rel || !rel_add_reads(cx, rel, &finishing->read))
        return NULL;
    for (size_t i = 0; i < rel->input_count; i++)
        if (rel_takes_by_position(rel, i))
            column_set_add_all(cx, &finishing->read, rel->inputs[i]->columns);
    return rel_map_inputs(cx, rel, finish, finishing);
}

const Rel *optimizer_push_down(Context *cx, const Snapshot *snapshot, const Rel *plan, bool hides_rows)
{
    if (!plan || !plan_reads_source(plan))
        return plan;
    const Rel *trimmed = trim_fields(cx, rel_select(cx, push_filters(cx, plan), plan->columns));
    Placer placer = {cx, snapshot, hides_rows};
    Finishing finishing = {&placer};
    column_set_add_all(cx, &finishing.read, plan->columns);
    return trimmed ? rel_select(cx, finish(cx, place(&placer, trimmed), &finishing), plan->columns) : NULL;
}
