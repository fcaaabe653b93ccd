/* permission.h: the check that every statement passes before its handler is called. */
#pragma once
#include "service/statement.h"

/* Applies the right that dispatch.c declares, and the server's mode. A write is judged by the table that it names,
 * which becomes the target. Temporary tables are their maker's to change. */
MUST_USE bool check_permission(Statement *statement, const AstStatement *ast, const Table **target);
