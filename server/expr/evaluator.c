#include "expr/evaluator.h"

#include "expr/node.h"
#include "expr/program.h"

static EvaluationFrame new_frame(Evaluator *evaluator, size_t count)
{
    return (EvaluationFrame){++evaluator->last_frame, count};
}

bool frame_subset(Evaluator *evaluator, const EvaluationFrame *frame, const uint32_t *places, size_t count,
                  EvaluationFrame *part)
{
    *part = new_frame(evaluator, count);
    part->entries = frame->entries;
    part->rows = places;
    if (!frame->rows)
        return true;
    uint32_t *rows = scratch_of(evaluator, uint32_t, count);
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = frame->rows[places[i]];
    part->rows = rows;
    return rows != NULL;
}

/* A bit for each of 64 flags. */
static uint64_t pack_flags(const uint8_t *flags)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        bits |= eight * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return bits;
}

/* Writes the places of the flags that are set, and returns how many. */
VECTORISED static size_t places_of_flags(const uint8_t *flags, size_t count, uint32_t *restrict places)
{
    size_t found = 0, first = 0;
    for (; first + 64 <= count; first += 64) {
        uint64_t bits = pack_flags(flags + first);
        if (bits == UINT64_MAX) {
            memcpy(places + found, all_rows + first, 64 * sizeof *places);
            found += 64;
            continue;
        }
        for (; bits; bits &= bits - 1)
            places[found++] = (uint32_t)(first + (size_t)__builtin_ctzll(bits));
    }
    for (; first < count; first++)
        if (flags[first])
            places[found++] = (uint32_t)first;
    return found;
}

const uint32_t *frame_of_mask(Evaluator *evaluator, const EvaluationFrame *frame, RowMask mask, EvaluationFrame *part)
{
    uint32_t *places = scratch_of(evaluator, uint32_t, mask.members);
    if (!places)
        return NULL;
    places_of_flags(mask.flags, frame->count, places);
    return frame_subset(evaluator, frame, places, mask.members, part) ? places : NULL;
}

bool is_worth_all_rows(const Node *node, const EvaluationFrame *frame, size_t needed)
{
    if (needed == frame->count || node->can_fail)
        return needed == frame->count;
    return node->is_cheap ? needed >= frame->count / 16 : needed >= frame->count / 4 * 3;
}

static bool read_column(Evaluator *evaluator, const Node *node, const EvaluationFrame *frame, Vector *value)
{
    *value = frame->entries ? *frame->entries : evaluator->batch->columns[node->column];
    return !frame->rows || vector_take(evaluator->cx, evaluator->arena, value, frame->rows, frame->count, value);
}

/* BETWEEN and the like read one call of RAND twice, perhaps in different frames, and a row must get the same number. */
static bool keep_first_draws(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    Vector *drawn = &node->drawn.value;
    if (node->drawn.frame != evaluator->batch_frame) {
        *drawn = vector_null(value->physical);
        if (!vector_flatten(evaluator->cx, evaluator->arena, drawn, evaluator->batch->count, drawn))
            return false;
        node->drawn.frame = evaluator->batch_frame;
    }
    const uint32_t *rows = frame->rows ? frame->rows : all_rows;
    for (size_t i = 0; i < frame->count; i++)
        if (drawn->nulls[rows[i]])
            vector_set(drawn, rows[i], vector_get(value, i));
    return vector_take(evaluator->cx, evaluator->arena, drawn, rows, frame->count, value);
}

static bool compute_call(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    if (!node->call &&
        (!(node->call = arena_new(evaluator->cx, Call)) || !node_start_call(evaluator->cx, node->expr, node->call)))
        return false;
    Vector *arguments = scratch_of(evaluator, Vector, node->operand_count);
    if (!arguments)
        return false;
    for (size_t i = 0; i < node->operand_count; i++)
        if (!evaluate_plain(evaluator, node->operands[i], frame, &arguments[i]))
            return false;
    if (!call_apply(node->call, evaluator->arena, arguments, frame->count, value))
        return false;
    bool draws_again = node->is_shared && function_has(node->call->function, FUNCTION_VOLATILE);
    return !draws_again || keep_first_draws(evaluator, node, frame, value);
}

bool compute(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    switch (node->expr->kind) {
    case EXPR_COLUMN:
        return read_column(evaluator, node, frame, value);
    case EXPR_CALL:
        if (function_has(node->expr->function, FUNCTION_CATCHES))
            return compute_catching(evaluator, node, frame, value);
        return compute_call(evaluator, node, frame, value);
    case EXPR_CAST:
        return compute_call(evaluator, node, frame, value);
    case EXPR_CASE:
        return compute_case(evaluator, node, frame, value);
    case EXPR_COALESCE:
        return compute_coalesce(evaluator, node, frame, value);
    default:
        return compute_predicate(evaluator, node, frame, value);
    }
}

