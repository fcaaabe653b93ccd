/* expr_text.h: expressions as SQL that reads back with the same meaning. */
#pragma once
#include "base/buffer.h"
#include "expr/expr.h"

typedef struct ExprWriter {
    Context *cx;
    Buffer *out;
    /* Appends an EXPR_COLUMN or an EXPR_SUBQUERY. */
    void (*write_reference)(const struct ExprWriter *writer, const Expr *expr);
    void *argument;
    /* For people: long lists are cut short, and constants lose the casts that would pin their types. */
    bool brief;
    /* Optional, and asked first about each node: writes it in another dialect, or returns false. */
    bool (*write_foreign)(const struct ExprWriter *writer, const Expr *expr);
} ExprWriter;

/* A failure is left in writer->cx. */
void expr_write(const ExprWriter *writer, const Expr *expr);
/* In parentheses, unless it binds as tightly as a name. */
void expr_write_operand(const ExprWriter *writer, const Expr *expr);
void aggregate_call_write(const ExprWriter *writer, const AggregateCall *call);
const char *comparison_text(Comparison comparison);
/* The value as a literal. */
void value_write(const ExprWriter *writer, Type type, Value value);
