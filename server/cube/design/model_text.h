/* model_text.h: a model as SQL, with the names that its tables and columns have now. */
#pragma once
#include "catalog/model/model.h"

const char *model_expr_text(Context *cx, const Snapshot *snapshot, const Model *model, const Expr *expr);

/* Its tables and joins, without the word FROM. */
const char *model_from_text(Context *cx, const Snapshot *snapshot, const Model *model);

/* The dimensions among the fields that an index was declared with, and the measures that it can answer. */
const char *index_dimensions_text(Context *cx, const Snapshot *snapshot, const Model *model, FieldList fields);
const char *index_measures_text(Context *cx, const Snapshot *snapshot, const Model *model, const FieldSet *fields);

/* The statements that make the model, its groups and its indexes again. */
MUST_USE bool model_statements(Context *cx, const Snapshot *snapshot, const Model *model, TextList *statements);
