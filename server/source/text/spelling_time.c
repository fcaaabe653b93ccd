#include "shared/ascii.h"
#include "source/text/spelling.h"

enum {
    CENTURY_PIVOT = 69,
    MAX_TIME_LENGTH = 40
};

static const char *const month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                          "July",    "August",   "September", "October", "November", "December"};
static const char *const day_names[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

typedef enum HalfDay {
    HALF_DAY_UNNAMED,
    HALF_DAY_AM,
    HALF_DAY_PM
} HalfDay;

/* A number, or a month's name. */
typedef struct DatePart {
    int32_t value;
    size_t digits; /* 0 for a name */
} DatePart;

static String take_while(String *text, bool (*belongs)(char))
{
    size_t count = 0;
    while (count < text->length && belongs(text->data[count]))
        count++;
    *text = (String){text->data + count, text->length - count};
    return (String){text->data - count, count};
}

/* Bytes past ASCII stand between the parts of 2024年3月4日. */
static bool is_separator(char c)
{
    return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ' || (unsigned char)c >= 0x80;
}

static bool is_gap(char c)
{
    return c == ' ' || c == ',' || c == 'T' || (unsigned char)c >= 0x80;
}

/* The number, from 1, of the name that the word starts; 0 if there is none. */
static int32_t find_name(String word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && word.length >= 3; i++) {
        if (word.length <= strlen(names[i]) && ascii_equal_ignoring_case(word, (String){names[i], word.length}))
            return (int32_t)i + 1;
    }
    return 0;
}

static void skip_ordinal_suffix(String *text)
{
    static const char *const suffixes[] = {"st", "nd", "rd", "th"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text->length > 2 && memcmp(text->data, suffixes[i], 2) == 0)
            *text = (String){text->data + 2, text->length - 2};
    }
}

static bool take_part(String *text, DatePart *part)
{
    String digits = take_while(text, ascii_is_digit);
    *part = (DatePart){0, digits.length};
    if (digits.length == 0) {
        part->value = find_name(take_while(text, ascii_is_letter), month_names, COUNT_OF(month_names));
        return part->value > 0;
    }
    for (size_t i = 0; i < MIN(digits.length, (size_t)8); i++)
        part->value = part->value * 10 + (digits.data[i] - '0');
    skip_ordinal_suffix(text);
    return digits.length <= 8;
}

static bool make_date(DatePart year, DatePart month, DatePart day, CivilDate *date)
{
    if (year.digits == 2)
        year.value += year.value < CENTURY_PIVOT ? 2000 : 1900;
    *date = (CivilDate){year.value, month.value, day.value};
    return (year.digits == 2 || year.digits == 4) && month.digits <= 2 && day.digits >= 1 && day.digits <= 2;
}

/* The order that the spelling itself shows, or else the one given. */
static DateOrder order_of(const DatePart parts[3], char separator, DateOrder given)
{
    if (parts[0].digits == 4)
        return DATE_ORDER_YMD;
    if (parts[0].digits == 0)
        return DATE_ORDER_MDY;
    if (parts[1].digits == 0)
        return given == DATE_ORDER_YMD && parts[2].digits == 2 ? given : DATE_ORDER_DMY;
    return given == DATE_ORDER_UNSETTLED && separator == '.' && parts[2].digits == 4 ? DATE_ORDER_DMY : given;
}

static bool take_date(String *text, DateOrder order, CivilDate *date)
{
    String rest = *text;
    if (find_name(take_while(&rest, ascii_is_letter), day_names, COUNT_OF(day_names))) {
        take_while(&rest, is_separator);
        *text = rest;
    }
    DatePart parts[3];
    if (!take_part(text, &parts[0]))
        return false;
    if (parts[0].digits == 8) {
        *date = (CivilDate){parts[0].value / 10000, parts[0].value / 100 % 100, parts[0].value % 100};
        return true;
    }
    String separator = take_while(text, is_separator);
    if (!take_part(text, &parts[1]))
        return false;
    take_while(text, is_separator);
    if (!take_part(text, &parts[2]))
        return false;
    switch (order_of(parts, separator.length ? separator.data[0] : ' ', order)) {
    case DATE_ORDER_DMY:
        return make_date(parts[2], parts[1], parts[0], date);
    case DATE_ORDER_MDY:
        return make_date(parts[2], parts[0], parts[1], date);
    case DATE_ORDER_YMD:
        return make_date(parts[0], parts[1], parts[2], date);
    default:
        return false;
    }
}

