/* The keyword table is made from the grammar's own token names, so that a keyword is declared in one place. */
#include "base/buffer.h"
#include "sql/lexer.h"

#include <pthread.h>

enum {
    SLOT_COUNT = 1024
};

typedef struct Slot {
    const char *word;
    uint16_t length, token;
} Slot;

static Slot slots[SLOT_COUNT];
static pthread_once_t slots_once = PTHREAD_ONCE_INIT;

static size_t first_slot(String word)
{
    const unsigned char *letters = (const unsigned char *)word.data;
    return (letters[0] * 131U + letters[word.length / 2] * 37U + letters[word.length - 1] * 7U + word.length * 211) %
           SLOT_COUNT;
}

static void fill_slots(void)
{
    for (int token = FIRST_KEYWORD; token <= LAST_KEYWORD; token++) {
        String word = string_of(token_name(token));
        size_t slot = first_slot(word);
        while (slots[slot].word)
            slot = (slot + 1) % SLOT_COUNT;
        slots[slot] = (Slot){word.data, (uint16_t)word.length, (uint16_t)token};
    }
}

int keyword_find(String word)
{
    pthread_once(&slots_once, fill_slots);
    for (size_t slot = first_slot(word); slots[slot].word; slot = (slot + 1) % SLOT_COUNT)
        if (string_equal(word, (String){slots[slot].word, slots[slot].length}))
            return slots[slot].token;
    return TOKEN_WORD;
}

static bool is_plain_name(String name)
{
    if (name.length == 0 || name.data[0] < 'A' ||
        strspn(name.data, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") < name.length)
        return false;
    int token = keyword_find(name);
    return token == TOKEN_WORD || (token > LAST_CLAUSE_KEYWORD && token != TOKEN_DEFAULT);
}

static const char *enclose(Context *cx, String text, char quote)
{
    char *quoted = scratch_array(cx, &cx->arena, char, 2 * text.length + 3), *next = quoted;
    if (!quoted)
        return NULL;
    *next++ = quote;
    for (size_t i = 0; i < text.length; i++) {
        *next++ = text.data[i];
        if (text.data[i] == quote)
            *next++ = quote;
    }
    *next++ = quote;
    *next = '\0';
    return quoted;
}

const char *sql_quote_name(Context *cx, const char *name)
{
    return is_plain_name(string_of(name)) ? name : enclose(cx, string_of(name), '"');
}

const char *sql_quote_string(Context *cx, String text)
{
    return enclose(cx, text, '\'');
}
