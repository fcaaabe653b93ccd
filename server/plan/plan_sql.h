/* plan_sql.h: a plan back to SQL. */
#pragma once
#include "base/buffer.h"
#include "catalog/snapshot.h"
#include "plan/rel.h"

/* One query that gives the plan's rows, under the names of its columns. Takes a plan of any stage that reads no index;
 * the snapshot supplies the schemas of its tables. */
MUST_USE const char *plan_to_sql(Context *cx, const Rel *plan, const Snapshot *snapshot);

/* The same in a source's dialect, for a plan over its tables that the push-down planner made. The columns are named
 * by their ids. */
MUST_USE const char *plan_to_source_sql(Context *cx, const Rel *plan, const Source *source);

/* INSERT INTO an external table, up to the end of its list of columns. */
MUST_USE const char *source_insert_heading(Context *cx, const Source *source, const Table *table,
                                           PositionList positions);
/* Appends one row of the batch as a row of VALUES. */
bool source_write_row(Context *cx, const Source *source, ColumnList columns, const Batch *batch, size_t row,
                      Buffer *out);
/* The UPDATE that gives the `assigned` columns of these rows of the table the values of the plan's columns; with none,
 * the DELETE of those rows. NULL with no error if the plan does more than choose rows and compute values. */
MUST_USE const char *source_change_sql(Context *cx, const RelRemote *rows, const Table *table, PositionList assigned);
