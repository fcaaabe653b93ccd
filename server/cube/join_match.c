#include "cube/join_match.h"

typedef struct Likeness {
    const JoinMatch *match;
    bool twins_are_same; /* not while the joins that make them so are being matched */
} Likeness;

static bool is_same(const Likeness *like, const Expr *of_model, const Expr *of_star);

static bool is_same_column(const Likeness *like, ColumnId of_model, ColumnId of_star)
{
    const Model *model = like->match->model;
    ColumnId column = match_column(like->match, of_star);
    return column == of_model ||
           (like->twins_are_same && column && model_first_twin(model, column) == model_first_twin(model, of_model));
}

static bool have_same_operands(const Likeness *like, const Expr *of_model, const Expr *of_star)
{
    for (size_t i = 0; i < of_model->operand_count; i++)
        if (!is_same(like, of_model->operands[i], of_star->operands[i]))
            return false;
    return true;
}

static bool have_swapped_operands(const Likeness *like, const Expr *of_model, const Expr *of_star)
{
    return is_same(like, of_model->operands[0], of_star->operands[1]) &&
           is_same(like, of_model->operands[1], of_star->operands[0]);
}

static bool commutes(const Expr *call)
{
    return call->operand_count == 2 && type_is_numeric(call->type) &&
           (expr_is_call(call, "+") || expr_is_call(call, "*"));
}

static bool is_same(const Likeness *like, const Expr *of_model, const Expr *of_star)
{
    if (of_model->kind != of_star->kind || of_model->operand_count != of_star->operand_count ||
        !type_equal(of_model->type, of_star->type))
        return false;
    switch (of_model->kind) {
    case EXPR_COLUMN:
        return is_same_column(like, of_model->column, of_star->column);
    case EXPR_CONSTANT:
        return expr_equal(of_model, of_star);
    case EXPR_CALL:
        return of_model->function == of_star->function &&
               (have_same_operands(like, of_model, of_star) ||
                (commutes(of_model) && have_swapped_operands(like, of_model, of_star)));
    case EXPR_CAST:
        return of_model->cast == of_star->cast && have_same_operands(like, of_model, of_star);
    case EXPR_COMPARE:
        return (of_model->comparison == of_star->comparison && have_same_operands(like, of_model, of_star)) ||
               (of_model->comparison == comparison_mirrored(of_star->comparison) &&
                have_swapped_operands(like, of_model, of_star));
    default:
        return have_same_operands(like, of_model, of_star);
    }
}

bool match_same(const JoinMatch *match, const Expr *of_model, const Expr *of_star)
{
    return is_same(&(Likeness){match, true}, of_model, of_star);
}

static bool is_join_conjunct(const JoinMatch *match, size_t role, const Expr *of_star)
{
    ExprList on = match->model->tables.items[role].on;
    for (size_t i = 0; i < on.count; i++)
        if (is_same(&(Likeness){match, false}, on.items[i], of_star))
            return true;
    return false;
}

static bool star_has_conjunct(const JoinMatch *match, const Occurrence *occurrence, const Expr *of_model)
{
    const Likeness like = {match, false};
    ConjunctList conjuncts = match->star->conjuncts;
    bool is_inner = occurrence->kind == JOIN_INNER;
    for (size_t i = 0; i < (is_inner ? conjuncts.count : occurrence->on.count); i++)
        if (is_same(&like, of_model, is_inner ? conjuncts.items[i].expr : occurrence->on.items[i]))
            return true;
    return false;
}

/* An inner join may have more conjuncts, which filter. A left join's condition is its identity, and a row policy on
 * its table is a part of that. */
static bool joins_as_role(const JoinMatch *match, size_t role, const Occurrence *occurrence)
{
    ExprList on = match->model->tables.items[role].on;
    for (size_t i = 0; i < on.count; i++)
        if (!star_has_conjunct(match, occurrence, on.items[i]))
            return false;
    for (size_t i = 0; i < occurrence->on.count; i++)
        if (!is_join_conjunct(match, role, occurrence->on.items[i]))
            return false;
    return occurrence->kind == JOIN_INNER || !occurrence->rel->scan.spec.filters.count;
}

void match_start(JoinMatch *match, const Model *model, const Star *star)
{
    *match = (JoinMatch){.model = model, .star = star};
    memset(match->role_of, NO_ROLE, sizeof match->role_of);
}

void match_take_role(JoinMatch *match, size_t role, size_t occurrence)
{
    match->role_of[occurrence] = (uint8_t)role;
    match->occurrence_of[role] = (uint8_t)occurrence;
    match->taken |= role_bit(role);
    match->in_roles |= occurrence_bit(occurrence);
}

