#include "plan/plan_text.h"

#include "catalog/source.h"
#include "plan/clause_text.h"

#include <inttypes.h>

typedef struct Printer {
    Context *cx;
    Outline outline;
    PlanAnnotator annotate;
    void *argument;
    const char **names; /* by column id */
    size_t id_count, scan_count;
    Buffer line;
    ExprWriter writer;  /* to `line` */
    RelList subqueries; /* all that lines have mentioned so far */
} Printer;

typedef void (*PlanVisitor)(Printer *printer, const Rel *rel);

typedef struct Visit {
    Printer *printer;
    PlanVisitor visitor;
} Visit;

static void visit_plan(Printer *printer, const Rel *rel, PlanVisitor visitor);

static const Expr *visit_subquery(Context *cx, const Expr *expr, void *argument)
{
    const Visit *visit = argument;
    if (expr->kind == EXPR_SUBQUERY)
        visit_plan(visit->printer, expr->subquery.query, visit->visitor);
    return failed(cx) ? NULL : expr;
}

static const Expr *visit_subqueries(Context *cx, const Expr *expr, void *visit)
{
    return expr_rewrite(cx, expr, visit_subquery, visit);
}

/* Inputs first, so that a column is met where it is defined. */
static void visit_plan(Printer *printer, const Rel *rel, PlanVisitor visitor)
{
    for (size_t i = 0; i < rel->input_count; i++)
        visit_plan(printer, rel->inputs[i], visitor);
    rel_map_exprs(printer->cx, rel, visit_subqueries, &(Visit){printer, visitor});
    visitor(printer, rel);
}

static void count_scan(Printer *printer, const Rel *rel)
{
    printer->scan_count += rel->kind == REL_SCAN;
}

static void set_name(Printer *printer, ColumnId id, const char *name)
{
    if (id < printer->id_count && !printer->names[id])
        printer->names[id] = name;
}

/* A computed column that has no name of its own takes the one that the query gives it later. */
static void name_columns(Printer *printer, const Rel *rel)
{
    const RelScan *scan = &rel->scan;
    for (size_t i = 0; rel->kind == REL_SCAN && i < scan->spec.column_count; i++) {
        const char *name = scan->column_names[i];
        if (name && printer->scan_count > 1 && !scan->is_index)
            name = arena_printf(printer->cx, "%s.%s", scan->alias ? scan->alias : scan->name, name);
        set_name(printer, scan->spec.columns[i].id, name);
    }
    for (size_t i = 0; i < rel->columns.count; i++)
        set_name(printer, rel->columns.items[i].id, rel->columns.items[i].name);
}

static void write_column(Printer *printer, ColumnId id)
{
    if (id < printer->id_count && printer->names[id])
        write_text(&printer->writer, printer->names[id]);
    else
        buffer_printf(printer->cx, &printer->line, "$%" PRIu32, id);
}

static void write_reference(const ExprWriter *writer, const Expr *expr)
{
    static const char *const kinds[] = {"SCALAR", "EXISTS", "SOME"};
    Printer *printer = writer->argument;
    if (expr->kind == EXPR_COLUMN) {
        write_column(printer, expr->column);
        return;
    }
    list_push(printer->cx, &printer->subqueries, expr->subquery.query);
    buffer_printf(printer->cx, writer->out, "%s(SubQuery %zu", kinds[expr->subquery.kind], printer->subqueries.count);
    if (expr->operand_count) {
        write_text(writer, ": ");
        expr_write(writer, expr->operands[0]);
    }
    write_text(writer, ")");
}

static void write_columns(Printer *printer, ColumnList columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        write_text(&printer->writer, i ? ", " : " (");
        write_column(printer, columns.items[i].id);
    }
    write_text(&printer->writer, columns.count ? ")" : "");
}

static void write_alias(Printer *printer, Column column)
{
    write_text(&printer->writer, " AS ");
    write_column(printer, column.id);
}

static void write_computed(Printer *printer, const Expr *const *exprs, const Column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_text(&printer->writer, i ? ", " : " ");
        expr_write(&printer->writer, exprs[i]);
        if (exprs[i]->kind != EXPR_COLUMN || exprs[i]->column != columns[i].id)
            write_alias(printer, columns[i]);
    }
}

