#include "shared/calendar.h"

enum {
    MONTHS_IN_RANGE = 10000 * 12
};

bool date_add_months(int64_t date, int64_t months, int64_t *result)
{
    if (months <= -MONTHS_IN_RANGE || months >= MONTHS_IN_RANGE)
        return false;
    CivilDate civil = date_to_civil(date);
    int64_t reached = (int64_t)civil.year * 12 + civil.month - 1 + months;
    if (reached < 12 || reached >= MONTHS_IN_RANGE)
        return false;
    civil.year = (int32_t)(reached / 12);
    civil.month = (int32_t)(reached % 12) + 1;
    int32_t last = days_in_month(civil.year, civil.month);
    if (civil.day > last)
        civil.day = last;
    *result = date_from_civil(civil);
    return true;
}
