/* writes.h: the handlers of the statements that change rows, and of those that end transactions. */
#pragma once
#include "plan/binder.h"
#include "service/statement.h"

bool run_insert(Statement *statement); /* and UPSERT */
bool run_change(Statement *statement); /* UPDATE, DELETE and MERGE */
bool run_truncate(Statement *statement);

bool run_begin(Statement *statement);
bool run_commit(Statement *statement);
bool run_rollback(Statement *statement);
bool run_checkpoint(Statement *statement);
bool run_compact(Statement *statement);

/* To describe or explain any statement of the first two handlers: the bound plan of the rows that it would write, the
 * binder that made it, and a line that says what is done with them. */
MUST_USE const Rel *write_plan(Statement *statement, const AstStatement *write, Binder **binder, const char **heading);