static void write_scan(Printer *printer, const RelScan *scan)
{
    const ExprWriter *writer = &printer->writer;
    buffer_printf(printer->cx, writer->out, " %s", scan->name);
    if (scan->alias && strcmp(scan->alias, scan->name) != 0)
        buffer_printf(printer->cx, writer->out, " AS %s", scan->alias);
    for (size_t i = 0; i < scan->spec.filters.count; i++) {
        const Expr *filter = scan->spec.filters.items[i];
        write_text(writer, i ? " AND " : " where ");
        (filter->kind == EXPR_OR ? expr_write_operand : expr_write)(writer, filter);
    }
    buffer_printf(printer->cx, writer->out, " [%zu column%s]", scan->spec.output_count,
                  scan->spec.output_count == 1 ? "" : "s");
    const char *access = scan->spec.filters.count ? scan_describe_access(printer->cx, &scan->spec) : NULL;
    if (access)
        buffer_printf(printer->cx, writer->out, " %s", access);
    if (scan->note)
        buffer_printf(printer->cx, writer->out, " %s", scan->note);
}

static void write_join(Printer *printer, const Rel *rel)
{
    static const char *const kinds[] = {"inner", "left", "right",      "full",       "single",
                                        "semi",  "anti", "right semi", "right anti", "mark"};
    const ExprWriter *writer = &printer->writer;
    const RelJoin *join = &rel->join;
    bool is_unconditional = expr_is_true_constant(join->condition);
    buffer_printf(printer->cx, writer->out, " %s%s", join->is_lateral ? "lateral " : "",
                  is_unconditional && join->kind == JOIN_INNER ? "cross" : kinds[join->kind]);
    if (!is_unconditional) {
        write_text(writer, " on ");
        expr_write(writer, join->condition);
    }
    if (join->mark_test) {
        write_text(writer, " testing ");
        expr_write(writer, join->mark_test);
    }
    if (join->kind == JOIN_MARK)
        write_alias(printer, rel->columns.items[rel->columns.count - 1]);
}

static void write_aggregate(Printer *printer, const Rel *rel)
{
    const ExprWriter *writer = &printer->writer;
    const RelAggregate *aggregate = &rel->aggregate;
    for (size_t i = 0; i < aggregate->call_count; i++) {
        write_text(writer, i ? ", " : " ");
        aggregate_call_write(writer, &aggregate->calls[i]);
        write_alias(printer, rel->columns.items[aggregate->keys.count + i]);
    }
    write_text(writer, aggregate->keys.count ? " by" : "");
    write_computed(printer, aggregate->keys.items, rel->columns.items, aggregate->keys.count);
    write_text(writer, aggregate->set_count ? " in sets " : "");
    write_grouping_sets(writer, aggregate);
}

static void write_window(Printer *printer, const Rel *rel)
{
    for (size_t i = 0; i < rel->window.call_count; i++) {
        write_text(&printer->writer, i ? ", " : " ");
        write_window_call(&printer->writer, &rel->window, &rel->window.calls[i]);
        write_alias(printer, rel->columns.items[rel->columns.count - rel->window.call_count + i]);
    }
}

static void write_values(Printer *printer, const Rel *rel)
{
    enum {
        ROWS_SHOWN = 3
    };
    size_t width = rel->columns.count, count = rel->values.row_count;
    write_columns(printer, rel->columns);
    buffer_printf(printer->cx, &printer->line, " %zu row%s", count, count == 1 ? "" : "s");
    for (size_t row = 0; width && row < MIN(count, (size_t)ROWS_SHOWN); row++) {
        write_text(&printer->writer, row ? ", (" : ": (");
        write_exprs(&printer->writer, (ExprList){(const Expr **)rel->values.cells + row * width, width});
        write_text(&printer->writer, row + 1 == ROWS_SHOWN && count > ROWS_SHOWN ? "), ..." : ")");
    }
}

