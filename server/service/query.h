/* query.h: the statements that read: queries, their plans, and the description of any statement. */
#pragma once
#include "service/statement.h"

bool run_query(Statement *statement);
bool run_explain(Statement *statement);

/* Runs nothing: finds the columns that the statement would return, and the types of its markers. */
bool describe_statement(Statement *statement);

/* Gives the statement's result the columns of its bound query. */
MUST_USE bool set_result_columns(Statement *statement, const Binder *binder, const Rel *bound);

/* In job mode, refuses a statement that has been found to read a table. */
MUST_USE bool check_server_answers_queries(Statement *statement);

/* Runs it and drops the rows. Passes a NULL on. */
MUST_USE bool run_to_nowhere(Execution *execution);
