#include "driver/outcome.h"

static const struct {
    const char *sqlstate, *message;
} reports[] = {
    [CONVERTED_IN_PART] = {STATE_TRUNCATED, "the value was cut to fit its buffer"},
    [CONVERTED_WITHOUT_FRACTION] = {STATE_FRACTION_LOST, "the value lost its fraction"},
    [CONVERTED_WITH_REPLACEMENTS] = {STATE_WARNING, "the code page lacks a character; read the value as SQL_C_WCHAR"},
    [FAILED_OUT_OF_RANGE] = {SQLSTATE_OUT_OF_RANGE, "the value is out of range for its target"},
    [FAILED_BAD_TEXT] = {SQLSTATE_BAD_CAST, "the text is not a value of the target's type"},
    [FAILED_BAD_ENCODING] = {SQLSTATE_BAD_CAST, "the text is not valid in its encoding"},
    [FAILED_TOO_LONG] = {SQLSTATE_STRING_TOO_LONG, "the value does not fit its declared size"},
    [FAILED_BAD_DATETIME] = {SQLSTATE_BAD_DATETIME, "there is no such date or time"},
    [FAILED_DATETIME_OVERFLOW] = {SQLSTATE_DATETIME_OVERFLOW, "part of the date or time would be lost"},
    [FAILED_INTERVAL_OVERFLOW] = {SQLSTATE_INTERVAL_OVERFLOW, "a field of the interval is out of range"},
    [FAILED_RESTRICTED] = {STATE_RESTRICTED_TYPE, "there is no conversion between these types"},
    [FAILED_NO_INDICATOR] = {STATE_INDICATOR_REQUIRED, "the value is NULL and has no indicator"},
    [FAILED_BAD_LENGTH] = {STATE_BAD_LENGTH, "the length is not valid"},
    [FAILED_NULL_POINTER] = {STATE_NULL_POINTER, "the data is a null pointer"},
    [FAILED_NO_DEFAULT] = {STATE_BAD_DEFAULT_PARAMETER, "there is no default value"},
    [FAILED_NO_MEMORY] = {SQLSTATE_OUT_OF_MEMORY, "out of memory"},
};

bool outcome_report(void *handle, Outcome outcome, const char *noun, Place place)
{
    if (outcome != CONVERTED)
        diagnose(handle, place, reports[outcome].sqlstate, "%s %d: %s", noun, (int)place.column,
                 reports[outcome].message);
    return !outcome_is_error(outcome);
}
