/* star.h: the normal form of a context: which inputs it joins, under which conjuncts, and what it computes of the
 * joined rows. Projections are inlined and the shape of the join tree is gone, so that queries that differ only in
 * how they are written have the same star.
 *
 * Its rows are those of the first occurrence, joined to each further one in turn. An inner join is a cross product;
 * its condition is among the conjuncts. */
#pragma once
#include "catalog/table.h"
#include "plan/rel.h"

enum {
    STAR_MAX_OCCURRENCES = 64
};

typedef uint64_t OccurrenceSet;

static inline OccurrenceSet occurrence_bit(size_t occurrence)
{
    return (OccurrenceSet)1 << occurrence;
}

typedef struct Occurrence {
    const Rel *rel;     /* the scan of a table, or any other plan, which is not looked into */
    const Table *table; /* NULL for another plan */
    JoinKind kind;
    ExprList on;           /* the conjuncts of a join that is not inner */
    const Expr *mark_test; /* these two are of a JOIN_MARK */
    Column mark;
} Occurrence;

typedef LIST(Occurrence) OccurrenceList;

typedef struct Conjunct {
    const Expr *expr;
    size_t after; /* the occurrence whose join it follows. Applied sooner, it might fail on a row that the join drops */
} Conjunct;

typedef LIST(Conjunct) ConjunctList;

typedef struct ColumnSource {
    const Expr *definition; /* of a projected column */
    uint32_t occurrence;
    StoredColumnId stored; /* 0 unless the occurrence is a table */
    const char *name;
} ColumnSource;

/* By column id. One table serves all the stars of a plan, but only the one made last. */
typedef LIST(ColumnSource) ColumnSources;

typedef struct Star {
    const Rel *root;
    OccurrenceList occurrences;
    ConjunctList conjuncts;
    const ColumnSource *sources;

    bool is_grouped;
    RelAggregate output; /* if it is not grouped, just the keys: one for each column */
    ColumnList columns;  /* those that the rest of the plan reads */
} Star;

/* Whether a star reaches through the node into that input. */
bool star_enters(const Rel *rel, size_t input);

/* `root` is an aggregate, or else joins, filters and projections of which `columns` are read. False, with no error,
 * if there are too many inputs. */
MUST_USE bool star_of(Context *cx, const Rel *root, ColumnList columns, ColumnSources *sources, Star *star);

/* An expression over the root's columns, as one over the occurrences'. Passes a NULL on. */
const Expr *star_inline(Context *cx, const Star *star, const Expr *expr);

OccurrenceSet star_reads(const Star *star, const Expr *expr);
OccurrenceSet star_call_reads(const Star *star, const AggregateCall *call);

/* The inner table with the most rows, or -1. */
ptrdiff_t star_largest_table(const Star *star);

/* Joins the occurrences other than `skipped` to `first`, which may be NULL, and applies the conjuncts. */
const Rel *star_join(Context *cx, const Rel *first, OccurrenceList occurrences, OccurrenceSet skipped,
                     ConjunctList conjuncts);

typedef enum Restriction {
    RESTRICTS_NOTHING,
    RESTRICTS_TO_RANGE,
    RESTRICTS_TO_LIST,
    RESTRICTS_TO_VALUE
} Restriction;

/* How the conjunct narrows its first operand by constants. */
Restriction conjunct_restriction(const Expr *conjunct);
