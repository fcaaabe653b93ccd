#include "function/aggregate/value_set.h"

#include "base/hash.h"
#include "function/aggregate/order_key.h"

enum {
    MAX_STORED_LIST = 256,
    FULL_LIST_BYTES = SHORT_LIST_LIMIT * sizeof(uint32_t),
    FIRST_SLOTS = 8
};

typedef struct Slot {
    const char *record; /* its length, then its bytes; NULL if the slot is free */
    uint64_t hash;
} Slot;

struct SetTable {
    Slot *slots;
    size_t slot_mask, count, bytes;
};

typedef struct Header {
    uint64_t count;
    uint32_t listed, bitmap_bytes;
} Header;

static bool make_bitmap(const AggregateRun *run, ValueSet *set)
{
    return set->bitmap || (set->bitmap = bitmap_new(run->cx, run->arena));
}

static size_t compact_list(ValueSet *set)
{
    size_t count = sort_distinct((uint32_t *)set->listed.data, set->listed.length / sizeof(uint32_t));
    set->listed.length = count * sizeof(uint32_t);
    return count;
}

static bool empty_list(const AggregateRun *run, ValueSet *set)
{
    size_t count = set->listed.length / sizeof(uint32_t);
    set->listed.length = 0;
    return make_bitmap(run, set) && bitmap_add_values(run->cx, set->bitmap, (uint32_t *)set->listed.data, count);
}

static bool add_listed(const AggregateRun *run, ValueSet *set, String integers)
{
    for (String part;
         take_bytes(&integers, MIN(integers.length, FULL_LIST_BYTES - set->listed.length), &part) && part.length > 0;)
        if (!pile_append(run, &set->listed, part.data, part.length) ||
            (set->listed.length == FULL_LIST_BYTES && !empty_list(run, set)))
            return false;
    return true;
}

static String bytes_of(const char *record)
{
    uint32_t length;
    memcpy(&length, record, sizeof length);
    return (String){record + sizeof length, length};
}

static Slot *find_slot(const SetTable *table, uint64_t hash, String bytes)
{
    for (size_t place = hash;; place++) {
        Slot *slot = &table->slots[place & table->slot_mask];
        if (!slot->record || (slot->hash == hash && string_equal(bytes_of(slot->record), bytes)))
            return slot;
    }
}

static bool grow_table(const AggregateRun *run, ValueSet *set)
{
    SetTable old = set->others ? *set->others : (SetTable){0};
    size_t size = MAX(4 * old.count, FIRST_SLOTS);
    SetTable *table = allocate_zeroed_in(run->cx, run->arena, 1, sizeof *table + size * sizeof(Slot));
    if (!table)
        return false;
    *table = (SetTable){(Slot *)(table + 1), size - 1, old.count, old.bytes};
    for (size_t i = 0; old.slots && i <= old.slot_mask; i++)
        if (old.slots[i].record)
            *find_slot(table, old.slots[i].hash, bytes_of(old.slots[i].record)) = old.slots[i];
    set->others = table;
    return true;
}

static bool add_other(const AggregateRun *run, ValueSet *set, String bytes)
{
    if ((!set->others || 2 * set->others->count > set->others->slot_mask) && !grow_table(run, set))
        return false;
    uint64_t hash = hash_bytes(bytes.data, bytes.length);
    Slot *slot = find_slot(set->others, hash, bytes);
    if (slot->record)
        return true;
    uint32_t length = (uint32_t)bytes.length;
    char *record = scratch_array(run->cx, run->arena, char, sizeof length + length);
    if (!record)
        return false;
    memcpy(mempcpy(record, &length, sizeof length), length ? bytes.data : "", length);
    *slot = (Slot){record, hash};
    set->others->count++;
    set->others->bytes += sizeof length + length;
    return true;
}

/* Steps through the other values; `place` starts at 0. */
static const Slot *next_other(const ValueSet *set, size_t *place)
{
    while (set->others && *place <= set->others->slot_mask)
        if (set->others->slots[(*place)++].record)
            return &set->others->slots[*place - 1];
    return NULL;
}

bool value_set_add(const AggregateRun *run, ValueSet *set, const Vector *values, size_t row)
{
    if (values->physical == PHYSICAL_STRING)
        return add_other(run, set, values->strings[row]);
    if (values->physical == PHYSICAL_DOUBLE)
        return add_other(run, set,
                         (String){(const char *)&(double){canonical_double(values->reals[row])}, sizeof(double)});
    size_t width = physical_width(values->physical);
    if (values->physical == PHYSICAL_INT128 || (uint64_t)values->integers[row] > UINT32_MAX)
        return add_other(run, set, (String){(const char *)values->values + row * width, width});
    return pile_append(run, &set->listed, &(uint32_t){(uint32_t)values->integers[row]}, sizeof(uint32_t)) &&
           (set->listed.length < FULL_LIST_BYTES || empty_list(run, set));
}

