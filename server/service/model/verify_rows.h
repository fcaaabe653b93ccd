/* verify_rows.h: compares the rows of two plans that have the same columns, in any order. Floating-point values may
 * differ in their last bits. */
#pragma once
#include "catalog/snapshot.h"
#include "plan/rel.h"

enum {
    MAX_SHOWN_DIFFERENCES = 10
};

typedef struct Differences {
    size_t row_count; /* of the plan over the tables */
    size_t count;
    TextList shown; /* each says which side has the row, and gives it */
} Differences;

MUST_USE bool compare_plans(Context *cx, const Snapshot *snapshot, const Rel *with_indexes, const Rel *from_tables,
                            Differences *differences);
