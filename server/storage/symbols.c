#include "storage/symbols.h"

#include <stdlib.h>

#include "base/hash.h"
#include "shared/utf8.h"
#include "vector/packing.h"

enum {
    LONG_SLOT_BITS = 11,
    SAMPLE_BYTES = 32 << 10,
    SAMPLE_PIECE_BYTES = 512,
    MAX_SAMPLE_PIECES = 8192,
    CANDIDATE_SLOTS = 1 << 17, /* each byte of the sample proposes at most three */
    ROUNDS = 5,
    WINDOW_CODES = 2048
};

/* A symbol's length times 256, plus its code. */
typedef uint16_t Match;

typedef struct LongSymbol {
    uint64_t bytes, mask;
    Match match; /* 0 in an empty slot, whose mask and bytes match nothing */
} LongSymbol;

struct SymbolEncoder {
    SymbolTable table;
    LongSymbol longs[1 << LONG_SLOT_BITS]; /* of three bytes or more: at most one for each hash of the first three */
    Match pairs[1 << 16];                  /* by the next two bytes: the best symbol of one or two */
    Match singles[256];
    size_t sample_size, compressed_size;
};

typedef struct Candidate {
    uint64_t bytes;
    uint32_t length, gain;
} Candidate;

static inline size_t long_slot(uint64_t word)
{
    return (uint32_t)((word & 0xFFFFFF) * 0x9E3779B1U) >> (32 - LONG_SLOT_BITS);
}

