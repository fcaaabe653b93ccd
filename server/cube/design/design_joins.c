#include "cube/design/design_joins.h"

#include "cube/coverage.h"
#include "cube/design/model_edit.h"

enum {
    /* A join may multiply rows this many times, by the statistics, and still be taken into a model. */
    MAX_ROWS_PER_KEY = 2,
    MIN_PARTITIONED_ROWS = 1000000
};

double star_distinct_values(Context *cx, const Star *star, ExprList exprs)
{
    ColumnIdList columns = {0};
    double product = 1;
    for (size_t i = 0; i < exprs.count; i++)
        expr_collect_columns(cx, exprs.items[i], &columns);
    for (size_t i = 0; i < columns.count; i++) {
        const ColumnSource *source = &star->sources[columns.items[i]];
        const Table *table = star->occurrences.items[source->occurrence].table;
        const ColumnStatistics *values = table_statistics(cx, table, (size_t)table_column_by_id(table, source->stored));
        product *= values ? MAX(1, values->distinct + (values->nulls > 0)) : 1;
    }
    return product;
}

/* The side of an equality that reads the occurrence alone, if the other reads only occurrences that have roles. */
static const Expr *own_key(const JoinMatch *match, size_t occurrence, const Expr *conjunct)
{
    if (conjunct->kind != EXPR_COMPARE || !expr_is_storable(conjunct) || expr_can_fail(conjunct) ||
        (conjunct->comparison != COMPARE_EQUAL && conjunct->comparison != COMPARE_NOT_DISTINCT))
        return NULL;
    for (size_t side = 0; side < 2; side++) {
        OccurrenceSet others = star_reads(match->star, conjunct->operands[1 - side]);
        if (star_reads(match->star, conjunct->operands[side]) == occurrence_bit(occurrence) && others &&
            !(others & ~match->in_roles))
            return conjunct->operands[side];
    }
    return NULL;
}

static bool can_be_whole_condition(const JoinMatch *match, size_t number)
{
    const Occurrence *occurrence = &match->star->occurrences.items[number];
    for (size_t i = 0; i < occurrence->on.count; i++) {
        const Expr *conjunct = occurrence->on.items[i];
        if (!expr_is_storable(conjunct) || expr_can_fail(conjunct) ||
            (star_reads(match->star, conjunct) & ~match->in_roles & ~occurrence_bit(number)))
            return false;
    }
    return !occurrence->rel->scan.spec.filters.count;
}

/* The conjuncts by which the occurrence can join the model as a lookup; none if it cannot. */
static ExprList lookup_condition(Context *cx, const JoinMatch *match, size_t number)
{
    const Star *star = match->star;
    const Occurrence *occurrence = &star->occurrences.items[number];
    ExprList on = {0}, keys = {0};
    bool is_inner = occurrence->kind == JOIN_INNER;
    if (!occurrence->table || occurrence->table->is_temporary ||
        (!is_inner && (occurrence->kind != JOIN_LEFT || !can_be_whole_condition(match, number))))
        return on;
    for (size_t i = 0; i < (is_inner ? star->conjuncts.count : occurrence->on.count); i++) {
        const Expr *conjunct = is_inner ? star->conjuncts.items[i].expr : occurrence->on.items[i];
        const Expr *key = own_key(match, number, conjunct);
        if (key)
            list_push(cx, &keys, key);
        if (key || !is_inner)
            list_push(cx, &on, conjunct);
    }
    bool is_lookup =
        keys.count && star_distinct_values(cx, star, keys) * MAX_ROWS_PER_KEY >= (double)occurrence->table->row_count;
    return is_lookup ? on : (ExprList){0};
}

static const char *free_alias(Context *cx, const Model *model, const Occurrence *occurrence)
{
    const char *alias = occurrence->rel->scan.alias ? occurrence->rel->scan.alias : occurrence->table->name;
    for (size_t role = 0; role < model->tables.count; role++)
        if (names_match(model->tables.items[role].alias, alias))
            return arena_printf(cx, "%s_%zu", alias, model->tables.count);
    return alias;
}

bool model_add_occurrence(Context *cx, Model *model, JoinMatch *match, size_t number, ExprList on)
{
    const Occurrence *occurrence = &match->star->occurrences.items[number];
    ModelTable table = {occurrence->table->id, free_alias(cx, model, occurrence), occurrence->kind == JOIN_LEFT};
    size_t role = model->tables.count;
    if (!list_push(cx, &model->tables, table))
        return false;
    match_take_role(match, role, number);
    for (size_t i = 0; i < on.count; i++)
        list_push(cx, &model->tables.items[role].on, match_to_model(cx, match, on.items[i]));
    return !failed(cx);
}

static StoredColumnId partition_column(const Table *fact)
{
    for (size_t i = 0; table_expected_rows(fact) >= MIN_PARTITIONED_ROWS && i < fact->columns.count; i++) {
        const TableColumn *column = &fact->columns.items[i];
        if ((column->type.id == TYPE_DATE || column->type.id == TYPE_TIMESTAMP) && !column->view)
            return column->id;
    }
    return 0;
}

bool design_joins(Context *cx, const Star *star, size_t fact, Model *model, JoinMatch *match)
{
    match_start(match, model, star);
    model->partition = partition_column(star->occurrences.items[fact].table);
    bool has_grown = model_add_occurrence(cx, model, match, fact, (ExprList){0});
    while (has_grown) {
        has_grown = false;
        for (size_t i = 0; i < star->occurrences.count; i++) {
            ExprList on = match->role_of[i] == NO_ROLE ? lookup_condition(cx, match, i) : (ExprList){0};
            has_grown |= on.count && model_add_occurrence(cx, model, match, i, on);
        }
    }
    return !failed(cx) && join_match(cx, model, star, fact, match);
}
