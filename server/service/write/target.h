/* target.h: the table that a statement writes to, whether it names the table or a view of it.
 *
 * A view can be written through if it shows columns of one table, and any condition is of `column = constant` or
 * `column IS NULL` joined by AND. New rows get those constants, and a row with another value is 44000. */
#pragma once
#include "catalog/table_writer.h"
#include "service/write/writes.h"

typedef struct WriteTarget {
    const Table *named, *table;
    Binder *binder;
    /* Set by write_target_bind_rows, or by opening a view. */
    Scope *scope;
    const Rel *rows;       /* of the named table or view, with `stored` among their columns */
    ColumnList stored;     /* each column of the table, then the row's address */
    PositionList assigned; /* by the SET of an UPDATE of an external table */
    /* NULL unless a view is named. */
    const ptrdiff_t *positions; /* in the table, of each of the view's columns; -1 for one that is computed */
    const Expr **fixed;         /* for each column of the table: the constant that the view demands, or NULL */
} WriteTarget;

/* `from` is an AST_TABLE_NAMED. */
MUST_USE bool write_target_open(Statement *statement, size_t parameter_row, const AstTable *from, WriteTarget *target);
MUST_USE bool write_target_bind_rows(Context *cx, const AstTable *from, WriteTarget *target);

/* The places in the table of the named columns; with none, of all that * gives. */
MUST_USE bool write_target_positions(Context *cx, const WriteTarget *target, AstPathList columns,
                                     PositionList *positions);
/* The same for what SET assigns to. `alias` may qualify a name, and may be NULL. */
MUST_USE bool write_target_assigned(Context *cx, const WriteTarget *target, AstAssignmentList assignments,
                                    const char *alias, PositionList *positions);

/* The type of one of the table's columns, and its default. */
MUST_USE bool write_target_column(Context *cx, const WriteTarget *target, size_t position, BindTarget *column);

/* For rows that give those columns, with the defaults of the others. */
MUST_USE bool write_target_spec(Context *cx, const WriteTarget *target, PositionList positions, WriteMode mode,
                                WriteSpec *spec);

/* Where rows go. */
typedef struct RowSink {
    TableWriter *writer;
    const WriteTarget *target; /* whose view's constants they must have; may be NULL */
    const uint32_t *positions; /* as in the writer's spec */
} RowSink;

/* As table_writer_append. */
MUST_USE bool append_checked(Context *cx, const RowSink *sink, size_t lane, const Batch *batch, uint64_t first_row);

/* Runs a plan from statement_plan, which may be NULL, and appends its rows. */
MUST_USE bool write_planned_rows(Statement *statement, const Rel *planned, const RowSink *sink);

/* Finishes the writer and adds its rows to the statement's count. */
MUST_USE bool finish_writing(Statement *statement, TableWriter *writer);

/* Runs a step with its own memory, and with the statement's snapshot moved on past the steps before it. */
typedef bool (*WriteStep)(Statement *statement, size_t parameter_row, void *argument);
MUST_USE bool run_write_step(Statement *statement, WriteStep step, size_t parameter_row, void *argument);

/* Says which row the error in cx is about, and returns false. */
static inline bool name_failed_row(Context *cx, uint64_t row)
{
    return context_prefix_error(cx, "row %ju", (uintmax_t)row);
}

/* What write_plan does for INSERT and UPSERT, and for the others. */
MUST_USE const Rel *insert_plan(Statement *statement, const AstStatement *write, WriteTarget *target);
MUST_USE const Rel *change_plan(Statement *statement, const AstStatement *write, WriteTarget *target);
