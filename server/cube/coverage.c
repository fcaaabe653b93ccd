#include "cube/coverage.h"

const Table *model_table(const Snapshot *snapshot, const Model *model, size_t role)
{
    return snapshot_table(snapshot, model->tables.items[role].table);
}

RoleSet model_external_roles(const Snapshot *snapshot, const Model *model)
{
    RoleSet roles = 0;
    for (size_t role = 0; role < model->tables.count; role++)
        roles |= table_is_external(model_table(snapshot, model, role)) ? role_bit(role) : 0;
    return roles;
}

static bool joins_on_column(const Model *model, size_t role, StoredColumnId column)
{
    ExprList on = model->tables.items[role].on;
    for (size_t i = 0; i < on.count; i++) {
        const Expr *own;
        if (model_join_key(on.items[i], role, &own) && own->kind == EXPR_COLUMN &&
            own->column == model_column(role, column))
            return true;
    }
    return false;
}

bool model_joins_on_primary_key(const Model *model, size_t role, const Table *table)
{
    for (size_t i = 0; i < table->key.count; i++)
        if (!joins_on_column(model, role, table->columns.items[table->key.items[i]].id))
            return false;
    return table->key.count > 0;
}

/* A new row of a lookup table is harmless if it can neither match an orphan nor repeat a key. */
static bool lookup_has_changed(const Model *model, size_t role, const Table *table, const Segment *segment)
{
    if (table->last_delete > segment->read_at)
        return true;
    return table->last_append > segment->read_at &&
           !((segment->matched & role_bit(role)) && model_joins_on_primary_key(model, role, table));
}

RoleSet segment_changed_roles(const Snapshot *snapshot, const Model *model, const Segment *segment)
{
    const Table *fact = model_table(snapshot, model, FACT_ROLE);
    bool lost_rows =
        fact->last_delete > segment->read_at && table_deleted_since(fact, segment->read_at, &segment->region);
    RoleSet changed = lost_rows ? role_bit(FACT_ROLE) : 0;
    for (size_t role = FACT_ROLE + 1; role < model->tables.count; role++)
        if (lookup_has_changed(model, role, model_table(snapshot, model, role), segment))
            changed |= role_bit(role);
    return changed;
}

bool region_of_rows(Context *cx, const Model *model, const Table *fact, RowRegion *region)
{
    *region = region_with_commits(model_whole_region(model), 0, fact->last_append);
    if (!model->partition || table_is_external(fact))
        return true;
    const ColumnStatistics *values = table_statistics(cx, fact, (size_t)table_column_by_id(fact, model->partition));
    if (values && values->has_bounds)
        *region = region_with_range(*region, values->nulls ? INT64_MIN : values->min.integer, values->max.integer);
    return values != NULL;
}

void regions_add(Context *cx, RegionList *regions, RowRegion region)
{
    for (size_t i = 0; i < regions->count; i++) {
        RowRegion *earlier = &regions->items[i];
        if (earlier->first_commit == region.first_commit && earlier->last_commit == region.last_commit &&
            earlier->high < region.low && earlier->high == region.low - 1) {
            earlier->high = region.high;
            return;
        }
    }
    list_push(cx, regions, region);
}

/* Takes the regions of one slice, from `*next` on. */
static void subtract_slice(Context *cx, RowRegion rest, RegionList covered, size_t *next, RegionList *gaps)
{
    const RowRegion *first = &covered.items[*next];
    for (; *next < covered.count && regions_have_same_range(&covered.items[*next], first); ++*next) {
        const RowRegion *region = &covered.items[*next];
        if (rest.first_commit < region->first_commit && rest.first_commit <= rest.last_commit)
            regions_add(cx, gaps,
                        region_with_commits(rest, rest.first_commit, MIN(rest.last_commit, region->first_commit - 1)));
        rest.first_commit = MAX(rest.first_commit, region->last_commit + 1);
    }
    if (rest.first_commit <= rest.last_commit)
        regions_add(cx, gaps, rest);
}

bool regions_subtract(Context *cx, RowRegion wanted, RegionList covered, RegionList *gaps)
{
    for (size_t next = 0; next < covered.count;) {
        const RowRegion *slice = &covered.items[next];
        if (!regions_share_values(slice, &wanted)) {
            next++;
            continue;
        }
        if (wanted.low < slice->low)
            regions_add(cx, gaps, region_with_range(wanted, wanted.low, slice->low - 1));
        RowRegion common = region_with_range(wanted, MAX(wanted.low, slice->low), MIN(wanted.high, slice->high));
        subtract_slice(cx, common, covered, &next, gaps);
        if (slice->high >= wanted.high)
            return !failed(cx);
        wanted = region_with_range(wanted, slice->high + 1, wanted.high);
    }
    if (wanted.low <= wanted.high)
        regions_add(cx, gaps, wanted);
    return !failed(cx);
}

