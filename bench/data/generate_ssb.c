/* generate_ssb.c: writes Star Schema Benchmark data (O'Neil, O'Neil and Chen, revision 3) as the CSV files that ssb.sql
 * describes. Sizes, domains and distributions are the specification's; the random sequence is not dbgen's. */
#include "sample/generator.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum {
    FIRST_YEAR = 1992,
    DAY_COUNT = 2557,
    ORDER_DAY_COUNT = DAY_COUNT - 151, /* the last order is on 2 August 1998 */
    MAX_ORDER_LINES = 7,
    MAX_SCALE = 10000,
};

typedef struct Nation {
    const char *name, *region;
} Nation;

static const Nation nations[] = {
    {"ALGERIA", "AFRICA"},       {"ARGENTINA", "AMERICA"},  {"BRAZIL", "AMERICA"},
    {"CANADA", "AMERICA"},       {"EGYPT", "MIDDLE EAST"},  {"ETHIOPIA", "AFRICA"},
    {"FRANCE", "EUROPE"},        {"GERMANY", "EUROPE"},     {"INDIA", "ASIA"},
    {"INDONESIA", "ASIA"},       {"IRAN", "MIDDLE EAST"},   {"IRAQ", "MIDDLE EAST"},
    {"JAPAN", "ASIA"},           {"JORDAN", "MIDDLE EAST"}, {"KENYA", "AFRICA"},
    {"MOROCCO", "AFRICA"},       {"MOZAMBIQUE", "AFRICA"},  {"PERU", "AMERICA"},
    {"CHINA", "ASIA"},           {"ROMANIA", "EUROPE"},     {"SAUDI ARABIA", "MIDDLE EAST"},
    {"VIETNAM", "ASIA"},         {"RUSSIA", "EUROPE"},      {"UNITED KINGDOM", "EUROPE"},
    {"UNITED STATES", "AMERICA"}};

static const char *const colors[] = {
    "almond",   "antique", "aquamarine", "azure",     "beige",      "bisque",    "black",     "blanched", "blue",
    "blush",    "brown",   "burlywood",  "burnished", "chartreuse", "chiffon",   "chocolate", "coral",    "cornflower",
    "cornsilk", "cream",   "cyan",       "dark",      "deep",       "dim",       "dodger",    "drab",     "firebrick",
    "floral",   "forest",  "frosted",    "gainsboro", "ghost",      "goldenrod", "green",     "grey",     "honeydew",
    "hot",      "indian",  "ivory",      "khaki",     "lace",       "lavender",  "lawn",      "lemon",    "light",
    "lime",     "linen",   "magenta",    "maroon",    "medium",     "metallic",  "midnight",  "mint",     "misty",
    "moccasin", "navajo",  "navy",       "olive",     "orange",     "orchid",    "pale",      "papaya",   "peach",
    "peru",     "pink",    "plum",       "powder",    "puff",       "purple",    "red",       "rose",     "rosy",
    "royal",    "saddle",  "salmon",     "sandy",     "seashell",   "sienna",    "sky",       "slate",    "smoke",
    "snow",     "spring",  "steel",      "tan",       "thistle",    "tomato",    "turquoise", "violet",   "wheat",
    "white",    "yellow"};

static const char *const segments[] = {"AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"};
static const char *const grades[] = {"STANDARD", "SMALL", "MEDIUM", "LARGE", "ECONOMY", "PROMO"};
static const char *const finishes[] = {"ANODIZED", "BURNISHED", "PLATED", "POLISHED", "BRUSHED"};
static const char *const metals[] = {"TIN", "NICKEL", "BRASS", "STEEL", "COPPER"};
static const char *const container_sizes[] = {"SM", "LG", "MED", "JUMBO", "WRAP"};
static const char *const containers[] = {"CASE", "BOX", "BAG", "JAR", "PKG", "PACK", "CAN", "DRUM"};
static const char *const priorities[] = {"1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"};
static const char *const ship_modes[] = {"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"};
static const char *const seasons[] = {"Winter", "Winter", "Winter", "Spring", "Summer",    "Summer",
                                      "Summer", "Summer", "Fall",   "Fall",   "Christmas", "Christmas"};
