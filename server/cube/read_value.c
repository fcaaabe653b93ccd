#include "cube/reader.h"

FieldId find_dimension(const JoinMatch *match, const Expr *expr, const FieldSet *fields, FieldSet *absent)
{
    const Model *model = match->model;
    bool is_column = expr->kind == EXPR_COLUMN;
    ColumnId column = is_column ? model_first_twin(model, match_column(match, expr->column)) : 0;
    for (FieldId id = 0; id < model->fields.count; id++) {
        const ModelField *field = &model->fields.items[id];
        if (field->kind != FIELD_DIMENSION || field->expr->kind != expr->kind ||
            !(is_column ? model_first_twin(model, field->expr->column) == column
                        : match_same(match, field->expr, expr)))
            continue;
        if (field_set_has(fields, id))
            return id;
        field_set_add(absent, id);
    }
    return NO_FIELD;
}

const Expr *read_field(Reader *reader, FieldId field)
{
    field_set_add(&reader->used, field);
    return index_scan_field(reader->cx, &reader->scan, field);
}

typedef const Expr *(*OperandReader)(Reader *reader, const Expr *expr, OccurrenceSet own);

static const Expr *read_operands(Reader *reader, const Expr *expr, OperandReader read, OccurrenceSet own)
{
    const Expr **operands = scratch_array(reader->cx, &reader->cx->arena, const Expr *, expr->operand_count);
    for (size_t i = 0; operands && i < expr->operand_count; i++) {
        operands[i] = read(reader, expr->operands[i], own);
        if (!operands[i])
            return NULL;
    }
    return operands ? expr_with_operands(reader->cx, expr, operands) : NULL;
}

/* For the condition of a table that is joined again: its own columns must come from the table. */
static const Expr *read_around(Reader *reader, const Expr *expr, OccurrenceSet own)
{
    OccurrenceSet read = star_reads(reader->match->star, expr);
    if (read == own)
        return expr;
    return read & own ? read_operands(reader, expr, read_around, own) : read_value(reader, expr);
}

static ExprList join_conjuncts(Context *cx, const JoinMatch *match, size_t role)
{
    ExprList on = match->star->occurrences.items[match->occurrence_of[role]].on;
    on.capacity = 0;
    for (size_t i = 0; i < match->joining.count; i++)
        if (match->joining.items[i].after == role)
            list_push(cx, &on, match->joining.items[i].expr);
    return on;
}

static bool rejoin(Reader *reader, size_t role)
{
    if (reader->rejoined & role_bit(role))
        return true;
    if (!(reader->joinable & role_bit(role)))
        return false;
    size_t number = reader->match->occurrence_of[role];
    Occurrence occurrence = reader->match->star->occurrences.items[number];
    ExprList on = join_conjuncts(reader->cx, reader->match, role);
    occurrence.on = (ExprList){0};
    for (size_t i = 0; i < on.count; i++) {
        const Expr *conjunct = read_around(reader, on.items[i], occurrence_bit(number));
        if (!conjunct || !list_push(reader->cx, &occurrence.on, conjunct))
            return false;
    }
    reader->rejoined |= role_bit(role);
    return list_push(reader->cx, &reader->rejoins, occurrence);
}

static const Expr *read_operand(Reader *reader, const Expr *expr, OccurrenceSet own)
{
    (void)own;
    return read_value(reader, expr);
}

const Expr *read_value(Reader *reader, const Expr *expr)
{
    const JoinMatch *match = reader->match;
    if (expr->kind == EXPR_CONSTANT)
        return expr;
    if (expr->kind == EXPR_CALL && function_has(expr->function, FUNCTION_VOLATILE))
        return NULL;
    FieldId field = find_dimension(match, expr, &reader->index->fields, &reader->wanted);
    if (field != NO_FIELD)
        return read_field(reader, field);
    if (expr->kind != EXPR_COLUMN)
        return expr->operand_count ? read_operands(reader, expr, read_operand, 0) : expr;
    size_t role = match->role_of[match->star->sources[expr->column].occurrence];
    return role == NO_ROLE || rejoin(reader, role) ? expr : NULL;
}
