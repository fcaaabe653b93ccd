/* What the directories of parts say about a column. */
#include "storage/part_state.h"

static void widen_bounds(ColumnSummary *summary, Physical physical, Value min, Value max)
{
    bool is_first = summary->rows == summary->nulls;
    if (is_first || value_compare(physical, min, summary->min) < 0)
        summary->min = min;
    if (is_first || value_compare(physical, max, summary->max) > 0)
        summary->max = max;
}

bool part_summarize(Context *cx, Part *part, StoredColumnId id, Physical physical, Value missing,
                    ColumnSummary *summary)
{
    PartColumn *column = part_column(cx, &cx->arena, part, id, physical, missing);
    if (!column)
        return false;
    const ColumnHeader *header = &column->header;
    /* In a bucket, a dictionary's bounds would cost a download and not last. */
    bool is_unbounded = header->form == FORM_BYTES || (header->form == FORM_DICTIONARY && part->cache);
    if (header->form == FORM_DICTIONARY && !is_unbounded && !part_load_column(cx, part, column))
        return false;
    if (header->null_count < part->rows) {
        summary->unbounded |= is_unbounded;
        if (!summary->unbounded)
            widen_bounds(summary, physical, column_value_of(column, header->min), column_value_of(column, header->max));
        if (header->size > 0)
            distinct_sketch_merge(&summary->distinct, &part_sketches(header_of(part))[column - part->columns]);
        else
            distinct_sketch_add(&summary->distinct, value_hash(physical, missing));
    }
    summary->rows += part->rows;
    summary->nulls += header->null_count;
    return true;
}
