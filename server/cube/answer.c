#include "cube/answer.h"

#include "cube/model_rows.h"
#include "optimizer/substitute.h"
#include "optimizer/tree.h"

typedef struct SharedPlan {
    uint32_t buffer;
    const Rel *definition;
} SharedPlan;

typedef struct Answer {
    Context *cx;
    const Choice *choice;
    Rollup *rollup;
    const JoinMatch *match;
    LIST(SharedPlan) shared;
} Answer;

/* Both sides of the union must join the same rows, and a plan with a LIMIT need not give the same rows twice. */
static void share_other_plans(Answer *answer)
{
    Context *cx = answer->cx;
    for (size_t i = 0; i < answer->rollup->occurrences.count; i++) {
        Occurrence *occurrence = &answer->rollup->occurrences.items[i];
        if (occurrence->table)
            continue;
        ColumnList columns = occurrence->rel->columns;
        const Rel *definition = rel_project(cx, occurrence->rel, columns, column_exprs(cx, columns).items);
        SharedPlan shared = {context_new_id(cx), definition};
        list_push(cx, &answer->shared, shared);
        occurrence->rel = rel_buffer_scan(cx, shared.buffer, columns, all_positions(cx, columns.count));
    }
}

static const Rel *index_rows(Answer *answer, const char *note)
{
    Context *cx = answer->cx;
    const Reader *reader = &answer->rollup->reader;
    const Rel *rows = index_scan_finish(cx, &reader->scan, reader->index, note);
    if (reader->rejoins.count)
        rows = star_join(cx, rows, reader->rejoins, 0, (ConjunctList){0});
    return star_join(cx, rows, answer->rollup->occurrences, answer->match->in_roles, answer->rollup->conjuncts);
}

static const Rel *uncovered_rows(Answer *answer)
{
    Context *cx = answer->cx;
    const Star *star = answer->match->star;
    Occurrence *occurrences = arena_copy(cx, star->occurrences.items, star->occurrences.count, sizeof(Occurrence));
    if (!occurrences)
        return NULL;
    for (size_t i = 0; i < star->occurrences.count; i++)
        occurrences[i].rel = answer->rollup->occurrences.items[i].rel;
    Occurrence *fact = &occurrences[answer->match->occurrence_of[FACT_ROLE]];
    RegionScan scan;
    if (!region_scan(cx, fact->rel, answer->match->model->partition, &scan))
        return NULL;
    fact->rel = region_scan_filter(cx, &scan, answer->choice->gaps, answer->choice->wanted);
    return star_join(cx, NULL, (OccurrenceList){occurrences, star->occurrences.count}, 0, star->conjuncts);
}

/* Yields the slots that are keys, then the others. */
static const Rel *table_side(Answer *answer)
{
    Context *cx = answer->cx;
    ExprList keys = {0};
    CallList partials = {0};
    const Rel *rows = uncovered_rows(answer);
    for (size_t i = 0; i < answer->rollup->slots.count; i++)
        if (answer->rollup->slots.items[i].key)
            list_push(cx, &keys, answer->rollup->slots.items[i].key);
    if (answer->rollup->reader.index->is_table)
        return plan_projected(cx, rows, keys);
    /* With no key at all, an aggregate would give a row even if nothing is uncovered. */
    bool needs_key = keys.count == 0;
    if (needs_key && (answer->rollup->keys.count || answer->rollup->sees_rows))
        list_push(cx, &keys, expr_boolean(cx, true));
    for (size_t i = 0; i < answer->rollup->slots.count; i++)
        if (!answer->rollup->slots.items[i].key)
            list_push(cx, &partials, answer->rollup->slots.items[i].partial);
    const Rel *grouped = plan_grouped(cx, rows, keys, partials);
    if (!grouped || !needs_key || !keys.count)
        return grouped;
    return plan_projected(cx, grouped, column_exprs(cx, (ColumnList){grouped->columns.items + 1, partials.count}));
}

static const Rel *union_of_sides(Answer *answer, const char *note)
{
    Context *cx = answer->cx;
    ColumnList columns = {0};
    ExprList from_index = {0};
    share_other_plans(answer);
    for (size_t partials = 0; partials < 2; partials++)
        for (size_t i = 0; i < answer->rollup->slots.count; i++) {
            const Slot *slot = &answer->rollup->slots.items[i];
            if ((slot->key == NULL) == partials && list_push(cx, &columns, slot->column))
                list_push(cx, &from_index, slot->from_index);
        }
    if (failed(cx))
        return NULL;
    const Rel *sides[] = {plan_projected(cx, index_rows(answer, note), from_index), table_side(answer)};
    for (size_t i = 0; i < COUNT_OF(sides) && !failed(cx); i++)
        sides[i] = rel_copy_renamed(cx, sides[i]);
    const Rel *rows = rel_set(cx, SET_UNION, true, (RelList){sides, COUNT_OF(sides)}, columns);
    for (size_t i = 0; rows && i < answer->shared.count; i++)
        rows = rel_with(cx, answer->shared.items[i].buffer, answer->shared.items[i].definition, rows);
    return rows;
}

