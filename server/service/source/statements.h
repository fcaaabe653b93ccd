/* statements.h: the statements about sources and their external tables. */
#pragma once
#include "service/statement.h"
#include "source/remote/remote.h"

bool run_create_source(Statement *statement);
bool run_alter_source(Statement *statement);
bool run_drop_source(Statement *statement);
bool run_sync_source(Statement *statement);

/* The source that the statement names. NULL with no error if there is none and it says IF EXISTS. */
const Source *statement_source(Statement *statement);