/* Waits for the first row that needs the value, since an error would be that row's. */
static bool compute_once(Evaluator *evaluator, Node *node)
{
    Context *cx = evaluator->cx;
    EvaluationFrame one_row = new_frame(evaluator, 1);
    Vector computed;
    Value *value = arena_new(cx, Value);
    if (!value || !compute(evaluator, node, &one_row, &computed))
        return false;
    *value = vector_get(&computed, 0);
    node->whole.value = value->is_null ? vector_null(computed.physical) : vector_constant(computed.physical, value);
    node->is_known = value->is_null || value_keep(cx, &cx->arena, computed.physical, value);
    return node->is_known;
}

static Memo *memo_for(const Evaluator *evaluator, Node *node, const EvaluationFrame *frame)
{
    return frame->id == evaluator->batch_frame ? &node->whole : &node->part;
}

bool evaluate(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    if (node->column == READS_NO_COLUMN) {
        bool known = node->is_known || compute_once(evaluator, node);
        *value = node->whole.value;
        return known;
    }
    Memo *memo = memo_for(evaluator, node, frame);
    if (memo->frame == frame->id) {
        *value = memo->value;
        return true;
    }
    const EntryValues *by_entry;
    const uint32_t *codes;
    if (frame->rows && !frame->entries && node->whole.frame == evaluator->batch_frame && node->operand_count > 0) {
        if (!vector_take(evaluator->cx, evaluator->arena, &node->whole.value, frame->rows, frame->count, value))
            return false;
    } else if (!evaluate_by_entry(evaluator, node, frame, &by_entry, &codes)) {
        return false;
    } else if (by_entry) {
        const Dictionary *dictionary = &by_entry->dictionary;
        *value = (Vector){dictionary->entries.physical, VECTOR_DICTIONARY, {(void *)codes}, NULL, dictionary};
    } else if (!compute(evaluator, node, frame, value)) {
        return false;
    }
    *memo = (Memo){frame->id, *value};
    return true;
}

bool evaluate_plain(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    if (!evaluate(evaluator, node, frame, value))
        return false;
    return value->shape != VECTOR_DICTIONARY ||
           vector_flatten(evaluator->cx, evaluator->arena, value, frame->count, value);
}

static void free_scratch(void *argument)
{
    Evaluator *evaluator = argument;
    arena_free(&evaluator->scratch);
    arena_free(&evaluator->entry_scratch);
}

Evaluator *evaluator_new(Context *cx, const Expr *const *exprs, size_t count, ColumnIdList layout)
{
    Evaluator *evaluator = operands_present(exprs, count) ? arena_new(cx, Evaluator) : NULL;
    if (!evaluator)
        return NULL;
    *evaluator = (Evaluator){.cx = cx, .root_count = count, .arena = &evaluator->scratch};
    evaluator->scratch.budget = evaluator->entry_scratch.budget = cx->arena.budget;
    return context_defer(cx, free_scratch, evaluator) && program_compile(evaluator, exprs, layout) ? evaluator : NULL;
}

static EvaluationFrame start_batch(Evaluator *evaluator, const Batch *input)
{
    EvaluationFrame frame = new_frame(evaluator, input->count);
    arena_reset(&evaluator->scratch);
    evaluator->batch = input;
    evaluator->batch_frame = frame.id;
    return frame;
}

bool evaluator_run(Evaluator *evaluator, const Batch *input, Vector *results)
{
    EvaluationFrame frame = start_batch(evaluator, input);
    for (size_t i = 0; i < evaluator->root_count; i++) {
        if (input->count == 0)
            results[i] = vector_null(physical_of(evaluator->roots[i]->expr->type));
        else if (!evaluate(evaluator, evaluator->roots[i], &frame, &results[i]))
            return false;
    }
    return true;
}

bool evaluator_select(Evaluator *evaluator, const Batch *input, uint32_t *rows, size_t *count)
{
    EvaluationFrame frame = start_batch(evaluator, input);
    uint8_t truths[VECTOR_CAPACITY];
    *count = 0;
    if (frame.count == 0)
        return true;
    if (!evaluate_truth(evaluator, evaluator->roots[0], &frame, WANT_TRUE, truths))
        return false;
    if (flag_truths(truths, frame.count, TRUTH_TRUE, TRUTH_TRUE, truths) > 0)
        *count = places_of_flags(truths, frame.count, rows);
    return true;
}

bool evaluate_constant(Context *cx, const Expr *expr, Value *value)
{
    if (expr && expr->kind == EXPR_CONSTANT) {
        *value = expr->constant;
        return true;
    }
    Evaluator *evaluator = evaluator_new(cx, &expr, 1, (ColumnIdList){0});
    if (!evaluator)
        return false;
    Vector result;
    bool done = evaluator_run(evaluator, &(Batch){.count = 1}, &result);
    if (done) {
        *value = vector_get(&result, 0);
        done = value->is_null || value_keep(cx, &cx->arena, result.physical, value);
    }
    free_scratch(evaluator);
    return done;
}
