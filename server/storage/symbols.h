/* symbols.h: text compressed against a table of up to 255 symbols of one to eight bytes, after Boncz, Neumann and
 * Leis (FSST, 2020). Each string is compressed alone, so a scan expands only the rows that survive. */
#pragma once
#include "base/context.h"

enum {
    SYMBOL_ESCAPE = 255, /* the next byte stands for itself */
    SYMBOL_MAX_LENGTH = 8
};

/* As it is stored. */
typedef struct SymbolTable {
    uint64_t bytes[256];
    uint8_t lengths[256];
} SymbolTable;

typedef struct SymbolEncoder SymbolEncoder;

/* Learns a table from a sample of the strings. The encoder lives in the arena. Here and below, a string must be
 * readable SYMBOL_MAX_LENGTH bytes past its end. */
MUST_USE SymbolEncoder *symbols_learn(Context *cx, Arena *arena, const String *strings, size_t count);
const SymbolTable *symbols_table(const SymbolEncoder *encoder);
/* Whether the sample shrank enough to be worth expanding. */
bool symbols_pay(const SymbolEncoder *encoder);

/* `out` needs twice the text's length. Returns the length written. */
size_t symbols_compress(const SymbolEncoder *encoder, String text, uint8_t *out);

/* As symbols_expand, for strings that lie end to end, and much faster than one by one. `offsets` has count + 1 places
 * among the codes, from 0, and gets those in `out`. It reads 32 codes more, and `out` needs room for one more. */
void symbols_expand_all(const SymbolTable *table, const uint8_t *codes, int64_t *offsets, size_t count, char *out);

/* The same, but it writes no text, and the offsets that it gives count characters of UTF-8. */
void symbols_count_characters(const SymbolTable *table, const uint8_t *codes, int64_t *offsets, size_t count);

/* `out` needs SYMBOL_MAX_LENGTH bytes for each code. Returns the end of the text. */
static inline char *symbols_expand(const SymbolTable *table, const uint8_t *codes, size_t count, char *restrict out)
{
    for (const uint8_t *end = codes + count; codes < end;) {
        uint8_t code = *codes++;
        if (UNLIKELY(code == SYMBOL_ESCAPE)) {
            *out++ = (char)*codes++;
        } else {
            memcpy(out, &table->bytes[code], SYMBOL_MAX_LENGTH);
            out += table->lengths[code];
        }
    }
    return out;
}
