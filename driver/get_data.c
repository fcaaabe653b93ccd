/* SQLGetData: any column of the current row, in any order, whole or in pieces. */
#include "driver/statement.h"

static bool require_cell(Statement *statement, SQLUSMALLINT number, const void *data, SQLLEN capacity)
{
    const Cursor *cursor = &statement->cursor;
    if (!statement_require_cursor(statement))
        return false;
    if (cursor->edge != CURSOR_ON_ROWS)
        return reject(statement, STATE_BAD_CURSOR_STATE, "the cursor is not on a row");
    if (cursor->rowset_size != 1)
        return reject(statement, STATE_NOT_IMPLEMENTED, "SQLGetData needs a rowset of one row");
    if (number < 1 || number > cursor->field_count)
        return reject(statement, STATE_BAD_INDEX, "the result has no column %u", number);
    if (capacity < 0)
        return reject(statement, STATE_BAD_LENGTH, "the buffer's length is negative");
    return data || reject(statement, STATE_NULL_POINTER, "the buffer is a null pointer");
}

static const Conversion *resolve(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type)
{
    Pieces *pieces = &statement->pieces;
    size_t size = statement->cursor.field_count * sizeof(Conversion);
    if (pieces->conversion_count == 0) {
        if (!bytes_reserve(&pieces->conversions, size)) {
            (void)fail_for_memory(statement);
            return NULL;
        }
        memset(pieces->conversions.data, 0, size);
        pieces->conversion_count = statement->cursor.field_count;
    }
    const Record *record = NULL;
    if (c_type == SQL_ARD_TYPE) {
        if (number > statement->ard->count) {
            (void)fail(statement, STATE_BAD_INDEX, "the row descriptor has no record %u", number);
            return NULL;
        }
        record = descriptor_record(statement->ard, number);
    }
    Conversion *conversion = (Conversion *)pieces->conversions.data + number - 1;
    SQLSMALLINT earlier = conversion->target.code;
    if (!conversion_resolve(conversion, statement->cursor.fields[number - 1].type,
                            (SQLSMALLINT)(record ? record->concise_type : c_type), record)) {
        (void)fail(statement, STATE_BAD_C_TYPE, "there is no C type %d", c_type);
        return NULL;
    }
    /* The descriptor may change before the next call, so what came from it is never reused. */
    conversion->asked_type = (SQLSMALLINT)(record ? 0 : c_type);
    if (conversion->target.code != earlier)
        pieces->offset = 0;
    return conversion;
}

/* NULL unless the column was last read with the same C type. */
static inline const Conversion *remembered(const Pieces *pieces, size_t index, SQLSMALLINT c_type)
{
    if (index >= pieces->conversion_count)
        return NULL;
    const Conversion *conversion = (const Conversion *)pieces->conversions.data + index;
    return conversion->asked_type == c_type && c_type != 0 ? conversion : NULL;
}

static __attribute__((noinline)) SQLRETURN get_in_general(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type,
                                                          SQLPOINTER data, SQLLEN capacity, SQLLEN *indicator)
{
    const Cursor *cursor = &statement->cursor;
    Pieces *pieces = &statement->pieces;
    if (!require_cell(statement, number, data, capacity))
        return SQL_ERROR;
    const Conversion *conversion = remembered(pieces, number - 1U, c_type);
    if (!conversion && !(conversion = resolve(statement, number, c_type)))
        return SQL_ERROR;
    if (pieces->column == number && pieces->finished)
        return SQL_NO_DATA;

    const void *value = frame_cell(&cursor->batch, number - 1U, (size_t)(cursor->rowset_start - cursor->batch_start));
    Slot slot = {data, capacity, SQL_NULL_DATA, pieces->column == number ? pieces->offset : 0, &pieces->staging};
    Outcome outcome = indicator ? CONVERTED : FAILED_NO_INDICATOR;
    if (value)
        outcome = conversion->convert(conversion, value, &slot);
    if (!outcome_report(statement, outcome, "column", (Place){1, number}))
        return SQL_ERROR;
    pieces->column = number;
    pieces->offset = slot.offset;
    pieces->finished = outcome != CONVERTED_IN_PART;
    STORE(indicator, slot.length);
    return SQL_SUCCESS;
}

SQLRETURN statement_get_data(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                             SQLLEN capacity, SQLLEN *indicator)
{
    const Cursor *cursor = &statement->cursor;
    Pieces *pieces = &statement->pieces;
    const Conversion *conversion = remembered(pieces, (size_t)number - 1, c_type);
    if (LIKELY(conversion && data && capacity >= 0 && cursor->edge == CURSOR_ON_ROWS && cursor->rowset_size == 1 &&
               pieces->column != number)) {
        const FrameColumn *column = &cursor->batch.columns[number - 1];
        size_t row = (size_t)(cursor->rowset_start - cursor->batch_start);
        SQLLEN length = column->nulls && column->nulls[row]
                            ? -1
                            : convert_by_shortcut(conversion->shortcut, column, row, data, capacity);
        if (LIKELY(length >= 0)) {
            pieces->column = number;
            pieces->finished = true;
            STORE(indicator, length);
            return SQL_SUCCESS;
        }
    }
    return get_in_general(statement, number, c_type, data, capacity, indicator);
}
