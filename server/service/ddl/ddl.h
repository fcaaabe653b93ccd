/* ddl.h: the handlers of the statements that define projects, schemas, tables, views and functions. */
#pragma once
#include "service/statement.h"

bool run_create_project(Statement *statement);
bool run_alter_project(Statement *statement);
bool run_drop_project(Statement *statement);
bool run_create_schema(Statement *statement);
bool run_drop_schema(Statement *statement);
bool run_create_table(Statement *statement);
bool run_alter_table(Statement *statement);
bool run_drop_table(Statement *statement); /* and views */
bool run_create_view(Statement *statement);
bool run_create_function(Statement *statement);
bool run_drop_function(Statement *statement);
