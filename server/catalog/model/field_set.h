/* field_set.h: sets and lists of a model's fields, which are named by their places in it. */
#pragma once
#include "base/list.h"

enum {
    MODEL_MAX_FIELDS = 512,
    FIELD_SET_WORDS = MODEL_MAX_FIELDS / 64
};

typedef uint32_t FieldId;
typedef LIST(FieldId) FieldList;

#define NO_FIELD UINT32_MAX

typedef struct FieldSet {
    uint64_t words[FIELD_SET_WORDS];
} FieldSet;

static inline void field_set_add(FieldSet *set, FieldId field)
{
    set->words[field / 64] |= (uint64_t)1 << (field % 64);
}

static inline bool field_set_has(const FieldSet *set, FieldId field)
{
    return (set->words[field / 64] >> (field % 64)) & 1;
}

static inline void field_set_add_all(FieldSet *set, const FieldSet *more)
{
    for (size_t i = 0; i < FIELD_SET_WORDS; i++)
        set->words[i] |= more->words[i];
}

static inline void field_set_remove_all(FieldSet *set, const FieldSet *fewer)
{
    for (size_t i = 0; i < FIELD_SET_WORDS; i++)
        set->words[i] &= ~fewer->words[i];
}

static inline bool field_sets_meet(const FieldSet *a, const FieldSet *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < FIELD_SET_WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

static inline bool field_set_includes(const FieldSet *set, const FieldSet *subset)
{
    uint64_t missing = 0;
    for (size_t i = 0; i < FIELD_SET_WORDS; i++)
        missing |= subset->words[i] & ~set->words[i];
    return missing == 0;
}

static inline bool field_sets_equal(const FieldSet *a, const FieldSet *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline size_t field_set_count(const FieldSet *set)
{
    size_t count = 0;
    for (size_t i = 0; i < FIELD_SET_WORDS; i++)
        count += (size_t)__builtin_popcountll(set->words[i]);
    return count;
}

static inline FieldSet field_set_of(FieldList list)
{
    FieldSet set = {0};
    for (size_t i = 0; i < list.count; i++)
        field_set_add(&set, list.items[i]);
    return set;
}

/* Adds the field unless the list has it. */
static inline bool field_list_add(Context *cx, FieldList *list, FieldId field)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == field)
            return true;
    return list_push(cx, list, field);
}
