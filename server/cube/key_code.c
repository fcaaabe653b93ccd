#include "cube/key_code.h"

#include "function/call.h"

#include <stdlib.h>

#define MAX_SPAN 4e18

static const KeyDigit *digit_of(const Call *call)
{
    return (const KeyDigit *)call->function;
}

static int compare_texts(const void *a, const void *b)
{
    return string_compare(*(const String *)a, *(const String *)b);
}

static uint64_t rank_at(const Call *call, size_t row)
{
    const KeyDigit *digit = digit_of(call);
    const String *texts = digit->dictionary.entries.strings;
    if (!texts)
        return (uint64_t)integer_at(call, 0, row) - (uint64_t)digit->lowest;
    String text = text_at(call, 0, row);
    const String *found = bsearch(&text, texts, (size_t)digit->radix - 1, sizeof text, compare_texts);
    return found ? (uint64_t)(found - texts) : UINT64_MAX;
}

static bool encode_row(Call *call, size_t row)
{
    const KeyDigit *digit = digit_of(call);
    if (is_null_at(call, 0, row))
        return give_integer(call, row, (digit->radix - 1) * digit->stride);
    uint64_t rank = rank_at(call, row);
    if (rank >= (uint64_t)digit->radix - 1)
        return call_reject(call, row, SQLSTATE_GENERAL, "a dimension has a value that its table was not known to hold");
    return give_integer(call, row, (int64_t)rank * digit->stride);
}

VECTORISED static bool encode_integers(Call *call)
{
    const KeyDigit *digit = digit_of(call);
    if (is_constant(call, 0))
        return false;
    const Argument key = call->arguments[0];
    const uint64_t lowest = (uint64_t)digit->lowest, last = (uint64_t)digit->radix - 1,
                   stride = (uint64_t)digit->stride;
    int64_t *restrict out = call->result.integers;
    uint64_t strays = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        uint64_t rank = (uint64_t)key.integers[row] - lowest;
        strays |= (uint64_t)(rank >= last) & (key.nulls[row] ^ 1U);
        out[row] = (int64_t)((key.nulls[row] ? last : rank) * stride);
    }
    return !strays;
}

static KeyDigit *add_digit(Context *cx, KeyCode *code, double radix)
{
    double span = (code->digits.count ? code->span : 1) * radix;
    KeyDigit *digit = span < MAX_SPAN && radix < UINT32_MAX ? arena_new(cx, KeyDigit) : NULL;
    if (!digit || !list_push(cx, &code->digits, digit))
        return NULL;
    *digit = (KeyDigit){
        {"$KEY_DIGIT", "any -> bigint", encode_row, FUNCTION_SEES_NULLS}, .radix = (int64_t)radix, .stride = 1};
    code->span = span;
    for (size_t i = 0; i + 1 < code->digits.count; i++)
        code->digits.items[i]->stride *= digit->radix;
    return digit;
}

bool key_code_add_integers(Context *cx, KeyCode *code, int64_t lowest, int64_t highest)
{
    KeyDigit *digit = add_digit(cx, code, (double)((uint64_t)highest - (uint64_t)lowest) + 2);
    if (!digit)
        return false;
    digit->lowest = lowest;
    digit->encoder.batch = encode_integers;
    return true;
}

bool key_code_add_texts(Context *cx, KeyCode *code, const Value *values, size_t count)
{
    KeyDigit *digit = add_digit(cx, code, (double)count + 1);
    Vector entries;
    if (!digit || !vector_new(cx, &cx->arena, PHYSICAL_STRING, count + 1, true, &entries))
        return false;
    for (size_t i = 0; i <= count; i++)
        vector_set(&entries, i, i < count ? values[i] : (Value){.string = STRING(""), .is_null = true});
    digit->dictionary = (Dictionary){dictionary_new_id(), entries, (uint32_t)count + 1, true};
    return true;
}

const Expr *key_code_expr(Context *cx, const KeyCode *code, ExprList keys)
{
    const Expr *sum = NULL;
    for (size_t i = 0; i < keys.count && !failed(cx); i++) {
        Expr digit = {EXPR_CALL, type_with_nullable(type_of(TYPE_BIGINT), false), &keys.items[i], 1,
                      .function = &code->digits.items[i]->encoder};
        const Expr *term = arena_copy(cx, &digit, 1, sizeof digit);
        sum = sum ? expr_binary(cx, "+", sum, term) : term;
    }
    return failed(cx) ? NULL : sum;
}

static bool decode_digit(Context *cx, Arena *arena, const KeyDigit *digit, uint32_t *ranks, size_t count, Vector *key)
{
    if (digit->dictionary.id) {
        *key = (Vector){PHYSICAL_STRING, VECTOR_DICTIONARY, {ranks}, NULL, &digit->dictionary};
        return true;
    }
    if (!vector_new(cx, arena, PHYSICAL_INT64, count, true, key))
        return false;
    for (size_t row = 0; row < count; row++) {
        key->nulls[row] = ranks[row] == digit->radix - 1;
        key->integers[row] = key->nulls[row] ? digit->lowest : digit->lowest + ranks[row];
    }
    key->nulls = memchr(key->nulls, 1, count) ? key->nulls : NULL;
    return true;
}

/* In sorted codes the leading digits seldom change, which saves most of the divisions. */
bool key_code_decode(Context *cx, Arena *arena, const KeyCode *code, const Vector *codes, size_t count, Vector *keys)
{
    Vector flat;
    int64_t rest[VECTOR_CAPACITY];
    if (!vector_flatten(cx, arena, codes, count, &flat))
        return false;
    memcpy(rest, flat.integers, count * sizeof *rest);
    for (size_t i = 0; i < code->digits.count; i++) {
        const KeyDigit *digit = code->digits.items[i];
        uint32_t *ranks = scratch_array(cx, arena, uint32_t, count);
        int64_t rank = 0;
        for (size_t row = 0; ranks && row < count; row++) {
            if ((uint64_t)(rest[row] - rank * digit->stride) >= (uint64_t)digit->stride)
                rank = rest[row] / digit->stride;
            rest[row] -= rank * digit->stride;
            ranks[row] = (uint32_t)rank;
        }
        if (!ranks || !decode_digit(cx, arena, digit, ranks, count, &keys[i]))
            return false;
    }
    return true;
}
