/* Each operator adds a clause to the SELECT that its input made. Where SQL's order of clauses does not allow that,
 * the SELECT so far first becomes a derived table. */
#include "plan/plan_sql.h"

#include "plan/clause_text.h"
#include "sql/parser.h"

#include <inttypes.h>

typedef struct SqlWriter {
    Context *cx;
    const Snapshot *snapshot;
    const char **spellings; /* by column id: how the SELECT in hand says that column */
    unsigned alias_count;
} SqlWriter;

typedef struct Select {
    ColumnList columns;
    const char *with, *from, *where, *group_by, *having, *limit;
    SortKeyList order; /* may read more than `columns` */
    bool is_join;
    bool is_computed; /* some column is spelt as an expression */
    bool is_opaque;   /* and repeating that would cost or change something */
} Select;

static Select translate(SqlWriter *sql, const Rel *rel);

/* Never NULL, so that pieces can be joined without checks; a failure shows at the end. */
#define FORMAT(sql, ...) or_empty(arena_printf((sql)->cx, __VA_ARGS__))

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *quoted(SqlWriter *sql, const char *name)
{
    return or_empty(sql_quote_name(sql->cx, name));
}

static void write_reference(const ExprWriter *writer, const Expr *expr);

/* A writer whose text finish() takes. */
#define PIECE(sql) ((ExprWriter){(sql)->cx, &(Buffer){.budget = (sql)->cx->arena.budget}, write_reference, sql})

static const char *finish(const ExprWriter *piece)
{
    return or_empty(buffer_finish_text(piece->cx, piece->out));
}

static const char *operand_text(SqlWriter *sql, const Expr *expr)
{
    ExprWriter piece = PIECE(sql);
    expr_write_operand(&piece, expr);
    return finish(&piece);
}

static const char *column_label(SqlWriter *sql, Column column)
{
    return FORMAT(sql, "C%" PRIu32, column.id);
}

static void write_clause(const ExprWriter *piece, const char *keyword, const char *text)
{
    if (text)
        buffer_printf(piece->cx, piece->out, " %s%s", keyword, text);
}

/* With no `items`, selects the columns under their labels. */
static const char *select_text(SqlWriter *sql, const Select *select, const char *items)
{
    ExprWriter piece = PIECE(sql);
    write_text(&piece, select->with);
    write_text(&piece, items || select->columns.count ? "SELECT " : "SELECT 1");
    write_text(&piece, items);
    for (size_t i = 0; !items && i < select->columns.count; i++)
        buffer_printf(sql->cx, piece.out, "%s%s AS %s", i ? ", " : "", sql->spellings[select->columns.items[i].id],
                      column_label(sql, select->columns.items[i]));
    write_clause(&piece, "FROM ", select->from);
    write_clause(&piece, "WHERE ", select->where);
    write_clause(&piece, "GROUP BY ", select->group_by);
    write_clause(&piece, "HAVING ", select->having);
    write_text(&piece, select->order.count ? " ORDER BY " : "");
    write_sort_keys(&piece, select->order);
    write_clause(&piece, "", select->limit);
    return finish(&piece);
}

/* A table whose columns have their labels as names. */
static Select from_table(SqlWriter *sql, const char *table, ColumnList columns, bool lists_columns)
{
    ExprWriter piece = PIECE(sql);
    unsigned alias = ++sql->alias_count;
    buffer_printf(sql->cx, piece.out, "%s AS T%u", table, alias);
    for (size_t i = 0; i < columns.count; i++) {
        const char *label = column_label(sql, columns.items[i]);
        sql->spellings[columns.items[i].id] = FORMAT(sql, "T%u.%s", alias, label);
        if (lists_columns)
            buffer_printf(sql->cx, piece.out, "%s%s%s", i ? ", " : " (", label, i + 1 == columns.count ? ")" : "");
    }
    return (Select){.columns = columns, .from = finish(&piece)};
}

/* The sort keys come along, since a derived table has no order. */
static Select wrap(SqlWriter *sql, Select inner)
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
    return (Select){
        .columns = outer.columns, .from = from_table(sql, table, inner.columns, false).from, .order = outer.order};
}

/* A SELECT with no more than FROM and WHERE. */
static Select plain(SqlWriter *sql, Select select)
{
    return select.with || select.group_by || select.limit || select.is_computed || !select.from ? wrap(sql, select)
                                                                                                : select;
}

static Select unordered(SqlWriter *sql, const Rel *rel)
{
    Select select = plain(sql, translate(sql, rel));
    select.order.count = 0;
    return select;
}

static const char *conjoin(SqlWriter *sql, const char *first, const char *second)
{
    return first && second ? FORMAT(sql, "%s AND %s", first, second) : first ? first : second;
}

static const char *exists_text(SqlWriter *sql, Select select, const char *condition)
{
    select.where = conjoin(sql, select.where, condition);
    return FORMAT(sql, "EXISTS (%s)", select_text(sql, &select, "1"));
}

