#include "catalog/table.h"

#include "catalog/entry.h"

const Table *table_of(const Object *object)
{
    return &entry_of(object)->table;
}

const Object *table_object(const Table *table)
{
    return &entry_of_table(table)->object;
}

typedef int (*NameOrder)(const char *a, const char *b);

static ptrdiff_t find_column(const Table *table, const char *family, const char *name, NameOrder order)
{
    ptrdiff_t found = COLUMN_ABSENT;
    for (size_t i = 0; i < table->columns.count; i++) {
        const TableColumn *column = &table->columns.items[i];
        if (order(column->name, name) != 0 || (family && (!column->family || order(column->family, family) != 0)))
            continue;
        if (found != COLUMN_ABSENT)
            return COLUMN_AMBIGUOUS;
        found = (ptrdiff_t)i;
    }
    return found;
}

ptrdiff_t table_find_column(const Table *table, const char *family, const char *name)
{
    ptrdiff_t exact = find_column(table, family, name, strcmp);
    return exact != COLUMN_ABSENT ? exact : find_column(table, family, name, name_compare_ignoring_case);
}

ptrdiff_t table_column_by_id(const Table *table, StoredColumnId id)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].id == id)
            return (ptrdiff_t)i;
    return COLUMN_ABSENT;
}

size_t table_key_place(const Table *table, size_t position)
{
    for (size_t i = 0; i < table->key.count; i++)
        if (table->key.items[i] == position)
            return i + 1;
    return 0;
}

bool table_deleted_since(const Table *table, uint64_t commit, const RowRegion *region)
{
    return table->last_delete > commit && history_touches(entry_of_table(table)->history, commit, region);
}

void table_part_commits(const Table *table, size_t part, uint64_t *first, uint64_t *last)
{
    const Holding *holding = &entry_of_table(table)->holdings[part];
    *first = holding->first_commit;
    *last = holding->last_commit;
}

static bool summarize(Context *cx, const Table *table, const TableColumn *column, ColumnStatistics *statistics)
{
    ColumnSummary summary = {0};
    for (size_t i = 0; i < table->parts.count; i++)
        if (!part_summarize(cx, table->parts.items[i].part, column->id, physical_of(column->type), column->missing,
                            &summary))
            return false;
    double values = (double)MIN(summary.rows - summary.nulls, table->row_count);
    double distinct = distinct_sketch_estimate(&summary.distinct);
    *statistics = (ColumnStatistics){
        .nulls = MIN(summary.nulls, table->row_count),
        .distinct = MIN(distinct, values),
        .has_bounds = summary.rows > summary.nulls && !summary.unbounded,
        .min = summary.min,
        .max = summary.max,
    };
    return true;
}

const ColumnStatistics *table_statistics(Context *cx, const Table *table, size_t position)
{
    _Atomic(KeptStatistics *) *slot = &entry_of_table(table)->statistics[position];
    KeptStatistics *known = atomic_load(slot);
    if (known)
        return &known->statistics;
    KeptStatistics *kept = counted_new(cx, sizeof *kept, NULL);
    if (kept && summarize(cx, table, &table->columns.items[position], &kept->statistics)) {
        if (table->key.count == 1 && table->key.items[0] == position)
            kept->statistics.distinct = (double)table->row_count;
        if (atomic_compare_exchange_strong(slot, &known, kept))
            return &kept->statistics;
    }
    counted_release(kept);
    return known ? &known->statistics : NULL;
}