static inline uint64_t load_word(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static inline Match longest_match(const SymbolEncoder *encoder, uint64_t word, size_t left)
{
    const LongSymbol *symbol = &encoder->longs[long_slot(word)];
    Match pair = encoder->pairs[word & 0xFFFF];
    Match match = (word & symbol->mask) == symbol->bytes ? symbol->match : pair;
    if (UNLIKELY(match >> 8 > left))
        match = left >= 2 ? pair : encoder->singles[word & 0xFF];
    return match;
}

size_t symbols_compress(const SymbolEncoder *encoder, String text, uint8_t *out)
{
    uint8_t *next = out;
    for (size_t at = 0; at < text.length;) {
        uint64_t word = load_word(text.data + at);
        Match match = longest_match(encoder, word, text.length - at);
        next[0] = (uint8_t)match;
        next[1] = (uint8_t)word;
        next += 1 + ((uint8_t)match == SYMBOL_ESCAPE);
        at += match >> 8;
    }
    return (size_t)(next - out);
}

/* A piece of a run of codes. It is expanded in separate passes, since a loop that both measured and copied would have
 * each store wait for the length before it. No branch depends on where a string ends. */
typedef struct Window {
    const uint8_t *codes;
    size_t count;
    bool is_escaped;                       /* whether the next window starts with a literal */
    uint8_t sizes[WINDOW_CODES + 32];      /* of each code's text; once it is copied, of that before it in its group */
    uint16_t starts[WINDOW_CODES / 8 + 1]; /* of the text of each group of eight codes */
    uint16_t literals[WINDOW_CODES / 2 + 1];
    size_t literal_count;
} Window;

static void measure_codes(const uint8_t *code_sizes, Window *window)
{
    const uint8_t *codes = window->codes;
    uint8_t *restrict sizes = window->sizes;
    size_t count = window->count, at = 0;
    packing->translate(code_sizes, codes, count, sizes);
    memset(sizes + count, 0, 8);
    for (window->literal_count = 0; at < count;) {
        if (window->is_escaped) {
            window->literals[window->literal_count++] = (uint16_t)at;
            sizes[at++] = 1;
        }
        const uint8_t *escape = memchr(codes + at, SYMBOL_ESCAPE, count - at);
        window->is_escaped = escape != NULL;
        at = escape ? (size_t)(escape - codes) + 1 : count;
    }
}

static size_t text_before(const Window *window, size_t code)
{
    return (size_t)window->starts[code / 8] + window->sizes[code];
}

/* With no `out`, it only adds up the sizes. */
static ALWAYS_INLINE void place_symbols(const SymbolTable *table, Window *window, char *restrict out)
{
    const uint8_t *codes = window->codes;
    size_t length = 0;
    for (size_t group = 0, last = window->count / 8; group <= last; group++) {
        uint64_t ends = load_word((const char *)window->sizes + 8 * group) * 0x0101010101010101, starts = ends << 8;
        uint64_t symbols[8];
        for (size_t i = 0; i < 8 && out; i++)
            symbols[i] = table->bytes[codes[8 * group + i]];
        for (size_t i = 0; i < 8 && out; i++)
            memcpy(out + length + (uint8_t)(starts >> 8 * i), &symbols[i], SYMBOL_MAX_LENGTH);
        memcpy(window->sizes + 8 * group, &starts, sizeof starts);
        window->starts[group] = (uint16_t)length;
        length += ends >> 56;
    }
}

static void copy_text(const SymbolTable *table, Window *window, char *out)
{
    place_symbols(table, window, out);
    for (size_t i = 0; i < window->literal_count; i++)
        out[text_before(window, window->literals[i])] = (char)window->codes[window->literals[i]];
}

static void count_characters(Window *window)
{
    for (size_t i = 0; i < window->literal_count; i++)
        window->sizes[window->literals[i]] = !utf8_is_continuation((char)window->codes[window->literals[i]]);
    place_symbols(NULL, window, NULL);
}

static void pass_windows(const SymbolTable *table, const uint8_t *code_sizes, const uint8_t *codes, int64_t *offsets,
                         size_t count, char *out)
{
    Window window;
    window.is_escaped = false;
    for (int64_t first = 0, length = 0, total = offsets[count], *next = offsets + 1; next <= offsets + count;
         first += WINDOW_CODES) {
        window.codes = codes + first;
        window.count = (size_t)MIN(total - first, WINDOW_CODES);
        measure_codes(code_sizes, &window);
        if (out)
            copy_text(table, &window, out + length);
        else
            count_characters(&window);
        for (; next <= offsets + count && *next <= first + (int64_t)window.count; next++)
            *next = length + (int64_t)text_before(&window, (size_t)(*next - first));
        length += (int64_t)text_before(&window, window.count);
    }
}

void symbols_expand_all(const SymbolTable *table, const uint8_t *codes, int64_t *offsets, size_t count, char *out)
{
    pass_windows(table, table->lengths, codes, offsets, count, out);
}

void symbols_count_characters(const SymbolTable *table, const uint8_t *codes, int64_t *offsets, size_t count)
{
    uint8_t characters[COUNT_OF(table->lengths)];
    for (size_t code = 0; code < sizeof characters; code++)
        characters[code] = (uint8_t)utf8_length((String){(const char *)&table->bytes[code], table->lengths[code]});
    pass_windows(table, characters, codes, offsets, count, NULL);
}

/* Takes the candidates in order, passing over long ones whose slot is taken. */
static void install(SymbolEncoder *encoder, const Candidate *candidates, size_t count)
{
    SymbolTable *table = memset(&encoder->table, 0, sizeof encoder->table);
    for (size_t i = 0; i < COUNT_OF(encoder->longs); i++)
        encoder->longs[i] = (LongSymbol){.bytes = 1};
    for (size_t byte = 0; byte < 256; byte++)
        encoder->singles[byte] = 1 << 8 | SYMBOL_ESCAPE;
    size_t used = 0;
    for (size_t i = 0; i < count && used < SYMBOL_ESCAPE; i++) {
        Candidate candidate = candidates[i];
        Match match = (Match)(candidate.length << 8 | used);
        LongSymbol *slot = &encoder->longs[long_slot(candidate.bytes)];
        if (candidate.length > 2 && slot->match)
            continue;
        if (candidate.length > 2)
            *slot = (LongSymbol){candidate.bytes, low_bits(8 * (size_t)candidate.length), match};
        else if (candidate.length == 1)
            encoder->singles[candidate.bytes] = match;
        table->bytes[used] = candidate.bytes;
        table->lengths[used++] = (uint8_t)candidate.length;
    }
    for (size_t second = 0; second < 256; second++)
        memcpy(&encoder->pairs[second << 8], encoder->singles, sizeof encoder->singles);
    for (size_t code = 0; code < used; code++) {
        if (table->lengths[code] == 2)
            encoder->pairs[table->bytes[code]] = (Match)(2 << 8 | code);
    }
}

static void propose(Candidate *slots, const char *text, size_t length)
{
    length = MIN(length, (size_t)SYMBOL_MAX_LENGTH);
    uint64_t bytes = load_word(text) & low_bits(8 * length);
    size_t slot = hash_word(bytes + length) % CANDIDATE_SLOTS;
    while (slots[slot].length && (slots[slot].bytes != bytes || slots[slot].length != length))
        slot = (slot + 1) % CANDIDATE_SLOTS;
    /* A byte without a symbol costs two, so single bytes are worth more than their length. */
    slots[slot] = (Candidate){bytes, (uint32_t)length, slots[slot].gain + (length == 1 ? 4 : (uint32_t)length)};
}

/* Proposes each symbol that the table uses on the piece, its first byte, and its join with the one before. */
static void propose_from(const SymbolEncoder *encoder, String piece, bool join, Candidate *slots)
{
    for (size_t at = 0, previous = 0; at < piece.length;) {
        size_t length = longest_match(encoder, load_word(piece.data + at), piece.length - at) >> 8;
        propose(slots, piece.data + at, length);
        if (join && length > 1)
            propose(slots, piece.data + at, 1);
        if (join && previous > 0 && previous < SYMBOL_MAX_LENGTH)
            propose(slots, piece.data + at - previous, previous + length);
        previous = length;
        at += length;
    }
}

static int by_gain(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? -1 : 1) : (int)a->length - (int)b->length;
}

