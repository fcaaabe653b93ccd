#include "plan/clause_text.h"

void write_text(const ExprWriter *writer, const char *text)
{
    if (text)
        buffer_append_text(writer->cx, writer->out, text);
}

void write_exprs(const ExprWriter *writer, ExprList exprs)
{
    for (size_t i = 0; i < exprs.count; i++) {
        write_text(writer, i ? ", " : "");
        expr_write(writer, exprs.items[i]);
    }
}

static void write_sort_direction(const ExprWriter *writer, SortKey key)
{
    write_text(writer, key.descending ? " DESC" : "");
    if (!writer->brief || key.nulls_first != key.descending)
        write_text(writer, key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

void write_sort_keys(const ExprWriter *writer, SortKeyList order)
{
    for (size_t i = 0; i < order.count; i++) {
        write_text(writer, i ? ", " : "");
        expr_write(writer, order.items[i].expr);
        write_sort_direction(writer, order.items[i]);
    }
}

void write_grouping_sets(const ExprWriter *writer, const RelAggregate *aggregate)
{
    for (size_t set = 0; set < aggregate->set_count; set++) {
        const char *separator = "";
        write_text(writer, set ? ", (" : "(");
        for (size_t key = 0; key < aggregate->keys.count; key++) {
            if (!(aggregate->sets[set] >> key & 1))
                continue;
            write_text(writer, separator);
            expr_write(writer, aggregate->keys.items[key]);
            separator = ", ";
        }
        write_text(writer, ")");
    }
}

static void write_bound(const ExprWriter *writer, FrameBound bound, const char *unbounded)
{
    if (!bound.value) {
        write_text(writer, bound.kind == BOUND_UNBOUNDED ? unbounded : "CURRENT ROW");
        return;
    }
    expr_write_operand(writer, bound.value);
    write_text(writer, bound.kind == BOUND_PRECEDING ? " PRECEDING" : " FOLLOWING");
}

static void write_frame(const ExprWriter *writer, WindowFrame frame)
{
    static const char *const units[] = {"ROWS BETWEEN ", "RANGE BETWEEN ", "GROUPS BETWEEN "};
    static const char *const exclusions[] = {"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"};
    write_text(writer, units[frame.unit]);
    write_bound(writer, frame.start, "UNBOUNDED PRECEDING");
    write_text(writer, " AND ");
    write_bound(writer, frame.end, "UNBOUNDED FOLLOWING");
    write_text(writer, exclusions[frame.exclusion]);
}

void write_window_call(const ExprWriter *writer, const RelWindow *window, const WindowCall *call)
{
    if (call->function == WINDOW_AGGREGATE) {
        aggregate_call_write(writer, &call->aggregate);
    } else {
        buffer_printf(writer->cx, writer->out, "%s(", window_function_name(call->function));
        write_exprs(writer, call->arguments);
        write_text(writer, call->ignore_nulls ? ") IGNORE NULLS" : ")");
    }
    write_over_clause(writer, window, call);
}

void write_over_clause(const ExprWriter *writer, const RelWindow *window, const WindowCall *call)
{
    write_text(writer, window->partition.count ? " OVER (PARTITION BY " : " OVER (");
    write_exprs(writer, window->partition);
    if (window->order.count)
        write_text(writer, window->partition.count ? " ORDER BY " : "ORDER BY ");
    write_sort_keys(writer, window->order);
    if (call->function == WINDOW_AGGREGATE || call->function >= WINDOW_FIRST_VALUE) {
        write_text(writer, window->partition.count || window->order.count ? " " : "");
        write_frame(writer, call->frame);
    }
    write_text(writer, ")");
}
