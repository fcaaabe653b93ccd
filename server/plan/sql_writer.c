/* Puts the clauses of a SELECT together. */
#include "plan/sql_writer.h"

#include <inttypes.h>

const char *piece_text(const ExprWriter *piece)
{
    return or_empty(buffer_finish_text(piece->cx, piece->out));
}

const char *operand_text(SqlWriter *sql, const Expr *expr)
{
    ExprWriter piece = PIECE(sql);
    expr_write_operand(&piece, expr);
    return piece_text(&piece);
}

const char *column_label(SqlWriter *sql, Column column)
{
    return FORMAT(sql, "C%" PRIu32, column.id);
}

const char *aliased_table(SqlWriter *sql, const char *table, const char **alias)
{
    *alias = FORMAT(sql, "T%u", ++sql->alias_count);
    return FORMAT(sql, "%s %s", table, *alias); /* Oracle takes no AS */
}

SortKeyList spelt_order(SqlWriter *sql, SortKeyList order)
{
    if (!sql->source)
        return order;
    SortKeyList spelt = {0};
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        if ((key.expr = dialect_sort_key(sql->cx, key.expr)))
            list_push(sql->cx, &spelt, key);
    }
    return spelt;
}

static void write_clause(const ExprWriter *piece, const char *keyword, const char *text)
{
    if (text && *text)
        buffer_printf(piece->cx, piece->out, " %s%s", keyword, text);
}

const char *select_text(SqlWriter *sql, const Select *select, const char *items)
{
    ExprWriter piece = PIECE(sql);
    write_text(&piece, select->with);
    write_text(&piece, items || select->columns.count ? "SELECT " : "SELECT 1 AS C0");
    write_text(&piece, items);
    for (size_t i = 0; !items && i < select->columns.count; i++)
        buffer_printf(sql->cx, piece.out, "%s%s AS %s", i ? ", " : "", sql->spellings[select->columns.items[i].id],
                      column_label(sql, select->columns.items[i]));
    write_clause(&piece, "FROM ", select->from);
    write_clause(&piece, "WHERE ", select->where);
    write_clause(&piece, "GROUP BY ", select->group_by);
    write_clause(&piece, "HAVING ", select->having);
    write_text(&piece, select->order.count ? " ORDER BY " : "");
    write_sort_keys(&piece, spelt_order(sql, select->order));
    write_clause(&piece, "", select->limit);
    return piece_text(&piece);
}

Select select_from_table(SqlWriter *sql, const char *table, ColumnList columns, bool lists_columns)
{
    ExprWriter piece = PIECE(sql);
    const char *alias;
    write_text(&piece, aliased_table(sql, table, &alias));
    for (size_t i = 0; i < columns.count; i++) {
        const char *label = column_label(sql, columns.items[i]);
        sql->spellings[columns.items[i].id] = FORMAT(sql, "%s.%s", alias, label);
        if (lists_columns)
            buffer_printf(sql->cx, piece.out, "%s%s%s", i ? ", " : " (", label, i + 1 == columns.count ? ")" : "");
    }
    return (Select){.columns = columns, .from = piece_text(&piece)};
}

Select select_wrapped(SqlWriter *sql, Select inner)
{
    Select outer = inner;
    inner.columns.capacity = 0;
    ColumnIdList sorted_by = {0};
    for (size_t i = 0; i < inner.order.count; i++)
        if (!expr_collect_columns(sql->cx, inner.order.items[i].expr, &sorted_by))
            return outer;
    for (size_t i = 0; i < sorted_by.count; i++)
        if (column_find(inner.columns, sorted_by.items[i]) < 0)
            list_push(sql->cx, &inner.columns, (Column){.id = sorted_by.items[i]});
    if (!inner.limit)
        inner.order.count = 0;
    const char *table = FORMAT(sql, "(%s)", select_text(sql, &inner, NULL));
    return (Select){.columns = outer.columns,
                    .from = select_from_table(sql, table, inner.columns, false).from,
                    .order = outer.order};
}

Select translate_plain(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel);
    if (select.with || select.group_by || select.limit || select.is_computed || !select.from)
        select = select_wrapped(sql, select);
    select.order.count = 0;
    return select;
}

const char *conjoin(SqlWriter *sql, const char *first, const char *second)
{
    return first && second ? FORMAT(sql, "%s AND %s", first, second) : first ? first : second;
}

const char *exists_text(SqlWriter *sql, Select select, const char *condition)
{
    select.where = conjoin(sql, select.where, condition);
    return FORMAT(sql, "EXISTS (%s)", select_text(sql, &select, "1"));
}

const char *some_text(SqlWriter *sql, Select rows, const Expr *test)
{
    if (!test)
        return exists_text(sql, rows, NULL);
    const char *condition = operand_text(sql, test);
    return FORMAT(sql, "CASE WHEN %s THEN TRUE WHEN %s THEN NULL ELSE FALSE END", exists_text(sql, rows, condition),
                  exists_text(sql, rows, FORMAT(sql, "%s IS NULL", condition)));
}

static void write_reference(const ExprWriter *writer, const Expr *expr)
{
    SqlWriter *sql = writer->argument;
    if (expr->kind == EXPR_COLUMN) {
        write_text(writer, sql->spellings[expr->column]);
    } else if (expr->subquery.kind == SUBQUERY_SCALAR) {
        Select select = translate(sql, expr->subquery.query);
        write_text(writer, FORMAT(sql, "(%s)", select_text(sql, &select, NULL)));
    } else {
        write_text(writer, some_text(sql, translate_plain(sql, expr->subquery.query),
                                     expr->operand_count ? expr->operands[0] : NULL));
    }
}

static bool write_foreign(const ExprWriter *writer, const Expr *expr)
{
    const SqlWriter *sql = writer->argument;
    return dialect_write(dialect_of(sql->source), writer, expr, (CallClauses){0});
}

ExprWriter piece_writer(SqlWriter *sql, Buffer *out)
{
    return (ExprWriter){sql->cx, out, write_reference, sql, .write_foreign = sql->source ? write_foreign : NULL};
}
