#include "driver/listing.h"
#include "shared/ascii.h"
#include "shared/frame_writer.h"
#include <stdlib.h>

enum {
    MOST_COLUMNS = 19,
    BATCH_ROWS = 128
};

typedef struct Cells {
    union {
        int64_t numbers[BATCH_ROWS];
        String strings[BATCH_ROWS];
    };
    uint8_t nulls[BATCH_ROWS];
} Cells;

struct Listing {
    Statement *statement;
    size_t column_count, row, column;
    bool failed;
    FrameWriter writer;
    FrameField fields[MOST_COLUMNS];
    Cells cells[MOST_COLUMNS];
};

static Type type_of_letter(char letter)
{
    char upper = ascii_upper(letter);
    return type_with_nullable(type_of(upper == 'T'   ? TYPE_VARCHAR
                                      : upper == 'S' ? TYPE_SMALLINT
                                                     : TYPE_INTEGER),
                              letter != upper);
}

Listing *listing_begin(Statement *statement, const ListingColumn *columns)
{
    Listing *listing = calloc(1, sizeof *listing);
    if (!listing) {
        (void)fail_for_memory(statement);
        return NULL;
    }
    listing->statement = statement;
    for (; columns->name; columns++)
        listing->fields[listing->column_count++] =
            (FrameField){type_of_letter(columns->type), string_of(columns->name)};
    if (frame_write_schema(&listing->writer, listing->fields, listing->column_count) != FRAME_WRITTEN)
        listing->failed = !reject_for_memory(statement);
    else
        listing->failed = !cursor_describe(statement, statement, bytes_view(&listing->writer.out));
    return listing;
}

void listing_string(Listing *listing, String text)
{
    Cells *cells = &listing->cells[listing->column++];
    cells->strings[listing->row] = text;
    cells->nulls[listing->row] = !text.data;
}

void listing_text(Listing *listing, const char *text)
{
    listing_string(listing, text ? string_of(text) : (String){0});
}

void listing_number_if(Listing *listing, bool present, int64_t number)
{
    Cells *cells = &listing->cells[listing->column++];
    cells->numbers[listing->row] = number;
    cells->nulls[listing->row] = !present;
}

void listing_number(Listing *listing, int64_t number)
{
    listing_number_if(listing, true, number);
}

void listing_end_row(Listing *listing)
{
    for (; listing->column < listing->column_count; listing->column++)
        listing->cells[listing->column].nulls[listing->row] = true;
    listing->column = 0;
    if (++listing->row == BATCH_ROWS)
        listing_flush(listing);
}

static bool spool_rows(Listing *listing)
{
    Statement *statement = listing->statement;
    Cursor *cursor = &statement->cursor;
    FrameColumn columns[MOST_COLUMNS];
    for (size_t i = 0; i < listing->column_count; i++)
        columns[i] = (FrameColumn){listing->cells[i].numbers, listing->cells[i].nulls};
    bytes_clear(&listing->writer.out);
    if (frame_write_batch(&listing->writer, listing->fields, columns, listing->column_count, listing->row) !=
        FRAME_WRITTEN)
        return reject_for_memory(statement);
    /* Long text may have been split over several frames. */
    Frame frame;
    for (String rest = bytes_view(&listing->writer.out); rest.length;
         rest = (String){rest.data + frame.bytes.length, rest.length - frame.bytes.length}) {
        if (frame_read(&cursor->reader, rest, &frame) != FRAME_READ)
            return reject_for_memory(statement);
        if (!spool_add(&cursor->spool, statement, frame.bytes, frame.row_count))
            return false;
    }
    return true;
}

void listing_flush(Listing *listing)
{
    listing->failed = listing->failed || !spool_rows(listing);
    listing->row = 0;
}

SQLRETURN listing_finish(Listing *listing, bool complete)
{
    if (!listing)
        return SQL_ERROR;
    if (complete)
        listing_flush(listing);
    complete &= !listing->failed;
    if (complete)
        cursor_open_spooled(listing->statement);
    else
        cursor_close(listing->statement);
    frame_writer_free(&listing->writer);
    free(listing);
    return result_of(complete);
}
