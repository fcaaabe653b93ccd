/* statements.h: the statements that say who may do what (docs/security.md). */
#pragma once
#include "service/statement.h"

bool run_create_user(Statement *statement);
bool run_alter_user(Statement *statement);
bool run_drop_user(Statement *statement);
bool run_create_group(Statement *statement);
bool run_drop_group(Statement *statement);
/* Adding members and removing them. */
bool run_alter_group(Statement *statement);
bool run_create_token(Statement *statement);
bool run_drop_token(Statement *statement);

bool run_grant(Statement *statement);
bool run_revoke(Statement *statement);
bool run_create_policy(Statement *statement);
bool run_drop_policy(Statement *statement);
