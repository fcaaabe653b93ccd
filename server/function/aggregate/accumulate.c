#include "function/aggregate/accumulate.h"

const uint32_t *groups_or_first(const uint32_t *groups)
{
    static const uint32_t first_group[VECTOR_CAPACITY];
    return groups ? groups : first_group;
}

VECTORISED static uint32_t groups_present(const uint32_t *groups, size_t count)
{
    uint32_t present = 0, spread = 0;
    for (size_t row = 0; row < count; row++) {
        present |= 1U << groups[row] % FEW_GROUPS;
        spread |= groups[row];
    }
    return spread < FEW_GROUPS ? present : 0;
}

uint32_t few_groups(const uint32_t *groups, size_t count)
{
    enum {
        MANY_ROWS = 256
    };
    bool may_be_few = count >= MANY_ROWS && (groups[0] | groups[count / 2] | groups[count - 1]) < FEW_GROUPS;
    return may_be_few ? groups_present(groups, count) : 0;
}

const uint8_t *nulls_of_any(const Vector *arguments, size_t argument_count, size_t count, uint8_t *room)
{
    const uint8_t *nulls = NULL;
    for (size_t i = 0; i < argument_count; i++) {
        const uint8_t *more = arguments[i].nulls;
        if (nulls && more) {
            for (size_t row = 0; row < count; row++)
                room[row] = nulls[row] | more[row];
            nulls = room;
        } else if (more) {
            nulls = more;
        }
    }
    return nulls;
}

size_t count_present(const uint8_t *nulls, size_t count)
{
    uint16_t absent = 0;
    for (size_t row = 0; nulls && row < count; row++)
        absent += nulls[row];
    return count - absent;
}

/* A pass for each group, many rows at a time. */
VECTORISED static bool count_by_group(States states, const uint32_t *groups, size_t count)
{
    enum {
        MAX_PASSES = 8
    };
    uint32_t present = few_groups(groups, count);
    if (!present || __builtin_popcount(present) > MAX_PASSES)
        return false;
    uint8_t narrow[VECTOR_CAPACITY];
    for (size_t row = 0; row < count; row++)
        narrow[row] = (uint8_t)groups[row];
    for (; present; present &= present - 1) {
        uint8_t group = (uint8_t)__builtin_ctz(present);
        uint16_t rows = 0;
        for (size_t row = 0; row < count; row++)
            rows += narrow[row] == group;
        *(int64_t *)state_at(states, group) += rows;
    }
    return true;
}

void counts_add(States states, const uint32_t *groups, const uint8_t *nulls, size_t count)
{
    if (!groups)
        *(int64_t *)states.base += (int64_t)count_present(nulls, count);
    else if (nulls)
        for (size_t row = 0; row < count; row++)
            *(int64_t *)state_at(states, groups[row]) += !nulls[row];
    else if (!count_by_group(states, groups, count))
        for (size_t row = 0; row < count; row++)
            ++*(int64_t *)state_at(states, groups[row]);
}

void counts_merge(States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *(int64_t *)state_at(states, group_of(groups, i)) += *(const int64_t *)state_at(from, i);
}

bool add_stored_rows(const AggregateRun *run, States states, const uint32_t *groups, const Vector *stored, size_t count,
                     StoredAdder add)
{
    const uint8_t *nulls = vector_nulls(stored);
    for (size_t row = 0; row < count; row++)
        if (!nulls[row] && !add(run, state_at(states, group_of(groups, row)), stored->strings[row]))
            return false;
    return true;
}

bool kept_set(const AggregateRun *run, Physical physical, KeptValue *kept, Value value)
{
    kept->is_set = true;
    kept->is_null = value.is_null;
    if (value.is_null)
        return true;
    if (physical != PHYSICAL_STRING) {
        kept->wide = value.wide;
        return true;
    }
    char *room = (char *)kept->string.data;
    if (!room || value.string.length > kept->capacity) {
        kept->capacity = (uint32_t)MAX(value.string.length, 2 * (size_t)kept->capacity);
        if (!(room = scratch_array(run->cx, run->arena, char, kept->capacity)))
            return false;
    }
    if (value.string.length > 0)
        memcpy(room, value.string.data, value.string.length);
    kept->string = (String){room, value.string.length};
    return true;
}

