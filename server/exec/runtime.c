#include "exec/runtime.h"

#include <inttypes.h>

#include "base/pool.h"

enum {
    ROWS_PER_LANE = 16 * VECTOR_CAPACITY, /* fewer are done before a worker has woken */
    SMALLEST_SPILL = 64 << 10,
    SPILL_HEADROOM = 3 /* what is held must still be able to grow, and to be indexed or sorted */
};

void runtime_init(Runtime *runtime, const Context *parent, const ExecutionOptions *options)
{
    *runtime = (Runtime){.lane_count = pool_threads()};
    context_init_child(&runtime->context, parent);
    if (options)
        runtime->options = *options;
}

size_t runtime_lanes_for(Runtime *runtime, size_t rows)
{
    size_t lanes = MIN(rows / ROWS_PER_LANE, runtime->lane_count);
    if (lanes <= 1)
        return 1;
    if (!runtime->helper_contexts) {
        Context *cx = &runtime->context;
        runtime->helper_contexts = scratch_array(cx, &cx->arena, Context, runtime->lane_count - 1);
        if (!runtime->helper_contexts)
            return 0;
        for (size_t lane = 1; lane < runtime->lane_count; lane++)
            context_init_child(runtime_context(runtime, lane), cx);
    }
    return lanes;
}

typedef struct Crew {
    void (*work)(void *argument, size_t lane);
    void *argument;
    atomic_size_t last_lane;
} Crew;

static void join_crew(void *argument)
{
    Crew *crew = argument;
    crew->work(crew->argument, atomic_fetch_add(&crew->last_lane, 1) + 1);
}

bool runtime_run_lanes(Runtime *runtime, size_t lanes, void (*work)(void *argument, size_t lane), void *argument)
{
    if (lanes == 0)
        return false;
    Crew crew = {work, argument};
    PoolOffer offer = {.run = join_crew, .argument = &crew};
    pool_offer(&offer, lanes - 1);
    work(argument, 0);
    if (lanes > 1)
        pool_withdraw(&offer);
    for (size_t lane = 1; lane < lanes; lane++)
        context_take_error(&runtime->context, runtime_context(runtime, lane));
    return !failed(&runtime->context);
}

bool runtime_should_spill(const Runtime *runtime, size_t bytes)
{
    const Control *control = runtime->context.control;
    return bytes > SMALLEST_SPILL && control && control->spill_directory &&
           bytes * SPILL_HEADROOM * runtime->lane_count > budget_available(&control->budget);
}

static bool charge(Context *cx, _Atomic uint64_t *total, uint64_t amount, uint64_t cap, const char *unit)
{
    if (cap == 0 || atomic_fetch_add(total, amount) + amount <= cap)
        return true;
    return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "the query scans more than the limit of %" PRIu64 " %s", cap, unit);
}

bool runtime_charge_scan(Context *cx, Runtime *runtime, uint64_t rows, uint64_t bytes)
{
    return charge(cx, &runtime->rows_scanned, rows, runtime->options.max_rows_scanned, "rows") &&
           charge(cx, &runtime->bytes_scanned, bytes, runtime->options.max_bytes_scanned, "bytes");
}
