/* xlsx.h: reads one sheet of a workbook: the one that the options name; else the first that is visible and has the
 * table's headings; else the first that is visible and looks like a table. */
#pragma once
#include "source/source_file.h"

MUST_USE SourceFile *xlsx_open(Context *cx, const SourceFile *source);