static bool is_clock_character(char c)
{
    return ascii_is_digit(c) || c == ':' || c == '.';
}

/* Chinese, Japanese and Korean name the half of the day before the time. */
static HalfDay half_day_in(String gap)
{
    static const struct {
        const char *word;
        HalfDay half;
    } words[] = {{"上午", HALF_DAY_AM}, {"早上", HALF_DAY_AM}, {"凌晨", HALF_DAY_AM}, {"午前", HALF_DAY_AM},
                 {"오전", HALF_DAY_AM}, {"下午", HALF_DAY_PM}, {"傍晚", HALF_DAY_PM}, {"晚上", HALF_DAY_PM},
                 {"午後", HALF_DAY_PM}, {"오후", HALF_DAY_PM}};
    for (size_t i = 0; gap.length > 1 && i < COUNT_OF(words); i++) {
        if (memmem(gap.data, gap.length, words[i].word, strlen(words[i].word)))
            return words[i].half;
    }
    return HALF_DAY_UNNAMED;
}

static HalfDay take_half_day(String *text)
{
    String rest = spelling_trim(*text), word = take_while(&rest, ascii_is_letter);
    bool is_afternoon = ascii_equal_ignoring_case(word, STRING("PM"));
    if (!is_afternoon && !ascii_equal_ignoring_case(word, STRING("AM")))
        return HALF_DAY_UNNAMED;
    *text = rest;
    return is_afternoon ? HALF_DAY_PM : HALF_DAY_AM;
}

/* `half` is what stood before the time. */
static bool take_time(String *text, HalfDay half, int64_t *time)
{
    if (!parse_gave_value(parse_time(take_while(text, is_clock_character), time)))
        return false;
    if (half == HALF_DAY_UNNAMED)
        half = take_half_day(text);
    if (half == HALF_DAY_UNNAMED)
        return true;
    int64_t hour = *time / MICROS_PER_HOUR;
    *time += ((half == HALF_DAY_PM) - (hour == 12)) * 12 * MICROS_PER_HOUR;
    return hour >= 1 && hour <= 12;
}

bool spelling_read_time(String text, int64_t *time)
{
    String gap = take_while(&text, is_gap);
    HalfDay half = half_day_in(gap);
    return (gap.length == 0 || half != HALF_DAY_UNNAMED) && take_time(&text, half, time) && text.length == 0;
}

static bool read_zone(String zone, ZoneOffset *offset)
{
    static const char midnight[] = "1970-01-01 00:00";
    char text[sizeof midnight + MAX_TIME_LENGTH];
    int64_t zero;
    if (ascii_equal_ignoring_case(zone, STRING("GMT")))
        zone = STRING("Z");
    if (zone.length > MAX_TIME_LENGTH || zone.data[0] == ':' || ascii_is_digit(zone.data[0]))
        return false;
    memcpy(mempcpy(text, midnight, sizeof midnight - 1), zone.data, zone.length);
    return parse_timestamp((String){text, sizeof midnight - 1 + zone.length}, &zero, offset) == PARSE_OK;
}

bool spelling_read_timestamp(String text, DateOrder order, SpelledTime *time)
{
    CivilDate date;
    int64_t time_of_day = 0;
    if (!take_date(&text, order, &date) || !civil_date_is_valid(date))
        return false;
    HalfDay half = half_day_in(take_while(&text, is_gap));
    *time = (SpelledTime){.has_time = text.length > 0};
    if (time->has_time && !take_time(&text, half, &time_of_day))
        return false;
    time->timestamp = date_from_civil(date) * MICROS_PER_DAY + time_of_day;
    text = ascii_trim(text);
    return text.length == 0 || read_zone(text, &time->offset);
}
