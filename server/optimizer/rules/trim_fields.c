/* Drops every column that nothing reads, and what computes it: expressions, aggregate and window calls, mark joins, and
 * LEFT joins that cannot repeat a row. A column that only a scan's filters read is not returned by the scan.
 * An id has one meaning throughout a plan, so one growing set of the ids read so far serves the whole descent. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"
#include "optimizer/unique_keys.h"

/* The columns of a WITH's buffer that are read, as their old positions in their new order. */
typedef struct BufferUse {
    uint32_t id;
    LIST(uint32_t) positions;
    struct BufferUse *enclosing;
} BufferUse;

typedef struct Trimming {
    ColumnSet read;
    BufferUse *buffers;
} Trimming;

static const Rel *trim(Context *cx, const Rel *rel, void *trimming);

static bool is_read(const Trimming *trimming, Column column)
{
    return column_set_has(trimming->read, column.id);
}

static const Rel *trim_to(Context *cx, const Rel *rel, ColumnList columns, Trimming *trimming)
{
    column_set_add_all(cx, &trimming->read, columns);
    return rel_select(cx, trim(cx, rel, trimming), columns);
}

/* For a node whose own columns are settled. */
static const Rel *trim_inputs(Context *cx, const Rel *rel, Trimming *trimming)
{
    return rel && rel_add_reads(cx, rel, &trimming->read) ? rel_map_inputs(cx, rel, trim, trimming) : NULL;
}

static const Rel *trim_scan(Context *cx, const Rel *rel, const Trimming *trimming)
{
    const ScanSpec *spec = &rel->scan.spec;
    ColumnSet filtered = {0};
    rel_add_reads(cx, rel, &filtered);
    LIST(ScanColumn) columns = {0};
    TextList names = {0};
    RelScan scan = rel->scan;
    for (size_t pass = 0; pass < 2; pass++) {
        scan.spec.output_count = columns.count;
        for (size_t i = 0; i < spec->column_count; i++) {
            bool is_returned = column_set_has(trimming->read, spec->columns[i].id);
            if (pass == 0 ? is_returned : !is_returned && column_set_has(filtered, spec->columns[i].id)) {
                list_push(cx, &columns, spec->columns[i]);
                list_push(cx, &names, rel->scan.column_names[i]);
            }
        }
    }
    scan.spec.columns = columns.items;
    scan.spec.column_count = columns.count;
    scan.column_names = names.items;
    return failed(cx) ? NULL : rel_scan(cx, &scan);
}

static const Rel *trim_values(Context *cx, const Rel *rel, const Trimming *trimming)
{
    ColumnList kept = columns_within(cx, rel->columns, trimming->read);
    if (kept.count == rel->columns.count)
        return rel;
    ExprList cells = {0};
    for (size_t i = 0; i < rel->values.row_count * rel->columns.count; i++)
        if (is_read(trimming, rel->columns.items[i % rel->columns.count]))
            list_push(cx, &cells, rel->values.cells[i]);
    return rel_values(cx, kept, cells.items, rel->values.row_count);
}

static const Rel *trim_project(Context *cx, const Rel *rel, Trimming *trimming)
{
    Projection kept = {0};
    for (size_t i = 0; i < rel->columns.count; i++)
        if (is_read(trimming, rel->columns.items[i]))
            projection_add(cx, &kept, rel->columns.items[i], rel->exprs[i]);
    if (kept.columns.count < rel->columns.count)
        rel = projection_finish(cx, &kept, rel->inputs[0]);
    rel = trim_inputs(cx, rel, trimming);
    return rel ? remove_selection(cx, rel) : NULL;
}

static const Rel *trim_aggregate(Context *cx, const Rel *rel, Trimming *trimming)
{
    RelAggregate aggregate = rel->aggregate;
    ColumnList columns = {rel->columns.items, aggregate.keys.count};
    LIST(AggregateCall) calls = {0};
    for (size_t i = 0; i < aggregate.call_count; i++) {
        if (is_read(trimming, rel->columns.items[aggregate.keys.count + i])) {
            list_push(cx, &calls, aggregate.calls[i]);
            list_push(cx, &columns, rel->columns.items[aggregate.keys.count + i]);
        }
    }
    if (aggregate.sets)
        list_push(cx, &columns, rel->columns.items[rel->columns.count - 1]);
    if (columns.count == 0)
        return rel_values(cx, columns, NULL, 1);
    aggregate.calls = calls.items;
    aggregate.call_count = calls.count;
    if (columns.count < rel->columns.count)
        rel = rel_aggregate(cx, rel->inputs[0], &aggregate, columns);
    return trim_inputs(cx, rel, trimming);
}

