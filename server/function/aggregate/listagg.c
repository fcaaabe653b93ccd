/* LISTAGG. With no order, the state is the result so far. With one, it is a record for each row: for each argument, a
 * byte that says whether it is NULL, then its value. */
#include "function/aggregate/accumulate.h"
#include "shared/type_table.h"

typedef struct List {
    Pile pile;
    size_t lead; /* with no order: the length of the separator before the first value */
    size_t rows;
} List;

static bool has_separator(const Aggregate *aggregate)
{
    return aggregate->argument_count - aggregate->order.count > 1;
}

static String separator_at(const Aggregate *aggregate, const Vector *arguments, size_t row)
{
    if (!has_separator(aggregate))
        return STRING(",");
    return arguments[1].nulls && arguments[1].nulls[row] ? STRING("") : arguments[1].strings[row];
}

static void note_rows(List *list, size_t rows, size_t lead)
{
    list->lead = list->rows ? list->lead : lead;
    list->rows += rows;
}

static bool append_texts(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                         size_t count)
{
    for (size_t row = 0; row < count; row++) {
        if (vector_nulls(arguments)[row])
            continue;
        String text = arguments->strings[row], separator = separator_at(run->aggregate, arguments, row);
        List *list = state_at(states, group_of(groups, row));
        note_rows(list, 1, separator.length);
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
        List *list = state_at(states, group_of(groups, row));
        Pile *pile = &list->pile;
        list->rows += !vector_nulls(arguments)[row];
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
        note_rows(state_at(states, group_of(groups, i)), more->rows, more->lead);
    }
    return pile_merge(run, states, groups, from, count);
}

/* A flat vector for each argument. */
static Vector *read_rows(const AggregateRun *run, Arena *arena, const List *list)
{
    const Aggregate *aggregate = run->aggregate;
    Vector *columns = scratch_array(run->cx, arena, Vector, aggregate->argument_count);
    for (size_t i = 0; columns && i < aggregate->argument_count; i++) {
        if (!vector_new(run->cx, arena, physical_of(aggregate->argument_types[i]), list->rows, true, &columns[i]))
            return NULL;
    }
    String records = pile_bytes(&list->pile);
    for (size_t row = 0; columns && row < list->rows; row++) {
        for (size_t i = 0; i < aggregate->argument_count; i++) {
            String flag;
            Value value = NULL_VALUE;
            if (take_bytes(&records, 1, &flag) && !flag.data[0])
                record_read_value(&records, columns[i].physical, &value);
            vector_set(&columns[i], row, value);
        }
    }
    for (size_t i = 0; columns && i < aggregate->argument_count; i++)
        vector_drop_unused_nulls(&columns[i], list->rows);
    return columns;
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

static void join_rows(const AggregateRun *run, Arena *arena, const List *list, String *joined)
{
    const Aggregate *aggregate = run->aggregate;
    const Vector *columns = read_rows(run, arena, list);
    uint32_t *order = scratch_array(run->cx, arena, uint32_t, list->rows);
    if (!columns || !order || !sort_rows(run->cx, columns, aggregate->order, list->rows, order))
        return;
    size_t length = 0;
    for (size_t row = 0; row < list->rows; row++)
        length += columns->strings[row].length + (row == order[0] ? 0 : separator_at(aggregate, columns, row).length);
    char *out = result_room(run, length, joined);
    for (size_t i = 0; out && i < list->rows; i++) {
        String separator = i ? separator_at(aggregate, columns, order[i]) : STRING("");
        String text = columns->strings[order[i]];
        out = mempcpy(mempcpy(out, separator.data, separator.length), text.data, text.length);
    }
}

static bool finish_list(const AggregateRun *run, States states, size_t count, Vector *out)
{
    Arena work = {.budget = run->cx->arena.budget};
    for (size_t i = 0; i < count && !failed(run->cx); i++) {
        const List *list = state_at(states, i);
        arena_reset(&work);
        if (list->rows == 0)
            vector_set(out, i, NULL_VALUE);
        else if (run->aggregate->order.count == 0)
            copy_list(run, list, &out->strings[i]);
        else
            join_rows(run, &work, list, &out->strings[i]);
    }
    arena_free(&work);
    return !failed(run->cx);
}

static const AggregateFunction functions[] = {
    {"LISTAGG", "text, text? -> text", update_list, merge_lists, finish_list, .takes_order = true,
     .state_size = sizeof(List),
     .doc = "The values joined by a separator, by default a comma, in the order that WITHIN GROUP or ORDER BY gives.",
     .aliases = "STRING_AGG GROUP_CONCAT"},
};

const Family listagg_family = {"Aggregates", AGGREGATES(functions)};