Value kept_value(const KeptValue *kept)
{
    return kept->is_set && !kept->is_null ? (Value){.wide = kept->wide} : NULL_VALUE;
}

/* Texts are copied, because a later update would write over them. */
bool kept_finish(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++)
        vector_set(out, i, kept_value(state_at(states, i)));
    return out->physical != PHYSICAL_STRING || vector_keep_strings(run->cx, run->arena, out, count);
}

bool pile_reserve(const AggregateRun *run, Pile *pile, size_t length)
{
    size_t capacity = MAX(2 * pile->capacity, pile->length + length);
    char *data = scratch_array(run->cx, run->arena, char, capacity);
    if (data)
        *pile = (Pile){memcpy(data, pile_bytes(pile).data, pile->length), pile->length, capacity};
    return data != NULL;
}

bool pile_merge(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Pile *more = state_at(from, i);
        if (!pile_append(run, state_at(states, group_of(groups, i)), more->data, more->length))
            return false;
    }
    return true;
}

bool pile_finish(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++) {
        String bytes = pile_bytes(state_at(states, i));
        vector_set(out, i, (Value){.string = bytes, .is_null = bytes.length == 0});
    }
    return vector_keep_strings(run->cx, run->arena, out, count);
}

bool pile_append_value(const AggregateRun *run, Pile *pile, Physical physical, Value value)
{
    if (physical_width(physical) == sizeof(int64_t))
        return pile_append(run, pile, &value, sizeof(int64_t));
    if (physical != PHYSICAL_STRING)
        return pile_append(run, pile, &value, sizeof(Int128));
    uint32_t length = (uint32_t)value.string.length;
    return pile_append(run, pile, &length, sizeof length) && pile_append(run, pile, value.string.data, length);
}

bool take_bytes(String *records, size_t length, String *taken)
{
    if (records->length < length)
        return false;
    *taken = (String){records->data, length};
    *records = (String){records->data + length, records->length - length};
    return true;
}

static inline bool take_fixed(String *records, void *value, size_t length)
{
    String taken;
    return take_bytes(records, length, &taken) && memcpy(value, taken.data, length);
}

bool record_read_value(String *records, Physical physical, Value *value)
{
    *value = (Value){0};
    if (physical_width(physical) == sizeof(int64_t))
        return take_fixed(records, value, sizeof(int64_t));
    if (physical != PHYSICAL_STRING)
        return take_fixed(records, value, sizeof(Int128));
    uint32_t length;
    return take_fixed(records, &length, sizeof length) && take_bytes(records, length, &value->string);
}

static void sort_by_insertion(uint32_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t value = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

static void sort_by_byte(const uint32_t *from, uint32_t *to, size_t count, unsigned shift)
{
    uint16_t starts[256 + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift & 255) + 1]++;
    for (size_t byte = 1; byte < 256; byte++)
        starts[byte] += starts[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & 255]++] = from[i];
}

size_t sort_distinct(uint32_t *values, size_t count)
{
    enum {
        FEW = 48
    };
    uint32_t spare[SHORT_LIST_LIMIT];
    if (count <= FEW)
        sort_by_insertion(values, count);
    uint32_t differing = 0;
    for (size_t i = 1; count > FEW && i < count; i++)
        differing |= values[i] ^ values[0];
    for (unsigned shift = 0; shift < 32 && differing >> shift; shift += 16) {
        sort_by_byte(values, spare, count, shift);
        sort_by_byte(spare, values, count, shift + 8);
    }
    size_t kept = MIN(count, 1);
    for (size_t i = 1; i < count; i++) {
        uint32_t value = values[i], previous = values[i - 1];
        values[kept] = value;
        kept += value != previous;
    }
    return kept;
}

bool refuse_state(Context *cx)
{
    return reject(cx, SQLSTATE_BAD_ARGUMENT, "the bytes are not a stored state of this aggregate");
}
