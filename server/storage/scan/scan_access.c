/* Names a scan's access path from its filters and its parts' sort key, whatever values the parts hold. */
#include "storage/scan/scan_plan.h"

/* How many values the condition, which has ranges, lets its column have; 0 if it is not a list of them. */
static double count_points(const Expr *condition)
{
    if (condition->kind == EXPR_IN)
        return (double)condition->operand_count - 1;
    if (condition->kind == EXPR_COMPARE)
        return condition->comparison == COMPARE_EQUAL || condition->comparison == COMPARE_NOT_DISTINCT;
    if (condition->kind != EXPR_OR)
        return condition->kind == EXPR_IS_NULL || condition->kind == EXPR_COLUMN;
    double total = 0;
    for (size_t i = 0; i < condition->operand_count; i++) {
        double points = count_points(condition->operands[i]);
        if (points == 0)
            return 0;
        total += points;
    }
    return total;
}

/* Whether a filter restricts the column, and if so to how many points. */
static bool find_restriction(const Scan *scan, StoredColumnId column, double *points)
{
    bool is_restricted = false;
    *points = 0;
    for (size_t i = 0; i < scan->filters.count; i++) {
        const ScanFilter *filter = &scan->filters.items[i];
        if (!filter->has_ranges || scan->spec.columns[filter->places[0]].stored != column)
            continue;
        double count = count_points(filter->condition);
        if (count > 0 && (*points == 0 || count < *points))
            *points = count;
        is_restricted = true;
    }
    return is_restricted;
}

static const char *with_key_count(Context *cx, const char *path, double keys)
{
    return arena_printf(cx, "%s ON %.0f %s", path, keys, keys == 1 ? "KEY" : "KEYS");
}

const char *scan_describe_access(Context *cx, const ScanSpec *spec)
{
    const StoredColumnId *key = spec->key;
    size_t key_count = spec->key_count;
    const Scan *scan = scan_new(cx, spec);
    if (!scan || (spec->parts.count > 0 && !part_sort_key(cx, spec->parts.items[0].part, &key, &key_count)))
        return NULL;
    double keys = 1;
    bool has_start = false, has_skips = false, is_fixed = true, are_points = key_count > 0;
    for (size_t level = 0; level < key_count; level++) {
        double points;
        bool is_restricted = find_restriction(scan, key[level], &points);
        has_start |= is_restricted && level == 0;
        has_skips |= is_restricted && (!is_fixed || points > 1);
        is_fixed &= points == 1;
        are_points &= points > 0;
        keys *= MAX(points, 1);
    }
    if (are_points && (is_fixed || !spec->no_skip_scan))
        return with_key_count(cx, "POINT LOOKUP", keys);
    if (has_skips && !spec->no_skip_scan)
        return with_key_count(cx, "SKIP SCAN", keys);
    return has_start ? "RANGE SCAN" : "FULL SCAN";
}
