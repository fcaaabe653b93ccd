#include "storage/scan/text_lengths.h"

#include "storage/scan/scan_plan.h"

bool expr_only_counts_characters(const Expr *expr, ColumnId column)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->column != column;
    if (expr_is_call(expr, "CHAR_LENGTH") && expr->operands[0]->kind == EXPR_COLUMN &&
        type_is_text(expr->operands[0]->type))
        return true;
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (!expr_only_counts_characters(expr->operands[i], column))
            return false;
    }
    return true;
}

void scan_allow_blanks(Scan *scan, size_t column)
{
    scan->may_be_blank[column] = true;
}
