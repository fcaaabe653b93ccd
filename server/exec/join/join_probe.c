#include "exec/join/join_probe.h"

#include "exec/join/join_search.h"

/* What is known of a left row. */
typedef enum Outcome {
    OUTCOME_NO_MATCH,
    OUTCOME_MATCH,
    OUTCOME_UNKNOWN /* the mark's test was NULL for some right row */
} Outcome;

struct JoinProbe {
    Lane *lane;
    const JoinPlan *plan;
    const RightSummary *summary;
    Evaluator *keys, *residual, *mark_test;
    JoinSearcher *searcher; /* made for the first table that has a search */
    Vector *key_values, *tested;
    Pairs waiting; /* left rows, each with the next right row to try */
    uint8_t outcomes[VECTOR_CAPACITY];
};

JoinProbe *join_probe_new(Lane *lane, const JoinPlan *plan, const RightSummary *summary)
{
    Context *cx = lane->cx;
    JoinProbe *probe = scratch_array(cx, &cx->arena, JoinProbe, 1);
    if (!probe)
        return NULL;
    probe->lane = lane;
    probe->plan = plan;
    probe->summary = summary;
    probe->searcher = NULL;
    probe->keys = evaluator_new(cx, plan->left_keys.items, plan->key_count, plan->left->layout);
    probe->residual = plan->residual ? evaluator_new(cx, &plan->residual, 1, plan->tested.layout) : NULL;
    probe->mark_test = plan->mark_test ? evaluator_new(cx, &plan->mark_test, 1, plan->tested.layout) : NULL;
    probe->key_values = arena_array(cx, Vector, plan->key_count);
    probe->tested = arena_array(cx, Vector, plan->tested.layout.count);
    return failed(cx) ? NULL : probe;
}

Vector *join_probe_keys(JoinProbe *probe, const Batch *left)
{
    return evaluator_run(probe->keys, left, probe->key_values) ? probe->key_values : NULL;
}

/* The rows of each side; NULL for a side that is padded, and all_rows for left rows as they are. */
static bool assemble(Lane *lane, const JoinTable *table, JoinRow row, const uint32_t *left, const uint32_t *right,
                     Batch *out)
{
    const JoinPlan *plan = table->plan;
    for (size_t i = 0; i < row.layout.count && out->count > 0; i++) {
        JoinColumn from = row.columns[i];
        const uint32_t *rows = from.is_right ? right : left;
        if (!rows) {
            Physical physical = from.is_right ? plan->stored_physicals[from.place]
                                              : physical_of(plan->left->columns.items[from.place].type);
            out->columns[i] = vector_null(physical);
            continue;
        }
        const Vector *column = from.is_right ? &table->columns[from.place] : &lane->input.columns[from.place];
        if (rows == all_rows)
            out->columns[i] = *column;
        else if (!vector_take(lane->cx, &lane->scratch, column, rows, out->count, &out->columns[i]))
            return false;
    }
    return true;
}

/* Takes a share of each waiting row's chain, so that a row which needs only one match can stop early. */
static void advance_chains(Pairs *waiting, const uint32_t *next, Pairs *pairs)
{
    size_t share = VECTOR_CAPACITY / waiting->count, count = 0, kept = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        uint32_t left = waiting->left[i], right = waiting->right[i];
        for (size_t taken = 0; taken < share && right != NO_ROW; taken++, right = next[right]) {
            pairs->left[count] = left;
            pairs->right[count++] = right;
        }
        waiting->left[kept] = left;
        waiting->right[kept] = right;
        kept += right != NO_ROW;
    }
    pairs->count = count;
    waiting->count = kept;
}

static void keep_pairs(Pairs *pairs, const uint32_t *kept, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pairs->left[i] = pairs->left[kept[i]];
        pairs->right[i] = pairs->right[kept[i]];
    }
    pairs->count = count;
}

static bool assemble_tested(JoinProbe *probe, const JoinTable *table, const Pairs *pairs, Batch *tested)
{
    *tested = (Batch){probe->tested, probe->plan->tested.layout.count, pairs->count};
    return assemble(probe->lane, table, probe->plan->tested, pairs->left, pairs->right, tested);
}

