#include "cube/dictionary_answer.h"

#include "cube/rollup.h"
#include "storage/column.h"

enum {
    ROWS_PER_ENTRY = 256 /* a part with fewer is as quickly scanned */
};

static bool note_reads(Context *cx, const Expr *expr, ColumnIdList *columns)
{
    return !expr || (!expr_is_volatile(expr) && expr_collect_columns(cx, expr, columns));
}

/* The one column that the star reads, if repeated rows change nothing; otherwise 0. */
static ColumnId only_column(Context *cx, const Star *star)
{
    ColumnIdList columns = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < star->output.call_count; i++) {
        const AggregateCall *call = &star->output.calls[i];
        fits = call_ignores_repeats(call) && note_reads(cx, call->filter, &columns);
        for (size_t j = 0; fits && j < call->aggregate->argument_count; j++)
            fits = note_reads(cx, call->arguments[j], &columns);
    }
    for (size_t i = 0; fits && i < star->output.keys.count; i++)
        fits = note_reads(cx, star->output.keys.items[i], &columns);
    for (size_t i = 0; fits && i < star->conjuncts.count; i++)
        fits = note_reads(cx, star->conjuncts.items[i].expr, &columns);
    return fits && columns.count == 1 ? columns.items[0] : 0;
}

static bool add_entries(Context *cx, PartRef part, ScanColumn column, ExprList *values)
{
    PartColumn *stored = part_column(cx, &cx->arena, part.part, column.stored, PHYSICAL_STRING, column.missing);
    if (!stored || part.deleted_count || stored->header.form != FORM_DICTIONARY ||
        (size_t)stored->header.entry_count * ROWS_PER_ENTRY > stored->rows || !part_load_column(cx, part.part, stored))
        return false;
    for (uint32_t entry = 0; entry < stored->header.entry_count; entry++)
        list_push(cx, values, expr_constant(cx, column.type, column_value_of(stored, entry)));
    return !stored->header.null_count || list_push(cx, values, expr_null(cx, column.type));
}

const Rel *answer_from_dictionaries(Context *cx, const Star *star)
{
    const Rel *scan = star->occurrences.items[0].rel;
    ColumnId id =
        star->is_grouped && star->occurrences.count == 1 && !scan->scan.spec.filters.count ? only_column(cx, star) : 0;
    ptrdiff_t place = id ? column_find(scan->columns, id) : -1;
    if (place < 0 || physical_of(scan->columns.items[place].type) != PHYSICAL_STRING)
        return failed(cx) ? NULL : star->root;
    ScanColumn *column = arena_copy(cx, &scan->scan.spec.columns[place], 1, sizeof *column);
    RelScan rest = scan->scan;
    rest.spec = (ScanSpec){.columns = column, .column_count = 1, .output_count = 1};
    rest.column_names += place;
    ExprList values = {0};
    for (size_t i = 0; column && i < scan->scan.spec.parts.count; i++)
        if (!add_entries(cx, scan->scan.spec.parts.items[i], *column, &values))
            list_push(cx, &rest.spec.parts, scan->scan.spec.parts.items[i]);
    Column *entry = arena_copy(cx, &scan->columns.items[place], 1, sizeof *entry);
    if (failed(cx) || !values.count)
        return failed(cx) ? NULL : star->root;
    column->id = context_new_id(cx);
    entry->id = context_new_id(cx);
    const Rel *sides[] = {rel_values(cx, (ColumnList){entry, 1}, values.items, values.count), rel_scan(cx, &rest)};
    const Rel *rows =
        rel_set(cx, SET_UNION, true, (RelList){sides, COUNT_OF(sides)}, (ColumnList){&scan->columns.items[place], 1});
    return rel_aggregate(cx, star_join(cx, rows, star->occurrences, occurrence_bit(0), star->conjuncts), &star->output,
                         star->columns);
}