static bool reads_field_alone(const Reader *reader, const Expr *expr, FieldId field)
{
    for (size_t i = 0; expr->kind == EXPR_COLUMN && i < reader->scan.columns.count; i++)
        if (reader->scan.columns.items[i].id == expr->column)
            return reader->scan.columns.items[i].stored == field_column(field);
    return false;
}

static bool is_settled_in_each_group(const Rollup *rollup, FieldId dimension)
{
    for (size_t i = 0; i < rollup->keys.count; i++)
        if (reads_field_alone(&rollup->reader, rollup->keys.items[i], dimension))
            return true;
    for (size_t i = 0; i < rollup->conjuncts.count; i++) {
        const Expr *conjunct = rollup->conjuncts.items[i].expr;
        if (conjunct_restriction(conjunct) == RESTRICTS_TO_VALUE &&
            reads_field_alone(&rollup->reader, conjunct->operands[0], dimension))
            return true;
    }
    return false;
}

static bool rolls_up_stored_partial(const Rollup *rollup, const AggregateCall *call)
{
    const IndexScan *scan = &rollup->reader.scan;
    if (call->filter || call->distinct || call->aggregate->argument_count != 1 ||
        call->arguments[0]->kind != EXPR_COLUMN)
        return false;
    for (size_t i = 0; i < scan->columns.count; i++)
        if (scan->columns.items[i].id == call->arguments[0]->column)
            return scan->model->fields.items[scan->columns.items[i].stored - field_column(0)].kind == FIELD_PARTIAL;
    return false;
}

/* Whether each group is one stored row, so that nothing is left to roll up. */
static bool groups_are_stored(const Answer *answer)
{
    const Rollup *rollup = answer->rollup;
    const ModelIndex *index = rollup->reader.index;
    if (index->is_table || rollup->has_union || answer->choice->segments_read != 1 || answer->choice->reads_memory ||
        !rollup->keys.count || answer->match->star->output.sets || match_joins_further(answer->match))
        return false;
    for (size_t i = 0; i < index->order.count; i++)
        if (!is_settled_in_each_group(rollup, index->order.items[i]))
            return false;
    for (size_t i = 0; i < rollup->calls.count; i++)
        if (!rolls_up_stored_partial(rollup, &rollup->calls.items[i]))
            return false;
    return true;
}

/* Adds an expression over the result for each of the star's columns. */
static const Rel *roll_up(Answer *answer, const Rel *rows, ExprList *outputs)
{
    Context *cx = answer->cx;
    const Rollup *rollup = answer->rollup;
    const Star *star = answer->match->star;
    ColumnList columns = {0};
    for (size_t i = 0; i < rollup->keys.count; i++) {
        Type type = star->columns.items[i].type;
        Column column = column_new(cx, type, star->columns.items[i].name);
        if (list_push(cx, &columns, column))
            list_push(cx, outputs, column_expr(cx, column));
    }
    for (size_t i = 0; i < rollup->calls.count; i++)
        list_push(cx, &columns, rollup->call_columns.items[i]);
    for (size_t i = 0; i < rollup->results.count; i++)
        list_push(cx, outputs, rollup->results.items[i]);
    if (star->output.sets) {
        Column set = column_new(cx, star->columns.items[star->columns.count - 1].type, NULL);
        if (list_push(cx, &columns, set))
            list_push(cx, outputs, column_expr(cx, set));
    }
    RelAggregate aggregate = {rollup->keys, rollup->calls.items, rollup->calls.count, star->output.sets,
                              star->output.set_count};
    return rel_aggregate(cx, rows, &aggregate, columns);
}

static void take_rows_as_groups(Answer *answer, ExprList *outputs)
{
    Context *cx = answer->cx;
    const Rollup *rollup = answer->rollup;
    ExprList stored = {0};
    for (size_t i = 0; i < rollup->keys.count; i++)
        list_push(cx, outputs, rollup->keys.items[i]);
    for (size_t i = 0; i < rollup->calls.count; i++)
        list_push(cx, &stored, rollup->calls.items[i].arguments[0]);
    for (size_t i = 0; i < rollup->results.count && !failed(cx); i++)
        list_push(cx, outputs,
                  expr_substitute(cx, rollup->results.items[i], (Substitution){rollup->call_columns, stored.items}));
}

const Rel *answer_plan(Context *cx, const Choice *choice, const char *note)
{
    Rollup *rollup = choice->rollup;
    Answer answer = {cx, choice, rollup, rollup->reader.match};
    const Star *star = answer.match->star;
    const Rel *rel = rollup->has_union ? union_of_sides(&answer, note) : index_rows(&answer, note);
    ExprList outputs = {0};
    if (star->is_grouped && !groups_are_stored(&answer))
        rel = roll_up(&answer, rel, &outputs);
    else
        take_rows_as_groups(&answer, &outputs);
    /* The star's columns may have the ids of columns of the tables that are still joined. */
    if (rollup->reader.rejoined || match_joins_further(answer.match)) {
        rel = plan_projected(cx, rel, outputs);
        rel = rel ? rel_copy_renamed(cx, rel) : NULL;
        outputs = rel ? column_exprs(cx, rel->columns) : outputs;
    }
    return failed(cx) ? NULL : rel_project(cx, rel, star->columns, outputs.items);
}
