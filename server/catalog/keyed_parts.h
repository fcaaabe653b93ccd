/* keyed_parts.h: makes parts for a table with a primary key, and settles which of the rows that share a key stays.
 * Each new row carries a number, which orders it among the statement's rows and names it in messages. */
#pragma once
#include "catalog/row_edit.h"
#include "catalog/table_layout.h"
#include "catalog/table_writer.h"
#include "vector/column_store.h"

typedef struct NewPart {
    Part *part;
    Part *numbers; /* of its rows, packed as a part of one column; NULL if the table has no key */
} NewPart;

/* Sorts the rows, which have the table's columns and then their numbers, into a heap part with no key twice.
 * The caller releases both parts, even after a failure. */
MUST_USE bool keyed_part_encode(Context *cx, const WriteSpec *spec, const TableLayout *layout, const ColumnStore *rows,
                                NewPart *encoded);

/* Appends the parts to the edit, and deletes the rows, new or old, that lose their key. */
MUST_USE bool keyed_parts_append(Context *cx, const WriteSpec *spec, const NewPart *parts, size_t count,
                                 const RowEdit *edit);
