/* generate_weblog.c: writes the web log that weblog.sql describes, with skewed visitors, pages and phrases. */
#include "sample/generator.h"

#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_PER_SCALE = 2000000,
    MAX_SCALE = 1000,
    FIRST_DAY = 60, /* 1 March 2024 */
    DAY_SECONDS = 86400,
    DAY_COUNT = 31,
    HITS_PER_VISIT = 3,
    WORD_COUNT = 12 * 11 * 13,
};

static const char *const onsets[] = {"ba", "cor", "di", "fen", "gra", "hol", "ki", "lum", "mo", "nor", "pe", "qua"};
static const char *const stems[] = {"san", "tor", "vi", "wel", "xa", "yon", "zu", "ber", "ca", "dun", "eth"};
static const char *const endings[] = {"", "s", "ing", "er", "ly", "ion", "al", "ist", "ic", "ed", "or", "um", "ia"};
static const char *const browsers[] = {"Chrome", "Chrome", "Chrome", "Safari", "Firefox", "Edge", "Opera"};
static const char *const systems[] = {"Android", "iOS", "Windows", "Windows", "macOS", "Linux"};
static const int failures[] = {301, 304, 404, 404, 500};
static const int widths[] = {360, 390, 1280, 1366, 1920, 2560};
static const int heights[] = {720, 768, 844, 1080, 1440};

#define PICK(array, number) ((array)[(number) % LENGTH_OF(array)])

typedef struct Text {
    char letters[64];
} Text;

typedef struct Generator {
    int64_t row_count;
    Text words[WORD_COUNT], days[DAY_COUNT];
    Random random;
    CsvWriter csv;
} Generator;

typedef struct Visitor {
    int64_t id, region;
    bool is_mobile;
} Visitor;

/* From 1 to below `size`. Small numbers are the likeliest, and the tail is long. */
static int64_t skewed(Random *random, int64_t size)
{
    const int64_t steps = 1000000007;
    return (int64_t)pow((double)size, sqrt((double)random_between(random, 0, steps - 1) / (double)steps));
}

static const char *word(const Generator *generator, int64_t number)
{
    return PICK(generator->words, number).letters;
}

static Text phrase(const Generator *generator, int64_t number, const char *gap)
{
    Text text;
    char *end = stpcpy(stpcpy(text.letters, word(generator, number)), gap);
    end = stpcpy(stpcpy(end, word(generator, number / WORD_COUNT + number * 7)), gap);
    stpcpy(end, word(generator, number * 31 + number / 97));
    return text;
}

static Visitor draw_visitor(Generator *generator)
{
    Random own = {(uint64_t)skewed(&generator->random, generator->row_count / 4)};
    int64_t id = random_between(&own, 0, 4000000000000000000);
    return (Visitor){id, skewed(&own, 3000), id / 7 % LENGTH_OF(systems) < 2};
}

/* From the hit's id to the visitor's address. */
static void write_visit(Generator *generator, int64_t row, Visitor visitor)
{
    CsvWriter *csv = &generator->csv;
    int second = (int)(row * DAY_COUNT * DAY_SECONDS / generator->row_count);
    const char *day = generator->days[second / DAY_SECONDS].letters;
    csv_integer(csv, random_between(&generator->random, 0, 9000000000000000000));
    csv_format(csv, "%s %02d:%02d:%02d,%s", day, second / 3600 % 24, second / 60 % 60, second % 60, day);
    csv_integer(csv, visitor.id);
    csv_integer(csv, visitor.id / 3 + row / 50000);
    csv_integer(csv, (uint32_t)visitor.id);
}

