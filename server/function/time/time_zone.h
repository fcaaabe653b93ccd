/* time_zone.h: zones of the tz database, read from its TZif files, and fixed offsets. A zone is loaded once, is
 * immutable, and lasts as long as the process; any thread may use it. A NULL zone is UTC. */
#pragma once
#include "base/context.h"

/* "UTC", "Asia/Shanghai", "+08:00" or "GMT-5" (five hours behind). Any other name is 22009. */
MUST_USE bool time_zone_find(Context *cx, String name, const TimeZone **zone);

const char *time_zone_name(const TimeZone *zone);

/* What the zone's clocks show at an instant. Both are microseconds since 1970. */
int64_t time_zone_to_local(const TimeZone *zone, int64_t instant);

/* A local time that the clocks skipped or showed twice is read with the offset before the change. */
int64_t time_zone_to_instant(const TimeZone *zone, int64_t local);

static inline const TimeZone *context_zone(const Context *cx)
{
    return cx->control ? cx->control->zone : NULL;
}
