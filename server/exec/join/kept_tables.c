#include "exec/join/kept_tables.h"

#include "optimizer/tree_search.h"

enum {
    BYTES_PER_VALUE = 32, /* with its share of the table, and room for an estimate that is low */
    BUDGET_SHARES = 4
};

static bool is_invariant(Context *cx, const Rel *rel, uint32_t buffer)
{
    if ((rel->kind == REL_BUFFER_SCAN && rel->buffer.id == buffer) || rel_is_volatile(cx, rel))
        return false;
    for (size_t i = 0; i < rel->input_count; i++) {
        if (!is_invariant(cx, rel->inputs[i], buffer))
            return false;
    }
    return true;
}

static bool is_worth_keeping(Context *cx, const Rel *rel, uint32_t buffer)
{
    double bytes = rel->estimated_rows * (double)(rel->columns.count + 1) * BYTES_PER_VALUE;
    return bytes * BUDGET_SHARES < (double)budget_available(cx->arena.budget) && is_invariant(cx, rel, buffer);
}

static const Rel *plan_node(Context *cx, const Rel *rel, uint32_t buffer, KeptTables *kept)
{
    bool is_join = rel->kind == REL_JOIN;
    if ((!is_join && rel->kind != REL_FILTER && rel->kind != REL_PROJECT) || is_invariant(cx, rel, buffer))
        return rel;
    const Rel *inputs[2] = {0};
    for (size_t i = 0; i < rel->input_count; i++) {
        if (!(inputs[i] = plan_node(cx, rel->inputs[i], buffer, kept)))
            return NULL;
    }
    bool turns = is_join && rel->join.kind == JOIN_INNER && is_worth_keeping(cx, inputs[0], buffer);
    rel =
        turns ? rel_join(cx, JOIN_INNER, inputs[1], inputs[0], rel->join.condition) : rel_with_inputs(cx, rel, inputs);
    if (rel && is_join && rel->join.kind != JOIN_MARK && !join_yields_right_last(rel->join.kind) &&
        !rel_is_volatile(cx, rel) && is_worth_keeping(cx, rel->inputs[1], buffer))
        list_push(cx, &kept->tables, (KeptTable){rel});
    return failed(cx) ? NULL : rel;
}

const Rel *kept_tables_plan(Context *cx, const Rel *recursive, KeptTables *kept)
{
    return plan_node(cx, recursive->inputs[1], recursive->buffer.id, kept);
}

JoinTable *kept_tables_find(const KeptTables *kept, const Rel *join)
{
    for (size_t i = 0; kept && i < kept->tables.count; i++) {
        if (kept->tables.items[i].join == join)
            return &kept->tables.items[i].table;
    }
    return NULL;
}

void kept_tables_free(KeptTables *kept)
{
    for (size_t i = 0; i < kept->tables.count; i++)
        join_table_free(&kept->tables.items[i].table);
}
