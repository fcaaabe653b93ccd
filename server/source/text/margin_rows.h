/* margin_rows.h: rows that people put around a table's data, and that are not data. */
#pragma once
#include "source/text/fields.h"

/* Such as Total or Grand total:, in any case. */
bool labels_total(String text);

/* Such a label, then at least one number and no other text. */
bool is_totals_row(const FieldTable *table, size_t row);

/* It has no value, and a unit such as kg, $ or [m/s] stands over a column of numbers. */
bool is_units_row(const FieldTable *table, size_t row);
