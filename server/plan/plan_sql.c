/* Each operator adds a clause to the SELECT that its input made. Where SQL's order of clauses does not allow that,
 * the SELECT so far first becomes a derived table. */
#include "plan/plan_sql.h"

#include "plan/sql_writer.h"
#include "sql/parser.h"

#include <inttypes.h>

static const char *quoted(SqlWriter *sql, const char *name)
{
    return or_empty(sql_quote_name(sql->cx, name));
}

static const char *table_text(SqlWriter *sql, const Table *table)
{
    if (sql->source)
        return or_empty(source_table_name(sql->cx, sql->source, table));
    if (table->is_temporary)
        return quoted(sql, table->name);
    return FORMAT(sql, "%s.%s", quoted(sql, snapshot_schema_name(sql->snapshot, table)), quoted(sql, table->name));
}

static const char *scanned_column_text(SqlWriter *sql, const RelScan *scan, size_t index, const char *alias)
{
    ptrdiff_t place = table_column_by_id(scan->table, scan->spec.columns[index].stored);
    const TableColumn *column = place >= 0 ? &scan->table->columns.items[place] : NULL;
    if (column && sql->source) {
        ExprWriter piece = PIECE(sql);
        source_write_column(sql->source, &piece, alias, column->external);
        return piece_text(&piece);
    }
    const char *family = column && column->family ? FORMAT(sql, "%s.", quoted(sql, column->family)) : "";
    return FORMAT(sql, "%s.%s%s", alias, family, quoted(sql, scan->column_names[index]));
}

static Select translate_scan(SqlWriter *sql, const Rel *rel)
{
    const RelScan *scan = &rel->scan;
    Select select = {.columns = rel->columns};
    if (!scan->table) {
        context_record_error(sql->cx, (Span){0}, SQLSTATE_NOT_SUPPORTED,
                             "a plan that reads an index or a system view has no SQL");
        return select;
    }
    const char *alias = select.from = table_text(sql, scan->table);
    if (rel != sql->unaliased)
        select.from = aliased_table(sql, select.from, &alias);
    for (size_t i = 0; i < scan->spec.column_count; i++)
        sql->spellings[scan->spec.columns[i].id] = scanned_column_text(sql, scan, i, alias);
    for (size_t i = 0; i < scan->spec.filters.count; i++)
        select.where = conjoin(sql, select.where, operand_text(sql, scan->spec.filters.items[i]));
    return select;
}

static Select translate_values(SqlWriter *sql, const Rel *rel)
{
    size_t width = rel->columns.count, count = rel->values.row_count;
    ExprWriter piece = PIECE(sql);
    for (size_t row = 0; row < MAX(count, (size_t)1); row++) {
        write_text(&piece, row ? ", (" : "(VALUES (");
        for (size_t i = 0; i < width; i++) {
            write_text(&piece, i ? ", " : "");
            if (count)
                expr_write(&piece, rel->values.cells[row * width + i]);
            else
                value_write(&piece, rel->columns.items[i].type, NULL_VALUE);
        }
        write_text(&piece, width ? ")" : "1)");
    }
    write_text(&piece, ")");
    Select select = select_from_table(sql, piece_text(&piece), rel->columns, true);
    select.where = count ? NULL : "FALSE";
    return select;
}

static Select translate_filter(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel->inputs[0]);
    if (select.is_computed || select.limit || (select.group_by && expr_contains(rel->condition, EXPR_SUBQUERY)))
        select = select_wrapped(sql, select);
    const char **clause = select.group_by ? &select.having : &select.where;
    *clause = conjoin(sql, *clause, operand_text(sql, rel->condition));
    return select;
}

/* Gives each column the spelling of its expression. A bare number would be an ordinal, so constants are opaque. */
static Select compute(SqlWriter *sql, Select select, const Expr *const *exprs, ColumnList columns)
{
    bool is_computed = false, is_opaque = false;
    for (size_t i = 0; i < columns.count; i++) {
        is_computed |= exprs[i]->kind != EXPR_COLUMN;
        is_opaque |=
            exprs[i]->kind == EXPR_CONSTANT || expr_is_volatile(exprs[i]) || expr_contains(exprs[i], EXPR_SUBQUERY);
    }
    if (select.is_opaque || (select.is_computed && is_computed) || (select.group_by && is_opaque))
        select = select_wrapped(sql, select);
    for (size_t i = 0; i < columns.count; i++)
        sql->spellings[columns.items[i].id] = operand_text(sql, exprs[i]);
    select.is_computed |= is_computed;
    select.is_opaque = is_opaque;
    return select;
}

/* Makes a new column of each expression, which the caller can then repeat. */
static Select add_columns(SqlWriter *sql, Select select, ExprList exprs, ColumnList columns)
{
    select = compute(sql, select, exprs.items, columns);
    select.columns.capacity = 0;
    for (size_t i = 0; i < columns.count; i++)
        if (column_find(select.columns, columns.items[i].id) < 0)
            list_push(sql->cx, &select.columns, columns.items[i]);
    return select.is_opaque ? select_wrapped(sql, select) : select;
}

