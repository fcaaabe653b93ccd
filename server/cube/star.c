#include "cube/star.h"

#include "cube/coverage.h"

/* Inlining can double an expression at each level of derived tables. Past this size a projection stays a plan. */
enum {
    MAX_INLINED_NODES = 4000
};

typedef struct Flattening {
    Context *cx;
    Star *star;
    ColumnSource *sources;
    bool is_too_large;
} Flattening;

static const Rel *below_filters(const Rel *rel)
{
    while (rel->kind == REL_FILTER)
        rel = rel->inputs[0];
    return rel;
}

static bool is_table_scan(const Rel *rel)
{
    return rel->kind == REL_SCAN && rel->scan.table;
}

static bool projects_volatile(const Rel *project)
{
    for (size_t i = 0; i < project->columns.count; i++)
        if (expr_is_volatile(project->exprs[i]))
            return true;
    return false;
}

static bool keeps_left_rows_apart(JoinKind kind)
{
    return kind != JOIN_RIGHT && kind != JOIN_FULL && kind != JOIN_RIGHT_SEMI && kind != JOIN_RIGHT_ANTI;
}

bool star_enters(const Rel *rel, size_t input)
{
    switch (rel->kind) {
    case REL_FILTER:
        return !expr_is_volatile(rel->condition);
    case REL_PROJECT:
        return !projects_volatile(rel);
    case REL_JOIN:
        if (!keeps_left_rows_apart(rel->join.kind) || expr_is_volatile(rel->join.condition))
            return false;
        return input == 0 || rel->join.kind == JOIN_INNER ||
               (rel->join.kind == JOIN_LEFT && is_table_scan(below_filters(rel->inputs[1])));
    default:
        return false;
    }
}

static const Expr *inline_column(Context *cx, const Expr *expr, void *sources)
{
    (void)cx;
    if (expr->kind != EXPR_COLUMN)
        return expr;
    const Expr *definition = ((const ColumnSource *)sources)[expr->column].definition;
    return definition ? definition : expr;
}

const Expr *star_inline(Context *cx, const Star *star, const Expr *expr)
{
    return expr ? expr_rewrite(cx, expr, inline_column, (void *)star->sources) : NULL;
}

static const Expr *inlined(Flattening *flat, const Expr *expr)
{
    return star_inline(flat->cx, flat->star, expr);
}

static void add_conjuncts(Flattening *flat, const Expr *condition, ExprList *conjuncts)
{
    condition = inlined(flat, condition);
    if (condition)
        expr_collect_conjuncts(flat->cx, condition, conjuncts);
}

static void add_filter(Flattening *flat, const Expr *condition)
{
    ExprList conjuncts = {0};
    add_conjuncts(flat, condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++)
        list_push(flat->cx, &flat->star->conjuncts, (Conjunct){conjuncts.items[i], flat->star->occurrences.count - 1});
}

static Occurrence *add_occurrence(Flattening *flat, const Rel *rel, JoinKind kind)
{
    OccurrenceList *occurrences = &flat->star->occurrences;
    uint32_t number = (uint32_t)occurrences->count;
    flat->is_too_large |= number == STAR_MAX_OCCURRENCES;
    Occurrence occurrence = {.rel = rel, .table = is_table_scan(rel) ? rel->scan.table : NULL, .kind = kind};
    if (flat->is_too_large || !list_push(flat->cx, occurrences, occurrence))
        return NULL;
    for (size_t i = 0; occurrence.table && i < rel->scan.spec.column_count; i++) {
        const ScanColumn *column = &rel->scan.spec.columns[i];
        flat->sources[column->id] = (ColumnSource){NULL, number, column->stored, rel->scan.column_names[i]};
    }
    for (size_t i = 0; !occurrence.table && i < rel->columns.count; i++)
        flat->sources[rel->columns.items[i].id] = (ColumnSource){NULL, number, 0, rel->columns.items[i].name};
    return &occurrences->items[number];
}

