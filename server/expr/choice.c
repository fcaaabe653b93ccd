/* CASE and COALESCE. Each operand fills in the rows that it decides, and a mask keeps those that are still open. */
#include "expr/program.h"

static bool open_all_rows(Evaluator *evaluator, const EvaluationFrame *frame, RowMask *open)
{
    *open = (RowMask){scratch_of(evaluator, uint8_t, frame->count), frame->count};
    if (open->flags)
        memset(open->flags, 1, frame->count);
    return open->flags != NULL;
}

/* Moves the open rows whose truth is TRUE to `taken`, whose flags replace the truths, and counts them. */
VECTORISED static size_t take_true_rows(uint8_t *restrict open, uint8_t *restrict taken, size_t count)
{
    uint16_t members = 0;
    for (size_t row = 0; row < count; row++) {
        taken[row] = open[row] & (taken[row] == TRUTH_TRUE);
        open[row] ^= taken[row];
        members += taken[row];
    }
    return members;
}

#define DEFINE_BLEND(name, T)                                                                          \
    VECTORISED static void name(const uint8_t *restrict flags, const T *restrict in, bool is_constant, \
                                T *restrict out, size_t count)                                         \
    {                                                                                                  \
        if (is_constant)                                                                               \
            for (size_t row = 0; row < count; row++)                                                   \
                out[row] ^= (T)((out[row] ^ in[0]) & (T)(0 - (T)flags[row]));                          \
        else                                                                                           \
            for (size_t row = 0; row < count; row++)                                                   \
                out[row] ^= (T)((out[row] ^ in[row]) & (T)(0 - (T)flags[row]));                        \
    }
DEFINE_BLEND(blend_bytes, uint8_t)
DEFINE_BLEND(blend_codes, uint32_t)
DEFINE_BLEND(blend_words, uint64_t)

static void blend_pairs(const uint8_t *flags, const UInt128 *in, bool is_constant, UInt128 *out, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        const UInt128 *sources[] = {out + row, is_constant ? in : in + row};
        memmove(out + row, sources[flags[row]], sizeof *out);
    }
}

static bool start_result(Evaluator *evaluator, const Node *node, const EvaluationFrame *frame, Vector *result)
{
    Physical physical = physical_of(node->expr->type);
    if (!vector_new(evaluator->cx, evaluator->arena, physical, frame->count, true, result))
        return false;
    memset(result->values, 0, frame->count * physical_width(physical));
    return true;
}

/* Gives the rows of the mask the operand's values. */
static bool fill(Evaluator *evaluator, Node *operand, const EvaluationFrame *frame, RowMask mask, Vector *result)
{
    Vector value;
    if (mask.members == 0)
        return true;
    if (!is_worth_all_rows(operand, frame, mask.members)) {
        EvaluationFrame part;
        const uint32_t *places = frame_of_mask(evaluator, frame, mask, &part);
        if (!places || !evaluate(evaluator, operand, &part, &value))
            return false;
        vector_scatter(&value, places, part.count, result);
        return true;
    }
    if (!evaluate_plain(evaluator, operand, frame, &value))
        return false;
    bool is_constant = value.shape == VECTOR_CONSTANT;
    if (physical_width(value.physical) == sizeof(uint64_t))
        blend_words(mask.flags, value.values, is_constant, result->values, frame->count);
    else
        blend_pairs(mask.flags, value.values, is_constant, result->values, frame->count);
    blend_bytes(mask.flags, vector_nulls(&value), is_constant, result->nulls, frame->count);
    return true;
}

/* The result of branch i, the last being ELSE. */
static Node *branch_result(const Node *node, size_t branch)
{
    return node->operands[MIN(2 * branch + 1, node->operand_count - 1)];
}

/* Text constants make a dictionary, on whose codes grouping and further functions are quick. */
static bool gives_only_text_constants(const Node *node)
{
    for (size_t branch = 0; branch <= node->operand_count / 2; branch++)
        if (branch_result(node, branch)->expr->kind != EXPR_CONSTANT)
            return false;
    return physical_of(node->expr->type) == PHYSICAL_STRING;
}

static const Dictionary *dictionary_of_results(Context *cx, const Node *node)
{
    Dictionary *dictionary = arena_new(cx, Dictionary);
    uint32_t count = (uint32_t)(node->operand_count / 2 + 1);
    if (!dictionary || !vector_new(cx, &cx->arena, PHYSICAL_STRING, count, true, &dictionary->entries))
        return NULL;
    dictionary->id = dictionary_new_id();
    dictionary->count = count;
    for (size_t branch = 0; branch < count; branch++)
        vector_set(&dictionary->entries, branch, vector_get(&branch_result(node, branch)->whole.value, 0));
    vector_drop_unused_nulls(&dictionary->entries, count);
    return dictionary;
}

static bool start_codes(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *result)
{
    if (!node->results && !(node->results = dictionary_of_results(evaluator->cx, node)))
        return false;
    void *codes = allocate_zeroed_in(evaluator->cx, evaluator->arena, frame->count, sizeof(uint32_t));
    *result = (Vector){PHYSICAL_STRING, VECTOR_DICTIONARY, {codes}, NULL, node->results};
    return codes != NULL;
}

bool compute_case(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    bool by_codes = node->results || gives_only_text_constants(node);
    RowMask open, taken = {scratch_of(evaluator, uint8_t, frame->count)};
    if (!taken.flags || !open_all_rows(evaluator, frame, &open) ||
        !(by_codes ? start_codes(evaluator, node, frame, value) : start_result(evaluator, node, frame, value)))
        return false;
    for (uint32_t branch = 0; open.members > 0; branch++) {
        if (branch == node->operand_count / 2) {
            taken = open;
        } else {
            if (!evaluate_truth_where(evaluator, node->operands[2 * branch], frame, open, WANT_TRUE, taken.flags))
                return false;
            taken.members = take_true_rows(open.flags, taken.flags, frame->count);
        }
        open.members -= taken.members;
        if (taken.members == frame->count && !by_codes)
            return evaluate(evaluator, branch_result(node, branch), frame, value);
        if (by_codes)
            blend_codes(taken.flags, &branch, true, value->codes, frame->count);
        else if (!fill(evaluator, branch_result(node, branch), frame, taken, value))
            return false;
    }
    if (!by_codes)
        vector_drop_unused_nulls(value, frame->count);
    return true;
}

bool compute_coalesce(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    Vector first;
    if (!evaluate(evaluator, node->operands[0], frame, &first))
        return false;
    if (!vector_may_have_nulls(&first)) {
        *value = first;
        return true;
    }
    RowMask open = {scratch_of(evaluator, uint8_t, frame->count)};
    if (!open.flags || !vector_new(evaluator->cx, evaluator->arena, first.physical, frame->count, true, value))
        return false;
    vector_copy(&first, NULL, frame->count, value);
    for (size_t i = 1; i < node->operand_count; i++) {
        open.members = flag_truths(value->nulls, frame->count, 1, 1, open.flags);
        if (!fill(evaluator, node->operands[i], frame, open, value))
            return false;
    }
    vector_drop_unused_nulls(value, frame->count);
    return true;
}
