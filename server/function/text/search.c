#include "function/text/search.h"

#include "shared/macros.h"

enum {
    BLOCK = 16,
    LONGEST_SHORT_NEEDLE = 32 /* past this, memmem's bound on the worst case matters more than its set-up */
};

typedef char Block __attribute__((vector_size(BLOCK)));

static inline Block load_block(const char *at)
{
    Block block;
    memcpy(&block, at, sizeof block);
    return block;
}

/* Tries a block of starts at once by the needle's first and last bytes, and compares only where both agree. */
static inline size_t find_in_block(const char *text, size_t first, String needle)
{
    Block hits = (load_block(text + first) == needle.data[0]) &
                 (load_block(text + first + needle.length - 1) == needle.data[needle.length - 1]);
    uint64_t halves[2];
    memcpy(halves, &hits, sizeof halves);
    if (!(halves[0] | halves[1]))
        return NOT_FOUND;
    for (size_t half = 0; half < 2; half++) {
        for (uint64_t bits = halves[half] & UINT64_C(0x0101010101010101); bits; bits &= bits - 1) {
            size_t start = first + 8 * half + (size_t)__builtin_ctzll(bits) / 8;
            if (needle.length == 2 || memcmp(text + start, needle.data, needle.length) == 0)
                return start;
        }
    }
    return NOT_FOUND;
}

size_t string_find(String text, size_t from, String needle)
{
    if (needle.length == 0 || text.length - from < needle.length)
        return needle.length == 0 ? from : NOT_FOUND;
    if (needle.length == 1 || needle.length > LONGEST_SHORT_NEEDLE) {
        const char *found = needle.length == 1
                                ? memchr(text.data + from, needle.data[0], text.length - from)
                                : memmem(text.data + from, text.length - from, needle.data, needle.length);
        return found ? (size_t)(found - text.data) : NOT_FOUND;
    }
    size_t end = text.length - needle.length + 1;
    if (end - from < BLOCK) {
        for (size_t start = from; start < end; start++)
            if ((text.data[start] == needle.data[0]) & (text.data[start + 1] == needle.data[1]) &&
                memcmp(text.data + start, needle.data, needle.length) == 0)
                return start;
        return NOT_FOUND;
    }
    for (; from + BLOCK < end; from += BLOCK) {
        size_t found = find_in_block(text.data, from, needle);
        if (found != NOT_FOUND)
            return found;
    }
    return find_in_block(text.data, end - BLOCK, needle);
}

bool strings_span(const String *texts, size_t count, String *span)
{
    enum {
        MAX_GAP = 7 /* room for a length or for alignment */
    };
    uintptr_t gaps = 0;
    for (size_t i = 1; i < count; i++)
        gaps |= (uintptr_t)texts[i].data - ((uintptr_t)texts[i - 1].data + texts[i - 1].length);
    if (count == 0 || gaps > MAX_GAP || !texts[0].data)
        return false;
    *span = (String){texts[0].data, (size_t)(texts[count - 1].data - texts[0].data) + texts[count - 1].length};
    return true;
}

/* Flags the starts at which the needle's first, middle and last bytes are in place. */
SIMD_CLONES static void flag_candidates(const char *text, size_t count, String needle, uint8_t *restrict flags)
{
    size_t middle = needle.length / 2, last = needle.length - 1;
    char a = needle.data[0], b = needle.data[middle], c = needle.data[last];
    for (size_t i = 0; i < count; i++)
        flags[i] = (text[i] == a) & (text[i + middle] == b) & (text[i + last] == c);
}

/* Tells `take` of each place where the needle may start, in order, that leaves it room within one text. */
static inline __attribute__((always_inline)) void for_candidates(const String *texts, String span, String needle,
                                                                 void (*take)(void *, size_t row, const char *start),
                                                                 void *argument)
{
    uint8_t flags[4096];
    size_t row = 0, starts = span.length < needle.length ? 0 : span.length - needle.length + 1;
    for (size_t first = 0; first < starts; first += sizeof flags) {
        size_t length = MIN(starts - first, sizeof flags);
        flag_candidates(span.data + first, length, needle, flags);
        for (const uint8_t *flag = flags; (flag = memchr(flag, 1, length - (size_t)(flag - flags))); flag++) {
            const char *start = span.data + first + (flag - flags);
            while (texts[row].data + texts[row].length < start + needle.length)
                row++;
            if (start >= texts[row].data)
                take(argument, row, start);
        }
    }
}

typedef struct Finding {
    String needle;
    int64_t *found;
} Finding;

static void note_row(void *argument, size_t row, const char *start)
{
    const Finding *finding = argument;
    if (!finding->found[row])
        finding->found[row] = memcmp(start, finding->needle.data, finding->needle.length) == 0;
}

void strings_find(const String *texts, size_t count, String span, String needle, int64_t *found)
{
    memset(found, 0, count * sizeof *found);
    for_candidates(texts, span, needle, note_row, &(Finding){needle, found});
}

typedef struct Replacing {
    String needle, other;
    const char *copied; /* the span is in the output up to here */
    char *out;
    String *results; /* whose lengths follow the replacements */
} Replacing;

static void replace_match(void *argument, size_t row, const char *start)
{
    Replacing *replacing = argument;
    if (start < replacing->copied || memcmp(start, replacing->needle.data, replacing->needle.length) != 0)
        return;
    replacing->out = mempcpy(replacing->out, replacing->copied, (size_t)(start - replacing->copied));
    replacing->out = append_string(replacing->out, replacing->other);
    replacing->copied = start + replacing->needle.length;
    replacing->results[row].length += replacing->other.length - replacing->needle.length;
}

void strings_replace(const String *texts, size_t count, String span, String needle, String other, char *out,
                     String *results)
{
    memcpy(results, texts, count * sizeof *results);
    Replacing replacing = {needle, other, span.data, out, results};
    for_candidates(texts, span, needle, replace_match, &replacing);
    memcpy(replacing.out, replacing.copied, (size_t)(span.data + span.length - replacing.copied));
    ptrdiff_t shift = 0;
    for (size_t row = 0; row < count; row++) {
        results[row].data = out + (texts[row].data - span.data + shift);
        shift += (ptrdiff_t)results[row].length - (ptrdiff_t)texts[row].length;
    }
}