/* The three-valued OR of the test, which may be NULL, over the rows. */
static const char *some_text(SqlWriter *sql, Select rows, const Expr *test)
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
        write_text(writer, some_text(sql, unordered(sql, expr->subquery.query),
                                     expr->operand_count ? expr->operands[0] : NULL));
    }
}

static Select translate_scan(SqlWriter *sql, const Rel *rel)
{
    const RelScan *scan = &rel->scan;
    Select select = {.columns = rel->columns};
    if (!scan->table) {
        context_record_error(sql->cx, (Span){0}, SQLSTATE_NOT_SUPPORTED, "a plan that reads an index has no SQL");
        return select;
    }
    unsigned alias = ++sql->alias_count;
    const char *schema = scan->table->is_temporary
                             ? ""
                             : FORMAT(sql, "%s.", quoted(sql, snapshot_schema_name(sql->snapshot, scan->table)));
    select.from = FORMAT(sql, "%s%s AS T%u", schema, quoted(sql, scan->table->name), alias);
    for (size_t i = 0; i < scan->spec.column_count; i++) {
        ptrdiff_t place = table_column_by_id(scan->table, scan->spec.columns[i].stored);
        const char *family = place >= 0 ? scan->table->columns.items[place].family : NULL;
        sql->spellings[scan->spec.columns[i].id] = FORMAT(sql, "T%u.%s%s%s", alias, family ? quoted(sql, family) : "",
                                                          family ? "." : "", quoted(sql, scan->column_names[i]));
    }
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
    Select select = from_table(sql, finish(&piece), rel->columns, true);
    select.where = count ? NULL : "FALSE";
    return select;
}

static Select translate_filter(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel->inputs[0]);
    if (select.is_computed || select.limit || (select.group_by && expr_contains(rel->condition, EXPR_SUBQUERY)))
        select = wrap(sql, select);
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
        select = wrap(sql, select);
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
    return select.is_opaque ? wrap(sql, select) : select;
}

static const char *set_number_text(SqlWriter *sql, const RelAggregate *aggregate)
{
    ExprWriter piece = PIECE(sql);
    write_text(&piece, "CAST(CASE");
    for (size_t set = 0; set < aggregate->set_count; set++) {
        size_t repeats = 0;
        for (size_t earlier = 0; earlier < set; earlier++)
            repeats += aggregate->sets[earlier] == aggregate->sets[set];
        buffer_printf(sql->cx, piece.out, " WHEN GROUP_ID() = %zu", repeats);
        for (size_t key = 0; key < aggregate->keys.count; key++)
            buffer_printf(sql->cx, piece.out, " AND GROUPING(%s) = %d", operand_text(sql, aggregate->keys.items[key]),
                          !(aggregate->sets[set] >> key & 1));
        buffer_printf(sql->cx, piece.out, " THEN %zu", set);
    }
    write_text(&piece, " END AS BIGINT)");
    return finish(&piece);
}

static Select translate_aggregate(SqlWriter *sql, const Rel *rel)
{
    RelAggregate aggregate = rel->aggregate;
    ColumnList keys = {.items = rel->columns.items, .count = aggregate.keys.count};
    Select select = add_columns(sql, unordered(sql, rel->inputs[0]), aggregate.keys, keys);
    aggregate.keys = column_exprs(sql->cx, keys);
    for (size_t i = 0; i < aggregate.call_count; i++) {
        ExprWriter call = PIECE(sql);
        aggregate_call_write(&call, &aggregate.calls[i]);
        sql->spellings[rel->columns.items[keys.count + i].id] = finish(&call);
    }
    ExprWriter piece = PIECE(sql);
    if (aggregate.set_count) {
        write_text(&piece, "GROUPING SETS (");
        write_grouping_sets(&piece, &aggregate);
        write_text(&piece, ")");
        sql->spellings[rel->columns.items[rel->columns.count - 1].id] = set_number_text(sql, &aggregate);
    } else {
        write_text(&piece, keys.count ? "" : "()");
        write_exprs(&piece, aggregate.keys);
    }
    select.group_by = finish(&piece);
    select.is_computed = false;
    return select;
}

static Select translate_window(SqlWriter *sql, const Rel *rel)
{
    Select select = unordered(sql, rel->inputs[0]);
    for (size_t i = 0; i < rel->window.call_count; i++) {
        ExprWriter piece = PIECE(sql);
        write_window_call(&piece, &rel->window, &rel->window.calls[i]);
        sql->spellings[rel->columns.items[rel->columns.count - rel->window.call_count + i].id] = finish(&piece);
    }
    select.is_computed = select.is_opaque = true;
    return select;
}

static Select translate_sort(SqlWriter *sql, const Rel *rel)
{
    Select select = translate(sql, rel->inputs[0]);
    if (select.limit || select.is_opaque)
        select = wrap(sql, select);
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
        select = wrap(sql, select);
    select.limit = rel->limit.count == NO_LIMIT ? "LIMIT ALL" : FORMAT(sql, "LIMIT %" PRIu64, rel->limit.count);
    if (rel->limit.offset)
        select.limit = FORMAT(sql, "%s OFFSET %" PRIu64, select.limit, rel->limit.offset);
    return select;
}

