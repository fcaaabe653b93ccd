/* Bound columns. A rowset is filled a column at a time, by a loop that is compiled once for each shortcut. */
#include "driver/statement.h"

typedef struct BoundColumn {
    Shortcut shortcut; /* the conversion's, if the buffers suit it */
    size_t index;
    char *data, *length, *indicator;
    SQLLEN capacity;
    size_t data_stride, length_stride;
    Conversion conversion;
} BoundColumn;

/* Rows of the batch on their way into the rowset. */
typedef struct Run {
    Statement *statement;
    size_t row, place;
    SQLLEN offset;
    SQLUSMALLINT *statuses;
} Run;

bool require_c_type(void *handle, SQLSMALLINT c_type)
{
    return c_type == SQL_C_DEFAULT || c_type_of(c_type).class != C_UNKNOWN ||
           reject(handle, STATE_BAD_C_TYPE, "there is no C type %d", c_type);
}

void record_bind(Record *record, SQLSMALLINT c_type, SQLPOINTER data, SQLLEN capacity, SQLLEN *indicator)
{
    record_set_concise_type(record, c_type);
    record->data_ptr = data;
    record->octet_length = capacity;
    record->indicator_ptr = record->octet_length_ptr = indicator;
}

SQLRETURN statement_bind_column(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                                SQLLEN capacity, SQLLEN *indicator)
{
    Descriptor *ard = statement->ard;
    bool unbinding = !data && !indicator;
    if (number < 1 || number > INT16_MAX ||
        (statement->cursor.open && !unbinding && number > statement->cursor.field_count))
        return fail(statement, STATE_BAD_INDEX, "the result has no column %u", number);
    if (!unbinding && !require_c_type(statement, c_type))
        return SQL_ERROR;
    if (capacity < 0)
        return fail(statement, STATE_BAD_LENGTH, "the buffer's length is negative");
    Record *record = descriptor_edit(ard, (SQLSMALLINT)number);
    if (!record)
        return fail_for_memory(statement);
    record_bind(record, (SQLSMALLINT)(unbinding ? SQL_C_DEFAULT : c_type), data, capacity, indicator);
    while (unbinding && ard->count > 0 && !record_is_bound(descriptor_record(ard, (size_t)ard->count)))
        descriptor_set_count(ard, (SQLSMALLINT)(ard->count - 1));
    return SQL_SUCCESS;
}

static bool add_column(Statement *statement, size_t index, const Record *record)
{
    size_t row_size = (size_t)statement->ard->bind_type;
    BoundColumn column = {.index = index,
                          .data = record->data_ptr,
                          .length = (char *)record->octet_length_ptr,
                          .indicator = (char *)record->indicator_ptr,
                          .capacity = MAX(record->octet_length, 0)};
    if (index >= statement->cursor.field_count)
        return reject(statement, STATE_BAD_INDEX, "column %u is bound, and the result has no such column",
                      (unsigned)index + 1);
    if (!conversion_resolve(&column.conversion, statement->cursor.fields[index].type, record->concise_type, record))
        return reject(statement, STATE_BAD_C_TYPE, "column %u is not bound to a C type", (unsigned)index + 1);
    size_t size = column.conversion.target.size ? column.conversion.target.size : (size_t)column.capacity;
    column.data_stride = row_size ? row_size : size;
    column.length_stride = row_size ? row_size : sizeof(SQLLEN);
    column.shortcut = column.data && column.length == column.indicator ? column.conversion.shortcut : SHORTCUT_NONE;
    bytes_append(&statement->bindings.columns, &column, sizeof column);
    return !statement->bindings.columns.failed || reject_for_memory(statement);
}

bool bindings_resolve(Statement *statement)
{
    const Descriptor *ard = statement->ard;
    Bindings *bindings = &statement->bindings;
    bindings->current = false;
    bytes_clear(&bindings->columns);
    for (size_t number = 1; number <= (size_t)ard->count; number++)
        if (record_is_bound(descriptor_record(ard, number)) &&
            !add_column(statement, number - 1, descriptor_record(ard, number)))
            return false;
    bindings->ard_version = ard->version;
    bindings->current = true;
    return true;
}

