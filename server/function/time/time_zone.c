#include "function/time/time_zone.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "function/time/zone_rule.h"
#include "shared/ascii.h"
#include "shared/calendar.h"

#define ZONE_DIRECTORY "/usr/share/zoneinfo/"

enum {
    MAX_NAME_LENGTH = 63,
    MAX_FILE_SIZE = 1 << 16,
    MAX_OFFSET = 18 * 3600,
    HEADER_SIZE = 44,
    LOCAL_TYPE_SIZE = 6
};

typedef struct Transition {
    int64_t at; /* in seconds */
    int32_t offset;
} Transition;

struct TimeZone {
    char name[MAX_NAME_LENGTH + 1];
    struct TimeZone *next;
    int32_t first_offset;
    ZoneRule rule; /* after the last transition */
    size_t count;
    Transition transitions[];
};

static pthread_mutex_t zones_lock = PTHREAD_MUTEX_INITIALIZER;
static TimeZone *loaded_zones;

static int64_t read_big_endian(const char *bytes, size_t size)
{
    int64_t value = (signed char)bytes[0];
    for (size_t i = 1; i < size; i++)
        value = value * 256 + (unsigned char)bytes[i];
    return value;
}

typedef struct Block {
    size_t transitions, types, size;
} Block;

/* Measures the header and data that start the bytes, whose times have the given size. See RFC 8536. */
static bool measure_block(String bytes, size_t time_size, Block *block)
{
    if (bytes.length < HEADER_SIZE || memcmp(bytes.data, "TZif", 4) != 0)
        return false;
    const size_t item_sizes[] = {1, 1, time_size + 4, time_size + 1, LOCAL_TYPE_SIZE, 1};
    size_t counts[COUNT_OF(item_sizes)];
    block->size = HEADER_SIZE;
    for (size_t i = 0; i < COUNT_OF(item_sizes); i++) {
        counts[i] = (uint32_t)read_big_endian(bytes.data + 20 + 4 * i, 4);
        block->size += counts[i] * item_sizes[i];
    }
    block->transitions = counts[3];
    block->types = counts[4];
    return block->size < bytes.length && block->types > 0;
}

/* The file is followed by a terminator. */
static TimeZone *parse_zone_file(String file)
{
    Block old, block;
    if (!measure_block(file, 4, &old) ||
        !measure_block((String){file.data + old.size, file.length - old.size}, 8, &block))
        return NULL;
    const char *times = file.data + old.size + HEADER_SIZE, *kinds = times + 8 * block.transitions;
    const char *types = kinds + block.transitions, *footer = file.data + old.size + block.size + 1;
    TimeZone *zone = calloc(1, sizeof *zone + block.transitions * sizeof(Transition));
    if (!zone)
        return NULL;
    zone->count = block.transitions;
    int32_t offset = zone->first_offset = (int32_t)read_big_endian(types, 4);
    for (size_t i = 0; i < zone->count; i++) {
        offset = (int32_t)read_big_endian(types + LOCAL_TYPE_SIZE * MIN((unsigned char)kinds[i], block.types - 1), 4);
        zone->transitions[i] = (Transition){read_big_endian(times + 8 * i, 8), offset};
    }
    if (!zone_rule_parse(footer, &zone->rule))
        zone->rule = (ZoneRule){.standard = offset};
    return zone;
}

static TimeZone *load_named_zone(const char *name)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-";
    bool is_listed_name = name[0] >= 'A' && name[0] <= 'Z' && !name[strspn(name, allowed)] && !strstr(name, "//");
    char path[sizeof ZONE_DIRECTORY + MAX_NAME_LENGTH];
    snprintf(path, sizeof path, ZONE_DIRECTORY "%s", name);
    FILE *file = is_listed_name ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char *bytes = calloc(MAX_FILE_SIZE + 1, 1);
    TimeZone *zone = bytes ? parse_zone_file((String){bytes, fread(bytes, 1, MAX_FILE_SIZE, file)}) : NULL;
    free(bytes);
    fclose(file);
    return zone;
}

