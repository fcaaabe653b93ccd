/* listing.h: builds a result in the driver, cell by cell, for the catalog calls. The rows are packed into frames and
 * spooled, so they are fetched exactly as the server's are. A failure is recorded once and surfaces at the end. */
#pragma once
#include "driver/statement.h"

typedef struct Listing Listing;

/* A column is its name and a letter for its type: t text, s SMALLINT, i INTEGER; in upper case if it is never NULL. */
typedef struct ListingColumn {
    const char *name;
    char type;
} ListingColumn;

/* `columns` ends with a NULL name. Returns NULL on failure. */
Listing *listing_begin(Statement *statement, const ListingColumn *columns);

/* Each adds the next cell. Text is not copied: it must last until the next listing_flush. NULL text is a NULL. */
void listing_string(Listing *listing, String text);
void listing_text(Listing *listing, const char *text);
void listing_number(Listing *listing, int64_t number);
void listing_number_if(Listing *listing, bool present, int64_t number);
/* Fills the rest of the row with NULLs. */
void listing_end_row(Listing *listing);

void listing_flush(Listing *listing);

/* Frees the listing, and opens the statement's cursor on it if it is `complete`. */
SQLRETURN listing_finish(Listing *listing, bool complete);
