/* Exact percentiles, MODE and COUNT(DISTINCT) over frames that move. The distinct values are numbered in order, and a
 * tally of each is kept as rows enter and leave the frame. */
#include "exec/window/window_framing.h"
#include "function/aggregate/percentile.h"

#define NO_VALUE UINT32_MAX

typedef enum Tallied {
    TALLIED_NOTHING,
    TALLIED_DISTINCT,
    TALLIED_PERCENTILE,
    TALLIED_MODE
} Tallied;

typedef struct Tallies {
    const Framing *framing;
    Tallied wanted;
    const Vector *values;
    uint32_t *number_of_row; /* NO_VALUE for a NULL, or a row that FILTER drops */
    uint32_t *row_of_number;
    /* Value n's tally is node first_leaf + n. Node i has the sum of nodes 2i and 2i + 1, or for MODE the greater. */
    uint32_t *tree;
    size_t first_leaf;
    int64_t distinct;
} Tallies;

static Tallied tallied_by(const AggregateCall *call)
{
    const Aggregate *aggregate = call->aggregate;
    if (!call->distinct)
        return is_exact_percentile(aggregate) ? TALLIED_PERCENTILE
               : is_mode(aggregate)           ? TALLIED_MODE
                                              : TALLIED_NOTHING;
    bool is_count = strcmp(aggregate->function->name, "COUNT") == 0 && aggregate->argument_count == 1;
    return is_count ? TALLIED_DISTINCT : TALLIED_NOTHING;
}

/* A whole partition is aggregated once anyway, and a count of a growing frame only goes on. */
bool tallies_pay(const WindowCall *call)
{
    Tallied wanted = tallied_by(&call->aggregate);
    if (call->frame.start.kind != BOUND_UNBOUNDED || call->frame.exclusion != EXCLUDE_NO_OTHERS)
        return wanted != TALLIED_NOTHING;
    return wanted > TALLIED_DISTINCT && call->frame.end.kind != BOUND_UNBOUNDED;
}

static bool number_in_order(Tallies *tallies)
{
    const WindowRows *rows = tallies->framing->rows;
    SortOrder order = {&(SortColumn){0}, 1};
    const Vector *values = tallies->values;
    uint32_t *sorted = tallies->row_of_number = scratch_array(rows->cx, rows->arena, uint32_t, rows->count);
    tallies->number_of_row = scratch_array(rows->cx, rows->arena, uint32_t, rows->count);
    if (failed(rows->cx) || !sort_rows(rows->cx, values, order, rows->count, sorted))
        return false;
    uint32_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t row = sorted[i];
        bool counts = !vector_get(values, row).is_null && framing_passes_filter(tallies->framing, row);
        if (counts && (count == 0 || compare_rows(order, values, row, values, sorted[count - 1]) != 0))
            sorted[count++] = row;
        tallies->number_of_row[row] = counts ? count - 1 : NO_VALUE;
    }
    for (tallies->first_leaf = 1; tallies->first_leaf < count;)
        tallies->first_leaf *= 2;
    tallies->tree = allocate_zeroed_in(rows->cx, rows->arena, 2 * tallies->first_leaf, sizeof(uint32_t));
    return tallies->tree != NULL;
}

static void tally_rows(Tallies *tallies, uint32_t start, uint32_t end, int change)
{
    uint32_t *tree = tallies->tree;
    for (uint32_t row = start; row < end; row++) {
        if (tallies->number_of_row[row] == NO_VALUE)
            continue;
        size_t node = tallies->first_leaf + tallies->number_of_row[row];
        tallies->distinct -= tree[node] > 0;
        tree[node] += (uint32_t)change;
        tallies->distinct += tree[node] > 0;
        for (node /= 2; node > 0 && tallies->wanted != TALLIED_DISTINCT; node /= 2) {
            uint32_t left = tree[2 * node], right = tree[2 * node + 1];
            tree[node] = tallies->wanted == TALLIED_MODE ? MAX(left, right) : left + right;
        }
    }
}

static void tally_rows_outside(Tallies *tallies, RowSpan range, RowSpan other, int change)
{
    tally_rows(tallies, range.start, MIN(range.end, other.start), change);
    tally_rows(tallies, MAX(range.start, other.end), range.end, change);
}

static Value value_of_leaf(const Tallies *tallies, size_t node)
{
    return vector_get(tallies->values, tallies->row_of_number[node - tallies->first_leaf]);
}

static Value value_at_rank(const Tallies *tallies, size_t rank)
{
    size_t node = 1;
    while (node < tallies->first_leaf) {
        size_t on_left = tallies->tree[2 * node];
        node = 2 * node + (rank >= on_left);
        rank -= rank >= on_left ? on_left : 0;
    }
    return value_of_leaf(tallies, node);
}

static Value most_frequent(const Tallies *tallies, bool prefers_greatest)
{
    size_t node = 1;
    while (node < tallies->first_leaf) {
        size_t preferred = 2 * node + prefers_greatest;
        node = tallies->tree[preferred] == tallies->tree[node] ? preferred : preferred ^ 1;
    }
    return value_of_leaf(tallies, node);
}

static Value result_of(const Tallies *tallies)
{
    const Aggregate *aggregate = tallies->framing->aggregate;
    if (tallies->wanted == TALLIED_DISTINCT)
        return (Value){.integer = tallies->distinct};
    if (tallies->distinct == 0)
        return NULL_VALUE;
    if (tallies->wanted == TALLIED_MODE)
        return most_frequent(tallies, aggregate->descending);
    PercentilePlace place = percentile_place(aggregate, tallies->tree[1]);
    Value value = value_at_rank(tallies, place.rank);
    if (place.share > 0)
        value.real = interpolate(value.real, value_at_rank(tallies, place.rank + 1).real, place.share);
    return value;
}

bool aggregate_by_tallies(const Framing *framing)
{
    const WindowRows *rows = framing->rows;
    const WindowCallPlan *plan = framing->plan;
    Tallies tallies = {framing, tallied_by(&plan->call->aggregate), &rows->columns[plan->arguments[0].place]};
    if (!number_in_order(&tallies))
        return false;
    FramePieces held = {0}, frame;
    for (size_t row = 0; row < rows->count; row++, held = frame) {
        if (!may_go_on(rows->cx, row) || !window_frame_of(rows, plan, row, &frame))
            return false;
        for (size_t i = 0; i < FRAME_PIECES; i++) {
            tally_rows_outside(&tallies, held.pieces[i], frame.pieces[i], -1);
            tally_rows_outside(&tallies, frame.pieces[i], held.pieces[i], 1);
        }
        vector_set(framing->out, row, result_of(&tallies));
    }
    return true;
}
