#include "service/system/system_view.h"

#include "service/run.h"
#include "storage/part_writer.h"

#define SYSTEM_VIEW_ADDRESS(view) &(view),

const SystemView *const system_views[] = {SYSTEM_VIEWS(SYSTEM_VIEW_ADDRESS)};
const size_t system_view_count = COUNT_OF(system_views);

/* As a part, so that the scanner filters the rows as it would a table's. */
static bool store_rows(Context *cx, const Rows *rows, PartList *parts)
{
    StoredColumnId *ids = arena_array(cx, StoredColumnId, rows->column_count);
    Physical *physicals = arena_array(cx, Physical, rows->column_count);
    const Vector *vectors = rows_to_vectors(rows);
    if (failed(cx))
        return false;
    for (size_t i = 0; i < rows->column_count; i++) {
        ids[i] = (StoredColumnId)i + 1;
        physicals[i] = vectors[i].physical;
    }
    Part *part = part_encode(cx, &(PartLayout){ids, physicals, rows->column_count}, vectors, rows_count(rows));
    return part && part_release_with(cx, part) && list_push(cx, parts, (PartRef){part, .commit = 1});
}

static const Rel *scan_of(Statement *statement, const SystemView *view)
{
    Context *cx = statement->cx;
    Rows rows = {cx, view->columns, view->column_count};
    run_of(statement)->system_views_read++;
    if (!run_of(statement)->is_described)
        view->fill(statement, &rows);
    ScanColumn *columns = arena_array(cx, ScanColumn, view->column_count);
    const char **names = arena_array(cx, const char *, view->column_count);
    RelScan scan = {
        .spec = {.columns = columns, .column_count = view->column_count, .output_count = view->column_count},
        .column_names = names,
        .name = arena_printf(cx, "%s.%s", view->schema, view->name)};
    if (failed(cx) || (rows.cells.count > 0 && !store_rows(cx, &rows, &scan.spec.parts)))
        return NULL;
    for (size_t i = 0; i < view->column_count; i++) {
        columns[i] =
            (ScanColumn){context_new_id(cx), (StoredColumnId)i + 1, type_of(view->columns[i].type), NULL_VALUE};
        names[i] = view->columns[i].name;
    }
    return rel_scan(cx, &scan);
}

const Rel *system_view_scan(Statement *statement, const char *schema, const char *name)
{
    for (size_t i = 0; schema && i < system_view_count; i++) {
        const SystemView *view = system_views[i];
        if (names_match(name, view->name) && names_match(schema, view->schema) &&
            statement_has_right(statement, view->right))
            return scan_of(statement, view);
    }
    return NULL;
}
