/* LISTAGG. The state is a record for each row: for each argument, a byte that says whether it is NULL, then its value.
 */
#include <stdlib.h>

#include "function/accumulate.h"
#include "shared/type_table.h"

static bool update_list(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                        size_t count)
{
    for (size_t row = 0; row < count; row++) {
        Pile *pile = state_at(states, group_of(groups, row));
        for (size_t i = 0; i < run->aggregate->argument_count && !vector_nulls(arguments)[row]; i++) {
            Value value = vector_get(&arguments[i], row);
            if (!pile_append(run, pile, &value.is_null, 1) ||
                (!value.is_null && !pile_append_value(run, pile, arguments[i].physical, value)))
                return false;
        }
    }
    return true;
}

static bool read_rows(Context *cx, const Aggregate *aggregate, String records, Buffer *values)
{
    for (size_t i = 0; records.length > 0; i = (i + 1) % aggregate->argument_count) {
        String flag;
        Value value = NULL_VALUE;
        if (take_bytes(&records, 1, &flag) && !flag.data[0])
            record_read_value(&records, physical_of(aggregate->argument_types[i]), &value);
        if (!buffer_append(cx, values, &value, sizeof value))
            return false;
    }
    return true;
}

static int compare_in_order(const void *first, const void *second, void *argument)
{
    const Aggregate *aggregate = argument;
    for (size_t i = 0; i < aggregate->order.count; i++) {
        SortColumn key = aggregate->order.keys[i];
        Value a = ((const Value *)first)[key.column], b = ((const Value *)second)[key.column];
        int order = value_compare(physical_of(aggregate->argument_types[key.column]), a, b);
        if (order != 0)
            return (a.is_null || b.is_null ? key.nulls_first : key.descending) ? -order : order;
    }
    return 0;
}

static String separator_of(const Aggregate *aggregate, const Value *row)
{
    bool is_given = aggregate->argument_count - aggregate->order.count > 1;
    return !is_given ? STRING(",") : row[1].is_null ? STRING("") : row[1].string;
}

static bool join_rows(const AggregateRun *run, Value *values, size_t count, String *joined)
{
    const Aggregate *aggregate = run->aggregate;
    size_t width = aggregate->argument_count, length = 0;
    if (aggregate->order.count > 0)
        qsort_r(values, count / width, width * sizeof *values, compare_in_order, (void *)aggregate);
    for (size_t i = 0; i < count; i += width)
        length += values[i].string.length + (i ? separator_of(aggregate, values + i).length : 0);
    if (length > VALUE_MAX_BYTES)
        return reject(run->cx, SQLSTATE_LIMIT_EXCEEDED, "the result of LISTAGG would be longer than %d MB",
                      VALUE_MAX_BYTES >> 20);
    char *out = scratch_array(run->cx, run->arena, char, length);
    *joined = (String){out, length};
    for (size_t i = 0; out && i < count; i += width) {
        String separator = i ? separator_of(aggregate, values + i) : STRING("");
        out = mempcpy(mempcpy(out, separator.data, separator.length), values[i].string.data, values[i].string.length);
    }
    return out != NULL;
}

static bool finish_list(const AggregateRun *run, States states, size_t count, Vector *out)
{
    Buffer values = buffer_for(run->cx);
    for (size_t i = 0; i < count && !failed(run->cx); i++) {
        String records = pile_bytes(state_at(states, i));
        values.length = 0;
        if (records.length == 0)
            vector_set(out, i, NULL_VALUE);
        else if (read_rows(run->cx, run->aggregate, records, &values))
            join_rows(run, (Value *)values.data, values.length / sizeof(Value), &out->strings[i]);
    }
    buffer_free(&values);
    return !failed(run->cx);
}

static const AggregateFunction functions[] = {
    {"LISTAGG", "text, text? -> text", update_list, pile_merge, finish_list, .takes_order = true,
     .state_size = sizeof(Pile),
     .doc = "The values joined by a separator, by default a comma, in the order that WITHIN GROUP or ORDER BY gives.",
     .aliases = "STRING_AGG GROUP_CONCAT"},
};

const Family listagg_family = {"Aggregates", AGGREGATES(functions)};
