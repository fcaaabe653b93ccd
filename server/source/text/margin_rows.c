#include "source/text/margin_rows.h"

#include "shared/ascii.h"
#include "source/text/spelling.h"

static const char total_labels[] = "total|totals|grand total|subtotal|sum|summe|gesamt|totaal|totale|合计|总计|合計";
static const char units[] = "%|$|€|£|¥|₹|元|usd|eur|gbp|cny|rmb|jpy|chf|inr|cad|aud|pcs|units|count|"
                            "mg|g|kg|t|lb|lbs|oz|mm|cm|m|km|in|ft|mi|m2|m²|m3|m³|ml|l|gal|"
                            "ms|s|sec|min|h|hours|days|years|km/h|m/s|mph|rpm|hz|°|°c|°f|deg|"
                            "w|kw|mw|kwh|mwh|v|pa|kpa|hpa|bar|psi|ppm|db|bytes|kb|mb|gb";

/* The words are set off by bars. */
static bool is_among(String text, const char *words)
{
    for (const char *end = words; *end; words = end + 1) {
        end = strchrnul(words, '|');
        if (ascii_equal_ignoring_case(text, (String){words, (size_t)(end - words)}))
            return true;
    }
    return false;
}

bool labels_total(String text)
{
    text.length -= text.length > 0 && text.data[text.length - 1] == ':';
    return is_among(text, total_labels);
}

static String cell_at(const FieldTable *table, size_t row, size_t column)
{
    return spelling_trim(field_column(table, column)[row]);
}

static bool is_number(String text)
{
    PlainNumber number;
    return spelling_read_number(text, '.', &number) || spelling_read_number(text, ',', &number);
}

static bool is_filler(String text)
{
    return spelling_is_missing(text) || string_equal(text, STRING("-"));
}

bool is_totals_row(const FieldTable *table, size_t row)
{
    size_t labels = 0, numbers = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        String cell = cell_at(table, row, column);
        if (numbers == 0 && labels_total(cell))
            labels++;
        else if (labels > 0 && (is_number(cell) || (cell.length > 0 && cell.data[0] == '=')))
            numbers++;
        else if (!is_filler(cell))
            return false;
    }
    return numbers > 0;
}

static bool is_unit(String text)
{
    bool is_bracketed = text.length > 2 && ((text.data[0] == '(' && text.data[text.length - 1] == ')') ||
                                            (text.data[0] == '[' && text.data[text.length - 1] == ']'));
    return is_bracketed || is_among(text, units);
}

static bool has_only_numbers_below(const FieldTable *table, size_t row, size_t column)
{
    size_t numbers = 0;
    while (++row < table->count) {
        String cell = cell_at(table, row, column);
        if (is_number(cell))
            numbers++;
        else if (!spelling_is_missing(cell) && !labels_total(cell))
            return false;
    }
    return numbers > 0;
}

bool is_units_row(const FieldTable *table, size_t row)
{
    bool has_unit = false;
    for (size_t column = 0; column < table->column_count; column++) {
        String cell = cell_at(table, row, column);
        if (is_filler(cell))
            continue;
        bool is_over_numbers = !is_number(cell) && has_only_numbers_below(table, row, column);
        if (!is_over_numbers && (!is_unit(cell) || is_number(cell)))
            return false;
        has_unit |= is_over_numbers && is_unit(cell);
    }
    return has_unit;
}
