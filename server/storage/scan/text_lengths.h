/* text_lengths.h: where only the length of compressed text is read, a scan need not expand it. It may then yield a
 * blank for each character. */
#pragma once
#include "storage/scan/scanner.h"

/* Whether the expression reads the column nowhere but in CHAR_LENGTH. */
bool expr_only_counts_characters(const Expr *expr, ColumnId column);

/* Before scan_start: lets an output column, by its place, come as blanks. */
void scan_allow_blanks(Scan *scan, size_t column);