static const int holidays[] = {101, 220, 420, 520, 720, 820, 920, 1020, 1120, 1224}; /* month and day */

typedef struct Generator {
    const char *directory;
    int64_t customer_count, supplier_count, part_count, order_count;
    int date_keys[DAY_COUNT];
    Random random;
    CsvWriter csv;
} Generator;

typedef struct OrderLine {
    int64_t part, quantity, discount, tax;
    int64_t extended_price, revenue; /* in cents */
} OrderLine;

static int is_holiday(int date_key)
{
    for (int at = 0; at < LENGTH_OF(holidays); at++)
        if (date_key % 10000 == holidays[at])
            return 1;
    return 0;
}

static void write_dates(Generator *generator)
{
    CsvWriter *csv = &generator->csv;
    csv_open(csv, generator->directory, "dwdate");
    for (int day = 0; day < DAY_COUNT; day++) {
        struct tm date = calendar_day(FIRST_YEAR, day);
        int key = (date.tm_year + 1900) * 10000 + (date.tm_mon + 1) * 100 + date.tm_mday;
        generator->date_keys[day] = key;
        csv_integer(csv, key);
        csv_date(csv, "\"%B %-d, %Y\",%A,%B,%Y,%Y%m,%b%Y", &date);
        csv_integer(csv, date.tm_wday + 1);
        csv_integer(csv, date.tm_mday);
        csv_integer(csv, date.tm_yday + 1);
        csv_integer(csv, date.tm_mon + 1);
        csv_integer(csv, (date.tm_yday + 1) / 7 + 1);
        csv_text(csv, seasons[date.tm_mon]);
        csv_integer(csv, date.tm_wday == 6);
        csv_integer(csv, calendar_day(FIRST_YEAR, day + 1).tm_mday == 1);
        csv_integer(csv, is_holiday(key));
        csv_integer(csv, date.tm_wday != 0 && date.tm_wday != 6);
        csv_end_row(csv);
    }
    csv_close(csv);
}

/* The columns that customers and suppliers share, from the key to the phone number. */
static void write_company(Generator *generator, const char *kind, int64_t key)
{
    static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    Random *random = &generator->random;
    CsvWriter *csv = &generator->csv;
    char address[26] = {0};
    for (int64_t at = random_between(random, 6, 24); at-- > 0;)
        address[at] = alphabet[random_between(random, 0, LENGTH_OF(alphabet) - 2)];
    int nation = (int)random_between(random, 0, LENGTH_OF(nations) - 1);
    int area = (int)random_between(random, 100, 999), exchange = (int)random_between(random, 100, 999);

    csv_integer(csv, key);
    csv_format(csv, "%s#%09d", kind, (int)key);
    csv_text(csv, address);
    csv_format(csv, "%-9.9s%d", nations[nation].name, (int)random_between(random, 0, 9));
    csv_text(csv, nations[nation].name);
    csv_text(csv, nations[nation].region);
    csv_format(csv, "%d-%d-%d-%d", nation + 10, area, exchange, (int)random_between(random, 1000, 9999));
}

static void write_customer(Generator *generator, int64_t key)
{
    write_company(generator, "Customer", key);
    csv_text(&generator->csv, random_choice(&generator->random, segments));
    csv_end_row(&generator->csv);
}

static void write_supplier(Generator *generator, int64_t key)
{
    write_company(generator, "Supplier", key);
    csv_end_row(&generator->csv);
}

static void write_part(Generator *generator, int64_t key)
{
    Random *random = &generator->random;
    CsvWriter *csv = &generator->csv;
    int maker = (int)random_between(random, 1, 5), category = (int)random_between(random, 1, 5);
    const char *first_word = random_choice(random, colors), *container_size = random_choice(random, container_sizes);
    const char *grade = random_choice(random, grades), *finish = random_choice(random, finishes);

    csv_integer(csv, key);
    csv_format(csv, "%s %s", first_word, random_choice(random, colors));
    csv_format(csv, "MFGR#%d", maker);
    csv_format(csv, "MFGR#%d%d", maker, category);
    csv_format(csv, "MFGR#%d%d%d", maker, category, (int)random_between(random, 1, 40));
    csv_text(csv, random_choice(random, colors));
    csv_format(csv, "%s %s %s", grade, finish, random_choice(random, metals));
    csv_integer(csv, random_between(random, 1, 50));
    csv_format(csv, "%s %s", container_size, random_choice(random, containers));
    csv_end_row(csv);
}

