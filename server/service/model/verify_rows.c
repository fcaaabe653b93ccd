#include "service/model/verify_rows.h"

#include "expr/expr_text.h"
#include "service/small_plan.h"

#include <math.h>
#include <stdlib.h>

#define RELATIVE_TOLERANCE 1e-7
#define ABSOLUTE_TOLERANCE 1e-9

typedef struct RowOrder {
    ColumnList columns;
    bool is_tolerant;
} RowOrder;

static bool are_close(Value a, Value b)
{
    return !a.is_null && !b.is_null &&
           fabs(a.real - b.real) <= MAX(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * fabs(a.real));
}

/* The exact columns come first, so that noise in the others cannot set equal rows far apart. */
static int compare_value_rows(const void *first, const void *second, void *argument)
{
    const RowOrder *order = argument;
    const Value *a = first, *b = second;
    for (size_t floating = 0; floating < 2; floating++) {
        for (size_t i = 0; i < order->columns.count; i++) {
            Physical physical = physical_of(order->columns.items[i].type);
            if ((physical == PHYSICAL_DOUBLE) != floating || (floating && order->is_tolerant && are_close(a[i], b[i])))
                continue;
            int result = value_compare(physical, a[i], b[i]);
            if (result)
                return result;
        }
    }
    return 0;
}

static bool sorted_rows(Context *cx, const Snapshot *snapshot, const Rel *plan, ValueRows *rows)
{
    if (!run_small_plan(cx, snapshot, plan, rows))
        return false;
    if (rows->cells.count)
        qsort_r(rows->cells.items, rows->row_count, rows->column_count * sizeof(Value), compare_value_rows,
                &(RowOrder){plan->columns});
    return true;
}

static void add_difference(Context *cx, Differences *differences, const char *side, ColumnList columns,
                           const Value *row)
{
    if (differences->count++ >= MAX_SHOWN_DIFFERENCES)
        return;
    Buffer text = buffer_for(cx);
    buffer_printf(cx, &text, "only %s: (", side);
    for (size_t i = 0; i < columns.count; i++) {
        buffer_append_text(cx, &text, i ? ", " : "");
        value_write(&(ExprWriter){cx, &text, .brief = true}, columns.items[i].type, row[i]);
    }
    buffer_append_text(cx, &text, ")");
    list_push(cx, &differences->shown, buffer_finish_text(cx, &text));
}

bool compare_plans(Context *cx, const Snapshot *snapshot, const Rel *with_indexes, const Rel *from_tables,
                   Differences *differences)
{
    ValueRows got, wanted;
    if (!sorted_rows(cx, snapshot, from_tables, &wanted) || !sorted_rows(cx, snapshot, with_indexes, &got))
        return false;
    *differences = (Differences){wanted.row_count};
    RowOrder order = {from_tables->columns, true};
    for (size_t i = 0, j = 0; i < got.row_count || j < wanted.row_count;) {
        int result = i == got.row_count      ? 1
                     : j == wanted.row_count ? -1
                                             : compare_value_rows(value_row(&got, i), value_row(&wanted, j), &order);
        if (result < 0)
            add_difference(cx, differences, "with indexes", order.columns, value_row(&got, i));
        if (result > 0)
            add_difference(cx, differences, "from the tables", order.columns, value_row(&wanted, j));
        i += result <= 0;
        j += result >= 0;
    }
    return !failed(cx);
}
