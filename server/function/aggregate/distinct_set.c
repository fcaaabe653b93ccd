/* Aggregates on exact sets: the stored form of COUNT(DISTINCT), and Kylin's INTERSECT_COUNT and INTERSECT_VALUE.
 * A state is a ValueSet, or one for each condition of an intersection. */
#include "function/aggregate/value_set.h"
#include "shared/value_text.h"

static size_t set_count(const AggregateRun *run)
{
    return run->aggregate->state_size / sizeof(ValueSet);
}

static bool update_sets(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                        size_t count)
{
    const uint8_t *nulls = vector_nulls(arguments);
    for (size_t i = 0; i < set_count(run); i++) {
        const Vector *condition = run->aggregate->argument_count > 1 ? &arguments[i + 1] : NULL;
        for (size_t row = 0; row < count; row++) {
            ValueSet *sets = state_at(states, group_of(groups, row));
            if (nulls[row] || (condition && (vector_nulls(condition)[row] || !condition->integers[row])))
                continue;
            if (!value_set_add(run, &sets[i], arguments, row))
                return false;
        }
    }
    return true;
}

static bool add_stored(const AggregateRun *run, void *set, String stored)
{
    return value_set_add_stored(run, set, stored);
}

DEFINE_STORED_UPDATE(update_stored, add_stored)

static bool merge_sets(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ValueSet *sets = state_at(states, group_of(groups, i));
        const ValueSet *more = state_at(from, i);
        for (size_t set = 0; set < set_count(run); set++)
            if (!value_set_add_set(run, &sets[set], &more[set]))
                return false;
    }
    return true;
}

static bool finish_stored(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++)
        if (!value_set_store(run, state_at(states, i), &out->strings[i]))
            return false;
    return true;
}

/* As Kylin writes them: [1,2,3], or nothing at all. */
static bool write_members(const AggregateRun *run, ValueSet *set, Type type, String *text)
{
    Vector members;
    size_t count;
    if (!value_set_members(run, set, physical_of(type), &members, &count))
        return false;
    uint32_t *order = scratch_array(run->cx, run->arena, uint32_t, count);
    if (!order || !sort_rows(run->cx, &members, (SortOrder){&(SortColumn){0}, 1}, count, order))
        return false;
    Pile out = {0};
    for (size_t i = 0; i < count; i++) {
        char room[VALUE_TEXT_SIZE];
        Value value = vector_get(&members, order[i]);
        String member = type_is_text(type) ? value.string : (String){room, format_value(type, &value, room)};
        if (!pile_append(run, &out, i ? "," : "[", 1) || !pile_append(run, &out, member.data, member.length))
            return false;
    }
    bool closed = count == 0 || pile_append(run, &out, "]", 1);
    *text = pile_bytes(&out);
    return closed;
}

static bool finish_intersection(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++) {
        ValueSet *sets = state_at(states, i), common = {0};
        String stored;
        bool done = value_set_add_set(run, &common, &sets[0]);
        for (size_t set = 1; done && set < set_count(run); set++)
            done = value_set_intersect(run, &common, &sets[set]);
        if (out->physical == PHYSICAL_STRING)
            done = done && write_members(run, &common, run->aggregate->argument_types[0], &out->strings[i]);
        else
            done = done && value_set_store(run, &common, &stored) &&
                   stored_set_count(run->cx, stored, (uint64_t *)&out->integers[i]);
        if (!done)
            return false;
    }
    return true;
}

static bool bind_intersection(Binding *binding, Aggregate *aggregate)
{
    aggregate->state_size = (binding->count - 1) * sizeof(ValueSet);
    return binding->types[0].id != TYPE_VARBINARY || !type_is_text(binding->result) ||
           reject(binding->cx, SQLSTATE_SYNTAX, "INTERSECT_VALUE cannot write binary values");
}

/* These three take NULL for the empty set. */

static bool count_stored(Call *call, size_t row)
{
    uint64_t count = 0;
    return (is_null_at(call, 0, row) || stored_set_count(call->cx, text_at(call, 0, row), &count)) &&
           give_integer(call, row, (int64_t)count);
}

static bool load_set(const AggregateRun *run, const Call *call, size_t argument, size_t row, ValueSet *set)
{
    *set = (ValueSet){0};
    return is_null_at(call, argument, row) || value_set_add_stored(run, set, text_at(call, argument, row));
}

static bool intersect_stored(Call *call, size_t row)
{
    AggregateRun run = {call->cx, .arena = call->arena};
    ValueSet common, other;
    bool done = load_set(&run, call, 0, row, &common);
    for (size_t i = 1; done && i < call->argument_count; i++)
        done = load_set(&run, call, i, row, &other) && value_set_intersect(&run, &common, &other);
    return done && value_set_store(&run, &common, &call->result.strings[row]);
}

static bool write_stored(Call *call, size_t row)
{
    AggregateRun run = {call->cx, .arena = call->arena};
    ValueSet set;
    return load_set(&run, call, 0, row, &set) &&
           write_members(&run, &set, call->arguments[1].type, &call->result.strings[row]);
}

#define INTERSECTING update_sets, merge_sets, finish_intersection, true, true, .bind = bind_intersection
#define STORING merge_sets, finish_stored, true, true, .state_size = sizeof(ValueSet), .rollup = "$SET_UNION"

static const AggregateFunction aggregates[] = {
    {"INTERSECT_COUNT", "any, boolean... -> bigint", INTERSECTING,
     .doc = "The number of values that are seen under each of the conditions. Kylin's `INTERSECT_COUNT(id, k, "
            "ARRAY['a', 'b|c'])` has the conditions `k = 'a'` and `k IN ('b', 'c')`."},
    {"INTERSECT_VALUE", "any, boolean... -> text", INTERSECTING,
     .doc = "Those values in order, as `[1,2,3]`; empty if there are none."},
    {"$SET", "any -> binary", update_sets, STORING},
    {"$SET_UNION", "binary -> binary", update_stored, STORING},
};

static const Function scalars[] = {
    {"$SET_COUNT", "binary -> bigint", count_stored, FUNCTION_SEES_NULLS},
    {"$SET_INTERSECT", "binary... -> binary", intersect_stored, FUNCTION_SEES_NULLS},
    {"$SET_TEXT", "binary, any -> text", write_stored, FUNCTION_SEES_NULLS},
};

const Family distinct_set_family = {"Aggregates", SCALARS(scalars), AGGREGATES(aggregates)};
