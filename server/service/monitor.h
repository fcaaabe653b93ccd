/* monitor.h: watching and stopping statements. A user deals with their own, and an administrator with all. */
#pragma once
#include "service/query_log.h"
#include "service/statement.h"

bool run_kill_query(Statement *statement);

/* The records of the statement's project that its caller may see, oldest first. */
MUST_USE bool statement_history(Statement *statement, QueryRecordList *records);