/* The filters of a left join's table belong to its condition, and come first. */
static void add_own_filters(Flattening *flat, const Rel *rel, ExprList *on)
{
    if (rel->kind != REL_FILTER)
        return;
    add_own_filters(flat, rel->inputs[0], on);
    add_conjuncts(flat, rel->condition, on);
}

static void attach(Flattening *flat, const Rel *join)
{
    bool is_entered = star_enters(join, 1);
    const Rel *right = join->inputs[1];
    Occurrence *occurrence = add_occurrence(flat, is_entered ? below_filters(right) : right, join->join.kind);
    if (!occurrence)
        return;
    if (is_entered)
        add_own_filters(flat, right, &occurrence->on);
    add_conjuncts(flat, join->join.condition, &occurrence->on);
    if (join->join.kind == JOIN_MARK) {
        occurrence->mark = join->columns.items[join->columns.count - 1];
        occurrence->mark_test = inlined(flat, join->join.mark_test);
        uint32_t number = (uint32_t)flat->star->occurrences.count - 1;
        flat->sources[occurrence->mark.id] = (ColumnSource){NULL, number, 0, occurrence->mark.name};
    }
}

static bool fits_in(const Expr *expr, size_t *room)
{
    if (*room == 0)
        return false;
    --*room;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!fits_in(expr->operands[i], room))
            return false;
    return true;
}

static void define_columns(Flattening *flat, const Rel *project)
{
    for (size_t i = 0; i < project->columns.count && !flat->is_too_large; i++) {
        const Expr *expr = project->exprs[i];
        ColumnId id = project->columns.items[i].id;
        if (expr->kind == EXPR_COLUMN && expr->column == id)
            continue;
        size_t room = MAX_INLINED_NODES;
        const Expr *definition = inlined(flat, expr);
        flat->sources[id] = (ColumnSource){.definition = definition};
        flat->is_too_large |= !definition || !fits_in(definition, &room);
    }
}

static void flatten(Flattening *flat, const Rel *rel)
{
    if (!star_enters(rel, 0)) {
        add_occurrence(flat, rel, JOIN_INNER);
        return;
    }
    flatten(flat, rel->inputs[0]);
    if (rel->kind == REL_JOIN && rel->join.kind == JOIN_INNER)
        flatten(flat, rel->inputs[1]);
    if (flat->is_too_large || failed(flat->cx))
        return;
    if (rel->kind == REL_FILTER)
        add_filter(flat, rel->condition);
    else if (rel->kind == REL_PROJECT)
        define_columns(flat, rel);
    else if (rel->join.kind == JOIN_INNER)
        add_filter(flat, rel->join.condition);
    else
        attach(flat, rel);
}

static ExprList inlined_list(Flattening *flat, const Expr *const *exprs, size_t count)
{
    ExprList list = {0};
    for (size_t i = 0; i < count; i++)
        list_push(flat->cx, &list, inlined(flat, exprs[i]));
    return list;
}

static void take_aggregate(Flattening *flat, const RelAggregate *aggregate)
{
    RelAggregate *output = &flat->star->output;
    *output = *aggregate;
    output->keys = inlined_list(flat, aggregate->keys.items, aggregate->keys.count);
    AggregateCall *calls = scratch_array(flat->cx, &flat->cx->arena, AggregateCall, aggregate->call_count);
    for (size_t i = 0; calls && i < aggregate->call_count; i++) {
        calls[i] = aggregate->calls[i];
        calls[i].arguments = inlined_list(flat, calls[i].arguments, calls[i].aggregate->argument_count).items;
        calls[i].filter = inlined(flat, calls[i].filter);
    }
    output->calls = calls;
}

static bool cover_all_ids(Context *cx, ColumnSources *sources)
{
    if (sources->count > cx->last_id)
        return true;
    size_t count = MAX((size_t)cx->last_id + 1, sources->count * 2);
    *sources = (ColumnSources){arena_array(cx, ColumnSource, count), count};
    return !failed(cx);
}

