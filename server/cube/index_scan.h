/* index_scan.h: a scan of an index's parts that yields the fields it is asked for. */
#pragma once
#include "catalog/model/segment.h"
#include "plan/rel.h"

/* Start it zeroed, with the model. */
typedef struct IndexScan {
    const Model *model;
    LIST(ScanColumn) columns;
    TextList names;
    PartList parts;
    FieldSet marked; /* in any of its pieces */
} IndexScan;

MUST_USE bool index_scan_add_piece(Context *cx, IndexScan *scan, const Segment *segment, const Piece *piece);

/* The stored value, which is NULL in a cell whose expression raised an error; and that error, or NULL. */
const Expr *index_scan_value(Context *cx, IndexScan *scan, FieldId field);
const Expr *index_scan_error(Context *cx, IndexScan *scan, FieldId field);

/* The value, as a query must read it: using a marked cell raises its error. */
const Expr *index_scan_field(Context *cx, IndexScan *scan, FieldId field);

/* With a `note`, the scan is for EXPLAIN, and says how the index is sorted even if it has no part. */
const Rel *index_scan_finish(Context *cx, const IndexScan *scan, const ModelIndex *index, const char *note);
