/* generate.c: writes the sample, three years of an online marketplace, as the five CSV files that schema.sql describes.
 * Every run gives the same bytes. */
#include "sample/generator.h"

#include <err.h>
#include <stdbool.h>

enum {
    SALE_COUNT = 1000000,
    ACCOUNT_COUNT = 50000,
    SELLER_COUNT = 2000, /* the first accounts */
    FIRST_YEAR = 2023,
    DAY_COUNT = 1096,
};

typedef struct Country {
    const char *code, *name, *region;
    const char *site; /* where its people usually shop */
    int percent;      /* of all accounts */
} Country;

static const Country countries[] = {
    {"US", "United States", "Americas", "United States", 31},
    {"GB", "United Kingdom", "Europe", "United Kingdom", 12},
    {"DE", "Germany", "Europe", "Germany", 11},
    {"CN", "China", "Asia Pacific", "China", 9},
    {"JP", "Japan", "Asia Pacific", "Japan", 6},
    {"FR", "France", "Europe", "France", 6},
    {"CA", "Canada", "Americas", "Canada", 5},
    {"AU", "Australia", "Asia Pacific", "Australia", 4},
    {"IT", "Italy", "Europe", "Italy", 3},
    {"ES", "Spain", "Europe", "Spain", 3},
    {"IN", "India", "Asia Pacific", "United Kingdom", 2},
    {"BR", "Brazil", "Americas", "United States", 2},
    {"MX", "Mexico", "Americas", "United States", 2},
    {"AT", "Austria", "Europe", "Germany", 1},
    {"TR", "Türkiye", "Europe", "Germany", 1},
    {"ZA", "South Africa", "Africa", "United Kingdom", 1},
    {"CI", "Côte d'Ivoire", "Africa", "France", 1},
};

typedef struct Category {
    const char *department, *name;
    int typical_price;
} Category;

/* The best sellers come first. */
static const Category categories[] = {
    {"Fashion", "Shoes", 55},
    {"Electronics", "Headphones", 60},
    {"Media", "Books", 12},
    {"Home", "Cookware", 40},
    {"Fashion", "Jackets", 80},
    {"Toys", "Building Sets", 35},
    {"Electronics", "Phones", 320},
    {"Media", "Video Games", 30},
    {"Home", "Lighting", 45},
    {"Sports", "Camping", 70},
    {"Collectibles", "Trading Cards", 15},
    {"Fashion", "Handbags", 95},
    {"Toys", "Board Games", 25},
    {"Home", "Garden Tools", 28},
    {"Media", "Vinyl Records", 22},
    {"Electronics", "Laptops", 540},
    {"Sports", "Fitness", 50},
    {"Fashion", "Watches", 180},
    {"Collectibles", "Coins", 65},
    {"Electronics", "Cameras", 380},
    {"Home", "Furniture", 210},
    {"Sports", "Bicycles", 290},
    {"Toys", "Model Trains", 85},
    {"Collectibles", "Stamps", 18},
};

static const char *const given_names[] = {"Aiko",   "Amara", "Ana",    "Arjun", "Chloé", "Daniel", "Elena", "Emma",
                                          "Fatima", "Hugo",  "James",  "Jonas", "Leila", "Liam",   "Lucía", "Marco",
                                          "Mei",    "Noah",  "Olivia", "Omar",  "Priya", "Sofia",  "Wei",   "Yuki"};
static const char *const family_names[] = {"Adams", "Bauer", "Brown", "Chen",  "Costa",  "Dubois", "García", "Ito",
                                           "Jones", "Kaya",  "Kim",   "Koné",  "Martin", "Miller", "Müller", "Nkosi",
                                           "Patel", "Rossi", "Sato",  "Silva", "Smith",  "Taylor", "Wang",   "Wilson"};

/* Repeats make a choice more likely. */
static const char *const tiers[] = {"Basic", "Basic", "Basic", "Basic", "Silver", "Silver", "Gold"};
static const char *const formats[] = {"Fixed price", "Fixed price", "Fixed price", "Auction", "Auction", "Best offer"};
static const int quantities[] = {1, 1, 1, 1, 1, 1, 2, 2, 3, 5};

typedef struct Sample {
    const char *directory;
    Random random;
    CsvWriter csv;
    const Country *homes[ACCOUNT_COUNT];
} Sample;

static const Country *random_country(Random *random)
{
    const Country *country = countries;
    for (int64_t draw = random_between(random, 0, 99); draw >= country->percent; country++)
        draw -= country->percent;
    return country;
}