bool value_set_add_set(const AggregateRun *run, ValueSet *set, const ValueSet *more)
{
    if (!add_listed(run, set, pile_bytes(&more->listed)) ||
        (more->bitmap && !(make_bitmap(run, set) && bitmap_add_bitmap(run->cx, set->bitmap, more->bitmap))))
        return false;
    size_t place = 0;
    for (const Slot *slot; (slot = next_other(more, &place));)
        if (!add_other(run, set, bytes_of(slot->record)))
            return false;
    return true;
}

static bool read_header(Context *cx, String *stored, Header *header)
{
    String bytes;
    return take_bytes(stored, sizeof *header, &bytes) ? memcpy(header, bytes.data, sizeof *header) != NULL
                                                      : refuse_state(cx);
}

bool value_set_add_stored(const AggregateRun *run, ValueSet *set, String stored)
{
    Header header;
    String listed, bitmap;
    if (!read_header(run->cx, &stored, &header) || !take_bytes(&stored, header.listed * sizeof(uint32_t), &listed) ||
        !take_bytes(&stored, header.bitmap_bytes, &bitmap))
        return refuse_state(run->cx);
    if (!add_listed(run, set, listed) ||
        (bitmap.length > 0 && !(make_bitmap(run, set) && bitmap_add_stored(run->cx, set->bitmap, bitmap))))
        return false;
    for (Value other; record_read_value(&stored, PHYSICAL_STRING, &other);)
        if (!add_other(run, set, other.string))
            return false;
    return stored.length == 0 || refuse_state(run->cx);
}

bool value_set_store(const AggregateRun *run, ValueSet *set, String *stored)
{
    if ((set->bitmap || compact_list(set) > MAX_STORED_LIST) && !empty_list(run, set))
        return false;
    size_t listed = set->listed.length / sizeof(uint32_t), mapped = 0, bitmap_bytes = 0;
    if (set->bitmap && !bitmap_measure(run->cx, set->bitmap, &mapped, &bitmap_bytes))
        return false;
    Header header = {listed + mapped + (set->others ? set->others->count : 0), (uint32_t)listed,
                     (uint32_t)bitmap_bytes};
    size_t length = sizeof header + set->listed.length + header.bitmap_bytes + (set->others ? set->others->bytes : 0);
    char *out = scratch_array(run->cx, run->arena, char, length);
    if (!out)
        return false;
    *stored = (String){out, length};
    out = mempcpy(mempcpy(out, &header, sizeof header), pile_bytes(&set->listed).data, set->listed.length);
    if (set->bitmap)
        bitmap_write(set->bitmap, out);
    out += bitmap_bytes;
    size_t place = 0;
    for (const Slot *slot; (slot = next_other(set, &place));)
        out = mempcpy(out, slot->record, sizeof(uint32_t) + bytes_of(slot->record).length);
    return true;
}

bool stored_set_count(Context *cx, String stored, uint64_t *count)
{
    Header header = {0};
    bool read = read_header(cx, &stored, &header);
    *count = header.count;
    return read;
}

bool value_set_intersect(const AggregateRun *run, ValueSet *set, ValueSet *other)
{
    if (!empty_list(run, set) || !empty_list(run, other) || !bitmap_intersect(run->cx, set->bitmap, other->bitmap))
        return false;
    ValueSet before = *set;
    size_t place = 0;
    set->others = NULL;
    for (const Slot *slot; other->others && (slot = next_other(&before, &place));) {
        String bytes = bytes_of(slot->record);
        if (find_slot(other->others, slot->hash, bytes)->record && !add_other(run, set, bytes))
            return false;
    }
    return true;
}

bool value_set_members(const AggregateRun *run, ValueSet *set, Physical physical, Vector *members, size_t *count)
{
    size_t small, stored_size, place = 0;
    if (!empty_list(run, set) || !bitmap_measure(run->cx, set->bitmap, &small, &stored_size))
        return false;
    uint32_t *integers = scratch_array(run->cx, run->arena, uint32_t, small);
    if (!integers ||
        !vector_new(run->cx, run->arena, physical, small + (set->others ? set->others->count : 0), false, members))
        return false;
    bitmap_list(set->bitmap, integers);
    for (*count = 0; *count < small; ++*count)
        members->integers[*count] = integers[*count];
    for (const Slot *slot; (slot = next_other(set, &place));) {
        String bytes = bytes_of(slot->record);
        Value value = {.string = bytes};
        if (physical != PHYSICAL_STRING)
            memcpy(&value, bytes.data, MIN(bytes.length, physical_width(physical)));
        vector_set(members, (*count)++, value);
    }
    return true;
}