static bool read_two_digits(const char **text, int32_t *value)
{
    const char *start = *text;
    for (*value = 0; *text - start < 2 && ascii_is_digit(**text); ++*text)
        *value = *value * 10 + (**text - '0');
    return *text > start;
}

/* Z, UTC or GMT, an offset such as +8, +0800 or +08:00, or one of the words and then an offset. */
static bool parse_fixed_offset(const char *name, int32_t *offset)
{
    const char *text =
        name + (strncasecmp(name, "UTC", 3) == 0 || strncasecmp(name, "GMT", 3) == 0 ? 3 : name[0] == 'Z');
    int32_t sign = *text == '-' ? -1 : 1, hours = 0, minutes = 0;
    if (*text == '+' || *text == '-') {
        text++;
        if (!read_two_digits(&text, &hours))
            return false;
        text += *text == ':';
        read_two_digits(&text, &minutes);
    }
    *offset = sign * (hours * 3600 + minutes * 60);
    return text > name && *text == '\0' && minutes < 60 && abs(*offset) <= MAX_OFFSET;
}

static TimeZone *find_or_load(const char *name, const int32_t *fixed_offset)
{
    for (TimeZone *zone = loaded_zones; zone; zone = zone->next)
        if (strcmp(zone->name, name) == 0)
            return zone;
    TimeZone *zone = fixed_offset ? calloc(1, sizeof *zone) : load_named_zone(name);
    if (!zone)
        return NULL;
    if (fixed_offset)
        zone->rule.standard = *fixed_offset;
    strcpy(zone->name, name);
    zone->next = loaded_zones;
    return loaded_zones = zone;
}

bool time_zone_find(Context *cx, String name, const TimeZone **zone)
{
    char text[MAX_NAME_LENGTH + 1] = "";
    if (name.length > 0 && name.length <= MAX_NAME_LENGTH && !memchr(name.data, '\0', name.length))
        memcpy(text, name.data, name.length);
    int32_t offset;
    bool is_fixed = parse_fixed_offset(text, &offset);
    *zone = NULL;
    if (is_fixed && offset == 0)
        return true;
    if (is_fixed)
        snprintf(text, sizeof text, "%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 3600, abs(offset) / 60 % 60);
    pthread_mutex_lock(&zones_lock);
    *zone = find_or_load(text, is_fixed ? &offset : NULL);
    pthread_mutex_unlock(&zones_lock);
    return *zone ||
           reject(cx, SQLSTATE_BAD_TIME_ZONE, "time zone '%.*s' is not known; use a name such as 'Asia/Shanghai'",
                  (int)MIN(name.length, MAX_NAME_LENGTH), name.data);
}

const char *time_zone_name(const TimeZone *zone)
{
    return zone ? zone->name : "UTC";
}

/* In microseconds. */
static int64_t offset_at(const TimeZone *zone, int64_t instant)
{
    int64_t second = floor_divide(instant, MICROS_PER_SECOND);
    if (zone->count == 0 || second >= zone->transitions[zone->count - 1].at)
        return zone_rule_offset(&zone->rule, second) * MICROS_PER_SECOND;
    size_t passed = 0;
    for (size_t end = zone->count; passed < end;) {
        size_t middle = (passed + end) / 2;
        if (zone->transitions[middle].at <= second)
            passed = middle + 1;
        else
            end = middle;
    }
    return (passed ? zone->transitions[passed - 1].offset : zone->first_offset) * MICROS_PER_SECOND;
}

int64_t time_zone_to_local(const TimeZone *zone, int64_t instant)
{
    return zone ? instant + offset_at(zone, instant) : instant;
}

int64_t time_zone_to_instant(const TimeZone *zone, int64_t local)
{
    if (!zone)
        return local;
    int64_t before = offset_at(zone, local - MICROS_PER_DAY), after = offset_at(zone, local + MICROS_PER_DAY);
    bool is_past_change =
        before != after && offset_at(zone, local - before) != before && offset_at(zone, local - after) == after;
    return local - (is_past_change ? after : before);
}
