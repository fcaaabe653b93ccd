#include "cube/key_code.h"

#include "catalog/model/model.h"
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

/* An error of the data, which counts only if a row has the value: a dictionary may keep those of deleted rows. */
static bool reject_stray(Call *call, size_t row)
{
    return call_reject(call, row, SQLSTATE_BAD_DATA, "a dimension has a value that its table was not known to hold");
}

static bool encode_row(Call *call, size_t row)
{
    const KeyDigit *digit = digit_of(call);
    if (is_null_at(call, 0, row))
        return give_integer(call, row, (digit->radix - 1) * digit->weight);
    uint64_t rank = rank_at(call, row);
    if (rank >= (uint64_t)digit->radix - 1)
        return reject_stray(call, row);
    return give_integer(call, row, (int64_t)rank * digit->weight);
}

VECTORISED static bool encode_integers(Call *call)
{
    const KeyDigit *digit = digit_of(call);
    if (is_constant(call, 0))
        return false;
    const Argument key = call->arguments[0];
    const uint64_t lowest = (uint64_t)digit->lowest, last = (uint64_t)digit->radix - 1,
                   weight = (uint64_t)digit->weight;
    int64_t *restrict out = call->result.integers;
    uint64_t strays = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        uint64_t rank = (uint64_t)key.integers[row] - lowest;
        strays |= (uint64_t)(rank >= last) & (key.nulls[row] ^ 1U);
        out[row] = (int64_t)((key.nulls[row] ? last : rank) * weight);
    }
    return !strays;
}

static KeyDigit *add_digit(Context *cx, KeyCode *code, size_t role, double radix)
{
    double span = (code->digits.count ? code->span : 1) * radix;
    KeyDigit *digit = span < MAX_SPAN && radix < UINT32_MAX ? arena_new(cx, KeyDigit) : NULL;
    if (!digit || !list_push(cx, &code->digits, digit))
        return NULL;
    *digit = (KeyDigit){{"$KEY_DIGIT", "any -> bigint", encode_row, FUNCTION_FAILS | FUNCTION_SEES_NULLS},
                        .radix = (int64_t)radix,
                        .weight = 1,
                        .places = (int64_t)radix,
                        .role = role};
    code->span = span;
    for (size_t i = 0; i + 1 < code->digits.count; i++)
        code->digits.items[i]->weight *= digit->radix;
    return digit;
}

bool key_code_add_integers(Context *cx, KeyCode *code, size_t role, int64_t lowest, int64_t highest)
{
    KeyDigit *digit = add_digit(cx, code, role, (double)((uint64_t)highest - (uint64_t)lowest) + 2);
    if (!digit)
        return false;
    digit->lowest = lowest;
    digit->encoder.batch = encode_integers;
    return true;
}

bool key_code_add_texts(Context *cx, KeyCode *code, size_t role, const Value *values, size_t count)
{
    KeyDigit *digit = add_digit(cx, code, role, (double)count + 1);
    Vector entries;
    if (!digit || !vector_new(cx, &cx->arena, PHYSICAL_STRING, count + 1, true, &entries))
        return false;
    for (size_t i = 0; i <= count; i++)
        vector_set(&entries, i, i < count ? values[i] : (Value){.string = STRING(""), .is_null = true});
    digit->dictionary = (Dictionary){dictionary_new_id(), entries, (uint32_t)count + 1, true};
    return true;
}

static const Expr *call_encoder(Context *cx, const Function *encoder, const Expr *operand)
{
    const Expr **operands = operand ? arena_copy(cx, &operand, 1, sizeof(const Expr *)) : NULL;
    Expr call = {EXPR_CALL, type_with_nullable(type_of(TYPE_BIGINT), false), operands, 1, .function = encoder};
    return operands ? arena_copy(cx, &call, 1, sizeof call) : NULL;
}

static const Expr *add_term(Context *cx, const Expr *sum, const KeyDigit *digit, const Expr *key)
{
    const Expr *term = call_encoder(cx, &digit->encoder, key);
    return sum ? expr_binary(cx, "+", sum, term) : term;
}

const Expr *key_code_role_sum(Context *cx, const KeyCode *code, ExprList keys, size_t role)
{
    const Expr *sum = NULL;
    for (size_t i = 0; i < keys.count; i++)
        if (code->digits.items[i]->role == role)
            sum = add_term(cx, sum, code->digits.items[i], keys.items[i]);
    return failed(cx) ? NULL : sum;
}

