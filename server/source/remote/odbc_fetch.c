/* Rows from a driver, a rowset at a time. A value that outgrows its place in the rowset is read again, in pieces. Only
 * PostgreSQL's driver is trusted with that: MariaDB's claims it too, and gives the wrong bytes. From the others, a
 * result that may have long values is read a row at a time. */
#include "base/buffer.h"
#include "shared/type_table.h"
#include "shared/utf8.h"
#include "source/remote/odbc_link.h"

enum {
    SHORT_WIDTH = 80, /* any number, date or time as text */
    LONG_WIDTH = 512,
    ROWSET_BYTES = 2 << 20,
    PIECE_BYTES = 64 << 10
};

static SQLLEN terminator_bytes(const OdbcColumn *column)
{
    return column->form == SQL_C_WCHAR ? (SQLLEN)sizeof(SQLWCHAR) : column->form == SQL_C_CHAR;
}

static bool may_be_long(const OdbcColumn *column)
{
    return column->form == SQL_C_WCHAR || column->form == SQL_C_BINARY;
}

/* The length that a driver reports for such a value means nothing: MariaDB's gives 0 for a BIT. */
static bool has_fixed_length(const OdbcColumn *column)
{
    return column->form == SQL_C_DOUBLE || column->form == SQL_C_BIT;
}

static SQLLEN width_of(const OdbcColumn *column)
{
    if (has_fixed_length(column))
        return column->form == SQL_C_DOUBLE ? sizeof(double) : sizeof(SQLCHAR);
    return may_be_long(column) ? LONG_WIDTH : SHORT_WIDTH;
}

bool odbc_bind(OdbcLink *link)
{
    Context *cx = &link->cx;
    size_t row_bytes = 1;
    bool has_long = false;
    for (OdbcColumn *column = link->columns; column < link->columns + link->column_count; column++) {
        column->width = width_of(column);
        column->cells = scratch_array(cx, &cx->arena, String, VECTOR_CAPACITY);
        row_bytes += (size_t)column->width;
        has_long |= may_be_long(column);
    }
    link->is_bound = !has_long || link->dialect == SOURCE_DIALECT_POSTGRESQL;
    link->rowset_size = link->is_bound ? MIN(MAX(ROWSET_BYTES / row_bytes, 1), VECTOR_CAPACITY) : 1;
    SQLPOINTER size = (SQLPOINTER)link->rowset_size; /* NOLINT(performance-no-int-to-ptr): ODBC's convention */
    if (!odbc_check(link, SQLSetStmtAttrW(link->statement, SQL_ATTR_ROW_ARRAY_SIZE, size, 0)) ||
        !odbc_check(link, SQLSetStmtAttrW(link->statement, SQL_ATTR_ROWS_FETCHED_PTR, &link->fetched, 0)))
        return false;
    for (size_t i = 0; link->is_bound && i < link->column_count; i++) {
        OdbcColumn *column = &link->columns[i];
        column->values = scratch_array(cx, &cx->arena, char, link->rowset_size *(size_t)column->width);
        column->lengths = scratch_array(cx, &cx->arena, SQLLEN, link->rowset_size);
        if (failed(cx) || !odbc_check(link, SQLBindCol(link->statement, (SQLUSMALLINT)(i + 1), column->form,
                                                       column->values, column->width, column->lengths)))
            return false;
    }
    return !failed(cx);
}

static bool keep_cell(OdbcLink *link, const OdbcColumn *column, String bytes, String *cell)
{
    size_t units = bytes.length / sizeof(SQLWCHAR);
    char *copy =
        scratch_array(&link->cx, &link->cell_memory, char, column->form == SQL_C_WCHAR ? 3 * units : bytes.length);
    if (!copy)
        return false;
    if (column->form == SQL_C_WCHAR)
        *cell = (String){copy, utf16_to_utf8((const uint16_t *)bytes.data, units, copy)};
    else
        *cell = (String){memcpy(copy, bytes.data, bytes.length), bytes.length};
    return cell->length != SIZE_MAX || reject(&link->cx, SQLSTATE_BAD_ENCODING, "it gave text that is not Unicode");
}

