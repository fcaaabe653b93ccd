/* Conditions, as a byte of three-valued truth for each row. */
#include "expr/node.h"
#include "expr/program.h"

VECTORISED static void truths_from_integers(const int64_t *restrict values, size_t count, uint8_t *restrict truths)
{
    for (size_t row = 0; row < count; row++)
        truths[row] = (uint8_t)((values[row] & 1) * TRUTH_TRUE);
}

void truths_of_values(const Vector *values, size_t count, uint8_t *truths)
{
    truths_from_integers(values->integers, count, truths);
    truths_mark_unknown(values->nulls, count, truths);
}

VECTORISED static void truths_to_values(const uint8_t *restrict truths, size_t count, int64_t *restrict values,
                                        uint8_t *restrict nulls)
{
    for (size_t row = 0; row < count; row++)
        values[row] = truths[row] == TRUTH_TRUE;
    for (size_t row = 0; nulls && row < count; row++)
        nulls[row] = truths[row] == TRUTH_UNKNOWN;
}

VECTORISED static size_t flag_range(const uint8_t *truths, size_t count, uint8_t least, uint8_t span, uint8_t *flags)
{
    uint16_t members = 0;
#pragma GCC ivdep
    for (size_t row = 0; row < count; row++) {
        uint8_t flag = (uint8_t)(truths[row] - least) <= span;
        flags[row] = flag;
        members += flag;
    }
    return members;
}

size_t flag_truths(const uint8_t *truths, size_t count, Truth least, Truth greatest, uint8_t *flags)
{
    return flag_range(truths, count, least, (uint8_t)(greatest - least), flags);
}

VECTORISED static void combine(ExprKind kind, uint8_t *restrict truths, const uint8_t *restrict more, size_t count)
{
    if (kind == EXPR_AND)
        for (size_t row = 0; row < count; row++)
            truths[row] = MIN(truths[row], more[row]);
    else
        for (size_t row = 0; row < count; row++)
            truths[row] = MAX(truths[row], more[row]);
}

VECTORISED static void invert(uint8_t *truths, size_t count)
{
    for (size_t row = 0; row < count; row++)
        truths[row] = TRUTH_TRUE - truths[row];
}

bool evaluate_truth_where(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, RowMask mask, Want want,
                          uint8_t *truths)
{
    if (is_worth_all_rows(node, frame, mask.members))
        return evaluate_truth(evaluator, node, frame, want, truths);
    EvaluationFrame part;
    const uint32_t *places = frame_of_mask(evaluator, frame, mask, &part);
    uint8_t *found = scratch_of(evaluator, uint8_t, mask.members);
    if (!places || !found || !evaluate_truth(evaluator, node, &part, want, found))
        return false;
    memset(truths, TRUTH_UNKNOWN, frame->count);
    for (size_t i = 0; i < part.count; i++)
        truths[places[i]] = found[i];
    return true;
}

/* A row stays open while further operands could change what is wanted of it. */
static bool connect(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Want want, uint8_t *truths)
{
    ExprKind kind = node->expr->kind;
    Truth least = kind == EXPR_OR ? TRUTH_FALSE : want == WANT_TRUE ? TRUTH_TRUE : TRUTH_UNKNOWN;
    Truth greatest = kind == EXPR_AND ? TRUTH_TRUE : want == WANT_FALSE ? TRUTH_FALSE : TRUTH_UNKNOWN;
    uint8_t *more = scratch_of(evaluator, uint8_t, frame->count);
    RowMask open = {scratch_of(evaluator, uint8_t, frame->count)};
    if (!more || !open.flags || !evaluate_truth(evaluator, node->operands[0], frame, want, truths))
        return false;
    for (size_t i = 1; i < node->operand_count; i++) {
        open.members = flag_truths(truths, frame->count, least, greatest, open.flags);
        if (open.members == 0)
            break;
        if (!evaluate_truth_where(evaluator, node->operands[i], frame, open, want, more))
            return false;
        combine(kind, truths, more, frame->count);
    }
    return true;
}

static bool test_null(Evaluator *evaluator, Node *operand, const EvaluationFrame *frame, uint8_t *truths)
{
    Vector value;
    if (!evaluate(evaluator, operand, frame, &value))
        return false;
    const uint8_t *nulls = value.shape == VECTOR_DICTIONARY ? value.dictionary->entries.nulls : value.nulls;
    size_t count = frame->count;
    if (!nulls || value.shape == VECTOR_CONSTANT)
        memset(truths, nulls && nulls[0] ? TRUTH_TRUE : TRUTH_FALSE, count);
    else if (value.shape == VECTOR_FLAT)
        for (size_t row = 0; row < count; row++)
            truths[row] = (uint8_t)(nulls[row] * TRUTH_TRUE);
    else
        for (size_t row = 0; row < count; row++)
            truths[row] = (uint8_t)(nulls[value.codes[row]] * TRUTH_TRUE);
    return true;
}

static bool evaluate_flat(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    return evaluate(evaluator, node, frame, value) &&
           vector_flatten(evaluator->cx, evaluator->arena, value, frame->count, value);
}

static bool test_predicate(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Want want, uint8_t *truths)
{
    static const Want opposites[] = {[WANT_ALL] = WANT_ALL, [WANT_TRUE] = WANT_FALSE, [WANT_FALSE] = WANT_TRUE};
    Vector left, right;
    switch (node->expr->kind) {
    case EXPR_COMPARE:
        if (!evaluate_plain(evaluator, node->operands[0], frame, &left) ||
            !evaluate_plain(evaluator, node->operands[1], frame, &right))
            return false;
        compare_vectors(node->expr->comparison, &left, &right, frame->count, truths);
        return true;
    case EXPR_IN:
        return evaluate_flat(evaluator, node->operands[0], frame, &left) &&
               test_membership(evaluator, node, &left, frame->count, truths);
    case EXPR_IS_NULL:
        return test_null(evaluator, node->operands[0], frame, truths);
    case EXPR_NOT:
        if (!evaluate_truth(evaluator, node->operands[0], frame, opposites[want], truths))
            return false;
        invert(truths, frame->count);
        return true;
    default:
        return connect(evaluator, node, frame, want, truths);
    }
}

bool evaluate_truth(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Want want, uint8_t *restrict truths)
{
    const EntryValues *by_entry;
    const uint32_t *codes;
    if (!evaluate_by_entry(evaluator, node, frame, &by_entry, &codes))
        return false;
    if (by_entry) {
        const uint8_t *table = by_entry->truths;
        for (size_t row = 0, count = frame->count; row < count; row++)
            truths[row] = table[codes[row]];
        return true;
    }
    bool is_kept = node->column == READS_NO_COLUMN || (node->is_shared && !node->is_cheap && !node->can_fail);
    if (node_is_predicate(node->expr) && !is_kept)
        return test_predicate(evaluator, node, frame, want, truths);
    Vector value;
    if (!evaluate_flat(evaluator, node, frame, &value))
        return false;
    truths_of_values(&value, frame->count, truths);
    return true;
}

bool compute_predicate(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    uint8_t *truths = scratch_of(evaluator, uint8_t, frame->count);
    if (!truths || !test_predicate(evaluator, node, frame, WANT_ALL, truths))
        return false;
    bool nullable = memchr(truths, TRUTH_UNKNOWN, frame->count) != NULL;
    if (!vector_new(evaluator->cx, evaluator->arena, PHYSICAL_INT64, frame->count, nullable, value))
        return false;
    truths_to_values(truths, frame->count, value->integers, value->nulls);
    return true;
}