static const Occurrence *fill_role(JoinMatch *match, size_t role)
{
    for (size_t i = 0; i < match->star->occurrences.count; i++) {
        const Occurrence *occurrence = &match->star->occurrences.items[i];
        if (match->role_of[i] != NO_ROLE || !occurrence->table ||
            occurrence->table->id != match->model->tables.items[role].table ||
            (occurrence->kind != JOIN_INNER && occurrence->kind != JOIN_LEFT))
            continue;
        match->role_of[i] = (uint8_t)role;
        if (joins_as_role(match, role, occurrence)) {
            match_take_role(match, role, i);
            return occurrence;
        }
        match->role_of[i] = NO_ROLE;
    }
    return NULL;
}

static void match_role(JoinMatch *match, size_t role)
{
    const Occurrence *occurrence = fill_role(match, role);
    bool is_left = match->model->tables.items[role].is_left;
    bool star_keeps_unmatched = !occurrence || occurrence->kind == JOIN_LEFT;
    if (!occurrence)
        match->needs_unique |= role_bit(role);
    if (!is_left && star_keeps_unmatched)
        match->needs_matched |= role_bit(role);
    if (is_left && !star_keeps_unmatched)
        match->drops_unmatched |= role_bit(role);
}

static size_t role_joined_by(const JoinMatch *match, const Expr *conjunct)
{
    for (size_t role = FACT_ROLE + 1; role < match->model->tables.count; role++)
        if ((match->taken & role_bit(role)) &&
            match->star->occurrences.items[match->occurrence_of[role]].kind == JOIN_INNER &&
            is_join_conjunct(match, role, conjunct))
            return role;
    return NO_ROLE;
}

static bool is_model_filter(const JoinMatch *match, const Expr *conjunct)
{
    for (size_t i = 0; i < match->model->filter.count; i++)
        if (match_same(match, match->model->filter.items[i], conjunct))
            return true;
    return false;
}

bool join_match_conjuncts(Context *cx, JoinMatch *match)
{
    const Star *star = match->star;
    for (size_t i = 0; i < star->occurrences.count; i++) {
        const Rel *rel = star->occurrences.items[i].rel;
        for (size_t j = 0; match->role_of[i] != NO_ROLE && j < rel->scan.spec.filters.count; j++)
            list_push(cx, &match->remaining, (Conjunct){rel->scan.spec.filters.items[j], 0});
    }
    for (size_t i = 0; i < star->conjuncts.count; i++) {
        Conjunct conjunct = star->conjuncts.items[i];
        size_t role = role_joined_by(match, conjunct.expr);
        if (role != NO_ROLE)
            list_push(cx, &match->joining, (Conjunct){conjunct.expr, role});
        else if (!is_model_filter(match, conjunct.expr))
            list_push(cx, &match->remaining, conjunct);
    }
    return !failed(cx);
}

void join_match_roles(const Model *model, const Star *star, size_t fact, JoinMatch *match)
{
    match_start(match, model, star);
    match_take_role(match, FACT_ROLE, fact);
    for (size_t role = FACT_ROLE + 1; role < model->tables.count; role++)
        match_role(match, role);
}

/* The star may know that a column is not NULL from filters that the model lacks, so the type comes from the table. */
static const Expr *column_to_model(Context *cx, const Expr *expr, void *argument)
{
    const JoinMatch *match = argument;
    if (expr->kind != EXPR_COLUMN)
        return expr;
    const ColumnSource *source = &match->star->sources[expr->column];
    const Table *table = match->star->occurrences.items[source->occurrence].table;
    Type type = table->columns.items[table_column_by_id(table, source->stored)].type;
    size_t role = match->role_of[source->occurrence];
    type.nullable |= match->model->tables.items[role].is_left;
    return expr_column(cx, model_column(role, source->stored), type);
}

const Expr *match_to_model(Context *cx, const JoinMatch *match, const Expr *expr)
{
    return expr_rewrite(cx, expr, column_to_model, (void *)match);
}

bool match_call_to_model(Context *cx, const JoinMatch *match, const AggregateCall *call, AggregateCall *out)
{
    ExprList arguments = {0};
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        list_push(cx, &arguments, match_to_model(cx, match, call->arguments[i]));
    const Expr *filter = call->filter ? match_to_model(cx, match, call->filter) : NULL;
    *out = (AggregateCall){call->aggregate, arguments.items, filter, call->distinct};
    return !failed(cx);
}
