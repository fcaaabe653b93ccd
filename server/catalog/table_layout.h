/* table_layout.h: how a table's rows are laid out in its parts. */
#pragma once
#include "catalog/table.h"
#include "storage/part_writer.h"
#include "vector/sort.h"

typedef struct TableLayout {
    /* Its arrays go on for one more column, STORED_COLUMN_COMMIT, which a merge may count in. */
    PartLayout part;
    SortOrder order;
} TableLayout;

MUST_USE bool table_layout(Context *cx, const Table *table, TableLayout *layout);
