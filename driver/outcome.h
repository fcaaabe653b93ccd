/* outcome.h: how the conversion of one value went, in either direction. */
#pragma once
#include "driver/handle.h"
#include "shared/parse_status.h"

typedef enum Outcome {
    CONVERTED,
    CONVERTED_IN_PART, /* the buffer is too small for all of it */
    CONVERTED_WITHOUT_FRACTION,
    CONVERTED_WITH_REPLACEMENTS,
    FAILED_OUT_OF_RANGE, /* the first of the errors */
    FAILED_BAD_TEXT,
    FAILED_BAD_ENCODING,
    FAILED_TOO_LONG,
    FAILED_BAD_DATETIME,
    FAILED_DATETIME_OVERFLOW,
    FAILED_INTERVAL_OVERFLOW,
    FAILED_RESTRICTED,
    FAILED_NO_INDICATOR,
    FAILED_BAD_LENGTH,
    FAILED_NULL_POINTER,
    FAILED_NO_DEFAULT,
    FAILED_NO_MEMORY
} Outcome;

static inline bool outcome_is_error(Outcome outcome)
{
    return outcome >= FAILED_OUT_OF_RANGE;
}

/* `overflow` is the outcome for a value that is out of range. */
static inline Outcome outcome_of_parse(ParseStatus status, Outcome overflow)
{
    if (parse_gave_value(status))
        return status == PARSE_OK ? CONVERTED : CONVERTED_WITHOUT_FRACTION;
    return status == PARSE_OVERFLOW ? overflow : FAILED_BAD_TEXT;
}

/* Records anything but CONVERTED. `noun` is "column" or "parameter". False for an error. */
bool outcome_report(void *handle, Outcome outcome, const char *noun, Place place);
