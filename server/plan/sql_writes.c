/* Writes to an external table, as SQL for its source. */
#include "plan/plan_sql.h"

#include "plan/sql_writer.h"
#include "shared/type_table.h"

static const char *column_name(SqlWriter *sql, const Table *table, uint32_t position)
{
    return or_empty(source_quote_name(sql->cx, sql->source, table->columns.items[position].external.name));
}

const char *source_insert_heading(Context *cx, const Source *source, const Table *table, PositionList positions)
{
    SqlWriter sql = {cx, .source = source};
    ExprWriter piece = PIECE(&sql);
    write_text(&piece, "INSERT INTO ");
    write_text(&piece, source_table_name(cx, source, table));
    for (size_t i = 0; i < positions.count; i++)
        buffer_printf(cx, piece.out, "%s%s", i ? ", " : " (", column_name(&sql, table, positions.items[i]));
    write_text(&piece, ")");
    return buffer_finish_text(cx, piece.out);
}

bool source_write_row(Context *cx, const Source *source, ColumnList columns, const Batch *batch, size_t row,
                      Buffer *out)
{
    SqlWriter sql = {cx, .source = source};
    ExprWriter piece = piece_writer(&sql, out);
    for (size_t i = 0; i < columns.count; i++) {
        Expr cell = {EXPR_CONSTANT, columns.items[i].type, .constant = vector_get(&batch->columns[i], row)};
        write_text(&piece, i ? ", " : "(");
        if (cell.constant.is_null) /* with no type, so that it fits a column of a type that is not known here */
            write_text(&piece, "NULL");
        else if (dialect_has_literal(dialect_of(source), cell.type, cell.constant))
            expr_write(&piece, &cell);
        else
            return reject(cx, SQLSTATE_NOT_SUPPORTED, "source \"%s\" cannot be sent this %s value", source->name,
                          type_name(cell.type));
    }
    write_text(&piece, ")");
    return !failed(cx);
}

/* The scan whose rows the plan yields one for one, if there is one. */
static const Rel *changed_scan(const Rel *plan)
{
    while (plan->kind == REL_PROJECT || plan->kind == REL_FILTER ||
           (plan->kind == REL_JOIN && (plan->join.kind == JOIN_SEMI || plan->join.kind == JOIN_ANTI)))
        plan = plan->inputs[0];
    return plan->kind == REL_SCAN ? plan : NULL;
}

const char *source_change_sql(Context *cx, const RelRemote *rows, const Table *table, PositionList assigned)
{
    SqlWriter sql = {cx, .source = rows->source, .spellings = arena_array(cx, const char *, (size_t)cx->last_id + 1),
                     .unaliased = changed_scan(rows->plan)};
    const char *name = source_table_name(cx, rows->source, table);
    if (!name || !sql.unaliased)
        return NULL;
    Select select = translate(&sql, rows->plan);
    if (failed(cx) || strcmp(select.from, name) != 0)
        return NULL;
    ExprWriter piece = PIECE(&sql);
    buffer_printf(cx, piece.out, "%s %s", assigned.count ? "UPDATE" : "DELETE FROM", name);
    for (size_t i = 0; i < assigned.count; i++)
        buffer_printf(cx, piece.out, "%s%s = %s", i ? ", " : " SET ", column_name(&sql, table, assigned.items[i]),
                      sql.spellings[select.columns.items[i].id]);
    if (select.where)
        buffer_printf(cx, piece.out, " WHERE %s", select.where);
    return buffer_finish_text(cx, piece.out);
}
