#include "exec/group/key_packer.h"

#include <pthread.h>

#include "vector/key_table.h"

enum {
    WORD_BITS = 63
};

/* One lane's numbers for the entries of the dictionary that it last met. */
typedef struct Translation {
    uint64_t dictionary_id;
    Buffer numbers;
} Translation;

/* Numbers the distinct values of a text key, NULL among them, for all lanes. */
typedef struct Texts {
    pthread_mutex_t lock;
    Context memory;
    KeyTable *table;
    Translation *translations; /* by lane */
    size_t lane_count;
    Dictionary dictionary; /* once finished */
} Texts;

/* An integer is packed as its distance from `below`, and NULL as 0. */
typedef struct Field {
    size_t column;        /* among the packed keys */
    unsigned shift, bits; /* no bits for a key that is not packed */
    uint64_t below;
    Texts *texts;
} Field;

struct KeyPacker {
    Field *fields;
    size_t key_count, word_count, packed_count;
};

static void free_texts(void *argument)
{
    Texts *texts = argument;
    for (size_t lane = 0; lane < texts->lane_count; lane++)
        buffer_free(&texts->translations[lane].numbers);
    context_free(&texts->memory);
}

static Texts *texts_new(Runtime *runtime)
{
    Context *cx = &runtime->context;
    Texts *texts = arena_new(cx, Texts);
    Translation *translations = arena_array(cx, Translation, runtime->lane_count);
    if (!texts || !translations)
        return NULL;
    *texts = (Texts){PTHREAD_MUTEX_INITIALIZER, .translations = translations, .lane_count = runtime->lane_count};
    context_init_child(&texts->memory, cx);
    if (!context_defer(cx, free_texts, texts))
        return NULL;
    texts->table = key_table_new(&texts->memory, &(Physical){PHYSICAL_STRING}, 1);
    return context_take_error(cx, &texts->memory) ? texts : NULL;
}

/* 0 if the domain is unknown or fills a word by itself. */
static unsigned bits_for(ValueDomain domain)
{
    uint64_t span = (uint64_t)domain.max - (uint64_t)domain.min;
    return domain.is_known && span < UINT64_C(1) << (WORD_BITS - 1) ? 64 - (unsigned)__builtin_clzll(span + 1) : 0;
}

KeyPacker *key_packer_new(Runtime *runtime, const ValueDomain *domains, const Physical **physicals, size_t *key_count)
{
    if (*key_count < 2)
        return NULL;
    Context *cx = &runtime->context;
    KeyPacker *packer = arena_new(cx, KeyPacker);
    Field *fields = arena_array(cx, Field, *key_count);
    Physical *packed = arena_array(cx, Physical, *key_count);
    if (failed(cx))
        return NULL;
    *packer = (KeyPacker){fields, *key_count};
    bool has_text = false;
    for (size_t i = 0, used = WORD_BITS; i < *key_count; i++) {
        unsigned bits = bits_for(domains[i]);
        if (bits == 0)
            continue;
        if (used + bits > WORD_BITS) {
            packed[packer->word_count++] = PHYSICAL_INT64;
            used = 0;
        }
        fields[i] = (Field){packer->word_count - 1, (unsigned)used, bits, (uint64_t)domains[i].min - 1};
        used += bits;
        if ((*physicals)[i] == PHYSICAL_STRING && !(fields[i].texts = texts_new(runtime)))
            return NULL;
        has_text |= fields[i].texts != NULL;
    }
    packer->packed_count = packer->word_count;
    for (size_t i = 0; i < *key_count; i++) {
        if (fields[i].bits == 0) {
            fields[i].column = packer->packed_count;
            packed[packer->packed_count++] = (*physicals)[i];
        }
    }
    if (!has_text && packer->packed_count == *key_count)
        return NULL;
    *physicals = packed;
    *key_count = packer->packed_count;
    return packer;
}

static bool number_texts(Texts *texts, Context *cx, const Vector *text, size_t count, uint32_t *numbers)
{
    uint64_t hashes[VECTOR_CAPACITY];
    vector_hash(text, 1, count, hashes);
    pthread_mutex_lock(&texts->lock);
    if (!failed(&texts->memory) && key_table_insert(&texts->memory, texts->table, text, hashes, count, numbers)) {
        pthread_mutex_unlock(&texts->lock);
        return true;
    }
    context_take_error(cx, &texts->memory);
    pthread_mutex_unlock(&texts->lock);
    return false;
}

static uint32_t *translation_for(Texts *texts, const Lane *lane, const Dictionary *dictionary)
{
    Translation *translation = &texts->translations[lane->number];
    if (translation->dictionary_id != dictionary->id) {
        translation->numbers.length = 0;
        if (!buffer_extend(lane->cx, &translation->numbers, dictionary->count * sizeof(uint32_t)))
            return NULL;
        memset(translation->numbers.data, 0xFF, translation->numbers.length);
        translation->dictionary_id = dictionary->id;
    }
    return (uint32_t *)translation->numbers.data;
}