/* No source is sent a set twice. */
static const char *set_number_text(SqlWriter *sql, const RelAggregate *aggregate)
{
    ExprWriter piece = PIECE(sql);
    write_text(&piece, "CAST(CASE");
    for (size_t set = 0; set < aggregate->set_count; set++) {
        size_t repeats = 0;
        for (size_t earlier = 0; earlier < set; earlier++)
            repeats += aggregate->sets[earlier] == aggregate->sets[set];
        write_text(&piece, sql->source ? " WHEN TRUE" : FORMAT(sql, " WHEN GROUP_ID() = %zu", repeats));
        for (size_t key = 0; key < aggregate->keys.count; key++)
            buffer_printf(sql->cx, piece.out, " AND GROUPING(%s) = %d", operand_text(sql, aggregate->keys.items[key]),
                          !(aggregate->sets[set] >> key & 1));
        buffer_printf(sql->cx, piece.out, " THEN %zu", set);
    }
    write_text(&piece, " END AS BIGINT)");
    return piece_text(&piece);
}

static void write_foreign_call(SqlWriter *sql, const ExprWriter *piece, const Expr *call, CallClauses clauses)
{
    if (call)
        dialect_write(dialect_of(sql->source), piece, call, clauses);
}

static const char *aggregate_call_text(SqlWriter *sql, const AggregateCall *call)
{
    ExprWriter piece = PIECE(sql);
    if (sql->source)
        write_foreign_call(sql, &piece, dialect_aggregate_call(sql->cx, call), (CallClauses){call->distinct});
    else
        aggregate_call_write(&piece, call);
    return piece_text(&piece);
}

static Select translate_aggregate(SqlWriter *sql, const Rel *rel)
{
    RelAggregate aggregate = rel->aggregate;
    ColumnList keys = {.items = rel->columns.items, .count = aggregate.keys.count};
    Select select = add_columns(sql, translate_plain(sql, rel->inputs[0]), aggregate.keys, keys);
    aggregate.keys = column_exprs(sql->cx, keys);
    if (sql->source && aggregate.set_count) /* GROUPING may take only columns */
        select = select_wrapped(sql, select);
    for (size_t i = 0; i < aggregate.call_count; i++)
        sql->spellings[rel->columns.items[keys.count + i].id] = aggregate_call_text(sql, &aggregate.calls[i]);
    ExprWriter piece = PIECE(sql);
    if (aggregate.set_count) {
        write_text(&piece, "GROUPING SETS (");
        write_grouping_sets(&piece, &aggregate);
        write_text(&piece, ")");
        sql->spellings[rel->columns.items[rel->columns.count - 1].id] = set_number_text(sql, &aggregate);
    } else {
        write_text(&piece, keys.count || sql->source ? "" : "()");
        write_exprs(&piece, aggregate.keys);
    }
    select.group_by = piece_text(&piece);
    select.is_computed = false;
    return select;
}

static const char *window_call_text(SqlWriter *sql, RelWindow window, const WindowCall *call, Type type)
{
    ExprWriter piece = PIECE(sql), over = PIECE(sql);
    if (!sql->source) {
        write_window_call(&piece, &window, call);
        return piece_text(&piece);
    }
    window.order = spelt_order(sql, window.order);
    write_over_clause(&over, &window, call);
    write_foreign_call(sql, &piece, dialect_window_call(sql->cx, call, type), (CallClauses){.over = piece_text(&over)});
    return piece_text(&piece);
}

static Select translate_window(SqlWriter *sql, const Rel *rel)
{
    Select select = translate_plain(sql, rel->inputs[0]);
    for (size_t i = 0; i < rel->window.call_count; i++) {
        Column result = rel->columns.items[rel->columns.count - rel->window.call_count + i];
        sql->spellings[result.id] = window_call_text(sql, rel->window, &rel->window.calls[i], result.type);
    }
    select.is_computed = select.is_opaque = true;
    return select;
}

static Select translate_sort(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel->inputs[0]);
    if (select.limit || select.is_opaque)
        select = select_wrapped(sql, select);
    select.order = (SortKeyList){0};
    for (size_t i = 0; i < rel->order.count; i++)
        if (rel->order.items[i].expr->kind != EXPR_CONSTANT)
            list_push(sql->cx, &select.order, rel->order.items[i]);
    return select;
}

static Select translate_limit(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel->inputs[0]);
    if (select.limit)
        select = select_wrapped(sql, select);
    select.limit = rel->limit.count == NO_LIMIT ? "LIMIT ALL" : FORMAT(sql, "LIMIT %" PRIu64, rel->limit.count);
    if (rel->limit.offset && sql->source && dialect_has(dialect_of(sql->source), DIALECT_OFFSET_FIRST))
        select.limit = FORMAT(sql, "OFFSET %" PRIu64 " %s", rel->limit.offset, select.limit);
    else if (rel->limit.offset)
        select.limit = FORMAT(sql, "%s OFFSET %" PRIu64, select.limit, rel->limit.offset);
    return select;
}