static bool apply_residual(JoinProbe *probe, const JoinTable *table, Pairs *pairs)
{
    Batch tested;
    uint32_t kept[VECTOR_CAPACITY];
    size_t count;
    if (!assemble_tested(probe, table, pairs, &tested) || !evaluator_select(probe->residual, &tested, kept, &count))
        return false;
    keep_pairs(pairs, kept, count);
    return true;
}

static bool apply_mark_test(JoinProbe *probe, const JoinTable *table, const Pairs *pairs)
{
    Batch tested;
    Vector result;
    if (!assemble_tested(probe, table, pairs, &tested) || !evaluator_run(probe->mark_test, &tested, &result) ||
        !vector_flatten(probe->lane->cx, &probe->lane->scratch, &result, pairs->count, &result))
        return false;
    const uint8_t *nulls = vector_nulls(&result);
    for (size_t i = 0; i < pairs->count; i++) {
        uint8_t *outcome = &probe->outcomes[pairs->left[i]];
        if (*outcome != OUTCOME_MATCH && (nulls[i] || result.integers[i]))
            *outcome = nulls[i] ? OUTCOME_UNKNOWN : OUTCOME_MATCH;
    }
    return true;
}

static bool record_matches(JoinProbe *probe, JoinTable *table, const Pairs *pairs)
{
    JoinKind kind = probe->plan->kind;
    if (probe->mark_test)
        return pairs->count == 0 || apply_mark_test(probe, table, pairs);
    for (size_t i = 0; i < pairs->count && table->matched; i++) {
        _Atomic uint8_t *matched = &table->matched[pairs->right[i]];
        /* Reading first keeps a hot row's cache line shared between cores. */
        if (!atomic_load_explicit(matched, memory_order_relaxed))
            atomic_store_explicit(matched, 1, memory_order_relaxed);
    }
    if (join_drops_unmatched_left(kind) && kind != JOIN_SEMI)
        return true;
    for (size_t i = 0; i < pairs->count; i++) {
        if (kind == JOIN_SINGLE && probe->outcomes[pairs->left[i]] == OUTCOME_MATCH)
            return reject(probe->lane->cx, SQLSTATE_CARDINALITY, "a scalar sub-query returned more than one row");
        probe->outcomes[pairs->left[i]] = OUTCOME_MATCH;
    }
    return true;
}

static bool needs_one_match(JoinKind kind)
{
    return kind == JOIN_SEMI || kind == JOIN_ANTI || kind == JOIN_MARK;
}

/* Drops waiting rows whose further matches can change nothing. */
static void drop_settled_rows(JoinProbe *probe, const JoinTable *table)
{
    const JoinPlan *plan = probe->plan;
    /* With no residual, whoever marked a right row goes on to mark the rest of its chain. */
    bool by_right = !join_yields_pairs(plan->kind) && table->matched && !plan->residual;
    if (!by_right && !needs_one_match(plan->kind))
        return;
    Pairs *waiting = &probe->waiting;
    uint32_t kept[VECTOR_CAPACITY];
    size_t count = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        kept[count] = (uint32_t)i;
        count += by_right ? !atomic_load_explicit(&table->matched[waiting->right[i]], memory_order_relaxed)
                          : probe->outcomes[waiting->left[i]] != OUTCOME_MATCH;
    }
    keep_pairs(waiting, kept, count);
}

static bool begin_batch(JoinProbe *probe, const JoinTable *table)
{
    Lane *lane = probe->lane;
    Pairs *waiting = &probe->waiting;
    Vector *keys = join_probe_keys(probe, &lane->input);
    waiting->count = lane->input.count;
    if (!keys || !join_table_find(lane, table, keys, &waiting->count, waiting->left, waiting->right))
        return false;
    if (table->search && !probe->searcher && !(probe->searcher = join_searcher_new(lane, probe->plan)))
        return false;
    if (table->search && !join_searcher_start(probe->searcher, table->search, waiting))
        return false;
    bool is_in_list = probe->plan->key_is_mark_test && probe->summary->has_rows;
    memset(probe->outcomes, is_in_list && probe->summary->has_null_key ? OUTCOME_UNKNOWN : OUTCOME_NO_MATCH,
           lane->input.count);
    for (size_t row = 0; is_in_list && vector_may_have_nulls(keys) && row < lane->input.count; row++) {
        if (vector_get(keys, row).is_null)
            probe->outcomes[row] = OUTCOME_UNKNOWN;
    }
    return true;
}

