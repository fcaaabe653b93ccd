/* a = b, and a comparison of a with constants, imply the same comparison of b. The comparison is looked for among the
 * given facts and wherever a comes from in the other input. Padding cannot mislead, as NULL equals nothing. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"
#include "optimizer/value_ranges.h"

enum {
    MAX_COPIED_CONSTANTS = 1000 /* a longer list costs more to test twice than the join does */
};

typedef struct Inference {
    const Expr *target;
    ExprList *conjuncts;
} Inference;

static bool is_listed(ExprList list, const Expr *expr)
{
    for (size_t i = 0; i < list.count; i++)
        if (expr_equal(list.items[i], expr))
            return true;
    return false;
}

static void infer_from_facts(Context *cx, ExprList facts, ColumnId source, const Inference *inference)
{
    for (size_t i = 0; i < facts.count; i++) {
        const Expr *fact = facts.items[i], *subject = term_subject(fact);
        if (!subject || !expr_is_column(subject, source) || fact->operand_count > MAX_COPIED_CONSTANTS)
            continue;
        const Expr *copy = fact->kind == EXPR_IN
                               ? expr_in(cx, inference->target, fact->operands + 1, fact->operand_count - 1)
                               : expr_compare(cx, fact->comparison, inference->target, fact->operands[1]);
        if (copy && !expr_can_fail(copy) && !is_listed(*inference->conjuncts, copy))
            list_push(cx, inference->conjuncts, copy);
    }
}

/* The input from which the column comes unchanged, and its id there; NULL if there is none. */
static const Rel *source_of(const Rel *rel, ColumnId *column)
{
    if (rel->kind == REL_PROJECT || rel->kind == REL_AGGREGATE) {
        size_t place = (size_t)column_find(rel->columns, *column);
        if (rel->kind == REL_AGGREGATE && place >= rel->aggregate.keys.count)
            return NULL;
        const Expr *expr = rel->kind == REL_PROJECT ? rel->exprs[place] : rel->aggregate.keys.items[place];
        if (expr->kind != EXPR_COLUMN)
            return NULL;
        *column = expr->column;
        return rel->inputs[0];
    }
    for (size_t i = rel->input_count; i-- > 0;)
        if (column_find(rel->inputs[i]->columns, *column) >= 0)
            return rel->inputs[i];
    return NULL;
}

static void infer_from_input(Context *cx, const Rel *rel, ColumnId source, const Inference *inference)
{
    for (; rel; rel = source_of(rel, &source)) {
        if (rel->kind == REL_FILTER)
            infer_from_facts(cx, conjuncts_of(&rel->condition), source, inference);
        else if (rel->kind == REL_SCAN)
            infer_from_facts(cx, rel->scan.spec.filters, source, inference);
    }
}

void add_inferred_filters(Context *cx, ExprList join_conjuncts, const Rel *other, ExprList facts, ExprList *conjuncts)
{
    for (size_t i = 0; i < join_conjuncts.count; i++) {
        const Expr *equality = join_conjuncts.items[i], *const *sides = equality->operands;
        if (!expr_is_comparison(equality, COMPARE_EQUAL) || sides[0]->kind != EXPR_COLUMN ||
            sides[1]->kind != EXPR_COLUMN)
            continue;
        bool first_is_other = column_find(other->columns, sides[0]->column) >= 0;
        if (first_is_other == (column_find(other->columns, sides[1]->column) >= 0))
            continue;
        Inference inference = {sides[first_is_other], conjuncts};
        ColumnId source = sides[!first_is_other]->column;
        infer_from_facts(cx, facts, source, &inference);
        infer_from_input(cx, other, source, &inference);
    }
}