static void improve(SymbolEncoder *encoder, const String *pieces, size_t count, bool join, Candidate *slots)
{
    memset(slots, 0, CANDIDATE_SLOTS * sizeof *slots);
    for (size_t i = 0; i < count; i++)
        propose_from(encoder, pieces[i], join, slots);
    size_t kept = 0;
    for (size_t slot = 0; slot < CANDIDATE_SLOTS; slot++) {
        if (slots[slot].gain > 2 * slots[slot].length)
            slots[kept++] = slots[slot];
    }
    qsort(slots, kept, sizeof *slots, by_gain);
    install(encoder, slots, kept);
}

static size_t take_sample(const String *strings, size_t count, String *pieces, size_t *bytes)
{
    size_t taken = 0;
    for (*bytes = 0; taken < MAX_SAMPLE_PIECES && *bytes < SAMPLE_BYTES; taken++) {
        uint64_t random = hash_word(taken + 1);
        String text = strings[random % count];
        size_t skipped = (random >> 32) % (text.length / SAMPLE_PIECE_BYTES + 1) * SAMPLE_PIECE_BYTES;
        pieces[taken] = (String){text.data + skipped, MIN(text.length - skipped, (size_t)SAMPLE_PIECE_BYTES)};
        *bytes += pieces[taken].length;
    }
    return taken;
}

SymbolEncoder *symbols_learn(Context *cx, Arena *arena, const String *strings, size_t count)
{
    SymbolEncoder *encoder = scratch_array(cx, arena, SymbolEncoder, 1);
    String *pieces = scratch_array(cx, arena, String, MAX_SAMPLE_PIECES);
    Candidate *slots = scratch_array(cx, arena, Candidate, CANDIDATE_SLOTS);
    if (!encoder || !pieces || !slots)
        return NULL;
    size_t piece_count = take_sample(strings, count, pieces, &encoder->sample_size);
    install(encoder, slots, 0);
    for (int round = 1; round <= ROUNDS; round++)
        improve(encoder, pieces, piece_count, round < ROUNDS, slots);
    uint8_t codes[2 * SAMPLE_PIECE_BYTES];
    encoder->compressed_size = 0;
    for (size_t i = 0; i < piece_count; i++)
        encoder->compressed_size += symbols_compress(encoder, pieces[i], codes);
    return encoder;
}

const SymbolTable *symbols_table(const SymbolEncoder *encoder)
{
    return &encoder->table;
}

bool symbols_pay(const SymbolEncoder *encoder)
{
    return 5 * encoder->compressed_size < 4 * encoder->sample_size;
}