bool star_of(Context *cx, const Rel *root, ColumnList columns, ColumnSources *sources, Star *star)
{
    if (!cover_all_ids(cx, sources))
        return false;
    *star =
        (Star){.root = root, .sources = sources->items, .is_grouped = root->kind == REL_AGGREGATE, .columns = columns};
    Flattening flat = {cx, star, sources->items};
    flatten(&flat, star->is_grouped ? root->inputs[0] : root);
    if (flat.is_too_large || failed(cx))
        return false;
    if (star->is_grouped)
        take_aggregate(&flat, &root->aggregate);
    for (size_t i = 0; !star->is_grouped && i < columns.count; i++)
        list_push(cx, &star->output.keys, inlined(&flat, column_expr(cx, columns.items[i])));
    return !failed(cx);
}

OccurrenceSet star_reads(const Star *star, const Expr *expr)
{
    OccurrenceSet read = expr->kind == EXPR_COLUMN ? occurrence_bit(star->sources[expr->column].occurrence) : 0;
    for (size_t i = 0; i < expr->operand_count; i++)
        read |= star_reads(star, expr->operands[i]);
    return read;
}

OccurrenceSet star_call_reads(const Star *star, const AggregateCall *call)
{
    OccurrenceSet read = call->filter ? star_reads(star, call->filter) : 0;
    for (size_t i = 0; i < call->aggregate->argument_count; i++)
        read |= star_reads(star, call->arguments[i]);
    return read;
}

ptrdiff_t star_largest_table(const Star *star)
{
    ptrdiff_t largest = -1;
    const Occurrence *occurrences = star->occurrences.items;
    for (size_t i = 0; i < star->occurrences.count; i++)
        if (occurrences[i].table && occurrences[i].kind == JOIN_INNER &&
            (largest < 0 ||
             table_expected_rows(occurrences[i].table) > table_expected_rows(occurrences[largest].table)))
            largest = (ptrdiff_t)i;
    return largest;
}

static const Rel *join_occurrence(Context *cx, const Rel *left, const Occurrence *occurrence)
{
    const Expr *condition = expr_and(cx, occurrence->on.items, occurrence->on.count);
    if (occurrence->kind == JOIN_MARK)
        return rel_mark_join(cx, left, occurrence->rel, condition, occurrence->mark_test, occurrence->mark);
    return rel_join(cx, occurrence->kind, left, occurrence->rel, condition);
}

const Rel *star_join(Context *cx, const Rel *first, OccurrenceList occurrences, OccurrenceSet skipped,
                     ConjunctList conjuncts)
{
    const Rel *rel = first;
    ExprList due = {0};
    size_t next = 0;
    for (size_t i = 0; i < occurrences.count && !failed(cx); i++) {
        if (!(skipped & occurrence_bit(i))) {
            if (due.count)
                rel = rel_filter(cx, rel, expr_and(cx, due.items, due.count));
            due = (ExprList){0};
            rel = i == 0 && !first ? occurrences.items[0].rel : join_occurrence(cx, rel, &occurrences.items[i]);
        }
        for (; next < conjuncts.count && conjuncts.items[next].after <= i; next++)
            list_push(cx, &due, conjuncts.items[next].expr);
    }
    return failed(cx) ? NULL : rel_filter(cx, rel, expr_and(cx, due.items, due.count));
}

Restriction conjunct_restriction(const Expr *conjunct)
{
    if (conjunct->kind == EXPR_IN)
        return RESTRICTS_TO_LIST;
    if (conjunct->kind != EXPR_COMPARE || conjunct->operands[1]->kind != EXPR_CONSTANT ||
        conjunct->operands[1]->constant.is_null)
        return RESTRICTS_NOTHING;
    switch (conjunct->comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return RESTRICTS_TO_VALUE;
    case COMPARE_NOT_EQUAL:
    case COMPARE_DISTINCT:
        return RESTRICTS_NOTHING;
    default:
        return RESTRICTS_TO_RANGE;
    }
}