static bool try_pairs(JoinProbe *probe, JoinTable *table, Batch *out)
{
    const JoinPlan *plan = probe->plan;
    Lane *lane = probe->lane;
    Pairs from_chains, *pairs = &probe->waiting;
    bool follows_chains = table->next && (!needs_one_match(plan->kind) || plan->residual || plan->mark_test);
    if (table->search)
        join_searcher_advance(probe->searcher, &probe->waiting, pairs = &from_chains);
    else if (follows_chains)
        advance_chains(&probe->waiting, table->next, pairs = &from_chains);
    if ((plan->residual && pairs->count > 0 && !apply_residual(probe, table, pairs)) ||
        !record_matches(probe, table, pairs))
        return false;
    out->count = join_yields_pairs(plan->kind) ? pairs->count : 0;
    const uint32_t *left = !follows_chains && pairs->count == lane->input.count ? all_rows : pairs->left;
    if (follows_chains)
        drop_settled_rows(probe, table);
    else
        probe->waiting.count = 0;
    return assemble(lane, table, plan->output, left, pairs->right, out);
}

static bool yield_marks(JoinProbe *probe, const JoinTable *table, Batch *out)
{
    Lane *lane = probe->lane;
    Vector *marks = &out->columns[out->column_count - 1];
    out->count = lane->input.count;
    if (!vector_new(lane->cx, &lane->scratch, PHYSICAL_INT64, out->count,
                    probe->plan->key_is_mark_test || probe->mark_test, marks))
        return false;
    for (size_t row = 0; row < out->count; row++)
        marks->integers[row] = probe->outcomes[row] == OUTCOME_MATCH;
    for (size_t row = 0; row < out->count && marks->nulls; row++)
        marks->nulls[row] = probe->outcomes[row] == OUTCOME_UNKNOWN;
    return assemble(lane, table, probe->plan->output, all_rows, NULL, out);
}

static bool yield_left_rows(JoinProbe *probe, const JoinTable *table, Batch *out)
{
    if (probe->plan->kind == JOIN_MARK)
        return yield_marks(probe, table, out);
    Outcome wanted = probe->plan->kind == JOIN_SEMI ? OUTCOME_MATCH : OUTCOME_NO_MATCH;
    uint32_t rows[VECTOR_CAPACITY];
    size_t input_count = probe->lane->input.count, count = 0;
    for (size_t row = 0; row < input_count; row++) {
        rows[count] = (uint32_t)row;
        count += probe->outcomes[row] == wanted;
    }
    out->count = count;
    return assemble(probe->lane, table, probe->plan->output, count == input_count ? all_rows : rows, NULL, out);
}

bool join_probe_step(JoinProbe *probe, JoinTable *table, Batch *out)
{
    Lane *lane = probe->lane;
    if (!lane->has_more && !begin_batch(probe, table))
        return false;
    JoinKind kind = probe->plan->kind;
    bool yields_left_last = kind == JOIN_SEMI || !join_drops_unmatched_left(kind);
    if (probe->waiting.count > 0) {
        bool tried = try_pairs(probe, table, out);
        lane->has_more = probe->waiting.count > 0 || yields_left_last;
        return tried;
    }
    lane->has_more = false;
    return !yields_left_last || yield_left_rows(probe, table, out);
}

bool join_yield_right_rows(Lane *lane, const JoinTable *table, size_t first, Batch *out)
{
    uint8_t wanted = table->plan->kind == JOIN_RIGHT_SEMI;
    uint32_t rows[VECTOR_CAPACITY];
    size_t count = 0;
    for (size_t row = first; row < MIN(first + VECTOR_CAPACITY, table->rows->count); row++) {
        rows[count] = (uint32_t)row;
        count += atomic_load_explicit(&table->matched[row], memory_order_relaxed) == wanted;
    }
    out->count = count;
    return assemble(lane, table, table->plan->output, NULL, rows, out);
}
