/* reader.h: rewrites a star's expressions over the rows of one index.
 *
 * A result of NULL with no error means that the index cannot give the value. The reader then knows which absent
 * fields might have helped: an index that has none of them is not worth trying. */
#pragma once
#include "cube/index_scan.h"
#include "cube/join_match.h"

typedef struct Reader {
    Context *cx;
    const JoinMatch *match;
    const ModelIndex *index;
    IndexScan scan;
    FieldSet used, wanted;

    /* A column that the index lacks can be derived: its table is joined again, to the key that the index has. */
    RoleSet joinable, rejoined;
    OccurrenceList rejoins; /* each after those that its condition reads */
} Reader;

/* The dimension that has the expression's value and is among `fields`, or NO_FIELD. Adds the others that have it to
 * `absent`. */
FieldId find_dimension(const JoinMatch *match, const Expr *expr, const FieldSet *fields, FieldSet *absent);

const Expr *read_field(Reader *reader, FieldId field);

/* The value that the expression has in all the source rows that one row of the index stands for. */
const Expr *read_value(Reader *reader, const Expr *expr);

/* The value of a partial aggregate over those source rows. It may be NULL where the partial would count no rows. */
const Expr *read_partial(Reader *reader, const AggregateCall *partial);
