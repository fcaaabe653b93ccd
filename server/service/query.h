/* query.h: the statements that read: queries, their plans, and the description of any statement. */
#pragma once
#include "service/statement.h"

bool run_query(Statement *statement);
bool run_explain(Statement *statement);

/* Runs nothing: finds the columns that the statement would return, and the types of its markers. */
bool describe_statement(Statement *statement);

/* Makes the statement answer with the lines of a plan. */
MUST_USE Rows *explain_return_rows(Statement *statement);

/* In job mode, refuses a statement that has been found to read a table. */
MUST_USE bool check_server_answers_queries(Statement *statement);

/* The plan of a query, or the one that feeds a write, which then has a heading. NULL with no error for any other. */
const Rel *bind_statement(Statement *statement, const AstStatement *ast, Binder **binder, const char **heading);

/* Runs it and drops the rows. Passes a NULL on. */
MUST_USE bool run_to_nowhere(Execution *execution);
