#include "plan/bind/near_name.h"

#include "shared/ascii.h"

enum {
    MAX_COMPARED_BYTES = 128,
    MAX_EDITS = 3
};

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(String a, String b)
{
    size_t rows[3][MAX_COMPARED_BYTES + 1] = {0};
    for (size_t j = 0; j <= b.length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        char letter = ascii_upper(a.data[i - 1]);
        row[0] = i;
        for (size_t j = 1; j <= b.length; j++) {
            char other = ascii_upper(b.data[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (letter != other));
            if (i > 1 && j > 1 && letter == ascii_upper(b.data[j - 2]) && other == ascii_upper(a.data[i - 2]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

NearName near_name(const char *wanted)
{
    return (NearName){.wanted = wanted, .distance = MIN((strlen(wanted) + 1) / 3, (size_t)MAX_EDITS) + 1};
}

void near_name_offer(NearName *near, const char *name)
{
    if (!name || strlen(name) > MAX_COMPARED_BYTES || strlen(near->wanted) > MAX_COMPARED_BYTES)
        return;
    size_t distance = edit_distance(string_of(near->wanted), string_of(name));
    if (distance < near->distance) {
        near->best = name;
        near->distance = distance;
    }
}

const char *near_name_hint(Context *cx, const NearName *near)
{
    const char *hint = near->best ? arena_printf(cx, "; did you mean \"%s\"?", near->best) : NULL;
    return hint ? hint : "";
}