static const char *query_text(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel);
    return select_text(sql, &select, NULL);
}

static const char *set_text(SqlWriter *sql, const Rel *rel, SetKind kind, bool all)
{
    ExprWriter piece = PIECE(sql);
    for (size_t i = 0; i < rel->input_count; i++) {
        if (i)
            buffer_printf(sql->cx, piece.out, " %s %s", set_kind_name(kind), all ? "ALL " : "");
        buffer_printf(sql->cx, piece.out, "(%s)", query_text(sql, rel->inputs[i]));
    }
    return piece_text(&piece);
}

/* A buffer's columns are named by position. */
static const char *with_text(SqlWriter *sql, const Rel *rel, const char *definition)
{
    ExprWriter piece = PIECE(sql);
    size_t count = rel->inputs[0]->columns.count;
    buffer_printf(sql->cx, piece.out, "WITH %sW%" PRIu32, rel->kind == REL_RECURSIVE ? "RECURSIVE " : "",
                  rel->buffer.id);
    for (size_t i = 0; i < count; i++)
        buffer_printf(sql->cx, piece.out, "%sP%zu%s", i ? ", " : " (", i, i + 1 == count ? ")" : "");
    buffer_printf(sql->cx, piece.out, " AS (%s) ", definition);
    return piece_text(&piece);
}

static Select translate_buffer_scan(SqlWriter *sql, const Rel *rel)
{
    const char *alias, *from = aliased_table(sql, FORMAT(sql, "W%" PRIu32, rel->buffer.id), &alias);
    for (size_t i = 0; i < rel->columns.count; i++)
        sql->spellings[rel->columns.items[i].id] =
            FORMAT(sql, "%s.P%zu", alias, rel->kind == REL_RECURSIVE ? i : rel->buffer.positions[i]);
    return (Select){.from = from};
}

static Select translate_with(SqlWriter *sql, const Rel *rel)
{
    bool is_recursive = rel->kind == REL_RECURSIVE;
    const char *definition =
        is_recursive ? set_text(sql, rel, SET_UNION, rel->buffer.all) : query_text(sql, rel->inputs[0]);
    Select select = is_recursive ? translate_buffer_scan(sql, rel) : translate(sql, rel->inputs[1]);
    if (select.with)
        select = select_wrapped(sql, select);
    select.with = with_text(sql, rel, definition);
    return select;
}

static Select translate_node(SqlWriter *sql, const Rel *rel)
{
    switch (rel->kind) {
    case REL_SCAN:
        return translate_scan(sql, rel);
    case REL_VALUES:
        return translate_values(sql, rel);
    case REL_FILTER:
        return translate_filter(sql, rel);
    case REL_PROJECT:
        return compute(sql, translate(sql, rel->inputs[0]), rel->exprs, rel->columns);
    case REL_JOIN:
        return translate_join(sql, rel);
    case REL_AGGREGATE:
        return translate_aggregate(sql, rel);
    case REL_WINDOW:
        return translate_window(sql, rel);
    case REL_SORT:
        return translate_sort(sql, rel);
    case REL_LIMIT:
        return translate_limit(sql, rel);
    case REL_SET:
        return select_from_table(sql, FORMAT(sql, "(%s)", set_text(sql, rel, rel->set.kind, rel->set.all)),
                                 rel->columns, true);
    case REL_BUFFER_SCAN:
        return translate_buffer_scan(sql, rel);
    default:
        return translate_with(sql, rel);
    }
}

Select translate(SqlWriter *sql, const Rel *rel)
{
    if (failed(sql->cx))
        return (Select){.from = ""};
    Select select = translate_node(sql, rel);
    select.columns = failed(sql->cx) ? (ColumnList){0} : rel->columns;
    return select;
}

const char *plan_to_sql(Context *cx, const Rel *plan, const Snapshot *snapshot)
{
    SqlWriter sql = {cx, snapshot, .spellings = arena_array(cx, const char *, (size_t)cx->last_id + 1)};
    if (!plan || !sql.spellings)
        return NULL;
    Select select = translate(&sql, plan);
    ExprWriter items = PIECE(&sql);
    for (size_t i = 0; i < select.columns.count; i++) {
        Column column = select.columns.items[i];
        buffer_printf(cx, items.out, "%s%s AS %s", i ? ", " : "", sql.spellings[column.id],
                      column.name ? quoted(&sql, column.name) : column_label(&sql, column));
    }
    const char *text = select_text(&sql, &select, piece_text(&items));
    return failed(cx) ? NULL : text;
}

const char *plan_to_source_sql(Context *cx, const Rel *plan, const Source *source)
{
    SqlWriter sql = {cx, .source = source, .spellings = arena_array(cx, const char *, (size_t)cx->last_id + 1)};
    const char *text = plan && sql.spellings ? query_text(&sql, plan) : NULL;
    return failed(cx) ? NULL : text;
}
