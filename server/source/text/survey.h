/* survey.h: what the values of one column of a text file show about their spelling and their type.
 * A zeroed survey has seen nothing. */
#pragma once
#include "source/text/convert.h"

/* The values as numbers with one decimal mark. */
typedef struct NumberSurvey {
    uint64_t valid, only_valid; /* the second are not numbers with the other mark */
    size_t whole_digits, fraction_digits;
    unsigned currencies; /* as in PlainNumber */
    bool needs_double;
} NumberSurvey;

typedef struct Survey {
    uint64_t values; /* that are not missing */
    NumberSurvey point, comma;
    uint64_t two_way_numbers; /* such as 1,234 */
    uint64_t addresses;       /* such as 192.168.100.200, which is also a number with a decimal comma */
    uint64_t dates, times, booleans;
    uint64_t dates_needing_order, valid_in_order[DATE_ORDER_YMD + 1];
    bool has_codes, has_time_of_day;
    bool passes_double; /* a value has more digits than a double keeps */
} Survey;

/* `type` is the column's, which saves work, or TYPE_NULL while that is to be found. */
void survey_add(Survey *survey, Type type, const Spelling *spelling, const String *fields, size_t count);
void survey_merge(Survey *into, const Survey *from);

/* Whether the values so far are of no other type. */
bool survey_shows_text(const Survey *survey);

/* Fills in what the spelling leaves unsettled, from the column or else from all the file's columns together. Returns
 * false if a value still has two meanings, which more of the file might settle. */
bool survey_settle(const Survey *column, const Survey *file, Spelling *spelling);

/* The narrowest kind of type that holds every value, with room for later rows. */
Type survey_type(const Survey *survey, const Spelling *spelling);
