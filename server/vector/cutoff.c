#include "vector/cutoff.h"

#include "vector/sort_word.h"

static void release(void *cutoff)
{
    buffer_free(&((Cutoff *)cutoff)->latest.text);
}

Cutoff *cutoff_new(Context *cx, Physical physical, SortOrder order)
{
    Cutoff *cutoff = arena_new(cx, Cutoff);
    if (!cutoff)
        return NULL;
    *cutoff = (Cutoff){physical, order.keys[0], order.count > 1, PTHREAD_MUTEX_INITIALIZER, {.text = buffer_for(cx)}};
    return context_defer(cx, release, cutoff) ? cutoff : NULL;
}

static bool assign(Context *cx, Physical physical, CutoffValue *to, Value value, uint64_t version)
{
    if (physical == PHYSICAL_STRING && !value.is_null) {
        to->text.length = 0;
        if (!buffer_append(cx, &to->text, value.string.data, value.string.length))
            return false;
        value.string.data = to->text.data;
    }
    to->value = value;
    to->version = version;
    return true;
}

bool cutoff_tighten(Context *cx, Cutoff *cutoff, Value value)
{
    CutoffValue *latest = &cutoff->latest;
    pthread_mutex_lock(&cutoff->lock);
    bool is_tighter = latest->version == 0 || compare_keys(cutoff->key, cutoff->physical, value, latest->value) < 0;
    bool succeeded = !is_tighter || assign(cx, cutoff->physical, latest, value, latest->version + 1);
    pthread_mutex_unlock(&cutoff->lock);
    return succeeded;
}

bool cutoff_read(Context *cx, Cutoff *cutoff, CutoffValue *copy)
{
    const CutoffValue *latest = &cutoff->latest;
    pthread_mutex_lock(&cutoff->lock);
    bool succeeded =
        copy->version == latest->version || assign(cx, cutoff->physical, copy, latest->value, latest->version);
    pthread_mutex_unlock(&cutoff->lock);
    return succeeded;
}

bool cutoff_admits(const Cutoff *cutoff, const CutoffValue *copy, Value key)
{
    return copy->version == 0 || compare_keys(cutoff->key, cutoff->physical, key, copy->value) < cutoff->keeps_ties;
}

size_t cutoff_select(const Cutoff *cutoff, const CutoffValue *copy, const Vector *keys, size_t count, uint32_t *rows)
{
    /* Most texts are ruled out by their first bytes. */
    bool has_texts =
        keys->physical == PHYSICAL_STRING && keys->shape == VECTOR_FLAT && copy->version != 0 && !copy->value.is_null;
    uint64_t flip = cutoff->key.descending ? UINT64_MAX : 0;
    uint64_t last_word = has_texts ? text_word(copy->value.string, 0) ^ flip : 0;
    const uint8_t *nulls = vector_nulls(keys);
    size_t kept = 0;
    for (uint32_t row = 0; row < count; row++) {
        if (has_texts && !nulls[row] && (text_word(keys->strings[row], 0) ^ flip) > last_word)
            continue;
        if (cutoff_admits(cutoff, copy, vector_get(keys, row)))
            rows[kept++] = row;
    }
    return kept;
}
