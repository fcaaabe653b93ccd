#include "base/clock.h"
#include "catalog/table_deleter.h"
#include "function/time/time_zone.h"
#include "service/stream/session.h"

static Scanner *scan_older_rows(Context *cx, const Table *table, size_t time_column, int64_t cutoff)
{
    ScanColumn *columns = arena_array(cx, ScanColumn, 2);
    ScanSpec *spec = arena_new(cx, ScanSpec);
    if (!columns || !spec)
        return NULL;
    columns[0] = (ScanColumn){context_new_id(cx), STORED_COLUMN_ADDRESS, type_of(TYPE_BIGINT)};
    columns[1] = table_scan_column(table, time_column, context_new_id(cx));
    *spec = (ScanSpec){table->parts, columns, 2, 1};
    const Expr *is_older = expr_compare(cx, COMPARE_LESS, expr_column(cx, columns[1].id, columns[1].type),
                                        expr_constant(cx, columns[1].type, integer_value(cutoff)));
    Scan *scan = is_older && list_push(cx, &spec->filters, is_older) ? scan_new(cx, spec) : NULL;
    size_t rows;
    return scan && scan_start(cx, scan, &rows) ? scanner_new(cx, scan) : NULL;
}

bool stream_expire_rows(Context *cx, Transaction *transaction, const StreamDefinition *stream, const Table *table)
{
    int64_t cutoff = time_zone_to_local(context_zone(cx), clock_wall() - stream->retention);
    Scanner *scanner = scan_older_rows(cx, table, (size_t)table_column_by_id(table, stream->time_column), cutoff);
    TableDeleter *deleter = scanner ? table_deleter_new(cx, transaction, table) : NULL;
    if (!deleter)
        return false;
    Batch batch;
    while (scanner_next(scanner, &batch) && batch.count > 0)
        if (!table_deleter_add(cx, deleter, batch.columns, batch.count))
            return false;
    uint64_t rows;
    return !failed(cx) && table_deleter_finish(cx, deleter, &rows);
}
