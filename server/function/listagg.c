/* LISTAGG. With no order, the state is the result so far. With one, it is a record for each row: for each argument, a
 * byte that says whether it is NULL, then its value. */
#include <stdlib.h>

#include "function/accumulate.h"
#include "shared/type_table.h"

typedef struct List {
    Pile pile;
    size_t lead;   /* with no order: the length of the separator before the first value */
    bool has_rows; /* with no order */
} List;

static bool has_separator(const Aggregate *aggregate)
{
    return aggregate->argument_count - aggregate->order.count > 1;
}

static void note_rows(List *list, size_t lead)
{
    list->lead = list->has_rows ? list->lead : lead;
    list->has_rows = true;
}

static bool append_texts(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                         size_t count)
{
    for (size_t row = 0; row < count; row++) {
        if (vector_nulls(arguments)[row])
            continue;
        Value given = has_separator(run->aggregate) ? vector_get(&arguments[1], row) : (Value){.string = STRING(",")};
        String text = arguments->strings[row], separator = given.is_null ? STRING("") : given.string;
        List *list = state_at(states, group_of(groups, row));
        note_rows(list, separator.length);
        if (!pile_append(run, &list->pile, separator.data, separator.length) ||
            !pile_append(run, &list->pile, text.data, text.length))
            return false;
    }
    return true;
}

static bool update_list(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                        size_t count)
{
    if (run->aggregate->order.count == 0)
        return append_texts(run, states, groups, arguments, count);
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

static bool merge_lists(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const List *more = state_at(from, i);
        if (more->has_rows)
            note_rows(state_at(states, group_of(groups, i)), more->lead);
    }
    return pile_merge(run, states, groups, from, count);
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
    return !has_separator(aggregate) ? STRING(",") : row[1].is_null ? STRING("") : row[1].string;
}

static char *result_room(const AggregateRun *run, size_t length, String *result)
{
    if (length > VALUE_MAX_BYTES)
        return fail(run->cx, SQLSTATE_LIMIT_EXCEEDED, "the result of LISTAGG would be longer than %d MB",
                    VALUE_MAX_BYTES >> 20);
    char *room = scratch_array(run->cx, run->arena, char, length);
    *result = (String){room, length};
    return room;
}

static void copy_list(const AggregateRun *run, const List *list, String *result)
{
    char *out = result_room(run, list->pile.length - list->lead, result);
    if (out)
        memcpy(out, pile_bytes(&list->pile).data + list->lead, result->length);
}

static bool join_rows(const AggregateRun *run, Value *values, size_t count, String *joined)
{
    const Aggregate *aggregate = run->aggregate;
    size_t width = aggregate->argument_count, length = 0;
    qsort_r(values, count / width, width * sizeof *values, compare_in_order, (void *)aggregate);
    for (size_t i = 0; i < count; i += width)
        length += values[i].string.length + (i ? separator_of(aggregate, values + i).length : 0);
    char *out = result_room(run, length, joined);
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
        const List *list = state_at(states, i);
        String records = pile_bytes(&list->pile);
        values.length = 0;
        if (list->has_rows)
            copy_list(run, list, &out->strings[i]);
        else if (records.length == 0)
            vector_set(out, i, NULL_VALUE);
        else if (read_rows(run->cx, run->aggregate, records, &values))
            join_rows(run, (Value *)values.data, values.length / sizeof(Value), &out->strings[i]);
    }
    buffer_free(&values);
    return !failed(run->cx);
}

static const AggregateFunction functions[] = {
    {"LISTAGG", "text, text? -> text", update_list, merge_lists, finish_list, .takes_order = true,
     .state_size = sizeof(List),
     .doc = "The values joined by a separator, by default a comma, in the order that WITHIN GROUP or ORDER BY gives.",
     .aliases = "STRING_AGG GROUP_CONCAT"},
};

const Family listagg_family = {"Aggregates", AGGREGATES(functions)};
