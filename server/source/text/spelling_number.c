#include "base/compiler.h"
#include "shared/ascii.h"
#include "source/text/spelling.h"

/* Each list ends with NULL. */
static const char *const spaces[] = {" ", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", NULL};
static const char *const apostrophes[] = {"'", "\xE2\x80\x99", NULL};
static const char *const minus_signs[] = {"-", "\xE2\x88\x92", NULL};
static const char *const currencies[] = {"$", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5", "\xE2\x82\xB9", NULL};

static String after(String text, size_t count)
{
    return (String){text.data + count, text.length - count};
}

static bool take_front(String *text, const char *const *choices)
{
    for (; *choices && text->length > 0; choices++) {
        if (text->data[0] != **choices)
            continue;
        size_t length = strlen(*choices);
        if (text->length >= length && memcmp(text->data, *choices, length) == 0) {
            *text = after(*text, length);
            return true;
        }
    }
    return false;
}

static bool take_back(String *text, const char *const *choices)
{
    for (; *choices && text->length > 0 && !ascii_is_digit(text->data[text->length - 1]); choices++) {
        size_t length = strlen(*choices);
        if (text->length >= length && memcmp(text->data + text->length - length, *choices, length) == 0) {
            text->length -= length;
            return true;
        }
    }
    return false;
}

static bool take_character(String *text, char wanted)
{
    return take_front(text, (const char *const[]){(const char[]){wanted, '\0'}, NULL});
}

String spelling_trim(String text)
{
    do
        text = ascii_trim(text);
    while (take_front(&text, spaces) || take_back(&text, spaces));
    return text;
}

bool spelling_is_missing(String text)
{
    static const char *const words[] = {"", "\\N", "NULL", "NA", "N/A", "#N/A"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (ascii_equal_ignoring_case(text, string_of(words[i])))
            return true;
    }
    return false;
}

static unsigned take_currency(String *text)
{
    if (text->length == 0 || (ascii_is_digit(text->data[0]) && ascii_is_digit(text->data[text->length - 1])))
        return 0;
    for (unsigned i = 0; currencies[i]; i++) {
        const char *const sign[] = {currencies[i], NULL};
        if (take_front(text, sign) || take_back(text, sign))
            return 1U << i;
    }
    return 0;
}

/* Strips the sign and the currency, and counts the ways in which the number was made negative. */
static int strip_ornaments(String *text, bool *has_plus, unsigned *currency)
{
    int negations = text->length > 2 && text->data[0] == '(' && text->data[text->length - 1] == ')';
    if (negations)
        *text = (String){text->data + 1, text->length - 2};
    negations += take_front(text, minus_signs);
    *has_plus = negations == 0 && take_character(text, '+');
    *currency = take_currency(text);
    if (*currency) {
        *text = spelling_trim(*text);
        negations += take_front(text, minus_signs);
    }
    return negations + take_back(text, minus_signs);
}

static size_t copy_digits(String *text, PlainNumber *number)
{
    size_t count = 0;
    for (; count < text->length && ascii_is_digit(text->data[count]); count++)
        number->text[number->length++] = text->data[count];
    *text = after(*text, count);
    return count;
}

/* The last group has three digits, and those before it all three or, as in India, all two. */
static bool copy_whole_part(String *text, char group_mark, PlainNumber *number)
{
    bool starts_with_zero = text->length > 0 && text->data[0] == '0';
    size_t first = copy_digits(text, number), last = 0, middle = 0;
    number->whole_digits = first;
    while (take_character(text, group_mark) || take_front(text, spaces) || take_front(text, apostrophes)) {
        if (first == 0 || starts_with_zero || (middle > 0 && last != middle))
            return false;
        middle = last;
        last = copy_digits(text, number);
        if (last != 2 && last != 3)
            return false;
        number->whole_digits += last;
    }
    number->looks_like_code = starts_with_zero && first > 1;
    return last == 0 || (last == 3 && first <= (middle ? middle : 3));
}

static bool copy_exponent(String *text, PlainNumber *number)
{
    number->has_exponent = take_character(text, 'e') || take_character(text, 'E');
    if (!number->has_exponent)
        return true;
    number->text[number->length++] = 'e';
    if (take_character(text, '-'))
        number->text[number->length++] = '-';
    else
        take_character(text, '+');
    return copy_digits(text, number) > 0;
}

bool spelling_read_number(String text, char decimal_mark, PlainNumber *number)
{
    bool has_plus;
    int negations = strip_ornaments(&text, &has_plus, &number->currency);
    if (negations > 1 || text.length >= PLAIN_NUMBER_SIZE)
        return false;
    number->text[0] = '-';
    number->length = (size_t)negations;
    number->fraction_digits = 0;
    number->has_fraction = false;
    if (!copy_whole_part(&text, decimal_mark == '.' ? ',' : '.', number))
        return false;
    if (take_character(&text, decimal_mark)) {
        number->text[number->length++] = '.';
        number->fraction_digits = copy_digits(&text, number);
        for (size_t i = 1; i <= number->fraction_digits; i++)
            number->has_fraction |= number->text[number->length - i] != '0';
    }
    number->looks_like_code |= has_plus && number->fraction_digits == 0 && number->whole_digits > 6;
    return number->whole_digits + number->fraction_digits > 0 && copy_exponent(&text, number) && text.length == 0;
}