const Expr *key_code_other_share(Context *cx, const KeyCode *code, ExprList keys)
{
    const Expr *sum = NULL;
    for (size_t i = 0; i < keys.count; i++)
        if (!code->digits.items[i]->family)
            sum = add_term(cx, sum, code->digits.items[i], keys.items[i]);
    return failed(cx) ? NULL : sum;
}

const Expr *key_code_family_share(Context *cx, const KeyCode *code, const KeyFamily *family, ExprList keys)
{
    return call_encoder(cx, &family->encoder, key_code_role_sum(cx, code, keys, family->role));
}

static bool encode_family_row(Call *call, size_t row)
{
    const KeyFamily *family = (const KeyFamily *)call->function;
    int64_t sum = integer_at(call, 0, row);
    size_t first = 0;
    for (size_t left = family->count; left > 1; left -= left / 2)
        first += family->sums[first + left / 2] <= sum ? left / 2 : 0;
    return family->sums[first] == sum ? give_integer(call, row, family->shares[first]) : reject_stray(call, row);
}

/* Whether the combination differs from the one before it by this digit or an earlier one. With no digit, none does. */
static bool starts_node(const KeyDigit *digit, size_t combination)
{
    if (combination == 0 || !digit)
        return combination == 0;
    const int64_t *sums = digit->family->sums;
    return sums[combination] / digit->weight != sums[combination - 1] / digit->weight;
}

static bool grow_level(Context *cx, KeyDigit *digit)
{
    const KeyFamily *family = digit->family;
    digit->first_children = arena_array(cx, uint32_t, family->count);
    digit->ranks = arena_array(cx, uint32_t, family->count);
    digit->places = 1;
    for (uint32_t i = 0, parents = 0, nodes = 0; i < family->count && !failed(cx); i++) {
        if (starts_node(digit->parent, i))
            digit->first_children[parents++] = nodes;
        if (starts_node(digit, i))
            digit->ranks[nodes++] = (uint32_t)(family->sums[i] / digit->weight % digit->radix);
        digit->places = MAX(digit->places, (int64_t)(nodes - digit->first_children[parents - 1]));
    }
    return !failed(cx);
}

bool key_code_add_family(Context *cx, KeyCode *code, size_t role, const Value *sums, size_t count)
{
    KeyFamily *family = arena_new(cx, KeyFamily);
    if (!family || !list_push(cx, &code->families, family))
        return false;
    *family = (KeyFamily){{"$KEY_FAMILY", "bigint -> bigint", encode_family_row, FUNCTION_FAILS},
                          role,
                          count,
                          arena_array(cx, int64_t, count),
                          arena_array(cx, int64_t, count)};
    for (size_t i = 0; i < count && !failed(cx); i++)
        family->sums[i] = sums[i].integer;
    const KeyDigit *parent = NULL;
    for (size_t i = 0; i < code->digits.count && !failed(cx); i++) {
        KeyDigit *digit = code->digits.items[i];
        if (digit->role != role)
            continue;
        digit->family = family;
        digit->parent = parent;
        parent = grow_level(cx, digit) ? digit : NULL;
    }
    return !failed(cx);
}

static void add_to_shares(const KeyDigit *digit)
{
    int64_t place = 0;
    for (size_t i = 0; i < digit->family->count; i++) {
        place = starts_node(digit->parent, i) ? 0 : place + starts_node(digit, i);
        digit->family->shares[i] += place * digit->stride;
    }
}

void key_code_finish(KeyCode *code)
{
    int64_t stride = 1;
    for (size_t i = code->digits.count; i-- > 0;) {
        KeyDigit *digit = code->digits.items[i];
        digit->stride = stride;
        stride *= digit->places;
        if (digit->family)
            add_to_shares(digit);
        else
            digit->weight = digit->stride;
    }
    code->span = (double)stride;
}

/* Turns each row's place into its rank. `nodes` are the rows' nodes in the family's tree, and move down a level. */
static void descend(const KeyDigit *digit, uint32_t *nodes, uint32_t *places, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        nodes[row] = digit->first_children[nodes[row]] + places[row];
        places[row] = digit->ranks[nodes[row]];
    }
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
    uint32_t *nodes[MODEL_MAX_TABLES] = {0};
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
        if (digit->family && !digit->parent && (nodes[digit->role] = scratch_array(cx, arena, uint32_t, count)))
            memset(nodes[digit->role], 0, count * sizeof(uint32_t));
        if (digit->family && !failed(cx))
            descend(digit, nodes[digit->role], ranks, count);
        if (failed(cx) || !decode_digit(cx, arena, digit, ranks, count, &keys[i]))
            return false;
    }
    return true;
}
