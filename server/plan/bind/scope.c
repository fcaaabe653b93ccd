#include "plan/bind/scope.h"

#include "plan/bind/binding.h"
#include "plan/bind/near_name.h"

bool range_of_columns(Context *cx, const char *name, ColumnList columns, Range *range)
{
    ScopeColumn *items = scratch_array(cx, &cx->arena, ScopeColumn, columns.count);
    if (!items)
        return false;
    for (size_t i = 0; i < columns.count; i++)
        items[i] = (ScopeColumn){.column = columns.items[i]};
    *range = (Range){.name = name, .columns = items, .column_count = columns.count};
    return true;
}

Column range_use_column(Binder *binder, const Range *range, size_t index)
{
    if (range->columns[index].stored)
        note_dependency(binder, range->object, range->columns[index].stored);
    return range_column(range, index);
}

bool visible_columns(Binder *binder, RangeList ranges, ColumnList *columns)
{
    for (size_t r = 0; r < ranges.count; r++) {
        const Range *range = &ranges.items[r];
        binder->has_hidden_columns |= range->has_hidden_columns;
        for (size_t i = 0; i < range->column_count; i++)
            if (!range->columns[i].is_merged && !range->columns[i].needs_naming)
                list_push(binder->cx, columns, range_use_column(binder, range, i));
    }
    return !failed(binder->cx);
}

NameSearch name_search(const Binder *binder, const char *wanted)
{
    return (NameSearch){.wanted = wanted, .case_sensitive = is_case_sensitive(binder)};
}

bool name_search_offer(NameSearch *search, const char *name)
{
    if (!name || !names_may_match(name, search->wanted))
        return false;
    bool is_exact = strcmp(name, search->wanted) == 0;
    if (!is_exact && (search->is_exact || search->case_sensitive || !names_match(name, search->wanted)))
        return false;
    search->count = is_exact == search->is_exact ? search->count + 1 : 1;
    search->is_exact = is_exact;
    return search->count == 1;
}

static bool is_named(const Binder *binder, const char *name, AstName wanted, bool ignoring_case)
{
    if (!name || !names_may_match(name, wanted.text))
        return false;
    return strcmp(name, wanted.text) == 0 ||
           (ignoring_case && !is_case_sensitive(binder) && names_match(name, wanted.text));
}

bool range_has_name(const Binder *binder, const Range *range, AstPath qualifier, bool ignoring_case)
{
    size_t count = qualifier.count;
    if (count > 3 || !is_named(binder, range->name, qualifier.items[count - 1], ignoring_case))
        return false;
    if (count >= 2 && !is_named(binder, range->schema, qualifier.items[count - 2], ignoring_case))
        return false;
    return count < 3 || is_current_project(binder, qualifier.items[0].text);
}

/* One way to read a dotted name: table, family and column. */
typedef struct Reading {
    AstPath table;
    const AstName *family;
    bool ignoring_case;
} Reading;

static void search_ranges(const Binder *binder, RangeList ranges, Reading reading, NameSearch *search,
                          ColumnMatch *match)
{
    for (size_t r = 0; r < ranges.count; r++) {
        const Range *range = &ranges.items[r];
        if (reading.table.count && !range_has_name(binder, range, reading.table, reading.ignoring_case))
            continue;
        for (size_t i = 0; i < range->column_count; i++) {
            const ScopeColumn *column = &range->columns[i];
            if (!names_may_match(column->column.name, search->wanted) || (column->is_merged && !reading.table.count))
                continue;
            if (reading.family && !is_named(binder, column->family, *reading.family, true))
                continue;
            if (name_search_offer(search, column->column.name))
                *match = (ColumnMatch){range, i};
        }
    }
}

bool ranges_find_column(Binder *binder, RangeList ranges, AstPath path, ColumnMatch *match)
{
    size_t last = path.count - 1;
    NameSearch search = name_search(binder, path.items[last].text);
    AstPath table = {.items = path.items, .count = last};
    *match = (ColumnMatch){0};
    search_ranges(binder, ranges, (Reading){table, NULL, false}, &search, match);
    if (search.count == 0 && last > 0)
        search_ranges(binder, ranges, (Reading){table, NULL, true}, &search, match);
    if (search.count == 0 && last > 0) {
        table.count--;
        search_ranges(binder, ranges, (Reading){table, &path.items[last - 1], true}, &search, match);
    }
    if (search.count > 1)
        return reject_at(binder->cx, path_span(path), SQLSTATE_SYNTAX, "column \"%s\" is ambiguous",
                         path_text(binder->cx, path));
    if (match->range && match->range->columns[match->index].is_denied)
        return reject_at(binder->cx, path_span(path), SQLSTATE_COLUMN_NOT_FOUND, "column \"%s\" not found",
                         path_text(binder->cx, path));
    return true;
}

bool ranges_require_column(Binder *binder, RangeList ranges, AstName name, ColumnMatch *match)
{
    AstPath path = {.items = &name, .count = 1};
    if (ranges_find_column(binder, ranges, path, match) && !match->range)
        report_missing_column(&(Scope){.binder = binder, .ranges = ranges}, path);
    return !failed(binder->cx);
}

void scope_mark_used(Scope *scope)
{
    scope->last_use = ++scope->binder->tick;
}

Scope *scope_used_since(Scope *scope, uint64_t tick)
{
    while (scope && scope->last_use <= tick)
        scope = scope->parent;
    return scope;
}

/* Offers the columns of every range that the qualifier names. False if there is no such range. */
static bool offer_columns(const Scope *scope, AstPath qualifier, NearName *near)
{
    bool has_range = false;
    for (; scope; scope = scope->parent) {
        for (size_t r = 0; r < scope->ranges.count; r++) {
            const Range *range = &scope->ranges.items[r];
            if (qualifier.count && !range_has_name(scope->binder, range, qualifier, true))
                continue;
            has_range = true;
            for (size_t i = 0; i < range->column_count; i++)
                near_name_offer(near, range->columns[i].is_denied ? NULL : range->columns[i].column.name);
        }
    }
    return has_range;
}

void report_missing_column(const Scope *scope, AstPath path)
{
    Context *cx = scope->binder->cx;
    AstPath qualifier = {.items = path.items, .count = path.count - 1};
    NearName near = near_name(path.items[qualifier.count].text);
    if (offer_columns(scope, qualifier, &near) || qualifier.count == 0) {
        context_record_error(cx, path_span(path), SQLSTATE_COLUMN_NOT_FOUND, "column \"%s\" not found%s",
                             path_text(cx, path), near_name_hint(cx, &near));
        return;
    }
    near = near_name(path_last(qualifier).text);
    for (; scope; scope = scope->parent)
        for (size_t r = 0; r < scope->ranges.count; r++)
            near_name_offer(&near, scope->ranges.items[r].name);
    context_record_error(cx, path_span(path), SQLSTATE_COLUMN_NOT_FOUND,
                         "column \"%s\" not found: no table here is called \"%s\"%s", path_text(cx, path),
                         path_text(cx, qualifier), near_name_hint(cx, &near));
}
