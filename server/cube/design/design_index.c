#include "cube/design/design_index.h"

#include "cube/design/design_joins.h"
#include "cube/design/model_edit.h"
#include "cube/rollup.h"

/* An expression over columns with fewer values than this is left to be computed: the columns serve more queries. */
#define FEW_VALUES 1000.0

typedef struct Needs {
    Context *cx;
    const Snapshot *snapshot;
    Model *model;
    const JoinMatch *match;
    ModelIndex *index;
    bool splits_choices; /* the conditions of CASE and FILTER become dimensions, to serve other constants too */
} Needs;

static bool reads_roles_alone(const Needs *needs, OccurrenceSet read)
{
    return !(read & ~needs->match->in_roles);
}

static void add_dimension(Needs *needs, const Expr *expr)
{
    FieldId field = find_dimension(needs->match, expr, &needs->index->fields, &(FieldSet){0});
    if (field == NO_FIELD)
        field = model_declare_dimension(needs->cx, needs->snapshot, needs->model,
                                        match_to_model(needs->cx, needs->match, expr));
    if (field == NO_FIELD)
        return;
    field_list_add(needs->cx, &needs->index->order, field);
    field_set_add(&needs->index->fields, field);
}

/* The next query may well have other constants there. */
static bool tests_constants(const Expr *expr)
{
    bool has_constant = false;
    for (size_t i = 0; i < expr->operand_count; i++)
        has_constant |= expr->operands[i]->kind == EXPR_CONSTANT || tests_constants(expr->operands[i]);
    return expr->type.id == TYPE_BOOLEAN && has_constant;
}

static bool is_worth_storing(const Needs *needs, const Expr *expr)
{
    const Star *star = needs->match->star;
    OccurrenceSet read = star_reads(star, expr);
    return !needs->index->is_table && read && reads_roles_alone(needs, read) && expr_is_storable(expr) &&
           !(expr->kind == EXPR_CAST && cast_is_lossless(expr->operands[0]->type, expr->type)) &&
           star_distinct_values(needs->cx, star, (ExprList){&expr, 1}) > FEW_VALUES;
}

static void need_value(Needs *needs, const Expr *expr, bool is_filter)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_COLUMN) {
        if (reads_roles_alone(needs, star_reads(needs->match->star, expr)))
            add_dimension(needs, expr);
    } else if (!(is_filter && tests_constants(expr)) && is_worth_storing(needs, expr)) {
        add_dimension(needs, expr);
    } else {
        for (size_t i = 0; i < expr->operand_count; i++)
            need_value(needs, expr->operands[i], is_filter);
    }
}

static void need_filters(Needs *needs, Restriction restriction)
{
    ConjunctList conjuncts = needs->match->remaining;
    for (size_t i = 0; i < conjuncts.count; i++)
        if (conjunct_restriction(conjuncts.items[i].expr) == restriction)
            need_value(needs, conjuncts.items[i].expr, true);
}

static void need_further_joins(Needs *needs)
{
    OccurrenceList occurrences = needs->match->star->occurrences;
    for (size_t i = 0; i < occurrences.count; i++) {
        if (needs->match->role_of[i] != NO_ROLE)
            continue;
        for (size_t j = 0; j < occurrences.items[i].on.count; j++)
            need_value(needs, occurrences.items[i].on.items[j], true);
        need_value(needs, occurrences.items[i].mark_test, true);
    }
}

static bool can_be_measure(const Needs *needs, const AggregateCall *call)
{
    AggregateSplit split = {0};
    return call_is_storable(call) && reads_roles_alone(needs, star_call_reads(needs->match->star, call)) &&
           (call_is_intersection(call) || (aggregate_split(needs->cx, call, &split) && split.count));
}

static bool is_dimension(const Needs *needs, const Expr *expr)
{
    return find_dimension(needs->match, expr, &needs->index->fields, &(FieldSet){0}) != NO_FIELD;
}