static int64_t retail_price(int64_t part)
{
    return 90000 + part / 10 % 20001 + 100 * (part % 1000);
}

static OrderLine random_order_line(Generator *generator)
{
    OrderLine line;
    line.part = random_between(&generator->random, 1, generator->part_count);
    line.quantity = random_between(&generator->random, 1, 50);
    line.discount = random_between(&generator->random, 0, 10);
    line.tax = random_between(&generator->random, 0, 8);
    line.extended_price = line.quantity * retail_price(line.part);
    line.revenue = line.extended_price * (100 - line.discount) / 100;
    return line;
}

/* Every third customer places no orders. */
static int64_t random_customer(Generator *generator)
{
    int64_t key;
    do
        key = random_between(&generator->random, 1, generator->customer_count);
    while (key % 3 == 0);
    return key;
}

static void write_order(Generator *generator, int64_t number)
{
    Random *random = &generator->random;
    CsvWriter *csv = &generator->csv;
    OrderLine lines[MAX_ORDER_LINES];
    int64_t line_count = random_between(random, 1, MAX_ORDER_LINES), total_price = 0;
    int64_t customer = random_customer(generator), day = random_between(random, 0, ORDER_DAY_COUNT - 1);
    const char *priority = random_choice(random, priorities);
    for (int64_t at = 0; at < line_count; at++) {
        lines[at] = random_order_line(generator);
        total_price += lines[at].revenue * (100 + lines[at].tax) / 100;
    }
    for (int64_t at = 0; at < line_count; at++) {
        const OrderLine *line = &lines[at];
        csv_integer(csv, number / 8 * 32 + number % 8); /* only 8 of each 32 keys are used */
        csv_integer(csv, at + 1);
        csv_integer(csv, customer);
        csv_integer(csv, line->part);
        csv_integer(csv, random_between(random, 1, generator->supplier_count));
        csv_integer(csv, generator->date_keys[day]);
        csv_text(csv, priority);
        csv_text(csv, "0");
        csv_integer(csv, line->quantity);
        csv_integer(csv, line->extended_price);
        csv_integer(csv, total_price);
        csv_integer(csv, line->discount);
        csv_integer(csv, line->revenue);
        csv_integer(csv, 6 * retail_price(line->part) / 10);
        csv_integer(csv, line->tax);
        csv_integer(csv, generator->date_keys[day + random_between(random, 30, 90)]);
        csv_text(csv, random_choice(random, ship_modes));
        csv_end_row(csv);
    }
}

static void write_table(Generator *generator, const char *table, int64_t count, void (*write)(Generator *, int64_t))
{
    csv_open(&generator->csv, generator->directory, table);
    for (int64_t number = 1; number <= count; number++)
        write(generator, number);
    csv_close(&generator->csv);
}

int main(int argc, char **argv)
{
    static Generator generator;
    double scale = argc == 3 ? strtod(argv[1], NULL) : 0;
    if (!(scale > 0 && scale <= MAX_SCALE))
        errx(2, "usage: generate_ssb SCALE DIRECTORY, with a scale above 0 and up to %d", MAX_SCALE);
    generator.directory = argv[2];
    generator.customer_count = (int64_t)ceil(30000 * scale);
    generator.supplier_count = (int64_t)ceil(2000 * scale);
    generator.part_count = (int64_t)ceil(200000 * (scale < 1 ? scale : floor(1 + log2(scale))));
    generator.order_count = (int64_t)ceil(1500000 * scale);

    write_dates(&generator);
    write_table(&generator, "customer", generator.customer_count, write_customer);
    write_table(&generator, "supplier", generator.supplier_count, write_supplier);
    write_table(&generator, "part", generator.part_count, write_part);
    write_table(&generator, "lineorder", generator.order_count, write_order);
    return 0;
}
