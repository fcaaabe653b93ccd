/* The source that reads a table or an index. */
#include "catalog/table.h"
#include "exec/compile.h"
#include "storage/part.h"
#include "storage/scan/text_lengths.h"

enum {
    FEW_TEXTS = 1 << 17,
    BUDGET_PER_TEXT = 2048 /* those who number the texts keep them in memory, and may have only a small share */
};

typedef struct ScanOperator {
    Operator base;
    Scan *scan;
    /* How much of this scan the runtime's totals hold. */
    _Atomic uint64_t rows_charged, bytes_charged;
} ScanOperator;

static bool start(Operator *base, size_t *rows)
{
    return scan_start(operator_context(base), ((ScanOperator *)base)->scan, rows);
}

static bool open_lane(Operator *base, Lane *lane)
{
    Scanner **scanner = lane->state;
    return (*scanner = scanner_new(lane->cx, ((ScanOperator *)base)->scan)) != NULL;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    ScanOperator *self = (ScanOperator *)base;
    Runtime *runtime = base->runtime;
    if (!scanner_next(*(Scanner **)lane->state, out))
        return false;
    const ExecutionOptions *caps = &runtime->options;
    if (!caps->max_rows_scanned && !caps->max_bytes_scanned)
        return true;
    ScanCounters read = scan_counters(self->scan);
    return runtime_charge_scan(lane->cx, runtime,
                               read.rows_scanned - atomic_exchange(&self->rows_charged, read.rows_scanned),
                               read.bytes_scanned - atomic_exchange(&self->bytes_charged, read.bytes_scanned));
}

static bool restrict_keys(Operator *base, ColumnId column, const KeyFilter *filter)
{
    ptrdiff_t place = layout_find(base->layout, column);
    base->drops_rows = true;
    return place >= 0 &&
           scan_add_key_filter(operator_context(base), ((ScanOperator *)base)->scan, (size_t)place, filter);
}

static void offer_cutoff(Operator *base, ColumnId column, Cutoff *cutoff)
{
    scan_set_cutoff(((ScanOperator *)base)->scan, (size_t)layout_find(base->layout, column), cutoff);
}

static ValueDomain domain(Operator *base, ColumnId id)
{
    const ScanSpec *spec = &base->rel->scan.spec;
    const ScanColumn *column = &spec->columns[layout_find(base->layout, id)];
    Physical physical = physical_of(column->type);
    if (column->stored >= STORED_COLUMN_COMMIT)
        return (ValueDomain){0};
    ColumnSummary summary = {0};
    for (size_t i = 0; i < spec->parts.count; i++) {
        if (!part_summarize(operator_context(base), spec->parts.items[i].part, column->stored, physical,
                            column->missing, &summary))
            return (ValueDomain){0};
    }
    size_t few = MIN(budget_available(operator_context(base)->arena.budget) / BUDGET_PER_TEXT, (size_t)FEW_TEXTS);
    if (physical == PHYSICAL_STRING)
        return (ValueDomain){distinct_sketch_estimate(&summary.distinct) <= (double)few, 0, (int64_t)summary.rows + 1};
    return (ValueDomain){physical == PHYSICAL_INT64 && summary.rows > summary.nulls && !summary.unbounded,
                         summary.min.integer, summary.max.integer};
}

static const OperatorClass scan_class = {
    .lane_state_size = sizeof(Scanner *),
    .start = start,
    .open = open_lane,
    .step = step,
    .restrict_keys = restrict_keys,
    .offer_cutoff = offer_cutoff,
    .domain = domain,
};

Operator *compile_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    if (rel->scan.table && table_is_external(rel->scan.table))
        return fail(&runtime->context, SQLSTATE_NOT_SUPPORTED, "this statement cannot read external table \"%s\"",
                    rel->scan.name);
    ScanOperator *self = operator_new(runtime, &scan_class, sizeof *self, rel, rel->columns);
    if (!self || !(self->scan = scan_new(&runtime->context, &rel->scan.spec)))
        return NULL;
    self->base.drops_rows = rel->scan.spec.filters.count > 0;
    return &self->base;
}

void scan_operator_note_readers(Operator *self, ExprList exprs, ColumnIdList columns)
{
    for (size_t place = 0; place < self->columns.count && self->kind == &scan_class; place++) {
        Column column = self->columns.items[place];
        bool may_be_blank = type_is_text(column.type) && layout_find(columns, column.id) < 0;
        for (size_t i = 0; i < exprs.count && may_be_blank; i++)
            may_be_blank = expr_only_counts_characters(exprs.items[i], column.id);
        if (may_be_blank)
            scan_allow_blanks(((ScanOperator *)self)->scan, place);
    }
}

ScanCounters scan_operator_counters(const Operator *self)
{
    const Scan *scan = self->kind == &scan_class ? ((const ScanOperator *)self)->scan : NULL;
    return scan ? scan_counters(scan) : self->profile.scan;
}
