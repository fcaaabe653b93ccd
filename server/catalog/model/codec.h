/* codec.h: the stored form of a model and of what it is made of. Expressions are stored as trees, and read back
 * through the builders that made them. */
#pragma once
#include "catalog/model/model.h"
#include "io/codec.h"

void encode_expr(Encoder *out, const Expr *expr);
void encode_exprs(Encoder *out, ExprList exprs);
void encode_call(Encoder *out, const AggregateCall *call);
void encode_fields(Encoder *out, FieldList fields);
void encode_model(Encoder *out, const Model *model);

/* A failure is left in cx or in the decoder. */
const Expr *decode_expr(Context *cx, Decoder *in);
ExprList decode_exprs(Context *cx, Decoder *in);
AggregateCall decode_call(Context *cx, Decoder *in);
FieldList decode_fields(Context *cx, Decoder *in);
/* Whether each role and field that a decoded model names is one of its own, of the right kind. With a snapshot,
 * also whether that has each of its tables and columns. */
bool model_is_sound(const Model *model, const Snapshot *snapshot);
void decode_model(Context *cx, Decoder *in, Model *model);