/* False with no error for NULL. */
static bool read_pieces(OdbcLink *link, size_t place, Buffer *whole)
{
    const OdbcColumn *column = &link->columns[place];
    const SQLLEN room = PIECE_BYTES - terminator_bytes(column);
    for (SQLLEN left = SQL_NO_TOTAL; left == SQL_NO_TOTAL || left > room;) {
        if (whole->length > sizeof(SQLWCHAR) * VALUE_MAX_BYTES)
            return reject(&link->cx, SQLSTATE_LIMIT_EXCEEDED, "a value is longer than 64 MB");
        if (!buffer_reserve(&link->cx, whole, PIECE_BYTES))
            return false;
        SQLRETURN outcome = SQLGetData(link->statement, (SQLUSMALLINT)(place + 1), column->form,
                                       whole->data + whole->length, PIECE_BYTES, &left);
        if (outcome == SQL_NO_DATA)
            break;
        if (!odbc_check(link, outcome) || left == SQL_NULL_DATA)
            return false;
        left = has_fixed_length(column) ? column->width : left;
        whole->length += (size_t)(left == SQL_NO_TOTAL ? room : MIN(left, room));
    }
    return true;
}

static bool read_cell(OdbcLink *link, size_t place, Buffer *whole)
{
    const OdbcColumn *column = &link->columns[place];
    String *cell = &column->cells[link->cell_rows];
    *cell = (String){0};
    if (link->is_bound) {
        SQLLEN length = column->lengths[link->next_row];
        const char *value = column->values + link->next_row * (size_t)column->width;
        if (length == SQL_NULL_DATA)
            return true;
        length = has_fixed_length(column) ? column->width : length;
        if (length >= 0 && length <= column->width - terminator_bytes(column))
            return keep_cell(link, column, (String){value, (size_t)length}, cell);
        if (link->dialect != SOURCE_DIALECT_POSTGRESQL)
            return reject(&link->cx, SQLSTATE_BAD_CAST, "it gave a value that is too long for a number or a time");
        if (!odbc_check(link, SQLSetPos(link->statement, link->next_row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE)))
            return false;
    }
    whole->length = 0;
    return read_pieces(link, place, whole) ? keep_cell(link, column, (String){whole->data, whole->length}, cell)
                                           : !failed(&link->cx);
}

/* A failure of one row of a rowset is only a warning to ODBC. */
static bool fetch_rowset(OdbcLink *link)
{
    SQLUSMALLINT statuses[VECTOR_CAPACITY] = {0};
    link->next_row = link->fetched = 0;
    if (!odbc_check(link, SQLSetStmtAttrW(link->statement, SQL_ATTR_ROW_STATUS_PTR, statuses, 0)))
        return false;
    SQLRETURN outcome = SQLFetch(link->statement);
    for (size_t row = 0; outcome == SQL_SUCCESS_WITH_INFO && row < link->fetched; row++)
        if (statuses[row] == SQL_ROW_ERROR)
            outcome = SQL_ERROR;
    bool is_fetched = odbc_check(link, outcome);
    SQLSetStmtAttrW(link->statement, SQL_ATTR_ROW_STATUS_PTR, NULL, 0);
    link->is_exhausted = outcome == SQL_NO_DATA;
    return is_fetched;
}

bool odbc_fetch(OdbcLink *link)
{
    Buffer whole = {0};
    size_t bytes = 0;
    arena_reset(&link->cell_memory);
    link->cell_rows = 0;
    while (!failed(&link->cx) && !link->is_exhausted && link->cell_rows < VECTOR_CAPACITY &&
           bytes < REMOTE_BATCH_BYTES) {
        if (link->next_row == link->fetched) {
            fetch_rowset(link);
            continue;
        }
        for (size_t i = 0; i < link->column_count && read_cell(link, i, &whole); i++)
            bytes += link->columns[i].cells[link->cell_rows].length;
        link->next_row++;
        link->cell_rows++;
    }
    buffer_free(&whole);
    return !failed(&link->cx);
}