static const Expr *add_output(Context *cx, RelScan *scan, ScanColumn column, const char *name)
{
    ScanSpec *spec = &scan->spec;
    ScanColumn *columns = arena_array(cx, ScanColumn, spec->column_count + 1);
    const char **names = arena_array(cx, const char *, spec->column_count + 1);
    if (!columns || !names)
        return NULL;
    size_t place = spec->output_count;
    for (size_t i = 0; i < spec->column_count; i++) {
        if (spec->columns[i].stored == column.stored && i < place)
            return expr_column(cx, spec->columns[i].id, column.type);
        columns[i + (i >= place)] = spec->columns[i];
        names[i + (i >= place)] = scan->column_names[i];
    }
    columns[place] = column;
    names[place] = name;
    spec->columns = columns;
    scan->column_names = names;
    spec->column_count++;
    spec->output_count++;
    return expr_column(cx, column.id, column.type);
}

bool region_scan(Context *cx, const Rel *scan, StoredColumnId partition, RegionScan *out)
{
    RelScan wider = scan->scan;
    *out = (RegionScan){0};
    if (partition) {
        size_t position = (size_t)table_column_by_id(wider.table, partition);
        out->partition = add_output(cx, &wider, table_scan_column(wider.table, position, context_new_id(cx)),
                                    wider.table->columns.items[position].name);
    }
    ScanColumn commit = {context_new_id(cx), STORED_COLUMN_COMMIT, type_with_nullable(type_of(TYPE_BIGINT), false)};
    out->commit = table_is_external(wider.table) ? NULL : add_output(cx, &wider, commit, "$COMMIT");
    out->rel = rel_scan(cx, &wider);
    return !failed(cx);
}

const Expr *region_bound(Context *cx, const Expr *column, Comparison comparison, int64_t bound)
{
    Type type = type_is_integer(column->type) ? type_of(TYPE_BIGINT) : column->type;
    return expr_compare(cx, comparison, column, expr_constant(cx, type, (Value){.integer = bound}));
}

static const Expr *region_condition(Context *cx, const RegionScan *scan, const RowRegion *region, RowRegion wanted)
{
    const Expr *bounds[4];
    size_t count = 0;
    if (region->first_commit > wanted.first_commit)
        bounds[count++] = region_bound(cx, scan->commit, COMPARE_GREATER, (int64_t)region->first_commit - 1);
    if (region->last_commit < wanted.last_commit)
        bounds[count++] = region_bound(cx, scan->commit, COMPARE_LESS_EQUAL, (int64_t)region->last_commit);
    if (region->low > wanted.low)
        bounds[count++] = region_bound(cx, scan->partition, COMPARE_GREATER_EQUAL, region->low);
    if (region->high < wanted.high) {
        const Expr *either[] = {region_bound(cx, scan->partition, COMPARE_LESS_EQUAL, region->high),
                                expr_is_null(cx, scan->partition)};
        bounds[count++] = expr_or(cx, either, region->with_nulls && wanted.with_nulls ? 2 : 1);
    }
    return expr_and(cx, bounds, count);
}

/* Leaves out the parts that none of the regions' commits wrote, which also tells the planner how few rows are left,
 * and narrows `wanted` to the commits of the others. */
static const Rel *scan_of_commits(Context *cx, const Rel *rel, RegionList regions, RowRegion *wanted)
{
    RelScan scan = rel->scan;
    uint64_t earliest = COMMIT_PENDING, latest = 0;
    scan.spec.parts = (PartList){0};
    for (size_t part = 0; part < scan.table->parts.count; part++) {
        uint64_t first, last;
        bool is_needed = false;
        table_part_commits(scan.table, part, &first, &last);
        for (size_t i = 0; i < regions.count; i++)
            is_needed |= regions.items[i].first_commit <= last && first <= regions.items[i].last_commit;
        if (is_needed && list_push(cx, &scan.spec.parts, scan.table->parts.items[part])) {
            earliest = MIN(earliest, first);
            latest = MAX(latest, last);
        }
    }
    *wanted = region_with_commits(*wanted, earliest, latest);
    return rel_scan(cx, &scan);
}

const Rel *region_scan_filter(Context *cx, const RegionScan *scan, RegionList regions, RowRegion wanted)
{
    const Rel *rows = scan_of_commits(cx, scan->rel, regions, &wanted);
    ExprList conditions = {0};
    for (size_t i = 0; i < regions.count; i++)
        list_push(cx, &conditions, region_condition(cx, scan, &regions.items[i], wanted));
    return failed(cx) ? NULL : rel_filter(cx, rows, expr_or(cx, conditions.items, conditions.count));
}