static bool number_codes(Texts *texts, Lane *lane, const Vector *text, size_t count, uint32_t *numbers)
{
    uint32_t *known = translation_for(texts, lane, text->dictionary), highest = 0;
    if (!known)
        return false;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = known[text->codes[i]];
        highest = MAX(highest, numbers[i]);
    }
    if (highest != KEY_NOT_FOUND)
        return true;
    uint32_t codes[VECTOR_CAPACITY];
    size_t new_count = 0;
    for (size_t i = 0; i < count; i++) {
        codes[new_count] = text->codes[i];
        new_count += numbers[i] == KEY_NOT_FOUND;
    }
    Vector unknown = *text;
    unknown.codes = codes;
    if (!number_texts(texts, lane->cx, &unknown, new_count, numbers))
        return false;
    for (size_t i = 0; i < new_count; i++)
        known[codes[i]] = numbers[i];
    for (size_t i = 0; i < count; i++)
        numbers[i] = known[text->codes[i]];
    return true;
}

SIMD_CLONES static void add_numbers(const uint32_t *numbers, size_t count, unsigned shift, int64_t *restrict words)
{
    for (size_t i = 0; i < count; i++)
        words[i] |= (int64_t)numbers[i] << shift;
}

SIMD_CLONES static void add_integers(const Vector *key, size_t count, Field field, int64_t *restrict words)
{
    const int64_t *values = key->integers;
    const uint8_t *nulls = vector_nulls(key);
    for (size_t i = 0; i < count; i++)
        words[i] |= (int64_t)((((uint64_t)values[i] - field.below) & ((uint64_t)nulls[i] - 1)) << field.shift);
}

static bool add_field(Field field, Lane *lane, Vector key, size_t count, int64_t *words)
{
    if (!field.texts) {
        if (!vector_flatten(lane->cx, &lane->scratch, &key, count, &key))
            return false;
        add_integers(&key, count, field, words);
        return true;
    }
    uint32_t numbers[VECTOR_CAPACITY];
    if (!(key.shape == VECTOR_DICTIONARY ? number_codes(field.texts, lane, &key, count, numbers)
                                         : number_texts(field.texts, lane->cx, &key, count, numbers)))
        return false;
    add_numbers(numbers, count, field.shift, words);
    return true;
}

const Vector *key_packer_pack(KeyPacker *packer, Lane *lane, const Vector *keys, size_t count)
{
    Vector *packed = scratch_array(lane->cx, &lane->scratch, Vector, packer->packed_count);
    for (size_t i = 0; packed && i < packer->word_count; i++) {
        packed[i] = (Vector){
            PHYSICAL_INT64, VECTOR_FLAT, {allocate_zeroed_in(lane->cx, &lane->scratch, count, sizeof(int64_t))}};
    }
    for (size_t i = 0; i < packer->key_count && !failed(lane->cx); i++) {
        Field field = packer->fields[i];
        if (field.bits == 0)
            packed[field.column] = keys[i];
        else
            add_field(field, lane, keys[i], count, packed[field.column].integers);
    }
    return failed(lane->cx) ? NULL : packed;
}

void key_packer_finish(KeyPacker *packer)
{
    for (size_t i = 0; i < packer->key_count; i++) {
        Texts *texts = packer->fields[i].texts;
        if (texts)
            texts->dictionary =
                (Dictionary){dictionary_new_id(), texts->table->keys->columns[0], (uint32_t)texts->table->keys->count};
    }
}

static bool unpack_field(Field field, Lane *lane, const int64_t *words, size_t count, Vector *key)
{
    uint64_t mask = (UINT64_C(1) << field.bits) - 1;
    if (field.texts) {
        uint32_t *codes = scratch_array(lane->cx, &lane->scratch, uint32_t, count);
        for (size_t i = 0; i < count && codes; i++)
            codes[i] = (uint32_t)((uint64_t)words[i] >> field.shift & mask);
        *key = (Vector){PHYSICAL_STRING, VECTOR_DICTIONARY, {codes}, NULL, &field.texts->dictionary};
        return codes != NULL;
    }
    if (!vector_new(lane->cx, &lane->scratch, PHYSICAL_INT64, count, true, key))
        return false;
    int64_t *restrict values = key->integers;
    uint8_t *restrict nulls = key->nulls;
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = (uint64_t)words[i] >> field.shift & mask;
        values[i] = (int64_t)(field.below + distance);
        nulls[i] = distance == 0;
    }
    vector_drop_unused_nulls(key, count);
    return true;
}

bool key_packer_unpack(const KeyPacker *packer, Lane *lane, const Vector *packed, size_t count, Vector *keys)
{
    for (size_t i = 0; i < packer->key_count; i++) {
        Field field = packer->fields[i];
        if (field.bits == 0)
            keys[i] = packed[field.column];
        else if (!unpack_field(field, lane, packed[field.column].integers, count, &keys[i]))
            return false;
    }
    return true;
}
