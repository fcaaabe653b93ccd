/* model_edit.h: changes to a model that is not shared: a new one, or one from model_copy. Expressions are the
 * model's, and simplified. Adding what the model has already gives what it has. */
#pragma once
#include "catalog/model/model.h"

/* It has no tables yet, and its one field is the row count. */
MUST_USE Model *model_new(Context *cx, ObjectId id, ObjectId project, const char *name);

/* Whether its value depends on nothing but the row. */
bool expr_is_storable(const Expr *expr);
bool call_is_storable(const AggregateCall *call);

/* NO_FIELD if there is none. A name ignores case. */
FieldId model_find_dimension(const Model *model, const Expr *expr);
FieldId model_dimension_by_name(const Model *model, const char *name);

/* With a NULL name the dimension is not declared, and only serves the indexes that list it. NO_FIELD on failure. */
MUST_USE FieldId model_add_dimension(Context *cx, Model *model, const Expr *expr, const char *name);

/* Declares it under its column's name if it has no name yet, and that is free, or else under a name that is. */
MUST_USE FieldId model_declare_dimension(Context *cx, const Snapshot *snapshot, Model *model, const Expr *expr);

/* The result lasts until the next measure is added. A call that cannot be rolled up is 0A000. */
MUST_USE const ModelMeasure *model_add_measure(Context *cx, Model *model, const AggregateCall *call, const char *name);

/* The fields of all its measures. */
FieldSet model_measure_fields(const Model *model);

/* Takes an index with its order and the fields of its measures. Adds the second-level partitions, the row count, and
 * for each left join that it reads a dimension that records whether the join matched. */
MUST_USE bool model_complete_index(Context *cx, Model *model, ModelIndex *index);

/* Gives a completed index its id. */
MUST_USE bool model_append_index(Context *cx, Model *model, ModelIndex *index);

/* Adds the index BASE, of all its dimensions and measures. */
MUST_USE bool model_add_base_index(Context *cx, Model *model);

/* These refuse, with 2BP01, what an index or a group holds. */
MUST_USE bool model_drop_dimension(Context *cx, Model *model, FieldId dimension);
MUST_USE bool model_drop_measure(Context *cx, Model *model, size_t measure);

/* Forgets the fields that are neither declared nor held by an index, so that their columns can be dropped. */
void model_forget_unused_fields(Model *model);