static void add_measure(Needs *needs, const AggregateCall *call)
{
    AggregateCall of_model;
    if (!match_call_to_model(needs->cx, needs->match, call, &of_model))
        return;
    const ModelMeasure *measure = model_add_measure(needs->cx, needs->model, &of_model, NULL);
    if (measure)
        field_set_add_all(&needs->index->fields, &measure->fields);
}

static bool is_choice_of_few(const Needs *needs, const Expr *condition)
{
    return needs->splits_choices && tests_constants(condition) &&
           reads_roles_alone(needs, star_reads(needs->match->star, condition)) &&
           star_distinct_values(needs->cx, needs->match->star, (ExprList){&condition, 1}) <= FEW_VALUES;
}

static void need_call(Needs *needs, const AggregateCall *call);

/* False if the call makes no choice that dimensions could. See read_partial.c. */
static bool need_branches(Needs *needs, const AggregateCall *call)
{
    if (call->filter) {
        if (!is_choice_of_few(needs, call->filter))
            return false;
        need_value(needs, call->filter, true);
        need_call(needs, &(AggregateCall){call->aggregate, call->arguments, NULL, call->distinct});
        return true;
    }
    const Expr *choice = call->aggregate->argument_count == 1 ? call->arguments[0] : NULL;
    if (!choice || choice->kind != EXPR_CASE)
        return false;
    for (size_t i = 0; i + 1 < choice->operand_count; i += 2)
        if (!is_choice_of_few(needs, choice->operands[i]))
            return false;
    for (size_t i = 0; i < choice->operand_count; i++) {
        if (i % 2 == 0 && i + 1 < choice->operand_count)
            need_value(needs, choice->operands[i], true);
        else if (choice->operands[i]->kind != EXPR_CONSTANT)
            need_call(needs, &(AggregateCall){call->aggregate, &choice->operands[i], NULL, call->distinct});
    }
    return true;
}

static void need_call(Needs *needs, const AggregateCall *call)
{
    if (!needs->index->is_table && need_branches(needs, call))
        return;
    size_t count = call->aggregate->argument_count;
    bool is_stored = !needs->index->is_table && can_be_measure(needs, call) &&
                     !(call->distinct && count == 1 && is_dimension(needs, call->arguments[0]));
    if (is_stored)
        add_measure(needs, call);
    else
        need_value(needs, call->filter, true);
    for (size_t i = !is_stored ? 0 : call_is_intersection(call) ? 1 : count; i < count; i++)
        need_value(needs, call->arguments[i], true);
}

static bool gather(Needs *needs)
{
    const RelAggregate *output = &needs->match->star->output;
    need_filters(needs, RESTRICTS_TO_VALUE);
    need_filters(needs, RESTRICTS_TO_LIST);
    need_filters(needs, RESTRICTS_TO_RANGE);
    for (size_t i = 0; i < output->keys.count; i++)
        need_value(needs, output->keys.items[i], false);
    need_filters(needs, RESTRICTS_NOTHING);
    need_further_joins(needs);
    for (size_t i = 0; i < output->call_count; i++)
        need_call(needs, &output->calls[i]);
    return !failed(needs->cx) && model_complete_index(needs->cx, needs->model, needs->index);
}

/* Works on a copy of the model, and keeps it only if the index does answer the star. */
static bool try_design(Needs needs, bool is_table)
{
    Context *cx = needs.cx;
    Model *model = needs.model;
    JoinMatch match = *needs.match;
    match.model = needs.model = model_copy(cx, model);
    needs.match = &match;
    *needs.index = (ModelIndex){.is_table = is_table};
    if (!needs.model || !gather(&needs) || (is_table && !needs.index->order.count))
        return false;
    Rollup rollup = {{cx, &match, needs.index, {needs.model}}};
    if (!rollup_restate(&rollup, 0))
        return false;
    *model = *needs.model;
    return true;
}

bool design_index(Context *cx, const Snapshot *snapshot, Model *model, const JoinMatch *match, ModelIndex *index)
{
    Needs whole = {cx, snapshot, model, match, index}, split = whole;
    split.splits_choices = true;
    return (match->star->is_grouped && (try_design(split, false) || try_design(whole, false))) ||
           try_design(whole, true);
}