static const Rel *trim_window(Context *cx, const Rel *rel, Trimming *trimming)
{
    RelWindow window = rel->window;
    const Column *results = rel->columns.items + rel->columns.count - window.call_count;
    ColumnList columns = {0};
    LIST(WindowCall) calls = {0};
    for (size_t i = 0; i < window.call_count; i++) {
        if (is_read(trimming, results[i])) {
            list_push(cx, &calls, window.calls[i]);
            list_push(cx, &columns, results[i]);
        }
    }
    if (calls.count == 0)
        return trim(cx, rel->inputs[0], trimming);
    window.calls = calls.items;
    window.call_count = calls.count;
    return trim_inputs(cx, rel_window(cx, rel->inputs[0], &window, columns), trimming);
}

static bool is_join_needless(Context *cx, const Rel *join, const Trimming *trimming)
{
    if (join->join.kind != JOIN_LEFT && join->join.kind != JOIN_MARK)
        return false;
    for (size_t i = join->inputs[0]->columns.count; i < join->columns.count; i++)
        if (is_read(trimming, join->columns.items[i]))
            return false;
    return join->join.kind == JOIN_MARK || join_matches_at_most_one(cx, join, 1);
}

static const Rel *trim_union(Context *cx, const Rel *set, Trimming *trimming)
{
    RelList inputs = {0};
    for (size_t i = 0; i < set->input_count; i++) {
        ColumnList kept = {0};
        for (size_t c = 0; c < set->columns.count; c++)
            if (is_read(trimming, set->columns.items[c]))
                list_push(cx, &kept, set->inputs[i]->columns.items[c]);
        list_push(cx, &inputs, trim_to(cx, set->inputs[i], kept, trimming));
    }
    return rel_set(cx, SET_UNION, true, inputs, columns_within(cx, set->columns, trimming->read));
}

static const Rel *trim_with(Context *cx, const Rel *with, Trimming *trimming)
{
    BufferUse use = {.id = with->buffer.id, .enclosing = trimming->buffers};
    trimming->buffers = &use;
    const Rel *body = trim(cx, with->inputs[1], trimming);
    trimming->buffers = use.enclosing;
    ColumnList kept = {0};
    for (size_t i = 0; i < use.positions.count; i++)
        list_push(cx, &kept, with->inputs[0]->columns.items[use.positions.items[i]]);
    return rel_with(cx, use.id, trim_to(cx, with->inputs[0], kept, trimming), body);
}

static uint32_t new_position(Context *cx, BufferUse *use, uint32_t old_position)
{
    uint32_t position = 0;
    while (position < use->positions.count && use->positions.items[position] != old_position)
        position++;
    if (position == use->positions.count)
        list_push(cx, &use->positions, old_position);
    return position;
}

/* The buffer of a recursion has no BufferUse, and keeps all its columns. */
static const Rel *trim_buffer_scan(Context *cx, const Rel *scan, const Trimming *trimming)
{
    BufferUse *use = trimming->buffers;
    while (use && use->id != scan->buffer.id)
        use = use->enclosing;
    LIST(uint32_t) positions = {0};
    for (size_t i = 0; i < scan->columns.count; i++) {
        uint32_t position = scan->buffer.positions[i];
        if (is_read(trimming, scan->columns.items[i]))
            list_push(cx, &positions, use ? new_position(cx, use, position) : position);
    }
    return rel_buffer_scan(cx, scan->buffer.id, columns_within(cx, scan->columns, trimming->read), positions.items);
}

static const Rel *trim_whole(Context *cx, const Rel *rel, void *trimming)
{
    return trim_to(cx, rel, rel->columns, trimming);
}

static const Rel *trim(Context *cx, const Rel *rel, void *trimming)
{
    if (failed(cx))
        return NULL;
    switch (rel->kind) {
    case REL_SCAN:
        return trim_scan(cx, rel, trimming);
    case REL_VALUES:
        return trim_values(cx, rel, trimming);
    case REL_PROJECT:
        return trim_project(cx, rel, trimming);
    case REL_JOIN:
        return is_join_needless(cx, rel, trimming) ? trim(cx, rel->inputs[0], trimming)
                                                   : trim_inputs(cx, rel, trimming);
    case REL_AGGREGATE:
        return trim_aggregate(cx, rel, trimming);
    case REL_WINDOW:
        return trim_window(cx, rel, trimming);
    case REL_SET:
        return trim_union(cx, rel, trimming);
    case REL_WITH:
        return trim_with(cx, rel, trimming);
    case REL_RECURSIVE:
        return rel_map_inputs(cx, rel, trim_whole, trimming);
    case REL_BUFFER_SCAN:
        return trim_buffer_scan(cx, rel, trimming);
    default:
        return trim_inputs(cx, rel, trimming);
    }
}

const Rel *trim_fields(Context *cx, const Rel *plan)
{
    return plan ? trim_whole(cx, plan, &(Trimming){0}) : NULL;
}