static void write_details(Printer *printer, const Rel *rel)
{
    Context *cx = printer->cx;
    const ExprWriter *writer = &printer->writer;
    switch (rel->kind) {
    case REL_SCAN:
        write_scan(printer, &rel->scan);
        break;
    case REL_REMOTE:
        buffer_printf(cx, writer->out, " %s", rel->remote.source->name);
        write_columns(printer, rel->columns);
        if (!rel->remote.hides_sql)
            buffer_printf(cx, writer->out, ": %s", rel->remote.sql);
        break;
    case REL_VALUES:
        write_values(printer, rel);
        break;
    case REL_FILTER:
        write_text(writer, " ");
        expr_write(writer, rel->condition);
        break;
    case REL_PROJECT:
        write_computed(printer, rel->exprs, rel->columns.items, rel->columns.count);
        break;
    case REL_JOIN:
        write_join(printer, rel);
        break;
    case REL_AGGREGATE:
        write_aggregate(printer, rel);
        break;
    case REL_WINDOW:
        write_window(printer, rel);
        break;
    case REL_SORT:
        write_text(writer, " ");
        write_sort_keys(writer, rel->order);
        break;
    case REL_LIMIT:
        if (rel->limit.count != NO_LIMIT)
            buffer_printf(cx, writer->out, " %" PRIu64, rel->limit.count);
        if (rel->limit.offset)
            buffer_printf(cx, writer->out, " offset %" PRIu64, rel->limit.offset);
        break;
    case REL_SET:
        write_text(writer, rel->set.all ? " all" : "");
        write_columns(printer, rel->columns);
        break;
    case REL_WITH:
    case REL_RECURSIVE:
    case REL_BUFFER_SCAN:
        buffer_printf(cx, writer->out, " #%" PRIu32 "%s", rel->buffer.id, rel->buffer.all ? " all" : "");
        write_columns(printer, rel->kind == REL_WITH ? rel->inputs[0]->columns : rel->columns);
        break;
    }
}

static const char *title_of(const Rel *rel)
{
    static const char *const titles[] = {
        [REL_SCAN] = "TableScan",    [REL_VALUES] = "Values",       [REL_FILTER] = "Filter",
        [REL_PROJECT] = "Project",   [REL_JOIN] = "Join",           [REL_AGGREGATE] = "Aggregate",
        [REL_WINDOW] = "Window",     [REL_SORT] = "Sort",           [REL_LIMIT] = "Limit",
        [REL_WITH] = "With",         [REL_RECURSIVE] = "Recursive", [REL_BUFFER_SCAN] = "BufferScan",
        [REL_REMOTE] = "RemoteScan",
    };
    static const char *const sets[] = {"Union", "Intersect", "Except"};
    if (rel->kind == REL_SET)
        return sets[rel->set.kind];
    return rel->kind == REL_SCAN && rel->scan.is_index ? "IndexScan" : titles[rel->kind];
}

static void print_node(Printer *printer, const Rel *rel)
{
    Outline *outline = &printer->outline;
    size_t first_subquery = printer->subqueries.count;
    printer->line.length = 0;
    write_details(printer, rel);
    if (failed(printer->cx))
        return;
    outline_open(outline, title_of(rel));
    if (printer->line.length)
        outline_printf(outline, "%.*s", (int)printer->line.length, printer->line.data);
    if (rel->estimated_rows > 0)
        outline_printf(outline, " (about %.0f row%s)", MAX(rel->estimated_rows, 1),
                       rel->estimated_rows < 1.5 ? "" : "s");
    if (printer->annotate)
        printer->annotate(outline, rel, printer->argument);
    for (size_t i = first_subquery, end = printer->subqueries.count; i < end; i++) {
        outline_open(outline, "SubQuery");
        outline_printf(outline, " %zu", i + 1);
        print_node(printer, printer->subqueries.items[i]);
        outline_close(outline);
    }
    for (size_t i = 0; i < rel->input_count; i++)
        print_node(printer, rel->inputs[i]);
    outline_close(outline);
}

const char *plan_to_text(Context *cx, const Rel *plan, PlanAnnotator annotate, void *argument)
{
    Printer printer = {
        cx, outline_for(cx), annotate, argument, .id_count = (size_t)cx->last_id + 1, .line = buffer_for(cx)};
    printer.writer = (ExprWriter){cx, &printer.line, write_reference, &printer, .brief = true};
    if (!plan || !(printer.names = arena_array(cx, const char *, printer.id_count)))
        return NULL;
    visit_plan(&printer, plan, count_scan);
    visit_plan(&printer, plan, name_columns);
    print_node(&printer, plan);
    buffer_free(&printer.line);
    return outline_finish(&printer.outline);
}
