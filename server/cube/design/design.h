/* design.h: works out the models and indexes that a query needs. Tables that the query looks up by a key join its
 * largest table in a model; its filter and grouping columns become dimensions, with the filters first in the sort
 * order; its aggregates become measures. Only automatic models are extended: a user's stay as they were written. */
#pragma once
#include "catalog/model/model.h"
#include "plan/rel.h"

typedef struct DesignedIndex {
    ObjectId model;
    uint32_t index;
    bool is_new; /* to the snapshot */
} DesignedIndex;

typedef LIST(DesignedIndex) DesignedIndexes;

/* Start it zeroed, with the first four fields. It gathers the needs of any number of queries. */
typedef struct Design {
    Database *database;
    const Snapshot *snapshot;
    ObjectId project;
    ObjectId view;        /* that the queries read; may be 0 */
    LIST(Model *) drafts; /* the models that are new or have been extended */
} Design;

/* Takes a plan in normal form, and adds an index, new or not, for each of its contexts that can have one. */
MUST_USE bool design_indexes(Context *cx, Design *design, const Rel *plan, DesignedIndexes *indexes);

/* The draft, or else the snapshot's model. */
MUST_USE const Model *design_model(Context *cx, const Design *design, ObjectId id);