/* The joins that SQL writes as a sub-query of the side whose rows they yield. */
static Select translate_subquery_join(SqlWriter *sql, const Rel *rel)
{
    JoinKind kind = rel->join.kind;
    bool yields_right = kind == JOIN_RIGHT_SEMI || kind == JOIN_RIGHT_ANTI;
    Select outer = unordered(sql, rel->inputs[yields_right]), inner = unordered(sql, rel->inputs[!yields_right]);
    inner.where = conjoin(sql, inner.where, operand_text(sql, rel->join.condition));
    if (kind == JOIN_MARK) {
        sql->spellings[rel->columns.items[rel->columns.count - 1].id] = some_text(sql, inner, rel->join.mark_test);
    } else if (kind == JOIN_SINGLE) {
        for (size_t i = 0; i < inner.columns.count; i++) {
            const char **spelling = &sql->spellings[inner.columns.items[i].id];
            *spelling = FORMAT(sql, "(%s)", select_text(sql, &inner, *spelling));
        }
    } else {
        const char *negation = kind == JOIN_ANTI || kind == JOIN_RIGHT_ANTI ? "NOT " : "";
        outer.where = conjoin(sql, outer.where, FORMAT(sql, "%s%s", negation, exists_text(sql, inner, NULL)));
    }
    outer.is_computed = outer.is_opaque = kind == JOIN_MARK || kind == JOIN_SINGLE;
    return outer;
}

static Select translate_join(SqlWriter *sql, const Rel *rel)
{
    static const char *const keywords[] = {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
    JoinKind kind = rel->join.kind;
    if (kind > JOIN_FULL)
        return translate_subquery_join(sql, rel);
    Select left = unordered(sql, rel->inputs[0]);
    if (left.where && (kind == JOIN_RIGHT || kind == JOIN_FULL))
        left = wrap(sql, left);
    Select right = unordered(sql, rel->inputs[1]);
    if (rel->join.is_lateral || (right.where && (kind == JOIN_LEFT || kind == JOIN_FULL)))
        right = wrap(sql, right);
    const char *table = right.is_join ? FORMAT(sql, "(%s)", right.from) : right.from;
    return (Select){.from =
                        FORMAT(sql, "%s %s %s%s ON %s", left.from, keywords[kind],
                               rel->join.is_lateral ? "LATERAL " : "", table, operand_text(sql, rel->join.condition)),
                    .where = conjoin(sql, left.where, right.where),
                    .is_join = true};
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
    return finish(&piece);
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
    return finish(&piece);
}

static Select translate_buffer_scan(SqlWriter *sql, const Rel *rel)
{
    unsigned alias = ++sql->alias_count;
    for (size_t i = 0; i < rel->columns.count; i++)
        sql->spellings[rel->columns.items[i].id] =
            FORMAT(sql, "T%u.P%zu", alias, rel->kind == REL_RECURSIVE ? i : rel->buffer.positions[i]);
    return (Select){.from = FORMAT(sql, "W%" PRIu32 " AS T%u", rel->buffer.id, alias)};
}

static Select translate_with(SqlWriter *sql, const Rel *rel)
{
    bool is_recursive = rel->kind == REL_RECURSIVE;
    const char *definition =
        is_recursive ? set_text(sql, rel, SET_UNION, rel->buffer.all) : query_text(sql, rel->inputs[0]);
    Select select = is_recursive ? translate_buffer_scan(sql, rel) : translate(sql, rel->inputs[1]);
    if (select.with)
        select = wrap(sql, select);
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
        return from_table(sql, FORMAT(sql, "(%s)", set_text(sql, rel, rel->set.kind, rel->set.all)), rel->columns,
                          true);
    case REL_BUFFER_SCAN:
        return translate_buffer_scan(sql, rel);
    default:
        return translate_with(sql, rel);
    }
}

static Select translate(SqlWriter *sql, const Rel *rel)
{
    if (failed(sql->cx))
        return (Select){.from = ""};
    Select select = translate_node(sql, rel);
    select.columns = failed(sql->cx) ? (ColumnList){0} : rel->columns;
    return select;
}

const char *plan_to_sql(Context *cx, const Rel *plan, const Snapshot *snapshot)
{
    SqlWriter sql = {cx, snapshot, arena_array(cx, const char *, (size_t)cx->last_id + 1)};
    if (!plan || !sql.spellings)
        return NULL;
    Select select = translate(&sql, plan);
    ExprWriter items = PIECE(&sql);
    for (size_t i = 0; i < select.columns.count; i++) {
        Column column = select.columns.items[i];
        buffer_printf(cx, items.out, "%s%s AS %s", i ? ", " : "", sql.spellings[column.id],
                      column.name ? quoted(&sql, column.name) : column_label(&sql, column));
    }
    const char *text = select_text(&sql, &select, finish(&items));
    return failed(cx) ? NULL : text;
}
