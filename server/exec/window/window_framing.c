#include "exec/window/window_framing.h"

bool framing_init(Framing *framing, const WindowRows *rows, const WindowCallPlan *plan, Vector *out)
{
    Arena empty = {.budget = rows->arena->budget};
    *framing = (Framing){rows, plan, plan->call->aggregate.aggregate, empty, empty, .out = out};
    framing->arguments = scratch_array(rows->cx, rows->arena, Vector, framing->aggregate->argument_count);
    return framing->arguments != NULL;
}

void framing_free(Framing *framing)
{
    arena_free(&framing->states);
    arena_free(&framing->work);
}

States framing_new_states(const Framing *framing, Arena *arena, size_t count)
{
    size_t size = framing->aggregate->state_size;
    return (States){allocate_zeroed_in(framing->rows->cx, arena, count, size), size};
}

bool framing_passes_filter(const Framing *framing, size_t row)
{
    if (!framing->plan->call->aggregate.filter)
        return true;
    Value passes = window_operand_at(framing->rows, framing->plan->filter, row);
    return !passes.is_null && passes.integer;
}

static bool is_taken(Framing *framing, size_t row)
{
    if (!framing_passes_filter(framing, row))
        return false;
    if (!framing->value_numbers)
        return true;
    uint32_t *last_use = &framing->last_use[framing->value_numbers[row]];
    bool is_new = *last_use != framing->frame_number;
    *last_use = framing->frame_number;
    return is_new;
}

bool framing_add(Framing *framing, States states, const uint32_t *groups, size_t first, size_t count)
{
    AggregateRun run = {framing->rows->cx, framing->aggregate, &framing->states};
    uint32_t taken[VECTOR_CAPACITY], taken_groups[VECTOR_CAPACITY];
    size_t taken_count = count;
    if (framing->plan->call->aggregate.filter || framing->value_numbers) {
        taken_count = 0;
        for (size_t i = 0; i < count; i++) {
            taken[taken_count] = (uint32_t)i;
            taken_groups[taken_count] = groups ? groups[i] : 0;
            taken_count += is_taken(framing, first + i);
        }
        groups = groups ? taken_groups : NULL;
    }
    arena_reset(&framing->work);
    for (size_t i = 0; i < run.aggregate->argument_count; i++) {
        Vector *argument = &framing->arguments[i];
        *argument = vector_slice(framing->rows->columns[framing->plan->arguments[i].place], first);
        if (taken_count < count && !vector_take(run.cx, &framing->work, argument, taken, taken_count, argument))
            return false;
    }
    return taken_count == 0 || run.aggregate->function->update(&run, states, groups, framing->arguments, taken_count);
}

bool framing_finish(Framing *framing, States states, size_t first, size_t count)
{
    const WindowRows *rows = framing->rows;
    AggregateRun run = {rows->cx, framing->aggregate, &framing->work};
    Vector results = vector_slice(*framing->out, first);
    return run.aggregate->function->finish(&run, states, count, &results) &&
           vector_keep_strings(rows->cx, rows->arena, &results, count);
}