static void store_length(char *first, SQLLEN offset, SQLLEN length)
{
    if (first)
        memcpy(first + offset, &length, sizeof length);
}

static Outcome convert_cell(const Run *run, const BoundColumn *column, size_t step)
{
    Statement *statement = run->statement;
    const void *value = frame_cell(&statement->cursor.batch, column->index, run->row + step);
    SQLLEN length_offset = run->offset + (SQLLEN)((run->place + step) * column->length_stride);
    if (!value) {
        store_length(column->indicator, length_offset, SQL_NULL_DATA);
        return column->indicator ? CONVERTED : FAILED_NO_INDICATOR;
    }
    /* A column may be bound for its length alone. */
    char unwanted[sizeof(SQL_INTERVAL_STRUCT)];
    Slot slot = {.data = unwanted, .staging = &statement->pieces.staging};
    if (column->data) {
        slot.data = column->data + run->offset + (run->place + step) * column->data_stride;
        slot.capacity = column->capacity;
    }
    Outcome outcome = column->conversion.convert(&column->conversion, value, &slot);
    if (!outcome_is_error(outcome)) {
        store_length(column->indicator, length_offset, 0);
        store_length(column->length, length_offset, slot.length);
    }
    return column->data || outcome != CONVERTED_IN_PART ? outcome : CONVERTED;
}

static __attribute__((noinline)) void store_in_general(const Run *run, const BoundColumn *column, size_t step)
{
    Outcome outcome = convert_cell(run, column, step);
    if (outcome == CONVERTED)
        return;
    size_t place = run->place + step;
    bool kept =
        outcome_report(run->statement, outcome, "column", (Place){(SQLLEN)place + 1, (SQLINTEGER)column->index + 1});
    run->statement->bindings.failed_cells += !kept;
    if (run->statuses && run->statuses[place] != SQL_ROW_ERROR)
        run->statuses[place] = kept ? SQL_ROW_SUCCESS_WITH_INFO : SQL_ROW_ERROR;
}

static ALWAYS_INLINE void fill_column(const Run *run, const BoundColumn *bound, Shortcut shortcut, size_t count)
{
    /* Copies, since the compiler must suppose that each store into the application's memory changes the originals. */
    const FrameColumn column = run->statement->cursor.batch.columns[bound->index];
    const size_t first_row = run->row, data_stride = bound->data_stride, length_stride = bound->length_stride;
    const SQLLEN capacity = bound->capacity;
    char *const lengths = bound->length;
    SQLLEN length_offset = run->offset + (SQLLEN)(run->place * length_stride);
    char *data = shortcut == SHORTCUT_NONE ? NULL : bound->data + run->offset + run->place * data_stride;
    for (size_t step = 0; step < count; step++, length_offset += (SQLLEN)length_stride) {
        SQLLEN length = -1;
        if (shortcut != SHORTCUT_NONE && !(column.nulls && column.nulls[first_row + step]))
            length = convert_by_shortcut(shortcut, &column, first_row + step, data + step * data_stride, capacity);
        if (LIKELY(length >= 0))
            store_length(lengths, length_offset, length);
        else
            store_in_general(run, bound, step);
    }
}

#define FILL_CASE(shortcut)                        \
    case shortcut:                                 \
        fill_column(run, column, shortcut, count); \
        break;

static ALWAYS_INLINE void fill_columns(const Run *run, size_t count)
{
    const Bytes *columns = &run->statement->bindings.columns;
    const BoundColumn *column = (const BoundColumn *)columns->data;
    for (size_t left = columns->length / sizeof *column; left > 0; left--, column++) {
        switch (column->shortcut) {
            SHORTCUTS(FILL_CASE)
        }
    }
}

void bindings_fill(Statement *statement, size_t row, size_t count, size_t place, SQLUSMALLINT *statuses)
{
    const SQLLEN *offset = statement->ard->bind_offset_ptr;
    const Run run = {statement, row, place, offset ? *offset : 0, statuses};
    if (count == 1) /* compiled apart, with no loops to set up */
        fill_columns(&run, 1);
    else
        fill_columns(&run, count);
}
