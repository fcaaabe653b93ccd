/* lookup.h: one catalog call's query over the server's SYSTEM views. The application's names travel as parameters. */
#pragma once
#include "driver/listing.h"

enum {
    MOST_FILTERS = 4
};

typedef enum NameKind {
    NAME_ORDINARY,
    NAME_PATTERN
} NameKind;

typedef struct Lookup Lookup;
/* Adds what a row of the view contributes to the listing. */
typedef void RowHandler(Lookup *lookup);

struct Lookup {
    Statement *statement;
    bool failed; /* has been recorded; later steps do nothing */
    Bytes project;
    bool foreign; /* the project is not the connection's */
    Bytes conditions;
    Bytes values[MOST_FILTERS];
    struct {
        const char *column;
        bool is_pattern;
    } filters[MOST_FILTERS]; /* what each value is for */
    size_t value_count;

    Listing *listing;
    const Frame *batch; /* with `row`, what the handler is to read */
    size_t row;
    const void *argument; /* for the handler */
};

/* Starts the statement over, on the project that `catalog` names. */
Lookup lookup_begin(Statement *statement, InText catalog, NameKind kind);
/* Adds a condition on a column of the view, unless the name is absent or matches everything. */
void lookup_filter(Lookup *lookup, const char *column, InText name, NameKind kind);
void lookup_require(Lookup *lookup, const char *condition);
/* Fails the lookup unless `sound`. */
void lookup_check(Lookup *lookup, bool sound, const char *sqlstate, const char *message);

typedef struct LookupQuery {
    const ListingColumn *columns;
    const char *select; /* through FROM; NULL for a result that is always empty */
    const char *order;
    RowHandler *handle_row;
    KylinCall kylin_call; /* gives the same columns; KYLIN_QUERY if Kylin has nothing of the kind */
} LookupQuery;

/* Runs the query, opens the statement's cursor on the listing and frees the lookup. */
SQLRETURN lookup_run(Lookup *lookup, const LookupQuery *query);

/* Cells of the current row. A NULL, or a cell of the wrong type, gives NULL data or 0. */
String lookup_string(const Lookup *lookup, size_t column);
int64_t lookup_number(const Lookup *lookup, size_t column);

/* Adds the project, then `count` text cells of the current row from `first` on. */
void lookup_list_names(Lookup *lookup, size_t first, size_t count);