/* From the site to the search phrase. */
static void write_page(Generator *generator, Visitor visitor, int64_t luck)
{
    CsvWriter *csv = &generator->csv;
    Random *random = &generator->random;
    int page = (int)skewed(random, generator->row_count / 4), site = (int)skewed(&(Random){(uint64_t)page}, 5000);
    const char *name = word(generator, site);
    csv_integer(csv, site);
    csv_integer(csv, visitor.region);
    csv_text(csv, (char[]){(char)('A' + visitor.id % 23), (char)('A' + visitor.id / 23 % 5), 0});
    csv_format(csv, "%s%d.example,https://%s%d.example/%s/%s?id=%d,%s | %s", name, site, name, site,
               word(generator, page / 50), phrase(generator, page, "-").letters, page,
               phrase(generator, page, " ").letters, name);
    if (luck % 5 < 3)
        csv_format(csv, "https://www.%s.example/%s", word(generator, skewed(random, 1500)),
                   phrase(generator, luck, "/").letters);
    else
        csv_text(csv, "");
    csv_text(csv, luck % 7 == 0 ? phrase(generator, skewed(random, generator->row_count / 10), " ").letters : "");
}

/* From the browser to the user agent. */
static void write_client(Generator *generator, Visitor visitor)
{
    CsvWriter *csv = &generator->csv;
    const char *browser = PICK(browsers, visitor.id), *system = PICK(systems, visitor.id / 7);
    csv_text(csv, browser);
    csv_text(csv, system);
    if (visitor.is_mobile)
        csv_format(csv, "%s %d", word(generator, visitor.id % 40), (int)(visitor.id % 9));
    else
        csv_text(csv, "");
    csv_format(csv, "Mozilla/5.0 (%s %d) %s/%d.0", system, (int)(visitor.id % 11), browser,
               (int)(90 + visitor.id % 37));
}

static void write_hundredths(CsvWriter *csv, int64_t hundredths)
{
    csv_format(csv, "%d.%02d", (int)(hundredths / 100), (int)(hundredths % 100));
}

/* From the verb to the revenue. */
static void write_outcome(Generator *generator, Visitor visitor, int64_t luck)
{
    CsvWriter *csv = &generator->csv;
    csv_text(csv, luck % 11 == 0 ? "POST" : "GET");
    csv_integer(csv, luck % 97 < 90 ? 200 : PICK(failures, luck / 97));
    csv_integer(csv, skewed(&generator->random, 2000000));
    write_hundredths(csv, skewed(&generator->random, 900000));
    csv_integer(csv, PICK(widths, visitor.id / 11));
    csv_integer(csv, PICK(heights, visitor.id / 13));
    csv_integer(csv, visitor.is_mobile);
    csv_integer(csv, luck % 13 < 4);
    csv_integer(csv, luck % 41 == 0 ? luck % 19 + 1 : 0);
    if (luck % 53 == 0)
        write_hundredths(csv, luck % 50000);
    else
        csv_text(csv, "");
}

static void write_hits(Generator *generator)
{
    Visitor visitor = {0};
    for (int64_t row = 0; row < generator->row_count; row++) {
        int64_t luck = random_between(&generator->random, 0, 999999);
        if (row % HITS_PER_VISIT == 0)
            visitor = draw_visitor(generator);
        write_visit(generator, row, visitor);
        write_page(generator, visitor, luck);
        write_client(generator, visitor);
        write_outcome(generator, visitor, luck);
        csv_end_row(&generator->csv);
    }
}

int main(int argc, char **argv)
{
    static Generator generator;
    double scale = argc == 3 ? strtod(argv[1], NULL) : 0;
    if (!(scale > 0 && scale <= MAX_SCALE))
        errx(2, "usage: generate_weblog SCALE DIRECTORY, with a scale above 0 and up to %d", MAX_SCALE);
    generator.row_count = (int64_t)ceil(ROWS_PER_SCALE * scale);
    for (int number = 0; number < WORD_COUNT; number++) {
        snprintf(generator.words[number].letters, sizeof(Text), "%s%s%s", PICK(onsets, number),
                 PICK(stems, number / LENGTH_OF(onsets)), PICK(endings, number / LENGTH_OF(onsets) / LENGTH_OF(stems)));
    }
    for (int day = 0; day < DAY_COUNT; day++) {
        struct tm date = calendar_day(2024, FIRST_DAY + day);
        strftime(generator.days[day].letters, sizeof(Text), "%F", &date);
    }
    csv_open(&generator.csv, argv[2], "hits");
    write_hits(&generator);
    csv_close(&generator.csv);
    return 0;
}