/* From 0 to count - 1, with the low numbers more likely. */
static int64_t random_skewed(Random *random, int64_t count)
{
    return random_between(random, 0, random_between(random, count / 8, count - 1));
}

static bool is_weekend(const struct tm *date)
{
    return date->tm_wday == 0 || date->tm_wday == 6;
}

static void write_countries(Sample *sample)
{
    CsvWriter *csv = &sample->csv;
    csv_open(csv, sample->directory, "country");
    for (int at = 0; at < LENGTH_OF(countries); at++) {
        csv_format(csv, "%s,%s,%s", countries[at].code, countries[at].name, countries[at].region);
        csv_end_row(csv);
    }
    csv_close(csv);
}

static void write_categories(Sample *sample)
{
    CsvWriter *csv = &sample->csv;
    csv_open(csv, sample->directory, "category");
    for (int at = 0; at < LENGTH_OF(categories); at++) {
        csv_format(csv, "%d,%s,%s", at + 1, categories[at].name, categories[at].department);
        csv_end_row(csv);
    }
    csv_close(csv);
}

static void write_calendar(Sample *sample)
{
    CsvWriter *csv = &sample->csv;
    csv_open(csv, sample->directory, "calendar");
    for (int day = 0; day < DAY_COUNT; day++) {
        struct tm date = calendar_day(FIRST_YEAR, day);
        csv_date(csv, "%F,%Y", &date);
        csv_integer(csv, date.tm_mon / 3 + 1);
        csv_date(csv, "%Y-%m-01,%B,%A", &date);
        csv_text(csv, is_weekend(&date) ? "true" : "false");
        csv_end_row(csv);
    }
    csv_close(csv);
}

static void write_accounts(Sample *sample)
{
    CsvWriter *csv = &sample->csv;
    csv_open(csv, sample->directory, "account");
    for (int at = 0; at < ACCOUNT_COUNT; at++) {
        const char *given_name = random_choice(&sample->random, given_names);
        sample->homes[at] = random_country(&sample->random);
        csv_integer(csv, at + 1);
        csv_format(csv, "%s %s", given_name, random_choice(&sample->random, family_names));
        csv_text(csv, random_choice(&sample->random, tiers));
        csv_text(csv, sample->homes[at]->code);
        csv_end_row(csv);
    }
    csv_close(csv);
}

/* Trade grows steadily, and is busier at weekends and towards the end of each year. */
static int64_t day_weight(int day)
{
    struct tm date = calendar_day(FIRST_YEAR, day);
    int64_t season = date.tm_mon == 11 ? 16 : date.tm_mon == 10 ? 13 : 10;
    return (2 * DAY_COUNT + day) * season * (is_weekend(&date) ? 6 : 5);
}

static void write_sale(Sample *sample, int64_t id, const struct tm *date)
{
    Random *random = &sample->random;
    CsvWriter *csv = &sample->csv;
    int64_t buyer = random_skewed(random, ACCOUNT_COUNT);
    int64_t category = random_skewed(random, LENGTH_OF(categories));
    bool shops_abroad = random_between(random, 1, 4) == 1;
    int quantity = random_choice(random, quantities);
    int cents = quantity * categories[category].typical_price * (int)random_between(random, 40, 160);

    csv_integer(csv, id);
    csv_date(csv, "%F", date);
    csv_text(csv, (shops_abroad ? random_country(random) : sample->homes[buyer])->site);
    csv_text(csv, random_choice(random, formats));
    csv_integer(csv, category + 1);
    csv_integer(csv, buyer + 1);
    csv_integer(csv, random_skewed(random, SELLER_COUNT) + 1);
    csv_integer(csv, quantity);
    csv_format(csv, "%d.%02d", cents / 100, cents % 100);
    csv_end_row(csv);
}

static void write_sales(Sample *sample)
{
    int64_t total_weight = 0, weight_so_far = 0, written = 0;
    for (int day = 0; day < DAY_COUNT; day++)
        total_weight += day_weight(day);

    csv_open(&sample->csv, sample->directory, "sales");
    for (int day = 0; day < DAY_COUNT; day++) {
        struct tm date = calendar_day(FIRST_YEAR, day);
        weight_so_far += day_weight(day);
        while (written < SALE_COUNT * weight_so_far / total_weight)
            write_sale(sample, ++written, &date);
    }
    csv_close(&sample->csv);
}

int main(int argc, char **argv)
{
    static Sample sample;
    if (argc != 2)
        errx(2, "usage: generate DIRECTORY");
    sample.directory = argv[1];
    write_countries(&sample);
    write_categories(&sample);
    write_calendar(&sample);
    write_accounts(&sample);
    write_sales(&sample);
    return 0;
}
